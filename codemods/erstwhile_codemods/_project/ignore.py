"""What git ignores. In a repository git says so itself; elsewhere pathspec reads the same patterns."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from .programs import on_path
from .site_folders import read_text

# pathspec's expressions end with this where a folder matches, and so take in all that is below the folder.
_FOLDER_MARK = "(?P<ps_d>/)"
# A checkout's configuration can name programs: a monitor, and a transport for the objects that a partial clone lacks.
_RUN_NOTHING = ("-c", "core.fsmonitor=", "--no-pager", "--no-optional-locks")
_FETCH_NOTHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# The same answer on every machine, with names spelt as they are on disk.
_PLAINLY = ("-c", f"core.excludesFile={os.devnull}", "-c", "core.ignoreCase=false", "-c", "core.precomposeUnicode=0")
_GIT_SECONDS = 60


class Patterns:
    """Lines of a .gitignore, whose paths start at `base`. As in git, a path is judged without its parents."""

    def __init__(self, base: str | Path, lines: Iterable[str]) -> None:
        self._start = os.path.join(base, "")
        self._lines = [line for line in lines if line.strip() and not line.startswith("#")]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to leave it out, False if a `!` pattern takes it in, None if no pattern speaks of it."""
        if not self._lines or not path.startswith(self._start):
            return None
        end = "/" * is_folder
        name, whole = os.path.basename(path) + end, path[len(self._start) :].replace(os.sep, "/") + end
        return next((omits for match, is_bare, omits in self._compiled if match(name if is_bare else whole)), None)

    @cached_property
    def _compiled(self) -> list[tuple[Callable[[str], object], bool, bool]]:
        """Strongest first. pathspec's own matching lets a folder's pattern speak for all below it, unlike git's."""
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        compiled: list[tuple[Callable[[str], object], bool, bool]] = []
        for line in reversed(self._lines):
            pattern = re.sub(r"/\*\*(/?) *$", r"/**/*\1", line.removeprefix("!"))  # all in a folder, but not the folder
            is_bare = "/" not in pattern.rstrip().rstrip("/")
            with contextlib.suppress(ValueError, re.error):  # git passes over a malformed pattern too
                if expression := GitIgnoreSpecPattern.pattern_to_regex("/" * is_bare + pattern)[0]:
                    search = re.compile(expression.replace(_FOLDER_MARK, "/$"), re.DOTALL).search
                    compiled.append((search, is_bare, not line.startswith("!")))
        return compiled


def read_patterns(base: str, file: Path) -> Patterns:
    return Patterns(base, read_text(file).splitlines())


class Checkout:
    """The part of a repository at and below `folder`. `top` holds its `.git`."""

    def __init__(self, folder: str, top: Path, notices: list[str]) -> None:
        self._folder, self.top, self._notices = folder, top, notices

    @cached_property
    def listed(self) -> set[str]:
        """The files that are tracked or not ignored, and their folders. Of a repository inside, only its name."""
        try:
            names = self._ask_git()
        except OSError as error:
            if os.path.exists(self._git_folder / "index"):
                self._notices.append(f"tracked files that .gitignore matches are left out, as git failed: {error}")
            return set()
        paths = {os.path.join(self._folder, name.replace("/", os.sep)) for name in names if name}
        folders: set[str] = set()
        for path in paths:
            while (path := path.rpartition(os.sep)[0]).startswith(self._folder) and path not in folders:
                folders.add(path)
        return paths | folders

    def own_patterns(self) -> Patterns:
        shared = self._git_folder / read_text(self._git_folder / "commondir").strip()
        return read_patterns(os.fspath(self.top), shared / "info" / "exclude")

    @cached_property
    def _git_folder(self) -> Path:
        """In a worktree or a submodule, `.git` is a file that points to it."""
        return self.top / (read_text(self.top / ".git").removeprefix("gitdir:").strip() or ".git")

    def _ask_git(self) -> list[str]:
        import subprocess

        if not (git := next((path for path in on_path("git") if not path.is_relative_to(self.top)), None)):
            raise OSError("it is not installed")
        # A hook's variables point to the repository that is being committed to.
        kept = {key: value for key, value in os.environ.items() if not re.match("GIT_(?!CONFIG)", key)}
        variables = kept | _FETCH_NOTHING | {"GIT_CEILING_DIRECTORIES": os.fspath(self.top.parent)}
        options = [*_RUN_NOTHING, *_PLAINLY, "-C", self._folder, f"--work-tree={self.top}"]
        command = [os.fspath(git), *options, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        try:
            done = subprocess.run(command, env=variables, input=b"", capture_output=True, timeout=_GIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise OSError(f"it did not answer in {_GIT_SECONDS} s") from None
        if done.returncode:
            raise OSError(os.fsdecode(done.stderr).partition("\n")[0])
        return os.fsdecode(done.stdout).split("\0")

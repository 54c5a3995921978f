"""Patterns in the syntax of .gitignore."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# pathspec's expressions end with this where a folder matches, and so take in all that is below the folder.
_FOLDER_MARK = "(?P<ps_d>/)"


class Patterns:
    """The patterns of one file. They judge a path by itself, as git does: the walk deals with its parents."""

    def __init__(self, base: str | Path, lines: Iterable[str]) -> None:
        self._start = os.path.join(base, "")
        self._lines = [line for line in lines if line.strip() and not line.startswith("#")]

    def __bool__(self) -> bool:
        return bool(self._lines)

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """True to leave it out, False if a `!` pattern takes it in, None if no pattern speaks of it."""
        if not self._lines or not path.startswith(self._start):
            return None
        by_name, by_path = self._compiled
        end = "/" if is_folder else ""
        matches = (by_name.match(name + end), by_path.match(path[len(self._start) :].replace(os.sep, "/") + end))
        last = max((int(match.lastgroup[1:]) for match in matches if match and match.lastgroup), default=None)
        return None if last is None else not self._lines[last].startswith("!")

    @functools.cached_property
    def _compiled(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """One expression for patterns of a bare name and one for paths: far quicker than a loop."""
        by_name: list[str] = []
        by_path: list[str] = []
        for number, line in reversed(list(enumerate(self._lines))):
            pattern = line.removeprefix("!")
            bare = "/" not in pattern.rstrip().rstrip("/")
            if expression := _expression(f"/{pattern}" if bare else pattern):
                (by_name if bare else by_path).append(f"(?P<n{number}>{expression})")
        return _any_of(by_name), _any_of(by_path)


def _expression(pattern: str) -> str | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    pattern = re.sub(r"/\*\*(/?) *$", r"/**/*\1", pattern)  # everything inside a folder, but not the folder itself
    expression: str | None
    try:
        expression, _ = GitIgnoreSpecPattern.pattern_to_regex(pattern)
    except ValueError:  # git ignores a malformed pattern too
        return None
    if expression is None:
        return None
    if not expression.startswith("^"):
        expression = f".*{expression}"
    return expression.replace(_FOLDER_MARK, "/$")


def _any_of(expressions: Sequence[str]) -> re.Pattern[str]:
    try:
        return re.compile("|".join(expressions) or "(?!)", re.DOTALL)
    except re.error:  # a range such as [z-a], which matches nothing in git
        return _any_of([expression for expression in expressions if _is_valid(expression)])


def _is_valid(expression: str) -> bool:
    try:
        return bool(re.compile(expression))
    except re.error:
        return False


def read_patterns(base: str | Path, file: str | Path) -> Patterns:
    try:
        data = Path(file).read_bytes() if os.path.isfile(file) else b""
    except OSError:
        data = b""
    # PowerShell's `>` saves UTF-16.
    text = data.decode("utf-16", "replace") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else os.fsdecode(data)
    return Patterns(base, re.split(r"\r\n?|\n", text.removeprefix("\ufeff")))


def repository_patterns(root: str | Path) -> Patterns:
    """`.git/info/exclude`, also where `.git` is a file that points elsewhere, as in a worktree or a submodule."""
    git = Path(root, ".git")
    try:
        if git.is_file():
            git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
        if (git / "commondir").is_file():
            git = git / os.fsdecode((git / "commondir").read_bytes()).strip()
    except (OSError, ValueError):
        return Patterns(root, ())
    return read_patterns(root, git / "info" / "exclude")

"""Lists the files to read."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .._errors import Problem
from .._source.document import SUFFIXES
from .._text import shown_path
from .ignore import Checkout, Patterns, read_patterns
from .root import PROJECT_FILES
from .site_folders import is_namespace, names_in

# Other people's code and tools' output. A package of such a name, one with an `__init__.py`, is read all the same.
_SKIPPED_FOLDERS = frozenset(
    ".bzr .direnv .eggs .git .git-rewrite .hg .hypothesis .ipynb_checkpoints .mypy_cache .nox .pants.d .pixi .pyenv "  # noqa: SIM905
    ".pytest_cache .pytype .ruff_cache .svn .tox .venv .vscode __pycache__ __pypackages__ _build buck-out dist "
    "dist-packages node_modules site-packages venv".split()
)
VENDORED = "_erstwhile"  # a library's copy of the shims, which nobody edits
_CHECKOUT_MARKS = (".git", ".hg", ".jj")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# Of what git ignores, these hold copies and other people's code. The rest runs with the project.
_BUILD_FOLDERS = frozenset(("build", "builddir", "target", "wheelhouse"))
_BUILD_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-info", ".dist-info")
_PROMPT = re.compile(rb">>> +[A-Za-z_]")
_PIECE = 1 << 18  # bytes of a text file that are searched at a time
_CODE = (".py", ".pyi", ".pyw", ".ipynb")


@dataclass(frozen=True, slots=True)
class Selection:
    files: tuple[Path, ...]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]


class _Scope(NamedTuple):
    """The patterns in force in a folder, strongest first."""

    excludes: tuple[Patterns, ...]
    ignores: tuple[Patterns, ...]
    checkout: Checkout | None

    def excludes_path(self, path: str, is_folder: bool) -> bool | None:
        return _verdict(self.excludes, path, is_folder)

    def ignores_path(self, folder: str, path: str, is_folder: bool) -> bool:
        if self.checkout and folder in self.checkout.listed:
            return path not in self.checkout.listed
        return bool(_verdict(self.ignores, path, is_folder))


class _Folder(NamedTuple):
    path: str
    entries: dict[str, os.DirEntry[str]]
    scope: _Scope
    is_ignored: bool


class FileWalker:
    """`nested_exclude` gives the `exclude` that a folder's own pyproject.toml sets, which replaces `exclude` there."""

    def __init__(
        self,
        root: Path,
        exclude: Patterns,
        flag_exclude: Patterns,
        nested_exclude: Callable[[Path], Sequence[str] | None],
    ) -> None:
        self._root, self._exclude, self._flag_exclude = root, exclude, flag_exclude
        self._nested_exclude = nested_exclude
        self._scopes: dict[str, _Scope] = {}
        self._notices: list[str] = []

    def select(
        self,
        paths: Sequence[Path],
        *,
        force_exclude: bool = False,
        is_unsorted: bool = False,
        unsaved: Collection[Path] = (),
    ) -> Selection:
        """The files at and below `paths`. What is named is never left out, unless `force_exclude` is set.

        A hook's list `is_unsorted`: it has files of any kind, and they are chosen as a folder's are.
        """
        files: list[str] = []
        links: list[str] = []
        problems: list[Problem] = []
        notices = self._notices
        wanted = [path for path in paths if not (force_exclude and self._is_excluded(path))]
        for path in wanted:
            if path in unsaved:
                files.append(os.fspath(path))
            elif os.path.isdir(path):
                for entry in self._chosen(os.fspath(path), problems, _holds_python):
                    (links if entry.is_symlink() else files).append(entry.path)
            elif not os.path.isfile(path):
                cause = "it is not a regular file" if os.path.exists(path) else "there is no such file or folder"
                problems.append(Problem(path, f"cannot be read: {cause}"))
            elif is_unsorted and not _holds_python(path):
                continue
            elif path.name.lower().endswith(SUFFIXES) or _may_hold_python(path):
                (links if os.path.islink(path) else files).append(os.fspath(path))
            else:
                notices.append(f"{shown_path(path)} is skipped: its kind holds no Python, Cython, C or C++")
        return Selection(_each_once(files, links), tuple(problems), tuple(notices))

    def context(self, selected: Sequence[Path]) -> tuple[Path, ...]:
        """`selected` and the rest of the project. Excluded and ignored code still runs with it."""
        files = list(map(os.fspath, selected))
        links: list[str] = []
        entries = list(self._code())
        linked = {entry.path for entry in entries if entry.is_symlink()}
        taken = {os.path.realpath(path) for path in linked.intersection(files)}
        for entry in entries:
            if entry.path not in taken:
                (links if entry.path in linked else files).append(entry.path)
        return _each_once(files, links, taken)

    def outline(self) -> dict[Path, Collection[str]]:
        """The names in each of the project's folders, as far down as its top-level packages."""
        return {
            Path(folder.path): folder.entries.keys()
            for folder in self._folders(os.fspath(self._root), [], into_packages=False)
        }

    def others(self, is_wanted: Callable[[str], bool]) -> list[Path]:
        """The project's files with a wanted name that their suffix does not select."""
        found = self._chosen(
            os.fspath(self._root),
            [],
            lambda entry: is_wanted(entry.name) and entry.is_file(follow_symlinks=False) and not _holds_python(entry),
        )
        return sorted(map(Path, found))

    def _chosen(
        self, top: str, problems: list[Problem], is_wanted: Callable[[os.DirEntry[str]], bool]
    ) -> Iterator[os.DirEntry[str]]:
        for folder, entries, scope, _ in self._folders(top, problems):
            for entry in entries.values():
                if is_wanted(entry):
                    excluded = scope.excludes_path(entry.path, False)
                    if not (scope.ignores_path(folder, entry.path, False) if excluded is None else excluded):
                        yield entry

    def _code(self) -> Iterator[os.DirEntry[str]]:
        for folder, entries, scope, is_ignored in self._folders(os.fspath(self._root), [], as_context=True):
            for name, entry in entries.items():
                # Ignored data often has no suffix, and there may be a lot of it. Ignored prose runs with nothing.
                is_code = name.lower().endswith(_CODE) or ("." not in name and not is_ignored)
                if is_code or not (is_ignored or scope.ignores_path(folder, entry.path, False)):
                    yield from filter(_holds_python, [entry])

    def _folders(
        self, top: str, problems: list[Problem], *, as_context: bool = False, into_packages: bool = True
    ) -> Iterator[_Folder]:
        """Links to folders are not followed, as git does not follow them."""
        pending = [(top, self._scope(top), False)]
        while pending:
            path, scope, is_ignored = pending.pop()
            try:
                with os.scandir(path) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                problems.append(Problem(Path(path), f"cannot be listed: {error.strerror}"))
                continue
            if path != top:
                # A repository inside ours is another project, whose code may still run with it.
                is_ignored |= any(mark in entries for mark in _CHECKOUT_MARKS) and self._is_in_a_project(scope)
                if any(mark in entries for mark in _ENVIRONMENT_MARKS):
                    continue
                if is_ignored and (not as_context or _is_build_tree(path, entries)):
                    continue
                scope = scope if is_ignored else self._entered(scope, path, entries.__contains__)
            yield (folder := _Folder(path, entries, scope, is_ignored))
            if into_packages or path == top or is_namespace(path):
                pending += self._children(folder, as_context)

    def _is_in_a_project(self, scope: _Scope) -> bool:
        """A folder that only holds checkouts side by side is none, and each of them is read."""
        return scope.checkout is not None or any(
            name in PROJECT_FILES or name in _CHECKOUT_MARKS or name.endswith(_CODE) for name in names_in(self._root)
        )

    def _children(self, folder: _Folder, as_context: bool) -> Iterator[tuple[str, _Scope, bool]]:
        scope = folder.scope
        for name, entry in folder.entries.items():
            if not entry.is_dir(follow_symlinks=False):
                continue
            excluded = scope.excludes_path(entry.path, True)
            if excluded is False:
                yield entry.path, scope, False
            elif (excluded and not as_context) or _is_skipped_by_default(entry.path, name):
                continue
            elif not (folder.is_ignored or scope.ignores_path(folder.path, entry.path, True)):
                yield entry.path, scope, False
            elif as_context and (name.isidentifier() or not (folder.is_ignored or name.startswith("."))):
                yield entry.path, scope, True

    def _is_excluded(self, path: Path) -> bool:
        for step in (path, *path.parents):
            is_folder = step != path or os.path.isdir(path)
            excluded = self._scope(os.fspath(step.parent)).excludes_path(os.fspath(step), is_folder)
            if excluded is None and is_folder and self._root in step.parents:
                excluded = _is_skipped_by_default(os.fspath(step), step.name)
            if excluded:
                return True
        return False

    def _scope(self, folder: str) -> _Scope:
        if folder not in self._scopes:
            parent = os.path.dirname(folder)
            above = self._scope(parent) if parent != folder else _Scope((self._flag_exclude, self._exclude), (), None)
            self._scopes[folder] = self._entered(above, folder, lambda name: os.path.exists(Path(folder, name)))
        return self._scopes[folder]

    def _entered(self, above: _Scope, folder: str, has: Callable[[str], bool]) -> _Scope:
        excludes, ignores, checkout = above
        if has(".git"):
            checkout = Checkout(folder, Path(folder), self._notices)
            ignores = (checkout.own_patterns(),)
        elif folder == os.fspath(self._root):
            # Git is asked only about the project. Outside a repository, a stray .gitignore above it does not count.
            checkout, ignores = (Checkout(folder, checkout.top, self._notices), ignores) if checkout else (None, ())
        if has(".gitignore"):
            ignores = (read_patterns(folder, Path(folder, ".gitignore")), *ignores)
        is_subproject = has("pyproject.toml") and self._root in Path(folder).parents
        if is_subproject and (lines := self._nested_exclude(Path(folder))) is not None:
            excludes = (self._flag_exclude, exclude_patterns(folder, lines))
        return _Scope(excludes, ignores, checkout)


def exclude_patterns(base: str | Path, lines: Sequence[str]) -> Patterns:
    """`exclude` also takes paths as people write them: `./docs`, `docs\\old`, or in full."""
    start = os.path.join(base, "").replace("\\", "/")
    paths = (line.replace("\\", "/") for line in lines)
    anchored = (f"/{path.removeprefix(start)}" if path.startswith(start) else path for path in paths)
    return Patterns(base, [path[1:] if path.startswith("./") else path for path in anchored])


def _verdict(patterns: Sequence[Patterns], path: str, is_folder: bool) -> bool | None:
    for each in patterns:
        if (verdict := each.verdict(path, is_folder)) is not None:
            return verdict
    return None


def _is_skipped_by_default(path: str, name: str) -> bool:
    return name == VENDORED or (name in _SKIPPED_FOLDERS and not os.path.isfile(os.path.join(path, "__init__.py")))


def _is_build_tree(path: str, names: Collection[str]) -> bool:
    if "__init__.py" in names:
        return False
    return os.path.basename(path) in _BUILD_FOLDERS or any(name.endswith(_BUILD_MARKS) for name in names)


def _holds_python(entry: os.DirEntry[str] | Path) -> bool:
    name = entry.name.lower()
    is_known, is_text = name.endswith(SUFFIXES), name.endswith(".txt")
    if not (is_known or is_text or "." not in name):
        return False
    if not (os.path.isfile(entry) if entry.is_symlink() else entry.is_file()):
        return False
    return is_known or (_has_doctests(entry) if is_text else _runs_python(_first_line(entry)))


def _has_doctests(path: os.PathLike[str]) -> bool:
    try:
        with open(path, "rb") as file:
            # Each piece goes on to a line's end, so that no prompt is cut. The text may be UTF-16.
            pieces = iter(lambda: file.read(_PIECE) + file.readline(_PIECE), b"")
            return any(b">" in piece and _PROMPT.search(piece.replace(b"\0", b"")) for piece in pieces)
    except OSError:
        return False


def _first_line(path: os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.readline(200).removeprefix(codecs.BOM_UTF8)
    except OSError:
        return b""


def _runs_python(first_line: bytes) -> bool:
    return first_line.startswith(b"#!") and any(word in first_line for word in (b"python", b"pypy", b"uv run", b"pipx"))


def _may_hold_python(path: Path) -> bool:
    first = _first_line(path)
    return _runs_python(first) if first.startswith(b"#!") else path.suffix in ("", ".txt")  # a script, or doctests


def _each_once(files: Sequence[str], links: Sequence[str], taken: Collection[str] = ()) -> tuple[Path, ...]:
    """Sorted. A link counts only if the file that it leads to is not there already."""
    kept = set(files)
    targets = set(taken)
    for link in sorted(links):
        if (target := os.path.realpath(link)) not in kept and target not in targets:
            targets.add(target)
            kept.add(link)
    # The order of `Path`s, which are slow to compare.
    return tuple(map(Path, sorted(kept, key=lambda path: path.replace(os.sep, "\0"))))

"""Lists the files to read."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from erstwhile._manifest import FILE_NAME

from .._errors import Problem
from .._source.document import SUFFIXES
from .._text import shown_path
from .ignore import Patterns, read_patterns, repository_patterns

# Other people's code and tools' output. A package of such a name, one with an `__init__.py`, is read all the same.
_SKIPPED_FOLDERS = frozenset(
    ".bzr .direnv .eggs .git .git-rewrite .hg .hypothesis .ipynb_checkpoints .mypy_cache .nox .pants.d .pixi .pyenv "  # noqa: SIM905
    ".pytest_cache .pytype .ruff_cache .svn .tox .venv .vscode __pycache__ __pypackages__ _build buck-out dist "
    "dist-packages node_modules site-packages venv".split()
)
VENDORED = "_erstwhile"  # a library's copy of the shims, which nobody edits
_SHORT_LOOK = 5000  # folder entries
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True, slots=True)
class Selection:
    files: tuple[Path, ...]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]


class _Scope(NamedTuple):
    """The patterns in force in a folder, strongest first."""

    excludes: tuple[Patterns, ...]
    ignores: tuple[Patterns, ...]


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

    def select(self, paths: Sequence[Path], *, force_exclude: bool = False) -> Selection:
        """The files at and below `paths`. What is named is never left out, unless `force_exclude` is set."""
        files: list[str] = []
        links: list[str] = []
        problems: list[Problem] = []
        notices = []
        wanted = [path for path in paths if not (force_exclude and self._is_excluded(path))]
        for path in wanted:
            if os.path.isdir(path):
                for entry in self._files(os.fspath(path), problems, obey_exclude=True):
                    (links if entry.is_symlink() else files).append(entry.path)
            elif not os.path.isfile(path):
                cause = "it is not a regular file" if os.path.exists(path) else "there is no such file or folder"
                problems.append(Problem(path, f"cannot be read: {cause}"))
            elif path.name.lower().endswith(SUFFIXES) or _may_hold_python(path):
                (links if os.path.islink(path) else files).append(os.fspath(path))
            else:
                notices.append(f"{shown_path(path)} is skipped: it is not a kind of file that holds Python code")
        return Selection(_each_once(files, links), tuple(problems), tuple(notices))

    def context(self, selected: Sequence[Path]) -> tuple[Path, ...]:
        """`selected` and the rest of the project. Excluded code still runs with it, so it counts here."""
        files = list(map(os.fspath, selected))
        links: list[str] = []
        entries = list(self._files(os.fspath(self._root), [], obey_exclude=False))
        linked = {entry.path for entry in entries if entry.is_symlink()}
        taken = {os.path.realpath(path) for path in linked.intersection(files)}
        for entry in entries:
            if entry.path not in taken:
                (links if entry.path in linked else files).append(entry.path)
        return _each_once(files, links, taken)

    def manifests(self) -> list[Path]:
        """The project's manifests. They lie beside a top-level `__init__.py`, so no package is searched further."""
        if _plainly_lacks_manifests(self._root):
            return []
        found = []
        for folder, entries in self._folders(os.fspath(self._root), [], obey_exclude=True, into_packages=False):
            if FILE_NAME in entries and entries[FILE_NAME].is_file():
                found.append(Path(folder, FILE_NAME))
        return sorted(found, key=lambda path: (len(path.parts), path))

    def _files(self, top: str, problems: list[Problem], *, obey_exclude: bool) -> Iterator[os.DirEntry[str]]:
        for folder, entries in self._folders(top, problems, obey_exclude=obey_exclude):
            patterns = self._patterns(folder, entries, obey_exclude)
            for name, entry in entries.items():
                if not name.lower().endswith(SUFFIXES) or _verdict(patterns, entry.path, name, False):
                    continue
                if os.path.isfile(entry) if entry.is_symlink() else entry.is_file():
                    yield entry

    def _folders(
        self, top: str, problems: list[Problem], *, obey_exclude: bool, into_packages: bool = True
    ) -> Iterator[tuple[str, dict[str, os.DirEntry[str]]]]:
        """Links to folders are not followed, as git does not follow them."""
        pending = [top]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                problems.append(Problem(Path(folder), f"cannot be listed: {error.strerror}"))
                continue
            if folder != top and any(mark in entries for mark in _ENVIRONMENT_MARKS):
                continue
            yield folder, entries
            if into_packages or folder == top or "__init__.py" not in entries:
                for name, entry in entries.items():
                    if entry.is_dir(follow_symlinks=False) and not self._skips(folder, entries, name, obey_exclude):
                        pending.append(entry.path)

    def _skips(self, folder: str, names: Collection[str], name: str, obey_exclude: bool) -> bool:
        path = os.path.join(folder, name)
        scope = self._scope(folder, names)
        excluded = _verdict(scope.excludes, path, name, True)
        if excluded is False or (excluded and obey_exclude):
            return excluded
        return _is_skipped_by_default(path, name) or bool(_verdict(scope.ignores, path, name, True))

    def _patterns(self, folder: str, names: Collection[str], obey_exclude: bool) -> tuple[Patterns, ...]:
        scope = self._scope(folder, names)
        return tuple(filter(None, scope.excludes + scope.ignores if obey_exclude else scope.ignores))

    def _is_excluded(self, path: Path) -> bool:
        for step in (path, *path.parents):
            is_folder = step != path or os.path.isdir(path)
            excluded = _verdict(self._scope(os.fspath(step.parent)).excludes, os.fspath(step), step.name, is_folder)
            if excluded is None and is_folder and self._root in step.parents:
                excluded = _is_skipped_by_default(os.fspath(step), step.name)
            if excluded:
                return True
        return False

    def _scope(self, folder: str, names: Collection[str] | None = None) -> _Scope:
        """`names` is the folder's listing, where that is at hand."""
        if folder in self._scopes:
            return self._scopes[folder]

        def has(name: str) -> bool:
            return os.path.exists(os.path.join(folder, name)) if names is None else name in names

        parent = os.path.dirname(folder)
        excludes, ignores = self._scope(parent) if parent != folder else ((self._flag_exclude, self._exclude), ())
        if has(".git"):
            ignores = (repository_patterns(folder),)
        elif folder == os.fspath(self._root) and not any(os.path.exists(up / ".git") for up in self._root.parents):
            ignores = ()  # outside a repository, a stray .gitignore above the project is not the project's
        if has(".gitignore"):
            ignores = (read_patterns(folder, os.path.join(folder, ".gitignore")), *ignores)
        is_subproject = has("pyproject.toml") and self._root in Path(folder).parents
        if is_subproject and (lines := self._nested_exclude(Path(folder))) is not None:
            excludes = (self._flag_exclude, exclude_patterns(folder, lines))
        self._scopes[folder] = _Scope(excludes, ignores)
        return self._scopes[folder]


def exclude_patterns(base: str | Path, lines: Sequence[str]) -> Patterns:
    """`exclude` also takes paths as people write them: `./docs`, `docs\\old`, or in full."""
    start = os.path.join(base, "").replace("\\", "/")
    paths = (line.replace("\\", "/") for line in lines)
    anchored = (f"/{path.removeprefix(start)}" if path.startswith(start) else path for path in paths)
    return Patterns(base, [path[1:] if path.startswith("./") else path for path in anchored])


def _verdict(patterns: Sequence[Patterns], path: str, name: str, is_folder: bool) -> bool | None:
    for each in patterns:
        if (verdict := each.verdict(path, name, is_folder)) is not None:
            return verdict
    return None


def _is_skipped_by_default(path: str, name: str) -> bool:
    return name == VENDORED or (name in _SKIPPED_FOLDERS and not os.path.isfile(os.path.join(path, "__init__.py")))


def _plainly_lacks_manifests(root: Path) -> bool:
    """A short look without patterns. Compiling a usual .gitignore takes longer than that."""
    pending, budget = [os.fspath(root)], _SHORT_LOOK
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                budget -= 1
                if budget < 0 or entry.name == FILE_NAME:
                    return False
                if not entry.is_dir(follow_symlinks=False) or _is_skipped_by_default(entry.path, entry.name):
                    continue
                if not os.path.isfile(os.path.join(entry.path, "__init__.py")):
                    pending.append(entry.path)
                elif os.path.isfile(os.path.join(entry.path, FILE_NAME)):
                    return False
    return True


def _may_hold_python(path: Path) -> bool:
    try:
        with open(path, "rb") as file:
            first = file.readline(200)
    except OSError:
        return True  # the engine reports why
    if first.startswith(b"#!"):
        return b"python" in first or b"uv run" in first
    return path.suffix in ("", ".txt")  # a script, or doctests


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

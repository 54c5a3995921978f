"""Where the old name stands in text that the engine does not read as code."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ... import _dotted as dotted
from ..._errors import FileError
from ..._job import Job
from ..._source.document import Document
from ..._source.edits import Change
from ..library import Package
from .documentation import places_left
from .drafts import drafted
from .jobs import is_own_code
from .moving import Move
from .subject import Subject

_PACKAGING = ("pyproject.toml", "setup.cfg", "MANIFEST.in", "meson.build")
_NATIVE = (".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".rs")
_OWN_PLACE = rb"\b__(?:file|package|path)__\b"

Line = tuple[Path, int]


@dataclass(frozen=True, slots=True)
class Mentions:
    doubts: tuple[tuple[Line, str], ...]  # what the author must look at, and why
    prose: tuple[Line, ...]
    namesakes: tuple[Line, ...]  # methods of other classes, which may stand in for the library's


def find_mentions(
    job: Job, package: Package, subject: Subject, moves: Sequence[Move], changes: Mapping[Path, Change]
) -> Mentions:
    own = [file for file in job.files if is_own_code(file, package)]
    doubts = (
        *((line, f"this names `{subject.old}`") for line in _in_packaging(job.root, subject)),
        *((line, f"this string may call `{subject.old}`") for line in _in_strings(own, subject, changes)),
        *((line, f"this may look up `{subject.old}`") for line in _in_extensions(package, subject)),
        *((line, "this may rely on where the module lay") for line in _of_own_place(moves, changes)),
    )
    methods = _lines(job.files, rb"[ \t]def %b\(\s*(?:self|cls)\b" % subject.old.encode(), changes)
    return Mentions(
        doubts, tuple(places_left(subject, job.files, changes)), (*methods,) if "member" in subject.kinds else ()
    )


def _in_packaging(root: Path, subject: Subject) -> Iterator[Line]:
    """Entry points, and lists of packages and their data."""
    if not subject.of:
        paths = {subject.old, subject.found.path} if subject.found.name == dotted.last(subject.old) else {subject.old}
        spelt = b"|".join(rb"[.:/]".join(map(str.encode, path.split("."))) for path in sorted(paths))
        yield from _lines((root / name for name in _PACKAGING), rb"(?<![\w.])(?:%b)\b" % spelt, {})


def _in_extensions(package: Package, subject: Subject) -> Iterator[Line]:
    """Compiled code reaches Python by names in strings."""
    sources = sorted(path for path in package.path.rglob("*") if path.suffix in _NATIVE)
    yield from _lines(sources, rb'"[\w.]*\b%b"' % dotted.last(subject.old).encode(), {})


def _in_strings(files: Iterable[Path], subject: Subject, changes: Mapping[Path, Change]) -> Iterator[Line]:
    """A call of an old method in a string that is no docstring: the library may generate code, or give advice."""
    call = f".{subject.old}("
    for file in files if "member" in subject.kinds else ():
        with contextlib.suppress(FileError):
            if call.encode() in (text := drafted(file, changes)):
                nodes = list(ast.walk(Document(file, text).main().tree))
                docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
                strings = (node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
                yield from sorted({(file, node.lineno) for node in strings if call in str(node.value)})


def _of_own_place(moves: Sequence[Move], changes: Mapping[Path, Change]) -> Iterator[Line]:
    """A module that moves to another package may look for files and modules beside itself."""
    for move in moves:
        if move.old.parent != move.new.parent:
            yield from _lines((file for file in move.files() if file.suffix == ".py"), _OWN_PLACE, changes)


def _lines(files: Iterable[Path], pattern: bytes, changes: Mapping[Path, Change]) -> Iterator[Line]:
    for file in files:
        with contextlib.suppress(FileError):
            text = drafted(file, changes)
            numbers = (text.count(b"\n", 0, match.start()) + 1 for match in re.finditer(pattern, text))
            yield from ((file, number) for number in dict.fromkeys(numbers))

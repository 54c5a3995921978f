"""Checks a manifest's `symbol` entries against the library's headers."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from erstwhile._chains import Chains
from erstwhile._manifest import Manifest

from ..._errors import FileError
from ..._source.document import Document, is_c
from ..expiring import has_come
from ..library import Package
from .faults import Fault, fault_at


def check_symbols(package: Package, manifest: Manifest, version: str) -> Iterator[Fault]:
    """Users' discovery needs each `header` in the package. It, or one that it includes, has the new name."""
    if not manifest.symbols:
        return
    from ..._native.c.includes import Includes, includes_in
    from ..._native.c.lexer import tokens_of

    headers = {path: _code(path) for path in package.manifest.parent.rglob("*") if is_c(path)}
    includes = Includes({path: includes_in(code) for path, code in headers.items()})
    words = {path: set(tokens_of(code)) for path, code in headers.items()}
    chains, retired = Chains(manifest.symbols), {entry.subject for entry in manifest.symbols}
    for entry in manifest.symbols:
        if not (named := includes.files_named(entry.header) if entry.header else []):
            message = "it needs a `header` that the package ships, or discovery skips it"
            yield fault_at(manifest, entry, f"the package has no {entry.header}" if entry.header else message)
            continue
        seen = [words[path] for header in named for path in includes.below(header)]
        newest = chains.newest(entry)
        wanted = {"its `of`,": entry.of, "the new name": "" if newest.replacement in retired else newest.new}
        for what, name in wanted.items():
            if name and not any(_last(name) in each for each in seen):
                yield fault_at(manifest, entry, f"{what} {name}{',' * what.endswith(',')} is not in {entry.header}")
        is_due = entry.removed and version and not entry.reused and has_come(entry.removed, version)
        if is_due and "::" not in entry.subject and any(_last(entry.old) in each for each in seen):
            overdue = f"it is removed in {entry.removed} and this is {version}"
            yield fault_at(manifest, entry, f"{overdue}, but the headers still have it")


def _last(name: str) -> bytes:
    return name.rpartition("::")[2].encode()


def _code(path: Path) -> bytes:
    try:
        return Document.read(path).code(0)
    except FileError:
        return b""  # the survey of the library's files reports it

"""A library's own copy of the shims: the modules that its manifest needs, and no others."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path

import erstwhile
from erstwhile._chains import Chains
from erstwhile._compiling import UNLINTED
from erstwhile._entry import COMPILED_NAME, KINDS, Entry
from erstwhile._manifest import parse

from .. import _dotted as dotted
from .._errors import FileError, UsageError
from .._project.files import VENDORED
from .._source.document import Document
from .._text import shown_path
from .install_line import VENDORED_IMPORT, install_edits, redirecting_edits
from .library import Package

OLDEST_PYTHON = 10  # the minor version
_MARK = b"# Copied by `erstwhile vendor`"
_SOURCE = Path(erstwhile.__file__).parent
_FOR_FREEZERS = f'''

def _bundle() -> None:
    """Never called. A freezer that follows import statements takes the compiled manifest along."""
    from .. import {COMPILED_NAME}
'''


def is_vendored(package: Package, files: Mapping[Path, bytes]) -> bool:
    return files.get(package.vendored / "__init__.py", b"").startswith(_MARK)


def copy_of_shims(package: Package, files: Mapping[Path, bytes]) -> dict[Path, bytes | None]:
    """The files that must change, and None for those that must go. Raises `UsageError` if others lie in its folder."""
    target = package.vendored
    if target.exists() and not target.is_dir():
        raise UsageError(f"{shown_path(target)} exists and is not a folder")
    present = {path: data for path, data in files.items() if path.is_relative_to(target)}
    for path, data in present.items():
        if path.suffix and not data.startswith(_MARK):
            raise UsageError(f"{shown_path(path)} was not written by this command; move it away first")
    wanted = {target / name: data for name, data in _contents(package, files)}
    changed = {path: data for path, data in wanted.items() if present.get(path, b"").replace(b"\r\n", b"\n") != data}
    return {**changed, **dict.fromkeys(present.keys() - wanted.keys())}


def _contents(package: Package, files: Mapping[Path, bytes]) -> Iterator[tuple[Path, bytes]]:
    """A library that has no manifest yet may come to need anything."""
    ours, manifest = distribution("erstwhile"), files.get(package.manifest)
    spared = set() if manifest is None else _spared(package, parse(manifest, "").entries, files)
    lines = [f" from Erstwhile {ours.version} (see LICENSE). Run it again to update; do not edit.", *UNLINTED]
    header = _MARK + "\n".join([*lines, "# fmt: off", ""]).encode()
    for path in sorted(_needed(spared)):
        ending = _FOR_FREEZERS.encode() if manifest is not None and path == _SOURCE / "__init__.py" else b""
        yield path.relative_to(_SOURCE), header + path.read_bytes().replace(b"\r\n", b"\n") + ending
    yield Path("LICENSE"), (ours.read_text("licenses/LICENSE") or "MIT License\n").encode()


def _spared(package: Package, entries: Sequence[Entry], files: Mapping[Path, bytes]) -> set[str]:
    """Of the modules that are imported only when they are called for, those that these entries never call for."""
    live, chains = [each for each in entries if each.has_shim], Chains(entries)
    needed = {each.kind for each in live} | {"ended" for each in entries if each.has_ended}
    needed |= {"_template" for each in entries if each.kind == "call" or each.parameters is not None}
    for entry in (each for each in live if each.kind in ("name", "call")):
        place = package.source_root.joinpath(*chains.module_today(dotted.parent(entry.old)).split("."))
        if entry.of or not {place.with_suffix(".py"), place / "__init__.py"} & files.keys():
            needed |= {"module", "_absent"}  # Its holder is a class, or a module that is gone.
    return {*KINDS, "ended", "_template", "_absent"} - needed


def _needed(spared: set[str]) -> set[Path]:
    """All that import statements lead to. `spared` modules count only where another one imports them at once."""
    found = [_SOURCE / "__init__.py"]
    for path in found:
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                places = [base.with_suffix(".py"), base / "__init__.py", *(base / f"{a.name}.py" for a in node.names)]
                places = [each for each in places if node in tree.body or each.stem not in spared]
                found += [each for each in places if each.is_file() and each not in found]
    return set(found)


def redirected(package: Package, files: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The package's `__init__.py`, if it does not yet import the copy, or install a manifest that it has."""
    try:
        document = Document.read(package.top_file)
        unit = document.main()
        edits = list(redirecting_edits(unit))
        if not edits and package.manifest in files and VENDORED.encode() not in unit.code:
            edits = list(install_edits(unit, statement=VENDORED_IMPORT))
        return {package.top_file: document.verified(document.change(edits)).data} if edits else {}
    except FileError as error:
        raise UsageError(f"{shown_path(package.top_file)}: {error.cause}") from None

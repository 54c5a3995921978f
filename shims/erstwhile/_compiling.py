"""Turns a manifest into the Python module that `install` reads in its place."""

from __future__ import annotations

from ._chains import Chains
from ._entry import COMPILED_FORMAT, FILE_NAME, Entry, Manifest, checksum
from ._manifest import ManifestError, parse

#: The lines around all that `erstwhile generate` writes. The codemods see nothing between them.
BEGIN, END = "# erstwhile: begin generated", "# erstwhile: end generated"
#: For a whole file that is not the library's own work. The second line excuses the first.
UNLINTED = ("# ruff: noqa", "# ruff: noqa: PGH004", "# flake8: noqa", "# mypy: ignore-errors")


def compiled_text(source: bytes, path: str = FILE_NAME) -> str:
    """Raises `ManifestError`. Every value is written as a literal, so a manifest's text stays text."""
    manifest = parse(source, path)
    if manifest.problems:
        raise ManifestError("\n".join(manifest.problems))
    imports = [f"    import {name}" for name in destinations(manifest) if name.isascii()]
    lines = [
        f"{BEGIN} from {FILE_NAME}. Run `erstwhile generate` to update it; do not edit.",
        *UNLINTED,
        "# fmt: off",
        f"FORMAT = {COMPILED_FORMAT}",
        f"CHECKSUM = {checksum(source)}",
        f"PACKAGE = {manifest.package!a}",
        "ENTRIES = [",
        *(f"    {_given(entry)!a}," for entry in manifest.entries),
        "]",
        *(["def _bundle():  # Never called. Freezers follow import statements.", *imports] if imports else []),
        END,
    ]
    return "\n".join(lines) + "\n"


def destinations(manifest: Manifest) -> list[str]:
    """The modules that old names have moved to. A program that uses only the old names imports none of them itself."""
    chains, found = Chains(manifest.entries), set()
    for entry in (chains.newest(each) for each in manifest.entries if each.has_shim):
        if entry.kind == "module":
            found.add(entry.new)
        elif entry.kind == "name" and entry.new.rpartition(".")[0] != entry.old.rpartition(".")[0]:
            found.add(entry.new_module or entry.new.rpartition(".")[0])
    return sorted(found)


def _given(entry: Entry) -> dict[str, object]:
    defaults = Entry._field_defaults
    return {key: value for key, value in entry._asdict().items() if key not in defaults or value != defaults[key]}

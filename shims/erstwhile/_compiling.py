"""Turns a manifest into the Python module that `install` reads in its place."""

from __future__ import annotations

from ._entry import COMPILED_FORMAT, FILE_NAME, Entry, checksum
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
        END,
    ]
    return "\n".join(lines) + "\n"


def _given(entry: Entry) -> dict[str, object]:
    defaults = Entry._field_defaults
    return {key: value for key, value in entry._asdict().items() if key not in defaults or value != defaults[key]}

"""What `verify` finds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from erstwhile._manifest import Entry, Manifest

from ..._source.encoding import Decoded


@dataclass(frozen=True, slots=True, order=True)
class Fault:
    path: Path
    line: int
    message: str
    proved: bool = True  # otherwise the source could not settle it, and it is only a warning


def fault_at(manifest: Manifest, entry: Entry, message: str, proved: bool = True) -> Fault:
    """A fault at the entry's header, or at the first line where the entries are written as inline tables."""
    path = Path(manifest.path)
    text = Decoded(path.read_bytes(), python=False).text
    header = re.compile(rb"""\s*\[\[\s*["']?%b["']?\s*\]\]""" % entry.kind.encode())
    lines = [number for number, line in enumerate(text.splitlines(), 1) if header.match(line)]
    siblings = [each for each in (*manifest.entries, *manifest.symbols) if each.kind == entry.kind]
    line = lines[siblings.index(entry)] if len(lines) == len(siblings) else 1
    return Fault(path, line, f"`{entry.subject}`: {message}", proved)

"""Finds the packs that a project needs, so that the others are never read."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable
from itertools import filterfalse, pairwise
from pathlib import Path

from erstwhile._manifest import pack_names
from erstwhile._packs import ON_DEMAND

from .._source.document import is_c

_PACK_OF = {module.encode(): pack for pack, modules in ON_DEMAND.items() for module in modules}
_MODULE = re.compile(rb"(?<![\w.])(?:%b)\b" % b"|".join(_PACK_OF))
_REACH = 160  # bytes on each side of the word `import`


def wanted_packs(files: Iterable[Path], declared: Collection[str]) -> list[str]:
    """Those that always apply, and those whose library is `declared`, or is named on a line that imports."""
    found = {pack for pack, modules in ON_DEMAND.items() if any(each in declared for each in modules.values())}
    for path in filterfalse(is_c, files):
        with contextlib.suppress(OSError):  # The engine reports a file that cannot be read.
            found.update(_PACK_OF[module] for module in _MODULE.findall(_import_lines(path.read_bytes())))
    return [pack for pack in pack_names() if pack in found or pack not in ON_DEMAND]


def _import_lines(text: bytes) -> bytes:
    """This takes in notebooks, examples and `import_module("name")`, and may take in prose."""
    pieces = pairwise(text.split(b"import"))
    return b" ".join(
        b"%b %b" % (before[-_REACH:].rpartition(b"\n")[2], after[:_REACH].partition(b"\n")[0])
        for before, after in pieces
    )

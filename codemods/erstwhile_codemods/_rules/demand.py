"""Finds the packs that a project needs, so that the others are never read."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable, Mapping
from itertools import filterfalse, pairwise
from pathlib import Path

from erstwhile._manifest import pack_names
from erstwhile._packs import ON_DEMAND

from .._source.document import is_c

_PACK_OF = {module.encode(): pack for pack, modules in ON_DEMAND.items() for module in modules}
_MODULE = re.compile(rb"(?<![\w.])(?:%b)\b" % b"|".join(_PACK_OF))
C_NAMES = "symbols"  # stands among the packs if a file hands C to a compiler, or looks up a name of theirs
_CUDA = (b"nvrtc", b"SourceModule", b"Kernel(", b"RawModule", b"ProgramOptions")
_SIGNS_OF_C = {
    b"cuda": _CUDA, b"cupy": _CUDA, b"nvrtc": _CUDA, b"torch": (b"load_inline",), b"cffi": (b"cdef", b"set_source"),
    b"cppyy": (b"cppdef",), b"ctypes": (b"pythonapi", b"cudart"), b"cython": (b"cimports",),
}  # fmt: skip
_REACH = 160  # bytes on each side of the word `import`


def wanted_packs(files: Iterable[Path], declared: Collection[str], unsaved: Mapping[Path, bytes]) -> list[str]:
    """Those that always apply, and those whose library is `declared`, or is named on a line that imports."""
    found = {pack for pack, modules in ON_DEMAND.items() if any(each in declared for each in modules.values())}
    for path in filterfalse(is_c, files):
        with contextlib.suppress(OSError):  # The engine reports a file that cannot be read.
            text = unsaved[path] if unsaved and path in unsaved else path.read_bytes()
            lines = _import_lines(text)
            found.update(_PACK_OF[module] for module in _MODULE.findall(lines))
            if any(sign in text for module, signs in _SIGNS_OF_C.items() if module in lines for sign in signs):
                found.add(C_NAMES)
    return [pack for pack in pack_names() if pack in found or pack not in ON_DEMAND] + [C_NAMES] * (C_NAMES in found)


def _import_lines(text: bytes) -> bytes:
    """This takes in notebooks, examples and `import_module("name")`, and may take in prose."""
    pieces = pairwise(text.split(b"import"))
    return b" ".join(
        b"%b %b" % (before[-_REACH:].rpartition(b"\n")[2], after[:_REACH].partition(b"\n")[0])
        for before, after in pieces
    )

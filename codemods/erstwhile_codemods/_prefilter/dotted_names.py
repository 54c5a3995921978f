"""The dotted names that a text may take from other modules, and offer to them. Strings and comments can add some."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_IMPORT = re.compile(rb"import(?:[ \t]*\(((?:#.*|[^)#]++)*+)|[ \t]((?:[^\n;#\\]++|\\\r?\n)*+))")
_OPENING = re.compile(rb"(?:\xef\xbb\xbf|.*[:;])??\s*(?:lazy\s+)?(?:from\s+([\w.]+)[\s\\]+)?")
_CLAUSE = re.compile(r"#.*|([\w.]+|\*)(?:[\s\\]+as[\s\\]+(\w+))?")
_DEFINITION = re.compile(rb"\n(?:(?:async def|def|class) +(\w+)|(\w+)(?:: [^=\n]+)? *=)")
_LITERAL_ALL = re.compile(rb"""\n__all__ = [\[(]((?:[\s,]++|"\w+"|'\w+'|#.*+)*+)[\])]\r?\n""")
_BLANK_THE_REST = bytes(byte if re.match(rb"[\w.\x80-\xff]", bytes([byte])) else ord(" ") for byte in range(256))
_LONGEST_OPENING = 240


class Offer(NamedTuple):
    """What a module's text shows of its names. A relative import keeps its dots."""

    names: dict[str, str]  # each with the path that it is imported from, if it is
    stars: list[str]
    exports: frozenset[str] | None  # `__all__`, if that is one literal


def dotted_names(text: bytes, is_wanted: Callable[[str], bool]) -> set[tuple[str, str]]:
    """Each with the module that its import names, if it stands in one. `is_wanted` is given the top-level module."""
    found, bound = set(), dict[bytes, set[str]]()
    for module, path, local, meaning in _imports(text):
        if not module.startswith(".") and is_wanted(module.partition(".")[0]):
            found.add((path, module))
            bound.setdefault(local.encode(), set()).add(meaning)
    starts = tuple(name + b"." for name in bound)
    for chain in set(text.translate(_BLANK_THE_REST).split()) if bound else ():
        if chain.startswith(starts):
            first, _, rest = chain.partition(b".")
            found.update((f"{meaning}.{rest.decode(errors='replace')}".strip("."), "") for meaning in bound[first])
    return found


def offer_of(text: bytes) -> Offer:
    text = b"\n" + text
    imports = list(_imports(text))
    names = {local: meaning for _, _, local, meaning in imports}
    names |= {(defined or assigned).decode(): "" for defined, assigned in _DEFINITION.findall(text)}
    listed = _LITERAL_ALL.search(text) if text.count(b"__all__") == 1 else None
    exports = frozenset(re.findall(r"\w+", re.sub("#.*", "", listed[1].decode(errors="replace")))) if listed else None
    return Offer(names, [module for module, _, local, _ in imports if local == "*"], exports)


def _imports(text: bytes) -> Iterator[tuple[str, str, str, str]]:
    """For each clause of an import: its module, its whole path, the name that it binds, and to what."""
    for keyword in _IMPORT.finditer(text):
        before = text[max(keyword.start() - _LONGEST_OPENING, 0) : keyword.start()]
        line = before.replace(b"\\\n", b" ").replace(b"\\\r\n", b" ").rpartition(b"\n")[2]
        if opening := _OPENING.fullmatch(line):
            origin = (opening[1] or b"").decode()
            start = origin if origin.endswith(".") or not origin else f"{origin}."
            for name, alias in _CLAUSE.findall((keyword[1] or keyword[2] or b"").decode(errors="replace")):
                if name:
                    path, local = origin if name == "*" else start + name, alias or name.partition(".")[0]
                    yield origin or name, path, local, path if origin or alias else local

"""The imports in a text, read without parsing it. It finds too many, in strings and comments, and never too few."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_GAP = rb"(?:[ \t\f]|\\\n)"
_FROM = re.compile(rb"\bfrom((?:[\w.\x80-\xff]|%b)+)\Z" % _GAP)
_NAMES = re.compile(rb"import\b(?<!\wimport)(?=%b*(?:\(((?:#[^\n]*+|[^)])*+)\)|((?:[^\n;#\\\"']|\\\n)*+)))" % _GAP)
_NOISE = re.compile(rb"#[^\n]*|\\|(?<=\s)\.\.\.(?=\s)")
_ALIAS = re.compile(r"\s*([\w.*]+)(?:\s+as\s+(\w+))?")


class Imported(NamedTuple):
    """`import module as alias` has no `name`."""

    module: str
    name: str = ""
    alias: str = ""

    @property
    def local(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def clause(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")


def imports_in(text: bytes) -> Iterator[Imported]:
    """A relative module keeps its leading dots."""
    for names in _NAMES.finditer(text):
        at = names.start()
        line = text.rfind(b"\n", 0, at) + 1
        is_continued = text[line - 2 : line] == b"\\\n"
        yield from _clauses(text[max(at - 300, 0 if is_continued else line) : at], names[1] or names[2] or b"")


@lru_cache(maxsize=4096)  # a project repeats the same few lines in every file
def _clauses(before: bytes, names: bytes) -> list[Imported]:
    origin = _FROM.search(before)
    module = b"".join(origin[1].replace(b"\\", b"").split()).decode(errors="replace") if origin else ""
    found = (_ALIAS.match(clause) for clause in _NOISE.sub(b" ", names).decode(errors="replace").split(","))
    pairs = (each.groups("") for each in found if each)
    return [Imported(module, name, alias) if module else Imported(name, "", alias) for name, alias in pairs]

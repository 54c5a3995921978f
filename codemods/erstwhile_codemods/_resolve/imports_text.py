"""The imports in a text, read without parsing it. It finds too many, in strings and comments, and never too few."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .._words import occurrences

_GAP = rb"(?:[ \t\f]|\\\n)"
_FROM = re.compile(rb"\bfrom((?:[\w.\x80-\xff]|%b)+)\Z" % _GAP)
_NAMES = re.compile(rb"%b*(?:\(((?:#[^\n]*+|[^)])*+)\)|((?:[^\n;#\\\"']|\\\n)*+))" % _GAP)
_NOISE = re.compile(rb"#[^\n]*|\\|(?<=\s)\.\.\.(?=\s)")
_ALIAS = re.compile(r"\s*([\w.*]+)(?:\s+as\s+(\w+))?")


@dataclass(frozen=True, slots=True)
class Imported:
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
    for at in occurrences(text, b"import"):
        origin = _FROM.search(text, max(at - 300, 0), at)
        names = _NAMES.match(text, at + len(b"import"))
        assert names
        module = b"".join(origin[1].replace(b"\\", b"").split()).decode(errors="replace") if origin else ""
        for clause in _NOISE.sub(b" ", names[1] or names[2] or b"").decode(errors="replace").split(","):
            if found := _ALIAS.match(clause):
                name, alias = found.groups("")
                yield Imported(module, name, alias) if module else Imported(name, "", alias)

"""The macros that a project may use: its own, and those of the headers that it includes from elsewhere."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..._errors import FileError
from ..._source.document import read_bytes
from ..._words import split_words
from .includes import includes_in, name_in
from .lexer import joined
from .vocabulary import looks_like_macro

VARIADIC = b"__VA_ARGS__"
# It takes a definition in a comment too, which can only add a report.
_DEFINE = re.compile(rb"#[ \t]*+define[ \t]++(\w++)([^\\\n]*+(?:\\(?:[ \t]*+\n)?[^\\\n]*+)*+)")

Definition = tuple[bytes, bytes]  # a macro's name, and the rest of its directive


def definitions_in(code: bytes) -> list[Definition]:
    return _DEFINE.findall(code)


def parameters_of(rest: bytes) -> tuple[list[bytes], bool]:
    """Their names, and whether the last takes all further arguments."""
    listed = joined(rest[1 : rest.find(b")")]).strip() if rest.startswith(b"(") else b""
    names = [name.strip().removesuffix(b"...").strip() or VARIADIC for name in listed.split(b",")] if listed else []
    return names, listed.endswith(b"...")


def headers_outside(names: Iterable[str], folders: Sequence[str]) -> Iterator[tuple[Path, bytes]]:
    """Some headers and all that they include, in any branch."""
    listed: dict[str, list[str]] = {}
    for folder in folders:
        for entry in _entries(folder):
            listed.setdefault(entry, []).append(folder)
    pending, seen = sorted(names), set[str]()
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        places = [name] if os.path.isabs(name) else (f"{it}/{name}" for it in listed.get(name.partition("/")[0], ()))
        if not (path := next(filter(os.path.isfile, places), None)) or (path != name and path in seen):
            continue
        seen.add(path)
        try:
            code = read_bytes(Path(path)).replace(b"\r", b"")
        except FileError:
            continue
        yield Path(path), code
        pending += (found for written in includes_in(code) for found in places_of(written, path))


def places_of(written: bytes, includer: str) -> Iterator[str]:
    """The name of an include, and its path if it may stand beside the file that includes it."""
    yield (name := name_in(written))
    if written.startswith(b'"'):
        yield os.path.normpath(os.path.join(os.path.dirname(includer), name))


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


class Definitions(dict[bytes, list[bytes]]):
    """Every definition of each name, since any of them may be the one in force."""

    def __init__(self, own: Sequence[Definition], outside: Sequence[Definition]) -> None:
        self.own = {name for name, _ in own}
        self.foreign = {name for name, _ in outside}
        self.outside = b" ".join(rest for _, rest in outside)  # the text of their bodies
        for name, rest in dict.fromkeys((*own, *outside)):
            self.setdefault(name, []).append(rest)

    def users_of(self, words: set[bytes]) -> set[bytes]:
        """The macros that spell one of some words, themselves or through others."""
        if not words:
            return set()
        users, wanted = dict[bytes, list[bytes]](), {*self, *words}
        for name, rest in ((name, rest) for name, bodies in self.items() for rest in bodies):
            for word in wanted.intersection(split_words(rest)):
                if word not in words or word not in parameters_of(rest)[0]:
                    users.setdefault(word, []).append(name)
        found, pending = set[bytes](), list(words)
        while pending:
            fresh = set(users.get(pending.pop(), ())) - found
            found |= fresh
            pending += fresh
        return found

    def is_unknown(self, name: bytes) -> bool:
        """Whether a name that is called may be a macro from a header that was not found."""
        return name not in self and looks_like_macro(name)

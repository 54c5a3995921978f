"""Classes and their ancestry. Class bodies are skimmed as text: parsing large stubs would cost more than ty does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .questions import Verdict
from .skimming import block_end
from .ty.copy import Spot
from .ty.workspace import Location, Workspace

_NOT_LISTED = {"Generic", "Protocol", "NamedTuple", "TypedDict"}  # bases that ty leaves out of the hierarchy
_FORWARDS = re.compile(rb"def __getattr(?:ibute)?__\((?:(?!\bdef ).)*?(?:\bgetattr\(|(?<!\))\.__getattr__\()", re.S)


@dataclass(frozen=True)
class Class:
    location: Location

    @cached_property
    def name(self) -> str:
        return self.location.name

    @cached_property
    def header(self) -> tuple[list[str], int]:
        """The last name of each base as it is written, and where the body starts."""
        code, depth, piece, pieces = self.location.source.code, 0, b"", []
        tokens = re.compile(rb"""#[^\n]*|"[^"\n]*"|'[^'\n]*'|[^][(),:#"']+|.""", re.S)
        end = self.location.offset + len(self.name.encode())
        in_bases = False
        for token in tokens.finditer(code, end):
            word, end = token[0], token.end()
            if word == b":" and not depth:
                break
            in_bases |= word == b"(" and not depth
            if word in (b")", b",") and depth == 1 and in_bases:
                pieces.append(piece.strip().decode(errors="replace"))
                piece = b""
            elif depth == 1 and in_bases and not word.startswith((b"#", b"(", b"[")):
                piece += word
            depth += (word in (b"(", b"[")) - (word in (b")", b"]"))
        return [piece.rpartition(".")[2] for piece in pieces if piece and "=" not in piece], end

    @cached_property
    def span(self) -> tuple[int, int]:
        code, offset = self.location.source.code, self.location.offset
        line = code[code.rfind(b"\n", 0, offset) + 1 : offset]
        indent = len(line) - len(line.lstrip())
        return offset, block_end(self.location.source.mask, indent, self.header[1])

    @cached_property
    def body(self) -> bytes:
        """Without docstrings and comments."""
        return re.sub(rb"#[^\n]*", b"", self.location.source.mask[self.header[1] : self.span[1]])

    def defines(self, member: str) -> bool:
        name = member.encode()
        if self.location.source.code.find(name, self.location.offset) < 0 or name not in self.body:
            return False
        first = re.search(rb"\n([ \t]+)\S", self.body)
        assignment = rb"\n%b(?:\w+ *= *)*%b *(?::|=(?!=))" % (first[1] if first else b" *", name)
        return bool(re.search(rb"def %b *[([]" % name, self.body) or re.search(assignment, b"\n" + self.body))

    @property
    def forwards(self) -> bool:
        """Does it hand unknown attributes on to another object?"""
        source = self.location.source
        if source.is_stub:
            return "Proxy" in self.name or "Wrapper" in self.name
        return b"def __getattr" in source.code and bool(_FORWARDS.search(self.body))

    def is_like(self, other: Class) -> bool:
        """A class and its stub are one."""
        mine, theirs = self.location.source.path, other.location.source.path
        if mine == theirs:
            return self == other
        return self.name == other.name and mine.parent == theirs.parent and mine.stem == theirs.stem


def class_at(location: Location) -> Class | None:
    before = location.source.code[max(location.offset - 40, 0) : location.offset]
    return Class(location) if re.search(rb"\bclass\s+\Z", before) else None


def class_of(definition: Spot) -> Class:
    keyword = re.compile(rb"class[\s\\]+").match(definition.source.code, definition.span[0])
    return Class(Location(definition.source, keyword.end() if keyword else 0))


class Hierarchy:
    """Valid until ty is next shown a change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._bases: dict[Class, list[Class]] = {}
        self._lineages: dict[Class, list[Class]] = {}

    def bases(self, cls: Class) -> list[Class]:
        if cls not in self._bases:
            found = self._workspace.bases(cls.location) if cls.header[0] else []
            self._bases[cls] = [Class(location) for location in found if location.name != "object"]
        return self._bases[cls]

    def lineage(self, cls: Class) -> list[Class]:
        """The class and its known ancestors, but for `object`."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]
            above = [ancestor for base in self.bases(cls) for ancestor in self.lineage(base)]
            self._lineages[cls] = list(dict.fromkeys([cls, *above]))
        return self._lineages[cls]

    def descends(self, cls: Class, ancestors: Sequence[Class]) -> bool:
        return any(found.is_like(ancestor) for found in self.lineage(cls) for ancestor in ancestors)

    def has_unknown_base(self, cls: Class) -> bool:
        written = [name for name in cls.header[0] if name not in _NOT_LISTED and name != "object"]
        if "Any" in written:
            return True
        known = [base for base in self.bases(cls) if class_at(base.location) or base.name in written]
        return len(known) < len(written) and not self._workspace.in_typeshed(cls.location.source)

    def relation(self, cls: Class, owners: Sequence[Class], member: str) -> Verdict:
        """Whose is `member`, on a value that is declared to be a `cls`?"""
        lineage = self.lineage(cls)
        if self.descends(cls, owners):
            heirs = [found for found in lineage if self.descends(found, owners) and not any(map(found.is_like, owners))]
            if any(not heir.location.source.in_project and heir.defines(member) for heir in heirs):
                return Verdict.OTHER
            verdicts = (self._ahead_of_owner(heir, owners, member) for heir in heirs)
            return next((verdict for verdict in verdicts if verdict is not Verdict.OWNER), Verdict.OWNER)
        if any(self.descends(owner, [cls]) for owner in owners):
            return Verdict.MIXED
        if any(map(self.has_unknown_base, lineage)):
            return Verdict.UNKNOWN
        if self._is_open(cls, member):
            return Verdict.MIXED if owners else Verdict.UNKNOWN
        if any(found.forwards for found in lineage) and not any(found.defines(member) for found in lineage):
            return Verdict.UNKNOWN
        return Verdict.OTHER

    def _is_open(self, cls: Class, member: str) -> bool:
        """Can something pass for a `cls` without inheriting from it?"""
        if cls.name == "object" or "Protocol" in cls.header[0]:
            return True
        return cls.location.source.path.stem in ("typing", "numbers") and not cls.defines(member)

    def _ahead_of_owner(self, heir: Class, owners: Sequence[Class], member: str) -> Verdict:
        """A base that comes before the owner may supply the member instead."""
        bases = self.bases(heir)
        if self.has_unknown_base(heir) and bases[0].name != heir.header[0][0]:
            return Verdict.UNKNOWN
        for base in bases:
            if self.descends(base, owners):
                break
            apart = [found for found in self.lineage(base) if not any(self.descends(o, [found]) for o in owners)]
            if any(found.defines(member) for found in apart):
                return Verdict.MIXED
            if self.has_unknown_base(heir) or any(map(self.has_unknown_base, apart)):
                return Verdict.UNKNOWN
        return Verdict.OWNER

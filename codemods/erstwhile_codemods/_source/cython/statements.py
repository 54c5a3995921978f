"""Writes a line of Cython as Python. Names are copied, so that an edit leads back, and types become annotations."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from .lines import CLOSERS, Word, closing, find, split

Words = Sequence[Word]
Part = Word | bytes  # a copy, or text of ours


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


_DEFINERS = _words("cdef cpdef ctypedef")
_MODIFIERS = _words("public api inline readonly extern packed static")
_RECORDS = _words("struct union cppclass fused class")
_C_TYPES = _words("void char short int long float double signed unsigned complex")
_NO_NAMES = _MODIFIERS | _RECORDS | _C_TYPES | _words("const volatile enum nogil noexcept gil")
_COMPILE_TIME = {b"DEF": b"", b"IF": b"if ", b"ELIF": b"elif ", b"ELSE": b"else"}
_KEYWORDS = frozenset(word.encode() for word in keyword.kwlist)
_VALUES = _words("None True False")


@dataclass(frozen=True, slots=True)
class Block:
    """What the lines under a header are."""

    declares: bool = False  # they are declarations without `cdef`
    is_extern: bool = False
    is_enum: bool = False
    is_scoped: bool = False  # an `enum class`
    is_cppclass: bool = False
    is_fused: bool = False  # they are types
    is_exported: bool = False  # `cpdef`: Python sees the names too
    namespace: str = ""
    owner: str = ""  # the C name of the struct or class


@dataclass(frozen=True, slots=True)
class Extern:
    """A name that a `cdef extern` block declares, or a C++ class that is written in Cython."""

    name: Word
    quoted: Word | None  # its name in C, if that is another
    block: Block


@dataclass(slots=True)
class Statement:
    """`inner` is for the lines below it."""

    outer: Block
    inner: Block = field(default_factory=Block)
    externs: list[Extern] = field(default_factory=list)
    header: Word | None = None
    namespace: Word | None = None
    is_cimport: bool = False

    def parts(self, words: Words) -> Iterator[Part]:
        first, second = words[0].text, words[1] if len(words) > 1 else None
        if first in _COMPILE_TIME and second and (second.kind != "mark" or second.text in b"(:"):
            self.inner = self.outer
            yield _COMPILE_TIME[first]
            yield from expression(words[1:])
        elif first in (b"cimport", b"from") and (at := find(words, b"cimport")) < len(words):
            self.is_cimport = True
            yield from [*words[:at], replace(words[at], start=words[at].start + 1), *words[at + 1 :]]
        elif first in _DEFINERS and second and (second.kind == "name" or second.text in b"(:"):
            yield from self._declaration(words[1:], first)
        elif first == b"include" and second and second.kind == "string":
            yield from (b"_ = ", second)
        elif first == b"def" or (first == b"async" and second and second.text == b"def"):
            yield from self._def(words)
        elif first == b"property" and len(words) == 3 and words[2].text == b":":
            yield b"class "
            yield from words[1:]
        elif self.outer.is_fused:
            yield from _type(words) or [b"pass"]
        elif self.outer.declares and first not in (b"pass", b"@") and words[0].kind != "string":
            yield from self._enumerators(words) if self.outer.is_enum else self._declaration(words, b"cdef")
        elif first == b"print" and second and second.kind != "mark":
            yield from (words[0], b", ", *expression(words[1:]))
        elif first == b"raise" and find(words, b",") < len(words):
            yield from [words[0], b" (", *expression(words[1:]), b")"]
        elif first == b"for" and (at := find(words, b"from")) < find(words, b"in"):
            step = find(words, b"by")
            yield from (*words[:at], b" in ", *expression(words[at + 1 : step]))
            yield from (b", ", *expression(words[step + 1 :])) if step < len(words) else ()
        else:
            yield from expression(words)

    def _declaration(self, words: Words, definer: bytes) -> Iterator[Part]:
        block = replace(self.outer, is_exported=self.outer.is_exported or definer == b"cpdef")
        while len(words) > 1 and words[0].text in _MODIFIERS:
            block, words = replace(block, is_extern=block.is_extern or words[0].text == b"extern"), words[1:]
        first, colon = words[0].text, find(words, b":")
        if first in (b"from", b":") or (colon == 1 and first in _NO_NAMES - _RECORDS - {b"enum"}):
            yield from self._group(words, block)
        elif first == b"enum" and (colon < len(words) or len(words) < 3):
            yield from self._enum(words, colon, block)
        elif first in _RECORDS and len(words) > 1 and (colon < len(words) or first != b"struct" or len(words) < 4):
            yield from self._record(words, colon, block)
        elif (paren := _parameter_list(words)) is not None:
            yield from self._function(words, paren, block, is_type=definer == b"ctypedef")
        else:
            yield from self._variables(words, block)

    def _group(self, words: Words, block: Block) -> Iterator[Part]:
        """`cdef extern from "header":`, or `cdef:`."""
        self.header = words[1] if len(words) > 1 and words[1].kind == "string" else None
        at = find(words, b"namespace")
        namespace = _content(words[at + 1]) if at + 1 < len(words) else ""
        self.inner = replace(block, declares=True, namespace=namespace)
        self.namespace = words[at + 1] if namespace else None
        test = self.namespace or b"True"  # it goes into the translation so that it can be edited
        yield from (b"if ", test, b":" if words[-1].text == b":" else b": pass")

    def _enum(self, words: Words, colon: int, block: Block) -> Iterator[Part]:
        is_scoped = colon > 2 and words[1].text in (b"class", b"struct")
        named = words[1 + is_scoped : colon]
        owner = self._declare(named, 0, block) if named else ""
        self.inner = replace(
            block, declares=True, is_enum=True, is_scoped=is_scoped, owner=owner if is_scoped else block.owner
        )
        if is_scoped:
            yield from (b"class ", named[0], b"(", *_quoted(named, 0), b"):")
        elif named:
            binding = (named[0], b" := ", *(_quoted(named, 0) or [b"int"]))
            yield from (b"if (", *binding, b"):") if colon < len(words) else (b"(", *binding, b")")
        else:
            yield b"if True:" if colon < len(words) else b"pass"
        if words[colon + 1 :]:
            self.outer, self.inner = self.inner, Block()
            yield from (b" ", *self._enumerators(words[colon + 1 :]))

    def _enumerators(self, words: Words) -> Iterator[Part]:
        for each in split(words, b","):
            self._declare(each, 0, self.outer)
            value = _quoted(each, 0) or list(expression(each[find(each, b"=") + 1 :])) or [b"0"]
            yield from (each[0], b" = ", *value, b"; ")

    def _record(self, words: Words, colon: int, block: Block) -> Iterator[Part]:
        at = 1
        while at + 2 < len(words) and words[at + 1].text == b".":
            at += 2
        is_class = words[0].text == b"class"  # an extension type, whose name is Python's
        owner = "" if is_class else self._declare(words, at, block)
        inner = replace(block, declares=True, is_cppclass=words[0].text == b"cppclass", owner=owner)
        self.inner = Block() if is_class else replace(inner, is_fused=words[0].text == b"fused")
        if colon == len(words):
            yield from (b"pass",) if is_class else (words[at], b" = ", *(_quoted(words, at) or [b"..."]))
            return
        paren = find(words[:colon], b"(")
        bases = split(words[paren + 1 : closing(words, paren)], b",") if paren < colon else []
        listed = [part for base in bases if (kind := _type(base)) for part in (*kind, b",")]
        yield from (b"class ", words[at], b"(", *listed, *_quoted(words, at), b"):")
        yield from (b" pass",) if words[colon + 1 :] else ()

    def _function(self, words: Words, paren: int, block: Block, *, is_type: bool) -> Iterator[Part]:
        at, end = _name_in(words[:paren]), closing(words, paren)
        colon = end + find(words[end:], b":")
        has_body = colon < len(words)
        is_operator = any(each.text == b"operator" for each in words[:paren])
        if not is_operator:
            self._declare(words, at, block)
        parameters = _parameters(words[paren + 1 : end], are_named=has_body and not is_type)
        yield from (b"def ", b"_" if is_operator else words[at], b"(", *parameters, b")")
        if result := _type([*words[:at], *words[end + 1 : colon]]):
            yield from (b" -> ", *result)
        yield from (b":", *_after_colon(words[colon + 1 :])) if has_body else (b": ", *(_quoted(words, at) or [b"..."]))

    def _def(self, words: Words) -> Iterator[Part]:
        paren = find(words, b"(")
        end = closing(words, paren) if paren < len(words) else paren
        yield from (*words[: paren + 1], *_parameters(words[paren + 1 : end], are_named=True), *expression(words[end:]))

    def _variables(self, words: Words, block: Block) -> Iterator[Part]:
        declaration, *rest = split(words, b";") or [words]
        for each in split(declaration, b","):
            equals = find(each, b"=")
            at = _name_in(each[:equals])
            if each[at].kind != "name" or (each[at].text in _C_TYPES and equals == len(each)):
                yield b"pass; "
                continue
            if at and each[at - 1].text == b".":
                yield from (*_type(each), b"; ")
                continue
            self._declare(each, at, block)
            kind = _type([*each[:at], *each[at + 1 : equals]])
            value = _quoted(each, at) or list(expression(each[equals + 1 :])) or [b"..."]
            yield from (each[at], *([b": ", *kind] if kind else ()), b" = ", *value, b"; ")
        yield from (part for each in rest for part in (*expression(each), b"; "))

    def _declare(self, words: Words, at: int, block: Block) -> str:
        """Notes an extern name, and gives its name in C."""
        quoted = next((each for each in _quoted(words, at) if isinstance(each, Word)), None)
        if block.is_extern or block.is_cppclass:
            self.externs.append(Extern(words[at], quoted, block))
        scope = block.owner or block.namespace
        return _content(quoted) if quoted else f"{scope}{'::' * bool(scope)}{words[at].text.decode()}"


def _quoted(words: Words, name: int) -> list[Part]:
    """The C name after a name, if there is one. It goes into the translation so that it can be edited."""
    return [each for each in words[name + 1 : name + 2] if each.kind == "string"]


def _content(string: Word) -> str:
    return string.text.strip(b"\"'").decode()


def _after_colon(words: Words) -> Iterator[Part]:
    return iter((b" ", *expression(words)) if words else ())


def _parameter_list(words: Words) -> int | None:
    """Where a function's starts. A bracket may also hold a tuple's types, or a pointer's name."""
    head = words[: find(words, b"=")] if all(it.text != b"operator" for it in words) else words
    for at, each in enumerate(head):
        if each.text == b"," and each.depth == words[0].depth:
            return None
        if each.text == b"(" and each.depth == words[0].depth and at and not _holds_pointer(head, at):
            if head[at - 1].text != b"operator":
                return at
    return None


def _holds_pointer(words: Words, paren: int) -> bool:
    after = closing(words, paren) + 1
    has_star = any(each.text in (b"*", b"**") for each in words[paren + 1 : paren + 3])
    return has_star and after < len(words) and words[after].text in b"(["


def _name_in(words: Words) -> int:
    """The name that a declarator declares: its last one outside brackets, or the one in `(*name)`."""
    found = 0
    for at, each in enumerate(words):
        if each.depth == words[0].depth and each.text == b"(" and _is_pointer_name(words, at):
            return closing(words, at) - 1 - (words[closing(words, at) - 1].kind == "string")
        if each.depth == words[0].depth and each.kind == "name":
            found = at
    return found


def _is_pointer_name(words: Words, paren: int) -> bool:
    end = closing(words, paren)
    inside = words[paren + 1 : end]
    return any(each.text in (b"*", b"**") for each in inside[:2]) and inside[-1].kind != "mark"


def _parameters(words: Words, *, are_named: bool) -> Iterator[Part]:
    """Without a body, a lone word is a type."""
    has_default = False
    for number, each in enumerate(split(words, b",")):
        equals = find(each, b"=")
        colon = find(each[:equals], b":") if equals else 0
        head = each[: min(colon, find(each, b"not", b"or"))]
        if not head or head[0].text == b"...":
            continue
        at, is_starred = _name_in(head), head[0].text in (b"*", b"**", b"/")
        is_type = head[at].text in _C_TYPES | _KEYWORDS or (at > 0 and head[at - 1].text == b".")
        if is_starred:
            yield from head
        elif (is_type and not (are_named and not at)) or not (are_named or at or head[0].text == b"self"):
            yield from (b"_%d" % number, *_annotation(head))
        else:
            yield from (head[at], *(_annotation([*head[:at], *head[at + 1 :]]) if colon == equals else ()))
        yield from expression(each[colon:equals])
        default = each[equals + 1 :]
        if default and default[0].text not in b"*?":
            yield from (b"=", *expression(default))
        elif default or (has_default and not are_named and not is_starred):
            yield b"=..."
        has_default |= bool(default)
        yield b", "


def _annotation(words: Words) -> list[Part]:
    return [b": ", *kind] if (kind := _type(words)) else []


def _type(words: Words) -> list[Part]:
    """An expression with the dotted names of a type, and nothing else of it."""
    names: list[list[Word]] = []
    for at, each in enumerate(words):
        after = words[at + 1].text if at + 1 < len(words) else b""
        if each.kind != "name" or each.text in _KEYWORDS:
            continue
        if names and at > 1 and words[at - 1].text == b"." and names[-1][-1] is words[at - 2]:
            names[-1] += words[at - 1 : at + 1]
        elif each.text not in _NO_NAMES and after != b"=":
            names.append([each])
    inner = [part for name in names[1:] for part in (*name, b",")]
    return [*names[0], *([b"[", *inner, b"]"] if inner else ())] if names else []


def expression(words: Words) -> Iterator[Part]:
    """Casts, `&`, `new`, `sizeof` and C's literals, as Python."""
    at, wants_operand = 0, True
    while at < len(words):
        each, after = words[at], words[at + 1] if at + 1 < len(words) else None
        if each.text == b"<" and wants_operand and (end := _end_of_cast(words, at)):
            yield from (b" _[", *(_type(words[at + 1 : end]) or [b"0"]), b"] ** ")
            at = end + 1
            continue
        if each.text == b"sizeof" and after and after.text == b"(" and (end := closing(words, at + 1)) < len(words):
            yield from (each, after, *_type(words[at + 2 : end]), words[end])
            at, wants_operand = end + 1, False
            continue
        if (each.text == b"&" and wants_operand) or (
            each.text == b"new" and after and after.kind == "name" and wants_operand and after.text not in _KEYWORDS
        ):
            yield b" +"
            at += 1
            continue
        if each.kind == "number" and each.text[-1] in b"uUlL":
            yield b" 0 "
        elif each.kind == "string" and each.text[0] in b"cC":
            yield replace(each, start=each.start + 1)
        elif each.text in (b"*", b"**") and after and after.text in (b"]", b",") and not wants_operand:
            yield b""  # a pointer among a template's arguments
        else:
            yield each
        is_keyword = each.text in _KEYWORDS and each.text not in _VALUES
        wants_operand = is_keyword or (each.kind == "mark" and each.text not in (*CLOSERS, b"..."))
        at += 1


def _end_of_cast(words: Words, start: int) -> int:
    ahead = range(start + 1, min(start + 64, len(words)))
    return next((at for at in ahead if words[at].text == b">" and words[at].depth == words[start].depth), 0)

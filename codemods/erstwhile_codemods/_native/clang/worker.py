"""A program of its own: reads a translation unit and its doubtful tokens as JSON, and prints what each token means.

Users have the new headers, where an old name resolves to nothing. So a token that is an error is given its new name in
memory, and the unit is parsed again. It is proved if it then resolves to the library's new name, with no error on it.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from ctypes import POINTER, byref, c_uint
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from clang import cindex  # type: ignore[import, unused-ignore]
from clang.cindex import Cursor, CursorKind  # type: ignore[import, unused-ignore]

_KEEP_GOING = 0x200  # past a header that is not found
_FLAGS = ("-ferror-limit=0", "-fno-spell-checking", "-w", "-Werror=implicit-function-declaration")
_MOST_ROUNDS = 8  # an error hides the tokens that depend on it, as in a chain of calls
_CLASSES = {
    *(CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_TEMPLATE),
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
_REFERENCES = {
    *(CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.MEMBER_REF, CursorKind.TYPE_REF),
    *(CursorKind.TEMPLATE_REF, CursorKind.NAMESPACE_REF, CursorKind.OVERLOADED_DECL_REF, CursorKind.VARIABLE_REF),
}
_TYPEDEFS = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
_UNSEEN = "libclang does not see it: it may be in a branch that is not compiled, or depend on an error"

Place = tuple[str, int]
Answer = dict[str, Any]


@dataclass
class Token:
    path: str
    start: int
    word: str
    is_in_macro: bool
    candidates: list[Answer]
    tried: int = -1  # the candidate whose new name it has now
    is_given_up: bool = False
    answer: Answer = field(default_factory=dict)
    ties: set[str] = field(default_factory=set)

    @property
    def spliced(self) -> Answer | None:
        return self.candidates[self.tried] if self.tried >= 0 and not self.is_given_up else None

    @property
    def spelling(self) -> str:
        return str(self.spliced["text"] if self.spliced else self.word).rpartition("::")[2]

    def try_next(self) -> None:
        later = (at for at, each in enumerate(self.candidates) if at > self.tried and each["text"])
        self.tried = next(later, len(self.candidates))
        self.is_given_up = self.tried == len(self.candidates)


class Parse:
    """The translation unit, with each token as it is spelt now."""

    def __init__(self, request: Answer, tokens: list[Token]) -> None:
        self._places: dict[int, Place] = {}
        self._ranged: dict[Place, str] = {}
        sure = [
            Token(path, at, word, False, [{"start": at, "text": new}], 0) for path, at, word, new in request["edits"]
        ]
        texts = [(path, self._spliced(path, text.encode(), tokens + sure)) for path, text in request["files"].items()]
        self._unit = cindex.Index.create().parse(request["unit"], [*request["flags"], *_FLAGS], texts, _KEEP_GOING)
        faults = [each for each in self._unit.diagnostics if each.severity >= cindex.Diagnostic.Error]
        self._errors = {spelt_at(each.location): each.spelling for each in faults}
        for fault in (each for each in faults if each.spelling.startswith("no member named")):
            # In `offsetof` the error is at the operator, and the field is its range.
            self._ranged |= {spelt_at(each.start): fault.spelling for each in fault.ranges}
        self.missing = next((each.spelling for each in faults if each.spelling.endswith("file not found")), "")
        self._cursors: dict[Place, list[Cursor]] = {place: [] for place in self._places.values()}
        self._typedefs: dict[str, set[str]] = {}
        # A macro's body is compiled wherever it is used.
        is_everywhere = any(token.is_in_macro for token in tokens)
        for top in self._unit.cursor.get_children():
            where = top.location
            if where.file and (
                real(where.file.name) in request["files"] or (is_everywhere and not where.is_in_system_header)
            ):
                self._collect(top)
        self._collect_typedefs(
            self._unit.cursor, {it["old"].rpartition("::")[0] for each in tokens for it in each.candidates}
        )

    def error_on(self, token: Token) -> str:
        place = self._places[id(token)]
        about = self._ranged.get(place, "")
        return str(self._errors.get(place) or about * (f"named '{token.spelling}'" in about))

    def meanings(self, token: Token) -> list[Cursor | None]:
        """What it declares or refers to, in each place where it is compiled. None where that is not known."""
        found: list[Cursor | None] = []
        for cursor in self._cursors[self._places[id(token)]]:
            target = (
                cursor.referenced
                if cursor.kind in _REFERENCES or cursor.kind == CursorKind.USING_DECLARATION
                else cursor
            )
            if target is not None and target.kind == CursorKind.OVERLOADED_DECL_REF:
                count = cindex.conf.lib.clang_getNumOverloadedDecls(target)
                overloads = [_made(cindex.conf.lib.clang_getOverloadedDecl(target, at), cursor) for at in range(count)]
                # In a template, the arguments may bring more overloads along.
                found += overloads if overloads and self._is_closed(token, cursor) else [None]
            elif target is not None and target.spelling.partition("<")[0] == token.spelling:
                found.append(target)
            elif target is None and cursor.kind != CursorKind.DECL_REF_EXPR:
                found.append(None)
        return found

    def is_declaration(self, token: Token) -> bool:
        cursors = self._cursors[self._places[id(token)]]
        return any(each.kind.is_declaration() and each.kind != CursorKind.USING_DECLARATION for each in cursors)

    def is_named(self, cursor: Cursor, name: str) -> bool:
        scope, _, word = name.rpartition("::")
        return cursor.spelling == word and self._is_scope(holder_of(cursor), scope)

    def overrides(self, method: Cursor, name: str) -> bool:
        return any(self.is_named(each, name) or self.overrides(each, name) for each in overridden(method))

    def may_override(self, method: Cursor, name: str) -> bool | None:
        """Whether a method's class has a base with a virtual method of a name. None if not all bases are known."""
        holder = holder_of(method)
        if method.kind != CursorKind.CXX_METHOD or holder is None:
            return False
        bases = list(self._bases(holder, set()))
        members = (member for base in filter(None, bases) for member in base.get_children())
        if any(
            it.kind == CursorKind.CXX_METHOD and self.is_named(it, name) and it.is_virtual_method() for it in members
        ):
            return True
        return None if any(base is None for base in bases) else False

    def other_root(self, method: Cursor, candidate: Answer) -> Cursor | None:
        """A method that this one overrides, and that is neither the library's nor an override of that."""
        for above in overridden(method):
            if other := self.other_root(above, candidate):
                return other
            is_librarys = self.is_named(above, candidate["old"]) or self.overrides(above, candidate["old"])
            if not is_librarys and not self.may_override(above, candidate["new"]):
                return above
        return None

    def has_sibling(self, cursor: Cursor, name: str) -> bool:
        return any(self.is_named(each, name) for each in cursor.semantic_parent.get_children())

    def _is_closed(self, token: Token, cursor: Cursor) -> bool:
        cursors = self._cursors[self._places[id(token)]]
        is_using = any(each.kind == CursorKind.USING_DECLARATION for each in cursors)
        return is_using or bool(token.spliced)

    def _bases(self, holder: Cursor, seen: set[str]) -> Iterator[Cursor | None]:
        holder = holder.get_definition() or holder
        children = list(holder.get_children())
        path, start = spelt_at(holder.location)
        members = (
            each for each in children if each.kind != CursorKind.CXX_BASE_SPECIFIER and each.location.offset > start
        )
        end = next((each.extent.start.offset for each in members), holder.extent.end.offset)
        if any(where == path and start <= at < end for where, at in self._errors):
            yield None  # clang drops a base that it cannot find
        for specifier in (each for each in children if each.kind == CursorKind.CXX_BASE_SPECIFIER):
            base = specifier.type.get_canonical().get_declaration()
            if base.kind in _CLASSES and not any(True for _ in base.get_children()):
                base = template_of(base) or base
            if base.kind not in _CLASSES:
                yield None
            elif base.get_usr() not in seen:
                seen.add(base.get_usr())
                yield base.get_definition() or base
                yield from self._bases(base, seen)

    def _is_scope(self, holder: Cursor | None, scope: str) -> bool:
        if holder is None:
            return not scope
        if holder.kind == CursorKind.ENUM_DECL and not holder.is_scoped_enum():
            if self._is_scope(holder_of(holder), scope):
                return True
        return full_name(holder) == scope or holder.get_usr() in self._typedefs.get(scope, ())

    def _collect(self, top: Cursor) -> None:
        pending = [top]
        while pending:
            cursor = pending.pop()
            kind = cursor.kind
            if (kind in _REFERENCES or kind.is_declaration()) and (place := spelt_at(cursor.location)) in self._cursors:
                self._cursors[place].append(cursor)
            pending += cursor.get_children()

    def _collect_typedefs(self, holder: Cursor, names: set[str]) -> None:
        words = {word for name in names for word in name.split("::")}
        for cursor in holder.get_children():
            if cursor.kind in _TYPEDEFS and cursor.spelling in words and (name := full_name(cursor)) in names:
                named = cursor.underlying_typedef_type.get_canonical()
                named = named.get_pointee() if named.kind == cindex.TypeKind.POINTER else named
                self._typedefs.setdefault(name, set()).add(named.get_declaration().get_usr())
            elif cursor.kind == CursorKind.LINKAGE_SPEC or (
                cursor.kind == CursorKind.NAMESPACE and cursor.spelling in words
            ):
                self._collect_typedefs(cursor, names)

    def _spliced(self, path: str, text: bytes, tokens: list[Token]) -> bytes:
        result, done = bytearray(), 0
        for token in sorted((each for each in tokens if each.path == path), key=lambda each: each.start):
            start, new = (token.spliced["start"], token.spliced["text"]) if token.spliced else (token.start, token.word)
            result += text[done:start] + new.encode()
            done = token.start + len(token.word.encode())
            self._places[id(token)] = real(path), len(result) - len(new.rpartition("::")[2].encode())
        return bytes(result + text[done:])


real = cache(os.path.realpath)


def spelt_at(location: Any) -> Place:
    """Where a token is written: in a macro's body or argument, and not where the macro is used."""
    file, offset = cindex.c_object_p(), c_uint()
    cindex.conf.lib.clang_getSpellingLocation(location, byref(file), None, None, byref(offset))
    return (real(cindex.File(file).name), offset.value) if file else ("", 0)


def _made(cursor: Cursor, beside: Cursor) -> Cursor | None:
    return Cursor.from_cursor_result(cursor, beside)


def template_of(cursor: Cursor) -> Cursor | None:
    return _made(cindex.conf.lib.clang_getSpecializedCursorTemplate(cursor), cursor)


def overridden(method: Cursor) -> list[Cursor]:
    cursors, count = POINTER(Cursor)(), c_uint()
    cindex.conf.lib.clang_getOverriddenCursors(method, byref(cursors), byref(count))
    return list(filter(None, (_made(Cursor.from_buffer_copy(cursors[at]), method) for at in range(count.value))))


def holder_of(cursor: Cursor) -> Cursor | None:
    """The class or namespace that a name is looked up in; None for the file."""
    holder = cursor.semantic_parent
    while holder is not None and holder.kind != CursorKind.TRANSLATION_UNIT:
        is_inline = holder.kind == CursorKind.NAMESPACE and cindex.conf.lib.clang_Cursor_isInlineNamespace(holder)
        if not (is_inline or holder.kind == CursorKind.LINKAGE_SPEC or holder.is_anonymous_record_decl()):
            return holder
        holder = holder.semantic_parent
    return None


def full_name(cursor: Cursor) -> str:
    holder = holder_of(cursor)
    return f"{full_name(holder)}::{cursor.spelling}" if holder is not None else str(cursor.spelling)


def unknown(reason: str) -> Answer:
    return {"verdict": "unknown", "reason": reason}


def judge_old(parse: Parse, token: Token) -> tuple[Answer, bool]:
    """For a token as it is written: its answer, and whether a new name is to be tried."""
    if error := parse.error_on(token):
        for number, candidate in enumerate(token.candidates):
            owner = re.escape(candidate["old"].rpartition("::")[0])
            if not candidate["text"] and re.fullmatch(rf"no member named '\w+' in (\w+ )?'(\w+ )?{owner}'", error):
                return {"verdict": "library", "candidate": number}, False
        return unknown(f"libclang says: {error}{parse.missing and '; '}{parse.missing}"), True
    meanings = parse.meanings(token)
    if not meanings:
        return {"verdict": "unseen", "reason": f"libclang says: {parse.missing}" if parse.missing else _UNSEEN}, False
    if not (known := list(filter(None, meanings))) or len(known) < len(meanings):
        return unknown("what it means depends on a template's arguments"), False
    for cursor, candidate in ((cursor, each) for cursor in known for each in token.candidates):
        if parse.is_named(cursor, candidate["old"]):
            if not parse.is_declaration(token):
                return unknown("the library's headers do not have the new name here"), True
            if parse.has_sibling(cursor, candidate["new"]):
                return {"verdict": "other"}, False  # the library keeps the old name beside the new one
            return unknown("this is the library's own declaration"), False
        may_override = parse.overrides(cursor, candidate["old"]) or parse.may_override(cursor, candidate["new"])
        if may_override is None:
            return unknown(f"a base of its class is not known{parse.missing and ': '}{parse.missing}"), False
        if may_override and (other := parse.other_root(cursor, candidate)):
            token.ties.update(ties_of(parse, cursor, candidate))
            return unknown(f"it overrides `{full_name(other)}` too, which keeps its name"), False
        if may_override:
            token.ties.update(ties_of(parse, cursor, candidate))
            return unknown("it would not override the library's new method"), True
    # With the old headers, the library's name may have hidden this one, or been the better overload.
    holders = filter(None, map(holder_of, known))
    is_outer = not parse.is_declaration(token) and all(each.kind == CursorKind.NAMESPACE for each in holders)
    return {"verdict": "other"}, is_outer and all("::" not in each["text"] for each in token.candidates)


def ties_of(parse: Parse, method: Cursor, candidate: Answer) -> Iterator[str]:
    """An override is renamed together with its callers, and with the overrides above it."""
    if not parse.is_named(method, candidate["old"]) and not parse.is_named(method, candidate["new"]):
        yield f"{candidate['old']} in {full_name(method.semantic_parent)}"
        for above in overridden(method):
            yield from ties_of(parse, above, candidate)


def judge_new(parse: Parse, token: Token, candidate: Answer) -> bool | None:
    """Whether a token that has its new name is the library's. None while an error elsewhere hides it."""
    if parse.error_on(token):
        return False
    if not (meanings := parse.meanings(token)):
        return None
    target = candidate["new"]
    known = [it for it in filter(None, meanings) if parse.is_named(it, target) or parse.overrides(it, target)]
    token.ties.update(tie for it in known for tie in ties_of(parse, it, candidate))
    return len(known) == len(meanings)


def answers(request: Answer) -> list[Answer]:
    tokens = [Token(**each) for each in request["tokens"]]
    proved: list[Token] = []
    for _ in range(_MOST_ROUNDS):
        parse, proved, changing = Parse(request, tokens), [], list[Token]()
        for token in tokens:
            if token.spliced:
                if (fits := judge_new(parse, token, token.spliced)) is not None:
                    (proved if fits else changing).append(token)
            elif not token.is_given_up:
                token.answer, is_to_try = judge_old(parse, token)
                changing += [token] if is_to_try else []
        for token in changing:
            token.try_next()
        if not any(token.spliced or any(it["text"] for it in token.candidates) for token in changing):
            break
    for token in proved:
        if token.answer["verdict"] == "other":
            token.answer = unknown("both the project's own and the library's fit here")
        else:
            token.answer = {"verdict": "library", "candidate": token.tried}
    return [token.answer | {"ties": sorted(token.ties)} for token in tokens]


if __name__ == "__main__":
    cindex.Config.libcxx_dir = None  # the system's standard library, which the project is built with
    json.dump(answers(json.load(sys.stdin)), sys.stdout)

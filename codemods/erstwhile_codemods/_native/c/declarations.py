"""Whether a word is declared where it stands, and how far that declaration reaches.

C cannot be parsed without knowing its types and macros. So a declaration is sure only in a form that can be nothing
else, and one that is not sure puts the words in its reach in doubt.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile

from .lexer import is_identifier
from .surroundings import (
    LONGEST_HEAD,
    Reach,
    block_around,
    end_of_statement,
    head_of,
    is_initializer,
    reach_of,
    remembered,
    statement_start,
)
from .tokens import OUTSIDE, Run
from .vocabulary import (
    AFTER_NAME,
    ATTRIBUTES,
    BUILT_IN,
    CONTROL,
    ONLY_IN_TYPES,
    OPERATORS,
    POINTERS,
    QUALIFIERS,
    SPECIFIERS,
    TAGS,
    is_name,
    looks_like_macro,
)

_MOST_PARAMETERS = 31  # that such a compiler had to take


@dataclass(frozen=True, slots=True)
class Declaration:
    reach: Reach
    start: int  # the tokens in which it hides other names
    end: int
    is_sure: bool = True
    is_definition: bool = True  # not a prototype, nor `extern`
    is_private: bool = False  # no other source file can link to it
    last: int = 0  # its own last token


def declaration_at(run: Run, at: int) -> Declaration | None:
    before, after, parent = run[at - 1], run[at + 1], run.parents[at]
    if after in (b",", b">", b"=") and (before in POINTERS or is_identifier(before)) and _is_in_template_head(run, at):
        return Declaration(Reach.LOCAL, at, end_of_statement(run, run.starts[at]))
    if before in TAGS or before in (b"namespace", b"typename", b"using"):
        return _named_by_keyword(run, at)
    if before in (b"{", b",") and run[parent] == b"{" and b"enum" in (head := head_of(run, parent)):
        if b"=" not in head and b")" not in head[-1:]:
            is_scoped = not {b"class", b"struct"}.isdisjoint(head)
            return _in_scope(run, at, parent if is_scoped else run.parents[parent], is_private=True)
    if before in (b"[", b",") and run[parent] == b"[" and after in (b",", b"]", b"="):
        binds = b"auto" in run.texts[max(parent - 2, 0) : parent] and run[parent - 1] in (b"auto", b"&", b"&&")
        if binds or after == b"=" or (before == b"," and not is_name(run[parent - 1])):
            return _in_scope(run, at, block_around(run, parent), is_sure=False)
    first, last = at, at
    while run[first - 1] in POINTERS or run[first - 1] in QUALIFIERS:
        first -= 1
    if after in (b")", b"[", b"(") and first < at and _is_pointer_declarator(run, parent, first):
        first, last = parent, run.end_of(parent)
        while run[first - 1] in POINTERS:
            first -= 1
    is_sure = _follows_type(run, first, at, last)
    return None if is_sure is None else _declared(run, at, first, is_sure)


def _is_in_template_head(run: Run, at: int) -> bool:
    """Whether a word is right inside `template <...>`, and in no default."""
    head = head_of(run, at)
    if b"template" not in head:
        return False
    depth, is_default = 0, False
    for text in head[len(head) - head[::-1].index(b"template") :]:
        if (depth := depth + (text == b"<") - (text == b">")) < 1:
            return False
        is_default = text == b"=" or (is_default and not (text == b"," and depth == 1))
    return depth == 1 and not is_default


def _is_pointer_declarator(run: Run, parent: int, first: int) -> bool:
    """`(*name)(...)`, with or without a calling convention."""
    inside = first - 1 == parent or (first - 2 == parent and is_name(run[first - 1])) or run[first - 1] == b"::"
    return inside and run[parent] == b"(" and run[run.end_of(parent) + 1] in (b"(", b"[")


def _named_by_keyword(run: Run, at: int) -> Declaration | None:
    before, after = run[at - 1], run[at + 1]
    defines = after == b"=" if before == b"using" else after in (b"{", b":", b"final", b"=")
    return _in_scope(run, at, run.parents[at], is_private=True) if defines else None


def _follows_type(run: Run, first: int, at: int, last: int) -> bool | None:
    """Whether the declarator `first..last` is surely one; None if it surely is not."""
    before, after, parent = run[first - 1], run[last + 1], run.parents[first]
    if is_name(after) and last == at:
        follower = run[run.end_of(at + 2) + 1] if run[at + 2] == b"(" else run[at + 2]
        ends = follower in (b";", b",", b"=", b")") or (run[at + 2] == b"(" and looks_like_macro(follower))
        if not ends or not looks_like_macro(after):
            return None  # it is a type, or a macro before the declarator
    if after not in AFTER_NAME and not is_name(after):
        return None
    if before in BUILT_IN:
        return not is_name(after)
    if before == b",":
        return _continues_declaration(run, first)
    if before == b"}":
        head = head_of(run, run.partners.get(first - 1, 0))
        return (run.starts[first] < first and not TAGS.isdisjoint(head)) or None
    if run[parent] == b"[" or (run[parent] == b"{" and is_initializer(run, parent)):
        return None
    start = _start_of_type(run, first)
    if start is None:
        return None
    outside_angles = takewhile(lambda index: run[index] != b"<", run.level(start, first))
    is_plain = any(run[index] in ONLY_IN_TYPES for index in outside_angles)
    is_pointer = not POINTERS.isdisjoint(run.texts[first:at])
    is_adjacent = is_identifier(before) and not is_pointer
    if is_name(after):
        return None if is_adjacent and looks_like_macro(before) and run[at + 2] != b"(" else False
    if run[parent] == b"(" and not is_plain:
        return _is_parameter(run, first, at, is_adjacent)
    if run[parent] == b"{" and run[end_of_statement(run, first)] != b";" and after != b"(":
        return None  # these braces hold values
    if not is_plain and reach_of(run, block_around(run, first)) is Reach.LOCAL:
        # A macro that needs no semicolon may stand before a statement, which `Type name;` never is.
        if before == b")":
            return False if is_pointer or after == b";" else None
        if looks_like_macro(before):
            return None if after == b"(" else after == b";"
        if run.texts[0] == b"#" and parent == OUTSIDE and not is_adjacent:
            return None  # the body of a macro may be any expression
    return True


def _is_parameter(run: Run, first: int, at: int, is_adjacent: bool) -> bool | None:
    """For `T name` and `T *name` in round brackets, which may be a macro and a type, and a product."""
    paren = run.parents[first]
    if run[paren - 1] in CONTROL:
        return True if is_adjacent or run[at + 1] in (b"=", b":") else None
    has_body = run[end_of_statement(run, paren)] == b"}"
    if is_adjacent:
        return has_body or not looks_like_macro(run[first - 1])
    ends = (run.offsets[index] + len(run[index]) for index in (first - 1, at - 1))
    is_spaced = all(end < run.offsets[index] for end, index in zip(ends, (first, at), strict=True))
    return _is_parameter_list(run, paren) and (has_body or not is_spaced)


def _start_of_type(run: Run, first: int) -> int | None:
    """Where the tokens before a declarator start, if they can be a type and nothing precedes it in its statement."""
    at, floor, has_type = first - 1, statement_start(run, first), False
    while at >= floor and first - at < LONGEST_HEAD:
        text = run[at]
        if text == b">":
            at = _opening_angle(run, at, floor)
            if at < floor:
                return None
        elif text == b")" and (
            is_name(run[run.partners.get(at, 0) - 1]) or run[run.partners.get(at, 0) - 1] in ATTRIBUTES
        ):
            at = run.partners[at] - 1
            if run[at] in BUILT_IN:
                return None  # a cast
            has_type |= run[at] not in ATTRIBUTES
        elif text == b"]" and run[at - 1] == b"]":
            at = run.partners.get(at, 0)
        elif is_name(text):
            has_type = True
        elif _ends_what_is_before(run, at, floor):
            break
        elif text not in SPECIFIERS and text not in (b"::", b"*", b'"C"'):
            return None
        at -= 1
    return at + 1 if has_type and run[at + 1] != b"*" else None


def _ends_what_is_before(run: Run, at: int, floor: int) -> bool:
    """An earlier parameter, a label, or a statement in another branch."""
    if run[at] == b":":
        return run[at - 1] in OPERATORS or run[floor] in (b"case", b"default") or at == floor + 1
    return run[at] == b";" or (run[at] == b"," and run[run.parents[at]] == b"(")


def _opening_angle(run: Run, at: int, floor: int) -> int:
    depth = 0
    for index in range(at, max(floor, at - LONGEST_HEAD) - 1, -1):
        if run[index] in (b"&&", b"||", b"?", b"<<") and run.parents[index] == run.parents[at]:
            break
        if not (depth := depth + (run[index] == b">") - (run[index] == b"<")):
            return index
    return OUTSIDE


def _continues_declaration(run: Run, first: int) -> bool | None:
    parent = run.parents[first]
    if run[parent] == b"[" or (run[parent] == b"(" and run[parent - 1] != b"for"):
        return None
    if run[parent] == b"{" and is_initializer(run, parent):
        return None
    return _declarators_of(run, statement_start(run, first)).get(first)


@remembered
def _declarators_of(run: Run, start: int) -> dict[int, bool]:
    """If a statement is a declaration: where its declarators after the first start, and whether that is sure."""
    found: dict[int, bool] = {}
    angles, is_sure, is_in_value = 0, None, False
    for at in run.level(start, len(run.texts)):
        text = run[at]
        angles = max(angles + (text == b"<") - (text == b">"), 0)
        is_in_value |= text == b"="
        if text == b":" and not is_in_value and not run[at + 1].isdigit():
            break  # bases, or a constructor's initializers
        if run.starts[at] > start or text in (b";", b")", b"}"):
            break
        if text == b"," and is_sure is None and not angles:
            break
        if text == b"," and is_sure is not None and (is_in_value or not angles):
            found[at + 1] = is_sure and not angles  # in a value, `<` may open a template's arguments or compare
            is_in_value &= bool(angles)
        elif is_sure is None and not angles and is_name(text) and run[at + 1] in AFTER_NAME and at > start:
            first = at
            while run[first - 1] in POINTERS or run[first - 1] in QUALIFIERS:
                first -= 1
            is_sure = _follows_type(run, first, at, at) if run[first - 1] != b"," else None
        elif is_sure is None and text == b"(" and run[at + 1] == b"*" and run[at - 1] in BUILT_IN:
            is_sure = True
    return found


@remembered
def _is_parameter_list(run: Run, paren: int) -> bool | None:
    before, after = run[paren - 1], run[run.end_of(paren) + 1]
    if before == b"catch" or (before == b"]" and after in (b"{", b"mutable", b"->", b"noexcept")):
        return True if after != b"->" else None
    if not is_name(before) and before != b")" and b"operator" not in run.texts[max(paren - 3, 0) : paren]:
        return None
    if reach_of(run, block_around(run, paren)) is Reach.LOCAL:
        return False if after == b"{" and not looks_like_macro(before) else None
    head = head_of(run, paren)
    if (b"=" in head and b"operator" not in head and head[:1] != [b"template"]) or before.endswith(b"tatic_assert"):
        return None
    outer = run.parents[paren]
    if run[outer] in (b"(", b"["):
        return _is_parameter_list(run, outer) if before == b")" else None
    # After `Class(...) :` come initializers, whose arguments are expressions.
    is_initializer = any(text == b":" and head[at - 1] in (b")", b"noexcept") for at, text in enumerate(head) if at)
    return None if is_initializer else len(head) > 1 or not looks_like_macro(before)


def _declared(run: Run, at: int, first: int, is_sure: bool) -> Declaration:
    parent = run.parents[first]
    if run[parent] == b"(":
        end = end_of_statement(run, parent)
        has_no_block = run[parent - 1] in CONTROL and run[run.end_of(parent) + 1] != b"{"
        is_sure &= run.is_balanced and not (has_no_block and run[end + 1] == b"else")
        return Declaration(Reach.LOCAL, at, end, is_sure)
    head = head_of(run, first)
    last = end_of_statement(run, first)
    is_function = run[at + 1] == b"(" and run.parents[at] == parent
    is_sure &= parent != OUTSIDE or not _precedes_body(run, last)
    if b"typedef" in head:
        return _in_scope(run, at, parent, is_sure, is_private=True)
    is_definition = run[last] == b"}" if is_function else b"extern" not in head or run[at + 1] == b"="
    return _in_scope(run, at, parent, is_sure, is_definition=is_definition, is_private=b"static" in head)


def _precedes_body(run: Run, last: int) -> bool:
    """Whether a declaration may be one of those between a function's head and its body, as before C89."""
    for _ in range(_MOST_PARAMETERS):
        if run[last] != b";" or run[last + 1] in (b"{", b""):
            break
        last = end_of_statement(run, last + 1)
    return run[last] == b";" and run[last + 1] == b"{"


def _in_scope(
    run: Run, at: int, block: int, is_sure: bool = True, *, is_definition: bool = True, is_private: bool = False
) -> Declaration:
    reach = reach_of(run, block)
    start = block if reach is Reach.MEMBER else at
    end = len(run.texts) if reach is Reach.FILE else run.end_of(block)
    is_sure &= run.is_balanced or reach is Reach.FILE
    statement = run.starts[min((at, *(each for each in run.around(at) if each > block)))]
    return Declaration(reach, start, end, is_sure, is_definition, is_private, end_of_statement(run, statement))

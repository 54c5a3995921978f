"""Whether a word is declared where it stands, and how far that declaration reaches.

C cannot be parsed without knowing its types and macros. So a declaration is sure only in a form that can be nothing
else, and one that is not sure puts the words in its reach in doubt.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import takewhile
from typing import TypeVar

from .lexer import is_identifier
from .tokens import OUTSIDE, Run

Result = TypeVar("Result")


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


_BUILT_IN = _words("void char short int long float double signed unsigned bool _Bool _Complex auto wchar_t")
_TAGS = _words("struct union enum class")
_QUALIFIERS = _words("const volatile restrict __restrict __restrict__ _Atomic")
_SPECIFIERS = _QUALIFIERS | _words(
    "static extern inline __inline __inline__ typedef register constexpr consteval constinit virtual explicit friend "
    "mutable thread_local _Thread_local __thread _Noreturn typename __global__ __device__ __host__ __shared__ "
    "__constant__ __managed__ __forceinline__ __extension__"
)
_ONLY_IN_TYPES = _BUILT_IN | _TAGS | _SPECIFIERS | _words("decltype typeof __typeof__")
_OPERATORS = _words(
    "return else do case goto sizeof alignof _Alignof new delete throw co_return co_await co_yield defined operator "
    "using namespace public private protected if while for switch and or not xor bitand bitor compl not_eq requires"
)
_ATTRIBUTES = _words("__attribute__ __attribute __declspec alignas _Alignas asm __asm __asm__ __launch_bounds__")
_POINTERS = _words("* & && ...")
_AFTER_NAME = _words("; , = ( [ ) : {") | _ATTRIBUTES | {b""}
_CONTROL = _words("for if while switch")
_MACRO_LIKE = re.compile(rb"(?:[A-Za-z]{1,6}_|_+)?[A-Z][A-Z0-9_]+")
_LONGEST_HEAD = 64  # tokens


class Reach(enum.Enum):
    LOCAL = "local"  # a block, or a function for its parameters
    MEMBER = "member"
    NAMESPACE = "namespace"
    FILE = "file"


@dataclass(frozen=True, slots=True)
class Declaration:
    reach: Reach
    start: int  # the tokens in which it hides other names
    end: int
    is_sure: bool = True
    is_definition: bool = True  # not a prototype, nor `extern`
    is_private: bool = False  # no other source file can link to it
    last: int = 0  # its own last token


def _remembered(function: Callable[[Run, int], Result]) -> Callable[[Run, int], Result]:
    @wraps(function)
    def ask(run: Run, index: int) -> Result:
        if (function, index) not in run.facts:
            run.facts[function, index] = function(run, index)
        result: Result = run.facts[function, index]
        return result

    return ask


def looks_like_macro(word: bytes) -> bool:
    return _MACRO_LIKE.fullmatch(word) is not None


def is_name(text: bytes) -> bool:
    return is_identifier(text) and text not in _OPERATORS and text not in _SPECIFIERS and text not in _ATTRIBUTES


def is_member_access(run: Run, at: int) -> bool:
    before = at - 2 if run[at - 1] in (b"template", b"~") else at - 1
    if run[before] == b"," and run[run.parents[at] - 1] in (b"offsetof", b"__builtin_offsetof"):
        return True
    return run[before] == b"." or (run[before] == b"->" and not _is_trailing_return(run, before))


def _is_trailing_return(run: Run, arrow: int) -> bool:
    if run[arrow - 1] != b")":
        return run[arrow - 1] in (b"const", b"noexcept", b"mutable", b"&", b"&&")
    paren = run.partners.get(arrow - 1, 0)
    if run[paren - 1] == b"]":  # a lambda's, unless that is an index
        before = run[run.partners.get(paren - 1, 0) - 1]
        return not is_name(before) and before not in (b")", b"]")
    head = head_of(run, paren)
    return run[paren - 1] == b"noexcept" or (b"auto" in head and b"=" not in head and b":" not in head[-3:])


def is_label(run: Run, at: int) -> bool:
    if run[at - 1] == b"goto" or (run[at - 1] == b"&&" and run[at - 2] in (b"=", b"{", b",", b"(")):
        return True
    return run[at + 1] == b":" and run.starts[at] == at and reach_of(run, run.parents[at]) is Reach.LOCAL


def is_qualified(run: Run, at: int) -> bool:
    return run[at - 1] == b"::" and (is_name(run[at - 2]) or run[at - 2] == b">")


def declaration_at(run: Run, at: int) -> Declaration | None:
    before, after, parent = run[at - 1], run[at + 1], run.parents[at]
    if after in (b",", b">", b"=") and (before in _POINTERS or is_identifier(before)) and _is_in_template_head(run, at):
        return Declaration(Reach.LOCAL, at, _end_of_statement(run, run.starts[at]))
    if before in _TAGS or before in (b"namespace", b"typename", b"using"):
        return _named_by_keyword(run, at)
    if before in (b"{", b",") and run[parent] == b"{" and b"enum" in (head := head_of(run, parent)):
        if b"=" not in head and b")" not in head[-1:]:
            is_scoped = not {b"class", b"struct"}.isdisjoint(head)
            return _in_scope(run, at, parent if is_scoped else run.parents[parent], is_private=True)
    if before in (b"[", b",") and run[parent] == b"[" and after in (b",", b"]", b"="):
        binds = b"auto" in run.texts[max(parent - 2, 0) : parent] and run[parent - 1] in (b"auto", b"&", b"&&")
        if binds or after == b"=" or (before == b"," and not is_name(run[parent - 1])):
            return _in_scope(run, at, _block_around(run, parent), is_sure=False)
    first, last = at, at
    while run[first - 1] in _POINTERS or run[first - 1] in _QUALIFIERS:
        first -= 1
    if after in (b")", b"[", b"(") and first < at and _is_pointer_declarator(run, parent, first):
        first, last = parent, run.end_of(parent)
        while run[first - 1] in _POINTERS:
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
    if after not in _AFTER_NAME and not is_name(after):
        return None
    if before in _BUILT_IN:
        return not is_name(after)
    if before == b",":
        return _continues_declaration(run, first)
    if before == b"}":
        head = head_of(run, run.partners.get(first - 1, 0))
        return (run.starts[first] < first and not _TAGS.isdisjoint(head)) or None
    if run[parent] == b"[" or (run[parent] == b"{" and _is_initializer(run, parent)):
        return None
    start = _start_of_type(run, first)
    if start is None:
        return None
    outside_angles = takewhile(lambda index: run[index] != b"<", run.level(start, first))
    is_plain = any(run[index] in _ONLY_IN_TYPES for index in outside_angles)
    is_pointer = not _POINTERS.isdisjoint(run.texts[first:at])
    is_adjacent = is_identifier(before) and not is_pointer
    if is_name(after):
        return None if is_adjacent and looks_like_macro(before) and run[at + 2] != b"(" else False
    if run[parent] == b"(" and not is_plain:
        return _is_parameter(run, first, at, is_adjacent)
    if run[parent] == b"{" and run[_end_of_statement(run, first)] != b";" and after != b"(":
        return None  # these braces hold values
    if not is_plain and reach_of(run, _block_around(run, first)) is Reach.LOCAL:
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
    if run[paren - 1] in _CONTROL:
        return True if is_adjacent or run[at + 1] in (b"=", b":") else None
    has_body = run[_end_of_statement(run, paren)] == b"}"
    if is_adjacent:
        return has_body or not looks_like_macro(run[first - 1])
    ends = (run.offsets[index] + len(run[index]) for index in (first - 1, at - 1))
    is_spaced = all(end < run.offsets[index] for end, index in zip(ends, (first, at), strict=True))
    return _is_parameter_list(run, paren) and (has_body or not is_spaced)


def _start_of_type(run: Run, first: int) -> int | None:
    """Where the tokens before a declarator start, if they can be a type and nothing precedes it in its statement."""
    at, floor, has_type = first - 1, _floor(run, first), False
    while at >= floor and first - at < _LONGEST_HEAD:
        text = run[at]
        if text == b">":
            at = _opening_angle(run, at, floor)
            if at < floor:
                return None
        elif text == b")" and (
            is_name(run[run.partners.get(at, 0) - 1]) or run[run.partners.get(at, 0) - 1] in _ATTRIBUTES
        ):
            at = run.partners[at] - 1
            if run[at] in _BUILT_IN:
                return None  # a cast
            has_type |= run[at] not in _ATTRIBUTES
        elif text == b"]" and run[at - 1] == b"]":
            at = run.partners.get(at, 0)
        elif is_name(text):
            has_type = True
        elif _ends_what_is_before(run, at, floor):
            break
        elif text not in _SPECIFIERS and text not in (b"::", b"*", b'"C"'):
            return None
        at -= 1
    return at + 1 if has_type and run[at + 1] != b"*" else None


def _ends_what_is_before(run: Run, at: int, floor: int) -> bool:
    """An earlier parameter, a label, or a statement in another branch."""
    if run[at] == b":":
        return run[at - 1] in _OPERATORS or run[floor] in (b"case", b"default") or at == floor + 1
    return run[at] == b";" or (run[at] == b"," and run[run.parents[at]] == b"(")


def _opening_angle(run: Run, at: int, floor: int) -> int:
    depth = 0
    for index in range(at, max(floor, at - _LONGEST_HEAD) - 1, -1):
        if run[index] in (b"&&", b"||", b"?", b"<<") and run.parents[index] == run.parents[at]:
            break
        if not (depth := depth + (run[index] == b">") - (run[index] == b"<")):
            return index
    return OUTSIDE


def _floor(run: Run, at: int) -> int:
    """The first token of a statement. That of a macro comes after its name and parameters."""
    return max(run.starts[at], body_start(run)) if run[0] == b"#" and run.parents[at] == OUTSIDE else run.starts[at]


def body_start(define: Run) -> int:
    has_parameters = define[3] == b"(" and define.offsets[3] == define.offsets[2] + len(define[2])
    return define.end_of(3) + 1 if has_parameters else 3


def _continues_declaration(run: Run, first: int) -> bool | None:
    parent = run.parents[first]
    if run[parent] == b"[" or (run[parent] == b"(" and run[parent - 1] != b"for"):
        return None
    if run[parent] == b"{" and _is_initializer(run, parent):
        return None
    return _declarators_of(run, _floor(run, first)).get(first)


@_remembered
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
        elif is_sure is None and not angles and is_name(text) and run[at + 1] in _AFTER_NAME and at > start:
            first = at
            while run[first - 1] in _POINTERS or run[first - 1] in _QUALIFIERS:
                first -= 1
            is_sure = _follows_type(run, first, at, at) if run[first - 1] != b"," else None
        elif is_sure is None and text == b"(" and run[at + 1] == b"*" and run[at - 1] in _BUILT_IN:
            is_sure = True
    return found


@_remembered
def _is_parameter_list(run: Run, paren: int) -> bool | None:
    before, after = run[paren - 1], run[run.end_of(paren) + 1]
    if before == b"catch" or (before == b"]" and after in (b"{", b"mutable", b"->", b"noexcept")):
        return True if after != b"->" else None
    if not is_name(before) and before != b")" and b"operator" not in run.texts[max(paren - 3, 0) : paren]:
        return None
    if reach_of(run, _block_around(run, paren)) is Reach.LOCAL:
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
        end = _end_of_statement(run, parent)
        has_no_block = run[parent - 1] in _CONTROL and run[run.end_of(parent) + 1] != b"{"
        is_sure &= run.is_balanced and not (has_no_block and run[end + 1] == b"else")
        return Declaration(Reach.LOCAL, at, end, is_sure)
    head = head_of(run, first)
    last = _end_of_statement(run, first)
    is_function = run[at + 1] == b"(" and run.parents[at] == parent
    if b"typedef" in head:
        return _in_scope(run, at, parent, is_sure, is_private=True)
    is_definition = run[last] == b"}" if is_function else b"extern" not in head or run[at + 1] == b"="
    return _in_scope(run, at, parent, is_sure, is_definition=is_definition, is_private=b"static" in head)


def _in_scope(
    run: Run, at: int, block: int, is_sure: bool = True, *, is_definition: bool = True, is_private: bool = False
) -> Declaration:
    reach = reach_of(run, block)
    start = block if reach is Reach.MEMBER else at
    end = len(run.texts) if reach is Reach.FILE else run.end_of(block)
    is_sure &= run.is_balanced or reach is Reach.FILE
    statement = run.starts[min((at, *(each for each in run.around(at) if each > block)))]
    return Declaration(reach, start, end, is_sure, is_definition, is_private, _end_of_statement(run, statement))


@_remembered
def _end_of_statement(run: Run, start: int) -> int:
    """Its semicolon, or the brace that closes its body."""
    statement = run.starts[start] if start < len(run.texts) else start
    if start != statement and run[start] != b"(":
        return max(_end_of_statement(run, statement), start)
    for at in run.level(start, len(run.texts)):
        if run[at] in (b";", b")", b"}", b"]") or (run[at] == b"," and run[run.parents[at]] == b"("):
            return at
        after = run.end_of(at) + 1
        if run[at] == b"{" and (after >= len(run.texts) or run.starts[after] >= after) and run[after] != b"else":
            return after - 1
    return len(run.texts)


def head_of(run: Run, at: int) -> list[bytes]:
    """The tokens of its statement before a token. Of brackets, only the ends."""
    head: list[bytes] = []
    floor, at = _floor(run, at), at - 1
    while at >= floor and len(head) < _LONGEST_HEAD:
        head.append(run[at])
        if run[at] in (b")", b"]", b"}") and at in run.partners:
            head.append(run[at := run.partners[at]])
        at -= 1
    return head[::-1]


def _block_around(run: Run, at: int) -> int:
    return next((each for each in run.around(at) if run[each] == b"{"), OUTSIDE)


@_remembered
def _is_initializer(run: Run, brace: int) -> bool:
    outer = run.parents[brace]
    if run[brace - 1] in (b"{", b",") and run[outer] == b"{":
        return run[brace - 1] == b"," or _is_initializer(run, outer)
    return run[brace - 1] in (b"=", b"return", b",")


@_remembered
def _named_namespace(run: Run, brace: int) -> bool | None:
    """False for the braces that open no scope of their own, and None for what is no namespace."""
    head = head_of(run, brace)
    if b"namespace" in head:
        return head[-1] != b"namespace"
    return False if head[-2:-1] == [b"extern"] else None


@_remembered
def reach_of(run: Run, block: int) -> Reach:
    """That of the names which are declared right inside a bracket."""
    if block == OUTSIDE:
        return Reach.LOCAL if run[0] == b"#" else Reach.FILE
    if run[block] != b"{":
        return Reach.LOCAL
    if (is_named := _named_namespace(run, block)) is not None:
        return Reach.NAMESPACE if is_named else reach_of(run, run.parents[block])
    head = head_of(run, block)
    tag = max((at for at, text in enumerate(head) if text in _TAGS), default=None)
    if tag is None or b"=" in head[tag:]:
        return Reach.LOCAL
    calls = [at for at in range(tag + 1, len(head)) if head[at] == b"(" and head[at - 1] not in _ATTRIBUTES]
    is_function = any(not looks_like_macro(head[at - 1]) or at == len(head) - 2 for at in calls)
    return Reach.LOCAL if is_function else Reach.MEMBER


def is_in_method(run: Run, at: int) -> bool:
    """Whether a token lies in a class, or in a function with a qualified name: where a bare word may be a member."""
    for bracket in run.around(at):
        if reach_of(run, bracket) is Reach.MEMBER:
            return True
        if reach_of(run, run.parents[bracket]) is not Reach.LOCAL:
            head = head_of(run, bracket)
            named = head[: head.index(b"(")] if b"(" in head else head
            if b"::" in named[-3:-1] or (b"operator" in named and b"::" in named):
                return True
    return False


def is_in_namespace(run: Run, at: int) -> bool:
    return any(reach_of(run, bracket) is Reach.NAMESPACE for bracket in run.around(at))


def is_tagged(run: Run, at: int) -> bool:
    """Whether a word is the tag of a type. In C that is no namesake of a variable or a function."""
    return run[at - 1] in _TAGS

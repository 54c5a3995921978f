"""What stands around a token: its statement, its block, and the marks that make it a member or a label."""

from __future__ import annotations

import enum
from bisect import bisect_left
from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from typing import TypeVar

from .tokens import OUTSIDE, Run
from .vocabulary import (
    ATTRIBUTES,
    SPECIFIERS,
    TAGS,
    is_name,
    looks_like_macro,
)

Result = TypeVar("Result")
LONGEST_HEAD = 64  # tokens


class Reach(enum.Enum):
    LOCAL = "local"  # a block, or a function for its parameters
    MEMBER = "member"
    NAMESPACE = "namespace"
    FILE = "file"


def remembered(function: Callable[[Run, int], Result]) -> Callable[[Run, int], Result]:
    @wraps(function)
    def ask(run: Run, index: int) -> Result:
        if (function, index) not in run.facts:
            run.facts[function, index] = function(run, index)
        result: Result = run.facts[function, index]
        return result

    return ask


def head_of(run: Run, at: int) -> list[bytes]:
    """The tokens of its statement before a token. Of brackets, only the ends."""
    head: list[bytes] = []
    floor, at = statement_start(run, at), at - 1
    while at >= floor and len(head) < LONGEST_HEAD:
        head.append(run[at])
        if run[at] in (b")", b"]", b"}") and at in run.partners:
            head.append(run[at := run.partners[at]])
        at -= 1
    return head[::-1]


def statement_start(run: Run, at: int) -> int:
    """The first token of a statement. That of a macro comes after its name and parameters."""
    return max(run.starts[at], body_start(run)) if run[0] == b"#" and run.parents[at] == OUTSIDE else run.starts[at]


def body_start(define: Run) -> int:
    has_parameters = define[3] == b"(" and define.offsets[3] == define.offsets[2] + len(define[2])
    return define.end_of(3) + 1 if has_parameters else 3


@remembered
def end_of_statement(run: Run, start: int) -> int:
    """Its semicolon, or the brace that closes its body."""
    statement = run.starts[start] if start < len(run.texts) else start
    if start != statement and run[start] != b"(":
        return max(end_of_statement(run, statement), start)
    for at in run.level(start, len(run.texts)):
        if run[at] in (b";", b")", b"}", b"]") or (run[at] == b"," and run[run.parents[at]] == b"("):
            return at
        after = run.end_of(at) + 1
        if run[at] == b"{" and (after >= len(run.texts) or run.starts[after] >= after) and run[after] != b"else":
            return after - 1
    return len(run.texts)


def bracket_at(run: Run, offset: int) -> int | None:
    """The bracket around a place between two tokens, unless what is declared there is the file's."""
    after = bisect_left(run.offsets, offset)
    if after == len(run.offsets):
        return None
    bracket = run.partners.get(after, OUTSIDE) if run[after] in (b")", b"]", b"}") else run.parents[after]
    return None if reach_of(run, bracket) is Reach.FILE else bracket


def block_around(run: Run, at: int) -> int:
    return next((each for each in run.around(at) if run[each] == b"{"), OUTSIDE)


@remembered
def is_initializer(run: Run, brace: int) -> bool:
    outer = run.parents[brace]
    if run[brace - 1] in (b"{", b",") and run[outer] == b"{":
        return run[brace - 1] == b"," or is_initializer(run, outer)
    return run[brace - 1] in (b"=", b"return", b",")


@remembered
def _named_namespace(run: Run, brace: int) -> bool | None:
    """False for the braces that open no scope of their own, and None for what is no namespace."""
    head = head_of(run, brace)
    if b"namespace" in head:
        return head[-1] != b"namespace"
    return False if head[-2:-1] == [b"extern"] else None


@remembered
def reach_of(run: Run, block: int) -> Reach:
    """That of the names which are declared right inside a bracket."""
    if block == OUTSIDE:
        return Reach.LOCAL if run[0] == b"#" else Reach.FILE
    if run[block] != b"{":
        return Reach.LOCAL
    if (is_named := _named_namespace(run, block)) is not None:
        return Reach.NAMESPACE if is_named else reach_of(run, run.parents[block])
    head = head_of(run, block)
    tag = max((at for at, text in enumerate(head) if text in TAGS), default=None)
    if tag is None or b"=" in head[tag:]:
        return Reach.LOCAL
    calls = [at for at in range(tag + 1, len(head)) if head[at] == b"(" and head[at - 1] not in ATTRIBUTES]
    is_function = any(not looks_like_macro(head[at - 1]) or at == len(head) - 2 for at in calls)
    return Reach.LOCAL if is_function else Reach.MEMBER


def name_of_scope(run: Run, brace: int) -> bytes:
    """That of a class or a namespace."""
    head = takewhile(lambda text: text != b":", head_of(run, brace)) if brace != OUTSIDE else ()
    names = [text for text in head if is_name(text) and text != b"final" and text not in TAGS]
    return names[-1] if names else b""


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


def stands_alone(run: Run, at: int) -> bool:
    """Whether a call starts a statement, as a macro that declares something does."""
    is_in_block = run[run.parents[at]] in (b"", b"{")
    return is_in_block and (run.starts[at] == at or run[at - 1] in SPECIFIERS or run[at - 1] in (b")", b":"))


def is_qualified(run: Run, at: int) -> bool:
    return run[at - 1] == b"::" and (is_name(run[at - 2]) or run[at - 2] == b">")


def is_tagged(run: Run, at: int) -> bool:
    """Whether a word is the tag of a type. In C that is no namesake of a variable or a function."""
    return run[at - 1] in TAGS

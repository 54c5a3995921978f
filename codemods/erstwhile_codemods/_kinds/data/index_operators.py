"""`a | b` between two of pandas' indexes that are no plain attributes. It was a union, and now works item by item."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from ..._findings import Code
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from ..._source.syntax.blocks import end_of_brackets
from ..._uses import Obstacle, Splice, Use
from ..._words import occurrences, split_words
from ..shared.evidence import leads_to, library_of, on_evidence
from ..shared.finder import IndirectFinder
from ..shared.owners import Member
from ..shared.scan import Scan

_OPERATORS = {"__and__": ast.BitAnd, "__or__": ast.BitOr, "__xor__": ast.BitXor}
_SET_METHODS = ("difference", "intersection", "symmetric_difference", "union")
_GIVES_INDEX = re.compile(rb"\n[ \t]*(\w+(?:, ?\w+)*) ?= ?[^\n]*?(?:\.(?:columns|index)[ \t]*[,#\r\n]|Index\()")
_BEFORE_OPERATOR = re.compile(rb"\)? ?[&|^]")
_DEEPEST = 6


class IndexOperatorFinder(IndirectFinder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return entry.made_by if entry.key == "operator" else ()

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        for left in _operands(scan):
            for route in map(scan.model.rulebook.word_route, rules):
                yield from _uses(scan.model, left, route)


def _operands(scan: Scan) -> Iterator[Node]:
    """Variables, and the calls that the first operator of a chain has become."""
    text = scan.source.document.searchable
    for name in sorted(set(split_words(b" ".join(_GIVES_INDEX.findall(text))))):
        if any(_BEFORE_OPERATOR.match(text, at + len(name)) for at in occurrences(text, name)):
            yield from scan.source.main.names(name.decode())
    for word in filter(scan.holds, _SET_METHODS):
        yield from (site.up() for site in scan.source.sites(word, _may_be_operand) if site.is_called)


def _may_be_operand(text: bytes, start: int, end: int) -> bool:
    return bool((stop := end_of_brackets(text, end)) and _BEFORE_OPERATOR.match(text, stop))


def _is_index(model: Model, value: Node, depth: int = 0) -> bool:
    """One that is made from a comparison is a mask."""
    match value.syntax:
        case ast.Attribute(_, "columns" | "index"):
            return True
        case ast.Call(ast.Attribute(holder, name) as method) if name in _SET_METHODS:
            return _is_index(model, value.down(method, holder), depth)
        case ast.Call(maker, arguments):
            return last_word(maker).endswith("Index") and not any(isinstance(it, ast.Compare) for it in arguments)
    values = assigned_values(model, value) if depth < _DEEPEST else []
    return bool(values) and all(_is_index(model, each, depth + 1) for each in values)


def _uses(model: Model, left: Node, route: Route) -> Iterator[Use]:
    whole, entry = left.up(), route.first
    if not isinstance(whole.syntax, ast.BinOp) or not isinstance(whole.syntax.op, _OPERATORS[entry.old]):
        return
    right = whole.down(whole.syntax.right)
    if left.syntax is right.syntax or not (_is_index(model, left) and _is_index(model, right)):
        return
    if leads_to(model, left, library_of(entry)) and (receiver := Member(model, entry.of, entry.old).on(left)):
        edit = Splice(whole.program.key, *whole.span, (left.span, f".{route.new}(", right.span, ")"))
        use = Use(whole.program.key, *whole.span, route, (edit,) if route.is_plain else ())
        if b"#" in whole.program.code[left.span[1] : right.span[0]]:
            use = replace(use, edits=(), obstacle=Obstacle(Code.NO_REWRITE, "a comment stands between the operands"))
        yield on_evidence(receiver.attached_to(replace(use, is_typical=True)), is_evident=True)

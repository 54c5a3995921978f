"""Small edits to a call's arguments, which leave the rest of the call as it is written."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from .._findings import Code
from .._semantics.program import Node
from .._uses import Obstacle, Proposal, Splice

_BETWEEN = re.compile(rb"(?:[\s\\)]|#[^\n]*\n)*+[,(](?:[\s\\]|#[^\n]*\n)*+")
_COMMA_AFTER = re.compile(rb"\s*+,\s*+")
_COMMA_BEFORE = re.compile(rb",\s*+\Z")


def in_quotes_of(node: Node, literal: str) -> str:
    """A literal with the quotes that a file mostly has, or with the other ones inside an f-string."""
    code, outer = node.program.code, node.enclosing(ast.JoinedStr)
    wants_double = outer.text.endswith("'") if outer else code.count(b'"') >= code.count(b"'")
    text = repr(ast.literal_eval(literal))
    return text.replace("'", '"') if wants_double and '"' not in text and "\\'" not in text else text


def named_arguments(call: Node, names: Sequence[str], first: int) -> Proposal | Obstacle:
    """Gives each positional argument from `first` on its parameter's name."""
    syntax, program = call.syntax, call.program
    assert isinstance(syntax, ast.Call)
    if len(syntax.args) > len(names) or any(isinstance(each, ast.Starred) for each in syntax.args):
        return Obstacle(Code.NO_REWRITE, "it is not known which parameter each argument is for")
    if {each.arg for each in syntax.keywords} & set(names[: len(syntax.args)]):
        return Obstacle(Code.CLASH, "a parameter is given both by position and by keyword")
    edits = []
    for index, argument in list(enumerate(syntax.args))[first:]:
        # An argument may have brackets of its own, so it starts after the comma.
        gap = _BETWEEN.match(program.code, program.span(syntax.args[index - 1] if index else syntax.func)[1])
        if not gap or isinstance(argument, ast.NamedExpr | ast.GeneratorExp):
            return Obstacle(Code.NO_REWRITE, "the argument would need brackets")
        edits.append(Splice(program.key, gap.end(), gap.end(), (f"{names[index]}=",)))
    return tuple(edits)


def without_item(item: Node, items: Sequence[ast.AST], *, follows_dropped: bool) -> Proposal | Obstacle:
    """Deletes an argument, or an item of a list. The edits for two neighbours are disjoint, and each is right alone."""
    program, (start, end) = item.program, item.span
    spans = sorted(map(program.span, items))
    after = _COMMA_AFTER.match(program.code, end)
    previous = spans[spans.index((start, end)) - 1][1]
    if spans[-1][0] != start or len(spans) == 1 or follows_dropped:
        if not after and spans[-1][0] != start:
            return Obstacle(Code.NO_REWRITE, "a comment or a bracket stands beside it")
        end = after.end() if after else end
    elif b"#" not in program.code[previous:start] and (before := _COMMA_BEFORE.search(program.code, previous, start)):
        start = before.start()
    else:
        end = after.end() if after else end
    return (Splice(program.key, start, end, ()),)

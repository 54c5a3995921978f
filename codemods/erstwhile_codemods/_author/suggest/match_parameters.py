"""Finds the parameters that a function renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import pairwise

from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..forwarding import mentions_deprecation
from ..presence import signature_of
from ..syntax import Parameter, dotted, statements_of, strings_in
from .likeness import Vocabulary, names_alike, overlap, parameter_usage, spelling
from .proposals import Match, Proposal, Releases, listed

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def match_parameters(releases: Releases, match: Match, of: str) -> Iterator[Proposal]:
    before, after = match.old.node, match.new.node
    if not isinstance(before, FUNCTIONS) or not isinstance(after, FUNCTIONS):
        return
    old, new = signature_of(releases.old.api, match.old), signature_of(releases.new.api, match.new)
    old_names, new_names = {each.name for each in old}, {each.name for each in new}
    appeared = [each for each in new if each.by_keyword and each.name not in old_names and each.name[0] != "_"]
    retired = [each for each in old if each.by_keyword and each.name[0] != "_"]
    for parameter in retired:
        stated = ((each, _stated(match, after, parameter.name, each.name)) for each in appeared)
        if found := next(((each, evidence) for each, evidence in stated if evidence), None):
            appeared.remove(found[0])
            new_names.add(parameter.name)
            yield Proposal("parameter", parameter.name, found[0].name, found[1], of=of)
    gone = [each for each in retired if each.name not in new_names]
    weighed = (_weigh(before, after, each, other, releases.vocabulary) for each in gone for other in appeared)
    ranked = sorted(filter(None, weighed), reverse=True)
    positions = {each.name: each.position for each in new}
    shifted = any(positions.get(each.name) not in (None, each.position) for each in old)
    taken: set[str] = set()
    for score, name, successor, evidence, doubt in ranked:
        if taken.isdisjoint((name, successor)):
            close = (each for each in ranked if each[0] > score - 0.1 and taken.isdisjoint(each[1:3]))
            if any((each[1] == name) != (each[2] == successor) for each in close):
                doubt = doubt or "another parameter fits about as well"
            if shifted and not names_alike(name, successor):
                doubt = doubt or "other parameters moved, so its position says little"
            taken |= {name, successor}
            yield Proposal("parameter", name, successor, evidence, doubt, of)


def _stated(match: Match, after: _Function, old: str, new: str) -> str:
    """Evidence that the code itself gives."""
    if match.keywords.get(old) == new:
        return f"the wrapper passes it on as {new}"
    if spelling(old) == spelling(new):
        return f"the new release has it respelt, as {new}"
    for decorator in after.decorator_list:
        if (old, new) in set(_pairs_in(decorator)):
            return f"the decorator {last_name(decorator)} maps it to {new}"
    branches = [each for each in statements_of(after) if isinstance(each, ast.If) and _tests(each, old)]
    if any(mentions_deprecation(each) for each in branches):
        for statement in statements_of(after):
            match statement:
                case ast.Assign([ast.Name(name)], value) if name == new and _is_either(value, old, new):
                    return f"the new release warns, and copies it to {new}"
    return ""


def _tests(branch: ast.If, name: str) -> bool:
    return name in strings_in(branch.test) or name in map(dotted, ast.walk(branch.test))


def _pairs_in(decorator: ast.expr) -> Iterator[tuple[object, object]]:
    """`old="new"`, `{"old": "new"}`, and one string after another."""
    for node in ast.walk(decorator):
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            yield from ((getattr(key, "value", None), getattr(value, "value", None)) for key, value in pairs)
        elif isinstance(node, ast.Call):
            yield from ((each.arg, each.value.value) for each in node.keywords if isinstance(each.value, ast.Constant))
            values = [*node.args, *(each.value for each in node.keywords)]
            strings = [each.value for each in values if isinstance(each, ast.Constant)]
            yield from pairwise(strings)


def _is_either(value: ast.expr, old: str, new: str) -> bool:
    """Whether it gives the old argument unchanged, or else the new one."""
    match value:
        case ast.BoolOp(_, options):
            return {dotted(each) for each in options} == {old, new}
        case ast.IfExp(_, first, second):
            return {dotted(first), dotted(second)} == {old, new}
        case ast.Call(ast.Attribute(_, "pop" | "get"), [key, *_]) | ast.Subscript(_, key):
            return strings_in(key) == {old}
    return dotted(value) == old


def _weigh(
    before: _Function, after: _Function, old: Parameter, new: Parameter, vocabulary: Vocabulary
) -> tuple[float, str, str, str, str] | None:
    """A score, the two names, the evidence and the doubt."""
    uses = parameter_usage(before, old.name, vocabulary), parameter_usage(after, new.name, vocabulary)
    likeness = overlap(*uses) if any(uses) else 0
    placed, alike = old.position == new.position, names_alike(old.name, new.name)
    same_default = _text(old.default) == _text(new.default)
    same_type = not (old.annotation and new.annotation) or _text(old.annotation) == _text(new.annotation)
    if not (likeness >= 0.5 or (placed and (alike or (old.position is not None and same_default)))):
        return None
    signs = {
        "the same position": placed and old.position is not None,
        "the same default": same_default and old.default is not None,
        "the same uses" if likeness == 1 else "similar uses": likeness >= 0.5,
        "a similar name": alike,
    }
    fits = (placed or new.position is None) and same_default
    used_alike = likeness >= (0.5 if alike else 0.8) or (alike and not any(uses))
    still_accepted = after.args.kwarg and not before.args.kwarg
    sure = fits and used_alike and (same_type or likeness == 1) and not still_accepted
    evidence = f"it is gone, and {new.name} is new, with {listed(signs)}"
    doubt = "" if sure else "that does not prove that they mean the same" if same_default else "their defaults differ"
    return likeness + 0.5 * placed + 0.2 * (alike + same_default), old.name, new.name, evidence, doubt


def _text(expression: ast.expr | None) -> str:
    return ast.unparse(expression) if expression else ""

"""Writes `call` entries: from a wrapper's own expression, or for a function whose arguments moved."""

from __future__ import annotations

import ast
import builtins
import copy
import dataclasses
from collections.abc import Mapping, Sequence

from ..._dotted import top
from ..._semantics.bindings import FUNCTIONS
from ..forwarding import Forward, Function, imported_within, warns
from ..objects import ApiObject, Kind
from ..presence import constructor_of, signature_of
from ..public import Surface
from ..syntax import Parameter, decorator_names, dotted
from .likeness import overlap
from .proposals import Call, Match, Proposal, Releases
from .tables import can_be_written


class _Unsayable(Exception):
    """The expression needs something that users of the new release cannot name."""


def with_call(releases: Releases, match: Match, forward: Forward, source: Surface) -> Match:
    """Where a wrapper does more than a rename can say, its expression is the replacement. `source` has the wrapper."""
    wrapper, expression = forward.wrapper, forward.expression
    if not (match.doubt and wrapper and expression and isinstance(wrapper.node, ast.FunctionDef)):
        return match
    is_own = source.api.owns(forward.target.target or forward.target.path)
    if not (forward.deprecated or (is_own and _is_plain(expression))):
        return match  # Any short function has a body. That does not make the body its replacement.
    function, owner = wrapper.node, source.api.owner(wrapper)
    if decorator_names(function) & {"classmethod", "staticmethod"} or match.old.kind is not wrapper.kind:
        return match
    own = signature_of(source.api, wrapper)
    names = {each.name for each in own} | {each.arg for each in (function.args.vararg, function.args.kwarg) if each}
    speller = _Speller(releases.new, source, wrapper, names | ({"self"} if owner else set()))
    taker = constructor_of(releases.new.api, match.new) if match.new.kind is Kind.CLASS else match.new
    takes = {each.name: each for each in signature_of(releases.new.api, taker)} if taker else {}
    if isinstance(expression, ast.Call) and taker and not _fits(expression, taker, list(takes.values())):
        return match
    try:
        defaults = {
            each.name: "..." if _is_left_to_callee(each, expression, takes) else speller.text(each.default)
            for each in own
            if each.default
        }
        call = Call(
            _signature(function, own, defaults) if wrapper.kind is Kind.FUNCTION else None, speller.text(expression)
        )
    except _Unsayable:
        return match
    trial = Proposal(
        "call", "old" if owner else "a.old", call.new, "", of="a.B" if owner else "", parameters=call.parameters
    )
    doubt = ""
    if source is not releases.new and _has_literals(expression, defaults) and _has_changed(releases, forward, match):
        doubt = f"{match.new.name} has changed, and may no longer take these values"
    return dataclasses.replace(match, doubt=doubt, keywords={}, call=call) if can_be_written(trial) else match


def moved_arguments(
    releases: Releases, match: Match, callee: str, renamed: Mapping[str, str]
) -> tuple[Call, str] | None:
    """The call that names each argument whose position changed, and the evidence."""
    before = match.old.node
    old, new = signature_of(releases.old.api, match.old), signature_of(releases.new.api, match.new)
    today = {each.name: each for each in new}
    takers = {each.name: today[name] for each in old if (name := renamed.get(each.name, each.name)) in today}
    if (
        not isinstance(before, FUNCTIONS)
        or not isinstance(match.new.node, FUNCTIONS)
        or before.args.vararg
        or "self" in today
    ):
        return None
    moved = [each for each in old if each.name in takers and each.position not in (None, takers[each.name].position)]
    needed = [each for each in new if not each.default and each not in takers.values()]
    if (
        not moved
        or needed
        or len(set(takers.values())) < len(old)
        or (before.args.kwarg and not match.new.node.args.kwarg)
    ):
        return None
    arguments, by_position = [], True
    for each in old:
        taker = takers[each.name]
        by_position = by_position and not each.default and each.position is not None and each not in moved
        if not by_position and not taker.by_keyword:
            return None
        arguments.append(each.name if by_position else f"{taker.name}={each.name}")
    arguments += [f"**{before.args.kwarg.arg}"] if before.args.kwarg else []
    defaults = {each.name: "..." for each in old if each.default}
    first = takers[moved[0].name]
    evidence = f"{first.name} {'must now be a keyword' if first.position is None else 'has another position'}"
    return Call(_signature(before, old, defaults), f"{callee}({', '.join(arguments)})"), evidence


def _has_literals(expression: ast.expr, defaults: Mapping[str, str]) -> bool:
    """Whether the wrapper gives values that its callers did not choose."""
    is_fixed = any(isinstance(each, ast.Constant) for each in ast.walk(expression))
    return is_fixed or any(each != "..." for each in defaults.values())


def _has_changed(releases: Releases, forward: Forward, match: Match) -> bool:
    before, after = (releases.fingerprint(each).shingles for each in (forward.target, match.new))
    return overlap(before, after) < 0.9


def _is_plain(expression: ast.expr) -> bool:
    """Whether it works nothing out, and only hands on names and literals."""
    given = [*expression.args, *expression.keywords] if isinstance(expression, ast.Call) else []
    values = (each.value if isinstance(each, ast.keyword | ast.Starred) else each for each in given)
    return all(dotted(each) or isinstance(each, ast.Constant) for each in values)


def _signature(function: Function, own: Sequence[Parameter], defaults: Mapping[str, str]) -> str:
    def spelt(group: list[Parameter]) -> list[str]:
        return [f"{each.name}={defaults[each.name]}" if each.default else each.name for each in group]

    given = function.args
    unnamed = spelt([each for each in own if not each.by_keyword])
    either = spelt([each for each in own if each.by_keyword and each.position is not None])
    named = spelt([each for each in own if each.position is None])
    star = [f"*{given.vararg.arg}"] if given.vararg else ["*"] if named else []
    rest = [f"**{given.kwarg.arg}"] if given.kwarg else []
    return ", ".join([*unnamed, *(["/"] if unnamed else []), *either, *star, *named, *rest])


def _fits(call: ast.Call, taker: ApiObject, takes: Sequence[Parameter]) -> bool:
    """Whether today's function still takes the call."""
    if not isinstance(taker.node, FUNCTIONS):
        return True
    count = sum(not isinstance(each, ast.Starred) for each in call.args)
    placed = [each for each in takes if each.position is not None and each.position < count]
    keywords = {each.arg for each in call.keywords if each.arg}
    if (len(placed) < count and not taker.node.args.vararg) or keywords & {each.name for each in placed}:
        return False
    # `**kwargs` may swallow a keyword that is gone, so only one that the function mentions counts.
    mentioned = taker.strings if taker.node.args.kwarg else frozenset()
    if not keywords <= {each.name for each in takes if each.by_keyword} | mentioned:
        return False
    is_open = count + len(keywords) < len(call.args) + len(call.keywords)
    return is_open or all(each.default or each in placed or each.name in keywords for each in takes)


def _is_left_to_callee(parameter: Parameter, expression: ast.expr, takes: Mapping[str, Parameter]) -> bool:
    """Whether it is only passed on, by keyword, to a parameter with the same default."""
    uses = [each for each in ast.walk(expression) if isinstance(each, ast.Name) and each.id == parameter.name]
    keywords = expression.keywords if isinstance(expression, ast.Call) and len(uses) == 1 else []
    taker = next((takes.get(each.arg or "") for each in keywords if each.value is uses[0]), None)
    return bool(
        taker and taker.default and parameter.default and ast.dump(taker.default) == ast.dump(parameter.default)
    )


@dataclasses.dataclass
class _Speller(ast.NodeTransformer):
    """Spells each name in a wrapper's expression by its full, public path in the new release."""

    new: Surface
    source: Surface
    wrapper: ApiObject
    parameters: set[str]

    def text(self, expression: ast.expr) -> str:
        return ast.unparse(self.visit(copy.deepcopy(expression)))

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            raise _Unsayable
        if not (written := dotted(node)):
            return self.generic_visit(node)
        api = self.source.api
        if top(written) in self.parameters:
            owner = api.owner(self.wrapper)
            if top(written) == "self" and owner and not self.new.api.find(self.source.path(owner) + written[4:]):
                raise _Unsayable
            return self.generic_visit(node)
        found = imported_within(api, self.wrapper, node) or api.evaluate(
            node, api.module(self.wrapper.module) or self.wrapper
        )
        if not found and hasattr(builtins, written) and written != "super":
            return node
        if found and found.kind is Kind.IMPORT and not api.owns(found.target) and "._" not in f".{found.target}":
            return ast.Name(found.target)
        today = found and self.new.api.find(self.source.path(found))
        if not today or not self.new.paths(today) or warns(today.node):
            raise _Unsayable
        return ast.Name(self.new.path(today))

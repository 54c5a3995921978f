"""The arguments that a call gives by position, and that must now be named."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import takewhile

from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER

from ..._findings import Code
from ..._rewrite.argument_edits import named_arguments
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.classes import Ancestor
from ..._semantics.meanings import Definition, External, only
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Use
from ..shared.callees import Callee
from ..shared.new_paths import template_of
from ..shared.overriding import overrides
from ..shared.owners import class_behind, is_super
from ..shared.scan import Scan, use_at


def has_too_many(call: Node, entry: Entry, shift: int = 0) -> bool:
    """Whether a call gives by position what must now be named."""
    given = sum(not isinstance(each, ast.Starred) for each in getattr(call.syntax, "args", ()))
    return entry.position is not None and not entry.parameter and given > entry.position + shift


def is_unbound(model: Model, method: Site, entry: Entry) -> bool:
    """As in `Base.method(self, …)`, where the first argument is the object."""
    if not isinstance(method.syntax, ast.Attribute) or not model.classes.named_class(method.down(method.syntax.value)):
        return False
    if not isinstance(origin := model.libraries.origin(entry.function), Definition):
        return method.word == "__init__"
    marks = set(map(last_word, getattr(origin.node.syntax, "decorator_list", ())))
    return method.word == "__init__" or (not origin.is_class and marks.isdisjoint(("classmethod", "staticmethod")))


def lineage_behind(model: Model, method: Site) -> Sequence[Ancestor]:
    """Of the class in which `super().method` stands, or that `Class.method` names."""
    holder = method.down(vars(method.syntax)["value"])
    return model.classes.lineage(class_behind(model, holder) or only(model.resolver.meanings(holder)))


def is_intercepted(model: Model, method: Site, callee: Callee) -> bool:
    """Whether `super().method` or `Class.method` gets to another definition before the library's."""
    key = model.libraries.identity(External(callee.owner or callee.called_path))
    searched = lineage_behind(model, method)[is_super(vars(method.syntax)["value"]) :]
    nearer = takewhile(lambda each: each.key != key, searched)
    return any(not each.definition or each.definition.defines(method.word) for each in nearer)


def suits_a_sibling(call: ast.Call, rule: Rule, rules: Sequence[Rule]) -> bool:
    """A DataFrame's `sort_values("a")` is right as it is, though a Series takes no argument by position."""
    limits = [each.entry.position or 0 for each in rules if each.entry.of and not each.entry.parameter]
    is_by_position = rule.entry.of and rule.entry.position is not None and not rule.entry.parameter
    return bool(is_by_position) and max(limits) >= len(call.args)


def by_keyword(scan: Scan, site: Site, route: Route, callee: Callee, shift: int) -> Use:
    """`shift` counts the `self` of `Base.method(self, …)`, which no override takes."""
    entry = route.first
    assert entry.position is not None
    for owner, _ in () if shift else overrides(scan.model, site, callee.owner):
        reason = f"`{owner.name}` overrides it, and may name its parameters otherwise"
        return use_at(site, route, Obstacle(Code.DOUBTFUL_RECEIVER, reason))
    names = [*[RECEIVER] * shift, *template_of(entry).parameter_names]
    return use_at(site, route, named_arguments(site.up(), names, entry.position + shift))

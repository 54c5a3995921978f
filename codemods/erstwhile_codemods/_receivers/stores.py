"""Where names and attributes are given their values."""

from __future__ import annotations

import ast
from bisect import bisect_left
from collections.abc import Iterator

from .._semantics.bindings import FUNCTIONS, Function
from .._semantics.program import Node
from .._semantics.scopes import enclosing_scopes


def values_of(scope: Node, name: str) -> list[Node]:
    """A name's bindings, less `del` and type parameters, which give it no value."""
    return [binding for binding in scope.bindings(name) if _gives_value(binding, scope)]


def reaching(use: Node, home: Node, name: str) -> list[Node]:
    """The bindings whose value may still be there at `use`. Only a plain assignment is trusted to end the others."""
    is_inside = use.program is home.program and use.trail[: len(home.trail)] == home.trail
    if not is_inside or runs_later(use) or (use.outer(*FUNCTIONS, ast.Lambda) or use.program.top) != home:
        return values_of(home, name)
    found, _ = home.program.timeline(home.trail, name).reaching(use.trail, lambda each: each.is_plain_assignment)
    live = (Node(home.program, binding.trail) for binding in found)
    return [binding for binding in live if _gives_value(binding, home)] or values_of(home, name)


def declarations(home: Node, name: str) -> list[Node]:
    """The bindings that have an annotation."""
    facts, key = home.program.facts, (declarations, home.syntax, name)
    if key not in facts:
        facts[key] = [binding.trail for binding in home.bindings(name) if annotation(binding)]
    return [Node(home.program, trail) for trail in facts[key]]


def runs_later(use: Node) -> bool:
    """Is it in a generator expression that is not used up on the spot?"""
    generator = use.outer(ast.GeneratorExp)
    return generator is not None and not isinstance(generator.parent, ast.Call | ast.For | ast.Starred)


def is_stored_between(subject: Node, start: int, end: int) -> bool:
    """Whether the function around an expression assigns to the same expression, within a span."""
    trail = next((scope for scope in enclosing_scopes(subject.trail) if isinstance(scope[-1], FUNCTIONS)), None)
    scope, facts = Node(subject.program, trail or subject.program.root), subject.program.facts
    if (key := (is_stored_between, scope.syntax)) not in facts:
        facts[key] = {}
        targets = scope.find((ast.Name, ast.Attribute, ast.Subscript), FUNCTIONS)
        for store in sorted((it for it in targets if isinstance(vars(it.syntax)["ctx"], ast.Store)), key=_start):
            facts[key].setdefault(ast.unparse(store.syntax), []).append(_start(store))
    offsets = facts[key].get(ast.unparse(subject.syntax), ())
    return bisect_left(offsets, start) < bisect_left(offsets, end)


def assigned(target: Node) -> tuple[Node | None, bool]:
    """The expression that a store takes its value from, and whether that value comes from inside it."""
    holder = target.up()
    match holder.syntax:
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value):
            return holder.down(value) if value else None, False
        case ast.AugAssign(value=value):
            return holder.down(value), True
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value) | ast.withitem(value):
            return holder.down(value), True
        case ast.Tuple(targets) | ast.List(targets):
            whole, inside = assigned(holder)
            if whole and not inside and isinstance(whole.syntax, ast.Tuple) and len(whole.syntax.elts) == len(targets):
                pairs = dict(zip(targets, whole.syntax.elts, strict=True))
                if not any(isinstance(each, ast.Starred) for each in (*pairs, *pairs.values())):
                    return whole.down(next(value for key, value in pairs.items() if key is target.syntax)), False
            return whole, True
        case ast.Starred():
            return assigned(holder)[0], True
    return None, False


def binder(target: Node) -> Node:
    """The statement or clause that stores to a target, which may be one of several."""
    return next(_beyond_targets(target), target)


def annotation(binding: Node) -> Node | None:
    holder = binding if isinstance(binding.syntax, ast.arg) else binding.up()
    if isinstance(holder.syntax, ast.arg | ast.AnnAssign) and holder.syntax.annotation:
        return holder.down(holder.syntax.annotation)
    return None


def named_parameters(function: Function) -> list[ast.arg]:
    found = function.args
    return [*found.posonlyargs, *found.args, *found.kwonlyargs]


def is_stub(node: Node) -> bool:
    return node.program.path.suffix == ".pyi"


def _gives_value(binding: Node, scope: Node) -> bool:
    is_deleted = isinstance(getattr(binding.syntax, "ctx", None), ast.Del)
    return not is_deleted and binding.syntax not in getattr(scope.syntax, "type_params", ())


def _beyond_targets(target: Node) -> Iterator[Node]:
    return (node for node in target.ancestors() if not isinstance(node.syntax, ast.Tuple | ast.List | ast.Starred))


def _start(node: Node) -> int:
    return node.span[0]

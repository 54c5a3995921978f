"""The old names that a `__getattr__`, a table of deprecated names or a loop serves, and what it gives for each."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..api import Api
from ..forwarding import RETIRING, Forward, mentions_deprecation, named_by, offered_through, warns
from ..objects import ApiObject, Kind
from ..syntax import dotted, strings_in


def served_forwards(api: Api, scope: ApiObject) -> dict[str, Forward]:
    """By name, for the public names that a module or class no longer defines."""
    found: dict[str, Forward] = {}
    doubt = "`__getattr__` gives only an attribute of what it looks up" if _takes_a_part(scope) else ""
    for name, target in (*_from_tables(api, scope), *_from_loops(api, scope)):
        is_old = name.isidentifier() and not name.startswith("_") and not api.member(scope, name)
        if is_old and target and target.kind is not Kind.MODULE:
            is_same = target.name == name
            found.setdefault(name, Forward(target, "an alias", deprecated=True, doubt="" if is_same else doubt))
    return found


def _takes_a_part(scope: ApiObject) -> bool:
    """As in `found = table.get(name)`, and then `return found.CHECKER`."""
    hook = scope.members.get("__getattr__")
    parts = list(ast.walk(hook.node)) if hook and hook.node else []
    variables = {each.id for each in parts if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    results = (each.value for each in parts if isinstance(each, ast.Return))
    return any(isinstance(each, ast.Attribute) and dotted(each.value) in variables for each in results)


def _from_loops(api: Api, module: ApiObject) -> Iterator[tuple[str, ApiObject | None]]:
    """`for name in OLD: globals()[name] = keep(name)`, where `keep` wraps what has that name in a warning."""
    for statement in module.node.body if isinstance(module.node, ast.Module) else ():
        match statement:
            case ast.For(_, listed, [ast.Assign([ast.Subscript(ast.Call(ast.Name("globals" | "locals")))], made)]):
                bound = {**module.deleted, **module.members}
                maker = bound.get(dotted(made.func)) if isinstance(made, ast.Call) and len(made.args) == 1 else None
                if maker and isinstance(maker.node, FUNCTIONS) and any(map(warns, maker.node.body)):
                    names = table.strings if (table := bound.get(dotted(listed))) else strings_in(listed)
                    yield from ((name, offered_through(api, maker, name)) for name in sorted(names))


def _from_tables(api: Api, scope: ApiObject) -> list[tuple[str, ApiObject | None]]:
    hook = scope.members.get("__getattr__")
    tables = [each for each in scope.members.values() if hook or RETIRING.search(each.name)]
    nodes = [each.node for each in tables if each.node and (each is hook or each.kind is Kind.ATTRIBUTE)]
    if scope.kind is Kind.MODULE and isinstance(scope.node, ast.Module):
        assignments = (each for each in scope.node.body if isinstance(each, ast.Assign))
        nodes += [each for each in assignments if RETIRING.search(last_name(each.targets[0]))]
    if not any(map(mentions_deprecation, nodes)):
        return []
    beside = hook or ApiObject(f"{scope.path}.__getattr__", Kind.ATTRIBUTE, scope.module)
    answers = [answer for node in nodes for answer in _answers(node)]
    targets = [(name, _target(api, beside, answer)) for name, answer in answers]
    if hook and hook.node and mentions_deprecation(hook.node):
        targets += _prefixed(api, hook, hook.node)
        unanswered = scope.exports - {name for name, _ in answers}
        targets += [(name, offered_through(api, hook, name)) for name in sorted(unanswered)]
    return targets


def _answers(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    for part in ast.walk(node):
        match part:
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str):
                        yield key.value, value
            case ast.If(ast.Compare(_, [ast.Eq()], [ast.Constant(str(name))]), [*_, ast.Return(ast.expr() as value)]):
                if dotted(value):
                    yield name, value


def _target(api: Api, beside: ApiObject, answer: ast.expr) -> ApiObject | None:
    parts = answer.args if isinstance(answer, ast.Call) else answer.elts if isinstance(answer, ast.Tuple) else [answer]
    for part in parts:
        found = named_by(api, part, beside)
        if not found and isinstance(part, ast.Constant) and isinstance(part.value, str):
            found = offered_through(api, beside, part.value)
        if found and found.kind is not Kind.MODULE:
            return found
    return None


def _prefixed(api: Api, hook: ApiObject, node: ast.AST) -> Iterator[tuple[str, ApiObject | None]]:
    """A table that pairs an enum with the prefix that its members had as constants."""
    for table in (each for each in ast.walk(node) if isinstance(each, ast.Dict)):
        for row in zip(table.keys, table.values, strict=True):
            for named, prefix in (row, row[::-1]):
                owner = api.evaluate(named, hook)
                if owner and api.is_enum(owner) and isinstance(prefix, ast.Constant) and str(prefix.value)[-1:] == "_":
                    yield from ((f"{prefix.value!s}{name}", member) for name, member in owner.members.items())

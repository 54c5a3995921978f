"""What a receiver is made from, by the names in its own file. It stands in for a type where ty knows none."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ... import _dotted as dotted
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.meanings import Meaning, paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders, given_values, items_of, own_members

_DEEPEST = 12
_MOST_HOPS = 3
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", ast.Div: "/"}
_RELABEL = ("groupby", "reindex", "set_index")  # the result is labelled by the argument, or by the column of that name


def class_made(model: Model, value: Node, depth: int = 0) -> Meaning:
    """The class in `Model(…).fit(x)`, where `fit` returns `self`. A decorator hides that from ty."""
    if len(values := assigned_values(model, value)) == 1 and depth < _MOST_HOPS:
        return class_made(model, values[0], depth + 1)
    if isinstance(value.syntax, ast.BinOp) and isinstance(value.syntax.op, ast.Mult | ast.MatMult):
        return class_made(model, value.down(value.syntax.left), depth)
    if not isinstance(value.syntax, ast.Call):
        return None
    function = value.down(value.syntax.func)
    if (named := model.classes.named_class(function)) or not isinstance(function.syntax, ast.Attribute):
        return named
    made = class_made(model, function.down(function.syntax.value), depth)
    return made if made and _returns_self(model, made, function.syntax.attr) else None


def has_other_factor(model: Model, value: Node, depth: int = 0) -> bool:
    """Whether a product may owe its class to the right operand, as that of a sparse and a dense matrix does."""
    if len(values := assigned_values(model, value)) == 1 and depth < _MOST_HOPS:
        return has_other_factor(model, values[0], depth + 1)
    if not isinstance(value.syntax, ast.BinOp):
        return False
    left, right = value.children((value.syntax.left, value.syntax.right))
    is_alike = isinstance(right.syntax, ast.Constant) or class_made(model, right) == class_made(model, left)
    return not is_alike or any(has_other_factor(model, each, depth) for each in (left, right))


def _returns_self(model: Model, made: Meaning, name: str, depth: int = 0) -> bool:
    owners = (each.definition for each in model.classes.lineage(made) if each.definition)
    for method in (method for owner in owners for method in owner.node.bindings(name)):
        match list(method.find((ast.Return,), FUNCTIONS))[-1:]:
            case [Node(syntax=ast.Return(ast.Name("self")))]:
                return True
            case [Node(syntax=ast.Return(ast.Call(ast.Attribute(ast.Name("self"), other))))] if depth < _MOST_HOPS:
                return _returns_self(model, made, other, depth + 1)
    return False


def maker_of(model: Model, value: Node | None, depth: int = 0) -> Node | None:
    """The call of a class, or of a library's function, that made an object."""
    if not value or depth > _DEEPEST:
        return None
    stores = [each.up() for each in own_members(model, value)]
    stored = [it for each in stores for it in each.children([getattr(each.syntax, "value", None)])]
    if len(values := assigned_values(model, value) or (stored if len(stores) == 1 else [])) == 1:
        return maker_of(model, values[0], depth + 1)
    if not isinstance(value.syntax, ast.Call):
        return None
    function = value.down(value.syntax.func)
    if model.classes.named_class(function) or paths(model.resolver.meanings(function)):
        return value
    is_chained = isinstance(function.syntax, ast.Attribute) and class_made(model, value)
    return maker_of(model, function.down(vars(function.syntax)["value"]), depth + 1) if is_chained else None


def ends_in(model: Model, value: Node, words: Sequence[str], kept_by: Sequence[str] = (), depth: int = 0) -> bool:
    """Whether the last name of an expression, or of all that sets its variable, is one of these."""
    if not words or depth > _DEEPEST:
        return False
    if _is_tested_by(value, words):
        return True
    if not (parts := assigned_values(model, value)):
        if any(name in words for name in (*_last_names(value.syntax), *_called_paths(model, value))):
            return True
        parts = list(_operands(model, value, kept_by)) if kept_by else []
    return bool(parts) and all(ends_in(model, each, words, kept_by, depth + 1) for each in parts)


def _last_names(syntax: ast.AST) -> list[str]:
    """`.name` is an attribute that is not called. Those of `self` are the project's own."""
    if isinstance(syntax, ast.Attribute) and last_word(syntax.value) != "self":
        return [syntax.attr, f".{syntax.attr}"]
    return [last_word(syntax.func if isinstance(syntax, ast.Call) else syntax)]


def _called_paths(model: Model, value: Node) -> list[str]:
    is_call = isinstance(value.syntax, ast.Call)
    return [*paths(model.resolver.meanings(value.down(vars(value.syntax)["func"])))] if is_call else []


def _operands(model: Model, value: Node, kept_by: Sequence[str]) -> Iterator[Node]:
    """For `name()`, the arguments count too."""
    match value.syntax:
        case ast.BinOp(left, operator, right) if _OPERATORS.get(type(operator)) in kept_by:
            yield from value.children(each for each in (left, right) if not isinstance(each, ast.Constant))
        case ast.Subscript(holder) if "[]" in kept_by:
            yield value.down(holder)
        case ast.Attribute(holder, name) if name in kept_by:
            yield value.down(holder)
        case ast.Call(ast.Attribute(holder, name) as method, arguments) if name in kept_by or f"{name}()" in kept_by:
            yield from (value.down(method, holder), *value.children(() if name in kept_by else arguments))
        case ast.Name():
            yield from (
                it for each in binders(model, value) if isinstance(each.syntax, ast.arg) for it in given_values(each)
            )


def _is_tested_by(value: Node, words: Sequence[str]) -> bool:
    """As in `x.A if issparse(x) else x`."""
    for holder, part in pairwise(value.trail):
        match holder:
            case ast.If(ast.Call(test, [tested]), body) | ast.IfExp(ast.Call(test, [tested]), body):
                if last_name(test) in words and part in (body if isinstance(body, list) else [body]):
                    return ast.unparse(tested) == ast.unparse(value.syntax)
    return False


def is_spared(model: Model, member: Node, unless: Sequence[str]) -> bool:
    """Whether an entry's `unless` holds for the receiver of an attribute."""
    path = member.program.path
    if not isinstance(member.syntax, ast.Attribute) or not any(
        model.index.holds(path, it.strip(".()")) for it in unless
    ):
        return False
    return is_made_with(model, member.down(member.syntax.value), unless)


def is_made_with(model: Model, value: Node, words: Sequence[str], depth: int = 0) -> bool:
    """Goes back along a chain of calls, to the first name that `words` has with or without `not`."""

    def holds(part: Node) -> bool:
        return depth < _DEEPEST and is_made_with(model, part, words, depth + 1)

    def gives(part: Node) -> bool:
        """What is built from `.name` or `name()` is not that itself."""
        return depth < _DEEPEST and is_made_with(model, part, [it for it in words if it == it.strip(".()")], depth + 1)

    classes = (dotted.last(dotted.parent(path)) for path in _called_paths(model, value))  # as in `Index.from_breaks()`
    for name in (*_last_names(value.syntax), *classes):
        if isinstance(value.syntax, ast.Call) and f"{name}()" in words:
            return True
        if name in words or f"not {name}" in words:
            return name in words
    match value.syntax:
        case ast.Call(function, arguments, keywords) if last_word(function) in _RELABEL or _called_paths(model, value):
            given = [*value.children(arguments), *(value.down(each, each.value) for each in keywords)]
            return any(gives(_stored_under(each, getattr(each.syntax, "value", None)) or each) for each in given)
        case ast.Call(ast.Attribute(holder) as method):
            return holds(value.down(method, holder))
        case ast.Attribute(holder, label) | ast.Subscript(holder, ast.Constant(label)):
            stored = _stored_under(value, label, value.program.text(holder))
            return gives(stored) if stored else holds(value.down(holder))
        case ast.Subscript(holder):
            return holds(value.down(holder))
        case ast.List() | ast.Tuple() | ast.ListComp():
            return any(map(holds, items_of(value)))
        case ast.Name(name):
            targets = binders(model, value)
            looped = [it for each in targets for it in each.up().children([getattr(each.parent, "iter", None)])]
            made = assigned_values(model, value) or (looped if len(looped) == len(targets) else [])
            index = _stored_under(value, "index", name)
            if index and all(each.span < index.span for each in made) and gives(index):
                return True
            return bool(made) and all(map(holds, made))
    return False


def _stored_under(place: Node, label: object, holder: str = "") -> Node | None:
    """The last value that the file keeps under a key, or as that attribute of `holder`, before a place."""
    found, program = [], place.program
    for site in program.sites(label) if isinstance(label, str) and label.isidentifier() else ():
        match site.syntax, site.parent, site.trail[-3:-2]:
            case ast.Constant(key), ast.Subscript(ctx=ast.Store()), [ast.Assign(value=value)] if key == label:
                found.append(site.up().up().down(value))
            case ast.Constant(key), ast.Dict(keys, values), _ if key == label and site.syntax in keys:
                found.append(site.up().down(values[keys.index(site.syntax)]))
            case ast.keyword(_, value), ast.Call(ast.Attribute(_, "assign")), _:
                found.append(site.down(value))
            case ast.Attribute(owner, _, ast.Store()), ast.Assign(value=value), _ if program.text(owner) == holder:
                found.append(site.up().down(value))
    return next((each for each in reversed(found) if each.span[1] <= place.span[0]), None)

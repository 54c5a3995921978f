"""The builtin type that an expression plainly gives, without asking ty."""

from __future__ import annotations

import ast
import re

from ... import _dotted as dotted
from ..._semantics.annotations import last_word
from ..._semantics.meanings import Definition, paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders

_DISPLAYS = {
    "list": (ast.List, ast.ListComp),
    "tuple": (ast.Tuple,),
    "dict": (ast.Dict, ast.DictComp),
    "str": (ast.JoinedStr,),
    "int": (),
    "float": (),
    "set": (ast.Set, ast.SetComp),
    "generator": (ast.GeneratorExp,),
    "class": (),
}
_RESULTS = {"sorted": "list", "filter": "generator", "map": "generator", "zip": "generator"}
_GIVE_FLOATS = {"math.sqrt", *(f"numpy.{name}" for name in ("ceil", "floor", "log2", "log10", "rint", "sqrt"))}
_ROUND = {"numpy.around", "numpy.round"}  # unlike the builtin, they keep a float
_CLASS_NAME = re.compile(r"[A-Z]\w*[a-z]")
_DEEPEST = 4


def is_a(model: Model, value: Node, kind: str, depth: int = 0) -> bool:
    """Whether an expression plainly gives a builtin of that type, or a class."""
    match value.syntax:
        case ast.Name() | ast.Attribute() if kind == "class" and _names_a_class(model, value):
            return True
        case ast.Constant(constant):
            return type(constant).__name__ == kind
        case ast.UnaryOp(ast.USub(), number):
            return is_a(model, value.down(number), kind, depth)
        case ast.Slice(lower, upper) if kind == "int" and (lower or upper):
            return all(is_a(model, end, kind, depth) for end in value.children((lower, upper)))
        case ast.List([_, *_] as items) if kind == "int":
            return all(is_a(model, item, kind, depth) for item in value.children(items))
        case ast.Call(ast.Name(name)):
            return _RESULTS.get(name, name) == kind and not _is_own(model, value, name)
        case ast.Call(ast.Attribute() as function, arguments) if kind == "float":
            called = paths(model.resolver.meanings(value.down(function)))
            rounded = value.children(() if _ROUND.isdisjoint(called) else arguments[:1])
            return not _GIVE_FLOATS.isdisjoint(called) or any(is_a(model, each, kind, depth) for each in rounded)
        case ast.Call(ast.Attribute(holder, "split" | "tolist" | "to_list")) if kind == "list":
            return last_word(holder) != "str"  # an accessor that splits each item
        case ast.Call(ast.Attribute(text, "format" | "join" | "strip") as method) if kind == "str":
            return is_a(model, value.down(method, text), kind, depth)
        case ast.BinOp(left, operator, right) if kind == "float":
            sides = value.children((left, right))
            return isinstance(operator, ast.Div) or any(is_a(model, each, kind, depth) for each in sides)
        case ast.BinOp(left, ast.Sub() | ast.BitAnd() | ast.BitOr()) if kind == "set":
            return is_a(model, value.down(left), kind, depth)
        case ast.BinOp(left, ast.Add() | ast.Mod()) | ast.BinOp(ast.List() as left, ast.Mult()):
            return is_a(model, value.down(left), kind, depth)
        case ast.Name(name) if kind == "dict" and _collects_keywords(model, value, name):
            return True
        case ast.Name() if depth < _DEEPEST:
            values = assigned_values(model, value)
            if kind == "int" and not values:
                return _counts_a_loop(model, value)
            if kind == "set" and not values:
                return _is_grown_as_set(model, value, depth)
            return bool(values) and all(is_a(model, each, kind, depth + 1) for each in values)
    return isinstance(value.syntax, _DISPLAYS[kind])


def _counts_a_loop(model: Model, variable: Node) -> bool:
    loops = [getattr(each.parent, "iter", None) for each in binders(model, variable)]
    return bool(loops) and all(isinstance(each, ast.Call) and last_word(each.func) == "range" for each in loops)


def _is_grown_as_set(model: Model, variable: Node, depth: int) -> bool:
    """As in `names |= {"a"}`."""
    changes = [each.up() for each in binders(model, variable)]
    values = [it for each in changes for it in each.children([getattr(each.syntax, "value", None)])]
    return 0 < len(values) == len(changes) and all(is_a(model, each, "set", depth + 1) for each in values)


def _names_a_class(model: Model, value: Node) -> bool:
    """Of a library that is not installed, only the spelling shows it."""
    unseen = [it for it in paths(model.resolver.meanings(value)) if not model.layout.is_installed(dotted.top(it))]
    return bool(model.classes.named_class(value)) or any(_CLASS_NAME.match(dotted.last(it)) for it in unseen)


def _is_own(model: Model, place: Node, name: str) -> bool:
    return any(isinstance(each, Definition) for each in model.resolver.named(place, name))


def _collects_keywords(model: Model, variable: Node, name: str) -> bool:
    found = model.resolver.lookup(variable, name).bindings
    return bool(found) and all(getattr(each.trail[-2], "kwarg", None) is each.syntax for _, each in found)

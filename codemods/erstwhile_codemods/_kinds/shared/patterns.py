"""The tests of a `when` that go by text: how an argument is made, and what becomes of a result."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase

from erstwhile._forms import EXCEPT

from ..._semantics.annotations import last_word
from ..._semantics.destinations import readers
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values, binders, own_members, values_of


def matches(text: str, patterns: str) -> bool:
    wanted, _, refused = patterns.partition(EXCEPT)
    is_wanted = any(fnmatchcase(text, each) for each in wanted.replace("[", "[[]").split(" | "))
    return is_wanted and not (refused and matches(text, refused))


def is_like(model: Model, value: Node, patterns: str) -> bool:
    """By the text of an expression, or of all that sets its variable."""
    return all(matches(text, patterns) for text in _texts(model, value))


def is_unlike(model: Model, value: Node, patterns: str) -> bool:
    """What a class of the project stores in an attribute counts against it too."""
    stored = (it for each in own_members(model, value) for it in values_of(model, each))
    return not any(is_like(model, each, patterns) for each in (value, *stored))


def _texts(model: Model, value: Node, *, is_item: bool = False) -> list[str]:
    """A loop's variable reads `for … in …`, and a list that starts empty as one of what is appended to it."""
    if not (values := assigned_values(model, value)):
        targets = binders(model, value)
        looped = [] if is_item else [text for each in targets for text in _items_looped(model, each)]
        return looped or [_loop_of(each) or value.text for each in targets] or [ast.unparse(value.syntax)]
    texts = [ast.unparse(each.syntax) for each in values]
    items = _appended(model, value) if texts == ["[]"] and not is_item else ()
    return [f"[{text}]" for each in items for text in _texts(model, each, is_item=True)] or texts


def _items_looped(model: Model, target: Node) -> list[str]:
    """For the variable of a loop over a list that is made by appending."""
    looped = target.up().children([getattr(target.parent, "iter", None)])
    lists = (each for each in looped if [it.text for it in assigned_values(model, each)] == ["[]"])
    return [text for each in lists for item in _appended(model, each) for text in _texts(model, item, is_item=True)]


def _loop_of(target: Node) -> str:
    while isinstance(target.parent, ast.Tuple | ast.List):
        target = target.up()
    if isinstance(loop := target.parent, ast.For | ast.comprehension):
        return f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}"
    return ""


def _appended(model: Model, variable: Node) -> Iterator[Node]:
    for each in (it for target in binders(model, variable) for it in readers(model, target)):
        match each.trail[-3:-1]:
            case [ast.Call(function, [item]), ast.Attribute(_, "append") as method] if function is method:
                yield each.up().up().down(item)


def is_used_like(model: Model, call: Node, patterns: str) -> bool:
    """Patterns that start with `*` also fit what is done with a variable that keeps the result."""
    wanted, _, refused = patterns.partition(EXCEPT)
    kept = [it for read, text in _kept(model, call) for it in _as_used(model, read, text)] if wanted[0] == "*" else []
    is_wanted = any(matches(each, wanted) for each in (*_as_used(model, call), *kept))
    return is_wanted and not any(matches(each, refused) for each in kept)


def _kept(model: Model, call: Node) -> list[tuple[Node, str]]:
    """The reads of the variables, or the attribute of `self`, that get a result, or one item of it."""
    match call.parent:
        case ast.withitem() if isinstance(call.up().parent, ast.AsyncWith):
            return []  # the result is another library's, or of another class
        case ast.Assign([ast.Name() as variable]) | ast.withitem(_, ast.Name() as variable):
            return [(each, "f()") for each in readers(model, call.up().down(variable))]
        case ast.Assign([ast.Attribute(ast.Name("self"), name)]):
            mentions = (each for each in call.program.sites(name) if isinstance(each.syntax, ast.Attribute))
            return [(each, "f()") for each in mentions if isinstance(vars(each.syntax)["ctx"], ast.Load)]
        case ast.Assign([ast.Tuple(parts) as whole]) if all(isinstance(each, ast.Name) for each in parts):
            targets = enumerate(call.up().down(whole).children(parts))
            return [(each, f"f()[{place}]") for place, target in targets for each in readers(model, target)]
    return []


def _as_used(model: Model, node: Node, text: str = "f()") -> list[str]:
    """As in `f().rows[0]` or `_, _ = g(f())`. A call is also spelt with its name and what it is given first."""
    match node.parent:
        case ast.Attribute(_, name):
            return _as_used(model, node.up(), f"{text}.{name}")
        case ast.Subscript(holder, key) if holder is node.syntax:
            return _as_used(model, node.up(), f"{text}[{ast.unparse(key)}]")
        case ast.Call(taker, [first, *others], keywords) if first is node.syntax:
            onward = [text] if others or keywords else _as_used(model, node.up(), f"g({text})")
            return [*onward, f"{'.' * isinstance(taker, ast.Attribute)}{last_word(taker)}({text})"]
        case ast.Expr():
            return [text, f"{text};"]
        case ast.BinOp(left, ast.Pow()) if left is node.syntax:
            return [text, f"{text} ** _"]
        case ast.Call(method, [first, *_]) if method is node.syntax:
            return [text, *(f"{text}({each})" for each in _texts(model, node.up().down(first)))]
        case ast.Assign([ast.Tuple(parts) | ast.List(parts)]) if not any(isinstance(it, ast.Starred) for it in parts):
            return [f"{', '.join('_' * len(parts))} = {text}"]
    return [text]

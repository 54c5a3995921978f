"""Where a value goes, by the variables and displays of its own file. `value_flow.py` goes the other way."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from .bindings import FUNCTIONS
from .classes import enclosing_class
from .model import Model
from .program import Node
from .references import assigned_names, whole_value
from .value_flow import binders

_DEEPEST = 6  # variables
# Another type, such as a `Literal` or a `TypedDict`, may spell the value too.
_PLAIN_TYPE = re.compile(
    r"(?i)(?:\W|typing|any|bool|dict|final|float|int|list|mapping|none|object|optional|str|tuple)+"
)
_SEE_VARIABLES = ("eval", "exec", "globals", "locals", "vars")


class Slot(NamedTuple):
    """The place of a value in a sequence or a mapping."""

    at: object  # the index or key, or None if that is not known
    in_mapping: bool = False
    is_key: bool = False


class Destination(NamedTuple):
    place: Node
    within: tuple[Slot, ...]  # the containers around the value there, innermost first


def destinations(model: Model, value: Node, is_end: Callable[[Node], bool] = lambda _: False) -> list[Destination]:
    """The expressions at which a value, or a container of it, is used for more than to hand it on unchanged.

    A key is given as its string or keyword.
    """
    found, pending = [], [(Destination(value, ()), 0)]
    for here, depth in pending:
        syntax = here.place.syntax
        is_stored = isinstance(syntax, ast.arg) or isinstance(getattr(syntax, "ctx", None), ast.Store)
        onward = None if depth > _DEEPEST or is_end(here.place) else (_reads if is_stored else _step)(model, *here)
        found += [here] if onward is None else []
        pending += ((each, depth + is_stored) for each in onward or ())
    return found


def readers(model: Model, variable: Node) -> list[Node]:
    """The places that may read what is bound at a target, or at a parameter."""
    name = getattr(variable.syntax, "id", None) or getattr(variable.syntax, "arg", "")
    facts, key = variable.program.facts, (readers, name)
    if key not in facts:  # a script may bind one name a thousand times
        found: dict[ast.AST, list[Node]] = {}
        for read in variable.program.names(name):
            for target in binders(model, read) if isinstance(vars(read.syntax)["ctx"], ast.Load) else ():
                found.setdefault(target.syntax, []).append(read)
        facts[key] = found
    return [*facts[key].get(variable.syntax, ())]


def readers_with(model: Model, variable: Node, test: Callable[[Node], bool]) -> list[Node]:
    """Those reads of the same value that pass a test. Each of a variable's many reads may ask for them."""
    found = []
    for target in binders(model, variable):
        facts, key = target.program.facts, (test, target.syntax)
        if key not in facts:
            facts[key] = list(filter(test, readers(model, target)))
        found += facts[key]
    return found


def results_of(call: Node) -> list[Node]:
    """A call, and the reads of the variable or attribute that it is assigned to."""
    value, found = whole_value(call), [whole_value(call)]
    for name in assigned_names(call):
        found += call.program.names(name, (call.enclosing(*FUNCTIONS) or call.program.top).syntax)
    for target in getattr(value.parent, "targets", ()):
        if isinstance(target, ast.Attribute):
            found += [each for each in call.program.sites(target.attr) if isinstance(each.syntax, ast.Attribute)]
    return found


def _step(model: Model, value: Node, within: tuple[Slot, ...]) -> list[Destination] | None:
    """None where the value is used, and nothing where it is passed over."""
    holder, syntax = value.up(), value.syntax
    match holder.syntax:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            is_counted = not any(isinstance(each, ast.Starred) for each in items)
            return [Destination(holder, (*within, Slot(items.index(syntax) if is_counted else None)))]  # type: ignore[arg-type]
        case ast.Dict() | ast.Call(ast.Name("dict")):
            return _into_mapping(holder, syntax, within)
        case ast.keyword() if isinstance(call := holder.parent, ast.Call) and getattr(call.func, "id", "") == "dict":
            return _into_mapping(holder.up(), syntax, within)
        case ast.IfExp(_, first, last) if syntax in (first, last):
            return [Destination(holder, within)]
        case ast.BoolOp(_, [*_, last]) if syntax is last:
            return [Destination(holder, within)]
        case ast.Assign([ast.Name() | ast.Tuple() as target]):
            return _unpacked(holder.down(target), within)
        case ast.AnnAssign(ast.Name() as target, annotation) if _PLAIN_TYPE.fullmatch(value.program.text(annotation)):
            return [Destination(holder.down(target), within)]
        case ast.arguments(first, named, _, keywords, keyword_defaults, _, defaults):
            last_first = zip([*first, *named][::-1], defaults[::-1], strict=False)
            pairs = (*last_first, *zip(keywords, keyword_defaults, strict=True))
            return [Destination(holder.down(name), within) for name, default in pairs if default is syntax] or None
        case ast.Assign([ast.Subscript(ast.Name() as mapping, key) as target]):
            return _stored(model, holder.down(target, mapping), (*within, Slot(_constant(key), in_mapping=True)))
        case ast.Subscript(ast.Name() as mapping, key, ast.Store()) if key is syntax:
            return _stored(model, holder.down(mapping), (*within, Slot(_constant(key), in_mapping=True, is_key=True)))
        case ast.Subscript(container, key) if container is syntax and within:
            return _item(holder, key, within)
        case ast.For(target, looped) | ast.comprehension(target, looped) if looped is syntax and within:
            return None if within[-1].in_mapping else _unpacked(holder.down(target), within[:-1])
    return None


def _unpacked(target: Node, within: tuple[Slot, ...]) -> list[Destination] | None:
    match target.syntax, within:
        case ast.Name(), _:
            return [Destination(target, within)]
        case ast.Tuple(parts), [*_, Slot(int(at), False)] if parts[at:]:
            is_counted = not any(isinstance(each, ast.Starred) for each in parts)
            return _unpacked(target.down(parts[at]), within[:-1]) if is_counted else None
    return None


def _into_mapping(mapping: Node, syntax: ast.AST, within: tuple[Slot, ...]) -> list[Destination] | None:
    """A key that is copied, or merged with other mappings, may take the place of a namesake or give way to it."""
    entries: list[tuple[ast.AST | None, ast.AST]]
    if isinstance(display := mapping.syntax, ast.Dict):
        entries = list(zip(display.keys, display.values, strict=True))
    else:
        entries = [(None, each) for each in vars(display)["args"]]
        entries += ((each if each.arg else None, each.value) for each in vars(display)["keywords"])
    for key, item in entries:
        if key and syntax in (key, item):
            within = (*within, Slot(_constant(key), in_mapping=True, is_key=syntax is key))
    is_merged = any(not key for key, _ in entries)
    return None if not within or (is_merged and within[-1].is_key) else [Destination(mapping, within)]


def _item(item: Node, key: ast.expr, within: tuple[Slot, ...]) -> list[Destination] | None:
    slot, at, context = within[-1], _constant(key), vars(item.syntax)["ctx"]
    is_replaced = isinstance(context, ast.Store) and not isinstance(item.parent, ast.AugAssign)
    if None not in (at, slot.at) and not isinstance(context, ast.Del) and (is_replaced or at != slot.at):
        return []
    if slot.is_key or isinstance(key, ast.Slice) or not isinstance(context, ast.Load):
        return None
    return [Destination(item, within[:-1])]


def _constant(key: ast.AST) -> object:
    return key.value if isinstance(key, ast.Constant) else getattr(key, "arg", None)


def _stored(model: Model, mapping: Node, within: tuple[Slot, ...]) -> list[Destination] | None:
    """Only a mapping that is made on the spot has no other name."""
    found = [Destination(each, within) for each in binders(model, mapping)]
    for target, _ in found:
        if target.program is not mapping.program or not isinstance(target.parent, ast.Assign | ast.AnnAssign):
            return None
        made = target.parent.value
        if not made or not (isinstance(made, ast.Dict) or getattr(getattr(made, "func", None), "id", "") == "dict"):
            return None
        if not _into_mapping(target.up().down(made), target.syntax, within):
            return None
    return found or None


def _reads(model: Model, target: Node, within: tuple[Slot, ...]) -> list[Destination] | None:
    """None if something may read the variable without spelling it here."""
    program, name = target.program, getattr(target.syntax, "arg", target.text)
    home = target.up().up() if isinstance(target.syntax, ast.arg) else model.resolver.home(target, name) or program.top
    if (isinstance(target.syntax, ast.Name) and enclosing_class(target)) or _sees_variables(home):
        return None
    if home == program.top and (model.offers.is_offered(program, name) or model.offers.is_handed_on(program)):
        return None
    if any(isinstance(each.parent, ast.AugAssign) for each in home.bindings(name)):
        return None
    if any(f"@{name}" in (each.string or "") for each in program.sites(name, home.syntax)):  # in a table's query
        return None
    return [Destination(each, within) for each in readers(model, target)]


def _sees_variables(scope: Node) -> bool:
    """`vars(options)` sees none."""
    names = (each for word in _SEE_VARIABLES for each in scope.program.names(word, scope.syntax))
    return any(each.text != "vars" or not getattr(each.parent, "args", ()) for each in names)

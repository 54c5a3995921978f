"""String arguments that were renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from .._findings import Code
from .._prefilter.words import longest_word
from .._rules.rulebook import Route
from .._semantics.annotations import last_word
from .._semantics.bindings import FUNCTIONS, parameters
from .._semantics.program import Node, Site
from .._uses import Obstacle, Use
from .shared.callees import Callee, Reach
from .shared.scan import Scan, respelt_string, use_at
from .shared.version_checks import is_fallback

_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)


def uses(scan: Scan, site: Site, route: Route) -> Iterator[Use]:
    if site.string != route.old or is_fallback(site, longest_word(route.new), lambda other: other.string == route.new):
        return
    if found := _received(scan, site, route):
        call, reach = found
        use = use_at(site, route, reach.obstacle or (respelt_string(site, route.new) if route.is_plain else ()))
        yield reach.receiver.attached_to(replace(use, witness=site.program.position(call.span[1])))
        return
    for reader in _readers(scan, site):
        if found := _received(scan, reader, route) or _spread_into(scan, reader, route):
            reason = "the string may reach the call through a variable"
            yield found[1].receiver.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))


def _is_dict_item(value: Node) -> bool:
    return isinstance(value.parent, ast.keyword) and last_word(getattr(value.trail[-3], "func", None)) == "dict"


def _received(scan: Scan, value: Node, route: Route) -> tuple[Node, Reach] | None:
    """The call that gets this value for the rule's parameter."""
    entry, model = route.rules[0].entry, scan.model
    while isinstance(value.parent, ast.BoolOp) or (
        isinstance(value.parent, ast.IfExp) and value.syntax is not value.parent.test
    ):
        value = value.up()
    callee = Callee(model, entry.of, entry.parameter, entry.parameter)
    if isinstance(keyword := value.parent, ast.keyword) and isinstance(value.trail[-3], ast.Call):
        earlier = (rule for rule in model.rulebook.keywords.get(keyword.arg or "", ()) if rule.entry.of == entry.of)
        is_named = entry.parameter in (keyword.arg, *(model.rulebook.word_route(rule).new for rule in earlier))
        reach = callee.reached_by(value.up().up()) if is_named else None
        return (value.up().up(), reach) if reach else None
    if not isinstance(call := value.parent, ast.Call) or entry.position is None or value.syntax is call.func:
        return None
    if not (reach := callee.reached_by(value.up())):
        return None
    before = call.args[: [id(argument) for argument in call.args].index(id(value.syntax))]
    if reach.shift is None or any(isinstance(argument, ast.Starred) for argument in before):
        return value.up(), replace(
            reach, obstacle=Obstacle(Code.PASSED_AS_DATA, "its position in the call is not known")
        )
    return (value.up(), reach) if len(before) - reach.shift == entry.position else None


def _spread_into(scan: Scan, mapping: Node, route: Route) -> tuple[Node, Reach] | None:
    if not isinstance(mapping.parent, ast.keyword) or mapping.parent.arg or not isinstance(mapping.trail[-3], ast.Call):
        return None
    entry, call = route.rules[0].entry, mapping.up().up()
    reach = Callee(scan.model, entry.of, entry.parameter, entry.parameter).reached_by(call)
    return (call, reach) if reach else None


def _readers(scan: Scan, site: Site) -> Iterator[Node]:
    """The places that read a variable, attribute or parameter which is given the string or a collection with it."""
    value: Node = site
    while isinstance(value.parent, (*_CONTAINERS, ast.IfExp)) or _is_dict_item(value):
        value = value.up().up() if _is_dict_item(value) else value.up()
    holder = value.up().up() if isinstance(value.parent, ast.keyword) else value.up()
    yield value
    match holder.syntax:
        case ast.Call(function):
            named = site.program.sites(last_word(function)) if last_word(function) else []
            for definition in (each.syntax for each in named if isinstance(each.syntax, FUNCTIONS)):
                for parameter in parameters(definition.args):
                    reads = site.program.sites(parameter.arg)
                    yield from (
                        each for each in reads if definition in each.trail and isinstance(each.syntax, ast.Name)
                    )
            return
        case ast.Assign(targets):
            stored = [each.value if isinstance(each, ast.Subscript) else each for each in targets]
            for name in filter(None, map(last_word, stored)):
                is_item = any(isinstance(each, ast.Subscript) for each in targets)
                yield from (
                    each for each in site.program.sites(name) if is_item or isinstance(each.syntax, ast.Attribute)
                )
            names = [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.AnnAssign(ast.Name(name)) | ast.For(ast.Name(name)) | ast.comprehension(ast.Name(name)):
            names = [name]
        case ast.arguments(args=positional, kwonlyargs=named):
            names = [parameter.arg for parameter in (*positional, *named)]
        case _:
            names = []
    for name in names:
        for reader in site.program.sites(name):
            found = scan.model.resolver.lookup(reader, name).bindings if isinstance(reader.syntax, ast.Name) else ()
            if any(holder.syntax in binding.trail for _, binding in found):
                yield reader.up() if isinstance(reader.parent, ast.Subscript) else reader

"""Calls whose arguments move, and calls or constants that become an expression."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER, Template

from ... import _dotted as dotted
from ..._findings import Code
from ..._rewrite.arguments import Bound, Refused, bind
from ..._rewrite.calls import Filling
from ..._rewrite.precedence import needs_brackets
from ..._rules.rulebook import Route, is_about_arguments
from ..._semantics.meanings import External
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Obstacle, Span, Splice, Use
from . import removal
from .owners import is_super
from .scan import Scan, use_at
from .version_checks import is_fallback

_template = cache(Template.of)
_CLOSES = re.compile(rb"\s*\)")


def new_paths(route: Route) -> list[str]:
    """The paths by which new code is known."""
    if route.last.entry.kind == "removal":
        return []
    if route.last.entry.kind != "call":
        return [route.new if route.is_plain else route.last.entry.new]
    return [] if keeps_function(route) else _paths_in(route.last.entry)[:1]


def keeps_function(route: Route) -> bool:
    """Whether only the arguments change, so that the name itself is not old."""
    return len(route.rules) == 1 and is_about_arguments(route.last.entry)


def moved_arguments(scan: Scan, site: Site) -> Iterator[Use]:
    """A call in the old form, of a function that keeps its name."""
    rulebook = scan.model.rulebook
    if rulebook.signatures and getattr(site.parent, "func", None) is site.syntax:
        meanings = scan.model.resolver.meanings(site)
        routes = {isinstance(each, External) and rulebook.signature_route(each.path) for each in meanings}
        if (route := next(filter(None, routes), None)) and (found := use(scan, site, route)):
            doubt = Obstacle(Code.DOUBTFUL_RECEIVER, "this may also call something else")
            yield found if len(routes) == 1 else use_at(site, route, doubt)


def use(scan: Scan, site: Site, route: Route, origin: str = "") -> Use | None:
    """`site` is the old name. None if its call already has the new form."""
    template = _template(route.last.entry)
    is_called = isinstance(site.parent, ast.Call) and site.parent.func is site.syntax
    whole = site.up() if template.signature and is_called else site
    try:
        bound = _bound(scan, site, whole, template, is_method=bool(route.last.entry.of))
    except Refused as refusal:
        return use_at(site, route, refusal.obstacle)
    if not bound:
        reason = "the arguments do not fit the old signature" if is_called else "it is not called here"
        return None if keeps_function(route) else use_at(site, route, Obstacle(Code.NO_REWRITE, reason))
    if route.last.entry.kind == "removal":
        return removal.use(site, route)
    if keeps_function(route) and _has_newer_call_beside(site):
        return None
    filling = Filling(scan, site, whole, bound, origin, route.new if keeps_function(route) else "")
    try:
        parts = filling.parts(template)
    except Refused as refusal:
        return use_at(site, route, refusal.obstacle)
    if needs_brackets(filling.top, whole.parent, whole.syntax) and not template.target and not _is_bracketed(whole):
        parts = ("(", *parts, ")")
    if site.program.code[whole.span[1] : whole.span[1] + 1].isalpha():
        parts = (*parts, " ")  # as in `f(a)if`
    found = use_at(site, route, (Splice(site.program.key, *whole.span, parts), *filling.imports))
    caveat = _evaluation_caveat(whole, bound, filling.evaluated) or _comment_caveat(whole, parts)
    return (
        found if found.obstacle or not caveat else replace(found, obstacle=Obstacle(Code.BEHAVES_DIFFERENTLY, caveat))
    )


def _has_newer_call_beside(site: Site) -> bool:
    """A fallback calls the same function with other arguments."""

    def count(each: Node) -> int:
        return len(getattr(each.parent, "args", ())) + len(getattr(each.parent, "keywords", ()))

    return is_fallback(
        site, site.word, lambda other: isinstance(other.parent, ast.Call) and count(other) != count(site)
    )


def _bound(scan: Scan, site: Site, whole: Node, template: Template, *, is_method: bool) -> Bound | None:
    """The arguments by parameter, `self` included. Raises `Refused`."""
    if not template.signature and (
        not isinstance(getattr(site.syntax, "ctx", None), ast.Load) or site.enclosing(ast.pattern)
    ):
        raise Refused("an expression cannot stand here")
    if template.signature and whole is site:
        return None
    if template.target and (not isinstance(whole.parent, ast.Expr) or whole.up().span != whole.span):
        raise Refused("it becomes an assignment, which needs a line of its own")
    call = whole.syntax if isinstance(whole.syntax, ast.Call) else None
    receiver = getattr(site.syntax, "value", None) if is_method else None
    syntaxes = [syntax for part in (template.expression, template.target) if part for syntax in ast.walk(part)]
    mentions = sum(dotted.of_node(syntax) == RECEIVER for syntax in syntaxes)
    if receiver and scan.model.classes.named_class(site.down(receiver)):
        if mentions and not (call and call.args and not isinstance(call.args[0], ast.Starred)):
            raise Refused("the method is taken from its class, and its instance is not plain to see")
        receiver = call.args[0] if call and mentions else None
        call = ast.Call(call.func, call.args[1:], call.keywords) if call and mentions else call
    calls_on_self = sum(
        dotted.parent(dotted.of_node(getattr(syntax, "func", syntax))) == RECEIVER
        for syntax in syntaxes
        if isinstance(syntax, ast.Call)
    )
    if receiver and is_super(receiver) and mentions > calls_on_self:
        raise Refused("`super()` can only be asked for a method")
    bound = bind(template.signature, call) if template.signature and call else Bound({}, {}, {})
    return bound and replace(bound, given={**bound.given, **({RECEIVER: receiver} if receiver else {})})


def _paths_in(entry: Entry) -> list[str]:
    template = _template(entry)
    found = [dotted.of_node(syntax) for syntax in ast.walk(template.target or template.expression)]
    found = [path for path in found if path and dotted.top(path) not in template.parameter_names and path != RECEIVER]
    return [f"builtins.{path}" if hasattr(builtins, path) else path for path in found]


def _is_bracketed(node: Node) -> bool:
    start, end = node.span
    return node.program.code[start - 1 : start] == b"(" and bool(_CLOSES.match(node.program.code, end))


def _evaluation_caveat(whole: Node, bound: Bound, evaluated: list[ast.expr]) -> str:
    """Arguments that may have effects must be evaluated once each, in the order that they had."""
    collected = [a.value if isinstance(a, ast.keyword) else a for each in bound.collected.values() for a in each]
    before = sorted([*bound.given.values(), *collected], key=whole.program.span)
    active = [argument for argument in before if not _is_inert(argument)]
    if any(evaluated.count(argument) != 1 for argument in active):
        return "an argument would not be evaluated exactly once"
    for index, first in enumerate(before):
        for second in before[index + 1 :]:
            if first in evaluated and second in evaluated and _last_index(evaluated, first) > evaluated.index(second):
                if _may_disturb(whole, first, second) or _may_disturb(whole, second, first):
                    return "the arguments would be evaluated in another order"
    return ""


def _last_index(items: list[ast.expr], item: ast.expr) -> int:
    return len(items) - 1 - items[::-1].index(item)


def _is_inert(argument: ast.expr) -> bool:
    if isinstance(argument, ast.UnaryOp):
        return isinstance(argument.operand, ast.Constant)
    return isinstance(argument, ast.Name | ast.Constant)


def _may_disturb(whole: Node, actor: ast.expr, other: ast.expr) -> bool:
    if _is_inert(actor) or (_is_inert(other) and not isinstance(other, ast.Name)):
        return False
    if not isinstance(other, ast.Name):
        return True
    if dotted.of_node(actor):
        return False
    # Only a function's own variable is out of a call's reach.
    scope = enclosing_scopes(whole.trail)[0]
    bindings = whole.program.bindings(scope).get(other.id, [])
    rebinds = any(binding.remote or actor in binding.trail for binding in bindings)
    return len(scope) == 1 or not bindings or rebinds


def _comment_caveat(whole: Node, parts: tuple[str | Span, ...]) -> str:
    start, end = whole.span
    kept = [part for part in parts if not isinstance(part, str)]
    for mark in re.finditer(b"#", whole.program.code[start:end]):
        at = start + mark.start()
        if not any(first <= at < last for first, last in kept):
            return "a comment inside the call would be lost"
    return ""

"""Calls whose arguments move, and calls or constants that become an expression."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from erstwhile._template import RECEIVER, Template

from ... import _dotted as dotted
from ..._errors import FileError
from ..._findings import Code
from ..._prefilter.positions import may_be_code
from ..._rewrite.arguments import Bound, Refused, bind, without_idle_links
from ..._rewrite.precedence import needs_brackets
from ..._rewrite.spelling import Spelling
from ..._rewrite.surroundings import surroundings
from ..._rules.rulebook import Route
from ..._semantics.escapes import Role
from ..._semantics.meanings import External, externals
from ..._semantics.program import Node, Site
from ..._semantics.references import assigned_names
from ..._semantics.scopes import enclosing_scopes
from ..._source.syntax.parse import parse
from ..._uses import Cleared, Obstacle, Outcome, Proposal, Span, Splice, Use
from .callees import Callee
from .conditions import form_of
from .new_paths import fits_old_signature, template_of
from .owners import is_super
from .scan import Scan, suspicion, use_at, without_edits
from .stand_ins import replacements

_CLOSES = re.compile(rb"\s*\)")
_LINE_ENDS = re.compile(rb"[ \t]*\r?\n")
_DECORATES, _NEXT_LINE = re.compile(rb"@[ \t]*\Z"), re.compile(rb"[ \t]*\n\s*")
_NOTHING = "None"
_NEW_FORM = Cleared("the function keeps its name, and this is no call in the old form")


def moved_arguments(scan: Scan, site: Site) -> Outcome | None:
    """For a function that keeps its name, and takes other arguments. None if the site means no such function."""
    model = scan.model
    if not model.rulebook.signatures or not isinstance(getattr(site.syntax, "ctx", None), ast.Load):
        return None
    routes = {
        isinstance(each, External) and model.libraries.signature_route(each) for each in model.resolver.meanings(site)
    }
    if not (route := next(filter(None, routes), None)):
        return None
    if not site.is_called:
        is_hidden = model.escapes.role(site) is Role.PASSED or assigned_names(site)
        if is_hidden and not route.first.ambiguous:
            return suspicion(site, route, Code.PASSED_AS_DATA, "it is used as a value, so its calls cannot be seen")
    found = template_use(scan, site, route)
    if isinstance(found, Use) and found.edits and (targets := replacements(Callee(model, route.old, "", ""))):
        reason = f"what is put in the function's place at {targets[0].place} may expect the old arguments"
        found = replace(found, edits=(), guess=found.edits, obstacle=Obstacle(Code.NO_REWRITE, reason, is_risk=True))
    doubt = Obstacle(Code.DOUBTFUL_RECEIVER, "this may also call something else")
    return found if len(routes) == 1 or isinstance(found, Cleared) else use_at(site, route, doubt)


def calls_elsewhere(scan: Scan, clause: Site, alias: str) -> Iterator[Use]:
    """Another file that takes such a function by this file's alias for it does not spell the old word."""
    model = scan.model
    others = (path for path in model.index.files_with(alias) if path != clause.program.path)
    for site in model.index.sites(alias, may_be_code, (it for it in others if not model.index.holds(it, clause.word))):
        if isinstance(call := site.parent, ast.Call) and call.func is site.syntax:
            for route in filter(None, map(model.libraries.signature_route, externals(model.resolver.meanings(site)))):
                if fits_old_signature(call, route):
                    reason = f"{site.place} calls it as `{alias}`, perhaps with the old arguments"
                    yield suspicion(clause, route, Code.PASSED_AS_DATA, reason)
                    return


def template_use(scan: Scan, site: Site, route: Route, origin: str = "") -> Outcome:
    """`site` is the old name."""
    is_called = isinstance(site.parent, ast.Call) and site.parent.func is site.syntax
    if is_called and route.is_template and (form := form_of(scan.model, route.last.entry.subject, site.up())):
        route = replace(route, rules=(*route.rules[:-1], form))
        if form.hold:
            return use_at(site, route)
    template = template_of(route.last.entry)
    if site.syntax in getattr(site.parent, "decorator_list", ()) and _gives_its_argument(template):
        return use_at(site, route, _without_decorator(site))
    whole = site.up() if template.signature and is_called else site
    try:
        bound = _bound(scan, site, whole, template, is_method=bool(route.last.entry.of))
        if not bound:
            reason = "the arguments do not fit the old signature" if is_called else "it is not called here"
            return _NEW_FORM if route.keeps_function else use_at(site, route, Obstacle(Code.NO_REWRITE, reason))
        if around := template.around and surroundings(template, site):
            whole, bound = around[0], _with_parts(bound, around[1], template)
        if template.target and not _is_statement(whole):
            raise Refused("it becomes an assignment, which needs a line of its own")
        if route.last.entry.new == _NOTHING and isinstance(whole.parent, ast.Expr):
            return _without_statement(scan, site, whole.up(), route, bound)
        return without_edits(site, route) if route.is_removal else _filled(scan, site, whole, route, bound, origin)
    except Refused as refusal:
        return use_at(site, route, refusal.obstacle)


def _gives_its_argument(template: Template) -> bool:
    return [dotted.of_node(template.expression)] == template.parameter_names


def _without_decorator(site: Site) -> Proposal | Obstacle:
    code, (start, end) = site.program.code, site.span
    before, after = _DECORATES.search(code, code.rfind(b"\n", 0, start) + 1, start), _NEXT_LINE.match(code, end)
    if not before or not after:
        return Obstacle(Code.NO_REWRITE, "drop the decorator, whose line holds something else too")
    return (Splice(site.program.key, before.start(), after.end(), ()),)


def _without_statement(scan: Scan, site: Site, statement: Node, route: Route, bound: Bound) -> Use:
    """`pass` stays where the line holds more, or where the rest of the block may go too."""
    code, (start, end) = site.program.code, statement.span
    line = code.rfind(b"\n", 0, start) + 1
    rest = _LINE_ENDS.match(code, end)
    is_deleted = rest and not code[line:start].strip() and not _may_be_emptied(scan, statement)
    span = (line, rest.end()) if rest and is_deleted else (start, end)
    found = use_at(site, route, (Splice(site.program.key, *span, () if is_deleted else ("pass",)),))
    caveat = _evaluation_caveat(statement, bound, []) or _comment_caveat(statement, ())
    return replace(found, obstacle=Obstacle(Code.BEHAVES_DIFFERENTLY, caveat)) if caveat else found


def _may_be_emptied(scan: Scan, statement: Node) -> bool:
    """Whether it is the first of a block in which each statement names something that only has to go."""
    holder = statement.up()
    blocks = (getattr(holder.syntax, field, []) for field in ("body", "orelse", "finalbody"))
    block = next(each for each in blocks if statement.syntax in each)
    if isinstance(holder.syntax, ast.Module) or block[0] is not statement.syntax:
        return False
    words = {dotted.last(rule.entry.old) for rule in scan.model.job.rules if rule.entry.new == _NOTHING}
    return all(any(word in each.text for word in words) for each in holder.children(block))


def _with_parts(bound: Bound, parts: Bound, template: Template) -> Bound:
    """A pattern that takes the receiver apart leaves no `self`."""
    is_apart = isinstance(template.around[-1], ast.Attribute)
    given = {name: value for name, value in bound.given.items() if not (is_apart and name == RECEIVER)}
    return Bound(given | parts.given, bound.collected | parts.collected, bound.defaults)


def _is_statement(node: Node) -> bool:
    return isinstance(node.syntax, ast.stmt) or (isinstance(node.parent, ast.Expr) and node.up().span == node.span)


def _filled(scan: Scan, site: Site, whole: Node, route: Route, bound: Bound, origin: str) -> Outcome:
    """Raises `Refused`."""
    from ..._rewrite.calls import FillTemplate  # LibCST takes a quarter of a second to load

    def spell(path: str) -> Spelling | Obstacle:
        newest = scan.model.libraries.newest(path)
        return scan.speller.spell(whole, newest, origin, as_name=isinstance(site.syntax, ast.Name))

    template, code = template_of(route.last.entry), site.program.code
    filling = FillTemplate(site, whole, bound, spell, route.new if route.keeps_function else "")
    if route.last.entry.when:
        template = template._replace(expression=without_idle_links(template.expression, bound))
    parts = filling.parts(template)
    written = b"".join(part.encode() if isinstance(part, str) else code[slice(*part)] for part in parts)
    if route.keeps_function and not template.around and _arguments(written) == _arguments(code[slice(*whole.span)]):
        return _NEW_FORM
    top = bound.given.get(getattr(template.expression, "id", ""), template.expression)
    if needs_brackets(top, whole.parent, whole.syntax) and not template.target and not _is_bracketed(whole):
        parts = ("(", *parts, ")")
    if code[whole.span[1] : whole.span[1] + 1].isalpha():
        parts = (*parts, " ")  # as in `f(a)if`
    found = use_at(site, route, (Splice(site.program.key, *whole.span, parts), *filling.imports))
    caveat = _evaluation_caveat(whole, bound, filling.evaluated) or _comment_caveat(whole, parts)
    return replace(found, obstacle=Obstacle(Code.BEHAVES_DIFFERENTLY, caveat)) if caveat else found


def _bound(scan: Scan, site: Site, whole: Node, template: Template, *, is_method: bool) -> Bound | None:
    """The arguments by parameter, `self` included. Raises `Refused`."""
    is_read = template.around or isinstance(getattr(site.syntax, "ctx", None), ast.Load)
    if not template.signature and (not is_read or site.enclosing(ast.pattern)):
        raise Refused("an expression cannot stand here")
    if template.signature and whole is site:
        return None
    call = whole.syntax if isinstance(whole.syntax, ast.Call) else None
    receiver = getattr(site.syntax, "value", None) if is_method else None
    parts = [syntax for part in (template.expression, template.target) if part for syntax in ast.walk(part)]
    mentions = sum(dotted.of_node(syntax) == RECEIVER for syntax in parts)
    if receiver and scan.model.classes.named_class(site.down(receiver)):
        if mentions and not (call and call.args and not isinstance(call.args[0], ast.Starred)):
            raise Refused("the method is taken from its class, and its instance is not plain to see")
        receiver = call.args[0] if call and mentions else None
        call = ast.Call(call.func, call.args[1:], call.keywords) if call and mentions else call
    calls_on_self = sum(
        dotted.parent(dotted.of_node(getattr(syntax, "func", syntax))) == RECEIVER
        for syntax in parts
        if isinstance(syntax, ast.Call)
    )
    if receiver and is_super(receiver) and mentions > calls_on_self:
        raise Refused("`super()` can only be asked for a method")
    bound = bind(template.signature, call) if template.signature and call else Bound({}, {}, {})
    return bound and replace(bound, given={**bound.given, **({RECEIVER: receiver} if receiver else {})})


def _arguments(call: bytes) -> object:
    """Equal for calls that differ only in their layout and the order of their keywords."""
    try:
        syntax = getattr(parse(b"(%b\n)" % call).body[0], "value", None)
    except FileError:
        return call
    if not isinstance(syntax, ast.Call):
        return call
    earlier_calls = sum(isinstance(each, ast.Call) for each in ast.walk(syntax.func))  # `f().g(a)` is not `f(a)`
    return earlier_calls, [*map(ast.dump, syntax.args)], {*map(ast.dump, syntax.keywords)}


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
    code = whole.program.code
    kept = sum(part.count("#") if isinstance(part, str) else code.count(b"#", *part) for part in parts)
    return "a comment inside the call would be lost" if kept < code.count(b"#", *whole.span) else ""

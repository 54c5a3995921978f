"""Old keywords that may reach a function as data, or through something that stands for it. All are for review."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .. import _dotted as dotted
from .._findings import Code
from .._prefilter.words import has_word
from .._rules.rulebook import Route
from .._semantics.annotations import last_word
from .._semantics.bindings import FUNCTIONS, parameters
from .._semantics.classes import enclosing_class
from .._semantics.meanings import paths
from .._semantics.program import Node, Site
from .._uses import Obstacle, Use
from .shared.callees import Callee, Reach
from .shared.owners import Member, Receiver
from .shared.scan import Scan, use_at

_SPREAD = re.compile(rb"[(,](?:\s|#[^\n]*)*+\*\*")
_CHECKS_CALLS = re.compile(r"call|assert_any_(call|await)|assert_(called|awaited)(_once)?_with")
_BUILDS_MAPPINGS = frozenset({"dict", "OrderedDict", "defaultdict", "update", "SimpleNamespace", "Namespace"})


def stand_in_uses(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Use]:
    """A function that a test patches in will get the new keyword too."""
    function, lookups = site.trail[-3], scan.model.lookups
    for word in sorted(scan.model.leads.own(callee.path)):
        for target in site.program.sites(word):
            if target.string and (lookups.is_patched(target) or lookups.attribute(target)):
                patch = target.enclosing(ast.Call)
                if patch and any(
                    it is function or last_word(it) == getattr(function, "name", None) for it in ast.walk(patch.syntax)
                ):
                    yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, f"the function is patched in for `{word}`"))


def may_be_data(scan: Scan, site: Site, call: Node | None) -> bool:
    """A string may be any mapping's key; a keyword is none if a function of this file has it as a parameter."""
    function = getattr(call and call.syntax, "func", None)
    if not call or not isinstance(function, ast.Name):
        return True
    found = [binding.syntax for _, binding in scan.model.resolver.lookup(call, function.id).bindings]
    return not any(
        site.word in (p.arg for p in parameters(syntax.args)) for syntax in found if isinstance(syntax, FUNCTIONS)
    )


def uses_as_data(scan: Scan, loose: list[Site], route: Route, callee: Callee) -> Iterator[Use]:
    for site in loose:
        if _is_expected_of_a_mock(scan, site, callee):
            yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "a mock of the function may be checked for it"))
        elif reach := _handed_over_with(site, callee):
            reason = "the function is passed along with it, and may be called with it"
            yield reach.receiver.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))
        elif isinstance(site.syntax, ast.keyword) and (reach := _stored_in_callee(scan, site, callee)):
            reason = "this may call the function, which the file keeps under that name"
            yield reach.receiver.attached_to(use_at(site, route, Obstacle(Code.DOUBTFUL_RECEIVER, reason)))
        elif site.string and (receiver := _read_by_override(scan, site, callee)):
            reason = "an override looks for it among its keywords"
            yield receiver.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))
    keys = [site for site in loose if site.string or not _calls_library(scan, site)]
    for program in dict.fromkeys(site.program for site in keys):
        line = next(scan.source.document.place(program.key, s.start, s.end).line for s in keys if s.program is program)
        obstacle = Obstacle(Code.PASSED_AS_DATA, f"these keywords may hold the `{route.old}` of line {line}")
        for stars in _SPREAD.finditer(program.code):
            spread = program.at(stars.end() - 1)
            if (
                isinstance(syntax := spread.syntax, ast.keyword)
                and isinstance(spread.parent, ast.Call)
                and not _is_written_out(syntax)
            ):
                if reach := callee.reached_by(spread.up()):
                    yield reach.receiver.attached_to(Use(program.key, *spread.span, route, obstacle=obstacle))


def _is_expected_of_a_mock(scan: Scan, site: Site, callee: Callee) -> bool:
    if not _CHECKS_CALLS.fullmatch(last_word(getattr(site.parent, "func", None))):
        return False
    lookups = scan.model.lookups
    mentions = (each for word in scan.model.leads.own(callee.path) for each in site.program.sites(word))
    return any(each.string and (lookups.is_patched(each) or lookups.attribute(each)) for each in mentions)


def _handed_over_with(site: Site, callee: Callee) -> Reach | None:
    """`submit(function, old=1)`, or `Thread(target=function, kwargs={"old": 1})`."""
    holder = site.up()
    if isinstance(holder.syntax, ast.Dict) or last_word(getattr(holder.syntax, "func", None)) == "dict":
        holder = holder.up().up() if isinstance(holder.parent, ast.keyword) else holder.up()
    elif site.string:
        return None
    if not isinstance(call := holder.syntax, ast.Call):
        return None
    given = [*(holder.down(each) for each in call.args), *(holder.down(each, each.value) for each in call.keywords)]
    return next(filter(None, (callee.named_by(each) for each in given if last_word(each.syntax))), None)


def _stored_in_callee(scan: Scan, keyword: Site, callee: Callee) -> Reach | None:
    """`self.draw(old=1)` or `table[key](old=1)`, where the file puts the function into `draw` or `table`."""
    called = getattr(keyword.parent, "func", None)
    holder = last_word(called.value if isinstance(called, ast.Subscript) else called)
    for word in sorted(scan.model.leads.own(callee.path)) if holder else ():
        for mention in keyword.program.sites(word):
            if last_word(mention.syntax) and holder in _holders(mention) and (reach := callee.named_by(mention)):
                return reach
    return None


def _holders(value: Node) -> list[str]:
    """The last words of the variables that get a value, as it is or wrapped, or are declared `type[value]`."""
    if isinstance(value.parent, ast.Attribute) or getattr(value.parent, "func", None) is value.syntax:
        return []
    is_type = isinstance(value.parent, ast.Subscript) and last_word(value.parent.value) in ("type", "Type")
    match (holder := value.enclosing(ast.stmt, ast.arg)) and holder.syntax:
        case ast.Assign(targets):
            return [last_word(each.value if isinstance(each, ast.Subscript) else each) for each in targets]
        case ast.AnnAssign(target, annotation) if is_type or annotation not in value.trail:
            return [last_word(target)]
        case ast.arg(name) if is_type:
            return [name]
    return []


def _read_by_override(scan: Scan, key: Site, callee: Callee) -> Receiver | None:
    function = key.enclosing(*FUNCTIONS)
    if not function or not isinstance(syntax := function.syntax, FUNCTIONS) or not syntax.args.kwarg:
        return None
    if syntax.name not in scan.model.rulebook.spellings(callee.path) or not has_word(
        key.up().text.encode(), syntax.args.kwarg.arg
    ):
        return None
    owner = enclosing_class(function)
    return Member(scan.model, callee.owner, syntax.name).defined_in(owner) if owner and callee.owner else None


def _calls_library(scan: Scan, site: Site) -> bool:
    function = getattr(site.parent, "func", None)
    if not function or last_word(function) in _BUILDS_MAPPINGS:
        return False
    called = paths(scan.model.resolver.nearby(site.up().down(function)))
    return bool(called) and all(dotted.top(path) != "functools" for path in called)


def _is_written_out(spread: ast.keyword) -> bool:
    if spread.arg is not None:
        return True
    if isinstance(spread.value, ast.Dict):
        return all(isinstance(key, ast.Constant) for key in spread.value.keys)
    value = spread.value
    return (
        isinstance(value, ast.Call)
        and last_word(value.func) == "dict"
        and not value.args
        and all(k.arg for k in value.keywords)
    )

"""Old keywords that may reach a function as data, or through something that stands for it. All are for review."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .. import _dotted as dotted
from .._findings import Code
from .._resolve.annotations import last_word
from .._resolve.bindings import FUNCTIONS, parameters
from .._resolve.classes import enclosing_class
from .._resolve.meanings import paths
from .._resolve.program import Cursor, Site
from .._rulebook import Route
from .._uses import Obstacle, Use
from .._words import has_word
from .callees import Callee, Reach
from .receivers import Member, Receiver
from .scan import Scan, use_at

_SPREAD = re.compile(rb"[(,](?:\s|#[^\n]*)*+\*\*")
_CHECKS_CALLS = re.compile(r"call|assert_any_(call|await)|assert_(called|awaited)(_once)?_with")
_BUILDS_MAPPINGS = frozenset({"dict", "OrderedDict", "defaultdict", "update", "SimpleNamespace", "Namespace"})


def stand_in_uses(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Use]:
    """A function that a test patches in will get the new keyword too."""
    function, literals = site.trail[-3], scan.project.literals
    for word in sorted(scan.project.leads.own(callee.path)):
        for target in site.program.sites(word):
            if target.string and (literals.is_patched(target) or literals.attribute(target)):
                patch = target.enclosing(ast.Call)
                if patch and any(
                    it is function or last_word(it) == getattr(function, "name", None) for it in ast.walk(patch.node)
                ):
                    yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, f"the function is patched in for `{word}`"))


def may_be_data(scan: Scan, site: Site, call: Cursor | None) -> bool:
    """A string may be any mapping's key; a keyword is none if a function of this file has it as a parameter."""
    function = getattr(call and call.node, "func", None)
    if not call or not isinstance(function, ast.Name):
        return True
    found = [binding.node for _, binding in scan.project.resolver.lookup(call, function.id).bindings]
    return not any(site.word in (p.arg for p in parameters(node.args)) for node in found if isinstance(node, FUNCTIONS))


def uses_as_data(scan: Scan, loose: list[Site], route: Route, callee: Callee) -> Iterator[Use]:
    for site in loose:
        if _is_expected_of_a_mock(scan, site, callee):
            yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "a mock of the function may be checked for it"))
        elif reach := _handed_over_with(site, callee):
            reason = "the function is passed along with it, and may be called with it"
            yield reach.receiver.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))
        elif isinstance(site.node, ast.keyword) and (reach := _stored_in_callee(scan, site, callee)):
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
                isinstance(node := spread.node, ast.keyword)
                and isinstance(spread.parent, ast.Call)
                and not _is_written_out(node)
            ):
                if reach := callee.reached_by(spread.up()):
                    yield reach.receiver.attached_to(Use(program.key, *spread.span, route, obstacle=obstacle))


def _is_expected_of_a_mock(scan: Scan, site: Site, callee: Callee) -> bool:
    if not _CHECKS_CALLS.fullmatch(last_word(getattr(site.parent, "func", None))):
        return False
    literals = scan.project.literals
    mentions = (each for word in scan.project.leads.own(callee.path) for each in site.program.sites(word))
    return any(each.string and (literals.is_patched(each) or literals.attribute(each)) for each in mentions)


def _handed_over_with(site: Site, callee: Callee) -> Reach | None:
    """`submit(function, old=1)`, or `Thread(target=function, kwargs={"old": 1})`."""
    holder = site.up()
    if isinstance(holder.node, ast.Dict) or last_word(getattr(holder.node, "func", None)) == "dict":
        holder = holder.up().up() if isinstance(holder.parent, ast.keyword) else holder.up()
    elif site.string:
        return None
    if not isinstance(call := holder.node, ast.Call):
        return None
    given = [*(holder.down(each) for each in call.args), *(holder.down(each, each.value) for each in call.keywords)]
    return next(filter(None, (callee.named_by(each) for each in given if last_word(each.node))), None)


def _stored_in_callee(scan: Scan, keyword: Site, callee: Callee) -> Reach | None:
    """`self.draw(old=1)` or `table[key](old=1)`, where the file puts the function into `draw` or `table`."""
    called = getattr(keyword.parent, "func", None)
    holder = last_word(called.value if isinstance(called, ast.Subscript) else called)
    for word in sorted(scan.project.leads.own(callee.path)) if holder else ():
        for mention in keyword.program.sites(word):
            if last_word(mention.node) and holder in _holders(mention) and (reach := callee.named_by(mention)):
                return reach
    return None


def _holders(value: Cursor) -> list[str]:
    """The last words of the variables that get a value, as it is or wrapped, or are declared `type[value]`."""
    if isinstance(value.parent, ast.Attribute) or getattr(value.parent, "func", None) is value.node:
        return []
    is_type = isinstance(value.parent, ast.Subscript) and last_word(value.parent.value) in ("type", "Type")
    match (holder := value.enclosing(ast.stmt, ast.arg)) and holder.node:
        case ast.Assign(targets):
            return [last_word(each.value if isinstance(each, ast.Subscript) else each) for each in targets]
        case ast.AnnAssign(target, annotation) if is_type or annotation not in value.trail:
            return [last_word(target)]
        case ast.arg(name) if is_type:
            return [name]
    return []


def _read_by_override(scan: Scan, key: Site, callee: Callee) -> Receiver | None:
    function = key.enclosing(*FUNCTIONS)
    if not function or not isinstance(node := function.node, FUNCTIONS) or not node.args.kwarg:
        return None
    if node.name not in scan.project.rulebook.spellings(callee.path) or not has_word(
        key.up().text.encode(), node.args.kwarg.arg
    ):
        return None
    owner = enclosing_class(function)
    return Member(scan.project, callee.owner, node.name).defined_in(owner) if owner and callee.owner else None


def _calls_library(scan: Scan, site: Site) -> bool:
    function = getattr(site.parent, "func", None)
    if not function or last_word(function) in _BUILDS_MAPPINGS:
        return False
    called = paths(scan.project.resolver.nearby(site.up().down(function)))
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

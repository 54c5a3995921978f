"""Renamed keywords: in calls, in overrides, and in data that may become keywords."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from .. import _dotted as dotted
from .._findings import Code
from .._resolve.annotations import last_word
from .._resolve.bindings import FUNCTIONS, parameters
from .._resolve.classes import enclosing_class
from .._resolve.meanings import Definition, External, paths
from .._resolve.program import Cursor, Site
from .._rulebook import Route
from .._uses import Obstacle, Proposal, Use
from .._words import has_word
from . import removal
from .callees import Callee, Reach
from .local_names import is_echoed
from .receivers import PROVED, Member, Receiver
from .scan import Scan, is_word_fallback, respelt, respelt_string, use_at

_SPREAD = re.compile(rb"[(,](?:\s|#[^\n]*)*+\*\*")
_CHECKS_CALLS = re.compile(r"call|assert_any_(call|await)|assert_(called|awaited)(_once)?_with")
_BUILDS_MAPPINGS = frozenset({"dict", "OrderedDict", "defaultdict", "update", "SimpleNamespace", "Namespace"})


def uses(scan: Scan, sites: list[Site], route: Route) -> Iterator[Use]:
    callee = Callee(scan.project, route.rules[0].entry.of, route.old, route.new)
    loose: list[Site] = []
    for site in sites:
        if isinstance(site.node, ast.arg):
            yield from _definition(scan, site, route, callee)
        elif (isinstance(site.node, ast.keyword) or site.string == site.word) and not _is_fallback(site, route):
            call = _call_given(site)
            if call and (reach := callee.reached_by(call)):
                yield _keyword_use(site, call, route, reach)
            elif _may_be_data(scan, site, call):
                loose.append(site)
    yield from _as_data(scan, loose, route, callee)


def _call_given(site: Site) -> Cursor | None:
    """The call that gets this keyword: written out, or in `**{…}` or `**dict(…)`."""
    holder = site.up()
    if isinstance(site.node, ast.keyword) and not isinstance(holder.node, ast.Call):
        return None
    is_mapping = (
        site.node in getattr(holder.node, "keys", ()) or last_word(getattr(holder.node, "func", None)) == "dict"
    )
    if is_mapping and isinstance(holder.parent, ast.keyword) and holder.parent.arg is None:
        return holder.up().up() if isinstance(holder.trail[-3], ast.Call) else None
    return holder if isinstance(site.node, ast.keyword) else None


def _keyword_use(site: Site, call: Cursor, route: Route, reach: Reach) -> Use:
    outcome: Proposal | Obstacle = (respelt(site, route.new),)
    if site.string:
        outcome = respelt_string(site, route.new)
    if any(_call_given(other) == call for other in site.program.sites(route.new, within=call.node)):
        outcome = Obstacle(Code.CLASH, f"the call gives both `{route.old}` and `{route.new}`")
    use = use_at(site, route, reach.obstacle or outcome) if route.is_plain else removal.use(site, route)
    return reach.receiver.attached_to(replace(use, witness=site.program.position(call.span[1])))


def _definition(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Use]:
    """The library passes the new keyword to an override too."""
    function = site.up().up()
    if not isinstance(node := function.node, FUNCTIONS) or not route.is_plain:
        return
    if site.node not in (*node.args.args, *node.args.kwonlyargs):
        return
    owner, project = enclosing_class(function), scan.project
    is_original = _is_original(scan, function, owner, callee)
    if is_original and not project.job.renaming:
        return
    found = PROVED if is_original else None
    if owner and callee.owner and node.name in project.rulebook.spellings(callee.path):
        found = Member(project, callee.owner, node.name).defined_in(owner)
    if found:
        yield found.attached_to(use_at(site, route, _renamed_parameter(scan, site, function, route.new)))


def _is_original(scan: Scan, function: Cursor, owner: Definition | None, callee: Callee) -> bool:
    identity = scan.project.libraries.identity
    wanted = identity(External(callee.path))
    name = getattr(function.node, "name", "")
    if owner and name in ("__init__", "__new__") and owner.key == wanted:
        return True
    namesakes = function.program.bindings(function.up().trail if owner else function.program.root).get(name, ())
    keys = {Definition.at(Cursor(function.program, binding.trail)).key for binding in namesakes}
    return wanted in keys and Definition.at(function).key in keys  # overloads too


def _renamed_parameter(scan: Scan, site: Site, function: Cursor, new: str) -> Proposal | Obstacle:
    def within(word: str) -> list[Site]:
        return [other for other in site.program.sites(word, function.node) if other.node is not function.node]

    node = function.node
    assert isinstance(node, FUNCTIONS)
    is_bound = new in site.program.bindings(function.trail)
    if is_bound or any(isinstance(other.node, ast.Name | ast.arg | ast.alias) for other in within(new)):
        return Obstacle(Code.CLASH, f"`{node.name}` already uses the name `{new}`")
    if any(isinstance(other.node, ast.Name) for word in ("locals", "vars", "eval", "exec") for other in within(word)):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` may read its variables by name")
    if any(is_echoed(other) for other in within(site.word)):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` prints the name `{site.word}`")
    own = site.program.bindings(function.trail)[site.word]
    if not all(isinstance(binding.node, ast.arg | ast.Name) for binding in own):
        return Obstacle(Code.NO_REWRITE, f"`{node.name}` binds `{site.word}` again in another way")
    edits = [respelt(site, new)]
    for other in within(site.word):
        if isinstance(other.node, ast.Name | ast.Nonlocal):
            if any(binding in own for _, binding in scan.project.resolver.lookup(other, site.word).bindings):
                edits.append(respelt(other, new))
    return tuple(edits)


def _may_be_data(scan: Scan, site: Site, call: Cursor | None) -> bool:
    """A string may be any mapping's key; a keyword is none if a function of this file has it as a parameter."""
    function = getattr(call and call.node, "func", None)
    if not call or not isinstance(function, ast.Name):
        return True
    found = [binding.node for _, binding in scan.project.resolver.lookup(call, function.id).bindings]
    return not any(site.word in (p.arg for p in parameters(node.args)) for node in found if isinstance(node, FUNCTIONS))


def _as_data(scan: Scan, loose: list[Site], route: Route, callee: Callee) -> Iterator[Use]:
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


def _is_fallback(site: Site, route: Route) -> bool:
    def is_counterpart(other: Site) -> bool:
        called = [getattr(each.parent, "func", None) for each in (site, other)]
        return isinstance(other.node, ast.keyword) and last_word(called[0]) == last_word(called[1])

    return route.is_plain and is_word_fallback(site, route.new, is_counterpart)

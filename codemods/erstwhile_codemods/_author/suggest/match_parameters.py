"""Finds the parameters that a function renamed or moved."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..._semantics.bindings import FUNCTIONS
from ..api import Api
from ..forwarding import Function
from ..objects import ApiObject
from ..presence import presence_of_parameter, signature_of
from ..syntax import Parameter, dotted, strings_in
from .calls import moved_arguments
from .likeness import names_alike, parameter_uses, spelling
from .match_vanished import required
from .parameter_likeness import have_same_default, have_same_type, weigh, works_with
from .proposals import Match, Proposal, Releases
from .stated_keywords import advised_keywords, stated_keywords


def match_parameters(releases: Releases, match: Match, of: str, owner: str = "") -> Iterator[Proposal]:
    """`of` is today's path of the function. For a method, `owner` is that of its class."""
    before, after = match.old.node, match.new.node
    if not isinstance(before, FUNCTIONS) or not isinstance(after, FUNCTIONS) or match.call:
        return
    if _is_replaced_by_decorator(releases.new.api, match.new, after):
        return
    found = {each.old: each for each in _stated(releases, match, before, after, of)}
    found |= {each.old: each for each in _alike(releases, match, before, after, of, found)}
    yield from found.values()
    name = of.removeprefix(f"{owner}.") if owner else of
    renamed = {each.old: each.new for each in found.values() if not each.doubt}
    if not match.evidence and (moved := moved_arguments(releases, match, f"self.{name}" if owner else of, renamed)):
        call, evidence = moved
        doubt = _position_doubt(releases, match, before, after)
        yield Proposal("call", name, call.new, evidence, doubt, owner, parameters=call.parameters)


def _is_replaced_by_decorator(api: Api, function: ApiObject, written: Function) -> bool:
    """Whether callers reach another function, which has parameters of its own."""
    own = {each.name for each in signature_of(api, function)} | {"self", "cls"}
    for decorator in (api.evaluate(each, function) for each in written.decorator_list if dotted(each)):
        body = decorator.node.body if decorator and isinstance(decorator.node, FUNCTIONS) else []
        returned = {dotted(each.value) for each in body if isinstance(each, ast.Return) and each.value}
        for inner in (each for each in body if isinstance(each, FUNCTIONS) and each.name in returned):
            # One that only passes its arguments on may have its own name for the first.
            if len({each.arg for each in (*inner.args.args, *inner.args.kwonlyargs)} - own) > bool(inner.args.vararg):
                return True
    return False


def _position_doubt(releases: Releases, match: Match, before: Function, after: Function) -> str:
    """Why an argument that is given by position may be right where it is."""
    if after.args.vararg:
        return f"*{after.args.vararg.arg} may still take it by position"
    old, new = _signatures(releases, match)
    added = {each.position for each in new if each.name not in _keywords(old) and each.position is not None}
    tests = (each for each in ast.walk(before) if isinstance(each, ast.Call) and each.args)
    tested = {dotted(each.args[0]) for each in tests if dotted(each.func) in ("callable", "isinstance")}
    split = (each.name for each in old if each.name in tested and each.position in added)
    return next((f"{name} took values of several types, and a new parameter has its position" for name in split), "")


def _stated(releases: Releases, match: Match, before: Function, after: Function, of: str) -> Iterator[Proposal]:
    """What the code of one release says."""
    old, new = map(_keywords, _signatures(releases, match))
    earlier, later = stated_keywords(before), stated_keywords(after)
    for name, stated in earlier.items():
        is_gone = name not in later and not presence_of_parameter(releases.new.api, match.new, name).present
        if is_gone and stated.new in new:
            yield Proposal(
                "parameter", name, stated.new, f"it is gone, and the old release {stated.how}", stated.doubt, of
            )
    for name, stated in later.items():
        if name not in earlier and (name in old or (before.args.kwarg and name in strings_in(before))):
            yield Proposal("parameter", name, stated.new, f"the new release {stated.how}", stated.doubt, of)
    for name, taker in sorted(advised_keywords(releases.old.api, match.old)) if old.keys() - new.keys() else ():
        if name in old and name not in new and taker in new and name not in earlier and name not in later:
            doubt = (
                "" if _are_interchangeable(releases, before, name, taker) else "nothing shows that it takes the same"
            )
            yield Proposal("parameter", name, taker, f"it is gone, and the old release advised {taker}", doubt, of)
    respelt = {spelling(name): name for name in new if name not in old}
    for name in old:
        if (taker := match.keywords.get(name, name)) != name and taker in new:
            yield Proposal("parameter", name, taker, f"the wrapper passes it on as {taker}", of=of)
        elif successor := respelt.get(spelling(name)):
            # In mathematics, `x` and `X` are two things.
            doubt = "both are parameters now" if name in new and name.lower() == successor.lower() else ""
            yield Proposal("parameter", name, successor, f"the new release has it respelt, as {successor}", doubt, of)


def _are_interchangeable(releases: Releases, function: Function, old: str, new: str) -> bool:
    """Whether a function only copies one to the other, or only passes both on to where they are known to be one."""
    for statement in function.body:
        assignments = (each for each in ast.walk(statement) if isinstance(each, ast.Assign))
        copies = [{dotted(each.targets[0]), dotted(each.value)} for each in assignments]
        if touching := [each for each in copies if old in each or new in each]:
            return all(each == {old, new} for each in touching)
    return (old, new) in releases.keywords and not any(works_with(function, each) for each in (old, new))


def _alike(
    releases: Releases, match: Match, before: Function, after: Function, of: str, stated: dict[str, Proposal]
) -> Iterator[Proposal]:
    old, new = _signatures(releases, match)
    positions = {each.name: each.position for each in new}
    known = {each.name for each in old} | {each.new for each in stated.values()}
    gone = [each for name, each in _keywords(old).items() if name not in positions and name not in stated]
    appeared = [each for name, each in _keywords(new).items() if name not in known]
    uses = {
        each.name: parameter_uses(function, each.name, releases.vocabulary)
        for function, group in ((before, gone), (after, appeared))
        for each in (group if gone and appeared else ())
    }
    weighed = (weigh(before, after, a, b, (uses[a.name], uses[b.name])) for a in gone for b in appeared)
    ranked = sorted(filter(None, weighed), reverse=True)
    shifted = any(positions.get(each.name) not in (None, each.position) for each in old)
    taken: set[str] = set()
    for score, name, successor, evidence, doubt in ranked:
        if taken.isdisjoint((name, successor)):
            close = (each for each in ranked if each.score > score - 0.1 and taken.isdisjoint((each.old, each.new)))
            if any((each.old == name) != (each.new == successor) for each in close):
                doubt = doubt or "another parameter fits about as well"
            if doubt and (proof := _confirmation(releases, match, _keywords(old)[name], _keywords(new)[successor])):
                evidence, doubt = f"{evidence}, and {proof}", ""
            if shifted and not names_alike(name, successor):
                doubt = doubt or "other parameters moved, so its position says little"
            if required(old) != required(new) and not _keywords(old)[name].default:
                doubt = doubt or "the function now needs other arguments"
            if doubt and _follows_base(releases, match, name, successor):
                evidence, doubt = f"it is gone, and {successor} is what the base class always called it", ""
            taken |= {name, successor}
            yield Proposal("parameter", name, successor, evidence, doubt, of)


def _confirmation(releases: Releases, match: Match, old: Parameter, new: Parameter) -> str:
    """What else shows that a parameter which has taken another's place is the same."""
    if old.position != new.position or not have_same_default(old, new):
        return ""
    if (old.name, new.name) in advised_keywords(releases.new.api, match.new):
        return "the new release's warning names the two"
    is_known = (old.name, new.name) in releases.keywords
    return "another function has the same rename" if is_known and have_same_type(old, new) else ""


def _follows_base(releases: Releases, match: Match, old: str, new: str) -> bool:
    """Whether an override had its own name for an argument of the method that it overrides, and gave that up."""
    api = releases.old.api
    owner = api.owner(match.old)
    if not owner or match.old.name.startswith("_"):
        return False
    respelt = [new if each.name == old else each.name for each in signature_of(api, match.old)]
    inherited = filter(None, (base.members.get(match.old.name) for base in api.lineage(owner)[1:]))
    signatures = [[each.name for each in signature_of(api, method)] for method in inherited]
    return respelt in signatures and respelt == [each.name for each in signature_of(releases.new.api, match.new)]


def _signatures(releases: Releases, match: Match) -> tuple[list[Parameter], list[Parameter]]:
    return signature_of(releases.old.api, match.old), signature_of(releases.new.api, match.new)


def _keywords(signature: list[Parameter]) -> dict[str, Parameter]:
    return {each.name: each for each in signature if each.by_keyword and not each.name.startswith("_")}

"""Finds the old names that one release keeps by hand: deprecated wrappers, aliases and subclasses."""

from __future__ import annotations

from collections.abc import Iterator

from ..forwarding import Forward, forward_of
from ..objects import ApiObject, Kind
from ..public import Surface
from .calls import with_call
from .match_kept import followed, match_forward
from .proposals import Proposal, Releases
from .served import served_forwards


def harvest(surface: Surface) -> list[Proposal]:
    return list({(each.kind, each.of, each.old): each for each in _proposals(surface)}.values())


def _proposals(surface: Surface) -> Iterator[Proposal]:
    for found in dict.fromkeys(surface.names.values()):
        yield from _of_forward(surface, "", surface.path(found), found, forward_of(surface.api, found))
    for owner in surface.classes():
        for name, member in surface.members(owner).items():
            yield from _of_forward(surface, surface.path(owner), name, member, forward_of(surface.api, member))
    for module in surface.modules:
        for name, forward in served_forwards(surface.api, module).items():
            yield from _of_forward(surface, "", f"{module.path}.{name}", module, forward)


def _of_forward(surface: Surface, of: str, old: str, found: ApiObject, forward: Forward | None) -> Iterator[Proposal]:
    if not forward or not forward.deprecated:
        return
    forward = followed(surface.api, forward)
    match = match_forward(found, forward, "the library keeps it as")
    if call := with_call(Releases(surface, surface), match, forward, surface).call:
        yield Proposal("call", old, call.new, match.evidence, of=of, parameters=call.parameters)
        return
    target, doubt = match.new, match.doubt
    if of and not surface.api.owner(target):
        doubt = doubt or "the new name is no member"
    if not surface.paths(target) and target.kind is not Kind.IMPORT:
        doubt = doubt or "the new name is not public"
    new = target.name if of else target.target or surface.path(target)
    yield Proposal("member" if of else "name", old, new, match.evidence, doubt, of)
    for name, taker in match.keywords.items():
        if name != taker:
            evidence = f"the wrapper passes it on as {taker}"
            yield Proposal("parameter", name, taker, evidence, doubt, f"{of}.{new}" if of else new)

"""Finds the old names that one release keeps by hand: deprecated wrappers, aliases and subclasses."""

from __future__ import annotations

from collections.abc import Iterator

from ..forwarding import Forward, forward_of, served_forward
from ..objects import ApiObject, Kind
from ..public import Surface
from ..syntax import strings_in
from .match_kept import followed, match_forward
from .proposals import Proposal


def harvest(surface: Surface) -> list[Proposal]:
    return list({(each.kind, each.of, each.old): each for each in _proposals(surface)}.values())


def _proposals(surface: Surface) -> Iterator[Proposal]:
    for found in dict.fromkeys(surface.names.values()):
        yield from _of_forward(surface, "", surface.path(found), found, forward_of(surface.api, found))
    for owner in surface.classes():
        for name, member in surface.members(owner).items():
            yield from _of_forward(surface, surface.path(owner), name, member, forward_of(surface.api, member))
    for module in surface.modules:
        if "__getattr__" in module.members and module.node:
            for name in sorted(strings_in(module.node) - module.members.keys()):
                if name.isidentifier() and not name.startswith("_"):
                    forward = served_forward(surface.api, module, name)
                    yield from _of_forward(surface, "", f"{module.path}.{name}", module, forward)


def _of_forward(surface: Surface, of: str, old: str, found: ApiObject, forward: Forward | None) -> Iterator[Proposal]:
    if not forward or not forward.deprecated:
        return
    match = match_forward(found, followed(surface.api, forward), "the library keeps it as")
    target, doubt = match.new, match.doubt
    if of and not surface.api.owner(target):
        doubt = doubt or "the new name is no member; that needs a [[call]] entry"
    if not surface.paths(target) and target.kind is not Kind.IMPORT:
        doubt = doubt or "the new name is not public"
    new = target.name if of else target.target or surface.path(target)
    yield Proposal("member" if of else "name", old, new, match.evidence, doubt, of)
    for name, taker in match.keywords.items():
        if name != taker:
            evidence = f"the wrapper passes it on as {taker}"
            yield Proposal("parameter", name, taker, evidence, doubt, f"{of}.{new}" if of else new)

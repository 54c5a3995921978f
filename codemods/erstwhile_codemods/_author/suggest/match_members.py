"""Finds the methods and attributes that a class renamed."""

from __future__ import annotations

from collections.abc import Iterator

from ..forwarding import warns
from ..objects import ApiObject, Kind
from ..presence import presence_in
from .match_kept import match_forward, match_kept, newly_warns
from .match_notices import match_notice
from .match_vanished import match_vanished
from .proposals import Match, Releases
from .served import served_forwards
from .synonyms import match_synonym


def match_members(releases: Releases, before: ApiObject, after: ApiObject) -> Iterator[Match]:
    """Pairs each member of the class `before` that has a counterpart in `after`, renamed or not."""
    old, new = releases.old.api, releases.new.api
    today = {name: each for owner in reversed(new.lineage(after)) for name, each in owner.members.items()}
    public = {each for name, each in today.items() if not name.startswith("_")}
    appeared = [each for name, each in today.items() if each in public and _is_new(old.member(before, name), each)]

    def counterpart(found: ApiObject) -> ApiObject | None:
        if old.owner(found) in old.lineage(before):
            return today.get(found.name)
        return found if found.kind is Kind.IMPORT else new.find(releases.old.path(found))

    def is_usable(match: Match) -> bool:
        return bool(match.call) or match.new in public

    vanished: list[ApiObject] = []
    retired: dict[ApiObject, ApiObject] = {}
    for name, member in releases.old.members(before).items():
        if kept := today.get(name):
            match = match_kept(releases, member, kept, appeared.__contains__)
            retired |= {member: kept} if newly_warns(releases, match) else {}
            yield match if is_usable(match) else Match(member, kept)
        elif forward := served_forwards(new, after).get(name):
            yield from filter(is_usable, [match_forward(member, forward, "the new release serves it as")])
        elif not presence_in(new, after, name).present and not _is_left_to_subclasses(releases, after, name):
            traced = match_synonym(releases, member, counterpart)
            yield from filter(is_usable, [traced] if traced else [])
            vanished += [] if traced and is_usable(traced) and not traced.doubt else [member]
    candidates = [each for each in appeared if not warns(each.node)]
    paired = list(match_vanished(releases, vanished, candidates, lambda *_: True, list(retired)))
    yield from paired
    for member in (*vanished, *retired):
        if not any(match.old is member and not match.doubt for match in paired):
            noticed = match_notice(releases, member, retired.get(member), counterpart)
            yield from filter(is_usable, [noticed] if noticed else [])
    yield from (
        Match(member, today[member.name]) for member in _of_lost_bases(releases, before, after) if member.name in today
    )


def _is_new(was: ApiObject | None, member: ApiObject) -> bool:
    """A method may take the name of what instances used to store."""
    return not was or (was.on_instance and member.kind is Kind.FUNCTION)


def _is_left_to_subclasses(releases: Releases, owner: ApiObject, name: str) -> bool:
    """Whether the class became a mere base, and each of its subclasses still has the member."""
    subclasses = releases.new.subclasses.get(owner, ())
    return len(subclasses) > 1 and all(releases.new.api.member(each, name) for each in subclasses)


def _of_lost_bases(releases: Releases, before: ApiObject, after: ApiObject) -> Iterator[ApiObject]:
    """The methods that it had from a public class that is gone, and so has no match of its own."""
    old = releases.old
    bases = {each.name for each in releases.new.api.lineage(after)}
    for base in old.api.lineage(before)[1:]:
        if old.paths(base) and base.name not in bases and not releases.new.api.find(old.path(base)):
            methods = (each for each in old.members(base).values() if each.kind is Kind.FUNCTION)
            yield from (each for each in methods if old.api.member(before, each.name) is each)

"""Finds the methods and attributes that a class renamed."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from ..forwarding import forward_of, served_forward, warns
from ..objects import ApiObject, Kind
from ..presence import presence_in
from .likeness import spelling
from .match_kept import followed, match_forward, match_kept, newly_warns
from .match_vanished import match_vanished
from .proposals import Match, Releases


def match_members(releases: Releases, before: ApiObject, after: ApiObject) -> Iterator[Match]:
    """Pairs each member of the class `before` that has a counterpart in `after`, renamed or not."""
    old, new = releases.old.api, releases.new.api
    today = {name: each for owner in reversed(new.lineage(after)) for name, each in owner.members.items()}
    public = {each for name, each in today.items() if not name.startswith("_")}
    appeared = [each for name, each in today.items() if each in public and not old.member(before, name)]
    vanished, retired = [], []
    for name, member in releases.old.members(before).items():
        if kept := today.get(name):
            match = match_kept(releases, member, kept, appeared.__contains__)
            retired += [member] if newly_warns(releases, match) else []
            yield match if match.new in public else Match(member, kept)
        elif (traced := _traced(releases, member, after)) and traced.new in public:
            yield traced
        elif not presence_in(new, after, name).present:
            vanished.append(member)
    candidates = [each for each in appeared if not warns(each.node)]
    yield from match_vanished(releases, vanished, candidates, lambda *_: True, retired)


def _traced(releases: Releases, member: ApiObject, after: ApiObject) -> Match | None:
    """What one of the releases says became of a member that is gone."""
    if forward := served_forward(releases.new.api, after, member.name):
        return match_forward(member, forward, "the new release serves it as")
    forward = forward_of(releases.old.api, member)
    if not forward or not releases.old.api.owner(forward.target):
        return None
    plain = forward.target.kind is Kind.FUNCTION or spelling(forward.target.name) == spelling(member.name)
    if not (forward.deprecated or (forward.form == "an alias" and plain)):
        return None
    forward = followed(releases.old.api, forward)
    match = match_forward(member, forward, "it is gone, and the old release had it as")
    today = releases.new.api.member(after, forward.target.name)
    return dataclasses.replace(match, new=today) if today else None

"""Decides whether a name that forwards to another is the trace of a rename."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from ..api import Api
from ..forwarding import Forward, forward_of, warns
from ..objects import ApiObject, Kind
from ..public import Surface
from .calls import with_call
from .likeness import names_alike, overlap, spelling
from .proposals import Match, Releases

SETTING = "it may be a setting that only has the other as its value"


def match_kept(releases: Releases, old: ApiObject, kept: ApiObject, is_new: Callable[[ApiObject], bool]) -> Match:
    """What `old` is in the new release, which has `kept` under its name."""
    unchanged = Match(old, kept)
    forward = forward_of(releases.new.api, kept)
    if not forward:
        return unchanged
    earlier = forward_of(releases.old.api, old)
    as_before = earlier and earlier.form == forward.form and (earlier.deprecated or not forward.deprecated)
    if as_before and not (is_new(forward.target) and spelling(forward.target.name) == spelling(kept.name)):
        return unchanged
    forward = followed(releases.new.api, forward)
    target = forward.target
    if not forward.deprecated:
        if target.name == kept.name or not is_new(target):
            return unchanged
        if spelling(target.name) != spelling(kept.name):
            return _judge_quiet(releases, old, kept, forward) or unchanged
    if forward.form == "a subclass" and not is_new(target) and target.name != kept.name:
        forward = dataclasses.replace(forward, doubt=f"it may only be retired, as {target.name} is not new")
    match = match_forward(old, forward, "the new release keeps it as")
    return with_call(releases, match, forward, releases.new) if forward.deprecated else match


def newly_warns(releases: Releases, match: Match) -> bool:
    """Whether it kept its name and its code, and is on its way out all the same."""
    begins = not match.evidence and warns(match.new.node) and not warns(match.old.node)
    return begins and not forward_of(releases.new.api, match.new)


def match_forward(old: ApiObject, forward: Forward, introduction: str) -> Match:
    doubt = forward.doubt
    plain = forward.deprecated and (forward.form == "an alias" or old.name == forward.target.name)
    if forward.target.kind is Kind.IMPORT and not plain:
        doubt = doubt or "the new name belongs to another library, whose source was not read"
    return Match(old, forward.target, f"{introduction} {forward}", doubt, forward.keywords)


def followed(api: Api, forward: Forward) -> Forward:
    """Go on to the end where the target is itself deprecated."""
    seen = {forward.target}
    while (further := forward_of(api, forward.target)) and further.deprecated and further.target not in seen:
        seen.add(further.target)
        keywords = {name: further.keywords.get(taker, taker) for name, taker in forward.keywords.items()}
        doubt = forward.doubt or further.doubt
        forward = dataclasses.replace(forward, target=further.target, doubt=doubt, keywords=keywords, expression=None)
    if warns(forward.target.node):
        return dataclasses.replace(forward, doubt="the new name is deprecated too", expression=None)
    return forward


def hook_doubt(surface: Surface, found: ApiObject) -> str:
    """A method that related classes define in their own ways is more than this class's alias or wrapper says."""
    api = surface.api
    owner = api.owner(found)
    family = set(api.lineage(owner)) if owner else set()
    others = (each for each in surface.classes() if family and each is not owner and found.name in each.members)
    related = (each for each in others if not family.isdisjoint(api.lineage(each)))
    return next((f"{each.name} has its own" for each in related if not forward_of(api, each.members[found.name])), "")


def _judge_quiet(releases: Releases, old: ApiObject, kept: ApiObject, forward: Forward) -> Match | None:
    """Nothing says that the name is retired, so it may be a convenience or a default that stays."""
    before, after = (releases.fingerprint(each) for each in (old, forward.target))
    moved = old.kind is forward.target.kind and overlap(before.shingles, after.shingles) >= 0.8
    match = match_forward(old, forward, "the new release keeps it as")
    if forward.form == "an alias":
        same_sort = old.kind is forward.target.kind
        is_spelling = (
            moved and names_alike(old.name, forward.target.name) and old.name not in releases.new.attributes_used
        )
        if same_sort and (old.kind is not Kind.ATTRIBUTE or is_spelling):
            return dataclasses.replace(match, doubt=match.doubt or hook_doubt(releases.new, kept))
        return dataclasses.replace(match, doubt=SETTING)
    if not moved or not before.distinctive or forward.doubt:
        return None
    evidence = f"{match.evidence}, which now has its code"
    sure = before.tokens == after.tokens and forward.form == "a wrapper"
    return dataclasses.replace(match, evidence=evidence, doubt="" if sure else "nothing says that it is deprecated")

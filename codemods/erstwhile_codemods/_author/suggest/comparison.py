"""Compares two releases: modules first, then names, then their members, then everything's parameters."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterator

from ..._dotted import last
from ..forwarding import forward_of
from ..objects import ApiObject, Kind
from ..presence import constructor_of, is_record
from ..public import Surface
from ..syntax import decorator_names
from .likeness import spelling
from .match_members import match_members
from .match_modules import match_modules
from .match_names import NameMatcher
from .match_parameters import match_parameters
from .proposals import Match, Proposal, Releases

_BUILTIN_MEMBERS = {name for each in (str, bytes, int, float, list, dict, set) for name in dir(each)}


def compare(old: Surface, new: Surface) -> list[Proposal]:
    """One proposal at most for each old name."""
    first = _proposals(Releases(old, new))
    # A renamed function often uses other renamed names. Knowing those, its code compares equal.
    sure = [each for each in first if not each.doubt and each.kind != "call"]
    vocabulary = {spelling(last(each.old)): spelling(last(each.new)) for each in sure}
    keywords = frozenset((each.old, each.new) for each in sure if each.kind == "parameter")
    found: dict[tuple[bool, str, str], Proposal] = {}
    for each in sorted(
        [*_proposals(Releases(old, new, vocabulary, keywords)), *sure], key=lambda each: bool(each.doubt)
    ):
        found.setdefault(_key(each, each.old), each)
    return [_at_its_end(each, found) for each in found.values()]


def _key(proposal: Proposal, name: str) -> tuple[bool, str, str]:
    """A name has one entry, of whichever kind. The keywords of a class are apart from its members."""
    return proposal.kind == "parameter", proposal.of, name


def _at_its_end(proposal: Proposal, found: dict[tuple[bool, str, str], Proposal]) -> Proposal:
    """Where the new name was renamed in the same release, go straight to the newest."""
    seen = {proposal.old}
    while (further := found.get(_key(proposal, proposal.new))) and further.kind == proposal.kind and not further.doubt:
        if further.new in seen:
            return dataclasses.replace(proposal, doubt="the renames form a cycle")
        seen.add(further.old)
        proposal = dataclasses.replace(proposal, new=further.new)
    return proposal


def _proposals(releases: Releases) -> list[Proposal]:
    modules = list(match_modules(releases))
    names = NameMatcher(releases, {each.old: each.new for each in modules if not each.doubt})
    inheritable: list[tuple[ApiObject, Proposal]] = []
    found = [*modules, *names.proposals]
    pending = list(names.matches)
    for match in pending:
        if match.call:
            continue
        if match.old.kind is match.new.kind is Kind.CLASS:
            found += _of_constructor(releases, match)
            for member in match_members(releases, match.old, match.new):
                owner = _owner(releases, match, member)
                inheritable += [(owner, each) for each in _of_member(releases, owner, member)]
                if member.old.kind is Kind.CLASS and not member.doubt:
                    pending.append(member)
        elif match.new.kind is Kind.CLASS:
            found += _of_constructor(releases, match)
        else:
            found += match_parameters(releases, match, releases.new.path(match.new))
    return [*found, *_uninherited(releases, inheritable)]


def _owner(releases: Releases, owners: Match, member: Match) -> ApiObject:
    """The class that an entry names: the one that defines the member, unless that never had the old name."""
    if member.call:
        return owners.new
    owner = releases.new.api.owner(member.new) or owners.new
    was = releases.old.api.find(releases.new.path(owner))
    return owners.new if was and releases.old.api.member(was, member.old.name) is not member.old else owner


def _of_constructor(releases: Releases, match: Match) -> Iterator[Proposal]:
    before = constructor_of(releases.old.api, match.old) if match.old.kind is Kind.CLASS else match.old
    after = constructor_of(releases.new.api, match.new)
    if before and after:
        # Of the public classes that share the constructor, name the one that the others inherit it from.
        lineage = releases.new.api.lineage(match.new)
        sharing = [
            each for each in lineage if constructor_of(releases.new.api, each) is after and releases.new.paths(each)
        ]
        inherited = match.old.kind is Kind.CLASS and before.parent != match.old.path
        if inherited and after.parent == match.new.path and getattr(getattr(after.node, "args", None), "kwarg", None):
            return  # a new constructor, which passes the old keywords on to the one that it used to inherit
        of = releases.new.path(sharing[-1] if inherited and sharing else match.new)
        yield from match_parameters(releases, dataclasses.replace(match, old=before, new=after), of)


def _of_member(releases: Releases, owner: ApiObject, member: Match) -> Iterator[Proposal]:
    of = releases.new.path(owner)
    if member.evidence:
        ambiguous = _is_used_elsewhere(releases.new, owner, member.old.name)
        if call := member.call:
            yield Proposal(
                "call", member.old.name, call.new, member.evidence, member.doubt, of, ambiguous, call.parameters
            )
            return
        yield Proposal("member", member.old.name, member.new.name, member.evidence, member.doubt, of, ambiguous)
        if is_record(releases.new.api, owner) and all(_is_field(each) for each in (member.old, member.new)):
            evidence = "the field is renamed, and the constructor is made from the fields"
            yield Proposal("parameter", member.old.name, member.new.name, evidence, member.doubt, of)
    if not member.doubt:
        is_bound = not decorator_names(member.new.node) & {"staticmethod", "classmethod"}
        for each in match_parameters(releases, member, f"{of}.{member.new.name}", of if is_bound else ""):
            is_method_call = each.kind == "call" and is_bound
            yield dataclasses.replace(
                each, ambiguous=is_method_call and _is_used_elsewhere(releases.new, owner, each.old)
            )


def _is_field(member: ApiObject) -> bool:
    node = member.node
    return isinstance(node, ast.AnnAssign) and node.simple == 1 and "ClassVar" not in ast.unparse(node.annotation)


def _is_used_elsewhere(new: Surface, owner: ApiObject, name: str) -> bool:
    """Whether an unrelated class has a member of this name that is not on its way out."""
    family = set(new.api.lineage(owner))
    others = (each for each in new.classes() if name in each.members and each not in family)
    unrelated = (each for each in others if owner not in new.api.lineage(each))
    return name in _BUILTIN_MEMBERS or any(not forward_of(new.api, each.members[name]) for each in unrelated)


def _uninherited(releases: Releases, proposals: list[tuple[ApiObject, Proposal]]) -> Iterator[Proposal]:
    """Leave out an override's proposal where a base class has the same one."""

    def key(owner: ApiObject, each: Proposal) -> tuple[object, ...]:
        return owner, each.kind, each.of.removeprefix(releases.new.path(owner)), each.old, each.new

    sure = {key(owner, each) for owner, each in proposals if not each.doubt}
    every = {key(owner, each) for owner, each in proposals}
    for owner, each in proposals:
        rest = key(owner, each)[1:]
        if not any((base, *rest) in (every if each.doubt else sure) for base in releases.new.api.lineage(owner)[1:]):
            yield each

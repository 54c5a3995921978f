"""Pairs definitions that vanished with those that appeared, by their names, code and places."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

from ..._semantics.annotations import last_name
from ..api import Api
from ..objects import ApiObject, Kind
from ..presence import constructor_of, signature_of
from ..syntax import Parameter, strings_in
from .likeness import (
    MARK,
    differ_in_numbers,
    names_alike,
    names_close,
    overlap,
    spelling,
    usage,
)
from .match_constants import is_plain_enum
from .own_uses import has_moved_uses
from .proposals import Match, Releases, listed

_CLEAR_LEAD = 0.1  # how far the best candidate must be ahead of the next
_COMMON = 50  # a value that is like this many others says nothing


@dataclass(frozen=True, slots=True)
class _Candidate:
    score: float
    match: Match
    identical: bool


@dataclass(frozen=True, slots=True)
class _Signs:
    """What two definitions of one kind have in common."""

    near: bool
    respelt: bool
    alike: bool
    close: bool
    placed: bool
    same_prose: bool
    identical: bool
    likeness: float
    size: int
    distinctive: bool  # their code says more than `pass`, `return x` or `= 0` does
    blank: bool  # it does not even hold a value of its own
    same_uses: bool | None

    def prove(self, kind: Kind) -> bool:
        if self.respelt:
            if kind is Kind.CLASS and self.distinctive and self.likeness < 0.3:
                return self.same_prose
            is_akin = kind is not Kind.ATTRIBUTE and self.distinctive and self.likeness >= 0.5
            return self.near or self.identical or self.same_prose or is_akin
        if not self.distinctive:
            named = self.placed and self.close and self.same_uses is None
            # What a class only stores is used alike, whatever it means.
            used = self.same_uses and (self.close if self.blank else self.placed or self.alike)
            return self.identical and bool(self.same_prose or named or used)
        if self.identical:
            return self.placed or self.size >= 12 or self.close or self.same_prose
        if self.same_prose and self.likeness >= 0.7:
            return True
        # Where a word of the name changed along with the code, the meaning may have too: `smooth`, `smooth_log`.
        is_enough = self.likeness >= 0.5 if kind is Kind.CLASS else self.size >= 40 and self.likeness >= 0.9
        return self.near and self.close and is_enough

    @property
    def score(self) -> float:
        strong = self.identical + self.same_prose + bool(self.same_uses)
        return self.likeness + 2 * self.respelt + 0.5 * self.near + 0.3 * strong + 0.15 * (self.alike + self.placed)

    def in_words(self, old: ApiObject, new: ApiObject) -> str:
        return listed(
            {
                "the same name" if old.name == new.name else "the same name respelt": self.respelt,
                "a similar name": self.alike,
                "the same value" if old.value else "the same code": self.identical,
                f"{min(self.likeness, 0.99):.0%} of the same code": self.likeness >= 0.3 and not self.identical,
                "the same docstring": self.same_prose,
                "the same uses": bool(self.same_uses),
                "the same place": self.placed,
            }
        )


def match_vanished(
    releases: Releases,
    vanished: Sequence[ApiObject],
    appeared: Sequence[ApiObject],
    near: Callable[[ApiObject, ApiObject], bool],
    retired: Sequence[ApiObject],
) -> Iterator[Match]:
    """`near` says whether users would look for two in one place. `retired` are still there, but now warn."""
    vanished = [*vanished, *retired]
    if not vanished or not appeared:
        return
    best = []
    for old, candidates in _shortlists(releases, vanished, appeared):
        weighed = (_weigh(releases, old, new, near(old, new)) for new in candidates)
        if ranked := sorted(filter(None, weighed), key=lambda each: -each.score):
            best.append((ranked[0], ranked[1:2]))
    suitors: dict[ApiObject, list[_Candidate]] = {}
    for candidate, _ in best:
        suitors.setdefault(candidate.match.new, []).append(candidate)
    for candidate, runners_up in best:
        match = candidate.match
        rivals = [other for other in suitors[match.new] if other is not candidate]
        if any(other.score > candidate.score + _CLEAR_LEAD for other in rivals):
            continue
        close = [each.match.new.name for each in runners_up if each.score > candidate.score - _CLEAR_LEAD]
        close += [
            other.match.old.name
            for other in rivals
            if other.score > candidate.score - _CLEAR_LEAD and not (other.identical and candidate.identical)
        ]
        if match.doubt and close and spelling(match.old.name) != spelling(match.new.name):
            continue  # A weak likeness that others have too is not worth a reader's time.
        doubt = match.doubt or (f"{close[0]} fits about as well" if close else "")
        if match.old in retired and not near(match.old, match.new) and not _is_as_kept(releases, match):
            doubt = doubt or "the name still works, and now has other code"
        fate = "now warns" if match.old in retired else "is gone"
        yield Match(match.old, match.new, f"it {fate}, and {match.new.name} is new, with {match.evidence}", doubt)


def _shortlists(
    releases: Releases, vanished: Sequence[ApiObject], appeared: Sequence[ApiObject]
) -> Iterator[tuple[ApiObject, list[ApiObject]]]:
    """For each old one, those that have its spelling, its docstring or half of its code: weighing all is too slow."""

    def labels(found: ApiObject) -> list[object]:
        made = releases.fingerprint(found)
        return [spelling(found.name), *([made.prose] if " " in made.prose else []), *([] if made.shingles else [None])]

    sizes = [len(releases.fingerprint(each).shingles) for each in appeared]
    having: dict[object, list[int]] = {}
    for index, new in enumerate(appeared):
        for key in (*labels(new), *releases.fingerprint(new).shingles):
            having.setdefault(key, []).append(index)
    for old in vanished:
        shingles = releases.fingerprint(old).shingles
        namesakes = [appeared[index] for index in having.get(spelling(old.name), ())]
        if any(overlap(shingles, releases.fingerprint(each).shingles) >= 0.7 for each in namesakes):
            yield old, namesakes  # No other could come near.
            continue
        shared = Counter(chain.from_iterable(having.get(each, ()) for each in shingles))
        chosen = {index for index, count in shared.items() if 4 * count >= len(shingles) + sizes[index]}
        if old.kind is Kind.ATTRIBUTE and len(chosen) > _COMMON:
            chosen.clear()
        chosen.update(*(having.get(each, ()) for each in labels(old)))
        yield old, [appeared[index] for index in sorted(chosen)]


def _is_as_kept(releases: Releases, match: Match) -> bool:
    """Whether the candidate also has the code that the new release keeps under the old name."""
    kept = releases.new.api.find(releases.old.path(match.old))
    prints = [releases.fingerprint(each).shingles for each in (kept, match.new) if each]
    return len(prints) == 2 and overlap(*prints) >= 0.9


def _weigh(releases: Releases, old: ApiObject, new: ApiObject, near: bool) -> _Candidate | None:
    before, after = releases.fingerprint(old), releases.fingerprint(new)
    respelt = spelling(old.name) == spelling(new.name)
    if old.kind is not new.kind:
        doubt = f"one is {_with_article(old.kind)}, the other {_with_article(new.kind)}"
        return _Candidate(1, Match(old, new, "the same letters in its name", doubt), False) if respelt else None
    likeness = overlap(before.shingles, after.shingles)
    same_prose = before.prose == after.prose and " " in before.prose
    if not (respelt or same_prose or likeness >= (0.5 if near else 0.8)):
        return None
    signs = _Signs(
        near=near,
        respelt=respelt,
        alike=not respelt and names_alike(old.name, new.name),
        close=names_close(old.name, new.name),
        placed=near and _same_place(releases, old, new),
        same_prose=same_prose,
        identical=before.tokens == after.tokens,
        likeness=likeness,
        size=min(len(before.shingles), len(after.shingles)),
        distinctive=before.distinctive and after.distinctive,
        blank=before.is_blank,
        same_uses=_same_uses(releases, old, new) if near and old.kind is Kind.ATTRIBUTE else None,
    )
    if not (respelt or signs.distinctive or (near and (signs.alike or signs.placed or same_prose or signs.same_uses))):
        return None
    sure = signs.prove(old.kind) or (signs.identical and signs.placed and _is_enum_value(releases, old, new))
    evidence = signs.in_words(old, new)
    if not sure and near and likeness >= 0.5 and _is_used_instead(releases, old, new):
        sure, evidence = True, f"{evidence}, and the library's own uses changed to it"
    sure = sure and not differ_in_numbers(old.name, new.name)
    sure = sure and (near or not _belongs_to_module(old))
    sure = sure and not (new.on_instance and old.value and not old.on_instance)  # users read it from the class
    doubt = signature_doubt(releases, old, new) if sure else "that does not prove that they are the same"
    return _Candidate(signs.score, Match(old, new, evidence, doubt), signs.identical and signs.distinctive)


def _is_used_instead(releases: Releases, old: ApiObject, new: ApiObject) -> bool:
    """A function that only warned, and a class without code, are replaced in just the same way by other things."""
    has_work = old.kind is not Kind.ATTRIBUTE and all(releases.fingerprint(each).distinctive for each in (old, new))
    if not has_work or "deprecat" in old.name.lower():
        return False
    return has_moved_uses(releases.old, releases.new, old.name, new.name)


def _belongs_to_module(found: ApiObject) -> bool:
    """A logger, a registry or a sentinel is another object in each module that makes one."""
    if found.kind is not Kind.ATTRIBUTE or not found.value:
        return False
    names = {last_name(each) for each in ast.walk(found.value) if isinstance(each, ast.expr)}
    is_bare = isinstance(found.value, ast.Call) and not strings_in(found.value)
    return is_bare or not names.isdisjoint(("__name__", "__file__", "getLogger"))


def _same_uses(releases: Releases, old: ApiObject, new: ApiObject) -> bool | None:
    """Whether the functions beside them use the two in the same way; None if they use neither."""
    uses = [_uses(releases, side.api, found) for side, found in ((releases.old, old), (releases.new, new))]
    return overlap(*uses) >= 0.7 if any(uses) else None


def _uses(releases: Releases, api: Api, found: ApiObject) -> Set[object]:
    scope = _scope(api, found)
    functions = scope.users.get(found.name, ()) if scope else ()
    statements = [each for node in functions if node is not found.node for each in node.body if each is not found.node]
    return usage(statements, {found.name: MARK}, releases.vocabulary)


def signature_doubt(releases: Releases, old: ApiObject, new: ApiObject) -> str:
    if is_plain_enum(releases.new.api, new) and not is_plain_enum(releases.old.api, old):
        return "its members no longer equal their values"
    if old.kind is new.kind is Kind.CLASS and spelling(old.name) != spelling(new.name):
        old, new = constructor_of(releases.old.api, old) or old, constructor_of(releases.new.api, new) or new
    before, after = signature_of(releases.old.api, old), signature_of(releases.new.api, new)
    if required(after) > required(before) or len(after) < len(before):
        return "their parameters differ"
    positions = {each.name: each.position for each in after}
    moved = [each.name for each in before if positions.get(each.name) not in (None, each.position)]
    return f"{moved[0]} changes its position" if moved else ""


def required(signature: Sequence[Parameter]) -> int:
    return sum(not each.default for each in signature)


def _same_place(releases: Releases, old: ApiObject, new: ApiObject) -> bool:
    """Whether they stand between the same two unchanged neighbours."""
    scopes = _scope(releases.old.api, old), _scope(releases.new.api, new)
    place = _places(*scopes).get(old.name)
    return place is not None and place == _places(*scopes[::-1]).get(new.name)


@lru_cache(maxsize=64)
def _places(scope: ApiObject | None, other: ApiObject | None) -> dict[str, tuple[str, str]]:
    """For each name in `scope`, the nearest before it and after it that `other` has too."""
    names, kept = _names_in(scope), set(_names_in(other))
    before, after = (
        dict(zip(order, accumulate(order, lambda last, name: name if name in kept else last, initial=""), strict=False))
        for order in (names, names[::-1])
    )
    return {name: (before[name], after[name]) for name in names}


def _scope(api: Api, found: ApiObject) -> ApiObject | None:
    return api.owner(found) or api.module(found.module)


def _names_in(scope: ApiObject | None) -> list[str]:
    return [name for name, each in scope.members.items() if each.kind is not Kind.IMPORT] if scope else []


def _is_enum_value(releases: Releases, old: ApiObject, new: ApiObject) -> bool:
    """A member's value identifies it, unless most of its enum changed: then the numbers were only used again."""
    api = releases.new.api
    owner = api.owner(new)
    before, after = set(_names_in(_scope(releases.old.api, old))), set(_names_in(_scope(api, new)))
    steady = len(before - after) <= len(before & after) + 1
    return steady and isinstance(new.value, ast.Constant) and bool(owner and api.is_enum(owner))


def _with_article(kind: Kind) -> str:
    return f"{'an' if kind in (Kind.ATTRIBUTE, Kind.IMPORT) else 'a'} {kind.value}"

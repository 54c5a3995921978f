"""Finds modules and packages that moved."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Mapping, Set

from ..._dotted import depth, is_within, last, parent
from ..._text import counted
from ..forwarding import warns
from ..objects import ApiObject, Kind
from ..public import Surface
from .likeness import names_alike, overlap, spelling
from .proposals import Proposal, Releases

Moves = Mapping[str, str]
COPY = "{} is a copy of the old release, which may not mix with the new"


def moved_path(moves: Moves, path: str) -> str:
    for old in sorted(moves, key=len, reverse=True):
        if is_within(path, old):
            return moves[old] + path.removeprefix(old)
    return path


def match_modules(releases: Releases) -> Iterator[Proposal]:
    """Packages come before their modules, which need no entries of their own when they move along."""
    old, new = releases.old.api, releases.new.api
    moves: dict[str, str] = {}
    fresh = [each.path for each in releases.new.modules if not old.module(each.path)]
    contents = {path: _contents(releases.new, path) for path in fresh}
    copies = bundled_copies(releases)
    for module in releases.old.modules:
        kept = new.module(moved_path(moves, module.path))
        if kept and (not kept.node or (_own_names(kept) and not warns(kept.node))):
            continue
        taken = {moved_path(moves, name) for name in old.module_names()}
        appeared = {name: names for name, names in contents.items() if name not in taken}
        found = _forwarded(releases, module, kept) if kept else None
        if not found and (not kept or (warns(kept.node) and not _contents(releases.new, kept.path))):
            found = _best(releases, module, appeared)
        if found and (copy := next((each for each in copies if is_within(found.new, each)), "")):
            found = dataclasses.replace(found, doubt=found.doubt or COPY.format(copy))
        if found and (namesake := new.find(module.path)) and namesake.kind is not Kind.MODULE:
            found = dataclasses.replace(found, doubt=found.doubt or f"that path also names a {namesake.kind.value}")
        if found:
            yield found
            if not found.doubt:
                moves[found.old] = found.new


def bundled_copies(releases: Releases) -> list[str]:
    """The new modules that hold the old release over again, as `pydantic.v1` does."""
    old, new = releases.old, releases.new
    found = []
    for module in new.modules:
        if old.api.module(module.path) or not old.api.module(module.parent):
            continue
        offered = dict(new.offered_by(module))
        shared = [name for name in offered if f"{module.parent}.{name}" in old.names]
        twice = [name for name in shared if new.names.get(f"{module.parent}.{name}") not in (None, offered[name])]
        is_named_so = re.fullmatch(r"v\d+|legacy|old", module.name)
        if is_named_so or (len(twice) > 1 and len(twice) * 4 > len(offered) and len(shared) * 4 > len(offered) * 3):
            found.append(module.path)
    return found


def _forwarded(releases: Releases, module: ApiObject, kept: ApiObject) -> Proposal | None:
    """The old module is still there, and only imports its names from the new one."""
    old, new = releases.old.api, releases.new.api
    names = [name for name, _ in releases.old.offered_by(module)] if warns(kept.node) else _own_names(module)
    found = [new.member(kept, name) for name in names]
    sources = {each.module for each in found if each}
    for candidate in reversed(releases.new.modules):
        inside = is_within(candidate.path, kept.path) or is_within(kept.path, candidate.path)
        holds_them = candidate.path in kept.stars or all(is_within(source, candidate.path) for source in sources)
        if sources and holds_them and not inside and all(new.member(candidate, name) for name in names):
            deprecated = warns(kept.node)
            if deprecated or not old.module(candidate.path):
                evidence = f"the new release only imports its names from {candidate.path}"
                return Proposal("module", module.path, candidate.path, evidence + (", and warns" if deprecated else ""))
    return None


def _best(releases: Releases, module: ApiObject, appeared: Mapping[str, Set[str]]) -> Proposal | None:
    names = _contents(releases.old, module.path)
    shared = {path: len(names & others) for path, others in appeared.items() if names & others}
    if not shared:
        return _best_by_code(releases, module, appeared)
    alike = {path for path in shared if names_alike(module.name, last(path))}
    scores = {path: overlap(names, appeared[path]) + 0.1 * (path in alike) for path in shared}
    is_package = releases.old.api.is_package(module.path)
    best = max(scores, key=lambda path: (scores[path], -depth(path) if is_package else depth(path) * (path in alike)))
    if shared[best] * 2 < len(names):
        return None
    others = [path for path in shared if not is_within(path, best) and not is_within(best, path)]
    whole = shared[best] == len(names)
    # Far apart, modules that play the same part have the same names.
    near = is_within(best, module.parent) or is_within(module.path, parent(best))
    doubt = ""
    if any(scores[path] > scores[best] - 0.05 or (not whole and shared[path] * 3 > len(names)) for path in others):
        doubt = "its names are in several new modules"
    elif best not in alike and _only_share_names(releases, module, best):
        doubt = "they may be two modules with one interface"
    elif not (near and ((shared[best] >= 3 and scores[best] >= 0.7) or (whole and best in alike))):
        doubt = "" if _code_likeness(releases, module, best) >= 0.6 else "that is too little to go by"
    part = "all" if whole else f"{shared[best]} of"
    fate = "only warns" if releases.new.api.module(module.path) else "is gone"
    evidence = f"it {fate}, and {best} is new, with {part} its {counted(len(names), 'name')}"
    return Proposal("module", module.path, best, evidence.replace("all its 1 name", "its only name"), doubt)


def _only_share_names(releases: Releases, module: ApiObject, path: str) -> bool:
    """As two backends do: their code differs, or a module beside the old one has those names too."""
    names = _contents(releases.old, module.path)
    beside = (each.path for each in releases.old.modules if each.parent == module.parent and each is not module)
    is_common = any(len(names & _contents(releases.old, each)) * 2 > len(names) for each in beside)
    likeness = _code_likeness(releases, module, path)
    return likeness < 0.9 if is_common else 0 < likeness < 0.5


def _best_by_code(releases: Releases, module: ApiObject, appeared: Mapping[str, Set[str]]) -> Proposal | None:
    """Everything in it was renamed as well."""
    siblings = [path for path in appeared if parent(path) == module.parent]
    alike = [path for path in siblings if _code_likeness(releases, module, path) >= 0.9]
    evidence = f"it is gone, and {alike[0]} is new, with the same code" if len(alike) == 1 else ""
    return Proposal("module", module.path, alike[0], evidence) if evidence else None


def _code_likeness(releases: Releases, module: ApiObject, path: str) -> float:
    sides = []
    for surface, name in ((releases.old, module.path), (releases.new, path)):
        prints = [releases.fingerprint(each) for each in surface.below.get(name, ())]
        sides.append({shingle for each in prints if each.distinctive for shingle in each.shingles})
    return overlap(*sides) if all(sides) else 0


def _own_names(module: ApiObject) -> list[str]:
    return [name for name, each in module.members.items() if each.kind is not Kind.IMPORT and not name.startswith("_")]


def _contents(surface: Surface, path: str) -> Set[str]:
    return {spelling(each.name) for each in surface.below.get(path, ())}

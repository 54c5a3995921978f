"""Finds functions, classes and constants that were renamed or moved."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from functools import cache

from ..._dotted import is_within, last, parent, prefixes, top
from ..forwarding import Forward, warns
from ..objects import ApiObject, Kind
from ..presence import presence_of, signature_of
from ..syntax import decorator_names
from .match_constants import match_gathered
from .match_kept import match_forward, match_kept, newly_warns
from .match_modules import COPY, Moves, bundled_copies, moved_path
from .match_notices import match_notice
from .match_vanished import match_vanished, required
from .proposals import Match, Proposal, Releases
from .served import served_forwards
from .synonyms import match_synonym


class NameMatcher:
    """`matches` pairs every old name that has a counterpart, renamed or not."""

    def __init__(self, releases: Releases, moves: Moves) -> None:
        self._releases, self._moves = releases, moves
        self._old, self._new = releases.old, releases.new
        self._homes = cache(self._find_homes)
        self._copies = bundled_copies(releases)
        self._was_served, self._served = (
            {
                f"{module.path}.{name}": forward
                for module in side.modules
                for name, forward in served_forwards(side.api, module).items()
            }
            for side in (self._old, self._new)
        )
        self._existed = {self._today(path) for path in self._old.names}
        self.matches: list[Match] = []
        self.proposals: list[Proposal] = []
        vanished = {old: paths for (old, _), paths in self._old_paths().items() if not self._match_present(old, paths)}
        gone = [old for old, paths in vanished.items() if not self._match_traced(old, paths)]
        gone = [old for old in gone if old.kind is not Kind.IMPORT]
        retired = [match for match in self.matches if newly_warns(releases, match)]
        olds = [match.old for match in retired]
        for match in match_vanished(releases, gone, list(self._appeared()), self._near, olds):
            self._record(match, vanished.get(match.old, self._old.paths(match.old)))
        settled = {match.old for match in self.matches if match.evidence}
        for old, kept in [*((each, None) for each in gone), *((each.old, each.new) for each in retired)]:
            if old not in settled and (noticed := match_notice(releases, old, kept, self._counterpart)):
                self._record(noticed, vanished.get(old, self._old.paths(old)))
        self._match_no_longer_served()

    def _today(self, path: str) -> str:
        return moved_path(self._moves, path)

    def _old_paths(self) -> dict[tuple[ApiObject, str], list[str]]:
        """The paths of each old name, the one that users would write first."""
        found: dict[tuple[ApiObject, str], list[str]] = {}
        for old in dict.fromkeys(self._old.names.values()):
            for path in self._old.paths(old):
                found.setdefault((old, last(path)), []).append(path)
        # These were never declared public, but the library went out of its way to keep them.
        for path in dict.fromkeys([*self._served, *self._kept_imports()]):
            named = None if path in self._old.names else self._old.api.find(path)
            if named and named.kind is not Kind.MODULE and (path in self._served or self._old.paths(named)):
                found.setdefault((named, last(path)), []).append(path)
        return found

    def _kept_imports(self) -> Iterator[str]:
        """An import that its module has no use for is there for others."""
        for module in self._old.modules:
            imports = [
                each for each in module.members.values() if self._old.api.owns(each.target) and each.name[0] != "_"
            ]
            lost = [each for each in imports if not each.for_typing and self._is_absent(each.path)]
            yield from (each.path for each in lost if each.name not in module.names_used)

    def _is_absent(self, path: str) -> bool:
        return presence_of(self._new.api, self._today(path)).absent

    def _is_new(self, found: ApiObject) -> bool:
        paths = [found.path, *self._new.paths(found)]
        return not any(path in self._existed and path.endswith(f".{found.name}") for path in paths)

    def _counterpart(self, old: ApiObject) -> ApiObject | None:
        """What the new release has under one of its old paths."""
        if old.kind is Kind.IMPORT and not self._old.api.owns(old.target):
            return old
        paths = [path for path in self._old.paths(old) if last(path) == old.name] + [old.path]
        return next(filter(None, (self._new.api.find(self._today(path)) for path in paths)), None)

    def _match_present(self, old: ApiObject, paths: list[str]) -> bool:
        """Whether the new release still has one of the paths, and does not only serve it with a warning."""
        served = [path for path in paths if self._today(path) in self._served]
        present = [
            path for path in paths if path not in served and presence_of(self._new.api, self._today(path)).present
        ]
        if not present:
            return False
        # A path may be present only in that a `__getattr__` could give it.
        present.sort(key=lambda path: not self._new.api.find(self._today(path)))
        home = self._today(present[0])
        kept = self._new.api.find(home)
        if not kept or kept.kind is Kind.MODULE:
            return True
        name = last(paths[0])
        if kept.name != name == old.name and kept.kind is not Kind.IMPORT and self._is_new(kept):
            module = self._new.api.module(parent(home))
            if module and name in module.members and module.members[name].has_variants:
                return True  # Which of them it is depends on the platform.
            match = match_forward(old, Forward(kept, "an alias", deprecated=False), "the new release imports it as")
        else:
            match = match_kept(self._releases, old, kept, self._is_new)
        if not (match.evidence and self._record(match, paths)) or match.doubt:
            self.matches.append(Match(old, kept))
            for path in (each for each in paths if each in served or self._is_absent(each)):
                fate = (
                    "the new release warns of that path, and has it"
                    if path in served
                    else "it is gone from there, and still"
                )
                doubt = "" if path in served else self._change_of(old, kept)
                self.proposals.append(Proposal("name", path, home, f"{fate} at {home}", doubt))
        return True

    def _change_of(self, old: ApiObject, kept: ApiObject) -> str:
        """Why the old calls may not suit what has the name today."""
        before, after = signature_of(self._old.api, old), signature_of(self._new.api, kept)
        lost = [each.name for each in before if not each.default and each.name not in {it.name for it in after}]
        if lost and after and required(after) < required(before) and not vars(kept.node)["args"].vararg:
            return f"it no longer takes {lost[0]}"
        return "that is another class now" if self._is_replaced(old, kept) else ""

    def _is_replaced(self, old: ApiObject, kept: ApiObject) -> bool:
        """Whether the module that defined a class now has it under a new name, and another class took the old."""
        module = self._new.api.module(self._today(old.module))
        if not module or old.kind is not Kind.CLASS or kept.module == module.path:
            return False
        fresh = (each for each in module.members.values() if each.kind is Kind.CLASS and self._is_new(each))
        return any(old.name in each.name and each in self._new.api.lineage(kept) for each in fresh)

    def _match_traced(self, old: ApiObject, paths: list[str]) -> bool:
        """Whether one of the releases says what became of a name that is gone."""
        module = None
        for path in paths:
            home = self._new.api.module(parent(self._today(path)))
            module = module or home
            if home and home.node is None:
                return True
            if forward := self._served.get(self._today(path)):
                return self._record(match_forward(old, forward, "the new release serves it as"), paths)
        if old.kind is Kind.IMPORT and not self._old.api.owns(old.target) and "." in old.target:
            evidence = "it is gone, and the old release imported it from there"
            doubt = "" if last(old.target) == last(paths[0]) else "it had another name there"
            if old.has_variants:
                doubt = "another branch imported it from elsewhere"
            if not self._is_absent(paths[0]) or re.search(r"(^|\.)_", old.target):
                doubt = doubt or "that path may be private, or the old one still work"
            self.proposals += [Proposal("name", path, old.target, evidence, doubt) for path in paths]
        if last(paths[0]) != old.name and old.kind is not Kind.IMPORT and (own := self._counterpart(old)):
            return self._record(Match(old, own, f"it is gone, and the old release imported {old.name} as it"), paths)
        match = match_synonym(self._releases, old, self._counterpart)
        if not match or match.doubt:
            match = (module and match_gathered(self._releases, old, module)) or match
        return bool(match and self._record(match, paths) and not match.doubt)

    def _match_no_longer_served(self) -> None:
        for path, forward in self._was_served.items():
            if self._is_absent(path) and (new := self._counterpart(forward.target)):
                match = match_forward(forward.target, forward, "it is gone, and the old release served it as")
                self.proposals += self._proposals(dataclasses.replace(match, new=new), [path])

    def _appeared(self) -> Iterator[ApiObject]:
        members = [each for owner in self._new.classes() for each in owner.members.values()]
        static = {
            each: None for each in members if "staticmethod" in decorator_names(each.node) and self._new.paths(each)
        }
        for found in dict.fromkeys([*self._new.names.values(), *static]):
            was_there = found in static and self._old.api.find(self._new.path(found))
            if found.kind is not Kind.IMPORT and self._is_new(found) and not was_there and not warns(found.node):
                yield found

    def _near(self, old: ApiObject, new: ApiObject) -> bool:
        return not self._homes(old, True).isdisjoint(self._homes(new, False))

    def _find_homes(self, found: ApiObject, is_old: bool) -> set[str]:
        """The modules of the new release in which users would look for it."""
        if is_old:
            return {parent(self._today(path)) for path in (found.path, self._old.path(found))}
        return set() if self._new.api.owner(found) else {parent(found.path), parent(self._new.path(found))}

    def _record(self, match: Match, paths: list[str]) -> bool:
        """Whether the match leads to a public name."""
        proposals = list(self._proposals(match, paths))
        self.proposals += proposals
        if proposals and not proposals[0].doubt:
            self.matches.append(match)
        return bool(proposals)

    def _proposals(self, match: Match, paths: list[str]) -> Iterator[Proposal]:
        if match.call:
            call = match.call
            yield from (
                Proposal("call", path, call.new, match.evidence, match.doubt, parameters=call.parameters)
                for path in paths
            )
            return
        offered = [path for path in self._offered(match.new, paths[0]) if path not in map(self._today, paths)]
        for path in paths if offered else ():
            # Stay as close to where users imported it from as the new release allows.
            home = parent(self._today(path))
            new = min(offered, key=lambda each: (not each.endswith(f".{match.new.name}"), parent(each) != home))
            # A further path needs no entry where it leads to the new name too.
            if path == paths[0] or parent(new) != home:
                copy = next((each for each in self._copies if is_within(new, each)), "")
                doubt = match.doubt or (copy and COPY.format(copy))
                yield Proposal("name", path, new, match.evidence, doubt)

    def _offered(self, new: ApiObject, old_path: str) -> list[str]:
        if new.kind is not Kind.IMPORT or self._new.api.owns(new.target):
            if paths := self._new.paths(new):
                return paths
            # What a `__getattr__` sends users to is theirs to use, and so is the version.
            is_named = old_path in self._was_served or self._today(old_path) in self._served
            if new.name == "__version__" and self._new.api.find(version := f"{top(old_path)}.{new.name}"):
                return [version]
            return [new.path] if is_named and "._" not in new.path and new.kind is not Kind.IMPORT else []
        # Another library's name, which a package around the old path may offer too.
        around = (f"{package}.{last(new.target)}" for package in prefixes(parent(old_path)))
        return [path for path in around if path in self._new.names and self._new.names[path].target == new.target] or [
            new.target
        ]

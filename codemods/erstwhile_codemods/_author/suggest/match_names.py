"""Finds functions, classes and constants that were renamed or moved."""

from __future__ import annotations

from collections.abc import Iterator

from ..._dotted import last, parent
from ..forwarding import Forward, forward_of, served_forward, warns
from ..objects import ApiObject, Kind
from ..presence import presence_of
from ..syntax import decorator_names
from .match_kept import followed, match_forward, match_kept, newly_warns
from .match_modules import Moves, moved_path
from .match_vanished import match_vanished
from .proposals import Match, Proposal, Releases


class NameMatcher:
    """`matches` pairs every old name that has a counterpart, renamed or not."""

    def __init__(self, releases: Releases, moves: Moves) -> None:
        self._releases, self._moves = releases, moves
        self._old, self._new = releases.old, releases.new
        self._paths: dict[tuple[ApiObject, str], list[str]] = {}
        for found in dict.fromkeys(self._old.names.values()):
            for path in self._old.paths(found):
                self._paths.setdefault((found, last(path)), []).append(path)
        self._existed = {self._today(path) for path in self._old.names}
        self.matches: list[Match] = []
        self.proposals: list[Proposal] = []
        vanished = {old: paths for (old, _), paths in self._paths.items() if not self._match_present(old, paths)}
        gone = [old for old, paths in vanished.items() if not self._match_traced(old, paths)]
        gone = [old for old in gone if old.kind is not Kind.IMPORT]
        retired = [match.old for match in self.matches if newly_warns(releases, match)]
        for match in match_vanished(releases, gone, list(self._appeared()), self._near, retired):
            self._record(match, vanished.get(match.old, self._old.paths(match.old))[:1])

    def _today(self, path: str) -> str:
        return moved_path(self._moves, path)

    def _is_new(self, found: ApiObject) -> bool:
        paths = [found.path, *self._new.paths(found)]
        return not any(path in self._existed and path.endswith(f".{found.name}") for path in paths)

    def _match_present(self, old: ApiObject, paths: list[str]) -> bool:
        """Whether the new release still has one of the paths."""
        present = [path for path in paths if presence_of(self._new.api, self._today(path)).present]
        if not present:
            return False
        kept = self._new.api.find(self._today(present[0]))
        if not kept or kept.kind is Kind.MODULE:
            return True
        name = last(paths[0])
        if kept.name != name == old.name and kept.kind is not Kind.IMPORT and self._is_new(kept):
            match = match_forward(old, Forward(kept, "an alias", deprecated=False), "the new release imports it as")
        else:
            match = match_kept(self._releases, old, kept, self._is_new)
        if not (match.evidence and self._record(match, paths[:1])) or match.doubt:
            self.matches.append(Match(old, kept))
            lost = [
                path for path in paths if not match.evidence and presence_of(self._new.api, self._today(path)).absent
            ]
            home = self._today(present[0])
            self.proposals += [
                Proposal("name", path, home, f"it is gone from there, and still at {home}") for path in lost
            ]
        return True

    def _match_traced(self, old: ApiObject, paths: list[str]) -> bool:
        """Whether one of the releases says what became of a name that is gone."""
        for path in paths:
            module = self._new.api.module(parent(self._today(path)))
            if module and module.node is None:
                return True
            if forward := module and served_forward(self._new.api, module, last(path)):
                return self._record(match_forward(old, forward, "the new release serves it as"), [path])
        if old.kind is Kind.IMPORT and not self._old.api.owns(old.target) and "." in old.target:
            evidence = "it is gone, and the old release imported it from there"
            doubt = "" if last(old.target) == last(paths[0]) else "it had another name there"
            self.proposals.append(Proposal("name", paths[0], old.target, evidence, doubt))
        forward = forward_of(self._old.api, old)
        if not forward or not (
            forward.deprecated or (forward.form == "an alias" and forward.target.kind is not Kind.ATTRIBUTE)
        ):
            return False
        forward = followed(self._old.api, forward)
        target = forward.target
        today = target if target.kind is Kind.IMPORT else self._new.api.find(self._today(self._old.path(target)))
        if not today:
            return False
        match = match_forward(old, forward, "it is gone, and the old release had it as")
        return self._record(Match(old, today, match.evidence, match.doubt, match.keywords), paths[:1])

    def _appeared(self) -> Iterator[ApiObject]:
        members = [each for owner in self._new.classes() for each in owner.members.values()]
        static = [each for each in members if "staticmethod" in decorator_names(each.node) and self._new.paths(each)]
        for found in dict.fromkeys([*self._new.names.values(), *static]):
            was_there = found in static and self._old.api.find(self._new.path(found))
            if found.kind is not Kind.IMPORT and self._is_new(found) and not was_there and not warns(found.node):
                yield found

    def _near(self, old: ApiObject, new: ApiObject) -> bool:
        if self._new.api.owner(new):
            return False
        before = {parent(self._today(path)) for path in (old.path, self._old.path(old))}
        return bool(before & {parent(path) for path in (new.path, self._new.path(new))})

    def _record(self, match: Match, paths: list[str]) -> bool:
        """Whether the match leads to a public name."""
        if match.new.kind is Kind.IMPORT:
            offered = [] if self._new.api.owns(match.new.target) else [match.new.target]
        else:
            offered = [path for path in self._new.paths(match.new) if path not in map(self._today, paths)]
        if not offered:
            return False
        # Stay as close to where users imported it from as the new release allows.
        home = parent(self._today(paths[0]))
        new = min(offered, key=lambda path: (not path.endswith(f".{match.new.name}"), parent(path) != home))
        self.proposals += [Proposal("name", path, new, match.evidence, match.doubt) for path in paths]
        if not match.doubt:
            self.matches.append(match)
        return True

"""Names what an earlier release offered that has since vanished without an entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from erstwhile._manifest import Entry
from erstwhile._template import Template

from ..._dotted import is_within, last, parent, prefixes
from ..api import Api
from ..objects import ApiObject, Kind
from ..presence import constructor_of, presence_in, presence_of, presence_of_parameter, signature_of
from ..public import Surface


class Losses:
    """Compares the public names of an earlier release with today's source and entries."""

    def __init__(self, old: Surface, api: Api, entries: Sequence[Entry]) -> None:
        self._old, self._api = old, api
        retiring = [entry for entry in entries if not entry.removes_form]
        self._by_path = {entry.old: entry for entry in retiring if not entry.of}
        self._owned = [(api.find(entry.of), entry) for entry in retiring if entry.of]
        # A removed form of call accounts for its own keywords, and for nothing else.
        self._removed_keywords = {
            (api.original(taker), name)
            for entry in entries
            if entry.removes_form and (taker := api.find(entry.subject))
            for name in Template.of(entry).parameter_names
        }

    def names(self) -> Iterator[str]:
        """Each loss once: not the names in a lost module, nor the members of a lost class."""
        lost: list[str] = []
        for module in self._old.modules:
            if not any(is_within(module.path, path) for path in lost) and self._is_lost(module):
                lost.append(module.path)
        yield from lost
        for found in dict.fromkeys(self._old.names.values()):
            paths = [path for path in self._old.paths(found) if not any(is_within(path, each) for each in lost)]
            # By the measure that today's source is held to: a name that only type checkers saw was never there.
            if paths := [path for path in paths if not presence_of(self._old.api, path).absent]:
                yield from self._of_name(found, paths)

    def aliases(self, earlier: Sequence[Entry]) -> Iterator[str]:
        """The old names that worked through the earlier release's manifest, and whose entries were deleted."""
        for entry in earlier:
            if entry.has_shim and entry.kind != "removal" and self._is_dropped(entry):
                yield entry.subject

    def _is_dropped(self, entry: Entry) -> bool:
        if not entry.of:
            return self._is_gone(entry.old)
        owner = self._owner_today(entry.of)
        if not owner or self._entry_for(owner, entry.old):
            return False
        if entry.kind == "parameter":
            return presence_of_parameter(self._api, owner, entry.old).absent
        return entry.kind == "value" or presence_in(self._api, owner, entry.old).absent

    def _is_lost(self, module: ApiObject) -> bool:
        """Where some of its names have entries, the others are named one by one instead."""
        names = (f"{module.path}.{name}" for name, _ in self._old.offered_by(module))
        return self._is_gone(module.path) and not any(name in self._by_path for name in names)

    def _is_gone(self, path: str) -> bool:
        """Whether a name with an entry of its own still exists is for the check of that entry."""
        today = self._today(path)
        return path not in self._by_path and bool(today) and presence_of(self._api, today).absent

    def _today(self, path: str) -> str:
        """Where the entries lead a path; nowhere if it was removed or became an expression."""
        for _ in range(len(self._by_path)):
            entry = next(filter(None, map(self._by_path.get, prefixes(path))), None)
            if not entry or (is_within(entry.new, entry.old) and is_within(path, entry.new)):
                break
            if entry.kind in ("call", "removal"):
                return ""
            path = entry.new + path.removeprefix(entry.old)
        return path

    def _owner_today(self, path: str) -> ApiObject | None:
        if (found := self._api.find(self._today(path))) or not (owner := self._api.find(self._today(parent(path)))):
            return found
        return self._member_today(owner, last(path))

    def _of_name(self, found: ApiObject, paths: list[str]) -> Iterator[str]:
        # An entry for one path to an object serves its other paths of that name.
        entered = {last(path): path for path in (*paths, found.path) if self._today(path) != path}
        gone: dict[str, str] = {}
        kept = None
        for path in paths:
            if self._is_gone(path):
                path = entered.get(last(path), path)
            if self._is_gone(path):
                gone.setdefault(last(path), path)
            kept = kept or self._api.find(self._today(path))
        yield from gone.values()
        if kept:
            yield from self._within(found, self._api.original(kept), paths[0])

    def _within(self, before: ApiObject, after: ApiObject, shown: str) -> Iterator[str]:
        if before.kind is Kind.CLASS and after.kind is Kind.CLASS:
            for name, member in self._old.members(before).items():
                if today := self._member_today(after, name):
                    yield from self._within(member, self._api.original(today), f"{shown}.{name}")
                elif not self._entry_for(after, name) and f"{shown}.{name}" not in self._by_path:
                    bases = filter(self._old.paths, self._old.api.lineage(before)[1:])
                    overrides = any(self._old.api.member(base, name) for base in bases)
                    if not overrides and presence_in(self._api, after, name).absent:
                        yield f"{shown}.{name}"
        function = constructor_of(self._old.api, before) if before.kind is Kind.CLASS else before
        owner = function and before.kind is Kind.CLASS and self._old.api.owner(function)
        if not function or (owner and owner is not before and self._old.paths(owner)):
            return
        for each in signature_of(self._old.api, function):
            if each.by_keyword and not each.name.startswith("_") and self._lacks_keyword(after, each.name):
                yield f"{shown}({each.name}=)"

    def _lacks_keyword(self, taker: ApiObject, name: str) -> bool:
        has_entry = (taker, name) in self._removed_keywords or self._entry_for(taker, name, True)
        return not has_entry and presence_of_parameter(self._api, taker, name).absent

    def _member_today(self, owner: ApiObject, name: str) -> ApiObject | None:
        seen = set()
        while (entry := self._entry_for(owner, name, False)) and name not in seen:
            if entry.kind != "member":
                return None
            seen.add(name)
            name = entry.new
        return self._api.member(owner, name)

    def _entry_for(self, found: ApiObject, old: str, keyword: bool | None = None) -> Entry | None:
        """The entry for a member or keyword of `found`, or of what it inherits from or overrides."""
        owner = self._api.owner(found)
        if found.kind is Kind.CLASS:
            family = [*self._api.lineage(found), *filter(None, [constructor_of(self._api, found)])]
        else:
            family = [each.members.get(found.name, found) for each in self._api.lineage(owner)] if owner else [found]
        for of, entry in self._owned:
            is_keyword = entry.kind == "parameter" or entry.keyword
            if entry.old == old and of and self._api.original(of) in family and keyword in (None, is_keyword):
                return entry
        return None

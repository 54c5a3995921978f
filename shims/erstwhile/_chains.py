"""Follows an entry through later renames to today's spelling."""

from __future__ import annotations

from ._entry import Entry
from ._typing import Iterable


class Chains:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._entries = {entry.subject: entry for entry in entries if entry.kind != "call" and entry.replacement}
        self._modules = {entry.old: entry.new for entry in self._entries.values() if entry.kind == "module"}

    def newest(self, entry: Entry) -> Entry:
        """`entry`, with its `new` as it is spelt after every later rename."""
        if entry.kind in ("call", "removal"):
            return entry
        if not self._modules and entry.replacement not in self._entries:
            return entry
        for _ in self._entries:  # Bounded, as moved modules can form a cycle that no two entries show.
            later = self._entries.get(entry.replacement)
            if later and not (later.reused and release(entry.since) >= release(later.reused)):
                entry = entry._replace(new=later.new, new_module=later.new_module)
            elif not later and not entry.of and (moved := self._move(entry.new)) != entry.new:
                entry = entry._replace(new=moved, new_module=self._move(entry.new_module))
            else:
                break
        return entry

    def module_today(self, path: str) -> str:
        """`path` with any module in it that has moved spelt the new way."""
        for _ in self._modules:
            if path == (path := self._move(path)):
                break
        return path

    def _move(self, path: str) -> str:
        prefix = path
        while prefix and prefix not in self._modules:
            prefix = prefix.rpartition(".")[0]
        if not prefix or self._entries[prefix].reused:
            return path
        new = self._modules[prefix]
        # A module may have moved into a package of its old name.
        inside = new.startswith(f"{prefix}.") and f"{path}.".startswith(f"{new}.")
        return path if inside else new + path[len(prefix) :]


def release(version: str) -> tuple[int, ...]:
    """The leading numbers of a version, without trailing zeros. `packaging` is not at hand in the shims."""
    from itertools import takewhile

    numbers = [int(digits) for part in version.split(".") if (digits := "".join(takewhile(str.isdecimal, part)))]
    while numbers and not numbers[-1]:
        numbers.pop()
    return tuple(numbers)

"""An entry with `alias = false`: the old name is gone, and the usual error gives the new one."""

from __future__ import annotations

from .._absent import advise_on_module, advise_on_name
from .._entry import Entry
from .._installation import Installation
from .._notice import describe
from .._typing import Any


def apply(entry: Entry, installation: Installation) -> None:
    advice = describe(entry, gone=True)
    parent, _, name = entry.old.rpartition(".")

    def advise(_: object, holder: Any) -> None:
        advise_on_name(holder, name, advice)

    if entry.kind == "module":
        advise_on_module(entry.old, advice, installation.hooks)
    if entry.of:
        installation.with_owner(entry, advise)
    elif parent:
        installation.with_parent(entry, advise, lambda path: advise_on_module(path, advice, installation.hooks))

"""Lets code import a removed module, if all that it wants from it has been restored.

`from pipes import quote` then works, while `import imp` in code that needs the rest of `imp` still fails.
"""

from __future__ import annotations

import sys
from functools import partial
from importlib.machinery import ModuleSpec
from itertools import pairwise
from types import CodeType, ModuleType

from .._entry import Entry
from .._frames import importer
from .._packs import LIBRARIES
from .._typing import Sequence
from .fallbacks import would_fail
from .restoration import Restoration


class _PassingSpec(ModuleSpec):
    """Its module leaves `sys.modules` as soon as it has loaded, so that each importer is judged by itself."""

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if name == "_initializing" and not value:
            sys.modules.pop(self.name, None)


class _EmptyLoader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """The entries that wait for this module fill it."""


def provide(entries: list[Entry], installation: Restoration) -> None:
    restored: dict[str, set[str]] = {}
    removed = {entry.old for entry in entries if entry.kind == "removal" and "." not in entry.subject}
    for entry in (entry for entry in entries if entry.kind in ("name", "call") and not entry.of):
        module, _, name = entry.old.rpartition(".")
        # A library's module may go with its names. One that is still there is found first.
        if module in removed or (entry.package in LIBRARIES and "." in module):
            restored.setdefault(module, set()).add(name)
    for module, names in restored.items():
        installation.provided.add(module)
        installation.hooks.provide_last(module, partial(_find, names))


def _find(restored: set[str], name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    frame = importer(sys._getframe())
    wanted = _wanted(frame.f_code, name) if frame and would_fail(ModuleNotFoundError) else None
    return _PassingSpec(name, _EmptyLoader()) if wanted and wanted <= restored else None  # type: ignore[arg-type]


def _wanted(code: CodeType, module: str) -> set[str]:
    """The names that `code` takes from `module`, by `from` or as attributes."""
    from .bytecode import steps as steps_of

    steps = list(steps_of(code))
    wanted, bound, importing = set(), set(), None
    for (operation, name), (following, next_name) in pairwise(steps):
        if operation == "IMPORT_NAME":
            importing = name
            if name == module and following.startswith("STORE_"):
                bound.add(next_name)
        elif operation == "IMPORT_FROM" and importing == module:
            wanted.add(name)
    for (operation, name), (following, next_name) in pairwise(steps):
        if operation.startswith("LOAD_") and name in bound and following in ("LOAD_ATTR", "LOAD_METHOD"):
            wanted.add(next_name)
    return wanted

"""Lets code import a removed module, if all that it wants from it has been restored.

`from pipes import quote` then works, while `try: import imp` in code that needs the rest of `imp` still fails.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from itertools import pairwise
from types import CodeType, ModuleType

from .._frames import importer
from .._manifest import Entry
from .._site import Site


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


def provide(entries: list[Entry], site: Site) -> None:
    for gone in (entry.old for entry in entries if entry.kind == "removal" and "." not in entry.subject):
        paths = (entry.old.partition(".") for entry in entries if entry.kind in ("name", "call") and not entry.of)
        if restored := {name for module, _, name in paths if module == gone}:
            site.hooks.provide_last(gone, partial(_find, restored))


def _find(restored: set[str], name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    frame = importer(sys._getframe())
    wanted = _wanted(frame.f_code, name) if frame else None
    return _PassingSpec(name, _EmptyLoader()) if wanted and wanted <= restored else None  # type: ignore[arg-type]


def _wanted(code: CodeType, module: str) -> set[str]:
    """The names that `code` takes from `module`, by `from` or as attributes."""
    steps = list(_steps(code))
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


def _steps(code: CodeType) -> Iterator[tuple[str, str]]:
    import dis

    for instruction in dis.get_instructions(code):
        if instruction.opname not in ("EXTENDED_ARG", "PUSH_NULL"):
            # From 3.13 on, one instruction may stand for two, each with a variable.
            names = instruction.argval if "_FAST_" in instruction.opname else None
            first, *second = names if isinstance(names, tuple) else [instruction.argval]
            yield instruction.opname, first if isinstance(first, str) else ""
            yield from (("LOAD_FAST", name) for name in second)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)

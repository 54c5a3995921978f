"""Where one manifest is being installed: it runs each entry's work as soon as the object concerned exists."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import _paths
from ._chains import Chains
from ._hooks import ImportHooks
from ._manifest import Entry, Manifest
from ._notice import Notice, SparingNotice, complain

# Given what holds the object (None for a top-level module) and the object.
Work = Callable[[Any, Any], None]


class Site:
    """`restoring` is for `erstwhile run`: the names are someone else's, and only what is gone may be touched."""

    def __init__(self, manifest: Manifest, hooks: ImportHooks, *, restoring: bool = False) -> None:
        self.chains = Chains(manifest.entries)
        self.hooks, self.restoring = hooks, restoring
        self._path, self._entries = manifest.path, manifest.entries

    def notice(self, entry: Entry) -> Notice:
        return SparingNotice(entry) if self.restoring else Notice(entry)

    def mentions(self, path: str) -> bool:
        """Whether `path` is itself an old name, which another entry may supply."""
        return any(entry.subject == path for entry in self._entries)

    def skip(self, entry: Entry, cause: object) -> None:
        # A pack covers many releases, so most of its entries do not fit the installed one.
        if not self.restoring:
            complain(f"{self._path}: [[{entry.kind}]] {entry.subject} cannot be applied: {cause}", self._path)

    def attempt(self, entry: Entry, work: Callable[..., None], *arguments: object) -> None:
        try:
            work(*arguments)
        except Exception as error:  # Whatever went wrong, it must not break the library's import.
            self.skip(entry, error)

    def with_owner(self, entry: Entry, work: Work) -> None:
        """Do `work` on the entry's `of`."""
        self._await(entry, entry.of, entry.of_module, work, None)

    def with_parent(self, entry: Entry, work: Work, absent: Callable[[str], None] | None = None) -> None:
        """Do `work` on the module or class that had the entry's `old`, or give `absent` its path if it is gone too."""
        path = self.chains.module_today(entry.old.rpartition(".")[0])
        module = path if path in sys.modules else self.chains.module_today(entry.old_module)
        self._await(entry, path, module, work, absent)

    def is_importable(self, package: object, name: str) -> bool:
        """Whether `name`, a submodule of `package`, really exists."""
        search_path = _paths.own(package, "__path__")
        return search_path is not _paths.MISSING and self.hooks.find_elsewhere(name, search_path) is not None

    def _await(self, entry: Entry, path: str, module: str, work: Work, absent: Callable[[str], None] | None) -> None:
        def again(_: ModuleType) -> None:
            self.attempt(entry, self._await, entry, path, module, work, absent)

        holder, value, reached, rest = _paths.walk(path, module)
        key = f"{entry.subject} {path}"
        if not rest:
            work(holder, value)
            self._repeat_on_reload(entry, value, work)
        elif value is _paths.MISSING:
            self.hooks.after(reached, key, again)
        elif self.is_importable(value, submodule := f"{reached}.{rest[0]}"):
            self.hooks.after(submodule, key, again)
        elif isinstance(value, ModuleType) and "__getattr__" in vars(value) and not absent:
            self._await_lazy_export(entry, path, reached, rest[0], work)
        elif absent:
            absent(path)
        else:
            self.skip(entry, f"{reached} has no `{rest[0]}`")

    def _repeat_on_reload(self, entry: Entry, value: Any, work: Work) -> None:
        if isinstance(value, ModuleType):
            home, path = value.__name__, value.__name__
        else:
            home = getattr(value, "__module__", None) or ""
            path = f"{home}.{getattr(value, '__qualname__', '')}"

        def again(_: ModuleType) -> None:
            found = _paths.walk(path, home)
            if not found.rest:
                self.attempt(entry, work, found.holder, found.value)

        self.hooks.after(home, f"{entry.subject} {path}", again)

    def _await_lazy_export(self, entry: Entry, path: str, exporter: str, name: str, work: Work) -> None:
        """Asking a module's `__getattr__` would import early, so wait until some submodule has defined the name."""

        def fetch() -> None:
            holder = _paths.resolve(path.rpartition(".")[0])
            work(holder, getattr(holder, path.rpartition(".")[2]))

        def check(loaded: ModuleType) -> None:
            if _paths.own(loaded, name) is not _paths.MISSING:
                self.attempt(entry, fetch)

        root = exporter.partition(".")[0]
        self.hooks.after(f"{root}.*", f"{entry.subject} {path}", check)
        for loaded in loaded_modules(root):
            check(loaded)


def loaded_modules(package: str) -> list[ModuleType]:
    prefix = f"{package}."
    found = [module for name, module in sys.modules.copy().items() if name == package or name.startswith(prefix)]
    return [module for module in found if isinstance(module, ModuleType)]

"""Where one manifest is being installed: it runs each entry's work as soon as the object concerned exists."""

from __future__ import annotations

import sys

from . import _paths
from ._chains import Chains
from ._entry import Entry, Manifest
from ._hooks import ImportHooks
from ._notice import Notice, complain
from ._paths import import_target, pending_spec
from ._typing import Any, Callable, FrameType, ModuleType

# Given what holds the object (None for a top-level module) and the object.
Work = Callable[[Any, Any], None]


class Installation:
    #: True under `erstwhile run`: the names are someone else's, and only what is gone may be touched.
    restoring = False

    def __init__(self, manifest: Manifest, hooks: ImportHooks) -> None:
        self.chains, self.hooks = Chains(manifest.entries), hooks
        self._path, self._entries = manifest.path, manifest.entries

    def notice(self, entry: Entry) -> Notice:
        return Notice(entry)

    def would_fail(self, error: type[Exception], everyday: str = "") -> bool:
        """Whether the running code needs an old name. A library's own old names exist for all who ask."""
        return True

    def star_gives(self, name: str, importer: FrameType) -> bool:
        """Whether a star import may bind an old name. It never replaces what the importer has."""
        return name not in importer.f_locals and name not in importer.f_builtins

    def mentions(self, path: str) -> bool:
        """Whether `path` is itself an old name, which another entry may supply."""
        return any(entry.subject == path for entry in self._entries)

    def skip(self, entry: Entry, cause: object) -> None:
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

    def expects(self, package: object, name: str) -> bool:
        """Whether a submodule may yet be imported."""
        return self.is_importable(package, name)

    def _await(self, entry: Entry, path: str, module: str, work: Work, absent: Callable[[str], None] | None) -> None:
        def again(_: ModuleType) -> None:
            self.attempt(entry, self._await, entry, path, module, work, absent)

        holder, value, reached, rest = _paths.walk(path, module)
        key = (id(entry), path)
        if pending_spec(value):
            self.hooks.watch_pending(value)
            self.hooks.after(reached, key, again)
        elif value is None and self.is_importable(holder, reached):  # An optional submodule that failed to import.
            self.hooks.after(reached, key, again)
        elif not rest:
            work(holder, value)
            self._repeat_on_reload(entry, value, work)
        elif value is _paths.MISSING:
            self.hooks.after(reached, key, again)
        elif target := import_target(_paths.own(value, rest[0])):
            self._await_lazy_import(entry, ".".join([target, *rest[1:]]), work, absent)
        elif self.expects(value, submodule := f"{reached}.{rest[0]}"):
            self.hooks.after(submodule, key, again)
        elif isinstance(value, ModuleType) and "__getattr__" in vars(value) and not absent:
            self._await_lazy_export(entry, path, reached, rest[0], work)
        elif absent:
            absent(path)
        else:
            self.skip(entry, f"{reached} has no `{rest[0]}`")

    def _await_lazy_import(self, entry: Entry, path: str, work: Work, absent: Callable[[str], None] | None) -> None:
        """Go where the import leads. A package that imports its own submodule leads back to itself."""
        parts = path.split(".")
        module = parts[0]
        for name in parts[1:]:
            if module not in sys.modules or not self.is_importable(sys.modules[module], f"{module}.{name}"):
                break
            module = f"{module}.{name}"
        self._await(entry, path, module, work, absent)

    def _repeat_on_reload(self, entry: Entry, value: Any, work: Work) -> None:
        if isinstance(value, ModuleType):
            home, path = value.__name__, value.__name__
        else:
            home = getattr(value, "__module__", None) or ""
            path = f"{home}.{getattr(value, '__qualname__', '')}"

        def again(module: ModuleType) -> None:
            holder, value, _, rest = _paths.walk(path, home)
            if not rest:
                self.attempt(entry, work, holder, value)

        self.hooks.after(home, (id(entry), path), again)

    def _await_lazy_export(self, entry: Entry, path: str, exporter: str, name: str, work: Work) -> None:
        """Asking a module's `__getattr__` would import early, so wait until some submodule has defined the name."""

        def fetch() -> None:
            holder = _paths.resolve(path.rpartition(".")[0])
            work(holder, getattr(holder, path.rpartition(".")[2]))

        def check(loaded: ModuleType) -> None:
            if _paths.own(loaded, name) is not _paths.MISSING:
                self.attempt(entry, fetch)

        root = exporter.partition(".")[0]
        self.hooks.after(f"{root}.*", (id(entry), path), check)
        for loaded in self.loaded_modules(root):
            check(loaded)

    def loaded_modules(self, package: str) -> list[ModuleType]:
        """Those that `LazyLoader` has yet to run are left to the hooks."""
        prefix = f"{package}."
        found = [module for name, module in sys.modules.copy().items() if name == package or name.startswith(prefix)]
        for module in found:
            self.hooks.watch_pending(module)
        return [module for module in found if not pending_spec(module) and isinstance(module, ModuleType)]

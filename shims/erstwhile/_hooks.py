"""One meta-path finder for each installation: it acts when a module has loaded, and supplies modules that are gone."""

from __future__ import annotations

import sys
from _thread import get_ident

from ._frames import leave_traceback, transparent
from ._paths import pending_spec
from ._typing import TYPE_CHECKING, Any, Callable, ModuleSpec, ModuleType, Sequence

if TYPE_CHECKING:
    Action = Callable[[ModuleType], None]
    Provider = Callable[[str, Sequence[str] | None], ModuleSpec | None]


class ImportHooks:
    """Actions and providers are filed under a module's name, or under `package.*` for everything below it."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self._actions: dict[str, dict[object, Action]] = {}
        self._providers: dict[str, Provider] = {}
        self._last_resorts: dict[str, list[Provider]] = {}
        self._roots: set[str] = set()
        self._searching: set[tuple[int, str]] = set()

    def activate(self) -> None:
        """Go first on `sys.meta_path`, in place of the hooks that an earlier import of the owner left."""
        others = [hooks for hooks in sys.meta_path if not (type(hooks) is ImportHooks and hooks.owner == self.owner)]
        sys.meta_path[:] = [self, *others]

    def after(self, pattern: str, key: object, action: Action) -> None:
        """Run `action` each time a matching module has been executed. It replaces an earlier one with that `key`."""
        if pattern not in self._actions:
            self._actions[pattern] = {}
            self._roots.add(pattern.partition(".")[0])
        self._actions[pattern][key] = action

    def watch_pending(self, module: object) -> None:
        """Make `after` hold for a module that `LazyLoader` has yet to run, though another finder found it."""
        if (spec := pending_spec(module)) and getattr(spec.loader, "_loaded", None) != self._loaded:
            spec.loader = _WatchedLoader(spec, self._loaded)  # type: ignore[assignment]

    def provide(self, pattern: str, provider: Provider) -> None:
        """Ask `provider` for a matching module before any other finder. The most specific pattern wins."""
        self._providers.setdefault(pattern, provider)
        self._roots.add(pattern.partition(".")[0])

    def provide_last(self, name: str, provider: Provider) -> None:
        """Ask `provider` for the module `name` if no finder has it."""
        self._last_resorts.setdefault(name, []).append(provider)
        self._roots.add(name.partition(".")[0])

    def find_elsewhere(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """What the other finders make of a module."""
        search = (get_ident(), name)
        self._searching.add(search)  # Another installation's hooks will ask us in turn.
        try:
            finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
            return next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._searching.discard(search)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._roots or (get_ident(), name) in self._searching:
            return None
        patterns = _patterns(name)
        provider = next(filter(None, map(self._providers.get, patterns)), None)
        if provider and (spec := provider(name, path)):
            return spec
        watched = any(pattern in self._actions for pattern in patterns)
        if not watched and name not in self._last_resorts:
            return None
        spec = self.find_elsewhere(name, path, target)
        if spec is None and name in self._last_resorts:
            try:
                spec = next(filter(None, (resort(name, path) for resort in self._last_resorts[name])), None)
            except ModuleNotFoundError as error:
                error.with_traceback(None)  # It stands for the import system's own error.
                raise
        if spec and watched and (spec.loader is None or hasattr(spec.loader, "exec_module")):
            spec.loader = _WatchedLoader(spec, self._loaded)  # type: ignore[assignment]
        return spec

    def _loaded(self, name: str, module: ModuleType) -> None:
        for pattern in _patterns(name):
            for action in tuple(self._actions.get(pattern, {}).values()):
                action(sys.modules.get(name, module))


_watchers = ImportHooks(__name__)


def when_imported(name: str, action: Action) -> None:
    """Run `action` on a module of someone else's, now or once it is imported. We do not import it ourselves."""
    if module := sys.modules.get(name):
        action(module)
        return
    _watchers.after(name, action, action)
    if _watchers not in sys.meta_path:
        _watchers.activate()


def _patterns(name: str) -> list[str]:
    patterns = [name]
    while name := name.rpartition(".")[0]:
        patterns.append(f"{name}.*")
    return patterns


class _WatchedLoader:
    """Stands in for a module's loader until the module runs, and leaves no trace on it."""

    def __init__(self, spec: ModuleSpec, loaded: Callable[[str, ModuleType], None]) -> None:
        self._spec, self._loaded = spec, loaded
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_loader"), name)

    @transparent
    def create_module(self, spec: ModuleSpec) -> Any:
        if self._loader is not None:
            return self._loader.create_module(spec)
        from importlib.util import module_from_spec

        # A namespace package gets its loader only as its module is made.
        outermost, spec.loader = spec.loader, None
        module = module_from_spec(spec)
        self._loader, spec.loader = spec.loader, outermost
        return module

    @transparent
    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        try:
            if self._loader is not None:
                self._loader.exec_module(module)
        except BaseException:
            leave_traceback()
            raise
        self._loaded(self._spec.name, module)

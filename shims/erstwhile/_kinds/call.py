"""`[[call]]`: a call's arguments have moved, or a call or constant has become an expression."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from .. import _callables, _gate
from .._frames import leave_traceback, transparent
from .._manifest import Entry
from .._notice import Notice, describe
from .._paths import MISSING, inherited, own, put, resolve
from .._site import Site
from .module import provide_empty
from .name import supply

if TYPE_CHECKING:
    from .._interpreter import Recipe


class _Member:
    """A method or, without `parameters`, a read-only attribute."""

    def __init__(self, entry: Entry, notice: Notice) -> None:
        self._entry, self._notice = entry, notice
        self.__doc__ = self._notice.message

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        if self._entry.parameters is None:
            value = self if instance is None else _recipe(self._entry).run((instance,), {})
        else:
            value = _function(self._entry) if instance is None else MethodType(_function(self._entry), instance)
        self._notice.read()
        return value


def apply(entry: Entry, site: Site) -> None:
    def attach(_: object, holder: Any) -> None:
        name = entry.old.rpartition(".")[2]
        if entry.of and not isinstance(holder, type):
            raise TypeError(f"{entry.of} is not a class")
        if (inherited if isinstance(holder, type) else own)(holder, name) is not MISSING:
            if entry.parameters is not None and re.search(rf"\.{name}\s*\(", entry.new):
                _bridge_old_calls(holder, name, entry, site.notice(entry))
        elif entry.of:
            put(holder, name, _Member(entry, site.notice(entry)))
        elif entry.parameters is None:
            supply(holder, entry, lambda: _recipe(entry).run((), {}), site)
        else:
            supply(holder, entry, lambda: _function(entry), site)

    if entry.of:
        site.with_owner(entry, attach)
    else:
        absent = None if site.restoring else lambda path: provide_empty(path, entry, attach, site)
        site.with_parent(entry, attach, absent)


@cache
def _recipe(entry: Entry) -> Recipe:
    from .._interpreter import Recipe  # It needs `inspect`, which is slow to import.

    return Recipe(entry)


@cache
def _function(entry: Entry) -> Callable[..., Any]:
    recipe = _recipe(entry)

    def function(*args: object, **kwargs: object) -> Any:
        return recipe.run(args, kwargs)

    # Named so that `pickle` finds it again, for multiprocessing.
    home, function.__name__ = entry.subject.rsplit(".", 1)
    if entry.of:
        owner = resolve(entry.of, entry.of_module)
        function.__module__, function.__qualname__ = owner.__module__, f"{owner.__qualname__}.{entry.old}"
    else:
        function.__module__, function.__qualname__ = home, function.__name__
    function.__doc__, vars(function)["__signature__"] = describe(entry), recipe.signature
    return function


def _bridge_old_calls(holder: Any, name: str, entry: Entry, notice: Notice) -> None:
    """The function is still there, so only a call that fits the old signature and not the new one is an old call."""
    is_class = isinstance(own(holder, name), type)
    function = _callables.editable(own(holder, name), "__init__") if is_class else _callables.editable(holder, name)
    if own(function, "_erstwhile_call") == entry:
        return
    vars(function)["_erstwhile_call"] = entry
    # How many leading arguments the function gets that the entry's parameters do not describe.
    hidden = int(is_class or (not entry.of and isinstance(own(holder, name), classmethod)))
    static = bool(entry.of) and isinstance(inherited(holder, name), staticmethod)

    @transparent
    def handle(original: FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return original(*args, **kwargs)
        except TypeError:
            old_args = (holder, *args) if static else args[hidden:]
            if _may_fit(original, args, kwargs) or not _recipe(entry).fits(old_args, kwargs):
                leave_traceback()
                raise
        except BaseException:
            leave_traceback()
            raise
        notice.passed()
        if is_class:
            return _recipe(entry).run_as(lambda *new, **named: original(args[0], *new, **named), old_args, kwargs)
        if entry.of:
            receiver = () if static else args[:1]
            return _recipe(entry).run_as(lambda *new, **named: original(*receiver, *new, **named), old_args, kwargs)
        return _recipe(entry).run(old_args, kwargs)

    _gate.intercept(function, handle)


def _may_fit(function: FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    from inspect import signature

    from .._interpreter import fits

    try:
        return fits(signature(function), args, kwargs)
    except ValueError:  # Compiled code may have no signature.
        return True

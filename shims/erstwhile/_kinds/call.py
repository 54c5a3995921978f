"""`[[call]]`: a call's arguments have moved, or a call or constant has become an expression."""

from __future__ import annotations

import re
from functools import cache

from .. import _argument_checks, _callables
from .._entry import Entry
from .._frames import leave_traceback, transparent
from .._installation import Installation
from .._notice import describe
from .._paths import MISSING, inherited, own, resolve
from .._typing import TYPE_CHECKING, Any, Callable, FunctionType, MethodType
from .name import supply, supply_member, with_old_parent

if TYPE_CHECKING:
    from .._interpreter import OldCall


def apply(entry: Entry, installation: Installation) -> None:
    def attach(_: object, holder: Any) -> None:
        name = entry.old.rpartition(".")[2]
        if entry.of and not isinstance(holder, type):
            raise TypeError(f"{entry.of} is not a class")
        if (inherited if isinstance(holder, type) else own)(holder, name) is not MISSING:
            if entry.parameters is not None and re.search(rf"\.{name}\s*\(", entry.new):
                _bridge_old_calls(holder, name, entry, installation)
        elif entry.of:
            supply_member(holder, entry, lambda instance, _: _member(entry, instance), installation)
        elif entry.parameters is None:
            supply(holder, entry, lambda: _old_call(entry).run((), {}), installation)
        else:
            supply(holder, entry, lambda: _function(entry), installation)

    if entry.of:
        installation.with_owner(entry, attach)
    else:
        with_old_parent(entry, attach, installation)


def _member(entry: Entry, instance: object) -> Any:
    """A method or, without `parameters`, a read-only attribute."""
    if entry.parameters is not None:
        return _function(entry) if instance is None else MethodType(_function(entry), instance)
    if instance is None:
        return property(lambda self: _member(entry, self), doc=describe(entry))
    return _old_call(entry).run((instance,), {})


@cache
def _old_call(entry: Entry) -> OldCall:
    from .._interpreter import OldCall  # It needs `inspect`, which is slow to import.

    return OldCall(entry)


@cache
def _function(entry: Entry) -> Callable[..., Any]:
    old_call = _old_call(entry)

    def function(*args: object, **kwargs: object) -> Any:
        return old_call.run(args, kwargs)

    # Named so that `pickle` finds it again, for multiprocessing.
    home, function.__name__ = entry.subject.rsplit(".", 1)
    if entry.of:
        owner = resolve(entry.of, entry.of_module)
        function.__module__, function.__qualname__ = owner.__module__, f"{owner.__qualname__}.{entry.old}"
    else:
        function.__module__, function.__qualname__ = home, function.__name__
    function.__doc__, vars(function)["__signature__"] = describe(entry), old_call.signature
    return function


def _bridge_old_calls(holder: Any, name: str, entry: Entry, installation: Installation) -> None:
    """The function is still there, so only a call that fits the old signature and not the new one is an old call."""
    is_class = isinstance(own(holder, name), type)
    function = _callables.editable(own(holder, name), "__init__") if is_class else _callables.editable(holder, name)
    if own(function, "_erstwhile_call") == entry:
        return
    vars(function)["_erstwhile_call"] = entry
    notice = installation.notice(entry)
    # How many leading arguments the function gets that the entry's parameters do not describe.
    hidden = int(is_class or (not entry.of and isinstance(own(holder, name), classmethod)))
    static = bool(entry.of) and isinstance(inherited(holder, name), staticmethod)

    @transparent
    def handle(original: FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return original(*args, **kwargs)
        except TypeError:
            old_args = (holder, *args) if static else args[hidden:]
            is_old = not _may_fit(original, args, kwargs) and _old_call(entry).fits(old_args, kwargs)
            if not is_old or not installation.would_fail(TypeError):
                leave_traceback()
                raise
        except BaseException:
            leave_traceback()
            raise
        notice.passed()
        if is_class:
            return _old_call(entry).run_as(lambda *new, **named: original(args[0], *new, **named), old_args, kwargs)
        if entry.of:
            receiver = () if static else args[:1]
            return _old_call(entry).run_as(lambda *new, **named: original(*receiver, *new, **named), old_args, kwargs)
        return _old_call(entry).run(old_args, kwargs)

    _argument_checks.intercept(function, handle)


def _may_fit(function: FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    from inspect import signature

    from .._interpreter import fits

    try:
        return fits(signature(function), args, kwargs)
    except ValueError:  # Compiled code may have no signature.
        return True

"""Finds the Python function behind a callable, or puts one there, and reads its parameters."""

from __future__ import annotations

import sys

from ._frames import leave_traceback, transparent
from ._paths import MISSING, bind, inherited, own
from ._proxy import Intercepted
from ._typing import Any, CodeType, FunctionType, Mapping, NamedTuple

_VARARGS, _VARKEYWORDS = 0x04, 0x08
GENERATOR, COROUTINE, _AWAITABLE_GENERATOR, ASYNC_GENERATOR = 0x20, 0x80, 0x100, 0x200
SUSPENDS = GENERATOR | COROUTINE | ASYNC_GENERATOR


class Check(NamedTuple):
    """Lines that run before the function. `{name}` in them is one of the `constants`, and `{missing}` is MISSING."""

    lines: list[str]
    constants: Mapping[str, object]
    #: A keyword that the function is to take besides its own.
    accepts: str = ""
    #: A parameter that holds MISSING, not its default, while the checks run.
    defers: str = ""


class Parameters(NamedTuple):
    """A function's parameters, read from its code: importing `inspect` would double the cost of `install`."""

    positional: tuple[str, ...]
    positional_only: int
    keyword_only: tuple[str, ...]
    args: str
    kwargs: str

    @classmethod
    def of(cls, function: FunctionType) -> Parameters:
        code = function.__code__
        named = code.co_argcount + code.co_kwonlyargcount
        names, flags = code.co_varnames, code.co_flags
        args = names[named] if flags & _VARARGS else ""
        kwargs = names[named + bool(args)] if flags & _VARKEYWORDS else ""
        return cls(names[: code.co_argcount], code.co_posonlyargcount, names[code.co_argcount : named], args, kwargs)

    @classmethod
    def declared(cls, function: Any) -> Parameters:
        """Those of the function under any decorators; for one that is not written in Python, anything goes."""
        innermost = unwrap(function)
        return cls.of(innermost) if type(innermost) is FunctionType else cls((), 0, (), "args", "kwargs")

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.positional[self.positional_only :] + self.keyword_only


def is_method(raw: object) -> bool:
    if isinstance(raw, FunctionType | classmethod | staticmethod):
        return True
    return (callable(raw) and hasattr(raw, "__get__")) or type(raw).__name__ == "singledispatchmethod"


def layers(function: Any) -> list[Any]:
    """A function and all that it wraps, outermost first."""
    found = [function]
    while len(found) < 100 and hasattr(found[-1], "__wrapped__"):  # A mock has every attribute.
        found.append(found[-1].__wrapped__)
    return found


def unwrap(function: Any) -> Any:
    return layers(function)[-1] if hasattr(function, "__wrapped__") else function


def python_function(raw: Any) -> FunctionType | None:
    """The function in an attribute as a class or module stores it, if it is written in Python."""
    while type(raw) is not FunctionType:
        if type(raw) is Intercepted:
            raw = raw._call
        elif isinstance(raw, classmethod | staticmethod):
            raw = raw.__func__
        elif isinstance(raw, FunctionType):  # A bridge to an override.
            raw = raw._original  # type: ignore[attr-defined]
        else:
            return None
    return raw


def editable(holder: Any, name: str) -> FunctionType:
    """A Python function that sees each call of `holder.name` and no other. One is put in if there is none."""
    raw = own(holder, name)
    if raw is MISSING and isinstance(holder, type):
        return _forward_to_base(holder, name)
    raw = getattr(holder, name) if raw is MISSING else raw
    if function := python_function(raw):
        return function
    kind = type(raw) if isinstance(raw, classmethod | staticmethod) else None
    original = raw.__func__ if kind else raw
    call = forwarder(original, name)
    stand_in = Intercepted(original, call)
    setattr(holder, name, kind(stand_in) if kind else stand_in)
    if own(home := sys.modules.get(stand_in.__module__), name) is original:
        setattr(home, name, stand_in)
    return call


def forwarder(original: Any, name: str) -> FunctionType:
    """A Python function that calls `original`."""
    if not callable(original):
        raise TypeError(f"`{name}` is not callable")

    @transparent
    def call(*args: object, **kwargs: object) -> Any:
        try:
            return original(*args, **kwargs)
        except BaseException:
            leave_traceback()
            raise

    call.__qualname__, vars(call)["__wrapped__"] = name, original
    return call  # type: ignore[return-value]


def _forward_to_base(cls: Any, name: str) -> FunctionType:
    raw = inherited(cls, name)

    @transparent
    def method(self: Any, /, *args: object, **kwargs: object) -> Any:
        found = getattr(super(cls, self), name)
        return found(self, *args, **kwargs) if name == "__new__" else found(*args, **kwargs)

    @transparent
    def static(*args: object, **kwargs: object) -> Any:
        return bind(raw, None, cls)(*args, **kwargs)

    call = static if isinstance(raw, staticmethod) and name != "__new__" else method
    original = getattr(raw, "__func__", raw)
    call.__name__, call.__qualname__, call.__doc__ = name, f"{cls.__qualname__}.{name}", original.__doc__
    call.__module__, vars(call)["__wrapped__"] = cls.__module__, original
    setattr(cls, name, type(raw)(call) if isinstance(raw, classmethod | staticmethod) else call)
    return call  # type: ignore[return-value]


def copy_function(function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__kwdefaults__"):
        setattr(copy, name, getattr(function, name))
    # From 3.14 on, reading `__annotations__` evaluates them.
    lazy = getattr(function, "__annotate__", None)
    setattr(copy, "__annotate__" if lazy else "__annotations__", lazy or function.__annotations__)
    vars(copy).update(vars(function))
    return copy


def adopt_code(code: CodeType, old: CodeType, constants: dict[object, object]) -> CodeType:
    """`code`, with its constants filled in, passing for `old`."""
    names: dict[str, Any] = {"co_qualname": old.co_qualname} if sys.version_info >= (3, 11) else {}
    return code.replace(
        co_consts=tuple(map(constants.get, code.co_consts, code.co_consts)),
        co_name=old.co_name,
        co_flags=code.co_flags | old.co_flags & (SUSPENDS | _AWAITABLE_GENERATOR),
        **names,
    )

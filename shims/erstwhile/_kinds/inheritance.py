"""Finds the definition that a renamed member means, in a hierarchy that may use both of its names."""

from __future__ import annotations

from .._callables import unwrap
from .._frames import SHIM_FILE
from .._paths import MISSING, is_data_descriptor, own
from .._typing import Any, CodeType, FrameType, FunctionType


class Shim:
    """A descriptor that we have put on `cls`."""

    cls: type


def running_override(subject: object, bases: tuple[type, ...], name: str, frame: FrameType | None) -> type | None:
    """The class whose override of `name` is asking for its other name, itself or through helpers in its module.

    It means the inherited member: leading it back to itself would never end.
    """
    namespace = frame and frame.f_globals
    codes = [(base, codes_of(vars(base)[name])) for base in bases if name in vars(base)]
    while codes and frame and (frame.f_globals is namespace or frame.f_code.co_filename == SHIM_FILE):
        code = frame.f_code
        for base, defined in codes:
            # A decorator may hide the code, but one that calls `super()` knows its class.
            if code in defined or (code.co_name == name and frame.f_locals.get("__class__") is base):
                first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else subject
                static = isinstance(vars(base)[name], staticmethod | classmethod)
                return base if static or first is subject or isinstance(subject, type) else None
        frame = frame.f_back
    return None


def last_skipped(subject: object, cls: type | None, home: type, old: str, new: str, frame: FrameType) -> type | None:
    """For the alias on `home`, read from a subclass: the class after which the new name is to be looked up, if any."""
    skipped, overriders = None, []
    for base in (cls or type(subject)).__mro__:
        if base is home:
            break
        members = base.__dict__
        # Where an earlier class has the old name, only `super()` leads here, and it must not start over.
        if old in members or (skipped and new in members and _calls_back(members[new], old)):
            skipped = base
        elif new in members:
            overriders.append(base)
    if overriders and not skipped and subject is not cls:
        return running_override(subject, tuple(overriders), new, frame)
    return skipped


def _calls_back(raw: object, old: str) -> bool:
    return any(old in code.co_names and "super" not in code.co_names for code in codes_of(raw))


def read_past(cls: type, subject: Any, name: str) -> Any:
    try:
        return getattr(super(cls, subject), name)
    except AttributeError:
        if isinstance(subject, type) or (stored := own(subject, name)) is MISSING:
            raise
        return stored


def write_past(cls: type, instance: object, name: str, value: object) -> None:
    mro = type(instance).__mro__
    later = (vars(base)[name] for base in mro[mro.index(cls) + 1 :] if name in vars(base))
    if is_data_descriptor(raw := next(later, None)):
        raw.__set__(instance, value)  # type: ignore[union-attr]
    else:
        vars(instance)[name] = value


def is_shim(raw: object) -> bool:
    return issubclass(type(raw), Shim)


def declares(cls: type, name: str) -> bool:
    return name in (annotations_of(cls) or ())


def annotations_of(cls: type) -> dict[str, object] | None:
    """None where they cannot be read yet: from Python 3.14 on, reading evaluates them."""
    try:
        return getattr(cls, "__annotations__", {})
    except NameError:
        return None


def codes_of(raw: Any) -> list[CodeType]:
    """The code behind a method or property, under any decorators."""
    if is_shim(raw):
        return []
    kind = type(raw)
    if kind.__module__ == "functools":  # Which is too slow to import for its classes' sake.
        raw = raw.func if kind.__name__ in ("cached_property", "partialmethod") else unwrap(raw)
    parts = (raw.fget, raw.fset) if issubclass(type(raw), property) else (raw,)
    functions = (unwrap(part) for part in parts if issubclass(type(part), FunctionType | classmethod | staticmethod))
    return [function.__code__ for function in functions if type(function) is FunctionType]

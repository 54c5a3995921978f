"""Stand-ins that pass for what they stand for, to `inspect`, `mock` and `pickle` alike."""

from __future__ import annotations

from _operator import getitem

from ._frames import leave_traceback, transparent
from ._paths import bind, peek
from ._typing import Any, Callable


class Lookalike:
    """Takes its class and attributes from `_original`. `mock` picks a spec by the class of what it finds."""

    _original: Any

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._original.__class__  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        if name == "_original":
            raise AttributeError(name)
        return getattr(self._original, name)

    def __reduce_ex__(self, protocol: object) -> Any:
        # cloudpickle and dill copy a script's classes with all that we put on them. The default believes `__class__`.
        return object.__new__, (type(self),), vars(self), None, None, _fill


def _fill(lookalike: Lookalike, attributes: dict[str, Any]) -> None:
    vars(lookalike).update(attributes)


class Intercepted(Lookalike):
    """A callable whose calls go to `call`. It equals the original, so tables keyed by that still find it."""

    def __init__(self, original: Any, call: Callable[..., Any]) -> None:
        self._original = self.__wrapped__ = original
        self._call = call
        self.__doc__, self.__module__ = original.__doc__, getattr(original, "__module__", "")

    @transparent
    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        try:
            return self._call(*args, **kwargs)
        except BaseException:
            leave_traceback()
            raise

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        if instance is None or not hasattr(type(self._original), "__get__"):
            return self
        return Intercepted(bind(self._original, instance, cls), bind(self._call, instance, cls))

    def __eq__(self, other: object) -> bool:
        return bool(self._original == (other._original if type(other) is Intercepted else other))

    def __hash__(self) -> int:
        return hash(self._original)

    def __repr__(self) -> str:
        return repr(self._original)

    def __reduce_ex__(self, protocol: object) -> Any:
        name = getattr(self._original, "__qualname__", "")
        if peek(f"{self.__module__}.{name}", self.__module__) is self:
            return name
        return getitem, ((self._original,), 0)  # Loads as the original, and without us.

"""The names that the shims take from `typing` and `collections`, which take longer to import than `install` may."""

from __future__ import annotations

TYPE_CHECKING = False

__all__ = ["TYPE_CHECKING", "Any", "Callable", "Iterable", "Iterator", "Mapping", "NamedTuple", "Sequence"]

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, NamedTuple
else:
    from _collections_abc import Callable, Iterable, Iterator, Mapping, Sequence  # `os` has loaded it.
    from _operator import itemgetter

    Any = object

    class NamedTuple(tuple):
        def __init_subclass__(cls):
            cls._fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            cls._blank = dict.fromkeys(cls._fields) | cls._field_defaults
            for index, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(index)))

        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                named.update(zip(cls._fields, values, strict=False))
                values = (cls._blank | named).values()
                if len(values) != len(cls._fields):
                    raise TypeError(f"{cls.__name__} has no field {min(named.keys() - cls._fields)!r}")
            return tuple.__new__(cls, values)

        def __getnewargs__(self):
            return tuple(self)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, /, **changes):
            return type(self)(**self._asdict() | changes)

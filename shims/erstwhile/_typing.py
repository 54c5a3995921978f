"""The names that the shims take from `typing`, `types`, `collections` and `importlib`, without their import time."""

from __future__ import annotations

import sys

TYPE_CHECKING = False

if TYPE_CHECKING:
    from collections.abc import Callable as Callable
    from collections.abc import Iterable as Iterable
    from collections.abc import Iterator as Iterator
    from collections.abc import Mapping as Mapping
    from collections.abc import Sequence as Sequence
    from importlib.machinery import ModuleSpec as ModuleSpec
    from types import BuiltinFunctionType as BuiltinFunctionType
    from types import CellType as CellType
    from types import CodeType as CodeType
    from types import FrameType as FrameType
    from types import FunctionType as FunctionType
    from types import MethodType as MethodType
    from types import ModuleType as ModuleType
    from types import WrapperDescriptorType as WrapperDescriptorType
    from typing import Any as Any
    from typing import NamedTuple as NamedTuple
else:
    from _collections_abc import Callable, Iterable, Iterator, Mapping, Sequence  # noqa: F401
    from _frozen_importlib import ModuleSpec  # noqa: F401
    from _operator import itemgetter

    Any = object
    BuiltinFunctionType, WrapperDescriptorType = type(len), type(object.__init__)
    FunctionType, MethodType = type(lambda: None), type((lambda: None).__get__(0))
    CellType = type((lambda value: lambda: value)(0).__closure__[0])
    FrameType, CodeType, ModuleType = type(sys._getframe()), type(sys._getframe().f_code), type(sys).__mro__[-2]

    class NamedTuple(tuple):
        def __init_subclass__(cls):
            cls._fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            cls._blank = dict.fromkeys(cls._fields) | cls._field_defaults
            for index, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(index)))

        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                if values:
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

"""Python callables as the host's kernels."""

from __future__ import annotations

import functools
import inspect
import textwrap
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._errors import ArgumentError, BuildError
from . import Function

_LAZY = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)


class PythonKernel:
    """Is called with a dispatch's arguments, and with the global size if it has a parameter for that.

    The parameter's name decides. Counting could not tell such a kernel from a dispatch that forgot an argument.
    """

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self._name = name
        self._function = function
        self._signature: inspect.Signature | None
        try:
            self._signature = inspect.signature(function)
        except (TypeError, ValueError):
            self._signature = None
        names = list(self._signature.parameters) if self._signature else []
        self._size_first = names[:1] == ["global_size"]
        self._size_by_keyword = "global_size" in names[1:]

    def check_count(self, count: int) -> None:
        if any(is_lazy(self._function) for is_lazy in _LAZY):
            raise ArgumentError(f"{self._name} is a generator or is async, so calling it would run nothing")
        if self._signature is None:
            return
        args, keywords = self._arguments((), [None] * count)
        try:
            self._signature.bind(*args, **keywords)
        except TypeError as error:
            sized = self._size_first or self._size_by_keyword
            given = f"the global size and {count} arguments" if sized else f"{count} arguments"
            hint = "" if sized else " (a parameter called global_size would get the global size)"
            raise ArgumentError(f"{self._name}{self._signature} cannot be called with {given}: {error}{hint}") from None

    def bind(self, global_size: tuple[int, ...], args: Sequence[object]) -> Callable[[], object]:
        args, keywords = self._arguments(global_size, args)
        return functools.partial(self._function, *args, **keywords)

    def _arguments(self, size: tuple[int, ...], args: Sequence[object]) -> tuple[Sequence[object], dict[str, object]]:
        if self._size_by_keyword:
            return args, {"global_size": size}
        return ([size, *args] if self._size_first else args), {}


def build(source: Any) -> dict[str, Function]:
    if isinstance(source, str):
        source = _run_source(source)
    elif callable(source):
        source = _by_name([source])
    elif isinstance(source, list | tuple):
        source = _by_name(source)
    if not isinstance(source, Mapping) or not all(map(callable, source.values())):
        raise ArgumentError("the host compiles Python source, a callable, or a list or dict of callables")
    return {name: Function(PythonKernel(name, function), None) for name, function in source.items()}


def _by_name(functions: Sequence[object]) -> dict[str, object]:
    named = {getattr(function, "__name__", "kernel"): function for function in functions}
    if len(named) < len(functions):
        raise ArgumentError("two kernels have the same name: give a dict of callables by name")
    return named


def _run_source(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "offload_program"}
    try:
        exec(compile(textwrap.dedent(source), "<host program>", "exec", dont_inherit=True), namespace)
    except Exception as error:
        log = "".join(traceback.format_exception_only(error))
        raise BuildError("the host's program, which must be Python, did not build", log) from error
    return {
        name: value
        for name, value in namespace.items()
        if inspect.isfunction(value) and value.__module__ == "offload_program"
    }

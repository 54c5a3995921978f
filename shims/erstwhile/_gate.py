"""Puts a check of its arguments in front of a function.

The function object stays the same and gets new code, so every re-export, registry and bound method has the check.
That code is generated with the function's own parameters, as `*args, **kwargs` would cost three times as much.
It is made of fixed text and parameter names; all else reaches it as constants.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ._frames import SHIM_FILE, behind_shims, leave_traceback, module_of, transparent
from ._notice import Notice
from ._paths import MISSING, bind, inherited, own
from ._proxy import Intercepted

_VARARGS, _VARKEYWORDS = 0x04, 0x08
_SUSPENDS = 0x20 | 0x80 | 0x200  # The flags of a generator, a coroutine and an asynchronous generator.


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
        rest = iter(code.co_varnames[named:])
        args, kwargs = (next(rest) if code.co_flags & flag else "" for flag in (_VARARGS, _VARKEYWORDS))
        positional, keyword_only = code.co_varnames[: code.co_argcount], code.co_varnames[code.co_argcount : named]
        return cls(positional, code.co_posonlyargcount, keyword_only, args, kwargs)

    @classmethod
    def declared(cls, function: Any) -> Parameters:
        """Those of the function under any decorators; for one that is not written in Python, anything goes."""
        innermost = unwrap(function)
        return cls.of(innermost) if type(innermost) is FunctionType else cls((), 0, (), "args", "kwargs")

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.positional[self.positional_only :] + self.keyword_only


class Check(NamedTuple):
    """Lines that run before the function. `{name}` in them is one of the `constants`, and `{missing}` is MISSING."""

    lines: list[str]
    constants: Mapping[str, object]
    #: A keyword that the function is to take besides its own.
    accepts: str = ""
    #: A parameter that holds MISSING, not its default, while the checks run.
    defers: str = ""


class Gate:
    def __init__(self, function: FunctionType) -> None:
        self.function, self.inner = function, _copy(function)
        self.parameters = Parameters.of(function)
        self._checks: dict[str, Check] = {}

    @classmethod
    def of(cls, function: FunctionType) -> Gate:
        gate = own(function, "_erstwhile_gate")
        # `functools.wraps` copies the attribute to other functions, and another copy of the shims has its own class.
        if type(gate) is not cls or gate.function is not function:
            gate = vars(function)["_erstwhile_gate"] = cls(function)
        return gate

    def __contains__(self, key: str) -> bool:
        return key in self._checks

    def __getitem__(self, key: str) -> Check:
        return self._checks[key]

    def index_in_args(self, name: str, position: int | None = None) -> int | None:
        """Where a decorator's `*args` has the parameter `name` of the function under it, or else `position`."""
        declared = Parameters.declared(self.inner).positional
        position = declared.index(name) if name in declared else position
        if position is None or not self.parameters.args or position < len(self.parameters.positional):
            return None
        return position - len(self.parameters.positional)

    def add(self, key: str, check: Check) -> None:
        self._checks[key] = check
        parameters, inner = self.parameters, self.inner
        defaults = dict(zip(reversed(parameters.positional), reversed(inner.__defaults__ or ()), strict=False))
        defaults |= inner.__kwdefaults__ or {}
        extra = tuple(dict.fromkeys(check.accepts for check in self._checks.values() if check.accepts))
        deferred = [check.defers for check in self._checks.values() if check.defers]
        # Once a positional parameter may be left out, so may those after it.
        first = next((i for i, name in enumerate(parameters.positional) if name in deferred or name in defaults), None)
        optional = () if first is None else parameters.positional[first:]
        deferred = list(dict.fromkeys(deferred + [name for name in optional if name not in defaults]))

        checks = [*self._checks.values(), *(self._fill(name, defaults) for name in deferred)]
        call = Check([f"return {{inner}}({_spell(parameters, calling=True)})"], {"inner": inner})
        accepted = parameters._replace(keyword_only=parameters.keyword_only + extra)
        _replace_code(self.function, _spell(accepted, calling=False), [*checks, call])
        defaults |= dict.fromkeys((*deferred, *extra), MISSING)
        self.function.__defaults__ = tuple(defaults[name] for name in optional) or None
        self.function.__kwdefaults__ = {name: defaults[name] for name in accepted.keyword_only if name in defaults}
        vars(self.function)["__wrapped__"] = inner

    def _fill(self, name: str, defaults: dict[str, object]) -> Check:
        if name in defaults:
            return Check([f"if {name} is {{missing}}: {name} = {{get}}"], {"get": _Constant(defaults[name])})
        kind = "keyword-only" if name in self.parameters.keyword_only else "positional"
        message = f"{self.function.__qualname__}() missing 1 required {kind} argument: {name!r}"
        lines = [f"if {name} is {{missing}}: raise {{error}}({{message}})"]
        return Check(lines, {"error": TypeError, "message": message})


class _Constant:
    """Boxes a value that code's constants cannot hold as it is: they must be hashable, and tuples are copied."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


def intercept(function: FunctionType, handle: Callable[..., Any]) -> None:
    """Send every call of `function` to `handle(original, args, kwargs)`."""
    inner = _copy(function)
    call = Check(["return {handle}({inner}, args, kwargs)"], {"handle": handle, "inner": inner})
    _replace_code(function, "*args, **kwargs", [call])
    function.__defaults__ = function.__kwdefaults__ = None
    vars(function).pop("_erstwhile_gate", None)
    vars(function)["__wrapped__"] = inner


def unwrap(function: Any) -> Any:
    for _ in range(100):  # A mock has every attribute.
        if not hasattr(function, "__wrapped__"):
            break
        function = function.__wrapped__
    return function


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


def refuse_both(function: str, old: str, new: str) -> Callable[[], None]:
    @transparent
    def refuse() -> None:
        # `dataclasses.replace` adds each field that it was not given, under its new name.
        if module_of(behind_shims(sys._getframe())) != "dataclasses":
            raise TypeError(f"{function}() got both {new!r} and {old!r}, which are two names for one argument")

    return refuse


def warner(notice: Notice | None) -> Callable[[], object]:
    return notice.passed if notice else type(None)


def _copy(function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__kwdefaults__"):
        setattr(copy, name, getattr(function, name))
    # From 3.14 on, reading `__annotations__` evaluates them.
    lazy = getattr(function, "__annotate__", None)
    setattr(copy, "__annotate__" if lazy else "__annotations__", lazy or function.__annotations__)
    vars(copy).update(vars(function))
    return copy


def _spell(parameters: Parameters, *, calling: bool) -> str:
    words = list(parameters.positional)
    if parameters.positional_only and not calling:
        words.insert(parameters.positional_only, "/")
    if parameters.args or (parameters.keyword_only and not calling):
        words.append(f"*{parameters.args}")
    words += [f"{name}={name}" if calling else name for name in parameters.keyword_only]
    return ", ".join([*words, f"**{parameters.kwargs}"] if parameters.kwargs else words)


def _replace_code(function: FunctionType, header: str, checks: list[Check]) -> None:
    constants: dict[object, object] = {"@missing": MISSING, "@leave": leave_traceback}
    lines = ["try:"]
    for number, check in enumerate(checks):
        spellings = {"missing": _placeholder("@missing")}
        for name, value in check.constants.items():
            constants[key := f"@{name}{number}"] = value
            spellings[name] = _placeholder(key) + (".value" if type(value) is _Constant else "")
        lines += [f" {line.format_map(spellings)}" for line in check.lines]
    lines += ["except:", f" {_placeholder('@leave')}()", " raise"]
    old = function.__code__
    code = _compile(header, tuple(lines), len(old.co_freevars))
    # On CPython an instruction, not this flag, makes a coroutine: the call can warn at once, and `inspect` is right.
    flags = old.co_flags & _SUSPENDS if sys.implementation.name == "cpython" else 0
    function.__code__ = code.replace(
        co_consts=tuple(constants.get(constant, constant) for constant in code.co_consts),
        co_flags=code.co_flags | flags,
        co_name=old.co_name,
        co_qualname=old.co_qualname,
    )


def _placeholder(key: str) -> str:
    # The compiler folds the condition away, but only after it has looked for calls of strings to warn of.
    return f"({key!r} if 1 else 0)"


@lru_cache(maxsize=256)
def _compile(header: str, lines: tuple[str, ...], closure_size: int) -> CodeType:
    """A function's new code must have as many free variables as its closure has cells."""
    cells = ", ".join(f"_erstwhile_cell{number}" for number in range(closure_size))
    body = "".join(f"  {line}\n" for line in (f"nonlocal {cells}" if cells else "", *lines))
    code = compile(f"def outer({cells}):\n def shim({header}):\n{body}", SHIM_FILE, "exec", dont_inherit=True)
    for _ in ("outer", "shim"):
        code = next(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return code

"""Puts a check of its arguments in front of a function.

The function object stays the same and gets new code, so every re-export, registry and bound method has the check.
That code is generated with the function's own parameters, as `*args, **kwargs` would cost three times as much, and
at the first call, as compiling would cost more than the rest of `install`. It is made of fixed text and parameter
names; all else reaches it as constants.
"""

from __future__ import annotations

import sys
from types import CodeType, FunctionType

from ._callables import Parameters
from ._frames import SHIM_FILE, leave_traceback
from ._hooks import ImportHooks
from ._paths import MISSING, own
from ._typing import Any, Callable, Mapping, NamedTuple

_GENERATOR, _COROUTINE, _AWAITABLE_GENERATOR, _ASYNC_GENERATOR = 0x20, 0x80, 0x100, 0x200
_SUSPENDS = _GENERATOR | _COROUTINE | _ASYNC_GENERATOR
# From CPython 3.11 on an instruction, not a flag, makes a coroutine: the call can warn at once, and `inspect` is right.
# Elsewhere the code must be a coroutine or generator itself, and its checks run at its first step.
_FLAGS_ONLY_DESCRIBE = sys.implementation.name == "cpython" and sys.version_info >= (3, 11)
_DELEGATIONS = {
    _GENERATOR: ["return (yield from {call})"],
    _COROUTINE: ["return await {call}"],
    _ASYNC_GENERATOR: [
        "_erstwhile_items = {call}",
        "_erstwhile_step = _erstwhile_items.asend(None)",
        "while 1:",
        " try: _erstwhile_item = await _erstwhile_step",
        " except {stop}: return",
        " try: _erstwhile_step = _erstwhile_items.asend((yield _erstwhile_item))",
        " except {close}: await _erstwhile_items.aclose(); raise",
        " except {any} as _erstwhile_error: _erstwhile_step = _erstwhile_items.athrow(_erstwhile_error)",
    ],
}
_compiled: dict[tuple[object, ...], CodeType] = {}
_awaiting_inspect = ImportHooks(__name__)


class Check(NamedTuple):
    """Lines that run before the function. `{name}` in them is one of the `constants`, and `{missing}` is MISSING."""

    lines: list[str]
    constants: Mapping[str, object]
    #: A keyword that the function is to take besides its own.
    accepts: str = ""
    #: A parameter that holds MISSING, not its default, while the checks run.
    defers: str = ""


class CheckedFunction:
    """The checks of one function, by key. Changes to their constants take effect at once."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.parameters = function, Parameters.of(function)
        self.checks: dict[str, Check] = {}
        self._inner = _hollow_out(function)
        self._ready: FunctionType | None = None
        call = _call(function, "{finish}()(*args, **kwargs)", finish=self._finish)
        self._unfinished = _generate(function.__code__, "*args, **kwargs", [call])

    @classmethod
    def of(cls, function: FunctionType) -> CheckedFunction:
        checked = own(function, "_erstwhile_checked")
        # `functools.wraps` copies the attribute to other functions, and another copy of the shims has its own class.
        if type(checked) is not cls or checked.function is not function:
            checked = vars(function)["_erstwhile_checked"] = cls(function)
        return checked

    def index_in_args(self, name: str, position: int | None = None) -> int | None:
        """Where a decorator's `*args` has the parameter `name` of the function under it, or else `position`."""
        declared = Parameters.declared(self._inner).positional
        position = declared.index(name) if name in declared else position
        if position is None or not self.parameters.args or position < len(self.parameters.positional):
            return None
        return position - len(self.parameters.positional)

    def add(self, key: str, check: Check) -> None:
        self.checks[key] = check
        self._ready, self.function.__code__ = None, self._unfinished

    def _finish(self) -> FunctionType:
        ready = self._ready = self._ready or self._build()
        if self.function.__code__ is self._unfinished:  # Otherwise another shim has since gone in front of this one.
            # The code comes last, for the sake of other threads: the unfinished code ignores defaults.
            self.function.__defaults__, self.function.__kwdefaults__ = ready.__defaults__, ready.__kwdefaults__
            self.function.__code__ = ready.__code__
        return ready

    def _build(self) -> FunctionType:
        parameters, inner = self.parameters, self._inner
        defaults = dict(zip(reversed(parameters.positional), reversed(inner.__defaults__ or ()), strict=False))
        defaults |= inner.__kwdefaults__ or {}
        extra = tuple(dict.fromkeys(check.accepts for check in self.checks.values() if check.accepts))
        deferred = [check.defers for check in self.checks.values() if check.defers]
        # Once a positional parameter may be left out, so may those after it.
        first = next((i for i, name in enumerate(parameters.positional) if name in deferred or name in defaults), None)
        optional = () if first is None else parameters.positional[first:]
        deferred = list(dict.fromkeys(deferred + [name for name in optional if name not in defaults]))

        checks = [*self.checks.values(), *(self._fill(name, defaults) for name in deferred)]
        call = _call(inner, f"{{inner}}({_spell(parameters, calling=True)})", inner=_worker(inner))
        accepted = parameters._replace(keyword_only=parameters.keyword_only + extra)
        ready = _copy(inner)
        ready.__code__ = _generate(inner.__code__, _spell(accepted, calling=False), [*checks, call])
        defaults |= dict.fromkeys((*deferred, *extra), MISSING)
        ready.__defaults__ = tuple(defaults[name] for name in optional) or None
        ready.__kwdefaults__ = {name: defaults[name] for name in accepted.keyword_only if name in defaults}
        return ready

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
    call = _call(function, "{handle}({inner}, args, kwargs)", handle=handle, inner=_hollow_out(function))
    function.__code__ = _generate(function.__code__, "*args, **kwargs", [call])
    vars(function).pop("_erstwhile_checked", None)


def _call(function: FunctionType, expression: str, **constants: object) -> Check:
    """The last step of the code that is generated for `function`."""
    if _FLAGS_ONLY_DESCRIBE or not (kind := function.__code__.co_flags & _SUSPENDS):
        return Check([f"return {expression}"], constants)
    errors = {"stop": StopAsyncIteration, "close": GeneratorExit, "any": BaseException}
    return Check([line.replace("{call}", expression) for line in _DELEGATIONS[kind]], constants | errors)


def _hollow_out(function: FunctionType) -> FunctionType:
    """Returns a copy that does the function's work, and makes the function describe itself as that copy."""
    inner = vars(function)["__wrapped__"] = _copy(function)

    def sign(inspect: Any) -> None:
        # `getfullargspec` follows no `__wrapped__`.
        try:
            vars(function).setdefault("__signature__", inspect.signature(inner))
        except (ValueError, TypeError, NameError):
            return

    if hasattr(sys.modules.get("inspect"), "signature"):
        sign(sys.modules["inspect"])
    else:  # It takes longer to import than all of `install` may.
        _awaiting_inspect.after("inspect", str(id(function)), sign)
        if _awaiting_inspect not in sys.meta_path:
            _awaiting_inspect.activate()
    return inner


def _copy(function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__kwdefaults__"):
        setattr(copy, name, getattr(function, name))
    # From 3.14 on, reading `__annotations__` evaluates them.
    lazy = getattr(function, "__annotate__", None)
    setattr(copy, "__annotate__" if lazy else "__annotations__", lazy or function.__annotations__)
    vars(copy).update(vars(function))
    return copy


def _worker(function: FunctionType) -> FunctionType:
    """A copy without defaults, made by a `lambda`: Python 3.13 speeds up calls only of functions that code has made."""
    code = function.__code__
    cells = "".join(f"{cell}, " for cell in _cells(len(code.co_freevars)))
    maker = _compile("", (f"return lambda: ({cells})",), len(code.co_freevars))
    maker = maker.replace(co_consts=tuple(code if isinstance(item, CodeType) else item for item in maker.co_consts))
    worker: FunctionType = FunctionType(maker, function.__globals__, closure=function.__closure__)()
    worker.__name__, worker.__qualname__ = function.__name__, function.__qualname__
    return worker


def _cells(count: int) -> list[str]:
    return [f"_erstwhile_cell{number}" for number in range(count)]


def _spell(parameters: Parameters, *, calling: bool) -> str:
    words = list(parameters.positional)
    if parameters.positional_only and not calling:
        words.insert(parameters.positional_only, "/")
    if parameters.args or (parameters.keyword_only and not calling):
        words.append(f"*{parameters.args}")
    words += [f"{name}={name}" if calling else name for name in parameters.keyword_only]
    return ", ".join([*words, f"**{parameters.kwargs}"] if parameters.kwargs else words)


def _generate(old: CodeType, header: str, checks: list[Check]) -> CodeType:
    constants: dict[object, object] = {"@missing": MISSING, "@leave": leave_traceback}
    lines = ["try:"]
    for number, check in enumerate(checks):
        spellings = {"missing": _placeholder("@missing")}
        for name, value in check.constants.items():
            constants[key := f"@{name}{number}"] = value
            spellings[name] = _placeholder(key) + (".value" if type(value) is _Constant else "")
        lines += [f" {line.format_map(spellings)}" for line in check.lines]
    lines += ["except:", f" {_placeholder('@leave')}()", " raise"]
    is_async = not _FLAGS_ONLY_DESCRIBE and bool(old.co_flags & (_COROUTINE | _ASYNC_GENERATOR))
    code = _compile(header, tuple(lines), len(old.co_freevars), is_async)
    names: dict[str, Any] = {name: getattr(old, name) for name in ("co_name", "co_qualname") if hasattr(old, name)}
    return code.replace(
        co_consts=tuple(constants.get(constant, constant) for constant in code.co_consts),
        co_flags=code.co_flags | old.co_flags & (_SUSPENDS | _AWAITABLE_GENERATOR),
        **names,
    )


def _placeholder(key: str) -> str:
    # The compiler folds the condition away, but only after it has looked for calls of strings to warn of.
    return f"({key!r} if 1 else 0)"


def _compile(header: str, lines: tuple[str, ...], closure_size: int, is_async: bool = False) -> CodeType:
    """A function's new code must have as many free variables as its closure has cells."""
    if code := _compiled.get(key := (header, lines, closure_size, is_async)):
        return code
    cells = ", ".join(_cells(closure_size))
    body = "".join(f"  {line}\n" for line in (f"nonlocal {cells}" if cells else "", *lines))
    source = f"def outer({cells}):\n {'async ' * is_async}def shim({header}):\n{body}"
    # `compile` would build the classes of `ast`, to ask whether it was given a tree, and take a millisecond for it.
    exec(source, made := {})  # type: ignore[var-annotated]
    code = next(constant for constant in made["outer"].__code__.co_consts if isinstance(constant, CodeType))
    return _compiled.setdefault(key, code.replace(co_filename=SHIM_FILE))

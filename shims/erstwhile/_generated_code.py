"""Writes the code that runs a function's argument checks.

It has the function's own parameters, as `*args, **kwargs` would cost three times as much. It is made of fixed text and
parameter names; all else reaches it as constants.
"""

from __future__ import annotations

import sys

from ._callables import ASYNC_GENERATOR, COROUTINE, GENERATOR, SUSPENDS, Check, Parameters, adopt_code, copy_function
from ._frames import SHIM_FILE, leave_traceback
from ._paths import MISSING
from ._typing import CodeType, FunctionType

# From CPython 3.11 on an instruction, not a flag, makes a coroutine: the call can warn at once, and `inspect` is right.
# Elsewhere the code must be a coroutine or generator itself, and its checks run at its first step.
_FLAGS_ONLY_DESCRIBE = sys.implementation.name == "cpython" and sys.version_info >= (3, 11)
_DELEGATIONS = {
    GENERATOR: ["return (yield from {call})"],
    COROUTINE: ["return await {call}"],
    ASYNC_GENERATOR: [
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


class _Constant:
    """Boxes a value that code's constants cannot hold as it is: they must be hashable, and tuples are copied."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


def with_checks(inner: FunctionType, checks: list[Check]) -> FunctionType:
    """A function that runs the checks and then calls `inner`."""
    parameters = Parameters.of(inner)
    defaults = dict(zip(reversed(parameters.positional), reversed(inner.__defaults__ or ()), strict=False))
    defaults |= inner.__kwdefaults__ or {}
    extra = tuple(dict.fromkeys(check.accepts for check in checks if check.accepts))
    deferred = [check.defers for check in checks if check.defers]
    # Once a positional parameter may be left out, so may those after it.
    first = next((i for i, name in enumerate(parameters.positional) if name in deferred or name in defaults), None)
    optional = () if first is None else parameters.positional[first:]
    deferred = list(dict.fromkeys(deferred + [name for name in optional if name not in defaults]))

    checks = [*checks, *(_fill(inner, name, defaults) for name in deferred)]
    call = _call(inner, f"{{inner}}({_spell(parameters, calling=True)})", inner=_worker(inner))
    accepted = parameters._replace(keyword_only=parameters.keyword_only + extra)
    ready = copy_function(inner)
    ready.__code__ = _generate(inner.__code__, _spell(accepted, calling=False), [*checks, call])
    defaults |= dict.fromkeys((*deferred, *extra), MISSING)
    ready.__defaults__ = tuple(defaults[name] for name in optional) or None
    ready.__kwdefaults__ = {name: defaults[name] for name in accepted.keyword_only if name in defaults}
    return ready


def _fill(inner: FunctionType, name: str, defaults: dict[str, object]) -> Check:
    if name in defaults:
        return Check([f"if {name} is {{missing}}: {name} = {{get}}"], {"get": _Constant(defaults[name])})
    kind = "keyword-only" if name in Parameters.of(inner).keyword_only else "positional"
    message = f"{inner.__qualname__}() missing 1 required {kind} argument: {name!r}"
    lines = [f"if {name} is {{missing}}: raise {{error}}({{message}})"]
    return Check(lines, {"error": TypeError, "message": message})


def forwarding(function: FunctionType, expression: str, **constants: object) -> CodeType:
    """Code for `function` that takes any arguments, as `args` and `kwargs`, and gives what `expression` does."""
    return _generate(function.__code__, "*args, **kwargs", [_call(function, expression, **constants)])


def _call(function: FunctionType, expression: str, **constants: object) -> Check:
    """The last step of the code that is generated for `function`."""
    if _FLAGS_ONLY_DESCRIBE or not (kind := function.__code__.co_flags & SUSPENDS):
        return Check([f"return {expression}"], constants)
    errors = {"stop": StopAsyncIteration, "close": GeneratorExit, "any": BaseException}
    return Check([line.replace("{call}", expression) for line in _DELEGATIONS[kind]], constants | errors)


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
    is_async = not _FLAGS_ONLY_DESCRIBE and bool(old.co_flags & (COROUTINE | ASYNC_GENERATOR))
    return adopt_code(_compile(header, tuple(lines), len(old.co_freevars), is_async), old, constants)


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

"""Puts a check of its arguments in front of a function.

The function object stays the same and gets new code, so every re-export, registry and bound method has the check.
That code is generated at the first call, as compiling it would cost more than the rest of `install`.
"""

from __future__ import annotations

from ._callables import SUSPENDS, Check, Parameters, adopt_code, copy_function
from ._frames import leave_traceback, transparent
from ._hooks import when_imported
from ._paths import own
from ._typing import Any, Callable, FunctionType


class CheckedFunction:
    """The checks of one function, by key. Changes to their constants take effect at once."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.parameters = function, Parameters.of(function)
        self.checks: dict[str, Check] = {}
        self._inner = _hollow_out(function)
        self._ready: FunctionType | None = None
        old = function.__code__
        if old.co_freevars or old.co_flags & SUSPENDS:
            from ._generated_code import forwarding

            self._unfinished = forwarding(function, "{finish}()(*args, **kwargs)", finish=self.finish)
        else:  # The same, for the usual function, without compiling.
            constants: dict[object, object] = {"@finish": self.finish, "@leave": leave_traceback}
            self._unfinished = adopt_code(_first_call.__code__, old, constants)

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

    def finish(self) -> FunctionType:
        from ._generated_code import with_checks

        ready = self._ready = self._ready or with_checks(self._inner, list(self.checks.values()))
        if self.function.__code__ is self._unfinished:  # Otherwise another shim has since gone in front of this one.
            # The code comes last, for the sake of other threads: the unfinished code ignores defaults.
            self.function.__defaults__, self.function.__kwdefaults__ = ready.__defaults__, ready.__kwdefaults__
            self.function.__code__ = ready.__code__
        return ready


@transparent
def _first_call(*args: object, **kwargs: object) -> Any:
    finish: Any = "@finish"
    leave: Any = "@leave"
    try:
        return finish()(*args, **kwargs)
    except:  # Its globals will be a library's, so it names no builtin.
        leave()
        raise


def intercept(function: FunctionType, handle: Callable[..., Any]) -> None:
    """Send every call of `function` to `handle(original, args, kwargs)`."""
    from ._generated_code import forwarding

    inner = _hollow_out(function)
    function.__code__ = forwarding(function, "{handle}({inner}, args, kwargs)", handle=handle, inner=inner)
    vars(function).pop("_erstwhile_checked", None)


def _hollow_out(function: FunctionType) -> FunctionType:
    """Returns a copy that does the function's work, and makes the function describe itself as that copy."""
    inner = vars(function)["__wrapped__"] = copy_function(function)

    def sign(inspect: Any) -> None:
        # `getfullargspec` follows no `__wrapped__`.
        try:
            vars(function).setdefault("__signature__", inspect.signature(inner))
        except (ValueError, TypeError, NameError, AttributeError):
            return

    when_imported("inspect", sign)  # It takes longer to import than all of `install` may.
    return inner

"""Makes `mock.patch` of an old member on a class patch the new one, which is the one that the library uses.

Without a metaclass nothing sees an assignment to a class, so the patcher itself has to be asked.
"""

from __future__ import annotations

import sys
from types import ModuleType

from .._frames import MOCKS, leave_traceback, transparent
from .._hooks import ImportHooks
from .._paths import inherited
from .._typing import Any, Callable


def redirect_class_patches(new_name: Callable[[object], str]) -> None:
    """`new_name` is given the class attribute that is to be patched, and returns nothing unless it is an alias."""

    def adapt(mock: ModuleType) -> None:
        if not (get_original := getattr(getattr(mock, "_patch", None), "get_original", None)):
            return

        @transparent
        def redirecting(patcher: Any) -> Any:
            try:
                if issubclass(type(target := getattr(patcher, "target", None)), type):
                    patcher.attribute = new_name(inherited(target, patcher.attribute)) or patcher.attribute  # type: ignore[arg-type]
                return get_original(patcher)
            except BaseException:
                leave_traceback()
                raise

        mock._patch.get_original = redirecting

    hooks = ImportHooks(__name__)
    hooks.activate()
    for name in MOCKS:
        hooks.after(name, "patches", adapt)
        if name in sys.modules:
            adapt(sys.modules[name])

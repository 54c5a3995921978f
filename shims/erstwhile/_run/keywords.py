"""Restores a keyword that someone else's function has lost."""

from __future__ import annotations

from functools import lru_cache
from sys import _getframe, version_info
from types import CodeType, ModuleType

from .. import _callables, _namespace
from .._chains import release
from .._entry import Entry
from .._frames import strings_in
from .._installation import Installation
from .._kinds import parameter
from .._paths import own, peek
from .._proxy import Intercepted
from .._typing import Any

_PYTHON = f"{version_info.major}.{version_info.minor}"


class _Selective(_namespace.StoredAttribute):
    """Gives a stand-in only to code that spells an old keyword.

    A compiled function cannot be changed in place, and all other code must get the very object: NumPy's protocols
    compare functions by identity.
    """

    def __init__(self, name: str, original: object) -> None:
        self.name, self._original = name, original
        self.call = _callables.forwarder(original, name)
        self.keywords: set[str] = set()

    def __get__(self, module: object, cls: type | None = None) -> Any:
        value = self.stored(module)
        if value is self._original and not self.keywords.isdisjoint(_words(_getframe(1).f_code)):
            return Intercepted(value, self.call)
        return value


def restore(entry: Entry, installation: Installation) -> None:
    def attach(holder: Any, owner: Any) -> None:
        declared = _callables.Parameters.declared(owner)
        if entry.new not in declared.keywords and not isinstance(owner, type) and not has_lost(entry):
            return
        if isinstance(owner, type) or not isinstance(holder, ModuleType) or _callables.python_function(owner):
            parameter.attach(holder, owner, entry, installation)
        elif not parameter.still_takes(owner, entry.old):
            name = entry.of.rpartition(".")[2]
            if not isinstance(selective := own(type(holder), name), _Selective):
                _namespace.define(holder, name, selective := _Selective(name, owner))
            selective.keywords.add(entry.old)
            parameter.accept(selective.call, entry.old, entry.new, installation.notice(entry))

    installation.with_owner(entry, attach)


def has_lost(entry: Entry) -> bool:
    """Only its version tells whether a function that takes `**kwargs` has stopped reading the old keyword."""
    version = _PYTHON if entry.package == "python" else peek(f"{entry.of.partition('.')[0]}.__version__")
    return bool(entry.removed) and isinstance(version, str) and release(version) >= release(entry.removed)


@lru_cache(maxsize=1024)
def _words(code: CodeType) -> frozenset[str]:
    return frozenset(strings_in(code.co_consts))

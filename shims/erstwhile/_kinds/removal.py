"""`[[removal]]`: a name, module, member or keyword has no equivalent.

While it exists it warns. Once it is gone, the usual error carries the advice.
"""

from __future__ import annotations

from sys import _getframe

from .. import _callables, _frames, _listing, _namespace
from .._absent import advise_on_module, advise_on_name, no_member
from .._argument_checks import CheckedFunction
from .._callables import Check, Parameters, is_method
from .._entry import Entry
from .._installation import Installation
from .._notice import Notice, describe
from .._paths import MISSING, bind, inherited, is_data_descriptor, own, put
from .._proxy import Lookalike
from .._typing import Any, FrameType, ModuleType
from .name import warning_on_call
from .parameter import entrances


class _RetiredName(_namespace.StoredAttribute):
    def __init__(self, entry: Entry) -> None:
        self._entry, self._notice, self.name = entry, Notice(entry), entry.old.rpartition(".")[2]

    def __get__(self, module: object, cls: type | None = None) -> Any:
        value = self.stored(module)
        if _is_inside(self._entry, frame := _getframe(1)) or _listing.is_scan(frame, self.name):
            return value
        if self.starred and _frames.is_star_import(frame):
            return warning_on_call(value, self._notice)
        self._notice.read()
        return value


class _RetiredMember:
    """Stands over `raw`, which is MISSING for a member that is gone or that only instances have."""

    def __init__(self, entry: Entry, name: str, raw: Any) -> None:
        self._entry, self._notice, self._name, self._original = entry, Notice(entry), name, raw
        self.__doc__ = self._notice.word()

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        value = MISSING if is_data_descriptor(self._original) else own(instance, self._name)
        is_scan = _listing.is_scan(_getframe(1), self._name)
        if value is MISSING and self._original is MISSING:
            if is_scan:
                return self
            raise no_member(instance, cls or type(instance), self._name, describe(self._entry, gone=True))
        if not is_scan and not _is_inside(self._entry, _getframe(1)):
            self._notice.read()
        return bind(self._original, instance, cls) if value is MISSING else value


class _RetiredMethod(_RetiredMember, Lookalike):
    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return self._original(*args, **kwargs)


class _RetiredAttribute(_RetiredMember):
    def __set__(self, instance: object, value: object) -> None:
        if is_data_descriptor(self._original):
            if not _is_inside(self._entry, _getframe(1)):
                self._notice.written()
            self._original.__set__(instance, value)
        else:
            vars(instance)[self._name] = value

    def __delete__(self, instance: object) -> None:
        if is_data_descriptor(self._original):
            self._original.__delete__(instance)
        elif vars(instance).pop(self._name, MISSING) is MISSING:
            raise AttributeError(self._name)


def apply(entry: Entry, installation: Installation) -> None:
    if entry.keyword:
        if not installation.restoring:  # Advice is not worth a shim in front of someone else's function.
            installation.with_owner(entry, lambda holder, owner: _retire_keyword(holder, owner, entry))
    elif entry.of:
        installation.with_owner(entry, lambda _, owner: _retire_member(owner, entry, installation))
    else:
        _retire_module(entry, installation)
        if "." in entry.old:
            installation.with_parent(entry, lambda _, parent: _retire_name(parent, entry, installation))


def _retire_module(entry: Entry, installation: Installation) -> None:
    def warn(_: ModuleType) -> None:
        if not _is_inside(entry, frame := _frames.user_of(_getframe())):
            Notice(entry).give(frame, exact=False)

    advise_on_module(entry.old, describe(entry, gone=True), installation.hooks)
    if not installation.restoring:
        installation.hooks.after(entry.old, entry.subject, warn)


def _retire_name(parent: Any, entry: Entry, installation: Installation) -> None:
    name = entry.old.rpartition(".")[2]
    if not isinstance(parent, ModuleType):
        _retire_member(parent, entry, installation)
    elif name not in vars(parent):
        advise_on_name(parent, name, describe(entry, gone=True))
    elif not installation.restoring:
        _namespace.define(parent, name, _RetiredName(entry))


def _retire_member(owner: Any, entry: Entry, installation: Installation) -> None:
    if not isinstance(owner, type):
        raise TypeError(f"{entry.subject.rpartition('.')[0]} is not a class")
    name = entry.old.rpartition(".")[2]
    raw = inherited(owner, name)
    if installation.restoring:
        advise_on_name(owner, name, describe(entry, gone=True))
    elif not issubclass(type(raw), _RetiredMember):
        put(owner, name, (_RetiredMethod if is_method(raw) else _RetiredAttribute)(entry, name, raw))
        if raw is MISSING:
            _listing.hide(owner, name, _RetiredMember)


def _retire_keyword(holder: Any, owner: Any, entry: Entry) -> None:
    name, notice = entry.old, Notice(entry)

    @_frames.transparent
    def warn() -> None:
        if not _is_inside(entry, _frames.behind_shims(_getframe())):
            notice.passed()

    for place, attribute in entrances(holder, owner, entry, name)[:1]:
        declared = Parameters.declared(getattr(place, attribute))
        checked = CheckedFunction.of(_callables.editable(place, attribute))
        message = f"{checked.function.__qualname__}() got an unexpected keyword argument {name!r}"
        message += f": {describe(entry, gone=True)}"
        constants = {"warn": warn, "error": TypeError, "message": message}
        react = "{warn}()" if name in declared.keywords or declared.kwargs else "raise {error}({message})"
        if name in checked.parameters.keywords:
            check = Check([f"if {name} is not {{missing}}: {react}"], constants, defers=name)
        elif checked.parameters.kwargs:
            check = Check([f"if {name!r} in {checked.parameters.kwargs}: {react}"], constants)
        else:
            check = Check([f"if {name} is not {{missing}}: {react}"], constants, accepts=name)
        checked.add(f"removal {name}", check)


def _is_inside(entry: Entry, frame: FrameType) -> bool:
    """With no new name to turn to, the library itself may go on using what it has retired."""
    return _frames.module_of(frame).partition(".")[0] == entry.subject.partition(".")[0]

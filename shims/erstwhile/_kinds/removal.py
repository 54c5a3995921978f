"""`[[removal]]`: a name, module, member or keyword has no equivalent.

While it exists it warns. Once it is gone, the usual error carries the advice.
"""

from __future__ import annotations

from collections.abc import Sequence
from sys import _getframe
from types import FrameType, ModuleType
from typing import Any

from .. import _callables, _frames, _namespace
from .._callables import Parameters
from .._gate import Check, Gate
from .._manifest import Entry
from .._notice import Notice, describe
from .._paths import MISSING, bind, inherited, is_data_descriptor, own, put
from .._proxy import Lookalike
from .._site import Site
from .member import is_method
from .name import warning_on_call
from .parameter import entrances


class _RetiredName(_namespace.StoredAttribute):
    def __init__(self, entry: Entry) -> None:
        self._entry, self._notice, self.name = entry, Notice(entry), entry.old.rpartition(".")[2]

    def __get__(self, module: object, cls: type | None = None) -> Any:
        value = self.stored(module)
        if _is_inside(self._entry, frame := _getframe(1)):
            return value
        if self.starred and _frames.is_star_import(frame):
            return warning_on_call(value, self._notice)
        self._notice.read()
        return value


class _RetiredMember:
    """Stands over `raw`, which is MISSING for a member that is gone or that only instances have."""

    def __init__(self, entry: Entry, name: str, raw: Any) -> None:
        self._entry, self._notice, self._name, self._original = entry, Notice(entry), name, raw
        self.__doc__ = self._notice.message

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        value = MISSING if is_data_descriptor(self._original) else own(instance, self._name)
        if value is MISSING and self._original is MISSING:
            what = (
                f"type object {cls.__name__!r}" if cls and instance is None else f"{type(instance).__name__!r} object"
            )
            raise AttributeError(f"{what} has no attribute {self._name!r}: {describe(self._entry, gone=True)}")
        if not _is_inside(self._entry, _getframe(1)):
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


def apply(entry: Entry, site: Site) -> None:
    if entry.keyword:
        if not site.restoring:  # Advice is not worth a shim in front of someone else's function.
            site.with_owner(entry, lambda holder, owner: _retire_keyword(holder, owner, entry))
    elif entry.of:
        site.with_owner(entry, lambda _, owner: _retire_member(owner, entry, site))
    else:
        _retire_module(entry, site)
        if "." in entry.old:
            site.with_parent(entry, lambda _, parent: _retire_name(parent, entry, site))


def _retire_module(entry: Entry, site: Site) -> None:
    def refuse(name: str, path: Sequence[str] | None) -> None:
        if _frames.importer(_getframe()):
            raise ModuleNotFoundError(f"No module named {name!r}: {describe(entry, gone=True)}", name=name)

    def warn(_: ModuleType) -> None:
        if not _is_inside(entry, frame := _frames.user_of(_getframe())):
            Notice(entry).give(frame, exact=False)

    site.hooks.provide_last(entry.old, refuse)
    if not site.restoring:
        site.hooks.after(entry.old, entry.subject, warn)


def _retire_name(parent: Any, entry: Entry, site: Site) -> None:
    path, _, name = entry.old.rpartition(".")

    def fail() -> Exception:
        advice = describe(entry, gone=True)
        if _frames.is_from_import(_frames.user_of(_getframe())):  # It would discard an AttributeError's message.
            return ImportError(f"cannot import name {name!r} from {path!r}: {advice}", name=path)
        return AttributeError(f"module {path!r} has no attribute {name!r}: {advice}")

    def fail_for_caller() -> Exception:
        probing = "importlib" in _frames.module_of(_frames.behind_shims(_getframe(1)))
        return AttributeError(name) if probing else fail()

    if not isinstance(parent, ModuleType):
        _retire_member(parent, entry, site)
    elif name not in vars(parent):
        _namespace.on_missing(parent, name, fail_for_caller)
    elif not site.restoring:
        _namespace.define(parent, name, _RetiredName(entry))


def _retire_member(owner: Any, entry: Entry, site: Site) -> None:
    if not isinstance(owner, type):
        raise TypeError(f"{entry.subject.rpartition('.')[0]} is not a class")
    name = entry.old.rpartition(".")[2]
    raw = inherited(owner, name)
    if issubclass(type(raw), _RetiredMember) or (site.restoring and raw is not MISSING):
        return
    if raw is MISSING and site.restoring:
        kind: type[_RetiredMember] = _RetiredMember
    else:
        kind = _RetiredMethod if is_method(raw) else _RetiredAttribute
    put(owner, name, kind(entry, name, raw))


def _retire_keyword(holder: Any, owner: Any, entry: Entry) -> None:
    name, notice = entry.old, Notice(entry)

    @_frames.transparent
    def warn() -> None:
        if not _is_inside(entry, _frames.behind_shims(_getframe())):
            notice.passed()

    for place, attribute in entrances(holder, owner, entry, name)[:1]:
        declared = Parameters.declared(getattr(place, attribute))
        gate = Gate.of(_callables.editable(place, attribute))
        message = f"{gate.function.__qualname__}() got an unexpected keyword argument {name!r}"
        message += f": {describe(entry, gone=True)}"
        constants = {"warn": warn, "error": TypeError, "message": message}
        react = "{warn}()" if name in declared.keywords or declared.kwargs else "raise {error}({message})"
        if name in gate.parameters.keywords:
            check = Check([f"if {name} is not {{missing}}: {react}"], constants, defers=name)
        elif gate.parameters.kwargs:
            check = Check([f"if {name!r} in {gate.parameters.kwargs}: {react}"], constants)
        else:
            check = Check([f"if {name} is not {{missing}}: {react}"], constants, accepts=name)
        gate.add(f"removal {name}", check)


def _is_inside(entry: Entry, frame: FrameType) -> bool:
    """With no new name to turn to, the library itself may go on using what it has retired."""
    return _frames.module_of(frame).partition(".")[0] == entry.subject.partition(".")[0]

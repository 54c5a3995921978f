"""`[[member]]`: a method, attribute, property or enum member has a new name."""

from __future__ import annotations

import warnings
from sys import _getframe
from types import FrameType

from .. import _listing, _subclasses
from .._callables import is_method, mentions
from .._entry import Entry
from .._installation import Installation
from .._notice import Notice
from .._patching import Writer, Writes
from .._paths import MISSING, inherited, own, put
from .._proxy import Lookalike
from .._typing import Any
from . import override, patches, setters, state


class Alias(override.Shim):
    """The old name, on a class that defines the new one."""

    __isabstractmethod__ = False

    def __init__(self, cls: type, entry: Entry, notice: Notice) -> None:
        self.cls, self._new, self._notice = cls, entry.new, notice
        self._facts = (cls, entry.old, entry.new, notice)  # One look-up: a `Lookalike`'s are slow.
        self._writes = Writes()
        self.__doc__ = notice.message

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        home, old, new, notice = self._facts
        subject: Any = cls if instance is None else instance
        try:
            if cls is not home and (skipped := override.last_skipped(subject, cls, home, old, new, _getframe(1))):
                value = override.read_past(skipped, subject, new)
            else:
                value = getattr(subject, new)
        except AttributeError:
            # Only instances have it, yet what a class lists must be readable. A field's default is not this.
            if instance is None and _listing.is_scan(_getframe(1), old) and not override.declares(subject, old):
                return self
            raise
        if not notice.needs_frame and old in _getframe(1).f_code.co_names:
            warnings.warn(notice.message, notice.category, 2)
        elif not _listing.is_scan(_getframe(1), old):
            notice.read()
        return value

    def __set__(self, instance: object, value: object) -> None:
        home, _, new, notice = self._facts
        notice.written()
        cls = type(instance)
        if cls is not home and (running := override.running_override(instance, cls.__mro__, new, _getframe(1))):
            override.write_past(running, instance, new, value)
        else:
            self._writes.set(instance, new, value, _getframe(1), setters.set_past_hooks)

    def __delete__(self, instance: object) -> None:
        self._notice.written()
        self._writes.delete(instance, self._new, _getframe(1))

    def write(self, instance: object, value: object, frame: FrameType, hook: Writer) -> None:
        """`__set__` for a class whose `hook` comes before any descriptor."""
        self._notice.written_by(frame)
        self._writes.set(instance, self._new, value, frame, hook)

    def erase(self, instance: object, frame: FrameType, hook: Writer) -> None:
        self._notice.written_by(frame)
        self._writes.delete(instance, self._new, frame, hook)


class MethodAlias(Alias, Lookalike):
    """Passes for the method, so that `mock` gives it the method's spec."""

    @property
    def _original(self) -> Any:
        return inherited(self.cls, self._new)

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return self._original(*args, **kwargs)

    @property
    def __wrapped__(self) -> Any:
        return getattr(self._original, "__func__", self._original)


def _patched_name(raw: object) -> str:
    if not issubclass(type(raw), Alias):
        return ""
    _, _, new, notice = vars(raw)["_facts"]
    notice.give(_getframe(), exact=False)
    return str(new)


patches.redirect_class_patches(_patched_name)


class _EnumMembers(dict[str, Any]):
    """An enum's members by name, for `Mode["OLD"]`. Old names are found but never listed."""

    renamed: dict[str, tuple[str, Notice]]

    def __missing__(self, name: str) -> Any:
        new, notice = self.renamed[name]
        notice.read()
        return self[new]

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name in self.renamed:
            self.renamed[name][1].read()
            return True
        return super().__contains__(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        if name in self.renamed:
            name, notice = self.renamed[name]
            notice.read()
        return super().get(name, default)


def apply(entry: Entry, installation: Installation) -> None:
    installation.with_owner(entry, lambda _, owner: _attach(owner, entry, installation))


def _attach(owner: Any, entry: Entry, installation: Installation) -> None:
    if not isinstance(owner, type):
        raise TypeError(f"{entry.of} is not a class")
    notice = installation.notice(entry)
    new = inherited(owner, entry.new)
    kept = own(owner, entry.old)
    is_kept = kept is not MISSING and kept is not new and not isinstance(kept, override.Shim)
    if is_kept or mentions(inherited(owner, "__getattr__"), entry.old):
        return  # The library has its own shim.
    if new is MISSING and not state.may_hold(owner, entry.new):
        # The alias goes in all the same, since anyone may set an attribute.
        installation.skip(entry, f"{entry.of} has no `{entry.new}`; if instances do, annotate it in the class")

    def give_alias(cls: type) -> None:
        # On a protocol, the old name would be one more that implementers must have.
        if own(cls, "_is_protocol") is not True:
            kind = MethodAlias if is_method(inherited(cls, entry.new)) else Alias
            put(cls, entry.old, kind(cls, entry, notice))

    def visit(cls: type, frame: FrameType | None) -> None:
        if override.reconcile(cls, owner, entry, give_alias) and frame:
            notice.give(frame, exact=False)
        if not is_method(new) and "__setstate__" in vars(cls):
            state.rename_on_load(cls, entry, notice)
        # A `__setattr__` that a user wrote may still look for the old name.
        is_users = cls.__module__.partition(".")[0] != entry.of.partition(".")[0] and "__attrs_attrs__" not in vars(cls)
        if not is_method(new) and not is_users:
            setters.rename_in_hooks(cls, entry.old, Alias, inherited_too=False)

    give_alias(owner)
    if own(owner, "_is_protocol") is not True:
        _listing.hide(owner, entry.old, Alias)
    if entry.new in getattr(owner, "_member_map_", ()):
        _rename_enum_member(owner, entry, notice)
        return
    if not is_method(new) and not hasattr(owner, "_member_map_"):
        state.rename_on_load(owner, entry, notice)
        setters.rename_in_hooks(owner, entry.old, Alias, inherited_too=True)
    _subclasses.watch(owner, f"member {entry.old}", visit)


def _rename_enum_member(owner: Any, entry: Entry, notice: Notice) -> None:
    if not isinstance(owner._member_map_, _EnumMembers):
        put(owner, "_member_map_", _EnumMembers(owner._member_map_))
        owner._member_map_.renamed = {}
    owner._member_map_.renamed[entry.old] = (entry.new, notice)

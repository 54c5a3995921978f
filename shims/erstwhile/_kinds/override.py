"""Makes the library call a subclass that overrides a member under its old name.

A class that defines the old name gets the new one as well, and `super()` works under either.
"""

from __future__ import annotations

from sys import _getframe

from .._callables import is_method
from .._entry import Entry
from .._listing import is_scan
from .._paths import MISSING, bind, inherited, is_data_descriptor, own, put
from .._proxy import Lookalike
from .._typing import Any, Callable, FrameType
from .inheritance import Shim, annotations_of, codes_of, is_shim, read_past, running_override, write_past


class Bridge(Shim, Lookalike):
    """The new name, leading to what `source` defines under the old one."""

    def __init__(self, cls: type, source: type, owner: type, entry: Entry) -> None:
        self.cls, self._source, self._owner = cls, source, owner
        self._old, self._new = entry.old, entry.new
        # A class decorator that wraps every method finds the override under both names, and must wrap it once in each.
        self._as_defined = self._original if is_method(self._original) else None
        self.__doc__ = self._original.__doc__

    @property
    def _original(self) -> Any:
        return inherited(self._source, self._old)

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        cls = cls or type(instance)
        subject: Any = cls if instance is None else instance
        if self._owner not in cls.__mro__:  # A mixin, here in a class that is none of the library's business.
            return getattr(super(self.cls, subject), self._new)
        if running := self._running_override(subject, cls, _getframe(1)):
            return read_past(running, subject, self._new)
        if instance is None and self._as_defined and is_scan(_getframe(1), self._new):
            return bind(self._as_defined, None, cls)
        if (patched := own(instance, self._old)) is not MISSING and self._is_plain_lookup(cls):
            return patched
        return bind(self._original, instance, cls)

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return (self._as_defined or self._original)(*args, **kwargs)

    def _is_plain_lookup(self, cls: type) -> bool:
        return inherited(cls, self._new) is self and not is_data_descriptor(self._original)

    def _running_override(self, subject: object, cls: type, frame: FrameType) -> type | None:
        # An earlier class's override can only have come here through `super()`.
        return running_override(subject, cls.__mro__[cls.__mro__.index(self._source) :], self._old, frame)


class DataBridge(Bridge):
    """For an override that is a property or a slot."""

    def __set__(self, instance: object, value: object) -> None:
        running = self._running_override(instance, type(instance), _getframe(1))
        if not running and self._owner in type(instance).__mro__:
            self._original.__set__(instance, value)
        else:
            write_past(running or self.cls, instance, self._new, value)

    def __delete__(self, instance: object) -> None:
        self._original.__delete__(instance)


class CachedBridge(Bridge):
    """For an override that is a `cached_property`, which keeps its value in the instance under the old name."""

    def __set__(self, instance: object, value: object) -> None:
        vars(instance)[self._old if self._owner in type(instance).__mro__ else self._new] = value

    def __delete__(self, instance: object) -> None:
        # Through `super()`, the inherited property has cached a value too.
        if not [vars(instance).pop(name) for name in (self._old, self._new) if name in vars(instance)]:
            raise AttributeError(self._new)


def reconcile(cls: type, owner: type, entry: Entry, give_alias: Callable[[type], None]) -> bool:
    """Make both names mean the same on `cls`. Returns whether that bridged an override of the old name."""
    for name in (entry.old, entry.new):
        # `dataclass(slots=True)` builds a second class from the first one's attributes.
        if is_shim(shim := own(cls, name)) and shim.cls is not cls:
            type.__delattr__(cls, name)
    ahead = cls.__mro__[: cls.__mro__.index(owner)]
    definers = [base for base in ahead if _defines(base, entry.old) or _defines(base, entry.new)]
    bridged = False
    for source in definers:
        if not _defines(source, entry.new) and not _is_bridged(source, ahead, entry):
            # A mixin serves other classes too, so it is left alone unless only `super()` can reach it.
            _bridge(cls if source is definers[0] else source, source, owner, entry, give_alias)
            bridged = True
    leads_with_new = bool(definers) and not _defines(definers[0], entry.old)
    # An inherited alias finds the new name by itself, so a class that knows only that name is left as it was written.
    hidden = leads_with_new and (not is_shim(inherited(cls, entry.old)) or _asks_super(cls, entry.old))
    if entry.old not in vars(cls) and (hidden or inherited(cls, entry.old) is MISSING):
        give_alias(cls)
    _settle_abstract(cls, entry.new)
    return _rename_field(cls, owner, entry) or bridged


def _asks_super(cls: type, old: str) -> bool:
    return any({old, "super"} <= {*code.co_names} for raw in vars(cls).values() for code in codes_of(raw))


def _rename_field(cls: type, owner: type, entry: Entry) -> bool:
    """A dataclass's subclass that declares the old name, with a default or without, means the inherited field."""
    if not hasattr(owner, "__dataclass_fields__") or _defines(cls, entry.old):
        return False
    annotations = annotations_of(cls) or {}
    if entry.old not in annotations or entry.new in annotations:
        return False
    cls.__annotations__ = {entry.new if name == entry.old else name: kind for name, kind in annotations.items()}
    return True


def _settle_abstract(cls: type, name: str) -> None:
    """A class that is older than the shim has listed its abstract methods already, without the bridge."""
    abstract = vars(cls).get("__abstractmethods__", ())
    if name in abstract and not getattr(inherited(cls, name), "__isabstractmethod__", False):
        put(cls, "__abstractmethods__", frozenset(abstract) - {name})


def _bridge(cls: type, source: type, owner: type, entry: Entry, give_alias: Callable[[type], None]) -> None:
    raw = vars(source)[entry.old]
    if hasattr(type(raw), "__get__"):
        is_cached = any(base.__name__ == "cached_property" for base in type(raw).__mro__)
        kind = DataBridge if is_data_descriptor(raw) else CachedBridge if is_cached else Bridge
        put(cls, entry.new, kind(cls, source, owner, entry))
    elif owner in cls.__mro__:
        # A plain value is a default for the attribute, which instances store under its new name.
        put(cls, entry.new, raw)
        give_alias(cls)


def _is_bridged(source: type, ahead: tuple[type, ...], entry: Entry) -> bool:
    shims = (own(base, entry.new) for base in ahead)
    return any(issubclass(type(shim), Bridge) and shim._source is source for shim in shims)


def _defines(cls: type, name: str) -> bool:
    return name in vars(cls) and not is_shim(vars(cls)[name])

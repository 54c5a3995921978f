"""`[[member]]`: a method, attribute, property or enum member has a new name."""

from __future__ import annotations

from _warnings import warn
from sys import _getframe, intern

from .. import _listing, _subclasses
from .._callables import is_method
from .._entry import Entry
from .._frames import MOCKS, mentions
from .._hooks import when_imported
from .._installation import Installation
from .._notice import Notice
from .._paths import MISSING, inherited, own, put
from .._proxy import Lookalike
from .._typing import Any, FrameType, ModuleType
from . import inheritance


class Alias(inheritance.Shim):
    """The old name, on a class that defines the new one."""

    __isabstractmethod__ = False

    def __init__(self, cls: type, entry: Entry, notice: Notice) -> None:
        self.cls, self._new, self._notice = cls, entry.new, notice
        # One look-up, as a `Lookalike`'s are slow. Python finds interned names faster.
        self._facts = (cls, intern(entry.old), intern(entry.new), notice)

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return self._notice.word()

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        home, old, new, notice = self._facts
        subject: Any = cls if instance is None else instance
        try:
            if cls is not home and (skipped := inheritance.last_skipped(subject, cls, home, old, new, _getframe(1))):
                value = inheritance.read_past(skipped, subject, new)
            else:
                value = getattr(subject, new)
        except AttributeError:
            # Only instances have it, yet what a class lists must be readable. A field's default is not this.
            if instance is None and _listing.is_scan(_getframe(1), old) and not inheritance.declares(subject, old):
                return self
            raise
        if not notice.needs_frame and old in _getframe(1).f_code.co_names:
            warn(notice.message or notice.word(), notice.category, 2)
        elif not _listing.is_scan(_getframe(1), old):
            notice.read()
        return value

    def __set__(self, instance: object, value: object) -> None:
        from .. import _patching

        home, _, new, notice = self._facts
        notice.written()
        cls = type(instance)
        if cls is not home and (running := inheritance.running_override(instance, cls.__mro__, new, _getframe(1))):
            inheritance.write_past(running, instance, new, value)
        else:
            _patching.write(instance, new, value, _getframe(1), _patching.set_past_hooks)

    def __delete__(self, instance: object) -> None:
        from .. import _patching

        self._notice.written()
        _patching.delete(instance, self._new, _getframe(1))

    def written_by(self, frame: FrameType) -> str:
        """For a class whose `__setattr__` comes before any descriptor. Warns, and returns the new name."""
        self._notice.written_by(frame)
        return self._new


class MethodAlias(Alias, Lookalike):
    """Passes for the method, so that `mock` gives it the method's spec."""

    __doc__ = vars(Alias)["__doc__"]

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


def _adapt_mock(mock: ModuleType) -> None:
    from .._patching import redirect_class_patches

    redirect_class_patches(mock, _patched_name)


def _adapt_pytest(monkeypatch: ModuleType) -> None:
    from .._patching import redirect_monkeypatch

    redirect_monkeypatch(monkeypatch, _old_names, _patched_name)


_old_names: set[str] = set()
for _name in MOCKS:
    when_imported(_name, _adapt_mock)
when_imported("_pytest.monkeypatch", _adapt_pytest)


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
    is_kept = kept is not MISSING and kept is not new and not isinstance(kept, inheritance.Shim)
    if is_kept or mentions(inherited(owner, "__getattr__"), entry.old):
        return  # The library has its own shim.
    is_attribute = not is_method(new)
    if is_attribute:
        from . import setters, state
    if new is MISSING and not state.may_hold(owner, entry.new):
        # The alias goes in all the same, since anyone may set an attribute.
        installation.skip(entry, f"{entry.of} has no `{entry.new}`; if instances do, annotate it in the class")

    def give_alias(cls: type) -> None:
        # On a protocol, the old name would be one more that implementers must have.
        if own(cls, "_is_protocol") is not True:
            kind = MethodAlias if is_method(inherited(cls, entry.new)) else Alias
            put(cls, entry.old, kind(cls, entry, notice))

    def visit(cls: type, frame: FrameType | None) -> None:
        from .override import reconcile  # Many classes never get a subclass.

        if reconcile(cls, owner, entry, give_alias) and frame:
            notice.give(frame, exact=False)
        if is_attribute and "__setstate__" in vars(cls):
            state.rename_on_load(cls, entry, notice)
        # A `__setattr__` that a user wrote may still look for the old name.
        is_users = cls.__module__.partition(".")[0] != entry.of.partition(".")[0] and "__attrs_attrs__" not in vars(cls)
        if is_attribute and not is_users:
            setters.rename_in_hooks(cls, entry.old, Alias, inherited_too=False)

    give_alias(owner)
    _old_names.add(entry.old)
    if own(owner, "_is_protocol") is not True:
        _listing.hide(owner, entry.old, Alias)
    if entry.new in getattr(owner, "_member_map_", ()):
        _rename_enum_member(owner, entry, notice)
        return
    if is_attribute and not hasattr(owner, "_member_map_"):
        state.rename_on_load(owner, entry, notice)
        setters.rename_in_hooks(owner, entry.old, Alias, inherited_too=True)
    _subclasses.watch(owner, f"member {entry.old}", visit)


def _rename_enum_member(owner: Any, entry: Entry, notice: Notice) -> None:
    if not isinstance(owner._member_map_, _EnumMembers):
        put(owner, "_member_map_", _EnumMembers(owner._member_map_))
        owner._member_map_.renamed = {}
    owner._member_map_.renamed[entry.old] = (entry.new, notice)

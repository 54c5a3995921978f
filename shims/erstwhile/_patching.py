"""Passes writes to an old name on to the new one, and undoes them the way `mock.patch` expects.

Most programs never write to an old name, so the shims import this when they first need it.
"""

from __future__ import annotations

from ._frames import MOCKS, leave_traceback, module_of, transparent
from ._paths import MISSING, inherited, is_data_descriptor, own
from ._typing import Any, Callable, FrameType, ModuleType, WrapperDescriptorType

#: Stands in for `setattr` or `delattr`.
Writer = Callable[..., None]

# `mock` finds no old name in `__dict__`, so it ends a patch by deleting it. That must restore the new name.
_undo: dict[tuple[int, str], list[Any]] = {}


def write(holder: object, name: str, value: object, frame: FrameType, store: Writer = setattr) -> None:
    if module_of(frame) not in MOCKS or frame.f_code.co_name == "__exit__":
        store(holder, name, value)
        return
    managed = is_data_descriptor(inherited(type(holder), name))
    previous = getattr(holder, name, MISSING) if managed else own(holder, name)
    store(holder, name, value)
    _undo.setdefault((id(holder), name), []).append(previous)  # The patcher keeps `holder` alive.


def delete(holder: object, name: str, frame: FrameType, remove: Writer = delattr) -> None:
    previous = MISSING
    if module_of(frame) in MOCKS and (stack := _undo.get(key := (id(holder), name))):
        previous = stack.pop()
        if not stack:
            del _undo[key]
    if previous is MISSING:
        remove(holder, name)
    else:
        setattr(holder, name, previous)


def set_past_hooks(instance: object, name: str, value: object) -> None:
    """A write that reaches a descriptor has been through the class's `__setattr__`, or round it on purpose."""
    for base in type(instance).__mro__:
        if is_built_in(raw := own(base, "__setattr__"), "__setattr__"):
            raw(instance, name, value)
            return


def is_built_in(raw: Any, hook: str) -> bool:
    return type(raw) is WrapperDescriptorType and raw.__name__ == hook  # Unlike `__setattr__ = dict.__setitem__`.


def redirect_class_patches(mock: ModuleType, new_name: Callable[[object], str]) -> None:
    """Make a patch of an old member on a class one of the new member, which is the one that the library uses.

    Without a metaclass nothing sees an assignment to a class, so the patcher itself has to ask. `new_name` is given
    the attribute that is to be patched, and returns nothing unless that is an alias.
    """
    if not (get_original := getattr(getattr(mock, "_patch", None), "get_original", None)):
        return

    @transparent
    def redirecting(patcher: Any) -> Any:
        try:
            target: Any = getattr(patcher, "target", None)
            if issubclass(type(target), type):
                patcher.attribute = new_name(inherited(target, patcher.attribute)) or patcher.attribute
            return get_original(patcher)
        except BaseException:
            leave_traceback()
            raise

    mock._patch.get_original = redirecting


def redirect_monkeypatch(module: ModuleType, old_names: set[str], new_name: Callable[[object], str]) -> None:
    """The same for pytest's `monkeypatch.setattr`, which takes a holder and a name, or one dotted string."""
    original = module.MonkeyPatch.setattr

    @transparent
    def setattr(self: object, target: Any, name: Any, *others: object, **options: object) -> None:
        try:
            if isinstance(target, str) and not others and "value" not in options:
                path, _, last = target.rpartition(".")
                if path and last in old_names:
                    target, name, others = module.resolve(path), last, (name,)
            if issubclass(type(target), type) and isinstance(name, str):
                name = new_name(inherited(target, name)) or name
            original(self, target, name, *others, **options)
        except BaseException:
            leave_traceback()
            raise

    setattr.__doc__, vars(setattr)["__wrapped__"] = original.__doc__, original
    module.MonkeyPatch.setattr = setattr

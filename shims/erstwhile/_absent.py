"""Answers for a name that a module or class lacks, only where looking it up would otherwise fail."""

from __future__ import annotations

from _thread import get_ident
from sys import _getframe

from . import _frames, _listing
from ._frames import outside_shims
from ._hooks import ImportHooks
from ._paths import MISSING, bind, inherited, own, put
from ._typing import Any, Callable, ModuleType, Sequence

#: Given the instance (None on the class) and the class, it returns the value or raises `AttributeError`.
Answer = Callable[[Any, type], Any]


class AbsentMember:
    """A base that comes later in a subclass's order, and a `__getattr__`, are asked first."""

    def __init__(self, owner: type, name: str, answer: Answer) -> None:
        self._owner, self._name, self._answer = owner, name, answer
        self._asking: set[tuple[int, int]] = set()

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        cls = cls or type(instance)
        for base in cls.__mro__[cls.__mro__.index(self._owner) + 1 :] if self._owner in cls.__mro__ else ():
            if self._name in vars(base):
                return bind(vars(base)[self._name], instance, cls)
        if instance is not None and (hook := inherited(cls, "__getattr__")) is not MISSING:
            # pandas' `__getattr__` ends by looking the name up again.
            if (key := (get_ident(), id(instance))) in self._asking:
                raise no_member(instance, cls, self._name)
            self._asking.add(key)
            try:
                return bind(hook, instance, cls)(self._name)
            except AttributeError:
                pass
            finally:
                self._asking.discard(key)
        frame = outside_shims(_getframe(1))
        may_scan = instance is None or "getattr" in frame.f_code.co_names
        return self if may_scan and _listing.is_scan(frame, self._name) else self._answer(instance, cls)


def answer_for(owner: type, name: str, answer: Answer) -> None:
    if inherited(owner, name) is MISSING:
        put(owner, name, AbsentMember(owner, name, answer))
        _listing.hide(owner, name, AbsentMember)


def no_member(instance: object, cls: type, name: str, advice: str = "") -> AttributeError:
    what = f"type object {cls.__name__!r}" if instance is None else f"{cls.__name__!r} object"
    return _advised(f"{what} has no attribute {name!r}", advice)


def _advised(message: str, advice: str) -> AttributeError:
    # With a `name` of None, Python does not add a guess of its own to the advice.
    return AttributeError(f"{message}: {advice}", name=None) if advice else AttributeError(message)


def advise_on_name(parent: Any, name: str, advice: str) -> None:
    """Add `advice` to the error for a name that a module or class lacks."""

    def fail_on_class(instance: object, cls: type) -> None:
        raise no_member(instance, cls, name, advice)

    def fail_on_module(error: AttributeError) -> None:
        frame = _frames.outside_shims(_getframe())
        if "importlib" in _frames.module_of(frame):
            raise error
        if _frames.is_from_import(frame):  # It would discard an AttributeError's message.
            message = f"cannot import name {name!r} from {parent.__name__!r}: {advice}"
            raise ImportError(message, name=parent.__name__)
        raise _advised(str(error), advice)

    if isinstance(parent, type):
        answer_for(parent, name, fail_on_class)
    elif not isinstance(parent, ModuleType):
        raise TypeError(f"the holder of `{name}` is neither a module nor a class")
    elif name not in vars(parent):
        on_missing(parent, name, fail_on_module)


def advise_on_module(path: str, advice: str, hooks: ImportHooks) -> None:
    def refuse(name: str, _: Sequence[str] | None) -> None:
        if _frames.importer(_getframe()):
            raise ModuleNotFoundError(f"No module named {name!r}: {advice}", name=name)

    hooks.provide_last(path, refuse)


def on_missing(module: ModuleType, name: str, answer: Callable[[AttributeError], Any]) -> None:
    """Hand `answer` the module's error for `name`. A descriptor cannot do this: a module discards its error."""
    previous = vars(module).get("__getattr__")
    if (known := own(previous, "_erstwhile_answers")) is not MISSING:
        known.setdefault(name, answer)
        return
    answers = {name: answer}

    @_frames.transparent
    def __getattr__(wanted: str) -> Any:
        try:
            try:
                if previous:
                    return previous(wanted)
                raise AttributeError(f"module {module.__name__!r} has no attribute {wanted!r}")
            except AttributeError as error:
                if wanted not in answers:
                    raise
                failure = error
            return answers[wanted](failure)
        except BaseException:
            _frames.leave_traceback(every_shim=True)
            raise

    __getattr__.__module__, __getattr__.__qualname__ = module.__name__, "__getattr__"  # Tests of an API look at these.
    vars(__getattr__)["_erstwhile_answers"] = answers
    vars(module)["__getattr__"] = __getattr__

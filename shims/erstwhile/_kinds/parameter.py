"""`[[parameter]]`: a keyword of a function, method or constructor has a new name."""

from __future__ import annotations

from sys import _getframe

from .. import _callables, _subclasses
from .._argument_checks import CheckedFunction
from .._callables import Check, Parameters
from .._entry import Entry
from .._frames import COPIERS, SHIM_FILE, behind_shims, mentions, module_of, transparent
from .._installation import Installation
from .._notice import Notice
from .._paths import MISSING, inherited, own, put
from .._typing import Any, Callable, FrameType, FunctionType

_CONSTRUCTORS = ("__new__", "__init__")


def apply(entry: Entry, installation: Installation) -> None:
    installation.with_owner(entry, lambda holder, owner: attach(holder, owner, entry, installation))


def entrances(holder: Any, owner: Any, entry: Entry, keyword: str) -> list[tuple[Any, str]]:
    """Where calls of the entry's `of` arrive with `keyword`, as pairs of a module or class and a name in it."""
    if not isinstance(owner, type):
        return [(holder, entry.of.rpartition(".")[2])]
    defined = [name for name in _CONSTRUCTORS if inherited(owner, name) is not vars(object)[name]]
    naming = [name for name in defined if keyword in Parameters.declared(getattr(owner, name)).keywords]
    # The other of the two gets the same arguments, but if it takes any keyword it needs no shim and no second warning.
    return [(owner, name) for name in naming or defined[-1:]]


def attach(holder: Any, owner: Any, entry: Entry, installation: Installation) -> None:
    notice = installation.notice(entry)
    places = entrances(holder, owner, entry, entry.new)
    if not places:
        raise TypeError(f"{entry.of} takes no arguments")
    for number, (place, name) in enumerate(places):
        function = getattr(place, name)
        if still_takes(function, entry.old):
            continue
        declared = Parameters.declared(function)
        if entry.new not in declared.keywords and not declared.kwargs and not still_takes(function, entry.new):
            raise TypeError(f"{entry.of} has no parameter `{entry.new}`")
        if isinstance(place, type) and hasattr(raw := own(place, name), "dispatcher"):
            _adapt_generic_method(raw.dispatcher, entry, notice)
            continue
        accept(edited := _callables.editable(place, name), entry.old, entry.new, notice if number == 0 else None)
        if generic := next(filter(_is_generic, _callables.layers(function)), None):
            _adapt_generic_function(generic, edited, entry)
        if isinstance(place, type) and not installation.restoring:
            _subclasses.watch(place, f"parameter {name} {entry.old}", _visitor(place, name, entry, notice))
    if isinstance(owner, type) and entry.new in getattr(owner, "_fields", ()) and "_replace" in vars(owner):
        accept(_callables.editable(owner, "_replace"), entry.old, entry.new, notice)


def still_takes(function: Any, keyword: str) -> bool:
    """Whether the function has that keyword, or a wrapper around it does, or looks for it in its `**kwargs`."""
    written = _written(function)
    for layer in written:
        parameters = Parameters.of(layer)
        is_wrapper = parameters.kwargs and layer is not written[-1]
        if keyword in parameters.keywords or (is_wrapper and mentions(layer, keyword)):
            return True
    return False


def _written(function: Any) -> list[FunctionType]:
    """The function's layers, less our own."""
    functions = [getattr(layer, "__func__", layer) for layer in _callables.layers(function)]
    return [each for each in functions if type(each) is FunctionType and each.__code__.co_filename != SHIM_FILE]


def _is_generic(function: Any) -> bool:
    return own(function, "dispatch") is not MISSING and own(function, "registry") is not MISSING


def _adapt_generic_function(generic: Any, function: FunctionType, entry: Entry) -> None:
    """`singledispatch` hands the keyword to an implementation, which a user may have written with the old one."""

    def adapt(first: object) -> None:
        _adapt(generic.dispatch(first.__class__), entry, None)

    checked = CheckedFunction.of(function)
    args, kwargs = checked.parameters.args, checked.parameters.kwargs
    if args and kwargs:
        line = f"if {args} and {entry.new!r} in {kwargs}: {{adapt}}({args}[0])"
        checked.add(f"generic {entry.new}", Check([line], {"adapt": adapt}))


def _adapt_generic_method(generic: Any, entry: Entry, notice: Notice) -> None:
    """`singledispatchmethod` makes a new function for each call, so the implementations take the checks."""
    dispatch = generic.dispatch
    generic.dispatch = lambda cls: _adapt(dispatch(cls), entry, notice)


def _adapt(implementation: Any, entry: Entry, notice: Notice | None) -> Any:
    if function := _callables.python_function(implementation):
        keywords = Parameters.declared(function).keywords
        if entry.old in keywords and entry.new not in keywords:
            accept(function, entry.new, entry.old, None)
        elif notice and entry.old not in keywords:
            accept(function, entry.old, entry.new, notice)
    return implementation


def _visitor(owner: type, name: str, entry: Entry, notice: Notice) -> Callable[[type, FrameType | None], None]:
    def visit(cls: type, frame: FrameType | None) -> None:
        ahead = cls.__mro__[: cls.__mro__.index(owner)]
        for function in filter(None, (_callables.python_function(vars(base).get(name)) for base in ahead)):
            keywords = Parameters.declared(function).keywords
            if entry.old in keywords and entry.new not in keywords:
                # The library now calls this override with the new keyword. A constructor's keywords are its own.
                if accept(function, entry.new, entry.old, None) and frame and name not in _CONSTRUCTORS:
                    notice.give(frame, exact=False)
            elif entry.new in keywords and (name not in _CONSTRUCTORS or _is_made(cls)):
                if not still_takes(function, entry.old):
                    accept(function, entry.old, entry.new, notice)
        if frame and name == "__init__" and name not in vars(cls) and _is_made(owner):
            _before_first_instance(cls, lambda finished: visit(finished, None))

    return visit


def _is_made(cls: type) -> bool:
    """Whether `dataclass` or attrs wrote the constructor, from fields that it inherits."""
    return "__dataclass_fields__" in vars(cls) or "__attrs_attrs__" in vars(cls)


def _before_first_instance(cls: Any, action: Callable[[type], None]) -> None:
    """`@dataclass` writes a subclass's `__init__` after every hook has run, so only `__new__` can still reach it."""
    if "__new__" not in vars(cls):
        put(cls, "__new__", _FirstInstance())
    if isinstance(hook := vars(cls)["__new__"], _FirstInstance):
        hook.actions.append(action)


class _FirstInstance:
    def __init__(self) -> None:
        self.actions: list[Callable[[type], None]] = []
        self._finished: type | None = None

    def __get__(self, instance: object, cls: Any) -> Callable[..., Any]:
        holder = next(base for base in cls.__mro__ if vars(base).get("__new__") is self)

        def __new__(made: Any, /, *args: object, **kwargs: object) -> Any:
            if self._finished is not holder:
                for action in self.actions:
                    action(holder)
                self._finished = holder
            later = super(holder, made).__new__
            return later(made) if later is object.__new__ else later(made, *args, **kwargs)

        vars(__new__)["__wrapped__"] = cls.__init__  # `inspect.signature` of a class looks here first.
        return __new__


def accept(function: FunctionType, alias: str, real: str, notice: Notice | None) -> bool:
    """Let `function` take `alias` for its keyword `real`. Returns False if it already does."""
    checked = CheckedFunction.of(function)
    if (key := f"keyword {alias}") in checked.checks or alias in checked.parameters.keywords:
        return False

    @transparent
    def refuse() -> None:
        if module_of(behind_shims(_getframe())) not in COPIERS:
            message = f"got both {real!r} and {alias!r}, which are two names for one argument"
            raise TypeError(f"{function.__qualname__}() {message}")

    constants = {"warn": notice.passed if notice else lambda: None, "refuse": refuse}
    if real in checked.parameters.keywords:
        lines = [f"if {alias} is not {{missing}}:", f" if {real} is not {{missing}}: {{refuse}}()"]
        checked.add(key, Check([*lines, " {warn}()", f" {real} = {alias}"], constants, accepts=alias, defers=real))
    elif kwargs := checked.parameters.kwargs:
        given = f"{real!r} in {kwargs}"
        if (index := checked.index_in_args(real)) is not None:
            given += f" or {checked.parameters.args}[{index}:]"
        lines = [f"if {alias!r} in {kwargs}:", f" if {given}: {{refuse}}()", " {warn}()"]
        checked.add(key, Check([*lines, f" {kwargs}[{real!r}] = {kwargs}.pop({alias!r})"], constants))
    return True

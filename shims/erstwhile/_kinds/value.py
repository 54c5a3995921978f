"""`[[value]]`: a string that a parameter takes has a new spelling."""

from __future__ import annotations

from .. import _callables, _subclasses
from .._argument_checks import CheckedFunction
from .._callables import Check, Parameters
from .._entry import Entry
from .._frames import transparent
from .._installation import Installation
from .._notice import Notice
from .._paths import inherited
from .._typing import Any, FrameType, FunctionType
from .parameter import entrances


class _Spellings(dict[str, tuple[str, Notice]]):
    """The old values of one parameter. One look-up serves them all, however many there are."""

    __hash__ = object.__hash__  # type: ignore[assignment]  # It is a constant of the generated code.

    @transparent
    def update_value(self, old: str) -> str:
        new, notice = self[old]
        notice.passed()
        return new


def apply(entry: Entry, installation: Installation) -> None:
    installation.with_owner(entry, lambda holder, owner: _attach(holder, owner, entry, installation))


def _attach(holder: Any, owner: Any, entry: Entry, installation: Installation) -> None:
    notice = Notice(entry)
    places = entrances(holder, owner, entry, entry.parameter)
    if not places:
        raise TypeError(f"{entry.of} takes no arguments")
    for place, name in places:
        declared = Parameters.declared(getattr(place, name))
        if entry.parameter not in declared.positional + declared.keyword_only and not declared.kwargs:
            raise TypeError(f"{entry.of} has no parameter `{entry.parameter}`")
        receiver = isinstance(place, type) and (name == "__new__" or type(inherited(place, name)) is not staticmethod)
        position = None if entry.position is None else entry.position + receiver
        _translate(_callables.editable(place, name), entry, position, notice)

        def visit(cls: type, _: FrameType | None, name: str = name, position: int | None = position) -> None:
            # The library's own overrides know only the new value. A user's may still look for the old one.
            function = _callables.python_function(vars(cls).get(name))
            if function and cls.__module__.partition(".")[0] == entry.of.partition(".")[0]:
                _translate(function, entry, position, notice)

        if isinstance(place, type) and not isinstance(owner, type):
            _subclasses.watch(place, f"value {entry.subject}", visit)


def _translate(function: FunctionType, entry: Entry, position: int | None, notice: Notice) -> None:
    checked, name = CheckedFunction.of(function), entry.parameter
    if (key := f"value {name}") not in checked.checks:
        args, kwargs = checked.parameters.args, checked.parameters.kwargs
        lines = []
        if name in checked.parameters.positional + checked.parameters.keyword_only:
            lines.append(f"if {_is_old(name)}: {name} = {{table}}.update_value({name})")
        else:
            if kwargs:
                item = f"{kwargs}[{name!r}]"
                lines.append(f"if {name!r} in {kwargs} and {_is_old(item)}: {item} = {{table}}.update_value({item})")
            if (index := checked.index_in_args(name, position)) is not None:
                item = f"{args}[{index}]"
                updated = f"(*{args}[:{index}], {{table}}.update_value({item}), *{args}[{index + 1}:])"
                lines.append(f"if {args}[{index}:] and {_is_old(item)}: {args} = {updated}")
        checked.add(key, Check(lines, {"table": _Spellings(), "type": type, "str": str}))
    table: Any = checked.checks[key].constants["table"]
    table[entry.old] = (entry.new, notice)


def _is_old(expression: str) -> str:
    return f"{{type}}({expression}) is {{str}} and {expression} in {{table}}"

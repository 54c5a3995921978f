"""Restores a keyword that can be left out, or whose value stands for a value of another keyword."""

from __future__ import annotations

from sys import _getframe

from .. import _callables
from .._argument_checks import CheckedFunction
from .._callables import Check, Parameters
from .._entry import Entry
from .._frames import transparent
from .._installation import Installation
from .._kinds.parameter import entrances, still_takes
from .._paths import MISSING
from .._typing import Any
from .fallbacks import would_fail
from .keywords import has_lost


def restore(entry: Entry, installation: Installation) -> None:
    def attach(holder: Any, owner: Any) -> None:
        places = entrances(holder, owner, entry, entry.new or entry.old)
        if len(places) != 1 or still_takes(function := getattr(*places[0]), entry.old):
            return
        declared = Parameters.declared(function)
        # What takes any keyword may have a use for this one. A class may hand it to a user's mixin.
        if declared.kwargs and (isinstance(owner, type) or isinstance(holder, type) or not has_lost(entry)):
            return
        # Libraries read their functions' code, as SQLAlchemy does to copy a type. So a subclass gets no method of its
        # own, and the code has the function's parameters at once.
        written = _callables.python_function(getattr(function, "__func__", function))
        if written and (not entry.new or entry.new in declared.keywords):
            checked = CheckedFunction.of(written)
            checked.add(f"argument {entry.old}", _check(entry, installation, checked, bool(declared.kwargs)))
            checked.finish()

    installation.with_owner(entry, attach)


def _check(entry: Entry, installation: Installation, checked: CheckedFunction, hands_on: bool) -> Check:
    old, new, own = entry.old, entry.new, checked.parameters
    notice = installation.notice(entry)

    @transparent
    def takes(value: object, is_free: bool, *others: object) -> bool:
        """`json.loads(text, cls=Decoder, encoding=name)` may be meant for that class."""
        if not is_free or _successor(entry, value) is MISSING or (hands_on and any(map(callable, others))):
            return False
        if fails := would_fail(TypeError):
            notice.passed_by(_getframe())
        return fails

    constants = {"takes": takes, "successor": lambda value: _successor(entry, value), "error": TypeError}
    defers = new if new in own.keywords else ""
    free = "True" if not new else f"{new} is {{missing}}" if defers else f"{new!r} not in {own.kwargs}"
    if new and not defers and (index := checked.index_in_args(new)) is not None:
        free += f" and not {own.args}[{index}:]"
    store = "" if not new else f"{new} = " if defers else f"{own.kwargs}[{new!r}] = "
    if own.kwargs:
        others = ", ".join([*own.positional, *own.keyword_only, *([f"*{own.args}"] if own.args else [])])
        test = f"if {old!r} in {own.kwargs} and {{takes}}({own.kwargs}[{old!r}], {free}, {others}):"
        return Check([test, f" {store}{{successor}}({own.kwargs}.pop({old!r}))"], constants, defers=defers)
    message = f"{checked.function.__qualname__}() got an unexpected keyword argument {old!r}"
    lines = [f"if {old} is not {{missing}}:", f" if not {{takes}}({old}, {free}): raise {{error}}({{message}})"]
    return Check([*lines, f" {store}{{successor}}({old})"], {**constants, "message": message}, old, defers)


def _successor(entry: Entry, value: object) -> object:
    """The new keyword's value, or None for one that is dropped. MISSING if the entry does not cover the value."""
    from ast import literal_eval  # It is slow to import, and most programs never get here.

    if entry.drop is True:
        return None
    for old, new in entry.values or [(each, "None") for each in entry.drop or ()]:
        if type(literal := literal_eval(old)) is type(value) and literal == value:
            return literal_eval(new)
    return MISSING

"""Whether a library has a name or a parameter, as far as its source can tell."""

from __future__ import annotations

import builtins
import sys
from dataclasses import dataclass

from .._semantics.bindings import FUNCTIONS
from .api import Api
from .forwarding import mentions_deprecation
from .objects import ApiObject, Kind
from .syntax import Parameter, decorator_names, parameters_of, strings_in

_PLAIN_BASES = {"ABC", "Generic", "NamedTuple", "Protocol", "TypedDict", "Enum", "Flag", "IntEnum", "StrEnum"}
_RECORD_MAKERS = {"dataclass", "define", "frozen", "mutable", "attrs", "s", "NamedTuple", "TypedDict"}


@dataclass(frozen=True, slots=True)
class Presence:
    present: bool
    unknown_because: str = ""

    @property
    def absent(self) -> bool:
        return not self.present and not self.unknown_because


def presence_of(api: Api, path: str) -> Presence:
    found = api.find(path)
    if found and found.kind is Kind.IMPORT:
        # The import itself is there. Only the library's own source can show that it is broken.
        inside = api.owns(found.target) and found.target != path
        if inside and api.find(found.target) is None:
            return presence_of(api, found.target)
        return Presence(True) if found.node else Presence(False, f"the source of {found.target} was not found")
    if found:
        unbound = _only_for_typing(api, path)
        return Presence(not unbound)
    parent, _, name = path.rpartition(".")
    if parent == "builtins":
        return Presence(hasattr(builtins, name))
    if path in sys.builtin_module_names:
        return Presence(False, f"{path} is compiled into Python")
    if scope := parent and api.find(parent):
        return presence_in(api, api.original(scope), name)
    return Presence(False, presence_of(api, parent).unknown_because if parent else "")


def presence_in(api: Api, scope: ApiObject, name: str) -> Presence:
    if scope.kind is Kind.IMPORT:
        return Presence(False, f"the source of {scope.target} was not found")
    if api.member(scope, name):
        return Presence(True)
    if scope.kind is Kind.MODULE:
        return _made_by_module(api, scope, name)
    if scope.kind is Kind.CLASS:
        return _made_by_class(api, scope, name)
    return Presence(False, f"{scope.path} is made at run time" if scope.kind is Kind.ATTRIBUTE else "")


def constructor_of(api: Api, owner: ApiObject) -> ApiObject | None:
    for each in api.lineage(owner):
        if found := each.members.get("__init__") or each.members.get("__new__"):
            return found
        if is_record(api, each):
            return None
    return None


def is_record(api: Api, owner: ApiObject) -> bool:
    """Whether its constructor is made from its fields."""
    bases = {written.rpartition(".")[2] for written, _ in api.bases(owner)}
    return bool((decorator_names(owner.node) | bases) & _RECORD_MAKERS)


def signature_of(api: Api, function: ApiObject) -> list[Parameter]:
    node = function.node
    return parameters_of(node, bool(api.owner(function))) if isinstance(node, FUNCTIONS) else []


def presence_of_parameter(api: Api, taker: ApiObject, name: str, by_keyword: bool = True) -> Presence:
    """`taker` is a function, or a class for its constructor."""
    taker = api.original(taker)
    if taker.kind is not Kind.CLASS:
        return _taken_by(api, taker, name, by_keyword)
    found = Presence(False)
    for each in api.lineage(taker):
        if function := each.members.get("__init__") or each.members.get("__new__"):
            found = _taken_by(api, function, name, by_keyword)
            if not found.unknown_because:
                return found
        elif is_record(api, each):
            return presence_in(api, each, name)
    return Presence(False, found.unknown_because or unread_base(api, taker))


def _taken_by(api: Api, function: ApiObject, name: str, by_keyword: bool) -> Presence:
    if not isinstance(function.node, FUNCTIONS):
        return Presence(False, f"the signature of {function.target or function.path} is not in the source")
    if any(each.name == name and (each.by_keyword or not by_keyword) for each in signature_of(api, function)):
        return Presence(True)
    if rest := function.node.args.kwarg:
        return Presence(True) if name in strings_in(function.node) else Presence(False, f"it takes **{rest.arg}")
    return Presence(False)


def _only_for_typing(api: Api, path: str) -> bool:
    parent, _, name = path.rpartition(".")
    module = api.module(parent) if parent else None
    if not module or name not in module.members or api.module(path):
        return False
    return module.members[name].for_typing and "__getattr__" not in module.members


def _made_by_module(api: Api, module: ApiObject, name: str) -> Presence:
    if module.node is None:
        return Presence(False, f"{module.path} is compiled, or its source cannot be read")
    if hook := module.members.get("__getattr__"):
        if name not in module.exports and name not in module.strings:
            # A hook that has a table of names, or compares with them, spells out all that it serves.
            listed = any(each.isidentifier() and not each.startswith("_") for each in module.strings)
            return Presence(False, "" if listed else f"{module.path} has a __getattr__")
        if hook.node and mentions_deprecation(hook.node) and name not in module.exports:
            return Presence(False, f"{module.path} serves it from a __getattr__ that warns")
        return Presence(True)
    for source in module.stars:
        found = api.module(source)
        if not found or not found.node:
            return Presence(False, f"{module.path} imports * from {source}, whose source was not found")
    if "globals" in module.names_used:
        return Presence(False, f"{module.path} writes to globals()" if name in module.strings else "")
    return Presence(False)


def _made_by_class(api: Api, owner: ApiObject, name: str) -> Presence:
    lineage = api.lineage(owner)
    if any(hasattr(getattr(builtins, written, object), name) for each in lineage for written, _ in api.bases(each)):
        return Presence(True)
    for each in lineage:
        hook = each.members.get("__getattr__")
        if hook and hook.node and name in strings_in(hook.node):
            return Presence(False, f"{each.path} serves it from a __getattr__")
    return Presence(False, unread_base(api, owner))


def unread_base(api: Api, owner: ApiObject) -> str:
    for each in api.lineage(owner):
        for written, base in api.bases(each):
            plain = hasattr(builtins, written) or written.rpartition(".")[2] in _PLAIN_BASES
            if not plain and not (base and base.kind is Kind.CLASS):
                return f"the source of its base class {written or 'that is made at run time'} was not found"
    return ""

"""Declares a function's old keywords and values, and the function itself under an old name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from erstwhile._entry import Entry

from ..._semantics.annotations import last_name
from ..objects import ApiObject, Kind
from ..presence import constructor_of, is_record
from ..syntax import decorator_names
from .blocks import Draft
from .signatures import (
    Function,
    Parameter,
    Signature,
    Slot,
    anything,
    read_signature,
    text_of,
    with_anything_more,
    with_old_keywords,
    with_old_values,
)
from .sources import Sources, UndeclarableError

_CONSTRUCTORS = ("__init__", "__new__")
_PLAIN_DECORATORS = {"abstractmethod", "classmethod", "deprecated", "final", "overload", "override", "staticmethod"}
_PLAIN_DECORATORS |= {"asynccontextmanager", "contextmanager"}
_QUALIFIERS = ("InitVar", "Final")


class Functions:
    """Gathers the entries of each function first, since they make one set of overloads together."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._api = sources, sources.api
        self._entries: dict[ApiObject, list[Entry]] = {}

    def add(self, entry: Entry) -> None:
        taker = self._api.original(self._sources.find(entry.of))
        function = constructor_of(self._api, taker) if taker.kind is Kind.CLASS else taker
        if function is None and is_record(self._api, taker):
            takers = [each for each in self._sources.subclasses(taker) if not constructor_of(self._api, each)]
            takers = [each for each in takers if is_record(self._api, each)]
        elif function is None or not isinstance(function.node, Function):
            raise UndeclarableError(f"the signature of {entry.of} is not in the source")
        elif (owner := self._api.owner(function)) and function.name not in _CONSTRUCTORS:
            overrides = (each.members.get(function.name) for each in self._sources.subclasses(owner))
            takers = [each for each in overrides if each and isinstance(each.node, Function)]
        else:
            takers = [function]
        for each in takers:
            self._sources.draft(each.module)
            self._entries.setdefault(each, []).append(entry)

    def declare(self) -> Iterator[tuple[Entry, str]]:
        """Yields what cannot be declared, with the reason."""
        for found, entries in self._entries.items():
            try:
                (self._declare_fields if found.kind is Kind.CLASS else self._declare_function)(found)
            except UndeclarableError as error:
                yield from ((entry, str(error)) for entry in entries)

    def under(self, name: str, found: ApiObject, deprecation: str, draft: Draft, mypy: Sequence[str] = ()) -> list[str]:
        """The function `found` as `name`, for `draft`. It takes the old keywords too."""
        definitions = self.definitions(found)
        overloads = [each for each in definitions if "overload" in decorator_names(each)]
        home = self._sources.draft(found.module)
        forms = [
            read_signature(each, bool(self._api.owner(found)), draft, home) for each in overloads or definitions[-1:]
        ]
        ahead, behind = self._added(found, forms, draft)
        forms = [*ahead, *forms, *behind]
        forms = [replace(each, deprecation=deprecation) for each in forms]
        if len(forms) == 1:
            return forms[0].lines(name, draft, mypy=mypy)
        if draft.is_stub:
            return _overloaded(name, forms, draft, mypy)
        implementation = replace(_taking_anything(forms[0], draft), deprecation=deprecation)
        forms = [replace(each, deprecation="") for each in forms]
        return _overloaded(name, forms, draft, mypy) + implementation.lines(name, draft, mypy=mypy)

    def definitions(self, found: ApiObject) -> list[Function]:
        """Its overloads and its implementation, or its getter and its setter."""
        scope = self._api.owner(found) or self._api.module(found.module)
        for node in ast.walk(scope.node) if scope and scope.node else ():
            for block in (getattr(node, name, None) for name in ("body", "orelse")):
                if isinstance(block, list) and found.node in block:
                    return [each for each in block if isinstance(each, Function) and each.name == found.name]
        raise UndeclarableError(f"the definition of {found.path} was not found")

    def _added(self, found: ApiObject, forms: list[Signature], draft: Draft) -> tuple[list[Signature], list[Signature]]:
        if self._opaque_decorator(found):
            return [], []
        if (entries := self._entries.get(found, [])) and self._can_be_overridden(found):
            return [], [with_anything_more(each, entries, draft) for each in forms]
        return _added(forms, entries, draft)

    def _opaque_decorator(self, found: ApiObject) -> str:
        """One whose result may be more than a function, as with `lru_cache`. Overloads would hide the rest of it."""
        for decorator in getattr(found.node, "decorator_list", ()):
            maker = self._api.evaluate(decorator.func if isinstance(decorator, ast.Call) else decorator, found)
            node = maker.node if maker else None
            if isinstance(node, Function) and node.returns:
                given = {text_of(each.annotation) for each in (*node.args.posonlyargs, *node.args.args)}
                if "Callable" in text_of(node.returns) or text_of(node.returns) in given:
                    continue
            if last_name(decorator) not in _PLAIN_DECORATORS:
                return last_name(decorator) or "its decorator"
        return ""

    def _can_be_overridden(self, found: ApiObject) -> bool:
        owner = self._api.owner(found)
        is_final = owner is None or "final" in decorator_names(owner.node) | decorator_names(found.node)
        overrides = owner and any(found.name in base.members for base in self._api.lineage(owner)[1:])
        return found.name not in _CONSTRUCTORS and (not is_final or bool(overrides))

    def _declare_function(self, found: ApiObject) -> None:
        draft, definitions = self._sources.draft(found.module), self.definitions(found)
        overloads = [each for each in definitions if "overload" in decorator_names(each)]
        real, name = definitions[-1], found.name
        if decorator := self._opaque_decorator(found):
            raise UndeclarableError(f"overloads would hide what `{decorator}` makes of the function")
        if not draft.starts_line(real):
            raise UndeclarableError("its definition shares a line")
        forms = [read_signature(each, bool(self._api.owner(found)), draft) for each in overloads or [real]]
        ahead, behind = self._added(found, forms, draft)
        if not ahead and not behind:
            raise UndeclarableError(f"{found.path} has no such parameter")
        if overloads:
            if ahead:
                draft.above(overloads[0]).overloads += _overloaded(name, ahead, draft, ["overload-overlap"])
            last = draft.below(real) if real in overloads else draft.above(real)
            last.overloads += _overloaded(name, behind, draft, ["overload-cannot-match", "overload-overlap"])
        elif draft.is_stub:  # There is no implementation: the definition itself becomes the last overload.
            draft.above(real).overloads += _overloaded(name, [*ahead, *forms, *behind], draft)
            draft.above(real).last.append(f"@{draft.typing('overload')}")
            draft.ignore(real, ["overload-cannot-match"])
        else:
            draft.above(real).overloads += _overloaded(name, [*ahead, *forms, *behind], draft)
        if not draft.is_stub:
            draft.ignore(real, ["misc"])

    def _declare_fields(self, owner: ApiObject) -> None:
        """Spells out the constructor that `dataclass` or attrs would make."""
        draft, node = self._sources.draft(owner.module), owner.node
        assert isinstance(node, ast.ClassDef)
        if not node.decorator_list or not draft.starts_line(node.body[-1]):
            raise UndeclarableError(f"the constructor of {owner.path} cannot be declared")
        fields: dict[str, Parameter] = {}
        for each in reversed(self._api.lineage(owner)):
            if isinstance(each.node, ast.ClassDef) and is_record(self._api, each):
                # Another module's annotations mean nothing here.
                fields |= _fields(each.node, "" if each.module == owner.module else draft.typing("Any"))
        ordered = sorted(fields.values(), key=lambda each: each.slot)
        made = Signature((Parameter("self", Slot.EITHER), *ordered), "None", has_receiver=True)
        ahead, behind = _added([made], self._entries[owner], draft)
        lines = _overloaded("__init__", [*ahead, made, *behind], draft)
        lines += [] if draft.is_stub else _taking_anything(made, draft).lines("__init__", draft)
        draft.below(node.body[-1]).checked += lines


def _added(forms: list[Signature], entries: Sequence[Entry], draft: Draft) -> tuple[list[Signature], list[Signature]]:
    """The overloads to put before the true ones, and those to put after.

    A call with `**options` would match an old keyword's, so only a value that the true one takes too goes before.
    """
    keywords = [entry for entry in entries if entry.kind == "parameter"]
    ahead: list[Signature] = []
    behind: list[Signature] = []
    for form in forms if entries else ():
        behind += with_old_keywords(form, keywords, draft.typing("Any"))
        for entry in (each for each in entries if each.kind == "value"):
            by_value = list(with_old_values(form, [entry], draft.typing("Literal")))
            if (taker := form.find(entry.parameter)) and re.search(r"\bstr\b", taker.annotation):
                ahead += by_value
            else:
                behind += by_value
                behind += (each for old in by_value for each in with_old_keywords(old, keywords, draft.typing("Any")))
    return ahead, behind


def _overloaded(name: str, forms: list[Signature], draft: Draft, mypy: Sequence[str] = ()) -> list[str]:
    codes = [
        *mypy,
        *(["overload-cannot-match"] if len(forms) > 2 or any(each.has(Slot.KWARGS) for each in forms) else []),
    ]
    return [line for each in forms for line in each.lines(name, draft, overload=True, mypy=codes)]


def _taking_anything(model: Signature, draft: Draft) -> Signature:
    receiver = [
        replace(each, annotation="") for each in model.parameters[: model.has_receiver] if each.slot < Slot.ARGS
    ]
    returns = "None" if model.returns == "None" else draft.typing("Any")
    return replace(model, parameters=(*receiver, *anything(draft)), returns=returns, type_parameters="", deprecation="")


def _fields(node: ast.ClassDef, foreign: str) -> dict[str, Parameter]:
    def options(call: ast.AST | None) -> dict[str | None, str]:
        return {each.arg: text_of(each.value) for each in getattr(call, "keywords", ())}

    by_keyword = any(options(each).get("kw_only") == "True" for each in node.decorator_list)
    found = {}
    for statement in node.body:
        if not isinstance(statement, ast.AnnAssign) or "ClassVar" in (annotation := text_of(statement.annotation)):
            continue
        if annotation.endswith("KW_ONLY"):
            by_keyword = True
            continue
        value, name = statement.value, text_of(statement.target)
        is_field = isinstance(value, ast.Call) and last_name(value) in ("field", "ib", "attrib")
        given = options(value) if is_field else {}
        if isinstance(statement.annotation, ast.Subscript) and last_name(statement.annotation.value) in _QUALIFIERS:
            annotation = text_of(statement.annotation.slice)
        has_default = bool({"default", "default_factory", "factory"} & {*given}) if is_field else value is not None
        slot = Slot.KEYWORD if given.get("kw_only", str(by_keyword)) == "True" else Slot.EITHER
        if given.get("init") != "False":
            is_attrs = "dataclass" not in decorator_names(node)
            spelt = name.lstrip("_") if is_attrs else name
            shown = "object" if "converter" in given else foreign or annotation
            found[name] = Parameter(spelt, slot, shown, "..." * has_default)
    return found

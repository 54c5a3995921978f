"""Declares a class's old methods, attributes and enum members."""

from __future__ import annotations

import ast
from dataclasses import replace

from erstwhile._entry import Entry

from ..._semantics.annotations import last_name
from ..objects import ApiObject, Kind
from ..presence import is_record
from ..syntax import decorator_names
from .blocks import Draft, silenced
from .functions import Functions
from .signatures import Function, Parameter, Signature, Slot, notice, text_of
from .sources import Sources, UndeclarableError

_ENUMS = {"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "ReprEnum"}
_OVERRIDE = ("explicit-override", "misc", "override")
_SELF = Parameter("self", Slot.EITHER)


class Members:
    def __init__(self, sources: Sources, functions: Functions) -> None:
        self._sources, self._api, self._functions = sources, sources.api, functions
        self._metaclasses: dict[ApiObject, str] = {}

    def declare(self, entry: Entry) -> None:
        owner = self._api.original(self._sources.find(entry.of))
        if not (member := self._api.member(owner, entry.new)):
            raise UndeclarableError(f"{entry.replacement} was not found")
        if self._api.member(owner, entry.old):
            return  # The library has its own.
        if self._is_enum(owner) and member.value and self._declare_on_metaclass(owner, entry):
            return
        # An override may have a narrower type, which the old name then has too.
        for each in self._sources.subclasses(owner):
            override = member if each is owner else each.members.get(entry.new)
            if override and (each is owner or isinstance(override.node, Function)) and entry.old not in each.members:
                lines = self._lines(each, override, entry, () if each is owner else _OVERRIDE)
                self.add(each, lines, override)

    def add(self, owner: ApiObject, lines: list[str], beside: ApiObject | None = None) -> None:
        draft, node = self._sources.draft(owner.module), owner.node
        if not isinstance(node, ast.ClassDef) or not draft.starts_line(node.body[-1]):
            raise UndeclarableError(f"{owner.path} is written on one line, or made at run time")
        anchor = node.body[-1]
        # Further down, a member may hide a name that the signature uses, as a method `list` does.
        if beside and isinstance(beside.node, Function) and beside.node in node.body:
            header = (beside.node.args, *filter(None, [beside.node.returns]))
            if any(getattr(each, "id", None) in owner.members for part in header for each in ast.walk(part)):
                first = self._functions.definitions(beside)[0]
                draft.above(first).checked[:0] = lines
                return
        draft.below(anchor).checked += lines

    def _lines(self, owner: ApiObject, member: ApiObject, entry: Entry, mypy: tuple[str, ...]) -> list[str]:
        draft = self._sources.draft(owner.module)
        is_local = member.module == owner.module  # Another module's annotations mean nothing here.
        if member.kind is Kind.FUNCTION and is_local:
            return self._functions.under(entry.old, member, notice(entry), draft, mypy)
        if member.kind in (Kind.FUNCTION, Kind.CLASS, Kind.IMPORT):
            holder = self._api.owner(member)
            bases = [text for text, base in self._api.bases(owner) if base and holder in self._api.lineage(base)]
            base = "" if holder is owner or not bases else f"{bases[0]}."
            return [assignment(entry.old, f" = {base}{entry.new}", draft)]
        kind = (self._type_of(owner, member) if is_local else "") or draft.typing("Any")
        if self._is_on_class(owner, member):
            # `Any` lets a subclass override it with a plain value.
            annotation = f"{draft.typing('Union')}[{draft.descriptor()}[{kind}], {draft.typing('Any')}]"
            annotation = f"{draft.typing('ClassVar')}[{annotation}]" if is_record(self._api, owner) else annotation
            return [assignment(entry.old, f": {annotation}", draft, "UP007")]
        return attribute_lines(entry, kind, draft, writable=self._is_writable(owner, member), mypy=mypy)

    def _is_tuple(self, owner: ApiObject) -> bool:
        return any(text.endswith("NamedTuple") for text, _ in self._api.bases(owner))

    def _is_enum(self, owner: ApiObject) -> bool:
        written = {text.rpartition(".")[2] for each in self._api.lineage(owner) for text, _ in self._api.bases(each)}
        return bool(written & _ENUMS)

    def _declare_on_metaclass(self, owner: ApiObject, entry: Entry) -> bool:
        """`OLD = NEW` would be one more member, which a `match` must cover."""
        draft, node = self._sources.draft(owner.module), owner.node
        assert isinstance(node, ast.ClassDef)
        if last_name(node.bases[-1]) not in _ENUMS or self._api.owner(owner) or not draft.starts_line(node):
            return False
        block = draft.above(node)
        if owner not in self._metaclasses:
            if not draft.give_metaclass(node, name := draft.helper(f"Old{owner.name}Members")):
                return False
            self._metaclasses[owner] = name
            block.checked.append(f"class {name}({draft.helper('EnumMeta')}):")
            block.unchecked.append(f"{name} = type({text_of(node.bases[-1])})")
        getter = Signature((replace(_SELF, name="cls"),), f'"{owner.name}"', ("property",), lints=("PYI020", "UP037"))
        block.checked += [
            f"    {line}"
            for line in replace(getter, deprecation=notice(entry), has_receiver=True).lines(entry.old, draft)
        ]
        return True

    def _is_on_class(self, owner: ApiObject, member: ApiObject) -> bool:
        match member.node:
            case ast.AnnAssign(ast.Name(), annotation, value):
                return "ClassVar" in text_of(annotation) or (value is not None and not is_record(self._api, owner))
            case ast.Assign([ast.Name() | ast.Tuple([ast.Name(), *_]), *_]):
                return not is_record(self._api, owner) or not isinstance(member.value, ast.Call)
        return False

    def _is_writable(self, owner: ApiObject, member: ApiObject) -> bool:
        if isinstance(member.node, Function):
            marks = {name for each in self._functions.definitions(member) for name in decorator_names(each)}
            return bool(marks & {"setter", "cached_property"})
        decorators = " ".join(map(text_of, getattr(owner.node, "decorator_list", ())))
        is_frozen = "frozen" in decorators.replace("frozen=False", "")
        return not (is_frozen or self._is_tuple(owner) or "Final" in text_of(getattr(member.node, "annotation", None)))

    def _type_of(self, owner: ApiObject, member: ApiObject) -> str:
        """As far as it is written down, or plain to see."""
        if self._is_enum(owner) and member.value:
            return f'"{owner.name}"'
        node = member.node
        if isinstance(node, Function):
            return text_of(self._functions.definitions(member)[0].returns)
        holder = self._api.owner(member) or owner
        for method in (holder.node, *(each for each in getattr(holder.node, "body", ()) if isinstance(each, Function))):
            statements = getattr(method, "body", ()) if method is holder.node else ast.walk(method or ast.Pass())
            for statement in statements:
                if found := _stated_type(statement, member.name, method):
                    return found
        return ""


def _stated_type(statement: ast.AST, name: str, method: ast.AST | None) -> str:
    spellings = (f"self.{name}",) if isinstance(method, Function) else (name,)
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            pairs = (ast.Assign([target], value) for target, value in zip(targets, values, strict=True))
            return next(filter(None, (_stated_type(each, name, method) for each in pairs)), "")
    match statement:
        case ast.AnnAssign(target, annotation) if text_of(target) in spellings:
            while isinstance(annotation, ast.Subscript) and last_name(annotation.value) in ("ClassVar", "Final"):
                annotation = annotation.slice
            if last_name(annotation) not in ("ClassVar", "Final"):
                return text_of(annotation)
        case ast.Assign([target, *_], ast.Name(given)) if text_of(target) in spellings and isinstance(method, Function):
            parameters = (*method.args.posonlyargs, *method.args.args, *method.args.kwonlyargs)
            return next((text_of(each.annotation) for each in parameters if each.arg == given), "")
    match statement:
        case ast.Assign([target, *_], ast.Constant(value)) | ast.AnnAssign(target, _, ast.Constant(value)):
            if text_of(target) in spellings and isinstance(value, str | bytes | int | float):
                return type(value).__name__
    return ""


def assignment(name: str, rest: str, draft: Draft, *lints: str) -> str:
    is_mixed = name[0].islower() and name != name.lower()
    return silenced(
        name + rest, ruff=[*lints, *(["N815", "N816"] if is_mixed else []), *(["PYI026"] if draft.is_stub else [])]
    )


def attribute_lines(entry: Entry, kind: str, draft: Draft, *, writable: bool, mypy: tuple[str, ...] = ()) -> list[str]:
    lints = ("F821",) if "[" in kind else ()  # It may come from a method, where a later name is known.
    getter = Signature((_SELF,), kind, ("property",), lints=lints, deprecation=notice(entry), has_receiver=True)
    lines = getter.lines(entry.old, draft, mypy=mypy)
    if writable:
        parameters = (_SELF, Parameter("value", Slot.EITHER, kind))
        setter = replace(getter, parameters=parameters, returns="None", decorators=(f"{entry.old}.setter",))
        lines += replace(setter, lints=lints + ("FBT001",) * (kind == "bool")).lines(entry.old, draft, mypy=mypy)
    return lines

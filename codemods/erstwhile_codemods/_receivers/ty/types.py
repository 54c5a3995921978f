"""The type of an expression, as the classes that it may be."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from ..._semantics.bindings import FUNCTIONS
from ..classes import Class, Hierarchy, class_at, class_of
from ..hints.guards import tested_classes
from ..scopes import assigned
from .copy import Source, Splice, Spot, last_name
from .hover import Form, Term, alternatives
from .workspace import Location, Workspace

Member = Class | Form


@dataclass(frozen=True, slots=True)
class Type:
    text: str
    members: tuple[Member, ...]

    @property
    def classes(self) -> list[Class]:
        return [member for member in self.members if isinstance(member, Class)]

    @property
    def is_known(self) -> bool:
        return Form.UNKNOWN not in self.members


class Reader:
    """Valid until ty is next shown a change. Its methods raise `NotYet` where they had to add a splice."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.hierarchy = Hierarchy(workspace)
        self._types: dict[Spot, Type] = {}

    def text(self, spot: Spot) -> str:
        return self.workspace.hover(spot.source, self.workspace.handle(spot))

    def declarations(self, spot: Spot) -> list[Location]:
        return self.workspace.declarations(spot.source, self.workspace.handle(spot))

    def type_of(self, spot: Spot) -> Type:
        if spot not in self._types:
            if isinstance(spot.syntax, ast.Call) and last_name(spot.syntax.func) == "super":
                self._types[spot] = _type_of_super(spot, spot.syntax)
            else:
                found = self.type_at(spot.source, self.workspace.handle(spot), spot)
                if _may_name_alias(found) and not isinstance(vars(spot.syntax).get("ctx"), ast.Store | ast.Del):
                    found = self.type_at(spot.source, self.workspace.expanded_handle(spot), spot)
                self._types[spot] = found
        return self._types[spot]

    def type_at(self, source: Source, target: int | Splice, spot: Spot | None = None) -> Type:
        text = self.workspace.hover(source, target)
        union = alternatives(text)
        named = any(term.form in (Form.CLASS, Form.VARIABLE) for terms in union for term in terms)
        locations = self.workspace.classes(source, target) if named else []
        members = [member for terms in union for member in self._intersection(terms, locations, spot)]
        return Type(text, tuple(dict.fromkeys(members)))

    def _intersection(self, terms: tuple[Term, ...], locations: list[Location], spot: Spot | None) -> list[Member]:
        known = [term for term in terms if term.form is not Form.UNKNOWN]
        if len(known) == 1:
            return self._members(known[0], locations, spot)
        # ty locates no class for `A & B`, but one of them comes from an `isinstance` test.
        tested = [found for test in tested_classes(spot) for found in self.type_of(test).classes] if spot else []
        named: list[Member] = [cls for cls in tested if any(term.name == cls.name for term in known)]
        return named or [Form.UNKNOWN]

    def _members(self, term: Term, locations: list[Location], spot: Spot | None) -> list[Member]:
        if term.form is Form.VARIABLE:
            return self._bound(term, locations, spot) or [Form.UNKNOWN]
        if term.form is not Form.CLASS:
            return [term.form]
        named: list[Member] = [cls for location in locations if (cls := class_at(location)) and cls.name == term.name]
        return named or _enum_classes(term.name, locations) or [Form.UNKNOWN]

    def _bound(self, term: Term, locations: list[Location], spot: Spot | None) -> list[Member]:
        """`Self` is the class around its method, and a type variable is its bound."""
        if term.name == "Self":
            around = spot.ancestors() if spot else ()
            methods = (
                found for found in around if isinstance(found.syntax, FUNCTIONS) and found.syntax.name == term.scope
            )
            cls = next((method.enclosing(ast.ClassDef) for method in methods), None)
            return [class_of(cls)] if cls else []
        for location in locations:
            if location.name == term.name and not location.source.is_stub:
                value = assigned(location.spot)[0]
                for keyword in value.syntax.keywords if value and isinstance(value.syntax, ast.Call) else ():
                    if value and keyword.arg == "bound" and isinstance(keyword.value, ast.Name | ast.Attribute):
                        return list(self.type_of(value.child(keyword).child(keyword.value)).members)
        return []


def _may_name_alias(found: Type) -> bool:
    located = {cls.name for cls in found.classes}
    named = {terms[0].name for terms in alternatives(found.text) if len(terms) == 1 and terms[0].form is Form.CLASS}
    return found.text.startswith("type ") or not named <= located


def _type_of_super(spot: Spot, call: ast.Call) -> Type:
    cls = spot.enclosing(ast.ClassDef)
    if cls and (not call.args or ast.unparse(call.args[0]) == class_of(cls).name):
        return Type(f"super of {class_of(cls).name}", (class_of(cls),))
    return Type("Unknown", (Form.UNKNOWN,))


def _enum_classes(name: str, locations: list[Location]) -> list[Member]:
    """For an enum's literal, ty locates the member."""
    found: list[Member] = []
    for location in locations:
        start = location.source.code.rfind(b"class %b(" % name.encode(), 0, location.offset)
        cls = Class(Location(location.source, start + len(b"class ")))
        if start >= 0 and location.offset < cls.span[1]:
            found.append(cls)
    return found

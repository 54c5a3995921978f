"""The type of an expression, as the classes that it may be."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import Definition
from ..._semantics.program import Node
from ..relations import Relations
from ..stores import assigned
from .copy import Hint, TyCopy
from .hover import Form, Term, alternatives
from .narrowing import tested_classes
from .workspace import Location, Workspace

Member = Definition | Form


@dataclass(frozen=True, slots=True)
class Type:
    text: str
    members: tuple[Member, ...]

    @property
    def classes(self) -> list[Definition]:
        return [member for member in self.members if isinstance(member, Definition)]

    @property
    def is_known(self) -> bool:
        return Form.UNKNOWN not in self.members


class Types:
    """Valid until ty is next shown a change. Its methods raise `NotYet` where they had to add a splice."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.relations = Relations(workspace.model)
        self._types: dict[Node, Type] = {}

    def text(self, node: Node) -> str:
        return self.workspace.hover(self.workspace.copy_of(node), self.workspace.handle(node))

    def declarations(self, node: Node) -> list[Location]:
        return self.workspace.declarations(self.workspace.copy_of(node), self.workspace.handle(node))

    def type_of(self, node: Node) -> Type:
        if node not in self._types:
            if isinstance(node.syntax, ast.Call) and last_name(node.syntax.func) == "super":
                self._types[node] = _type_of_super(node, node.syntax)
            else:
                source = self.workspace.copy_of(node)
                found = self.type_at(source, self.workspace.handle(node), node)
                if _may_name_alias(found) and not isinstance(vars(node.syntax).get("ctx"), ast.Store | ast.Del):
                    found = self.type_at(source, self.workspace.expanded_handle(node), node)
                self._types[node] = found
        return self._types[node]

    def type_at(self, source: TyCopy, target: int | Hint, node: Node | None = None) -> Type:
        text = self.workspace.hover(source, target)
        union = alternatives(text)
        named = any(term.form in (Form.CLASS, Form.VARIABLE) for terms in union for term in terms)
        locations = self.workspace.classes(source, target) if named else []
        members = [member for terms in union for member in self._intersection(terms, locations, node)]
        return Type(text, tuple(dict.fromkeys(members)))

    def _intersection(self, terms: tuple[Term, ...], locations: list[Location], node: Node | None) -> list[Member]:
        known = [term for term in terms if term.form is not Form.UNKNOWN]
        if len(known) == 1:
            return self._members(known[0], locations, node)
        # ty locates no class for `A & B`, but one of them comes from an `isinstance` test.
        tested = [found for test in tested_classes(node) for found in self.type_of(test).classes] if node else []
        named: list[Member] = [cls for cls in tested if any(term.name == cls.name for term in known)]
        return named or [Form.UNKNOWN]

    def _members(self, term: Term, locations: list[Location], node: Node | None) -> list[Member]:
        if term.form is Form.VARIABLE:
            return self._bound(term, locations, node) or [Form.UNKNOWN]
        if term.form is not Form.CLASS:
            return [term.form]
        named: list[Member] = [cls for each in locations if each.name == term.name and (cls := each.named_class)]
        return named or _enum_classes(term.name, locations) or [Form.UNKNOWN]

    def _bound(self, term: Term, locations: list[Location], node: Node | None) -> list[Member]:
        """`Self` is the class around its method, and a type variable is its bound."""
        if term.name == "Self":
            around = node.ancestors() if node else ()
            methods = (
                found for found in around if isinstance(found.syntax, FUNCTIONS) and found.syntax.name == term.scope
            )
            cls = next((method.outer(ast.ClassDef) for method in methods), None)
            return [Definition.at(cls)] if cls else []
        for location in locations:
            if location.name == term.name and not location.source.is_stub:
                value = assigned(location.node)[0]
                for keyword in value.syntax.keywords if value and isinstance(value.syntax, ast.Call) else ():
                    if value and keyword.arg == "bound" and isinstance(keyword.value, ast.Name | ast.Attribute):
                        return list(self.type_of(value.down(keyword).down(keyword.value)).members)
        return []


def _may_name_alias(found: Type) -> bool:
    located = {cls.name for cls in found.classes}
    named = {terms[0].name for terms in alternatives(found.text) if len(terms) == 1 and terms[0].form is Form.CLASS}
    return found.text.startswith("type ") or not named <= located


def _type_of_super(node: Node, call: ast.Call) -> Type:
    cls = node.outer(ast.ClassDef)
    if (own := cls and Definition.at(cls)) and (not call.args or ast.unparse(call.args[0]) == own.name):
        return Type(f"super of {own.name}", (own,))
    return Type("Unknown", (Form.UNKNOWN,))


def _enum_classes(name: str, locations: list[Location]) -> list[Member]:
    """For an enum's literal, ty locates the member."""
    holders = (enclosing_class(location.node) for location in locations)
    return [cls for cls in holders if cls and cls.name == name]

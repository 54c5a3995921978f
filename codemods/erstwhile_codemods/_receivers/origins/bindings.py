"""What names, attributes and functions get their values from."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from erstwhile._manifest import Entry

from ..._semantics.bindings import FUNCTIONS
from ..classes import Class, class_of
from ..hints import callers, fixtures, placeholders, returns
from ..hints.guards import open_guards
from ..hints.renames import Renames, dotted_path
from ..questions import Verdict
from ..scopes import Scopes, annotation, assigned, binder, matches, own_parameter, reaching, runs_later
from ..ty.copy import Function, Source, Spot, last_name
from ..ty.environment import holds_module
from ..ty.hover import Form, container_depth
from ..ty.types import Reader
from ..ty.workspace import Location
from .containers import facts_of_use
from .facts import Doubt, Fact, Global, Rival, Step
from .family import Censuses, Family


@dataclass(frozen=True)
class Bindings:
    """When `auditing`, ty has a type and the search is for what it overlooked; otherwise, for what it lacks."""

    reader: Reader
    scopes: Scopes
    renames: Renames
    censuses: Censuses
    auditing: bool

    @cached_property
    def _family(self) -> Family:
        return Family(self.reader, self.scopes, self.censuses)

    def is_owner(self, spot: Spot, entry: Entry) -> bool:
        members = [member for member in self.reader.type_of(spot).members if member is not Form.NONE]
        owners = self.renames.owners(entry.of) if members and Form.UNKNOWN not in members else []
        relation = self.reader.hierarchy.relation
        return bool(owners) and all(
            isinstance(member, Class) and relation(member, owners, entry.old) is Verdict.OWNER for member in members
        )

    def of_name(self, step: Step, name: str) -> Iterator[Fact]:
        spot = step.spot
        home = self.scopes.home(spot, name)
        if home and home.source is not spot.source and (module := self.reader.workspace.module_name(home.source)):
            spot.source.require(spot.source.prepend(f"from {module} import {name}"))
        if home:
            yield from self.of_variable(step, home, name)
        else:
            yield from self._of_declarations(step, self.reader.declarations(spot))

    def of_attribute(self, step: Step, carrier: Spot, name: str, declarations: Sequence[Location]) -> Iterator[Fact]:
        classes = self.reader.type_of(carrier).classes
        if not classes:
            yield from self._of_declarations(step, declarations)
            return
        family = self._family
        above = family.above(classes, name)
        places = [found.spot for found in declarations if not found.source.is_stub]
        own = family.definitions([class_of(cls) for p in places if (cls := p.enclosing(ast.ClassDef))], name)
        own += family.own_uses(above, name, stores=True)
        for binding in own:
            yield from self._of_binding(step, binding, several=len(own) > 1)
        if not self.auditing and not any(map(annotation, own)):
            contents = placeholders.declare(own, lambda: family.own_uses(above, name, stores=False))
            yield from (step.to(value, inside=True) for value in contents)
        if self.auditing:
            exact = isinstance(carrier.syntax, ast.Call) and [last_name(carrier.syntax)] == [
                cls.name for cls in classes
            ]
            below = [] if exact else family.below(classes, name)
            yield from self._rivals_of_attribute(step, classes, own, below, name)
            if self._is_filled_later(step, own):
                uses = family.own_uses([*above, *below], name, stores=False)
                yield from self._of_container(step, [*uses, *family.outside_uses(classes, name, stores=False)])

    def of_special_method(self, step: Step, classes: Sequence[Class], name: str) -> Iterator[Fact]:
        for cls in classes:
            definers = [found for found in self.reader.hierarchy.lineage(cls) if found.defines(name)][:1]
            if own := self._family.definitions([c for c in definers if not c.location.source.is_stub], name):
                for binding in own:
                    yield from self._of_binding(step, binding, several=False)
                if self.auditing:
                    yield from self._overrides(
                        step, own, self._family.definitions(self._family.below([cls], name), name)
                    )

    def of_unknown_bases(self, classes: Sequence[Class]) -> Iterator[Step]:
        hierarchy = self.reader.hierarchy
        for cls in dict.fromkeys(ancestor for found in classes for ancestor in hierarchy.lineage(found)):
            if not cls.location.source.is_stub and hierarchy.has_unknown_base(cls):
                definition = cls.location.spot
                yield from (Step(base, direct=False) for base in definition.children(vars(definition.syntax)["bases"]))

    def of_variable(self, step: Step, home: Spot, name: str) -> Iterator[Fact]:
        own = self.scopes.bindings(home, name)
        live = reaching(step.spot, home, own)
        for binding in dict.fromkeys([*live, *filter(annotation, own)]):
            yield from self._of_binding(step, binding, several=len(live) > 1)
        if not self.auditing:
            return
        stores = [binding for binding in live if isinstance(binding.syntax, ast.Name)]
        is_global = home.parent is None and bool(stores)
        declared = any(map(annotation, own))
        # ty keeps the declared type where a store contradicts it, and takes a generator expression to run at once.
        overlooked = declared or (len(stores) > 1 and runs_later(step.spot))
        values = [
            value for store in stores if overlooked for value, inside in [assigned(store)] if value and not inside
        ]
        if is_global:
            values += self._family.outside_uses([], name, stores=True)
            values += self._family.set_by_name([], name)
        yield from (Rival(step.to(value), (step.spot,), declared=declared) for value in values)
        if self._is_filled_later(step, own) and (stores or home.parent):
            uses = [use for use in _mentions(home.source, name, home) if self.scopes.home(use, name) == home]
            if is_global:
                uses += self._family.outside_uses([], name, stores=False)
                uses += [use for other in self._family.importers(name) for use in _mentions(other, name, other.top)]
            yield from self._of_container(step, uses)

    def _of_declarations(self, step: Step, declarations: Sequence[Location]) -> Iterator[Fact]:
        """For what another module defines."""
        for found in declarations:
            is_class = found.source.code.endswith(b"class ", 0, found.offset)
            is_module = not found.offset and found.name != last_name(step.spot.syntax)
            if not is_module and not found.source.is_stub and (found.source.in_project or not is_class):
                yield from self._of_global(step, found.source, found.name)

    def _of_global(self, step: Step, source: Source, name: str) -> Iterator[Fact]:
        if self.scopes.bindings(source.top, name):
            yield Global(step, source.top, name)

    def _of_binding(self, step: Step, binding: Spot, *, several: bool) -> Iterator[Fact]:
        syntax = binding.syntax
        if several:
            dead = isinstance(syntax, ast.Name | ast.Attribute) and self.reader.text(binding) == "Never"
            open_guards(binding, self.scopes, all_of_them=dead)
        if declared := annotation(binding):
            yield from self._of_annotation(declared)
        elif isinstance(syntax, ast.arg):
            yield from self._of_parameter(step, binding, syntax.arg)
        elif isinstance(syntax, ast.alias):
            yield from self._of_import(step, binding, syntax)
        elif isinstance(syntax, FUNCTIONS):
            yield from self._of_function(step, binding, syntax)
        elif isinstance(syntax, ast.ClassDef):
            yield from self._of_class(step, binding, syntax)
        elif isinstance(syntax, ast.Name | ast.Attribute):
            value, inside = assigned(binding)
            yield from [step.to(value, inside=inside or None)] if value else ()
            if value and isinstance(value.syntax, ast.Call) and last_name(value.syntax) in ("ib", "attrib", "field"):
                yield Doubt(f"the field at {binding.place} has only a default, and no type")
        elif statement := binding.enclosing(ast.Match):
            yield step.to(statement.child(vars(statement.syntax)["subject"]), inside=True)

    def _of_annotation(self, spot: Spot) -> Iterator[Fact]:
        """Annotations are trusted, but may use old names."""
        if self.auditing:
            return
        for part in (spot, *spot.find((ast.Name, ast.Attribute, ast.Constant), (ast.Attribute,))):
            if isinstance(part.syntax, ast.Name | ast.Attribute):
                yield Step(part, direct=False)
            elif isinstance(part.syntax, ast.Constant) and isinstance(part.syntax.value, str):
                for found in re.compile(rb"[A-Za-z_][\w.]*").finditer(spot.source.code, *part.span):
                    path = dotted_path(part, found[0].decode(), self.scopes)
                    if path and self.reader.workspace.hover(spot.source, found.end() - 1) == "Unknown":
                        self.renames.mend_path(spot.source, found.span(), path)

    def _of_parameter(self, step: Step, parameter: Spot, name: str) -> Iterator[Fact]:
        workspace, census, function = self.reader.workspace, self.censuses.project, parameter.up.up
        if not isinstance(function.syntax, FUNCTIONS) or not returns.is_free(
            function, function.syntax, name, self.scopes
        ):
            return
        if found := fixtures.fixtures_for(parameter, name, workspace, census):
            for fixture in found:
                yield from self._of_results(step, fixture)
            fixtures.declare(parameter, found, workspace)
        elif arguments := callers.arguments_for(parameter, name, self.reader.hierarchy, census):
            yield from map(step.to, arguments)
            for argument in arguments:
                open_guards(argument, self.scopes)
            callers.declare(parameter, arguments)

    def _of_import(self, step: Step, binding: Spot, alias: ast.alias) -> Iterator[Fact]:
        source, statement, workspace = binding.source, binding.up.syntax, self.reader.workspace
        end = binding.span[0] + len(alias.name.encode()) - 1
        if not workspace.declarations(source, end):
            self.renames.mend_import(binding, alias)
        if self.auditing and not getattr(statement, "level", 0):
            yield from _shadowed_by_sibling(source, getattr(statement, "module", alias.name), workspace.roots)
        if isinstance(statement, ast.ImportFrom):
            keyword = re.compile(rb"[\s\\]*\bimport\b").search(source.code, binding.up.span[0])
            for module in workspace.declarations(source, keyword.start() - 1) if keyword else ():
                if module.source.in_project and not module.source.is_stub:
                    yield from self._of_global(step, module.source, alias.name)
        if isinstance(step.spot.syntax, ast.Name | ast.Attribute):
            yield from self._of_declarations(step, self.reader.declarations(step.spot))

    def _of_function(self, step: Step, function: Spot, syntax: Function) -> Iterator[Fact]:
        if syntax.returns:
            yield from self._of_annotation(function.child(syntax.returns))
        elif returns.can_infer(function, syntax):
            yield from self._of_results(step, function)
            returns.infer(function, syntax, self.scopes)

    def _of_results(self, step: Step, function: Spot) -> Iterator[Step]:
        values, is_generator = returns.results(function)
        for value in values:
            yield _to_result(step, value)
        for value in values if len(values) > 1 or is_generator else ():
            open_guards(value, self.scopes)

    def _of_class(self, step: Step, definition: Spot, syntax: ast.ClassDef) -> Iterator[Fact]:
        """ty takes it for granted that calling a class gives an instance of it."""
        if not self.auditing:
            return
        for method in self._family.definitions(self._family.above([class_of(definition)], "__new__"), "__new__"):
            expected = {"__new__", own_parameter(method), "instance", "self", "obj"}
            if not vars(method.syntax).get("returns"):
                for value in returns.results(method)[0]:
                    if isinstance(value.syntax, ast.Call) and last_name(value.syntax) not in expected:
                        yield Rival(step.to(value, inside=False), (), declared=True)
        for decorator in definition.children(syntax.decorator_list):
            if isinstance(decorator.syntax, ast.Name | ast.Attribute):
                for found in self.reader.declarations(decorator):
                    if found.source.in_project and _replaces_argument(found.spot):
                        yield Doubt(f"a decorator replaces the class at {definition.place}")

    def _rivals_of_attribute(
        self, step: Step, classes: Sequence[Class], own: list[Spot], below: list[Class], name: str
    ) -> Iterator[Fact]:
        family = self._family
        methods = [binding for binding in own if isinstance(binding.syntax, FUNCTIONS)]
        if any(vars(method.syntax)["returns"] for method in methods):
            return
        others = [*family.definitions(below, name), *family.own_uses(below, name, stores=True)]
        others += family.outside_uses(classes, name, stores=True)
        values = list(family.set_by_name(classes, name))
        declared = any(map(annotation, own))
        if methods and isinstance(step.spot.up.syntax, ast.Call) and step.spot.up.syntax.func is step.spot.syntax:
            yield from self._overrides(step, methods, [*(b for b in own if b not in methods), *others, *values])
            return
        if not declared and not methods and family.takes_any_attribute(classes):
            yield Doubt(f"`{name}` may be set to anything through `setattr` or `__dict__`")
        for binding in (*(own if len(own) > 1 else ()), *others):
            if isinstance(binding.syntax, FUNCTIONS) and binding not in own:
                values += returns.results(binding)[0]
            elif isinstance(binding.syntax, ast.Name | ast.Attribute):
                value, inside = assigned(binding)
                values += [binding] if inside and not isinstance(binder(binding).syntax, ast.AugAssign) else []
                values += [value] if value and not inside else []
            elif binding not in own:
                yield Doubt(f"`{name}` is defined again at {binding.place}")
        yield from (Rival(step.to(value), (step.spot,), declared=declared) for value in values)

    def _overrides(self, step: Step, methods: list[Spot], others: list[Spot]) -> Iterator[Fact]:
        """An inferred return type says nothing about other implementations."""
        if any(vars(method.syntax).get("returns") for method in methods):
            return
        seen = tuple(value for method in methods for value in returns.results(method)[0])
        for other in others:
            if isinstance(other.syntax, FUNCTIONS) and all(map(returns.is_transparent, other.syntax.decorator_list)):
                yield from (Rival(_to_result(step, value), seen) for value in returns.results(other)[0])
            else:
                yield Doubt(f"a method that it comes from is replaced at {other.place}")

    def _is_filled_later(self, step: Step, own: list[Spot]) -> bool:
        return step.inside and not any(map(annotation, own)) and container_depth(self.reader.text(step.spot)) > 0

    def _of_container(self, step: Step, uses: list[Spot]) -> Iterator[Fact]:
        nested = container_depth(self.reader.text(step.spot)) > 1
        for use in uses:
            yield from facts_of_use(use, step, nested)


def _to_result(step: Step, value: Spot) -> Step:
    """A property or a fixture stands for its result, and `step.inside` covers a function that is handed on."""
    function = value.enclosing(FUNCTIONS)
    decorators = [last_name(found) for found in vars(function.syntax)["decorator_list"]] if function else []
    if any("property" in name or "fixture" in name for name in decorators):
        return step.to(value)
    return step.to(value, inside=step.inside or not step.called)


def _mentions(source: Source, name: str, scope: Spot) -> list[Spot]:
    found = matches(source, re.compile(rb"\b%b\b" % name.encode()), scope if scope.parent else None)
    return [spot for spot in found if isinstance(spot.syntax, ast.Name)]


def _replaces_argument(function: Spot) -> bool:
    if not isinstance(syntax := function.syntax, FUNCTIONS) or syntax.returns or not syntax.args.args:
        return False
    name = syntax.args.args[0].arg
    results = [value.syntax for value in returns.results(function)[0]]
    return any(name not in {found.id for found in ast.walk(r) if isinstance(found, ast.Name)} for r in results)


def _shadowed_by_sibling(source: Source, module: str, roots: Sequence[Path]) -> Iterator[Doubt]:
    """Python looks beside a script first, and ty in the project's roots."""
    name, folder = module.partition(".")[0], source.path.parent
    elsewhere = any(holds_module(root, name) for root in roots if root != folder)
    if not (folder / "__init__.py").exists() and holds_module(folder, name) and elsewhere:
        yield Doubt(f"there are two modules named `{name}`")

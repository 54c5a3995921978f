"""Follows an expression one step back towards its origins, and on the way adds what ty needs to type it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..._semantics.bindings import COMPREHENSIONS, FUNCTIONS
from ..hints.guards import open_guards, tested_classes
from ..hints.renames import dotted_path
from ..hints.returns import passed_through
from ..scopes import parameters
from ..ty.copy import Spot
from ..ty.hover import is_vague
from ..ty.workspace import Location
from .bindings import Bindings
from .facts import Doubt, Fact, Global, Step

# The standard library's modules whose functions give back what they are given.
_PASSING_MODULES = {
    *("builtins", "typing", "typing_extensions", "copy", "itertools", "collections", "functools", "random", "heapq"),
    *("contextlib", "_operator", "operator", "asyncio", "weakref", "dataclasses", "concurrent", "case"),
}
_SPECIAL_METHODS: dict[type, tuple[str, ...]] = {
    ast.Subscript: ("__getitem__",),
    ast.For: ("__iter__", "__next__"),
    ast.AsyncFor: ("__aiter__", "__anext__"),
    ast.comprehension: ("__iter__", "__next__"),
    ast.With: ("__enter__",),
    ast.AsyncWith: ("__aenter__",),
    ast.Call: ("__call__",),
}


class Flow:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._reader, self._scopes, self._renames = bindings.reader, bindings.scopes, bindings.renames

    def facts(self, step: Step | Global) -> Iterator[Fact]:
        if isinstance(step, Global):
            yield from self._bindings.of_variable(step.step, step.module, step.name)
            return
        spot, syntax = step.spot, step.spot.syntax
        if isinstance(syntax, ast.Name | ast.Attribute):
            text = self._reader.text(spot)
            if not self._bindings.auditing and not is_vague(text) and not self._is_opened(step):
                return
            if any(tested_classes(spot)) and not (step.inside or step.called) and self._reader.type_of(spot).is_known:
                return
        if self._bindings.auditing and self._rests_on_a_store(spot):
            yield Doubt(f"`{spot.text}` may change between its store and its use at {spot.place}")
        match syntax:
            case ast.Name(name):
                yield from self._bindings.of_name(step, name)
            case ast.Attribute():
                yield from self._attribute(step, syntax)
            case ast.Call():
                yield from self._call(step, syntax)
            case _:
                yield from self._operands(step)
        if self._is_opened(step):
            yield from self._special_methods(step)

    def _rests_on_a_store(self, spot: Spot) -> bool:
        """After `a.b = c` or `a[b] = c`, ty takes that to hold, whatever is called in between."""
        if isinstance(spot.syntax, ast.Attribute):
            loose = not self._reader.declarations(spot) or self._reader.declarations(spot)[0].source.is_stub
        else:
            loose = isinstance(spot.syntax, ast.Subscript)
        scope = spot.enclosing(FUNCTIONS)
        store = spot.text.encode() + b" =" if loose else b""
        if not loose or spot.source.code.find(store, scope.span[0] if scope else 0, spot.span[0]) < 0:
            return False
        carrier = self._reader.text(spot.child(vars(spot.syntax)["value"]))
        return is_vague(carrier) or "object" in carrier or "Namespace" in carrier

    def _operands(self, step: Step) -> Iterator[Step]:
        spot, opened = step.spot, step.inside or step.called
        same: list[ast.expr | None] = []
        within: list[ast.expr | None] = []
        match spot.syntax:
            case ast.IfExp(_, first, second):
                open_guards(spot, self._scopes)
                same = [first, second]
            case ast.BoolOp(_, values):
                open_guards(spot, self._scopes)
                same = [*values]
            case ast.NamedExpr(_, value) | ast.UnaryOp(_, value) | ast.BinOp(value, ast.Mod()):
                same = [value]
            case ast.BinOp(first, _, second):
                same = [first, second]
            case ast.Subscript(value) | ast.Await(value) | ast.Starred(value):
                within = [value]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) if opened:
                within = [*items]
            case ast.Dict(keys, values) if opened:
                within = [*keys, *values]
            case ast.ListComp(value) | ast.SetComp(value) | ast.GeneratorExp(value) | ast.Lambda(_, value) if opened:
                within = [value]
            case ast.DictComp(key, value) if opened:
                within = [key, value]
        steps = [*map(step.to, spot.children(same)), *(step.to(part, inside=True) for part in spot.children(within))]
        return (found for found in steps if not isinstance(found.spot.syntax, ast.Constant))

    def _attribute(self, step: Step, syntax: ast.Attribute) -> Iterator[Fact]:
        spot, carrier = step.spot, step.spot.child(syntax.value)
        declarations = self._reader.declarations(spot)
        standard = any(self._reader.workspace.in_typeshed(found.source) for found in declarations)
        yield step.to(carrier, inside=self._depends_on_content(step, syntax, declarations), direct=standard)
        if is_vague(self._reader.text(spot)):
            if path := dotted_path(spot, spot.text, self._scopes):
                self._renames.mend_path(spot.source, spot.span, path)
            if not declarations:
                yield from self._bindings.of_unknown_bases(self._reader.type_of(carrier).classes)
        mended = spot.source.replacement(spot.span[1])
        if (entries := self._renames.members(syntax.attr)) and (mended or not declarations):
            if entry := next((entry for entry in entries if self._bindings.is_owner(carrier, entry)), None):
                self._renames.mend_member(spot, syntax, entry)
            elif mended:
                yield Doubt(f"the receiver at {spot.place} is not known")
        if any(not found.source.is_stub for found in declarations):
            yield from self._bindings.of_attribute(step, carrier, mended or syntax.attr, declarations)

    def _depends_on_content(self, step: Step, syntax: ast.Attribute, declarations: list[Location]) -> bool:
        """Can the attribute's type depend on more than the class of its carrier?"""
        if syntax.attr == "copy" or not declarations:
            return step.inside or not declarations
        if all(found.source.is_stub for found in declarations):
            return True
        return "[" in self._reader.text(step.spot.child(syntax.value))

    def _call(self, step: Step, syntax: ast.Call) -> Iterator[Fact]:
        callee = step.spot.child(syntax.func)
        yield step.to_callee(callee)
        if not isinstance(syntax.func, ast.Name | ast.Attribute):
            return
        declarations = self._reader.declarations(callee)
        if self._reader.text(callee) == "Unknown" and (path := dotted_path(callee, callee.text, self._scopes)):
            self._renames.mend_function(step.spot, path)
        if (syntax.args or syntax.keywords) and any(self._passes_arguments(found, step) for found in declarations):
            keywords = [step.spot.child(keyword).child(keyword.value) for keyword in syntax.keywords]
            for argument in (*step.spot.children(syntax.args), *keywords):
                if not isinstance(argument.syntax, ast.Constant):
                    yield step.to(argument, inside=True)

    def _passes_arguments(self, callee: Location, step: Step) -> bool:
        """Can the type of the result depend on those of the arguments?"""
        source = callee.source
        if source.code.endswith(b"class ", 0, callee.offset):
            header = source.code[callee.offset : source.code.find(b":", callee.offset)]
            return (step.inside or step.called) and b"[" in header
        if source.is_stub:
            modules = {source.path.stem, source.path.parent.name}
            return self._reader.workspace.in_typeshed(source) and bool(modules & _PASSING_MODULES)
        function = callee.spot
        if not isinstance(syntax := function.syntax, FUNCTIONS):
            return False
        if not syntax.returns:
            return bool(passed_through(function, syntax, self._scopes))
        taken = " ".join(ast.unparse(found.annotation) for found in parameters(syntax) if found.annotation)
        variables = re.findall(r"\b_?(?:[A-Z]{1,2}|\w*[a-z_]T|T[A-Z_]\w*)\d?(?:_co)?\b", ast.unparse(syntax.returns))
        return bool(set(variables) & set(re.findall(r"\w+", taken)))

    def _is_opened(self, step: Step) -> bool:
        """Is the value indexed, iterated, entered or called here?"""
        return (step.inside or step.called) and bool(_special_methods_at(step.spot))

    def _special_methods(self, step: Step) -> Iterator[Fact]:
        if isinstance(step.spot.syntax, (ast.List, ast.Tuple, ast.Set, ast.Dict, *COMPREHENSIONS)):
            return
        found = self._reader.type_of(step.spot)
        if found.text.startswith(("<class ", "type[")):
            return
        for name in _special_methods_at(step.spot):
            yield from self._bindings.of_special_method(step, found.classes, name)


def _special_methods_at(spot: Spot) -> tuple[str, ...]:
    holder = spot.up.up if isinstance(spot.up.syntax, ast.withitem) else spot.up
    parts = (getattr(spot.up.syntax, field, None) for field in ("value", "iter", "context_expr", "func"))
    return _SPECIAL_METHODS.get(type(holder.syntax), ()) if any(part is spot.syntax for part in parts) else ()

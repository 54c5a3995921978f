"""Follows an expression one step back towards its origins, and on the way adds what ty needs to type it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..._semantics.bindings import COMPREHENSIONS, FUNCTIONS
from ..._semantics.layout import typeshed_of
from ..._semantics.program import Node
from ..hints.guards import open_guards
from ..hints.returns import passed_through
from ..stores import is_stored_between, named_parameters
from ..ty.hover import is_vague
from ..ty.narrowing import tested_classes
from ..ty.workspace import Location
from .bindings import Bindings
from .facts import Doubt, Fact, Global, OtherValue, Step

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


class Steps:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._types, self._workspace, self._renames = bindings.types, bindings.types.workspace, bindings.renames

    def facts(self, step: Step | Global) -> Iterator[Fact]:
        if isinstance(step, Global):
            yield from self._bindings.of_variable(step.step, step.module, step.name)
            return
        node, syntax = step.node, step.node.syntax
        if isinstance(syntax, ast.Name | ast.Attribute):
            text = self._types.text(node)
            if not self._bindings.auditing and not is_vague(text) and not self._is_opened(step):
                return
            if any(tested_classes(node)) and not (step.inside or step.called) and self._types.type_of(node).is_known:
                return
        if self._bindings.auditing and self._rests_on_a_store(node):
            yield Doubt(f"`{node.text}` may change between its store and its use at {node.place}")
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

    def _rests_on_a_store(self, node: Node) -> bool:
        """After `a.b = c` or `a[b] = c`, ty takes that to hold, whatever is called in between."""
        if isinstance(node.syntax, ast.Attribute):
            loose = not self._types.declarations(node) or self._types.declarations(node)[0].source.is_stub
        else:
            loose = isinstance(node.syntax, ast.Subscript)
        if not loose or not is_stored_between(node, 0, node.span[0]):
            return False
        carrier = self._types.text(node.down(vars(node.syntax)["value"]))
        return is_vague(carrier) or "object" in carrier or "Namespace" in carrier

    def _operands(self, step: Step) -> Iterator[Step]:
        node, opened = step.node, step.inside or step.called
        same: list[ast.expr | None] = []
        within: list[ast.expr | None] = []
        match node.syntax:
            case ast.IfExp(_, first, second):
                open_guards(node, self._workspace)
                same = [first, second]
            case ast.BoolOp(_, values):
                open_guards(node, self._workspace)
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
        steps = [*map(step.to, node.children(same)), *(step.to(part, inside=True) for part in node.children(within))]
        return (found for found in steps if not isinstance(found.node.syntax, ast.Constant))

    def _attribute(self, step: Step, syntax: ast.Attribute) -> Iterator[Fact]:
        node, carrier = step.node, step.node.down(syntax.value)
        declarations = self._types.declarations(node)
        standard = any(typeshed_of(found.source.path) for found in declarations)
        yield step.to(carrier, inside=self._depends_on_content(step, syntax, declarations), direct=standard)
        if is_vague(self._types.text(node)):
            if path := self._renames.path_of(node, node.text):
                self._renames.mend_path(self._workspace.copy_of(node), node.span, path)
            if not declarations:
                yield from self._bindings.of_unknown_bases(self._types.type_of(carrier).classes)
        mended = self._workspace.copy_of(node).replacement(node.span[1])
        if (routes := self._renames.members(syntax.attr)) and (mended or not declarations):
            if route := next((route for route in routes if self._bindings.is_owner(carrier, route.first)), None):
                self._renames.mend_member(node, syntax, route)
            elif mended:
                yield Doubt(f"the receiver at {node.place} is not known")
        if any(not found.source.is_stub for found in declarations):
            yield from self._bindings.of_attribute(step, carrier, mended or syntax.attr, declarations)

    def _depends_on_content(self, step: Step, syntax: ast.Attribute, declarations: list[Location]) -> bool:
        """Can the attribute's type depend on more than the class of its carrier?"""
        if syntax.attr == "copy" or not declarations:
            return step.inside or not declarations
        if all(found.source.is_stub for found in declarations):
            return True
        return "[" in self._types.text(step.node.down(syntax.value))

    def _call(self, step: Step, syntax: ast.Call) -> Iterator[Fact]:
        callee = step.node.down(syntax.func)
        yield step.to_callee(callee)
        if not isinstance(syntax.func, ast.Name | ast.Attribute):
            return
        if callee.text.endswith("cast") and len(syntax.args) == 2:
            yield OtherValue(step.to(step.node.down(syntax.args[1])), (step.node,), declared=True, is_argument=True)
        declarations = self._types.declarations(callee)
        if self._types.text(callee) == "Unknown" and (path := self._renames.path_of(callee, callee.text)):
            self._renames.mend_function(step.node, path)
        if (syntax.args or syntax.keywords) and any(self._passes_arguments(found, step) for found in declarations):
            keywords = [step.node.down(keyword).down(keyword.value) for keyword in syntax.keywords]
            for argument in (*step.node.children(syntax.args), *keywords):
                if not isinstance(argument.syntax, ast.Constant):
                    yield step.to(argument, inside=True)

    def _passes_arguments(self, callee: Location, step: Step) -> bool:
        """Can the type of the result depend on those of the arguments?"""
        source = callee.source
        if cls := callee.named_class:
            bases = vars(cls.node.syntax)["bases"]
            is_generic = getattr(cls.node.syntax, "type_params", ()) or any(isinstance(b, ast.Subscript) for b in bases)
            return (step.inside or step.called) and bool(is_generic)
        if source.is_stub:
            modules = {source.path.stem, source.path.parent.name}
            return bool(typeshed_of(source.path) and modules & _PASSING_MODULES)
        function = callee.node
        if not isinstance(syntax := function.syntax, FUNCTIONS):
            return False
        if not syntax.returns:
            return bool(passed_through(function, syntax))
        taken = " ".join(ast.unparse(found.annotation) for found in named_parameters(syntax) if found.annotation)
        variables = re.findall(r"\b_?(?:[A-Z]{1,2}|\w*[a-z_]T|T[A-Z_]\w*)\d?(?:_co)?\b", ast.unparse(syntax.returns))
        return bool(set(variables) & set(re.findall(r"\w+", taken)))

    def _is_opened(self, step: Step) -> bool:
        """Is the value indexed, iterated, entered or called here?"""
        return (step.inside or step.called) and bool(_special_methods_at(step.node))

    def _special_methods(self, step: Step) -> Iterator[Fact]:
        if isinstance(step.node.syntax, (ast.List, ast.Tuple, ast.Set, ast.Dict, *COMPREHENSIONS)):
            return
        found = self._types.type_of(step.node)
        if found.text.startswith(("<class ", "type[")):
            return
        for name in _special_methods_at(step.node):
            yield from self._bindings.of_special_method(step, found.classes, name)


def _special_methods_at(node: Node) -> tuple[str, ...]:
    holder = node.up().up() if isinstance(node.parent, ast.withitem) else node.up()
    parts = (getattr(node.parent, field, None) for field in ("value", "iter", "context_expr", "func"))
    return _SPECIAL_METHODS.get(type(holder.syntax), ()) if any(part is node.syntax for part in parts) else ()

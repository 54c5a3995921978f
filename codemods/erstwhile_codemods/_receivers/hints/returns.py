"""Has ty infer what an unannotated function returns.

Each result is also assigned to a global of its own, and the function is declared to return that global's type.
ty then reaches the fixed point by itself, and no type is ever spelt out.
"""

from __future__ import annotations

import ast
import re

from ..._semantics.bindings import FUNCTIONS
from ..scopes import DEFINITIONS, Scopes, own_parameter, parameters
from ..ty.copy import Function, Source, Spot, last_name

# Decorators that ty understands and that pass a function's result on.
_TRANSPARENT = {
    *("property", "cached_property", "classmethod", "staticmethod", "getter", "final", "override", "deprecated"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager"),
}
_UP_TO_COLON = re.compile(rb"(?:#[^\n]*|[^:#])*")


def results(function: Spot) -> tuple[list[Spot], bool]:
    """The expressions that a function returns or, if it is a generator, yields; and whether it is one."""
    may_yield = function.source.code.find(b"yield", *function.span) >= 0
    yields = list(function.find((ast.Yield, ast.YieldFrom), DEFINITIONS)) if may_yield else []
    ends = yields or function.find((ast.Return,), DEFINITIONS)
    return [value for spot in ends for value in spot.children([getattr(spot.syntax, "value", None)])], bool(yields)


def passed_through(function: Spot, syntax: Function, scopes: Scopes) -> list[ast.arg]:
    """The parameters that are returned as they came."""
    values, is_generator = results(function)
    returned = {spot.syntax.id for spot in values if isinstance(spot.syntax, ast.Name) and not is_generator}
    untouched = (found for found in parameters(syntax) if len(scopes.bindings(function, found.arg)) == 1)
    return [found for found in untouched if found.arg in returned and not found.annotation]


def is_free(function: Spot, syntax: Function, name: str, scopes: Scopes) -> bool:
    """May a parameter be annotated? ty would hold later stores to the annotation, and `infer` may need the place."""
    taken = can_infer(function, syntax) and name in [found.arg for found in passed_through(function, syntax, scopes)]
    return len(scopes.bindings(function, name)) == 1 and not taken


def is_transparent(decorator: ast.expr) -> bool:
    return last_name(decorator) in _TRANSPARENT


def can_infer(function: Spot, syntax: Function) -> bool:
    if syntax.returns or function.source.is_stub or not all(map(is_transparent, syntax.decorator_list)):
        return False
    # A method that returns nothing is a hook, and only its overrides tell what comes back.
    return any(
        not (isinstance(spot.syntax, ast.Constant) and spot.syntax.value is None) for spot in results(function)[0]
    )


def infer(function: Spot, syntax: Function, scopes: Scopes) -> None:
    source, own = function.source, own_parameter(function)
    values, is_generator = results(function)
    passed = [found for found in passed_through(function, syntax, scopes) if found.arg != own]
    if getattr(syntax, "type_params", None):
        passed = []
    variables = {found.arg: f"_erstwhile_{found.arg}" for found in passed}
    for found in passed:
        source.insert(source.span(found)[1], f": {variables[found.arg]}")
    if variables:
        source.insert(source.code.index(b"(", function.span[0]), f"[{', '.join(variables.values())}]")

    rest = [spot for spot in values if not (isinstance(spot.syntax, ast.Name) and spot.syntax.id in variables)]
    union = [*variables.values(), *([type_of(source, collect_results(function, rest))] if rest else [])]
    # Without None, ty would take `if result is None:` for dead code.
    if (not is_generator and not _always_leaves(syntax.body)) or _has_bare_exit(function, is_generator):
        union.append("None")
    annotation = " | ".join(union)
    if is_generator:
        kind = "AsyncGenerator" if isinstance(syntax, ast.AsyncFunctionDef) else "Generator"
        anything = source.alias("typing", "Any")
        extra = [anything] * (1 if isinstance(syntax, ast.AsyncFunctionDef) else 2)
        annotation = f"{source.alias('typing', kind)}[{', '.join([annotation, *extra])}]"
    source.require(source.insert(_colon(function, syntax), f' -> "{annotation}"'))


def collect_results(function: Spot, values: list[Spot]) -> str:
    return collect(f"_erstwhile_result_{function.span[0]}", values)


def collect(name: str, values: list[Spot]) -> str:
    """Assign each of the values, which are all in one module, to a new global."""
    source = values[0].source
    for function in {spot.enclosing(FUNCTIONS) for spot in values}:
        if function and isinstance(function.syntax, FUNCTIONS):
            start = source.first_offset(function.syntax.body[0])
            before = source.code[source.code.rfind(b"\n", 0, start) + 1 : start]
            source.insert(start, f"global {name}" + ("; " if before.strip() else f"\n{before.decode()}"))
    for spot in values:
        if isinstance(spot.up.syntax, ast.YieldFrom):
            source.surround(spot.syntax, f"[({name} := _erstwhile_item) for _erstwhile_item in (", ")]", 2)
        else:
            source.surround(spot.syntax, f"({name} := (", "))", 2)
    return name


def type_of(source: Source, expression: str) -> str:
    return f"{source.alias('ty_extensions._internal', 'TypeOf')}[{expression}]"


def _colon(function: Spot, syntax: Function) -> int:
    source = function.source
    parts = [*ast.iter_child_nodes(syntax.args), *getattr(syntax, "type_params", ())]
    start = max((source.span(part)[1] for part in parts if hasattr(part, "end_lineno")), default=function.span[0])
    found = _UP_TO_COLON.match(source.code, start)
    return found.end() if found else start


def _has_bare_exit(function: Spot, is_generator: bool) -> bool:
    kind = ast.Yield if is_generator else ast.Return
    return any(vars(spot.syntax)["value"] is None for spot in function.find((kind,), DEFINITIONS))


def _always_leaves(body: list[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case ast.Return() | ast.Raise():
            return True
        case ast.If(_, then, otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
    return False

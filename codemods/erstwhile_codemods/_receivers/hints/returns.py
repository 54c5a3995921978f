"""Has ty infer what an unannotated function returns.

Each result is also assigned to a global of its own, and the function is declared to return that global's type.
ty then reaches the fixed point by itself, and no type is ever spelt out.
"""

from __future__ import annotations

import ast
import re

from ..._semantics.annotations import last_name
from ..._semantics.bindings import DEFINITIONS, FUNCTIONS, Function
from ..._semantics.classes import own_parameter
from ..._semantics.program import Node
from ..stores import is_stub, named_parameters, values_of
from ..ty.copy import TyCopy

# Decorators that ty understands and that pass a function's result on.
_TRANSPARENT = {
    *("property", "cached_property", "classmethod", "staticmethod", "getter", "final", "override", "deprecated"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager"),
}
_UP_TO_COLON = re.compile(rb"(?:#[^\n]*|[^:#])*")


def results(function: Node) -> tuple[list[Node], bool]:
    """The expressions that a function returns or, if it is a generator, yields; and whether it is one."""
    may_yield = function.program.code.find(b"yield", *function.span) >= 0
    yields = list(function.find((ast.Yield, ast.YieldFrom), DEFINITIONS)) if may_yield else []
    ends = yields or function.find((ast.Return,), DEFINITIONS)
    return [value for node in ends for value in node.children([getattr(node.syntax, "value", None)])], bool(yields)


def passed_through(function: Node, syntax: Function) -> list[ast.arg]:
    """The parameters that are returned as they came."""
    values, is_generator = results(function)
    returned = {node.syntax.id for node in values if isinstance(node.syntax, ast.Name) and not is_generator}
    untouched = (found for found in named_parameters(syntax) if len(values_of(function, found.arg)) == 1)
    return [found for found in untouched if found.arg in returned and not found.annotation]


def is_free(function: Node, syntax: Function, name: str) -> bool:
    """May a parameter be annotated? ty would hold later stores to the annotation, and `infer` may need the place."""
    taken = can_infer(function, syntax) and name in [found.arg for found in passed_through(function, syntax)]
    return len(values_of(function, name)) == 1 and not taken


def is_transparent(decorator: ast.expr) -> bool:
    return last_name(decorator) in _TRANSPARENT


def can_infer(function: Node, syntax: Function) -> bool:
    if syntax.returns or is_stub(function) or not all(map(is_transparent, syntax.decorator_list)):
        return False
    # A method that returns nothing is a hook, and only its overrides tell what comes back.
    return any(
        not (isinstance(node.syntax, ast.Constant) and node.syntax.value is None) for node in results(function)[0]
    )


def infer(function: Node, syntax: Function, source: TyCopy) -> None:
    own = own_parameter(function)
    values, is_generator = results(function)
    passed = [found for found in passed_through(function, syntax) if found.arg != own]
    if getattr(syntax, "type_params", None):
        passed = []
    variables = {found.arg: f"_erstwhile_{found.arg}" for found in passed}
    for found in passed:
        source.insert(function.program.span(found)[1], f": {variables[found.arg]}")
    if variables:
        source.insert(source.code.index(b"(", _keyword(function, syntax)), f"[{', '.join(variables.values())}]")

    rest = [node for node in values if not (isinstance(node.syntax, ast.Name) and node.syntax.id in variables)]
    union = [*variables.values(), *([type_of(source, collect_results(function, rest, source))] if rest else [])]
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


def collect_results(function: Node, values: list[Node], source: TyCopy) -> str:
    return collect(f"_erstwhile_result_{function.span[0]}", values, source)


def collect(name: str, values: list[Node], source: TyCopy) -> str:
    """Assign each of the values, which are all in `source`, to a new global."""
    for function in {node.outer(*FUNCTIONS) for node in values}:
        if function and isinstance(function.syntax, FUNCTIONS):
            start = function.program.span(function.syntax.body[0])[0]
            before = source.code[source.code.rfind(b"\n", 0, start) + 1 : start]
            source.insert(start, f"global {name}" + ("; " if before.strip() else f"\n{before.decode()}"))
    for node in values:
        if isinstance(node.parent, ast.YieldFrom):
            source.surround(node.syntax, f"[({name} := _erstwhile_item) for _erstwhile_item in (", ")]", 2)
        else:
            source.surround(node.syntax, f"({name} := (", "))", 2)
    return name


def type_of(source: TyCopy, expression: str) -> str:
    return f"{source.alias('ty_extensions._internal', 'TypeOf')}[{expression}]"


def _colon(function: Node, syntax: Function) -> int:
    program = function.program
    parts = [*ast.iter_child_nodes(syntax.args), *getattr(syntax, "type_params", ())]
    start = max([_keyword(function, syntax), *(program.span(part)[1] for part in parts if hasattr(part, "lineno"))])
    found = _UP_TO_COLON.match(program.code, start)
    return found.end() if found else start


def _keyword(function: Node, syntax: Function) -> int:
    """Where `def` stands, below the decorators."""
    return function.program.offset(syntax.lineno, syntax.col_offset)


def _has_bare_exit(function: Node, is_generator: bool) -> bool:
    kind = ast.Yield if is_generator else ast.Return
    return any(vars(node.syntax)["value"] is None for node in function.find((kind,), DEFINITIONS))


def _always_leaves(body: list[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case ast.Return() | ast.Raise():
            return True
        case ast.If(_, then, otherwise):
            return _always_leaves(then) and _always_leaves(otherwise)
    return False

"""Which scopes a position sees, and which of a scope's bindings can still hold there."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from .bindings import COMPREHENSIONS, FUNCTIONS, Binding
from .descent import Position, Trail, end_of, start_of

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_HEADED = (ast.For, ast.AsyncFor, ast.With, ast.AsyncWith, ast.ExceptHandler)
_END: Position = (1 << 60, 0)


def enclosing_scopes(trail: Trail) -> list[Trail]:
    """The scopes in which the end of `trail` is evaluated, innermost first, classes included."""
    scopes = [trail[:1]]
    for depth in range(1, len(trail) - 1):
        syntax, child = trail[depth], trail[depth + 1]
        if isinstance(syntax, (*FUNCTIONS, ast.ClassDef)):
            inside = isinstance(child, ast.stmt)
        elif isinstance(syntax, ast.Lambda):
            inside = child is syntax.body
        elif isinstance(syntax, COMPREHENSIONS):
            inside = syntax.generators[0].iter not in trail[depth + 2 : depth + 3]
        else:
            continue
        if inside:
            scopes.append(trail[: depth + 1])
    return scopes[::-1]


def visible_scopes(trail: Trail) -> list[Trail]:
    innermost, *outer = enclosing_scopes(trail)
    return [innermost, *(scope for scope in outer if not isinstance(scope[-1], ast.ClassDef))]


def is_type_parameter(name: str, trail: Trail) -> bool:
    """Type parameters are seen from a definition's signature and bases too, and from a class's methods."""
    return any(parameter.name == name for syntax in trail for parameter in getattr(syntax, "type_params", ()))


def reaching(
    bindings: Sequence[Binding], scope: Trail, use: Trail, is_certain: Callable[[Binding], bool]
) -> tuple[list[Binding], bool]:
    """The bindings of one name that may hold at `use` (the scope itself: at its end), and whether one must."""
    within = use[len(scope) :]
    positioned = [syntax for syntax in within if hasattr(syntax, "lineno")]
    here = start_of(positioned[-1]) if positioned else _END
    runs_later = any(
        len(inner) > len(scope) and isinstance(inner[-1], (*FUNCTIONS, ast.Lambda, ast.GeneratorExp))
        for inner in enclosing_scopes(use)
    )
    certain = [b for b in bindings if not b.remote and is_certain(b) and _dominates(b, scope, use, here)]
    last = max(certain, key=_takes_effect, default=None)
    loops = [syntax for syntax in within if isinstance(syntax, _LOOPS) and not (last and syntax in last.trail)]

    def may_hold(binding: Binding) -> bool:
        if binding is last or binding.remote:
            return True
        if last and _takes_effect(binding) <= _takes_effect(last):
            return False
        return runs_later or _takes_effect(binding) <= here or any(loop in binding.trail for loop in loops)

    return [binding for binding in bindings if may_hold(binding)], last is not None


def _takes_effect(binding: Binding) -> Position:
    syntax = binding.syntax
    if isinstance(syntax, ast.ExceptHandler):
        return start_of(syntax)
    if isinstance(binding.trail[-2], ast.NamedExpr):
        return end_of(binding.trail[-2])
    statement = binding.statement[-1]
    return end_of(statement if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) else syntax)


def _dominates(binding: Binding, scope: Trail, use: Trail, here: Position) -> bool:
    """Whether every way to `use` passes the binding."""
    if isinstance(binding.syntax, ast.arg) or isinstance(scope[-1], COMPREHENSIONS):
        return True
    if isinstance(binding.trail[-2], ast.NamedExpr) or isinstance(binding.syntax, ast.pattern):
        return False
    trail = binding.trail if isinstance(binding.syntax, ast.ExceptHandler) else binding.statement
    statement, depth = trail[-1], len(trail)
    if isinstance(statement, _HEADED):
        return len(use) > depth and use[depth - 1] is statement and use[depth] in statement.body
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return False
    parent = trail[-2]
    if _takes_effect(binding) > here or len(use) < depth - 1 or use[depth - 2] is not parent:
        return False
    if parent is scope[-1]:
        return True
    blocks = (getattr(parent, field, ()) for field in ("body", "orelse", "finalbody"))
    return len(use) >= depth and any(statement in block and use[depth - 1] in block for block in blocks)

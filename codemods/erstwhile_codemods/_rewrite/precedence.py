"""Where an expression needs brackets to keep its meaning."""

from __future__ import annotations

import ast

_ATOMS = (
    *(ast.Attribute, ast.Call, ast.Constant, ast.Dict, ast.DictComp, ast.GeneratorExp, ast.JoinedStr, ast.List),
    *(ast.ListComp, ast.Name, ast.Set, ast.SetComp, ast.Subscript),
)
_NEVER_BARE = (ast.NamedExpr, ast.Yield, ast.YieldFrom)
_TAKE_ANYTHING = (ast.stmt, ast.keyword, ast.List, ast.Tuple, ast.Set, ast.Slice, ast.arguments, ast.NamedExpr)
_LOOSER_THAN_COMPARISON = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.comprehension, ast.FormattedValue)


def needs_brackets(expression: ast.AST, parent: ast.AST, slot: ast.AST) -> bool:
    """Whether `expression` needs them in the place of `slot`, a child of `parent`."""
    if isinstance(expression, ast.Constant) and isinstance(parent, ast.Attribute):
        return isinstance(expression.value, int | float | complex)
    if isinstance(expression, _ATOMS):
        return False
    if isinstance(expression, _NEVER_BARE):
        return True
    if isinstance(expression, ast.Tuple):
        return False  # one that was an argument or a receiver has its own, and `ast.unparse` writes them
    match parent:
        case ast.Call(func=operand) | ast.Subscript(value=operand):
            return slot is operand
        case ast.Dict(keys, values):
            return any(key is None and value is slot for key, value in zip(keys, values, strict=True))
    if isinstance(parent, _TAKE_ANYTHING):
        return False
    is_signed = isinstance(expression, ast.UnaryOp) and not isinstance(expression.op, ast.Not)
    if isinstance(parent, _LOOSER_THAN_COMPARISON):
        return not (is_signed or isinstance(expression, ast.BinOp | ast.Compare))
    if isinstance(parent, ast.Compare):
        return not (is_signed or isinstance(expression, ast.BinOp))
    if is_signed and isinstance(parent, ast.BinOp):
        return isinstance(parent.op, ast.Pow) and slot is parent.left
    return True

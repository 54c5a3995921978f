"""NumPy's functions and operators that give a table back if they get one, though their stubs promise an array."""

from __future__ import annotations

import ast

from .annotations import last_word

TABLE_LIBRARY = "pandas"
_KEEP_THE_CLASS = frozenset(
    """abs absolute add arccos arccosh arcsin arcsinh arctan arctan2 arctanh around cbrt ceil clip cos cosh
    cumprod cumsum deg2rad degrees divide equal exp exp2 expm1 fabs floor floor_divide fmax fmin fmod greater
    greater_equal hypot invert isfinite isinf isnan less less_equal log log10 log1p log2 logical_and logical_not
    logical_or logical_xor maximum minimum mod multiply negative not_equal power rad2deg radians reciprocal remainder
    rint round sign sin sinh sqrt square subtract tan tanh transpose true_divide trunc""".split()  # noqa: SIM905
)


def kept_operands(value: ast.AST) -> list[ast.expr]:
    """Those of which any one may give the result its class."""
    match value:
        case ast.Call(ast.Attribute(module, name), arguments) if last_word(module) in ("np", "numpy"):
            return arguments[:2] if name in _KEEP_THE_CLASS else []
        case ast.Call(ast.Name(name), arguments) if name in _KEEP_THE_CLASS:
            return arguments[:2]
        case ast.Compare(first, [ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [second]):
            return [first, second]
        case ast.BinOp(first, _, second):
            return [] if isinstance(getattr(first, "value", None), str) else [first, second]
    return []

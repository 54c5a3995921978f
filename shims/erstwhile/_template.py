"""The old signature and the new expression of a `[[call]]` entry, parsed and checked but never executed."""

from __future__ import annotations

import ast
import builtins
from typing import NamedTuple

from ._entry import Entry
from ._forms import AROUND

RECEIVER = "self"
# Nothing that binds a name, defers work or evaluates an argument only sometimes.
_ALLOWED = (
    *(ast.Attribute, ast.BinOp, ast.Call, ast.Compare, ast.Constant, ast.List, ast.Name, ast.Slice, ast.Starred),
    *(ast.Subscript, ast.Tuple, ast.UnaryOp, ast.cmpop, ast.expr_context, ast.keyword, ast.operator, ast.unaryop),
)


class Template(NamedTuple):
    """`signature` is None where the old name is a constant. `target` is set for an assignment.

    A name in the expression or in a default is a parameter, `self` (with `of`), a builtin, or starts a dotted path.
    """

    signature: ast.arguments | None
    expression: ast.expr
    target: ast.Attribute | ast.Subscript | ast.Name | None
    around: tuple[ast.AST, ...] = ()  # the pattern of `when.in`, and the way from there down to the old name
    placeholders: tuple[str, ...] = ()  # the pattern's own names

    @classmethod
    def of(cls, entry: Entry) -> Template:
        """Raises `ValueError` with the cause."""
        signature = None if entry.parameters is None else _signature(entry.parameters)
        around, placeholders = _pattern(entry)
        if entry.kind == "removal":
            return cls(signature, ast.Constant(None), None, around, placeholders)
        match _statements(entry.new, "`new` is not a Python expression"):
            case [ast.Expr(expression)]:
                template = cls(signature, expression, None, around, placeholders)
            case [ast.Assign([ast.Attribute() | ast.Subscript() as target], expression)] if (
                entry.of and (signature or around) and ast.unparse(target).startswith((f"{RECEIVER}.", f"{RECEIVER}["))
            ):
                template = cls(signature, expression, target, around, placeholders)
            case [ast.Assign([ast.Name(word) as variable], expression)] if word in placeholders:
                template = cls(signature, expression, variable, around, placeholders)
            case _:
                raise ValueError("`new` must be one expression or, for a method, `self.attribute = expression`")
        defaults = [*signature.defaults, *filter(None, signature.kw_defaults)] if signature else []
        for part in filter(None, (expression, template.target, *defaults)):
            _check_parts(part)
        return template

    @property
    def parameter_names(self) -> list[str]:
        if not (found := self.signature):
            return [*self.placeholders]
        every = (*found.posonlyargs, *found.args, found.vararg, *found.kwonlyargs, found.kwarg)
        return [*(parameter.arg for parameter in every if parameter), *self.placeholders]


def check_result(text: str) -> None:
    """For a value of an entry's `result`. Raises `ValueError`."""
    complaint = f"`result` must hold expressions that use `{RECEIVER}`, not {text!r}"
    match _statements(text, complaint):
        case [ast.Expr(value)] if any(getattr(each, "id", "") == RECEIVER for each in ast.walk(value)):
            return _check_parts(value)
    raise ValueError(complaint)


def _check_parts(part: ast.AST) -> None:
    for node in ast.walk(part):
        if not isinstance(node, _ALLOWED):
            raise ValueError(f"`{ast.unparse(part)}` may hold only names, literals, calls and operators")
        if getattr(node, "attr", getattr(node, "id", "")).startswith("__"):
            raise ValueError(f"`{ast.unparse(node)}`: a name in a call may not start with two underscores")


def _pattern(entry: Entry) -> tuple[tuple[ast.AST, ...], tuple[str, ...]]:
    if (text := dict(entry.when).get(AROUND)) is None:
        return (), ()
    word = entry.old.rpartition(".")[2]
    complaint = f"`when.{AROUND}` must be one expression or statement that holds `{word}` once"
    roots = [each.value if isinstance(each, ast.Expr) else each for each in _statements(text, complaint)]
    trails: list[tuple[ast.AST, ...]] = [(root,) for root in roots]
    for trail in trails:
        trails += [(*trail, child) for child in ast.iter_child_nodes(trail[-1])]
    found = [trail for trail in trails if getattr(trail[-1], "attr", getattr(trail[-1], "id", "")) == word]
    if len(roots) != 1 or len(found) != 1:
        raise ValueError(complaint)
    names = sorted((each.col_offset, each.id) for each in ast.walk(roots[0]) if isinstance(each, ast.Name))
    return found[0], tuple(dict.fromkeys(name for _, name in names if name != word and not hasattr(builtins, name)))


def _signature(parameters: str) -> ast.arguments:
    complaint = "`parameters` is not a Python parameter list"
    match _statements(f"lambda {parameters}: ...", complaint):
        case [ast.Expr(ast.Lambda(signature, ast.Constant()))]:
            return signature
    raise ValueError(complaint)


def _statements(text: str, complaint: str) -> list[ast.stmt]:
    try:
        return ast.parse(text.strip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(complaint) from None

"""Puts back into a tree what the interpreter's parser could not read, or put in the wrong place."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..layers import Lines
from .lexer import Field, Literal, error_at, literals
from .newer_syntax import Lowered, Span, TypeParameter
from .strings import unescaped

Node = TypeVar("Node", bound=ast.AST)

_PARAMETER_CLASSES: list[Any] = [
    getattr(ast, name, None) or type(name, (ast.AST,), {"_fields": ("name",), "_attributes": ast.expr._attributes})
    for name in ("TypeVar", "TypeVarTuple", "ParamSpec")
]


class Grafter:
    def __init__(self, code: bytes, parse: Callable[[bytes], ast.Module]) -> None:
        self._code, self._parse, self._lines = code, parse, Lines(code)

    def restore(self, tree: ast.Module, lowered: Lowered) -> None:
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.JoinedStr):
                self.refill(node)
            elif isinstance(node, ast.stmt | ast.ExceptHandler):
                self._restore_statement(node, self._lines.offset(node.lineno, node.col_offset), lowered)

    def refill(self, node: ast.JoinedStr) -> None:
        """Builds the parts of an f-string anew from its source."""
        assert node.end_lineno
        assert node.end_col_offset is not None
        end = self._lines.offset(node.end_lineno, node.end_col_offset)
        node.values = []
        for literal in literals(self._code, self._lines.offset(node.lineno, node.col_offset)):
            node.values += self._parts(literal, literal.fields, *literal.body)
            if literal.end >= end:
                break

    def _restore_statement(self, node: ast.stmt | ast.ExceptHandler, start: int, lowered: Lowered) -> None:
        if start in lowered.aliases and isinstance(node, ast.Assign):
            del node.targets[0]
            _attach(node, "type_params", [])
        if start in lowered.type_parameters:
            _attach(node, "type_params", [self._type_parameter(each) for each in lowered.type_parameters[start]])
        if start in lowered.exceptions and isinstance(node, ast.ExceptHandler):
            node.type = self._expression(lowered.exceptions[start])
        if start in lowered.lazy_imports:
            _attach(node, "is_lazy", 1)

    def _type_parameter(self, parameter: TypeParameter) -> ast.AST:
        node: ast.AST = _PARAMETER_CLASSES[parameter.stars](name=parameter.name)
        if not parameter.stars:
            _attach(node, "bound", parameter.bound and self._expression(parameter.bound))
        _attach(node, "default_value", parameter.default and self._expression(parameter.default))
        return self._placed(node, *parameter.span)

    def _parts(self, literal: Literal, fields: Sequence[Field], start: int, end: int) -> Iterator[ast.expr]:
        for field in fields:
            yield from self._text(literal, start, field.start)
            spec = None
            if field.spec_start is not None:
                parts = self._parts(literal, field.spec_fields, field.spec_start, field.end - 1)
                spec = self._placed(ast.JoinedStr(list(parts)), field.spec_start - 1, field.end - 1)
            value = self._expression((field.start + 1, field.expression_end))
            conversion = ord(field.conversion) if field.conversion else -1
            yield self._placed(ast.FormattedValue(value, conversion, spec), field.start, field.end)
            start = field.end
        yield from self._text(literal, start, end)

    def _text(self, literal: Literal, start: int, end: int) -> Iterator[ast.expr]:
        if value := b"".join(piece.text for piece in unescaped(self._code, literal, start, end)):
            yield self._placed(ast.Constant(value.decode()), start, end)

    def _expression(self, span: Span) -> ast.expr:
        start, end = span
        source = self._code[start:end]
        try:
            value = self._parse_expression(source)
        except SyntaxError as error:
            raise error_at(self._code, start, error.msg) from None
        line, column = self._lines.position(start)
        bracketed = isinstance(value, ast.Tuple | ast.GeneratorExp) and (value.lineno, value.col_offset) == (1, 0)
        node: Any
        for node in ast.walk(value):
            if hasattr(node, "lineno"):
                node.col_offset += column - 1 if node.lineno == 1 else 0
                node.end_col_offset += column - 1 if node.end_lineno == 1 else 0
                node.lineno, node.end_lineno = node.lineno + line - 1, node.end_lineno + line - 1
        if bracketed:
            return self._placed(value, end - len(source.lstrip()), start + len(source.rstrip()))
        return value

    def _parse_expression(self, source: bytes) -> ast.expr:
        if source.lstrip().startswith(b"*"):
            match self._parse(b"[%b]" % source).body:
                case [ast.Expr(ast.List([starred]))]:
                    return starred
        match self._parse(b"(%b)" % source).body:
            case [ast.Expr(value)] if source.strip():
                return value
        raise SyntaxError("an expression is missing")

    def _placed(self, node: Node, start: int, end: int) -> Node:
        positions = *self._lines.position(start), *self._lines.position(end)
        vars(node).update(zip(("lineno", "col_offset", "end_lineno", "end_col_offset"), positions, strict=True))
        return node


def _attach(node: ast.AST, name: str, value: object) -> None:
    """Sets a field that this interpreter's class may lack, so that `ast.iter_child_nodes` finds it."""
    setattr(node, name, value)
    if name not in node._fields:
        vars(node)["_fields"] = (*node._fields, name)

"""Fills a call entry's expression with the arguments of one call, with LibCST.

Each argument stands in the tree as a plain name, and its text is copied afterwards. So it may hold edits of its own,
and syntax that LibCST does not read.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import libcst as cst

from erstwhile._template import Template

from .. import _dotted as dotted
from .._semantics.program import Node, Site
from .._source.syntax.parse import parses
from .._uses import ImportEdit, Obstacle, Span
from .arguments import Bound, Refused
from .precedence import needs_brackets
from .spelling import Spelling

Parts = tuple[str | Span, ...]
# A hole for a whole keyword argument stands as `**hole`, which LibCST accepts after other keywords.
_HOLE = re.compile(r"(?:\*\*_erstwhile_keyword|_erstwhile_hole)_(\d+)_")


class _Leaf(NamedTuple):
    """A parameter, a dotted path or a string in a template."""

    syntax: ast.expr
    parent: ast.AST
    is_bracketed: bool


class FillTemplate(cst.CSTTransformer):
    """`spell` writes a dotted path. `kept` is the old function's path where the template calls it too."""

    def __init__(
        self, site: Site, whole: Node, bound: Bound, spell: Callable[[str], Spelling | Obstacle], kept: str
    ) -> None:
        self._site, self._whole, self._bound, self._spell, self._kept = site, whole, bound, spell, kept
        self._leaves: dict[str, _Leaf] = {}
        self._holes: list[Parts] = []
        self._omitted: dict[cst.CSTNode, str] = {}
        self._collectors: dict[cst.CSTNode, str] = {}
        self._unpacked: set[cst.CSTNode] = set()
        self.imports: list[ImportEdit] = []
        self.evaluated: list[ast.expr] = []  # the old arguments, in their new order

    def parts(self, template: Template) -> Parts:
        """Raises `Refused`."""
        value = self._filled(template.expression)
        if template.target:
            return (*self._split(self._filled(template.target)), " = ", *self._split(value))
        return self._split(self._in_old_layout(value) if isinstance(value, cst.Call) else value)

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
        if not (leaf := self._leaves.get(updated_node.value)):
            return updated_node
        path, bound = dotted.of_node(leaf.syntax), self._bound
        if isinstance(leaf.syntax, ast.Constant):
            return self._hole(self._quoted(str(leaf.syntax.value)))
        if path in bound.given:
            return self._argument(bound.given[path], leaf)
        if path in bound.collected:
            self._collectors[updated_node] = path
        elif getattr(bound.defaults.get(path), "value", None) is Ellipsis:
            self._omitted[updated_node] = path  # such a default says that it is passed only if it was given
        elif path in bound.defaults:
            default = self._split(self._filled(bound.defaults[path]))
            is_loose = needs_brackets(bound.defaults[path], leaf.parent, leaf.syntax)
            return self._hole(*(("(", *default, ")") if is_loose else default))
        else:
            return self._path(path)
        return updated_node

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.Call:
        positional = [each.value in self._omitted for each in updated_node.args if not each.keyword and not each.star]
        if positional != sorted(positional):
            raise Refused("an argument that is left out would have to come before one that is given")
        named = {each.keyword.value for each in updated_node.args if each.keyword}
        arguments: list[cst.Arg] = []
        for argument in updated_node.args:
            if argument.star and argument.value in self._collectors:
                holes = self._collected(argument.value, named)
                if holes and argument.star == "*" and any(each.keyword or each.star == "**" for each in arguments):
                    raise Refused("positional arguments would have to follow a keyword")
                arguments += map(_as_keyword if argument.star == "**" else cst.Arg, holes)
            elif argument.value in self._unpacked:
                arguments.append(cst.Arg(argument.value))
            elif not self._omitted.pop(argument.value, None):
                arguments.append(argument.with_changes(comma=cst.MaybeSentinel.DEFAULT))
        return updated_node.with_changes(args=arguments)

    def leave_StarredElement(  # type: ignore[override]
        self, original_node: cst.StarredElement, updated_node: cst.StarredElement
    ) -> cst.BaseElement | cst.FlattenSentinel[cst.BaseElement]:
        if updated_node.value in self._unpacked:
            return cst.Element(updated_node.value)
        if updated_node.value not in self._collectors:
            return updated_node
        return cst.FlattenSentinel(map(cst.Element, self._collected(updated_node.value, set())))

    def _filled(self, expression: ast.expr) -> cst.BaseExpression:
        tree, leaves = _outline(expression, frozenset({*self._bound.given, *self._bound.defaults}))
        outer = self._leaves, self._omitted, self._collectors
        self._leaves, self._omitted, self._collectors = leaves, {}, {}
        filled = tree.visit(self)
        for name in self._omitted.values():
            raise Refused(f"the replacement needs `{name}`, which this call leaves out")
        for name in self._collectors.values():
            raise Refused(f"the entry uses `{name}` other than to pass it on")
        self._leaves, self._omitted, self._collectors = outer
        assert isinstance(filled, cst.BaseExpression)
        return filled

    def _collected(self, collector: cst.BaseExpression, named: set[str]) -> list[cst.Name]:
        holes = []
        for given in self._bound.collected[self._collectors.pop(collector)]:
            if getattr(given, "arg", None) in named:
                raise Refused("a keyword would be given twice")
            self.evaluated.append(given.value if isinstance(given, ast.keyword) else given)
            span = self._whole.program.span(given)
            holes.append(self._hole(*(("(", span, ")") if isinstance(given, ast.Yield | ast.YieldFrom) else (span,))))
        return holes

    def _argument(self, argument: ast.expr, leaf: _Leaf) -> cst.Name:
        self.evaluated.append(argument)
        span = self._whole.program.span(argument)
        text = self._whole.program.code[slice(*span)]
        if isinstance(leaf.parent, ast.Starred) and (items := _items(argument, text, span[0])):
            self._unpacked.add(hole := self._hole(items))
            return hole
        is_cut_loose = not leaf.is_bracketed and b"\n" in text and not parses(b"_ = %b if _ else _" % text)
        is_loose = is_cut_loose or needs_brackets(argument, leaf.parent, leaf.syntax)
        return self._hole("(", span, ")") if is_loose else self._hole(span)

    def _path(self, path: str) -> cst.Name:
        if path == self._kept:
            return self._hole(self._site.span)
        if (first := dotted.top(path)) in self._bound.collected:
            raise Refused(f"the entry uses `{first}` other than to pass it on")
        spelling = self._spell(f"builtins.{path}" if hasattr(builtins, first) else path)
        if isinstance(spelling, Obstacle):
            raise Refused(spelling.reason, spelling.code)
        self.imports += spelling.imports
        return self._hole(spelling.text)

    def _quoted(self, value: str) -> str:
        """In the file's usual quotes, or in the other ones inside a string."""
        program, text = self._whole.program, repr(value)
        if FillTemplate not in program.facts:
            code = program.code
            program.facts[FillTemplate] = code.count(b'"') - 3 * code.count(b'"""') >= code.count(b"'")
        outer = self._whole.enclosing(ast.JoinedStr)
        wants_double = outer.text.endswith("'") if outer else program.facts[FillTemplate] and not program.key
        return f'"{text[1:-1]}"' if wants_double and not {'"', "'"} & set(value) else text

    def _hole(self, *parts: str | Span) -> cst.Name:
        self._holes.append(parts)
        return cst.Name(f"_erstwhile_hole_{len(self._holes) - 1}_")

    def _split(self, filled: cst.CSTNode) -> Parts:
        pieces = _HOLE.split(cst.Module([]).code_for_node(filled))
        return tuple(
            part for index, piece in enumerate(pieces) for part in (self._holes[int(piece)] if index % 2 else [piece])
        )

    def _in_old_layout(self, new: cst.Call) -> cst.Call:
        """A call that spans lines keeps them, with their comments: the new arguments take the old ones' places."""
        call, program = self._whole.syntax, self._whole.program
        if not isinstance(call, ast.Call) or call.func is not self._site.syntax:
            return new
        if "\n" not in self._whole.text or self._whole.span[0] != self._site.span[0]:
            return new
        slots = sorted(program.span(argument) for argument in (*call.args, *call.keywords))
        old = _layout(program.code, self._site.span[1], slots, self._whole.span[1])
        if not old or len(new.args) < len(slots):
            return new
        # What the template adds in front shares the first line, so that each comment stays by its argument.
        spare = len(new.args) - len(slots)
        lead = next((at for at in range(spare + 1) if slots and slots[0] in self._split(new.args[at])), 0)
        places = [*range(lead, lead + len(slots) - 1), len(new.args) - 1]
        arguments = list(new.args)
        for at, before in zip(places, old.args, strict=False):
            arguments[at] = arguments[at].with_changes(
                comma=before.comma, whitespace_after_arg=before.whitespace_after_arg
            )
        return new.with_changes(args=arguments, whitespace_before_args=old.whitespace_before_args)


def _as_keyword(hole: cst.Name) -> cst.Arg:
    return cst.Arg(cst.Name(hole.value.replace("hole", "keyword")), star="**")


def _items(display: ast.expr, text: bytes, start: int) -> Span | None:
    """Where the items of a list or tuple stand, so that `*[a, b]` is written `a, b`."""
    if not isinstance(display, ast.List | ast.Tuple) or not display.elts or b"#" in text:
        return None
    inner = text[1:-1]
    return start + 1 + len(inner) - len(inner.lstrip()), start + 1 + len(inner.rstrip().removesuffix(b",").rstrip())


def _layout(code: bytes, start: int, slots: Sequence[Span], end: int) -> cst.Call | None:
    """A call's brackets, commas and comments, around stand-ins. None if an argument has brackets of its own."""
    gaps = zip([start, *(last for _, last in slots)], [*(first for first, _ in slots), end], strict=True)
    try:
        call = cst.parse_expression("(_{}\n)".format("_".join(code[slice(*gap)].decode() for gap in gaps)))
    except cst.ParserSyntaxError:
        return None
    return call if isinstance(call, cst.Call) and not any(each.value.lpar for each in call.args) else None


@cache
def _outline(expression: ast.expr, parameters: frozenset[str]) -> tuple[cst.BaseExpression, dict[str, _Leaf]]:
    """The expression with a numbered name for each leaf. Brackets depend on the leaf's place in the `ast`."""
    leaves: dict[str, _Leaf] = {}

    def numbered(syntax: ast.AST, parent: ast.AST, is_bracketed: bool) -> ast.AST:
        path = dotted.of_node(syntax)
        is_path = path and (isinstance(syntax, ast.Name) or dotted.top(path) not in parameters)
        if isinstance(syntax, ast.expr) and (is_path or isinstance(getattr(syntax, "value", None), str)):
            leaves[name := f"_erstwhile_leaf_{len(leaves)}_"] = _Leaf(syntax, parent, is_bracketed)
            return ast.Name(name)
        fields = {}
        for field, value in ast.iter_fields(syntax):
            inside = is_bracketed or field in ("args", "keywords", "elts", "slice")
            children = [
                numbered(each, syntax, inside) if isinstance(each, ast.AST) else each
                for each in (value if isinstance(value, list) else [value])
            ]
            fields[field] = children if isinstance(value, list) else children[0]
        return type(syntax)(**fields)

    return cst.parse_expression(ast.unparse(numbered(expression, ast.Expr(expression), False))), leaves

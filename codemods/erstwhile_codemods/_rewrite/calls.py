"""Fills a call entry's expression with the arguments of one call, copying their text as it stands."""

from __future__ import annotations

import ast
import builtins
import copy
import re

from erstwhile._template import Template

from .. import _dotted as dotted
from .._kinds.shared.scan import Scan
from .._semantics.program import Node, Site
from .._uses import ImportEdit, Obstacle, Span
from .arguments import Bound, Refused
from .precedence import needs_brackets
from .spelling import spell

Parts = tuple[str | Span, ...]
_HOLE = re.compile(r"\0(\d+)\0")


class Filling:
    """`kept` is the path of the old function where the new expression calls it too: its spelling stays."""

    def __init__(self, scan: Scan, site: Site, whole: Node, bound: Bound, origin: str, kept: str) -> None:
        self._scan, self._site, self._whole, self._bound = scan, site, whole, bound
        self._origin, self._kept = origin, kept
        self._holes: list[Parts] = []
        self.imports: list[ImportEdit] = []
        self.evaluated: list[ast.expr] = []  # the old arguments, in their new order
        self.top: ast.AST = whole.syntax

    def parts(self, template: Template) -> Parts:
        """Raises `Refused`."""
        self.top = self._bound.given.get(getattr(template.expression, "id", ""), template.expression)
        filled = self._fill(template.expression, ast.Expr(template.expression), bracketed=False)
        if template.target:
            target = self._fill(template.target, ast.Expr(template.target), bracketed=False)
            return (*self._split(target), " = ", *self._split(filled))
        return self._in_old_layout(filled) or self._split(filled)

    def _fill(self, syntax: ast.expr, parent: ast.AST, *, bracketed: bool) -> ast.expr:
        path = dotted.of_node(syntax)
        first = dotted.top(path)
        if isinstance(syntax, ast.Name) and first in self._bound.given:
            return self._argument(self._bound.given[first], parent, syntax, bracketed)
        if self._is_omitted(syntax):
            raise Refused(f"the replacement needs `{first}`, which this call leaves out")
        if isinstance(syntax, ast.Name) and first in self._bound.defaults:
            return self._fill(self._bound.defaults[first], parent, bracketed=bracketed)
        if path and first not in self._bound.given and first not in self._bound.defaults:
            return self._path(path)
        if isinstance(syntax, ast.Constant) and isinstance(syntax.value, str):
            return self._hole(self._quoted(syntax.value))
        if isinstance(syntax, ast.Call):
            return self._call(syntax, bracketed)
        filled = copy.copy(syntax)
        for field, value in ast.iter_fields(syntax):
            inside = bracketed or field in ("elts", "slice")
            if isinstance(value, ast.expr):
                setattr(filled, field, self._fill(value, syntax, bracketed=inside))
            elif field in ("elts", "comparators"):
                setattr(filled, field, [each for item in value for each in self._spread(item, syntax, inside)])
        return filled

    def _call(self, syntax: ast.Call, bracketed: bool) -> ast.Call:
        """Keywords become holes among the positional arguments, which is all that printing needs."""
        function = self._fill(syntax.func, syntax, bracketed=bracketed)
        given = [argument for argument in syntax.args if not self._is_omitted(argument)]
        if given != syntax.args[: len(given)]:
            raise Refused("an argument that is left out would have to come before one that is given")
        arguments = [each for argument in given for each in self._spread(argument, syntax, True)]
        named = {keyword.arg for keyword in syntax.keywords}
        for keyword in syntax.keywords:
            name = getattr(keyword.value, "id", "")
            if name in self._bound.collected:
                if any(getattr(given, "arg", None) in named - {None} for given in self._bound.collected[name]):
                    raise Refused("a keyword would be given twice")
                arguments += self._collected(name)
            elif not self._is_omitted(keyword.value):
                value = self._split(self._fill(keyword.value, keyword, bracketed=True))
                arguments.append(self._hole(f"{keyword.arg}=" if keyword.arg else "**", *value))
        return ast.Call(function, arguments, [])

    def _is_omitted(self, argument: ast.expr) -> bool:
        """A default of `...` means that the argument is passed only if it was given."""
        return getattr(self._bound.defaults.get(getattr(argument, "id", "")), "value", None) is Ellipsis

    def _spread(self, item: ast.expr, parent: ast.AST, bracketed: bool) -> list[ast.expr]:
        if isinstance(item, ast.Starred) and (name := getattr(item.value, "id", "")) in self._bound.collected:
            return self._collected(name)
        return [self._fill(item, parent, bracketed=bracketed)]

    def _collected(self, name: str) -> list[ast.expr]:
        holes = []
        for given in self._bound.collected[name]:
            self.evaluated.append(given.value if isinstance(given, ast.keyword) else given)
            span = self._whole.program.span(given)
            holes.append(
                self._hole("(", span, ")") if isinstance(given, ast.Yield | ast.YieldFrom) else self._hole(span)
            )
        return holes

    def _argument(self, argument: ast.expr, parent: ast.AST, slot: ast.AST, bracketed: bool) -> ast.expr:
        self.evaluated.append(argument)
        start, end = span = self._whole.program.span(argument)
        is_cut_loose = not bracketed and b"\n" in self._whole.program.code[start:end] and not self._parses_alone(span)
        return (
            self._hole("(", span, ")") if is_cut_loose or needs_brackets(argument, parent, slot) else self._hole(span)
        )

    def _parses_alone(self, span: Span) -> bool:
        try:
            ast.parse(self._whole.program.code[slice(*span)], mode="eval")
        except SyntaxError:
            return False
        return True

    def _path(self, path: str) -> ast.expr:
        if path == self._kept:
            return self._hole(self._site.span)
        if (first := dotted.top(path)) in self._bound.collected:
            raise Refused(f"the entry uses `{first}` other than to pass it on")
        path = f"builtins.{path}" if hasattr(builtins, dotted.top(path)) else self._scan.model.libraries.newest(path)
        spelling = spell(self._scan, self._whole, path, self._origin, as_name=isinstance(self._site.syntax, ast.Name))
        if isinstance(spelling, Obstacle):
            raise Refused(spelling.reason, spelling.code)
        self.imports += spelling.imports
        return self._hole(spelling.text)

    def _quoted(self, value: str) -> str:
        """In the file's usual quotes, or in the other ones inside a string."""
        code, text = self._whole.program.code, repr(value)
        if outer := self._whole.enclosing(ast.JoinedStr):
            wants_double = outer.text.endswith("'")
        else:
            wants_double = code.count(b'"') - 3 * code.count(b'"""') >= code.count(b"'") and not self._whole.program.key
        return f'"{text[1:-1]}"' if wants_double and not {'"', "'"} & set(value) else text

    def _hole(self, *parts: str | Span) -> ast.expr:
        self._holes.append(parts)
        return ast.Name(f"\0{len(self._holes) - 1}\0")

    def _split(self, filled: ast.expr) -> Parts:
        pieces = _HOLE.split(ast.unparse(filled))
        return tuple(
            part for index, piece in enumerate(pieces) for part in (self._holes[int(piece)] if index % 2 else [piece])
        )

    def _in_old_layout(self, filled: ast.expr) -> Parts | None:
        """A call that spans lines keeps them, with their comments: the new arguments take the old ones' places."""
        old, program = self._whole.syntax, self._whole.program
        if not isinstance(old, ast.Call) or not isinstance(filled, ast.Call) or "\n" not in self._whole.text:
            return None
        slots = sorted(program.span(argument) for argument in (*old.args, *old.keywords))
        gaps = list(
            zip(
                [self._site.span[1], *(end for _, end in slots)],
                [*(s for s, _ in slots), self._whole.span[1]],
                strict=True,
            )
        )
        bare = [re.sub(rb"#[^\n]*|\s", b"", program.code[slice(*gap)]) for gap in gaps]
        is_plain = bare[:1] == [b"("] and set(bare[1:-1]) <= {b","} and bare[-1] in (b")", b",)")
        if not is_plain or len(filled.args) < len(slots) or self._whole.span[0] != self._site.span[0]:
            return None
        new = [self._split(argument) for argument in filled.args]
        # What the template adds in front shares the first line, so that each comment stays by its argument.
        lead = next((i for i, parts in enumerate(new) if slots[0] in parts and i + len(slots) <= len(new)), 0)
        groups = [new[: lead + 1], *([parts] for parts in new[lead + 1 : lead + len(slots)])]
        groups[-1] += new[lead + len(slots) :]
        parts = list(self._split(filled.func))
        for gap, group in zip(gaps, groups, strict=False):
            parts += [gap, *[part for argument in group for part in (", ", *argument)][1:]]
        return (*parts, gaps[-1])

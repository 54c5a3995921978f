"""Whether code is ready for a name to be missing."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from ..._rules.rulebook import Route
from ..._semantics.annotations import is_in_annotation, last_name
from ..._semantics.bindings import FUNCTIONS, IMPORTS
from ..._semantics.descent import block_of
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..shared.version_checks import is_exit
from ..shared.version_tests import Test, VersionTests

_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_CATCHES = re.compile(r"\b(?:(?:Attribute|Import|ModuleNotFound)Error|(?:Base)?Exception)\b")
_EXPECTS = re.compile(r"(?i)suppress|raises|optional|import")
_SKIPS = re.compile(r"(?i)skip|xfail|expectedFailure|require|needs|only|version|available")
_PLATFORM = re.compile(r"\b(?:platform|os\.name|implementation)\b")


class Guards:
    """Serves one name in one file. `fails` says whether an import statement surely does."""

    def __init__(self, model: Model, route: Route, fails: Callable[[Node], bool]) -> None:
        self._resolver, self._tests, self._fails = model.resolver, VersionTests(model, route), fails
        self._first_exits: dict[ast.AST, int] = {}
        self._reached: dict[Node, bool] = {}

    def is_guarded(self, node: Node) -> bool:
        return _is_never_evaluated(node) or any(self._guards(node)) or self._is_reached_under_guard(node)

    def _is_reached_under_guard(self, node: Node) -> bool:
        """In a function or class that its file uses, but only where it is ready for a failure."""
        outermost = next(
            (each for each in reversed([*node.ancestors()]) if isinstance(each.syntax, _DEFINITIONS)), None
        )
        if not outermost or not node.enclosing(*FUNCTIONS):
            return False
        if outermost not in self._reached:
            uses = node.program.names(getattr(outermost.syntax, "name", ""))
            self._reached[outermost] = bool(uses) and all(any(self._guards(use)) for use in uses)
        return self._reached[outermost]

    def _guards(self, node: Node) -> Iterator[bool]:
        is_import = isinstance(node.statement.syntax, IMPORTS)
        for child, holder in pairwise((node, *node.ancestors())):
            block, index = block_of(child.trail)
            yield bool(index) and self._first_exit(holder, block) < index
            match holder.syntax:
                case ast.If(test) | ast.IfExp(test) | ast.While(test) if child.syntax is not test:
                    is_main = "__main__" in holder.program.text(test)
                    yield not is_main and (is_import or self._is_about_setup(holder.down(test)))
                case ast.BoolOp(_, values):
                    earlier = values[: min(values.index(child.syntax), 8)]  # type: ignore[arg-type]
                    yield any(map(self._is_about_setup, holder.children(earlier)))
                case ast.Match(subject) if child.syntax is not subject:
                    yield is_import or self._is_about_setup(holder.down(subject))
                case ast.Try(body) | ast.TryStar(body) if _catches(holder) and block is not holder.syntax.finalbody:
                    # Where the first choice is missing too, the fallback is what runs.
                    is_fallback = isinstance(child.syntax, ast.ExceptHandler)
                    yield not (is_fallback and any(map(self._fails, holder.children(body))))
                case ast.For(_, choices, [first, *_]) if child.syntax is choices and isinstance(
                    choices, ast.Tuple | ast.List
                ):
                    yield _catches(holder.down(first))  # each is tried in its turn
                case ast.With(items) if block:
                    yield any(_EXPECTS.search(last_name(item.context_expr)) for item in items)
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if block:
                    yield any(_SKIPS.search(last_name(each)) for each in holder.syntax.decorator_list)

    def _first_exit(self, holder: Node, block: list[ast.stmt]) -> int:
        """The index of the statement after which a block runs only on some setups."""
        if block[0] not in self._first_exits:
            exits = (index for index, each in enumerate(holder.children(block)) if self._leaves_on_some(each))
            self._first_exits[block[0]] = next(exits, len(block))
        return self._first_exits[block[0]]

    def _leaves_on_some(self, statement: Node) -> bool:
        match statement.syntax:
            case ast.If(test, body):
                return is_exit(body[-1]) and self._is_about_setup(statement.down(test))
            case ast.Try(body, handlers) if _catches(statement):
                # A handler that raises only puts the error in other words.
                ends = (body[-1], *(handler.body[-1] for handler in handlers))
                return any(is_exit(each) and not isinstance(each, ast.Raise) for each in ends)
            case ast.Assign([ast.Name("pytestmark")]):
                return "skip" in statement.text
            case ast.Expr(ast.Call(_, arguments, keywords) as call) | ast.Assign(
                _, ast.Call(_, arguments, keywords) as call
            ):
                return last_name(call) == "importorskip" and len(arguments) + len(keywords) > 1
        return False

    def _is_about_setup(self, test: Node) -> bool:
        """About a version, a platform or a flag of the module, and not about the data at hand."""
        match test.syntax:
            case ast.UnaryOp(ast.Not(), inner):
                return self._is_about_setup(test.down(inner))
            case ast.BoolOp(_, values):
                return any(map(self._is_about_setup, test.children(values)))
            case ast.Call(ast.Name(), [], []):
                return True
            case ast.Name() | ast.Attribute() | ast.Call(_, [], []) if not self._is_local(test):
                return True
        tests = self._tests
        return (
            tests.on_new_version(test) is not Test.OTHER
            or tests.is_about_versions(test)
            or bool(_PLATFORM.search(test.text))
        )

    def _is_local(self, value: Node) -> bool:
        first = next((each for each in (value, *value.find((ast.Name,))) if isinstance(each.syntax, ast.Name)), None)
        home = first and self._resolver.home(first, first.text)
        return not first or bool(home and isinstance(home.syntax, (*FUNCTIONS, ast.Lambda)))


def _catches(attempt: Node) -> bool:
    handlers = getattr(attempt.syntax, "handlers", ())
    return any(not each.type or _CATCHES.search(attempt.program.text(each.type)) for each in handlers)


def _is_never_evaluated(node: Node) -> bool:
    """A type may exist only in a library's stubs."""
    if any(isinstance(each, ast.Constant) for each in node.trail):
        return True
    is_local = isinstance(node.statement.syntax, ast.AnnAssign) and node.enclosing(*FUNCTIONS)
    return is_in_annotation(node.trail) and bool(is_local or "annotations" in node.program.top.table)

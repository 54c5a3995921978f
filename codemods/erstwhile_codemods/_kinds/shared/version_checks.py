"""Code that uses an old name on purpose."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_CATCHES_MISSING = re.compile(r"(Attribute|Import|Key|Lookup|ModuleNotFound|Name|Type)Error|\b(Base)?Exception|Warning")
_PROBES_VERSION = re.compile(
    r"(?<!con)(?<!in)version|(?<![a-z])vers?(?![a-z])|hasattr|getattr|dir\(|signature|find_spec|legacy|compat|modern|has_",
    re.IGNORECASE,
)
_ONLY_OLD_VERSIONS = re.compile(r"([\w.]*PY2|not [\w.]*PY3|[\w.]*version\w*(\[[^]]*\])? *<[^\n]*)\Z")
_LOOKS_UP_NAMES = re.compile(
    r"attr|import|patch|spec\b|has_|dir\(|vars\(|__dict__|__all__|__members__|modules|\.parameters|varnames"
)
_EXPECTS_TROUBLE = re.compile(
    r"deprecated_call\(|(?:warns|raises|assertWarns\w*|assertRaises\w*)\(\W*[\w.]*"
    r"(?:Deprecat\w*Warning|FutureWarning|AttributeError|ImportError|ModuleNotFoundError)"
)


def is_fallback(use: Node, new_word: str, is_new_name: Callable[[Site], bool]) -> bool:
    """Whether a use sits in a `try`, a condition or an `or` whose other branch has the new name.

    A choice that rests on a function's data, or on an error that no missing name raises, says nothing of versions.
    There the other branch must be the same code with the new name: else the old name would go unreported, and break.
    """
    if _is_polyfill(use, new_word):
        return True
    for choice, other in _other_branches(use):
        for site in use.program.sites(new_word, within=other):
            if _may_be_a_name(site, use) and is_new_name(site):
                if _may_choose_by_version(choice, use) or _context(site, choice) == _context(use, choice):
                    return True
    return False


def is_expected_to_warn(use: Node) -> bool:
    """Whether a test expects this very use to warn or to fail."""
    block = use.enclosing(ast.With)
    if not block or not isinstance(block.syntax, ast.With) or len(block.syntax.body) > 1:
        return False
    return any(_EXPECTS_TROUBLE.search(use.program.text(item.context_expr)) for item in block.syntax.items)


def _is_polyfill(use: Node, new_word: str) -> bool:
    """`if PY2: new = library.old` supplies the new name where it is missing."""
    match use.trail[-3:]:
        case (ast.If(test, body), ast.Assign([target], value) as statement, _) if statement in body:
            is_supplied = value is use.syntax and last_word(target) == new_word
            return is_supplied and bool(_ONLY_OLD_VERSIONS.match(use.program.text(test)))
    return False


def _may_be_a_name(site: Site, use: Node) -> bool:
    """The string in `row.get("area") or library.calc_area()` is mere data."""
    if site.string != site.word or isinstance(use.syntax, ast.Constant):
        return True
    return isinstance(site.parent, ast.Call | ast.Compare | ast.Subscript) and bool(
        _LOOKS_UP_NAMES.search(site.up().text)
    )


def _other_branches(use: Node) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each choice that the use is part of, with each node of its other branches."""
    for child, parent in pairwise(syntax for syntax in use.trail[::-1] if not isinstance(syntax, ast.match_case)):
        branches = _branches(parent)
        if any(child in branch for branch in branches):
            yield from ((parent, syntax) for branch in branches if child not in branch for syntax in branch)
            yield from ((parent, probe) for probe in _probes(parent))
        elif any(probe in use.trail for probe in _probes(parent)):
            yield from ((parent, syntax) for branch in branches for syntax in branch)
        if isinstance(child, ast.stmt):
            yield from _implied_branches(child, parent, use)
        if isinstance(parent, FUNCTIONS) and not _is_alternative(use, parent):
            return


def _may_choose_by_version(choice: ast.AST, use: Node) -> bool:
    if isinstance(choice, ast.Try | ast.TryStar):
        return any(not it.type or _CATCHES_MISSING.search(use.program.text(it.type)) for it in choice.handlers)
    test = getattr(choice, "test", None) or getattr(choice, "subject", None)
    if not test or _PROBES_VERSION.search(use.program.text(test)):
        return True
    functions = [scope for scope in enclosing_scopes(use.trail) if isinstance(scope[-1], FUNCTIONS)]
    names = {syntax.id for syntax in ast.walk(test) if isinstance(syntax, ast.Name)}
    return all(names.isdisjoint(use.program.bindings(scope)) for scope in functions)


def _context(node: Node, choice: ast.AST) -> tuple[bytes, bytes]:
    """The text around a node, within its statement or its side of the choice."""
    statement = node.enclosing(ast.stmt) or node
    is_inline = isinstance(choice, ast.expr) and choice in node.trail[:-1]
    start, end = node.program.span(node.trail[node.trail.index(choice) + 1] if is_inline else statement.syntax)
    return node.program.code[start : node.span[0]], node.program.code[node.span[1] : end]


def _branches(syntax: ast.AST) -> Sequence[Sequence[ast.AST]]:
    match syntax:
        case ast.Try(body, handlers, orelse) | ast.TryStar(body, handlers, orelse):
            return [[*body, *orelse], *([handler] for handler in handlers)]
        case ast.If(_, body, orelse):
            return [body, orelse]
        case ast.IfExp(_, first, second):
            return [[first], [second]]
        case ast.BoolOp(ast.Or(), values):
            return [[value] for value in values]
        case ast.Match(cases=cases):
            return [[case.pattern, *case.body] for case in cases]
        case ast.Call(function, [_, name, default]) if last_word(function) == "getattr":
            return [[name], [default]]
    return []


def _probes(syntax: ast.AST) -> list[ast.AST]:
    """The strings in a condition, as in `hasattr(library, "name")`."""
    test = syntax.test if isinstance(syntax, ast.If | ast.IfExp) else None
    strings = (part for part in (ast.walk(test) if test else ()) if isinstance(part, ast.Constant))
    return [string for string in strings if isinstance(string.value, str)]


def _implied_branches(statement: ast.stmt, parent: ast.AST, use: Node) -> Iterator[tuple[ast.AST, ast.AST]]:
    """What follows an `if` or a `try` that leaves early is its other branch."""
    block: list[ast.stmt] = next(
        (b for field in ("body", "orelse") if statement in (b := getattr(parent, field, []))), []
    )
    if not block:
        return
    index = block.index(statement)
    if index and _leaves_early(before := block[index - 1]):
        yield from ((before, syntax) for syntax in (*getattr(before, "body", ()), *_probes(before)))
    if _leaves_early(statement) and any(
        syntax in use.trail for syntax in (*getattr(statement, "body", ()), *_probes(statement))
    ):
        yield from ((statement, syntax) for syntax in block[index + 1 : index + 2])


def _leaves_early(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.With):
        return isinstance(statement.body[-1], _EXITS) and "suppress" in ast.unparse(statement.items[0])
    return isinstance(statement, ast.If | ast.Try) and isinstance(statement.body[-1], _EXITS)


def _is_alternative(use: Node, function: ast.AST) -> bool:
    """A function is one side of a fallback if it is defined right in a branch."""
    return isinstance(use.trail[use.trail.index(function) - 1], ast.If | ast.Try | ast.ExceptHandler)

"""What every kind is given to look at one file."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.sketch import Sketch
from ..._rules.rulebook import Route
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.source import Source
from ..._uses import Obstacle, Proposal, Splice, Use
from .version_checks import is_expected_to_warn, is_fallback


@dataclass(frozen=True, slots=True)
class Scan:
    model: Model
    source: Source
    sketch: Sketch
    claims: dict[tuple[ast.AST, str], str] = field(default_factory=dict)  # the names that edits will bind, by scope
    local_names: dict[tuple[ast.AST, str], object] = field(default_factory=dict)  # what `local_names` has worked out

    def is_path_fallback(self, use: Node, new_path: str) -> bool:
        """Whether the other branch of a choice has this very path, in code or in a string."""
        return is_fallback(use, dotted.last(new_path), lambda site: self._spells(site, new_path))

    def _spells(self, site: Site, path: str) -> bool:
        resolver = self.model.resolver
        match site.syntax:
            case ast.Name() if path.startswith("builtins.") and not isinstance(site.parent, ast.Assign | ast.IfExp):
                return False  # any code may call `float`
            case ast.Name() | ast.Attribute():
                return path in paths(resolver.meanings(site))
            case ast.alias(name) if isinstance(site.parent, ast.Import):
                return dotted.is_within(name, path)
            case ast.alias(name) if isinstance(statement := site.parent, ast.ImportFrom):
                module = resolver.module(statement.module or "", site.program.path, statement.level)
                return path in paths(resolver.follow(frozenset({module}), [name]))
            case ast.ImportFrom(module, level=level):
                found = paths(frozenset({resolver.module(module or "", site.program.path, level)}))
                return any(dotted.is_within(each, path) for each in found)
        return site.string == site.word or dotted.is_within(site.string or "", path)


def is_word_fallback(use: Node, new_word: str, is_counterpart: Callable[[Site], bool]) -> bool:
    """For a member or a keyword: the other branch has its counterpart, or the new word as a string."""
    return is_fallback(use, new_word, lambda site: site.string == new_word or is_counterpart(site))


def use_at(site: Site, route: Route, outcome: Proposal | Obstacle = ()) -> Use:
    use = Use(site.program.key, site.start, site.end, route)
    if isinstance(outcome, Obstacle):
        return replace(use, obstacle=outcome)
    if is_expected_to_warn(site):
        return replace(use, obstacle=Obstacle(Code.NO_REWRITE, "a test expects this to warn or to fail"))
    return replace(use, edits=outcome)


def respelt(site: Site, word: str) -> Splice:
    return Splice(site.program.key, site.start, site.end, (word,))


def replaced(node: Node, text: str) -> Splice:
    return Splice(node.program.key, *node.span, (text,))


def respelt_string(site: Site, text: str) -> Proposal | Obstacle:
    """Replaces the whole content of the string that a word stands in."""
    assert isinstance(site.syntax, ast.Constant)
    start = site.program.content_start(site.syntax)
    if start is None or not text.isprintable() or set(text) & set("\\'\"{}"):
        return Obstacle(Code.NO_REWRITE, "the string is written in pieces, or needs escapes")
    return (Splice(site.program.key, start, start + len(str(site.syntax.value).encode()), (text,)),)

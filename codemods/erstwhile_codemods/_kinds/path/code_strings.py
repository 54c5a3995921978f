"""Old paths in strings that may be run as code, or that are put together from pieces."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from textwrap import dedent

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rule import Rule
from ..._semantics.imports import clauses_of
from ..._semantics.meanings import NOTHING, External, Meanings, OwnModule, externals, paths
from ..._semantics.program import Node, Program, Site
from ..._source.document import Document
from ..._source.syntax.parse import binds
from ..._uses import Cleared, Obstacle, Outcome, Use
from ..._words import occurrences
from ..shared.scan import Scan, suspicion, use_at
from .old_paths import old_path, route_of


def in_code(scan: Scan, site: Site, text: str) -> Outcome:
    """A string that parses may be run: by `exec`, `timeit` or another process. One that does not is prose."""
    if command := re.search(rf"(?<!\S)-m +((?:\w+\.)*{site.word})\b", text):
        if not isinstance(scan.model.resolver.module(command[1], site.program.path), OwnModule):
            module = External(command[1], dotted.depth(command[1]))
            return as_data(scan, site, frozenset({module}), "the command runs it as a module")
    if f".{site.word}" not in text and "import" not in text and not scan.model.lookups.is_evaluated(site):
        return Cleared("the string names no old path")
    model, document = scan.model, Document(site.program.path.with_suffix(".py"), dedent(text).encode(errors="replace"))
    inner = scan.once(site.syntax, lambda: Program(document, shortcuts=False) if binds(document.data) else None)
    if not inner:
        return Cleared("it stands in prose")
    meanings, start = NOTHING, site.program.span(site.syntax)[0]
    # The word may stand there several times, and only this one is in question.
    earlier = len(list(occurrences(site.program.code, site.word.encode(), start, site.start)))
    starts = list(occurrences(inner.code, site.word.encode()))
    is_whole = site.string == text and len(starts) == len(site.program.sites(site.word, site.syntax))
    for each in (each for each in inner.sites(site.word) if not is_whole or each.start == starts[earlier]):
        if isinstance(each.syntax, ast.alias | ast.ImportFrom):
            clauses = (clause for clause in clauses_of(each.statement.syntax) if not clause.module.startswith("."))
            named = (dotted.join(clause.module, clause.name.strip("*")) for clause in clauses)
            meanings |= {External(path, dotted.depth(path)) for path in named if site.word in path.split(".")}
        elif isinstance(each.syntax, ast.Attribute) and (chain := dotted.of_node(each.syntax)):
            first, *rest = chain.split(".")
            roots = model.resolver.named(each, first) | model.resolver.named(site, first) | {External(first, 1)}
            meanings |= model.resolver.follow(roots, rest)
        elif isinstance(each.syntax, ast.Name) and model.lookups.is_evaluated(site):
            meanings |= model.resolver.named(site, site.word)
    return as_data(scan, site, meanings, "the string may be run as code")


def in_own_namespace(scan: Scan, site: Site, rules: Sequence[Rule]) -> Use | None:
    """Code that is run with names of its own may have a module that the project passes on, under any name."""
    call = site.parent
    if not isinstance(call, ast.Call) or not (call.args[1:] or any(each.arg == "globals" for each in call.keywords)):
        return None
    for rule in (rule for rule in rules if "." in rule.entry.old and not rule.entry.ambiguous):
        route = route_of(scan.model, rule)
        if route and not route.keeps_function and scan.model.escapes.of_module(dotted.parent(rule.entry.old)).passed:
            return suspicion(site, route, Code.PASSED_AS_DATA, "the string is run as code, and may be given the module")
    return None


def assembled_text(scan: Scan, site: Site) -> tuple[Node, str] | None:
    """For a word in a piece of a string: the whole, and its text as far as constants tell, with `?` for the rest."""
    is_piece = isinstance(site.syntax, ast.Constant) and isinstance(site.parent, ast.JoinedStr | ast.BinOp)
    if not is_piece and not isinstance(site.syntax, ast.JoinedStr):
        return None
    whole: Node = site
    while isinstance(whole.parent, ast.JoinedStr | ast.BinOp):
        whole = whole.up()
    return whole, scan.once((_folded, whole.syntax), lambda: _folded(scan, whole))


def in_assembled(scan: Scan, site: Site, whole: Node, text: str) -> Outcome:
    """`patch(f"{MODULE}.library.old")`, or code with fields in it."""
    words, lookups = text.split("."), scan.model.lookups
    if not lookups.is_patched(whole) and not lookups.is_imported(whole):
        return in_code(scan, site, text.replace("?", "_"))
    if "?" in words[: words.index(site.word) if site.word in words else 0]:
        words = words[len(words) - words[::-1].index("?") :]
    if site.word not in words or not words[0].isidentifier():
        return Cleared("it is part of a name that is built at run time")
    first, *rest = words[: words.index(site.word) + 1]
    root = scan.model.resolver.module(first, site.program.path)
    meanings = scan.model.resolver.follow(
        frozenset({root._replace(spelt=1) if isinstance(root, External) else root}), rest
    )
    return as_data(scan, site, meanings, "the path is put together from pieces")


def _folded(scan: Scan, piece: Node) -> str:
    match piece.syntax:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(values):
            return "".join(_folded(scan, piece.down(value)) for value in values)
        case ast.FormattedValue(value):
            return _folded(scan, piece.down(value))
        case ast.BinOp(left, ast.Add(), right):
            return _folded(scan, piece.down(left)) + _folded(scan, piece.down(right))
        case ast.BinOp(left, ast.Mod()):
            return re.sub(r"%[drs]", "?", _folded(scan, piece.down(left)))
        case ast.Attribute(module, "__name__"):
            return min(paths(scan.model.resolver.meanings(piece.down(module))), default="?")
        case ast.Name(name):
            given = [binding.value for _, binding in scan.model.resolver.lookup(piece, name).bindings]
            return next((str(each.value) for each in given if isinstance(each, ast.Constant)), "?")
    return "?"


def as_data(scan: Scan, site: Site, meanings: Meanings, reason: str) -> Outcome:
    for meaning in externals(meanings):
        if old := old_path(scan.model, frozenset({meaning})):
            return use_at(site, old.route, Obstacle(Code.PASSED_AS_DATA, reason))
    return Cleared("the string names no old path")

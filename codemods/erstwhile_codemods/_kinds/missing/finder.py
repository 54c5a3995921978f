"""Finds the imports and dotted names that lead to nothing."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from erstwhile._entry import MISSING, Entry

from ... import _dotted as dotted
from ..._errors import FileError
from ..._findings import Code
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.absence import Absence, Gap
from ..._semantics.bindings import IMPORTS
from ..._semantics.dotted_names import dotted_names
from ..._semantics.imports import clauses_of
from ..._semantics.meanings import External, only
from ..._semantics.model import Model
from ..._semantics.presence import Presence
from ..._semantics.program import Node, Site
from ..._semantics.source import Source
from ..._source.document import Document
from ..._source.edits import UnitKind
from ..._uses import Obstacle, Use
from ..shared.scan import use_at
from ..shared.suppressions import Suppressions
from .guards import Guards

Names = Collection[tuple[str, str]]  # as `dotted_names` gives them


class MissingNames:
    def __init__(self, model: Model) -> None:
        self._model, self._presence = model, Presence(model)
        self._absence = model.once(Absence, partial(Absence, model))
        self._words: dict[Path, set[str]] = {}

    def names_in(self, document: Document) -> Names:
        """What a file may take from libraries. Stubs and examples may use what does not exist at run time."""
        is_run = document.kind in (UnitKind.MODULE, UnitKind.NOTEBOOK) and document.path.suffix != ".pyi"
        is_wanted = is_run and self._model.job.reports_missing
        return dotted_names(document.searchable, self._presence.is_library) if is_wanted else ()

    def suspects(self, path: Path, names: Names) -> bool:
        """Whether some of those seem to be missing, so that the file is worth parsing."""
        if words := {gap.word for name, module in names if (gap := self._gap(name, module))}:
            self._words[path] = words
        return bool(words)

    def uses(self, source: Source, others: Sequence[Use]) -> list[Use]:
        """`others` are the file's uses of old names, which know better."""
        try:
            found = [use for word in sorted(self._words.get(source.path, ())) for use in self._uses_of(source, word)]
        except FileError:
            return []  # it fails before it gets to any name
        shown = (use for use in others if not (use.unit or (use.route.is_removal and use.route.last.is_held_back)))
        told = {_whole(source.main.at(use.start)) for use in shown} if found else set()
        return [use for use in found if _whole(source.main.at(use.start)) not in told]

    def _uses_of(self, source: Source, word: str) -> Iterator[Use]:
        sites = source.main.sites(word)
        gaps = [(site, gap) for site in sites if (gap := self._gap_at(site))]
        if not gaps:
            return
        guards = Guards(self._model, _route(gaps[0][1]), self._fails)
        guarded = {site.start for site, _ in gaps if guards.is_guarded(site)}
        # Code that has once asked for a name may have kept the answer anywhere.
        was_tried = any(
            site.string == word and isinstance(site.parent, ast.Call | ast.Compare) for site in sites
        ) or any(site.start in guarded and site.enclosing(ast.Try, *IMPORTS) for site, _ in gaps)
        suppressions = Suppressions(source.main)
        for site, gap in gaps:
            is_certain = isinstance(site.statement.syntax, IMPORTS) and len(site.statement.trail) == 2
            if site.start not in guarded and (is_certain or not was_tried) and not self._absence.is_filled(gap):
                use = use_at(site, _route(gap), Obstacle(Code.MISSING_NAME, self._reason(gap)))
                yield replace(use, suppressed=suppressions.at(site.start))

    def _gap_at(self, site: Site) -> Gap | None:
        match site.parent, site.syntax:
            case _, ast.Attribute(ctx=ast.Load()):
                meaning = only(self._model.resolver.meanings(site))
                if isinstance(meaning, External) and (
                    self._moved(meaning.path) or not self._has_rule(_extended(site, meaning.path))
                ):
                    gap = self._gap(meaning.path, "")
                    return gap if gap and gap.path == meaning.path else None
            case ast.Import(), ast.alias(module) if site.start < site.span[0] + len(module.encode()):
                gap = self._import_gap(site, module, "")
                return gap if gap and gap.word == site.word else None
            case ast.ImportFrom(str(module), level=0), ast.alias(name) if site.start == site.span[0]:
                gap = self._import_gap(site, module, name)
                return gap if gap and gap.path == f"{module}.{name}" else None
            case _, ast.ImportFrom(str(module), aliases, level=0):
                gaps = filter(None, (self._import_gap(site, module, alias.name) for alias in aliases))
                return next((gap for gap in gaps if gap.word == site.word and dotted.is_within(module, gap.path)), None)
        return None

    def _import_gap(self, at: Node, module: str, name: str) -> Gap | None:
        path = dotted.join(module, name.strip("*"))
        if module.startswith(".") or self._model.resolver.module(module, at.program.path) != External(module):
            return None
        return self._gap(path, module)

    def _gap(self, path: str, imported: str) -> Gap | None:
        presence = self._presence
        if not (presence.is_library(dotted.top(path)) and presence.may_lack(path, imported)):
            return None
        if new := self._moved(path):
            gap = None if self._model.libraries.route(new) else self._absence.gap_after_move(new)
            return gap and replace(gap, path=path)
        return None if self._has_rule(path) else self._absence.gap_in(path, imported)

    def _moved(self, path: str) -> str:
        """Where a name would be, if no rule speaks of it but its module has moved. It may not have come along."""
        route = self._model.libraries.route(path)
        is_inside = route and route.is_module and route.last.gone and route.old == dotted.parent(path) != route.new
        return route.applied_to(path) if route and is_inside else ""

    def _fails(self, statement: Node) -> bool:
        return any(self._import_gap(statement, each.module, each.name) for each in clauses_of(statement.syntax))

    def _has_rule(self, path: str) -> bool:
        libraries = self._model.libraries
        route = libraries.route(path)
        is_about_module = route and route.old != path and route.last.is_held_back  # the name may be gone all the same
        return bool((route and not is_about_module) or libraries.lost_reexport(path))

    def _reason(self, gap: Gap) -> str:
        import difflib

        names = self._presence.modules_in(gap.module) | self._absence.names_in(gap.module)
        public = [name for name in sorted(names) if gap.word[0] == "_" or name[:1] != "_"]
        close = difflib.get_close_matches(gap.word, public, 1, 0.75)
        return f"`{gap.module}` has no `{gap.word}`" + "".join(f", but has `{name}`" for name in close)


def _route(gap: Gap) -> Route:
    entry = Entry(MISSING, gap.path, since="", package=dotted.top(gap.path))
    return Route(gap.path, gap.path, (Rule(entry, gone=True),))


def _whole(node: Node) -> Node:
    """The whole dotted name that a node is part of. A module in an import is its statement's."""
    while isinstance(node.syntax, ast.Name | ast.Attribute) and isinstance(node.parent, ast.Attribute):
        node = node.up()
    return node


def _extended(site: Site, path: str) -> str:
    return path + dotted.of_node(_whole(site).syntax)[len(dotted.of_node(site.syntax)) :]

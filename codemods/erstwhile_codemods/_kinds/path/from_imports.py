"""`from library import old`, with the references to the name that it binds."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ... import _dotted as dotted
from ..._findings import Code
from ..._semantics.absence import Absence
from ..._semantics.bindings import local_name
from ..._semantics.imports import Imported
from ..._semantics.meanings import Definition, External, Meaning, externals, paths
from ..._semantics.program import Node, Site
from ..._uses import Cleared, ImportEdit, Obstacle, Outcome, Proposal, Use
from ..._words import split_words
from ..shared.positions import Sameness, sameness_of
from ..shared.scan import Scan, respelt, use_at, without_edits
from ..shared.templates import calls_elsewhere, moved_arguments, template_use
from .imports import unneeded_import
from .local_names import LocalName, is_librarys_old_name, local_name_of
from .old_paths import OldPath, lost_path, nesting_clash, old_path
from .results import with_results


def outcomes(scan: Scan, site: Site, clause: type[Clause]) -> Iterator[Outcome]:
    """`site` is a word of the module, which may concern every clause, or the name in one clause."""
    statement = site.enclosing(ast.ImportFrom)
    assert statement and isinstance(statement.syntax, ast.ImportFrom)
    syntax = statement.syntax
    resolver = scan.model.resolver
    module = resolver.module(syntax.module or "", site.program.path, syntax.level)
    written = External(module.path, dotted.depth(syntax.module or "")) if isinstance(module, External) else module
    yield Cleared("no old path ends at this word")
    for index, alias in enumerate(syntax.names):
        is_star = alias.name == "*"
        if site.syntax is not syntax and (site.syntax is not alias or site.start != site.span[0]):
            continue
        meanings = resolver.follow(frozenset({written}), [] if is_star else [alias.name])
        if (
            site.syntax is alias
            and alias.asname
            and any(map(scan.model.libraries.signature_route, externals(meanings)))
        ):
            yield from filter(None, (moved_arguments(scan, user) for user in scan.source.sites(alias.asname)))
            yield from calls_elsewhere(scan, site, alias.asname)
        old = old_path(scan.model, meanings) or (None if is_star else lost_path(scan.model, meanings))
        if not old or (site.syntax is alias) != (old.following == 0 and not is_star):
            continue
        if site.syntax is alias or _ends_old_module(site, syntax.module or "", old.route.old):
            yield from clause(scan, site, statement.down(alias), index, module, old).outcomes()


def _ends_old_module(site: Site, module: str, old: str) -> bool:
    """In `scipy.stats.stats`, only the second of the two words does."""
    count = min(each.split(".").count(site.word) for each in (module, old))
    before = split_words(site.program.code[site.span[0] : site.end])
    return site.word == dotted.last(old) and before.count(site.word.encode()) == count


class Clause:
    def __init__(self, scan: Scan, site: Site, node: Node, index: int, module: Meaning, old: OldPath) -> None:
        assert isinstance(node.syntax, ast.alias) and isinstance(node.parent, ast.ImportFrom)
        self.scan, self.site, self.node, self.index, self.module, self.old = scan, site, node, index, module, old
        self.alias, self.statement, self.route = node.syntax, node.parent, old.route
        self.name = local_name(self.alias)
        written = [*(self.statement.module or "").split("."), *([] if self.name == "*" else [self.alias.name])]
        self.target = dotted.join(self.route.new, *written[len(written) - old.following :])

    def outcomes(self) -> Iterator[Outcome]:
        if isinstance(meant := self.scan.positions.weigh(self.node, self.route), Cleared):
            yield meant
        elif self._is_kept_by_library():
            yield Cleared("the library keeps the old name by hand, and passes it on here")
        elif obstacle := self.old.doubt or (None if self.old.following else nesting_clash(self.site, self.route)):
            yield use_at(self.site, self.route, obstacle)
        elif self.route.is_template and not self.route.last.hold:
            yield from self._template_uses()
        elif unneeded := self._unneeded():
            yield unneeded
        elif not self.route.is_plain:
            yield without_edits(self.site, self.route)
        elif self._stayed_behind():
            reason = f"`{self.route.new}` has no `{self.alias.name}`"
            yield Use(self.node.program.key, *self.node.span, self.route, obstacle=Obstacle(Code.NO_REWRITE, reason))
        elif self.name == "*":
            yield use_at(self.site, self.route, self._becomes(Imported(self._in_style(self.target), "*")))
        else:
            yield self._weighed_use()

    def _stayed_behind(self) -> bool:
        """Whether the module has moved without this name."""
        if not self.route.is_module or self.old.following != 1:
            return False
        absence = self.scan.model.once(Absence, partial(Absence, self.scan.model))
        return self.scan.model.libraries.has(self.target) is False and bool(absence.gap_after_move(self.target))

    def _unneeded(self) -> Use | None:
        is_holder = self.route.is_removal or (self.route.is_module and self.route.last.entry.unsafe)
        if not is_holder or self.name == "*":
            return None
        return unneeded_import(self.scan, self.site, self.route, self.node, self._becomes())

    def _weighed_use(self) -> Use:
        entry = self.route.last.entry
        if sameness_of(self.scan.model, self.route) is not Sameness.TWO_OBJECTS and not (entry.lacks or entry.result):
            return self._plain_use()
        if (obstacle := self._unsafe_reference()) and obstacle.code is not Code.BEHAVES_DIFFERENTLY:
            return use_at(self.site, self.route, obstacle)
        use = with_results(self.scan, self._plain_use(), self.local_name().references)
        return replace(use, obstacle=use.obstacle or obstacle)

    def _plain_use(self) -> Use:
        imported, path, rest = self._new_import()
        keeps_name = not rest and dotted.top(self.target) != "builtins"
        if keeps_name and (self.alias.asname or imported.local == self.name or self.keeps_module_name()):
            if self.alias.asname != self.alias.name or not is_librarys_old_name(self.scan, self.node, self.name):
                becomes = self._becomes(self._under_old_name(imported), *self._submodules())
                return use_at(self.site, self.route, becomes)
        local = self.local_name()
        edits = None if local.must_stay else self._respelling(local, imported, path, rest)
        outcome = edits or self.keeping(local, imported, path, rest)
        return replace(
            use_at(self.site, self.route, outcome), ties=frozenset({local.tie}), anchors=frozenset({local.tie})
        )

    def _submodules(self) -> list[Imported]:
        """Those that the file reaches as attributes, where the new package does not import them itself."""
        libraries = self.scan.model.libraries
        if not self.route.is_module or self.name != self.target:
            return []
        holders = (user.parent for user in self.local_name().references)
        used = sorted({f"{self.target}.{each.attr}" for each in holders if isinstance(each, ast.Attribute)})
        return [Imported(it) for it in used if libraries.is_module(it) and not libraries.comes_with(self.target, it)]

    def _is_kept_by_library(self) -> bool:
        if self.route.first.has_shim or not is_librarys_old_name(self.scan, self.node, self.name):
            return False
        return len(self.node.trail) == 3 and isinstance(self.scan.model.libraries.origin(self.route.old), Definition)

    def local_name(self) -> LocalName:
        return local_name_of(self.scan, self.node, self.name, self.route)

    def _unsafe_reference(self) -> Obstacle | None:
        """Whatever name it has here, each of its uses gets the new object."""
        local = self.local_name()
        # Once a library has dropped its old object, the code that takes it from here can have no other.
        if local.is_offered and not (self.route.last.gone and self.route.last.entry.quiet):
            return Obstacle(Code.NO_REWRITE, "other code takes it from here, and the old name was no mere alias")
        return local.obstacle

    def _new_import(self) -> tuple[Imported, str, str]:
        """The import that gives the target or the class that holds it, the path of that, and the rest."""
        model, target = self.scan.model, self.target
        if not isinstance(self.module, External):
            if paths(model.resolver.follow(frozenset({self.module}), [dotted.last(target)])) == {target}:
                return Imported(self._written_module(), dotted.last(target)), target, ""
        elif dotted.parent(target) == model.libraries.newest(self.module.path):
            return Imported(self._in_style(dotted.parent(target)), dotted.last(target)), target, ""
        module = model.libraries.module_part(target)
        if module == target:
            package = dotted.parent(target)
            return Imported(self._in_style(package), dotted.last(target)) if package else Imported(target), target, ""
        head, _, rest = dotted.below(target, module).partition(".")
        return Imported(self._in_style(module), head), f"{module}.{head}", rest

    def keeps_module_name(self) -> bool:
        """`cudart` says more than `runtime` does, once that has lost the package that gave it its sense."""
        moves = dotted.parent(self.route.old) != dotted.parent(self.target)
        return moves and self.route.is_module

    def _respelling(self, local: LocalName, imported: Imported, path: str, rest: str) -> Proposal | None:
        if imported.module == "builtins":
            spellings = [self.scan.speller.spell(user, self.target) for user in local.references]
            if any(isinstance(spelling, Obstacle) or spelling.imports for spelling in spellings):
                return None
            becomes = self._becomes()
        elif self.scan.speller.claim(self.node.program, local.scope, imported.local, path, local.references):
            is_reexport = self.alias.asname == self.alias.name
            becomes = self._becomes(imported._replace(alias=imported.local) if is_reexport else imported)
        else:
            return self._spelt_anew(local) if rest and local.first is self.alias else None
        text = dotted.join(imported.local, rest)
        users = local.references if local.first is self.alias and text != self.name else ()
        return (*becomes, *(respelt(user, text) for user in users))

    def _spelt_anew(self, local: LocalName) -> Proposal | None:
        """The name of what holds the target is taken, so each reference finds its own way there."""
        edits = list(self._becomes())
        for user in local.references:
            if isinstance(spelling := self.scan.speller.spell(user, self.target, self.name), Obstacle):
                return None
            edits += [respelt(user, spelling.text), *spelling.imports]
        return tuple(dict.fromkeys(edits))

    def keeping(self, local: LocalName, imported: Imported, path: str, rest: str) -> Proposal | Obstacle:
        """The import, where the old name has to stay bound."""
        if not rest:
            return self._becomes(self._under_old_name(imported))
        if self.scan.speller.claim(self.node.program, local.scope, imported.local, path, [self.node]):
            return self._becomes(imported, f"{self.name} = {imported.local}.{rest}")
        return Obstacle(Code.CLASH, f"`{imported.local}` means something else here")

    def _template_uses(self) -> Iterator[Use]:
        local = self.local_name()
        users = local.references if local.first is self.alias else ()
        found = [template_use(self.scan, user, self.route, self.name) for user in users]
        obstacle = Obstacle(Code.NO_REWRITE, f"`{self.name}` must stay bound here, and its replacement is no name")
        use = use_at(self.site, self.route, self._becomes())
        if local.must_stay and self._is_only_listed(local):
            reason = f"code that lists this module's names no longer finds `{self.name}`"
            use = replace(use, obstacle=Obstacle(Code.BEHAVES_DIFFERENTLY, reason))
        elif local.must_stay:
            use = use_at(self.site, self.route, obstacle)
        tie = frozenset({local.tie})
        yield replace(use, ties=tie, anchors=tie)
        for user, each in zip(users, found, strict=True):
            yield from [replace(with_results(self.scan, each, [user]), ties=tie)] if isinstance(each, Use) else ()

    def _is_only_listed(self, local: LocalName) -> bool:
        """The import fails as it is, and no other file spells the name, though one may take all that is here."""
        is_own = all(path == self.node.program.path for path in self.scan.model.index.files_with(self.name))
        return self.route.last.gone and bool(local.references) and is_own and not local.is_pinned

    def _under_old_name(self, imported: Imported) -> Imported:
        return imported._replace(alias=self.name) if self.alias.asname or imported.local != self.name else imported

    def _becomes(self, *parts: Imported | str) -> Proposal:
        return (ImportEdit(self.node.program.key, self.node.up().span[0], self.index, parts),)

    def _written_module(self) -> str:
        return "." * self.statement.level + (self.statement.module or "")

    def _in_style(self, module: str) -> str:
        """A relative import stays relative, as long as the module is in the same top-level package."""
        if not self.statement.level or not isinstance(self.module, External):
            return module
        package = dotted.prefixes(self.module.path)[dotted.depth(self.statement.module or "")]
        for extra, base in enumerate(dotted.prefixes(package)):
            if dotted.is_within(module, base):
                return "." * (self.statement.level + extra) + dotted.below(module, base)
        return module

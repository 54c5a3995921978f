"""How to refer to a dotted path at one place, with the imports that it takes."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import _dotted as dotted
from .._findings import Code
from .._prefilter.positions import may_be_code
from .._semantics.bindings import FUNCTIONS, IMPORTS, Binding
from .._semantics.descent import Trail, block_of
from .._semantics.imports import Imported
from .._semantics.meanings import External, Meanings, only
from .._semantics.model import Model
from .._semantics.program import Node, Program
from .._semantics.scopes import enclosing_scopes, visible_scopes
from .._semantics.source import Source
from .._uses import ImportEdit, Obstacle


@dataclass(frozen=True, slots=True)
class Spelling:
    text: str
    imports: tuple[ImportEdit, ...] = ()


@dataclass(frozen=True, slots=True)
class _Anchor:
    statement: Trail
    before: bool = False


class Speller:
    """Serves one file, and remembers the names that its edits will bind."""

    def __init__(self, model: Model, source: Source) -> None:
        self._resolver, self._libraries, self._source = model.resolver, model.libraries, source
        self._offers = model.offers
        self._claimed: dict[str, str] = {}
        self._fits: dict[tuple[ast.AST, str, str], bool] = {}
        self._aliases: dict[ast.AST, dict[str, set[str]]] = {}
        self._imports_above: dict[Program, list[ast.stmt | None]] = {}

    def spell(self, at: Node, path: str, origin: str = "", *, as_name: bool = False) -> Spelling | Obstacle:
        """`origin` is the name through which the old code got here: a new import goes beside its import.

        `as_name` prefers `from module import name`, for code that was written that way.
        """
        if dotted.top(path) == "builtins" and self._is_builtin(at, bare := dotted.below(path, "builtins")):
            return Spelling(bare)
        module = self._libraries.module_part(path)
        known = sorted(self._names_for(at, path, origin), key=lambda pair: (-len(pair[1]), pair[0] != origin))
        for name, prefix in known:
            if dotted.is_within(prefix, module) or self._libraries.comes_with(prefix, module):
                return Spelling(name + path[len(prefix) :])
        head = dotted.top(dotted.below(path, module))
        choices = [(Imported(module), dotted.top(module), path)]
        if head:
            is_preferred = as_name and not hasattr(builtins, head)  # `open` would hide the builtin from later code
            choices.insert(not is_preferred, (Imported(module, head), f"{module}.{head}", dotted.below(path, module)))
        if head and path != f"{module}.{head}":  # as for `timezone.utc`, beside another `datetime` and `timezone`
            alias = f"{dotted.last(module)}_{head}"
            text = dotted.join(alias, dotted.below(path, f"{module}.{head}"))
            choices.append((Imported(module, head, alias), f"{module}.{head}", text))
        for imported, bound_path, text in choices:
            anchors = self._anchors(at, imported.local if (imported.local, bound_path) in known else origin)
            scopes = (enclosing_scopes(anchor.statement)[0] for anchor in anchors)
            if all(self.claim(at.program, scope, imported.local, bound_path, [at]) for scope in scopes):
                places = ((at.program.span(anchor.statement[-1])[0], anchor.before) for anchor in anchors)
                edits = (ImportEdit(at.program.key, start, None, (imported,), before) for start, before in places)
                return Spelling(text, tuple(edits))
        return Obstacle(Code.CLASH, f"`{choices[0][0].local}` means something else here")

    def claim(self, program: Program, scope: Trail, name: str, path: str, users: Iterable[Node]) -> bool:
        """Reserve `name` in a scope for `path`, if `users` would then get it and no other code would change meaning."""
        if self._claimed.get(name, path) != path:
            return False
        for user in users:
            lookup = self._resolver.lookup(user, name)
            if not all(self._is_only(self._resolver.of_binding(*found, name), path) for found in lookup.bindings):
                return False
            home = self._resolver.home(user, name)
            if home and not lookup.is_set and home.program is program and len(home.trail) > len(scope):
                return False  # a function's own variable hides the scope's, even above the line that binds it
        if (key := (scope[-1], name, path)) not in self._fits:
            self._fits[key] = self._changes_nothing(program, scope, name, path)
        if self._fits[key]:
            self._claimed[name] = path
        return self._fits[key]

    def _changes_nothing(self, program: Program, scope: Trail, name: str, path: str) -> bool:
        here = program.bindings(scope).get(name, [])
        if not all(self._is_only(self._resolver.of_binding(program, each, name), path) for each in here):
            return False
        if any(binding.is_deletion for binding in here):
            return False
        is_global = len(scope) == 1 and not program.key
        if is_global and not here and not all(self._is_only(it, path) for it in self._offers.namesakes(program, name)):
            return False
        if is_global and not here and program.path.stem == "__init__":
            if any(os.path.exists(program.path.with_name(each)) for each in (name, f"{name}.py")):
                return False  # the package gets its submodule under this name
        for site in self._source.sites(name, may_be_code) if is_global else program.sites(name, scope[-1], may_be_code):
            if isinstance(site.syntax, ast.Global | ast.Nonlocal) and scope[-1] in site.trail and not here:
                return False
            if isinstance(site.syntax, ast.Name) and self._sees(site, scope, name):
                # In a function, the new import would make the name local even above its line.
                if not self._is_only(self._resolver.meanings(site), path) or (len(scope) > 1 and not here):
                    return False
        return True

    def _sees(self, site: Node, scope: Trail, name: str) -> bool:
        """Whether a name would be looked up in `scope`, and not found in a scope inside it."""
        for inner in visible_scopes(site.trail):
            if inner[-1] is scope[-1]:
                return True
            if name in site.program.bindings(inner):
                is_read = isinstance(getattr(site.syntax, "ctx", None), ast.Load)
                lookup = self._resolver.lookup(site, name)
                is_own = lookup.is_bound and all(inner[-1] in binding.trail for _, binding in lookup.bindings)
                return is_read and not is_own
        return site.program.outer is not None and len(scope) == 1

    def _is_only(self, meanings: Meanings, path: str) -> bool:
        wanted = self._libraries.identity(External(path))
        return all(isinstance(each, External) and self._libraries.identity(each) == wanted for each in meanings)

    def _is_builtin(self, at: Node, path: str) -> bool:
        """The old import of the same word, as in `from numpy import float`, is about to go."""
        name = dotted.top(path)
        return name not in self._claimed and self._is_only(self._resolver.named(at, name), f"builtins.{name}")

    def _names_for(self, at: Node, path: str, origin: str) -> Iterator[tuple[str, str]]:
        """The names that surely stand for a prefix of `path` here, and will after the migration."""
        words, outer = path.split("."), at.program.outer
        scopes = [*(Node(at.program, scope) for scope in visible_scopes(at.trail)), *([outer.top] if outer else [])]
        aliases = (name for scope in scopes for word in words for name in self._aliases_in(scope).get(word, ()))
        for name in sorted({origin, *words, *aliases} - {""}):
            lookup = self._resolver.lookup(at, name)
            lasts = lookup.is_set and not any(self._may_go(binding) for _, binding in lookup.bindings[:1])
            if lookup.bindings and (lasts or name == origin):
                meaning = only(self._resolver.named(at, name))
                if isinstance(meaning, External) and dotted.is_within(path, meaning.path):
                    yield from () if self._libraries.route(meaning.path) else [(name, meaning.path)]

    def _may_go(self, binding: Binding) -> bool:
        """`import package.old` binds the package only until that module moves out of it."""
        is_plain = isinstance(binding.statement[-1], ast.Import) and not getattr(binding.syntax, "asname", None)
        route = self._libraries.route(vars(binding.syntax)["name"]) if is_plain else None
        return bool(route and dotted.top(route.new) != binding.name)

    def _aliases_in(self, scope: Node) -> dict[str, set[str]]:
        """The names that imports bind, by the last word of what they import."""
        if scope.syntax not in self._aliases:
            found = self._aliases[scope.syntax] = {}
            for name, bindings in scope.table.items():
                if isinstance(alias := bindings[0].syntax, ast.alias):
                    found.setdefault(dotted.last(alias.name), set()).add(name)
        return self._aliases[scope.syntax]

    def _anchors(self, at: Node, name: str) -> list[_Anchor]:
        """Beside each statement that may have bound `name`, so that the new import runs just when the old one did."""
        lookup = self._resolver.lookup(at, name)
        bindings = [found for found in lookup.bindings if self._resolver.of_binding(*found, name)]
        if lookup.is_set and bindings[:1] == [*lookup.bindings[:1]]:
            bindings = bindings[:1]  # it is on every way here
        if bindings and all(program is at.program and _can_take_import(binding) for program, binding in bindings):
            return [_Anchor(statement) for statement in dict.fromkeys(binding.statement for _, binding in bindings)]
        functions = [scope for scope in enclosing_scopes(at.trail) if isinstance(scope[-1], FUNCTIONS)]
        if bindings and functions:
            return [_Anchor(at.trail[: len(functions[0]) + 1], before=True)]
        earlier = self._import_above(at)
        return [_Anchor((at.trail[0], earlier))] if earlier else [_Anchor(at.trail[:2], before=True)]

    def _import_above(self, at: Node) -> ast.stmt | None:
        """The last import at the top level above a node."""
        body, index = block_of(at.trail[:2])
        if at.program not in self._imports_above:
            found = self._imports_above[at.program] = [None]
            for statement in body:
                found.append(statement if isinstance(statement, IMPORTS) else found[-1])
        earlier = self._imports_above[at.program][index]
        return earlier if earlier and at.program.lasts(earlier, at.trail) else None


def _can_take_import(binding: Binding) -> bool:
    is_simple = isinstance(binding.statement[-1], (*IMPORTS, ast.Assign, ast.AnnAssign))
    in_class = isinstance(enclosing_scopes(binding.statement)[0][-1], ast.ClassDef)
    return is_simple and not binding.remote and not in_class and not isinstance(binding.syntax, ast.arg)

"""Puts today's names in ty's copy wherever an old name no longer resolves, so that what follows from it does."""

from __future__ import annotations

import ast
import copy

from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER, Template

from ..._rules.rulebook import Route
from ..._semantics.bindings import local_name
from ..._semantics.meanings import Definition, External, only
from ..._semantics.program import Node
from ..ty.copy import UNKNOWN_NAME, TyCopy
from ..ty.workspace import Workspace


class Renames:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._model, self._rulebook = workspace, workspace.model, workspace.model.rulebook
        self._imports: dict[str, tuple[str, str, str] | None] = {}
        self._owners: dict[str, list[Definition]] = {}

    def owners(self, path: str) -> list[Definition]:
        """The class at a path, under today's name or an earlier one; several if it is defined conditionally."""
        if path not in self._owners:
            self._owners[path] = []
            for spelling in self._rulebook.earlier_paths(path):
                if found := self._import(spelling):
                    source = self._scratch(*found)
                    located = self._workspace.classes(source, len(source.code) - 1)
                    self._owners[path] += [cls for location in located if (cls := location.named_class)]
                    if self._owners[path]:
                        break
        return self._owners[path]

    def members(self, name: str) -> list[Route]:
        rules = self._rulebook.members.get(name, ())
        return [route for route in map(self._rulebook.word_route, rules) if not route.is_removal]

    def path_of(self, use: Node, text: str) -> str | None:
        """The library's path that `a.b.c` stands for at a place."""
        first, *rest = text.split(".")
        if not all(map(str.isidentifier, (first, *rest))):
            return None
        meaning = only(self._model.resolver.follow(self._model.resolver.named(use, first), rest))
        return meaning.path if isinstance(meaning, External) else None

    def mend_import(self, binding: Node, alias: ast.alias) -> None:
        """Bind the name again, just after an import that failed."""
        source, meaning = self._workspace.copy_of(binding), only(self._model.resolver.of_import(binding))
        path = meaning.path if isinstance(meaning, External) else None
        found = self._successor(path) if path else None
        if path and not found and "." in alias.name and not alias.asname and self._import(path):
            found = (path, "", "")  # `import package.gone` still binds the package
        if not found:
            return
        local = local_name(alias)
        statement = f"from {found[0]} import {found[1]}" if found[1] else f"import {found[0]}"
        source.replace(*binding.span, f"{alias.name} as _erstwhile_gone")
        deeper = f"; {local} = {local}{found[2]}" if found[2] else ""
        source.require(source.insert(binding.up().span[1], f"; {statement} as {local}{deeper}"))

    def mend_path(self, source: TyCopy, span: tuple[int, int], path: str) -> None:
        if found := self._successor(path):
            source.require(source.replace(*span, source.alias(*found[:2]) + found[2]))

    def mend_function(self, call: Node, path: str) -> None:
        if (route := self._model.libraries.route(path)) and route.is_template:
            if route.last.entry.parameters is not None:
                self._mend_call(call, route.last.entry, UNKNOWN_NAME)

    def mend_member(self, attribute: Node, syntax: ast.Attribute, route: Route) -> None:
        """For a receiver that is known to be the route's owner."""
        source, end, entry = self._workspace.copy_of(attribute), attribute.span[1], route.last.entry
        if not route.is_template:
            source.require(source.replace(end - len(syntax.attr.encode()), end, route.new))
        elif isinstance(call := attribute.parent, ast.Call) and call.func is syntax and entry.parameters is not None:
            receiver = f"_erstwhile_receiver_{end}"
            source.surround(syntax.value, f"({receiver} := (", "))", 2)
            self._mend_call(attribute.up(), entry, receiver)

    def _mend_call(self, call: Node, entry: Entry, receiver: str) -> None:
        template, source = Template.of(entry), self._workspace.copy_of(call)
        names = {**dict.fromkeys(template.parameter_names, UNKNOWN_NAME), RECEIVER: receiver}
        expression = copy.deepcopy(template.expression)
        for syntax in ast.walk(expression):
            if (
                isinstance(syntax, ast.Attribute)
                and isinstance(root := syntax.value, ast.Name)
                and root.id not in names
            ):
                root.id = source.alias(root.id)
            elif isinstance(syntax, ast.Name):
                syntax.id = names.get(syntax.id, syntax.id)
        source.require(source.surround(call.syntax, "(", f", {ast.unparse(expression)})[1]"))

    def _successor(self, path: str) -> tuple[str, str, str] | None:
        """How to import what a path has become, unless the path still resolves."""
        newer = self._model.libraries.present(path)
        return self._import(newer) if newer != path and not self._import(path) else None

    def _import(self, path: str) -> tuple[str, str, str] | None:
        """A module, a name in it and the attributes after that, which together reach `path`."""
        if path not in self._imports:
            parts = path.split(".")
            cuts = range(len(parts) - 1, 0, -1)
            ways = [(".".join(parts[:cut]), parts[cut], "".join(f".{p}" for p in parts[cut + 1 :])) for cut in cuts]
            self._imports[path] = next((way for way in ways or [(path, "", "")] if self._resolves(*way)), None)
        return self._imports[path]

    def _resolves(self, module: str, name: str, rest: str) -> bool:
        source = self._scratch(module, name, rest)
        return self._workspace.hover(source, len(source.code) - 1) not in ("Unknown", "Any", "Never")

    def _scratch(self, module: str, name: str, rest: str) -> TyCopy:
        statement = f"from {module} import {name}" if name else f"import {module}"
        return self._workspace.scratch(f"{statement} as found\nfound{rest}")

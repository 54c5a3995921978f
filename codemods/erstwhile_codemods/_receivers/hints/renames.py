"""Puts today's names in ty's copy wherever an old name no longer resolves, so that what follows from it does."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Sequence

from erstwhile._chains import Chains
from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER, Template

from ... import _dotted as dotted
from ..._rules.rule import Rule
from ..._semantics.bindings import local_name
from ..classes import Class, class_at
from ..scopes import Scopes
from ..ty.copy import UNKNOWN_NAME, Source, Spot
from ..ty.workspace import Workspace

_MOST_SPELLINGS = 50  # a module that moved into its own old name has no end of them


class Renames:
    def __init__(self, rules: Sequence[Rule], workspace: Workspace) -> None:
        self._workspace = workspace
        entries = [rule.entry for rule in rules]
        self._moves = {entry.old: entry.new for entry in entries if entry.kind in ("name", "module")}
        self._by_last_name = {
            _ends(entry.old): entry.new for entry in entries if entry.kind == "name" and entry.package != "python"
        }
        self._calls = {entry.old: entry for entry in entries if entry.kind == "call" and not entry.of}
        self._members: dict[str, list[Entry]] = {}
        for entry in entries:
            if entry.of and entry.kind in ("member", "call"):
                self._members.setdefault(entry.old, []).append(entry)
        self._member_chains = Chains(entry for entry in entries if entry.kind == "member")
        self._imports: dict[str, tuple[str, str, str] | None] = {}
        self._owners: dict[str, list[Class]] = {}

    def owners(self, path: str) -> list[Class]:
        """The class at a path, under today's name or an earlier one; several if it is defined conditionally."""
        if path not in self._owners:
            self._owners[path] = []
            for spelling in self._spellings(path):
                if found := self._import(spelling):
                    source = self._scratch(*found)
                    located = self._workspace.classes(source, len(source.code) - 1)
                    self._owners[path] += [cls for location in located if (cls := class_at(location))]
                    if self._owners[path]:
                        break
        return self._owners[path]

    def members(self, name: str) -> Sequence[Entry]:
        return self._members.get(name, ())

    def mend_import(self, binding: Spot, alias: ast.alias) -> None:
        """Bind the name again, just after an import that failed."""
        source, path = binding.source, _imported_path(binding)
        found = self._successor(path) if path else None
        if path and not found and "." in alias.name and not alias.asname and self._import(path):
            found = (path, "", "")  # `import package.gone` still binds the package
        if not found:
            return
        local = local_name(alias)
        statement = f"from {found[0]} import {found[1]}" if found[1] else f"import {found[0]}"
        source.replace(*binding.span, f"{alias.name} as _erstwhile_gone")
        deeper = f"; {local} = {local}{found[2]}" if found[2] else ""
        source.require(source.insert(binding.up.span[1], f"; {statement} as {local}{deeper}"))

    def mend_path(self, source: Source, span: tuple[int, int], path: str) -> None:
        if found := self._successor(path):
            source.require(source.replace(*span, source.alias(*found[:2]) + found[2]))

    def mend_function(self, call: Spot, path: str) -> None:
        if (entry := self._calls.get(path)) and entry.parameters is not None:
            self._mend_call(call, entry, UNKNOWN_NAME)

    def mend_member(self, attribute: Spot, syntax: ast.Attribute, entry: Entry) -> None:
        """For a receiver that is known to be the entry's owner."""
        source, end = attribute.source, attribute.span[1]
        if entry.kind == "member":
            name = self._member_chains.newest(entry).new
            source.require(source.replace(end - len(syntax.attr.encode()), end, name))
        elif isinstance(call := attribute.up.syntax, ast.Call) and call.func is syntax and entry.parameters is not None:
            receiver = f"_erstwhile_receiver_{end}"
            source.surround(syntax.value, f"({receiver} := (", "))", 2)
            self._mend_call(attribute.up, entry, receiver)

    def _mend_call(self, call: Spot, entry: Entry, receiver: str) -> None:
        template = Template.of(entry)
        names = {**dict.fromkeys(template.parameter_names, UNKNOWN_NAME), RECEIVER: receiver}
        expression = copy.deepcopy(template.expression)
        for syntax in ast.walk(expression):
            if (
                isinstance(syntax, ast.Attribute)
                and isinstance(root := syntax.value, ast.Name)
                and root.id not in names
            ):
                root.id = call.source.alias(root.id)
            elif isinstance(syntax, ast.Name):
                syntax.id = names.get(syntax.id, syntax.id)
        call.source.require(call.source.surround(call.syntax, "(", f", {ast.unparse(expression)})[1]"))

    def _successor(self, path: str) -> tuple[str, str, str] | None:
        """How to import what a path has become, unless the path still resolves."""
        newer, seen = path, set()
        while newer not in seen:
            seen.add(newer)
            newer = self._moved(newer)
            if newer != path and not self._import(path) and (found := self._import(newer)):
                return found
        return None

    def _moved(self, path: str) -> str:
        for prefix in dotted.prefixes(path):
            if prefix in self._moves:
                return self._moves[prefix] + path[len(prefix) :]
        return self._by_last_name.get(_ends(path), path)

    def _spellings(self, path: str) -> Iterator[str]:
        seen, pending = {path}, [path]
        while pending:
            yield (spelling := pending.pop(0))
            for old, new in self._moves.items():
                earlier = old + spelling[len(new) :]
                if dotted.is_within(spelling, new) and earlier not in seen and len(seen) < _MOST_SPELLINGS:
                    seen.add(earlier)
                    pending.append(earlier)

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

    def _scratch(self, module: str, name: str, rest: str) -> Source:
        statement = f"from {module} import {name}" if name else f"import {module}"
        return self._workspace.scratch(f"{statement} as found\nfound{rest}")


def _imported_path(binding: Spot) -> str | None:
    """The dotted path that an absolute import binds."""
    match binding.syntax, binding.up.syntax:
        case ast.alias(name, other), ast.Import():
            return name if other else dotted.top(name)
        case ast.alias(name), ast.ImportFrom(module, _, 0):
            return f"{module}.{name}"
    return None


def dotted_path(use: Spot, text: str, scopes: Scopes) -> str | None:
    """What `a.b.c` stands for at a place where `a` is bound by an import."""
    root, dot, rest = text.partition(".")
    if not all(map(str.isidentifier, text.split("."))):
        return None
    paths = {_imported_path(binding) for binding in scopes.of(use, root)}
    path = paths.pop() if len(paths) == 1 else None
    return path and path + dot + rest


def _ends(path: str) -> tuple[str, str]:
    return dotted.top(path), dotted.last(path)

"""Declares old functions, classes, constants and modules, wherever the shims give them."""

from __future__ import annotations

import ast
from dataclasses import replace

from erstwhile._chains import Chains
from erstwhile._entry import Entry
from erstwhile._template import Template

from ... import _dotted as dotted
from ..._semantics.annotations import last_name
from ..objects import ApiObject, Kind
from ..syntax import statements_of
from .blocks import Draft, silenced
from .functions import Functions
from .members import Members, assignment, attribute_lines
from .signatures import Parameter, Signature, Slot, notice, parameters_in, quoted
from .sources import Sources, UndeclarableError

_IMPORT_LINTS = ("F401", "I001", "PLC0414", "TC004")


class Names:
    def __init__(self, sources: Sources, functions: Functions, members: Members) -> None:
        self._sources, self._api, self._functions, self._members = sources, sources.api, functions, members
        self._chains = Chains(sources.entries)
        self._declared: dict[str, set[str]] = {}  # by module

    def declare_name(self, entry: Entry) -> None:
        old, new = dotted.last(entry.old), dotted.last(entry.new)
        parent = self._chains.module_today(dotted.parent(entry.old))
        found = self._api.find(entry.new)
        if not found and self._api.owns(entry.new):
            raise UndeclarableError(f"{entry.new} was not found")
        holder = self._api.find(parent)
        if holder and holder.kind is Kind.CLASS:
            if old not in holder.members:
                lines, value = self._reach(entry, found, self._sources.draft(holder.module))
                value = f"staticmethod({value})" if found and found.kind is Kind.FUNCTION else value
                self._sources.draft(holder.module).at_end().checked += lines
                self._members.add(holder, [silenced(f"{old} = {value}", ruff=["F821", "N815"])])
            return
        holders = [each.path for each in self._sources.modules() if found and self._offers(each, new, found)]
        is_function = bool(found and found.kind is Kind.FUNCTION and self._api.owns(found.path))
        home = ""
        if found and is_function and not self._api.owner(found):
            home = self._declare_function(entry, found)
        for module in dict.fromkeys([parent, *holders]):
            if module != home and not self._has(module, old):
                draft = self._draft(module)
                if home:
                    lines = [silenced(f"from {home} import {old} as {old}", mypy=["deprecated"], ruff=_IMPORT_LINTS)]
                else:
                    lines, value = ([], new) if module in holders else self._reach(entry, found, draft)
                    # mypy wants each type variable declared anew, though that would be another one.
                    is_variable = found and last_name(found.value) in ("TypeVar", "ParamSpec", "TypeVarTuple")
                    line = f"{old} = {value}"
                    lines.append(
                        silenced(line, mypy=["misc"]) if is_variable else assignment(old, f" = {value}", draft)
                    )
                self._add(module, entry, lines)

    def declare_call(self, entry: Entry) -> None:
        """A manifest gives no types, so these take and give anything."""
        parent, old = (entry.of, entry.old) if entry.of else (dotted.parent(entry.old), dotted.last(entry.old))
        holder = self._api.find(parent := self._chains.module_today(parent))
        is_class = holder is not None and holder.kind is Kind.CLASS
        if holder and self._api.member(holder, old):
            raise UndeclarableError("only its arguments have changed")
        draft = self._sources.draft(holder.module) if holder and is_class else self._draft(parent)
        anything = draft.typing("Any")
        if arguments := Template.of(entry).signature:
            given = (
                replace(each, annotation=anything, default="..." * bool(each.default))
                for each in parameters_in(arguments)
            )
            receiver = [Parameter("self", Slot.POSITIONAL)] if entry.of else []
            decorators = ("staticmethod",) if is_class and not entry.of else ()
            lines = Signature(
                (*receiver, *given), anything, decorators, deprecation=notice(entry), has_receiver=bool(entry.of)
            ).lines(old, draft)
        elif entry.of:
            lines = attribute_lines(entry, anything, draft, writable=False)
        else:
            lines = [assignment(old, f": {anything}", draft)]
        if holder and is_class:
            self._members.add(holder, lines)
        else:
            self._add(parent, entry, lines)

    def declare_module(self, entry: Entry) -> None:
        """After the names, since the old path gives the old names too."""
        if self._api.module(entry.old):
            return
        below = [name for name in self._api.module_names() if dotted.is_within(name, entry.new)] or [entry.new]
        for new in below:
            old = entry.old + new.removeprefix(entry.new)
            if self._chains.module_today(old) != new:
                continue  # An entry of its own has taken it elsewhere.
            module = self._api.module(new)
            names = {name for name, each in module.members.items() if self._offers(module, name)} if module else set()
            names = (names | self._declared.get(new, set())) - (module.exports if module else set())
            lines = self._sources.stub(old, is_package=self._api.is_package(new)).at_end().checked
            lines.append(f"from {new} import *")
            if module and module.exports:  # The star gives only those.
                lines += [f"from {new} import {name} as {name}" for name in sorted(names) if name[0] != "_"]

    def _declare_function(self, entry: Entry, found: ApiObject) -> str:
        """Returns the module that has the declaration: the function's own, where its annotations have their meaning."""
        old, home = dotted.last(entry.old), found.module
        if not self._has(home, old):
            self._add(home, entry, self._functions.under(old, found, notice(entry), self._sources.draft(home)))
            return home
        # A moved function has the name there itself, and is not deprecated there.
        side = f"{self._sources.package.name}._erstwhile_{'_'.join(entry.old.split('.')[1:])}"
        draft, module = self._sources.stub(side), self._api.module(home)
        lines = self._functions.under(old, found, notice(entry), draft)
        nodes = [part for each in self._functions.definitions(found) for part in (each.args, each.returns)]
        nodes += [part for each in self._functions.definitions(found) for part in each.decorator_list]
        used = _words(nodes) & self._api.bindings(module).keys() if module else set()
        draft.at_end().checked += [*(f"from {home} import {name}" for name in sorted(used - {old})), *lines]
        return side

    def _reach(self, entry: Entry, found: ApiObject | None, draft: Draft) -> tuple[list[str], str]:
        """An import, and the expression that is the new name after it."""
        known = (prefix for prefix in dotted.prefixes(entry.new)[1:] if self._api.module(prefix))
        module = entry.new_module or next(known, dotted.parent(entry.new))
        first, dot, rest = dotted.below(entry.new, module).partition(".")
        local = draft.helper(f"{module.replace('.', '_')}_{first}")
        lints = ("I001", "N811", "N812", "N813", "N814", "UP029")
        line = silenced(f"from {module} import {first} as {local}", mypy=["import-untyped"], ruff=lints)
        return [] if line in draft.at_end().checked else [line], local + dot + rest

    def _offers(self, module: ApiObject, name: str, found: ApiObject | None = None) -> bool:
        """Whether a checker lets users take the name from the module: not so for what it imports for its own use."""
        binding = self._api.bindings(module).get(name)
        if not binding or (found and self._api.imported(binding) is not found):
            return False
        if binding.kind is not Kind.IMPORT:
            return name in module.members or bool(module.exports) or self._api.is_package(module.path)
        is_explicit = any(each.asname == name == each.name for each in getattr(binding.node, "names", ()))
        return is_explicit or name in module.exports or (found is not None and self._api.is_package(module.path))

    def _has(self, path: str, name: str) -> bool:
        module = self._api.module(path)
        return name in self._declared.get(path, ()) or bool(module and name in module.members)

    def _draft(self, module: str) -> Draft:
        return self._sources.draft(module) if self._api.module(module) else self._sources.stub(module)

    def _add(self, path: str, entry: Entry, lines: list[str]) -> None:
        old, block, module = dotted.last(entry.old), self._draft(path).at_end(), self._api.module(path)
        block.checked += lines
        self._declared.setdefault(path, set()).add(old)
        # A star import gives an old name where it gives the new one, or where that has left.
        new = dotted.last(entry.new) if entry.kind == "name" else ""
        if module and module.node and module.exports and (new in module.exports or new not in module.members):
            values = (getattr(each, "value", None) for each in statements_of(module.node) if _binds_all(each))
            names = f"({quoted(old)},)" if isinstance(next(values, None), ast.Tuple) else f"[{quoted(old)}]"
            block.checked.append(silenced(f"__all__ += {names}", mypy=["assignment"] if names[0] == "(" else []))


def _binds_all(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name("__all__")]) | ast.AnnAssign(ast.Name("__all__")):
            return True
    return False


def _words(nodes: list[ast.arguments | ast.expr | None]) -> set[str]:
    """The names in annotations, in quoted ones too."""
    text = " ".join(ast.unparse(node) for node in nodes if node)
    return set("".join(letter if letter.isalnum() or letter == "_" else " " for letter in text).split())

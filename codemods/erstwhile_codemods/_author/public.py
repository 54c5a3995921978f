"""Which of a library's names are public, and under which paths."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from functools import cached_property

from .._dotted import parent, prefixes
from .api import Api
from .forwarding import forward_of
from .objects import ApiObject, Kind

_NOT_API = {"tests", "conftest", "vendored"}


class Surface:
    """A name is public if its module is, and `__all__` lists it or, without one, it has no leading underscore.

    An imported name counts only where it is plainly offered: in `__all__`, as `import name as name`,
    or from the library itself by a package or by a module that only imports.
    """

    def __init__(self, api: Api) -> None:
        self.api = api
        self.modules = [found for name in api.module_names() if self._is_public(name) and (found := api.module(name))]
        self.names: dict[str, ApiObject] = {}  # every public path to a function, class or constant
        self._paths: dict[ApiObject, list[str]] = {}
        self.below: dict[str, list[ApiObject]] = {}  # what each module, and everything below it, offers
        self._standing: dict[ApiObject, dict[ast.AST | None, list[ApiObject]]] = {}
        for module in self.modules:
            for name, found in self.offered_by(module):
                for package in prefixes(module.path):
                    self.below.setdefault(package, []).append(found)
                self.names[f"{module.path}.{name}"] = found
                self._paths.setdefault(found, []).append(f"{module.path}.{name}")

    def offered_by(self, module: ApiObject) -> Iterator[tuple[str, ApiObject]]:
        for name, binding in self.api.bindings(module).items():
            if not name.startswith("_") and self._offers(module, name, binding):
                found = self.api.imported(binding)
                if found.kind is not Kind.MODULE:
                    yield name, found

    def paths(self, found: ApiObject) -> list[str]:
        """Its public paths, the one that users would write first."""
        paths = self._paths.get(found, [])
        if not paths and not found.name.startswith("_") and (owner := self.api.owner(found)):
            paths = [f"{path}.{found.name}" for path in self.paths(owner)]
        return sorted(paths, key=lambda path: (path.count("."), path != found.path, path))

    def path(self, found: ApiObject) -> str:
        """Its best public path, or else where it is defined."""
        return next(iter(self.paths(found)), found.path)

    def classes(self) -> Iterator[ApiObject]:
        pending = [found for found in self._paths if found.kind is Kind.CLASS]
        for found in pending:
            yield found
            pending += [each for each in found.members.values() if each.kind is Kind.CLASS and self.paths(each)]

    def members(self, owner: ApiObject) -> dict[str, ApiObject]:
        """A class's public members, but for those that it inherits from another public class."""
        found: dict[str, ApiObject] = {}
        lineage = self.api.lineage(owner)
        shared = {each for base in lineage[1:] if self.paths(base) for each in self.api.lineage(base)}
        for each in reversed(lineage):
            if each not in shared and self.api.owns(each.path):
                found |= {name: member for name, member in each.members.items() if not name.startswith("_")}
        return found

    def standing_for(self, found: ApiObject) -> list[ApiObject]:
        """The names beside it that forward to it, or that the same statement binds."""
        scope = self.api.owner(found) or self.api.module(found.module)
        if not scope:
            return []
        if scope not in self._standing:
            index = self._standing[scope] = {}
            for each in scope.members.values():
                index.setdefault(each.node, []).append(each)
                if forward := forward_of(self.api, each):
                    index.setdefault(forward.target.node, []).append(each)
        return [each for each in self._standing[scope].get(found.node, ()) if each is not found]

    @cached_property
    def enums(self) -> dict[str, list[ApiObject]]:
        """Those that each module offers."""
        found: dict[str, list[ApiObject]] = {}
        for path, each in self.names.items():
            if each.kind is Kind.CLASS and self.api.is_enum(each):
                found.setdefault(parent(path), []).append(each)
        return found

    @cached_property
    def subclasses(self) -> dict[ApiObject, list[ApiObject]]:
        """The public classes below each class."""
        found: dict[ApiObject, list[ApiObject]] = {}
        for each in self.classes():
            for base in self.api.lineage(each)[1:]:
                found.setdefault(base, []).append(each)
        return found

    @cached_property
    def attributes_used(self) -> set[str]:
        """Each word that the library's public modules read after a dot."""
        nodes = (node for module in self.modules if module.node for node in ast.walk(module.node))
        return {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)}

    @cached_property
    def texts(self) -> dict[str, bytes]:
        """The source of each module, the private ones and the tests too."""
        files = ((name, self.api.file_of(name)) for name in self.api.module_names())
        readable = ((name, file) for name, file in files if file and file.suffix == ".py" and os.access(file, os.R_OK))
        return {name: file.read_bytes() for name, file in readable}

    def _is_public(self, module: str) -> bool:
        return not any(part.startswith(("_", "test_")) or part in _NOT_API for part in module.split("."))

    def _offers(self, module: ApiObject, name: str, binding: ApiObject) -> bool:
        if name in module.exports or module.exports_complete:
            return name in module.exports
        if binding.kind is not Kind.IMPORT:
            return binding.module == module.path or self._gathers(module)
        if binding.for_typing and "__getattr__" not in module.members:
            return False
        if isinstance(binding.node, ast.ImportFrom) and any(
            each.asname == each.name == name for each in binding.node.names
        ):
            return True
        found = self.api.imported(binding)
        return self._gathers(module) and self._gathers(binding) and self.api.owns(found.target or found.path)

    def _gathers(self, found: ApiObject) -> bool:
        """Whether its module exists to offer others' names: a package, or one with no code of its own."""
        module = self.api.module(found.module)
        own = (each for each in module.members.values() if each.kind is not Kind.IMPORT) if module else ()
        # A private table, or a `__getattr__`, is part of the offering.
        is_code = (not each.name.startswith("_" if each.kind is Kind.ATTRIBUTE else "__") for each in own)
        return self.api.is_package(found.module) or not any(is_code)

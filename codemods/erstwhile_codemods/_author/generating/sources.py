"""The library as type checkers read it, with a draft for each file that is to hold declarations."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from erstwhile._entry import Entry

from ... import _dotted as dotted
from ..api import Api
from ..library import Package
from ..objects import ApiObject, Kind
from .blocks import Draft


class UndeclarableError(Exception):
    """Why an entry gets no declaration."""


class Sources:
    """`files` has each module's stub or else its source, by name. `api` reads just those, without blocks."""

    def __init__(self, api: Api, package: Package, files: Mapping[str, tuple[Path, bytes]], entries: Sequence[Entry]):
        self.api, self.package, self.entries, self._files = api, package, entries, files
        self.drafts: dict[Path, Draft] = {}

    def draft(self, module: str) -> Draft:
        if module not in self._files or not isinstance(tree := getattr(self.api.module(module), "node", 0), ast.Module):
            raise UndeclarableError(f"the source of {module} is not here, or cannot be read")
        path, data = self._files[module]
        if path not in self.drafts:
            below = (dotted.last(name) for name in self._files if dotted.parent(name) == module)
            self.drafts[path] = Draft(data, tree, is_stub=path.suffix == ".pyi", taken=below)
        return self.drafts[path]

    def stub(self, module: str, *, is_package: bool = False) -> Draft:
        """A lone stub for a module that does not exist. Its parent gets it as an attribute, as at run time."""
        if not dotted.is_within(module, self.package.name) or not self.package.path.is_dir():
            raise UndeclarableError(f"{module} lies outside the package")
        place = self.package.source_root.joinpath(*module.split("."))
        parent, name = dotted.parent(module), dotted.last(module)
        if place / "__init__.pyi" in self.drafts:
            return self.drafts[place / "__init__.pyi"]
        path = place / "__init__.pyi" if is_package else place.with_suffix(".pyi")
        if path not in self.drafts:
            self.drafts[path] = (
                self.drafts.pop(lone) if (lone := place.with_suffix(".pyi")) in self.drafts else _new_stub()
            )
            holder = self.draft(parent) if self.api.module(parent) else self.stub(parent, is_package=True)
            line = f"from . import {name} as {name}  # noqa: I001, PLC0414, RUF100"
            if not name.startswith("_erstwhile") and line not in holder.at_end().checked:
                holder.at_end().checked.append(line)
        return self.drafts[path]

    def modules(self) -> Iterator[ApiObject]:
        return filter(None, map(self.api.module, self._files))

    def subclasses(self, owner: ApiObject) -> Iterator[ApiObject]:
        """`owner`, and the library's classes below it."""
        pending = [each for module in self.modules() for each in module.members.values()]
        for found in pending:
            if found.kind is Kind.CLASS:
                pending += found.members.values()
                if owner in self.api.lineage(found):
                    yield found

    def find(self, path: str) -> ApiObject:
        if not (found := self.api.find(path)):
            raise UndeclarableError(f"{path} was not found")
        return found


def _new_stub() -> Draft:
    return Draft(b"", ast.Module([], []), is_stub=True)

"""What ty is told about the project, and what can be asked about a place in it."""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..._errors import FileError
from ..._semantics.layout import real
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Node, Program
from ..._semantics.word_index import ENCODED
from ..._source.document import Document
from .copy import OUTER_LAYER, UNKNOWN_NAME, Hint, TyCopy
from .environment import MODULE_SUFFIXES, options_for
from .server import Server

_WORD = re.compile(rb"[\w\x80-\xff]*")
_VARIANCE = re.compile(r" \((?:in|co|contra|bi)variant\)")


@dataclass(frozen=True, slots=True)
class Location:
    source: TyCopy
    offset: int

    @property
    def name(self) -> str:
        word = _WORD.match(self.source.code, self.offset)
        return word[0].decode(errors="replace") if word else ""

    @property
    def node(self) -> Node:
        """Raises `FileError`."""
        return self.source.program.covering(self.offset, self.offset + 1)

    @property
    def named_class(self) -> Definition | None:
        """The class whose name stands here in its `class` statement."""
        node = self.node
        return Definition.at(node) if isinstance(node.syntax, ast.ClassDef) and node.syntax.name == self.name else None


class Workspace:
    def __init__(self, model: Model, roots: Sequence[Path], folder: Path, server: Server) -> None:
        self.model, self.root, self.roots = model, real(model.job.root), roots
        self._sources: dict[Path, TyCopy] = {}
        self._folder, self._server = folder, server
        self._real = cache(real)
        self._unsaved = {real(path): path for path in model.job.sources}
        self._versions: dict[TyCopy, int] = {}
        self._replies: dict[tuple[str, TyCopy, int | Hint], Any] = {}
        self._scratches: dict[str, int] = {}
        self._by_uri: dict[str, TyCopy] = {}
        server.initialize(options_for(model.job, roots, folder))
        # ty takes a module that is not in UTF-8 to be empty, until it is shown the decoded text.
        for path in (*self._unsaved, *model.index.files_with(ENCODED)):
            if path.suffix in MODULE_SUFFIXES:
                self.unit(path, 0)

    def copy_of(self, node: Node) -> TyCopy:
        return self.unit(node.program.path, node.program.key)

    def unit(self, path: Path, key: int) -> TyCopy:
        """A module, or else a program from a file, which ty sees as a module beside that file. Empty if unreadable."""
        shown = self._real(path)
        if is_stand_in := key or path.suffix not in MODULE_SUFFIXES:
            shown = shown.with_name(f"{shown.name.replace('.', '_')}_{key}.py")
        if shown not in self._sources:
            path, data, code = self._unsaved.get(path, path), b"", b""
            with contextlib.suppress(FileError):
                document = self.model.sources.open(path).document
                data, code = document.data, document.code(key)
            source = self._sources[shown] = TyCopy(shown, code, lambda: self.model.sources.open(path).program(key))
            if is_stand_in or code != data or path in self.model.job.sources or b"# /// script" in code:
                self._show(source)
        return self._sources[shown]

    def in_project(self, source: TyCopy) -> bool:
        return self.root in source.path.parents and not self.model.layout.is_foreign(source.path)

    def scratch(self, code: str) -> TyCopy:
        path = self._folder / f"scratch_{self._scratches.setdefault(code, len(self._scratches))}.py"
        if path not in self._sources:
            self._sources[path] = TyCopy(
                path, code.encode(), lambda: Program(Document(path, code.encode()), shortcuts=False)
            )
            self._show(self._sources[path])
        return self._sources[path]

    def module_name(self, source: TyCopy) -> str | None:
        """The name under which ty can import a file of the project."""
        stem = source.path.parent if source.path.stem == "__init__" else source.path.with_suffix("")
        for root in reversed(self.roots):
            if root in stem.parents and all(map(str.isidentifier, parts := stem.relative_to(root).parts)):
                return ".".join(parts)
        return None

    def flush(self) -> bool:
        """Show ty what was added since the last time, if anything."""
        changed = [source for source in self._sources.values() if len(source.wanted) != len(source.shown)]
        for source in changed:
            self._show(source)
        if changed:
            self._replies.clear()
        return bool(changed)

    def handle(self, node: Node) -> int | Hint:
        """Where ty describes an expression. It describes only names, so anything else is given one of its own."""
        start, end = node.span
        if isinstance(node.syntax, ast.Name | ast.Attribute):
            return end - 1
        source = self.copy_of(node)
        return source.require(source.surround(node.syntax, f"(_erstwhile_{start}_{end} := (", "))", OUTER_LAYER))

    def expanded_handle(self, node: Node) -> Hint:
        """ty shows a `type` alias by its name, but spells it out when it joins it with None."""
        name = "_erstwhile_alias_{}_{}".format(*node.span)
        joined = f")), ({name}_expanded := {name} if {UNKNOWN_NAME} else None))[0]"
        source = self.copy_of(node)
        return source.require(source.surround(node.syntax, f"(({name} := (", joined, OUTER_LAYER - 1))

    def hover(self, source: TyCopy, target: int | Hint) -> str:
        reply = self._ask("hover", source, target)
        text = reply["contents"]["value"] if reply else ""
        return _VARIANCE.sub("", " ".join(text.partition("\n")[2].partition("\n```")[0].split())) or "Unknown"

    def classes(self, source: TyCopy, target: int | Hint) -> list[Location]:
        return self._locations(self._ask("typeDefinition", source, target))

    def declarations(self, source: TyCopy, target: int | Hint) -> list[Location]:
        return self._locations(self._ask("declaration", source, target))

    def _ask(self, method: str, source: TyCopy, target: int | Hint) -> Any:
        key = (method, source, target)
        if key not in self._replies:
            if (position := source.position(target)) is None:
                return None
            where = {"line": position[0], "character": position[1]}
            parameters = {"textDocument": {"uri": source.path.as_uri()}, "position": where}
            self._replies[key] = self._server.request(f"textDocument/{method}", parameters)
        return self._replies[key]

    def _locations(self, reply: Iterable[Mapping[str, Any]] | None) -> list[Location]:
        found = []
        for item in reply or ():
            if (uri := item["uri"]) not in self._by_uri:
                self._by_uri[uri] = self._sources.get(path := real(_path_of(uri))) or self.unit(path, 0)
            source, start = self._by_uri[uri], item["range"]["start"]
            found.append(Location(source, source.offset(start["line"], start["character"])))
        return found

    def _show(self, source: TyCopy) -> None:
        version = self._versions[source] = self._versions.get(source, 0) + 1
        document, text = {"uri": source.path.as_uri(), "version": version}, source.show()
        if version == 1:
            document |= {"languageId": "python", "text": text}
            self._server.notify("textDocument/didOpen", {"textDocument": document})
        else:
            changes = [{"text": text}]
            self._server.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})


def _path_of(uri: str) -> Path:
    """`urllib.request` has this, but takes longer to import than a small project takes to prove."""
    path = unquote(uri.removeprefix("file:"), errors="surrogateescape")
    return Path(path.removeprefix("///" if os.name == "nt" else "//"))

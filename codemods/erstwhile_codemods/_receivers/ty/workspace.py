"""What ty is told about the project, and what can be asked about a place in it."""

from __future__ import annotations

import ast
import codecs
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..._errors import FileError
from ..._job import Job
from ..._source.document import Document, read_bytes
from ..._source.encoding import is_utf8
from .copy import OUTER_LAYER, UNKNOWN_NAME, Source, Splice, Spot
from .environment import MODULE_SUFFIXES, options_for, real
from .server import Server

_VARIANCE = re.compile(r" \((?:in|co|contra|bi)variant\)")


@dataclass(frozen=True, slots=True)
class Location:
    source: Source
    offset: int

    @property
    def name(self) -> str:
        word = re.compile(rb"[\w\x80-\xff]*").match(self.source.code, self.offset)
        return word[0].decode(errors="replace") if word else ""

    @property
    def spot(self) -> Spot:
        return self.source.spot_at(self.offset, self.offset + 1)


class Workspace:
    def __init__(self, job: Job, roots: Sequence[Path], folder: Path, server: Server) -> None:
        self.root = real(job.root)
        self.roots = roots
        self._sources: dict[Path, Source] = {}
        self._folder, self._server = folder, server
        self._unsaved: Mapping[Path, bytes] = {real(path): data for path, data in job.sources.items()}
        self._installed = [path for path in map(real, job.environment.import_paths) if path.name.endswith("-packages")]
        self._versions: dict[Source, int] = {}
        self._replies: dict[tuple[str, Source, int | Splice], Any] = {}
        self._scratches: dict[str, int] = {}
        self._by_uri: dict[str, Source] = {}
        server.initialize(options_for(job, roots, folder))
        for path in self._unsaved:
            if path.suffix in MODULE_SUFFIXES:
                self.source(path)

    def source(self, path: Path) -> Source:
        """The module at a real path; empty if it cannot be read."""
        if path not in self._sources:
            data = code = self.read(path)
            if b"\r" in data or data.startswith(codecs.BOM_UTF8) or not is_utf8(data):
                code = self._unit_code(path, 0)
            source = self._sources[path] = Source(path, code, in_project=self._in_project(path))
            if code != data or path in self._unsaved or b"# /// script" in code:
                self._show(source)
        return self._sources[path]

    def read(self, path: Path) -> bytes:
        if path in self._sources:
            return self._sources[path].code
        try:
            return self._data(path)
        except FileError:
            return b""

    def unit(self, path: Path, key: int) -> Source:
        """A module, or else a program from a file, which ty sees as a module beside that file."""
        path = real(path)
        module = self.source(path) if path.suffix in MODULE_SUFFIXES else None
        if module and not key:
            return module
        stand_in = path.with_name(f"{path.name.replace('.', '_')}_{key}.py")
        if stand_in not in self._sources:
            source = Source(stand_in, self._unit_code(path, key), in_project=True, module=module)
            self._sources[stand_in] = source
            self._show(source)
        return self._sources[stand_in]

    def scratch(self, code: str) -> Source:
        path = self._folder / f"scratch_{self._scratches.setdefault(code, len(self._scratches))}.py"
        if path not in self._sources:
            self._sources[path] = Source(path, code.encode(), in_project=False)
            self._show(self._sources[path])
        return self._sources[path]

    def module_name(self, source: Source) -> str | None:
        """The name under which ty can import a file of the project."""
        stem = source.path.parent if source.path.stem == "__init__" else source.path.with_suffix("")
        for root in reversed(self.roots):
            if root in stem.parents and all(map(str.isidentifier, parts := stem.relative_to(root).parts)):
                return ".".join(parts)
        return None

    def in_typeshed(self, source: Source) -> bool:
        return source.is_stub and self._folder in source.path.parents

    def flush(self) -> bool:
        """Show ty what was added since the last time, if anything."""
        changed = [source for source in self._sources.values() if len(source.wanted) != len(source.shown)]
        for source in changed:
            self._show(source)
        if changed:
            self._replies.clear()
        return bool(changed)

    def handle(self, spot: Spot) -> int | Splice:
        """Where ty describes an expression. It describes only names, so anything else is given one of its own."""
        start, end = spot.span
        if isinstance(spot.syntax, ast.Name | ast.Attribute):
            return end - 1
        splice = spot.source.surround(spot.syntax, f"(_erstwhile_{start}_{end} := (", "))", OUTER_LAYER)
        return spot.source.require(splice)

    def expanded_handle(self, spot: Spot) -> Splice:
        """ty shows a `type` alias by its name, but spells it out when it joins it with None."""
        name = "_erstwhile_alias_{}_{}".format(*spot.span)
        joined = f")), ({name}_expanded := {name} if {UNKNOWN_NAME} else None))[0]"
        return spot.source.require(spot.source.surround(spot.syntax, f"(({name} := (", joined, OUTER_LAYER - 1))

    def hover(self, source: Source, target: int | Splice) -> str:
        reply = self._ask("hover", source, target)
        text = reply["contents"]["value"] if reply else ""
        return _VARIANCE.sub("", " ".join(text.partition("\n")[2].partition("\n```")[0].split())) or "Unknown"

    def classes(self, source: Source, target: int | Splice) -> list[Location]:
        return self._locations(self._ask("typeDefinition", source, target))

    def declarations(self, source: Source, target: int | Splice) -> list[Location]:
        return self._locations(self._ask("declaration", source, target))

    def bases(self, cls: Location) -> list[Location]:
        line, column = cls.source.position(cls.offset) or (0, 0)
        span = dict.fromkeys(("start", "end"), {"line": line, "character": column})  # noqa: RUF024
        item = {"name": cls.name, "kind": 5, "uri": cls.source.path.as_uri(), "range": span, "selectionRange": span}
        return self._locations(self._server.request("typeHierarchy/supertypes", {"item": item}))

    def _ask(self, method: str, source: Source, target: int | Splice) -> Any:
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
                self._by_uri[uri] = self.source(real(_path_of(uri)))
            source, start = self._by_uri[uri], item["range"]["start"]
            found.append(Location(source, source.offset(start["line"], start["character"])))
        return found

    def _show(self, source: Source) -> None:
        version = self._versions[source] = self._versions.get(source, 0) + 1
        document, text = {"uri": source.path.as_uri(), "version": version}, source.show()
        if version == 1:
            document |= {"languageId": "python", "text": text}
            self._server.notify("textDocument/didOpen", {"textDocument": document})
        else:
            changes = [{"text": text}]
            self._server.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def _data(self, path: Path) -> bytes:
        return self._unsaved[path] if path in self._unsaved else read_bytes(path)

    def _unit_code(self, path: Path, key: int) -> bytes:
        try:
            return Document(path, self._data(path)).unit(key).code
        except FileError:
            return b""

    def _in_project(self, path: Path) -> bool:
        parents = path.parents
        installed = any(folder in parents and self.root in folder.parents for folder in self._installed)
        return self.root in parents and not installed and self._folder not in parents


def _path_of(uri: str) -> Path:
    """`urllib.request` has this, but takes longer to import than a small project takes to prove."""
    path = unquote(uri.removeprefix("file:"), errors="surrogateescape")
    return Path(path.removeprefix("///" if os.name == "nt" else "//"))

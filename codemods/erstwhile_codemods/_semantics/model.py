"""All that is known of the project and its environment, in one place for the stages."""

from __future__ import annotations

import os
import re
from functools import cache, cached_property
from pathlib import Path

from .. import _dotted as dotted
from .._errors import FileError
from .._job import Job
from .._prefilter.words import STAR_IMPORT
from .._rules.rulebook import Rulebook
from .classes import Classes
from .exports import declared_exports
from .imports_text import Imported, imports_in
from .layout import Layout, location_of
from .leads import Leads
from .libraries import Libraries
from .meanings import NOTHING, Meanings, externals
from .named_lookups import NamedLookups
from .resolver import Resolver
from .source import Sources
from .word_index import WordIndex

_PATCH_TARGET = re.compile(rb"patch\(\s*['\"](\w+(?:\.\w+)+)['\"]")


class Model:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.rulebook = Rulebook(job.rules)
        self.sources = Sources(job.sources)
        self.index = WordIndex(job.context, self.sources)
        libraries, packed = self.rulebook.libraries, self.rulebook.packed
        self.layout = Layout(job.root, job.environment, self.index, libraries, packed, job.authored)
        self.resolver = Resolver(self.layout, self.sources, self.rulebook)
        self.libraries = Libraries(self.resolver, self.rulebook)
        self.classes = Classes(self.resolver, self.libraries, self.index, self.sources)
        self.lookups = NamedLookups(self.resolver)
        self.leads = Leads(self.rulebook, self.index, self.sources)
        self._text = cache(self._naming_text)

    def meanings_of_import(self, imported: Imported, importer: Path) -> Meanings:
        """What the whole clause names: `a.b` for `import a.b`, and the module for a star."""
        name = imported.module.lstrip(".")
        module = frozenset({self.resolver.module(name, importer, len(imported.module) - len(name))})
        if not imported.module or not all(part.isidentifier() for part in name.split(".") if name):
            return NOTHING
        return module if imported.name in ("", "*") else self.resolver.follow(module, [imported.name])

    def patched_modules(self, text: bytes, importer: Path) -> Meanings:
        """The libraries' modules that a text replaces by mocks, whose attributes then stand for theirs."""
        found = NOTHING
        for target in set(_PATCH_TARGET.findall(text)):
            first, *rest = target.decode().split(".")
            found |= self.resolver.follow(frozenset({self.resolver.module(first, importer)}), rest)
        known = (each for each in externals(found) if dotted.top(each.path) in self.rulebook.libraries)
        return frozenset(each for each in known if self.libraries.is_module(self.libraries.newest(each.path)))

    def is_offered(self, path: Path, name: str) -> bool:
        """Whether another file may take `name` from a module: by import, as an attribute or in a string."""
        if path.stem == "__init__":
            return True  # to code outside the project too
        stem = location_of(path).name
        if f"{stem}:{name}".encode() in self._entry_points:
            return True
        source = self.sources.imported(path)
        exported, is_complete = (source and declared_exports(source.main)) or (set(), False)
        spellings = (name, "*") if name in exported or not is_complete else (name,)
        for other in self.index.files_with(stem):
            takes_all = "*" in spellings and self.index.holds(other, STAR_IMPORT)
            if other == path or not (takes_all or self.index.holds(other, name)):
                continue
            imports, strings = self._text(other, stem)
            if strings or any(self._takes(imported, stem, spellings, other) for imported in imports):
                return True
        return False

    @cached_property
    def _entry_points(self) -> bytes:
        files = (self.job.root / name for name in ("pyproject.toml", "setup.cfg"))
        return b"\n".join(file.read_bytes() for file in files if os.access(file, os.R_OK) and file.is_file())

    def _takes(self, imported: Imported, stem: str, spellings: tuple[str, ...], importer: Path) -> bool:
        if dotted.last(imported.module) == stem and imported.name in spellings:
            return True
        holds_module = imported.name == stem or (not imported.name and stem in imported.module.split("."))
        return holds_module and self.index.holds(importer, spellings[0])

    def _naming_text(self, path: Path, stem: str) -> tuple[list[Imported], bool]:
        """A file's imports that mention a module's name, and whether a string, an attribute or `%run` does."""
        try:
            text = self.sources.read(path).searchable
        except FileError:
            return [], True
        imports = [found for found in imports_in(text) if stem in (found.name, *found.module.split("."))]
        word = re.escape(stem).encode()
        return imports, bool(
            re.search(
                rb"[\"'](?:[\w.]*\.)?%b[\"'.:]|\w\.%b\.\w+\b(?![\w.]* import)|%%run .*\b%b\b" % ((word,) * 3), text
            )
        )

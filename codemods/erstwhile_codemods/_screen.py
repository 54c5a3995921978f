"""Tells from a file's text, without parsing it, which of its words cannot be old names.

A word such as `float` or `dump` is everywhere, and parsing is what takes the time. The screen errs towards parsing.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from . import _dotted as dotted
from ._resolve.imports_text import Imported, imports_in
from ._resolve.lazy_imports import IMPORTERS
from ._resolve.meanings import NOTHING, External, Meanings, OwnModule, externals
from ._resolve.program import Filter
from ._resolve.project import Project
from ._words import occurrences

_WINDOW = 240
_WORD = rb"[\w\x80-\xff]+"
_GAP = rb"(?:\n[^\n]*?#|[\s\\])*?"
_DOT = rb"%b\.%b(?![\s\\])" % (_GAP, _GAP)
# These read the text before a word backwards.
_QUALIFIER = re.compile(
    rb"(?:%b|:(?=[\w.]+['\"]))(?:(%b(?:[.:]%b)*)(%b|['\"])?|(\)\(%b))?" % (_DOT, _WORD, _WORD, _DOT, _WORD)
)
_FIRST_ARGUMENT = re.compile(rb"(?:['\"]+[rRuU]?)?\s*(?:=\w+\s*)?,\s*(%b(?:\.%b)*)" % (_WORD, _WORD))
_BEFORE_VALUE = re.compile(rb"\s*(?:[=(\[,:]|nruter\b|esle\b|ro\b)")
_BEFORE_DEFINITION = re.compile(rb"[\s\\]+(?:fed|ssalc)\b|['\"]")
_BEFORE_PARAMETER = re.compile(rb"%b[(,]" % _GAP)
# A keyword of `patch.multiple`, or the end of a target that is put together.
_PATCHED = rb"patch(?:\.multiple\((?s:.){0,2000}?|\([^(),]*(?:\}|['\"]\s*['\"]|\+\s*['\"])[\w.]*)\b%b\s*[='\"]"
# These read on from a word.
_AFTER_VALUE = re.compile(rb"[ \t]*(?:[,)\]}\n;#]|if\b|or\b|$)")
_AFTER_TARGET = re.compile(rb"\s*(?:=(?!=)|:[^\n]*\w|,[\w, ]*=)")
_AFTER_PARAMETER = re.compile(rb"\s*(?:=(?!=)|[,:)#])")
_ASSIGNED = re.compile(rb"=[ \t]*+((?![\d]|None|True|False)%b+(?:\.%b+)*+)[ \t]*+(?:[\n;#]|$)" % (_WORD, _WORD))
_TARGET = re.compile(rb"(%b)[ \t]*(?::[^=]*)?=" % _WORD)
_QUOTES = (b'"', b"'")
_STARTS_LINE = re.compile(rb"[\w.\x80-\xff]*(?=[ \t]+\.\.\.|[ \t]*\n\s*\.|[ \t]*\n[^\n]*#)")


class Screen:
    def __init__(self, project: Project, path: Path, text: bytes) -> None:
        self._project, self._path, self._text = project, path, text

    def passes(self, word: str, part: bytes | None = None) -> bool:
        """Whether `word` may be an old name in the file, or in a part of it."""
        rulebook, text = self._project.rulebook, self._text if part is None else part
        quoted = (rule for rule in rulebook.values.get(word, ()) if _is_quoted(rule.entry.old.encode(), text))
        if any(self._may_call(rule.entry.of) for rule in quoted):
            return True
        if word in rulebook.keywords and _may_be_keyword(text, word):
            if any(self._may_call(rule.entry.of) for rule in rulebook.keywords[word]):
                return True
        if word in rulebook.members and any(
            self._may_be_member(before, text, end) for before, end in _places(text, word)
        ):
            return True
        if word not in rulebook.paths:
            return False
        libraries = {dotted.top(rule.entry.old) for rule in rulebook.paths[word]}
        return self._may_name(word, libraries, self._is_old, part)

    def path_filter(self, word: str) -> Filter | None:
        """Where no import brings the bare word, only its places after a dot or in a string can be old paths."""
        if any(word in (each.name, *each.module.split(".")) or each.name == "*" for each in self._imports):
            return None
        if b"patch.multiple" in self._text:
            return None
        return lambda code, at: not _is_bare(code[max(at - _WINDOW, 0) : at][::-1])

    def _may_name(
        self, word: str, libraries: set[str], is_wanted: Callable[[External], bool], part: bytes | None
    ) -> bool:
        """Whether the word may end a wanted path into one of these libraries."""
        corpus = self._project.corpus
        if not any(corpus.holds(self._path, library) for library in libraries if library != "builtins"):
            if not self._imports_own_modules and b"patch" not in self._text:
                return False
        if b"patch" in self._text and re.search(_PATCHED % re.escape(word).encode(), self._text):
            return True
        imports = self._imports if part is None else imports_in(part)
        if any(is_wanted(path) for imported in imports for path in self._imported_paths(imported, word)):
            return True
        contexts = _contexts(self._text if part is None else part, word)
        for how, chain in sorted(contexts):
            if any(map(is_wanted, externals(self._path_at(word, how, chain)))):
                return True
        if any(how == "called" and self._is_imported(chain) for how, chain in contexts) and self._imports_own_modules:
            return True
        is_loose = any(self._may_be_any_module(how, chain) for how, chain in contexts)
        return is_loose and not libraries.isdisjoint(self._escaping)

    @cached_property
    def _imports(self) -> list[Imported]:
        return list(dict.fromkeys(imports_in(self._text)))

    @cached_property
    def _by_local(self) -> dict[str, list[Imported]]:
        found: dict[str, list[Imported]] = {}
        for imported in self._imports:
            found.setdefault(imported.local, []).append(imported)
        return found

    def _may_call(self, path: str) -> bool:
        project, library = self._project, dotted.top(path)
        own = [word for word in project.leads.own(path) if project.corpus.holds(self._path, word)]
        if dotted.last(path) == "__call__" or (own and (library == "builtins" or project.libraries.owner_of(path))):
            return True
        if any(self._may_name(word, {library}, lambda found: dotted.top(found.path) == library, None) for word in own):
            return True
        derived = project.leads.derived(path) if self._imports_own_modules else ()
        return any(project.corpus.holds(self._path, word) for word in derived)

    @cached_property
    def _imports_own_modules(self) -> bool:
        layout = self._project.layout
        modules = {dotted.top(imported.module) for imported in self._imports}
        return "" in modules or any(layout.own_module(module, self._path) for module in modules)

    def _may_be_member(self, before: bytes, text: bytes, end: int) -> bool:
        if not (qualifier := _QUALIFIER.match(before)):
            return bool(_BEFORE_DEFINITION.match(before) or _AFTER_TARGET.match(text, end))
        chain = _forwards(qualifier[1])
        is_plain_import = "." not in chain and not qualifier[2] and Imported(chain) in self._imports
        return not is_plain_import or any(self._assignments(chain))

    def _imported_paths(self, imported: Imported, word: str) -> list[External]:
        if imported.name == word:
            return externals(self._project.meanings_of_import(imported, self._path))
        if word not in imported.module.split("."):
            return []
        module = self._project.meanings_of_import(Imported(imported.module), self._path)
        return [External(dotted.join(each.path, imported.name.strip("*")), 1) for each in externals(module)]

    def _path_at(self, word: str, how: str, chain: str) -> Meanings:
        """`how` the word stands: bare, quoted, after a `chain` of names in code or in a string, or after a call."""
        resolver, found = self._project.resolver, NOTHING
        if how == "bare" or (how == "quoted" and b"__all__" in self._text):
            found = self._through_stars(word)
        if how == "quoted":
            found |= {External(word, 1)}
        if chain and how != "called":
            root, *rest = chain.split(".")
            meanings = self._meanings(root)
            if how == "string" or root in self._project.rulebook.libraries:
                meanings |= {resolver.module(root, self._path)}
            found |= resolver.follow(meanings, [*rest, word])
        return found

    def _is_imported(self, name: str) -> bool:
        return name in self._by_local

    def _may_be_any_module(self, how: str, chain: str) -> bool:
        if how == "quoted":
            return any(word in self._text for word in (b"attr", b"patch", b"vars(", b"__dict__", b"import_module"))
        is_settled = "." not in chain and self._is_imported(chain) and not any(self._assignments(chain))
        return how != "bare" and not is_settled

    def _meanings(self, name: str, depth: int = 0) -> Meanings:
        """All that a name is imported or assigned as, in any scope."""
        project = self._project
        found = self._through_stars(name)
        for imported in self._by_local.get(name, ()):
            clause = imported if imported.name or imported.alias else Imported(name)
            found |= project.meanings_of_import(clause, self._path)
        for chain in self._assignments(name) if depth < 3 and not found and name != "self" else ():
            root, *rest = chain.split(".")
            found |= project.resolver.follow(self._meanings(root, depth + 1), rest)
        return frozenset(meaning for meaning in found if isinstance(meaning, External | OwnModule))

    def _assignments(self, name: str) -> set[str]:
        """The dotted paths that a name is set to."""
        return self._assigned.get(name, set())

    @cached_property
    def _assigned(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for value in _ASSIGNED.finditer(self._text):
            line = self._text[self._text.rfind(b"\n", 0, value.start()) + 1 : value.start() + 1]
            for target in _TARGET.findall(line):
                found.setdefault(target.decode(errors="replace"), set()).add(value[1].decode(errors="replace"))
        return found

    def _through_stars(self, name: str) -> Meanings:
        resolver, found = self._project.resolver, NOTHING
        for imported in self._by_local.get("*", ()):
            for module in self._project.meanings_of_import(imported, self._path):
                found |= resolver.follow(frozenset({module}), [name]) if resolver.offers(module, name) else NOTHING
        return found

    @cached_property
    def _escaping(self) -> set[str]:
        """The libraries whose modules are values here, or are imported by a call: any name may then hold one."""
        text, project = self._text, self._project
        libraries = project.rulebook.libraries
        found = {dotted.top(module.path) for module in externals(project.patched_modules(text, self._path))}
        if any(importer.encode() in text for importer in (*IMPORTERS, "sys.modules")):
            found |= {name for name in libraries if re.search(rb"%b(?<=['\"]%b)['\".]" % ((name.encode(),) * 2), text)}
        for imported in self._imports:
            library = dotted.top(imported.module)
            if library in libraries and library not in found and self._is_value(imported.local):
                if not imported.name or project.libraries.is_module(
                    project.libraries.newest(f"{imported.module}.{imported.name}")
                ):
                    found.add(library)
        return found

    def _is_value(self, name: str) -> bool:
        text = self._text
        for bare in re.finditer(rb"%b\b(?!\.)" % re.escape(name.encode()), text):
            before = text[max(bare.start() - 80, 0) : bare.start()]
            if _AFTER_VALUE.match(text, bare.end()) and _BEFORE_VALUE.match(before[::-1]):
                if not before.rpartition(b"\n")[2].lstrip().startswith((b"import ", b"from ", b"#")):
                    return True
        return False

    def _is_old(self, meaning: External) -> bool:
        libraries = self._project.libraries
        if self._project.rulebook.signature_route(meaning.path):
            return True
        if route := libraries.route(meaning.path):
            return bool(meaning.spelt) or route.last.entry.kind == "call"
        return bool(meaning.spelt and libraries.lost_reexport(meaning.path))


def _is_bare(before: bytes) -> bool:
    return before[:1] not in _QUOTES and not _QUALIFIER.match(before)


def _places(text: bytes, word: str) -> Iterator[tuple[bytes, int]]:
    """For each occurrence: the text before it, backwards, and its end."""
    spelt = word.encode()
    return ((before, at + len(spelt)) for at in occurrences(text, spelt) for before in _readings(text, at))


def _readings(text: bytes, at: int) -> list[bytes]:
    """After a comment, a full stop or a doctest's `...`, a path may also start a statement or an argument."""
    before = text[max(at - _WINDOW, 0) : at][::-1]
    path = _STARTS_LINE.match(before)
    return [before, path[0] + b"("] if path else [before]


def _contexts(text: bytes, word: str) -> set[tuple[str, str]]:
    """Most places are told by the two bytes before them."""
    found: set[tuple[str, str]] = set()
    for at in occurrences(text, word.encode()):
        is_bare = text[at - 1] in b"([=" or (text[at - 1] == ord(" ") and text[at - 2] not in b" .\\\n\t")
        found.update([("bare", "")] if is_bare else map(_context, _readings(text, at)))
    return found


def _context(before: bytes) -> tuple[str, str]:
    if qualifier := _QUALIFIER.match(before):
        if qualifier[3]:
            return "called", _forwards(qualifier[3][2:])
        if not qualifier[1] or (qualifier[2] and qualifier[2] not in _QUOTES):
            return ("quoted" if before[1:2] in _QUOTES else "attribute"), ""
        chain = _forwards(qualifier[1])
        return ("string", chain.replace(":", ".")) if qualifier[2] else ("attribute", chain.rpartition(":")[2])
    argument = _FIRST_ARGUMENT.match(before)
    return ("quoted", _forwards(argument and argument[1])) if before[:1] in _QUOTES else ("bare", "")


def _forwards(backwards: bytes | None) -> str:
    return (backwards or b"")[::-1].decode(errors="replace")


def _is_quoted(value: bytes, text: bytes) -> bool:
    return any(quote + value + quote in text for quote in _QUOTES)


def _may_be_keyword(text: bytes, word: str) -> bool:
    if _is_quoted(word.encode(), text):
        return True
    return any(
        _AFTER_PARAMETER.match(text, end) and _BEFORE_PARAMETER.match(before) for before, end in _places(text, word)
    )

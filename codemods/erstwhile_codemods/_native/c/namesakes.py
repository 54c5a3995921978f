"""What the project's own declarations say against rewriting a word: it has the old name itself, or the new one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ..._findings import Code
from ..._source.document import suffix_of
from ..._uses import Cleared, Obstacle
from ..symbols import Symbol
from .conditions import Conditions, Side, prefixes_of
from .file import CFile, Declared
from .includes import Includes, is_header
from .lexer import words_among
from .macros import Role, callee_of
from .project import Project
from .surroundings import (
    Reach,
    block_around,
    body_start,
    is_in_method,
    is_in_namespace,
    is_tagged,
    name_of_scope,
    reach_of,
    stands_alone,
)
from .tokens import OUTSIDE, Run, Token
from .vocabulary import CONTROL, looks_like_macro

_OWN = Cleared("the project declares this name itself")
_FEW = 16  # declarations that one use is held against, so that a file with thousands takes linear time
_FIELDS = (Reach.MEMBER, Reach.NAMESPACE)


class Doubt(Obstacle):
    """An obstacle that a compiler may lift."""


def doubt(reason: str) -> Doubt:
    return Doubt(Code.DOUBTFUL_RECEIVER, reason)


class _MacroDeclarations(NamedTuple):
    blocks: dict[tuple[Run, int], int]  # the first in each block
    files: dict[Path | None, bool]  # whether one is outside the functions; None stands for the whole project


class _ByFile(dict[Path, list[Declared]]):
    def __init__(self, declared: Iterable[Declared], includes: Includes) -> None:
        for each in declared:
            self.setdefault(each.file.path, []).append(each)
        self._includes = includes
        self._shared = [path for path in self if is_header(path) or len(includes.above(path)) > 1]

    def near(self, path: Path) -> list[Path]:
        """The files that may be in one translation unit with a file, which comes first."""
        if not self:
            return []  # without following every include of the project
        others = (
            *sorted(self._includes.above(path)),
            *(it for it in self._shared if self._includes.may_meet(path, it)),
        )
        return [each for each in dict.fromkeys((path, *others)) if each in self]


class Namesakes:
    """For one symbol."""

    def __init__(self, project: Project, symbol: Symbol, conditions: Callable[[CFile], Conditions], root: Path) -> None:
        self._project, self._symbol, self._conditions, self._root = project, symbol, conditions, root
        self._seen: dict[tuple[Path, bool], tuple[list[Declared], list[Declared]]] = {}
        self._is_fallback = cache(self._supplies_old_name)
        self._clashes: dict[Path, Declared | None] = {}
        self.owner: Path | None = None  # a header of the project's that was found to have the old name as its own

    @cached_property
    def scopes(self) -> set[bytes]:
        """The project's classes and namespaces that declare the old word."""
        tokens = (each.token for each in self._project.declared(self._symbol.word) if each.facts.reach in _FIELDS)
        return {name for run, at in tokens if (name := name_of_scope(run, block_around(run, at)))}

    def stand_in(self, path: Path) -> bytes | None:
        """A class with the old member that is put in the library's place under `#if`, in what a file includes."""
        below = self._project.includes.below(path) if self._stand_ins else set()
        return next((name for each, name in self._stand_ins if each in below), None)

    @cached_property
    def _stand_ins(self) -> list[tuple[Path, bytes]]:
        owner, found = self._symbol.scope.rpartition("::")[2].encode(), []
        own = self.scopes - {owner} if self._symbol.entry.of else set()
        for file in self._project.files_with(owner) if own else ():
            groups = {each.group[0] for token in file.spellings(owner) for each in file.conditions(token)}
            in_doubt = {each for first in groups for each in first.group}
            in_doubt -= {each for token in file.spellings(owner) for each in file.conditions(token)}
            for name in sorted(words_among(own, file.code)) if in_doubt else ():
                if any(not in_doubt.isdisjoint(file.conditions(token)) for token in file.spellings(name)):
                    found.append((file.path, name))
        return found

    def in_scope(self, file: CFile, token: Token) -> Cleared | Obstacle | None:
        """What a declaration of the old word in a function, class or namespace around a token makes of it."""
        own = file.declared(self._symbol.word).get(token)
        found = own if own and own.facts.reach is not Reach.FILE else file.hiding(self._symbol.word, token)
        if not found or (is_tagged(*token) and not found.is_tag):
            return None
        if found.facts.reach in _FIELDS:
            return _OWN if found is own and found.facts.is_sure else doubt("it may be the project's own here")
        if found.facts.is_sure and found.facts.is_definition and self._is_compiled_with(found, file, token):
            return _OWN
        return doubt("a local declaration may have this name")

    def of_old_name(self, file: CFile, token: Token) -> Cleared | Obstacle | None:
        """For a global name that nothing around the token hides."""
        own = file.declared(self._symbol.word).get(token)
        if own and own.facts.is_sure and (own.facts.is_definition or own not in self._globals):
            return _OWN
        return self.at_file_level(file, token) or self._elsewhere(file, token, self._symbol.word)

    def of_new_name(self, file: CFile, token: Token) -> Obstacle | None:
        new = self._symbol.new_word
        if (local := file.hiding(new, token)) and token.run[token.at - 1] != b"::":
            if local.facts.reach is Reach.LOCAL:
                return Obstacle(Code.CLASH, f"a local `{new.decode()}` would capture it")
            return Doubt(Code.CLASH, f"the project's own `{new.decode()}` may capture it")
        declared = self._new_in.get(file.path, [])
        place = bisect_right(declared, token.offset, key=lambda each: each.token.offset)
        if any(each.holds(token) for each in declared[max(place - _FEW, 0) : place + 1]):
            return Obstacle(Code.CLASH, f"`{new.decode()}` is defined through it, and would refer to itself")
        if clash := self._clash(file.path):
            return Obstacle(Code.CLASH, f"{self._shown(clash)} has a `{new.decode()}` of its own")
        if found := self._elsewhere(file, token, new):
            return type(found)(Code.CLASH, found.reason)
        return None

    def at_file_level(self, file: CFile, token: Token, *, may_overload: bool = True) -> Cleared | Obstacle | None:
        run, at = token
        seen, unseen = self._seen_from(file, is_tagged(run, at))
        is_in_code = run is file.tokens.code
        for each in seen:
            is_later = is_in_code and each.file is file and each.token.offset > token.offset
            is_no_call = is_in_code and each.is_macro and each.is_function and run[at + 1] != b"("
            if is_later or is_no_call or not each.facts.is_sure or not (each.facts.is_definition or self._is_defined):
                continue
            if each.is_macro and _leaves_name_to_library(each, file, token):
                continue
            if self._is_fallback(each):
                return Cleared("the project keeps the old name working with a fallback")
            if self._is_compiled_with(each, file, token):
                is_c = not may_overload or suffix_of(file.path) in (".c", ".h") or self._is_declared_in_c
                if each.is_function and not each.is_macro and not is_c:
                    return doubt("the project has a function of this name, which the library's may overload")
                self.owner = self.owner or (each.file.path if is_header(each.file.path) else None)
                return _OWN
        if not (other := next(iter(seen or unseen), None)):
            return None
        reason = f"{self._shown(other)} declares this name itself"
        is_provable = other.facts.is_definition and not other.is_macro and not other.facts.is_sure
        return doubt(reason) if is_provable else Obstacle(Code.DOUBTFUL_RECEIVER, reason)

    def _seen_from(self, file: CFile, is_tag: bool) -> tuple[list[Declared], list[Declared]]:
        """The declarations that a file includes, and the others that may still reach it."""
        if (key := (file.path, is_tag)) not in self._seen:
            includes = self._project.includes
            tags = {is_tag} if is_tag or file.is_plain_c else {True, False}
            near = (each for path in self._old_in.near(file.path) for each in self._old_in[path])
            fitting = [each for each in near if each.is_macro or each.is_tag in tags]
            seen = [each for each in fitting if each.file.path in includes.below(file.path)]
            self._seen[key] = seen[:_FEW], fitting or self._exported
        return self._seen[key]

    def _elsewhere(self, file: CFile, token: Token, word: bytes) -> Obstacle | None:
        """A declaration whose scope the tokens do not show: a base's member, or a local where a macro is used."""
        run, at = token
        reaches, leaks = self._reaches[word]
        if found := self._declared_by_macro(file, token, word):
            return found
        if any(run[bracket - 1] in self._enclosing[word] for bracket in run.around(at)):
            return doubt(f"a macro declares a `{word.decode()}` around this argument")
        if not reaches or run[at - 1] == b"::":
            return None
        name, in_macro = word.decode(), run is not file.tokens.code and run[1] == b"define"
        if leaks:
            return doubt(f"a macro of the project's declares a `{name}` wherever it is used")
        if (in_macro or file.hosts) and (Reach.LOCAL in reaches or (not file.is_plain_c and reaches - {Reach.FILE})):
            what = "this macro may mean where it is used" if in_macro else "this file may mean where it is included"
            return doubt(f"the project has a `{name}` of its own, which {what}")
        may_follow_dot = looks_like_macro(callee_of(run, at)) or (in_macro and at == body_start(run))
        if Reach.MEMBER in reaches and word == self._symbol.word and may_follow_dot:
            return doubt(f"the project has a field `{name}`, which the macro may mean")
        if file.is_plain_c:
            return None
        if Reach.MEMBER in reaches and is_in_method(run, at):
            return doubt(f"a class of the project's has a member `{name}`")
        if Reach.NAMESPACE in reaches and (
            is_in_namespace(run, at) or is_in_method(run, at) or run[at + 1] == b"(" or self._is_opened(file, word)
        ):
            return doubt(f"a namespace of the project's has a `{name}`")
        return None

    def _is_opened(self, file: CFile, word: bytes) -> bool:
        """Whether `using` may bring a namespace's word into a file. Any header may hold the directive."""
        has_headers = len(self._project.includes.below(file.path)) > 1
        return has_headers or file.uses_namespaces or any(it.run[it.at - 1] == b"::" for it in file.spellings(word))

    @cached_property
    def _reaches(self) -> dict[bytes, tuple[set[Reach], bool]]:
        """For both words: how far the project's declarations reach, and whether one is left behind by a macro."""
        found = {}
        for word in (self._symbol.word, self._symbol.new_word):
            declared = [each for each in self._project.declared(word) if not each.is_macro]
            in_code = [each for each in declared if each.token.run is each.file.tokens.code]
            leaks = any(_outlasts_macro(*each.token) for each in set(declared) - set(in_code))
            reaches = {each.facts.reach for each in in_code} | ({Reach.LOCAL} if leaks else set())
            found[word] = reaches - {Reach.FILE}, leaks
        return found

    @cached_property
    def _enclosing(self) -> dict[bytes, set[bytes]]:
        """For both words: the macros in whose bodies it is a local."""
        found = {}
        for word in (self._symbol.word, self._symbol.new_word):
            tokens = (each.token for each in self._project.declared(word) if not each.is_macro)
            names = {run[2] for run, at in tokens if run[0] == b"#" and at >= body_start(run)}
            found[word] = self._project.macros.using(names)
        return found

    def _declared_by_macro(self, file: CFile, token: Token, word: bytes) -> Obstacle | None:
        run, at = token
        for role, (blocks, files) in self._macro_declarations[word].items():
            if run is file.tokens.code:
                is_reached = any(blocks.get((run, block), at) < at for block in (*run.around(at), OUTSIDE))
            else:
                is_reached = file.path in files  # a macro may be used anywhere
            if role is Role.DECLARED and (is_reached or None in files):
                return doubt(f"a macro may declare a `{word.decode()}`")
            headers = (path for path, is_at_top in files.items() if is_at_top and path and path != file.path)
            if is_reached or not self._project.includes.below(file.path).isdisjoint(headers):
                return Obstacle(
                    Code.PASSED_AS_DATA, f"a macro whose header was not found may declare `{word.decode()}`"
                )
        return None

    @cached_property
    def _macro_declarations(self) -> dict[bytes, dict[Role, _MacroDeclarations]]:
        """For both words: where a known macro declares it, and where one that is not known stands as a statement."""
        found: dict[bytes, dict[Role, _MacroDeclarations]] = {self._symbol.word: {}, self._symbol.new_word: {}}
        for word, by_role in found.items():
            for file, (run, at) in ((it, each) for it in self._project.files_with(word) for each in it.spellings(word)):
                for role in self._project.macros.roles_at(run, at) & {Role.DECLARED, Role.UNKNOWN}:
                    callee = run.parents[at] - 1
                    if role is Role.UNKNOWN and (not stands_alone(run, callee) or file.declares_surely(run[callee])):
                        continue
                    blocks, files = by_role.setdefault(role, _MacroDeclarations({}, {}))
                    block = run.parents[callee]
                    is_local = block != OUTSIDE and reach_of(run, block) is Reach.LOCAL
                    blocks.setdefault((run, block if is_local else OUTSIDE), at)
                    key = file.path if is_local or role is Role.UNKNOWN else None
                    files[key] = files.get(key, False) or not is_local
        return found

    @cached_property
    def _globals(self) -> dict[Declared, None]:
        """The declarations of the old name that a new library leaves standing, and that mean something else."""
        declared = self._at_top(self._symbol.word)
        bundled = {path for path in self._new_in if is_header(path)}
        return {
            each: None
            for each in declared
            if (each.facts.is_definition or each.file.path not in bundled)
            and (self._is_fallback(each) or not self._is_alias(each))
        }

    @cached_property
    def is_exported(self) -> bool:
        """Whether the project defines the old name for the linker."""
        return any(each.facts.is_sure for each in self._exported)

    @cached_property
    def _exported(self) -> list[Declared]:
        return [each for each in self._globals if each.facts.is_definition and not each.facts.is_private]

    @cached_property
    def _is_declared_in_c(self) -> bool:
        return any(each.file.is_plain_c for each in self._globals)

    @cached_property
    def _is_defined(self) -> bool:
        return any(each.facts.is_definition and not each.is_macro for each in self._globals)

    @cached_property
    def _old_in(self) -> _ByFile:
        return _ByFile(self._globals, self._project.includes)

    @cached_property
    def _new_in(self) -> _ByFile:
        return _ByFile(self._at_top(self._symbol.new_word), self._project.includes)

    @cached_property
    def _bundled(self) -> set[Path]:
        return {each for each in self._new_in if is_header(each) and self._is_bundled(each)}

    def _at_top(self, word: bytes) -> list[Declared]:
        return [
            each
            for each in self._project.declared(word)
            if each.facts.reach is Reach.FILE
            and self._conditions(each.file).side(each.file.tokens.branch_at(each.token.offset))
            not in (Side.OLD, Side.BLIND)
        ]

    def _is_alias(self, old: Declared) -> bool:
        word, new = self._symbol.word, self._symbol.new_word
        return old.texts[1:] in ([b"define", word, new], [new, word, b";"]) and old.texts[0] in (b"#", b"typedef")

    def _supplies_old_name(self, old: Declared) -> bool:
        """Whether the project supplies the old name to the versions that lack it."""
        branches = list(old.file.conditions(old.token))
        if not self._conditions(old.file).is_tested(branches):
            return False
        tests_old = any(self._symbol.word in branch.directive.texts for branch in branches)
        return not (tests_old and self._symbol.new_word) or self._symbol.new_word in old.texts

    def _is_compiled_with(self, declared: Declared, file: CFile, token: Token) -> bool:
        needed = set(declared.file.conditions(declared.token))
        return not needed or (declared.file is file and needed <= set(file.conditions(token)))

    def _clash(self, path: Path) -> Declared | None:
        """A definition of the new name that is the project's own, and no copy of the library's."""
        if path not in self._clashes:
            headers = self._bundled
            near = self._new_in.near(path)
            found = [it for each in near for it in self._new_in[each] if it.facts.is_definition]
            found = [it for it in found if not self._conditions(it.file).is_tested(it.file.conditions(it.token))]
            own = [it for it in found if it.file.path not in headers and (it.facts.is_private or not headers)]
            macros = {it.file.path.name: it for it in found if it.is_macro}
            self._clashes[path] = next(iter(own or list(macros.values())[1:]), None)
        return self._clashes[path]

    def _is_bundled(self, header: Path) -> bool:
        """Whether a header passes for the library's. One that includes the library's from elsewhere does not."""
        entry, includes = self._symbol.entry, self._project.includes
        if entry.header and header.as_posix().endswith(f"/{entry.header}"):
            return True
        if all(each.is_tag or each.texts[0] == b"typedef" for each in self._new_in[header]):
            return True  # a second type of the library's name would not compile
        if any(self._is_named_for_library(it) and not includes.files_named(it) for it in includes.names(header)):
            return not any(each.facts.is_definition for each in self._new_in[header])
        inner = header.relative_to(self._root) if header.is_relative_to(self._root) else header
        return includes.is_system_style(header) or self._is_named_for_library(inner.as_posix())

    def _is_named_for_library(self, name: str) -> bool:
        package = self._symbol.entry.package
        prefixes = prefixes_of(package, self._symbol.word, self._symbol.new_word)
        words = re.findall(r"[a-z0-9]+", name.lower())
        return package.lower() in name.lower() or any(word.encode() in prefixes for word in words)

    def _shown(self, declared: Declared) -> str:
        return f"{declared.file.path.name}:{declared.file.tokens.lines.position(declared.token.offset)[0]}"


def _leaves_name_to_library(macro: Declared, file: CFile, token: Token) -> bool:
    """Whether a macro wraps what has its name, or has ended before a token."""
    run, at = macro.token
    if run[at] in run.texts[at + 1 :]:
        return True
    if macro.file.path == file.path:
        return file.undefines(run[at], macro.token.offset, token.offset)
    is_ended = macro.file.undefines(run[at], macro.token.offset, len(macro.file.code))
    return is_ended or file.undefines(run[at], 0, token.offset)


def _outlasts_macro(run: Run, at: int) -> bool:
    """Whether what a macro's body declares is still in scope after it."""
    return all(each not in run.partners or run[each - 1] in CONTROL for each in run.around(at))

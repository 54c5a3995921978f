"""Gives each token with an old spelling its verdict, as far as the tokens alone allow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from packaging.version import Version

from ..._errors import FileError
from ..._findings import Code
from ..._uses import Cleared, Obstacle, Outcome, Use
from ..._words import occurrences
from ..symbols import Symbol
from .conditions import Conditions, Rename, Side
from .fallbacks import can_fall_back, with_fallback
from .file import CFile
from .macros import Role, callee_of
from .namesakes import Doubt, Namesakes, doubt
from .project import Project
from .surroundings import Reach, body_start, head_of, is_label, is_member_access, is_qualified
from .tokens import Token, Tokens
from .vocabulary import is_name

_TESTS = (b"if", b"ifdef", b"ifndef", b"elif", b"elifdef", b"elifndef")
_PROSE = (b"include", b"include_next", b"import", b"error", b"warning", b"line")
_READ_STRINGS = (b"asm", b"__asm", b"__asm__", b"_Pragma", b"__pragma")
WRAPPERS = (b"__wrap_", b"__real_")  # the linker's `--wrap` puts them before a name
_LONGEST_QUALIFIER = 32  # tokens
_FALLBACK = Cleared("it is in a fallback for older versions")
_BLIND = Obstacle(
    Code.VERSION_GAP,
    "its `#if` sees only macros, and no header shows that the new name is one, so new versions may compile this too",
)


@dataclass(frozen=True, slots=True)
class Verdict:
    word: bytes
    start: int
    outcome: Outcome
    candidates: Sequence[Symbol] = ()  # what a compiler may prove it to be
    qualifier: int = 0  # where its qualified name starts
    is_in_macro: bool = False

    def unedited(self, reason: str) -> Verdict:
        """With a finding in place of its edit."""
        if not isinstance(use := self.outcome, Use) or not use.edits:
            return self
        return replace(self, outcome=replace(use, edits=(), obstacle=Obstacle(Code.NO_REWRITE, reason)))


class Judge:
    def __init__(self, project: Project, symbols: Mapping[bytes, Sequence[Symbol]], root: Path) -> None:
        self._project, self._symbols, self._root = project, symbols, root
        self._conditions: dict[tuple[Path, Symbol], Conditions] = {}
        self.namesakes: dict[Symbol, Namesakes] = {}
        self._new_names = cache(self._new_names_by)
        self._wrapped = {prefix + word: word for word in symbols for prefix in WRAPPERS}
        self._wanted = set(symbols), set(self._wrapped)

    def verdicts(self, path: Path) -> Iterator[Verdict]:
        """Raises `FileError`."""
        spelt = self._project.words.get(path, set())
        words, wrappers = (sorted(spelt & each) for each in self._wanted)
        pasted = [(offset, word) for offset, word in self._project.pasted_in(path) if word in self._symbols]
        if not words and not pasted and not wrappers:
            return
        file = self._project.file(path)
        continued = {start for start, _, _ in file.tokens.continued}
        for word in words:
            tokens = {token.offset: token for token in file.spellings(word)}
            for start in occurrences(file.code, word):
                if start not in continued:
                    yield self._verdict(file, tokens[start], word) if start in tokens else self._text(file, start, word)
        for start, end, word in file.tokens.continued:
            if word in self._symbols:
                yield from self.assembled(path, start, end, word, "a continued line puts it together")
        for name, start in ((it, each.offset) for it in wrappers for each in file.spellings(it)):
            reason = "the linker's `--wrap` ties this name to it, so both must change together with that flag"
            yield from self.assembled(path, start, start + len(name), self._wrapped[name], reason)
        for start, word in pasted:
            if (token := file.tokens.at(start)) and not (token.run[1] == b"define" and token.at == 2):
                end = start + len(token.run[token.at])
                yield from self.assembled(path, start, end, word, "this macro may put it together")

    def after(self, path: Path, symbol: Symbol) -> Cleared | Obstacle | None:
        """What the project's declarations make of a global name that follows a file's C."""
        try:
            file = CFile(path, Tokens(b"%b\n;%b(0);" % (self._project.code(path), symbol.word)))
        except FileError:
            return doubt("the C in this file cannot be read")
        last = file.spellings(symbol.word)[-1:]
        return self._namesakes_of(symbol).at_file_level(file, last[0], may_overload=False) if last else None

    def _verdict(self, file: CFile, token: Token, word: bytes) -> Verdict:
        start, end = token.offset, token.offset + len(word)
        found = [(symbol, self._weigh(file, token, symbol)) for symbol in self._symbols[word]]
        left = [(symbol, result) for symbol, result in found if not isinstance(result, Cleared)]
        if not left:
            return Verdict(word, start, next(result for _, result in found if isinstance(result, Cleared)))
        symbol, obstacle = left[0]
        if obstacle is None and len(left) == 1:
            return Verdict(
                word, start, _tied(file, token, with_fallback(file, token, symbol) or symbol.use(start, end))
            )
        use = _tied(file, token, symbol.report(start, end, obstacle or doubt("several entries have this name")))
        if any(result and not isinstance(result, Doubt) for _, result in left):
            return Verdict(word, start, use)
        run, first = token
        while is_qualified(run, first) and is_name(run[first - 2]) and token.at - first < _LONGEST_QUALIFIER:
            first -= 2
        return Verdict(word, start, use, [each for each, _ in left], run.offsets[first], run is not file.tokens.code)

    def _weigh(self, file: CFile, token: Token, symbol: Symbol) -> Cleared | Obstacle | None:
        """None if the token is the symbol's, and the new name can take its place."""
        run, at = token
        conditions, branch = self._conditions_of(file, symbol), file.tokens.branch_at(token.offset)
        keyword = b"" if run is file.tokens.code else run[1]
        if keyword in _PROSE or (keyword and (at == 1 or run[run.parents[at] - 1].startswith(b"__has_"))):
            return Cleared("it is no name in this directive")
        if not symbol.is_global and (keyword in _TESTS or keyword == b"undef"):
            return Cleared("this directive can only name a macro")
        if keyword in _TESTS and branch:
            if conditions.chooses(branch):
                return _FALLBACK
            branch = branch.outer
        if (side := conditions.side(branch)) is Side.OLD:
            return _FALLBACK
        result = self._global(file, token, symbol) if symbol.is_global else self._scoped(file, token, symbol)
        if isinstance(result, Cleared):
            return result
        if side is Side.BLIND:
            return _BLIND
        obstacle = self._position(file, token, keyword)
        if side is Side.UNCLEAR:
            obstacle = Obstacle(Code.VERSION_GAP, "it may be the old side of a test for the library's version")
        return obstacle if obstacle and (result is None or isinstance(result, Doubt)) else result

    def _global(self, file: CFile, token: Token, symbol: Symbol) -> Cleared | Obstacle | None:
        run, at = token
        namesakes = self._namesakes_of(symbol)
        if is_member_access(run, at):
            return Cleared("it is a field or a method")
        if is_label(run, at):
            return Cleared("it is a label")
        if is_qualified(run, at):
            is_own = run[at - 2] in namesakes.scopes
            return Cleared("it is another scope's") if is_own else doubt("it is qualified by a class or a namespace")
        found = namesakes.in_scope(file, token) if run[at - 1] != b"::" else None
        found = found or namesakes.of_old_name(file, token)
        return found or (namesakes.of_new_name(file, token) if symbol.is_rewritten or can_fall_back(symbol) else None)

    def _scoped(self, file: CFile, token: Token, symbol: Symbol) -> Cleared | Obstacle:
        """For a member or a qualified name, which only a compiler can prove."""
        run, at = token
        if is_member_access(run, at):
            if not symbol.entry.of and run[at + 1] != b"(" and run[at - 1] != b"~":
                return Cleared("it is a field")
            if rival := self._namesakes_of(symbol).stand_in(file.path):
                return Obstacle(
                    Code.DOUBTFUL_RECEIVER, f"under another `#if`, `{rival.decode()}` takes its class's place"
                )
            return doubt("the type that it is looked up in is not known")
        if is_label(run, at):
            return Cleared("it is a label")
        own = file.declared(symbol.word).get(token)
        if own and own.facts.is_sure and own.facts.reach is Reach.MEMBER:
            head = head_of(run, run.parents[at])
            if b":" not in head and not self._may_be_owner(token, symbol):
                return Cleared("it is declared in another class, which has no base")
        elif own and own.facts.is_sure and (own.is_macro or (own.facts.reach is Reach.FILE and symbol.scope)):
            return Cleared("the project declares this name itself")
        elif not is_qualified(run, at) and (local := file.hiding(symbol.word, token)):
            if local.facts.reach is Reach.LOCAL and isinstance(
                found := self._namesakes_of(symbol).in_scope(file, token), Cleared
            ):
                return found
        is_argument = bool(callee_of(run, at)) or run is not file.tokens.code
        if file.is_plain_c and not own and not is_argument:
            return Cleared("it is no field here")
        return doubt("it may be the library's, or the project's own")

    def _may_be_owner(self, token: Token, symbol: Symbol) -> bool:
        """Whether a member is declared in the library's own class: by its tag, its typedef, or without either."""
        run, at = token
        brace = run.parents[at]
        end = run.end_of(brace)
        head = head_of(run, brace)
        is_anonymous = len(head) == 1 and run[end + 1] == b";"
        return is_anonymous or symbol.scope.rpartition("::")[2].encode() in (*head, *run.texts[end + 1 : end + 4])

    def _position(self, file: CFile, token: Token, keyword: bytes) -> Obstacle | None:
        """Why the spelling matters at a place."""
        run, at = token
        if keyword and keyword not in _TESTS and keyword != b"define":
            return Obstacle(Code.NO_REWRITE, f"it stands in `#{keyword.decode(errors='replace')}`")
        if b"##" in (run[at - 1], run[at + 1]):
            return Obstacle(Code.NO_REWRITE, "`##` makes it part of a longer word")
        callee, name = callee_of(run, at), run[run.parents[at] - 1]
        roles, quoter = self._project.macros.roles_at(run, at), self._project.macros.quoter_of(run, at)
        if quoter or roles - {Role.UNKNOWN}:
            reason = (
                f"the macro `{(quoter or name).decode(errors='replace')}` uses its spelling, in a string or as a name"
            )
            return Obstacle(Code.PASSED_AS_DATA, reason)
        if roles and not file.declares_surely(name):
            reason = "it goes to a macro whose header was not found, and which may quote, paste or declare it"
            return Obstacle(Code.PASSED_AS_DATA, reason)
        if callee and keyword == b"define" and callee in run.texts[3 : body_start(run)]:
            return Obstacle(
                Code.PASSED_AS_DATA, "it is passed to a macro that is not known, which may use its spelling"
            )
        return None

    def _text(self, file: CFile, start: int, word: bytes) -> Verdict:
        """For a word in a comment or a string."""
        end, token = start + len(word), file.tokens.holding(start)
        if token and (reason := _why_string_matters(token, word)):
            for symbol in self._live(file, start, word):
                if symbol.is_global and not symbol.entry.ambiguous:
                    return Verdict(word, start, symbol.report(start, end, Obstacle(Code.PASSED_AS_DATA, reason)))
        return Verdict(word, start, Cleared("it stands in a comment or a string"))

    def assembled(self, path: Path, start: int, end: int, word: bytes, reason: str) -> Iterator[Verdict]:
        """The finding for an old name that no single token spells."""
        for symbol in self._live(self._project.file(path), start, word):
            yield Verdict(word, start, symbol.report(start, end, Obstacle(Code.NO_REWRITE, reason)))
            return

    def _live(self, file: CFile, offset: int, word: bytes) -> Iterator[Symbol]:
        """The symbols of a word for which a place is no fallback, and which the project does not define."""
        for symbol in self._symbols[word]:
            if self._conditions_of(file, symbol).side(file.tokens.branch_at(offset)) is not Side.OLD:
                if not (symbol.is_global and self._namesakes_of(symbol).is_exported):
                    yield symbol

    def _namesakes_of(self, symbol: Symbol) -> Namesakes:
        if symbol not in self.namesakes:
            conditions = lambda file: self._conditions_of(file, symbol)  # noqa: E731
            self.namesakes[symbol] = Namesakes(self._project, symbol, conditions, self._root)
        return self.namesakes[symbol]

    def _conditions_of(self, file: CFile, symbol: Symbol) -> Conditions:
        if (key := (file.path, symbol)) not in self._conditions:
            package, gone = symbol.entry.package, symbol.entry.removed or symbol.entry.since
            new_names = {*self._new_names(package, gone), *([symbol.new_word] if symbol.is_global else ())} - {b""}
            rename = Rename(package, symbol.word, symbol.new_word, gone, new_names, self._project.is_macro)
            self._conditions[key] = Conditions(rename, [token.offset for token in file.spellings(symbol.new_word)])
        return self._conditions[key]

    def _new_names_by(self, package: str, release: str) -> list[bytes]:
        own = (it for found in self._symbols.values() for it in found if it.is_global and it.entry.package == package)
        return [each.new_word for each in own if Version(each.entry.since) <= Version(release)]


def _why_string_matters(token: Token, word: bytes) -> str:
    run, at = token
    keyword = run[1] if run[0] == b"#" else b""
    if not run[at].endswith(b'"') or keyword in _PROSE or (keyword == b"pragma" and run[2] in (b"message", b"GCC")):
        return ""
    paren = run.parents[at]
    if keyword == b"pragma" or any(text in _READ_STRINGS for text in run.texts[max(paren - 3, 0) : max(paren, 0)]):
        return "it stands in a string that the compiler, the assembler or the linker reads"
    if run[at].lstrip(b"LuU8") == b'"%b"' % word:
        return "a string spells it, and a look-up by name, such as `dlsym`, would need the new one"
    return ""


def _tied(file: CFile, token: Token, use: Use) -> Use:
    """`#ifdef OLD` gets the new name only together with the uses that it guards."""
    word = token.run[token.at]
    tests = (branch for branch in file.conditions(token) if word in branch.words)
    ties = frozenset(f"{file.path}:{branch.start}:{word!r}" for branch in tests)
    return replace(use, ties=ties, anchors=ties) if ties else use

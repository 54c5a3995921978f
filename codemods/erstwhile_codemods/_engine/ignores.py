"""Writes the suppressions that were asked for, and finds those that suppress nothing."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from erstwhile._manifest import Entry

from .._errors import FileError
from .._findings import Code, Finding
from .._job import Job
from .._kinds.shared.suppressions import Comment, Comments, suppressions_in
from .._semantics.bindings import local_name
from .._semantics.source import Source
from .._source.document import PROSE
from .._source.edits import Edit, UnitKind
from .._source.ignore_comments import WORD
from .._source.layers import line_end
from .._uses import Use
from .decide import Decision

_COMMENT = Entry("comment", f"{WORD}: ignore", since="", package="")


class Ignores:
    def __init__(self, source: Source) -> None:
        self._source, self._document = source, source.document
        self._comments = _comments_in(source)

    def added(self, decisions: Sequence[Decision]) -> tuple[list[Edit], set[Use]]:
        """The comments, and the uses that get one. Each names the code that the use has whatever its partners do."""
        wanted: dict[tuple[int, int], list[Decision]] = {}
        for decision in decisions:
            wanted.setdefault(self._unit_and_spot(decision.use), []).append(decision)
        edits, served = [], set()
        for (unit, spot), found in wanted.items():
            edit = self._comments(unit).edit_at(spot, {decision.own_code for decision in found})
            if edit and self._document.accepts(edit):
                edits.append(edit)
                served |= {decision.use for decision in found}
        return edits, served

    def unused(self, decisions: Sequence[Decision], job: Job) -> Iterator[tuple[Finding, Edit | None]]:
        """Each with the edit that mends it, if that is to be made."""
        try:
            keys = [0] if self._is_c else [program.key for program in self._source.programs(WORD)]
            comments = [comment for key in keys for comment in self._comments(key).all]
        except FileError:
            return  # nothing is known of a file that does not parse
        if self._document.kind is UnitKind.DOCTEST:
            yield from self._unused_marks(decisions, job)
        needed = self._needed(decisions) if comments else {}
        for comment in comments:
            used = needed.get(comment, set())
            kept = [name for name in comment.names if Code.named(name) in used]
            if Code.UNUSED_IGNORE in map(Code.named, comment.names) or (used and len(kept) == len(comment.names)):
                continue
            edit = comment.naming(kept) if kept else self._comments(comment.unit).removal(comment)
            if not (job.unsafe_fixes and not job.silencing and edit and self._document.accepts(edit)):
                edit = None
            idle = ", ".join(name for name in comment.names if name not in kept)
            place = self._document.place(comment.unit, comment.word_start, comment.end)
            reason = f"no use here has the code {idle}" if idle else ""
            yield Finding(self._source.path, place, Code.UNUSED_IGNORE, _COMMENT, "", reason, bool(edit)), edit

    def _unused_marks(self, decisions: Sequence[Decision], job: Job) -> Iterator[tuple[Finding, Edit | None]]:
        """The comments in a page's prose, which keep a block or the whole page whatever codes they name."""
        from .._source.pages import marks_in

        place = self._document.place
        lines = {place(it.use.unit, it.use.start, it.use.end).line for it in decisions if it.silenced}
        for mark in marks_in(self._source.path, self._document.code(PROSE)):
            kept, found = place(PROSE, mark.kept.start, mark.kept.stop), place(PROSE, *mark.words)
            if lines.isdisjoint(range(kept.line, kept.end_line + 1)) and Code.UNUSED_IGNORE.number not in found.excerpt:
                edit = Edit(PROSE, *mark.lines, "") if job.unsafe_fixes and not job.silencing else None
                yield Finding(self._source.path, found, Code.UNUSED_IGNORE, _COMMENT, "", "", bool(edit)), edit

    @property
    def _is_c(self) -> bool:
        return self._document.kind is UnitKind.C

    def _unit_and_spot(self, use: Use) -> tuple[int, int]:
        """An example's comment follows its string, whose value the program may depend on. A Markdown cell is none."""
        spot = self._spot(use.unit - 1 if use.unit else use.start)
        if use.unit and not self._document.accepts(Edit(0, spot, spot, " ")):
            return use.unit, self._comments(use.unit).spot_for(use.start)
        return 0, spot

    def _spot(self, offset: int) -> int:
        spot = self._comments(0).spot_for(offset)
        if self._document.kind not in (UnitKind.NOTEBOOK, UnitKind.DOCTEST):
            return spot
        code = self._document.code(0)
        line = code[code.rfind(b"\n", 0, offset) + 1 : line_end(code, offset)]
        is_magic = not self._document.place(0, offset, offset).excerpt.rstrip().endswith(line.strip().decode())
        return line_end(code, offset) - len(line.lstrip()) if is_magic else spot

    def _needed(self, decisions: Sequence[Decision]) -> dict[Comment, set[Code]]:
        needed: dict[Comment, set[Code]] = {}
        imported: dict[str, set[Code]] = {}
        for decision in decisions:
            use = decision.use
            for comment in self._comments(use.unit).covering(use.start) if decision.silenced else ():
                needed.setdefault(comment, set()).update(decision.silenced & comment.codes)
            if not self._is_c and isinstance(alias := self._source.program(use.unit).at(use.start).syntax, ast.alias):
                imported.setdefault(local_name(alias), set()).add(decision.own_code)
        # A comment on a name that an old import binds keeps its spelling.
        for name, codes in imported.items():
            for site in (site for site in self._source.sites(name) if isinstance(site.syntax, ast.Name)):
                for comment in self._comments(site.program.key).covering(site.start):
                    needed.setdefault(comment, set()).update(codes & comment.codes)
        return needed


def _comments_in(source: Source) -> Callable[[int], Comments]:
    if source.document.kind is not UnitKind.C:
        return suppressions_in(source)
    from .._native.build_scripts import ScriptComments, is_build_script
    from .._native.c.suppressions import Suppressions
    from .._native.c.tokens import Tokens

    if is_build_script(source.path.name):
        return cache(lambda key: ScriptComments(source.document.code(key)))
    return cache(lambda key: Suppressions(Tokens(source.document.code(key))))

"""The imports whose last use a file's edits take away, and that nothing else may need."""

from __future__ import annotations

import ast
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from .. import _dotted as dotted
from .._kinds.path.local_names import is_marked_as_unused, local_name_of
from .._kinds.shared.scan import Scan
from .._semantics.imports import clauses_of
from .._semantics.program import Node, Program
from .._source.edits import Edit, UnitKind
from .._source.syntax.parse import parse
from .._uses import ImportEdit, Use
from .._words import occurrences, words_of

# To import the first is how code gets the second, without spelling a name of it.
_EFFECTS = {"setuptools": "distutils", "mpl_toolkits": "projection"}
_ATTRIBUTE = re.compile(r"(?<=\w)\.\w+")
_BLANK_LINES = re.compile(rb"(?:[ \t]*\n)*+")


def unused_imports(scan: Scan, uses: Sequence[Use], edits: Sequence[Edit]) -> Iterator[ImportEdit]:
    """`edits` are those of `uses`."""
    if scan.source.document.kind in (UnitKind.C, UnitKind.CYTHON):  # Cython's may serve the files that `include` it
        return
    edited = {(it.unit, it.offset, it.clause) for use in uses for it in use.edits if isinstance(it, ImportEdit)}
    losses = _Losses(scan, edits)
    is_in_text = cache(lambda name: _is_in_a_string(scan, name, losses) or _is_in_prose(scan, name))
    for home, name in losses.names():
        clauses = home.bindings(name)
        if not clauses or not all(isinstance(clause.syntax, ast.alias) for clause in clauses):
            continue
        removals = [ImportEdit(home.program.key, clause.up().span[0], _index(clause), ()) for clause in clauses]
        if any((it.unit, it.offset, it.clause) in edited for it in removals) or losses.stays_in(home, name):
            continue
        if not any(_has_a_purpose(scan, clause) for clause in clauses):
            local = local_name_of(scan, clauses[0], name, uses[0].route)
            if not local.must_stay and all(losses.takes(it.program, it.start) for it in local.references):
                yield from () if is_in_text(name) else removals


def without_gaps(code: bytes, edits: Sequence[Edit]) -> list[Edit]:
    """Where a module loses lines between blank ones, the longer run of those stays. At its top, none does."""
    result: list[Edit] = []
    for edit in edits:
        if result and result[-1].end >= edit.start and _deletes_lines(code, result[-1]) and _deletes_lines(code, edit):
            edit = replace(edit, start=result.pop().start)
        if _deletes_lines(code, edit):
            above = code.count(b"\n", _text_end(code, edit.start), edit.start) - 1
            below = next(_BLANK_LINES.finditer(code, edit.end))[0].splitlines(keepends=True)
            edit = replace(edit, end=edit.end + len(b"".join(below[: above if edit.start else None])))
        elif result and edit.unit == 0 and result[-1].end > edit.start:
            result[-1] = replace(result[-1], end=edit.start)
        result.append(edit)
    return result


def _deletes_lines(code: bytes, edit: Edit) -> bool:
    starts_line = edit.start == 0 or code.endswith(b"\n", 0, edit.start)
    return edit.unit == 0 and not edit.text and starts_line and code.endswith(b"\n", edit.start, edit.end)


def _text_end(code: bytes, offset: int) -> int:
    while offset and code[offset - 1] in b" \t\n":
        offset -= 1
    return offset


class _Losses:
    def __init__(self, scan: Scan, edits: Sequence[Edit]) -> None:
        self._scan, self._edits = scan, sorted(edits)
        self._written: dict[bytes, list[Edit]] = {}
        for edit in self._edits:
            for word in _names_in(edit.text):
                self._written.setdefault(word, []).append(edit)

    def names(self) -> list[tuple[Node, str]]:
        """The names that some edit takes out, each with the scope that it lives in."""
        found = []
        for edit in self._edits:
            program = self._scan.source.program(edit.unit)
            for word in sorted(words_of(program.code[edit.start : edit.end]) - _names_in(edit.text)):
                for start in occurrences(program.code, word, edit.start, edit.end):
                    if home := self._home(program, word.decode(), start):
                        found.append((home, word.decode()))
        return list(dict.fromkeys(found))

    def takes(self, program: Program, offset: int) -> bool:
        index = bisect_right(self._edits, (program.key, offset), key=lambda edit: (edit.unit, edit.start))
        return bool(index) and self._edits[index - 1].unit == program.key and offset < self._edits[index - 1].end

    def stays_in(self, home: Node, name: str) -> bool:
        """Stops at the first use that stays, since most names have many and each costs a parse."""
        program, word = home.program, name.encode()
        start, end = home.span if len(home.trail) > 1 else (0, len(program.code))
        if any(it.unit != program.key or start <= it.start <= end for it in self._written.get(word, ())):
            return True
        left = (at for at in occurrences(program.code, word, start, end) if not self.takes(program, at))
        return any(self._home(program, name, at) == home for at in left)

    def _home(self, program: Program, name: str, offset: int) -> Node | None:
        site = program.site(name, offset)
        return self._scan.model.resolver.home(site, name) if site and isinstance(site.syntax, ast.Name) else None


def _names_in(code: str) -> set[bytes]:
    """Its words but for attributes: `datetime.timezone.utc` needs no `timezone`."""
    return words_of(_ATTRIBUTE.sub("", code).encode())


def _index(clause: Node) -> int:
    statement = clause.parent
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    return next(index for index, alias in enumerate(statement.names) if alias is clause.syntax)


def _has_a_purpose(scan: Scan, clause: Node) -> bool:
    """Whether the import may be there to be passed on, to be tried, or for what importing does."""
    imported = clauses_of(clause.parent)[_index(clause)]
    top, index = dotted.top(imported.module), scan.model.index
    if top not in scan.model.rulebook.libraries and top not in sys.stdlib_module_names:
        return True
    if imported.alias == (imported.name or imported.module) or is_marked_as_unused(clause):
        return True
    # A page's block of nothing but imports is there to show them.
    block = scan.source.document.block_at(clause.program.key, clause.span[0])
    if block and all(isinstance(each, ast.Import | ast.ImportFrom) for each in parse(block).body):
        return True
    match getattr(clause.up().parent, "body", None):
        case [first, ast.Expr(ast.Constant(str())), *_] if first is clause.parent:
            return True  # the string would become a docstring
    statements = (each.syntax for each in clause.ancestors())
    if any(isinstance(each, ast.Try | ast.TryStar | ast.With) for each in statements):
        return True
    if top in _EFFECTS and scan.holds(_EFFECTS[top]):
        return True
    # `import a.b` makes `a.b` work in every file that imports `a`.
    others = index.files_with(dotted.last(imported.module)) if "." in imported.module and not imported.name else ()
    return any(path != clause.program.path and index.holds(path, top) for path in others)


def _is_in_a_string(scan: Scan, name: str, losses: _Losses) -> bool:
    """Libraries evaluate strings among their caller's names, as in `query("x > @np.pi")` and `"y ~ np.log(x)"`."""
    used = re.compile(rf"@{name}\b|(?<![\w.]){name}[.(\[]\S")
    strings = (site for site in scan.source.sites(name) if site.string and not isinstance(site.parent, ast.Expr))
    return any(used.search(site.string or "") and not losses.takes(site.program, site.start) for site in strings)


def _is_in_prose(scan: Scan, name: str) -> bool:
    """A page's text, and its blocks that are not read, may go on with what its code has imported."""
    document = scan.source.document
    if document.kind is not UnitKind.DOCTEST:
        return False
    used = re.compile(rb"(?<![\w./])%b[.(]\w" % re.escape(name.encode()))
    return len(used.findall(document.data)) > len(used.findall(document.code(0)))

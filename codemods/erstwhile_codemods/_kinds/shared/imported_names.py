"""What a dotted path means wherever it stands in a file, where only imports bind its first name. No body is parsed."""

from __future__ import annotations

import ast

from ..._prefilter.positions import may_be_a_value, may_be_imported, names_before, only_import_of
from ..._semantics.bindings import local_name
from ..._semantics.meanings import NOTHING, Meanings
from ..._source.edits import UnitKind
from ..._words import STAR_IMPORT
from .scan import Scan


def receiver_before(scan: Scan, text: bytes, start: int) -> Meanings | None:
    """What `a.b` stands for in `a.b.word`; None unless that is the same throughout the file."""
    if not (names := names_before(text, start)):
        return None
    first = scan.once((_imported, names[0]), lambda: _imported(scan, names[0]))
    return first and scan.once((receiver_before, names), lambda: scan.model.resolver.follow(first, names[1:]))


def _imported(scan: Scan, name: str) -> Meanings | None:
    resolver, document = scan.model.resolver, scan.source.document
    if document.kind is UnitKind.MODULE and not scan.holds(STAR_IMPORT):
        if module := only_import_of(document.searchable, name):
            return frozenset({resolver.module(module, document.path)})
    program = scan.source.main
    bindings = program.top.table.get(name, ())
    if not bindings or not all(isinstance(binding.syntax, ast.alias) for binding in bindings):
        return None
    found = NOTHING
    # A name that is followed by a dot is not being bound, but for `import a.b`, which the import's line shows.
    for site in scan.source.sites(name, lambda *place: may_be_a_value(*place) or may_be_imported(*place)):
        if isinstance(alias := site.syntax, ast.alias):
            found |= resolver.of_import(site) if local_name(alias) == name else NOTHING
        elif not isinstance(site.syntax, ast.Attribute | ast.Constant | ast.ImportFrom | ast.JoinedStr | ast.keyword):
            if not isinstance(getattr(site.syntax, "ctx", None), ast.Load):
                return None
    return found | resolver.global_of(program, name) or None

"""Old paths that tools read outside the code: in `# type:` comments, and in the output that a doctest expects."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._findings import Code
from ..._prefilter.positions import may_be_example
from ..._semantics.meanings import External, Meanings
from ..._source.doctests import expected_output
from ..._source.edits import UnitKind
from ..._uses import Obstacle, Use
from ..shared.scan import Scan
from .old_paths import old_path

EXPECTED = Obstacle(Code.NO_REWRITE, "a doctest expects it in the output")
_TYPE_COMMENT = re.compile(rb"#\s*type:(?!\s*ignore)[^\n#]*")
_PATH = re.compile(rb"\w++(?:\.\w++)+")


def uses(scan: Scan, word: str) -> Iterator[Use]:
    """A bare name needs nothing here: its import keeps it bound."""
    resolver = scan.model.resolver
    for span, (first, *rest) in scan.once(_in_type_comments, lambda: _in_type_comments(scan)).get(word, ()):
        program = scan.source.main
        if not program.is_in_string(span[0]):
            meanings = resolver.follow(resolver.named(program.at(span[0]), first), rest)
            yield from _use(scan, span, meanings, [first, *rest], word, "it stands in a type comment")
    for span, words in paths_in_output(scan, word):
        yield from _use(scan, span, frozenset({External(".".join(words), len(words))}), words, word, EXPECTED.reason)
    for span, words in scan.once(_below_examples, lambda: _below_examples(scan)).get(word, ()):
        reason = f"the output that this example expects has `{'.'.join(words)}`"
        yield from _use(scan, span, frozenset({External(".".join(words), len(words))}), words, word, reason)


def paths_in_output(scan: Scan, word: str) -> Iterator[tuple[tuple[int, int], list[str]]]:
    for span, words in scan.once(_in_output, lambda: _in_output(scan)).get(word, ()):
        # People also continue an example on a line without a prompt.
        examples = scan.once((_example_lines, word), lambda: _example_lines(scan, word))
        if scan.source.document.place(0, *span).line not in examples:
            yield span, words


def _example_lines(scan: Scan, word: str) -> set[int]:
    sites = (site for site in scan.source.sites(word, may_be_example) if site.program.key)
    return {scan.source.document.place(site.program.key, site.start, site.end).line for site in sites}


_Paths = dict[str, list[tuple[tuple[int, int], list[str]]]]  # by each word but the first


def _in_type_comments(scan: Scan) -> _Paths:
    document = scan.source.document
    code = document.code(0) if scan.holds("type") and _TYPE_COMMENT.search(document.searchable) else b""
    return _paths(code, (comment.span() for comment in _TYPE_COMMENT.finditer(code)))


def _in_output(scan: Scan) -> _Paths:
    document = scan.source.document
    # An output spells a path in full.
    code = document.code(0) if document.kind is UnitKind.MODULE and scan.holds(*scan.model.rulebook.libraries) else b""
    return _paths(code, expected_output(code))


def _below_examples(scan: Scan) -> _Paths:
    """A page's outputs are no part of its code, so each path is placed at its example."""
    found: _Paths = {}
    for start, end, output in scan.source.document.outputs() if scan.source.document.kind is UnitKind.DOCTEST else ():
        for word, paths in _paths(output, iter([(0, len(output))])).items():
            found.setdefault(word, []).append(((start, end), paths[0][1]))
    return found


def _paths(code: bytes, spans: Iterator[tuple[int, int]]) -> _Paths:
    found: _Paths = {}
    for path in (path for span in spans for path in _PATH.finditer(code, *span)):
        words = path[0].decode().split(".")
        for word in set(words[1:]):
            found.setdefault(word, []).append((path.span(), words))
    return found


def _use(
    scan: Scan, span: tuple[int, int], meanings: Meanings, words: list[str], word: str, reason: str
) -> Iterator[Use]:
    if (old := old_path(scan.model, meanings)) and words[-1 - old.following] == word:
        yield Use(0, *span, old.route, obstacle=Obstacle(Code.NO_REWRITE, reason))

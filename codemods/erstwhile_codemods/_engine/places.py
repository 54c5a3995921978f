"""Where a finding that is left stands once the file has been rewritten."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._source.edits import Place


def moved(place: Place, edits: Sequence[tuple[Place, str]]) -> Place:
    """`edits` are the places that change, each with its new text."""
    lines = columns = 0
    excerpt = place.excerpt
    for at, text in sorted(edits, key=lambda edit: (-edit[0].line, -edit[0].column)):
        is_before = (at.end_line, at.end_column) <= (place.line, place.column)
        if at.cell != place.cell:
            continue
        if is_before:
            lines += text.count("\n") - (at.end_line - at.line)
        if at.line == at.end_line == place.line and "\n" not in text:
            excerpt = excerpt[: at.column - 1] + text + excerpt[at.end_column - 1 :]
            columns += len(text) - (at.end_column - at.column) if is_before else 0
    return replace(
        place,
        line=place.line + lines,
        column=place.column + columns,
        end_line=place.end_line + lines,
        end_column=place.end_column + (columns if place.end_line == place.line else 0),
        excerpt=excerpt,
    )

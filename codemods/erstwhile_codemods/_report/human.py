"""The `full` and `concise` formats."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

from .._errors import Problem
from .._findings import Finding, Grade
from .._source.edits import Place
from .._text import printable, shown_path
from .report import Report, explanation, headline, in_cell, message
from .terminal import Paint

_GRADE_COLOURS = {Grade.SAFE: "green", Grade.UNSAFE: "yellow", Grade.REVIEW: "red"}
_EXCERPT_MARGIN = 100  # characters kept on each side of a use, for generated files of one long line


def concise(report: Report, paint: Paint) -> Iterator[str]:
    for finding in report.left:
        place = finding.place
        where = f"{paint('bold', shown_path(finding.path))}:{place.line}:{place.column}:"
        yield f"{where} {_code(finding, paint)} {printable(in_cell(place.cell, message(finding)))}"
    for problem in report.problems:
        yield _problem(problem, paint)


def full(report: Report, paint: Paint) -> Iterator[str]:
    for finding in report.left:
        yield from finding_lines(finding, paint)
        yield ""
    for problem in report.problems:
        yield _problem(problem, paint)
    if report.problems:
        yield ""


def finding_lines(finding: Finding, paint: Paint, *, with_help: bool = True) -> Iterator[str]:
    place = finding.place
    margin = " " * len(str(place.line))
    bar = paint("blue", f"{margin} |")
    line, indent, width = _excerpt(place)
    cell = "" if place.cell is None else f" (cell {place.cell})"
    yield f"{_code(finding, paint)} {paint('bold', printable(headline(finding)))}"
    yield f"{margin}{paint('blue', '-->')} {shown_path(finding.path)}:{place.line}:{place.column}{cell}"
    yield bar
    yield f"{paint('blue', f'{place.line} |')} {line}"
    yield f"{bar} {' ' * indent}{paint(_GRADE_COLOURS[finding.code.grade], '^' * width)}"
    for label, text in explanation(finding):
        if with_help or label != "help":
            yield f"{margin} {paint('blue', '=')} {paint('bold', label)}: {printable(text)}"


def _code(finding: Finding, paint: Paint) -> str:
    return paint(_GRADE_COLOURS[finding.code.grade], finding.code.number) + (" [*]" if finding.planned else "")


def _problem(problem: Problem, paint: Paint) -> str:
    where = f"{paint('bold', shown_path(problem.path))}:{problem.line}:{problem.column}:"
    return f"{where} {paint('red', 'error')}: {printable(in_cell(problem.cell, problem.cause))}"


def _excerpt(place: Place) -> tuple[str, int, int]:
    """The line as it is shown, and the terminal columns before and under the use."""
    text, start = place.excerpt.rstrip("\r\n"), place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(text)
    before, use, after = text[:start], text[start:end], text[end:].rstrip()
    if len(before) > _EXCERPT_MARGIN:
        before = f"...{before[-_EXCERPT_MARGIN:]}"
    if len(use) > _EXCERPT_MARGIN:
        use, after = use[:_EXCERPT_MARGIN], "..."
    if len(after) > _EXCERPT_MARGIN:
        after = f"{after[:_EXCERPT_MARGIN]}..."
    before, use, after = (printable(part.replace("\t", "    ")) for part in (before, use, after))
    return before + use + after, _width(before), max(_width(use), 1)


def _width(text: str) -> int:
    visible = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in visible)

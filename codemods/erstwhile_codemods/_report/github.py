"""The `github` format: GitHub Actions' workflow commands, which become annotations."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from .._project.root import repository_of
from .._text import printable, relative
from .report import Report, in_cell, paragraph


def lines(report: Report) -> Iterator[str]:
    for finding in report.left:
        place, code = finding.place, finding.code
        span = {"line": place.line, "endLine": place.end_line}
        if place.line == place.end_line:  # GitHub takes columns only within one line
            span |= {"col": place.column, "endColumn": place.end_column}
        yield _annotation(f"{code.number} {code.label}", finding.path, span, place.cell, paragraph(finding))
    for problem in report.problems:
        span = {"line": problem.line, "col": problem.column}
        yield _annotation("file error", problem.path, span, problem.cell, [problem.cause])


def _annotation(title: str, path: Path, span: dict[str, int], cell: int | None, text: list[str]) -> str:
    # A line within a cell is not a line of the notebook's file, so it goes in the message.
    properties = {"title": f"erstwhile ({title})", "file": from_repository(path), **(span if cell is None else {})}
    if cell is not None:
        text = [in_cell(cell, f"line {span['line']}: {text[0]}"), *text[1:]]
    listed = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::error {listed}::{'%0A'.join(map(_escaped, text))}"


def from_repository(path: Path) -> str:
    """GitHub reads paths from the repository's root, whatever folder the step runs in."""
    workspace = os.environ.get("GITHUB_WORKSPACE")
    roots = repository_of(Path.cwd()), repository_of(path.parent), workspace and Path(os.path.realpath(workspace))
    return relative(path, next((root for root in roots if root and path.is_relative_to(root)), None))


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

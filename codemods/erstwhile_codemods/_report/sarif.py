"""The `sarif` format: SARIF 2.1.0, for code-scanning services."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from .._errors import Problem
from .._findings import Code, Finding
from .._source.edits import digest_of
from .._text import printable
from .github import from_repository
from .json_form import as_text
from .report import Report, in_cell, paragraph

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def lines(report: Report) -> Iterator[str]:
    invocation = {
        "executionSuccessful": not report.problems,
        "toolExecutionNotifications": [_notification(problem) for problem in report.problems],
    }
    run = {
        "tool": {"driver": {"name": "erstwhile", "version": version("erstwhile"), "rules": list(map(_rule, Code))}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": list(map(_result, report.left, _fingerprints(report.left))),
    }
    yield as_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(code: Code) -> dict[str, object]:
    return {
        "id": code.number,
        "name": code.label,
        "shortDescription": {"text": code.meaning},
        "fullDescription": {"text": f"{code.meaning} {code.next_step}"},
        "help": {"text": code.next_step},
        "defaultConfiguration": {"level": "error"},
        "properties": {"grade": code.grade.value},
    }


def _fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """By which GitHub knows an alert again after its line has moved."""
    seen: Counter[tuple[Path, str]] = Counter()
    hashed = cache(lambda line: digest_of("".join(line.split()).encode(errors="replace")).hex()[:16])
    for finding in findings:
        line = hashed(finding.place.excerpt)
        seen[finding.path, line] += 1
        yield f"{line}:{seen[finding.path, line]}"


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    place = finding.place
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
    return {
        "ruleId": finding.code.number,
        **_located(finding.path, region, place.cell, paragraph(finding)),
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _notification(problem: Problem) -> dict[str, object]:
    region = {"startLine": max(problem.line, 1), "startColumn": max(problem.column, 1)}
    return _located(problem.path, region, problem.cell, [problem.cause])


def _located(path: Path, region: dict[str, int], cell: int | None, text: list[str]) -> dict[str, object]:
    if cell is not None:  # a line within a cell is not a line of the notebook's file
        text = [in_cell(cell, f"line {region['startLine']}: {text[0]}"), *text[1:]]
        region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2}
    location = {"artifactLocation": {"uri": quote(os.fsencode(from_repository(path)))}, "region": region}
    return {
        "level": "error",
        "message": {"text": "\n".join(map(_plain, text))},
        "locations": [{"physicalLocation": location}],
    }


def _plain(text: str) -> str:
    """In a SARIF message, `{0}` is a placeholder and `[text](target)` a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]") if "](" in text else text

"""Prints a report in the chosen format."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable
from typing import TextIO

from .._findings import Account
from .._text import printable, shown_path
from . import human
from .report import Report, in_cell
from .summary import held_line, summary
from .terminal import Paint

# Loaded on demand. Each has `lines(report)`.
_FOR_MACHINES = {"json": "json_form", "github": "github", "sarif": "sarif"}


def show(report: Report, output_format: str | None, stream: TextIO) -> None:
    if output_format in _FOR_MACHINES:
        _print(importlib.import_module(f"{__package__}.{_FOR_MACHINES[output_format]}").lines(report), stream)
        if report.held:
            _print([held_line(report.held)], sys.stderr)
        return
    paint = Paint.of(stream)
    _print(map(_account_line, report.accounts), stream)
    _print((human.concise if output_format == "concise" else human.full)(report, paint), stream)
    _print(summary(report, paint), stream)


def _account_line(account: Account) -> str:
    verdict = f"`{account.word}` is {account.fate.value}{': ' * bool(account.reason)}{account.reason}"
    place = account.place
    return f"{shown_path(account.path)}:{place.line}:{place.column}: {printable(in_cell(place.cell, verdict))}"


def _print(lines: Iterable[str], stream: TextIO) -> None:
    stream.writelines(f"{line}\n" for line in lines)

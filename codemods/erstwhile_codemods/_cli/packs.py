"""List the built-in packs, or the entries of one."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence

from erstwhile._manifest import Entry

from .._findings import Grade
from .._report.report import retired
from .._rules.selection import all_packs, pack_entries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the pack whose entries to list")


def execute(options: argparse.Namespace) -> int:
    if options.name is None:
        _print_table(("pack", "entries", *(grade.value for grade in Grade)), [_totals(name) for name in all_packs()])
        print("\n`erstwhile packs NAME` lists a pack's entries.")
    else:
        entries = sorted(pack_entries(options.name), key=lambda entry: entry.subject.casefold())
        _print_table(("old", "removed", "grade", "new"), [_row(entry) for entry in entries])
        print("\n`erstwhile explain OLD` explains an entry.")
    return 0


def _grade(entry: Entry) -> Grade:
    """That of a proved use."""
    is_mended = not entry.is_removal or entry.drop or (entry.position is not None and not entry.parameter)
    return Grade.REVIEW if not is_mended else Grade.UNSAFE if entry.unsafe else Grade.SAFE


def _totals(name: str) -> tuple[str, ...]:
    grades = Counter(map(_grade, pack_entries(name)))
    return (name, str(grades.total()), *(str(grades[grade]) for grade in Grade))


def _row(entry: Entry) -> tuple[str, ...]:
    return (retired(entry), entry.removed or "-", _grade(entry).value, entry.replacement or "-")


def _print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    for row in (heading, *rows):
        print("  ".join(map(str.ljust, row, widths)).rstrip())

"""The flags that commands on the engine share."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from .._project.settings import OUTPUT_FORMATS, Settings


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    """What decides which uses are found and rewritten."""
    add = parser.add_argument_group("rules").add_argument
    add("--python", metavar="PATH", help="the project's interpreter or environment (default: the active one, or .venv)")
    add("--pack", action="append", metavar="NAME", help="use this built-in pack, and only what is named (repeatable)")
    add("--manifest", action="append", metavar="FILE", help="use this manifest, and only what is named (repeatable)")
    add(
        "--target",
        action="append",
        metavar="NAME=VERSION",
        help="write the names that this version has, whatever is installed or declared (repeatable)",
    )
    add("--unsafe-fixes", action=argparse.BooleanOptionalAction, help="also rewrite uses that are graded unsafe")
    add("--evidence", metavar="FILE", help="also rewrite the uses that this recorded run proves")


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: the working folder)")
    add = parser.add_argument_group("files").add_argument
    add("--exclude", action="append", metavar="PATTERN", help="also leave out what matches, as in .gitignore")
    add("--force-exclude", action=argparse.BooleanOptionalAction, help="apply exclusions to named paths too")


def add_audit_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--audit", action="store_true", help="take no shortcut, and list what became of every occurrence of an old word"
    )


def add_output_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-format", choices=OUTPUT_FORMATS, help="how findings are printed (default: full)")


def read_flags(options: Mapping[str, Any]) -> Settings:
    """`options` is `vars()` of what argparse gave. A command need not have every flag."""
    given = {field.name: options[field.name] for field in fields(Settings) if options.get(field.name) is not None}
    given.update((name, tuple(value)) for name, value in given.items() if isinstance(value, list))
    return Settings(**given)

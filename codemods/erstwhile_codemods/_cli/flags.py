"""The flags that commands on the engine share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from typing import Any

from .._project.settings import OUTPUT_FORMATS, Settings


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    """What decides which uses are found and rewritten."""
    add = parser.add_argument_group("rules").add_argument
    add("--python", metavar="PATH", help="the project's interpreter or environment (default: the active one, or .venv)")
    add("--pack", action="append", metavar="NAME", help="use this built-in pack, and only what is named (repeatable)")
    add("--manifest", action="append", metavar="FILE", help="use this manifest, and only what is named (repeatable)")
    add("--extend-manifest", action="append", metavar="FILE", help="use this manifest beside the others (repeatable)")
    add(
        "--target",
        action="append",
        metavar="NAME=VERSION",
        help="write the names that this version has, whatever is installed or declared (repeatable)",
    )
    add("--unsafe-fixes", action=argparse.BooleanOptionalAction, help="also rewrite uses that are graded unsafe")
    add("--evidence", metavar="FILE", help="also rewrite the uses that this recorded run proves")


def add_choice_flags(parser: argparse.ArgumentParser) -> None:
    about = "A RULE is a code (ERS207), a prefix (ERS2), a pack (numpy) or an old name (numpy.NaN), or a list: A,B."
    add = partial(
        parser.add_argument_group("choosing", about).add_argument, action="extend", type=_listed, metavar="RULE"
    )
    add("--select", help="report and rewrite only these, whatever the settings select and ignore")
    add("--extend-select", help="also these, such as ERS103 for unused suppressions")
    add("--ignore", help="neither report nor rewrite these")
    add = partial(add, type=_pairs, metavar="PATTERN:RULE")
    add("--per-file-ignores", help="the same for some files, in place of the setting")
    add("--extend-per-file-ignores", help="the same, beside the setting")


def _listed(text: str) -> list[str]:
    """An old name or a pattern may have commas of its own, in brackets."""
    if not (words := [word.strip() for word in re.findall(r"(?:\([^)]*\)|\{[^}]*\}|[^,])+", text) if word.strip()]):
        raise argparse.ArgumentTypeError("it names nothing")
    return words


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = [re.fullmatch(r"(.+?)\s*:(?![\\/])\s*(.+)", pair) for pair in _listed(text)]
    if not all(pairs):
        raise argparse.ArgumentTypeError("each needs a pattern and a rule, as in setup.py:ERS207")
    return [(pair[1], pair[2]) for pair in pairs if pair]


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: the working folder)")
    add = parser.add_argument_group("files").add_argument
    add("--exclude", action="append", metavar="PATTERN", help="also leave out what matches, as in .gitignore")
    add("--force-exclude", action=argparse.BooleanOptionalAction, help="apply exclusions to named paths too")


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("editors and hooks").add_argument
    add("--stdin-filename", metavar="FILE", help="read standard input, as the path `-` does, and take it for this file")
    add("--with-related", action="store_true", help="take in the files whose edits go together with those named")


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


def as_arguments(options: Mapping[str, Any]) -> tuple[str, ...]:
    """The paths and flags with which another command finds the same. For a hook's share, that is the working folder."""
    flags = replace(read_flags(options), output_format=None)
    arguments, paths = list[str](), () if options["with_related"] else options["paths"]
    for field in fields(flags):
        name, value = field.name.replace("_", "-"), getattr(flags, field.name)
        if isinstance(value, bool):
            arguments.append(f"--{'' if value else 'no-'}{name}")
        for item in [value] if isinstance(value, str) else value if isinstance(value, tuple) else ():
            text = item if isinstance(item, str) else ":".join(item)
            arguments += [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]
    return (*arguments, *(f"./{path}" if path.startswith("-") else path for path in paths))

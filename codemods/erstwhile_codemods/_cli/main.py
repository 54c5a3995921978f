"""The entry point: picks a command, and turns the ways in which it can fail into exit codes.

A command is a module `_cli/NAME.py` with a docstring, `add_arguments(parser)` and `execute(options) -> int`.
It may have `respell(arguments)`, for forms that argparse cannot read.
"""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from erstwhile._manifest import ManifestError

from .._errors import UsageError
from .._text import tell

COMMANDS = {
    "check": "report uses of old names; write nothing",
    "migrate": "rewrite what is safe and report the rest",
    "run": "run untouched code with removed names restored",
    "packs": "list the built-in packs",
    "explain": "explain a rename",
    "rename": "rename something in your own library, and record it in the manifest",
    "suggest": "compare two releases and print a manifest",
    "verify": "check a library against its manifest",
    "generate": "declare old names for type checkers, and compile the manifest",
    "changelog": "write a version's renames as Markdown",
    "expire": "end the aliases whose removal has come",
    "vendor": "copy the shims into a library that wants no dependency",
}
_FAILED = 2
# As a shell reports a process that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _spare_the_collector()
    if sys.stdout is None:  # started with it closed
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except (UsageError, ManifestError) as error:
        tell("error", str(error))
    except KeyboardInterrupt:
        tell("error", "interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:
        tell("error", str(error))
        _discard_output()
    except Exception:
        # Python's own exit code, 1, would read as "findings remain".
        import traceback

        traceback.print_exc()
        tell("error", "this is a bug in Erstwhile; please report it with the lines above")
    else:
        return status
    return _FAILED


def _spare_the_collector() -> None:
    """For a process of our own. Its modules are not garbage, and what is left at its end need not be freed."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _dispatch(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0] not in COMMANDS:
            return _without_command(arguments)
        command = importlib.import_module(f"{__package__}.{arguments[0]}")
        parser = argparse.ArgumentParser(
            prog=f"erstwhile {arguments[0]}", description=command.__doc__, allow_abbrev=False
        )
        command.add_arguments(parser)
        options = _parse(parser, getattr(command, "respell", list)(arguments[1:]))
    except SystemExit as stop:  # argparse has printed the help or the fault
        return _FAILED if stop.code else 0
    return int(command.execute(options))


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    options, rest = parser.parse_known_args(arguments)
    if not rest:
        return options
    try:
        return parser.parse_intermixed_args(arguments)  # paths on both sides of a flag
    except TypeError:  # the command passes its remaining arguments on, so they cannot be mixed
        return parser.parse_args(arguments)


def _without_command(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="erstwhile",
        description="Rename a public API once: old code keeps running and warns, and one command rewrites it.",
        epilog="`erstwhile COMMAND --help` describes a command.",
        allow_abbrev=False,
    )
    parser.add_argument("-V", "--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print(f"erstwhile {version('erstwhile')}")
        return 0
    parser.print_help(sys.stderr)
    return _FAILED


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail again, aloud."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

"""Run untouched code in the project's environment, with the packs' removed names restored and warning."""

from __future__ import annotations

import argparse
import os
import re
import signal
import sys
from pathlib import Path

from erstwhile._notice import RECORD_VARIABLE
from erstwhile._recorder import begin_recording
from erstwhile._run import BOOT_FOLDER

from .._errors import UsageError
from .._project.environment import find_environment
from .._project.root import find_root

_OLDEST, _OLDEST_RECORDED = (3, 11), (3, 8)
_WATCHED_SCRIPT = "exec(__import__('_erstwhile_run._run.receivers', fromlist=['script']).script())"
# Python's own. Not -E, -I or -S, under which nothing could be restored.
_SWITCHES = "bBiOPsu"
_TAKE_A_VALUE = ("--record", "--python", "-W", "-X")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--record FILE] [--python PATH] [OPTION ...] (SCRIPT | -m MODULE | -c CODE) [ARGUMENT ...]"
    parser.add_argument("--record", metavar="FILE", help="note old names and receivers, for `migrate --evidence`")
    parser.add_argument("--python", metavar="PATH", help="the interpreter, or its environment's folder")
    parser.add_argument("-W", metavar="FILTER", dest="filters", action="append", default=[], help="as for python")
    parser.add_argument("-X", metavar="OPTION", dest="settings", action="append", default=[], help="as for python")
    for switch in (f"-{letter}" for letter in _SWITCHES):
        parser.add_argument(switch, dest="switches", action="append_const", const=switch, default=[], help="likewise")
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python does")
    parser.add_argument("-c", dest="code", nargs=argparse.REMAINDER, help="run a string, as python does")
    parser.add_argument("script", metavar="SCRIPT", nargs=argparse.REMAINDER, help="the script and its arguments")


def respell(arguments: list[str]) -> list[str]:
    """Python takes `-mpytest -q` and `-um pytest -q`. argparse would look at what follows the module."""
    for index, word in enumerate(arguments):
        if index and arguments[index - 1] in _TAKE_A_VALUE:
            continue
        if joined := re.fullmatch(f"-([{_SWITCHES}]*)([cm])(.*)", word, re.DOTALL):
            switches, flag, value = joined.groups()
            words = [*(f"-{letter}" for letter in switches), f"-{flag}", *filter(None, [value])]
            return [*arguments[:index], *words, *arguments[index + 1 :]]
        if not word.startswith("-") or word in ("-", "--"):
            break
    return arguments


def execute(options: argparse.Namespace) -> int:
    program = _program(options)
    script = Path(os.path.abspath(program[0]))
    root = find_root(Path.cwd())
    if script.exists() and not script.is_relative_to(root):
        root = find_root(script)
    environment = find_environment(options.python, root)
    if tuple(map(int, environment.version.split(".")[:2])) < (_OLDEST_RECORDED if options.record else _OLDEST):
        needed = "`run` needs 3.11 or later, and `run --record` 3.8"
        raise UsageError(f"{environment.interpreter} is Python {environment.version}; {needed}")

    inherited = os.environ.get("PYTHONPATH")
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join([BOOT_FOLDER, inherited]) if inherited else BOOT_FOLDER}
    if options.record:
        try:
            variables[RECORD_VARIABLE] = begin_recording(options.record, str(root))
        except ValueError as error:
            raise UsageError(f"--record: {error}") from None
        if script.suffix == ".py" and script.is_file():
            program = ["-c", _WATCHED_SCRIPT, *program]
    flags = [*options.switches, *(f"-W{text}" for text in options.filters), *(f"-X{text}" for text in options.settings)]
    return _become([str(environment.interpreter), *flags, *program], variables)


def _program(options: argparse.Namespace) -> list[str]:
    # argparse ends an option's share at `--`, and leaves the rest to the positional.
    for flag, words in (("-m", options.module), ("-c", options.code)):
        if words:
            return [flag, *words, *options.script]
    script: list[str] = options.script[1:] if options.script[:1] == ["--"] else options.script
    if not script:
        raise UsageError("nothing to run: give a script, -m MODULE or -c CODE")
    return script


def _become(command: list[str], variables: dict[str, str]) -> int:
    """Replace this process, so that signals, streams and the exit status are the interpreter's own."""
    try:
        if sys.platform != "win32":
            os.execve(command[0], command, variables)
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The console sends Ctrl-C to the child as well.
        return subprocess.call(command, env=variables)
    except OSError as error:
        raise UsageError(f"{command[0]} cannot be started: {error.strerror}") from None

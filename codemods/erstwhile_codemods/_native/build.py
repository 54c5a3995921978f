"""What a project's build tells its compiler. No compiler and no build is run to learn it."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from .._job import Job
from .._project.cuda import find_toolkit
from .._text import shown_path

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
_FOLDER_FLAGS = ("-isystem", "-iquote", "-idirafter", "-I")
# Only what decides the meaning of the source. Other flags may load a plug-in or write a file.
_WITH_VALUE = (*_FOLDER_FLAGS, "-include", "-imacros", "-isysroot", "--sysroot", "-D", "-U")
_ALONE = ("-m32", "-m64", "-pthread", "-fms-extensions", "-nostdinc", "-nostdinc++")
_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE")


class Command(NamedTuple):
    folder: str
    flags: list[str]


class Build:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.notices: list[str] = []

    @cached_property
    def toolkit(self) -> Path | None:
        found = find_toolkit(self._job.root, self._job.environment)
        return found.folder if found else None

    @cached_property
    def installed_headers(self) -> list[str]:
        """The folders that an extension's build would add."""
        environment = self._job.environment
        library = environment.standard_library
        folders = [library.parents[1] / "include" / library.name, library.parent / "include"] if library else []
        for site in environment.import_paths:
            folders += [site / "numpy" / core / "include" for core in ("_core", "core")]
            folders += sorted(site.glob("*/include"))
        folders += [self.toolkit / "include"] if self.toolkit else []
        return [os.fspath(folder) for folder in folders if folder.is_dir()]

    @cached_property
    def header_folders(self) -> list[str]:
        """All in which a compiler may find a header from outside the project."""
        flags = dict.fromkeys((each.folder, flag) for each in self.commands.values() for flag in each.flags)
        named = [
            os.path.join(folder, flag.removeprefix(kind))
            for folder, flag in flags
            for kind in _FOLDER_FLAGS
            if flag.startswith(kind)
        ]
        named += [folder for name in _VARIABLES for folder in os.environ.get(name, "").split(os.pathsep) if folder]
        prefixes = (self._job.environment.interpreter.parent.parent, "/usr/local", "/opt/homebrew", "/usr")
        system = [os.path.join(prefix, "include") for prefix in prefixes]
        system.append(os.path.join("/usr/include", getattr(sys.implementation, "_multiarch", "")))
        return list(
            filter(os.path.isdir, dict.fromkeys(map(os.path.normpath, named + self.installed_headers + system)))
        )

    @cached_property
    def commands(self) -> dict[Path, Command]:
        file = next((self._job.root / name for name in _DATABASES if (self._job.root / name).is_file()), None)
        found = {}
        try:
            for entry in json.loads(file.read_bytes()) if file else ():
                folder = os.path.join(file.parent if file else "", entry["directory"])
                arguments = entry.get("arguments") or _split(entry["command"])
                path = Path(os.path.realpath(os.path.join(folder, entry["file"])))
                found[path] = Command(folder, list(_kept(arguments)))
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"an entry lacks {error}" if isinstance(error, KeyError) else str(error)
            self.notices.append(f"{shown_path(file or Path())} is not used: {cause}")
            return {}
        return found


def _split(command: str) -> list[str]:
    """`shlex` takes a millisecond for a command, and the commands of a build differ only in their outputs."""
    flags, output, rest = command.rpartition(" -o ")
    try:
        return _shared(flags) + shlex.split(output + rest)
    except ValueError:  # the `-o` stood in quotes
        return shlex.split(command)


_shared = cache(shlex.split)


def _kept(arguments: Sequence[str]) -> Iterator[str]:
    rest = iter(arguments[1:])
    for argument in rest:
        if argument in _WITH_VALUE:
            yield f"{argument}{'=' * argument.startswith('--')}{next(rest, '.')}"
        elif argument in ("-Xclang", "-include-pch"):
            next(rest, None)
        elif argument.startswith("-isystem="):  # as nvcc spells it
            yield argument.replace("=", "", 1)
        elif argument in _ALONE or argument.startswith((*_WITH_VALUE, "-std=")):
            yield argument

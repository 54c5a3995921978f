"""The flags with which a file is parsed. No compiler and no build is run to learn them."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ..._job import Job
from ..._text import shown_path
from ..c.includes import Includes, is_header

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
# Only what decides the meaning of the source. Other flags may load a plug-in or write a file.
_WITH_VALUE = ("-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot", "-I", "-D", "-U")
_ALONE = ("-m32", "-m64", "-pthread", "-fms-extensions", "-nostdinc", "-nostdinc++")
_CUDA = ("-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version")


class Commands:
    def __init__(self, job: Job, includes: Includes) -> None:
        self._job, self._includes = job, includes
        self.notices: list[str] = []

    def unit_for(self, path: Path) -> list[Path]:
        """The source files through which a file is compiled, those of the build first. A lone header is its own."""
        sources = [each for each in self._includes.above(path) if not is_header(each) and each.suffix[:2] != ".p"]
        return sorted(sources, key=lambda each: (each != path, each not in self._database, each)) or [path]

    def flags(self, path: Path) -> list[str]:
        language = self._language(path)
        own = [f"-I{folder}" for folder in self._includes.folders(path)]
        fallback = [flag for folder in self._installed_headers for flag in ("-idirafter", folder)]
        if path not in self._database:
            alike = (flags for other, flags in self._database.items() if self._language(other) == language)
            return [*language, *own, *next(alike, ()), *fallback]
        return [*language, *self._database[path], *fallback]

    def _language(self, path: Path) -> list[str]:
        if path.suffix in (".cu", ".cuh"):
            return [*_CUDA, f"--cuda-path={self._toolkit}" if self._toolkit else "-nocudainc"]
        return ["-xc" if path.suffix == ".c" else "-xc++"]

    @cached_property
    def _toolkit(self) -> Path | None:
        compiler = shutil.which("nvcc")
        beside = Path(os.path.realpath(compiler)).parents[1] if compiler else None
        folders = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), beside, "/usr/local/cuda")
        return next((Path(it) for it in folders if it and Path(it, "include", "cuda_runtime.h").is_file()), None)

    @cached_property
    def _installed_headers(self) -> list[str]:
        """Those that an extension's build would add."""
        environment = self._job.environment
        library = environment.standard_library
        folders = [library.parents[1] / "include" / library.name, library.parent / "include"] if library else []
        folders += [it / "numpy" / core / "include" for it in environment.import_paths for core in ("_core", "core")]
        folders += [self._toolkit / "include"] if self._toolkit else []
        return [os.fspath(folder) for folder in folders if folder.is_dir()]

    @cached_property
    def _database(self) -> dict[Path, list[str]]:
        file = next((self._job.root / name for name in _DATABASES if (self._job.root / name).is_file()), None)
        found = {}
        try:
            for entry in json.loads(file.read_bytes()) if file else ():
                folder = os.path.join(file.parent if file else "", entry["directory"])
                arguments = entry.get("arguments") or shlex.split(entry["command"])
                path = Path(os.path.realpath(os.path.join(folder, entry["file"])))
                found[path] = [f"-working-directory={folder}", *_kept(arguments)]
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"an entry lacks {error}" if isinstance(error, KeyError) else str(error)
            self.notices.append(f"{shown_path(file or Path())} is not used: {cause}")
            return {}
        return found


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

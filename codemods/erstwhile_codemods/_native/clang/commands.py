"""The flags with which a file is parsed."""

from __future__ import annotations

from pathlib import Path

from ..._source.document import SOURCE_SUFFIXES
from ..build import Build
from ..c.includes import Includes

_CUDA = ("-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version")


class Commands:
    def __init__(self, build: Build, includes: Includes) -> None:
        self._build, self._includes = build, includes

    def unit_for(self, path: Path) -> list[Path]:
        """The source files through which a file is compiled, those of the build first. A lone header is its own."""
        sources = [each for each in self._includes.above(path) if each.suffix.lower() in SOURCE_SUFFIXES]
        return sorted(sources, key=lambda each: (each != path, each not in self._build.commands, each)) or [path]

    def flags(self, path: Path) -> list[str]:
        language, commands = self._language(path), self._build.commands
        own = [] if path in commands else [f"-I{folder}" for folder in self._includes.folders(path)]
        alike = (command for other, command in commands.items() if self._language(other) == language)
        command = commands.get(path) or next(alike, None)
        given = [f"-working-directory={command.folder}", *command.flags] if command else []
        fallback = [flag for folder in self._build.installed_headers for flag in ("-idirafter", folder)]
        return [*language, *own, *given, *fallback]

    def _language(self, path: Path) -> list[str]:
        if path.suffix in (".cu", ".cuh"):
            return [*_CUDA, f"--cuda-path={self._build.toolkit}" if self._build.toolkit else "-nocudainc"]
        return ["-xc" if path.suffix == ".c" else "-xc++"]

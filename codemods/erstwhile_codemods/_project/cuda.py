"""Finds the CUDA toolkit that a project builds with. Nothing is run to learn it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._errors import FileError
from .._source.document import read_bytes
from .interpreter import Environment

_BUILD_RECORDS = ("compile_commands.json", "build/compile_commands.json", "build/CMakeCache.txt")
_COMPILER = re.compile(rb"""(?m)(?:"|^CMAKE_CUDA_COMPILER:\w+=)((?:/|[A-Za-z]:)[^"\n]{0,400}?bin[/\\]+nvcc)\b""")
_VERSION = re.compile(rb"define\s+CUDART_VERSION\s+(\d{4,6})\b")


class Toolkit(NamedTuple):
    folder: Path  # it holds `include`
    version: str


def find_toolkit(root: Path, environment: Environment) -> Toolkit | None:
    for home in _homes(root, environment):
        for folder in (home, *sorted(home.glob("targets/*"))):  # conda has the headers only in the latter
            if found := _VERSION.search(_read(folder / "include" / "cuda_runtime_api.h")):
                return Toolkit(folder, f"{int(found[1]) // 1000}.{int(found[1]) % 1000 // 10}")
    return None


def _homes(root: Path, environment: Environment) -> Iterator[Path]:
    """Best first. Wheels without a compiler come last, since PyTorch brings them along to run with."""
    records = (_COMPILER.search(_read(root / name)) for name in _BUILD_RECORDS)
    yield from (_above(os.fsdecode(found[1])) for found in records if found)
    if compiler := os.environ.get("CUDACXX"):
        yield _above(compiler)
    yield from (Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if os.environ.get(name))
    wheels = [home for it in environment.import_paths for home in sorted(it.glob("nvidia/cu*"), reverse=True)]
    own = (*wheels, environment.interpreter.parent.parent)
    yield from (home for home in own if shutil.which("nvcc", path=home / "bin"))
    if compiler := shutil.which("nvcc"):
        yield _above(compiler)
    yield Path("/usr/local/cuda")
    yield from own


def _above(compiler: str) -> Path:
    return Path(os.path.realpath(compiler.replace("\0", ""))).parent.parent


def _read(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except FileError:
        return b""

"""Reads the layout of a Python installation. None of its packages' code is run, and nothing in the checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._errors import UsageError
from .._text import shown_path
from .interpreter import Environment
from .site_folders import names_in, read_site_folder, read_text

_INTERPRETERS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe", "python", "python3")
# Under -S, importing `site` reads no .pth file and no sitecustomize. This runs on any Python from 3.4.
_PROBE = """
import os, site, sys
fields = ["%d.%d.%d" % sys.version_info[:3], os.path.dirname(os.__file__), site.getusersitepackages()]
fields += site.getsitepackages([sys.base_prefix, sys.base_exec_prefix])
sys.stdout.buffer.write(b"\\0".join(map(os.fsencode, ["erstwhile"] + fields)))
"""
_PROBE_SECONDS = 30


class _Layout(NamedTuple):
    version: str
    standard_library: Path | None
    site_folders: list[Path]


def read_installation(interpreter: Path, checkout: Path | None, *, is_trusted: bool = False) -> Environment:
    """Only an interpreter that the user has named is trusted. Of an overlay, only the environment below counts."""
    prefix = next((folder for folder in interpreter.parents[:2] if os.path.isfile(folder / "pyvenv.cfg")), None)
    if prefix and (below := venv_config(prefix).get("extends-environment")):
        if (base := interpreter_in(prefix / below)) and "extends-environment" not in venv_config(prefix / below):
            return replace(read_installation(base, checkout), interpreter=interpreter)
    describe = _ask if is_trusted else partial(_describe_safely, checkout)
    layout = _virtual_layout(interpreter, prefix, describe) if prefix else describe(interpreter)
    paths = [Path(os.path.abspath(entry)) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    mapped: dict[str, Path] = {}
    for folder in layout.site_folders:
        added, packages = read_site_folder(folder)
        paths += [folder, *added]
        mapped = packages | mapped
    # Finders come after the import path, so their packages' folders go last.
    paths += [path.parent for name, path in mapped.items() if path.stem == name]
    existing = tuple(path for path in dict.fromkeys(paths) if os.path.isdir(path))
    return Environment(interpreter, layout.version, layout.standard_library, existing, tuple(mapped.items()))


def interpreter_in(folder: Path) -> Path | None:
    return next((folder / name for name in _INTERPRETERS if os.path.isfile(folder / name)), None)


def venv_config(prefix: Path) -> dict[str, str]:
    lines = read_text(prefix / "pyvenv.cfg").splitlines()
    return {key.strip().lower(): value.strip() for key, _, value in (line.partition("=") for line in lines)}


def _virtual_layout(interpreter: Path, prefix: Path, describe: Callable[[Path], _Layout]) -> _Layout:
    config = venv_config(prefix)
    stated = re.match(r"(\d+\.\d+)(\.\d+)?", config.get("version") or config.get("version_info", ""))
    library = _standard_library(interpreter, config.get("home", ""), stated[1]) if stated else None
    shares = config.get("include-system-site-packages", "").lower() == "true"
    base = _Layout(stated[0], library, []) if stated and library and not shares else describe(interpreter)
    minor = ".".join(base.version.split(".")[:2])
    own = [prefix / folder / "site-packages" for folder in _library_folders(minor)]
    distinct = {os.path.realpath(folder): folder for folder in reversed(own) if os.path.isdir(folder)}
    folders = [folder for folder in own if folder in distinct.values()]
    return base._replace(site_folders=folders + (base.site_folders if shares else []))


def _library_folders(minor: str) -> list[str]:
    names = (f"python{minor}", f"python{minor}t", f"pypy{minor}")
    return [*(f"{parent}/{name}" for parent in ("lib", "lib64") for name in names), "Lib"]


def _standard_library(interpreter: Path, home: str, minor: str) -> Path | None:
    homes = [Path(os.path.realpath(interpreter)).parent, *([Path(home)] if home else [])]
    prefixes = [prefix for folder in homes for prefix in (folder.parent, folder)]
    folders = (prefix / name for prefix in prefixes for name in _library_folders(minor))
    return next((folder for folder in folders if os.path.isfile(folder / "os.py")), None)


def _describe_safely(checkout: Path | None, interpreter: Path) -> _Layout:
    """Asks only a Python outside the checkout: for one inside, the one that it links to or was copied from."""
    real = Path(os.path.realpath(interpreter))
    home = venv_config(interpreter.parent.parent).get("home")
    original = interpreter_in(Path(home)) if home and os.path.isabs(home) else None
    for path in filter(None, (interpreter, real, original)):
        places = (path, Path(os.path.realpath(path.parent)), Path(os.path.realpath(path)))
        is_outside = not (checkout and any(place.is_relative_to(checkout) for place in places))
        if is_outside and path.name.lower().startswith(("python", "pypy", "graalpy")):
            return _ask(path)
    for prefix in real.parents[:2]:  # a whole installation, such as a conda environment
        for name in (*names_in(prefix / "conda-meta"), *names_in(prefix / "lib")):
            stated = re.match(r"python-?((3\.\d+)(\.\d+)?)", name)
            if stated and (library := _standard_library(real, "", stated[2])):
                return _Layout(stated[1], library, [library / "site-packages"])
    raise UsageError(
        f"{shown_path(interpreter)} is not started, since the project supplies or names it, and it cannot be read as "
        "an environment; if you trust it, pass it with --python"
    )


def _ask(interpreter: Path) -> _Layout:
    """Have the bare interpreter describe its base installation: distributions lay theirs out in many ways."""
    import subprocess

    command = [str(interpreter), "-I", "-S", "-B", "-c", _PROBE]
    try:
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS)
    except OSError as error:
        raise UsageError(f"{interpreter} cannot be started: {error.strerror}; name another with --python") from None
    except subprocess.TimeoutExpired:
        raise UsageError(f"{interpreter} did not answer in {_PROBE_SECONDS} s; name another with --python") from None
    fields = os.fsdecode(answer.stdout).partition("erstwhile\0")[2].split("\0")
    if answer.returncode or len(fields) < 3:
        raise UsageError(f"{interpreter} is not a working Python 3 interpreter; name another with --python")
    version, library, user_site, *shared = fields
    folders = shared if os.environ.get("PYTHONNOUSERSITE") else [user_site, *shared]
    return _Layout(version, Path(library), [Path(folder) for folder in folders if os.path.isdir(folder)])

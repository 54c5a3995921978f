"""Finds the Python installation that the project runs in, without running any of its packages' code."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from .._errors import UsageError
from .interpreter import Environment
from .site_folders import read_site_folder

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


def find_environment(python: str | None, root: Path) -> Environment:
    """`python` if given, else the active virtual or conda environment, else `.venv`, else `python3` on PATH."""
    interpreter = _named_interpreter(python) if python else _default_interpreter(root)
    layout = _virtual_layout(interpreter) or _ask(interpreter)
    paths = [_absolute(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    mapped: dict[str, Path] = {}
    for folder in layout.site_folders:
        added, packages = read_site_folder(folder)
        paths += [folder, *added]
        mapped = packages | mapped
    # Finders come after the import path, so their packages' folders go last.
    paths += [path.parent for name, path in mapped.items() if path.stem == name]
    existing = tuple(path for path in dict.fromkeys(paths) if os.path.isdir(path))
    return Environment(interpreter, layout.version, layout.standard_library, existing, tuple(mapped.items()))


def surprise(python: str | None, environment: Environment) -> tuple[str, ...]:
    """A notice for someone who ran `venv/bin/erstwhile` without activating anything, and got another Python."""
    is_chosen = python or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    folder = environment.interpreter.parent
    if (
        is_chosen
        or folder.parent.name == ".venv"
        or folder == Path(sys.executable).parent
        or sys.prefix == sys.base_prefix
    ):
        return ()
    return (
        f"no environment is active, so the libraries are those of {environment.interpreter}; --python names another",
    )


def _absolute(path: str | Path) -> Path:
    # Links stay: a virtual environment's interpreter is one, and leads out of the environment.
    return Path(os.path.abspath(path))


def _interpreter_in(folder: Path) -> Path | None:
    return next((folder / name for name in _INTERPRETERS if os.path.isfile(folder / name)), None)


def _on_path(name: str, folders: list[str]) -> Path | None:
    for folder in folders:
        path = os.path.join(folder, f"{name}.exe" if os.name == "nt" else name)
        if folder and os.path.isfile(path) and os.access(path, os.X_OK):
            return _absolute(path)
    return None


def _named_interpreter(python: str) -> Path:
    path = _absolute(os.path.expanduser(python))
    if os.path.isfile(path):
        return path
    if found := _interpreter_in(path) or (os.sep not in python and _on_path(python, os.get_exec_path())):
        return found
    cause = "that folder holds no Python interpreter" if os.path.isdir(path) else "no such interpreter or folder"
    raise UsageError(f"--python {python}: {cause}")


def _default_interpreter(root: Path) -> Path:
    search = os.get_exec_path()
    active = os.environ.get("VIRTUAL_ENV")
    if active and _belongs_to_hook(Path(active)):
        # pre-commit has replaced the user's VIRTUAL_ENV with the hook's, but their activation still shows on PATH.
        search = [folder for folder in search if Path(folder).parent != Path(active)]
        prefixes = (Path(folder).parent for folder in search)
        active = next((str(prefix) for prefix in prefixes if os.path.isfile(prefix / "pyvenv.cfg")), None)
    for folder in (active, os.environ.get("CONDA_PREFIX"), root / ".venv", ".venv"):
        if folder and (found := _interpreter_in(_absolute(folder))):
            return found
    if found := _on_path("python3", search) or _on_path("python", search):
        return found
    raise UsageError("found no Python environment: activate one, or name it with --python")


def _belongs_to_hook(prefix: Path) -> bool:
    markers = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
    return any(os.path.exists(prefix / marker) for marker in markers)


def _virtual_layout(interpreter: Path) -> _Layout | None:
    """Read a virtual environment's layout from its pyvenv.cfg; None if `interpreter` is not in one."""
    prefix = next((folder for folder in interpreter.parents[:2] if os.path.isfile(folder / "pyvenv.cfg")), None)
    if prefix is None:
        return None
    lines = (prefix / "pyvenv.cfg").read_text("utf-8-sig", "surrogateescape").splitlines()
    config = {key.strip().lower(): value.strip() for key, _, value in (line.partition("=") for line in lines)}
    stated = re.match(r"(\d+\.\d+)(\.\d+)?", config.get("version") or config.get("version_info", ""))
    library = _standard_library(interpreter, config.get("home", ""), stated[1]) if stated else None
    shares = config.get("include-system-site-packages", "").lower() == "true"
    base = _Layout(stated[0], library, []) if stated and library and not shares else _ask(interpreter)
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

"""Chooses the project's environment, as opposed to that of a tool which happens to be running."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from .._errors import UsageError
from .declared.conda import conda_packages
from .distributions import find_distributions
from .installation import interpreter_in, read_installation, venv_config
from .interpreter import Environment
from .programs import on_path
from .root import checkout_of, enclosing_folders
from .site_folders import names_in

_LOCAL_NAMES = (".venv", "venv", ".env", "env", ".conda", ".pixi/envs/default")
_HOOK_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
# The last is that of uv's cache, where `uvx` keeps its environments.
_TOOL_MARKS = (*_HOOK_MARKS, "uv-receipt.toml", "pipx_metadata.json", "../../archive-v0")


def find_environment(
    python: str | None, root: Path, *, is_trusted: bool = True, needs: Collection[str] = ()
) -> Environment:
    """`python` is not trusted if the project names it. Of several environments, the first with most `needs` wins."""
    checkout = checkout_of(root)
    if python:
        return read_installation(_named_interpreter(python), checkout, is_trusted=is_trusted)
    lacking: dict[Environment, int] = {}
    for interpreter in filter(None, map(interpreter_in, _candidates(root))):
        environment = read_installation(interpreter, checkout)
        lacking[environment] = len(set(needs) - installed_names(environment)) if needs else 0
        if not lacking[environment]:
            break
    if lacking:
        return _with_own(min(lacking, key=lacking.__getitem__), root)
    for interpreter in (*on_path("python3"), *on_path("python")):
        prefix = interpreter.parent.parent
        if not _is_a_tools(prefix) and (venv_config(prefix) or not (checkout and checkout in interpreter.parents)):
            return read_installation(interpreter, checkout)
    raise UsageError("found no Python environment: activate one, or name it with --python")


def installed_names(environment: Environment) -> set[str]:
    """Its distributions, and what conda has installed."""
    records = (name for prefix in environment.interpreter.parents[:2] for name in names_in(prefix / "conda-meta"))
    return find_distributions(environment).keys() | conda_packages(records)


def local_environment(root: Path, folder: Path, names: Collection[str]) -> Environment | None:
    """The one that a folder inside the project keeps for itself. `names` is the folder's listing."""
    prefixes = (folder / name for name in _LOCAL_NAMES if name.partition("/")[0] in names)
    interpreter = next(filter(None, map(interpreter_in, filter(_is_environment, prefixes))), None)
    return read_installation(interpreter, checkout_of(root)) if interpreter else None


def surprise(python: str | None, environment: Environment, root: Path) -> tuple[str, ...]:
    """A notice for someone who ran `venv/bin/erstwhile` without activating anything, and got another Python."""
    is_chosen = python or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    folder = environment.interpreter.parent
    is_local = folder.parent.name in (*_LOCAL_NAMES, "default") or folder.parent in _only_environment(root)
    if is_chosen or is_local or folder == Path(sys.executable).parent or sys.prefix == sys.base_prefix:
        return ()
    return (
        f"no environment is active, so the libraries are those of {environment.interpreter}; --python names another",
    )


def _candidates(root: Path) -> Iterator[Path]:
    """What the user activated, then the project's own, then what may be active for no reason."""
    active = [Path(os.path.abspath(os.environ[name])) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.getenv(name)]
    if any(os.path.exists(prefix / mark) for prefix in active for mark in _HOOK_MARKS):
        # pre-commit has replaced the user's variable with the hook's, but their activation still shows on PATH.
        prefixes = (Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder))
        active[:0] = [prefix for prefix in prefixes if venv_config(prefix) and not _is_a_tools(prefix)][:1]
        incidental = [prefix for prefix in active[:1] if any(prefix.glob("*/pre-commit*"))]
    else:
        incidental = []
    active = [prefix for prefix in active if not _is_a_tools(prefix)]
    incidental += filter(_is_ambient, active)
    yield from (prefix for prefix in active if prefix not in incidental)
    yield from _kept_by(root, Path.cwd())
    yield from (prefix for prefix in active if prefix in incidental)


def _with_own(chosen: Environment, root: Path) -> Environment:
    """An activated environment may be another project's, so the one that this project keeps counts beside it."""
    kept = list(filter(None, map(interpreter_in, _kept_by(root))))
    if kept and os.path.realpath(chosen.interpreter.parent) not in (os.path.realpath(each.parent) for each in kept):
        with contextlib.suppress(UsageError):
            return replace(chosen, own=read_installation(kept[0], checkout_of(root)))
    return chosen


def _kept_by(root: Path, *others: Path) -> Iterator[Path]:
    for folder in (*enclosing_folders(root), *others):
        yield from filter(
            _is_environment, (folder / name for name in (os.getenv("UV_PROJECT_ENVIRONMENT"), *_LOCAL_NAMES) if name)
        )
    yield from _only_environment(root)


def _only_environment(root: Path) -> list[Path]:
    """One by another name, such as `.venv311`, if nothing else can be meant."""
    prefixes = (folder / name for folder in (root, root / ".pixi/envs") for name in names_in(folder))
    found = [each for each in prefixes if _is_environment(each) and not (_is_a_tools(each) or _is_ambient(each))]
    return found if len(found) == 1 else []


def _is_environment(prefix: Path) -> bool:
    return os.path.exists(prefix / "pyvenv.cfg") or os.path.exists(prefix / "conda-meta")


def _is_a_tools(prefix: Path) -> bool:
    is_marked = any(os.path.exists(prefix / mark) for mark in _TOOL_MARKS)
    return is_marked and "extends-environment" not in venv_config(prefix)


def _is_ambient(prefix: Path) -> bool:
    """conda's `base`, which every shell activates, and what `uv run --with` lays over a bare interpreter."""
    if below := venv_config(prefix).get("extends-environment"):
        return not _is_environment(Path(below))
    is_base = os.getenv("CONDA_DEFAULT_ENV") == "base" and os.getenv("CONDA_PREFIX") == os.fspath(prefix)
    return is_base or os.path.isdir(prefix / "condabin")


def _named_interpreter(python: str) -> Path:
    # Links stay: a virtual environment's interpreter is one, and leads out of the environment.
    path = Path(os.path.abspath(os.path.expanduser(python)))
    if os.path.isfile(path):
        return path
    if found := interpreter_in(path) or (os.sep not in python and next(on_path(python), None)):
        return found
    cause = "that folder holds no Python interpreter" if os.path.isdir(path) else "no such interpreter or folder"
    raise UsageError(f"--python {python}: {cause}")

"""The distributions installed in an environment, read from their metadata folders."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING

from .interpreter import Environment
from .site_folders import names_in, read_text

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def canonical(name: str) -> str:
    # As `packaging.utils.canonicalize_name`, whose module takes longer to import than a small check takes to run.
    return re.sub(r"[-_.]+", "-", name).lower()


def find_distributions(environment: Environment) -> dict[str, Path]:
    """The metadata of each distribution, by canonical name. The first on the import path wins."""
    found: dict[str, Path] = {}
    for folder in environment.import_paths:
        for name in names_in(folder):
            if name.endswith((".dist-info", ".egg-info")):
                found.setdefault(canonical(re.split(r"-(?=\d)", name.rpartition(".")[0])[0]), folder / name)
    return found


def is_installed_from(metadata: Path, revision: str) -> bool:
    """An installer records the address, the revision that was asked for, and the commit."""
    return bool(re.search(rf'["/]{re.escape(revision)}(?:[0-9a-f]*"|[./])', read_text(metadata / "direct_url.json")))


def version_of(metadata: Path) -> str | None:
    """An installer writes the version into the folder's name, which is far quicker to read than the metadata."""
    if metadata.suffix == ".dist-info" and (named := re.search(r"-(\d[\w.+!]*)$", metadata.stem)):
        return named[1]
    try:
        return _read(metadata).metadata["Version"]
    except (OSError, ValueError, KeyError, TypeError):  # a damaged installation
        return None


def _read(metadata: Path) -> Distribution:
    from importlib.metadata import Distribution

    return Distribution.at(metadata)


def modules_of(metadata: Path) -> set[str]:
    """The dotted names of its outermost packages and modules. A namespace is shared, so it is not one of them."""
    try:
        files = _read(metadata).files or []
    except (OSError, ValueError, TypeError, csv.Error):  # a damaged RECORD
        files = []
    code = [path.parts for path in files if path.suffix in (".py", ".pyi", ".so", ".pyd")]
    if not code:
        listed = read_text(metadata / "top_level.txt").split()
        return {name for name in listed if (metadata.parent / name / "__init__.py").is_file()}
    packages = {tuple(parts[:-1]) for parts in code if parts[-1].startswith("__init__.")}
    modules = set()
    for parts in code:
        outermost = next((parts[:depth] for depth in range(1, len(parts)) if tuple(parts[:depth]) in packages), None)
        modules.add(".".join(outermost or [*parts[:-1], parts[-1].partition(".")[0]]))
    return modules

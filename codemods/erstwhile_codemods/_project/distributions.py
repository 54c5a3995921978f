"""The distributions installed in an environment, read from their metadata folders."""

from __future__ import annotations

import re
from pathlib import Path

from .interpreter import Environment
from .site_folders import names_in, read_text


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


def version_of(metadata: Path) -> str | None:
    text = read_text(metadata / "METADATA") or read_text(metadata / "PKG-INFO") or read_text(metadata)
    stated = re.search(r"^Version:[ \t]*(\S+)", text, re.MULTILINE | re.IGNORECASE)
    return stated[1] if stated else None


def modules_of(metadata: Path) -> set[str]:
    """The dotted names of its outermost packages and modules. A namespace is shared, so it is not one of them."""
    files = [line.partition(",")[0].strip('"') for line in read_text(metadata / "RECORD").splitlines()]
    code = [path.split("/") for path in files if path.endswith((".py", ".pyi", ".so", ".pyd"))]
    if not code:
        listed = read_text(metadata / "top_level.txt").split()
        return {name for name in listed if (metadata.parent / name / "__init__.py").is_file()}
    packages = {tuple(parts[:-1]) for parts in code if parts[-1].startswith("__init__.")}
    modules = set()
    for parts in code:
        outermost = next((parts[:depth] for depth in range(1, len(parts)) if tuple(parts[:depth]) in packages), None)
        modules.add(".".join(outermost or [*parts[:-1], parts[-1].partition(".")[0]]))
    return modules

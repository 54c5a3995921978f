"""Where the project's modules and its environment lie, and how ty is told of that."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._job import Job
from ..._semantics.layout import real
from ..._semantics.model import Model
from ..questions import Question

MODULE_SUFFIXES = (".py", ".pyi", ".pyw")
_PYTHON_MINORS = range(7, 16)  # what ty knows


def holds_module(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").exists() or (folder / name / "__init__.py").exists()


def import_roots(questions: Sequence[Question], model: Model) -> list[Path]:
    """The folders from which the project's packages are imported, outermost first."""
    job, top_package = model.job, model.layout.top_package
    root = real(job.root)
    paths = {real(path) for path in {question.path for question in questions}}
    packages = {top for path in paths if (top := top_package(path)) != path}
    folders = {root, root / "src", *(package.parent for package in packages)}
    known = [*folders, *job.environment.import_paths]
    owners = {question.owner.partition(".")[0] for question in questions} - sys.stdlib_module_names
    # The library may be a package deeper in the project, as in a repository of several distributions.
    if missing := {name for name in owners if not any(holds_module(folder, name) for folder in known)}:
        packages = {real(path.parent) for path in job.context() if path.parent.name in missing}
        folders |= {package.parent for package in packages if top_package(package / "__init__.py") == package}
    return sorted(folder for folder in folders if folder.is_dir())


def options_for(job: Job, roots: Sequence[Path], folder: Path) -> dict[str, Any]:
    """Describe the environment with a stand-in, since ty would otherwise find its own way to the packages."""
    found = re.match(r"3\.(\d+)", job.environment.version)
    version = f"3.{min(max(int(found[1]) if found else 0, _PYTHON_MINORS[0]), _PYTHON_MINORS[-1])}"
    prefix = folder / "environment"
    site = prefix / ("Lib" if os.name == "nt" else f"lib/python{version}") / "site-packages"
    site.mkdir(parents=True, exist_ok=True)
    (prefix / "pyvenv.cfg").write_text(f"home = {prefix}\nversion = {version}\n", encoding="utf-8")
    (site / "paths.pth").write_bytes(b"".join(bytes(real(path)) + b"\n" for path in job.environment.import_paths))
    (folder / "ty.toml").touch()
    environment = {
        "python": str(prefix),
        "python-version": version,
        "python-platform": "all",
        "root": [str(root).replace("$", "$$") for root in roots],
    }
    return {"diagnosticMode": "off", "untrustedWorkspace": True, "configuration": {"environment": environment}}

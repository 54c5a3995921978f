"""What is known of the Python installation that a project runs in."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Environment:
    """The Python installation that the project runs in, learnt without running any of its packages' code."""

    interpreter: Path
    version: str
    standard_library: Path | None
    import_paths: tuple[Path, ...]  # site-packages, PYTHONPATH and what editable installs add, in import order
    # Packages that an editable install's finder maps to a folder or file, whose own name may differ.
    mapped: tuple[tuple[str, Path], ...] = ()
    own: Environment | None = None  # the one that the project keeps, if another was activated

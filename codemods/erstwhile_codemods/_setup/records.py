"""What the set-up hands to the engine."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from erstwhile._manifest import Entry


@dataclass(frozen=True, slots=True)
class Environment:
    """The Python installation that the project runs in, learnt without running any of its packages' code."""

    interpreter: Path
    version: str
    standard_library: Path | None
    import_paths: tuple[Path, ...]  # site-packages, PYTHONPATH and what editable installs add, in import order
    # Packages that an editable install's finder maps to a folder or file, whose own name may differ.
    mapped: tuple[tuple[str, Path], ...] = ()


@dataclass(frozen=True, slots=True)
class Hold:
    """Why a new name may not be written yet."""

    bound: str  # such as "requires-python allows 3.8" or "shapes 2.0 is installed"
    flag: str  # such as "--target shapes=3.0"


@dataclass(frozen=True, slots=True)
class Rule:
    """A manifest's entry, weighed against the versions that the project must run on."""

    entry: Entry
    hold: Hold | None = None
    gone: bool = False  # the installed version no longer has the old name
    revived: bool = False  # the old name means one thing in the oldest version allowed and another in the installed one

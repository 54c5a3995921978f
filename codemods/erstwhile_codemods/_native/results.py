"""What this front end hands to the engine. It is all that a project without C imports of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from .._errors import FileError
from .._uses import Outcome, Use


@dataclass(slots=True)
class NativeSurvey:
    outcomes: dict[Path, list[tuple[str, int, Outcome]]] = field(default_factory=dict)  # with their words and offsets
    digests: dict[Path, bytes] = field(default_factory=dict)  # of the files as they were judged
    outside: list[tuple[Path, Use]] = field(default_factory=list)  # in files that are not to be edited
    unreadable: dict[Path, FileError] = field(default_factory=dict)
    reaches_out: bool = False  # Cython outside the files given has an old word, and may share its declaration
    notices: list[str] = field(default_factory=list)

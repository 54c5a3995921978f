"""Tells the pages that are about earlier releases by their names."""

from __future__ import annotations

import re
from pathlib import Path

HISTORY = (
    r"change[-_ ]?logs?|changes|history|news|release[-_ ]?notes|releases|what'?s[-_ ]?new|deprecations"
    r"|migrat(?:e|ing|ion)|upgrad(?:e|ing)"
)
_IN_A_NAME = re.compile(rf"(?<![a-z])(?:{HISTORY})(?![a-z])", re.IGNORECASE)
_FOLDER = re.compile(rf"(?:\w+_)?(?:{HISTORY}|release|newsfragments)(?:[-_]guides?|\.d)?", re.IGNORECASE)


def is_history(path: Path) -> bool:
    """What happened in earlier releases keeps the names of its time."""
    return bool(_IN_A_NAME.search(path.stem) or _FOLDER.fullmatch(path.parent.name))

"""What the commands that write into an author's library share."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from erstwhile._entry import Entry

from .._author.renaming.move_note import take_back
from .._text import shown_path, tell
from .survey import finish_earlier_run


def finish_earlier_work(root: Path) -> None:
    finish_earlier_run([root])
    for move in take_back(root):
        tell("note", f"moved {shown_path(move.new)} back to {shown_path(move.old)}: its rename was cut short")


def tell_undeclared(undeclared: Iterable[tuple[Entry, str]]) -> None:
    for entry, reason in undeclared:
        tell("warning", f"`{entry.subject}` is not declared for type checkers: {reason}")

"""Colour and progress, for people at a terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TextIO

_STYLES = {"bold": "1", "red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "cyan": "36"}
_QUIET_SECONDS = 0.5  # a shorter run shows no bar, and does not pay for importing one


@dataclass(frozen=True, slots=True)
class Paint:
    enabled: bool

    @classmethod
    def of(cls, stream: TextIO) -> Paint:
        if os.environ.get("NO_COLOR"):
            return cls(False)
        return cls(os.environ.get("FORCE_COLOR", "") not in ("", "0") or _is_terminal(stream))

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.enabled and text else text


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


@contextlib.contextmanager
def progress(total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to tell of files done. The bar leaves no trace."""
    if not _is_terminal(sys.stderr):
        yield int
        return
    started, done = time.monotonic(), 0
    bar: Any = None

    def advance(files: int) -> None:
        nonlocal bar, done
        done += files
        if bar is not None:
            bar.update(files)
        elif time.monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # no thread: the engine forks
            bar = tqdm(total=total, initial=done, unit=" files", leave=False, dynamic_ncols=True, miniters=1)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()

"""Looks for a program on PATH."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path


def on_path(name: str) -> Iterator[Path]:
    """Every match, in order: `shutil.which` gives only the first, and on Windows prefers the working folder."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = Path(folder, f"{name}.exe" if os.name == "nt" else name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            yield path

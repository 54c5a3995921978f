"""Makes other people's text safe to print: file names, source lines and what manifests say."""

from __future__ import annotations

import os
import sys
import unicodedata
from pathlib import Path

# Controls, invisible formatting (bidi overrides among it), undecodable bytes, and line and paragraph separators.
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def printable(text: str) -> str:
    """`text` on one line, with an escape such as `\\x1b` for whatever a terminal or a CI log would act on."""
    if not text.isprintable():
        text = "".join(_escape(letter) if unicodedata.category(letter) in _HIDDEN else letter for letter in text)
    return text.replace("##[", "##\\x5b")  # CI runners take this for a command anywhere in a line


def _escape(letter: str) -> str:
    if "\udc80" <= letter <= "\udcff":
        return f"\\x{ord(letter) - 0xDC00:02x}"
    return letter.encode("unicode_escape").decode()


def relative(path: Path, start: Path | None = None) -> str:
    """The path from `start` or the working folder, with forward slashes."""
    try:
        return os.path.relpath(path, start or os.curdir).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.as_posix()


def shown_path(path: Path) -> str:
    """A path that may start a line of output."""
    text = printable(relative(path))
    return f"./{text}" if text.lstrip().startswith("::") else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tell(label: str, message: str) -> None:
    """Print to standard error. Every line gets the label, so none can pass for a finding or a CI command."""
    for line in message.split("\n"):
        print(f"{label}: {printable(line)}", file=sys.stderr)

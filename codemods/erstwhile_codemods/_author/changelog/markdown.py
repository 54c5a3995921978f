"""Puts a manifest's words into Markdown so that they stay words."""

from __future__ import annotations

import re

from ..._text import printable

# An underscore inside a word is no markup. `@`, `#` and `:` would start a mention, a reference, a link or an emoji.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$@#{}]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_CODE_SPAN = re.compile(r"(?<![`\\])`([^`]+)`(?!`)")


def code(text: str) -> str:
    text = printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """One line that never starts a block. Only `code` keeps its meaning, as authors write it so for the terminal."""
    parts = _CODE_SPAN.split(" ".join(text.split()))
    return "".join(
        code(part) if index % 2 else _MARKUP.sub(r"\\\g<0>", printable(part)) for index, part in enumerate(parts)
    )

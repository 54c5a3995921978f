"""Tells whether a library changed its own uses of one name into uses of another, and nothing else about them."""

from __future__ import annotations

import re

from ..public import Surface

_NO_USE = re.compile(rb"(?:#|def |async def |class \w+\W*$|from |import |>>> )|\W*\w+\W*$")


def has_moved_uses(old: Surface, new: Surface, before: str, after: str) -> bool:
    """Whether most of the lines that lost `before`, and two at least, are now the same but for `after`."""
    word, lost, moved = re.compile(rb"\b%b\b" % re.escape(before).encode()), 0, 0
    for module, text in old.texts.items():
        if before.encode() in text and (today := new.texts.get(module)):
            was, now = ({line.strip() for line in each.splitlines()} for each in (text, today))
            lines = [line for line in was - now if word.search(line) and not _NO_USE.match(line)]
            lost += len(lines)
            moved += len({word.sub(after.encode(), line) for line in lines} & (now - was))
    return moved >= 2 and moved * 2 >= lost

"""Proposals as the tables of a manifest, each with its evidence."""

from __future__ import annotations

from collections.abc import Iterator

from erstwhile._manifest import KINDS, Entry, parse

from ..._text import printable
from ..entry_text import entry_text, header_text
from .proposals import Proposal


def tables_of(
    proposals: list[Proposal], distribution: str, since: str, alias: bool | str = True
) -> Iterator[tuple[str, bool]]:
    """The text of each, and whether it is in doubt and so commented out."""
    header = header_text(distribution)
    for each in sorted(proposals, key=lambda each: (bool(each.doubt), KINDS.index(each.kind), each.of, each.old)):
        entry = Entry(
            each.kind, each.old, since, distribution, each.new, each.of, ambiguous=each.ambiguous, alias=alias
        )
        text = entry_text(entry, distribution)
        # A module may have a name that no manifest can hold, such as `async`.
        faults = parse((header + text).encode(), "").problems
        doubt = each.doubt or (faults[0].split(": ", 2)[-1] if faults else "")
        lines = [f"# {printable(each.evidence[0].upper() + each.evidence[1:])}."]
        if doubt:
            lines += [f"# In doubt: {printable(doubt)}.", *(f"# {line}" for line in text.splitlines())]
        yield "\n".join([*lines, "" if doubt else text]), bool(doubt)

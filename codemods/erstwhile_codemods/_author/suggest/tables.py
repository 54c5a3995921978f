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
    for each in sorted(proposals, key=lambda each: (bool(each.doubt), KINDS.index(each.kind), each.of, each.old)):
        text = _text(each, distribution, since, alias)
        # A module may have a name that no manifest can hold, such as `async`.
        doubt = each.doubt or _fault(text, distribution)
        lines = [f"# {printable(each.evidence[0].upper() + each.evidence[1:])}."]
        if doubt:
            lines += [f"# In doubt: {printable(doubt)}.", *(f"# {line}" for line in text.splitlines())]
        yield "\n".join([*lines, "" if doubt else text]), bool(doubt)


def can_be_written(proposal: Proposal) -> bool:
    return not _fault(_text(proposal, "a", "1", True), "a")


def _text(each: Proposal, distribution: str, since: str, alias: bool | str) -> str:
    entry = Entry(each.kind, each.old, since, distribution, each.new, each.of, ambiguous=each.ambiguous, alias=alias)
    return entry_text(entry._replace(parameters=each.parameters), distribution)


def _fault(text: str, distribution: str) -> str:
    faults = parse((header_text(distribution) + text).encode(), "").problems
    return faults[0].split(": ", 2)[-1] if faults else ""

"""What every use of a member's word has in common."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.program import Site
from ..._uses import Obstacle, Proposal, Use
from ..shared import removal
from ..shared.owners import Receiver
from ..shared.scan import Scan, use_at
from .stores import with_stores


def word_use(site: Site, route: Route, outcome: Proposal | Obstacle) -> Use:
    """Where only a word can stand."""
    if route.last.entry.kind == "call":
        return use_at(site, route, Obstacle(Code.NO_REWRITE, "its replacement is an expression, and cannot stand here"))
    return use_at(site, route, outcome) if route.is_plain else removal.use(site, route)


def tied(scan: Scan, site: Site, use: Use | None, receiver: Receiver | None, *, writes: bool = False) -> Iterator[Use]:
    if use and receiver:
        yield with_stores(scan.model, site, use.route, receiver, writes=writes).attached_to(use)

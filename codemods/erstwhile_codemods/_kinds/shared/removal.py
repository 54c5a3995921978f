"""Names without an equivalent: they are found like any other, and get advice in place of edits."""

from __future__ import annotations

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.program import Site
from ..._uses import Obstacle, Use
from .scan import use_at


def use(site: Site, route: Route) -> Use:
    """Also for a route that a version holds back, which has nothing to write either."""
    return use_at(site, route, Obstacle(Code.REMOVED, "") if route.last.entry.kind == "removal" else ())

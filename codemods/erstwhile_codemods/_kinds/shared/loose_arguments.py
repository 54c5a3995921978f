"""A keyword or a string that is not given to the function itself, and may get there all the same."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ..._findings import Code
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.program import Site
from ..._text import relative
from ..._uses import Cleared, Outcome
from .exposure import Exposure, Opening
from .owners import MOST_RECEIVERS
from .scan import Scan, suspicion


def as_data(scan: Scan, site: Site, route: Route, exposure: Exposure, *, at_opening: bool = False) -> Iterator[Outcome]:
    """An everyday word is reported only in a file that has an opening itself, or in a call of what holds the function.

    With `at_opening`, the report stands at each place in this file where the function is given data.
    """
    here = exposure.openings.get(site.program.path, [])
    spreads = [each for each in here if each.span and each.unit == site.program.key]
    called = last_name(getattr(site.parent, "func", None)) if isinstance(site.syntax, ast.keyword) else ""
    if called and called in exposure.holders | exposure.names - set(scan.model.rulebook.spellings(route.first.of)):
        code = Code.DOUBTFUL_RECEIVER if called in exposure.holders else Code.PASSED_AS_DATA
        yield suspicion(site, route, code, f"`{called}` may stand for the function, or pass its keywords on")
    elif spreads and at_opening:
        line = scan.source.document.place(site.program.key, site.start, site.end).line
        use = suspicion(site, route, Code.PASSED_AS_DATA, f"these keywords may hold the `{route.old}` of line {line}")
        # The first loose word speaks for the others, or their number would multiply that of the calls.
        first = scan.once((as_data, route.first.subject, site.program.key), lambda: site)
        for each in spreads if first is site else spreads[:1]:
            assert each.span
            yield each.receiver.attached_to(replace(use, start=each.span[0], end=each.span[1]))
    elif openings := here or ([] if route.first.ambiguous else _first_openings(exposure)):
        certain = [each for each in openings if not each.receiver.doubt]
        for each in certain[:1] or openings[:MOST_RECEIVERS]:
            how = "is given data" if each.span else "is used as a value"
            reason = f"it may reach the function, which {how} at {relative(each.path)}:{each.line}"
            use = suspicion(site, route, Code.PASSED_AS_DATA, reason)
            yield each.receiver.attached_to(use) if certain or len(openings) <= MOST_RECEIVERS else use
    else:
        yield Cleared("the function is only ever called with arguments that are written out")


def may_arrive(site: Site, exposure: Exposure) -> bool:
    """Whether there is evidence for an everyday word."""
    called = last_name(getattr(site.parent, "func", None))
    return site.program.path in exposure.openings or called in exposure.holders or called in exposure.names


def _first_openings(exposure: Exposure) -> list[Opening]:
    found: list[Opening] = []
    for openings in exposure.openings.values():
        found += openings[: MOST_RECEIVERS + 1]
        if len(found) > MOST_RECEIVERS:
            break
    return found

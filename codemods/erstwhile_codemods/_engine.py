"""The stages, in order."""

from __future__ import annotations

from collections.abc import Callable

from ._findings import Plan
from ._job import Job


def plan(job: Job, advance: Callable[[int], object] = int) -> Plan:
    """Find every use of an old name and plan its edits. Writes nothing. `advance` is told of files done."""
    return Plan()

"""Hands a rename to the engine that `migrate` uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._engine.plan import plan
from ..._errors import FileError
from ..._findings import Plan
from ..._job import Job
from ..._rules.rule import Rule
from ..._source.document import read_bytes
from ..library import Package
from .finders import OWN_FINDERS


def renaming_job(job: Job, package: Package, entries: Sequence[Entry]) -> Job:
    """Excluded files count as a user's code, which the shims serve. The library's own cannot wait for them."""
    chosen = set(job.files)
    top = package.source_root / dotted.top(package.name)
    return replace(
        job,
        files=[path for path in job.context() if path in chosen or is_own_code(path, package)],
        rules=[Rule(entry) for entry in entries],
        evidence=None,
        authored=[top],
    )


def is_own_code(path: Path, package: Package) -> bool:
    """Not the tests that a package may hold."""
    if not path.is_relative_to(package.path) or path.suffix not in (".py", ".pyi"):
        return False
    return not any(
        part.startswith(("test_", "conftest")) or part == "tests" for part in path.relative_to(package.path).parts
    )


def stubs_apart(job: Job) -> tuple[Job, Job | None]:
    """A stub's classes and functions are its module's, so a second job reads each stub in its module's place."""
    files = set(job.files)
    stubs = {path for path in files if path.suffix == ".pyi" and path.with_suffix(".py") in files}
    if not stubs or not job.rules[0].entry.of:
        return job, None
    sources = {}
    for stub in sorted(stubs):
        try:
            sources[stub.with_suffix(".py")] = read_bytes(stub)
        except FileError:
            stubs.remove(stub)  # the first job reports it
    rest = [path for path in job.files if path not in stubs]
    return replace(job, files=rest), replace(job, files=list(sources), sources=sources)


def with_stubs(planned: Plan, job: Job) -> Plan:
    """Adds the plan for the second job of `stubs_apart`."""
    more = plan(job, finders=OWN_FINDERS)
    findings = (replace(each, path=each.path.with_suffix(".pyi")) for each in more.findings)
    problems = (replace(each, path=each.path.with_suffix(".pyi")) for each in more.problems)
    changes = tuple(replace(each, path=each.path.with_suffix(".pyi")) for batch in more.batches for each in batch)
    return replace(
        planned,
        findings=(*planned.findings, *findings),
        problems=(*planned.problems, *problems),
        batches=(*planned.batches, changes),
    )

"""The engine's entry. It finds the files that hold a retired word, and loads the other stages only if there are any."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ._errors import FileError
from ._findings import Plan
from ._job import Job
from ._parallel import in_order
from ._resolve.corpus import vocabulary
from ._resolve.project import Project
from ._words import words_of


def plan(job: Job, advance: Callable[[int], object] = int) -> Plan:
    """Find every use of an old name and plan its edits. Writes nothing. `advance` is told of files done."""
    project = Project(job)
    retired = {word.encode() for word in project.rulebook.words}
    hits: dict[Path, list[str]] = {}
    with _fewer_collections():
        found = in_order(partial(_words, project, retired), job.files, worth_a_process=128)
        for path, (known, words) in zip(job.files, found, strict=True):
            project.corpus.learn(path, known)
            if words is None or words:
                hits[path] = words or []
            else:
                advance(1)
        if not hits and not job.evidence:
            return Plan()
        from ._stages import plan_hits

        return plan_hits(project, hits, advance)


def _words(project: Project, retired: set[bytes], path: Path) -> tuple[bytes, list[str] | None]:
    """A file's vocabulary and the retired words in it; None if it cannot be read, which a later stage reports."""
    try:
        words = words_of(project.sources.read(path).searchable)
    except FileError:
        return b"", None
    return vocabulary(words), sorted(word.decode() for word in words & retired)


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Syntax trees are freed by their reference counts. Looking for cycles in them takes as long as building them."""
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000, 2, 2)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

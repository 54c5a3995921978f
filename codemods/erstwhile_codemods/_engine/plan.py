"""The engine's entry. It finds the files that hold a retired word, and loads the other stages only if there are any."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .._errors import FileError
from .._findings import Plan
from .._job import Job
from .._prefilter.words import words_of
from .._semantics.model import Model
from .._semantics.word_index import vocabulary
from .parallel import in_order


def plan(job: Job, advance: Callable[[int], object] = int) -> Plan:
    """Find every use of an old name and plan its edits. Writes nothing. `advance` is told of files done."""
    model = Model(job)
    retired = {word.encode() for word in model.rulebook.words}
    hits: dict[Path, list[str]] = {}
    with _fewer_collections():
        found = in_order(partial(_words, model, retired), job.files, worth_a_process=128)
        for path, (known, words) in zip(job.files, found, strict=True):
            model.index.learn(path, known)
            if words is None or words:
                hits[path] = words or []
            else:
                advance(1)
        if not hits and not job.evidence:
            return Plan()
        from .stages import plan_hits

        return plan_hits(model, hits, advance)


def _words(model: Model, retired: set[bytes], path: Path) -> tuple[bytes, list[str] | None]:
    """A file's vocabulary and the retired words in it; None if it cannot be read, which a later stage reports."""
    try:
        words = words_of(model.sources.read(path).searchable)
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

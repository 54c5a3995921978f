"""What a recorded run saw, for the files that are still as they were."""

from __future__ import annotations

from pathlib import Path

from .._errors import FileError, UsageError
from .._job import Job
from .._semantics.source import Sources
from .._uses import Use


class Recorded:
    def __init__(self, job: Job, sources: Sources) -> None:
        self._places: set[tuple[Path, str, int, int]] = set()
        self.notices: list[str] = []
        if job.evidence:
            self._load(job.evidence, job.root, sources)

    def saw(self, path: Path, use: Use) -> bool:
        if use.unit or not use.witness:
            return False
        return (path, use.route.first.subject, *use.witness) in self._places

    def _load(self, file: Path, root: Path, sources: Sources) -> None:
        from erstwhile import _evidence

        try:
            evidence = _evidence.read(file)
        except ValueError as error:
            raise UsageError(str(error)) from None
        for name, recorded in sorted(evidence.files.items()):
            try:
                is_current = _evidence.digest(sources.read(root / name).data) == recorded.digest
            except FileError:
                self.notices.append(f"the evidence for {name} is not used: the project has no such file")
                continue
            if is_current:
                self._places |= {(root / name, *place) for place in recorded.places}
            else:
                self.notices.append(f"the evidence for {name} is refused: the file has changed since it was recorded")

"""What a recorded run saw, for the files that are still as they were."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .. import _dotted as dotted
from .._errors import FileError, UsageError
from .._job import Job
from .source import Sources

if TYPE_CHECKING:
    from erstwhile._evidence import Receiver

Position = tuple[int, int]


class Recording:
    def __init__(self, job: Job, sources: Sources) -> None:
        self.shimmed: set[tuple[Path, str, int, int]] = set()  # each with the old spelling and where it ends
        self.receivers: dict[Path, dict[Position, list[Receiver]]] = {}  # by where they end
        self.notices: list[str] = []
        if job.evidence:
            self._load(job.evidence, job.root, sources)

    def libraries_in(self, path: Path) -> set[bytes]:
        """Those whose objects a file handles, whether or not it names them."""
        return {
            name.encode() for position in self.receivers.get(path, ()) for name in self.libraries_at(path, position)
        }

    def libraries_at(self, path: Path, position: Position) -> set[str]:
        receivers = self.receivers[path].get(position, ())
        return {dotted.top(name) for receiver in receivers for name in receiver.classes}

    def _load(self, file: Path, root: Path, sources: Sources) -> None:
        from erstwhile import _evidence

        try:
            evidence = _evidence.read(file)
        except ValueError as error:
            raise UsageError(str(error)) from None
        for name, recorded in sorted(evidence.files.items()):
            try:
                is_current = _evidence.digest(sources.read(path := root / name).data) == recorded.digest
            except FileError:
                self.notices.append(f"the evidence for {name} is not used: the project has no such file")
                continue
            if not is_current:
                self.notices.append(f"the evidence for {name} is refused: the file has changed since it was recorded")
                continue
            self.shimmed |= {(path, *place) for place in recorded.places}
            for each in sorted(recorded.receivers):
                self.receivers.setdefault(path, {}).setdefault((each.line, each.column), []).append(each)

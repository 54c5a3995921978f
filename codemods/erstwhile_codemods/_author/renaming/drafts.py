"""Edits on top of planned changes, so that each file is still written once."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path

from ..._errors import FileError, UsageError
from ..._source.document import Document, read_bytes
from ..._source.edits import Change, Edit, Patch, Unit, digest_of
from ..._text import shown_path


def drafted(path: Path, changes: Mapping[Path, Change]) -> bytes:
    """The file as it will be."""
    data = read_bytes(path)
    if path in changes and changes[path].digest != digest_of(data):
        raise FileError("changed while this command ran; run it again")
    return changes[path].applied_to(data) if path in changes else data


def amended(path: Path, changes: Mapping[Path, Change], edit: Callable[[Unit], Iterable[Edit]]) -> dict[Path, Change]:
    """The file's change with further edits, which `edit` makes from the changed code. Empty if it makes none."""
    try:
        original = read_bytes(path)
        document = Document(path, drafted(path, changes))
        if not (edits := sorted(edit(document.main()))):
            return {}
        result = document.verified(document.change(edits))
    except FileError as error:
        raise UsageError(f"{shown_path(path)}: {error.cause}") from None
    return {path: Change(path, digest_of(original), tuple(differences(original, result.data)))}


def differences(old: bytes, new: bytes) -> Iterator[Patch]:
    """Patches of whole lines."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, before))]
    for step, first, last, new_first, new_last in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if step != "equal":
            yield Patch(starts[first], starts[last], b"".join(after[new_first:new_last]))

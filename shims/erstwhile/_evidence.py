"""The file that a recorded run writes: one JSON object a line, so that many processes can add to it at once."""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

FORMAT = 2  # The first had no receivers.
_MARK = "erstwhile-evidence"
HEADER = json.dumps({_MARK: FORMAT}).encode() + b"\n"
_SHARED_FIELDS = {"path": str, "digest": str, "line": int, "column": int}
_PLACE_FIELDS = {**_SHARED_FIELDS, "subject": str}
_RECEIVER_FIELDS = {**_SHARED_FIELDS, "member": str, "classes": list, "is_own": bool}


class Place(NamedTuple):
    """Where a use of `subject` ends: its name, or its call. Lines count from 1, columns in UTF-8 bytes from 0."""

    subject: str
    line: int
    column: int


class Receiver(NamedTuple):
    """The object on which `member` was looked up, and where its expression ends."""

    member: str
    line: int
    column: int
    classes: tuple[str, ...]  # its class, or itself if it is one, and then the bases but for `object`
    is_own: bool  # it has the member, and does not get it through `__getattr__`

    @property
    def name(self) -> str:
        return self.classes[0] if self.classes else "builtins.object"


class FileEvidence(NamedTuple):
    """`digest` is empty, and so matches no file, where the source changed while it ran."""

    digest: str
    places: frozenset[Place]
    receivers: frozenset[Receiver]


class Evidence(NamedTuple):
    """`files` has POSIX paths, relative to the project's root."""

    files: Mapping[str, FileEvidence]


def digest(data: bytes) -> str:
    """Identifies a source file, whichever line endings its checkout has."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).hexdigest()


def encode(path: str, source_digest: str, place: Place | Receiver) -> bytes:
    return json.dumps({"path": path, "digest": source_digest, **place._asdict()}).encode() + b"\n"


def read(path: str | os.PathLike[str]) -> Evidence:
    """Raises `ValueError` with the file and the cause. Recordings may be joined end to end; the last digest counts."""
    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise ValueError(f"{name}: cannot be read: {error.strerror}") from None
    try:
        return _parse(data)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _parse(data: bytes) -> Evidence:
    text = data.decode(json.detect_encoding(data), "replace")  # PowerShell writes UTF-16 when it joins files.
    lines = [(number, line.strip("\ufeff \t")) for number, line in enumerate(text.splitlines(), 1)]
    records = [(number, _load(line)) for number, line in lines if line]
    if not records or _MARK not in records[0][1]:
        raise ValueError("not a recording; make one with `erstwhile run --record` or `pytest --erstwhile-record`")
    digests: dict[str, str] = {}
    places: defaultdict[tuple[str, str], set[Place]] = defaultdict(set)
    receivers: defaultdict[tuple[str, str], set[Receiver]] = defaultdict(set)
    for number, record in records:
        if _MARK in record:
            if record[_MARK] not in (1, FORMAT):
                raise ValueError(
                    f"format {record[_MARK]!r} is not one that this Erstwhile reads (up to {FORMAT}); upgrade it"
                )
            continue
        if _fits(record, _PLACE_FIELDS):
            places[record["path"], record["digest"]].add(Place(*map(record.__getitem__, Place._fields)))
        elif _fits(record, _RECEIVER_FIELDS) and all(type(each) is str for each in record["classes"]):
            record["classes"] = tuple(record["classes"])
            receivers[record["path"], record["digest"]].add(Receiver(*map(record.__getitem__, Receiver._fields)))
        else:
            raise ValueError(f"line {number} is damaged; record the run again")
        digests[record["path"]] = record["digest"]
    return Evidence(
        {key[0]: FileEvidence(key[1], frozenset(places[key]), frozenset(receivers[key])) for key in digests.items()}
    )


def _fits(record: dict[str, Any], fields: dict[str, type]) -> bool:
    return all(type(record.get(key)) is kind for key, kind in fields.items())


def _load(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}

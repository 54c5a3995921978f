"""Adds entries to a manifest, and keeps its earlier entries true. No other byte changes."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, String

from erstwhile._manifest import KINDS, Entry, Manifest, ManifestError, parse

from ... import _dotted as dotted
from ..._errors import FileError, UsageError
from ..._source.document import read_bytes
from ..._source.edits import Change, digest_of
from ..._source.encoding import Decoded
from ..._text import shown_path
from ..api import Api
from ..entry_text import entry_text, header_text
from ..objects import Kind
from .drafts import differences
from .subject import Subject

_BEFORE_TABLE = re.compile(r"^(?=[ \t]*\[\[)", re.MULTILINE)
_PATH = re.compile(r"(?<![\w.'\"])\w+(?:[.:]\w+)+")

Table = MutableMapping[str, Any]


def manifest_change(
    path: Path, manifest: Manifest, entries: Sequence[Entry], update: Callable[[Entry, Table], None]
) -> Change:
    """`update` is given each earlier entry, with its table."""
    try:
        data = read_bytes(path) if path.exists() else b""
        decoded = Decoded(data, python=False)
    except FileError as error:
        raise UsageError(f"{shown_path(path)}: {error.cause}") from None
    sections = [tomlkit.parse(text) for text in _sections(decoded.text.decode() or header_text(manifest.package))]
    earlier = {kind: iter([each for each in manifest.entries if each.kind == kind]) for kind in KINDS}
    for section in sections:
        for kind, tables in section.items():
            for table in tables if isinstance(tables, list) else ():
                update(next(earlier[kind]), table)
    added = ""
    for entry in entries:
        text = entry_text(entry, manifest.package)
        if isinstance(inline := sections[0].get(entry.kind), Array):  # TOML allows no [[table]] after such a list
            inline.append(table := tomlkit.inline_table())
            table.update(tomllib.loads(text)[entry.kind][0])
        else:
            added += f"\n{text}"
    text = "".join(section.as_string() for section in sections)
    if added:
        text = text.removesuffix("\n").removesuffix("\n") + "\n" + added
    patches = [decoded.lift(patch) for patch in differences(decoded.text, text.encode())]
    if None in patches:
        raise UsageError(f"{shown_path(path)} cannot hold the new entry in its encoding; save it as UTF-8")
    change = Change(path, digest_of(data) if path.exists() else b"", tuple(filter(None, patches)))
    if problems := parse(change.applied_to(data), shown_path(path)).problems:
        raise ManifestError("\n".join(problems))
    return change


def _sections(text: str) -> Iterator[str]:
    """tomlkit would gather the tables of one kind from all over a file, so it gets them one at a time."""
    section = ""
    for piece in _BEFORE_TABLE.split(text):
        section += piece
        try:
            tomllib.loads(section)
        except tomllib.TOMLDecodeError:
            continue  # the brackets stood in a string
        yield section
        section = ""


def bring_up_to_date(api: Api, subject: Subject, _: Entry, table: Table) -> None:
    """`of` is always today's name. So is `new`, unless a chain of entries leads on from it."""
    if "parameter" in subject.kinds and table.get("parameter") == subject.old:
        if api.find(table["of"].replace(":", ".")) is subject.found:
            _assign(table, "parameter", subject.new)
    if subject.kinds == ("parameter",):
        return
    if "of" in table:
        _assign(table, "of", path_today(api, subject, table["of"]))
    new = table.get("new", "")
    is_chained = "(" not in new and (subject.kinds == ("module",) or new.replace(":", ".") == subject.old)
    if new and "parameter" not in table and not is_chained:
        _assign(table, "new", _PATH.sub(lambda path: path_today(api, subject, path[0]), new))


def _assign(table: Table, key: str, value: str) -> None:
    if table[key] != value:
        is_literal = isinstance(old := table[key], String) and old.as_string()[0] == "'" and "\n" not in value
        table[key] = tomlkit.string(value, literal=is_literal and "'" not in value)


def path_today(api: Api, subject: Subject, written: str) -> str:
    """A path as it is spelt after the rename."""
    path = written.replace(":", ".")
    for prefix in dotted.prefixes(path):
        if _is_subject(api, subject, prefix):
            is_module = subject.kinds == ("module",)
            start = 0 if is_module else len(prefix) - len(dotted.last(prefix))
            return written[:start] + (subject.new if is_module else dotted.last(subject.new)) + written[len(prefix) :]
    return written


def _is_subject(api: Api, subject: Subject, path: str) -> bool:
    if subject.kinds == ("module",):
        return path == subject.old
    if dotted.last(path) != dotted.last(subject.old):
        return False
    if not subject.of:
        return api.find(path) is subject.found
    owner = api.find(dotted.parent(path))
    return owner is not None and owner.kind is Kind.CLASS and subject.found in api.lineage(owner)

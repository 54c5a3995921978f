"""Reads evidence/PACK.toml: the releases to try, and the sample calls.

setup      code that runs first in every release; `imports` lists modules to import where they exist
releases   for each distribution, {version, python}, with further requirements to run (`with`) or `build` it
public     for each distribution, what is listed: its `roots` less the `internal` modules, after `setup`, in the
           releases from `start`; `ignored` are the paths that only seem to have gone, or to have been public
receivers  an instance for each class whose members cannot be judged on the class itself
samples    code that ends in an expression, where `f` is the old thing or the new one; a method takes `self` first;
           the names in the pattern of `when.in` come next; a setting or other data is `name` instead
unproved   why an entry cannot be checked

Keys of `samples` and `unproved` are entries as `erstwhile packs PACK` spells them, with * for any text.
"""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from packaging.version import Version

from erstwhile._manifest import Entry

from .releases import Release


@dataclass(frozen=True)
class Scope:
    roots: list[str]
    start: str
    internal: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    setup: str = ""


@dataclass(frozen=True)
class Evidence:
    releases: tuple[Release, ...]
    scopes: dict[str, Scope]
    imports: list[str]
    setup: str
    receivers: dict[str, str]
    samples: dict[str, list[str]]
    unproved: dict[str, str]

    def samples_for(self, entry: Entry) -> list[str]:
        """Its own, or else those of the first key that matches."""
        matching = (found for key, found in self.samples.items() if fnmatchcase(entry.label, key))
        return self.samples.get(entry.label) or next(matching, [])

    def excuse_for(self, entry: Entry) -> str:
        return next((found for key, found in self.unproved.items() if fnmatchcase(entry.label, key)), "")

    def unused(self, entries: Sequence[Entry]) -> list[str]:
        keys = [*self.samples, *self.unproved]
        labels = {entry.label for entry in entries}
        return [key for key in keys if key not in labels and not any(fnmatchcase(label, key) for label in labels)]


def read_evidence(pack: str) -> Evidence:
    table = tomllib.loads((Path(__file__).parent / "evidence" / f"{pack}.toml").read_text(encoding="utf-8"))
    releases = [_release(package, item) for package, items in table["releases"].items() for item in items]
    return Evidence(
        tuple(sorted(releases, key=lambda release: release.version)),
        {package: Scope(**item) for package, item in table.get("public", {}).items()},
        table.get("imports", []),
        table.get("setup", ""),
        table.get("receivers", {}),
        table.get("samples", {}),
        table.get("unproved", {}),
    )


def _release(package: str, item: dict[str, Any]) -> Release:
    companions, build_tools = tuple(item.get("with", ())), tuple(item.get("build", ()))
    return Release(package, Version(item["version"]), item["python"], companions, build_tools)

"""Ends the aliases whose `removed` has come."""

from __future__ import annotations

from packaging.version import Version

from erstwhile._entry import Entry, Manifest

from .._project.distributions import canonical
from .._source.edits import Change
from .library import Package
from .renaming.recording import Table, manifest_change


def has_come(removed: str, version: str) -> bool:
    """A pre-release of the version that removes a name must already lack it."""
    return bool(removed) and Version(Version(version).base_version) >= Version(removed)


def due_entries(manifest: Manifest, version: str) -> list[Entry]:
    own = (each for each in manifest.entries if canonical(each.package) == canonical(manifest.package))
    lasting = (each for each in own if each.alias and each.kind != "removal" and not each.reused)
    return [each for each in lasting if has_come(each.removed, version)]


def ending(package: Package, manifest: Manifest, due: list[Entry]) -> Change:
    def end(entry: Entry, table: Table) -> None:
        if entry in due:
            table["alias"] = False

    return manifest_change(package.manifest, manifest, [], end)

"""Weighs entries against the versions that the project must run on."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from erstwhile._manifest import Entry

from .._errors import UsageError
from .._project.declared_versions import lower_bound
from .._project.distributions import canonical
from .._project.root import PYPROJECT
from .._text import shown_path
from .rule import Hold, Rule

_parsed = functools.cache(Version)


@dataclass(frozen=True, slots=True)
class Limit:
    version: Version
    wording: str


@dataclass(frozen=True, slots=True)
class Versions:
    """What is known of one package's versions."""

    target: Limit | None
    installed: Limit | None
    declared: Limit | None

    def weigh(self, entry: Entry) -> Rule | None:
        """None where the old name has its new meaning, and so is not to be touched."""
        revived = False
        if entry.reused and _reached(self.target or self.installed or self.declared, entry.reused):
            revived = not self.target and bool(self.declared) and not _reached(self.declared, entry.reused)
            if not revived:
                return None
        limits = [self.target] if self.target else [limit for limit in (self.installed, self.declared) if limit]
        lowest = min(limits, key=lambda limit: limit.version, default=None)
        hold = None
        if lowest and lowest.version < _parsed(entry.since):
            hold = Hold(lowest.wording, f"--target {entry.package}={entry.since}")
        return Rule(entry, hold, bool(entry.removed) and _reached(self.installed, entry.removed), revived)


def _reached(limit: Limit | None, version: str) -> bool:
    # A pre-release may lack a new name, but it may also have dropped an old one already.
    return limit is not None and max(limit.version, _parsed(limit.version.base_version)) >= _parsed(version)


def read_targets(targets: Iterable[str]) -> dict[str, Limit]:
    limits = {}
    for target in targets:
        name, _, version = (part.strip() for part in target.replace("==", "=").partition("="))
        try:
            if not name or name[-1] in "<>~!":
                raise InvalidVersion(target)
            limits[canonical(name)] = Limit(Version(version), f"the target is {name} {version}")
        except InvalidVersion:
            raise UsageError(f"--target {target}: expected NAME=VERSION, such as numpy=2.0") from None
    return limits


def installed_limit(package: str, version: str | None) -> Limit | None:
    try:
        return Limit(Version(version), f"{package} {version} is installed") if version else None
    except InvalidVersion:
        return None


def declared_limit(package: str, projects: Mapping[Path, Mapping[str, Any]], notices: list[str]) -> Limit | None:
    """The lowest bound in any of the `[project]` tables, which are given by their folders."""
    limits = []
    for folder, project in projects.items():
        file = shown_path(folder / PYPROJECT)
        try:
            bound = lower_bound(project, package)
        except ValueError as error:
            notices.append(f"{file}: the bound on {package} is not understood: {str(error).splitlines()[0]}")
            continue
        if bound and package == "python":
            limits.append(Limit(bound, f"requires-python in {file} allows {bound}"))
        elif bound:
            limits.append(Limit(bound, f"{file} allows {package} {bound}"))
    return min(limits, key=lambda limit: limit.version, default=None)

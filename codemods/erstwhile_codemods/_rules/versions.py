"""Weighs entries against the versions that the project must run on."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from packaging.version import InvalidVersion, Version

from erstwhile._manifest import Entry

from .._errors import UsageError
from .._project.declared.declaration import Declaration
from .._project.declared.spans import Ceiling, spans
from .._project.distributions import canonical
from .._project.root import PYPROJECT
from .._text import shown_path
from .rule import Hold, Rule

_parsed = functools.cache(Version)


@dataclass(frozen=True, slots=True)
class Limit:
    version: Version
    wording: str = field(compare=False)
    is_allowed: bool = True  # false only for a cap such as `<2`


@dataclass(frozen=True, slots=True)
class Versions:
    """What is known of one package's versions. With nothing at all, a manifest stands for its newest."""

    target: Limit | None = None
    installed: Limit | None = None
    floor: Limit | None = None  # the lowest that anything declares
    highest_floor: Limit | None = None
    cap: Limit | None = None
    guess: Limit | None = None  # the oldest that may be in use, where nothing tells

    def weigh(self, entry: Entry) -> Rule | None:
        """None where the old name has its new meaning, and so is not to be touched."""
        revived = bool(entry.reused) and self._may_have(entry.reused)
        if revived and not self._may_lack(entry.reused):
            return None
        gone = bool(entry.removed) and _reached(self.installed or self.highest_floor, entry.removed)
        return Rule(entry, self._hold(entry), gone, revived)

    def _hold(self, entry: Entry) -> Hold | None:
        since = _parsed(entry.since)
        limits = [self.target] if self.target else [self.installed, self.floor]
        older = [limit for limit in limits if limit and limit.version < since]
        limit = min(older, key=lambda limit: limit.version) if older else self._cap_below(entry.since)
        if is_doubt := not limit and not entry.is_removal and self.guess is not None and self.guess.version < since:
            limit = self.guess
        return Hold(limit.wording, f"--target {entry.package}={entry.since}", is_doubt) if limit else None

    def _may_have(self, version: str) -> bool:
        if self.target or self.installed:
            return _reached(self.target or self.installed, version) or _reached(self.highest_floor, version)
        return _reached(self.highest_floor, version) or not self._cap_below(version)

    def _may_lack(self, version: str) -> bool:
        limits = [self.target] if self.target else [self.installed, self.floor, self.guess]
        return any(limit and not _reached(limit, version) for limit in limits) or bool(self._cap_below(version))

    def _cap_below(self, version: str) -> Limit | None:
        cap = self.cap
        return cap if cap and not Ceiling(cap.version, cap.is_allowed).allows(_parsed(version)) else None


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


class Bounds:
    """Reads the bounds in declarations. `notices` gets each one that is not understood.

    `has_revision` tells whether a package was installed from a revision, so that its version is known.
    """

    def __init__(
        self, declarations: Sequence[Declaration], notices: list[str], has_revision: Callable[[str, str], bool]
    ) -> None:
        self._declarations, self._notices, self._has_revision = declarations, notices, has_revision
        self._oldest_python: Version | None = None
        if floor := self.versions(["python"], [], is_packed=False).floor:
            self._oldest_python = floor.version

    def versions(
        self, names: Sequence[str], installed: Sequence[Limit | None], *, is_packed: bool, oldest: str = "0"
    ) -> Versions:
        """`names` are the package and its parts. Of `installed`, all but the first are in other environments.

        With no version known, what the `oldest` release has may be written.
        """
        own, *others = installed or [None]
        floors, caps = list(filter(None, others)), list[Limit]()
        is_known, doubt = any(installed), ""
        for declaration, name in itertools.product(self._declarations, names):
            if declaration.fault:
                if name != "python" if declaration.words is None else name in declaration.words:
                    doubt = f"{shown_path(declaration.path)} cannot be read"
                continue
            try:
                found = spans(declaration, name, self._oldest_python)
            except (ValueError, KeyError) as error:
                file = shown_path(declaration.path)
                self._notices.append(f"{file}: the bound on {name} is not understood: {str(error).splitlines()[0]}")
                doubt = f"the bound on {name} in {file} is not understood"
                continue
            for revision in sorted({span.revision for span in found if span.revision and not span.floor}):
                if not self._has_revision(name, revision):
                    doubt = f"{shown_path(declaration.path)} takes {name} from {revision}, whose version is not known"
            is_known |= bool(found) and all(span.floor for span in found)
            floors += (_floor(declaration, name, span.floor) for span in found if span.floor)
            caps += (_cap(declaration, name, span.ceiling) for span in found if span.ceiling)
        doubt = doubt or (f"no version of {names[0]} is known" if is_packed and not is_known else "")
        return Versions(
            installed=own,
            floor=min(floors, key=lambda limit: limit.version, default=None),
            highest_floor=max(floors, key=lambda limit: limit.version, default=None),
            cap=min(caps, key=lambda limit: (limit.version, limit.is_allowed), default=None),
            guess=Limit(_parsed(oldest), doubt) if doubt else None,
        )


def _floor(declaration: Declaration, package: str, version: Version) -> Limit:
    file = shown_path(declaration.path)
    if package == "python" and declaration.path.name == PYPROJECT:
        return Limit(version, f"requires-python in {file} allows {version}")
    return Limit(version, f"{file} allows {package} {version}")


def _cap(declaration: Declaration, package: str, ceiling: Ceiling) -> Limit:
    wording = f"{shown_path(declaration.path)} allows only {package}<{'=' * ceiling.is_allowed}{ceiling.version}"
    return Limit(ceiling.version, wording, ceiling.is_allowed)

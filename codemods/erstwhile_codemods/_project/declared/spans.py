"""The versions of one package that a declaration allows."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from .declaration import Declaration, package_of

if TYPE_CHECKING:
    from packaging.markers import Marker
    from packaging.specifiers import Specifier, SpecifierSet

_NAME_LETTERS = f"{string.ascii_letters}{string.digits}._-"
_PYTHONS = [f"3.{minor}" for minor in range(6, 20)]
_PLATFORM_KEYS = ("sys_platform", "platform_system", "os_name", "platform_machine", "platform_python_implementation")
_PLATFORMS = [
    ("linux", "Linux", "posix", "x86_64", "CPython"),
    ("linux", "Linux", "posix", "aarch64", "CPython"),
    ("linux", "Linux", "posix", "x86_64", "PyPy"),
    ("darwin", "Darwin", "posix", "arm64", "CPython"),
    ("darwin", "Darwin", "posix", "x86_64", "CPython"),
    ("win32", "Windows", "nt", "AMD64", "CPython"),
]


class Ceiling(NamedTuple):
    version: Version
    is_allowed: bool  # `<=`, and not `<`

    def allows(self, version: Version) -> bool:
        return (version, True) <= self


class Span(NamedTuple):
    floor: Version | None
    ceiling: Ceiling | None


class _Need(NamedTuple):
    specifiers: SpecifierSet
    marker: Marker | None


def spans(declaration: Declaration, package: str, oldest_python: Version | None) -> set[Span]:
    """One for each way to install the project that has the package. Raises `ValueError` for a bound not understood."""
    required, *optional = (
        [_need(line) for line in lines if package_of(line) == package]
        for lines in (declaration.required, *declaration.optional)
    )
    groups = [required, *(required + group for group in optional if group)]
    found = set()
    for machine in _machines(oldest_python) if any(need.marker for group in groups for need in group) else [{}]:
        for group in groups:
            if needs := [need for need in group if not need.marker or need.marker.evaluate(machine)]:
                found.add(_span([each for need in needs for each in need.specifiers]))
    return found


@cache
def _need(line: str) -> _Need:
    line = re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", line)  # `>=3.6.*`, which old installers took
    if not set(line) & set("[(;@"):  # the parser for whole requirements takes five times as long to import
        from packaging.specifiers import SpecifierSet

        return _Need(SpecifierSet(line.strip().lstrip(_NAME_LETTERS)), None)
    from packaging.requirements import Requirement

    requirement = Requirement(line)
    return _Need(requirement.specifier, requirement.marker)


def _machines(oldest: Version | None) -> Iterator[dict[str, str]]:
    """The places where the project may be installed, as far as markers usually tell them apart."""
    for python in _PYTHONS:
        if oldest is None or Version(python).release >= oldest.release[:2]:
            versions = {"python_version": python, "python_full_version": f"{python}.0"}
            for platform in _PLATFORMS:
                names = dict(zip(_PLATFORM_KEYS, platform, strict=True))
                yield versions | names | {"implementation_name": platform[-1].lower()}


def _span(specifiers: Iterable[Specifier]) -> Span:
    floors, ceilings = [], []
    for each in specifiers:
        version = Version(each.version.removesuffix(".*"))
        if each.operator in (">=", ">", "==", "===", "~="):
            floors.append(version)
        if each.operator == "~=" or (each.operator == "==" and each.version.endswith("*")):
            *fixed, last = version.release[:-1] if each.operator == "~=" else version.release
            ceilings.append(Ceiling(Version(".".join(map(str, [*fixed, last + 1]))), False))
        elif each.operator in ("<", "<=", "==", "==="):
            ceilings.append(Ceiling(version, each.operator != "<"))
    return Span(max(floors, default=None), min(ceilings, default=None))

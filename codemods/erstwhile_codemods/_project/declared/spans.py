"""The versions of one package that a declaration allows."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from .addresses import origin_of
from .declaration import Declaration, package_of

if TYPE_CHECKING:
    from packaging.markers import Marker
    from packaging.specifiers import SpecifierSet

_NAME_LETTERS = f"{string.ascii_letters}{string.digits}._-"
_PYTHONS = [Version(f"3.{minor}.0") for minor in range(6, 20)]
_COMPARISON = re.compile(r"""(?:\w+|"[^"]*") (?:not in|in|[<>=!~]+) (?:\w+|"[^"]*")""")  # as packaging prints it


class Ceiling(NamedTuple):
    version: Version
    is_allowed: bool  # `<=`, and not `<`

    def allows(self, version: Version) -> bool:
        return (version, True) <= self


class Span(NamedTuple):
    floor: Version | None
    ceiling: Ceiling | None
    revision: str = ""  # of a repository, which shows no version


class _Need(NamedTuple):
    specifiers: SpecifierSet
    marker: str = ""
    revision: str = ""


def spans(declaration: Declaration, package: str, oldest_python: Version | None) -> set[Span]:
    """One for each way to install the project that has the package. Raises `ValueError` for a bound not understood."""
    required, *optional = (
        [_need(line) for line in lines if package_of(line) == package]
        for lines in (declaration.required, *declaration.optional)
    )
    groups = [required, *(required + group for group in optional if group)]
    markers = " ".join(need.marker for group in groups for need in group)
    return {
        _span(needs)
        for python in (_pythons(oldest_python, markers) if markers.strip() else _PYTHONS[:1])
        for group in groups
        for needs in _together(group, python)
        if needs
    }


def _pythons(oldest: Version | None, markers: str) -> set[Version]:
    """Enough of those allowed that each side of every comparison is among them."""
    named = [oldest, *map(Version, re.findall(r"\b3\.\d+\.\d+\b", markers))]
    near = (Version(f"3.{each.minor}.{each.micro + step}") for each in named if each for step in (0, 1))
    return {each for each in (*_PYTHONS, *near) if oldest is None or each.release >= oldest.release}


def _together(group: list[_Need], python: Version) -> Iterator[list[_Need]]:
    """What holds on any machine with that Python, alone and with each need that holds on some."""
    sure = [need for need in group if _holds(need.marker, python, otherwise=False)]
    yield sure
    yield from ([*sure, need] for need in group if _holds(need.marker, python, otherwise=True))


@cache
def _holds(marker: str, python: Version, *, otherwise: bool) -> bool:
    """`otherwise` stands for each comparison that is not about Python's version. Markers have no `not`."""
    if not marker:
        return True
    settled = _marker(marker, 'python_version != "0"' if otherwise else 'python_version == "0"')
    return settled.evaluate({"python_version": f"3.{python.minor}", "python_full_version": str(python)})


@cache
def _marker(text: str, constant: str) -> Marker:
    from packaging.markers import Marker

    return Marker(_COMPARISON.sub(lambda it: it[0] if re.search("python(_full)?_version", it[0]) else constant, text))


@cache
def _need(line: str) -> _Need:
    line = re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", line)  # `>=3.6.*`, which old installers took
    from packaging.specifiers import SpecifierSet

    if not set(line) & set("[(;@"):  # the parser for whole requirements takes five times as long to import
        return _Need(SpecifierSet(line.strip().lstrip(_NAME_LETTERS)))
    from packaging.requirements import Requirement

    requirement = Requirement(line)
    origin = origin_of(requirement.url or "", requirement.name)
    return _Need(requirement.specifier & origin.bound, str(requirement.marker or ""), origin.revision)


def _span(needs: list[_Need]) -> Span:
    floors, ceilings = [], []
    for each in (each for need in needs for each in need.specifiers):
        version = Version(each.version.removesuffix(".*"))
        if each.operator in (">=", ">", "==", "===", "~="):
            floors.append(version)
        if each.operator == "~=" or (each.operator == "==" and each.version.endswith("*")):
            *fixed, last = version.release[:-1] if each.operator == "~=" else version.release
            ceilings.append(Ceiling(Version(".".join(map(str, [*fixed, last + 1]))), False))
        elif each.operator in ("<", "<=", "==", "==="):
            ceilings.append(Ceiling(version, each.operator != "<"))
    return Span(max(floors, default=None), min(ceilings, default=None), max(need.revision for need in needs))

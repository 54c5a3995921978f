"""The oldest version of each package that a `[project]` table allows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from packaging.version import Version

from .distributions import canonical

if TYPE_CHECKING:
    from packaging.markers import Marker
    from packaging.specifiers import SpecifierSet

# The usual form, read here because importing packaging's parser would slow every small run.
_PLAIN_BOUND = re.compile(r"\s*>=\s*(\d+(\.\d+)*)\s*(,\s*<\s*\d+(\.\d+)*\s*)?", re.ASCII)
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


class _Need(NamedTuple):
    floor: Version | None
    marker: Marker | None


def lower_bound(project: Mapping[str, Any], package: str) -> Version | None:
    """None where it states none. Raises `ValueError` for a requirement that cannot be understood.

    Where markers or extras give several bounds, the project must work with each, so the lowest counts.
    """
    if package == "python":
        return _oldest_python(project)
    extras = project.get("optional-dependencies", {})
    if not isinstance(extras, dict):
        raise ValueError("`optional-dependencies` must be a table")
    required = _needs(project.get("dependencies", []), package)
    optional = [_needs(lines, package) for lines in extras.values()]
    marked = any(need.marker for group in (required, *optional) for need in group)
    bounds = []
    for machine in _machines(_oldest_python(project)) if marked else [{}]:
        # An extra only adds to what is always required, so it sets the bound only where nothing is.
        for group in [required] if _floors(required, machine) else optional:
            bounds.append(max(filter(None, _floors(group, machine)), default=None))
    return min(filter(None, bounds), default=None)


def _oldest_python(project: Mapping[str, Any]) -> Version | None:
    stated = project.get("requires-python")
    if stated is None:
        return None
    if not isinstance(stated, str):
        raise ValueError("`requires-python` must be a quoted string")
    if plain := _PLAIN_BOUND.fullmatch(stated):
        return Version(plain[1])
    from packaging.specifiers import SpecifierSet

    return _floor(SpecifierSet(stated))


def _needs(lines: object, package: str) -> list[_Need]:
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise ValueError("dependencies must be lists of quoted strings")
    needs = []
    for line in map(str.strip, lines):
        name = re.split(r"[^\w.-]", line)[0]
        if canonical(name) != package:
            continue
        if plain := _PLAIN_BOUND.fullmatch(line[len(name) :]):
            needs.append(_Need(Version(plain[1]), None))
        elif name == line:
            needs.append(_Need(None, None))
        else:
            from packaging.requirements import Requirement

            requirement = Requirement(line)
            needs.append(_Need(_floor(requirement.specifier), requirement.marker))
    return needs


def _floors(needs: Iterable[_Need], machine: Mapping[str, str]) -> list[Version | None]:
    return [need.floor for need in needs if not need.marker or need.marker.evaluate(machine)]


def _machines(oldest: Version | None) -> Iterator[dict[str, str]]:
    """The places where the project may be installed, as far as markers usually tell them apart."""
    for python in _PYTHONS:
        if oldest is None or Version(python).release >= oldest.release[:2]:
            versions = {"python_version": python, "python_full_version": f"{python}.0"}
            for platform in _PLATFORMS:
                names = dict(zip(_PLATFORM_KEYS, platform, strict=True))
                yield versions | names | {"implementation_name": platform[-1].lower()}


def _floor(specifiers: SpecifierSet) -> Version | None:
    floors = [each.version for each in specifiers if each.operator in (">=", ">", "==", "===", "~=")]
    return max((Version(version.removesuffix(".*")) for version in floors), default=None)

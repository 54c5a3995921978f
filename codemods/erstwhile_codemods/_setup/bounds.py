"""The oldest version of each package that a `[project]` table allows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from packaging.version import Version

from .distributions import canonical

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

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


def lower_bound(project: Mapping[str, Any], package: str) -> Version | None:
    """None where it states none. Raises `ValueError` for a requirement that cannot be understood.

    Where markers or extras give several bounds, the project must work with each, so the lowest counts.
    """
    if package == "python":
        return _oldest_python(project)
    extras = project.get("optional-dependencies", {})
    if not isinstance(extras, dict):
        raise ValueError("`optional-dependencies` must be a table")
    required = _requirements(project.get("dependencies", []), package)
    optional = [_requirements(lines, package) for lines in extras.values()]
    marked = any(requirement.marker for group in (required, *optional) for requirement in group)
    bounds = []
    for machine in _machines(_oldest_python(project)) if marked else [{}]:
        # An extra only adds to what is always required, so it sets the bound only where nothing is.
        for group in [required] if _applying(required, machine) else optional:
            floors = [_floor(requirement.specifier) for requirement in _applying(group, machine)]
            bounds.append(max(filter(None, floors), default=None))
    return min(filter(None, bounds), default=None)


def _oldest_python(project: Mapping[str, Any]) -> Version | None:
    stated = project.get("requires-python")
    if stated is None:
        return None
    if not isinstance(stated, str):
        raise ValueError("`requires-python` must be a quoted string")
    if plain := _PLAIN_BOUND.fullmatch(stated):  # nearly every project: spare it a slow import
        return Version(plain[1])
    from packaging.specifiers import SpecifierSet

    return _floor(SpecifierSet(stated))


def _requirements(lines: object, package: str) -> list[Requirement]:
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise ValueError("dependencies must be lists of quoted strings")
    named = [line for line in lines if canonical(re.split(r"[^\w.-]", line.strip())[0]) == package]
    if not named:
        return []
    from packaging.requirements import Requirement

    return [Requirement(line) for line in named]


def _applying(group: Iterable[Requirement], machine: Mapping[str, str]) -> list[Requirement]:
    return [requirement for requirement in group if not requirement.marker or requirement.marker.evaluate(machine)]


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

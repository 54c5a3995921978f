"""conda's packages: in environment.yml, in pixi's tables, and in the locks of both."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from ..._source.encoding import decode_text
from .addresses import address_in, origin_of
from .declaration import Declaration, always_needed, lines_in, package_of, table_at
from .pip import requirement_lines

# [channel::]name, then a version and perhaps a build, parted by `=` or a space, or a version in brackets.
_SPEC = re.compile(r"(?:.*::)?([\w.-]+)\s*(?:\[.*?version\s*=\s*['\"]?)?((?:[,|\s]*[<>=!~]*\s*[\d*][\w.*+!]*)?)(.*)")
_MORE = re.compile(r"(?:\s*[,|]\s*[<>=!~]*\s*[\d*][\w.*+!]*)*")
_ARCHIVE = re.compile(r"([^/\s]+)-([^/\s-]+)-[^/\s-]+\.(?:conda|tar\.bz2)(?:#|$)")
_ON_PYPI = {
    **dict.fromkeys(("pytorch", "pytorch-cpu", "pytorch-gpu"), "torch"),
    "matplotlib-base": "matplotlib",
    "numpy-base": "numpy",
    "cudatoolkit": "cuda-toolkit",
}
_KEYS = frozenset(("name", "channels", "dependencies", "prefix", "variables", "platforms", "category"))
_MAIN_FILES = ("environment", "env", "conda")


def is_environment(head: str) -> bool:
    """By the first lines of a YAML file. Other tools have a key `dependencies` too, but beside other keys."""
    keys = set(re.findall(r"(?m)^(\w[\w-]*) *:", head))
    return keys <= _KEYS and bool(re.search(r"(?m)^channels *:|^dependencies *:(?:\s|#.*)*+[-\[]", head))


def read_environment(path: Path, data: bytes) -> Declaration:
    groups: list[list[str]] = []
    needed: list[str] = []
    for item in _list_in(data, "dependencies"):
        if isinstance(item, dict):
            lines = list(requirement_lines(lines_in(item.get("pip") or []), path.parent, set()))
            needed += (line for line, is_constraint in lines if not is_constraint)
            groups.append([line for line, _ in lines])
            # As in `sel(win): pywin32`.
            selected = (value for key, value in item.items() if key.startswith("sel("))
            groups += (group for text in lines_in(list(selected)) for group in choices(text))
        else:
            groups += (found := choices(lines_in([item])[0]))
            needed += (line for group in found for line in group)
    is_main = path.stem.lower() in _MAIN_FILES
    return Declaration(path, optional=groups, needs=_needs(needed if is_main else ()), is_condas=True)


def read_recipe(path: Path, data: bytes) -> Declaration:
    """A recipe is a template, and no YAML until it is filled in. What it needs to run counts."""
    lists = re.findall(r"(?m)^( +)run *:.*\n((?:\1 *[-#{].*\n?|\s*\n)*)", "\n".join(decode_text(data).splitlines()))
    items = (item for _, text in lists for item in re.findall(r"(?m)^ *- *([^#{\n]+?) *(?:#.*)?$", text))
    return Declaration(path, optional=[group for item in items for group in choices(item.strip("\"'"))], is_condas=True)


def conda_packages(records: Iterable[str]) -> set[str]:
    """By the names of the files in an environment's `conda-meta`."""
    return {package_of(line) for name in records for (line,) in choices(name.rsplit("-", 2)[0])}


def _needs(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(name for name in always_needed(lines) if name != "pip" and not name.startswith("-"))


def read_conda_lock(path: Path, data: bytes) -> Declaration:
    """pixi.lock and conda-lock.yml. The former names many a package only by its archive."""
    pins: list[list[str]] = []
    for package in map(table_at, _list_in(data, "packages", "package")):
        address = str(package.get("conda") or package.get("pypi") or "")
        if address.startswith(".") or "editable" in package:
            continue  # what a folder holds is newer than its lock
        pins += _pin(package["name"], package["version"]) if {"name", "version"} <= package.keys() else _of(address)
    return Declaration(path, optional=pins)


def read_explicit_lock(path: Path, data: bytes) -> Declaration:
    """As `conda list --explicit` writes it."""
    return Declaration(path, optional=[pin for line in decode_text(data).splitlines() for pin in _of(line.strip())])


def read_pixi(path: Path, data: bytes) -> Declaration:
    table = read_toml(data)
    needed = (
        line
        for name in table_at(table, "dependencies") | table_at(table, "pypi-dependencies")
        for (line,) in choices(name)
    )
    return Declaration(path, optional=list(in_pixi(table)), needs=_needs(needed), is_condas=True)


def in_pixi(table: dict[str, Any]) -> Iterator[list[str]]:
    """With those of each feature and platform."""
    for kind in ("dependencies", "run-dependencies", "pypi-dependencies"):
        for name, value in table_at(table, kind).items():
            source = value if isinstance(value, dict) else {"version": value}
            address = address_in(source)
            yield from [[f"{name} @ {address}"]] if address else choices(f"{name} {source.get('version', '')}")
    features, targets = table_at(table, "feature"), table_at(table, "target")
    for inner in filter(None, (table_at(table, "package"), *features.values(), *targets.values())):
        yield from in_pixi(inner)


def _list_in(data: bytes, *keys: str) -> list[Any]:
    import yaml

    # A base loader, so that 3.10 stays text. That in C reads a lock ten times as fast.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        document = yaml.load(decode_text(data).encode(errors="replace"), loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<byte string>", ', "at ").split()[:24])) from None
    items: Any = next(filter(None, map(document.get, keys)), []) if isinstance(document, dict) else []
    if not isinstance(items, list):
        raise ValueError(f"`{keys[0]}` must be a list")
    return items


def choices(text: str) -> list[list[str]]:
    """One of conda's specifications, as pip spells each of its alternatives."""
    if _ARCHIVE.search(text):
        return _of(text)
    if not (spec := _SPEC.match(text)):
        return []
    name = _ON_PYPI.get(spec[1].lower(), spec[1])
    version = spec[2] + more[0] if spec[2] and (more := _MORE.match(spec[3])) else spec[3].strip("]")
    return [[f"{name} {','.join(map(_clause, each.split(',')))}"] for each in version.split("|")]


def _of(address: str) -> list[list[str]]:
    if archive := _ARCHIVE.search(address):
        return _pin(archive[1], archive[2])
    name, bound, _ = origin_of(address)
    return [[name + bound]] if bound else []


def _pin(name: str, version: str) -> list[list[str]]:
    return choices(f"{name} =={version}")


def _clause(text: str) -> str:
    """To conda, `=1.24` and `1.24*` are any release of 1.24."""
    text = text.replace(" ", "")
    version = text.lstrip("<>=!~")
    operator, number = text.removesuffix(version), version.rstrip(".*")
    if not number:
        return ""
    is_series = operator == "=" or (operator in ("", "==") and number != version)
    if is_series and number.replace(".", "").isdigit():
        return f"=={number}.*"
    return f"{operator if operator.strip('=') else '=='}{number}"

"""conda's packages: in environment.yml, in pixi's tables, and in the locks of both."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from ..._source.encoding import decode_text
from .declaration import Declaration, lines_in, table_at
from .pip import archive_pin, requirement_lines

# [channel::]name, then a version and perhaps a build, parted by `=` or a space, or a version in brackets.
_SPEC = re.compile(r"(?:.*::)?([\w.-]+)\s*(?:\[.*?version\s*=\s*['\"]?)?((?:[,|\s]*[<>=!~]*\s*[\d*][\w.*+!]*)?)(.*)")
_MORE = re.compile(r"(?:\s*[,|]\s*[<>=!~]*\s*[\d*][\w.*+!]*)*")
_ARCHIVE = re.compile(r"([^/\s]+)-([^/\s-]+)-[^/\s-]+\.(?:conda|tar\.bz2)(?:#|$)")
_ON_PYPI = {"pytorch": "torch", "pytorch-cpu": "torch", "pytorch-gpu": "torch", "matplotlib-base": "matplotlib"}


def read_environment(path: Path, data: bytes) -> Declaration:
    groups: list[list[str]] = []
    for item in _list_in(data, "dependencies"):
        if isinstance(item, dict):
            lines = requirement_lines(lines_in(item.get("pip") or []), path.parent, set())
            groups.append([line for line, _ in lines])
        else:
            groups += _choices(lines_in([item])[0])
    return Declaration(path, optional=groups)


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
    return Declaration(path, optional=list(in_pixi(read_toml(data))))


def in_pixi(table: dict[str, Any]) -> Iterator[list[str]]:
    """With those of each feature and platform."""
    for kind in ("dependencies", "run-dependencies", "pypi-dependencies"):
        for name, value in table_at(table, kind).items():
            yield from _choices(f"{name} {value.get('version', '') if isinstance(value, dict) else value}")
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


def _choices(text: str) -> list[list[str]]:
    """One of conda's specifications, as pip spells each of its alternatives."""
    if not (spec := _SPEC.match(text)):
        return []
    name = _ON_PYPI.get(spec[1].lower(), spec[1])
    version = spec[2] + more[0] if spec[2] and (more := _MORE.match(spec[3])) else spec[3].strip("]")
    return [[f"{name} {','.join(map(_clause, each.split(',')))}"] for each in version.split("|")]


def _of(address: str) -> list[list[str]]:
    if archive := _ARCHIVE.search(address):
        return _pin(archive[1], archive[2])
    return [[pin]] if (pin := archive_pin(address)) else []


def _pin(name: str, version: str) -> list[list[str]]:
    return _choices(f"{name} =={version}")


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

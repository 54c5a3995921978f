"""Makes setuptools ship a manifest. The other build backends take every file of a package by themselves."""

from __future__ import annotations

from pathlib import Path

import tomlkit

from erstwhile._entry import FILE_NAME

from .._project.root import read_table
from .library import Package

_SIGNS = (FILE_NAME.encode(), b"*.toml", b"setuptools_scm", b"setuptools-scm")


def shipping_manifest(root: Path, package: Package, pyproject: bytes) -> bytes:
    """`pyproject.toml` with the manifest as package data. It stays as it is where other settings may see to that."""
    backend = (read_table(root, "build-system") or {}).get("build-backend", "setuptools")
    is_plain = not any((root / name).exists() for name in ("setup.py", "setup.cfg", "MANIFEST.in"))
    is_seen_to = any(word in pyproject for word in _SIGNS)
    if not (str(backend).startswith("setuptools") and is_plain and package.path.is_dir()) or is_seen_to:
        return pyproject
    if not read_table(root, "project") or b"\0" in pyproject:
        return pyproject
    text = pyproject.decode("utf-8-sig")
    if read_table(root, "tool", "setuptools", "package-data") is None:
        ending = "\r\n" if "\r\n" in text else "\n"
        table = f"\n[tool.setuptools.package-data]\n{tomlkit.dumps({package.name: [FILE_NAME]})}"
        return pyproject + (table if text.endswith("\n") else f"\n{table}").replace("\n", ending).encode()
    document = tomlkit.parse(text)
    document["tool"]["setuptools"]["package-data"].setdefault(package.name, []).append(FILE_NAME)
    return document.as_string().encode()

"""What a project or a release says of itself. Its setup.py is read, never run."""

from __future__ import annotations

import ast
import configparser
import re
from collections.abc import Iterator, Sequence
from email.parser import HeaderParser
from pathlib import Path
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from .._errors import UsageError
from .._project.distributions import canonical
from .._project.root import read_table
from .._project.site_folders import read_text
from .._text import shown_path

_ASSIGNED_VERSION = re.compile(
    r"""^(?:__version__|VERSION|version)\b(?:\s*[:=]\s*\w+)?\s*=\s*["']([^"']+)["']\s*(?:#.*)?$""", re.M
)
_VERSION_FILES = ("_version.py", "__version__.py", "version.py", "__about__.py")


def as_version(text: object) -> str:
    """A version as manifests spell it, or nothing."""
    try:
        return Version(str(text)).public
    except InvalidVersion:
        return ""


def read_identity(root: Path, packages: Sequence[tuple[str, Path]]) -> tuple[str, str]:
    """The distribution's name and version, each empty if unknown. `packages` are import names with their top files."""
    claims = list(_claims(root, packages))
    names = (name for name, _ in claims if isinstance(name, str))
    return next(filter(None, names), ""), next(filter(None, (as_version(version) for _, version in claims)), "")


def read_headers(text: str) -> tuple[str, str]:
    """The name and version in a METADATA or PKG-INFO file."""
    headers = HeaderParser().parsestr(text)
    return str(headers.get("Name", "")), str(headers.get("Version", ""))


class Needs(NamedTuple):
    python: str  # empty if it is not stated
    distributions: set[str]

    def allows_python_before(self, minor: int) -> bool:
        try:
            allowed = SpecifierSet(self.python)
        except InvalidSpecifier:
            return False
        return bool(self.python) and any(f"3.{each}.{patch}" in allowed for each in range(minor) for patch in (0, 99))


def read_needs(root: Path) -> Needs:
    """What the project says that it needs at run time."""
    pyproject, settings, arguments = read_table(root), _setup_cfg(root), _setup_arguments(root)
    poetry = _at(pyproject, "tool.poetry.dependencies")
    poetry = poetry if isinstance(poetry, dict) else {}
    pythons = [_at(pyproject, "project.requires-python"), str(poetry.get("python", "")).replace("^", ">=")]
    pythons += [settings.get("options", "python_requires", fallback=""), arguments.get("python_requires")]
    lines = [*_list(_at(pyproject, "project.dependencies")), *poetry, *_list(arguments.get("install_requires"))]
    lines += settings.get("options", "install_requires", fallback="").splitlines()
    names = {canonical(name[0]) for line in lines if (name := re.match(r"[\w.-]+", str(line).strip()))}
    return Needs(next((each for each in pythons if each and isinstance(each, str)), ""), names)


def declared_folders(root: Path) -> tuple[list[tuple[str, Path]], list[Path]]:
    """The packages, with their import names, and the source roots that the build backend is told of."""
    tool = read_table(root, "tool")
    paths = _list(_at(tool, "hatch.build.targets.wheel.packages") or _at(tool, "hatch.build.packages"))
    paths += _list(_at(tool, "scikit-build.wheel.packages"))
    paths += [f"{_at(each, 'from') or '.'}/{_at(each, 'include')}" for each in _list(_at(tool, "poetry.packages"))]
    packages = [(Path(path).stem, root / path) for path in paths if isinstance(path, str)]
    folders = _at(tool, "setuptools.package-dir") or _setup_arguments(root).get("package_dir")
    folders = {str(name): str(path) for name, path in folders.items()} if isinstance(folders, dict) else {}
    packages += [(name, root / path) for name, path in folders.items() if name and "." not in name]
    roots = [
        folders.get(""),
        *_list(_at(tool, "setuptools.packages.find.where")),
        *_list(_at(tool, "hatch.build.targets.wheel.sources") or _at(tool, "hatch.build.sources")),
        _at(tool, "maturin.python-source"),
        _at(tool, "pdm.build.package-dir"),
        _setup_cfg(root).get("options.packages.find", "where", fallback=None),
    ]
    return packages, [root / folder for folder in roots if isinstance(folder, str) and Path(folder) != Path()]


def _claims(root: Path, packages: Sequence[tuple[str, Path]]) -> Iterator[tuple[object, object]]:
    """Names and versions, the most reliable first."""
    infos = sorted(root.glob("*.dist-info"))
    for info in infos:
        prefixes = tuple(f"{name.replace('.', '/')}{end}" for name, _ in packages[:1] for end in ("/", ".py,"))
        if len(infos) == 1 or any(line.startswith(prefixes) for line in read_text(info / "RECORD").splitlines()):
            yield read_headers(read_text(info / "METADATA"))
    pyproject = read_table(root)
    for table in ("project", "tool.poetry"):
        yield _at(pyproject, f"{table}.name"), _at(pyproject, f"{table}.version")
    yield read_headers(read_text(root / "PKG-INFO"))
    settings, arguments = _setup_cfg(root), _setup_arguments(root)
    yield settings.get("metadata", "name", fallback=""), settings.get("metadata", "version", fallback="")
    yield arguments.get("name"), arguments.get("version")
    for name in _list(_at(pyproject, "tool.setuptools.dynamic.version.file")):
        yield "", read_text(root / str(name)).strip()
    files = [root / str(name) for name in _list(_at(pyproject, "tool.hatch.version.path"))]
    for _, top in packages:
        files += [top, *(top.with_name(name) for name in _VERSION_FILES if top.stem == "__init__")]
    for file in files:
        yield from (("", version) for version in _ASSIGNED_VERSION.findall(read_text(file)))


def _setup_cfg(root: Path) -> configparser.ConfigParser:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(read_text(root / "setup.cfg"))
    except configparser.Error as error:
        raise UsageError(f"{shown_path(root / 'setup.cfg')}: {error.message.splitlines()[0]}") from None
    return settings


def _setup_arguments(root: Path) -> dict[str, Any]:
    """The literal keywords that setup.py gives to `setup`."""
    try:
        tree = ast.parse(read_text(root / "setup.py"))
    except (SyntaxError, ValueError):
        return {}
    found = {}
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("setup") | ast.Attribute(_, "setup"), _, keywords):
                for keyword in keywords:
                    try:
                        found[keyword.arg or ""] = ast.literal_eval(keyword.value)
                    except (ValueError, TypeError):
                        continue
    return found


def _at(table: Any, keys: str) -> Any:
    for key in keys.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value] if isinstance(value, str) else []

"""Reads what a site-packages folder adds to the import system. `.pth` files and finders are read as data."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from .._source.encoding import decode_text

_DECLARES_NAMESPACE = re.compile("extend_path|declare_namespace")
_LONGEST_DECLARATION = 4096  # bytes, with a licence above it


def read_site_folder(folder: Path, *, is_added: bool = False) -> tuple[list[Path], dict[str, Path]]:
    """The paths that its `.pth` files list, and where the finders that they load would find each package."""
    paths: list[Path] = []
    places: dict[str, Path] = {}
    for name in names_in(folder):
        if name.startswith(".") or not name.endswith(".pth"):
            continue
        for line in read_text(folder / name).splitlines():
            if line.startswith(("import ", "import\t")):
                for module in re.findall(r"\bimport\s+(\w+)", line):
                    places |= _finder_places(folder / f"{module}.py")
                quoted = re.findall(r"""["']([^"'\0]+)["']""", line) if "addsitedir" in line and not is_added else ()
                for added in map(Path, filter(os.path.isabs, quoted)):  # one environment laid over another
                    more_paths, more_places = read_site_folder(added, is_added=True)
                    paths, places = [*paths, added, *more_paths], more_places | places
            elif line.strip() and not line.startswith("#") and "\0" not in line:
                paths.append(Path(os.path.abspath(folder / line.rstrip())))
    return paths, {name: path for name, path in places.items() if name.rpartition(".")[0] not in places}


def names_in(folder: str | Path) -> list[str]:
    """Sorted; none if the folder cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read_text(path: Path) -> str:
    """Empty if the file cannot be read: a damaged installation must not stop a migration."""
    try:
        return decode_text(path.read_bytes()) if path.is_file() else ""
    except (OSError, ValueError):
        return ""


def is_namespace(folder: str) -> bool:
    """Whether a folder may hold the packages of several distributions: it has no code of its own."""
    marker = f"{folder}{os.sep}__init__.py"
    try:
        size = os.stat(marker).st_size
    except OSError:
        return True
    return not size or (size < _LONGEST_DECLARATION and bool(_DECLARES_NAMESPACE.search(read_text(Path(marker)))))


def _finder_places(finder: Path) -> dict[str, Path]:
    text = read_text(finder)
    if "editable" not in finder.name + text:
        return {}
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    places = {}
    for name, place in [*_literal_pairs(tree), *_meson_pairs(tree)]:
        if os.path.isabs(place) and all(part.isidentifier() for part in name.split(".")):
            path = Path(place)
            if path.name == "__init__.py":
                places[name] = path.parent
            elif os.path.exists(path) or os.path.exists(path := Path(f"{place}.py")):
                places[name] = path
    return places


def _literal_pairs(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """`{name: path}` as setuptools and scikit-build-core write it, and `map_module(name, path)` of `editables`."""
    for node in ast.walk(tree):
        pairs: list[tuple[ast.expr | None, ast.expr]] = []
        if isinstance(node, ast.Dict):
            pairs = list(zip(node.keys, node.values, strict=True))
        elif isinstance(node, ast.Call) and len(node.args) == 2:
            pairs = [(node.args[0], node.args[1])]
        for pair in pairs:
            match pair:
                case ast.Constant(str(name)), ast.Constant(str(place)):
                    yield name, place


def _meson_pairs(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """meson-python's finder names only its build folder, where Meson lists what goes where."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(), [_, ast.Set(), ast.Constant(str(build)), *_]):
                import json

                try:
                    plan = json.loads(read_text(Path(build, "meson-info", "intro-install_plan.json")))
                    targets = {source: item["destination"] for part in plan.values() for source, item in part.items()}
                except (ValueError, KeyError, TypeError, AttributeError):
                    return
                for source, target in targets.items():
                    if found := re.fullmatch(r"\{py_\w+lib\}[/\\](\w+)([/\\]__init__\.py|\.py)?", str(target)):
                        yield found[1], source

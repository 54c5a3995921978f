"""setup.cfg and setup.py. The latter is read, never run."""

from __future__ import annotations

import ast
import contextlib
import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._errors import FileError
from ..._source.document import read_bytes
from ..._source.encoding import decode_text
from ..distributions import canonical
from . import tox
from .declaration import Declaration, always_needed, ini_sections, lines_in, python_lines, table_at
from .pip import each_alone, lines_of_files, requirement_lines

_OTHER_LISTS = ("setup_requires", "tests_require")
_KEYS = ("name", "install_requires", "extras_require", "python_requires", *_OTHER_LISTS)
_COMPUTED = object()
# Also the start of one that code completes, as in `"numpy>=" + OLDEST`.
_BOUNDED = re.compile(r"(?m)^\s*([A-Za-z][\w.-]*(?:\[.*\])? ?(?:[<>]=?|[=~!]=) ?(?:[\d%{].*)?)$")
_ADDRESS = re.compile(r"[\w.-]+(?:\[.*\])? ?@ ?[\w+]+://.*")


def read_setup_cfg(path: Path, data: bytes) -> Declaration:
    sections = ini_sections(decode_text(data), path)

    def lines(text: str) -> list[str]:
        if (text := text.strip()).startswith("file:"):
            return lines_of_files(map(str.strip, text.removeprefix("file:").split(",")), path.parent)
        # On one line, a semicolon parts two requirements, unless a marker follows it.
        parts = text.splitlines() if "\n" in text or re.search("[\"']", text) else text.split(";")
        return [line for line, _ in requirement_lines(parts, path.parent, set())]

    options = sections.get("options", {})
    required = lines(options.get("install_requires", ""))
    optional = [*sections.get("options.extras_require", {}).values(), *(options.get(key, "") for key in _OTHER_LISTS)]
    return Declaration(
        path,
        [*required, *python_lines(options.get("python_requires", "").partition("#")[0].strip())],
        [*map(lines, optional), *tox.in_sections(sections, path.parent)],
        always_needed(required),
        canonical(sections.get("metadata", {}).get("name", "")),
    )


def read_setup_py(path: Path, data: bytes) -> Declaration:
    """Where code builds the lists, each string here or in its imports that looks like a bound or a list counts."""
    if b"_require" not in data and os.path.exists(path.with_name("__init__.py")):
        return Declaration(path)  # one of a package's modules
    nodes = _nodes(data)
    given = _arguments(nodes)

    def lines(value: Any) -> list[str]:
        listed = (
            value.splitlines() if isinstance(value, str) else lines_in([*value] if isinstance(value, set) else value)
        )
        return [line for line, _ in requirement_lines(listed, path.parent, set())]

    computed = {key for key, value in given.items() if value is _COMPUTED}
    given = {key: value for key, value in given.items() if key not in computed and value is not None}
    required = lines(given.get("install_requires", []))
    optional = list(map(lines, table_at(given, "extras_require").values()))
    optional += (lines(given[key]) for key in _OTHER_LISTS if given.get(key))
    strings = _strings(nodes)
    is_spread = "install_requires" not in given and any(isinstance(it, ast.keyword) and not it.arg for it in nodes)
    if is_spread or computed - {"name", "python_requires"}:
        strings += _imported_strings(nodes, path.parent)
        optional += ([line] for text in strings for line in _BOUNDED.findall(text))
        optional += each_alone((text for text in strings if _ADDRESS.fullmatch(text)), path.parent)
        folders = ["", *(text for text in strings if text.strip("./") and os.path.isdir(path.parent / text))]
        names = (os.path.join(folder, it) for it in strings if it.endswith((".txt", ".in")) for folder in folders)
        files = (name for name in dict.fromkeys(names) if os.path.isfile(path.parent / name))
        optional += (lines_of_files([name], path.parent) for name in files)
    has_list = any(isinstance(node, ast.Assign | ast.BinOp) and _holds_list(node) for node in nodes)
    if "install_requires" in computed and not (optional or has_list or "requirements" in "".join(strings).lower()):
        return Declaration(path, fault="`install_requires` is computed from something outside the file")
    python = python_lines("<computed>" if "python_requires" in computed else given.get("python_requires"))
    return Declaration(
        path, required + python, optional, always_needed(required), canonical(str(given.get("name", "")))
    )


def _nodes(data: bytes) -> list[ast.AST]:
    with warnings.catch_warnings(action="ignore"):
        return list(ast.walk(ast.parse(data)))


def _strings(nodes: list[ast.AST]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def _imported_strings(nodes: list[ast.AST], folder: Path) -> Iterator[str]:
    """Of the project's own modules, one of which may hold the lists."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = getattr(node, "module", None) or ""
            for name in {start, *(f"{start}.{alias.name}" for alias in node.names)}:
                stem = folder / name.strip(".").replace(".", "/")
                module = stem / "__init__.py" if os.path.isdir(stem) else Path(f"{stem}.py")
                with contextlib.suppress(FileError, SyntaxError):
                    yield from _strings(_nodes(read_bytes(module)))


def _holds_list(node: ast.AST) -> bool:
    return any(isinstance(each, ast.List | ast.Tuple) for each in ast.iter_child_nodes(node))


def _arguments(nodes: list[ast.AST]) -> dict[str, Any]:
    """The values for `setup`, given as keywords, through a dictionary, or by a name that nothing else touches."""
    values: dict[str, list[ast.expr]] = {}
    names: dict[str, list[ast.expr | None]] = {}
    for node in nodes:
        match node:
            case ast.Call(called, keywords=keywords) if ast.unparse(called).endswith(("setup", "dict", "update")):
                pairs = [(keyword.arg, keyword.value) for keyword in keywords]
            case ast.Dict(keys, items):
                pairs = [(getattr(key, "value", None), item) for key, item in zip(keys, items, strict=True)]
            case ast.Assign([ast.Subscript(slice=ast.Constant(str(word))) as target], _):
                pairs = [(word, target)]
            case _:
                pairs = []
        for key, value in pairs:
            if key in _KEYS:
                values.setdefault(key, []).append(value)
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                names.setdefault(name, []).append(value)
            case ast.AugAssign(ast.Name(name)) | ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                names.setdefault(name, []).append(None)
    return {key: _literal(found, names) for key, found in values.items()}


def _literal(found: list[ast.expr], names: dict[str, list[ast.expr | None]]) -> Any:
    try:
        (node,) = found
        (value,) = names.get(node.id, []) if isinstance(node, ast.Name) else [node]
        return ast.literal_eval(value) if value else _COMPUTED
    except (ValueError, TypeError):
        return _COMPUTED

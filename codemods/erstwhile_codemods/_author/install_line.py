"""Writes the lines that give a library its shims."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .._project.files import VENDORED
from .._source.edits import Edit, Unit
from .._source.layers import Lines

CALL = "erstwhile.install(__name__)"
VENDORED_IMPORT = f"from . import {VENDORED} as erstwhile"
LIGHT_IMPORT = "import erstwhile_shims as erstwhile"
FULL_IMPORT = "import erstwhile"
_PACKAGES = ("erstwhile", "erstwhile_shims")


def install_edits(unit: Unit, *, statement: str) -> Iterator[Edit]:
    """Ends a module with the call, and with the import unless it has one."""
    imports = (each for each in unit.tree.body if isinstance(each, ast.Import | ast.ImportFrom))
    lines = f"{CALL}\n"
    if not any((alias.asname or alias.name) == "erstwhile" for each in imports for alias in each.names):
        lines = f"{statement}  # isort: skip  # noqa: E402, RUF100\n\n{lines}"
    gap = "" if not unit.code else "\n\n" if unit.code.endswith(b"\n") else "\n\n\n"
    yield Edit(unit.key, len(unit.code), len(unit.code), gap + lines)


def redirecting_edits(unit: Unit) -> Iterator[Edit]:
    """Makes each import of Erstwhile one of the vendored copy."""
    lines = Lines(unit.code)
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.Import) and (ours := [alias for alias in node.names if alias.name in _PACKAGES]):
            rest = [alias for alias in node.names if alias not in ours]
            text = f"from . import {VENDORED} as {ours[0].asname or ours[0].name}"
            yield Edit(unit.key, *lines.span(node), f"{ast.unparse(ast.Import(rest))}; {text}" if rest else text)
        elif isinstance(node, ast.ImportFrom) and node.module in _PACKAGES and not node.level:
            yield Edit(unit.key, *lines.span(node), ast.unparse(ast.ImportFrom(VENDORED, node.names, 1)))

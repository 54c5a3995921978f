"""Writes the lines that give a library its shims."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .._project.files import VENDORED
from .._source.edits import Edit, Unit
from .._source.layers import Lines

CALL = "erstwhile.install(__name__)"
VENDORED_IMPORT = f"from . import {VENDORED} as erstwhile"


def install_edits(unit: Unit, *, vendored: bool) -> Iterator[Edit]:
    """Ends a module with the call, and with the import unless it has one."""
    imports = (each for each in unit.tree.body if isinstance(each, ast.Import | ast.ImportFrom))
    lines = f"{CALL}\n"
    if not any((alias.asname or alias.name) == "erstwhile" for each in imports for alias in each.names):
        lines = f"{VENDORED_IMPORT if vendored else 'import erstwhile'}  # noqa: E402\n\n{lines}"
    gap = "" if not unit.code else "\n\n" if unit.code.endswith(b"\n") else "\n\n\n"
    yield Edit(unit.key, len(unit.code), len(unit.code), gap + lines)


def redirecting_edits(unit: Unit) -> Iterator[Edit]:
    """Makes each import of Erstwhile one of the vendored copy."""
    lines = Lines(unit.code)
    for node in ast.walk(unit.tree):
        if isinstance(node, ast.Import) and (ours := [alias for alias in node.names if alias.name == "erstwhile"]):
            rest = [alias for alias in node.names if alias not in ours]
            text = f"from . import {VENDORED} as {ours[0].asname or 'erstwhile'}"
            yield Edit(unit.key, *lines.span(node), f"{ast.unparse(ast.Import(rest))}; {text}" if rest else text)
        elif isinstance(node, ast.ImportFrom) and node.module == "erstwhile" and not node.level:
            yield Edit(unit.key, *lines.span(node), ast.unparse(ast.ImportFrom(VENDORED, node.names, 1)))

"""Dotted paths, as text."""

from __future__ import annotations

import ast


def top(path: str) -> str:
    return path.partition(".")[0]


def parent(path: str) -> str:
    return path.rpartition(".")[0]


def last(path: str) -> str:
    return path.rpartition(".")[2]


def depth(path: str) -> int:
    return path.count(".") + 1 if path else 0


def join(*parts: str) -> str:
    return ".".join(part for part in parts if part)


def is_within(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith(f"{prefix}.")


def below(path: str, prefix: str) -> str:
    """What follows `prefix` in a path within it."""
    return path[len(prefix) + 1 :]


def prefixes(path: str) -> list[str]:
    """Longest first, from the path itself."""
    parts = path.split(".")
    return [".".join(parts[:size]) for size in range(len(parts), 0, -1)]


def of_node(node: ast.AST) -> str:
    """The path that a name and its attributes spell; empty for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""

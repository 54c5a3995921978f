"""Expands a table of a manifest that stands for several entries."""

from __future__ import annotations

from typing import Any

Table = dict[str, Any]


def expand(kind: str, item: Table) -> list[Table]:
    """One table for each entry. Raises `ValueError` with the cause."""
    items = [item]
    if "names" in item:
        if kind not in ("name", "removal") or "of" in item:
            raise ValueError("`names` is for a `name`, or a `removal` without `of`")
        paths = [key for key in ("old", "new") if isinstance(item.get(key), str)]
        shared = {key: value for key, value in item.items() if key != "names"}
        items = [shared | {key: f"{item[key]}.{name}" for key in paths} for name in _strings(item, "names")]
    elif kind == "value" and "values" in item:
        if "old" in item or "new" in item or not isinstance(item["values"], dict) or not item["values"]:
            raise ValueError("`values` must be a table of old and new strings, in place of `old` and `new`")
        shared = {key: value for key, value in item.items() if key != "values"}
        items = [shared | {"old": old, "new": new} for old, new in item["values"].items()]
    for key in ("of", "old") if kind == "removal" else ("of",):
        if isinstance(item.get(key), list):
            items = [each | {key: text} for each in items for text in _strings(item, key)]
    return items


def _strings(item: Table, key: str) -> list[str]:
    found = item[key]
    if not isinstance(found, list) or not found or not all(isinstance(each, str) for each in found):
        raise ValueError(f"`{key}` must be a list of quoted strings")
    return found

"""Writes a manifest's header and entries as TOML."""

from __future__ import annotations

import tomlkit

from erstwhile._manifest import FORMAT, Entry

_ORDER = (
    *("of", "parameter", "position", "old", "parameters", "new", "keyword", "advice", "since", "removed", "reused"),
    *("reason", "unsafe", "ambiguous", "category", "alias"),
)


def header_text(package: str) -> str:
    return tomlkit.dumps({"format": FORMAT, "package": package})


def entry_text(entry: Entry, package: str) -> str:
    """One `[[kind]]` table, without the keys that have their defaults. `package` is the manifest's own."""
    values = entry._asdict()
    for key in ("of", "old", "new"):
        if module := values[f"{key}_module"]:
            values[key] = f"{module}:{values[key].removeprefix(module + '.')}"
    table = {key: values[key] for key in _ORDER if values[key] != Entry._field_defaults.get(key)}
    if entry.package != package:
        table["package"] = entry.package
    return f"[[{entry.kind}]]\n{tomlkit.dumps(table)}"

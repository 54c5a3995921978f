"""`[tool.erstwhile]` in pyproject.toml, and the flags that override it."""

from __future__ import annotations

import os
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from .._errors import UsageError
from .._text import shown_path
from .root import PYPROJECT, read_table, up_to_repository

OUTPUT_FORMATS = ("full", "concise", "json", "github", "sarif")
_SELECTORS = ("select", "extend-select", "ignore")
_LISTS = ("exclude", "extend-exclude", "manifest", "extend-manifest", "pack", "target", *_SELECTORS)
_PER_FILE = ("per-file-ignores", "extend-per-file-ignores")
_STRINGS = ("evidence", "output-format", "python")
_SWITCHES = ("force-exclude", "unsafe-fixes")


@dataclass(frozen=True, slots=True)
class Settings:
    """Each field is named after its flag, and is empty or None where nothing was said."""

    python: str | None = None
    manifest: tuple[str, ...] = ()
    extend_manifest: tuple[str, ...] = ()
    pack: tuple[str, ...] = ()
    select: tuple[str, ...] | None = None  # if empty, nothing is selected
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, str], ...] = ()  # a pattern, and one thing that is ignored there
    extend_per_file_ignores: tuple[tuple[str, str], ...] = ()
    target: tuple[str, ...] = ()  # NAME=VERSION; a later one for the same name wins
    unsafe_fixes: bool | None = None
    evidence: str | None = None
    output_format: str | None = None
    exclude: tuple[str, ...] = ()
    force_exclude: bool | None = None

    def over(self, saved: Settings) -> Settings:
        """These flags, with `saved` filling in. `exclude` stays apart: its patterns belong to their own folder."""
        if self.manifest or self.pack:
            saved = replace(saved, manifest=(), pack=())
        given = {field.name: value for field in fields(self) if (value := getattr(self, field.name)) not in (None, ())}
        given |= {"target": saved.target + self.target, "extend_manifest": saved.extend_manifest + self.extend_manifest}
        return replace(replace(saved, **given), exclude=self.exclude)


def find_settings(root: Path) -> tuple[Path, Settings]:
    """The nearest settings at or above `root`, and the folder that they are in."""
    for folder in up_to_repository(root):
        if (settings := read_settings(folder)) is not None:
            return folder, settings
    return root, Settings()


def read_settings(folder: Path) -> Settings | None:
    """The settings in this very folder, with paths made absolute."""
    table = read_table(folder, "tool", "erstwhile")
    if table is None:
        return None
    try:
        values = {key.replace("-", "_"): _checked(key, value) for key, value in table.items()}
    except ValueError as error:
        raise UsageError(f"{shown_path(folder / PYPROJECT)}: [tool.erstwhile]: {error}") from None

    def placed(path: str) -> str:
        return os.path.join(folder, os.path.expanduser(path.replace("\\", "/")))

    values["exclude"] = values.get("exclude", ()) + values.pop("extend_exclude", ())
    for key in ("manifest", "extend_manifest"):
        values[key] = tuple(map(placed, values.get(key, ())))
    if "evidence" in values:
        values["evidence"] = placed(values["evidence"])
    # A bare word that names nothing here, such as "python3.12", is a command to look up on PATH.
    if (python := values.get("python")) and (os.path.exists(placed(python)) or set(python) & set("/\\")):
        values["python"] = placed(python)
    return Settings(**values)


def _checked(key: str, value: Any) -> Any:
    if key == "target" and isinstance(value, dict):
        if not all(isinstance(version, str) for version in value.values()):
            raise ValueError('the versions in `target` must be quoted, as in { python = "3.10" }')
        return tuple(f"{name}={version}" for name, version in value.items())
    if key in _PER_FILE:
        lists = value.values() if isinstance(value, dict) else [None]
        if not all(isinstance(words, list) and all(isinstance(word, str) for word in words) for words in lists):
            raise ValueError(f'`{key}` must be a table of lists, as in {{ "setup.py" = ["ERS207"] }}')
        return tuple((pattern, word) for pattern, words in value.items() for word in words)
    if key in _SWITCHES:
        if not isinstance(value, bool):
            raise ValueError(f"`{key}` must be true or false")
        return value
    if key not in _LISTS + _STRINGS:
        keys = sorted([*_LISTS, *_STRINGS, *_SWITCHES, *_PER_FILE])
        raise ValueError(f"unknown key `{key}`; the keys are {', '.join(keys)}")
    items = value if key in _LISTS and isinstance(value, list) else [value]
    if not all(isinstance(item, str) and "\0" not in item for item in items):
        raise ValueError(f"`{key}` must be {'a list of quoted strings' if key in _LISTS else 'a quoted string'}")
    if key == "output-format" and value not in OUTPUT_FORMATS:
        raise ValueError(f"`{key}` must be one of {', '.join(OUTPUT_FORMATS)}")
    return tuple(items) if key in _LISTS else value

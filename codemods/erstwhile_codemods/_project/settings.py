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
_LISTS = ("exclude", "extend-exclude", "manifest", "pack", "target")
_STRINGS = ("evidence", "output-format", "python")
_SWITCHES = ("force-exclude", "unsafe-fixes")


@dataclass(frozen=True, slots=True)
class Settings:
    """Each field is named after its flag, and is empty or None where nothing was said."""

    python: str | None = None
    manifest: tuple[str, ...] = ()
    pack: tuple[str, ...] = ()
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
        return replace(replace(saved, **given), target=saved.target + self.target, exclude=self.exclude)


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
    values["manifest"] = tuple(map(placed, values.get("manifest", ())))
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
    if key in _SWITCHES:
        if not isinstance(value, bool):
            raise ValueError(f"`{key}` must be true or false")
        return value
    if key not in _LISTS + _STRINGS:
        raise ValueError(f"unknown key `{key}`; the keys are {', '.join(sorted(_LISTS + _STRINGS + _SWITCHES))}")
    items = value if key in _LISTS and isinstance(value, list) else [value]
    if not all(isinstance(item, str) and "\0" not in item for item in items):
        raise ValueError(f"`{key}` must be {'a list of quoted strings' if key in _LISTS else 'a quoted string'}")
    if key == "output-format" and value not in OUTPUT_FORMATS:
        raise ValueError(f"`{key}` must be one of {', '.join(OUTPUT_FORMATS)}")
    return tuple(items) if key in _LISTS else value

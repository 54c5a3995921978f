"""The `deps` of tox's environments, in its INI and TOML forms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from ..._source.encoding import decode_text
from .declaration import Declaration, ini_sections, table_at
from .pip import each_alone

_FACTORS = re.compile(r"^\s*[\w{}.,!\s-]+:\s+")
_ROOT = re.compile(r"\{(?:toxinidir|tox_root)\}")


def read_tox_ini(path: Path, data: bytes) -> Declaration:
    return Declaration(path, optional=in_sections(ini_sections(decode_text(data), path), path.parent))


def read_tox_toml(path: Path, data: bytes) -> Declaration:
    return Declaration(path, optional=in_table(read_toml(data), path))


def in_sections(sections: dict[str, dict[str, str]], folder: Path) -> list[list[str]]:
    """Those of every section, since an environment may take its lines from any other."""
    return list(_each_alone((section.get("deps", "") for section in sections.values()), folder))


def in_table(table: dict[str, Any], path: Path) -> list[list[str]]:
    environments = (table_at(table, "env_run_base"), *map(table_at, table_at(table, "env").values()))
    listed = (line for each in environments for line in each.get("deps", []) if isinstance(line, str))
    as_ini = ini_sections(str(table["legacy_tox_ini"]), path) if "legacy_tox_ini" in table else {}
    return [*_each_alone(listed, path.parent), *in_sections(as_ini, path.parent)]


def _each_alone(texts: Iterable[str], folder: Path) -> Iterator[list[str]]:
    """Lines under different factors do not hold together."""
    lines = (line for text in texts for line in text.splitlines())
    return each_alone((_ROOT.sub(".", _FACTORS.sub("", line)).replace("{/}", "/") for line in lines), folder)

"""pyproject.toml with the tables of its tools, and the same keys in a script's own metadata."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from erstwhile._manifest import read_toml

from ..distributions import canonical
from . import tox
from .addresses import address_in
from .conda import in_pixi
from .declaration import Declaration, always_needed, lines_in, package_of, python_lines, table_at
from .pip import each_alone, lines_of_files

SCRIPT_MARK = b"# /// script"
_SCRIPT_BLOCK = re.compile(rb"(?m)^# /// script[ \t]*\n((?:#.*\n|[ \t]*\n)*?)# ///[ \t]*$")
_CAP = re.compile(r"^[^;]*(?:<|[=~]=|@)")
_POETRY_CLAUSE = re.compile(r"([\^~<>!=]*)\s*([^\s,\^~<>!=][^\s,]*)")


def read_pyproject(path: Path, data: bytes) -> Declaration:
    document = read_toml(data)
    project, tool = table_at(document, "project"), table_at(document, "tool")
    dynamic, poetry = table_at(tool, "setuptools", "dynamic"), table_at(tool, "poetry")
    from_hatch = table_at(tool, "hatch", "metadata", "hooks", "requirements_txt")

    def in_files(names: Any) -> list[str]:
        return lines_of_files([names] if isinstance(names, str) else lines_in(names), path.parent)

    always, sometimes = _poetry(table_at(poetry, "dependencies"))
    always += lines_in(project.get("dependencies", []))
    always += in_files(
        table_at(dynamic, "dependencies").get("file", from_hatch.get("files", from_hatch.get("filename", [])))
    )
    groups = [
        *table_at(project, "optional-dependencies").values(),
        *(in_files(table_at(each).get("file", [])) for each in table_at(dynamic, "optional-dependencies").values()),
        *map(in_files, table_at(from_hatch, "optional-dependencies").values()),
        # A group that another includes counts by itself.
        *(_without_tables(group) for group in table_at(document, "dependency-groups").values()),
        *_of_tools(tool, path),
        # A build takes the newest release that it may, so a lower bound says nothing.
        *([line] for line in lines_in(table_at(document, "build-system").get("requires", [])) if _CAP.search(line)),
        *([line] for line in sometimes),
    ]
    overrides = table_at(tool, "pdm", "resolution", "overrides")
    for group in (overrides, table_at(poetry, "dev-dependencies"), *table_at(poetry, "group").values()):
        groups += ([line] for lines in _poetry(table_at(group, "dependencies") or group) for line in lines)
    return Declaration(
        path,
        [*always, *_constraints(tool), *python_lines(project.get("requires-python"))],
        list(map(lines_in, groups)),
        always_needed(always),
        canonical(str(project.get("name") or poetry.get("name", ""))),
    )


def read_tool_file(path: Path, data: bytes) -> Declaration:
    """uv.toml and hatch.toml hold what would stand in the tool's table."""
    tool = {path.stem.lower(): read_toml(data)}
    return Declaration(path, _constraints(tool), list(map(lines_in, _of_tools(tool, path))))


def _constraints(tool: dict[str, Any]) -> list[str]:
    return lines_in(table_at(tool, "uv").get("constraint-dependencies", []))


def _of_tools(tool: dict[str, Any], path: Path) -> Iterator[Any]:
    """The groups of requirements in the tables of tools."""
    for group in table_at(tool, "pdm", "dev-dependencies").values():
        yield [line for lines in each_alone(lines_in(group), path.parent) for line in lines]
    for name, sources in table_at(tool, "uv", "sources").items():
        yield from ([f"{name} @ {address}"] for address in map(address_in, map(table_at, _as_list(sources))) if address)
    yield from (table_at(tool, "uv").get(f"{kind}-dependencies", []) for kind in ("dev", "override"))
    yield table_at(tool, "rye").get("dev-dependencies", [])
    yield table_at(tool, "flit", "metadata").get("requires", [])
    yield from table_at(tool, "flit", "metadata", "requires-extra").values()
    for environment in map(table_at, table_at(tool, "hatch", "envs").values()):
        yield from (environment.get(key, []) for key in ("dependencies", "extra-dependencies"))
        yield from ([line] for line in _overriding(table_at(environment, "overrides")))
    yield from tox.in_table(table_at(tool, "tox"), path)
    yield from in_pixi(table_at(tool, "pixi"))


def _overriding(table: dict[str, Any]) -> Iterator[Any]:
    """The dependencies that Hatch adds for a platform or a matrix, each with or without a condition."""
    for key, value in table.items():
        if key.endswith("dependencies"):
            yield from (each.get("value") if isinstance(each, dict) else each for each in _as_list(value))
        elif isinstance(value, dict):
            yield from _overriding(value)


def read_script(path: Path, code: bytes) -> Declaration:
    """`code` is UTF-8 with `\\n` line ends."""
    if not (block := _SCRIPT_BLOCK.search(code)):
        if re.search(rb"(?m)^# /// script[ \t]*$", code):
            raise ValueError("its `# /// script` block has no end")
        return Declaration(path)
    table = read_toml(re.sub(rb"(?m)^#", b"", block[1]))
    tool = table_at(table, "tool")
    required = [
        *lines_in(table.get("dependencies", [])),
        *_constraints(tool),
        *python_lines(table.get("requires-python")),
    ]
    return Declaration(path, required, list(map(lines_in, _of_tools(tool, path))))


def read_pipfile(path: Path, data: bytes) -> Declaration:
    """Its tables of packages are written as Poetry's are."""
    document = read_toml(data)
    always, sometimes = _poetry(table_at(document, "packages"))
    for category in sorted(document.keys() - {"packages", "pipenv", "requires", "scripts", "source"}):
        sometimes += (line for lines in _poetry(table_at(document, category)) for line in lines)
    requires = table_at(document, "requires")
    python = python_lines(requires.get("python_full_version") or requires.get("python_version"))
    return Declaration(path, [*always, *python], [[line] for line in sometimes], always_needed(always))


def _without_tables(group: Any) -> Any:
    return [line for line in group if not isinstance(line, dict)] if isinstance(group, list) else group


def _poetry(table: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The lines that always hold, and those that are optional or one of several."""
    always: list[str] = []
    sometimes: list[str] = []
    for name, value in table.items():
        choices = [each if isinstance(each, dict) else {"version": each} for each in _as_list(value)]
        texts = [text for each in choices for text in _alternatives(each)]
        is_sure = len(texts) == 1 and choices[0].keys() <= {"version", "extras", "source", "path", "develop", "git"}
        (always if is_sure else sometimes).extend(f"{package_of(name)} {text}" for text in texts)
    return always, sometimes


def _alternatives(choice: dict[str, Any]) -> list[str]:
    if "version" not in choice and (address := address_in(choice)):
        return [f"@ {address}"]
    return [",".join(_clauses(text)) for text in re.split(r"\|\|?", str(choice.get("version", "*")))]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _clauses(constraint: str) -> Iterator[str]:
    """Poetry's `^1.4`, `~1.4` and `1.4`, as pip spells them."""
    for operator, version in _POETRY_CLAUSE.findall(constraint):
        if operator in ("^", "~") and (numbers := re.match(r"\d+(\.\d+)*", version)):
            parts = numbers[0].split(".")
            first_nonzero = next((index for index, part in enumerate(parts) if int(part)), len(parts) - 1)
            fixed = parts[: first_nonzero + 1 if operator == "^" else 2]
            yield f">={version.removesuffix('.*')},=={'.'.join(fixed)}.*"
        elif version != "*":
            yield f"{'==' if operator in ('', '=') else operator}{version}"

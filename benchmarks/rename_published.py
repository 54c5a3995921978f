#!/usr/bin/env python3
"""Rename five things in published libraries, and run their own untouched tests before and after migrating those.

Run it where Erstwhile is installed. It downloads the releases into a scratch folder, and makes an environment for
their tests. Exits with 1 if more tests fail, or more old names are used at the end, than a case allows.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from releases import ERSTWHILE, Release, download, require

REQUIREMENTS = ["flit_core", "markupsafe", "pytest", "setuptools", "simplejson", "trio", "wheel"]
PYTEST = ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-W", "always::DeprecationWarning"]


@dataclass(frozen=True)
class Case:
    """`failures` and `warnings` are what no alias or rewrite can prevent. docs/measurements.md has the causes."""

    requirement: str
    renames: dict[str, str]  # a function, a class, a method, a keyword and a module
    failures: int = 0
    warnings: int = 0


CASES = {
    "jinja2": Case(
        "jinja2==3.1.6",
        {
            "jinja2.pass_context": "with_context",
            "jinja2.DictLoader": "MappingLoader",
            "jinja2.Environment.from_string": "template_from",
            "jinja2.Environment(trim_blocks)": "strip_blocks",
            "jinja2.sandbox": "restricted",
        },
    ),
    "jinja2-generated": Case(
        "jinja2==3.1.6",
        {
            "jinja2.pass_context": "with_context",
            "jinja2.DictLoader": "MappingLoader",
            "jinja2.Environment.get_template": "load_template",
            "jinja2.Environment(trim_blocks)": "strip_blocks",
            "jinja2.exceptions": "errors",
        },
        failures=2,
        warnings=114,
    ),
    "marshmallow": Case(
        "marshmallow==3.26.1",
        {
            "marshmallow.validates_schema": "schema_validator",
            "marshmallow.ValidationError": "InvalidDataError",
            "marshmallow.base.SchemaABC.dumps": "to_json",
            "marshmallow.base.SchemaABC.load(partial)": "allow_missing",
            "marshmallow.validate": "validators",
        },
    ),
    "click": Case(
        "click==8.1.8",
        {
            "click.echo": "emit",
            "click.Choice": "OneOf",
            "click.Context.get_help": "help_text",
            "click.progressbar(length)": "total",
            "click.parser": "parsing",
        },
        failures=2,
    ),
    "cachetools": Case(
        "cachetools==5.5.2",
        {
            "cachetools.cached": "memoized",
            "cachetools.LRUCache": "RecentCache",
            "cachetools.TTLCache.expire": "drop_expired",
            "cachetools.TTLCache(ttl)": "lifetime",
            "cachetools.keys": "hashing",
        },
        warnings=114,
    ),
}


@dataclass(frozen=True)
class Tests:
    passed: int
    failed: int
    warnings: int


def run_tests(runner: Sequence[str], root: Path) -> Tests:
    output = subprocess.run([*runner, *PYTEST], cwd=root, capture_output=True, text=True, errors="replace").stdout
    (root.parent / "pytest.log").write_text(output, encoding="utf-8")
    counts = {word: int(number) for number, word in re.findall(r"(\d+) ([a-z]+?)s?\b", output.splitlines()[-1])}
    return Tests(counts.get("passed", 0), counts.get("failed", 0) + counts.get("error", 0), counts.get("warning", 0))


def erstwhile(root: Path, python: str, *arguments: str) -> str:
    """Runs a command that rewrites, and says how much it did."""
    command = [*ERSTWHILE, *arguments, "--python", python, "--output-format", "json"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    renames = json.loads(done.stdout)["renames"]
    return f"{sum(each['rewritten'] for each in renames)} | {sum(each['left'] for each in renames)}"


def show(step: str, work: str = " | ", tests: Tests | None = None) -> None:
    outcome = f"{tests.passed} | {tests.failed} | {tests.warnings}" if tests else " | | "
    print(f"| {step} | {work} | {outcome} |", flush=True)


def holds(case: Case, python: str, folder: Path) -> bool:
    requirement = case.requirement
    root = download(Release(requirement, [], 0), python, folder)
    require([python, "-m", "pip", "install", "--no-deps", "--editable", str(root)])
    print(f"\n| {requirement} | Rewritten | Reported | Tests passed | Failed | Warnings |\n|---|{'--:|' * 5}")
    show("As published", tests=(published := run_tests([python], root)))

    for file in filter(Path.exists, (root / "pyproject.toml", root / "setup.cfg")):  # The shims need Python 3.10.
        file.write_text(
            re.sub(r"""(?m)^((?:requires-python|python_requires) = "?>= ?)3\.\d\b""", r"\g<1>3.10", file.read_text())
        )
    require([*ERSTWHILE, "vendor"], root)  # so the tests' environment needs no Erstwhile
    for old, new in case.renames.items():
        work = erstwhile(root, python, "rename", old, new, "--since", requirement.partition("==")[2], "--exclude=tests")
        show(f"`rename {old} {new}`", work)
    show("Untouched tests", tests=(untouched := run_tests([python], root)))

    work = erstwhile(root, python, "migrate")
    recorder = [*ERSTWHILE, "run", "--python", python, "--record", str(evidence := folder / "evidence")]
    show("`migrate`", work, migrated := run_tests(recorder, root))
    if migrated.warnings > published.warnings:
        work = erstwhile(root, python, "migrate", "--evidence", str(evidence))
        show("`migrate --evidence`", work, migrated := run_tests([python], root))
    still_pass = min(untouched.passed, migrated.passed) >= published.passed - case.failures > 0
    return still_pass and migrated.warnings <= published.warnings + case.warnings < untouched.warnings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these cases")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this new folder, and leave it")
    options = parser.parse_args()
    chosen = options.names or list(CASES)
    if not CASES.keys() >= set(chosen):
        parser.error(f"the cases are {', '.join(CASES)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        venv.create(folder / "environment", with_pip=True)
        python = str(folder / "environment" / ("Scripts" if os.name == "nt" else "bin") / "python")
        require([python, "-m", "pip", "install", *REQUIREMENTS])
        short = [each for each in chosen if not holds(CASES[each], python, folder / each)]
    if short:
        print(f"falls short: {', '.join(short)}", file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())

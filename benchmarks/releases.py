#!/usr/bin/env python3
"""Count how many of their own tests pass in published releases that renames broke, before and after mending.

Run it with Python 3.13 or later, where Erstwhile is installed. It downloads the releases, and makes an environment
for their tests. Exits with 1 if Erstwhile leaves a release short of the count in releases.toml.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

REQUIREMENTS = ["decorator", "mock", "multipledispatch", "numpy", "pytest", "pytz", "ruff", "setuptools"]
REQUIREMENTS += ["simplejson", "six"]
ERSTWHILE = [sys.executable, "-m", "erstwhile_codemods"]
# Every rule of ruff's that mends a renamed name: NumPy's, and pyupgrade's for the standard library.
RUFF = ["-m", "ruff", "check", "--isolated", "--no-cache", "--fix", "--unsafe-fixes", "--target-version", "py313"]
RUFF += ["--select", "NPY001,NPY003,NPY201,UP005,UP023,UP035", "."]
PYTEST = ["-m", "pytest", "-q", "-c", os.devnull, "--rootdir", ".", "--continue-on-collection-errors", "--tb=no"]
WAYS = ("published", "ruff", "migrate", "run")
TEST_SECONDS = 45  # Pykka's threads can keep pytest from exiting after its summary.


@dataclass(frozen=True)
class Release:
    requirement: str
    tests: list[str]
    passes: int
    wheel: bool = False
    restorable: bool = True


def make_environment(folder: Path) -> str:
    venv.create(folder, with_pip=True)
    python = str(folder / ("Scripts" if os.name == "nt" else "bin") / "python")
    require([python, "-m", "pip", "install", *REQUIREMENTS])
    return python


def require(command: Sequence[str], cwd: Path | None = None, allowed: Sequence[int] = (0,)) -> None:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode not in allowed:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr[-2000:]}")


def download(release: Release, python: str, folder: Path) -> Path:
    """Returns the top folder of the unpacked release."""
    name = release.requirement.partition("==")[0]
    form = ["--only-binary", name] if release.wheel else ["--no-binary", name, "--no-build-isolation"]
    require([python, "-m", "pip", "download", "--no-deps", "--dest", str(folder), *form, release.requirement])
    [archive], unpacked = folder.iterdir(), folder / "unpacked"
    if release.wheel:
        shutil.unpack_archive(archive, unpacked, "zip")
        return unpacked
    shutil.unpack_archive(archive, unpacked, filter="data")
    return next(unpacked.iterdir())


def passing(release: Release, way: str, python: str, source: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(source, Path(scratch, "release")))
        if way == "ruff":
            require([python, *RUFF], copy, allowed=(0, 1))
        elif way == "migrate":
            require([*ERSTWHILE, "migrate", "--unsafe-fixes", "--python", python, "."], copy, allowed=(0, 1))
        runner = [*ERSTWHILE, "run", "--python", python] if way == "run" else [python]
        variables = {**os.environ, "PYTHONPATH": ".", "PYTHONUNBUFFERED": "1"}
        command = [*runner, *PYTEST, *release.tests]
        try:
            output = subprocess.run(command, cwd=copy, env=variables, capture_output=True, timeout=TEST_SECONDS).stdout
        except subprocess.TimeoutExpired as expired:
            output = expired.stdout or b""
    counts = re.findall(rb"(\d+) passed.* in [\d.]+s", output)
    return int(counts[-1]) if counts else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the releases whose name starts like this")
    prefixes = tuple(name.lower() for name in parser.parse_args().names) or ("",)
    if sys.version_info < (3, 13):
        parser.error("this needs Python 3.13 or later: earlier versions still have some of the old names")
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    releases = [Release(name, **fields) for name, fields in table.items() if name.lower().startswith(prefixes)]
    if not releases:
        parser.error(f"the releases are {', '.join(table)}")
    short = []
    with tempfile.TemporaryDirectory() as scratch:
        python = make_environment(Path(scratch, "environment"))
        print(f"| release | {' | '.join(WAYS)} | reachable |\n|---|{'--:|' * (len(WAYS) + 1)}")
        for number, release in enumerate(releases):
            source = download(release, python, Path(scratch, str(number)))
            counts = {way: passing(release, way, python, source) for way in WAYS}
            print(f"| {release.requirement} | {' | '.join(map(str, counts.values()))} | {release.passes} |", flush=True)
            expected = ("migrate", "run") if release.restorable else ("migrate",)
            short += [f"{release.requirement} by {way}" for way in expected if counts[way] < release.passes]
    if short:
        print(f"not mended: {', '.join(short)}", file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())

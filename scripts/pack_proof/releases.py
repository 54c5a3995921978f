"""Installs published releases, and runs code in them."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

PROBE = Path(__file__).with_name("probe.py")
_MINOR_VERSIONS = range(6, 30)


class Unavailable(Exception):
    """An interpreter or a release cannot be had."""


@dataclass(frozen=True)
class Release:
    package: str
    version: Version
    python: str
    companions: tuple[str, ...] = ()
    build_tools: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.package} {self.version}"

    def reaches(self, version: str) -> bool:
        """A release of Python stands for the newest of its series, so 3.6 has what 3.6.1 brought."""
        if self.package == "python":
            return self.version.release >= Version(version).release[:2]
        return self.version >= Version(version)


@dataclass(frozen=True)
class Outcome:
    worked: bool
    text: str  # the value, spelt alike in every release, or the error


def find_interpreters(named: Sequence[str]) -> dict[str, str]:
    """Interpreters by their version, such as "3.9". Those that are named win over those on PATH."""
    on_path = [found for minor in _MINOR_VERSIONS if (found := shutil.which(f"python3.{minor}"))]
    interpreters = {}
    for path in [*on_path, *named]:
        command = [shutil.which(path) or "", "-c", "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"]
        answer = subprocess.run(command, capture_output=True, text=True).stdout.strip() if command[0] else ""
        if answer:
            version, _, interpreters[version] = answer.partition(" ")
        elif path in named:
            raise Unavailable(f"{path} is not a Python interpreter")
    return interpreters


@dataclass(frozen=True)
class Laboratory:
    interpreters: dict[str, str]
    cache: Path

    def run(self, release: Release, imports: Sequence[str], setup: str, programs: Sequence[str]) -> dict[str, Outcome]:
        if release.python not in self.interpreters:
            raise Unavailable(f"{release} needs Python {release.python}: put it on PATH, or name it with --python")
        python = self.interpreters[release.python]
        request = {"site": self._installed(release, python), "imports": imports, "setup": setup, "programs": programs}
        with tempfile.TemporaryDirectory() as scratch:
            answer = Path(scratch, "answer.json")
            command = [python, "-I", "-S", str(PROBE), str(answer)]
            done = subprocess.run(command, input=json.dumps(request), capture_output=True, text=True, cwd=scratch)
            if not answer.exists():
                raise Unavailable(f"{release} cannot be run:\n{done.stderr[-2000:]}")
            outcomes = [Outcome(*pair) for pair in json.loads(answer.read_text())]
        return dict(zip(programs, outcomes, strict=True))

    def _installed(self, release: Release, python: str) -> str | None:
        if release.package == "python":
            return None
        wanted = [f"{release.package}=={release.version}", *release.companions]
        folder = self.cache / re.sub(r"[^\w.]+", "-", " ".join([*wanted, release.python]))
        if not folder.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
                target, tools = Path(scratch, "site"), Path(scratch, "tools")
                if release.build_tools:
                    _install(python, release.build_tools, tools, tools)
                _install(python, wanted, target, tools)
                target.rename(folder)
        return str(folder)


def _install(python: str, requirements: Sequence[str], target: Path, tools: Path) -> None:
    pip = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--prefer-binary", "--target", str(target)]
    variables = {**os.environ, "PYTHONPATH": str(tools)}
    done = subprocess.run([*pip, *requirements], capture_output=True, text=True, env=variables)
    if done.returncode:
        raise Unavailable(f"{requirements[0]} cannot be installed:\n{done.stderr[-2000:]}")

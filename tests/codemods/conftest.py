"""Fixtures for the command's tests: an environment, a project, and the command run in this process.

def test_example(environment, project):
    environment.install({"shapes/__init__.py": "...", "shapes/renames.toml": "..."}, "shapes", "2.0")
    project.write({"main.py": "import shapes\\nshapes.calc_area(2, 3)\\n"})
    result = project.run("migrate")
    assert (result.code, project.read("main.py")) == (0, "import shapes\\nshapes.area(2, 3)\\n")
"""

import contextlib
import io
import json
import os
import platform
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from erstwhile_codemods._cli.main import main

AMBIENT_VARIABLES = ["CONDA_PREFIX", "PYTHONPATH", "FORCE_COLOR", "NO_COLOR", "PRE_COMMIT", "GITHUB_WORKSPACE"]


def write_files(folder, files):
    """Text is dedented, loses one leading newline and is saved as UTF-8. Bytes are saved as they are."""
    for name, content in files.items():
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class FakeEnvironment:
    """A working virtual environment that holds only what `install` puts there."""

    def __init__(self, folder, python_version=None):
        version = python_version or platform.python_version()
        base = Path(sys.executable).resolve()
        self.folder = folder
        self.python = folder / "bin" / "python"
        self.site = folder / "lib" / f"python{'.'.join(version.split('.')[:2])}" / "site-packages"
        self.site.mkdir(parents=True)
        self.python.parent.mkdir()
        self.python.symlink_to(base)
        home = base.parent
        if python_version:  # an installation in name only: it can be read, but not run
            home = folder / "base" / "bin"
            write_files(home.parent / "lib" / self.site.parent.name, {"os.py": ""})
        (folder / "pyvenv.cfg").write_text(f"home = {home}\nversion = {version}\n")

    def install(self, files, name="shapes", version="2.0"):
        """Add a distribution, given its files by their paths in site-packages."""
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        metadata = {
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{info}/RECORD": "".join(f"{file},,\n" for file in files),
        }
        write_files(self.site, {**files, **metadata})
        return self

    def execute(self, *arguments, cwd):
        """Run this environment's Python."""
        done = subprocess.run([self.python, "-B", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
        return Result(done.returncode, done.stdout, done.stderr)


class Project:
    """A folder of files. It has no pyproject.toml unless one is written."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)

    def write(self, files):
        write_files(self.root, files)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def snapshot(self):
        """The bytes of every file, by relative path."""
        files = sorted(path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def run(self, *arguments, cwd=".", stdin=b""):
        """Run `erstwhile ARGUMENTS` in this process, from the root or a folder in it."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
        streams = mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(stdin)), stdout=out, stderr=err)
        with contextlib.chdir(self.root / cwd), streams:
            code = main([str(argument) for argument in arguments])
        result = Result(code, *(stream.buffer.getvalue().decode(errors="surrogateescape") for stream in (out, err)))
        assert "this is a bug in Erstwhile" not in result.err, result.err
        return result

    def findings(self, *arguments, cwd="."):
        """What `erstwhile check ARGUMENTS` finds, as `(path, line, code)`."""
        result = self.run("check", "--output-format", "json", *arguments, cwd=cwd)
        assert result.out, result.err
        return [(found["path"], found["line"], found["code"]) for found in result.json["findings"]]


@pytest.fixture
def make_environment(tmp_path_factory):
    """Makes further environments, for `--python`: `make_environment(files, name, version)`."""

    def make(files=None, name="shapes", version="2.0", *, python_version=None, folder=None):
        made = FakeEnvironment(folder or tmp_path_factory.mktemp("environment"), python_version)
        return made.install(files, name, version) if files else made

    return make


@pytest.fixture
def environment(make_environment, monkeypatch):
    """The active environment, empty at first."""
    active = make_environment()
    for name in AMBIENT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", os.fspath(active.folder))
    return active


@pytest.fixture
def small_library(environment):
    """Installs shapes 2.0, where `calc_area` became `area` and `Canvas.draw_line` became `line`."""
    source = "def area(w, h):\n    return w * h\n\n\nclass Canvas:\n    def line(self):\n        return 1\n"
    manifest = """
        format = 1
        package = "shapes"
        name = [{ old = "shapes.calc_area", new = "shapes.area", since = "2.0", reason = "Shorter." }]
        member = [{ of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" }]
        removal = [{ old = "shapes.sketch", advice = "Draw it by hand.", since = "2.0", removed = "2.0" }]
    """
    return environment.install({"shapes/__init__.py": source, "shapes/renames.toml": manifest})


@pytest.fixture
def make_project(tmp_path_factory, environment):
    """Makes further projects: `make_project(files)`."""
    return lambda files=None: Project(tmp_path_factory.mktemp("work") / "project").write(files or {})


@pytest.fixture
def project(make_project):
    """A project, empty at first, whose commands use `environment`."""
    return make_project()

"""Fixtures for the shims' tests: libraries made on the spot, and code run against them.

def test_example(library, run):
    library("def new(): return 1", ("name", "lib.old", "lib.new"))
    assert run("assert lib.old() == 1") == [1]  # the lines that warned
"""

import importlib.machinery
import os
import subprocess
import sys
import textwrap
import warnings

import pytest

HEADER = 'format = 1\npackage = "lib"\n'
INSTALL = "\nimport erstwhile\nerstwhile.install(__name__)\n"
PRELUDE = (
    "import abc, asyncio, copy, dataclasses, functools, importlib, importlib.util, inspect, pickle, pydoc, sys\n"
    "import threading, traceback, warnings, pytest, lib\n"
    "from unittest import mock"
)


def toml(value):
    return str(value).lower() if isinstance(value, bool | int) else f"'''{value}'''"


@pytest.fixture
def write(tmp_path):
    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text).removeprefix("\n"), "utf-8")
        importlib.invalidate_caches()

    return write_files


@pytest.fixture
def library(write, tmp_path, monkeypatch):
    """Writes the package `lib`. An entry is `(kind, old, new)`, with a dictionary of other keys after it if need be."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def make(source, *entries, files=None, header=""):
        manifest = HEADER + header
        for kind, old, new, *extra in entries:
            keys = {"old": old, "advice" if kind == "removal" else "new": new, "since": "2.0", **dict(*extra)}
            manifest += f"[[{kind}]]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in keys.items())
        write({"lib/__init__.py": textwrap.dedent(source) + INSTALL, "lib/renames.toml": manifest, **(files or {})})

    yield make
    for name in [name for name in sys.modules if name.partition(".")[0] in ("lib", "other", "user")]:
        del sys.modules[name]


@pytest.fixture
def run(library):
    """Runs code as the module `user`, which has `lib` and more. Returns the line of each warning; keeps `messages`."""

    def run_code(code):
        user = sys.modules["user"] = type(sys)("user")
        user.__spec__ = importlib.machinery.ModuleSpec("user", importlib.machinery.BuiltinImporter)
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            exec(PRELUDE, vars(user))
            exec(compile(textwrap.dedent(code).removeprefix("\n"), "user.py", "exec"), vars(user))
        run_code.messages = [str(warning.message) for warning in seen]
        return [warning.lineno if warning.filename == "user.py" else str(warning.message) for warning in seen]

    return run_code


@pytest.fixture
def python(tmp_path):
    """Runs this interpreter in the test's folder."""

    def run_python(*arguments, env=None, **options):
        variables = {key: value for key, value in os.environ.items() if not key.startswith(("PYTEST_", "PYTHONWARN"))}
        command = [sys.executable, *map(str, arguments)]
        options = {"cwd": tmp_path, "input": "", **options}
        return subprocess.run(command, env=variables | (env or {}), capture_output=True, text=True, **options)

    return run_python


@pytest.fixture
def erstwhile_run(python):
    def run_command(*arguments, **options):
        return python("-m", "erstwhile_codemods", "run", "--python", sys.executable, *arguments, **options)

    return run_command

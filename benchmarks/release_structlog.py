"""Makes a release of structlog with six renames, as its author would, and then uses it as a typed user would.

usage: python benchmarks/release_structlog.py PYTHON [PYTHON ...] [--keep FOLDER]

Each PYTHON gets the wheel with `erstwhile-shims`, and runs structlog's own tests. Needs the `test` extra.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE, VERSION = "structlog==26.1.0", "26.2.0"
SHIMS = Path(__file__).parents[1] / "shims"
RENAMES = [
    ("structlog.get_config", "current_config"),
    ("structlog.processors.KeyValueRenderer", "PairRenderer"),
    ("structlog.dev.ConsoleRenderer.get_default_level_styles", "default_level_styles"),
    ("structlog.processors.TimeStamper.fmt", "pattern"),
    ("structlog.processors.JSONRenderer(serializer)", "dumps"),
    ("structlog.tracebacks", "traces"),
]
AUTHOR_NEEDS = ["ruff==0.15.16", "mypy", "rich", "twisted"]  # as structlog has them
TEST_NEEDS = ["pytest", "pytest-asyncio", "time-machine", "pretend", "simplejson"]
USER = """\
import json

import structlog
from structlog.dev import ConsoleRenderer
from structlog.processors import JSONRenderer, KeyValueRenderer, TimeStamper
from structlog.tracebacks import ExceptionDictTransformer

settings: dict[str, object] = structlog.get_config()
renderer = KeyValueRenderer(sort_keys=True)
styles: dict[str, str] = ConsoleRenderer.get_default_level_styles(colors=False)
pattern: str | None = TimeStamper(fmt="iso").fmt
as_json = JSONRenderer(serializer=json.dumps)
print(len(settings), renderer(None, "info", {"a": 1}), len(styles), pattern, as_json(None, "info", {}))
print(ExceptionDictTransformer().max_frames)
"""


def run(*command: object, cwd: Path, codes: tuple[int, ...] = (0,)) -> str:
    variables = {**os.environ, "SETUPTOOLS_SCM_PRETEND_VERSION": VERSION, "NO_COLOR": "1"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=variables, input="", capture_output=True, text=True)
    if done.returncode not in codes:
        sys.exit(f"{' '.join(map(str, command))}: exit {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def tool(*arguments: object, cwd: Path, codes: tuple[int, ...] = (0,)) -> str:
    return run(sys.executable, "-m", *arguments, cwd=cwd, codes=codes)


def own_checks(python: Path, source: Path) -> None:
    for command in ("ruff check src tests", "ruff format --check src tests", "mypy src"):
        run(python, "-m", *command.split(), cwd=source)


def environment(base: str, folder: Path, *needs: object) -> Path:
    run(base, "-m", "venv", folder, cwd=folder.parent)
    run(folder / "bin/python", "-m", "pip", "install", *needs, cwd=folder)
    return folder / "bin/python"


def review(python: Path, source: Path) -> None:
    """What is left to the author: two doubts that are no uses of the attribute, and the project's own layout."""
    for name, ending in (
        ("processors.py", '"key": self.key}'),
        ("stdlib.py", "fmt=fmt, **kwargs)  # type: ignore[misc]"),
    ):
        file = source / "src/structlog" / name
        file.write_text(file.read_text().replace(f"{ending}\n", f"{ending}  # erstwhile: ignore\n"))
    for command in ("ruff check --fix-only src tests", "ruff format src tests"):
        run(python, "-m", *command.split(), cwd=source)


def make_release(scratch: Path) -> Path:
    tool("pip", "download", "--no-deps", "--no-binary", "structlog", RELEASE, cwd=scratch)
    shutil.unpack_archive(next(scratch.glob("*.tar.gz")), scratch, filter="data")
    source = next(path for path in scratch.glob("structlog-*") if path.is_dir())
    (source / "PKG-INFO").unlink()
    tool("build", "--outdir", scratch / "dist", SHIMS, cwd=scratch)
    python = environment(sys.executable, scratch / "author", *scratch.glob("dist/*.whl"), *AUTHOR_NEEDS)
    own_checks(python, source)
    settings = source / "pyproject.toml"
    settings.write_text(settings.read_text().replace("\ndependencies = [", '\ndependencies = ["erstwhile-shims", ', 1))
    for old, new in RENAMES:
        arguments = ("rename", old, new, "--since", VERSION, "--python", python)
        said = tool("erstwhile_codemods", *arguments, "--output-format=concise", cwd=source, codes=(0, 1))
        print(f"{old} -> {new}: {said.count(' ERS')} left to look at")
    review(python, source)
    own_checks(python, source)
    print("its own ruff and mypy pass")
    tool("build", "--outdir", scratch / "dist", source, cwd=scratch)
    wheel = next((scratch / "dist").glob("structlog*.whl"))
    print(tool("erstwhile_codemods", "verify", "--wheel", wheel, "--python", python, cwd=source).strip())
    return source


def use_release(base: str, source: Path, folder: Path) -> None:
    folder.mkdir()
    python = environment(base, folder / ".venv", *source.parent.glob("dist/*.whl"), *TEST_NEEDS)
    print(run(python, "-V", cwd=folder).strip())
    print("  its tests:", run(python, "-m", "pytest", "-q", "tests", cwd=source).splitlines()[-1])
    (folder / "app.py").write_text(USER)
    tool("mypy", "--strict", "--python-executable", python, "app.py", cwd=folder)
    tool("pyright", "--pythonpath", python, "app.py", cwd=folder)
    tool("ty", "check", "--exit-zero-on-warning", "--python", python, "app.py", cwd=folder)
    old = run(python, "-W", "always", "app.py", cwd=folder)
    print(f"  old code: no error in mypy, pyright or ty; {old.count('OldNameWarning')} warnings")
    tool("erstwhile_codemods", "migrate", "--python", python, "app.py", cwd=folder)
    tool("mypy", "--strict", "--enable-error-code=deprecated", "--python-executable", python, "app.py", cwd=folder)
    if old.count("OldNameWarning") != len(RENAMES) or not old.startswith(run(python, "-Werror", "app.py", cwd=folder)):
        sys.exit(f"the old code did not warn of each name, or the migrated code prints something else:\n{old}")
    print("  migrated: the same output, no warning, nothing deprecated")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).resolve()
        scratch.mkdir(exist_ok=not options.keep)
        source = make_release(scratch)
        for number, python in enumerate(options.pythons):
            use_release(python, source, scratch / f"user{number}")


if __name__ == "__main__":
    main()

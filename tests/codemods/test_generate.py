"""`erstwhile generate`, judged by mypy, pyright, ty and ruff themselves."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from erstwhile_codemods._cli.main import main

from .conftest import write_files
from .generating import LIBRARY

# `D`: each checker calls it deprecated, or those that are named. `E`: an error. Other lines get no message at all.
OLD = """
from decimal import Decimal
from typing import Any, assert_never, assert_type

import shapes.core
import shapes.fast
import shapes.pieces.gears
from shapes import FACTOR, Canvas, Mode, Point, Surface, render
from shapes.compat import text
from shapes.core import Sheet
from shapes.util import half

canvas: Surface = Canvas()
assert_type(shapes.calc_area(FACTOR, 2), int)  # D
assert_type(shapes.core.cents(Decimal(1)), int)  # D
assert_type(shapes.core.enlarge("a", by=3), str)  # D
assert_type(shapes.core.grow("a", by=3), str)  # D
assert_type(shapes.paint("box", colour="red"), str)  # D
assert_type(shapes.util.halve(half(shapes.pieces.gears.TEETH)), float)  # D
assert_type(shapes.fast.blend(1), int)  # D
assert_type(shapes.fast.mix(1, other=2), int)  # D
assert_type(text(1), str)
assert_type(canvas.draw_line(1), str)  # D
assert_type(Sheet().clone(), Sheet)  # D
assert_type(canvas.marks(), list[int])  # D
assert_type(Canvas.empty(1), Canvas)  # D
assert_type(canvas.width, int)  # D pyright ty
canvas.width = 2  # D
assert_type(canvas.extent, float)  # D
Canvas.caption.upper()  # D mypy pyright
canvas.caption = "plan"  # D mypy pyright
mode: Mode = Mode.QUICK  # D
assert_type(Point(left=1), Point)  # D
assert_type(Point(1).left, int)  # D
render("box", colour="red", scale=2)  # D
render("box", "red", scale=2)  # D
render("box", "red", style="dash")  # D
render("box", "red", 1, "dash")  # D
Canvas(width=2)  # D
canvas.fill(colour="red")  # D
assert_type(canvas.line(size=1), str)  # D
Sheet().line(size=1)  # D
Canvas.blank(side=1)  # D
canvas.flip(1, hard=True)  # D
shapes.fast.Mixer().stir(rate=1)  # D
shapes.square(2)  # D
canvas.get_title()  # D
with shapes.core.opened(label="a") as name:  # D?
    assert_type(name, str)
with shapes.core.entered("a") as other:  # D?
    assert_type(other, str)


async def count() -> None:
    async for tick in shapes.core.beats(1):  # D
        assert_type(tick, int)


class Dotted(Canvas):
    def draw_line(self, length: int, dashed: bool = False) -> str:
        return "."


class Thick(Canvas):
    def line(self, length: int, dashed: bool = False) -> str:
        return "#"

    def flip(self, times: int, *, firm: bool = False) -> None: ...


class Titled(Canvas):
    caption = "plan"  # D?


def name_of(mode: Mode) -> str:
    if mode is Mode.FAST or mode is Mode.SLOW:
        return mode.name
    assert_never(mode)


options: dict[str, Any] = {}
shapes.core.opened("a", **options), shapes.core.grow(1, **options), shapes.core.cached.cache_info()
render("box", "red", 2, "dashed"), Canvas(2).line(1), Point(1, []), shapes.core.grow(1), shapes.fast.mix(1)


def wrong() -> None:
    shapes.calc_area("2")  # E
    render("box", colour=1)  # E
    render("box")  # E
    canvas.width = "wide"  # E
    canvas.caption.append(1)  # E
    canvas.flip("often")  # E
    shapes.fast.Mixer().stir("fast")  # E
    Point(left="1")  # E
"""
STAR = "from shapes import *\n\nprint(calc_area(FACTOR), Surface())\n"


def tool(folder, *arguments):
    return subprocess.run([sys.executable, "-B", "-m", *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    write_files(folder, {**LIBRARY, "old.py": OLD, "star.py": STAR})
    assert main(["generate", str(folder)]) == 0
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_files(tmp_path, LIBRARY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def by_mypy(folder):
    flags = ["--strict", "--enable-error-code=deprecated", "--follow-imports=silent", "--output=json"]
    found = map(json.loads, tool(folder, "mypy", *flags, "old.py", "star.py").stdout.splitlines())
    errors = (each for each in found if each["severity"] == "error")
    return [(each["file"], each["line"], each["code"] == "deprecated", each["message"]) for each in errors]


def by_pyright(folder):
    (folder / "pyrightconfig.json").write_text('{"reportDeprecated": true, "reportMissingModuleSource": false}')
    done = tool(folder, "pyright", "--outputjson", "--pythonpath", sys.executable, "old.py", "star.py")
    found = (each for each in json.loads(done.stdout)["generalDiagnostics"] if each["severity"] == "error")
    return [
        (Path(each["file"]).name, each["range"]["start"]["line"] + 1, "Deprecated" in each["rule"], each["message"])
        for each in found
    ]


def by_ty(folder):
    done = tool(folder, "ty", "check", "--output-format=concise", "--python", sys.executable, "old.py", "star.py")
    found = re.findall(r"^(\w+\.py):(\d+):\d+: \w+\[([\w-]+)\] (.*)", done.stdout, re.M)
    return [(file, int(line), code == "deprecated", message) for file, line, code, message in found]


@pytest.mark.parametrize("checker", ["mypy", "pyright", "ty"])
def test_old_names_are_deprecated_and_still_checked(generated, checker):
    messages = globals()[f"by_{checker}"](generated)
    assert [message for file, _, deprecated, message in messages if file == "star.py" and not deprecated] == []
    faults = []
    for number, line in enumerate(OLD.lstrip("\n").splitlines(), 1):
        said = {message: deprecated for file, at, deprecated, message in messages if (file, at) == ("old.py", number)}
        mark, *only = line.partition("  # ")[2].split() or [""]
        if mark == "E":
            right = False in said.values()
        elif mark == "D" and checker in (only or [checker]):
            right = {*said.values()} == {True}
        else:
            right = all(said.values()) if mark else not said
        faults += [] if right else [f"{line}: {list(said)}"]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "command",
    [
        "mypy --strict --enable-error-code=deprecated --enable-error-code=ignore-without-code shapes",
        "ruff check --no-cache --output-format=concise shapes",
        "ruff format --no-cache --diff shapes",
    ],
    ids=lambda command: " ".join(command.split()[:2]),
)
def test_library_passes_its_own_checks(generated, command):
    done = tool(generated, *command.split())
    assert done.returncode == 0, done.stdout + done.stderr


def test_nothing_changes_at_run_time(generated, project):
    (project / "old.py").write_text(OLD.lstrip("\n"))
    listing = "import shapes.core as m; print([n for o in (m, m.Canvas, m.Mode) for n in dir(o) if n[0] != '_'])"
    before, after = (
        subprocess.run([sys.executable, "-BWalways", "-c", f"import old; {listing}"], cwd=each, capture_output=True)
        for each in (project, generated)
    )
    assert (after.returncode, after.stdout) == (0, before.stdout)
    assert after.stderr.replace(bytes(generated), bytes(project)) == before.stderr
    assert before.stderr.count(b"OldNameWarning") > 30

"""`erstwhile generate`, judged by mypy, pyright, ty and ruff themselves."""

import json
import re
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest

from erstwhile_codemods._cli.main import main

LIBRARY = {
    "pyproject.toml": """
        [project]
        name = "shapes"
        version = "2.0"
        requires-python = ">=3.11"
        [tool.ruff.lint]
        select = ["ALL"]
        ignore = ["COM812", "CPY", "D", "ARG", "A", "FBT"]
    """,
    "shapes/py.typed": "",
    "shapes/__init__.py": """
        import erstwhile

        from .core import SCALE, Canvas, Mode, Point, area, render

        __all__ = ["SCALE", "Canvas", "Mode", "Point", "area", "render"]

        erstwhile.install(__name__)
    """,
    "shapes/core.py": '''
        import contextlib
        import enum
        import functools
        from collections.abc import AsyncIterator, Iterator
        from dataclasses import dataclass, field
        from typing import ClassVar, Literal, NamedTuple, final, overload

        SCALE = 2


        def area(width: int, height: int = 1) -> int:
            return width * height


        def render(
            shape: str, color: str, size: int = 1, style: Literal["solid", "dashed"] = "solid"
        ) -> str:  # the long way
            return f"{color} {shape}"


        @overload
        def grow(value: int, factor: int = 2) -> int: ...
        @overload
        def grow(value: str, factor: int = 2) -> str: ...
        def grow(value: int | str, factor: int = 2) -> int | str:
            return value * factor


        @contextlib.contextmanager
        def opened(name: str, **options: int) -> Iterator[str]:  # the options are free
            yield name


        @functools.cache
        def cached(size: int) -> int:
            return size


        async def ticks(count: int) -> AsyncIterator[int]:
            yield count


        class Mode(enum.Enum):
            FAST = 1
            SLOW = 2


        @dataclass(frozen=True)
        class Point:
            x: int
            tags: list[str] = field(default_factory=list)
            origin: ClassVar[int] = 0


        class Pair(NamedTuple):
            x: int


        class Canvas:
            title: str = ""

            def __init__(self, breadth: int = 1) -> None:
                self.breadth, self.depth = breadth, 0

            def line(self, length: int, dashed: bool = False) -> str:
                """Draw it."""
                return "-" * length

            def copy(self) -> "Canvas":
                return self

            def strokes(self) -> list[int]:
                return []

            def flip(self, times: int, *, firm: bool = False) -> None: ...

            def list(self) -> None: ...

            @final
            def fill(self, color: str) -> None: ...

            @classmethod
            def blank(cls, size: int) -> "Canvas":
                return cls(size)

            @property
            def surface(self) -> float:
                return 1.0


        class Sheet(Canvas):
            def copy(self) -> "Sheet":
                return self

            def line(self, length: int, dashed: bool = False) -> str:
                return "="
    ''',
    "shapes/helpers.py": """
        from decimal import Decimal


        def half(number: float) -> float:
            return number / 2


        def cents(amount: Decimal) -> int:
            return int(amount * 100)
    """,
    "shapes/first.py": """
        from decimal import Decimal


        def pay(*, cls: Decimal) -> None: ...
    """,
    "shapes/parts/__init__.py": "",
    "shapes/parts/gears.py": "TEETH = 3\n",
    "shapes/fast.py": """
        def mix(first, second=0):  # noqa: ANN001, ANN201
            return first


        class Mixer:
            def stir(self, speed=1): ...  # noqa: ANN001, ANN201
    """,
    "shapes/fast.pyi": """
        def mix(first: int, second: int = 0) -> int: ...

        class Mixer:
            def stir(self, speed: int = 1) -> None: ...
    """,
    "shapes/renames.toml": """
        format = 1
        package = "shapes"
        name = [
            { old = "shapes.calc_area", new = "shapes.area", since = "2.0" },
            { old = "shapes.paint", new = "shapes.render", since = "2.0" },
            { old = "shapes.Surface", new = "shapes.Canvas", since = "2.0" },
            { old = "shapes.FACTOR", new = "shapes.SCALE", since = "2.0" },
            { old = "shapes.core.enlarge", new = "shapes.core.grow", since = "2.0" },
            { old = "shapes.core.beats", new = "shapes.core.ticks", since = "2.0" },
            { old = "shapes.core.entered", new = "shapes.core.opened", since = "2.0" },
            { old = "shapes.core.cents", new = "shapes.helpers.cents", since = "2.0" },
            { old = "shapes.util.halve", new = "shapes.helpers.half", since = "2.0" },
            { old = "shapes.compat.text", new = "builtins.str", since = "2.0" },
            { old = "shapes.fast.blend", new = "shapes.fast.mix", since = "2.0" },
        ]
        module = [
            { old = "shapes.util", new = "shapes.helpers", since = "2.0" },
            { old = "shapes.pieces", new = "shapes.parts", since = "2.0" },
        ]
        member = [
            { of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" },
            { of = "shapes.Canvas", old = "clone", new = "copy", since = "2.0" },
            { of = "shapes.Canvas", old = "marks", new = "strokes", since = "2.0" },
            { of = "shapes.Canvas", old = "empty", new = "blank", since = "2.0" },
            { of = "shapes.Canvas", old = "caption", new = "title", since = "2.0" },
            { of = "shapes.Canvas", old = "width", new = "breadth", since = "2.0" },
            { of = "shapes.Canvas", old = "extent", new = "surface", since = "2.0" },
            { of = "shapes.Mode", old = "QUICK", new = "FAST", since = "2.0" },
            { of = "shapes.Point", old = "left", new = "x", since = "2.0" },
            { of = "shapes.core.Pair", old = "left", new = "x", since = "2.0" },
        ]
        parameter = [
            { of = "shapes.render", old = "colour", new = "color", since = "2.0" },
            { of = "shapes.render", old = "scale", new = "size", since = "2.0" },
            { of = "shapes.core.grow", old = "by", new = "factor", since = "2.0" },
            { of = "shapes.core.cached", old = "n", new = "size", since = "2.0" },
            { of = "shapes.core.opened", old = "label", new = "name", since = "2.0" },
            { of = "shapes.first.pay", old = "kind", new = "cls", since = "2.0" },
            { of = "shapes.Canvas", old = "width", new = "breadth", since = "2.0" },
            { of = "shapes.Canvas.line", old = "size", new = "length", since = "2.0" },
            { of = "shapes.Canvas.flip", old = "hard", new = "firm", since = "2.0" },
            { of = "shapes.fast.Mixer.stir", old = "rate", new = "speed", since = "2.0" },
            { of = "shapes.Canvas.fill", old = "colour", new = "color", since = "2.0" },
            { of = "shapes.Canvas.blank", old = "side", new = "size", since = "2.0" },
            { of = "shapes.Point", old = "left", new = "x", since = "2.0" },
            { of = "shapes.fast.mix", old = "other", new = "second", since = "2.0" },
        ]
        value = [{ of = "shapes.render", parameter = "style", old = "dash", new = "dashed", since = "2.0" }]
        call = [
            { old = "shapes.square", parameters = "side", new = "shapes.area(side, side)", since = "2.0" },
            { of = "shapes.Canvas", old = "get_title", parameters = "", new = "self.title", since = "2.0" },
        ]
    """,
}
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


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py*") if path.suffix != ".pyc"}


def tool(folder, *arguments):
    return subprocess.run([sys.executable, "-B", "-m", *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    write(folder, {**LIBRARY, "old.py": OLD, "star.py": STAR})
    assert main(["generate", str(folder)]) == 0
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    write(tmp_path, LIBRARY)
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


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_second_run_changes_nothing_and_ended_aliases_leave_no_trace(project, capsys, newline):
    for path in project.rglob("*.py*"):
        path.write_bytes(path.read_bytes().replace(b"\n", newline))
    original = contents(project)
    assert main(["generate"]) == 0
    written = contents(project)
    assert b"\n" not in written[Path("shapes/core.py")].replace(newline, b"")
    capsys.readouterr()
    assert main(["generate"]) == 0
    assert (capsys.readouterr().out, contents(project)) == ("All generated code is up to date.\n", written)
    manifest = project / "shapes/renames.toml"
    manifest.write_text(manifest.read_text().replace(" }", ", alias = false }"))
    assert main(["generate"]) == 0
    left = contents(project)
    del left[Path("shapes/_erstwhile_renames.py")]
    assert left == original
    assert not (project / "shapes/pieces").exists()


def test_what_cannot_be_declared_is_named(project, capsys):
    manifest = project / "shapes/renames.toml"
    manifest.write_text(manifest.read_text().replace('new = "copy"', 'new = "absent"'))
    assert main(["generate"]) == 0
    assert "`shapes.Canvas.clone` is not declared for type checkers: shapes.Canvas.absent" in capsys.readouterr().err


def test_module_that_does_not_parse_stops_it(project, capsys):
    (project / "shapes/helpers.py").write_text("def (")
    before = contents(project)
    assert main(["generate"]) == 2
    assert "shapes/helpers.py" in capsys.readouterr().err
    assert contents(project) == before


def test_verify_notices_a_signature_that_has_moved_on_but_not_a_formatter(project):
    main(["generate"])
    core = project / "shapes/core.py"
    core.write_text(
        core.read_text().replace(
            '    @_deprecated("Renamed to shapes.area', '\n    @_deprecated("Renamed to shapes.area'
        )
    )
    assert main(["verify", "--no-build"]) == 0
    core.write_text(core.read_text().replace("def area(width: int", "def area(width: float"))
    assert main(["verify", "--no-build"]) == 1


@pytest.mark.parametrize("present", ["", '[tool.setuptools.package-data]\nshapes = ["*.txt"]\n'])
def test_setuptools_is_told_to_ship_the_manifest(project, present):
    settings = project / "pyproject.toml"
    settings.write_text(settings.read_text() + present)
    assert [main(["generate"]), main(["generate"])] == [0, 0]
    listed = tomllib.loads(settings.read_text())["tool"]["setuptools"]["package-data"]["shapes"]
    assert listed == ["*.txt"] * bool(present) + ["renames.toml"]

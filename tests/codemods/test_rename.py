"""`erstwhile rename`: each test renames in a small library, and then runs old and new code against it."""

import os
import subprocess
import sys
import textwrap
import tomllib

import pytest

PYPROJECT = '[project]\nname = "shapes-kit"\nversion = "2.0"\n'
MANIFEST = "shapes/renames.toml"
LIBRARY = {
    "pyproject.toml": PYPROJECT,
    "shapes/__init__.py": """
        from . import util
        from .core import Canvas, Point, calc_area, render

        __all__ = ["Canvas", "Point", "calc_area", "render", "util"]
    """,
    "shapes/core.py": '''
        from dataclasses import dataclass

        from .util import clamp


        def calc_area(w, h):
            """
            >>> calc_area(2, 3)
            6
            """
            return clamp(w) * h


        def render(shape, colour="red"):
            return f"{colour} {calc_area(*shape)}"


        class Canvas:
            def __init__(self, size=1):
                self.size = size

            def draw_line(self, width=1):
                return width * self.size

            def frame(self):
                return 4 * self.draw_line(width=1)


        class Thick(Canvas):
            def draw_line(self, width=1):
                return 2 * super().draw_line(width=width)


        @dataclass
        class Point:
            ex: int = 0

            def doubled(self):
                return Point(ex=2 * self.ex)
    ''',
    "shapes/util.py": "def clamp(n):\n    return max(n, 0)\n",
    "tests/test_it.py": """
        import shapes
        from shapes import calc_area
        from shapes.util import clamp

        assert calc_area(1, 2) == shapes.calc_area(2, 1) == clamp(2)
        assert shapes.render((1, 1), colour="blue") == "blue 1"
        assert shapes.Canvas(size=2).draw_line(width=3) == 6
        assert shapes.core.Thick().frame() == 8
        assert shapes.Point(ex=1).doubled().ex == 2
    """,
}


@pytest.fixture
def library(project):
    return project.write(LIBRARY)


def rename(project, old, new, *flags, code=0, since="2.0"):
    result = project.run("rename", old, new, "--since", since, "--output-format", "concise", *flags)
    assert result.code == code, result.out + result.err
    return result


def run(project, code):
    """The old names that running `code` was warned of. Any other warning is an error."""
    flags = ["-B", "-W", "error", "-W", "always::DeprecationWarning", "-c", textwrap.dedent(code)]
    done = subprocess.run([sys.executable, *flags], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [line for line in done.stderr.splitlines() if "OldNameWarning" in line]


def entries(project):
    table = tomllib.loads(project.read(MANIFEST))
    return [
        (kind, entry.get("of", ""), entry["old"], entry["new"])
        for kind, found in table.items()
        if isinstance(found, list)
        for entry in found
    ]


def refused(project, old, new, *flags, since="2.0"):
    before = project.snapshot()
    result = rename(project, old, new, *flags, code=2, since=since)
    assert project.snapshot() == before
    return result.err


@pytest.mark.parametrize(
    ("old", "new", "recorded"),
    [
        ("shapes.calc_area", "shapes.area", [("name", "", "shapes.calc_area", "shapes.area")]),
        ("shapes.core.calc_area", "area", [("name", "", "shapes.core.calc_area", "shapes.core.area")]),
        ("shapes.core.calc_area", "shapes.area", [("name", "", "shapes.calc_area", "shapes.area")]),
        ("shapes.Canvas", "Board", [("name", "", "shapes.Canvas", "shapes.Board")]),
        ("shapes.util", "helpers", [("module", "", "shapes.util", "shapes.helpers")]),
        ("shapes.Canvas.draw_line", "line", [("member", "shapes.Canvas", "draw_line", "line")]),
        ("shapes.render.colour", "color", [("parameter", "shapes.render", "colour", "color")]),
        ("shapes.Canvas(size)", "scale", [("parameter", "shapes.Canvas", "size", "scale")]),
        ("shapes.Canvas.__init__.size", "scale", [("parameter", "shapes.Canvas", "size", "scale")]),
        (
            "shapes.Canvas.draw_line(width)",
            "shapes.Canvas.draw_line(weight)",
            [("parameter", "shapes.Canvas.draw_line", "width", "weight")],
        ),
        ("shapes.Point.ex", "x", [("member", "shapes.Point", "ex", "x"), ("parameter", "shapes.Point", "ex", "x")]),
    ],
)
def test_old_code_warns_and_the_project_is_clean(library, old, new, recorded):
    old_test = library.read("tests/test_it.py")
    rename(library, old, new)
    assert entries(library) == recorded
    assert run(library, old_test)
    doctests = "import doctest; assert doctest.testmod(shapes.core) == (0, 1)\nfrom shapes import *"
    assert run(library, library.read("tests/test_it.py") + doctests) == []
    assert library.run("verify", "--no-build").code == 0


def test_a_name_changes_everywhere_and_nothing_else_does(library):
    library.write({"README.md": "Use `calc_area`:\n\n    >>> from shapes import calc_area\n    >>> calc_area(1, 1)\n"})
    before = library.snapshot()
    result = rename(library, "shapes.calc_area", "area", "--removed", "4.0", "--reason", "Shorter.")
    expected = {name: data.replace(b"calc_area", b"area") for name, data in before.items()}
    expected["README.md"] = expected["README.md"].replace(b"`area`", b"`calc_area`")
    expected["shapes/__init__.py"] += b"\n\nimport erstwhile  # isort: skip  # noqa: E402, RUF100\n\n"
    expected["shapes/__init__.py"] += b"erstwhile.install(__name__)\n"
    expected[MANIFEST] = (
        b'format = 1\npackage = "shapes-kit"\n\n[[name]]\nold = "shapes.calc_area"\nnew = "shapes.area"\n'
        b'since = "2.0"\nremoved = "4.0"\nreason = "Shorter."\n'
    )
    assert library.snapshot() == expected
    assert "README.md:1" in result.err


@pytest.mark.parametrize(
    ("core", "top", "check"),
    [
        ("old = 1\nold += 1\ndef f():\n    global old\n    old += 1\n", "from .core import *", "lib.new == 2"),
        ("__all__ = ['old']\ndef old(): ...\n", "from .core import *\n__all__ = ['old']", "lib.__all__ == ['new']"),
        ("def impl(): ...\n", "from .core import impl as old\nx = old", "lib.x is lib.new is lib.core.impl"),
        ("", "from os.path import join as old", "lib.new.__name__ == 'join'"),
        ("import sys\nif sys.argv:\n    old = 1\nelse:\n    old = 2\n", "from .core import old as old", "lib.new == 1"),
        (
            "from collections import namedtuple\nold = namedtuple('old', 'a')\n",
            "from .core import old",
            "lib.new.__name__ == 'new'",
        ),
        (
            "class old:\n    def me(self) -> 'old': ...\ndef f(old):\n    return old\n",
            "from .core import old, f",
            "lib.f(old=1) and lib.new.me.__annotations__['return'] == 'new'",
        ),
    ],
)
def test_ways_to_define_a_name(project, core, top, check):
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": top, "lib/core.py": core})
    rename(project, "lib.old", "new")
    assert len(run(project, f"import lib\nassert {check}\nassert lib.old is lib.new")) == 1


def test_a_name_from_another_library_is_imported_under_the_new_one(project):
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": "from math import floor\nx = floor(1.5)\n"})
    rename(project, "lib.floor", "down")
    assert project.read("lib/__init__.py").startswith("from math import floor as down\nx = down(1.5)\n")


def test_stubs_follow(library):
    stub = """
        def calc_area(w: int, h: int) -> int: ...
        def render(shape: object, colour: str = ...) -> str: ...
        class Canvas:
            def draw_line(self, width: int = ...) -> int: ...
        class Thick(Canvas):
            def draw_line(self, width: int = ...) -> int: ...
    """
    library.write({"shapes/core.pyi": stub, "shapes/util.pyi": "def clamp(n: int) -> int: ...\n"})
    expected = library.read("shapes/core.pyi")
    for old, new in [("calc_area", "area"), ("render.colour", "color"), ("Canvas.draw_line", "line"), ("util", "aid")]:
        rename(library, f"shapes.{old}", new)
        expected = expected.replace(old.rpartition(".")[2], new)
    assert library.read("shapes/core.pyi") == expected
    assert sorted(path.name for path in library.root.glob("shapes/[au]*")) == ["aid.py", "aid.pyi"]


def test_properties_slots_and_enum_members(project):
    source = """
        import enum

        class Box:
            __slots__ = ("wide", "_high")

            def __init__(self):
                self.wide = self.high = 1

            @property
            def high(self):
                return self._high

            @high.setter
            def high(self, value):
                self._high = value

        class Tone(enum.Enum):
            GREY = 1

        DEFAULT = Tone.GREY
    """
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": source})
    for old, new in [("Box.wide", "width"), ("Box.high", "height"), ("Tone.GREY", "GRAY")]:
        rename(project, f"lib.{old}", new)
    assert run(project, "import lib; b = lib.Box(); assert b.width == b.height == lib.Tone.GRAY.value") == []
    assert len(run(project, "import lib; b = lib.Box(); assert b.wide == b.high == lib.Tone.GREY.value")) == 3


def test_an_inherited_member_is_renamed_where_it_is_defined(library):
    rename(library, "shapes.core.Thick.frame", "border")
    assert entries(library) == [("member", "shapes.Canvas", "frame", "border")]


def test_an_unproved_use_is_reported_and_keeps_working(library):
    library.write({"shapes/extra.py": "def use(thing):\n    return thing.draw_line()\n"})
    result = rename(library, "shapes.Canvas.draw_line", "line", code=1)
    assert result.out.startswith("shapes/extra.py:2:18: ERS102")
    assert "draw_line" not in library.read("shapes/core.py")
    assert len(run(library, "import shapes.extra; assert shapes.extra.use(shapes.core.Thick()) == 2")) == 1


def test_unsafe_fixes_take_unknown_receivers(library):
    library.write({"shapes/extra.py": "def use(thing):\n    return thing.draw_line()\n"})
    rename(library, "shapes.Canvas.draw_line", "line", "--unsafe-fixes")
    assert "thing.line()" in library.read("shapes/extra.py")


def test_a_lookalike_stays_and_makes_the_entry_ambiguous(library):
    lookalike = "class Pen:\n    def draw_line(self): ...\n\nPen().draw_line()\n"
    library.write({"shapes/pen.py": lookalike})
    assert "shapes/pen.py:2" in rename(library, "shapes.Canvas.draw_line", "line").err
    assert library.read("shapes/pen.py") == lookalike
    assert "ambiguous = true" in library.read(MANIFEST)


def test_a_string_that_may_name_it_is_reported(library):
    library.write({"shapes/util.py": "def clamp(n):\n    return n\n\ndef pick():\n    return globals()['clamp']\n"})
    assert rename(library, "shapes.util.clamp", "limit", code=1).out.startswith("shapes/util.py:5:23: ERS203")


def test_generated_code_that_calls_a_method_is_reported(library):
    library.write({"shapes/script.py": '"""See canvas.draw_line()."""\nSTEP = "canvas.draw_line(1)"\n'})
    result = rename(library, "shapes.Canvas.draw_line", "line", code=1)
    assert [line.split(": ")[1] for line in result.err.splitlines() if "warning" in line] == ["shapes/script.py:2"]


def test_lazy_loading_is_rewritten_or_reported(project):
    top = """
        from importlib import import_module

        def __getattr__(name):
            return getattr(import_module({"thing": ".parts"}[name], __name__), name)

        def parts_now():
            return import_module(".parts", __package__)
    """
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": top, "lib/parts.py": "thing = 1\n"})
    assert rename(project, "lib.parts.thing", "item", code=1).out.startswith("lib/__init__.py:4:36: ERS203")
    assert rename(project, "lib.parts", "pieces", code=1).out.startswith("lib/__init__.py:4:46: ERS204")
    assert 'import_module(".pieces", __package__)' in project.read("lib/__init__.py")


@pytest.mark.parametrize(
    ("head", "copy"), [("@dataclass\nclass Point:", "replace(self, "), ("class Point(NamedTuple):", "self._replace(")]
)
def test_a_field_changes_where_a_record_is_copied(project, head, copy):
    imports = "from dataclasses import dataclass, replace\nfrom typing import NamedTuple\n"
    source = f"{imports}{head}\n    ex: int\n    def moved(self):\n        return {copy}ex=2)\n"
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": source})
    rename(project, "lib.Point(ex)", "x")
    assert run(project, "import lib; assert lib.Point(x=1).moved().x == 2") == []


def test_a_package_in_a_namespace(project):
    files = {"src/ns/lib/__init__.py": "from .a import old\n", "src/ns/lib/a.py": "def old(): ...\n"}
    rename(project.write({"pyproject.toml": PYPROJECT, **files}), "ns.lib.old", "new")
    assert all(project.read(name).startswith(text.replace("old", "new")) for name, text in files.items())


def test_what_another_library_declares_is_refused(project):
    source = "import threading\nclass Table(dict):\n    def get(self): ...\n"
    source += "class Job(threading.Thread):\n    def run(self): ...\n"
    project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": source})
    assert "belongs to `dict`" in refused(project, "lib.Table.get", "fetch")
    assert "belongs to `threading.Thread`" in refused(project, "lib.Job.run", "work")


def test_excluded_tests_stay_on_the_old_name(library):
    override = "import shapes\nclass Mine(shapes.Canvas):\n    def draw_line(self, width): return 5\n"
    library.write({"tests/test_mine.py": override})
    rename(library, "shapes.Canvas.draw_line", "line", "--exclude", "tests", "--exclude", "core.py")
    assert library.read("tests/test_mine.py") == override
    assert run(library, override + "assert Mine().frame() == 20")


def test_a_copy_in_the_environment_is_not_taken_for_the_library(environment, library):
    environment.install({name: text for name, text in LIBRARY.items() if name.startswith("shapes/")}, "shapes-kit")
    rename(library, "shapes.Canvas.draw_line", "line")
    assert not any(b"draw_line" in data for name, data in library.snapshot().items() if name != MANIFEST)


def test_a_src_layout_from_a_folder_inside_it(project):
    project.write({name.replace("shapes/", "src/shapes/"): text for name, text in LIBRARY.items()})
    assert project.run("rename", "shapes.calc_area", "area", "--since", "2.0", cwd="tests").code == 0
    assert "calc_area" not in project.read("tests/test_it.py") + project.read("src/shapes/core.py")


NESTED = {
    "pyproject.toml": PYPROJECT,
    "lib/__init__.py": "from .old.a import A\nfrom .one import ONE\nSAME = old.a.A\n",
    "lib/base.py": "BASE = 1\n",
    "lib/one.py": "from . import base\nfrom .base import BASE\nONE = BASE + base.BASE\n",
    "lib/old/__init__.py": "from .. import base\nfrom . import a\n",
    "lib/old/a.py": "from ..base import BASE\nfrom .b import B\nfrom ..old import b\nA = BASE + B + b.B\n",
    "lib/old/b.py": "B = 2\n",
    "lib/old/data.txt": "data\n",
    "lib/sub/__init__.py": "",
    "lib/sub/user.py": "import lib.old.b\nfrom ..old.a import A\nfrom .. import old, one\nX = old.b.B + lib.old.b.B\n",
}


@pytest.mark.parametrize(("old", "new"), [("old", "new"), ("one", "sub.one"), ("old.a", "top"), ("old.b", "sub.c")])
def test_a_module_moves_with_its_relative_imports(project, old, new):
    project.write(NESTED)
    if old == "old.a":
        project.write({"lib/__init__.py": "from .old.a import A\nfrom .one import ONE\n"})
    rename(project, f"lib.{old}", f"lib.{new}")
    assert run(project, "import lib.sub.user as u, lib; assert (lib.A, lib.ONE, u.X) == (5, 2, 4)") == []
    assert len(run(project, f"import lib.{old} as a, lib.{new} as b; assert a is b")) == 1


def test_a_package_moves_to_another_with_its_data_and_modes(project):
    project.write({**NESTED, "lib/__init__.py": "from .old.a import A\n"})
    (project.root / "lib/old/a.py").chmod(0o755)
    rename(project, "lib.old", "lib.sub.new")
    assert project.read("lib/sub/new/a.py").startswith("from ...base import BASE\nfrom .b import B\n")
    assert project.read("lib/sub/new/data.txt") == "data\n"
    assert os.access(project.root / "lib/sub/new/a.py", os.X_OK)
    assert not (project.root / "lib/old").exists()
    assert run(project, "import lib.sub.user as u; assert (u.A, u.X) == (5, 4)") == []


def test_what_a_move_may_break_is_reported(project):
    packaging = PYPROJECT + '[project.scripts]\none = "lib.one:main"\n'
    project.write({**NESTED, "pyproject.toml": packaging, "lib/one.py": "ONE = __file__\n"})
    result = rename(project, "lib.one", "lib.sub.one", code=1)
    assert "pyproject.toml:5" in result.err
    assert "lib/sub/one.py:1" in result.err


@pytest.mark.parametrize("new", ["lib.new", "lib.sub.new"])
@pytest.mark.usefixtures("needs_git")
def test_the_diff_is_what_would_be_written(make_project, new):
    files = {**NESTED, "lib/__init__.py": "from .old.a import A\n"}
    shown, written = make_project(files), make_project(files)
    before = shown.snapshot()
    patch = rename(shown, "lib.old", new, "--diff", code=1).out
    assert shown.snapshot() == before
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=shown.root, check=True)
    rename(written, "lib.old", new)
    assert shown.snapshot() == written.snapshot()


def test_a_file_that_cannot_be_written_takes_the_move_back(library):
    (library.root / "tests/test_it.py").chmod(0o444)
    assert "read-only" in refused(library, "shapes.util", "helpers")


def test_earlier_entries_stay_true_through_a_series_of_renames(library):
    old_test = library.read("tests/test_it.py").replace("shapes.core.Thick", "Thick")
    series = [
        ("shapes.Canvas.draw_line.width", "weight"),
        ("shapes.Canvas.draw_line", "line"),
        ("shapes.core.Canvas", "Board"),
        ("shapes.core.Board.line", "stroke"),
        ("shapes.core.render(colour)", "color"),
        ("shapes.core.calc_area", "area"),
        ("shapes.core", "engine"),
        ("shapes.area", "size_of"),
    ]
    for number, (old, new) in enumerate(series):
        rename(library, old, new, since=f"1.{number}")
    assert {entry[1] for entry in entries(library)} == {
        "",
        "shapes.Board",
        "shapes.Board.stroke",
        "shapes.engine.render",
    }
    assert library.read("shapes/__init__.py").count("erstwhile.install") == 1
    assert library.run("verify", "--no-build").code == 0
    old_test = "from shapes.core import Thick, calc_area\n" + old_test
    assert run(library, old_test)
    library.write({"tests/test_it.py": old_test})
    assert library.run("migrate").code == 0
    assert run(library, library.read("tests/test_it.py")) == []


HAND_WRITTEN = """\
# Our renames.
format = 1
package = "shapes-kit"

[[member]]  # first
of = 'shapes.core:Canvas'   # today's name
old = "rule"
new = "draw_line"
since = "1.0"
reason = '''
[[not a table]]
'''

[[name]]
old = "shapes.surface"
new = "shapes.calc_area"
since = "1.0"

# Second.
[[member]]
of = "shapes.Canvas"
old = "box"
new = "frame"
since = "1.1"
# The end."""


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_the_manifest_keeps_its_comments_order_and_line_ends(library, ending, encoding):
    library.write({MANIFEST: HAND_WRITTEN.replace("\n", ending).encode(encoding)})
    rename(library, "shapes.Canvas", "Board")
    added = '\n\n[[name]]\nold = "shapes.Canvas"\nnew = "shapes.Board"\nsince = "2.0"\n'
    expected = HAND_WRITTEN.replace("Canvas", "Board") + added
    assert library.snapshot()[MANIFEST] == expected.replace("\n", ending).encode(encoding)


def test_a_manifest_of_inline_tables(library):
    inline = 'name = [\n  { old = "shapes.a", new = "shapes.render", since = "1" },  # kept\n]\n'
    library.write({MANIFEST: f'format = 1\npackage = "shapes-kit"\n{inline}'})
    rename(library, "shapes.calc_area", "area")
    assert [entry[2] for entry in entries(library)] == ["shapes.a", "shapes.calc_area"]
    assert "# kept" in library.read(MANIFEST)


def test_a_vendored_copy_is_used_and_counts(library):
    assert library.run("vendor").code == 0
    rename(library, "shapes.calc_area", "area")
    rename(library, "shapes.render", "draw")
    assert library.read("shapes/__init__.py").count("install(") == 1
    assert run(library, "import shapes, sys; shapes.render; assert 'erstwhile' not in sys.modules")


def test_windows_line_ends_stay(library):
    top = library.snapshot()["shapes/__init__.py"].replace(b"\n", b"\r\n")
    library.write({"shapes/__init__.py": top})
    rename(library, "shapes.calc_area", "area")
    assert "\n" not in library.read("shapes/__init__.py").replace("\r\n", "")


@pytest.mark.parametrize(
    ("old", "new", "extra", "cause"),
    [
        ("shapes.calc_area", "render", {}, "`shapes.render` exists already"),
        ("shapes.calc_area", "core", {}, "`shapes.core` exists already"),
        ("shapes.calc_area", "clamp", {}, "`shapes.core.clamp` exists already"),
        ("shapes.calc_area", "shape", {}, "shapes/core.py:6: `shape` means something else"),
        ("shapes.util.clamp", "max", {}, "shapes/util.py:1: `max` means something else"),
        ("shapes.util.clamp", "min", {"shapes/a.py": "from .util import *\nmin(1, 2)\n"}, "its star import would hide"),
        (
            "shapes.calc_area",
            "area",
            {"shapes/a.py": "from .core import calc_area\narea = 1\n", "b.py": "from shapes.a import calc_area\n"},
            "shapes/a.py:1",
        ),
        ("shapes.util", "core", {}, "`shapes.core` exists already"),
        ("shapes.util", "render", {}, "`shapes.render` exists already"),
        ("shapes.Canvas.draw_line", "frame", {}, "`shapes.Canvas.frame` exists already"),
        ("shapes.Canvas.draw_line", "size", {}, "`shapes.Canvas.size` exists already"),
        (
            "shapes.Canvas.draw_line",
            "line",
            {"a.py": "import shapes\nclass Mine(shapes.Canvas):\n    def line(self, width=1): ...\n"},
            "a.py:3: `Mine` has its own `line`",
        ),
        (
            "shapes.Canvas.frame",
            "border",
            {"shapes/a.py": "import pickle\nX = pickle.loads(b'').frame()\n"},
            "this runs on import",
        ),
        (
            "shapes.a.Pen.draw",
            "line",
            {"shapes/a.py": "from typing import Protocol\nclass Pen(Protocol):\n    def draw(self): ...\n"},
            "is a Protocol",
        ),
        ("shapes.render.colour", "shape", {}, "has a parameter `shape` already"),
        ("shapes.render.colour", "calc_area", {}, "already uses the name `calc_area`"),
        ("shapes.util.f.a", "b", {"shapes/util.py": "def f(a):\n    return locals()\n"}, "read its variables by name"),
        ("shapes.calc_area", "area", {"shapes/a.py": "from .core import calc_area\ndef (\n"}, "shapes/a.py:2"),
    ],
)
def test_a_clash_refuses_the_whole_rename(library, old, new, extra, cause):
    assert cause in refused(library.write(extra), old, new)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("shapes.calc_aera", "area", "`shapes` has no `calc_aera`; did you mean `calc_area`?"),
        ("shapes.nowhere.f", "g", "`shapes` has no `nowhere`"),
        ("shapes.render(color)", "hue", "has no parameter `color`; did you mean `colour`?"),
        ("calc_area", "area", "starts with `shapes`"),
        ("shapes", "forms", "top-level package"),
        ("shapes.calc_area", "class", "keyword"),
        ("shapes.calc_area", "an area", "not a name"),
        ("shapes.calc_area", "", "not a name"),
        ("shapes.calc_area", "calc_area", "already has that name"),
        ("shapes.calc_area", "shapes.util.area", "move it by hand"),
        ("shapes.util", "shapes.missing.util", "create it first"),
        ("shapes.util", "shapes.util.inner", "into itself"),
        ("shapes.Canvas.frame", "shapes.Point.frame", "cannot move"),
        ("shapes.Canvas.__init__", "setup", "meaning of its own"),
        ("shapes.core.Thick.draw_line", "line", "overrides `shapes.core.Canvas.draw_line`"),
        ("shapes.core.Thick.draw_line.width", "w", "overrides `shapes.core.Canvas.draw_line`"),
    ],
)
def test_bad_names(library, old, new, cause):
    assert cause in refused(library, old, new)


def test_bad_versions_cycles_and_manifests(library):
    assert "--since must be a version" in refused(library, "shapes.calc_area", "area", since="soon")
    assert "later than --since" in refused(library, "shapes.calc_area", "area", "--removed", "1.0")
    rename(library, "shapes.calc_area", "area")
    assert "cycle" in refused(library, "shapes.core.area", "calc_area")
    assert "has been an old name since 2.0" in refused(library, "shapes.render", "calc_area")
    assert "was renamed in 2.0, to `shapes.area`" in refused(library, "shapes.calc_area", "size")
    library.write({MANIFEST: "format = \n"})
    assert "not valid TOML" in refused(library, "shapes.render", "draw")


def test_a_broken_file_outside_the_library_is_reported(library):
    library.write({"tests/broken.py": "from shapes import calc_area\nprint 'old'\n"})
    assert "tests/broken.py:2" in rename(library, "shapes.calc_area", "area", code=1).out

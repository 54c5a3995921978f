"""`erstwhile rename`: each test renames in a small library, and then runs old and new code against it."""

import pytest

from .renaming import LIBRARY, MANIFEST, PYPROJECT, entries, refused, rename, run


@pytest.fixture
def library(project):
    return project.write(LIBRARY)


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


def test_windows_line_ends_stay(library):
    top = library.snapshot()["shapes/__init__.py"].replace(b"\n", b"\r\n")
    library.write({"shapes/__init__.py": top})
    rename(library, "shapes.calc_area", "area")
    assert "\n" not in library.read("shapes/__init__.py").replace("\r\n", "")

"""`erstwhile rename` on clashes, bad arguments and broken files."""

import pytest

from .renaming import LIBRARY, MANIFEST, refused, rename


@pytest.fixture
def library(project):
    return project.write(LIBRARY)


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

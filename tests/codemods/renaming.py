"""A small library, and the means to rename in it and to run code against it."""

import subprocess
import sys
import textwrap
import tomllib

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

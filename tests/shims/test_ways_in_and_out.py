"""`category`, `alias = "manual"`, and the errors after `alias = false`."""

import sys

import pytest

SOURCE = """
import enum
def area(width=1): return width
class Canvas:
    def line(self): ...
class Mode(enum.Enum):
    FAST = 1
"""
ENDED = {"alias": False, "removed": "3.0"}


def test_category_decides_what_users_see_by_default(library, write, python):
    library(
        SOURCE,
        ("name", "lib.size", "lib.area"),
        ("name", "lib.extent", "lib.area", {"category": "DeprecationWarning"}),
        ("member", "draw", "line", {"of": "lib.Canvas"}),
        ("parameter", "w", "width", {"of": "lib.area"}),
        header='category = "FutureWarning"\n',
    )
    write({"dependency.py": "import lib\nlib.size\nlib.extent\nlib.Canvas().draw\nlib.area(w=1)"})
    shown = [line.split(":")[1:3] for line in python("-c", "import dependency").stderr.splitlines()[::2]]
    assert shown == [[line, " FutureWarning"] for line in "245"]


def test_manual_alias_gets_no_shim(library, run):
    library(SOURCE + "size = area", *(("name", f"lib.{old}", "lib.area", {"alias": "manual"}) for old in ("size", "x")))
    assert run("assert lib.size is lib.area and not hasattr(lib, 'x')") == []


@pytest.mark.parametrize(
    ("code", "error", "new"),
    [
        ("lib.arena", "AttributeError", "lib.area"),
        ("from lib import arena", "ImportError", "lib.area"),
        ("lib.oldest", "AttributeError", "lib.area"),
        ("lib.UNIT", "AttributeError", "lib.area(1)"),
        ("lib.Canvas().lines", "AttributeError", "lib.Canvas.line"),
        ("lib.Canvas.lines", "AttributeError", "lib.Canvas.line"),
        ("import lib.util", "ModuleNotFoundError", "lib.helpers"),
        ("from lib import util", "ImportError", "lib.helpers"),
        ("from lib.compat import text", "ModuleNotFoundError", "lib.area"),
    ],
)
def test_error_for_an_ended_alias_gives_the_new_name(library, python, code, error, new):
    library(
        SOURCE,
        ("name", "lib.arena", "lib.area", ENDED),
        ("name", "lib.oldest", "lib.arena", ENDED),
        ("name", "lib.compat.text", "lib.area", ENDED),
        ("call", "lib.UNIT", "lib.area(1)", ENDED),
        ("member", "lines", "line", {"of": "lib.Canvas", **ENDED}),
        ("module", "lib.util", "lib.helpers", ENDED),
        files={"lib/helpers.py": ""},
    )
    shown = python("-c", f"import lib; {code}").stderr
    last = shown.splitlines()[-1]
    assert last.startswith(error) and last.endswith(f" {new} in lib 2.0.")
    assert code.startswith("lib.Canvas") or sys.version_info < (3, 11) or shown.count("File") == 1


def test_ended_names_are_absent(library, run):
    library(
        SOURCE,
        ("name", "lib.arena", "lib.area", ENDED),
        ("member", "lines", "line", {"of": "lib.Canvas", **ENDED}),
        ("module", "lib.util", "lib.helpers", ENDED),
    )
    assert run("""
        assert not (hasattr(lib, "arena") or hasattr(lib.Canvas, "lines") or importlib.util.find_spec("lib.util"))
        canvas = lib.Canvas(); assert "lines" not in dir(canvas)
        canvas.lines = 1; assert vars(canvas) == {"lines": 1} and canvas.lines == 1 and "lines" in dir(canvas)
    """) == []  # fmt: skip

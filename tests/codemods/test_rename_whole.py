"""`erstwhile rename` does the whole rename, documentation and declarations included, or refuses."""

import subprocess
import sys

import pytest

PYPROJECT = '[project]\nname = "lib"\nversion = "2.0"\nrequires-python = ">=3.11"\n'
MODEL = """
    from typing import dataclass_transform
    @dataclass_transform()
    class Model: ...
    class Meta(type):
        def __new__(cls, name, bases, members): return super().__new__(cls, name, bases, members)
    class Column:
        def __set_name__(self, owner, name): self.name = name
    def checks(field): return lambda function: function
"""
VISITOR = "class Leaf: ...\nclass Printer:\n def visit_Leaf(self): ...\n def visit(self, node):\n  "
REFUSED = {
    "auto()": ("import enum\nclass A(enum.StrEnum):\n old = enum.auto()", "A.old", "write the value out"),
    "a generated value": (
        "import enum\nclass B(enum.Enum):\n def _generate_next_value_(name, *_): return name\n"
        "class A(B):\n old = enum.auto()",
        "A.old",
        "write the value out",
    ),
    "a model": ("from .base import Model\nclass A(Model):\n old: int = 1", "A.old", "`Model` reads its fields"),
    "a metaclass": ("from .base import Meta\nclass A(metaclass=Meta):\n old: int", "A.old", "`Meta` builds"),
    "a descriptor": ("from .base import Column\nclass A:\n old = Column()", "A.old", "`Column` is told its name"),
    "an unread base": ("from pydantic import BaseModel\nclass A(BaseModel):\n old: int", "A.old", "--python"),
    "pydantic's dataclass": (
        "from pydantic.dataclasses import dataclass\n@dataclass\nclass A:\n old: int",
        "A.old",
        "field of a model",
    ),
    "a decorator": (
        "from .base import checks\nclass A:\n old = 1\n @checks('old')\n def f(self): ...",
        "A.old",
        "a decorator names",
    ),
    "only for checkers": ("import typing\nif typing.TYPE_CHECKING:\n class old: ...", "old", "only for type checkers"),
    "only a stub": ("from ._fast import old as old", "old", "_fast.pyi: `lib._fast` is compiled"),
    "a compiled twin": (
        "try: from ._fast import old\nexcept ImportError: from ._slow import old",
        "old",
        "`lib._fast` is compiled",
    ),
    "a compiled module": ("", "_fast", "is compiled"),
    "dispatch": (VISITOR + "return getattr(self, f'visit_{type(node).__name__}')", "Leaf", "finds `visit_Leaf`"),
    "dispatch in two steps": (
        VISITOR + "name = node.__class__.__name__\n  return getattr(self, 'visit_%s' % name)",
        "Leaf",
        "finds `visit_Leaf`",
    ),
    "a table of names": (
        "from .base import Column\nT = {'Column': 1}\ndef f(x): return T[type(x).__name__]",
        "Column",
        "finds `Column`",
    ),
    "a function that reads its caller": (
        "import sys\ndef caller(): return sys._getframe(2)\ndef f(old): return caller()",
        "f(old)",
        "looks at the caller's frame",
    ),
    "the method that is dispatched to": (
        VISITOR + "return getattr(self, 'visit_' + node.kind)",
        "Printer.visit_Leaf",
        "built from `visit_`",
    ),
}
ALLOWED = {
    "a number from auto()": ("import enum\nclass A(enum.Enum):\n old = enum.auto()", "A.old"),
    "a model's method": ("from .base import Model\nclass A(Model):\n def old(self): ...", "A.old"),
    "a name in a repr": ("class Leaf:\n def __repr__(self): return f'<{type(self).__name__}>'", "Leaf"),
    "an abstract class": ("import abc\nclass A(metaclass=abc.ABCMeta):\n old: int = 1", "A.old"),
}


@pytest.fixture
def library(project):
    def write(top, **files):
        others = {"lib/base.py": MODEL, "lib/_fast.pyi": "def old(): ...\n", "lib/_slow.py": "def old(): ...\n"}
        return project.write({"pyproject.toml": PYPROJECT, "lib/__init__.py": top + "\n", **others, **files})

    return write


def rename(project, old, new, *flags):
    return project.run("rename", f"lib.{old}", new, "--since", "2.0", *flags)


def python(project, code):
    done = subprocess.run([sys.executable, "-BWalways", "-c", code], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize(("top", "old", "cause"), REFUSED.values(), ids=list(REFUSED))
def test_refused_with_nothing_changed(library, top, old, cause):
    project = library(top)
    before = project.snapshot()
    result = rename(project, old, "new")
    assert (result.code, project.snapshot()) == (2, before)
    assert cause in result.err


@pytest.mark.parametrize(("top", "old"), ALLOWED.values(), ids=list(ALLOWED))
def test_lookalike_is_renamed(library, top, old):
    result = rename(library(top), old, "new")
    assert result.code == 0, result.err


DOCS = """\
See :func:`lib.{0}`, :func:`~lib.{0}`, `it <lib.{0}>` and [it][lib.{0}], but not `other.calc_area`.

.. autofunction:: lib.{0}
.. currentmodule:: lib
.. autofunction:: {0}

::: lib.{0}

```{{autofunction}} lib.{0}
```
Then call calc_area.
"""


def test_documentation_is_carried_along(library):
    top = '"""Has `lib.{0}`."""\ndef {0}(): return "`lib.calc_area`"'
    files = {"docs/api.md": DOCS.format("calc_area"), "CHANGELOG.md": "Added `lib.calc_area`.\n"}
    project = library(top.format("calc_area"), **files)
    result = rename(project, "calc_area", "area")
    assert project.read("docs/api.md") == DOCS.format("area")
    assert project.read("lib/__init__.py").startswith(top.format("area"))
    assert project.read("CHANGELOG.md") == files["CHANGELOG.md"]
    assert "left as it is: CHANGELOG.md:1, docs/api.md:1, docs/api.md:11\n" in result.err


def test_title_keeps_its_underline(library):
    project = library("def f(): ...", **{"api.rst": "`lib.f`\n-------\n"})
    rename(project, "f", "fit")
    assert project.read("api.rst") == "`lib.fit`\n---------\n"


def test_parameter_is_renamed_in_its_own_docstring(library):
    top = 'def f({0}):\n    """Uses *{0}*.\n\n    :param {0}: a fmt\n    {0}: so\n    """\ndef g(fmt):\n    """*fmt*"""'
    project = library(top.format("fmt"), **{"README.md": "```python\nlib.f(fmt=1)\n```\n"})
    result = rename(project, "f(fmt)", "style")
    assert project.read("lib/__init__.py").startswith(top.format("style"))
    assert "README.md:2" in result.err


def test_own_doctest_gets_the_new_name(library):
    pens = 'class {0}:\n    """\n    >>> from lib import {0}\n    >>> {0}() and 1\n    1\n    """\n'
    project = library("from .pens import Biro as Biro", **{"lib/pens.py": pens.format("Biro")})
    assert rename(project, "Biro", "Pen").code == 0
    assert project.read("lib/pens.py") == pens.format("Pen")


TYPED = {
    "lib/py.typed": "",
    "lib/parts/__init__.py": "def grow(size: int) -> int:\n    return size\n",
    "lib/parts/gears.py": "TEETH = 3\n",
}
STEPS = [("parts.grow(size)", "amount"), ("parts.grow", "enlarge"), ("parts", "pieces"), ("pieces.enlarge", "scale")]


def test_typed_library_stays_declared_through_every_rename(library):
    project = library("from . import parts as parts", **TYPED)
    for step in STEPS:
        assert rename(project, *step).code == 0
        assert project.run("verify", "--no-build").code == 0
        assert project.run("generate").out.count("lib/") == 0
    assert "def grow(" in project.read("lib/pieces/__init__.py")
    assert "from lib.pieces.gears import *" in project.read("lib/parts/gears.pyi")
    assert python(project, "import lib.parts.gears; assert lib.parts.grow(size=2) == 2").count("OldNameWarning") == 3


def test_patch_of_a_typed_rename_is_what_would_be_written(library, make_project, needs_git):
    project = library("from . import parts as parts", **TYPED)
    twin = make_project(project.snapshot())
    patch = rename(twin, "parts", "pieces", "--diff").out
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=twin.root, check=True)
    assert rename(project, "parts", "pieces").code == 0
    assert twin.snapshot() == project.snapshot()


@pytest.mark.parametrize("moment", ["renaming.applying.write", "renaming.applying.delete"])
def test_rename_that_was_killed_is_taken_back_or_stands(library, make_project, moment):
    project = library("from . import parts as parts", **TYPED)
    whole = make_project(project.snapshot())
    rename(whole, "parts", "pieces")
    killed = (
        "import os, sys; from unittest import mock; from erstwhile_codemods._cli.main import main\n"
        f"mock.patch('erstwhile_codemods._author.{moment}', lambda *_: os._exit(9)).start(); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", killed, "rename", "lib.parts", "pieces", "--since", "2.0"]
    assert subprocess.run(command, cwd=project.root).returncode == 9
    assert (project.root / "lib/pieces").exists()
    rename(project, "parts", "pieces")
    assert project.snapshot() == whole.snapshot()


BY_HAND = '''"""The core."""

import os


def calc_area(width: int, /, height: int = 1, *, unit: str = os.sep) -> int:
    return width * height


class Canvas:
    def __init__(self):
        self.size = 1

    async def draw(self, *lines):
        return len(lines)
'''


def test_no_shim_keeps_old_names_by_hand(library):
    top = 'from .core import Canvas, calc_area\n\n__all__ = ["Canvas", "calc_area"]'
    project = library(top, **{"lib/core.py": BY_HAND})
    for step in [("calc_area", "area"), ("Canvas.draw", "paint"), ("Canvas.size", "scale"), ("Canvas", "Board")]:
        result = rename(project, *step, "--no-shim")
        assert result.code == 0, result.out + result.err
    assert project.read("lib/renames.toml").count('alias = "manual"') == 4
    assert "erstwhile" not in project.read("lib/__init__.py")
    old = "import asyncio; from lib import *\nc = Canvas(); c.size = calc_area(2, 3, unit='')\nassert c.size == 6\n"
    assert python(project, old + "assert asyncio.run(c.draw(1)) == 1").count("DeprecationWarning: Renamed") == 4
    before = project.snapshot()
    assert [project.run(*words).code for words in (["verify", "--no-build"], ["migrate", "lib"])] == [0, 0]
    assert project.snapshot() == before
    assert "The old name still works." in project.run("changelog").out
    harvested = project.run("suggest", ".").out
    assert 'old = "lib.calc_area"\nnew = "lib.area"\nsince = "2.0"\nalias = "manual"' in harvested
    assert 'old = "draw"\nnew = "paint"' in harvested

    project.write({"lib/core.py": project.read("lib/core.py").replace("def draw(", "def other(")})
    assert 'its `alias` is "manual", but the source no longer has it' in project.run("verify", "--no-build").out


def test_no_shim_refuses_what_no_wrapper_can_keep(library):
    project = library("def f(old): ...")
    result = rename(project, "f(old)", "new", "--no-shim")
    assert (result.code, "keep this old name by hand" in result.err) == (2, True)


def test_light_dependency_is_the_one_imported(library):
    project = library("def old(): ...", **{"pyproject.toml": PYPROJECT + 'dependencies = ["Erstwhile_Shims>=0.1"]\n'})
    assert rename(project, "old", "new").code == 0
    assert "import erstwhile_shims as erstwhile" in project.read("lib/__init__.py")
    assert project.run("verify", "--no-build").code == 0


def test_python_that_the_shims_do_not_run_on_is_named(library):
    project = library("def old(): ...", **{"pyproject.toml": PYPROJECT.replace("3.11", "3.9")})
    assert "the shims need Python 3.10, and the project allows >=3.9" in rename(project, "old", "new").err

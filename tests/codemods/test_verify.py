"""`erstwhile verify` passes a sound library, and names each way of breaking it."""

import shutil
import textwrap
import zipfile
from pathlib import Path

import pytest

PYPROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "py-shapes"
version = "2.0"
"""
INSTALL = "import erstwhile\nerstwhile.install(__name__)\n"
CODE = """
import enum
from .helpers import clamp

def area(w, h, *, units="m"):
    return w * h

class Base:
    __slots__ = ("depth",)

    def line(self, color=0):
        self.count = 1

class Canvas(Base):
    def __init__(self, background=0): ...

class Mode(enum.Enum):
    FAST = 1
"""
HEADER = 'format = 1\npackage = "py-shapes"\n'
MANIFEST = "src/shapes/renames.toml"


def entry(kind, since="2.0", **keys):
    values = {
        key: str(value).lower() if isinstance(value, int) else repr(value)
        for key, value in {**keys, "since": since}.items()
    }
    return f"[[{kind}]]\n" + "".join(f"{key} = {value}\n" for key, value in values.items())


AREA = entry("name", old="shapes.calc_area", new="shapes.area")


@pytest.fixture
def library(project):
    def write(*entries, code="", install=INSTALL, files=None):
        return project.write(
            {
                "pyproject.toml": PYPROJECT,
                "src/shapes/__init__.py": CODE + textwrap.dedent(code) + "\n" + install,
                "src/shapes/helpers.py": "def clamp(x): return x\n",
                MANIFEST: HEADER + "".join(entries),
                **(files or {}),
            }
        )

    return write


def verify(project, *arguments, **options):
    return project.run("verify", "--no-build", *arguments, **options)


def messages(result):
    return [line.partition(": ")[2] for line in result.out.splitlines()]


def test_a_sound_library_with_every_kind_passes_from_anywhere(library):
    project = library(
        AREA,
        entry("name", old="shapes.areaOf", new="shapes.calc_area", since="1.0"),
        entry("name", old="shapes.clip", new="shapes.util.clamp", since="1.0"),
        entry("name", old="shapes.join", new="os.path:join"),
        entry("name", old="shapes.a", new="shapes.b", since="1.0"),
        entry("removal", old="shapes.b", advice="Do without."),
        entry("module", old="shapes.util", new="shapes.helpers"),
        entry("member", of="shapes.Canvas", old="draw_line", new="line"),
        entry("member", of="shapes.Canvas", old="n", new="count"),
        entry("member", of="shapes.Canvas", old="z", new="depth"),
        entry("member", of="shapes.Mode", old="QUICK", new="FAST"),
        entry("parameter", of="shapes.Canvas", old="bg", new="background"),
        entry("parameter", of="shapes.Canvas.line", old="colour", new="color"),
        entry("value", of="shapes.area", parameter="units", old="metres", new="m"),
        entry("call", old="shapes.square", parameters="side", new="shapes.area(abs(side), 2)"),
        entry("call", of="shapes.Canvas", old="dot", parameters="", new="self.line(0)"),
    )
    for arguments, cwd in (([], "."), ([], "src/shapes"), (["src/shapes"], "."), ([MANIFEST], "."), ([".."], "src")):
        result = verify(project, *arguments, cwd=cwd)
        assert (result.code, result.out, result.err) == (0, "", "note: 16 entries checked, 0 findings\n")


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (entry("name", old="shapes.a", new="shapes.aera"), "the new name shapes.aera does not exist"),
        (entry("name", old="shapes.a", new="shapes.nope.f"), "the new name shapes.nope.f does not exist"),
        (entry("name", old="shapes.a", new="json.nope"), "the new name json.nope does not exist"),
        (entry("name", old="shapes.a", new="elsewhere.f"), "the new name elsewhere.f does not exist"),
        (entry("name", old="shapes.a", new="shapes.hinted"), "the new name shapes.hinted does not exist"),
        (entry("name", old="shapes.a", new="shapes.dangling"), "the new name shapes.dangling does not exist"),
        (entry("module", old="shapes.a", new="shapes.area"), "the new module shapes.area does not exist"),
        (entry("member", of="shapes.Canvas", old="a", new="b"), "the new name shapes.Canvas.b does not exist"),
        (entry("member", of="shapes.Mode", old="A", new="B"), "the new name shapes.Mode.B does not exist"),
        (entry("member", of="shapes.Nope", old="a", new="b"), "its `of`, shapes.Nope, does not exist"),
        (entry("parameter", of="shapes.calc_area", old="a", new="w"), "`of` is always today's name, shapes.area"),
        (entry("parameter", of="shapes.area", old="a", new="b"), "the keyword b of shapes.area does not exist"),
        (entry("parameter", of="shapes.Canvas", old="a", new="b"), "the keyword b of shapes.Canvas does not exist"),
        (entry("value", of="shapes.area", parameter="b", old="x", new="y"), "the keyword b of shapes.area"),
        (entry("call", old="shapes.a", parameters="x", new="shapes.nope(x)"), "shapes.nope, which `new` uses,"),
        (entry("removal", of="shapes.Nope", old="a", advice="No."), "its `of`, shapes.Nope, does not exist"),
        (entry("name", old="other.a", new="shapes.area"), "other is not one of this library's packages"),
    ],
)
def test_a_broken_entry_is_named_at_its_line(library, broken, message):
    code = "from .helpers import dangling\nif TYPE_CHECKING:\n    from .helpers import clamp as hinted\n"
    result = verify(library(AREA, broken, code=code))
    [line] = result.out.splitlines()
    assert result.code == 1
    assert line.startswith(f"{MANIFEST}:7:1: `")
    assert message in line


def test_a_name_in_another_distribution_is_read_from_the_environment(library, environment):
    project = library(entry("name", old="shapes.dump", new="shapes_io.save"))
    environment.install({"shapes_io/__init__.py": "raise SystemExit\ndef load(): ..."}, "shapes-io")
    assert verify(project).code == 1
    environment.install({"shapes_io/__init__.py": "raise SystemExit\ndef save(): ..."}, "shapes-io")
    assert verify(project).code == 0


@pytest.mark.parametrize(
    ("unprovable", "cause"),
    [
        (entry("name", old="shapes.a", new="shapes._fast.b"), "shapes._fast is compiled"),
        (entry("member", of="shapes.Widget", old="a", new="b"), "its base class qt.Widget was not found"),
        (entry("parameter", of="shapes.plot", old="a", new="b"), "it takes **options"),
    ],
)
def test_what_the_source_cannot_show_is_a_warning(library, unprovable, cause):
    code = "import qt\nclass Widget(qt.Widget): ...\ndef plot(**options): ...\n"
    result = verify(library(unprovable, code=code, files={"src/shapes/_fast.cpython-311-x86_64-linux-gnu.so": ""}))
    assert (result.code, result.out) == (0, "")
    assert "is not checked" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    ("install", "code"),
    [
        (INSTALL + "del erstwhile\n", 0),
        ("from erstwhile import install as _install\n_install('shapes')\n", 0),
        ("from . import _erstwhile\n_erstwhile.install(__name__)\n", 0),
        ("from ._erstwhile import install\ninstall(__name__)\n", 0),
        ("", 1),
        ("import erstwhile\n# erstwhile.install(__name__)\n", 1),
        ("import erstwhile\ndef later():\n    erstwhile.install(__name__)\n", 1),
        ("import erstwhile\nerstwhile.install('other')\n", 1),
        ("import gettext\ngettext.install(__name__)\n", 1),
    ],
)
def test_an_alias_needs_the_install_call(library, install, code):
    vendored = {"__init__": "def install(package): ...", "_manifest": "", "_install": ""}
    files = {f"src/shapes/_erstwhile/{name}.py": text for name, text in vendored.items()}
    result = verify(library(AREA, install=install, files=files))
    assert (result.code, "erstwhile.install(__name__)" in result.out) == (code, bool(code))


def test_a_library_that_vendors_the_shims_passes(library):
    project = library(AREA)
    assert project.run("vendor").code == 0
    result = verify(project)
    assert (result.code, result.out) == (0, "")


def test_entries_without_aliases_need_no_install_call(library):
    assert verify(library(AREA + "alias = false\n", install="")).code == 0


@pytest.mark.parametrize(
    ("version", "keys", "code", "message"),
    [
        ("2.9", "", "", None),
        ("3", "", "", "it still has an alias; add `alias = false`"),
        ("3.0rc1", "", "", "it still has an alias"),
        ("10.0", "", "", "it still has an alias"),
        ("3.0", "alias = false\n", "", None),
        ("3.0", "alias = false\n", "def calc_area(): ...", "the source still defines it"),
        ("4.0", 'alias = false\nreused = "4.0"\n', "def calc_area(): ...\ncalc_area()", None),
    ],
)
def test_no_alias_outlives_its_removal(library, version, keys, code, message):
    files = {"pyproject.toml": PYPROJECT.replace("2.0", version)}
    result = verify(library(f'{AREA}removed = "3.0"\n{keys}', code=code, files=files))
    assert result.code == bool(message)
    assert (message or "") in result.out


def test_the_library_may_not_use_an_old_name_but_its_tests_may(library):
    use = "import shapes\n\nshapes.calc_area(1, 2)\n"
    # The version that has the new name is not out yet, and that holds nothing back.
    project = library(AREA.replace("2.0", "9.0"), files={"tests/test_old.py": use})
    assert verify(project).code == 0
    result = verify(project.write({"src/shapes/user.py": use}))
    assert result.code == 1
    [line] = result.out.splitlines()
    assert line.startswith("src/shapes/user.py:3:8: ERS001 ")
    assert line.endswith("`shapes.calc_area` is now `shapes.area`")


def test_the_manifest_must_name_the_distribution(library):
    result = verify(library(files={MANIFEST: HEADER.replace("py-shapes", "shapes")}))
    assert messages(result) == ['`package` is "shapes", but the distribution is called "py-shapes"']


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows_gives_the_same_line(library, encoding):
    text = HEADER + AREA + entry("name", old="shapes.a", new="shapes.b")
    result = verify(library(files={MANIFEST: text.replace("\n", "\r\n").encode(encoding)}))
    assert result.out.startswith(f"{MANIFEST}:7:1: ")


def test_manifest_text_stays_text_on_the_terminal(library):
    value = '[[value]]\nof = "shapes.area"\nparameter = "b"\nnew = "y"\nsince = "1"\n'
    result = verify(library(value + 'old = "a\\u001b[2J\\n::error::b"\n'))
    assert (result.code, len(result.out.splitlines())) == (1, 1)
    assert "\x1b" not in result.out


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({MANIFEST: HEADER + AREA + "colour = 1\n"}, [], "[[name]] 1 (shapes.calc_area): unknown key `colour`"),
        ({MANIFEST: HEADER + AREA + AREA}, [], "a duplicate"),
        ({"bare/__init__.py": ""}, ["bare"], "found no manifest at bare/renames.toml"),
        ({"other.toml": HEADER}, ["other.toml"], "a manifest is called renames.toml"),
        ({}, ["missing"], "missing does not exist"),
        ({}, ["--against", "v9"], "v9 is no file"),
        ({"src/shapes/__init__.py": "def ("}, [], "syntax error"),
    ],
)
def test_bad_input_exits_2(library, files, arguments, cause):
    result = verify(library(AREA, files=files), *arguments)
    assert result.code == 2
    assert cause in result.out + result.err


@pytest.mark.parametrize(
    ("shipped", "message"),
    [(HEADER + AREA, None), (None, "does not hold shapes/renames.toml"), (HEADER, "with other entries")],
)
def test_a_given_wheel(library, shipped, message):
    project = library(AREA)
    with zipfile.ZipFile(project.root / "shapes.whl", "w") as wheel:
        wheel.writestr("py_shapes-2.0.dist-info/METADATA", "Name: py-shapes\nVersion: 2.0\n")
        wheel.writestr("shapes/renames.toml" if shipped else "renames.toml", shipped or HEADER + AREA)
    result = project.run("verify", "--wheel", "shapes.whl")
    assert result.code == bool(message)
    assert (message or "") in result.out
    assert "building" not in result.err


@pytest.mark.parametrize(("name", "cause"), [("pyproject.toml", "is not a wheel"), ("none.whl", "cannot be read")])
def test_a_bad_wheel(library, name, cause):
    result = library(AREA).run("verify", "--wheel", name)
    assert result.code == 2
    assert f"{name} {cause}" in result.err


@pytest.mark.parametrize(
    ("settings", "code", "message"),
    [
        ("", 1, "it is removed in 2.0 and this is 2.0"),
        ('[tool.hatch.build.targets.sdist]\nexclude = ["renames.toml"]\n', 1, "does not hold shapes/renames.toml"),
        ("[tool.hatch.build.targets.sdist]\nexclude = 1\n", 2, "the wheel cannot be built"),
    ],
    ids=["shipped", "left out of the sdist", "broken"],
)
def test_the_wheel_is_really_built(library, settings, code, message):
    """Only the build backend can work out this project's version."""
    dynamic = PYPROJECT.replace('version = "2.0"', 'dynamic = ["version"]')
    dynamic += '[tool.hatch.version]\nsource = "code"\npath = "number.py"\n'
    dynamic += '[tool.hatch.build.targets.wheel]\npackages = ["src/shapes"]\n'
    files = {"pyproject.toml": dynamic + settings, "number.py": "__version__ = str(1.0 + 1)"}
    project = library(AREA + 'removed = "2.0"\n', files=files)
    before = project.snapshot()
    result = project.run("verify")
    assert result.code == code
    assert message in result.out + result.err
    assert ("does not hold" in result.out) == ("does not hold" in message)
    assert "runs the project's build backend" in result.err
    assert project.snapshot() == before


EARLIER = {
    "old/shapes/__init__.py": """
        from .core import calc_area
        from os import getcwd

        def _private(): ...
        def dump(): ...

        class Board:
            def __init__(self, bg=0): ...
            def draw_line(self, colour=0): ...

        class Child(Board):
            def draw_line(self): ...
    """,
    "old/shapes/core.py": "def calc_area(w, h): ...",
    "old/shapes/util.py": "def clamp(x): ...\ndef wrap(x): ...",
    "old/shapes/renames.toml": HEADER + entry("name", old="shapes.areaOf", new="shapes.calc_area", since="1.0"),
}
COVERING = {
    "shapes.calc_area": AREA,
    "shapes.areaOf": entry("name", old="shapes.areaOf", new="shapes.area", since="1.0"),
    "shapes.dump": entry("removal", old="shapes.dump", advice="Use json."),
    "shapes.util.wrap": entry("removal", old="shapes.util.wrap", advice="Use %."),
    "shapes.Board": entry("name", old="shapes.Board", new="shapes.Canvas"),
    "shapes.Board(bg=)": entry("parameter", of="shapes.Canvas", old="bg", new="background"),
    "shapes.Board.draw_line": entry("member", of="shapes.Base", old="draw_line", new="line"),
    "shapes.Board.draw_line(colour=)": entry("parameter", of="shapes.Canvas.line", old="colour", new="color"),
    "shapes.util.clamp": entry("module", old="shapes.util", new="shapes.helpers"),
}


@pytest.mark.parametrize("forgotten", [None, *COVERING])
def test_against_names_what_vanished_without_an_entry(library, forgotten):
    entries = [text for name, text in COVERING.items() if name != forgotten]
    project = library(*entries, code="class Child(Canvas): ...", files={**EARLIER, "src/shapes/core.py": ""})
    result = verify(project, "--against", "old")
    assert messages(result) == [f"`{forgotten}` was public in old, and is gone without an entry"] * bool(forgotten)
    assert result.code == bool(forgotten)


def test_against_a_wheel_needs_no_manifest_and_names_a_lost_module_once(library):
    project = library(files={"old/shapes/__init__.py": "", "old/shapes/util.py": "def a(): ...\ndef b(): ..."})
    (project.root / MANIFEST).unlink()
    result = verify(project, "--against", shutil.make_archive(project.root / "old", "zip", project.root / "old"))
    assert result.code == 1
    assert [message.split("`")[1] for message in messages(result)] == ["shapes.util"]


def test_offload_is_sound(project):
    result = verify(project, Path(__file__).parents[2])
    assert (result.code, result.out) == (0, "")
    assert "warning" not in result.err
    assert " 0 entries" not in result.err


@pytest.mark.parametrize("install", [INSTALL, "from erstwhile import install\ninstall(__name__)\n", ""])
def test_every_command_accepts_a_vendored_copy(library, install):
    # The shims have attributes called `notice` of their own.
    member = entry("member", of="shapes.Base", old="notice", new="line")
    project = library(AREA, member, install=install)
    assert project.run("vendor").code == 0
    copy = {path: data for path, data in project.snapshot().items() if "/_erstwhile/" in path}
    assert project.run("check").code == 0
    assert project.run("rename", "shapes.Base.count", "subject", "--since", "2.0").code == 0
    assert project.read("src/shapes/__init__.py").count("install(") == 1
    assert [project.run("check").code, verify(project).code] == [0, 0]
    assert copy.items() <= project.snapshot().items()


def test_unchanged_names_that_only_checkers_see_are_no_loss(library, make_project):
    project = library(code="from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    class Hint: ...\n")
    result = verify(project, "--against", make_project(project.snapshot()).root)
    assert (result.code, result.out) == (0, "")

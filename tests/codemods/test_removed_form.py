"""A `[[removal]]` with `parameters` retires one form of call. No command may say that the name itself is gone."""

import pytest

SOURCE = "def render(shape, *, style=0): ...\n\n\nclass Canvas:\n    def line(self, *, width=1): ...\n"
EARLIER = "def render(shape, fast=0, dpi=0, style=0): ...\n\n\nclass Canvas:\n    def line(self, thick=1): ...\n"
MANIFEST = """
    format = 1
    package = "shapes"

    [[removal]]
    old = "shapes.render"
    parameters = "shape, fast"
    advice = "Pass a style."
    since = "1.0"
    removed = "2.0"

    [[removal]]
    of = "shapes.Canvas"
    old = "line"
    parameters = "thick"
    advice = "Pass a width."
    since = "2.0"
"""


@pytest.fixture
def library(project):
    files = {"shapes/__init__.py": SOURCE, "shapes/renames.toml": MANIFEST}
    return project.write({"pyproject.toml": '[project]\nname = "shapes"\nversion = "2.0"\n', **files})


def test_reports_name_the_call(library):
    library.write({"main.py": "import shapes\nshapes.render(1, True)\nshapes.render(1)\nprint(shapes.render)\n"})
    assert library.findings() == [("main.py", 2, "ERS207")]
    for form in ("full", "concise", "json", "github", "sarif"):
        assert (
            "the call `shapes.render(shape, fast)` has no equivalent"
            in library.run("check", "--output-format", form).out
        )
    out = library.run("check").out
    assert "shapes 1.0; this form of call is gone in 2.0" in out
    assert "1  shapes.render(shape, fast) (no equivalent)" in out


@pytest.mark.parametrize("name", ["shapes.render", "shapes.render(shape, fast)"])
def test_explain_says_that_other_uses_stay(library, name):
    out = library.run("explain", name).out
    assert out.startswith("shapes.render(shape, fast)\n")
    assert "reports the calls that fit these parameters, and leaves every other use" in out


def test_changelog_retires_the_call(library):
    assert library.run("changelog", "--version", "1.0").out.splitlines()[2:] == [
        "- The call `shapes.render(shape, fast)` has no equivalent. Pass a style. This form of call goes in 2.0."
    ]
    assert library.run("changelog").out.splitlines()[2:] == [
        "- The call `shapes.Canvas.line(thick)` has no equivalent. Pass a width.",
        "- The call `shapes.render(shape, fast)`, deprecated since 1.0. Pass a style.",
    ]


def test_verify_wants_the_name_to_stay_and_no_install_line(library):
    result = library.run("verify", "--no-build")
    assert (result.code, result.out) == (0, "")
    result = library.write({"shapes/__init__.py": SOURCE.replace("render", "draw")}).run("verify", "--no-build")
    assert result.code == 1
    assert "loses only one form of call, does not exist" in result.out


def test_verify_excuses_only_the_keywords_of_that_form(library, make_project):
    earlier = make_project({"shapes/__init__.py": EARLIER})
    [line] = library.run("verify", "--no-build", "--against", earlier.root).out.splitlines()
    assert "`shapes.render(dpi=)` was public" in line

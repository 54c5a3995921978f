"""`erstwhile changelog`."""

import json
import re

import pytest
from markdown_it import MarkdownIt

HEADER = 'format = 1\npackage = "shapes"\n'
MANIFEST = """
name = [
    { old = "shapes.areaOf", new = "shapes.calc_area", since = "1.0", removed = "2.0", alias = false },
    { old = "shapes.calc_area", new = "shapes.area", since = "2.0", removed = "4.0", reason = "it is shorter" },
    { old = "shapes.area", new = "shapes.size", since = "10.0" },
]
module = [{ old = "shapes.util", new = "shapes.helpers", since = "2" }]
member = [{ of = "shapes.Canvas", old = "n", new = "count", since = "2.0", unsafe = "It counts from 1." }]
parameter = [{ of = "shapes.render", old = "colour", new = "color", since = "2.0", alias = false }]
value = [{ of = "shapes.render", parameter = "mode", old = "quick", new = "fast", since = "2.0" }]
call = [{ old = "shapes.square", parameters = "side", new = "shapes.power(side, 2)", since = "2.0" }]
removal = [
    { old = "shapes.dump", advice = "Use `json`.", since = "2.0" },
    { of = "shapes.render", old = "dpi", keyword = true, advice = "Leave it out", since = "2.0", removed = "3.0" },
]
"""
CHANGES = """\
### Renamed

- The module `shapes.util` is now `shapes.helpers`.
- `shapes.calc_area` is now `shapes.area`: it is shorter. The old name goes in 4.0.
- `shapes.Canvas.n` is now `shapes.Canvas.count`. They differ: It counts from 1.
- `shapes.render(colour=)` is now `shapes.render(color=)`. The old name no longer works.
- `shapes.render(mode='quick')` is now `shapes.render(mode='fast')`.

### Changed

- `shapes.square(side)` is now `shapes.power(side, 2)`.

### Deprecated

- `shapes.render(dpi=)` has no equivalent. Leave it out. The old name goes in 3.0.

### Removed

- `shapes.dump` has no equivalent. Use `json`.
- `shapes.areaOf`, an old name since 1.0. Use `shapes.area`.
"""


@pytest.fixture
def library(project):
    def write(manifest=MANIFEST, version='version = "2.0"'):
        files = {"pyproject.toml": f'[project]\nname = "shapes"\n{version}\n', "shapes/__init__.py": "1 / 0"}
        return project.write({**files, "shapes/renames.toml": HEADER + manifest})

    return write


@pytest.mark.parametrize("version", ["2.0", "2.0.0", "2.0.dev3", "2.0rc1"])
def test_the_current_version_with_every_kind(library, version):
    result = library(version=f'version = "{version}"').run("changelog")
    assert (result.code, result.out, result.err) == (0, CHANGES, "")


def test_another_version(library):
    out = library().run("changelog", "--version", "4").out
    assert out == "### Removed\n\n- `shapes.calc_area`, an old name since 2.0. Use `shapes.area`.\n"


def test_a_version_without_renames_prints_nothing_and_says_which_have_some(library):
    result = library().run("changelog", "--version", "2.1")
    assert (result.code, result.out) == (0, "")
    assert "1.0, 2.0, 3.0, 4.0, 10.0" in result.err


def test_without_a_stated_version_it_takes_the_newest_and_says_so(library):
    result = library(version='dynamic = ["version"]').run("changelog")
    assert result.out == "### Renamed\n\n- `shapes.area` is now `shapes.size`.\n"
    assert "10.0" in result.err


def test_the_guide_leads_to_the_newest_name_of_the_target_version(library):
    project = library()
    current = project.run("changelog", "--guide").out
    assert re.findall("^##? .*", current, re.MULTILINE) == ["# Migrating to shapes 2.0", "## 2.0", "## 1.0"]
    assert "`erstwhile migrate --target shapes=2.0 --diff`" in current
    assert "`shapes.areaOf` is now `shapes.area`" in current
    assert "shapes.size" not in current

    later = project.run("changelog", "--from", "1.0", "--version", "10.0").out
    headings = ["# Migrating from shapes 1.0 to 10.0", "## 10.0", "## 4.0", "## 3.0", "## 2.0"]
    assert re.findall("^##? .*", later, re.MULTILINE) == headings
    assert "`shapes.calc_area` is now `shapes.size`" in later


def test_an_entry_with_another_packages_versions_is_left_out_aloud(library):
    result = library('name = [{ old = "shapes.a", new = "np.a", since = "2.0", package = "numpy" }]').run("changelog")
    assert result.out == ""
    assert "`shapes.a` is left out: its versions are those of numpy" in result.err


@pytest.mark.parametrize(
    "text",
    [
        "Use *args and **kwargs, _this_, __init__ or snake_case",
        "A <b>tag</b> &amp; <!-- a comment --> ~~struck~~ | cell",
        "A [link](https://example.org) and ![an image](x.png) <https://example.org>",
        "One\n\n# heading\n- item\n```\nfence",
        "A lone ` tick, a ``double`` one and a backslash \\",
    ],
)
def test_manifest_text_stays_text_in_markdown(library, text):
    quoted = json.dumps(text)
    value = f'of = "shapes.f", parameter = "p", old = {quoted}, new = "y", since = "2.0", reason = {quoted}'
    out = library(f"value = [{{ {value} }}]").run("changelog").out
    _, item = (each for each in MarkdownIt().enable(["strikethrough", "table"]).parse(out) if each.type == "inline")
    assert [(each.type, each.content) for each in item.children] == [
        ("code_inline", f"shapes.f(p={text!r})"),
        ("text", " is now "),
        ("code_inline", "shapes.f(p='y')"),
        ("text", f". {' '.join(text.split())}."),
    ]


def test_manifest_text_stays_text_on_the_terminal(library):
    out = library('removal = [{ old = "shapes.a", since = "2.0", advice = "A\\u001b[2J\\u202e" }]').run("changelog").out
    assert out.replace("\n", "").isprintable()
    assert "x1b" in out


@pytest.mark.parametrize(
    ("manifest", "arguments", "cause"),
    [
        ("oops", [], "not valid TOML"),
        (MANIFEST, ["--version", "soon"], "needs a version"),
        (MANIFEST, ["2.0"], "write --version 2.0"),
        (MANIFEST, ["--from", "3.0"], "--from 3.0 is not before 2.0"),
    ],
)
def test_bad_input(library, manifest, arguments, cause):
    result = library(manifest).run("changelog", *arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err

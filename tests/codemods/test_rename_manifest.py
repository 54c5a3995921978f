"""How `erstwhile rename` records a rename in the manifest."""

import pytest

from .renaming import LIBRARY, MANIFEST, entries, rename, run


@pytest.fixture
def library(project):
    return project.write(LIBRARY)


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

"""`erstwhile expire`."""

import pytest

MANIFEST = """format = 1
package = "lib"
member = [{ of = "lib:Box", old = "put", new = "add", since = "1.0", removed = "2.5"%s }]

[[name]]  # the first
old = "lib.a"
new = "lib.new"
since = "1.0"
removed = "3.0"
%s
[[name]]
old = "lib.b"
new = "lib.new"
since = "1.0"
removed = "3.1"

[[removal]]
old = "lib.c"
advice = "Do without."
since = "1.0"
removed = "2.0"
"""
SOURCE = "import erstwhile\ndef new() -> None: ...\nclass Box:\n def add(self): ...\nerstwhile.install(__name__)\n"


@pytest.fixture
def library(project):
    files = {"lib/__init__.py": SOURCE, "lib/renames.toml": MANIFEST % ("", "")}
    return project.write({"pyproject.toml": '[project]\nname = "lib"\nversion = "3.0rc1"\n', **files})


def test_due_aliases_end_with_their_declarations(library):
    library.run("generate")
    assert library.run("verify", "--no-build").code == 1
    result = library.run("expire", "3.0rc1")
    assert (result.code, result.out) == (0, "lib.Box.put: ended\nlib.a: ended\n")
    assert library.read("lib/renames.toml").replace("false }", "false}") == MANIFEST.replace("%s }", "%s}") % (
        ", alias = false",
        "alias = false\n",
    )
    assert [f"def {name}(" in library.read("lib/__init__.py") for name in ("a", "put", "b")] == [False, False, True]
    assert library.run("verify", "--no-build").code == 0
    assert library.run("expire", "3.0").err == "note: no alias is due in 3.0\n"


def test_name_that_is_kept_by_hand_is_left_to_its_author(library):
    library.write({"lib/renames.toml": MANIFEST % ("", 'alias = "manual"\n')})
    result = library.run("expire", "3.0")
    assert (result.code, result.err) == (1, "warning: `lib.a` was kept by hand; delete its definition\n")


def test_no_version(library):
    result = library.run("expire", "soon")
    assert (result.code, "must be a version" in result.err) == (2, True)

"""`check --add-ignore`, and the suppressions that are no longer needed."""

import ast
import doctest
import json

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

MARK = "# erstwhile: ignore[ERS001]"
C_MARK = "/* erstwhile: ignore[ERS001] */"
UNUSED = ("--select", "ERS103")


def suppressed(project, name, text):
    """The file afterwards. Nothing is then found, no comment is idle, and a second run adds none."""
    assert project.write({name: text.encode()}).findings()
    result = project.run("check", "--add-ignore")
    assert result.code == 0 and result.out.startswith("Suppressed "), result.out
    after = project.read(name)
    assert project.findings("--extend-select", "ERS103") == []
    assert (project.run("check", "--add-ignore").code, project.run("migrate").code, project.read(name)) == (0, 0, after)
    return after


@pytest.mark.parametrize(
    "marked",
    [
        "shapes.calc_area(1, 2)@",
        "x = [\n    shapes.calc_area,@\n    1,\n]\n",
        "x = shapes.calc_area(1, 2) + \\\n    1 + \\\n    2@\n",
        "if shapes.calc_area and \\\n        1:@\n    pass\n",
        'x = f"""\n{shapes.calc_area}\n# no comment \\\n"""@\n',
        'print(f"""{shapes.calc_area}\n""", """\n""",@\n      1)\n',
        "x = shapes.calc_area, '#', 'a\\\nb'@\n",
        "x = shapes.calc_area  # type: ignore  # why \\@\ny = 1\n",
        "x = shapes.calc_area; y = shapes.calc_area@\r\nz = 1\r\n",
        "@shapes.calc_area@\ndef f(): ...\n",
        'def f():\n    """\n    >>> shapes.calc_area(1, 2)  # doctest: +SKIP\n    2\n    """@\n',
        "from shapes import (\n    calc_area,@\n)\ncalc_area(1, 2)\n",
    ],
)
def test_the_comment_goes_where_it_changes_nothing(project, marked):
    head, _, tail = f"import shapes\n{marked}".rpartition("@")
    after = suppressed(project, "a.py", head + tail)
    assert after == f"{head}  {MARK}{tail}"
    assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(head + tail))


def test_codes_join_a_comment_that_is_there(project):
    text = "import shapes\nshapes.calc_area(shapes.sketch())  # erstwhile: ignore[removed] for now\n"
    assert suppressed(project, "a.py", text) == text.replace("removed", "removed, ERS001")


def test_edits_that_go_together_are_all_suppressed(project):
    text = "import shapes\nclass C(shapes.Canvas):\n    def draw_line(self): ...\n"
    text += "def f(x):\n    x.draw_line()\nprint(C(), f)\n"
    assert suppressed(project, "a.py", text).count("erstwhile") == 2


def test_a_pages_example_keeps_its_options(project):
    after = suppressed(project, "a.rst", ">>> import shapes\n>>> shapes.calc_area(1, 2)  # doctest: +SKIP\n2\n")
    assert doctest.DocTestParser().get_examples(after)[1].options == {doctest.SKIP: True}


def test_a_notebooks_magics_get_their_comment_above(project):
    cells = ["import shapes\nshapes.calc_area(1, 2)", "x = 1\n!echo {shapes.calc_area}", "shapes.calc_area?"]
    notebook = {"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells], "nbformat": 4}
    after = json.loads(suppressed(project, "a.ipynb", json.dumps(notebook, indent=1)))
    assert ["".join(cell["source"]) for cell in after["cells"]] == [
        f"{cells[0]}  {MARK}",
        f"x = 1\n{MARK}\n!echo {{shapes.calc_area}}",
        f"{MARK}\n{cells[2]}",
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "void f(void) { PyEval_CallObject(a, b); }< @>\n",
        "void f(void) { PyEval_CallObject(a, b); } // why< @>\n",
        "#define CALL(a) PyEval_CallObject(a, <@ >\\\n    NULL)\n",
        "void f(void) { PyEval_CallObject(a, b); <@ >/* long\n comment */ }\n",
    ],
)
def test_c(project, marked):
    head, rest = f"#include <Python.h>\n{marked}".rsplit("<", 1)
    comment, tail = rest.split(">")
    assert suppressed(project, "a.c", head + tail) == head + comment.replace("@", C_MARK) + tail


def test_cython(project):
    text = (
        "import shapes\ncdef int n = shapes.calc_area(1, 2)@\n"
        'cdef extern from "Python.h":\n    """\n    #define CALL(f) PyEval_CallObject(f, NULL)\n    """@\n'
        "    object PyEval_CallObject(object, object)@\n"
    )
    assert suppressed(project, "a.pyx", text.replace("@", "")) == text.replace("@", f"  {MARK}")


def test_only_what_is_selected_gets_a_comment(project):
    project.write({"a.py": "import shapes\nshapes.calc_area\nshapes.sketch\n"})
    assert project.run("check", "--add-ignore", "--select", "ERS207").code == 0
    assert project.findings() == [("a.py", 2, "ERS001")]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "x = 1  # erstwhile: ignore\n", "x = 1\n"),
        ("a.py", "# erstwhile: ignore-file\nx = 1\n", "x = 1\n"),
        ("a.py", "x = 1  # noqa  # erstwhile: ignore[ERS001] why  # other\n", "x = 1  # noqa  # other\n"),
        ("a.py", "import imp  # erstwhile: ignore[ERS001, ERS207]\n", "import imp  # erstwhile: ignore[ERS207]\n"),
        ("a.py", '"""\n>>> 1  # erstwhile: ignore\n1\n"""\n', '"""\n>>> 1\n1\n"""\n'),
        ("a.c", "int x; // erstwhile: ignore\nint y; /* erstwhile: ignore */\n", "int x;\nint y;\n"),
        ("a.md", "A\n\n<!-- erstwhile: ignore -->\n\n```py\nx\n```\n", "A\n\n```py\nx\n```\n"),
        ("a.md", "<!-- erstwhile: ignore-file -->\r\nA\r\n", "A\r\n"),
        ("a.rst", ".. erstwhile: ignore\n\n.. code:: python\n\n   x\n", ".. code:: python\n\n   x\n"),
    ],
)
def test_unused_suppressions_are_found_on_request_and_removed(project, name, before, after):
    project.write({name: before})
    assert project.findings() == project.findings("--select", "ERS1") == []
    assert {code for _, _, code in project.findings(*UNUSED)} == {"ERS103"}
    assert (project.run("migrate", *UNUSED).code, project.read(name)) == (1, before)
    assert (project.run("migrate", "--unsafe-fixes", *UNUSED).code, project.read(name)) == (0, after)


@pytest.mark.parametrize(
    "text",
    [
        "x = '# erstwhile: ignore'\n",
        "x = 1  # erstwhile: ignore[ERS001, ERS103]\n",
        "def f(x):\n    x.draw_line()  # erstwhile: ignore\n",
        "from shapes import calc_area\ncalc_area(1, 2)  # erstwhile: ignore\n",
        "broken(  # erstwhile: ignore\n",
    ],
)
def test_what_is_no_unused_suppression(project, text):
    assert project.write({"a.py": text}).run("check", *UNUSED).code == 0


def test_a_pages_comment_stays_over_old_or_unreadable_code(project):
    mark, old = "<!-- erstwhile: ignore -->\n", "```python\nimport shapes\nshapes.calc_area\n```\n"
    kept = f"{mark}{old}{mark}```python\nshapes.calc_area(\n```\n```markdown\n{mark}```\n"
    whole = f"<!-- erstwhile: ignore-file -->\n{old}"
    project.write({"a.md": f"{kept}{mark}```python\nx\n```\n{old}", "b.md": whole})
    assert project.run("migrate", "--unsafe-fixes", *UNUSED).code == 0
    assert project.read("a.md") == f"{kept}```python\nx\n```\n{old}"
    assert project.read("b.md") == whole


def test_a_suppressed_use_in_cython_keeps_its_declaration_in_another_file(project):
    declaration = 'cdef extern from "Python.h":\n    object PyEval_CallObject(object, object)\n'
    project.write({"d.pxd": declaration, "e.pyx": "from d cimport PyEval_CallObject  # erstwhile: ignore\n"})
    assert (project.run("migrate").code, project.read("d.pxd")) == (1, declaration)


def test_an_audit_says_why_a_use_stays(project):
    text = "import shapes\nshapes.calc_area  # erstwhile: ignore\nshapes.sketch\n"
    text += "def f(x):\n    x.draw_line()  # erstwhile: ignore\n"
    project.write({"a.py": text, "b.md": "Before:\n```python\nimport shapes\nshapes.calc_area\n```\n"})
    result = project.run("check", "--audit", "--ignore", "ERS207", "--output-format", "json")
    assert [each["reason"] for each in result.json["occurrences"] if each["fate"] == "reported"] == [
        "a comment suppresses ERS001 here",
        "it is not selected",
        "a comment suppresses ERS102 here",
        "the page shows this as old code",
    ]

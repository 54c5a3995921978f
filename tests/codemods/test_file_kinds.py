"""Modules, doctests and notebooks as people save them: the old name changes, and no other byte."""

import doctest
import json
import os
import sys
import types

import pytest

LIBRARY = {
    "shapes/__init__.py": "def area(*sides): return 6\ndef scale(x): return x\ndef größe(): ...\ndef 面積(): ...\n",
    "shapes/io.py": "def load(): return 1\n",
    "shapes/renames.toml": """
        format = 1
        package = "shapes"
        name = [
            { old = "shapes.calc_area", new = "shapes.area", since = "2.0" },
            { old = "shapes.read", new = "shapes.io.load", since = "2.0" },
            { old = "shapes.size", new = "shapes.größe", since = "2.0" },
            { old = "shapes.surface", new = "shapes.面積", since = "2.0" },
        ]
    """,
}
MODULE = 'import shapes\ns = "é"; shapes.calc_area(2, 3)\nif s :\n\tshapes . \\\n calc_area'
EXAMPLES = "Größe:\n\n    >>> import shapes\n    >>> shapes.calc_area(2,\n    ...     shapes.calc_area(3))\n    6\n"


@pytest.fixture(autouse=True)
def library(environment):
    environment.install(LIBRARY)


def notebook(*cells, language="python", split=True, **layout):
    content = {
        "cells": [
            {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True) if split else cell}
            if isinstance(cell, str)
            else cell
            for cell in cells
        ],
        "metadata": {"kernelspec": {"language": language}},
        "nbformat": 4,
    }
    return json.dumps(content, **{"indent": 1, "ensure_ascii": False, **layout})


def assert_only_the_name_changes(project, name, text, encoding="utf-8"):
    """`KEPT` stands for the old name where it has to stay."""
    project.write({name: text.replace("KEPT", "calc_area").encode(encoding)})
    result = project.run("migrate", name)
    expected = text.replace("calc_area", "area").replace("KEPT", "calc_area").encode(encoding)
    assert (result.code, project.snapshot()) == (0, {name: expected}), result


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", MODULE),
        ("a.rst", EXAMPLES),
        ("a.ipynb", notebook("import shapes", 's = "é😀"; shapes.calc_area(2, 3)\n')),
    ],
    ids=["module", "prose", "notebook"],
)
@pytest.mark.parametrize(
    ("mark", "encoding", "line_end"),
    [
        ("", "utf-8", "\r\n"),
        ("", "utf-8", "\r"),
        ("\ufeff", "utf-8", "\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("\ufeff", "utf-32-le", "\n"),
        ("", "utf-16-le", "\n"),
    ],
)
def test_encodings_and_line_ends(project, name, text, mark, encoding, line_end):
    text = mark + text.replace("\n", line_end, 3)
    if name != "a.py" or encoding == "utf-8":
        assert_only_the_name_changes(project, name, text, encoding)
        return
    before = project.write({name: text.encode(encoding)}).snapshot()  # Python cannot run it either
    result = project.run("migrate")
    assert (result.code, "save it as UTF-8" in result.out, project.snapshot()) == (2, True, before)


@pytest.mark.parametrize(
    ("declared", "encoding", "word"),
    [
        ("latin-1", "latin-1", "é"),
        ("utf-8-unix", "utf-8", "é"),
        ("cp1251", "cp1251", "я"),
        ("shift_jis", "shift_jis", "表"),
        ("iso-2022-jp", "iso-2022-jp", "表"),
    ],
)
def test_declared_encodings(project, declared, encoding, word):
    text = f"#!/usr/bin/python\r\n# -*- coding: {declared} -*-\n{MODULE.replace('é', word)}"
    assert_only_the_name_changes(project, "a.py", text, encoding)


def test_prose_in_an_undeclared_encoding(project):
    assert_only_the_name_changes(project, "a.md", "\u2019" + EXAMPLES, "cp1252")


def test_odd_bytes_in_prose_are_never_replaced(project):
    text = ">>> from shapes import (read,  # \xe9\n...     scale)\n>>> scale(read('\xe9'))\n"
    project.write({"a.md": text.encode("cp1252")}).run("migrate")
    assert project.snapshot()["a.md"].count(b"\xe9") == 2


def test_a_new_name_is_written_only_if_the_encoding_has_it(project):
    header = b"# coding: latin-1\nimport shapes\n"
    project.write({"a.py": header + b"shapes.size\nshapes.surface\n"})
    assert project.run("migrate").code == 1
    assert project.snapshot() == {"a.py": header + b"shapes.gr\xf6\xdfe\nshapes.surface\n"}


@pytest.mark.parametrize(
    "code",
    [
        'x = f"""é\n  {shapes.calc_area} {shapes.calc_area(\n  shapes.calc_area):{shapes.calc_area}} KEPT {{KEPT}}"""',
        "x = ('é'\n  f'{shapes.calc_area!r}' f'''{\nshapes.calc_area, f\"{shapes.calc_area = }\"}''')",
        "x = f'a\\\n{shapes.calc_area}'",
        'x = f"{shapes.calc_area("a", f"{shapes.calc_area}")  # KEPT\n\n}" + str(shapes.calc_area)',
        'x = t"\\N{BULLET} {shapes.calc_area:>{shapes.calc_area}}"',
        "type A[T: shapes.calc_area] = shapes.calc_area; type B = shapes.calc_area",
        "async def f[\n  T = shapes.calc_area,  # é\n\n  *U = *shapes.calc_area, **P,\n](x=shapes.calc_area): ...",
        "class C[T: (shapes.calc_area, int)](shapes.calc_area): ...",
        "try: ...\nexcept shapes.calc_area, OSError: shapes.calc_area",
        "lazy from shapes import calc_area\nlazy import os\ncalc_area()",
        "[*shapes.calc_area(x) for x in ()], {**shapes.calc_area(x) for x in ()}",
        "x = '\\d' is 1; shapes.calc_area(1if x else 2)",
        "shapes.calc_area(\n" + "'a'\n" * 5000 + ")",
        "x = shapes.calc_area(1)" + " + x" * 2500,
        "if x: ...\n" + "elif x: ...\n" * 2000 + "else: shapes.calc_area()",
    ],
    ids=lambda code: code[:24],
)
@pytest.mark.filterwarnings("error")
def test_syntax_of_any_version_and_size(project, code):
    assert_only_the_name_changes(project, "a.py", f"import shapes\n{code}\n")


@pytest.mark.parametrize(
    "string",
    [
        '""">>> import shapes\n>>> shapes.calc_area(1)\nKEPT\n>>> shapes.calc_area"""',
        "r'''\n  >>> import shapes\n  >>> shapes.calc_area('\\n')\n  '''",
        '"""\\\n  >>> import shapes\n  >>> "\\\\n\\xe9\\N{BULLET}", shapes.calc_area(\\"a\\")\n"""',
        '(">>> import shapes\\n"\n ">>> shapes.calc_area(1)\\n")',
        'f"""\n>>> import shapes\n>>> shapes.calc_area({{1: {__name__}}})\n"""',
        '"""\n>>> import shapes\n>>> for x in ():\n>>>     shapes.calc_area(x,\n            shapes.calc_area)\n"""',
        '"""\n\xa0 >>>\xa0import shapes\n\xa0 >>>\xa0shapes.calc_area\n"""',
        '"""\n>>>import shapes\n>>> print "Python 2"\n>>> shapes.calc_area\n\nKEPT(1) in prose\n"""',
    ],
)
def test_doctests_in_any_string(project, string):
    assert_only_the_name_changes(project, "a.py", f"# it's >>> here\ntests = {string}\n")


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.txt"])
def test_doctests_in_prose(project, name):
    text = "`shapes.KEPT`\n```pycon\n>>> import shapes\n```\n\n```\n>>> shapes.calc_area\n<function KEPT>\n```\n"
    assert_only_the_name_changes(project, name, text)


@pytest.mark.parametrize("name", ["a.pyi", "a.pyw", "script"])
def test_other_names_for_a_module(project, name):
    assert_only_the_name_changes(project, name, MODULE)


@pytest.mark.parametrize("statement", ["from shapes import read, scale", "from shapes import (read,\n  ...   scale)"])
def test_a_doctest_still_passes_when_its_import_is_split(project, monkeypatch, statement):
    project.write({"a.rst": f"Use:\n\n  >>> {statement}\n  >>> scale(read())\n  1\n".replace("\n", "\r\n").encode()})
    assert project.run("migrate").code == 0
    text = project.read("a.rst")
    assert text.count("\n") == text.count("\r\n")
    monkeypatch.setitem(sys.modules, "shapes", types.SimpleNamespace(scale=abs))
    monkeypatch.setitem(sys.modules, "shapes.io", types.SimpleNamespace(load=lambda: 1))
    assert doctest.testfile(str(project.root / "a.rst"), module_relative=False) == (0, 3)


@pytest.mark.parametrize(
    "cell",
    [
        "%time x = shapes.calc_area(1)",
        "%timeit -n 3 -r2 -q shapes.calc_area(1)",
        "if x:\n    %prun -s cumulative shapes.calc_area(1)\nelse:\n    !echo KEPT",
        "x, y = %time shapes.calc_area(1)\nt = %timeit -o shapes.calc_area(1)",
        "%lprun -f shapes.calc_area shapes.calc_area(1)",
        "%%time\nawait shapes.calc_area(1)",
        "%%timeit -n 3 x = shapes.calc_area(1)\nshapes.calc_area(x)",
        "%%capture --no-stderr out\n%%time\nshapes.calc_area(1)",
        "shapes.calc_area?\n??shapes.calc_area\nshapes.*a*?",
        "files = !echo it's {shapes.calc_area(1)} \\\n  shapes.KEPT",
        "!ls\nprint('x = %d' % shapes.calc_area(1), 1\n% shapes.calc_area(2), '''\n%time shapes.KEPT(3)''')",
        "%%bash\necho shapes.KEPT(1)",
        "%%writefile notes.txt\nshapes.KEPT(1)",
        "%%writefile tool.py\nimport shapes\nshapes.calc_area(1)",
        "pip install KEPT",
        "  x = 1\n  shapes.calc_area(x)",
        ">>> shapes.calc_area(1,\n... 2)",
        "x = 1\r\nshapes.calc_area(x)\r\n",
        'def f():\n    """\n    >>> shapes.calc_area("é")\n    """',
    ],
)
def test_ipython_syntax(project, cell):
    assert_only_the_name_changes(project, "a.ipynb", notebook("%matplotlib inline\nimport shapes", cell))


def test_only_python_code_cells_are_read(project):
    prose = {"cell_type": "markdown", "source": ["shapes.KEPT(1)"]}
    ran = {"source": ["shapes.calc_area(1)"], "outputs": [{"source": ["shapes.KEPT(1)"]}], "cell_type": "code"}
    assert_only_the_name_changes(project, "a.ipynb", notebook("import shapes", "not Python", prose, ran))
    assert_only_the_name_changes(project, "a.ipynb", notebook("import shapes", "shapes.KEPT(1)", language="R"))


@pytest.mark.parametrize(
    "layout", [{}, {"indent": "\t", "ensure_ascii": True}, {"indent": None}, {"split": False, "ensure_ascii": True}]
)
def test_new_lines_follow_the_notebook_s_layout(project, layout):
    cells = "from shapes import read, scale", "import shapes\n'é😀', shapes.size, read()"
    project.write({"a.ipynb": notebook(*cells, **layout).encode()})
    assert project.run("migrate").code == 0
    first, second = ("".join(cell["source"]) for cell in json.loads(project.read("a.ipynb"))["cells"])
    assert sorted(first.split("\n")) == ["from shapes import scale", "from shapes.io import load"]
    assert second == "import shapes\n'é😀', shapes.größe, load()"
    assert project.read("a.ipynb") == notebook(first, second, **layout)


def test_places_count_characters_within_the_cell(project):
    prose = {"cell_type": "markdown", "source": ""}
    project.write({"a.ipynb": notebook("import shapes as s", prose, "\n%time 'é\\n', s.calc_area").encode()})
    project.write({"b.py": '"""\n>>> import shapes as s\n>>> "\\xe9é", s.calc_area\n"""\n'})
    cell, example = project.run("check", "--output-format", "json").json["findings"]
    assert (cell["cell"], cell["line"], cell["end_column"]) == (3, 2, 25)
    assert (example["line"], example["end_column"]) == (3, 25)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", ">>> import shapes\n>>> print shapes.calc_area(1)\n"),
        ("a.ipynb", notebook("import shapes", "shapes.calc_area(1")),
        ("a.ipynb", notebook("import shapes", "%unheard_of shapes.calc_area(1)")),
        ("a.ipynb", notebook("%time from shapes import read, scale")),
    ],
    ids=["example", "cell", "magic", "line break in a magic"],
)
def test_what_cannot_be_rewritten_is_reported(project, name, text):
    before = project.write({name: text.encode()}).snapshot()
    result = project.run("migrate")
    assert result.code != 0
    assert name in result.out + result.err
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("name", "tail", "cause"),
    [
        ("a.py", b"def (", "syntax error"),
        ("a.py", b"type A = f'{'\n", "syntax error"),
        ("a.py", b"\0", "null bytes"),
        ("a.py", b"'\xe9'", "not valid utf-8"),
        ("a.py", b"(" * 300 + b")" * 300, "nested too deeply"),
        ("a.py", b"x" + b"+x" * 30_000, "nested too deeply"),
        ("a.py", b"#" * (33 << 20), "too large"),
        ("a.ipynb", b"", "not a valid notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_and_the_others_go_on(project, name, tail, cause):
    use = b"import shapes\nshapes.calc_area\n"
    project.write({name: use + tail, f"unrelated_{name}": b"x\n" + tail, "good.py": use})
    expected = {**project.snapshot(), "good.py": b"import shapes\nshapes.area\n"}
    result = project.run("migrate")
    assert result.code == 2
    assert cause in result.out + result.err
    assert "unrelated" not in result.out + result.err
    assert project.snapshot() == expected


def test_a_pipe_is_refused_without_waiting(project):
    os.mkfifo(project.root / "a.py")
    result = project.run("check", "a.py")
    assert result.code == 2
    assert "not a regular file" in result.out + result.err

"""Blocks of Python in pages and docstrings. In each, `NEW` is an old name that changes, and `OLD` one that stays."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

MD = "```python\nimport shapes\n```\n\n"
RST = ".. code-block:: python\n\n   import shapes\n\n"
AFTER = "Use `shapes.area`.\n"
CALL = "```python\nOLD(1, 2)\n```\n"


def sides(page):
    page = page.replace("OLD", "shapes.calc_area")
    return page.replace("NEW", "shapes.calc_area"), page.replace("NEW", "shapes.area")


def migrated(project, name, before):
    project.write({name: before.encode()})
    assert project.findings() == project.findings("--audit")
    result = project.run("migrate")
    assert result.code == 0, result.out
    return project.read(name)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.md", MD + "OLD and `OLD`\n\n```py\nNEW\n```\n```text\nOLD\n```\n```\nOLD\n```\n\n    OLD\n"),
        (
            "a.md",
            MD + '~~~ Python title="x.py"\nNEW\n~~~\n```{.python}\nNEW\n```\n```{python}\nNEW\n```\n```python3\nNEW',
        ),
        ("a.md", MD + "1. Step\n\n   ```python\n   if 1:\n\n       NEW\n   ```\n- ```python\n  NEW\n  ```\n"),
        ("a.md", MD + "> ```python\n> if 1:\n>\n>     NEW\n> ```\n\n!!! note\n\n\t```python\n\tNEW\n\t```\n"),
        ("a.md", MD + "````markdown\n```python\nOLD\n```\n````\nUse ```python OLD``` so.\n```python\nNEW\n```\n"),
        ("a.md", MD + "````{note}\n```python\nNEW\n```\n````\n```{code-cell} ipython3\n:tags: [a]\n\n%time NEW\n```\n"),
        ("a.md", MD + "```python\n>>> NEW(1, 2)\ncalc_area\n```\n```python\n!pip install x\nNEW\n```\n"),
        (
            "a.md",
            "```pycon\n>>> import shapes\n```\n```python\ndef f():\n    '''\n    >>> NEW\n    '''\n    NEW\n```\n",
        ),
        ("a.md", MD + "```python\nx = ...(\n```\n```python-console\nOLD\n```\n```python\nNEW\n```\n"),
        ("a.rst", RST + "OLD\n\n.. code:: python\n   :caption: OLD\n\n   if 1:\n\n      NEW\n\nOLD\n"),
        ("a.rst", RST + "* Item\n\n  .. sourcecode:: py\n\n     NEW\n\n  OLD\n\n.. code-block:: text\n\n   OLD(1)\n"),
        ("a.rst", RST + ".. note::\n\n   OLD(1)\n\n   .. testcode::\n\n\tNEW\n\n.. testoutput::\n\n   OLD(1)\n"),
        ("a.rst", RST + "Call it::\n\n    x = NEW(1, 2)\n\nIt prints::\n\n    OLD\n\nRun::\n\n    $ tool OLD\n"),
        ("a.rst", RST + ".. highlight:: ini\n\nSet::\n\n    x = OLD\n\n.. highlight:: python\n\n::\n\n    NEW"),
        ("a.rst", RST + ".. code-block:: rst\n\n   .. code-block:: python\n\n      OLD\n\n.. plot::\n\n   NEW\n"),
        ("a.rst", ".. ipython::\n\n   In [1]: import shapes\n\n   In [2]: NEW\n   Out[2]: OLD\n"),
        ("a.md", MD + "```ipython\nIn [9]: if 1:\n   ...:     NEW\n   ...:\nOLD(1)\nIn [10]: %time NEW\n```\n"),
        *((name, MD + "```python\nNEW\n```\n") for name in ("a.markdown", "a.mdx", "a.qmd")),
        # Old code that is shown on purpose.
        ("a.md", "Before:\n\n```python\nimport shapes\nOLD\n```\n\nAfter:\n\n```python\nshapes.area, NEW\n```\n"),
        ("a.md", MD + "Before:\n```python\nshapes.sketch()\n```\nAfter:\n```python\ndraw()\n```\n"),
        ("a.md", f"{MD}**Old way (1.x)**\n{CALL}### Before 2.0\n{CALL}{AFTER}"),
        ("a.md", f"{MD}{AFTER}So, instead of\n\n{CALL}<!-- erstwhile: ignore -->\n{CALL}"),
        ("a.md", f"{MD}Before version 2.0, you wrote:\n{CALL}This no longer works:\n{CALL}{AFTER}"),
        ("a.md", MD + '```python title="Before"\nOLD\n```\n```python\n# old\nOLD\n# new\nshapes.area\n```\n'),
        ("a.md", MD + "Before you draw, measure the old canvas:\n\n```python\n# old canvases are wide\nNEW\n```\n"),
        (
            "a.md",
            f"{MD}## Upgrading from 1.0\n### Areas\n{CALL}```python\n# title\nOLD\n```\n## Use\n```python\nNEW\n```\n",
        ),
        ("a.md", f"{MD}{CALL}<!-- erstwhile: ignore-file -->\n"),
        (
            "a.rst",
            RST + "Previously::\n\n   OLD(1)\n\nNow::\n\n   area(1)\n\n.. code:: python\n   :caption: Old\n\n   OLD\n",
        ),
        ("a.rst", RST + "Changelog\n=========\n\n1.0\n---\n\n::\n\n   OLD(1)\n\nUse\n===\n\n::\n\n   NEW(1)\n"),
        ("a.md", MD + "<!-- erstwhile: ignore[ERS001] -->\n\n```pycon\n>>> OLD\n>>> OLD(\n```\n\n>>> NEW\n"),
        ("a.md", MD + "Write `<!-- erstwhile: ignore-file -->` to keep a page.\n```python\nNEW\n```\n"),
        ("a.rst", RST + ".. erstwhile: ignore\n\n.. doctest::\n\n   >>> OLD\n\nBefore:\n\n>>> NEW\n"),
        ("a.rst", ".. erstwhile: ignore-file\n\n>>> import shapes\n>>> OLD\n"),
        ("CHANGELOG.md", MD + CALL),
        ("docs/whats_new/v1.0.md", MD + CALL),
        ("docs/upgrading-to-2.md", MD + CALL),
        ("a.md", MD + "```\nNEW(1, 2)\n```\n```\n$ tool OLD(1)\n```\nThen:\n\n    x = NEW\n\n    y = 1\n\nOLD(1)\n"),
        ("a.md", MD + "!!! note\n\n    Before:\n\n    ```python\n    OLD\n    ```\n```sh\n\n    OLD(1)\n```\n" + AFTER),
        ("a.py", 'import shapes\n"""\n```\nNEW("a")\n```\nOLD(1)\n```\nNEW(1)\n```\n"""\n'),
        ("a.txt", "Words.\n" * 50_000 + ">>> import shapes\n>>> NEW\n"),
        # Docstrings.
        ("a.py", 'import shapes\ndef f():\n    """Use::\n\n        x = NEW("a")\n\n    But not OLD(1).\n    """\n'),
        (
            "a.py",
            'r"""A.\n\n.. code-block:: python\n\n   import shapes\n\n.. note::\n\n   OLD(1)\n\n::\n\n  NEW(1)\n"""',
        ),
        (
            "a.py",
            'class A:\n    """\n    ```python\n    import shapes\n    NEW\n    ```\n    >>> NEW\n    """\n',
        ),
        ("a.py", 'import shapes\n"""Instead of::\n\n    OLD(1)\n\nwrite::\n\n    shapes.area(1)\n"""\n'),
        ("a.py", 'import shapes\nf(\n    """\n    ```python\n    x = OLD(1)\n    ```\n    """\n)\n'),
        ("docs/exchanges.md", MD + CALL.replace("OLD", "NEW")),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_migrated(project, name, page, line_end):
    before, after = sides(page.replace("\n", line_end))
    assert migrated(project, name, before) == after


@pytest.mark.parametrize(
    ("head", "margin", "tail"), [("```python\n", "", "```\n"), ("> ```py\n", "> ", "> ```\n"), ("::\n\n", "\t", "")]
)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from collections import Mapping, deque\nf()",
            "from collections import deque\nfrom collections.abc import Mapping\nf()",
        ),
        ("import os\nimport numpy as np\n\nnp.float(1)", "import os\n\nfloat(1)"),
        ("def f():\n    import numpy\n    return numpy.float(1)", "def f():\n    return float(1)"),
    ],
)
def test_lines_come_and_go_with_their_margin(project, head, margin, tail, before, after):
    def page(code):
        return head + "".join(f"{margin}{line}".rstrip() + "\n" for line in code.split("\n")) + tail

    assert migrated(project, "a.md" if tail else "a.rst", page(before)) == page(after)


def test_a_label_that_may_be_about_something_else_is_a_finding(project):
    page = f"{MD}Replace this:\n```python\nshapes.calc_area(1, 2)\n```\nwith your own sizes.\n"
    assert (project.write({"a.md": page}).run("migrate").code, project.findings()) == (1, [("a.md", 7, "ERS206")])
    project.run("migrate", "--interactive", stdin=b"y\n")
    assert project.read("a.md") == page.replace("calc_area", "area")


def test_an_old_path_in_what_a_pages_example_expects(project):
    project.write({"a.txt": ">>> import shapes\n>>> name()\n'shapes.calc_area'\n\nshapes.calc_area\n"})
    assert project.findings() == project.findings("--audit") == [("a.txt", 2, "ERS206")]


def notebook(*cells):
    listed = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4}, indent=1)


@pytest.mark.parametrize(("declared", "code"), [("float", 0), ("np.float", 2)])
def test_a_builtin_in_a_cell_that_is_no_python_is_no_old_name(project, environment, declared, code):
    environment.install({"numpy/__init__.py": ""}, name="numpy", version="2.5")
    cells = ("code", "import numpy as np"), ("code", f"%%cython\ncdef {declared} total = 0")
    assert project.write({"a.ipynb": notebook(*cells)}).run("check").code == code


def test_the_blocks_of_a_markdown_cell(project):
    prose = 'OLD """\\\n```python\nNEW("\\n")\n```\n\n```python\nfrom collections import Mapping, deque\n```'
    before, after = sides(prose)
    after = after.replace("Mapping, deque", "deque\nfrom collections.abc import Mapping")
    cells = [("code", "import shapes"), ("markdown", "```python\nshapes = 1\n```")]
    assert migrated(project, "a.ipynb", notebook(*cells, ("markdown", before), ("code", "shapes.calc_area"))) == (
        notebook(*cells, ("markdown", after), ("code", "shapes.area"))
    )


def test_a_finding_in_a_markdown_cell_is_placed_and_can_be_suppressed(project):
    project.write(
        {"a.ipynb": notebook(("code", "import shapes"), ("markdown", '"A"\n```python\nshapes.sketch()\n```'))}
    )
    (found,) = project.run("check", "--output-format", "json").json["findings"]
    assert (found["cell"], found["line"], found["column"]) == (2, 3, 8)
    assert (project.run("check", "--add-ignore").code, project.findings()) == (0, [])


def test_a_sketch_in_a_docstring_is_a_warning(project):
    result = project.write({"a.py": 'import shapes\n"""\n```py\nshapes.calc_area(<w>)\n```\n"""'}).run("check")
    assert (result.code, result.err.startswith("warning: a.py:4:1: this code may use")) == (0, True)


def test_a_block_that_does_not_parse_is_a_warning_and_keeps_its_names_bound(project):
    page = "```python\nfrom shapes import calc_area\n```\n```python\ncalc_area(<width>, 2)\n```\n"
    result = project.write({"a.md": page}).run("migrate")
    assert (result.code, project.read("a.md")) == (0, page.replace("import ", "import area as "))
    assert result.err.startswith("warning: a.md:5:1: this code may use the old name `calc_area`")


@pytest.mark.parametrize(
    "page", ["```python\nimport numpy as np\n```\n", "Use `np.sum`.\n```py\nimport numpy as np\nx = 1\n```\n"]
)
def test_an_import_stays_for_its_block_and_for_the_prose(project, page):
    assert migrated(project, "a.md", page + "```python\nnp.float(1)\n```\n") == page + "```python\nfloat(1)\n```\n"


def test_a_finding_is_placed_in_the_page_and_can_be_suppressed(project):
    project.write({"a.rst": RST + "Then::\n\n     x = shapes.sketch()\n"})
    (found,) = project.run("check", "--output-format", "json").json["findings"]
    assert (found["line"], found["column"]) == (7, 17)
    assert (project.run("check", "--add-ignore").code, project.findings()) == (0, [])
    assert project.read("a.rst").endswith("sketch()  # erstwhile: ignore[ERS207]\n")

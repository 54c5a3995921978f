"""`erstwhile packs` and `erstwhile explain`. scripts/prove_packs.py holds the entries against real releases."""

import re

import pytest

PACKS = [
    *("cuda", "cuda-python", "django", "flask", "matplotlib", "networkx", "numpy", "pandas", "pillow", "pyopencl"),
    *("python", "scikit-learn", "scipy", "setuptools", "sqlalchemy", "torch"),
]
MANIFEST = """
    format = 1
    package = "shapes"

    [[name]]
    old = "shapes.calc_area"
    new = "shapes.get_area"
    since = "2.0"
    reason = "Shorter.\\u001b[2J"

    [[name]]
    old = "shapes.get_area"
    new = "shapes.area"
    since = "3.0"
"""


def rows(result):
    """The cells of a printed table, without its heading."""
    return [re.split(r"  +", line) for line in result.out.partition("\n\n")[0].splitlines()[1:]]


def headings(result):
    return [line for line in result.out.splitlines() if line[:1].strip()]


def test_the_list_counts_what_each_pack_shows(project):
    result = project.run("packs")
    assert (result.code, [row[0] for row in rows(result)]) == (0, PACKS)
    for name, total, *counts in rows(result):
        grades = [row[2] for row in rows(project.run("packs", name))]
        assert len(grades) == int(total) > 0
        assert [str(grades.count(grade)) for grade in ("safe", "unsafe", "review")] == counts


def test_a_pack_lists_each_kind_of_entry(project):
    listed = rows(project.run("packs", "numpy"))
    assert ["numpy.float_", "2.0", "safe", "numpy.float64"] in listed
    assert ["numpy.NINF", "2.0", "safe", "-numpy.inf"] in listed
    assert ["numpy.reshape(newshape=)", "2.4", "safe", "numpy.reshape(shape=)"] in listed
    assert ["numpy.alen", "1.23", "unsafe", "builtins.len"] in listed
    assert ["numpy.who", "2.0", "review", "-"] in listed


@pytest.mark.parametrize("name", ["pydantic", "../packs/numpy", ""])
def test_an_unknown_pack_is_refused_with_the_choices(project, name):
    result = project.run("packs", name)
    assert (result.code, result.out) == (2, "")
    assert ", ".join(PACKS) in result.err


def test_an_unsafe_entry_says_how_it_differs(project):
    result = project.run("explain", "fractions.gcd")
    assert result.code == 0
    for fact in ("math.gcd", "python 3.5", "python 3.9", "never negative", "only with --unsafe-fixes"):
        assert fact in result.out


def test_a_removal_gives_its_advice(project):
    out = project.run("explain", "numpy.irr").out
    assert "numpy-financial" in out
    assert "becomes" not in out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "tostring",
            [
                "numpy.ndarray.tostring",
                "numpy.generic.tostring",
                "numpy.lib.user_array.container.tostring",
                "PIL.Image.Image.tostring",
                "array.array.tostring",
            ],
        ),
        ("Thread.setDaemon()", ["threading.Thread.setDaemon(daemonic)"]),
        ("numpy:float_", ["numpy.float_"]),
        ("newshape", ["numpy.reshape(newshape=)"]),
        ("numpy.reshape", ["numpy.reshape(newshape=)", "numpy.reshape(a=)"]),
        ("imp.find_module", ["imp"]),
        ("imp.reload", ["imp.reload"]),
        ("cuda.cuda", ["cuda.cuda"]),
        ("cuda.cuda.cuInit", ["cuda.cuda"]),
        ("cuda.cuda.cuCtxCreate", ["cuda.bindings.driver.cuCtxCreate(flags, dev)"]),
    ],
)
def test_a_name_is_found_as_people_spell_it(project, name, expected):
    assert headings(project.run("explain", name)) == expected


def test_a_name_that_came_back_is_still_explained(environment, project):
    environment.install({"numpy/__init__.py": ""}, "numpy", "2.1")
    assert "numpy 2.0 has the name again" in project.run("explain", "numpy.bool").out


@pytest.mark.parametrize(("name", "meant"), [("np.float_", "numpy.float_"), ("fractions.gdc", "fractions.gcd")])
def test_a_near_miss_gets_a_suggestion(project, name, meant):
    result = project.run("explain", name)
    assert (result.code, result.out) == (2, "")
    assert f"did you mean {meant}" in result.err


def test_an_installed_manifest_is_searched_and_its_chain_followed(environment, project):
    environment.install({"shapes/__init__.py": "", "shapes/renames.toml": MANIFEST}, "shapes", "3.0")
    out = project.run("explain", "calc_area").out
    assert "becomes:  shapes.get_area\n  and then: shapes.area\n" in out
    assert "Shorter.\\x1b[2J" in out


def test_a_named_manifest_is_searched(project):
    project.write({"rules.toml": MANIFEST})
    assert project.run("explain", "shapes.calc_area").code == 2
    assert project.run("explain", "shapes.calc_area", "--manifest", "rules.toml").code == 0


@pytest.mark.parametrize("name", ["ERS101", "ers101", "behaves-differently"])
def test_a_code_is_explained(project, name):
    result = project.run("explain", name)
    assert (result.code, headings(result)) == (0, ["ERS101 behaves-differently (unsafe)"])
    assert "--unsafe-fixes" in result.out


def test_an_unknown_code_is_refused_with_the_choices(project):
    result = project.run("explain", "ERS999")
    assert result.code == 2
    assert "ERS001, ERS101" in result.err


def test_a_librarys_pack_applies_only_where_the_library_is_imported(project):
    project.write({"rows.py": "def show(table):\n    return table.iteritems()\n"})
    assert project.run("check").code == 0
    project.write({"main.py": "import os, pandas\n"})
    assert "pandas.DataFrame.iteritems" in project.run("check", "--target", "pandas=3.0").out


def test_a_name_that_is_gone_passes_the_declared_floor_only_on_request(project, environment):
    environment.install({"jinja2/__init__.py": "def pass_context(function): ...\n"}, name="jinja2", version="3.1")
    old = "import jinja2\n@jinja2.contextfunction\ndef show(context): ...\n"
    project.write({"main.py": old, "requirements.txt": "jinja2>=2.10\n"})
    assert (project.run("migrate").code, project.read("main.py")) == (1, old)
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert project.read("main.py") == old.replace("contextfunction", "pass_context")


def test_a_builtin_that_a_star_import_now_hides_is_reported(project):
    project.write({"main.py": "import numpy\nfrom numpy import *\nmin(3, 0), min([3]), numpy.min([[3]], 0)\n"})
    found = project.run("check", "--target", "numpy=2.0", "--output-format", "json").json["findings"]
    assert [(each["old"], each["column"]) for each in found] == [("numpy.min", 1)]


def test_a_module_whose_backport_is_installed_is_no_finding(project, environment):
    project.write({"main.py": "import imghdr\n"})
    assert project.run("check", "--target", "python=3.13").code == 1
    environment.install({"imghdr/__init__.py": ""}, name="standard_imghdr", version="3.13.0")
    assert project.run("check", "--target", "python=3.13").code == 0


def test_keywords_go_to_a_successor_that_is_a_partial(project, environment):
    urls = "from functools import partial\nre_path = partial(print)\n"
    environment.install({"django/__init__.py": "", "django/urls.py": urls}, name="django", version="5.2")
    project.write({"main.py": "from django.conf.urls import url\nurl('a', print, name='b')\n"})
    assert project.run("migrate").code == 0
    assert project.read("main.py") == "from django.urls import re_path\nre_path('a', print, name='b')\n"

"""`select`, `ignore`, `per-file-ignores` and `extend-manifest`."""

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

MIXED = """
    import logging
    import shapes
    shapes.calc_area(1, 2)
    shapes.sketch()
    logging.warn("x")
    def sign(canvas):
        canvas.draw_line()
"""
AREA, SKETCH, WARN, LINE = 3, 4, 5, 7
TIED = {
    "chart.py": "import shapes\nclass Chart(shapes.Canvas):\n    def draw_line(self):\n        return 2\n",
    "use.py": "from chart import Chart\nChart().draw_line()\n",
}


@pytest.mark.parametrize(
    ("settings", "flags", "lines"),
    [
        ("", "--select ERS001", [AREA, WARN]),
        ("", "--select ERS1,removed", [SKETCH, LINE]),
        ("", "--select ers1 --select ERS2", [SKETCH, LINE]),
        ("", "--select python", [WARN]),
        ("", "--select shapes.Canvas", [LINE]),
        ("", "--select shapes.calc_area,ERS207", [AREA, SKETCH]),
        ("", "--select shapes --ignore ERS2", [AREA, LINE]),
        ("", "--select ERS001 --ignore shapes", [WARN]),
        ("", "--select shapes.sketch --ignore shapes", [SKETCH]),
        ("", "--select ERS102 --ignore ERS1", [LINE]),
        ("", "--select ERS102 --ignore ERS102", []),
        ("", "--select ALL --ignore logging.warn,pandas.DataFrame.append", [AREA, SKETCH, LINE]),
        ("ignore = ['ERS001']", "", [SKETCH, LINE]),
        ("ignore = ['ERS001']", "--ignore ERS2", [LINE]),
        ("ignore = ['ERS001']", "--select ERS0", [AREA, WARN]),
        ("ignore = ['ERS001']", "--extend-select python", [SKETCH, WARN, LINE]),
        ("select = ['shapes.sketch']", "--ignore shapes", []),
        ("select = ['python']\nextend-select = ['ERS207']", "", [SKETCH, WARN]),
        ("per-file-ignores = { 'a.py' = ['shapes'] }", "", [WARN]),
        ("per-file-ignores = { 'src/*' = ['ALL'], 'b.py' = ['ERS1'] }", "--select ALL", []),
        ("per-file-ignores = { 'src' = ['ERS0', 'ERS1'] }", "", [SKETCH]),
        ("per-file-ignores = { '!tests/**' = ['ERS001'] }", "", [SKETCH, LINE]),
        ("per-file-ignores = { 'a.py' = ['ALL'] }", "--per-file-ignores *.py:ERS001,a.py:ERS1", [SKETCH]),
        ("per-file-ignores = { 'a.py' = ['ERS0'] }", "--extend-per-file-ignores {a,b}.py:ERS1", [SKETCH]),
        ("extend-per-file-ignores = { '**/{docs,src}/*' = ['shapes'] }", "--per-file-ignores b.py:ALL", [WARN]),
        ("per-file-ignores = { './s*.py' = ['ERS0'], 'lib/*.py' = ['ALL'] }", "", [SKETCH, LINE]),
        ("select = []", "", []),
        ("select = []\nextend-select = ['python']", "", [WARN]),
    ],
)
def test_precedence(project, settings, flags, lines):
    project.write({"src/a.py": MIXED, "pyproject.toml": f"[tool.erstwhile]\n{settings}"})
    assert [line for _, line, _ in project.findings(*flags.split())] == lines
    assert [line for _, line, _ in project.findings(*flags.split(), cwd="src")] == lines


def test_only_the_chosen_clause_of_an_import_changes(project):
    project.write({"a.py": "from collections import Mapping, Sequence\nprint(Mapping, Sequence)\n"})
    assert project.run("migrate", "--select", "collections.Mapping").code == 0
    assert project.read("a.py").startswith("from collections import Sequence\nfrom collections.abc import Mapping\n")


@pytest.mark.parametrize(("ignored", "held"), [("use.py", "chart.py"), ("chart.py", "use.py")])
def test_half_a_rename_is_never_made(project, ignored, held):
    before = project.write(TIED).snapshot()
    result = project.run("migrate", "--per-file-ignores", f"{ignored}:ERS001", "--select", "ERS001")
    assert (result.code, project.snapshot()) == (1, before)
    assert f"--> {held}" in result.out and f"a use in {ignored} (it is not selected)" in result.out


def test_an_ignored_doubt_still_holds_its_partners(project):
    before = project.write({**TIED, "use.py": "import chart\ndef f(x):\n    x.draw_line()\nprint(chart.Chart(), f)\n"})
    before = before.snapshot()
    project.run("migrate", "--unsafe-fixes", "--ignore", "ERS1,ERS2")
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--select ERS9", "there is no code ERS9"),
        ("--ignore np.NaN", "did you mean numpy.NaN"),
        ("--select nunpy", "did you mean numpy"),
        ("--select ,", "it names nothing"),
        ("--per-file-ignores a.py", "a pattern and a rule"),
        ("--extend-manifest absent.toml", "absent.toml"),
    ],
)
def test_a_slip_is_an_error_and_nothing_is_written(project, flags, cause):
    before = project.write({"a.py": MIXED}).snapshot()
    result = project.run("migrate", *flags.split())
    assert (result.code, project.snapshot()) == (2, before) and cause in result.err


def test_settings_may_name_a_library_that_is_absent_here(project):
    result = project.write({"a.py": "", "pyproject.toml": "tool.erstwhile.ignore = ['other.name']"}).run("check")
    assert result.code == 0 and "`other.name` is no code, pack or old name" in result.err


def test_an_extra_manifest_adds_to_the_rules_and_wins(project):
    extra = 'format = 1\npackage = "shapes"\nname = [{ old = "shapes.sketch", new = "shapes.area", since = "2.0" }]'
    project.write(
        {"src/a.py": MIXED, "own.toml": extra, "pyproject.toml": "tool.erstwhile.extend-manifest = 'own.toml'"}
    )
    assert [code for _, _, code in project.findings(cwd="src")] == ["ERS001", "ERS001", "ERS001", "ERS102"]
    assert [line for _, line, _ in project.findings("--pack", "python")] == [SKETCH, WARN]

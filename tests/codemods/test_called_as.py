"""Methods that users write for a library, and that it now calls with other arguments."""

import pytest

SOURCE = """
class Widget:
    def show(self):
        return self.paint("a", 1, theme="dark"), self.load("a")

    def paint(self, name, size, theme=None): ...
    def load(self, value): ...
"""
MANIFEST = """
format = 1
package = "forms"
removal = [
  { of = "forms.Widget", old = "paint", called_as = "name, size, theme=", since = "2.0", advice = "Take it." },
  { of = "forms.Widget", old = "load", called_as = "value", since = "2.0", advice = "Drop the context." },
  { of = "forms.Widget", old = "wipe", successors = ["clear"], since = "2.0", advice = "Write clear." },
]
"""
PROGRAM = "import forms\nclass Own({}):\n    def {}:\n        pass\nOwn().show()\n"


@pytest.fixture(autouse=True)
def library(environment):
    environment.install({"forms/__init__.py": SOURCE, "forms/renames.toml": MANIFEST}, name="forms")


def codes(project):
    return [each["code"] for each in project.run("check", "--output-format=json").json["findings"]]


@pytest.mark.parametrize(
    ("base", "method", "found"),
    [
        ("forms.Widget", "wipe(self)", ["ERS207"]),
        ("forms.Widget", "wipe(self): ...\n    def clear(self)", []),
        ("object", "wipe(self)", []),
        ("forms.Widget", "clear(self): ...\nclass Below(Own):\n    def wipe(self)", []),
    ],
)
def test_an_override_that_is_now_skipped_is_reported_unless_its_successor_is_there(project, base, method, found):
    assert codes(project.write({"main.py": PROGRAM.format(base, method)})) == found


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("paint(self, name, size)", "paint(self, name, size, theme=None)"),
        ("paint(self, name, size=(1, 2),)", "paint(self, name, size=(1, 2), theme=None,)"),
        ("paint(self, name: str)", "paint(self, name: str, size=None, theme=None)"),
        ("load(self, value, context)", "load(self, value, context=None)"),
        ("load(self, value: str, context: dict)", "load(self, value: str, context: dict = None)"),
    ],
)
def test_an_override_gets_the_parameters_that_take_the_call(project, environment, old, new):
    project.write({"main.py": PROGRAM.format("forms.Widget", old)})
    assert codes(project) == ["ERS101"]
    project.run("migrate", "--unsafe-fixes")
    assert (project.read("main.py"), codes(project)) == (PROGRAM.format("forms.Widget", new), [])
    assert environment.execute("main.py", cwd=project.root).code == 0


@pytest.mark.parametrize(
    "method",
    [
        "paint(self, size)",
        "paint(self, theme=None)",
        "paint(self, *args)",
        "paint(self, name, size=(1))",
        "paint(self, name, size: (int))",
        "paint(self, name, size=(  # points\n 1))",
        "paint(self, name, size):\n        print(theme)\n    def other(self)",
        "load(self, value, a, b)",
    ],
)
def test_an_override_that_needs_more_than_an_addition_is_reported(project, method):
    project.write({"main.py": PROGRAM.format("forms.Widget", method)})
    assert codes(project) == ["ERS207"]


@pytest.mark.parametrize(
    ("base", "method"),
    [
        ("forms.Widget", "paint(self, *args, **kwargs)"),
        ("forms.Widget", "paint(self, label, width, theme)"),
        ("forms.Widget", "load(self, value, context=None)"),
        ("dict", "paint(self, name)"),
    ],
)
def test_a_method_that_takes_the_call_or_is_not_for_the_library_is_left(project, base, method):
    project.write({"main.py": PROGRAM.format(base, method)})
    assert codes(project) == []


@pytest.mark.parametrize("arguments", ["a=, b", "a b", "a), (b", "*a", "a, "])
def test_faulty_arguments_are_refused_by_name(project, arguments):
    project.write({"bad.toml": MANIFEST.replace('"value"', f'"{arguments}"'), "main.py": ""})
    result = project.run("check", "--manifest", "bad.toml")
    assert result.code == 2 and "`called_as` must list the arguments" in result.err

"""The engine as a LibCST codemod."""

import subprocess
import sys

import libcst
import pytest
from libcst.codemod import CodemodContext, TransformFailure, transform_module

from erstwhile_codemods.codemod import MigrateCommand

pytestmark = pytest.mark.usefixtures("small_library")

OLD = "import shapes\nshapes.calc_area(2, 3)\n"
NEW = "import shapes\nshapes.area(2, 3)\n"
ODD = b"\xef\xbb\xbftry :\r\n  pass\r\nexcept OSError :\n  pass\r\n"
TOOL = [sys.executable, "-m", "libcst.tool", "codemod", "-x", "erstwhile_codemods.codemod.MigrateCommand"]


def tool(project, *arguments, text=None):
    command = [*TOOL, "--no-format", "--hide-progress", *arguments]
    return subprocess.run(command, cwd=project.root, input=text, capture_output=True, text=True)


@pytest.mark.parametrize("jobs", [[], ["--jobs", "2"]])
def test_a_folder(project, environment, jobs):
    together = {
        "base.py": "import shapes\nclass Own(shapes.Canvas):\n    def draw_line(self):\n        return 2\n",
        "user.py": "from base import Own\nassert Own().draw_line() == 2\n",
    }
    project.write({"odd.py": ODD + OLD.encode(), "clean.py": ODD, "left.py": OLD + "shapes.sketch()\n", **together})
    project.write({".venv/theirs.py": OLD})
    done = tool(project, *jobs, ".")
    assert done.returncode == 0, done.stderr
    after = project.snapshot()
    assert (after["odd.py"], after["clean.py"], after[".venv/theirs.py"]) == (ODD + NEW.encode(), ODD, OLD.encode())
    assert project.read("left.py") == NEW + "shapes.sketch()\n"
    assert "ERS207 `shapes.sketch` has no equivalent" in done.stderr
    assert {name: project.read(name) for name in together} == together
    assert done.stderr.count("ERS205") == 2


def test_standard_input_with_the_rule_flags(project):
    project.write({"pyproject.toml": "project.dependencies = ['shapes>=1']"})
    done = tool(project, "--target", "shapes=2", "-", text=OLD)
    assert (done.returncode, done.stdout) == (0, NEW + "\n")


def test_a_tree_from_an_earlier_codemod(project):
    project.write({"pyproject.toml": "", "main.py": OLD})
    command = MigrateCommand(CodemodContext(filename=str(project.root / "main.py")))
    tree = command.transform_module(libcst.parse_module(OLD + "added = 1\n"))
    assert (tree.code, project.read("main.py")) == (NEW + "added = 1\n", OLD)
    assert tree.with_changes(body=tree.body[:2]).code == NEW
    assert tree.visit(libcst.CSTTransformer()).code == tree.code


def test_held_names_and_bad_flags_are_said(project, monkeypatch):
    monkeypatch.chdir(project.root)
    held = transform_module(MigrateCommand(CodemodContext(), target=["shapes=1", "typo=1"]), OLD)
    assert held.code == OLD
    assert [message.split()[:3] for message in held.warning_messages] == [
        ["the", "target", "for"],
        ["Held", "back", "1"],
    ]
    failed = transform_module(MigrateCommand(CodemodContext(), pack=["numpie"]), OLD)
    assert isinstance(failed, TransformFailure)
    assert "no pack called numpie" in str(failed.error)

"""`erstwhile rename` moves modules and packages."""

import os
import subprocess

import pytest

from .renaming import LIBRARY, PYPROJECT, refused, rename, run

NESTED = {
    "pyproject.toml": PYPROJECT,
    "lib/__init__.py": "from .old.a import A\nfrom .one import ONE\nSAME = old.a.A\n",
    "lib/base.py": "BASE = 1\n",
    "lib/one.py": "from . import base\nfrom .base import BASE\nONE = BASE + base.BASE\n",
    "lib/old/__init__.py": "from .. import base\nfrom . import a\n",
    "lib/old/a.py": "from ..base import BASE\nfrom .b import B\nfrom ..old import b\nA = BASE + B + b.B\n",
    "lib/old/b.py": "B = 2\n",
    "lib/old/data.txt": "data\n",
    "lib/sub/__init__.py": "",
    "lib/sub/user.py": "import lib.old.b\nfrom ..old.a import A\nfrom .. import old, one\nX = old.b.B + lib.old.b.B\n",
}


@pytest.fixture
def library(project):
    return project.write(LIBRARY)


@pytest.mark.parametrize(("old", "new"), [("old", "new"), ("one", "sub.one"), ("old.a", "top"), ("old.b", "sub.c")])
def test_a_module_moves_with_its_relative_imports(project, old, new):
    project.write(NESTED)
    if old == "old.a":
        project.write({"lib/__init__.py": "from .old.a import A\nfrom .one import ONE\n"})
    rename(project, f"lib.{old}", f"lib.{new}")
    assert run(project, "import lib.sub.user as u, lib; assert (lib.A, lib.ONE, u.X) == (5, 2, 4)") == []
    assert len(run(project, f"import lib.{old} as a, lib.{new} as b; assert a is b")) == 1


def test_a_package_moves_to_another_with_its_data_and_modes(project):
    project.write({**NESTED, "lib/__init__.py": "from .old.a import A\n"})
    (project.root / "lib/old/a.py").chmod(0o755)
    rename(project, "lib.old", "lib.sub.new")
    assert project.read("lib/sub/new/a.py").startswith("from ...base import BASE\nfrom .b import B\n")
    assert project.read("lib/sub/new/data.txt") == "data\n"
    assert os.access(project.root / "lib/sub/new/a.py", os.X_OK)
    assert not (project.root / "lib/old").exists()
    assert run(project, "import lib.sub.user as u; assert (u.A, u.X) == (5, 4)") == []


def test_what_a_move_may_break_is_reported(project):
    packaging = PYPROJECT + '[project.scripts]\none = "lib.one:main"\n'
    project.write({**NESTED, "pyproject.toml": packaging, "lib/one.py": "ONE = __file__\n"})
    result = rename(project, "lib.one", "lib.sub.one", code=1)
    assert "pyproject.toml:5" in result.err
    assert "lib/sub/one.py:1" in result.err


@pytest.mark.parametrize("new", ["lib.new", "lib.sub.new"])
@pytest.mark.usefixtures("needs_git")
def test_the_diff_is_what_would_be_written(make_project, new):
    files = {**NESTED, "lib/__init__.py": "from .old.a import A\n"}
    shown, written = make_project(files), make_project(files)
    before = shown.snapshot()
    patch = rename(shown, "lib.old", new, "--diff", code=1).out
    assert shown.snapshot() == before
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=shown.root, check=True)
    rename(written, "lib.old", new)
    assert shown.snapshot() == written.snapshot()


def test_a_file_that_cannot_be_written_takes_the_move_back(library):
    (library.root / "tests/test_it.py").chmod(0o444)
    assert "read-only" in refused(library, "shapes.util", "helpers")

"""The environment is the project's and never a tool's, and nothing in the checkout is run to read it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

OLD = "import shapes\nshapes.calc_area(2, 3)\n"
NEW = "import shapes\nshapes.area(2, 3)\n"
MANIFEST = 'format = 1\npackage = "shapes"\nname = [{ old = "shapes.calc_area", new = "shapes.area", since = "2.0" }]'
LIBRARY = {"shapes/__init__.py": "def area(w, h): ...\n", "shapes/renames.toml": MANIFEST}
HOME = Path(sys.executable).resolve().parent
FOUND = [("a.py", 2, "ERS001")]


@pytest.fixture
def inactive(monkeypatch, environment):
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.setenv("PATH", str(environment.python.parent))


def test_only_the_environment_below_an_overlay_counts(project, environment, make_environment):
    environment.install({}, "shapes", "1.0")  # what the tool itself needs
    with open(environment.folder / "pyvenv.cfg", "a") as file:
        file.write(f"extends-environment = {make_environment(LIBRARY).folder}\n")
    assert project.write({"a.py": OLD}).findings() == FOUND


def test_a_site_folder_that_a_pth_file_adds(project, environment, make_environment):
    environment.install(
        {"more.pth": f"import site; site.addsitedir({str(make_environment(LIBRARY).site)!r})\n"}, "more"
    )
    assert project.write({"a.py": OLD}).findings() == FOUND


@pytest.mark.usefixtures("inactive")
@pytest.mark.parametrize("own", [".venv", "venv", None])
def test_condas_base_comes_last(project, make_environment, monkeypatch, own):
    base = make_environment(None if own else LIBRARY)
    make_environment(LIBRARY, folder=project.root / own if own else None)
    monkeypatch.setenv("CONDA_PREFIX", str(base.folder))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert project.write({"a.py": OLD}).findings() == FOUND


def test_a_hook_prefers_the_projects_environment_to_pre_commits(project, environment, make_environment, monkeypatch):
    (environment.folder / ".install_state_v2").touch()
    tool = make_environment()
    (tool.python.parent / "pre-commit").touch()
    make_environment(LIBRARY, folder=project.root / ".venv")
    monkeypatch.setenv("PATH", os.pathsep.join([str(environment.python.parent), str(tool.python.parent)]))
    assert project.write({"a.py": OLD}).findings() == FOUND


@pytest.mark.usefixtures("inactive")
@pytest.mark.parametrize("mark", ["uv-receipt.toml", "pipx_metadata.json", "../../archive-v0"])
def test_a_tools_environment_on_path_is_passed_over(project, make_environment, monkeypatch, tmp_path, mark):
    tool = make_environment(folder=tmp_path / "archive-v0" / "tool" if "/" in mark else None)
    (tool.folder / mark).touch()
    folders = (each.python.parent for each in (tool, make_environment(LIBRARY)))
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    assert project.write({"a.py": OLD}).findings() == FOUND


def test_an_active_environment_without_the_dependencies_gives_way(project, make_environment):
    project.write({"a.py": OLD, "requirements.txt": "shapes"})
    assert "requirements.txt requires shapes, which" in project.run("check").err
    make_environment(LIBRARY, folder=project.root / ".venv")
    assert (project.findings(), project.run("check").err) == (FOUND, "")


def test_the_projects_own_environment_counts_beside_an_active_one(project, environment, make_environment):
    own = make_environment(LIBRARY, folder=project.root / ".venv")
    assert project.write({"a.py": OLD}).findings() == FOUND
    environment.install(LIBRARY)
    (own.site / "shapes-2.0.dist-info").rename(own.site / "shapes-1.0.dist-info")
    assert "because shapes 1.0 is installed for .venv/bin/python" in project.run("migrate").out
    assert project.findings("--python", environment.python) == FOUND


def test_what_condas_file_needs(project, environment):
    project.write({"a.py": OLD, "environment.yml": "dependencies: [python, pip, __cuda, cmake, pytorch, pip: [b]]"})
    assert "environment.yml requires b, cmake, torch, which" in project.run("check").err
    (environment.folder / "conda-meta").mkdir()
    for record in ("cmake-4.0-h0_0.json", "pytorch-2.0-py_0.json"):
        (environment.folder / "conda-meta" / record).touch()
    assert "environment.yml requires b, which" in project.run("check").err
    environment.install(LIBRARY)
    assert project.write({"requirements.txt": "shapes"}).run("check").err == ""


@pytest.mark.usefixtures("inactive")
@pytest.mark.parametrize("name", [".venv311", ".pixi/envs/dev"])
def test_the_only_environment_counts_whatever_its_name(project, make_environment, name):
    make_environment(LIBRARY, folder=project.root / name)
    assert (project.write({"a.py": OLD}).findings(), project.run("check").err) == (FOUND, "")


@pytest.mark.usefixtures("inactive")
def test_a_member_finds_its_workspaces_environment(project, make_environment):
    make_environment(LIBRARY, folder=project.root / ".venv")
    project.write({"pyproject.toml": "", "packages/one/pyproject.toml": "", "packages/one/a.py": OLD})
    assert project.findings(cwd="packages/one") == FOUND


def test_each_member_has_its_own_environment(project, make_environment):
    make_environment(LIBRARY, folder=project.root / "new/.venv")
    make_environment(LIBRARY, version="1.0", folder=project.root / "old/.venv")
    result = project.write({"new/a.py": OLD, "old/a.py": OLD}).run("migrate")
    assert (project.read("new/a.py"), project.read("old/a.py")) == (NEW, OLD)
    assert "Held back 1 use because shapes 1.0 is installed" in result.out


@pytest.mark.usefixtures("inactive")
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": "tool.erstwhile.python = '.venv/bin/python'"}, 2),
        ({".venv/pyvenv.cfg": ""}, 2),
        (
            {".venv/pyvenv.cfg": f"home = {HOME}\ninclude-system-site-packages = true"},
            0,
        ),
        ({".venv/conda-meta/python-3.12.1-0.json": "", ".venv/lib/python3.12/os.py": ""}, 0),
        ({}, 0),
    ],
)
def test_no_interpreter_in_the_checkout_is_started(project, monkeypatch, files, expected):
    project.write({".venv/bin/python": f"#!/bin/sh\n: > {project.root}/ran\n", "a.py": "", **files})
    (project.root / ".venv/bin/python").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([".venv/bin", f"{project.root}/.venv/bin", os.environ["PATH"], "/bin"]))
    result = project.run("check")
    assert (result.code, "pass it with --python" in result.err) == (expected, expected == 2)
    assert not (project.root / "ran").exists()


def test_the_command_as_a_module_imports_nothing_from_the_checkout(project):
    project.write(dict.fromkeys(["json.py", "yaml.py", "argparse.py"], "open('ran', 'w')") | {"environment.yml": ""})
    subprocess.run([sys.executable, "-m", "erstwhile_codemods", "check"], cwd=project.root, check=True)
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("marker", ["", "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"])
def test_a_manifest_in_an_old_style_namespace(project, environment, marker):
    files = {f"acme/{name}": text.replace('"shapes.', '"acme.shapes.') for name, text in LIBRARY.items()}
    environment.install({"acme/__init__.py": marker, **files})
    assert project.write({"a.py": OLD.replace("shapes", "acme.shapes")}).findings() == FOUND


@pytest.mark.parametrize(("since", "found"), [("1.0", FOUND), ("3.0", [])])
def test_an_older_copy_that_nothing_imports_hides_no_rename(project, environment, since, found):
    environment.install(LIBRARY)
    copy = {name: text.replace("calc_area", "other").replace("2.0", since) for name, text in LIBRARY.items()}
    project.write({f"unpacked/{name}": text for name, text in {**copy, "setup.py": ""}.items()})
    assert project.write({"a.py": OLD}).findings() == found

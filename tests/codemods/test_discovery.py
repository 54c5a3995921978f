"""Which environment a run uses, and which manifests it finds."""

import json
import os
import sys
from pathlib import Path

import pytest


def manifest(*olds, package="shapes"):
    entries = (f'[[name]]\nold = "{old}"\nnew = "{old}_new"\nsince = "1.0"\n' for old in olds)
    return f'format = 1\npackage = "{package}"\n' + "".join(entries)


def library(*olds, folder="shapes", package="shapes"):
    return {f"{folder}/__init__.py": "", f"{folder}/renames.toml": manifest(*olds, package=package)}


def uses(*olds):
    return {"main.py": "".join(f"import {old.rpartition('.')[0]}\n{old}()\n" for old in olds)}


def retired(project, *arguments, warning=""):
    result = project.run("check", "--output-format", "json", *arguments)
    assert warning in result.err if warning else not result.err
    return [finding["old"] for finding in result.json["findings"] if finding["kind"] != "missing"]


def test_the_order_of_environments(project, make_environment, monkeypatch):
    names = ["flag", "active", "conda", "local", "path"]
    made = {
        name: make_environment(library(f"shapes.{name}"), folder=project.root / ".venv" if name == "local" else None)
        for name in names
    }
    project.write(uses(*(f"shapes.{name}" for name in names)))
    monkeypatch.setenv("VIRTUAL_ENV", str(made["active"].folder))
    monkeypatch.setenv("CONDA_PREFIX", str(made["conda"].folder))
    monkeypatch.setenv("PATH", str(made["path"].python.parent))
    for spelling in (made["flag"].python, made["flag"].folder, made["flag"].python.parent):
        assert retired(project, "--python", spelling) == ["shapes.flag"]
    assert retired(project, "--python", "python") == ["shapes.path"]
    assert retired(project) == ["shapes.active"]
    monkeypatch.delenv("VIRTUAL_ENV")
    assert retired(project) == ["shapes.conda"]
    monkeypatch.delenv("CONDA_PREFIX")
    assert retired(project) == ["shapes.local"]
    made["local"].python.unlink()
    monkeypatch.setattr(sys, "base_prefix", "another")  # as when the command runs from a virtual environment
    assert retired(project, warning=f"those of {made['path'].python}") == ["shapes.path"]
    monkeypatch.setenv("PATH", "")
    assert "found no Python environment" in project.run("check").err


def test_a_hooks_own_environment_is_not_the_projects(project, environment, make_environment, monkeypatch):
    (environment.folder / ".install_state_v2").touch()
    make_environment(library("shapes.local"), folder=project.root / ".venv")
    active = make_environment(library("shapes.active"))
    project.write(uses("shapes.local", "shapes.active"))
    monkeypatch.setenv("PATH", str(environment.python.parent))
    assert retired(project) == ["shapes.local"]
    monkeypatch.setenv("PATH", os.pathsep.join([str(environment.python.parent), str(active.python.parent)]))
    assert retired(project) == ["shapes.active"]


@pytest.mark.parametrize("kind", ["virtual", "shares the system's packages", "bare"])
def test_none_of_the_environments_code_runs(project, environment, tmp_path, monkeypatch, kind):
    trap = f"import os; open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    environment.install({**library("shapes.f"), "shapes/__init__.py": trap, "sitecustomize.py": trap, "a.pth": trap})
    project.write({**uses("shapes.f"), "site.py": trap, "os.py": trap})
    monkeypatch.setenv("PYTHONPATH", str(environment.site))
    if kind == "shares the system's packages":
        with open(environment.folder / "pyvenv.cfg", "a") as file:
            file.write("include-system-site-packages = true\n")
    python = Path(sys.executable).resolve() if kind == "bare" else environment.python
    assert retired(project, "--python", python, "main.py") == ["shapes.f"]
    assert not (tmp_path / "ran").exists()


FINDERS = {
    "setuptools": "MAPPING: dict[str, str] = {{'shapes': '{source}/lib'}}\n",
    "editables": "from editables import Finder as F\nF.map_module('shapes', '{source}/lib/__init__.py')",
    "scikit-build-core": "install({{'shapes': '{source}/lib/__init__.py'}}, {{'shapes._c': 'shapes/_c.so'}}, None)\n",
    "meson-python": "def init():\n    MesonpyMetaFinder('shapes', {{'shapes'}}, '{source}/build', ['ninja'], False)\n",
}


@pytest.mark.parametrize("backend", FINDERS)
def test_an_editable_install_by_a_finder(project, environment, make_project, backend):
    source = make_project(library("shapes.f", folder="lib"))
    plan = {"python": {f"{source.root}/lib/__init__.py": {"destination": "{py_platlib}/shapes/__init__.py"}}}
    source.write({"build/meson-info/intro-install_plan.json": json.dumps(plan)})
    finder = FINDERS[backend].format(source=source.root)
    environment.install({"shapes.pth": "import _shapes_editable\n", "_shapes_editable.py": finder})
    assert retired(project.write(uses("shapes.f"))) == ["shapes.f"]


def test_an_editable_install_by_a_path(project, environment, make_project):
    source = make_project({**library("shapes.f", "shapes_io.g"), "shapes_io.py": ""})
    source.write({"pyproject.toml": "project.name = 'shapes'", **library("shapes.stale", folder="build/lib/shapes")})
    environment.install({"shapes.pth": f"# a comment\r\n{source.root}\r\n/absent\r\n"})
    assert retired(project.write(uses("shapes.f", "shapes_io.g", "shapes.stale"))) == ["shapes.f", "shapes_io.g"]


def test_a_namespace_package_owns_only_its_own_part(project, environment):
    environment.install(library("acme.shapes.f", "acme.other.g", folder="acme/shapes"))
    project.write(uses("acme.shapes.f", "acme.other.g"))
    assert retired(project, warning="acme.other.g is skipped") == ["acme.shapes.f"]


def test_a_manifest_may_retire_only_its_distributions_names(project, environment):
    olds = ["shapes.f", "shapes_io.g", "os.getcwd", "victim.h", "shapes_extra.i"]
    environment.install({**library(*olds), "shapes_io/__init__.py": ""}).install({"victim.py": ""}, "victim")
    environment.install(library("victim.j", folder="impostor", package="victim"), "impostor")
    project.write(uses(*olds, "victim.j"))
    assert retired(project, warning="os.getcwd is skipped") == ["shapes.f", "shapes_io.g"]
    assert retired(project, "--manifest", environment.site / "shapes/renames.toml") == olds


@pytest.mark.parametrize("text", ["format = ", "format = 99", manifest("broken.a", "broken.a"), "\0\xff"])
def test_a_broken_manifest_only_warns(project, environment, text):
    environment.install(library("shapes.f")).install({"broken/__init__.py": "", "broken/renames.toml": text}, "broken")
    assert retired(project.write(uses("shapes.f")), warning="broken/renames.toml") == ["shapes.f"]
    assert project.run("check", "--manifest", environment.site / "broken/renames.toml").code == 2


def test_the_projects_manifest_counts_once_and_shadows_an_installed_copy(project, environment):
    project.write({**library("shapes.f", folder="src/shapes"), **uses("shapes.f", "shapes.stale")})
    environment.install({**library("shapes.stale"), "shapes.pth": f"{project.root}/src\n"})
    assert retired(project, "main.py") == ["shapes.f"]
    assert retired(project, *["--manifest", "src/shapes/renames.toml"] * 2) == ["shapes.f"]


def test_ignored_and_excluded_manifests_are_not_the_projects(project):
    project.write({**library("a.f", folder="ignored/a"), **library("b.f", folder="data/b"), ".gitignore": "ignored"})
    project.write(uses("a.f", "b.f"))
    assert retired(project) == ["b.f"]
    assert retired(project, "--exclude", "data") == []


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("shapes.f", "shapes.h", "another replacement"), ("shapes.f_new", "shapes.f", "a cycle")]
)
def test_named_manifests_must_agree(project, old, new, cause):
    second = f'format = 1\npackage = "shapes"\nname = [{{ old = "{old}", new = "{new}", since = "2" }}]'
    project.write({"a.toml": manifest("shapes.f"), "b.toml": second})
    result = project.run("check", "--manifest", "a.toml", "--manifest", "b.toml")
    assert result.code == 2
    assert all(word in result.err for word in ("a.toml", "b.toml", cause))


def test_offloads_manifest_is_found_where_erstwhile_is_installed(project):
    project.write(uses("offload.clIntelMapBuffer"))
    assert retired(project, "--python", sys.executable) == ["offload.clIntelMapBuffer"]


def test_a_target_that_fits_no_rule_is_said(project):
    assert retired(project.write({"main.py": ""}), "--target", "numpie=2", warning="numpie has no effect") == []

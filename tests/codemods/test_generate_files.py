"""What `erstwhile generate` does to a library's files, and when it stops."""

import tomllib
from pathlib import Path

import pytest

from erstwhile_codemods._cli.main import main

from .conftest import write_files
from .generating import LIBRARY


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.py*") if path.suffix != ".pyc"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_files(tmp_path, LIBRARY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_second_run_changes_nothing_and_ended_aliases_leave_no_trace(project, capsys, newline):
    for path in project.rglob("*.py*"):
        path.write_bytes(path.read_bytes().replace(b"\n", newline))
    original = contents(project)
    assert main(["generate"]) == 0
    written = contents(project)
    assert b"\n" not in written[Path("shapes/core.py")].replace(newline, b"")
    capsys.readouterr()
    assert main(["generate"]) == 0
    assert (capsys.readouterr().out, contents(project)) == ("All generated code is up to date.\n", written)
    manifest = project / "shapes/renames.toml"
    manifest.write_text(manifest.read_text().replace(" }", ", alias = false }"))
    assert main(["generate"]) == 0
    left = contents(project)
    del left[Path("shapes/_erstwhile_renames.py")]
    assert left == original
    assert not (project / "shapes/pieces").exists()


def test_what_cannot_be_declared_is_named(project, capsys):
    manifest = project / "shapes/renames.toml"
    manifest.write_text(manifest.read_text().replace('new = "copy"', 'new = "absent"'))
    assert main(["generate"]) == 0
    assert "`shapes.Canvas.clone` is not declared for type checkers: shapes.Canvas.absent" in capsys.readouterr().err


def test_module_that_does_not_parse_stops_it(project, capsys):
    (project / "shapes/helpers.py").write_text("def (")
    before = contents(project)
    assert main(["generate"]) == 2
    assert "shapes/helpers.py" in capsys.readouterr().err
    assert contents(project) == before


def test_verify_notices_a_signature_that_has_moved_on_but_not_a_formatter(project):
    main(["generate"])
    core = project / "shapes/core.py"
    core.write_text(
        core.read_text().replace(
            '    @_deprecated("Renamed to shapes.area', '\n    @_deprecated("Renamed to shapes.area'
        )
    )
    assert main(["verify", "--no-build"]) == 0
    core.write_text(core.read_text().replace("def area(width: int", "def area(width: float"))
    assert main(["verify", "--no-build"]) == 1


@pytest.mark.parametrize("present", ["", '[tool.setuptools.package-data]\nshapes = ["*.txt"]\n'])
def test_setuptools_is_told_to_ship_the_manifest(project, present):
    settings = project / "pyproject.toml"
    settings.write_text(settings.read_text() + present)
    assert [main(["generate"]), main(["generate"])] == [0, 0]
    listed = tomllib.loads(settings.read_text())["tool"]["setuptools"]["package-data"]["shapes"]
    assert listed == ["*.txt"] * bool(present) + ["renames.toml"]

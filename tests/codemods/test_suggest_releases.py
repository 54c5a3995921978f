"""The forms that a release may take."""

import shutil
import subprocess
import tomllib
import zipfile

import pytest

OLD = "raise SystemExit('imported')\ndef calcArea(w, h):\n    return w * h\n"
NEW = OLD.replace("calcArea", "calc_area")
METADATA = "Metadata-Version: 2.1\nName: py-shapes\nVersion: 2.0\n"
PROJECT = '[project]\nname = "py-shapes"\nversion = "2.0"\n'
EXPECTED = {
    "format": 1,
    "package": "py-shapes",
    "name": [{"old": "shapes.calcArea", "new": "shapes.calc_area", "since": "2.0"}],
}

# The file with the code, what else there is, and the path to name.
LAYOUTS = {
    "unpacked wheel": ("shapes/__init__.py", {"py_shapes-2.0.dist-info/METADATA": METADATA}, ""),
    "single module": ("shapes.py", {"py_shapes-2.0.dist-info/METADATA": METADATA}, ""),
    "the module's file": ("shapes.py", {"pyproject.toml": PROJECT}, "shapes.py"),
    "sdist": ("py-shapes-2.0/shapes.py", {"py-shapes-2.0/PKG-INFO": METADATA, "py-shapes-2.0/setup.py": ""}, ""),
    "flat": ("shapes/__init__.py", {"pyproject.toml": PROJECT, "tests/__init__.py": NEW, "release.py": ""}, ""),
    "src": ("src/shapes/__init__.py", {"pyproject.toml": PROJECT, "tools/__init__.py": ""}, ""),
    "the package's folder": ("src/shapes/__init__.py", {"pyproject.toml": PROJECT}, "src/shapes"),
    "a package in site-packages": (
        "shapes/__init__.py",
        {
            "other-9.dist-info/METADATA": "Name: other\nVersion: 9\n",
            "py_shapes-2.0.dist-info/METADATA": METADATA,
            "py_shapes-2.0.dist-info/RECORD": "shapes/__init__.py,,\n",
        },
        "shapes",
    ),
    "declared roots": (
        "a/b/shapes/__init__.py",
        {"pyproject.toml": PROJECT + '[tool.hatch.build.targets.wheel]\npackages = ["a/b/shapes"]\n'},
        "",
    ),
    "undeclared roots": ("one/shapes/__init__.py", {"pyproject.toml": PROJECT, "two/more/__init__.py": ""}, ""),
    "setup.py": ("shapes/__init__.py", {"setup.py": "1 / 0\nsetup(name='py-shapes', version='2.0')"}, ""),
    "setup.cfg": (
        "shapes/__init__.py",
        {"setup.cfg": "[metadata]\nname = py-shapes\nversion = attr: x", "shapes/_version.py": "__version__ = '2.0'"},
        "",
    ),
    "poetry": (
        "code/shapes/__init__.py",
        {"pyproject.toml": PROJECT.replace("project", "tool.poetry") + 'packages = [{include="shapes", from="code"}]'},
        "",
    ),
}


def write_releases(project, file="shapes/__init__.py", others=LAYOUTS["unpacked wheel"][1], new=NEW):
    for folder, code in (("old", OLD), ("new", new)):
        project.write({f"{folder}/{name}": text for name, text in {file: code, **others}.items()})


def suggested(project, *arguments, **options):
    result = project.run("suggest", *arguments, **options)
    assert result.code == 0, result.err
    return tomllib.loads(result.out)


@pytest.mark.parametrize(("file", "others", "path"), LAYOUTS.values(), ids=LAYOUTS)
def test_needs_no_flags(project, file, others, path):
    write_releases(project, file, others)
    assert suggested(project, f"old/{path}", f"new/{path}") == EXPECTED


def test_a_single_module_becomes_a_package(project):
    project.write({"old/shapes.py": OLD, "new/pyproject.toml": PROJECT})
    project.write({"new/shapes/__init__.py": "from .core import *", "new/shapes/core.py": NEW})
    assert suggested(project, "old", "new") == EXPECTED


def test_a_namespace_package(project):
    write_releases(project, "src/acme/shapes/__init__.py", {"pyproject.toml": PROJECT})
    assert suggested(project, "old", "new")["name"][0]["new"] == "acme.shapes.calc_area"


@pytest.mark.parametrize(("layout", "archive"), [("unpacked wheel", "zip"), ("sdist", "gztar")])
def test_archives(project, layout, archive):
    write_releases(project, *LAYOUTS[layout][:2])
    files = [shutil.make_archive(project.root / name, archive, project.root / name) for name in ("old", "new")]
    assert suggested(project, *files) == EXPECTED


@pytest.fixture
def wheels(project, monkeypatch):
    """All that pip can find. Only the newest is for this Python."""
    (folder := project.root / "wheels").mkdir()
    for version, tag, code in (("1.0", "cp36-cp36m-win32", OLD), ("2.0", "py3-none-any", NEW)):
        with zipfile.ZipFile(folder / f"py_shapes-{version}-{tag}.whl", "w") as wheel:
            wheel.writestr("shapes/__init__.py", code)
            wheel.writestr(f"py_shapes-{version}.dist-info/METADATA", METADATA.replace("2.0", version))
            wheel.writestr(f"py_shapes-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))


@pytest.mark.usefixtures("wheels")
def test_requirements_for_any_python(project):
    assert suggested(project, "Py_Shapes<2", "py-shapes>=1") == EXPECTED


@pytest.mark.usefixtures("wheels")
def test_a_requirement_that_nothing_fits(project):
    result = project.run("suggest", "py-shapes==3")
    assert (result.code, result.out) == (2, "")
    assert "found no wheel of py-shapes==3" in result.err


@pytest.mark.usefixtures("needs_git")
def test_git_refs_leave_the_checkout_alone_and_a_tag_gives_the_version(project):
    def git(*arguments):
        settings = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *settings, *arguments], cwd=project.root, check=True, capture_output=True)

    git("init")
    project.write({"part/pyproject.toml": '[project]\nname = "py-shapes"\ndynamic = ["version"]\n'})
    for tag, code in (("v1.0", OLD), ("v2.0", NEW)):
        project.write({"part/src/shapes/__init__.py": code})
        git("add", ".")
        git("commit", "-m", tag)
        git("tag", tag)
    before = project.snapshot()
    assert suggested(project, "v1.0", "v2.0", cwd="part/src") == EXPECTED
    assert suggested(project, "HEAD~1", ".", "--since", "2.0", cwd="part") == EXPECTED
    assert project.snapshot() == before


@pytest.mark.parametrize(
    "new",
    [
        b"\xef\xbb\xbf" + NEW.replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n# café\n{NEW}".encode("latin-1"),
        f"type Size = int\nclass Box[T]: ...\n{NEW}",
    ],
    ids=["windows", "latin-1", "newer syntax"],
)
def test_files_as_people_save_them(project, new):
    write_releases(project, new=new)
    assert suggested(project, "old", "new") == EXPECTED


def test_a_broken_file_is_named_and_its_names_are_not_taken_for_gone(project):
    write_releases(project, new="def (")
    project.write({"new/shapes/more.py": NEW})
    result = project.run("suggest", "old", "new")
    assert (result.code, "name" in tomllib.loads(result.out)) == (0, False)
    assert "new: shapes/__init__.py is left out: syntax error" in result.err


def test_an_unknown_version_is_said(project):
    write_releases(project, others={})
    result = project.run("suggest", "old", "new")
    assert tomllib.loads(result.out)["package"] == "shapes"
    assert 'since = "0"' in result.out
    assert "--since" in result.err


def test_flags_override(project):
    write_releases(project)
    project.write({"old/more.py": OLD, "new/more.py": NEW})
    found = suggested(project, "old", "new", "--package", "more", "--distribution", "a-b", "--since", "v3.1")
    assert found["package"] == "a-b"
    assert found["name"] == [{"old": "more.calcArea", "new": "more.calc_area", "since": "3.1"}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["old", "missing"], "missing is no file"),
        (["old", "shapes==one two"], "no requirement such as"),
        (["old", ""], "is no file"),
        (["old", "empty"], "found no Python package or module in empty"),
        (["old", "bad.whl"], "bad.whl cannot be read as a wheel or an sdist"),
        (["old", "new", "--since", "soon"], "--since needs a version"),
        (["old", "new", "--distribution", " "], "--distribution needs a name"),
        (["old", "new", "--package", "nope"], "OLD has only shapes"),
    ],
)
def test_bad_usage(project, arguments, cause):
    write_releases(project)
    project.write({"empty/notes.txt": "", "bad.whl": "not a zip file"})
    result = project.run("suggest", *arguments)
    assert (result.code, result.out) == (2, "")
    assert cause in result.err

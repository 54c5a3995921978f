"""A new name is written only where every version that the project allows has it."""

import json

import pytest

OLD = "import shapes\nshapes.calc_area(2, 3)\n"
NEW = "import shapes\nshapes.area(2, 3)\n"


def manifest(package="shapes", since="2.0", **more):
    keys = "".join(f'{key} = "{value}"\n' for key, value in more.items())
    entry = f'[[name]]\nold = "shapes.calc_area"\nnew = "shapes.area"\nsince = "{since}"\n{keys}'
    return f'format = 1\npackage = "{package}"\n{entry}'


@pytest.fixture
def migrate(project, environment):
    """Migrates one use, and tells what became of it: rewritten, held, ignored, or its finding's code."""

    def run(*flags, installed="2.0", needs=(), table="", **entry):
        if installed:
            environment.install({"shapes/__init__.py": "def area(w, h): ...\n"}, "shapes", installed)
        pyproject = f"[project]\nname = 'app'\ndependencies = {json.dumps(list(needs))}\n{table}\n"
        project.write({"main.py": OLD, "own.toml": manifest(**entry), "pyproject.toml": pyproject})
        result = project.run("migrate", "--manifest", "own.toml", "--output-format", "json", *flags)
        assert result.code == bool(result.json["findings"])
        if project.read("main.py") == NEW:
            return "rewritten"
        if result.json["findings"]:
            return result.json["findings"][0]["code"]
        return "held" if result.json["held"] else "ignored"

    return run


@pytest.mark.parametrize(
    ("installed", "needs", "flags", "expected"),
    [
        ("2.0", [], [], "rewritten"),
        ("10.0", [], [], "rewritten"),
        ("2.0+local", [], [], "rewritten"),
        ("1.9", [], [], "held"),
        ("2.0.dev1", [], [], "held"),
        ("not-a-version", [], [], "rewritten"),
        (None, [], [], "rewritten"),
        (None, ["shapes>=1"], [], "held"),
        ("2.0", ["shapes>=1"], [], "held"),
        ("1.0", ["shapes>=2"], [], "held"),
        ("1.0", ["shapes>=1"], ["--target", "Shapes=2"], "rewritten"),
        ("3.0", ["shapes>=3"], ["--target", "shapes=1.5"], "held"),
    ],
)
def test_installed_version_bound_and_target(migrate, installed, needs, flags, expected):
    assert migrate(*flags, installed=installed, needs=needs) == expected


@pytest.mark.parametrize(
    ("needs", "table", "expected"),
    [
        (["shapes", "shapes-io>=1"], "", "rewritten"),
        (["shapes<9,!=1.5"], "", "rewritten"),
        (["shapes @ git+https://example.invalid/shapes"], "", "rewritten"),
        (["Shapes[fast] ~= 1.4"], "", "held"),
        (["shapes (==1.*)"], "", "held"),
        (["shapes==2.*"], "", "rewritten"),
        (["shapes>1.9,<3"], "", "held"),
        (["shapes>=1", "shapes>=2"], "", "rewritten"),
        (["shapes>=1; python_version<'3.10'", "shapes>=2; python_version>='3.10'"], "", "held"),
        (["shapes>=1; python_version<'3.10'", "shapes>=2"], "", "rewritten"),
        (["shapes>=1", "shapes>=2; python_version>='3.10'"], "requires-python = '>=3.10'", "rewritten"),
        (["shapes>=1; sys_platform=='win32'", "shapes>=2; sys_platform!='win32'"], "", "held"),
        ([], "optional-dependencies = { a = ['shapes>=2'], b = ['shapes>=1'] }", "held"),
        (["shapes>=2"], "optional-dependencies = { a = ['shapes>=1'] }", "rewritten"),
        (["shapes>=1"], "optional-dependencies = { a = ['shapes>=2'] }", "held"),
    ],
)
def test_lower_bounds(migrate, needs, table, expected):
    assert migrate(needs=needs, table=table) == expected


@pytest.mark.parametrize(
    ("bound", "expected"), [(">=3.8", "held"), (">=3.10,<4", "rewritten"), ("~=3.9", "held"), ("<4", "rewritten")]
)
def test_requires_python(migrate, bound, expected):
    assert migrate(package="python", since="3.10", table=f"requires-python = '{bound}'") == expected


def test_the_environments_python_is_the_installed_one(migrate, make_environment):
    old = make_environment(python_version="3.9.1")
    assert migrate("--python", old.folder, package="python", since="3.10") == "held"


def test_a_held_name_that_is_gone_is_a_finding(migrate):
    assert migrate(installed="3.0", needs=["shapes>=1"], removed="3.0") == "ERS208"


@pytest.mark.parametrize(
    ("installed", "needs", "flags", "expected"),
    [
        ("2.5", [], [], "rewritten"),
        ("3.0", [], [], "ignored"),
        ("3.0rc1", [], [], "ignored"),
        ("3.0", ["shapes>=3"], [], "ignored"),
        (None, ["shapes>=3"], [], "ignored"),
        ("3.0", ["shapes>=2"], [], "ERS208"),
        ("2.5", [], ["--target", "shapes=3"], "ignored"),
        ("3.0", ["shapes>=2"], ["--target", "shapes=2"], "rewritten"),
    ],
)
def test_a_name_that_came_back(migrate, installed, needs, flags, expected):
    assert migrate(*flags, installed=installed, needs=needs, reused="3.0") == expected


@pytest.mark.usefixtures("small_library")
@pytest.mark.parametrize("output_format", ["full", "concise", "json", "github", "sarif"])
def test_what_is_held_is_always_counted_in_one_line(project, output_format):
    project.write({"a.py": OLD, "b.py": OLD, "pyproject.toml": "project.dependencies = ['shapes>=1.2']"})
    result = project.run("check", "--output-format", output_format)
    line = "Held back 2 uses because pyproject.toml allows shapes 1.2 (pass --target shapes=2.0)."
    assert (result.code, (result.out + result.err).splitlines().count(line)) == (0, 1)


@pytest.mark.usefixtures("small_library")
def test_a_project_inside_the_project_has_its_say(project):
    project.write({"pyproject.toml": "", "a.py": OLD, "sub/b.py": OLD})
    project.write({"sub/pyproject.toml": "project.dependencies = ['shapes>=1']"})
    assert "sub/pyproject.toml allows shapes 1" in project.run("migrate").out
    assert project.run("migrate", "a.py").code == 0
    assert (project.read("a.py"), project.read("sub/b.py")) == (NEW, OLD)


@pytest.mark.usefixtures("small_library")
def test_a_bound_that_cannot_be_read_is_said(project):
    project.write({"a.py": OLD, "pyproject.toml": "project.dependencies = ['shapes>=^1']"})
    assert "pyproject.toml: the bound on shapes is not understood" in project.run("check").err


def test_a_librarys_own_code_is_newer_than_its_last_install(project, environment):
    environment.install({}, "shapes", "1.0")
    project.write({"shapes/__init__.py": "def area(w, h): ...\n", "shapes/renames.toml": manifest()})
    project.write({"main.py": OLD, "pyproject.toml": "project.name = 'shapes'"}).run("migrate")
    assert project.read("main.py") == NEW


@pytest.mark.parametrize(("installed", "arguments"), [("12.9.0", "0, 1"), ("13.0.0", "None, 0, 1")])
def test_cuda_bindings_gives_the_version_where_cuda_python_is_absent(project, environment, installed, arguments):
    environment.install({"cuda/bindings/__init__.py": "", "cuda/bindings/driver.py": ""}, "cuda-bindings", installed)
    project.write({"main.py": "from cuda.bindings import driver\ndriver.cuCtxCreate(0, 1)\n"})
    assert project.run("migrate").code == 0
    assert project.read("main.py").endswith(f"driver.cuCtxCreate({arguments})\n")


def test_a_removal_that_is_gone_asks_for_no_target(project):
    project.write({"a.py": "import formatter\n", "setup.cfg": "[options]\npython_requires = >=3.3\n"})
    [finding] = project.run("check", "--output-format", "json").json["findings"]
    assert finding["code"] == "ERS207" and "--target" not in finding["message"]


def test_pkg_resources_is_rewritten_where_setuptools_is_not_installed(project):
    project.write({"a.py": "import pkg_resources\npkg_resources.resource_string('app', 'a.txt')\n"})
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert "importlib.resources.files('app')" in project.read("a.py")


def test_code_that_the_installed_library_breaks_is_mended_on_request_whatever_its_bound(project, environment):
    environment.install({"django/__init__.py": ""}, "django", "5.0")
    project.write({"a.py": "from django.conf.urls import url\nurl()\n", "requirements.txt": "django>=1.11"})
    assert project.findings() == [("a.py", 1, "ERS208")]
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert project.read("a.py") == "from django.urls import re_path\nre_path()\n"

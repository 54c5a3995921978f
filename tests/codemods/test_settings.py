"""`[tool.erstwhile]`, and how flags override it."""

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

OLD = "import shapes\nshapes.calc_area(2, 3)\n"
OWN_MANIFEST = """
    format = 1
    package = "other"
    name = [{ old = "other.f", new = "other.g", since = "1", unsafe = "It rounds." }]
"""


def settings(*lines):
    return {"pyproject.toml": "\n".join(["[tool.erstwhile]", *lines, ""])}


def reported(project, *arguments, **options):
    return [path for path, _, _ in project.findings(*arguments, **options)]


def test_paths_in_settings_start_at_their_file(project):
    project.write(settings("manifest = ['tools/own.toml']", "unsafe-fixes = true"))
    project.write({"tools/own.toml": OWN_MANIFEST, "src/a.py": "import other\nother.f()\n", "src/b.py": OLD})
    assert project.run("migrate", "--no-unsafe-fixes", cwd="src").code == 1
    assert project.run("migrate", cwd="src").code == 0
    assert (project.read("src/a.py"), project.read("src/b.py")) == ("import other\nother.g()\n", OLD)


def test_a_rule_flag_replaces_both_rule_settings(project, environment):
    project.write({**settings("pack = 'python'"), "a.py": OLD + "import collections\ncollections.Mapping\n"})
    assert [line for _, line, _ in project.findings()] == [4]
    assert [line for _, line, _ in project.findings("--manifest", environment.site / "shapes/renames.toml")] == [2]


@pytest.mark.parametrize("target", ["{ shapes = '1.0' }", "['shapes=1.0']", "'shapes==1.0'"])
def test_target(project, target):
    project.write({**settings(f"target = {target}"), "a.py": OLD})
    assert reported(project) == []
    assert reported(project, "--target", "python=3.11") == []
    assert reported(project, "--target", "shapes=2.0") == ["a.py"]


def test_python(project, make_environment):
    make_environment(folder=project.root / "envs" / "bare")
    project.write({**settings("python = 'envs/bare'"), "src/a.py": OLD})
    assert reported(project, cwd="src") == []


def test_output_format(project):
    project.write({**settings("output-format = 'json'"), "a.py": OLD})
    assert project.run("check").json["format"] == 1
    assert project.run("check", "--output-format", "concise").out.startswith("a.py:2:")


def test_the_nearest_table_wins_without_merging(project):
    project.write({**settings("exclude = ['old.py']"), ".git/HEAD": ""})
    project.write({"own/pyproject.toml": "[tool.erstwhile]\nexclude = ['new.py']\n", "plain/pyproject.toml": ""})
    project.write({f"{folder}/{name}.py": OLD for folder in ("own", "plain") for name in ("old", "new")})
    assert reported(project) == ["own/old.py", "plain/new.py"]
    assert reported(project, cwd="own") == ["old.py"]
    assert reported(project, cwd="plain") == ["new.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_saved_on_windows(project, encoding):
    text = "# Größe\r\n[tool.erstwhile]\r\nextend-exclude = ['src\\alt']\r\n"
    project.write({"pyproject.toml": text.encode(encoding), "src/alt/a.py": OLD, "src/b.py": OLD})
    assert reported(project) == ["src/b.py"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("exclud = []", "unknown key `exclud`"),
        ("unsafe-fixes = 'yes'", "`unsafe-fixes` must be true or false"),
        ("exclude = [1]", "`exclude` must be a list of quoted strings"),
        ("python = ['a']", "`python` must be a quoted string"),
        ("output-format = 'xml'", "must be one of full, concise"),
        ("target = { python = 3.10 }", "must be quoted"),
        ("exclude = [", "not valid TOML"),
    ],
)
def test_a_bad_setting_stops_the_run(project, line, cause):
    result = project.write({**settings(line), "a.py": OLD}).run("migrate")
    assert (result.code, project.read("a.py")) == (2, OLD)
    assert result.err.startswith("error: pyproject.toml: ")
    assert cause in result.err

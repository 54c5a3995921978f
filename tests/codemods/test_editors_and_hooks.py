"""Standard input, patches for git, checkouts inside the project, SARIF for GitHub, and pre-commit's shares."""

import itertools
import re
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

OLD, NEW = "import shapes\nshapes.calc_area(2, 3)\n", "import shapes\nshapes.area(2, 3)\n"
TIED = {
    "chart.py": "import shapes\nclass Chart(shapes.Canvas):\n    def draw_line(self): ...\n",
    "use.py": "from chart import Chart\nChart().draw_line()\n",
}


@pytest.mark.parametrize("arguments", [["-"], ["--stdin-filename", "a.py"], ["-", "--stdin-filename", "new/b.py"]])
def test_standard_input_comes_back_migrated(project, arguments):
    before = project.write({"a.py": "saved = 1\n"}).snapshot()
    text = "\ufeff" + OLD.replace("\n", "\r\n")
    result = project.run("migrate", *arguments, stdin=text.encode())
    assert (result.code, result.out, project.snapshot()) == (0, text.replace("calc_", ""), before)
    assert "Rewrote 1 use" in result.err
    assert "\n+shapes.area(2, 3)\n" in project.run("migrate", "--diff", *arguments, stdin=OLD.encode()).out


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [("a.py", OLD + "(", 2), ("old/a.py", OLD, 0), ("a.py", "", 0), ("use.py", TIED["use.py"], 1)],
)
def test_an_editor_never_loses_its_text(project, name, text, code):
    project.write({**TIED, "pyproject.toml": "tool.erstwhile.exclude = ['old']"})
    result = project.run("migrate", "--force-exclude", "--stdin-filename", name, stdin=text.encode())
    assert (result.code, result.out) == (code, text)


def test_the_name_of_standard_input_gives_its_kind_and_its_packs(project):
    page = b">>> from PIL import Image\n>>> Image.ANTIALIAS\n"
    result = project.run("check", "--stdin-filename", "docs/a.md", "--output-format", "concise", stdin=page)
    assert result.code == 1 and result.out.startswith("docs/a.md:2:")


@pytest.mark.parametrize(
    "arguments", ["migrate - a.py", "migrate - -i", "check - --add-ignore", "check --stdin-filename ."]
)
def test_what_does_not_go_with_standard_input(project, arguments):
    result = project.run(*arguments.split(), stdin=OLD.encode())
    assert (result.code, result.out) == (2, "") and result.err.startswith("error: ")


@pytest.mark.parametrize(("cwd", "path", "applied_in"), [(".", ".", "."), ("src", ".", "src"), ("docs", "../src", ".")])
def test_git_applies_every_patch(make_project, cwd, path, applied_in):
    page = "".join(f">>> {line}\n" for line in OLD.splitlines())
    files = {
        "docs/empty.md": b"",
        "src/crlf.py": OLD.replace("\n", "\r\n").encode(),
        "src/cr.py": OLD.replace("\n", "\r").encode(),
        "src/no end.py": OLD.rstrip().encode("utf-8-sig"),
        'src/é"\t.py': f"# coding: latin-1\n# é\f\n{OLD}".encode("latin-1"),
        "src/wide.md": page.encode("utf-16"),
        "src/wider.rst": page.encode("utf-32-be"),
        "src/target.txt": OLD.encode(),
    }
    patched, written = make_project(files), make_project(files)
    for project in (patched, written):
        (project.root / "src/link.py").symlink_to("target.txt")
        subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    assert written.run("migrate", path, cwd=cwd).code == 0
    patch = patched.run("migrate", "--diff", path, cwd=cwd).out.encode(errors="surrogateescape")
    subprocess.run(["git", "apply"], input=patch, cwd=patched.root / applied_in, check=True)
    assert all(patched.snapshot()[name] == written.snapshot()[name] != files[name] for name in list(files)[1:])


@pytest.mark.parametrize("mark", [".git/HEAD", ".git", ".hg/store"])
def test_a_checkout_inside_the_project_is_left_even_without_git_around_it(project, mark):
    project.write({"a.py": OLD, "vendor/other/b.py": OLD, f"vendor/other/{mark}": ""})
    assert [path for path, _, _ in project.findings()] == ["a.py"]
    assert len(project.findings("vendor/other")) == 1


def test_checkouts_side_by_side_are_each_read(project):
    project.write({f"{name}/{file}": OLD for name in "ab" for file in ("x.py", ".git/HEAD")})
    assert len(project.findings()) == 2


def test_sarif_has_what_github_requires(project):
    def run(text):
        project.write({".git/HEAD": "", "back/a b.py": text})
        return project.run("check", "--output-format", "sarif", cwd="back").json["runs"][0]

    first, moved = run(OLD + OLD), run("\n\n" + OLD + OLD)
    parts = ("shortDescription", "fullDescription", "help")
    assert all(rule[part]["text"] for rule in first["tool"]["driver"]["rules"] for part in parts)
    assert first["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "back/a%20b.py"}
    before, after = (
        [it["partialFingerprints"]["primaryLocationLineHash"] for it in each["results"]] for each in (first, moved)
    )
    assert before == after and len(set(before)) == 2


def test_the_next_commands_lead_from_one_file_to_the_end(project):
    project.write({**TIED, "use.py": TIED["use.py"] + "import shapes\nshapes.sketch()\n"})
    commands = ["check use.py"]
    while (result := project.run(*commands[-1].split())).code == 1 and len(commands) < 5:
        commands.append(re.findall("Next: .*`erstwhile (.*)`", result.out)[0])
    assert (result.code, commands[1:]) == (0, ["migrate use.py --with-related", "check --add-ignore"])


@pytest.mark.usefixtures("small_library")
def test_the_hooks_take_any_text_file_and_read_those_with_code(project):
    files = dict.fromkeys(["NOTES", "a.txt", "a.json"], OLD) | {
        "b.qmd": f"```{{python}}\n{OLD}```",
        "c": f"#!python\n{OLD}",
    }
    result = project.write(files).run("migrate", "--force-exclude", "--with-related", *files)
    assert (result.err, [name for name in files if project.read(name) != files[name]]) == ("", ["b.qmd", "c"])
    assert project.run("check", "--force-exclude", "--with-related", "NOTES").code == 0


def test_the_hooks_give_the_same_however_the_files_are_split(make_project):
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text("utf-8")
    check, migrate = (shlex.split(entry) for entry in re.findall("entry: erstwhile (.*)", hooks))
    own = {"sub/pyproject.toml": "tool.erstwhile.ignore = ['ERS001']", "sub/a.py": OLD}
    native = {
        "d.pxd": 'cdef extern from "Python.h":\n    object PyEval_CallObject(object, object)\n',
        "e.pyx": "from d cimport PyEval_CallObject\n",
    }
    files, staged = {**TIED, **own, **native, ".git/HEAD": "", "unstaged.py": OLD}, sorted([*TIED, *native, "sub/a.py"])
    results = []
    for shares in ([staged], [[name] for name in staged]):
        project = make_project(files)
        found = list(itertools.chain.from_iterable(project.findings(*check[1:], *share) for share in shares))
        results.append((found, [project.run(*migrate, *share).code for share in shares][-1], project.snapshot()))
    assert results[0] == results[1]
    assert [path for path, _, _ in found] == ["chart.py", "d.pxd", "e.pyx", "use.py"]
    assert "draw_line" not in project.read("chart.py") + project.read("use.py")
    assert project.read("unstaged.py") == project.read("sub/a.py") == OLD

"""Which files a run reads."""

import os
import random
import subprocess

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

OLD = "import shapes\nshapes.calc_area(2, 3)\n"


def lay_out(project, *names):
    return project.write(dict.fromkeys(names, OLD))


def reported(project, *arguments, **options):
    return [path for path, _, _ in project.findings(*arguments, **options)]


def test_other_peoples_code_is_left_out(project):
    lay_out(project, "a.py", "b.pyi", "c.txt", ".tox/x.py", "node_modules/x.py", "dist/x.py", "env/x.py", "conda/x.py")
    project.write({"env/pyvenv.cfg": "", "conda/conda-meta/history": ""})
    lay_out(project, "pkg/venv/__init__.py", ".github/scripts/d.py")
    assert reported(project) == [".github/scripts/d.py", "a.py", "b.pyi", "pkg/venv/__init__.py"]
    assert "dist/x.py" in reported(project, "--exclude", "!dist")


def test_what_is_named_is_read_unless_exclusion_is_forced(project):
    names = [".venv/x.py", "gen/deep/x.py", "ignored/x.py"]
    lay_out(project, *names).write({".gitignore": "ignored/", "pyproject.toml": "tool.erstwhile.exclude = ['./gen']"})
    assert reported(project) == []
    assert reported(project, *names) == names
    assert reported(project, "gen/deep", "ignored") == names[1:]
    assert reported(project, "--force-exclude", *names) == ["ignored/x.py"]


def test_a_named_script_needs_no_suffix(project):
    project.write({"tool": "#!/usr/bin/env python\n" + OLD, "notes.cfg": OLD, "run": "#!/bin/sh\n" + OLD})
    assert reported(project, "tool", "notes.cfg", "run") == ["tool"]
    assert "notes.cfg is skipped" in project.run("check", "notes.cfg").err


def test_scripts_and_pytests_doctest_files_are_found(project):
    project.write({"bin/tool": "#!/usr/bin/env -S uv run\n" + OLD, "bin/run": "#!/bin/sh\n" + OLD, "NOTES": OLD})
    project.write({"test_a.txt": ">>> import shapes\n>>> shapes.calc_area\n"})
    assert reported(project) == ["bin/tool", "test_a.txt"]


def test_finding_no_files_is_said(project):
    result = project.run("check")
    assert result.code == 0 and result.err.startswith("warning: no files with Python, Cython, C or C++ were found")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("needs_git")
def test_ignore_files_mean_what_they_mean_to_git(project, seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/c d/", "a/b/a/"]
    lay_out(project, *(folder + name for folder in folders for name in ("x.py", "y.py", "#z.py")))
    patterns = (
        "a|b/|/a|/b/|*|*/|*.py|x.py|/y.py|a/b|a/*|a/**|a/**/|**/a|a/**/x.py|[xy].py|?.py|\\#z.py|#z.py|c d|b |[z-a]"
    )
    subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    for name in (".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"):
        lines = [chance.choice(["", "!"]) + pattern for pattern in chance.sample(patterns.split("|"), 3)]
        project.write({name: "\n".join(lines)})
    listing = [
        "git",
        "-c",
        f"core.excludesFile={os.devnull}",
        "ls-files",
        "-z",
        "--others",
        "--exclude-standard",
        "*.py",
    ]
    expected = subprocess.run(listing, cwd=project.root, capture_output=True, text=True).stdout.split("\0")[:-1]
    assert sorted(reported(project)) == sorted(expected)
    (project.root / ".git/HEAD").unlink()  # git no longer answers
    assert sorted(reported(project)) == sorted(expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_ignore_file_saved_on_windows(project, encoding):
    lay_out(project, "src/a.py", "src/b.py", "src/c.py").write({".gitignore": "a.py\r\nb.py\r\n".encode(encoding)})
    assert reported(project, "src") == ["src/c.py"]


def git(project, *arguments):
    subprocess.run(["git", *arguments], cwd=project.root, check=True, capture_output=True)


@pytest.mark.usefixtures("needs_git")
def test_a_tracked_file_is_never_ignored(project, monkeypatch):
    lay_out(project, "app/lib/a.py", "app/b.py", os.fsdecode(b"caf\xe9.py"))
    git(project, "init")
    git(project, "add", ".")
    lay_out(project, "app/lib/new.py").write({".gitignore": b"# caf\xe9\nlib/\n*.py\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", "another/index")  # as in a hook
    assert reported(project) == ["app/b.py", "app/lib/a.py", os.fsdecode(b"caf\xe9.py")]
    assert reported(project, cwd="app/lib") == ["a.py"]
    monkeypatch.setenv("PATH", "")
    assert "tracked files that .gitignore matches are left out" in project.run("check").err


@pytest.mark.usefixtures("needs_git")
def test_no_program_that_the_checkout_names_is_run(project, monkeypatch):
    lay_out(project, "a.py").write(dict.fromkeys(["monitor", "git"], f"#!/bin/sh\ntouch {project.root}/ran\n"))
    git(project, "init")
    git(project, "add", ".")
    git(project, "config", "core.fsmonitor", "./monitor")
    for name in ("monitor", "git"):
        (project.root / name).chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(project.root), os.environ["PATH"]]))
    assert reported(project) == ["a.py"]
    assert not (project.root / "ran").exists()


@pytest.mark.usefixtures("needs_git")
def test_what_git_leaves_to_others_is_read_when_named(project):
    lay_out(project, "a.py", "other/b.py", "ignored/deep/c.py", "ignored/d_pb2.py", "ignored/own/e.py")
    project.write({".gitignore": "ignored/\n*_pb2.py\n", "ignored/own/pyproject.toml": ""})
    git(project, "init")
    git(project, "init", "other")
    assert reported(project) == ["a.py"]
    assert reported(project, "other", "ignored") == ["ignored/deep/c.py", "ignored/own/e.py", "other/b.py"]
    assert reported(project, cwd="ignored/own") == ["e.py"]


def test_an_ignore_file_that_lists_what_to_keep(project):
    lay_out(project, "a.py", "src/deep/b.py", "src/c.pyi").write({".gitignore": "*\n!*/\n!*.py\n[z-a]\n!\n"})
    assert reported(project) == ["a.py", "src/deep/b.py"]


def test_a_worktree_uses_its_repositorys_exclude(project):
    project.write({"main/.git/info/exclude": "a.py", "main/.git/worktrees/w/commondir": "../..\n"})
    lay_out(project, "tree/a.py", "tree/b.py").write({"tree/.git": "gitdir: ../main/.git/worktrees/w\n"})
    assert reported(project, cwd="tree") == ["b.py"]


def test_an_ignore_file_above_the_repository_does_not_count(project):
    lay_out(project, "repository/a.py").write({".gitignore": "*", "repository/.git/HEAD": ""})
    assert reported(project, cwd="repository") == ["a.py"]


def test_each_real_file_is_read_once(project):
    lay_out(project, "src/real.py")
    for name, target in {
        "alias.py": "src/real.py",
        "src/loop": "..",
        "same": "src",
        "dangling.py": "dangling.py",
    }.items():
        (project.root / name).symlink_to(target)
    os.mkfifo(project.root / "pipe.py")
    assert reported(project) == ["src/real.py"]
    assert reported(project, "same", "src", "src/real.py", "alias.py") == ["src/real.py"]


def test_a_link_never_leads_a_write_out_of_the_paths(project):
    lay_out(project, "outside/real.py", "src/own.py")
    (project.root / "src/link.py").symlink_to("../outside/real.py")
    (project.root / "src/folder").symlink_to("../outside")
    result = project.run("migrate", "src")
    assert (result.code, project.read("outside/real.py")) == (2, OLD)
    assert "calc_area" not in project.read("src/own.py")


def test_an_excluded_file_still_counts_as_context(project):
    project.write(
        {
            "compat.py": "from shapes import calc_area\ncalc_area(1, 2)\n",
            "legacy/user.py": "from compat import calc_area\n",
        }
    )
    project.run("migrate", "--exclude", "legacy")
    assert "area as calc_area" in project.read("compat.py")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("local.py", True),
        ("local/deep/user.py", True),
        ("local-scripts/user.py", True),
        ("bin/local", True),
        ("build/lib/user.py", False),
        ("local-env/lib/user.py", False),
        ("local_packages/user.py", False),
        (".local/user.py", False),
    ],
)
def test_ignored_files_and_scripts_are_context(project, name, counts):
    user = "#!/usr/bin/env python3\nfrom compat import calc_area\n"
    project.write({".gitignore": "*local*\nbuild/\n", "local-env/pyvenv.cfg": "", "local_packages/a-1.dist-info/x": ""})
    project.write({"compat.py": "from shapes import calc_area\ncalc_area(1, 2)\n", name: user}).run("migrate")
    assert ("area as calc_area" in project.read("compat.py"), project.read(name)) == (counts, user)


def test_a_project_elsewhere_uses_its_own_settings(project, make_project):
    other = lay_out(make_project({"pyproject.toml": "tool.erstwhile.exclude = ['b.py']"}), "a.py", "b.py")
    assert reported(project, other.root) == [os.path.relpath(other.root / "a.py", project.root)]

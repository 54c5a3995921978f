"""The command as a process: exit codes, streams, signals and what it loads."""

import gc
import os
import re
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("small_library")

OLD = "import shapes\nshapes.calc_area(2, 3)\n"
NEW = "import shapes\nshapes.area(2, 3)\n"
REMOVED = "import shapes\nshapes.sketch()\n"
COMMAND = [sys.executable, "-m", "erstwhile_codemods"]
HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def test_version_and_help(project):
    assert project.run("--version").out == f"erstwhile {version('erstwhile')}\n"
    result = project.run("--help")
    assert result.code == 0
    for name in ("check", "migrate", "run", "packs", "explain", "rename", "suggest", "verify", "changelog", "vendor"):
        assert f"    {name}" in result.out
        assert f"usage: erstwhile {name}" in project.run(name, "--help").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "usage: erstwhile"),
        (["chekc"], "invalid choice"),
        (["check", "--diff"], "--diff"),
        (["migrate", "--output-format", "xml"], "invalid choice"),
        (["migrate", "--pack", "numpie"], "no pack called numpie"),
        (["migrate", "--manifest", "absent.toml"], "absent.toml: cannot be read"),
        (["migrate", "--manifest", "main.py"], "main.py: not valid TOML"),
        (["migrate", "--python", "absent"], "--python absent: no such"),
        (["migrate", "--python", "."], "holds no Python interpreter"),
        (["migrate", "--python", "main.py"], "cannot be started"),
        (["migrate", "--target", "shapes"], "expected NAME=VERSION"),
        (["migrate", "--target", "shapes>=2"], "expected NAME=VERSION"),
    ],
)
def test_bad_usage_names_its_cause_and_writes_nothing(project, arguments, cause):
    result = project.write({"main.py": OLD}).run(*arguments)
    assert (result.code, result.out, project.read("main.py")) == (2, "", OLD)
    assert cause in result.err


def test_check_writes_nothing_and_migrate_leaves_nothing(project):
    project.write({"main.py": OLD})
    assert (project.run("check").code, project.read("main.py")) == (1, OLD)
    assert (project.run("migrate").code, project.snapshot()) == (0, {"main.py": NEW.encode()})
    result = project.run("check")
    assert (result.code, result.out) == (0, "No old names in 1 file.\n")


def test_migrate_prints_only_what_is_left(project):
    result = project.write({"a.py": OLD, "b.py": REMOVED}).run("migrate", "--output-format", "concise")
    assert result.code == 1
    assert [line.partition(":")[0] for line in result.out.splitlines() if ".py" in line] == ["b.py"]
    assert "Rewrote 1 use in 1 file:\n  1  shapes.calc_area -> shapes.area\nLeft 1 use in 1 file:" in result.out


def test_paths_may_stand_on_both_sides_of_a_flag(project):
    project.write({"a.py": OLD, "b.py": OLD, "c.py": OLD}).run("migrate", "a.py", "--unsafe-fixes", "b.py")
    assert [project.read(name) for name in ("a.py", "b.py", "c.py")] == [NEW, NEW, OLD]


@pytest.mark.usefixtures("needs_git")
def test_a_diff_applies_byte_for_byte(project):
    saved = b'# coding: latin-1\r\nimport shapes\r\nshapes.calc_area("\xe9", 3)\r\n'
    result = project.write({"a b.py": saved, "left.py": REMOVED}).run("migrate", "--diff", "a b.py", "left.py")
    assert (result.code, project.snapshot()["a b.py"]) == (1, saved)
    assert "Would rewrite 1 use" in result.err
    assert "left.py" in result.err
    assert "left.py" not in result.out
    subprocess.run(["git", "apply"], input=os.fsencode(result.out), cwd=project.root, check=True, capture_output=True)
    assert project.snapshot()["a b.py"] == saved.replace(b"calc_area", b"area")
    assert project.run("migrate", "--diff", "a b.py").code == 0


def test_bad_files_do_not_stop_the_others(project):
    project.write({"broken.py": OLD + "def (", "good.py": OLD, "locked.py": OLD})
    (project.root / "locked.py").chmod(0o444)
    result = project.run("migrate", "--output-format", "json", ".", "absent.py")
    assert (result.code, project.read("good.py"), project.read("locked.py")) == (2, NEW, OLD)
    assert sorted(error["path"] for error in result.json["errors"]) == ["absent.py", "broken.py", "locked.py"]
    assert [finding["path"] for finding in result.json["findings"]] == ["locked.py"]
    assert result.json["renames"] == [{"old": "shapes.calc_area", "new": "shapes.area", "rewritten": 1, "left": 1}]


def test_a_closed_pipe_is_quiet(project):
    project.write({"main.py": OLD})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check"], cwd=project.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_is_quiet(project):
    os.mkfifo(project.root / "slow.toml")
    command = [*COMMAND, "check", "--manifest", "slow.toml"]
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (a background job ignores it)
    with (
        subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, preexec_fn=listen) as process,
        open(project.root / "slow.toml", "wb"),  # returns once the command is reading
    ):
        process.send_signal(signal.SIGINT)
        errors = process.stderr.read()
    assert (process.returncode, errors) == (130, b"error: interrupted\n")


def test_an_ascii_terminal_gets_escapes(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    project.write({"größe.py": OLD})
    done = subprocess.run([*COMMAND, "check"], cwd=project.root, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert rb"gr\xf6\xdfe.py" in done.stdout


@pytest.mark.parametrize("command", ["check", "migrate"])
def test_a_clean_file_loads_nothing_heavy(project, command):
    project.write({"main.py": NEW, "other.py": OLD, "pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'})
    probe = (
        "import sys; from erstwhile_codemods._cli.main import main\n"
        "sys.addaudithook(lambda event, _: event in ('subprocess.Popen', 'os.fork') and print(event))\n"
        f"main([{command!r}, '--force-exclude', 'main.py']); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", probe], cwd=project.root, capture_output=True, text=True).stdout
    assert output.startswith("No old names in 1 file.")
    heavy = {"libcst", "ty", "numpy", "tqdm", "tomlkit", "packaging.requirements", "importlib.metadata"}
    assert not set(output.split()) & (heavy | {"subprocess.Popen", "os.fork"})


def test_the_hooks_obey_exclude(project):
    project.write({"a.py": OLD, "old/b.py": OLD, "pyproject.toml": "[tool.erstwhile]\nexclude = ['old']\n"})
    hooks = re.findall(r"id: (\S+).*?entry: erstwhile ([^\n]+)", HOOKS.read_text(), re.DOTALL)
    entries = {name: entry.split() for name, entry in hooks}
    assert project.run(*entries["erstwhile-check"], "a.py", "old/b.py").code == 1
    assert project.run(*entries["erstwhile-migrate"], "a.py", "old/b.py").code == 0
    assert (project.read("a.py"), project.read("old/b.py")) == (NEW, OLD)


def test_only_a_process_of_its_own_collects_less_garbage(project):
    before = gc.get_threshold()
    assert project.run("packs").code == 0
    assert gc.get_threshold() == before
    code = "import gc; from erstwhile_codemods._cli.main import main; main(); print(gc.get_threshold()[0])"
    done = subprocess.run([sys.executable, "-c", code, "packs"], capture_output=True, text=True, check=True)
    assert int(done.stdout.split()[-1]) > before[0]

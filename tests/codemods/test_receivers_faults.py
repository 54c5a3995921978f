"""When ty is missing, dies or hangs, receivers are reported and never guessed, and no process is left."""

import os
import signal
import subprocess
import sys

import pytest
from ty import find_ty_bin

USE = "import shapes\n\ndef make():\n    return shapes.Canvas()\n\nmake().draw_line()\n"
# Passes messages on to ty until one asks about the poisonous file.
RELAY = """
server = subprocess.Popen([{ty!r}, "server"], stdin=subprocess.PIPE)
while header := sys.stdin.buffer.readline():
    message = sys.stdin.buffer.read(int(header.split(b":")[1]) + 2)
    if b"poison" in message:
        server.kill()
        sys.exit(server.wait())
    server.stdin.write(header + message)
    server.stdin.flush()
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes a script the ty that is started, and returns a function that lists its processes so far."""

    def install(body):
        script, log = tmp_path / "ty", tmp_path / "started"
        log.touch()
        opening = f"import os, subprocess, sys, time\nprint(os.getpid(), file=open({str(log)!r}, 'a'), flush=True)"
        script.write_text(f"#!{sys.executable}\n{opening}\n{body}\n")
        script.chmod(0o755)
        monkeypatch.setenv("ERSTWHILE_TY", str(script))
        return lambda: [int(line) for line in log.read_text().split()]

    return install


def assert_ended(processes):
    assert processes
    for process in processes:
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


def test_missing(small_library, project, monkeypatch):
    monkeypatch.setenv("ERSTWHILE_TY", str(project.root / "absent"))
    result = project.write({"main.py": USE}).run("migrate")
    assert (result.code, project.read("main.py")) == (1, USE)
    assert "ty could not be started" in result.out


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("sys.exit(3)", "ty ended unexpectedly"),
        ("print('Content-Length: 3\\n\\nabc', flush=True); time.sleep(60)", "ty ended unexpectedly"),
        ("time.sleep(60)", "ty stopped answering"),
    ],
    ids=["dies", "babbles", "hangs"],
)
def test_broken(small_library, project, stand_in, monkeypatch, body, reason):
    started = stand_in(body)
    if reason == "ty stopped answering":
        monkeypatch.setenv("ERSTWHILE_TY_TIMEOUT", "2")
    result = project.write({"main.py": USE}).run("migrate")
    assert (result.code, project.read("main.py")) == (1, USE)
    assert reason in result.out
    assert_ended(started())


def test_one_poisonous_file_does_not_stop_the_others(small_library, project, stand_in):
    started = stand_in(RELAY.format(ty=find_ty_bin()))
    result = project.write({"a.py": USE, "poison.py": USE, "z.py": USE}).run("migrate")
    assert [name for name in ("a.py", "poison.py", "z.py") if project.read(name) == USE] == ["poison.py"]
    assert "ty ended unexpectedly" in result.out
    assert_ended(started())


def test_restarts_are_few(small_library, project, stand_in):
    started = stand_in(RELAY.format(ty=find_ty_bin()))
    project.write({f"poison_{number}.py": USE for number in range(8)})
    assert len(project.findings()) == 8
    assert len(started()) == 3


def test_not_started_without_a_member_to_ask_about(small_library, project, stand_in):
    started = stand_in("")
    assert project.write({"main.py": "import shapes\nshapes.calc_area(1, 2)\n"}).run("migrate").code == 0
    assert started() == []


def test_interrupt_stops_it(small_library, project, stand_in):
    started = stand_in("sys.stdin.readline(); os.kill(os.getppid(), 2); time.sleep(60)")
    project.write({"main.py": USE})
    command = [sys.executable, "-c", "from erstwhile_codemods._cli.main import main; exit(main(['migrate']))"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, timeout=50)
    assert done.returncode in (130, -signal.SIGINT)
    assert project.read("main.py") == USE
    assert_ended(started())


def test_no_code_of_the_project_or_its_environment_runs(small_library, project, tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    small_library.install({"trap.pth": f"import os; {trap}", "sitecustomize.py": trap}, "trap")
    project.write({"main.py": trap + USE, "bin/ty": f"#!{sys.executable}\n{trap}"})
    (project.root / "bin/ty").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert project.run("migrate").code == 0
    assert "make().line()" in project.read("main.py")
    assert not (tmp_path / "ran").exists()

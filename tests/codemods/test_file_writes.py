"""Nothing is lost in a write. Faults that the command gives no way to time are tried on `write` itself."""

import errno
import hashlib
import os
import random
import signal
import subprocess
import sys

import pytest

from erstwhile_codemods._errors import FileError
from erstwhile_codemods._source.document import Document
from erstwhile_codemods._source.edits import Change, Edit, Patch
from erstwhile_codemods._write.diff import unified_diff
from erstwhile_codemods._write.write import finish_interrupted, write

OLD, NEW = b"import shapes\nshapes.calc_area\n", b"import shapes\nshapes.area\n"
MANIFEST = 'format = 1\npackage = "shapes"\n[[name]]\nold = "shapes.calc_area"\nnew = "shapes.area"\nsince = "2.0"\n'
# Writes every module of the working folder in one batch, and meets a fault at the nth call of a function of `os`.
FAULTY_WRITE = """
import hashlib, os, sys
from pathlib import Path
from erstwhile_codemods._source.edits import Change, Patch
from erstwhile_codemods._write.write import write

name, nth, number = sys.argv[1], *map(int, sys.argv[2:])
real, calls = getattr(os, name), []
def faulty(*arguments):
    calls.append(arguments)
    if len(calls) == nth:
        os.kill(os.getpid(), number)
    return real(*arguments)
setattr(os, name, faulty)
patches = (Patch(21, 26, b""),)
files = sorted(Path().glob("*.py"))
write([[Change(file, hashlib.sha256(file.read_bytes()).digest(), patches) for file in files]], [Path()])
"""


@pytest.fixture(autouse=True)
def library(environment):
    environment.install({"shapes/__init__.py": "def area(): ...\n", "shapes/renames.toml": MANIFEST})


def renaming(path):
    return Change(path, hashlib.sha256(OLD).digest(), (Patch(21, 26, b""),))


def creating(path):
    return Change(path, b"", (Patch(0, 0, NEW),))


def write_with_fault(project, function, nth, number):
    command = [sys.executable, "-c", FAULTY_WRITE, function, str(nth), str(int(number))]
    assert subprocess.run(command, cwd=project.root, capture_output=True).returncode == -number


def test_mode_and_links_are_kept(project):
    root = project.write({"tool.py": OLD, "real.py": OLD, "first.py": OLD}).root
    (root / "tool.py").chmod(0o750)
    os.utime(root / "tool.py", (0, 0))
    (root / "link.py").symlink_to("real.py")
    (root / "second.py").hardlink_to(root / "first.py")
    assert project.run("migrate").code == 0
    assert project.snapshot() == dict.fromkeys(["tool.py", "real.py", "link.py", "first.py", "second.py"], NEW)
    assert (root / "tool.py").stat().st_mode & 0o777 == 0o750
    assert (root / "tool.py").stat().st_mtime > 0
    assert (root / "link.py").is_symlink()
    assert (root / "first.py").samefile(root / "second.py")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(project):
    path = project.write({"a.py": OLD}).root / "a.py"
    os.chown(path, 1234, 5678)
    assert project.run("migrate").code == 0
    assert (path.read_bytes(), path.stat().st_uid, path.stat().st_gid) == (NEW, 1234, 5678)


def test_a_read_only_file_is_refused(project):
    (project.write({"a.py": OLD, "b.py": OLD}).root / "a.py").chmod(0o444)
    result = project.run("migrate")
    assert (result.code, project.snapshot()) == (2, {"a.py": OLD, "b.py": NEW})
    assert "read-only" in result.out + result.err


def test_a_link_never_leads_a_write_out_of_the_paths_given(project):
    root = project.write({"src/own.py": OLD, "other/a.py": OLD}).root
    (root / "src/link.py").symlink_to("../other/a.py")
    (root / "src/folder").symlink_to("../other")
    project.run("migrate", "src")
    batches = [[renaming(root / "src/link.py")], [creating(root / "src/folder/new.py")]]
    assert ["outside the paths given" in problem.cause for problem in write(batches, [root / "src"])] == [True, True]
    assert ((root / "src/own.py").read_bytes(), (root / "other/a.py").read_bytes()) == (NEW, OLD)
    assert os.listdir(root / "other") == ["a.py"]


def test_a_file_that_changed_meanwhile_holds_back_its_batch_only(project):
    root = project.write({"a.py": OLD, "b.py": OLD + b"# edited\n", "c.py": OLD}).root
    batch = [creating(root / "new/d.py"), renaming(root / "a.py"), renaming(root / "b.py")]
    problems = write([batch, [renaming(root / "c.py")]], [root])
    assert [problem.path.name for problem in problems] == ["d.py", "a.py", "b.py"]
    assert "together with b.py" in problems[1].cause
    assert "changed" in problems[2].cause
    assert project.snapshot() == {"a.py": OLD, "b.py": OLD + b"# edited\n", "c.py": NEW}
    assert not (root / "new").exists()


def test_a_new_file_never_replaces_one(project):
    root = project.write({"a.py": OLD}).root
    (problem,) = write([[creating(root / "a.py")], [creating(root / "new/b.py")]], [root])
    assert (problem.path.name, project.snapshot()) == ("a.py", {"a.py": OLD, "new/b.py": NEW})


@pytest.mark.parametrize(("function", "nth"), [("fsync", 2), ("fsync", 5), ("write", 1), ("replace", 2)])
def test_a_full_disk_leaves_the_batch_unwritten(project, monkeypatch, function, nth):
    root = project.write({"a.py": OLD, "b.py": OLD, "c.py": OLD}).root
    (root / "twin").hardlink_to(root / "c.py")
    before, real, calls = project.snapshot(), getattr(os, function), []

    def faulty(*arguments):
        calls.append(arguments)
        if len(calls) == nth:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, function, faulty)
    problems = write([[renaming(root / name) for name in ("a.py", "b.py", "c.py")]], [root])
    assert len(problems) == 3
    assert any("No space left" in problem.cause for problem in problems)
    assert project.snapshot() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("function", "content"), [("fsync", OLD), ("replace", NEW)], ids=["staging", "replacing"])
def test_a_signal_waits_until_the_batch_is_whole(project, number, function, content):
    write_with_fault(project.write({"a.py": OLD, "b.py": OLD, "c.py": OLD}), function, 2, number)
    assert project.snapshot() == dict.fromkeys(["a.py", "b.py", "c.py"], content)


@pytest.mark.parametrize("function", ["fsync", "replace"])
def test_a_second_run_finishes_after_a_kill_and_clears_up(project, function):
    write_with_fault(project.write({"a.py": OLD, "b.py": OLD}), function, 2, signal.SIGKILL)
    assert {project.snapshot()[name] for name in ("a.py", "b.py")} <= {OLD, NEW}
    assert len(project.snapshot()) > 2
    assert project.run("migrate").code == 0
    assert project.snapshot() == {"a.py": NEW, "b.py": NEW}


@pytest.mark.parametrize(("function", "nth"), [("write", 1), ("fsync", 6), ("replace", 2)])
def test_the_journal_finishes_a_killed_batch(project, function, nth):
    root = project.write({"a.py": OLD, "b.py": OLD, "c.py": OLD}).root
    (root / "twin").hardlink_to(root / "c.py")
    write_with_fault(project, function, nth, signal.SIGKILL)
    assert project.read("twin").strip().encode() in (OLD.strip(), NEW.strip())
    finish_interrupted([root])
    assert project.snapshot() == dict.fromkeys(["a.py", "b.py", "c.py", "twin"], NEW)


def test_the_journal_never_overwrites_a_later_edit(project):
    write_with_fault(project.write({"a.py": OLD, "b.py": OLD}), "replace", 2, signal.SIGKILL)
    assert finish_interrupted([project.write({"b.py": b"edited\n"}).root]) == []
    assert project.snapshot() == {"a.py": NEW, "b.py": b"edited\n"}


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.py", b"def f(a, b): ...", "a b"),
        ("a.py", b"def f(a, b): ...", "a"),
        ("a.md", b">>> def f(a, b): ...", "a b"),
        ("a.py", b"'>>> def f(a, b): ...'", "a b"),
    ],
)
def test_a_result_that_is_not_valid_is_refused(tmp_path, name, data, text):
    document = Document(tmp_path / name, data)
    key = [0, *document.doctests(bool)][-1]
    with pytest.raises(FileError, match="would not be valid"):
        document.verified(document.change([Edit(key, 9, 10, text)]))


@pytest.mark.usefixtures("needs_git")
def test_the_diff_is_what_migrate_writes(project):
    lines = b"x = 1\n" * 9
    files = {"a b.py": OLD + lines + OLD.strip(), "crlf.py": OLD.replace(b"\n", b"\r\n"), 'é"\t.py': OLD}
    before = project.write({**files, "latin.py": b"# coding: latin-1\n# \xe9\n" + OLD}).snapshot()
    patch = project.run("migrate", "--diff").out.encode(errors="surrogateescape")
    assert project.snapshot() == before
    subprocess.run(["git", "apply"], input=patch, cwd=project.root, check=True, capture_output=True)
    assert project.snapshot() == {name: data.replace(b"calc_area", b"area") for name, data in before.items()}


@pytest.mark.usefixtures("needs_git")
def test_git_applies_the_diff_of_any_patches(project):
    chance, changes, expected = random.Random(4), [creating(project.root / "new")], {"new": NEW}

    def text(longest):
        return bytes(chance.choices(b"ab\n", k=chance.randrange(longest)))

    for name in map(str, range(300)):
        data = text(90)
        cuts = sorted(chance.choices(range(len(data) + 1), k=2 * chance.randint(1, 4)))
        patches = [Patch(a, min(b, a + 6), text(5)) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
        changes.append(Change(project.write({name: data}).root / name, hashlib.sha256(data).digest(), tuple(patches)))
        expected[name] = changes[-1].applied_to(data)
    patch = "".join(unified_diff(change, change.path.name) for change in changes)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    assert project.snapshot() == expected

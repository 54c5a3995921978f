"""`erstwhile vendor`."""

import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from erstwhile import _evidence
from erstwhile_codemods._cli.main import main

RELEASED = "6e3320a"
MANIFEST = 'format = 1\npackage = "{0}"\n[[name]]\nold = "{0}.late.old"\nnew = "{0}.late.new"\nsince = "2.0"\n'
OPENINGS = {
    "import": (
        "import erstwhile  # why\r\nerstwhile.install(__name__)\r\n",
        "from . import _erstwhile as erstwhile  # why\r\n",
    ),
    "from": ("from erstwhile import install\ninstall(__name__)\n", "from ._erstwhile import install\n"),
    "with others": ("import os, erstwhile as e\ne.install(__name__)\n", "import os; from . import _erstwhile as e\n"),
    "none yet": ("X = 1", "X = 1\n\n\nfrom . import _erstwhile as erstwhile"),
}


@pytest.fixture
def package(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(name, opening):
        write({f"{name}/renames.toml": MANIFEST.format(name), f"{name}/late.py": "def new(): return 1"})
        (tmp_path / name / "__init__.py").write_bytes(opening.encode())
        return tmp_path / name

    return make


@pytest.mark.parametrize(("before", "after"), OPENINGS.values(), ids=list(OPENINGS))
def test_package_imports_the_copy(package, capsys, before, after):
    folder = package("one", before)
    assert main(["vendor"]) == 0
    written = (folder / "__init__.py").read_bytes()
    assert written.decode().startswith(after)
    assert "Permission is hereby granted" in (folder / "_erstwhile" / "LICENSE").read_text()
    assert main(["vendor"]) == 0
    assert capsys.readouterr().out.endswith("already up to date\n")
    assert (folder / "__init__.py").read_bytes() == written


def test_copies_work_without_us_and_record(package, write, erstwhile_run, tmp_path):
    for name in ("one", "two"):
        assert main(["vendor", str(package(name, "import erstwhile\nerstwhile.install(__name__)\n"))]) == 0
    venv.create(tmp_path / "bare", symlinks=True)
    write({"main.py": "import one, two, one.late, two.late\nprint(one.late.old() + two.late.old())\n"})
    done = erstwhile_run("--python", "bare", "--record", "uses.jsonl", "main.py")
    assert (done.stdout, done.stderr.count("OldNameWarning")) == ("2\n", 2)
    places = {("one.late.old", 2, 18), ("two.late.old", 2, 35)}
    assert _evidence.read(tmp_path / "uses.jsonl").files["main.py"].places == places

    # A child process may have nothing of ours but the copies.
    (tmp_path / "uses.jsonl").unlink()
    alone = "import subprocess, sys; subprocess.run([sys.executable, '-E', 'main.py'])"
    assert erstwhile_run("--python", "bare", "--record", "uses.jsonl", "-c", alone).stdout == "2\n"
    assert _evidence.read(tmp_path / "uses.jsonl").files["main.py"].places == places


def test_update_replaces_an_older_copy(package):
    copy = package("one", "") / "_erstwhile"
    main(["vendor"])
    current = (copy / "_install.py").read_text()
    for name in ("_install.py", "_dropped.py"):
        (copy / name).write_text(current.splitlines()[0])
    assert main(["vendor"]) == 0
    assert (copy / "_install.py").read_text() == current
    assert not (copy / "_dropped.py").exists()


def test_refuses_someone_elses_folder(package, write, capsys):
    folder = package("one", "import erstwhile")
    write({"one/_erstwhile/__init__.py": "MINE = 1"})
    assert main(["vendor"]) == 2
    assert "was not written by this command" in capsys.readouterr().err
    assert (folder / "__init__.py").read_text() == "import erstwhile"
    assert [path.read_text() for path in (folder / "_erstwhile").iterdir()] == ["MINE = 1"]


def test_needs_one_package(package, capsys):
    package("one", ""), package("two", "")
    assert main(["vendor"]) == 2
    assert "name the one package's folder" in capsys.readouterr().err


def test_copy_has_only_the_kinds_that_it_needs(package, write, python, capsys):
    folder = package("one", "import erstwhile\nerstwhile.install(__name__)\n")
    assert main(["vendor"]) == 0
    assert not {"member.py", "parameter.py", "call.py"} & {path.name for path in folder.rglob("*.py")}
    alone = "import sys; sys.modules['tomllib'] = sys.modules['tomli'] = None; import one.late; print(one.late.old())"
    assert python("-S", "-c", alone).stdout == "1\n"

    keyword = '[[parameter]]\nof = "one.late.new"\nold = "a"\nnew = "b"\nsince = "2.0"\n'
    write({"one/renames.toml": MANIFEST.format("one") + keyword, "one/late.py": "def new(b=1): return b"})
    assert "run `erstwhile vendor` again" in python("-S", "-c", "import one").stderr
    assert main(["verify", "--no-build"]) == 1
    assert "this copy lacks the shim `parameter`" in capsys.readouterr().out
    assert (main(["vendor"]), main(["verify", "--no-build"])) == (0, 0)
    assert python("-S", "-c", "import one.late; print(one.late.old(a=2))").stdout == "2\n"


def test_copy_passes_the_librarys_strictest_checks(package, python):
    package("one", "")
    main(["vendor"])
    paths = ("one/_erstwhile", "one/_erstwhile_renames.py")
    for command in ("ruff check --isolated --select=ALL", "ruff format --isolated --check --line-length=60"):
        done = python("-m", *command.split(), *paths)
        assert done.returncode == 0, done.stdout
    assert python("-m", "mypy", "--strict", "--follow-imports=silent", *paths).returncode == 0


@pytest.mark.parametrize(("oldest", "codes"), [("3.9", [1, 2, 1]), ("3.10", [1, 0, 0]), ("3.11", [0, 0, 0])])
def test_oldest_python(package, write, oldest, codes):
    package("one", "import erstwhile\nerstwhile.install(__name__)\n")
    write({"pyproject.toml": f'[project]\nname = "one"\nrequires-python = ">={oldest}"\n'})
    assert [main(words.split()) for words in ("verify --no-build", "vendor", "verify --no-build")] == codes


def test_released_copy_works_beside_a_new_one(package, write, python, tmp_path, needs_git):
    archive = ["git", "archive", "-o", tmp_path / "released.tar", f"{RELEASED}:shims/erstwhile"]
    if subprocess.run(archive, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip("this checkout lacks the released commit")
    keyword = '[[parameter]]\nof = "{0}.late.Box.add"\nold = "a"\nnew = "b"\nsince = "2.0"\n'
    member = '[[member]]\nof = "{0}.late.Box"\nold = "put"\nnew = "add"\nsince = "2.0"\n'
    for name, base in (("one", "object"), ("two", "__import__('one.late').late.Box")):
        package(name, "from . import _erstwhile as erstwhile\nerstwhile.install(__name__)\n")
        source = f"def new(): return 1\nclass Box({base}):\n def add(self, b=0): return b"
        write({f"{name}/renames.toml": (MANIFEST + keyword + member).format(name), f"{name}/late.py": source})
    shutil.unpack_archive(tmp_path / "released.tar", tmp_path / "one/_erstwhile", filter="data")
    assert main(["vendor", "two"]) == 0
    uses = "print([(m.late.old(), m.late.Box().put(a=2)) for m in (one, two)], one.erstwhile.OldNameWarning is W)"
    done = python("-SWalways", "-c", f"import two.late, one.late; W = two.erstwhile.OldNameWarning; {uses}")
    assert (done.stdout, done.stderr.count("OldNameWarning: ")) == ("[(1, 2), (1, 2)] True\n", 6), done.stderr


ALONE = {
    "name": ('name = [{ old = "one.a", new = "one.f" %s }]', "from one import *; one.a; one.a = a; a(1)"),
    "name in a class": ('name = [{ old = "one.Box.a", new = "one.f" %s }]', "one.Box.a"),
    "name in a lost module": ('name = [{ old = "one.gone.a", new = "one.f" %s }]', "from one.gone import a"),
    "module": ('module = [{ old = "one.a", new = "one.late" %s }]', "import one.a"),
    "member": ('member = [{ of = "one.Box", old = "a", new = "b" %s }]', "class C(one.Box): a = 2\nC().a = 1"),
    "parameter": ('parameter = [{ of = "one.f", old = "a", new = "x" %s }]', "one.f(a=1)"),
    "value": ('value = [{ of = "one.f", parameter = "x", old = "a", new = "b" %s }]', "one.f('a')"),
    "call": ('call = [{ of = "one.Box", old = "a", parameters = "", new = "self.b" %s }]', "one.Box().a()"),
    "removal": ('removal = [{ old = "one.f", advice = "No." %s }]', "one.f"),
    "ended": ('name = [{ old = "one.a", new = "one.f", alias = false %s }]', "one.a"),
}


@pytest.mark.parametrize(("entry", "use"), ALONE.values(), ids=list(ALONE))
def test_copy_for_one_entry_has_all_that_it_needs(package, write, python, entry, use):
    package("one", "def f(x): ...\nclass Box:\n b = 1\n")
    write({"one/renames.toml": 'format = 1\npackage = "one"\n' + entry % ', since = "2.0"'})
    assert main(["vendor"]) == 0
    done = python("-S", "-c", f"import one\n{use}")
    assert (done.returncode, "one 2.0" in done.stderr, "RuntimeWarning" in done.stderr) == (
        "false" in entry,
        True,
        False,
    )

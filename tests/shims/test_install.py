"""`erstwhile.install` itself: what it loads, and what it does with a manifest that it cannot use."""

import shutil
import sys

import pytest

import erstwhile

SOURCE = "import array\ndef new(x): return x\nclass Box:\n def add(self): ...\nARRAY = array.array"
GOOD = ("name", "lib.old", "lib.new")
UNUSABLE = {
    "no new name": (("name", "lib.a", "lib.absent"), "lib has no `absent`"),
    "no owner": (("member", "a", "b", {"of": "lib.Absent"}), "lib has no `Absent`"),
    "no member": (("member", "a", "absent", {"of": "lib.Box"}), "lib.Box has no `absent`"),
    "not a class": (("member", "a", "b", {"of": "lib.new"}), "lib.new is not a class"),
    "compiled class": (("member", "a", "append", {"of": "lib.ARRAY"}), "immutable type"),
    "no parameter": (("parameter", "a", "absent", {"of": "lib.new"}), "lib.new has no parameter `absent`"),
    "standard library": (("parameter", "a", "s", {"of": "json.loads"}), "it names the standard library"),
    "unknown key": (("name", "lib.a", "lib.new", {"colour": "red"}), "unknown key `colour`"),
    "code in a call": (("call", "lib.a", "(lambda: 1)()"), "may hold only names"),
}


def test_public_names():
    assert erstwhile.__all__ == ["OldNameWarning", "install"]
    assert issubclass(erstwhile.OldNameWarning, DeprecationWarning)


@pytest.mark.parametrize(("entry", "cause"), UNUSABLE.values(), ids=list(UNUSABLE))
def test_unusable_entry_warns_and_the_others_work(library, run, entry, cause):
    library(SOURCE, entry, GOOD)
    complaint, line = run("assert lib.old(1) == 1")
    assert line == 1
    assert "renames.toml" in complaint
    assert cause in complaint


def test_fault_does_not_break_the_import_under_an_error_filter(library, python):
    library(SOURCE, ("name", "lib.a", "lib.absent"))
    done = python("-W", "error", "-c", "import lib")
    assert done.returncode == 0
    assert "lib has no `absent`" in done.stderr


def test_fault_in_a_lazy_submodule_does_not_break_its_import(library, run):
    library("", ("member", "a", "b", {"of": "lib.late.Absent"}), files={"lib/late.py": ""})
    assert run("pass") == []
    [complaint] = run("import lib.late")
    assert "lib.late has no `Absent`" in complaint


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), (b"[[", "not valid TOML"), (b"format = 2", "newer")]
)
def test_unusable_manifest(library, run, tmp_path, content, cause):
    library(SOURCE)
    manifest = tmp_path / "lib" / "renames.toml"
    manifest.write_bytes(content) if content else manifest.unlink()
    [complaint] = run("lib.new(1)")
    assert cause in complaint


def test_installing_twice_warns_once(library, run):
    library(SOURCE, GOOD, ("member", "put", "add", {"of": "lib.Box"}), ("parameter", "y", "x", {"of": "lib.new"}))
    code = "import erstwhile; n = len(sys.meta_path); erstwhile.install('lib'); assert len(sys.meta_path) == n\n"
    assert run(code + "lib.old\nlib.Box().put\nlib.new(y=1)") == [2, 3, 4]


def test_name_that_is_no_module():
    with pytest.raises(ValueError, match="name of an imported module"):
        erstwhile.install("no.such.module")


def test_library_in_a_zip_file(library, python, tmp_path):
    library(SOURCE, GOOD)
    archive = shutil.make_archive(tmp_path / "bundle", "zip", tmp_path, "lib")
    shutil.rmtree(tmp_path / "lib")
    done = python("-c", "import lib; print(lib.old(1))", env={"PYTHONPATH": archive})
    assert done.stdout == "1\n"


def test_loads_only_the_standard_library(library, python):
    library(SOURCE, GOOD, ("parameter", "y", "x", {"of": "lib.new"}))
    done = python(
        "-c",
        "import sys; sys.version_info < (3, 11) and __import__('tomli')\n"
        "before = set(sys.modules); import lib; lib.old(y=1)\n"
        "loaded = {name.partition('.')[0] for name in set(sys.modules) - before}\n"
        "print(sorted(loaded - sys.stdlib_module_names), 'inspect' in loaded)\n"
        "import inspect; print(inspect.getfullargspec(lib.new).kwonlyargs)",
    )
    assert done.stdout == "['erstwhile', 'lib'] False\n[]\n"


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Python 3.10 lets no frame leave a traceback")
def test_error_in_a_watched_module_has_its_usual_traceback(library, python):
    library(SOURCE, GOOD, files={"lib/late.py": "1 / 0"})
    files = [line.split('"')[1] for line in python("-c", "import lib.late").stderr.splitlines() if "File" in line]
    assert [name.rpartition("/")[2] for name in files] == ["<string>", "late.py"]

"""The ways in which the shims reach a library's users: `erstwhile-shims`, a compiled manifest, a frozen application."""

import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from erstwhile._compiling import compiled_text

SHIMS = Path(__file__).parents[2] / "shims"
SOURCE = "def new(size=1): return size\nclass Box:\n def add(self): return 2"
ENTRIES = [
    ("name", "lib.old", "lib.new", {"reason": 'Größe\'s \\ "text"'}),
    ("member", "put", "add", {"of": "lib.Box"}),
    ("parameter", "length", "size", {"of": "lib.new"}),
    ("call", "lib.TWO", "lib.new(2)"),
]
USE = "import lib; print(lib.old(length=3), lib.Box().put(), lib.TWO)"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", folder, SHIMS], check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "unpacked", "zip")
    return next(folder.glob("*.whl"))


def compile_manifest(folder):
    (folder / "_erstwhile_renames.py").write_text(compiled_text((folder / "renames.toml").read_bytes()))


def import_the_light_one(folder):
    text = (folder / "__init__.py").read_text()
    (folder / "__init__.py").write_text(text.replace("import erstwhile", "import erstwhile_shims as erstwhile"))


def test_wheel_holds_only_what_a_library_needs(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(f"erstwhile_shims-{version('erstwhile')}.dist-info/METADATA").decode()
    assert all(name.startswith("erstwhile_shims") for name in names)
    assert not [name for name in names if any(word in name for word in ("packs", "_run", "pytest"))]
    assert "erstwhile_shims/py.typed" in names
    assert [line for line in metadata.splitlines() if line.startswith("Requires")] == [
        "Requires-Python: >=3.10",
        "Requires-Dist: tomli>=2; python_version < '3.11'",
    ]


def test_wheel_works_alone(wheel, library, python, tmp_path):
    library(SOURCE, *ENTRIES)
    import_the_light_one(tmp_path / "lib")
    done = python("-S", "-c", USE, env={"PYTHONPATH": str(wheel)})
    assert (done.stdout, done.stderr.count("OldNameWarning")) == ("3 2 2\n", 4)


def test_compiled_manifest_needs_no_parser(library, python, tmp_path):
    library(SOURCE, *ENTRIES[:3])
    code = "import lib, sys; lib.old; print({'tomllib', 'typing', 're'} & set(sys.modules))"
    parsed = python("-S", "-c", code, env={"PYTHONPATH": str(SHIMS)})
    compile_manifest(tmp_path / "lib")
    manifest = tmp_path / "lib" / "renames.toml"
    manifest.write_bytes(manifest.read_bytes().replace(b"\n", b"\r\n"))  # as git may check it out
    compiled = python("-S", "-c", code, env={"PYTHONPATH": str(SHIMS)})
    assert compiled.stdout == "set()\n" != parsed.stdout
    assert compiled.stderr.splitlines()[0] == parsed.stderr.splitlines()[0]


def test_changed_manifest_comes_before_the_compiled_one(library, run, tmp_path):
    library(SOURCE, ENTRIES[0])
    compile_manifest(tmp_path / "lib")
    library(SOURCE, *ENTRIES)
    assert run(USE) == [1] * 4


def test_frozen_application(wheel, library, python, write, tmp_path):
    """Libraries with a manifest alone, with it compiled, and with a vendored copy. PyInstaller is given no option."""
    library(SOURCE, *ENTRIES, ("module", "lib.util", "lib.helpers"), files={"lib/helpers.py": ""})
    import_the_light_one(tmp_path / "lib")
    names, manifest = ("lib", "other", "third"), (tmp_path / "lib/renames.toml").read_text()
    for name in names[1:]:
        shutil.copytree(tmp_path / "lib", tmp_path / name)
        (tmp_path / name / "renames.toml").write_text(manifest.replace("lib.", f"{name}."))
    compile_manifest(tmp_path / "other")
    assert python("-m", "erstwhile_codemods", "vendor", "third").returncode == 0
    write({"app.py": "".join(f"{USE}; import lib.util\n".replace("lib", name) for name in names)})
    variables = {"PYTHONPATH": str(wheel.parent / "unpacked"), "PYINSTALLER_CONFIG_DIR": str(tmp_path / "cache")}
    built = python("-m", "PyInstaller", "--log-level", "WARN", "app.py", env=variables)
    if "shared library" in built.stderr and built.returncode:
        pytest.skip("PyInstaller needs a Python that was built with --enable-shared")
    assert built.returncode == 0, built.stderr
    done = subprocess.run([tmp_path / "dist/app/app"], capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("OldNameWarning")) == ("3 2 2\n" * 3, 15), done.stderr

"""The kind `symbol` in manifests, in the packs, and in the commands that only read entries."""

import tomllib
from pathlib import Path

import pytest

from erstwhile._manifest import PACKS, SYMBOL_PACKS, load, load_symbols, parse

MANIFEST = """
format = 1
package = "shapes"

[[symbol]]
old = "shapes_calc"
new = "shapes_area"
since = "2.0"
header = "shapes.h"

[[symbol]]
of = "shapes::Canvas"
old = "draw_line"
new = "line"
since = "2.0"
header = "shapes.h"

[[symbol]]
old = "shapes_init"
advice = "Delete the call."
since = "2.0"
removed = "2.0"
header = "shapes.h"
"""
HEADER = "int shapes_area(void);\nnamespace shapes { struct Canvas { int line(); }; }\n"


@pytest.fixture
def library(project):
    files = {"shapes/__init__.py": "", "shapes/renames.toml": MANIFEST, "shapes/include/shapes.h": HEADER}
    return project.write({"pyproject.toml": '[project]\nname = "shapes"\nversion = "2.0"\n', **files})


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('old = "a"', "needs `new`, or `advice`"),
        ('old = "a", new = "b()"', "`new` must be a name in C"),
        ('old = "a.b", new = "c"', "`old` must be a name in C"),
        ('of = "T<int>", old = "a", new = "b"', "`of` must be a name in C"),
        ('of = "T", old = "a", new = "ns::b"', "`new` must be a plain name"),
        ('old = "a", new = "a"', "a cycle"),
    ],
)
def test_faulty_entries(keys, cause):
    manifest = parse(f'format = 1\npackage = "x"\nsymbol = [{{ {keys}, since = "1" }}]'.encode(), "renames.toml")
    assert (manifest.symbols, cause in manifest.problems[0]) == ((), True)


def test_the_shims_see_no_symbol(library):
    assert load(library.root / "shapes/renames.toml").entries == ()


def test_explain(library):
    assert "shapes::Canvas::line" in library.run("explain", "draw_line", "--manifest", "shapes/renames.toml").out
    assert "cudaDeviceSynchronize" in library.run("explain", "cudaThreadSynchronize").out
    assert "reports it" in library.run("explain", "cudaDeviceProp::clockRate").out


def test_changelog(library):
    renamed, removed = library.run("changelog").out.split("### Removed")
    assert "`shapes_calc` is now `shapes_area`" in renamed
    assert "`shapes::Canvas::draw_line` is now `shapes::Canvas::line`" in renamed
    assert "`shapes_init` has no equivalent. Delete the call." in removed


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({}, ""),
        ({"shapes/include/shapes.h": HEADER.replace("shapes_area", "/* shapes_area */ f")}, "shapes_area is not in"),
        ({"shapes/include/shapes.h": HEADER + "void shapes_init(void);"}, "the headers still have it"),
        ({"shapes/renames.toml": MANIFEST.replace("shapes.h", "other.h")}, "the package has no other.h"),
        ({"shapes/core.c": '#include "shapes.h"\nint a = shapes_calc();'}, "core.c:2:9: ERS001"),
    ],
)
def test_verify(library, files, fault):
    result = library.write(files).run("verify", "--no-build")
    assert (result.code, fault in result.out) == (bool(fault), True)


@pytest.mark.parametrize("pack", SYMBOL_PACKS)
def test_a_pack_is_read_whole_between_its_two_parts(pack):
    python, native = load(f"{PACKS}/{pack}.toml"), load_symbols(pack)
    assert (python.symbols, native.problems) == ((), ())
    assert all(entry.old.endswith("_t") for entry in native.entries), "an entry for Python follows the symbols"
    assert len(native.symbols) == len(tomllib.loads(Path(PACKS, f"{pack}.toml").read_text("utf-8"))["symbol"]) > 0


def test_the_packs_need_no_flag(project, environment):
    environment.install({"numpy/__init__.py": ""}, "numpy", "2.3.0")
    text = "int a = {}, b = {}(); void *c = {}(f, 0);\n"
    project.write({"ext.cu": text.format("NPY_IN_ARRAY", "cudaThreadSynchronize", "PyEval_CallObject")})
    project.write({"fast.pyx": "cimport numpy as np\nimport numpy as np\ncdef np.int_t a = np.float(1)\n"})
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert project.read("ext.cu") == text.format("NPY_ARRAY_IN_ARRAY", "cudaDeviceSynchronize", "PyObject_CallObject")
    assert project.read("fast.pyx").endswith("import numpy as np\ncdef np.intp_t a = float(1)\n")


def test_a_version_test_counts_only_where_the_old_name_exists(project):
    text = "#if PY_VERSION_HEX < {}\nint a = _PyLong_AsInt(0);\n#endif\n"
    project.write({"old.c": text.format("0x030D0000"), "late.c": text.format("0x030F0000")})
    project.write({"minor.c": text.format("13").replace("PY_VERSION_HEX", "PY_MINOR_VERSION")})
    assert project.findings("--target", "python=3.13") == [("late.c", 2, "ERS001")]


def test_a_name_that_older_pythons_lack_comes_with_a_fallback(project, environment):
    manifest = (
        'format = 1\npackage = "python"\nsymbol = [{ old = "_PyF", new = "PyF", since = "3.9", removed = "3.9" }]'
    )
    text = "#include <Python.h>\n\n{0}/* One. */\nint f() {{ return {1}(); }}\nint g() {{ return {1}(); }}\n"
    project.write({"m.toml": manifest, "pyproject.toml": '[project]\nrequires-python = ">=3.8"\n'})
    project.write({"ext.c": text.format("", "_PyF")})
    assert [code for _, _, code in project.findings("--manifest", "m.toml")] == ["ERS101", "ERS101"]
    project.run("migrate", "--unsafe-fixes", "--manifest", "m.toml")
    fallback = "#if PY_VERSION_HEX < 0x03090000 && !defined(PyF)\n#define PyF _PyF\n#endif\n\n"
    assert (project.read("ext.c"), project.findings("--manifest", "m.toml")) == (text.format(fallback, "PyF"), [])


def toolkit(version, compiler=True):
    files = {"include/cuda_runtime_api.h": f"#define CUDART_VERSION  {version}\n"}
    return {**files, "bin/nvcc": "#!/bin/sh\nexit 1\n"} if compiler else files


@pytest.mark.parametrize("source", ["CUDA_HOME", "CMakeCache.txt", "compile_commands.json", "wheel", "PATH"])
@pytest.mark.parametrize(("version", "name"), [(13000, "cudaMemAdvise"), (12090, "cudaMemAdvise_v2")])
def test_the_toolkit_gives_the_version_of_cuda(project, make_project, environment, monkeypatch, source, version, name):
    other = 13000 + 12090 - version
    environment.install({f"nvidia/cuda_runtime/{path}": text for path, text in toolkit(other, False).items()}, "rt")
    home = make_project(toolkit(version)).root
    if source == "wheel":
        home = home.rename(environment.site / "nvidia" / "cu13")
    (home / "bin/nvcc").chmod(0o755)
    for variable in ("CUDA_HOME", "CUDA_PATH", "CUDACXX"):
        monkeypatch.delenv(variable, raising=False)
    settings = {"CUDA_HOME": home, "PATH": home / "bin"}
    if source in settings:
        monkeypatch.setenv(source, str(settings[source]))
    records = {
        "CMakeCache.txt": f"CMAKE_CUDA_COMPILER:FILEPATH={home}/bin/nvcc\n",
        "compile_commands.json": f'[{{"directory": "/", "file": "a.cu", "command": "{home}/bin/nvcc -c a.cu"}}]',
    }
    project.write({"a.cu": "int a = cudaMemAdvise_v2();\n", f"build/{source}": records.get(source, "")})
    assert project.run("migrate").code == 0
    assert project.read("a.cu") == f"int a = {name}();\n"


def test_a_declared_floor_of_cuda_holds_a_new_name_back(project, make_project, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(make_project(toolkit(13000)).root))
    project.write({"a.cu": "int a = cudaMemAdvise_v2();\n", "requirements.txt": "cuda-toolkit>=12.4\n"})
    result = project.run("migrate")
    assert (result.code, "allows cuda-toolkit 12.4" in result.out, "_v2" in project.read("a.cu")) == (1, True, True)


def test_the_packs_apply_to_c_in_a_project_of_python_alone(project):
    text = 'from torch.utils.cpp_extension import load_inline\nload_inline("m", "void f() {{ {}(); }}")\n'
    assert project.write({"ops.py": text.format("cudaThreadSynchronize")}).run("migrate").code == 0
    assert project.read("ops.py") == text.format("cudaDeviceSynchronize")

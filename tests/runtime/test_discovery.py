"""Finding devices, and what is said when a backend is absent."""

import pickle
import subprocess
import sys

import pytest

import offload

LIST = "import runpy; runpy.run_module('offload', run_name='__main__')"


def test_devices_are_listed_best_first_and_are_shared(monkeypatch):
    monkeypatch.delenv("OFFLOAD_DEVICE", raising=False)
    found = offload.devices()
    assert found[0] is offload.device() and found[-1] is offload.device("host")
    assert all(offload.device(each.name) is each is pickle.loads(pickle.dumps(each)) for each in found)
    monkeypatch.setenv("OFFLOAD_DEVICE", "host")
    assert offload.device() is found[-1]


@pytest.mark.parametrize("name", ["metal", "cuda:x", "cuda:-1", "", 0])
def test_a_name_that_is_none(name):
    with pytest.raises(offload.ArgumentError):
        offload.device(name)


def test_an_index_past_the_last_device():
    with pytest.raises(offload.UnavailableError, match="no host:1, only host"):
        offload.device("host:1")


def test_the_command_names_every_device():
    lines = subprocess.run([sys.executable, "-m", "offload"], capture_output=True, text=True, check=True).stdout
    named = [line.split()[0] for line in lines.splitlines() if " absent: " not in line]
    assert named == [each.name for each in offload.devices()]


def test_the_host_loads_no_other_backend(tools, host):
    source = "device.allocate(1); print({'pyopencl', 'cuda.bindings', 'llvmlite'} & set(sys.modules))"
    assert tools.script(source, host).stdout == "set()\n"


def test_a_plain_install_says_what_to_add(tools):
    source = f"""
        sys.modules.update(dict.fromkeys(["pyopencl", "cuda", "cuda.bindings", "llvmlite"]))
        {LIST}
        offload.clCreateProgramWithLLVMIntel(offload.device(), os.devnull)
    """
    result = tools.script(source, OFFLOAD_DEVICE="")
    cuda, opencl, host = result.stdout.splitlines()
    assert "`cuda` extra" in cuda and "`pocl` extra" in opencl and host.startswith("host")
    assert "`llvm` extra" in result.stderr.splitlines()[-1]


def test_cuda_without_a_driver_or_a_gpu(tools):
    pytest.importorskip("cuda.bindings")
    result = tools.script("offload.device('cuda')", CUDA_VISIBLE_DEVICES="")
    assert result.returncode == 1 and "UnavailableError" in result.stderr
    assert "CUDA driver" in result.stderr.splitlines()[-1]


@pytest.fixture
def only_pocl():
    found = [each for each in offload.devices() if each.backend == "opencl"]
    if not found or any("Portable Computing Language" not in each.description for each in found):
        pytest.skip("needs a working PoCL, and no other OpenCL driver")


def test_pocl_gives_two_devices_and_is_left_out_without_a_linker(tools, only_pocl):
    assert offload.device("opencl:1") is not offload.device("opencl")
    assert "Portable Computing Language" not in (listing := tools.script(LIST, PATH="/nonexistent").stdout)
    assert "install binutils" in listing


def test_a_device_that_builds_no_kernel_is_passed_over_with_advice(tools, only_pocl):
    source = "print(offload.device().backend); offload.device('opencl')"
    result = tools.script(source, OFFLOAD_DEVICE="", POCL_EXTRA_BUILD_FLAGS="-Dtrial=0")
    assert result.stdout.strip() in ("host", "cuda")
    assert all(part in result.stderr.splitlines()[-1] for part in ("UnavailableError", "no kernel", "newer PoCL"))

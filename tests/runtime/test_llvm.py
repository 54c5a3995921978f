"""Kernels from LLVM IR."""

import numpy as np
import pytest

import offload

llvm = pytest.importorskip("llvmlite.binding")

SPIR = """
target triple = "spir64-unknown-unknown"
declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i64 @_Z15get_global_sizej(i32)

define spir_kernel void @scale(ptr addrspace(1) %x, float %factor, i32 %added) {
  %column = call spir_func i64 @_Z13get_global_idj(i32 0)
  %row = call spir_func i64 @_Z13get_global_idj(i32 1)
  %width = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %start = mul i64 %row, %width
  %i = add i64 %start, %column
  %at = getelementptr float, ptr addrspace(1) %x, i64 %i
  %old = load float, ptr addrspace(1) %at
  %scaled = fmul float %old, %factor
  %shift = sitofp i32 %added to float
  %new = fadd float %scaled, %shift
  store float %new, ptr addrspace(1) %at
  ret void
}
"""

NVVM = """
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @number(ptr %x) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr %x, i32 %i
  store i32 %i, ptr %at
  ret void
}
"""


def build(device, path, content):
    path.write_bytes(content)
    return offload.clCreateProgramWithLLVMIntel(device, path)


def takes_ir(device):
    if device.backend != "opencl" or offload.clGetGenVersionIntel(device):
        return True
    import pyopencl

    return any("cl_khr_il_program" in d.extensions for p in pyopencl.get_platforms() for d in p.get_devices())


@pytest.mark.parametrize("suffix", ["ll", "bc"])
def test_one_module_runs_everywhere_or_is_refused_clearly(tools, device, tmp_path, suffix):
    text = SPIR.replace("\n", "\r\n").encode("utf-8-sig")
    module = tmp_path / f"scale.{suffix}", llvm.parse_assembly(SPIR).as_bitcode() if suffix == "bc" else text
    if not takes_ir(device):
        with pytest.raises(offload.UnsupportedError, match="cl_khr_il_program"):
            build(device, *module)
        return
    scale, x = build(device, *module)["scale"], np.arange(80, dtype=np.float32)
    buffer = tools.upload(device, x)
    tools.run(device, tools.commands("dispatch", scale, (14, 5), [buffer, 2.0, -3]))
    x[:70] = x[:70] * 2 - 3
    assert np.array_equal(tools.download(buffer, np.float32), x)
    with pytest.raises(offload.ArgumentError):
        tools.commands("dispatch", scale, 1, [buffer, buffer, 1])


@pytest.mark.parametrize("backend", ["host", "cuda"])
def test_nvvms_registers_work_on_the_host_and_on_cuda(tools, backend, tmp_path):
    try:
        device = offload.device(backend)
    except offload.UnavailableError as error:
        pytest.skip(str(error))
    buffer, kernel = device.allocate(32), build(device, tmp_path / "number.ll", NVVM.encode())["number"]
    tools.run(device, tools.commands("dispatch", kernel, 8, [buffer], 8))
    assert tools.download(buffer, np.int32).tolist() == list(range(8))


@pytest.mark.parametrize("convention", ["", "fastcc"])
def test_a_module_written_by_hand_runs_on_the_host(tools, host, tmp_path, convention):
    source = f"""
        declare i64 @get_global_id(i32)
        define {convention} void @number(ptr %x) {{
          %i = call i64 @get_global_id(i32 0)
          %at = getelementptr i64, ptr %x, i64 %i
          store i64 %i, ptr %at
          ret void
        }}
    """
    buffer, kernel = host.allocate(32), build(host, tmp_path / "number.ll", source.encode())["number"]
    tools.run(host, tools.commands("dispatch", kernel, 4, [buffer]))
    assert tools.download(buffer, np.int64).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"define oops", "expected type"),
        (b"BC\xc0\xde" + bytes(range(40)), "(?i)bitcode"),
        (b"", "no kernel"),
        (b"declare void @absent()\ndefine void @f() { call void @absent()  ret void }", "uses absent"),
        (b"declare void @_Z7barrierj(i32)\ndefine void @f() { call void @_Z7barrierj(i32 1)  ret void }", "barrier"),
    ],
    ids=["syntax", "bitcode", "empty", "undefined", "barrier"],
)
def test_a_bad_module_is_a_build_error(host, tmp_path, content, cause):
    with pytest.raises(offload.BuildError, match=cause):
        build(host, tmp_path / "bad.ll", content)


@pytest.mark.parametrize(("target", "mark"), [("cuda", b".entry scale"), ("spirv", b"\x03\x02\x23\x07")])
def test_translation_needs_no_device(target, mark):
    from offload.backends.llvm import translate

    code, kernels = translate(SPIR.encode(), target, 90)
    assert mark in code and [each[:2] for each in kernels["scale"]] == [("buffer", 0), ("float", 4), ("integer", 4)]


def test_a_local_parameter_on_a_gpu(tools, gpu, tmp_path):
    source = """
        target triple = "spir64-unknown-unknown"
        declare spir_func i64 @_Z12get_local_idj(i32)
        declare spir_func void @_Z7barrierj(i32)
        define spir_kernel void @reverse(ptr addrspace(1) %x, ptr addrspace(3) %tile) {
          %i = call spir_func i64 @_Z12get_local_idj(i32 0)
          %own = getelementptr i64, ptr addrspace(3) %tile, i64 %i
          store i64 %i, ptr addrspace(3) %own
          call spir_func void @_Z7barrierj(i32 1)
          %j = sub i64 63, %i
          %other = getelementptr i64, ptr addrspace(3) %tile, i64 %j
          %value = load i64, ptr addrspace(3) %other
          %at = getelementptr i64, ptr addrspace(1) %x, i64 %i
          store i64 %value, ptr addrspace(1) %at
          ret void
        }
    """
    buffer, kernel = gpu.allocate(512), build(gpu, tmp_path / "reverse.ll", source.encode())["reverse"]
    tools.run(gpu, tools.commands("dispatch", kernel, 64, [buffer, offload.LocalMemory(512)], 64))
    assert tools.download(buffer, np.int64).tolist() == list(range(63, -1, -1))

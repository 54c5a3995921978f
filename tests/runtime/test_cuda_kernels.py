"""CUDA C++, and what only CUDA's launches have."""

import sys

import numpy as np
import pytest

import offload

SUM = """
__global__ void sum(float *x) {
    extern __shared__ float sums[];
    int i = threadIdx.x;
    sums[i] = x[i];
    for (int step = blockDim.x / 2; step; step /= 2) { __syncthreads(); if (i < step) sums[i] += sums[i + step]; }
    if (!i) x[0] = sums[0];
}
__global__ void plain(float *x) { x[0] = 1; }
"""

LIBRARIES = """
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void scale(__half2 *x, __half factor) { x[threadIdx.x] *= __half2half2(factor); }
__global__ void brain(const __nv_bfloat16 *x) {}
__global__ void sum(int *x) {
    __shared__ cub::BlockReduce<int, 64>::TempStorage room;
    int total = cub::BlockReduce<int, 64>(room).Sum(x[threadIdx.x]);
    if (!threadIdx.x) x[0] = total;
}
__global__ void reverse(int *x) {
    auto grid = cooperative_groups::this_grid();
    int value = x[grid.size() - 1 - grid.thread_rank()];
    grid.sync();
    x[grid.thread_rank()] = value;
}
"""


def test_kernels_are_found_by_their_names_in_the_source(tools, cuda):
    program = cuda.compile("""
        namespace demo { __global__ void mark(int *x, int n) { x[blockIdx.x * blockDim.x + threadIdx.x] = n; } }
        extern "C" __global__ void nothing() {}
    """)
    buffer, commands = tools.upload(cuda, np.zeros(1200, np.int32)), offload.CommandBuffer()
    commands.dispatch(program["demo::mark"], 1000, [buffer, 4])
    commands.dispatch(program["nothing"], 1, [])
    tools.run(cuda, commands)
    assert tools.download(buffer, np.int32).tolist() == [4] * 1000 + [0] * 200
    with pytest.raises(offload.ArgumentError, match="grid"):
        commands.dispatch(program["nothing"], (1, 65537), [])


def test_options_headers_and_short_macros(tools, cuda):
    source = '#define T int\n#include "lib/twice.h"\n__global__ void f(T *x) { *x = twice(N); }'
    headers = {"lib/twice.h": "__device__ T twice(T x) { return 2 * x; }"}
    kernel = cuda.compile(source, options="-D N=21 --use_fast_math -std=c++20", headers=headers)["f"]
    counter = tools.counter(cuda)
    tools.run(cuda, tools.commands("dispatch", kernel, 1, [counter.view(np.int32)]))
    assert tools.read(counter) == 42


@pytest.mark.parametrize("size", [1024, 64 << 10])
def test_dynamic_shared_memory(tools, cuda, size):
    program, x = cuda.compile(SUM), tools.upload(cuda, np.ones(256, np.float32))
    tools.run(cuda, tools.commands("dispatch", program["sum"], 256, [x], 256, shared_memory=size))
    assert tools.download(x, np.float32)[0] == 256
    tools.commands("dispatch", program["plain"], 1, [x])
    for wrong, cause in [(None, "give its size"), (1 << 20, "more bytes of shared")]:
        with pytest.raises(offload.ArgumentError, match=cause):
            tools.commands("dispatch", program["sum"], 256, [x], 256, shared_memory=wrong)


def test_half_precision_cub_and_cooperative_groups(tools, cuda):
    program, commands = cuda.compile(LIBRARIES), offload.CommandBuffer()
    halves, numbers = tools.upload(cuda, np.float16([1.5, 2])), tools.upload(cuda, np.arange(8192, dtype=np.int32))
    commands.dispatch(program["scale"], 1, [halves.view(np.float16), 2])
    for _ in range(3):
        commands.dispatch(program["reverse"], 8192, [numbers])
    # The second and the third run are a graph.
    for _ in range(3):
        tools.run(cuda, commands)
    tools.run(cuda, tools.commands("dispatch", program["sum"], 64, [numbers], 64))
    assert tools.download(halves, np.float16).tolist() == [12, 16]
    assert tools.download(numbers, np.int32).tolist() == [sum(range(8128, 8192)), *range(8190, -1, -1)]
    with pytest.raises(offload.ArgumentError, match="synchronizes its grid"):
        commands.dispatch(program["reverse"], 1 << 24, [numbers])
    with pytest.raises(offload.ArgumentError, match="must hold bfloat16 values, not float16"):
        commands.dispatch(program["brain"], 1, [halves.view(np.float16)])


def test_a_prime_size_keeps_a_grid_stride_loop_and_a_modules_variable_right(tools, cuda):
    program = cuda.compile("""
        __device__ int total;
        __global__ void visit(int *x, int n) {
            for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] += 1;
        }
        __global__ void add() { atomicAdd(&total, 1); }
        __global__ void get(int *x) { *x = total; }
    """)
    visits, total, commands = (
        tools.upload(cuda, np.zeros(500_000, np.int32)),
        tools.counter(cuda),
        offload.CommandBuffer(),
    )
    commands.dispatch(program["visit"], 100_003, [visits, 500_000])
    commands.dispatch(program["add"], 100_003, [])
    commands.dispatch(program["get"], 1, [total])
    for _ in range(2):
        tools.run(cuda, commands)
    assert (tools.download(visits, np.int32) == 2).all() and tools.read(total) == 200_006


def test_opencl_c_knows_a_size_beyond_32_bits(tools, cuda):
    source = (
        "__kernel void f(__global ulong *x) { if (get_global_id(0) + 1 == get_global_size(0)) *x = get_global_id(0); }"
    )
    last = tools.upload(cuda, np.zeros(1, np.uint64))
    tools.run(cuda, tools.commands("dispatch", cuda.compile(source)["f"], 5 << 30, [last]))
    assert tools.download(last, np.uint64) == (5 << 30) - 1


def test_opencl_c_that_calls_an_undefined_function_does_not_build(tools, cuda):
    result = tools.script(
        "device.compile('int absent(int); __kernel void f(__global int *x) { *x = absent(*x); }')", cuda
    )
    assert (
        result.returncode == 1 and "BuildError" in result.stderr and "absent" in result.stderr.split("BuildError")[-1]
    )


def test_without_nvidias_opencl_compiler_only_opencl_c_is_refused(tools, cuda):
    source = """
        import ctypes
        load = ctypes.CDLL
        ctypes.CDLL = lambda name, *args, **options: load(str(name).replace("opencl", "absent"), *args, **options)
        device.retrieveData(bytearray(4), device.allocate(8).view("u1")[::2])
        device.compile("__kernel void f(void) {}")
    """
    said = tools.script(source, cuda).stderr.splitlines()[-1]
    assert "UnavailableError" in said and "CUDA C++" in said


@pytest.mark.skipif(sys.platform != "linux", reason="the sizes are those of Linux")
def test_nvrtc_builds_and_describes_kernels_without_a_gpu():
    if not pytest.importorskip("cuda.pathfinder").find_nvidia_header_directory("cudart"):
        pytest.skip("needs the `cuda` extra")
    from offload.backends import Source, gather
    from offload.backends.cuda.from_cuda_cpp import build

    source = """#include <cuda_fp16.h>
        #define T float4
        struct Pair { int a; double b; };
        namespace a { __global__ void b(const T *x, void *y, Pair *z, __half h, Pair p, size_t n) {} }
    """
    assert build(gather.CUDA_CPP, 90).code.startswith(b"\x7fELF")
    kernels = build(Source(source + SUM, (), {}), 90).kernels
    assert kernels["a::b"].parameters == (
        *[("buffer", 16, "float32", 0), ("buffer", 0, "", 0), ("buffer", 8, "", 16)],
        *[("float", 2, "", 0), ("bytes", 16, "", 0), ("unsigned", 8, "", 0)],
    )
    traits = [kernels[name].traits for name in ("sum", "plain")]
    assert [(each.needs_shared_memory, each.independent) for each in traits] == [(True, False), (False, True)]
    with pytest.raises(offload.BuildError, match=r"program\(2\).*oops"):
        build(Source("__global__ void f() {\n    oops = 1;\n}", (), {}), 90)

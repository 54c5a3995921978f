"""Building and launching kernels."""

import math

import numpy as np
import pytest

import offload

FEATURES = """
typedef float real;
typedef struct { int first; float second; } Pair;
__constant int weights[2] = {2, 3};  // a comment's kernel, global or local changes nothing

real twice(real x) { return mad(x, 2.0f, 0.0f); }
void clear(local int *cell) { *cell = 0; }

#define TILE (2 * 8)
kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))
void reverse(global int *restrict x, /* a sum; shared */ __global int *const total) {
    __local int tile[TILE];
    size_t here = get_local_id(0);
    clear(tile + here);
    tile[here] += x[get_global_id(0)] * weights[get_group_id(0) % 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[get_local_size(0) - 1 - here];
    atomic_add(total, (int)get_num_groups(0));
}

__kernel void values(__global double *out, real a, Pair b, long c, uchar d, double e, __constant short *f) {
    out[0] = twice(a); out[1] = b.first + b.second; out[2] = c; out[3] = d; out[4] = clamp(e, 0.0, 1.0); out[5] = f[1];
}
"""
PAIR = np.array([(3, 0.5)], [("first", "i4"), ("second", "f4")])[0]


@pytest.fixture(scope="module")
def features():
    built = {}
    return lambda device: built.get(device) or built.setdefault(device, device.compile(FEATURES))


@pytest.mark.parametrize(
    ("global_size", "local_size"),
    [(1, None), ((1009,), None), ((0,), None), ((96,), (32,)), ((7, 13), None), ((6, 10, 4), (3, 5, 2))],
    ids=str,
)
def test_exactly_global_size_work_items_run(tools, device, global_size, local_size):
    visits, count = tools.upload(device, np.zeros(2048, np.int32)), math.prod(np.atleast_1d(global_size))
    tools.run(device, tools.commands("dispatch", tools.kernels(device)["count"], global_size, [visits], local_size))
    assert tools.download(visits, np.int32).tolist() == [1] * count + [0] * (2048 - count)


@pytest.mark.parametrize("start", [4, 256])
def test_a_range_or_a_view_is_an_argument(tools, device, start):
    expected = np.arange(512, dtype=np.float32)
    buffer, commands = tools.upload(device, expected), offload.CommandBuffer()
    commands.dispatch(tools.kernels(device)["scale"], (12,), [buffer[4 * start : 4 * start + 48], np.float32(2)])
    commands.dispatch(tools.kernels(device)["scale"], (12,), [buffer.view(np.float32)[start + 1 :], 3])
    tools.run(device, commands)
    expected[start : start + 12] *= 2
    expected[start + 1 : start + 13] *= 3
    assert np.array_equal(tools.download(buffer, np.float32), expected)


@pytest.mark.parametrize("start", [0, 1])
def test_the_common_core_of_opencl_c(tools, driven, features, start):
    x, total = np.arange(65, dtype=np.int32), tools.counter(driven)
    buffer = tools.upload(driven, x)[4 * start : 4 * start + 256]
    tools.run(driven, tools.commands("dispatch", features(driven)["reverse"], 64, [buffer, total]))
    expected = x[start : start + 64].reshape(4, 16)[:, ::-1] * np.array([[2], [3], [2], [3]])
    assert np.array_equal(tools.download(buffer, np.int32), expected.ravel()) and tools.read(total) == 256


def test_values_arrive_as_their_declared_types(tools, driven, features):
    out, shorts = driven.allocate(48), tools.upload(driven, np.array([1, -2], np.int16))
    args = [out, 1.5, PAIR, -(2**40), np.uint8(200), np.float64(0.25), shorts]
    tools.run(driven, tools.commands("dispatch", features(driven)["values"], 1, args))
    assert tools.download(out, np.float64).tolist() == [3, 3.5, -(2**40), 200, 0.25, -2]


@pytest.mark.parametrize(
    ("position", "value"),
    [
        *[(0, np.uint64(8)), (0, None), (0, np.zeros(6)), (1, np.float64(1)), (1, np.int32(1)), (1, 1e300), (1, 1j)],
        *[
            (2, np.int32(1)),
            (2, 1),
            (3, 1.0),
            (3, np.int32(1)),
            (3, offload.LocalMemory(8)),
            (4, 256),
            (4, np.int8(-1)),
        ],
    ],
)
def test_an_argument_that_does_not_fit_is_refused(tools, driven, features, position, value):
    args = [driven.allocate(48), 1.5, PAIR, 1, 2, 0.25, driven.allocate(4)]
    args[position] = value
    with pytest.raises(offload.ArgumentError, match=f"argument {position} of values"):
        tools.commands("dispatch", features(driven)["values"], 1, args)


def test_a_misaligned_buffer_and_too_large_a_group_are_refused(tools, driven):
    scale, buffer = tools.kernels(driven)["scale"], driven.allocate(64)
    with pytest.raises(offload.ArgumentError, match="multiple of 4 bytes"):
        tools.run(driven, tools.commands("dispatch", scale, 1, [buffer[1:], 1.0]))
    with pytest.raises(offload.ArgumentError, match="work items in a group"):
        tools.commands("dispatch", scale, 2**20, [buffer, 1.0], 2**20)


def test_a_failed_build_carries_the_log(device):
    source = "def f():\n    oops oops\n" if device.backend == "host" else "__kernel void f(void) {\n    oops = 1;\n}"
    with pytest.raises(offload.BuildError) as caught:
        device.compile(source)
    assert "oops" in caught.value.log and "oops" in str(caught.value)
    with pytest.raises(offload.ArgumentError):
        device.compile(b"BC\xc0\xde")


def test_too_much_local_memory_is_a_build_error(driven):
    if offload.clGetGenVersionIntel(driven):
        pytest.skip("a GPU's compiler makes this check itself")
    with pytest.raises(offload.BuildError, match="local memory"):
        driven.compile("__kernel void f(__global int *x) { __local volatile int t[1 << 26]; *x = t[*x]; }")


def test_a_kernel_with_a_prototype_takes_a_range(tools, driven):
    kernel = driven.compile("__kernel void f(__global int *x);\n__kernel void f(__global int *x) { *x = 7; }")["f"]
    buffer = tools.upload(driven, np.zeros(3, np.int32))
    tools.run(driven, tools.commands("dispatch", kernel, 1, [buffer[4:]]))
    assert tools.download(buffer, np.int32).tolist() == [0, 7, 0]


def test_a_program_lists_its_kernels(tools, device):
    program = tools.kernels(device)
    assert sorted(program) == ["blend", "count", "dawdle", "scale"]
    assert (program["scale"].name, program["scale"].device) == ("scale", device)
    with pytest.raises(KeyError, match=r"no kernel 'scal'.*scale"):
        program["scal"]


def test_source_as_windows_saves_it(tools, device):
    source = "def f(global_size):\r\n    pass" if device.backend == "host" else "// é\r\n__kernel void f(\\\r\nvoid) {}"
    program = device.compile("\ufeff" + source)
    assert list(program) == ["f"]
    tools.run(device, tools.commands("dispatch", program["f"], 1, []))


def test_a_host_kernel_gets_the_size_and_arrays_typed_as_its_views(tools, host):
    seen, buffer = [], host.allocate(24)

    def look(global_size, raw, typed, value):
        seen.append((global_size, raw.dtype, raw.shape, typed.dtype, typed.shape, value))

    for kernel in (look, host.compile(look)["look"], host.compile({"named": look})["named"]):
        tools.run(host, tools.commands("dispatch", kernel, (2, 3), [buffer, buffer.view("f4", (2, 3)), 7]))
    assert seen == [((2, 3), np.uint8, (24,), np.float32, (2, 3), 7)] * 3


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (lambda x, factor: np.multiply(x, factor, out=x), [2, 4, 6]),
        (lambda x, factor, added=1: np.copyto(x, x * factor + added), [3, 5, 7]),
        (lambda *args: args[0].fill(args[1]), [2, 2, 2]),
        (lambda global_size, x, factor: x[: global_size[0]].fill(factor), [2, 2, 3]),
        (lambda x, factor, global_size: x[: global_size[0]].fill(factor), [2, 2, 3]),
        (lambda x, *args, global_size: x[: global_size[0]].fill(*args), [2, 2, 3]),
    ],
    ids=["plain", "default", "star", "size first", "size last", "size by keyword"],
)
def test_a_host_kernel_gets_the_global_size_only_if_it_asks(tools, host, kernel, expected):
    buffer = tools.upload(host, np.float32([1, 2, 3]))
    tools.run(host, tools.commands("dispatch", kernel, 2, [buffer.view(np.float32), np.float32(2)]))
    assert tools.download(buffer, np.float32).tolist() == expected


def test_a_host_kernel_that_does_not_fit_is_refused_when_recorded(tools, host):
    async def asynchronous(x):
        pass

    for kernel, cause in [
        (lambda x, factor: None, "missing a required argument: 'factor'"),
        (lambda global_size: None, "the global size and 1 arguments"),
        (lambda x: (yield), "would run nothing"),
        (asynchronous, "would run nothing"),
    ]:
        with pytest.raises(offload.ArgumentError, match=cause):
            tools.commands("dispatch", kernel, 1, [offload.Slot(0)])


def test_the_host_compiles_indented_source_and_a_list_of_callables(host):
    assert list(host.compile("\n    import math\n\n    def f(x):\n        pass\n    ")) == ["f"]
    assert list(host.compile([np.copyto, print])) == ["copyto", "print"]
    with pytest.raises(offload.ArgumentError, match="same name"):
        host.compile([lambda: 1, lambda: 2])


def test_source_is_not_cut_short_at_a_nul(device):
    with pytest.raises(offload.BuildError, match=r"NUL|null"):
        device.compile("\0__kernel void f(void) {}")


def test_a_typedef_is_known_by_its_numbers(tools, driven):
    source = """
        typedef float4 Point; typedef enum { SLOW, FAST } Mode; typedef struct { char tag; float value; } Tagged;
        __kernel void f(__global Point *points, Mode mode, __global Tagged *tagged) {
            points->y = mode + tagged->value;
        }
    """
    kernel, points, fields = driven.compile(source)["f"], driven.allocate(16), [("tag", "i1"), ("value", "f4")]
    tagged = tools.upload(driven, np.array([(1, 0.5)], np.dtype(fields, align=True)))
    tools.run(
        driven, tools.commands("dispatch", kernel, 1, [points.view("f4"), 1, tagged.view(np.dtype(fields, True))])
    )
    assert tools.download(points, np.float32)[1] == 1.5
    with pytest.raises(offload.ArgumentError, match="must hold float32 values, not int32"):
        tools.commands("dispatch", kernel, 1, [points.view("i4"), 1, tagged])
    with pytest.raises(offload.ArgumentError, match="structures of 8 bytes"):
        tools.commands("dispatch", kernel, 1, [points, 1, tagged.view(fields, 1)])


def test_options_and_headers(tools, driven, tmp_path):
    (folder := tmp_path / "my headers").mkdir()
    source = '#include "lib/twice.h"\n#include "more.h"\n__kernel void f(__global T *x) { *x = twice(N) + MORE + ON; }'
    headers = {"lib/twice.h": "\ufeffT twice(T x) { return 2 * x; }"}
    buffer = tools.upload(driven, np.zeros(2, np.int32))
    for more in (100, 200):
        (folder / "more.h").write_text(f"#define MORE {more}\n")
        options = ["-DN=(1 + 2)", "-D", "T=int", "-D ON", f"-I{folder}", "-cl-mad-enable"]
        kernel = driven.compile(source, options=options, headers=headers)["f"]
        tools.run(driven, tools.commands("dispatch", kernel, 1, [buffer.view(np.int32)[1:]]))
        assert tools.download(buffer, np.int32).tolist() == [0, more + 7]
    with pytest.raises(offload.BuildError, match="no-such-option"):
        driven.compile("__kernel void f(void) {}", options="-w --no-such-option")


@pytest.mark.parametrize(
    "given", [{"options": ["-D"]}, {"options": [1]}, {"options": "'"}, {"headers": ["a.h"]}, {"headers": {"../a": ""}}]
)
def test_options_and_headers_that_make_no_sense(driven, given):
    with pytest.raises(offload.ArgumentError):
        driven.compile("", **given)


def test_the_host_has_no_options_and_no_shared_memory(tools, host):
    with pytest.raises(offload.UnsupportedError, match="options"):
        host.compile(print, options=["-DN=1"])
    with pytest.raises(offload.UnsupportedError, match="shared"):
        tools.commands("dispatch", print, 1, [], shared_memory=4)
    with pytest.raises(offload.ArgumentError, match="LocalMemory"):
        tools.commands("dispatch", print, 1, [offload.LocalMemory(4)])


def test_half_precision_in_opencl_c(tools, driven):
    source = "__kernel void f(__global half *x) { vstore_half(2 * vload_half(1, x), 0, x); }"
    kernel, buffer = driven.compile(source)["f"], tools.upload(driven, np.float16([0, 1.5]))
    tools.run(driven, tools.commands("dispatch", kernel, 1, [buffer.view(np.float16)]))
    assert tools.download(buffer, np.float16).tolist() == [3, 1.5]


def test_half_precision_arithmetic_on_a_gpu(tools, gpu):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        typedef half real;
        __kernel void f(__global real *x, real factor) { x[get_global_id(0)] *= factor; }
    """
    kernel, buffer = gpu.compile(source)["f"], tools.upload(gpu, np.float16([1.5, 2]))
    tools.run(gpu, tools.commands("dispatch", kernel, 2, [buffer.view(np.float16), 0.5]))
    assert tools.download(buffer, np.float16).tolist() == [0.75, 1]
    with pytest.raises(offload.ArgumentError, match="must hold float16"):
        tools.commands("dispatch", kernel, 1, [buffer.view(np.float32), 0.5])


def test_a_kernel_prints(tools, driven):
    source = """
        kernel = device.compile('__kernel void f(int n) { printf("%s %d\\\\n", "got", n); }')["f"]
        commands = offload.CommandBuffer()
        commands.dispatch(kernel, 1, [7])
        with offload.DeferredWorkQueue(device) as queue:
            queue.enqueue([commands])
    """
    assert tools.script(source, driven).stdout == "got 7\n"


@pytest.mark.parametrize("start", [0, 1])
def test_each_group_gets_local_memory_of_its_own(tools, driven, start):
    source = """__kernel void f(__global int *x, __local int *t) {
        int i = get_local_id(0); t[i] = x[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = t[63 - i];
    }"""
    kernel, x = driven.compile(source)["f"], np.arange(64 * 512 + start, dtype=np.int32)
    view = tools.upload(driven, x).view(np.int32)[start:]
    tools.run(driven, tools.commands("dispatch", kernel, 64 * 512, [view, offload.LocalMemory(256)], 64))
    assert np.array_equal(tools.download(view, np.int32), x[start:].reshape(-1, 64)[:, ::-1].ravel())
    for wrong, cause in [(view, "must be a LocalMemory"), (offload.LocalMemory(1 << 30), "local memory")]:
        with pytest.raises(offload.ArgumentError, match=cause):
            tools.commands("dispatch", kernel, 64, [view, wrong], 64)


def test_a_gpu_runs_groups_of_1024(tools, gpu):
    visits = tools.upload(gpu, np.zeros(1024, np.int32))
    tools.run(gpu, tools.commands("dispatch", tools.kernels(gpu)["count"], (32, 32), [visits], (32, 32)))
    assert (tools.download(visits, np.int32) == 1).all()


@pytest.mark.parametrize("size", [(1_000_003,), (3 * 11 * 30011,), (1009, 1013), (3, 65521), (37, 41, 43)], ids=str)
def test_exactly_global_size_work_items_run_whatever_its_factors(tools, device, size):
    visits, count = tools.upload(device, np.zeros(math.prod(size) + 4096, np.int32)), math.prod(size)
    tools.run(device, tools.commands("dispatch", tools.kernels(device)["count"], size, [visits]))
    counted = tools.download(visits, np.int32)
    assert (counted[:count] == 1).all() and not counted[count:].any()

"""The same OpenCL C gives the same results on OpenCL and on CUDA."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest

import offload

SOURCE = Path(__file__).with_name("differential.cl").read_text("utf-8")
NAMES = sorted(
    [f"{macro[0].lower()}_{name}" for macro, name in re.findall(r"^(FLOATS|INTS)\((\w+)\)", SOURCE, re.M)]
    + re.findall(r"(?:KERNEL\(double, |void )([fid]_\w+)", SOURCE)
)
SETTINGS = np.array([(3, 0.5, 2**20)], [("first", "i4"), ("second", "f4"), ("third", "i8")])[0]
MORE_ARGUMENTS = {
    "f_value_parameters": [-5, SETTINGS, np.array([(1, 2, 3, 4)], "f4,f4,f4,f4")[0], 0.125],
    "f_local_parameter": [offload.LocalMemory(128)],
    "i_local_parameters_and_an_array": [offload.LocalMemory(33), offload.LocalMemory(512)],
    "f_constant_parameter": [np.arange(16, dtype=np.float32)],
    "i_either_constant": [np.arange(100, 108, dtype=np.int32)],
}
# These look at their group, so it must be the same on both.
GROUPED = re.compile("work_items|local|asynchronous")


@functools.cache
def program(device):
    return device.compile(SOURCE)


def result(tools, device, name, size, group):
    rng, count = np.random.default_rng(0), 16 * int(np.prod(size))
    dtype = {"f": np.float32, "d": np.float64, "i": np.int32}[name[0]]
    data = rng.integers(-(2**31), 2**31, count) if name[0] == "i" else rng.uniform(0.25, 4, count)
    arrays = [np.zeros(count, dtype), data.astype(dtype), *MORE_ARGUMENTS.get(name, [])]
    args = [tools.upload(device, each).view(each.dtype) if isinstance(each, np.ndarray) else each for each in arrays]
    tools.run(device, tools.commands("dispatch", program(device)[name], size, args, group))
    return tools.download(args[0], dtype)


def compare(tools, cuda, opencl, name, size, group):
    actual, expected = (result(tools, device, name, size, group) for device in (cuda, opencl))
    assert expected.any()
    if name[0] == "i" or offload.clGetGenVersionIntel(opencl):
        np.testing.assert_array_equal(actual, expected)
    else:
        # Another compiler's built-in functions may differ in their last bits.
        tolerance = 1e-5 if name[0] == "f" else 1e-12
        np.testing.assert_allclose(actual, expected, tolerance, tolerance)


def test_every_kernel_is_compared(driven):
    assert sorted(program(driven)) == NAMES and len(NAMES) >= 40


@pytest.mark.parametrize("name", NAMES)
def test_the_same_results(tools, cuda, opencl, name):
    if GROUPED.search(name):
        compare(tools, cuda, opencl, name, 256, 32)
    else:
        # CUDA runs a prime number of work items in another form of the kernel.
        for size in (256,) if "required" in name or "exchange" in name else (256, 32771):
            compare(tools, cuda, opencl, name, size, None)


@pytest.mark.parametrize("name", ["i_work_items", "i_work_items_in_a_function", "i_local_parameters_and_an_array"])
@pytest.mark.parametrize(("size", "group"), [((64, 6), (32, 1)), ((64, 1, 1), (32, 1, 1)), ((32, 2, 3), (32, 1, 1))])
def test_the_same_in_more_dimensions(tools, cuda, opencl, name, size, group):
    compare(tools, cuda, opencl, name, size, group)

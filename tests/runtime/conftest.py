"""The conformance suite runs on every device present. OFFLOAD_TEST_DEVICES=cuda,host picks some, and demands them."""

import functools
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import offload

os.environ.setdefault("POCL_DEVICES", "pthread pthread")

OPENCL_C = """
__kernel void scale(__global float *x, float factor) { x[get_global_id(0)] *= factor; }

__kernel void blend(__global uint *out, __global const uint *a, __global const uint *b, uint salt) {
    size_t i = get_global_id(0);
    out[i] = a[i] * 31 + b[i] * 7 + salt;
}

__kernel void count(__global int *visits) {
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    visits[row * get_global_size(0) + get_global_id(0)] += 1;
}

__kernel void dawdle(__global uint *x, uint rounds) {
    uint sum = 0;
    for (uint i = 0; i < rounds; i++) sum = (sum ^ i) * 2654435761u;
    x[get_global_id(0)] += 1 + (sum == 2);
}
"""

PYTHON = """
import math, time
import numpy as np

def scale(global_size, x, factor):
    x.view(np.float32).reshape(-1)[: global_size[0]] *= factor

def blend(global_size, out, a, b, salt):
    out, a, b = (each.view(np.uint32)[: global_size[0]] for each in (out, a, b))
    out[:] = a * 31 + b * 7 + np.uint32(salt)

def count(global_size, visits):
    visits.view(np.int32)[: math.prod(global_size)] += 1

def dawdle(global_size, x, rounds):
    time.sleep(rounds / 4e8)
    x.view(np.uint32)[: global_size[0]] += 1
"""


@functools.cache
def present():
    names = os.environ.get("OFFLOAD_TEST_DEVICES")
    return [offload.device(name) for name in names.split(",")] if names else offload.devices()


def pytest_generate_tests(metafunc):
    choices = {
        "device": present(),
        "other": present(),
        "driven": [device for device in present() if device.backend != "host"],
        "gpu": [device for device in present() if offload.clGetGenVersionIntel(device)],
        "opencl": [device for device in present() if device.backend == "opencl"],
        "cuda": [device for device in present() if device.backend == "cuda"],
    }
    for name, devices in choices.items():
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, devices, ids=[device.name for device in devices])


class Tools:
    """Shorthands for the tests."""

    PATIENCE = 30
    OPENCL_C = OPENCL_C
    # For `dawdle`: some tens of milliseconds.
    A_WHILE = 10_000_000

    @staticmethod
    @functools.cache
    def kernels(device):
        return device.compile(PYTHON if device.backend == "host" else OPENCL_C)

    @staticmethod
    def upload(device, array):
        buffer = device.allocate(array.nbytes)
        device.submitData(buffer, array)
        return buffer

    @staticmethod
    def download(buffer, dtype=np.uint8):
        array = np.empty(buffer.nbytes // np.dtype(dtype).itemsize, dtype)
        buffer.device.retrieveData(array, buffer)
        return array

    @staticmethod
    def commands(method, *args, **options):
        commands = offload.CommandBuffer()
        getattr(commands, method)(*args, **options)
        return commands

    def increment(self, buffer, rounds=0):
        return self.commands("dispatch", self.kernels(buffer.device)["dawdle"], 1, [buffer, np.uint32(rounds)])

    def counter(self, device):
        return self.upload(device, np.zeros(1, np.uint32))

    def read(self, counter):
        return int(self.download(counter, np.uint32)[0])

    def run(self, device, commands, **options):
        done = offload.Semaphore()
        with offload.DeferredWorkQueue(device) as queue:
            queue.enqueue([commands], signal=[(done, 1)], **options)
            done.wait(1, self.PATIENCE)

    def script(self, source, device=None, **environment):
        """Run a program in a new process, where `device` and a few imports are ready."""
        opening = "import os, sys, threading, time\nimport numpy as np\nimport offload\n"
        opening += f"device = offload.device({device.name!r})\n" if device else ""
        return subprocess.run(
            [sys.executable, "-c", opening + textwrap.dedent(source)],
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=2 * self.PATIENCE,
        )


@pytest.fixture(scope="session")
def tools():
    return Tools()


@pytest.fixture
def host():
    return offload.device("host")


@pytest.fixture
def queue(device):
    with offload.DeferredWorkQueue(device) as queue:
        yield queue


@pytest.fixture
def event_fd():
    descriptor = os.eventfd(0)
    yield descriptor
    os.close(descriptor)

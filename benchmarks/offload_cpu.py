"""`offload` on the CPU: OpenCL beside bare pyopencl, and the host's queue beside IREE's.

Takes the name of an OpenCL device. Needs the `pocl` extra and `iree-base-runtime`. Exits with 1 if a target is missed.
"""

import functools
import itertools
import os
import sys
from collections.abc import Callable

import iree.runtime as iree
import numpy as np
import pyopencl as cl
from offload_timing import MIB, Table, microseconds, race, rates

import offload

SOURCE = "__kernel void add(__global float *x, float amount) { x[get_global_id(0)] += amount; }"
SIZE, SUBMISSIONS = 64 * MIB, 5000


def chain(device: offload.Device, commands: offload.CommandBuffer) -> Callable[[], None]:
    """Submissions that each wait for the one before."""
    queue = offload.DeferredWorkQueue(device)

    def run() -> None:
        timeline = offload.Semaphore()
        for value in range(SUBMISSIONS):
            queue.enqueue([commands], [(timeline, value)], [(timeline, value + 1)])
        timeline.wait(SUBMISSIONS)

    return run


def opencl(table: Table, device: offload.Device) -> None:
    found = itertools.chain.from_iterable(platform.get_devices() for platform in cl.get_platforms())
    context = cl.Context([next(each for each in found if device.description.startswith(each.name.strip()))])
    queue, array = cl.CommandQueue(context), np.random.default_rng(0).random(SIZE // 4, np.float32)
    ours, theirs = device.allocate(SIZE), cl.Buffer(context, cl.mem_flags.READ_WRITE, SIZE)
    for work, transfer, mine, bare in [
        ("upload", device.submitData, (ours, array), (theirs, array)),
        ("download", device.retrieveData, (array, ours), (array, theirs)),
    ]:
        ways = {
            "offload": functools.partial(transfer, *mine),
            "pyopencl": functools.partial(cl.enqueue_copy, queue, *bare),
        }
        times = race(ways, 31)
        table.row(
            f"OpenCL: {work} of 64 MiB", rates(times, SIZE), times["offload"] / times["pyopencl"], "x the time", 1.1
        )

    commands, kernel = offload.CommandBuffer(), cl.Program(context, SOURCE).build().add
    commands.dispatch(device.compile(SOURCE)["add"], 32, [ours, 1.0])
    kernel.set_args(theirs, np.float32(1))

    def launches() -> None:
        for _ in range(SUBMISSIONS):
            cl.enqueue_nd_range_kernel(queue, kernel, (32,), None)
        queue.finish()

    times = race({"offload": chain(device, commands), "pyopencl": launches})
    ratio = times["offload"] / times["pyopencl"]
    table.row("OpenCL: a chain of dispatches", microseconds(times, SUBMISSIONS), ratio, "x the time")


def iree_chain(driver: str) -> Callable[[], None]:
    device = iree.get_device(driver)
    buffer = device.allocator.allocate_buffer(iree.MemoryType.DEVICE_LOCAL, iree.BufferUsage.DEFAULT, 64)

    def run() -> None:
        timeline = device.create_semaphore(0)
        for value in range(SUBMISSIONS):
            # Its Python bindings record one-shot command buffers only.
            commands = iree.HalCommandBuffer(device)
            commands.fill(buffer, b"\1", end=True)
            device.queue_execute(commands, [(timeline, value)], [(timeline, value + 1)])
        timeline.wait(SUBMISSIONS)

    return run


def host(table: Table) -> None:
    device, commands = offload.device("host"), offload.CommandBuffer()
    commands.fill(device.allocate(64), 1)
    peers = {f"IREE {driver}": iree_chain(driver) for driver in ("local-task", "local-sync")}
    times = race({"offload": chain(device, commands), **peers})
    ratio = times["offload"] / times["IREE local-task"]
    table.row("Host: a chain of small fills", microseconds(times, SUBMISSIONS), ratio, "x local-task's time")


def main() -> int:
    device = offload.device(sys.argv[1] if sys.argv[1:] else "opencl")
    table = Table(f"{device.description}, {os.cpu_count()} cores, pyopencl {cl.VERSION_TEXT}")
    opencl(table, device)
    host(table)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())

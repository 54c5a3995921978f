"""`offload` on CUDA beside the bare driver, CuPy and PyTorch. Needs a GPU and both libraries.

Exits with 1 if a target is missed.
"""

import ctypes
import functools
import itertools
import os
import sys
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
import torch
from cuda.bindings import driver
from offload_timing import MIB, Table, microseconds, race, rates

import offload

SOURCE = 'extern "C" __global__ void add(float *x, float amount) { x[threadIdx.x] += amount; }'
LAUNCHES, REPLAYS, ROUND_TRIPS, SIZE = 20_000, 200, 2000, 256 * MIB


def check(result: tuple[Any, ...]) -> Any:
    if result[0]:
        raise RuntimeError(result[0].name)
    return result[-1]


class Launches:
    """One small kernel, launched every way. The bare driver gets its fastest form: arguments packed beforehand."""

    def __init__(self, device: offload.Device) -> None:
        self.array, self.peer = cupy.zeros(32, cupy.float32), cupy.RawKernel(SOURCE, "add")
        self.function = driver.CUfunction(self.peer.kernel.ptr)
        self.stream = check(driver.cuStreamCreate(1))
        self.values = ctypes.c_void_p(self.array.data.ptr), ctypes.c_float(1)
        self.pointers = (ctypes.c_void_p * 2)(*map(ctypes.addressof, self.values))
        self.kernel, self.buffer = device.compile(SOURCE)["add"], device.from_dlpack(self.array)
        self.queue, self.timeline, self.values_left = (
            offload.DeferredWorkQueue(device),
            offload.Semaphore(),
            itertools.count(1),
        )

    def recording(self, length: int) -> offload.CommandBuffer:
        commands = offload.CommandBuffer()
        for _ in range(length):
            commands.dispatch(self.kernel, (32,), [self.buffer, np.float32(1)])
        return commands

    def bare(self, count: int, wait: bool = True) -> None:
        launch, function, stream, packed = (
            driver.cuLaunchKernel,
            self.function,
            self.stream,
            ctypes.addressof(self.pointers),
        )
        for _ in range(count):
            launch(function, 1, 1, 1, 32, 1, 1, 0, stream, packed, 0)
        if wait:
            check(driver.cuStreamSynchronize(stream))

    def cupy(self) -> None:
        kernel, array, one = self.peer, self.array, np.float32(1)
        for _ in range(LAUNCHES):
            kernel((1,), (32,), (array, one))
        cupy.cuda.get_current_stream().synchronize()

    def signalled(self, commands: offload.CommandBuffer, count: int) -> None:
        enqueue, timeline = self.queue.enqueue, self.timeline
        for value in itertools.islice(self.values_left, count):
            enqueue([commands], signal=[(timeline, value)])
        timeline.wait(value)

    def unsignalled(self, commands: offload.CommandBuffer) -> None:
        enqueue = self.queue.enqueue
        for _ in range(LAUNCHES - 1):
            enqueue([commands])
        self.signalled(commands, 1)

    def graph(self) -> Callable[[], None]:
        check(driver.cuStreamBeginCapture(self.stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
        self.bare(100, wait=False)
        graph = check(driver.cuGraphInstantiate(check(driver.cuStreamEndCapture(self.stream)), 0))

        def replay() -> None:
            for _ in range(REPLAYS):
                driver.cuGraphLaunch(graph, self.stream)
            check(driver.cuStreamSynchronize(self.stream))

        return replay


def launches(table: Table, device: offload.Device) -> None:
    ways = Launches(device)
    one, hundred = ways.recording(1), ways.recording(100)
    times = race(
        {
            "offload": lambda: ways.unsignalled(one),
            "with a signal": lambda: ways.signalled(one, LAUNCHES),
            "bare": lambda: ways.bare(LAUNCHES),
            "CuPy": ways.cupy,
        }
    )
    signalled, bare = times.pop("with a signal"), times["bare"]
    table.row("One ready dispatch, sustained", microseconds(times, LAUNCHES), times["offload"] / bare, "x bare", 2.5)
    table.row(
        "The same, each with a signal", microseconds({"offload": signalled}, LAUNCHES), signalled / bare, "x bare", 2.5
    )
    times = race({"offload": lambda: ways.signalled(hundred, REPLAYS), "bare graph": ways.graph()})
    table.row(
        "100 kernels, replayed", microseconds(times, REPLAYS), times["offload"] / times["bare graph"], "x bare", 1.2
    )
    times = race(
        {
            "offload": lambda: [ways.signalled(one, 1) for _ in range(ROUND_TRIPS)],
            "bare": lambda: [ways.bare(1) for _ in range(ROUND_TRIPS)],
        }
    )
    table.row("Launch and wait", microseconds(times, ROUND_TRIPS), times["offload"] / times["bare"], "x bare")
    ways.queue.close()


class Transfers:
    """All contenders move the same bytes between the same host array and the same device memory."""

    def __init__(self, table: Table, device: offload.Device) -> None:
        self.table, self.device = table, device
        self.data = np.random.default_rng(0).random((8192, SIZE // 4 // 8192), np.float32)
        self.host = self.data.copy()
        self.buffer = device.allocate(SIZE)
        self.view = self.buffer.view(np.float32, self.data.shape)
        self.cupy, self.torch = cupy.from_dlpack(self.view), torch.from_dlpack(self.view)

    def against_peers(self, work: str, size: int, target: float | None, *ways: Callable[[], object]) -> None:
        ours, by_cupy, by_torch = ways
        wait = torch.cuda.synchronize
        times = race({"offload": ours, "CuPy": lambda: (by_cupy(), wait()), "PyTorch": lambda: (by_torch(), wait())}, 7)
        ratio = min(times["CuPy"], times["PyTorch"]) / times["offload"]
        self.table.row(work, rates(times, size), ratio, "x the faster peer", at_least=target)

    def pageable(self) -> None:
        host, tensor = self.host, torch.from_numpy(self.host)
        up = functools.partial(self.device.submitData, self.buffer, host)
        down = functools.partial(self.device.retrieveData, host, self.buffer)
        up()
        host.fill(0)
        down()
        assert np.array_equal(host, self.data)
        peers = lambda: self.cupy.set(host), lambda: self.torch.copy_(tensor)
        self.against_peers("256 MiB from pageable memory", SIZE, 2, up, *peers)
        peers = lambda: self.cupy.get(out=host), lambda: tensor.copy_(self.torch)
        self.against_peers("256 MiB to pageable memory", SIZE, 2, down, *peers)

    def pinned(self) -> None:
        array = torch.from_numpy(self.data).pin_memory().numpy()
        there, here = self.cupy.data.ptr, array.ctypes.data
        for way, ours, bare in [
            (
                "from",
                lambda: self.device.submitData(self.buffer, array),
                lambda: check(driver.cuMemcpy(there, here, SIZE)),
            ),
            (
                "to",
                lambda: self.device.retrieveData(array, self.buffer),
                lambda: check(driver.cuMemcpy(here, there, SIZE)),
            ),
        ]:
            times = race({"offload": ours, "bare": bare}, 21)
            ratio = times["bare"] / times["offload"]
            self.table.row(f"256 MiB {way} pinned memory", rates(times, SIZE), ratio, "x bare", at_least=0.95)

    def section(self, name: str, cut: Any) -> None:
        """First into the same section of the host's array, then into a dense array."""
        section, dense = self.host[cut], np.ones(self.data[cut].shape, np.float32)
        for work, target, dst, by_cupy in [
            (f"Download of {name}", 8, section, lambda: np.copyto(section, self.cupy[cut].get())),
            ("The same, into a dense array", None, dense, lambda: self.cupy[cut].get(out=dense)),
        ]:
            ours = functools.partial(self.device.receive_noncontiguous_pointer_data, dst, self.view[cut])
            dst.fill(0)
            ours()
            assert np.array_equal(dst, self.data[cut])
            by_torch = functools.partial(torch.from_numpy(dst).copy_, self.torch[cut])
            self.against_peers(work, dst.nbytes, target, ours, by_cupy, by_torch)


def main() -> int:
    device = offload.device("cuda")
    table = Table(f"{device.description}, {os.cpu_count()} cores, CuPy {cupy.__version__}, PyTorch {torch.__version__}")
    launches(table, device)
    transfers = Transfers(table, device)
    transfers.pageable()
    transfers.pinned()
    transfers.section("half of each row", np.s_[:, :4096])
    transfers.section("every second element", np.s_[:, ::2])
    return table.missed


if __name__ == "__main__":
    sys.exit(main())

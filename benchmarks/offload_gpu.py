"""`offload` on CUDA beside skilled use of CuPy and PyTorch, and beside the bare driver. Needs a GPU and both libraries.

Each result is the time of `offload` over that of the fastest peer in its row, unless it names another. Give names of
groups to run only those. Exits with 1 if a target is missed.
"""

import ctypes
import functools
import itertools
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

import cupy
import numpy as np
import torch
from cuda.bindings import driver
from offload_timing import MIB, Table, microseconds, race, rates

import offload
from offload import CommandBuffer, DeferredWorkQueue, Semaphore, Slot

ADD = 'extern "C" __global__ void add(float *x, float amount) { x[threadIdx.x] += amount; }'
AXPY = """extern "C" __global__ void axpy(float *y, const float *x, float a%s) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    %s y[i] += a * x[i];
}"""
LAUNCHES, SIZE = 10_000, 256 * MIB

Way = Callable[[], object]
synchronize = torch.cuda.synchronize


def check(result: tuple[Any, ...]) -> Any:
    if result[0]:
        raise RuntimeError(result[0].name)
    return result[-1]


def repeated(way: Way, count: int) -> Way:
    def run() -> None:
        for _ in range(count):
            way()

    return run


class Bench:
    """The table, a queue, and one small kernel for each contender."""

    def __init__(self) -> None:
        self.device = offload.device("cuda")
        versions = f"CuPy {cupy.__version__}, PyTorch {torch.__version__}"
        self.table = Table(f"{self.device.description}, {os.cpu_count()} cores, {versions}")
        self.queue, self.timeline, self.values = DeferredWorkQueue(self.device), Semaphore(), itertools.count(1)
        self.add, self.peer_add = self.device.compile(ADD)["add"], cupy.RawKernel(ADD, "add")
        self.tensor = torch.zeros(32, device="cuda")
        self.array, self.buffer = cupy.from_dlpack(self.tensor), self.device.from_dlpack(self.tensor)

    def finish(self, *commands: CommandBuffer) -> None:
        self.queue.enqueue(list(commands), signal=[(self.timeline, value := next(self.values))])
        self.timeline.wait(value)

    def compare(self, work: str, count: int, target: float | None, ours: Way, peers: Mapping[str, Way]) -> None:
        """Each way does the work `count` times, and its time includes a wait for the last."""
        waiting = {name: lambda way=way: (way(), synchronize()) for name, way in peers.items()}
        times = race({"offload": lambda: (ours(), self.finish()), **waiting})
        self.table.row(work, microseconds(times, count), times["offload"] / min(map(times.get, peers)), "x", target)


def against_the_driver(bench: Bench) -> None:
    """The bare driver gets its fastest form: arguments packed beforehand."""
    function, stream = driver.CUfunction(bench.peer_add.kernel.ptr), check(driver.cuStreamCreate(1))
    values = ctypes.c_void_p(bench.array.data.ptr), ctypes.c_float(1)
    pointers = (ctypes.c_void_p * 2)(*map(ctypes.addressof, values))
    launch = functools.partial(
        driver.cuLaunchKernel, function, 1, 1, 1, 32, 1, 1, 0, stream, ctypes.addressof(pointers), 0
    )
    one, hundred, enqueue = CommandBuffer(), CommandBuffer(), bench.queue.enqueue
    for commands in [one, *[hundred] * 100]:
        commands.dispatch(bench.add, 32, [bench.buffer, 1.0])

    def signalled() -> None:
        for value in itertools.islice(bench.values, LAUNCHES):
            enqueue([one], signal=[(bench.timeline, value)])

    bare = {"bare": repeated(launch, LAUNCHES)}
    bench.compare("One recorded launch, sustained", LAUNCHES, 2.5, repeated(lambda: enqueue([one]), LAUNCHES), bare)
    bench.compare("The same, each with a signal", LAUNCHES, 2.5, signalled, bare)
    check(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
    repeated(launch, 100)()
    graph = check(driver.cuGraphInstantiate(check(driver.cuStreamEndCapture(stream)), 0))
    bare = {"bare graph": repeated(lambda: driver.cuGraphLaunch(graph, stream), 200)}
    bench.compare("100 kernels, replayed", 200, 1.2, repeated(lambda: enqueue([hundred]), 200), bare)
    bare = {"bare": repeated(lambda: (launch(), driver.cuStreamSynchronize(stream)), 2000)}
    bench.compare("Launch and wait", 2000, None, repeated(lambda: bench.finish(one), 2000), bare)


def new_scalars(bench: Bench) -> None:
    enqueue, kernel, buffer = bench.queue.enqueue, bench.add, bench.buffer
    peer, array, tensor = bench.peer_add, bench.array, bench.tensor
    amounts, slotted = [n / LAUNCHES for n in range(LAUNCHES)], CommandBuffer()
    slotted.dispatch(kernel, 32, [buffer, Slot(0)])

    def through_a_table() -> None:
        for amount in amounts:
            enqueue([slotted], binding_tables=[[amount]])

    def recorded_anew() -> None:
        for amount in amounts:
            commands = CommandBuffer()
            commands.dispatch(kernel, 32, [buffer, amount])
            enqueue([commands])

    def by_cupy() -> None:
        for amount in amounts:
            peer((1,), (32,), (array, np.float32(amount)))

    def by_pytorch() -> None:
        for amount in amounts:
            tensor.add_(amount)

    peers = {"CuPy": by_cupy, "PyTorch": by_pytorch}
    bench.compare("A new scalar each time, through a binding table", LAUNCHES, 1.2, through_a_table, peers)
    bench.compare("The same, with a new recording", LAUNCHES, 3, recorded_anew, peers)


def binding_tables(bench: Bench) -> None:
    arrays, commands, one = [cupy.zeros(32, "f4") for _ in range(100)], CommandBuffer(), np.float32(1)
    tables, graphs = [[[bench.device.from_dlpack(each)]] for each in arrays], []
    stream = cupy.cuda.Stream(non_blocking=True)
    for _ in range(8):
        commands.dispatch(bench.add, 32, [Slot(0), one])

    def launch_eight(array: cupy.ndarray) -> None:
        for _ in range(8):
            bench.peer_add((1,), (32,), (array, one))

    with stream:
        for array in arrays:
            stream.begin_capture()
            launch_eight(array)
            graphs.append(stream.end_capture())
    ours = repeated(lambda: [bench.queue.enqueue([commands], binding_tables=table) for table in tables], 10)
    launches = repeated(lambda: [launch_eight(array) for array in arrays], 10)
    replays = repeated(lambda: [graph.launch(stream) for graph in graphs], 10)
    bench.compare("8 kernels, 100 binding tables in turn", 1000, 1, ours, {"CuPy's launches": launches})
    bench.compare("The same, against a graph kept for each table", 1000, None, ours, {"CuPy's graphs": replays})


def awkward_sizes(bench: Bench) -> None:
    kernel = bench.device.compile(AXPY % ("", ""))["axpy"]
    peer = cupy.RawKernel(AXPY % (", unsigned n", "if (i < n)"), "axpy")
    for size, what in [(10_000_001, "10,000,001 elements"), (10_000_019, "a prime number, 10,000,019")]:
        x, y, commands = torch.rand(size, device="cuda"), torch.zeros(size, device="cuda"), CommandBuffer()
        commands.dispatch(kernel, size, [*map(bench.device.from_dlpack, (y, x)), 2.0])
        bench.finish(commands)
        assert torch.equal(y, 2 * x)
        args = (*map(cupy.from_dlpack, (y, x)), np.float32(2), np.uint32(size))
        peers = {
            "CuPy": repeated(functools.partial(peer, (-(-size // 256),), (256,), args), 200),
            "PyTorch": repeated(functools.partial(y.add_, x, alpha=2), 200),
        }
        bench.compare(
            f"axpy on {what}", 200, 1.2, repeated(functools.partial(bench.queue.enqueue, [commands]), 200), peers
        )


def allocation(bench: Bench) -> None:
    def ours() -> None:
        with bench.device.allocate(SIZE) as buffer:
            commands = CommandBuffer()
            commands.fill(buffer, 0)
            bench.finish(commands)

    stream, peer_stream = torch.cuda.current_stream(), cupy.cuda.get_current_stream()
    peers = {
        "CuPy": repeated(lambda: (cupy.zeros(SIZE, "u1"), peer_stream.synchronize()), 200),
        "PyTorch": repeated(lambda: (torch.zeros(SIZE // 4, device="cuda"), stream.synchronize()), 200),
    }
    bench.compare("Allocate, fill, wait for and free 256 MiB", 200, 1.5, repeated(ours, 200), peers)


def between_pytorchs_operations(bench: Bench) -> None:
    """CuPy launches on the default stream, as PyTorch does."""
    tensor, commands, stream = bench.tensor, CommandBuffer(), torch.cuda.current_stream()
    args = bench.array, np.float32(1)
    commands.dispatch(bench.add, 32, [bench.buffer, 1.0])

    def around(middle: Way) -> Way:
        return repeated(lambda: (tensor.mul_(0.5), middle(), tensor.neg_()), 3000)

    ours = around(lambda: bench.queue.enqueue([commands], stream=stream))
    peer = around(lambda: bench.peer_add((1,), (32,), args))
    bench.compare("A kernel between two PyTorch operations", 3000, 1.3, lambda: (ours(), synchronize()), {"CuPy": peer})


def pipeline(bench: Bench) -> None:
    """Both have pinned arrays, three streams or queues, and three buffers that take turns."""
    device, count, size = bench.device, 16, 16 * MIB
    inputs, outputs = torch.rand(count, size).pin_memory(), torch.zeros(count, size).pin_memory()
    tensors = [torch.empty(size, device="cuda") for _ in range(3)]
    buffers, (first, second, third) = [*map(device.from_dlpack, tensors)], (DeferredWorkQueue(device) for _ in range(3))
    up, double, down = CommandBuffer(), CommandBuffer(), CommandBuffer()
    up.upload(Slot(0), Slot(1))
    double.dispatch(device.compile(AXPY % ("", ""))["axpy"], size, [Slot(0), Slot(0), 1.0])
    down.download(Slot(1), Slot(0))
    streams, arrays = [torch.cuda.Stream() for _ in range(3)], [*zip(inputs.numpy(), outputs.numpy(), strict=True)]

    def ours() -> None:
        sent, doubled, received = Semaphore(), Semaphore(), Semaphore()
        for n, (source, target) in enumerate(arrays):
            first.enqueue([up], [(received, max(n - 2, 0))], [(sent, n + 1)], [[buffers[n % 3], source]])
            second.enqueue([double], [(sent, n + 1)], [(doubled, n + 1)], [[buffers[n % 3]]])
            third.enqueue([down], [(doubled, n + 1)], [(received, n + 1)], [[buffers[n % 3], target]])
        received.wait(count)

    def by_pytorch() -> None:
        for n in range(count):
            with torch.cuda.stream(streams[n % 3]):
                outputs[n].copy_(tensors[n % 3].copy_(inputs[n], non_blocking=True).mul_(2), non_blocking=True)

    ours()
    assert torch.equal(outputs, 2 * inputs)
    bench.compare("A pipeline of 16 x 64 MiB: up, kernel, down", 1, 1, ours, {"PyTorch": by_pytorch})


class Transfers:
    """All contenders move the same bytes between the same host array and the same device memory."""

    def __init__(self, bench: Bench) -> None:
        self.table, self.device = bench.table, bench.device
        self.data = np.random.default_rng(0).random((8192, SIZE // 4 // 8192), np.float32)
        self.host, self.view = self.data.copy(), self.device.allocate(SIZE).view(np.float32, self.data.shape)
        self.pinned = torch.empty(SIZE // 4).pin_memory()
        self.device.submitData(self.view, self.data)

    def ways(self, host: Any, view: offload.BufferView, upload: bool) -> dict[str, Way]:
        """A skilled user stages through one pinned tensor, whole or in chunks that keep the CPU and the bus busy."""
        here, there, array = torch.from_numpy(host), torch.from_dlpack(view), cupy.from_dlpack(view)
        pinned, wait = self.pinned[: host.size].view(host.shape), cupy.cuda.get_current_stream().synchronize
        chunks = [
            (*parts, torch.cuda.Event()) for parts in zip(here.chunk(8), pinned.chunk(8), there.chunk(8), strict=True)
        ]

        def up_in_chunks() -> None:
            for near, staged, far, _ in chunks:
                far.copy_(staged.copy_(near), non_blocking=True)
            wait()

        def down_in_chunks() -> None:
            for _, staged, far, arrived in chunks:
                staged.copy_(far, non_blocking=True)
                arrived.record()
            for near, staged, _, arrived in chunks:
                arrived.synchronize()
                near.copy_(staged)

        if upload:
            return {
                "offload": functools.partial(self.device.submitData, view, host),
                "two copies": lambda: there.copy_(pinned.copy_(here)),
                "8 chunks": up_in_chunks,
                "plain CuPy": lambda: (array.set(host), wait()),
                "plain PyTorch": functools.partial(there.copy_, here),
            }
        return {
            "offload": functools.partial(self.device.retrieveData, host, view),
            "two copies": lambda: here.copy_(pinned.copy_(there)),
            "8 chunks": down_in_chunks,
            "plain CuPy": (lambda: array.get(out=host))
            if host.flags.c_contiguous
            else lambda: np.copyto(host, array.get()),
            "plain PyTorch": functools.partial(here.copy_, there),
        }

    def compare(self, work: str, cut: Any, upload: bool, target: float, against_chunks: float | None = None) -> None:
        """The host's side is the same section of its array, except that a column goes into an array of its own."""
        host, view = self.host[cut], self.view[cut]
        host = np.ascontiguousarray(host) if host.ndim == 1 else host
        ways, count = self.ways(host, view, upload), max(2, min(200, 128 * MIB // host.nbytes))
        if not upload:
            host.fill(0)
            ways["offload"]()
            assert np.array_equal(host, self.data[cut])
        times = race({name: repeated(way, count) for name, way in ways.items()}, 7, rest=0.02)
        large = host.nbytes > 16 * MIB
        measured = rates(times, count * host.nbytes) if large else microseconds(times, count)
        ours, chunked = times.pop("offload"), times.pop("8 chunks")
        self.table.row(work, measured, ours / min(times.values()), "x", target)
        if large:
            self.table.row("The same, against 8 chunks", "", ours / chunked, "x", against_chunks)

    def compare_pinned(self) -> None:
        array = self.pinned.numpy().reshape(self.data.shape)
        there, here = cupy.from_dlpack(self.view).data.ptr, array.ctypes.data
        for way, ours, ends in [
            ("down", functools.partial(self.device.retrieveData, array, self.view), (here, there)),
            ("up", functools.partial(self.device.submitData, self.view, array), (there, here)),
        ]:
            times = race({"offload": ours, "bare": functools.partial(driver.cuMemcpy, *ends, SIZE)}, 21)
            self.table.row(f"256 MiB pinned, {way}", rates(times, SIZE), times["offload"] / times["bare"], "x", 1.05)


def transfers(bench: Bench) -> None:
    between = Transfers(bench)
    between.compare("256 MiB pageable, up", np.s_[:], True, 0.7, 1)
    between.compare("256 MiB pageable, down", np.s_[:], False, 0.7, 1)
    between.compare("Half of each row, down", np.s_[:, :4096], False, 0.7, 1)
    between.compare("Every second element, down", np.s_[:, ::2], False, 1)
    between.compare("One column, 32 KiB, down", np.s_[:, 0], False, 1.5)
    for kib in (4, 64, 256, 1024, 2048, 4096, 7168, 16384):
        cut = np.s_[: kib // 32] if kib > 32 else np.s_[0, : 256 * kib]
        size = f"{kib} KiB" if kib < 1024 else f"{kib >> 10} MiB"
        between.compare(f"{size}, up", cut, True, 1.2)
        between.compare(f"{size}, down", cut, False, 1.2)
    between.compare_pinned()


GROUPS = [
    transfers,
    new_scalars,
    binding_tables,
    awkward_sizes,
    allocation,
    between_pytorchs_operations,
    pipeline,
    against_the_driver,
]


def main() -> int:
    groups = {group.__name__: group for group in GROUPS}
    if not groups.keys() >= set(sys.argv[1:]):
        sys.exit(f"the groups are {', '.join(groups)}")
    bench = Bench()
    with bench.queue:
        for name in sys.argv[1:] or groups:
            groups[name](bench)
    return bench.table.missed


if __name__ == "__main__":
    sys.exit(main())

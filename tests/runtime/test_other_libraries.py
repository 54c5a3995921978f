"""Order and lifetime of memory that NumPy, CuPy and PyTorch share, and their streams and graphs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import offload
from offload import DeferredWorkQueue, Semaphore

WAYS = {
    "torch dlpack": lambda view: pytest.importorskip("torch").from_dlpack(view),
    "torch interface": lambda view: pytest.importorskip("torch").as_tensor(view, device="cuda"),
    "cupy dlpack": lambda view: pytest.importorskip("cupy").from_dlpack(view),
    "cupy interface": lambda view: pytest.importorskip("cupy").asarray(view),
}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def count_to_three(tools, counter, queue, other):
    """Running work, then work that is held for another queue's, and last some that only a signal could free."""
    timeline, slow = Semaphore(), tools.increment(counter, 5 * tools.A_WHILE)
    queue.enqueue([slow])
    queue.enqueue([slow], signal=[(timeline, 1)])
    other.enqueue([], [(timeline, 1)], [(timeline, 2)])
    queue.enqueue([slow], [(timeline, 2)])
    queue.enqueue([slow], [(timeline, 4)], [(timeline, 5)])


@pytest.mark.parametrize("share", [np.asarray, np.from_dlpack])
def test_numpy_sees_the_work_that_can_run(tools, device, host, queue, share):
    if offload.clGetGenVersionIntel(device):
        pytest.skip("NumPy cannot address a GPU")
    counter = tools.counter(device)
    with DeferredWorkQueue(host) as other:
        count_to_three(tools, counter, queue, other)
        assert share(counter.view(np.uint32))[0] == 3


def test_a_kernel_or_a_cleanup_may_share_a_buffer_that_its_queue_uses(tools, host):
    counter, seen = tools.counter(host), []
    look = tools.commands("dispatch", lambda x: seen.append(np.asarray(counter)[0]), 1, [counter])
    tools.run(host, look, cleanup=lambda: seen.append(np.asarray(counter)[0]))
    assert seen == [0, 0]


@pytest.mark.parametrize("way", WAYS)
def test_a_gpu_array_sees_the_work_that_can_run(tools, cuda, host, way):
    counter = tools.counter(cuda)
    WAYS[way](counter.view(np.int32)).item()
    with DeferredWorkQueue(cuda) as queue, DeferredWorkQueue(host) as other:
        queue.enqueue([tools.increment(counter, 5 * tools.A_WHILE)])
        assert WAYS[way](counter.view(np.int32)).item() == 1
        count_to_three(tools, counter, queue, other)
        assert WAYS[way](counter.view(np.int32)).item() == 4


@pytest.mark.parametrize("way", WAYS)
def test_a_gpu_array_keeps_a_closed_buffers_memory(tools, cuda, way):
    with tools.upload(cuda, np.full(1024, 1, np.float32)) as buffer:
        shared = WAYS[way](buffer.view(np.float32))
        with pytest.raises((BufferError, TypeError, ValueError, RuntimeError)):
            WAYS[way](buffer.view(np.float32)[::-1])
    time.sleep(0.7)
    others = [tools.upload(cuda, np.full(1024, 7, np.float32)) for _ in range(20)]
    assert float(shared.sum()) == 1024 and others


def test_memory_is_not_reused_while_pytorchs_stream_still_writes_to_it(tools, cuda, torch):
    shared = torch.from_dlpack(cuda.allocate(4096).view(np.float32))
    shared.fill_(0)
    torch.cuda._sleep(2 * 10**9)
    shared.fill_(1)
    del shared
    fresh = []
    for _ in range(8):
        fresh.append(tools.upload(cuda, np.zeros(1024, np.float32)))
        time.sleep(0.1)
    torch.cuda.synchronize()
    assert not any(tools.download(each).any() for each in fresh)


def test_freed_memory_goes_back_to_the_driver(tools, cuda, torch):
    def free():
        return torch.cuda.mem_get_info()[0] >> 30

    time.sleep(1.2)
    before, deadline = free(), time.monotonic() + tools.PATIENCE
    buffers = [cuda.allocate(1 << 30) for _ in range(3)]
    torch.from_dlpack(buffers[0])
    assert free() <= before - 2
    buffers.clear()
    while free() < before and time.monotonic() < deadline:
        time.sleep(0.05)
    assert free() >= before


def test_types_that_numpy_lacks_are_kept(tools, cuda, torch):
    tensor = torch.tensor([1.5, 2], dtype=torch.bfloat16, device="cuda")
    buffer = cuda.from_dlpack(tensor)
    assert torch.equal(torch.from_dlpack(buffer), tensor)
    with pytest.raises(offload.ArgumentError, match="bfloat16"):
        cuda.retrieveData(np.zeros(2, np.float16), buffer)
    with pytest.raises(offload.ArgumentError, match="not bfloat16"):
        tools.commands("dispatch", tools.kernels(cuda)["scale"], 1, [buffer, 1.0])


@pytest.mark.parametrize("default", [True, False])
def test_work_takes_its_place_in_pytorchs_stream_without_blocking(tools, cuda, torch, default):
    stream, done = torch.cuda.default_stream() if default else torch.cuda.Stream(), Semaphore()
    scale = tools.commands("dispatch", tools.kernels(cuda)["scale"], 4, [offload.Slot(0), 2.0])
    with torch.cuda.stream(stream), DeferredWorkQueue(cuda) as queue:
        x = torch.zeros(4, device="cuda").add_(0)
        torch.cuda._sleep(10**9)
        buffer = cuda.from_dlpack(x.add_(1), stream=stream)
        queue.enqueue([scale], signal=[(done, 1)], binding_tables=[[buffer]], stream=stream)
        x.add_(1)
        assert done.value == 0
        assert x.tolist() == [3] * 4
        for _ in range(2000):
            queue.enqueue([scale], binding_tables=[[buffer]], stream=stream)
            x.mul_(0.5)
        assert x.tolist() == [3] * 4


def test_a_queue_keeps_its_order_across_streams_and_semaphores_cross_both_ways(tools, cuda, host):
    cupy = pytest.importorskip("cupy")
    x, timeline, (one, two) = cupy.zeros(1, "u4"), Semaphore(), (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    x *= 1
    counter = cuda.from_dlpack(x)
    slow, quick = tools.increment(counter, 3 * tools.A_WHILE), tools.increment(counter)
    copies = [tools.counter(cuda) for _ in range(3)]
    with DeferredWorkQueue(cuda) as queue, DeferredWorkQueue(cuda) as second:
        for copy, (writer, reader) in zip(copies, [(None, one), (one, two), (two, None)], strict=True):
            queue.enqueue([slow], stream=writer)
            queue.enqueue([tools.commands("copy", copy, counter)], stream=reader)
        queue.enqueue([slow], signal=[(timeline, 1)])
        second.enqueue([], [(timeline, 1)], stream=one)
        with one:
            x *= 10
        second.enqueue([], signal=[(timeline, 2)], stream=one)
        queue.enqueue([quick], [(timeline, 2)], [(timeline, 3)])
        threading.Timer(0.05, (late := Semaphore()).signal, [1]).start()
        second.enqueue([quick], [(timeline, 3), (late, 1)], stream=two)
        assert late.value == 1
        with two:
            assert x.item() == 42
    assert [tools.read(copy) for copy in copies] == [1, 2, 3]


def test_what_cannot_go_on_another_librarys_stream(tools, cuda, torch):
    stream, buffer, failed = torch.cuda.Stream(), cuda.allocate(4), Semaphore()
    failed.fail(KeyError("broken"))
    with DeferredWorkQueue(cuda) as queue:
        with pytest.raises(offload.ArgumentError, match="PyTorch or CuPy"):
            queue.enqueue([], stream=12345)
        with pytest.raises(offload.ArgumentError, match="pinned"):
            queue.enqueue([tools.commands("upload", buffer, b"abcd")], stream=stream)
        with pytest.raises(KeyError):
            queue.enqueue([], [(failed, 1)], stream=stream)
        x = torch.ones(1, device="cuda") * 2
        with torch.cuda.graph(torch.cuda.CUDAGraph(), stream=stream):
            x *= 2
            with pytest.raises(offload.StateError, match="capturing"):
                queue.enqueue([], stream=stream)


def test_only_cuda_has_other_libraries_streams(device, queue):
    if device.backend == "cuda":
        pytest.skip("it has them")
    with pytest.raises(offload.UnsupportedError, match="only a CUDA device"):
        queue.enqueue([], stream=object())


def test_everything_works_during_pytorchs_graph_capture_and_spoils_nothing(tools, cuda, torch):
    x, graph, data = torch.ones(8, device="cuda") * 2, torch.cuda.CUDAGraph(), np.arange(1 << 22, dtype=np.float32)
    shared, timer, commands = torch.from_dlpack(cuda.allocate(64)), offload.Timer(), offload.CommandBuffer()
    with torch.cuda.graph(graph):
        y = x * 2
        del shared
        buffer, kernel = tools.upload(cuda, data), cuda.compile(tools.OPENCL_C)["scale"]
        for _ in range(4):
            commands.dispatch(kernel, data.size - 1, [buffer[4:], 2.0])
        for _ in range(2):
            tools.run(cuda, commands, timer=timer)
        assert timer.elapsed() > 0 and tools.download(buffer.view(np.float32)[1:5:2], np.float32).tolist() == [256, 768]
        offload.clMapBufferIntel(buffer)
        offload.clUnmapBufferIntel(buffer)
        del buffer, kernel, commands, timer
        time.sleep(1.2)
        y = y + 1
    graph.replay()
    assert y.tolist() == [5] * 8


def test_launches_from_threads_with_and_without_a_stream_all_run(tools, cuda, torch):
    counter = tools.counter(cuda)
    step, streams = tools.increment(counter), [None, torch.cuda.default_stream(), torch.cuda.Stream()]
    with DeferredWorkQueue(cuda) as queue, ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda stream: [queue.enqueue([step], stream=stream) for _ in range(3000)], streams))
    assert tools.read(counter) == 9000

"""Queued transfers, scalars in binding tables, and timers."""

import gc

import numpy as np
import pytest

import offload
from offload import CommandBuffer, DeferredWorkQueue, Semaphore, Slot


@pytest.fixture(params=["pageable", "pinned", "strided"])
def empty(request, device):
    return {
        "pageable": lambda size: np.empty(size, np.float32),
        "pinned": lambda size: device.pinned_array(size, np.float32),
        "strided": lambda size: device.pinned_array(2 * size, np.float32)[::2],
    }[request.param]


def test_a_queued_transfer_happens_in_its_turn(tools, device, queue, empty):
    """The array is read after the wait, and the second upload reads what the first download wrote."""
    x, y, z, timeline = empty(1000), empty(1000), empty(1000), Semaphore()
    first, second, commands = device.allocate(4000), device.allocate(4000), CommandBuffer()
    for source, buffer, target in [(x, first, y), (y, second, z)]:
        commands.upload(buffer, source)
        commands.dispatch(tools.kernels(device)["scale"], 1000, [buffer, 2.0])
        commands.download(target, buffer.view(np.float32))
    x[:] = y[:] = z[:] = 0
    queue.enqueue([commands], [(timeline, 1)], [(timeline, 2)])
    x[:] = np.arange(1000)
    timeline.signal(1)
    timeline.wait(2, tools.PATIENCE)
    assert np.array_equal(z, 4 * x)


def test_a_pipeline_over_three_queues(tools, device, empty):
    size, count = 50_000, 8
    inputs, outputs = [empty(size) for _ in range(count)], [empty(size) for _ in range(count)]
    buffers, (sent, scaled, received) = [device.allocate(4 * size) for _ in range(2)], [Semaphore() for _ in range(3)]
    up, down = tools.commands("upload", Slot(0), Slot(1)), tools.commands("download", Slot(1), Slot(0))
    scale = tools.commands("dispatch", tools.kernels(device)["scale"], size, [Slot(0), Slot(1)])
    with DeferredWorkQueue(device) as first, DeferredWorkQueue(device) as second, DeferredWorkQueue(device) as third:
        for n in range(count):
            inputs[n][:], buffer = np.arange(size) + n, buffers[n % 2]
            first.enqueue([up], [(received, max(n - 1, 0))], [(sent, n + 1)], [[buffer, inputs[n]]])
            second.enqueue([scale], [(sent, n + 1)], [(scaled, n + 1)], [[buffer, n]])
            third.enqueue([down], [(scaled, n + 1)], [(received, n + 1)], [[buffer, outputs[n]]])
        received.wait(count, tools.PATIENCE)
    assert all(np.array_equal(outputs[n], n * inputs[n]) for n in range(count))


def test_work_keeps_its_order_around_a_transfer_and_enqueue_does_not_wait(tools, device, queue):
    counter, seen, done = tools.counter(device), np.zeros(1, np.uint32), Semaphore()
    slow, quick = tools.increment(counter, 20 * tools.A_WHILE), tools.increment(counter)
    queue.enqueue([slow], signal=[(done, 1)])
    queue.enqueue([tools.commands("download", seen, counter)])
    queue.enqueue([quick])
    queue.enqueue([], signal=[(done, 2)])
    assert done.value == 0
    done.wait(2, tools.PATIENCE)
    assert (seen[0], tools.read(counter)) == (1, 2)


def test_a_transfer_that_does_not_fit_is_refused(tools, device, queue):
    buffer = device.allocate(8)
    with pytest.raises(offload.OutOfBoundsError):
        tools.commands("upload", buffer, bytes(9))
    with pytest.raises(offload.ArgumentError, match="read-only"):
        queue.enqueue([tools.commands("download", Slot(0), buffer)], binding_tables=[[bytes(8)]])


@pytest.mark.parametrize("length", [1, 5, 300])
def test_a_table_gives_scalars(tools, device, queue, length):
    out, zeros = (tools.upload(device, np.zeros(4, np.uint32)) for _ in range(2))
    commands, expected = CommandBuffer(), np.zeros(4, np.uint32)
    for _ in range(length):
        commands.dispatch(tools.kernels(device)["blend"], 4, [out, out, Slot(1), Slot(0)])
    for salt in [1, np.uint32(2), 1, 2**32 - 1]:
        queue.enqueue([commands], binding_tables=[[salt, zeros]])
        for _ in range(length):
            expected = expected * np.uint32(31) + np.uint32(salt)
    queue.close()
    assert np.array_equal(tools.download(out, np.uint32), expected)


def test_a_scalar_in_a_table_must_fit(tools, driven):
    buffer, commands = (
        driven.allocate(4),
        tools.commands("dispatch", tools.kernels(driven)["dawdle"], 1, [Slot(0), Slot(1)]),
    )
    for table in [buffer, -1], [buffer, 1.0], [buffer, np.uint8(1)], [buffer, buffer], [1, 1], [buffer, None], [buffer]:
        with pytest.raises(offload.ArgumentError, match=r"argument \d of dawdle|slot 1"):
            tools.run(driven, commands, binding_tables=[table])


def test_a_plan_that_was_kept_lets_go_of_a_closed_buffer(tools, device):
    own, bound, commands = device.allocate(8), device.allocate(8), CommandBuffer()
    for _ in range(5):
        commands.copy(own, Slot(0))
    for _ in range(3):
        tools.run(device, commands, binding_tables=[[bound]])
    gc.collect()
    before = offload.clReportUnfreedIntel()
    bound.close()
    assert offload.clReportUnfreedIntel() == before - 1
    with pytest.raises(offload.StateError, match="closed"):
        tools.run(device, commands, binding_tables=[[bound]])


def test_a_timer_measures_its_own_work_and_not_the_work_before(tools, device, queue):
    counter, long, short = tools.counter(device), offload.Timer(), offload.Timer()
    with pytest.raises(offload.StateError, match="not given"):
        long.elapsed()
    tools.run(device, tools.increment(counter))
    queue.enqueue([tools.increment(counter, 10 * tools.A_WHILE)], timer=long)
    queue.enqueue([tools.increment(counter)], timer=short)
    assert 0 <= short.elapsed(tools.PATIENCE) < long.elapsed() < tools.PATIENCE and long.elapsed() > 0.01
    queue.enqueue([], [(failing := Semaphore(), 1)], timer=long)
    failing.fail(KeyError("broken"))
    with pytest.raises(KeyError):
        long.elapsed()


def test_a_launch_in_a_busy_loop_is_checked_and_keeps_its_buffers_like_any_other(tools, driven):
    gc.collect()
    counter, dawdle = tools.counter(driven), tools.kernels(driven)["dawdle"]
    step, before = tools.commands("dispatch", dawdle, 1, [Slot(0), Slot(1)]), offload.clReportUnfreedIntel()
    with DeferredWorkQueue(driven) as queue:
        queue.enqueue([step], binding_tables=[[counter, 20 * tools.A_WHILE]])
        with tools.counter(driven) as spare:
            queue.enqueue([step], binding_tables=[[spare, 0]])
        assert offload.clReportUnfreedIntel() == before + 1
        for table, error in [([spare, 0], offload.StateError), ([counter], offload.ArgumentError)]:
            with pytest.raises(error):
                queue.enqueue([step], binding_tables=[table])
        for _ in range(700):
            queue.enqueue([step], binding_tables=[[counter, 0]])
    assert (tools.read(counter), offload.clReportUnfreedIntel()) == (701, before)
    with pytest.raises(offload.StateError, match="queue is closed"):
        queue.enqueue([step], binding_tables=[[counter, 0]])

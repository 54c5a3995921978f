"""When queued work runs."""

import gc
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

import offload
from offload import CommandBuffer, DeferredWorkQueue, Semaphore, Slot


def test_empty_work_signals(tools, queue):
    timeline = Semaphore()
    queue.enqueue([])
    queue.enqueue([], signal=[(timeline, 1)])
    queue.enqueue([CommandBuffer()], wait=[(timeline, 1)], signal=[(timeline, 2)])
    timeline.wait(2, tools.PATIENCE)
    assert timeline.value == 2


@pytest.mark.parametrize("reached", [2, 7])
@pytest.mark.parametrize("before", [True, False])
def test_a_wait_is_met_or_overshot_before_or_after_submission(tools, device, queue, reached, before):
    counter, go, done = tools.counter(device), Semaphore(reached if before else 1), Semaphore()
    queue.enqueue([tools.increment(counter)], wait=[(go, 2)], signal=[(done, 1)])
    if not before:
        with pytest.raises(TimeoutError):
            done.wait(1, timeout=0.01)
        assert tools.read(counter) == 0
        go.signal(reached)
    done.wait(1, tools.PATIENCE)
    assert tools.read(counter) == 1


def test_one_value_is_waited_on_twice(tools, device, queue):
    counter, go, first, second = tools.counter(device), Semaphore(), Semaphore(), Semaphore()
    queue.enqueue([tools.increment(counter)], wait=[(go, 1), (go, 1)], signal=[(first, 1)])
    queue.enqueue([tools.increment(counter)], wait=[(go, 1)], signal=[(second, 1)])
    go.signal(1)
    offload.wait_all([(first, 1), (second, 1)], tools.PATIENCE)
    assert tools.read(counter) == 2


def test_waits_for_all_and_any_are_met_by_host_and_device(tools, device, queue):
    by_host, by_device, joined = Semaphore(), Semaphore(), Semaphore()
    queue.enqueue([], wait=[(by_host, 1), (by_device, 1)], signal=[(joined, 1)])
    queue.enqueue([tools.increment(tools.counter(device), tools.A_WHILE)], signal=[(by_device, 1)])
    assert offload.wait_any([(by_host, 1), (by_device, 1)], tools.PATIENCE) == 1
    with pytest.raises(TimeoutError):
        joined.wait(1, timeout=0.01)
    by_host.signal(1)
    offload.wait_all([(by_host, 1), (by_device, 1), (joined, 1)], tools.PATIENCE)


def test_ready_work_overtakes_a_consumer_queued_first(tools, device, queue):
    source, target, timeline = device.allocate(64), device.allocate(64), Semaphore()
    queue.enqueue([tools.commands("copy", target, source)], wait=[(timeline, 1)], signal=[(timeline, 2)])
    queue.enqueue([tools.commands("fill", source, 5)], signal=[(timeline, 1)])
    timeline.wait(2, tools.PATIENCE)
    assert (tools.download(target) == 5).all()


def test_a_consumer_is_queued_first_on_another_device(tools, device, other, queue):
    slow, counter, made, used = tools.counter(device), tools.counter(other), Semaphore(), Semaphore()
    with DeferredWorkQueue(other) as consumer:
        consumer.enqueue([tools.increment(counter)], wait=[(made, 1)], signal=[(used, 1)])
        queue.enqueue([tools.increment(slow, tools.A_WHILE)], signal=[(made, 1)])
        used.wait(1, tools.PATIENCE)
        assert (made.value, tools.read(slow), tools.read(counter)) == (1, 1, 1)


@pytest.mark.parametrize("consumer_first", [True, False])
def test_the_device_does_the_waiting(tools, driven, consumer_first):
    """With the threads of both queues stuck in cleanups, nothing on the host can pass the signal on."""
    source, target, timeline = tools.counter(driven), tools.counter(driven), Semaphore()
    stuck, release = threading.Barrier(3), threading.Event()
    with DeferredWorkQueue(driven) as first, DeferredWorkQueue(driven) as second:
        for queue in (first, second):
            queue.enqueue([], cleanup=lambda: (stuck.wait(), release.wait(tools.PATIENCE)))
        stuck.wait(tools.PATIENCE)
        calls = [
            lambda: first.enqueue([tools.increment(source, tools.A_WHILE)], signal=[(timeline, 1)]),
            lambda: second.enqueue([tools.commands("copy", target, source)], wait=[(timeline, 1)]),
        ]
        for call in reversed(calls) if consumer_first else calls:
            call()
        deadline = time.monotonic() + tools.PATIENCE / 2
        while not (copied := tools.read(target)) and time.monotonic() < deadline:
            time.sleep(0.005)
        release.set()
    assert copied == 1


def test_a_signal_does_not_wait_for_later_work(tools, device, queue):
    counter, timeline = tools.counter(device), Semaphore()
    tools.run(device, tools.increment(counter))
    queue.enqueue([tools.increment(counter)], signal=[(timeline, 1)])
    queue.enqueue([tools.increment(counter, 20 * tools.A_WHILE)], signal=[(timeline, 2)])
    timeline.wait(1, tools.PATIENCE)
    assert timeline.value == 1


def test_host_and_device_play_ping_pong(tools, device, queue):
    counter, timeline = tools.counter(device), Semaphore()
    for turn in range(50):
        queue.enqueue([tools.increment(counter)], wait=[(timeline, 2 * turn + 1)], signal=[(timeline, 2 * turn + 2)])
    for turn in range(50):
        assert tools.read(counter) == turn
        timeline.signal(2 * turn + 1)
        timeline.wait(2 * turn + 2, tools.PATIENCE)


def test_a_long_chain_queued_backwards_over_two_queues(tools, device, queue):
    counter, timeline, length = tools.counter(device), Semaphore(), 3000
    step = tools.increment(counter)
    with DeferredWorkQueue(device) as second:
        for n in reversed(range(length)):
            (queue, second)[n % 2].enqueue([step], wait=[(timeline, n)], signal=[(timeline, n + 1)])
        timeline.wait(length, tools.PATIENCE)
    assert tools.read(counter) == length


def test_enqueue_returns_while_the_device_is_far_behind(tools, device, queue):
    counter, timeline = tools.counter(device), Semaphore()
    step = tools.increment(counter)
    queue.enqueue([tools.increment(counter, 40 * tools.A_WHILE)], signal=[(timeline, 1)])
    for n in range(2, 3000):
        queue.enqueue([step], signal=[(timeline, n)])
    assert timeline.value == 0
    timeline.wait(2999, tools.PATIENCE)
    assert tools.read(counter) == 2999


def test_work_with_no_signal_runs_in_order_and_lets_go_of_its_buffers(tools, device):
    gc.collect()
    counter, before = tools.counter(device), offload.clReportUnfreedIntel()
    step = tools.increment(counter)
    with DeferredWorkQueue(device) as queue:
        for _ in range(400):
            with device.allocate(4) as spare:
                queue.enqueue([tools.commands("copy", spare, counter)])
                queue.enqueue([step, step])
                queue.enqueue([tools.commands("copy", counter, spare), step])
    assert (tools.read(counter), offload.clReportUnfreedIntel()) == (400, before)


def test_threads_share_a_queue(tools, device, queue):
    counter = tools.counter(device)

    def submit(_):
        timeline, step = Semaphore(), tools.increment(counter)
        for n in range(1, 101):
            queue.enqueue([step], signal=[(timeline, n)])
            if n % 10 == 0:
                timeline.wait(n, tools.PATIENCE)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(submit, range(4)))
    assert tools.read(counter) == 400


def test_polling_the_value_sees_progress(tools, device, queue):
    timeline, deadline = Semaphore(), time.monotonic() + tools.PATIENCE
    queue.enqueue([tools.increment(tools.counter(device))], signal=[(timeline, 3)])
    while not timeline.value and time.monotonic() < deadline:
        time.sleep(0.001)
    assert timeline.value == 3


def test_enqueue_takes_a_snapshot(tools, device, queue):
    buffer, spare, go, done = device.allocate(8), tools.upload(device, np.zeros(8, np.uint8)), Semaphore(), Semaphore()
    commands = tools.commands("fill", Slot(0), 1)
    arguments = {"command_buffers": [commands], "wait": [(go, 1)], "signal": [(done, 1)], "binding_tables": [[buffer]]}
    queue.enqueue(**arguments)
    commands.fill(Slot(0), 2)
    arguments["binding_tables"][0][0] = spare
    for each in arguments.values():
        each.clear()
    go.signal(1)
    done.wait(1, tools.PATIENCE)
    assert (tools.download(buffer) == 1).all() and not tools.download(spare).any()
    tools.run(device, commands, binding_tables=[[buffer]])
    assert (tools.download(buffer) == 2).all()


@pytest.mark.parametrize("length", [1, 30])
def test_one_recording_serves_many_buffers(tools, device, queue, length):
    commands, done = CommandBuffer(), Semaphore()
    for _ in range(length):
        commands.fill(Slot(2), 9)
        commands.copy(Slot(2), Slot(0))
        commands.dispatch(tools.kernels(device)["scale"], 4, [Slot(0), 2.0])
    pairs = [(tools.upload(device, np.full(4, n, np.float32)), device.allocate(20)) for n in range(20)]
    for n, (data, copy) in enumerate(pairs * 2, 1):
        queue.enqueue([commands], signal=[(done, n)], binding_tables=[[data, None, copy]])
    done.wait(40, tools.PATIENCE)
    for n, (data, copy) in enumerate(pairs):
        assert (tools.download(data, np.float32) == n * 4.0**length).all()
        assert (tools.download(copy[:16], np.float32) == n * 4.0**length / 2).all()
        assert (tools.download(copy[16:]) == 9).all()


@pytest.mark.parametrize("close", [True, False])
def test_bindings_outlive_the_callers_references(tools, device, queue, close):
    gc.collect()
    target, go, done = device.allocate(4096), Semaphore(), Semaphore()
    commands, before = tools.commands("copy", target, Slot(0)), offload.clReportUnfreedIntel()
    source = tools.upload(device, np.full(4096, 6, np.uint8))
    queue.enqueue([commands], wait=[(go, 1)], signal=[(done, 1)], binding_tables=[[source]])
    if close:
        source.close()
    else:
        del source
    assert offload.clReportUnfreedIntel() == before + 1
    tools.upload(device, np.zeros(4096, np.uint8))
    go.signal(1)
    done.wait(1, tools.PATIENCE)
    assert (tools.download(target) == 6).all()
    assert offload.clReportUnfreedIntel() == before


@pytest.mark.parametrize("seed", range(8))
def test_a_random_graph_gives_what_running_it_in_order_does(tools, device, seed):
    """Nodes go to three queues in any order; some wait for the host, and in odd rounds one of those waits fails."""
    rng, count, error = random.Random(seed), 60, KeyError("refused")
    values = [np.arange(256, dtype=np.uint32)]
    buffers = [tools.upload(device, values[0] * (n == 0)) for n in range(count)]
    done = [Semaphore(int(n == 0)) for n in range(count)]
    gates = {n: Semaphore() for n in rng.sample(range(1, count), 8)}
    refused = max(gates) if seed % 2 else None
    failed, cleaned, actions = {refused}, [], []
    with ExitStack() as stack:
        queues = [stack.enter_context(DeferredWorkQueue(device)) for _ in range(3)]
        for n in range(1, count):
            a, b = rng.randrange(max(0, n - 4), n), rng.randrange(n)
            values.append(values[a] * 31 + values[b] * 7 + n)
            failed |= {n} if {a, b} & failed else set()
            commands = tools.commands("dispatch", tools.kernels(device)["blend"], 256, [*map(Slot, range(3)), n])
            waits = [(done[a], 1), (done[b], 1), *([(gates[n], 1)] if n in gates else [])]
            tables = [[buffers[n], buffers[a], buffers[b]]]
            actions.append((rng.choice(queues).enqueue, [commands], waits, [(done[n], 1)], tables, _note(cleaned, n)))
        actions += [(gate.fail, error) if n == refused else (gate.signal, 1) for n, gate in gates.items()]
        rng.shuffle(actions)
        for call, *args in actions:
            call(*args)
    assert sorted(cleaned) == list(range(1, count))
    for n in range(count):
        assert (done[n].failure, done[n].value) == ((error, 0) if n in failed else (None, 1))
        assert (tools.download(buffers[n], np.uint32) == (0 if n in failed else values[n])).all()


def _note(seen, n):
    return lambda: seen.append(n)

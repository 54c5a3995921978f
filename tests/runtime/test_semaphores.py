import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import offload
from offload import Semaphore


def test_a_semaphore_only_rises():
    timeline = Semaphore(3)
    timeline.signal(5)
    for value in (5, 4):
        with pytest.raises(ValueError, match="only rises: it is at 5"):
            timeline.signal(value)
    assert timeline.value == 5
    timeline.wait(4, timeout=0)


@pytest.mark.parametrize("value", [-1, 1.5, "1", None, 2**64])
def test_values_are_whole_numbers_of_64_bits(value):
    for call in (Semaphore, Semaphore().signal, Semaphore().wait):
        with pytest.raises(offload.ArgumentError):
            call(value)


@pytest.mark.parametrize("timeout", [0, 0.01, -1])
def test_a_timeout_names_both_values_and_harms_nothing(timeout):
    timeline = Semaphore(1)
    with pytest.raises(TimeoutError, match=r"reach 2 \(it is at 1\)"):
        timeline.wait(2, timeout=timeout)
    timeline.signal(2)
    timeline.wait(2, timeout=float("inf"))


def test_failure_is_permanent_wakes_every_waiter_and_keeps_the_first_error(tools):
    timeline, first = Semaphore(1), KeyError("first")
    with ThreadPoolExecutor(3) as pool:
        waiters = [pool.submit(timeline.wait, value, tools.PATIENCE) for value in (2, 2, 9)]
        timeline.fail(first)
        timeline.fail(KeyError("second"))
    assert [waiter.exception() for waiter in waiters] == [first] * 3
    assert (timeline.failure, timeline.value) == (first, 1)
    for call in (timeline.wait, timeline.signal):
        with pytest.raises(KeyError, match="first"):
            call(1)


def test_wait_all_and_wait_any(tools):
    a, b = Semaphore(), Semaphore()
    offload.wait_all([])
    with pytest.raises(TimeoutError):
        offload.wait_any([(a, 1), (b, 1)], timeout=0.01)
    threading.Timer(0.01, b.signal, [1]).start()
    assert offload.wait_any([(a, 1), (b, 1)], tools.PATIENCE) == 1
    with pytest.raises(TimeoutError):
        offload.wait_all([(a, 1), (b, 1)], timeout=0.01)
    threading.Timer(0.01, a.signal, [4]).start()
    offload.wait_all([(a, 1), (b, 1), (a, 4)], tools.PATIENCE)
    with pytest.raises(offload.ArgumentError):
        offload.wait_any([])


@pytest.mark.parametrize(("wait", "start"), [(offload.wait_all, 0), (offload.wait_all, 1), (offload.wait_any, 0)])
def test_one_failure_ends_a_wait_for_several(tools, wait, start):
    failing = Semaphore(start)
    threading.Timer(0.01, failing.fail, [KeyError("broken")]).start()
    with pytest.raises(KeyError):
        wait([(Semaphore(), 1), (failing, 1)], tools.PATIENCE)


def test_threads_play_ping_pong(tools):
    timeline = Semaphore()

    def play(first):
        for value in range(first, 400, 2):
            timeline.wait(value, tools.PATIENCE)
            timeline.signal(value + 1)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(play, [0, 1]))
    assert timeline.value == 400


def test_tasks_run_while_one_awaits_queued_work(tools, device, queue):
    counter, timeline = tools.counter(device), Semaphore()
    queue.enqueue([tools.increment(counter, tools.A_WHILE)], [(timeline, 1)], [(timeline, 2)])

    async def release():
        await asyncio.sleep(0.01)
        timeline.signal(1)

    async def both():
        await asyncio.gather(timeline.wait_async(2, tools.PATIENCE), release())

    asyncio.run(both())
    assert tools.read(counter) == 1


def test_an_await_times_out_is_cancelled_and_raises_the_failure(tools):
    timeline = Semaphore()

    async def main():
        with pytest.raises(TimeoutError, match="reach 1"):
            await timeline.wait_async(1, 0.01)
        cancelled, failing = (asyncio.create_task(timeline.wait_async(1)) for _ in range(2))
        await asyncio.sleep(0)
        cancelled.cancel()
        threading.Timer(0.01, timeline.fail, [KeyError("broken")]).start()
        return await asyncio.gather(cancelled, failing, return_exceptions=True)

    assert [type(each) for each in asyncio.run(main())] == [asyncio.CancelledError, KeyError]

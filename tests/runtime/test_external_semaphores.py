import os
import select
import subprocess
import sys

import pytest

import offload
from offload import DeferredWorkQueue, Semaphore, import_external_semaphore, release_external_semaphore


def is_signalled(descriptor, timeout=0):
    return bool(select.select([descriptor], [], [], timeout)[0])


def open_event_fds():
    paths = [f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")]
    return sum("eventfd" in os.path.realpath(path) for path in paths)


def test_each_wait_holds_back_later_work_and_consumes_one_signal(tools, device, queue, event_fd):
    imported, timeline, earlier = import_external_semaphore(device, event_fd, "event_fd"), Semaphore(), Semaphore()
    queue.enqueue([], [(earlier, 1)], [(earlier, 2)])
    for value in (1, 2, 3):
        queue.wait_external_semaphore(imported)
        queue.enqueue([], signal=[(timeline, value)])
    earlier.signal(1)
    earlier.wait(2, tools.PATIENCE)
    assert timeline.value == 0
    os.eventfd_write(event_fd, 2)
    timeline.wait(2, tools.PATIENCE)
    with pytest.raises(TimeoutError):
        timeline.wait(3, timeout=0.02)
    os.eventfd_write(event_fd, 1)
    timeline.wait(3, tools.PATIENCE)
    assert not is_signalled(event_fd) and os.get_blocking(event_fd)


def test_a_signal_follows_all_earlier_work_and_holds_back_none(tools, device, queue, event_fd):
    counter, go, later = tools.counter(device), Semaphore(), Semaphore()
    queue.enqueue([tools.increment(counter, tools.A_WHILE)], [(go, 1)])
    queue.signal_external_semaphore(import_external_semaphore(device, event_fd, "event_fd"))
    queue.enqueue([], [(Semaphore(), 1)])
    queue.enqueue([], signal=[(later, 1)])
    later.wait(1, tools.PATIENCE)
    assert not is_signalled(event_fd)
    go.signal(1)
    assert is_signalled(event_fd, tools.PATIENCE) and tools.read(counter) == 1


def test_a_signal_follows_failed_work_but_not_aborted_work(tools, device, event_fd):
    imported, failing = import_external_semaphore(device, event_fd, "event_fd"), Semaphore()
    with DeferredWorkQueue(device) as queue:
        for awaited in (failing, Semaphore()):
            queue.enqueue([], [(awaited, 1)])
            queue.signal_external_semaphore(imported)
        failing.fail(KeyError())
    assert is_signalled(event_fd) and os.eventfd_read(event_fd) == 1


def test_release_drops_only_the_import_after_its_queued_uses(tools, device, event_fd):
    before, done, copy = open_event_fds(), Semaphore(), os.dup(event_fd)
    imported = import_external_semaphore(device, copy, "event_fd")
    os.close(copy)
    with DeferredWorkQueue(device) as queue:
        queue.wait_external_semaphore(imported)
        queue.signal_external_semaphore(imported)
        queue.enqueue([], signal=[(done, 1)])
        release_external_semaphore(imported)
        os.eventfd_write(event_fd, 1)
        done.wait(1, tools.PATIENCE)
        for call in (queue.wait_external_semaphore, queue.signal_external_semaphore, release_external_semaphore):
            with pytest.raises(offload.StateError, match="released"):
                call(imported)
    assert is_signalled(event_fd) and os.eventfd_read(event_fd) == 1
    assert open_event_fds() <= before


def test_closing_takes_a_signal_that_is_there_or_coming_and_aborts_the_rest(tools, device, event_fd):
    imported, timeline = import_external_semaphore(device, event_fd, "event_fd"), Semaphore()
    with DeferredWorkQueue(device) as producer, DeferredWorkQueue(device) as queue:
        for value in (1, 2, 3):
            queue.wait_external_semaphore(imported)
            queue.enqueue([], signal=[(timeline, value)])
        producer.enqueue([tools.increment(tools.counter(device), tools.A_WHILE)])
        producer.signal_external_semaphore(imported)
        os.eventfd_write(event_fd, 1)
    assert timeline.value == 2 and isinstance(timeline.failure, offload.AbortedError)
    os.eventfd_write(event_fd, 1)
    assert is_signalled(event_fd)


def test_another_process_plays_ping_pong_with_a_queue(tools, device, queue, event_fd):
    back, counter, done = os.eventfd(0), tools.counter(device), Semaphore()
    ping, pong = (import_external_semaphore(device, descriptor, "event_fd") for descriptor in (event_fd, back))
    for _ in range(20):
        queue.wait_external_semaphore(ping)
        queue.enqueue([tools.increment(counter)])
        queue.signal_external_semaphore(pong)
    queue.enqueue([], signal=[(done, 1)])
    peer = f"import os\nfor _ in range(20): os.eventfd_write({event_fd}, 1); assert os.eventfd_read({back}) == 1"
    subprocess.run([sys.executable, "-c", peer], pass_fds=[event_fd, back], check=True, timeout=tools.PATIENCE)
    os.close(back)
    done.wait(1, tools.PATIENCE)
    assert tools.read(counter) == 20


def test_bad_use(device, other, queue, event_fd, tmp_path):
    imported = import_external_semaphore(other, event_fd, "event_fd")
    for call in (queue.wait_external_semaphore, queue.signal_external_semaphore):
        with pytest.raises(offload.ArgumentError if other is device else offload.WrongDeviceError):
            call(imported, value=1)
    with (tmp_path / "plain").open("w") as file:
        for descriptor, kind in [
            (event_fd, "fence"),
            (-1, "event_fd"),
            (2**20, "event_fd"),
            (file.fileno(), "event_fd"),
        ]:
            with pytest.raises(offload.ArgumentError):
                import_external_semaphore(device, descriptor, kind)
        with pytest.raises(offload.ArgumentError if device.backend == "cuda" else offload.UnsupportedError):
            import_external_semaphore(device, file.fileno(), "timeline_fd")


def test_a_python_built_without_preadv2(tools, host, event_fd, monkeypatch):
    monkeypatch.delattr(os, "RWF_NOWAIT", raising=False)
    done = Semaphore()
    with DeferredWorkQueue(host) as queue:
        queue.wait_external_semaphore(import_external_semaphore(host, event_fd, "event_fd"))
        queue.enqueue([], signal=[(done, 1)])
        os.eventfd_write(event_fd, 1)
        done.wait(1, tools.PATIENCE)
    assert not is_signalled(event_fd)

"""Failure, cleanup and closing; exit, Ctrl-C and fork."""

import gc
import itertools
import threading
import time
import tracemalloc

import pytest

import offload
from offload import DeferredWorkQueue, Semaphore


@pytest.mark.parametrize("before", [True, False])
def test_a_failed_wait_fails_its_dependents_and_nothing_else(tools, device, before):
    skipped, counted, error, cleaned = tools.counter(device), tools.counter(device), KeyError("broken"), []
    source, direct, indirect, unrelated = (Semaphore() for _ in range(4))
    with DeferredWorkQueue(device) as queue:
        if before:
            source.fail(error)
        queue.enqueue([tools.increment(skipped)], [(direct, 1), (Semaphore(), 1)], [(indirect, 1)])
        queue.enqueue([tools.increment(skipped)], [(source, 1)], [(direct, 1)], cleanup=lambda: cleaned.append(1))
        source.fail(error)
        queue.enqueue([tools.increment(counted)], signal=[(unrelated, 1)])
        with pytest.raises(KeyError) as caught:
            indirect.wait(1, tools.PATIENCE)
        unrelated.wait(1, tools.PATIENCE)
    assert caught.value is error is direct.failure
    assert (tools.read(skipped), tools.read(counted), cleaned) == (0, 1, [1])


def test_a_failure_reaches_work_that_counted_on_a_running_producer(tools, device, queue):
    made, follower, held = Semaphore(), Semaphore(), Semaphore()
    queue.enqueue([tools.increment(tools.counter(device), 20 * tools.A_WHILE)], signal=[(made, 1)])
    queue.enqueue([], [(made, 1)], [(follower, 1)])
    queue.enqueue([], [(made, 1), (Semaphore(), 1)], [(held, 1)])
    made.fail(KeyError("broken"))
    for timeline in (held, follower):
        with pytest.raises(KeyError):
            timeline.wait(1, tools.PATIENCE)


def test_a_failure_runs_down_a_long_chain(tools, queue):
    links = [Semaphore() for _ in range(5000)]
    for before, after in itertools.pairwise(links):
        queue.enqueue([], [(before, 1)], [(after, 1)])
    links[0].fail(KeyError("broken"))
    assert links[-1].failure is links[0].failure


def test_a_host_kernels_error_fails_its_work_only(tools, host, caplog):
    counter, failing, dependent, unrelated = tools.counter(host), Semaphore(), Semaphore(), Semaphore()
    broken = tools.commands("dispatch", lambda global_size: 1 / 0, 1, [])
    with DeferredWorkQueue(host) as queue:
        queue.enqueue([broken, tools.increment(counter)], signal=[(failing, 1)])
        queue.enqueue([tools.increment(counter)], [(failing, 1)], [(dependent, 1)])
        queue.enqueue([broken])
        queue.enqueue([tools.increment(counter)], signal=[(unrelated, 1)])
    assert isinstance(dependent.failure, ZeroDivisionError)
    assert (unrelated.value, tools.read(counter)) == (1, 1)
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_a_queued_signal_must_rise(tools, queue):
    timeline, go = Semaphore(2), Semaphore()
    with pytest.raises(ValueError, match="only rises"):
        queue.enqueue([], signal=[(timeline, 2)])
    queue.enqueue([], [(go, 1)], [(timeline, 3)])
    timeline.signal(5)
    go.signal(1)
    with pytest.raises(ValueError, match="only rises"):
        timeline.wait(6, tools.PATIENCE)


def test_closing_drains_what_can_run_and_aborts_the_rest(tools, device):
    counter, chain, never, after, cycle = tools.counter(device), *(Semaphore() for _ in range(4))
    step, cleaned = tools.increment(counter), []
    with DeferredWorkQueue(device) as queue:
        queue.enqueue([step], [(chain, 1)], [(chain, 2)], cleanup=lambda: cleaned.append("ran"))
        queue.enqueue([step], [(never, 1)], [(after, 1)], cleanup=lambda: cleaned.append("aborted"))
        queue.enqueue([step], [(cycle, 1)], [(cycle, 2)])
        queue.enqueue([step], [(cycle, 2)], [(cycle, 1)])
        queue.enqueue([tools.increment(counter, tools.A_WHILE)], signal=[(chain, 1)])
    assert (chain.value, tools.read(counter), cleaned) == (2, 2, ["ran", "aborted"])
    assert isinstance(after.failure, offload.AbortedError) and isinstance(cycle.failure, offload.AbortedError)
    never.signal(1)
    queue.close()
    assert tools.read(counter) == 2
    with pytest.raises(offload.StateError, match="closed"):
        queue.enqueue([step])


def test_closing_waits_for_what_another_queue_will_signal(tools, device, host):
    counter, timeline = tools.counter(device), Semaphore()
    with DeferredWorkQueue(host) as producer, DeferredWorkQueue(device) as consumer:
        producer.enqueue([], [(timeline, 1)], [(timeline, 2)])
        consumer.enqueue([tools.increment(counter)], [(timeline, 2)], [(timeline, 3)])
        producer.enqueue([tools.increment(tools.counter(host), tools.A_WHILE)], signal=[(timeline, 1)])
    assert (timeline.value, tools.read(counter)) == (3, 1)


def test_a_cleanup_may_fail_signal_enqueue_and_close(tools, device, caplog):
    timeline, closed = Semaphore(), threading.Event()
    queue = DeferredWorkQueue(device)
    queue.enqueue([], cleanup=lambda: 1 / 0)
    queue.enqueue([], cleanup=lambda: timeline.signal(1))
    last = {"signal": [(timeline, 2)], "cleanup": lambda: (queue.close(), closed.set())}
    queue.enqueue([], [(timeline, 1)], cleanup=lambda: queue.enqueue([], **last))
    assert closed.wait(tools.PATIENCE) and timeline.value == 2
    assert "ZeroDivisionError" in caplog.text


def test_a_dropped_queue_finishes_its_work_and_ends_its_thread(tools, device):
    before, timeline = set(threading.enumerate()), Semaphore()
    queue = DeferredWorkQueue(device)
    (thread,) = (each for each in set(threading.enumerate()) - before if each.name == "offload queue")
    queue.enqueue([], [(timeline, 1)], [(timeline, 2)])
    del queue
    timeline.signal(1)
    timeline.wait(2, tools.PATIENCE)
    thread.join(tools.PATIENCE)
    assert not thread.is_alive()


def test_finished_work_and_timeouts_leave_nothing_behind(tools, device, queue):
    step, timeline, never = tools.increment(tools.counter(device)), Semaphore(), Semaphore()

    def churn():
        for _ in range(500):
            failing, value = Semaphore(), timeline.value
            queue.enqueue([], [(never, 1), (failing, 1)])
            failing.fail(KeyError())
            queue.enqueue([step], [(timeline, value)], [(timeline, value + 1)])
            timeline.wait(value + 1, tools.PATIENCE)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert -churn() + churn() < 20_000
    finally:
        tracemalloc.stop()


def test_an_idle_queue_sleeps(tools, device):
    before, timeline = set(threading.enumerate()), Semaphore()
    with DeferredWorkQueue(device) as queue:
        (thread,) = (each for each in set(threading.enumerate()) - before if each.name == "offload queue")
        queue.enqueue([], signal=[(timeline, 1)])
        queue.enqueue([], [(timeline, 2)])
        clock, readings = time.pthread_getcpuclockid(thread.ident), [None]
        while len(readings) < 100 and (reading := time.clock_gettime_ns(clock)) != readings[-1]:
            readings.append(reading)
            time.sleep(0.05)
    assert len(readings) < 100


def test_exit_and_fork_with_work_outstanding(tools, device):
    result = tools.script(
        """
        import warnings; warnings.simplefilter("ignore")
        queue, never, pending = offload.DeferredWorkQueue(device), offload.Semaphore(), offload.Semaphore()
        buffer, commands = device.allocate(1 << 20), offload.CommandBuffer()
        commands.fill(buffer, 1)
        queue.enqueue([commands], [(never, 1)], [(pending, 1)], cleanup=lambda: print("cleaned"))
        queue.wait_external_semaphore(offload.import_external_semaphore(device, os.eventfd(0), "event_fd"))
        if not os.fork():
            for call in (lambda: pending.wait(1), lambda: queue.enqueue([]), lambda: device.allocate(1), queue.close):
                try:
                    call()
                except offload.OffloadError as error:
                    print(type(error).__name__)
            done = offload.Semaphore()
            offload.DeferredWorkQueue(offload.device("host")).enqueue([], signal=[(done, 1)])
            done.wait(1)
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        """,
        device,
    )
    lost = [] if device.backend == "host" else ["DeviceLostError"]
    assert (result.stderr, result.returncode) == ("", 0)
    assert result.stdout.split() == ["AbortedError", "StateError", *lost, "7", "cleaned"]


def test_ctrl_c_at_any_moment_leaves_a_queue_that_works_and_closes(tools, device):
    result = tools.script(
        """
        import faulthandler, itertools, signal
        faulthandler.dump_traceback_later(25, exit=True)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        commands, queue = offload.CommandBuffer(), offload.DeferredWorkQueue(device)
        commands.fill(device.allocate(64), 1)
        queue.enqueue([commands])

        def wait(timeline):
            queue.enqueue([commands], [(offload.Semaphore(), 1)], [(timeline, 1)])
            timeline.wait(1)

        def flood(timeline):
            for n in itertools.count(2, 2):
                queue.enqueue([commands], [(timeline, n - 1)], [(timeline, n)], cleanup=int)
                queue.enqueue([commands], [(timeline, n - 2)], [(timeline, n - 1)])
                if n % 8 == 0:
                    timeline.wait(n)

        for n, busy in enumerate([wait] + [flood] * 300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.0005 + n / 200_000)
                busy(offload.Semaphore())
            except KeyboardInterrupt:
                queue.enqueue([commands], signal=[(done := offload.Semaphore(), 1)])
                done.wait(1)
        queue.close()

        with offload.DeferredWorkQueue(device) as queue:
            print("usable", flush=True)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            wait(offload.Semaphore())
        """,
        device,
    )
    assert (result.stdout, result.stderr.splitlines()[-1]) == ("usable\n", "KeyboardInterrupt"), result.stderr
    assert result.stderr.count("Traceback") == 1


def test_exit_does_not_wait_for_a_host_kernel_that_never_ends(tools, host):
    source = """
        commands, queue = offload.CommandBuffer(), offload.DeferredWorkQueue(device)
        commands.dispatch(lambda global_size: threading.Event().wait(), 1, [])
        queue.enqueue([commands])
        queue.enqueue([], cleanup=lambda: print("cleaned"))
    """
    result = tools.script(source, host)
    assert (result.stdout, result.returncode) == ("cleaned\n", 0)
    assert "exiting with work unfinished on host (submissions: 1)" in result.stderr


def test_after_a_fatal_error_every_waiter_gets_it(tools, gpu):
    result = tools.script(
        """
        kernel = device.compile("__kernel void stray(__global int *x) { x[1L << 40] = 1; }")["stray"]
        commands, buffer = offload.CommandBuffer(), device.allocate(4)
        commands.dispatch(kernel, 1, [buffer])
        culprit, behind, held, errors = offload.Semaphore(), offload.Semaphore(), offload.Semaphore(), []
        with offload.DeferredWorkQueue(device) as first, offload.DeferredWorkQueue(device) as second:
            second.enqueue([], [(offload.Semaphore(), 1)], [(held, 1)], cleanup=lambda: print("cleaned"))
            first.enqueue([commands], signal=[(culprit, 1)])
            first.enqueue([commands], signal=[(behind, 1)])
            calls = [lambda each=each: each.wait(1, 20) for each in (held, behind, culprit)]
            for call in [*calls, lambda: device.allocate(4), lambda: device.retrieveData(bytearray(4), buffer)]:
                try:
                    call()
                except offload.DeviceLostError as error:
                    errors.append(error)
        print(len(errors), len(set(errors)))
        """,
        gpu,
    )
    assert (result.stdout.split(), result.returncode) == (["cleaned", "5", "1"], 0), result.stderr


def test_dropped_work_with_no_signal_is_logged_once_for_each_cause(tools, device, caplog):
    step, failing = tools.increment(tools.counter(device)), Semaphore()
    with DeferredWorkQueue(device) as queue:
        queue.enqueue([step], [(failing, 1)])
        queue.enqueue([step], [(Semaphore(), 1)], [(Semaphore(), 1)])
        for _ in range(3):
            queue.enqueue([step], [(Semaphore(), 1)])
        failing.fail(KeyError("broken"))
    assert [record.exc_info[0] for record in caplog.records] == [KeyError, offload.AbortedError]
    assert f"3 queued submissions on {device.name}" in caplog.text


def test_exit_logs_work_that_it_drops(tools, device):
    source = """
        commands = offload.CommandBuffer()
        commands.fill(device.allocate(8), 1)
        offload.DeferredWorkQueue(device).enqueue([commands], [(offload.Semaphore(), 1)])
    """
    assert "AbortedError" in tools.script(source, device).stderr


@pytest.mark.parametrize("call", ["signal", "fail"])
def test_an_interrupt_at_any_point_of_a_signal_or_a_failure_loses_no_work(tools, device, call):
    """A profiler raises at the scheduler's first call, then at its second, and so on."""
    source = f"""
        import itertools
        commands, queue = offload.CommandBuffer(), offload.DeferredWorkQueue(device)
        commands.fill(device.allocate(8), 1)

        def interrupt(frame, event, arg):
            # Python handles a signal when a function starts, when a built-in one returns, and when a loop turns.
            if event in ("call", "c_return") and "_scheduler" in frame.f_code.co_filename and next(steps) == place:
                sys.setprofile(None)
                raise KeyboardInterrupt

        for place in itertools.count():
            go, middle, *ends = (offload.Semaphore() for _ in range(5))
            cleaned, steps = threading.Semaphore(0), itertools.count()
            queue.enqueue([commands], [(go, 1), (middle, 1)], [(ends[0], 1)], cleanup=cleaned.release)
            queue.enqueue([commands], [(go, 1)], [(middle, 1), (ends[1], 1)], cleanup=cleaned.release)
            queue.enqueue([commands], [(go, 1)], [(ends[2], 1)], cleanup=cleaned.release)
            call = lambda: go.{call}({"1" if call == "signal" else "KeyError()"})
            try:
                sys.setprofile(interrupt)
                call()
                sys.setprofile(None)
                break
            except KeyboardInterrupt:
                if not go.value and go.failure is None:
                    call()
            for end in ends:
                try:
                    end.wait(1, 5)
                except (KeyError, offload.AbortedError):
                    pass
                assert cleaned.acquire(timeout=5)
            assert not cleaned.acquire(blocking=False)
        queue.close()
        print(place > 15)
    """
    result = tools.script(source, device)
    assert (result.stdout, result.stderr) == ("True\n", "")


def test_finalizers_may_close_enqueue_and_signal_at_any_moment(tools, device):
    source = """
        import faulthandler, gc
        faulthandler.dump_traceback_later(25, exit=True)
        commands, done, endings = offload.CommandBuffer(), offload.Semaphore(), []
        commands.fill(device.allocate(8), 1)

        def produce(cycle, ended):
            last = offload.CommandBuffer()
            last.fill(device.allocate(8), 1)
            with offload.DeferredWorkQueue(device) as own:
                try:
                    yield
                finally:
                    own.enqueue([last], [(ended, 1)], [(ended, 2)])
                    ended.signal(1)

        with offload.DeferredWorkQueue(device) as queue:
            for step in range(1, 300):
                gc.set_threshold(20 + step % 50)
                endings.append(offload.Semaphore())
                cycle = []
                cycle.append(produce(cycle, endings[-1]))
                next(cycle[0])
                del cycle
                queue.enqueue([commands], signal=[(done, step)])
                done.wait(step)
        gc.collect()
        offload.wait_all([(each, 2) for each in endings])
        print("ended")
    """
    result = tools.script(source, device)
    assert (result.stdout, result.stderr) == ("ended\n", "")

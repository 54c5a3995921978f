"""What a queue costs when idle, over a million submissions and with a backlog, and what a large transfer stages.

Takes a device's name. Needs Linux. Exits with 1 if a target is missed.
"""

import gc
import os
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from offload_timing import MIB, Table

import offload


def resident_mib(field: str = "VmRSS") -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def idle(table: Table, device: offload.Device) -> None:
    def cpu_time() -> float:
        time.sleep(0.1)
        started = time.process_time()
        time.sleep(1)
        return 1000 * (time.process_time() - started)

    without = cpu_time()
    with offload.DeferredWorkQueue(device) as queue:
        queue.enqueue([])
        queue.enqueue([], wait=[(offload.Semaphore(), 1)])
        used = cpu_time()
    table.row("CPU time in an idle second", f"{used:.2f} ms, {without:.2f} with no queue", used - without, " ms", 1)


def million(table: Table, device: offload.Device, commands: offload.CommandBuffer) -> None:
    timeline, sizes = offload.Semaphore(), []
    with offload.DeferredWorkQueue(device) as queue:
        for value in range(1, 1_000_001):
            queue.enqueue([commands], wait=[(timeline, value - 1)], signal=[(timeline, value)])
            if value % 1000 == 0:
                timeline.wait(value)
            if value in (100_000, 1_000_000):
                sizes.append(resident_mib())
    measured = f"{sizes[0]:.1f} MiB after 100,000, {sizes[1]:.1f} after all"
    table.row("Memory over a million submissions", measured, sizes[1] - sizes[0], " MiB more", 2)


def drain_seconds(device: offload.Device, commands: offload.CommandBuffer, length: int) -> float:
    timeline = offload.Semaphore()
    with offload.DeferredWorkQueue(device) as queue:
        for value in range(length, 0, -1):
            queue.enqueue([commands], wait=[(timeline, value)], signal=[(timeline, value + 1)])
        gc.collect()
        started = time.perf_counter()
        timeline.signal(1)
        timeline.wait(length + 1)
        return time.perf_counter() - started


def backlog(table: Table, device: offload.Device, commands: offload.CommandBuffer) -> None:
    rounds = [[drain_seconds(device, commands, length) for length in (10_000, 100_000)] for _ in range(3)]
    short, long = map(statistics.median, zip(*rounds, strict=True))
    measured = f"{1000 * long:.0f} ms, and {1000 * short:.0f} ms for 10,000"
    table.row("Draining 100,000 waiting submissions", measured, long / short, "x", 12)


def staging(table: Table, device: offload.Device) -> None:
    array = np.ones((1 << 15, 1 << 15), np.uint8)
    with device.allocate(array.nbytes) as buffer, offload.DeferredWorkQueue(device) as queue:
        commands = offload.CommandBuffer()
        commands.fill(buffer, 1)
        queue.enqueue([commands])
        queue.close()
        before = resident_mib()
        device.submitData(buffer, array)
        device.receive_noncontiguous_pointer_data(array[:, 8:], buffer.view(np.uint8, array.shape)[:, :-8])
        growth = resident_mib("VmHWM") - before
    table.row("Staging", f"the peak's growth in two transfers of {array.nbytes // MIB} MiB", growth, " MiB", 256)


def main() -> int:
    device = offload.device(*sys.argv[1:])
    table = Table(f"{device.name}: {device.description}, {os.cpu_count()} cores")
    commands = offload.CommandBuffer()
    commands.fill(device.allocate(64), 1)
    staging(table, device)
    idle(table, device)
    million(table, device, commands)
    backlog(table, device, commands)
    return table.missed


if __name__ == "__main__":
    sys.exit(main())

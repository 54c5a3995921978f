"""Solves the heat equation on a plate that is split between two devices, and checks the result against NumPy.

Each step first computes the one row that the other half needs. While that row travels, both devices compute the rest.

    python examples/heat.py [DEVICE DEVICE] [--size 512] [--steps 200]
"""

import argparse
import sys
import time

import numpy as np
from numpy.typing import NDArray

import offload

Plate = NDArray[np.float32]
RATE = 0.2

# Both kernels update `global_size` cells, from column 1 of row `first` on.
OPENCL_C = """
__kernel void diffuse(__global float *next, __global const float *now, int width, int first, float rate) {
    size_t i = (first + get_global_id(1)) * width + 1 + get_global_id(0);
    next[i] = now[i] + rate * (now[i - width] + now[i + width] + now[i - 1] + now[i + 1] - 4 * now[i]);
}
"""


def diffuse(global_size: tuple[int, int], next_: Plate, now: Plate, width: int, first: int, rate: float) -> None:
    around = now[first - 1 : first + global_size[1] + 1]
    centre = around[1:-1, 1:-1]
    neighbours = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
    next_[first : first + global_size[1], 1:-1] = centre + rate * (neighbours - 4 * centre)


class Half:
    """Rows of the plate on one device. Its first row is the plate's fixed border, and its last is the other half's."""

    def __init__(self, device: offload.Device, rows: Plate) -> None:
        self.device, self.queue = device, offload.DeferredWorkQueue(device)
        self.grids = [device.allocate(rows.nbytes).view(np.float32, rows.shape) for _ in range(2)]
        for grid in self.grids:
            device.submitData(grid, rows)
        kernel = device.compile(diffuse if device.backend == "host" else OPENCL_C)["diffuse"]
        height, width = rows.shape
        # Recorded once: the binding table says which grid is the old one in each step.
        self.edge, self.interior = offload.CommandBuffer(), offload.CommandBuffer()
        next_, now = offload.Slot(0), offload.Slot(1)
        self.edge.dispatch(kernel, (width - 2, 1), [next_, now, width, height - 2, RATE])
        self.interior.dispatch(kernel, (width - 2, height - 3), [next_, now, width, 1, RATE])
        self.edge_done, self.interior_done, self.halo_arrived = (offload.Semaphore() for _ in range(3))

    def enqueue_step(self, step: int) -> None:
        tables = [[self.grids[step % 2], self.grids[1 - step % 2]]]
        before = [(self.halo_arrived, step - 1), (self.interior_done, step - 1)]
        self.queue.enqueue([self.edge], before, [(self.edge_done, step)], tables)
        self.queue.enqueue([self.interior], [(self.edge_done, step)], [(self.interior_done, step)], tables)

    def send_edge(self, step: int, other: "Half", pending: offload.AsyncInfo) -> None:
        self.edge_done.wait(step)
        edge, halo = self.grids[step % 2][-2], other.grids[step % 2][-1]
        self.device.dataExchange(edge, other.device, halo, edge.nbytes, async_info=pending)


def solve(plate: Plate, steps: int, devices: list[offload.Device]) -> Plate:
    """The lower half is stored upside down, so that both halves run the same code."""
    middle, result, pending = len(plate) // 2, np.empty_like(plate), offload.AsyncInfo()
    upper, lower = Half(devices[0], plate[: middle + 1]), Half(devices[1], plate[: middle - 2 : -1])
    with upper.queue, lower.queue:
        for step in range(1, steps + 1):
            upper.enqueue_step(step)
            lower.enqueue_step(step)
            upper.send_edge(step, lower, pending)
            lower.send_edge(step, upper, pending)
            pending.synchronize()
            upper.halo_arrived.signal(step)
            lower.halo_arrived.signal(step)
        offload.wait_all([(upper.interior_done, steps), (lower.interior_done, steps)])
    for half, rows in ((upper, result[:middle]), (lower, result[: middle - 1 : -1])):
        half.device.receive_noncontiguous_pointer_data(rows, half.grids[steps % 2][:-1])
    return result


def solve_with_numpy(plate: Plate, steps: int) -> NDArray[np.float64]:
    now = plate.astype(np.float64)
    for _ in range(steps):
        now[1:-1, 1:-1] += RATE * (np.diff(now, 2, axis=0)[:, 1:-1] + np.diff(now, 2, axis=1)[1:-1])
    return now


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("devices", nargs="*", help="two devices; by default the best two, or the host twice")
    parser.add_argument("--size", type=int, default=512, help="cells along each side, at least 4")
    parser.add_argument("--steps", type=int, default=200)
    options = parser.parse_args()
    if len(options.devices) not in (0, 2) or options.size < 4 or options.steps < 0:
        parser.error("give two devices or none, a size of at least 4, and steps that are not negative")
    try:
        devices = [offload.device(name) for name in options.devices] or (offload.devices() * 2)[:2]
    except offload.OffloadError as error:
        parser.error(str(error))
    plate = np.random.default_rng(0).random((options.size, options.size), np.float32)
    started = time.perf_counter()
    result = solve(plate, options.steps, devices)
    print(f"{options.steps} steps on {devices[0].name} and {devices[1].name} in {time.perf_counter() - started:.2f} s")
    difference = np.abs(result - solve_with_numpy(plate, options.steps)).max()
    print(f"largest difference from NumPy: {difference:.1e}")
    return 0 if difference < 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main())

"""What the runtime's benchmarks share: contenders take turns, and the median counts."""

import statistics
import time
from collections.abc import Callable, Mapping

MIB = 1 << 20


def race(contenders: Mapping[str, Callable[[], object]], rounds: int = 9, rest: float = 0) -> dict[str, float]:
    """Each contender's median seconds, after two rounds of warming up.

    A `rest` before each turn lets the threads of the one before, which may spin for a while, go to sleep.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 2):
        for name, run in contenders.items():
            time.sleep(rest)
            started = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(each[2:]) for name, each in times.items()}


def microseconds(times: Mapping[str, float], count: int) -> str:
    return ", ".join(f"{name} {1e6 * seconds / count:.2f}" for name, seconds in times.items()) + " µs"


def rates(times: Mapping[str, float], size: int) -> str:
    return ", ".join(f"{name} {size / seconds / 1e9:.1f}" for name, seconds in times.items()) + " GB/s"


class Table:
    """Prints a Markdown table row by row, and remembers whether every target was reached."""

    def __init__(self, hardware: str) -> None:
        self.missed = False
        print(f"{hardware}\n\n| Work | Measured | Result | Target |\n|---|---|---|---|", flush=True)

    def row(self, work: str, measured: str, result: float, unit: str, at_most: float | None = None) -> None:
        target = f"at most {at_most}" if at_most else "none"
        if round(result, 2) > (at_most or float("inf")):
            self.missed, target = True, f"{target}: MISSED"
        print(f"| {work} | {measured} | {result:.2f}{unit} | {target} |", flush=True)

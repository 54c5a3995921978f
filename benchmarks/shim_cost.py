"""What the shims cost, beside other ways to deprecate a name, as ratios within one run.

usage: python benchmarks/shim_cost.py      (after: pip install Deprecated debtcollector typing_extensions)

Exits 1 if a target is missed. Warnings are ignored, as they are by default outside `__main__`.
"""

from __future__ import annotations

import importlib
import math
import platform
import subprocess
import sys
import tempfile
import time
import timeit
import venv
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import deprecated
import deprecated.params
from debtcollector import moves, renames

import erstwhile
from erstwhile._compiling import compiled_text
from erstwhile._entry import COMPILED_NAME

if sys.version_info >= (3, 13):
    from warnings import deprecated as pep_702
else:
    from typing_extensions import deprecated as pep_702

ROUNDS, CALLS, PROCESSES = 60, 5_000, 25
UNIT = """
def area{n}(width, height=1): return width
def render{n}(shape{n}, color=None): return shape{n}
class Canvas{n}:
    def line(self, start): return start
"""
ENTRIES = """
[[name]]
old = "{package}.calc_area{n}"
new = "{package}.area{n}"
since = "2.0"

[[name]]
old = "{package}.Board{n}"
new = "{package}.Canvas{n}"
since = "2.0"

[[member]]
of = "{package}.Canvas{n}"
old = "draw_line"
new = "line"
since = "2.0"

[[parameter]]
of = "{package}.render{n}"
old = "colour"
new = "color"
since = "2.0"
"""
INSTALL_TARGETS = {"large": ("import and 100 entries", 2), "compiled": ("the same, with the manifest compiled", 0.5)}
TIMED = "import time, {package}; start = time.process_time(); {work}; print(time.process_time() - start)"


class Row(NamedTuple):
    title: str
    baseline: str
    ours: str
    target: float
    peers: dict[str, str]


WARN = "warn('calc_area was renamed to area', DeprecationWarning, 2); "
ROWS = [
    Row(
        "new keyword / plain call",
        "plain_render(1, color=2)",
        "render(1, color=2)",
        2.5,
        {"Deprecated": "deprecated_keyword(1, color=2)", "debtcollector": "debt_keyword(1, color=2)"},
    ),
    # Python looks up attributes more slowly in any module that has old names. No target is set for that.
    Row("the same, looked up in its module", "plain.render0(1, color=2)", "shimmed.render0(1, color=2)", math.inf, {}),
    Row("new function, looked up in its module", "plain.area0(1)", "shimmed.area0(1)", math.inf, {}),
    Row(
        "old function / warn and call",
        WARN + "plain.area0(1)",
        "shimmed.calc_area0(1)",
        2,
        {name: f"peers.{name.lower()}_function(1)" for name in ("PEP_702", "Deprecated", "debtcollector")},
    ),
    Row(
        "old method / warn and call",
        WARN + "plain_canvas.line(1)",
        "canvas.draw_line(1)",
        2,
        {name: f"peer_canvas.{name.lower()}(1)" for name in ("PEP_702", "Deprecated", "debtcollector")},
    ),
    Row(
        "old keyword / warn and call",
        WARN + "plain.render0(1, color=2)",
        "shimmed.render0(1, colour=2)",
        2,
        {"Deprecated": "peers.deprecated_keyword(1, colour=2)", "debtcollector": "peers.debt_keyword(1, colour=2)"},
    ),
]


def write_library(folder: Path, package: str, units: int) -> None:
    """Each unit has four entries, one of them a keyword of a function whose signature is like no other's."""
    (folder / package).mkdir()
    (folder / package / "__init__.py").write_text("".join(UNIT.format(n=n) for n in range(units)))
    entries = "".join(ENTRIES.format(package=package, n=n) for n in range(units))
    (folder / package / "renames.toml").write_text(f'format = 1\npackage = "{package}"\n{entries}')


def make_peers(plain: Any) -> dict[str, object]:
    def render(shape: object, color: object = None, colour: object = None) -> object:
        return shape

    def fresh(function: FunctionType) -> Callable[..., Any]:  # PEP 702's decorator marks the function that it is given.
        return FunctionType(function.__code__, function.__globals__, None, function.__defaults__)

    peers = type(sys)("peers")
    vars(peers).update(
        pep_702_function=pep_702("use area")(fresh(plain.area0)),
        deprecated_function=deprecated.deprecated(reason="use area")(fresh(plain.area0)),
        debtcollector_function=moves.moved_function(plain.area0, "calc_area", "peers"),
        deprecated_keyword=deprecated.params.deprecated_params("colour")(render),
        debt_keyword=renames.renamed_kwarg("colour", "color", replace=True)(plain.render0),
    )
    line = plain.Canvas0.line
    methods = {
        "pep_702": pep_702("use line")(fresh(line)),
        "deprecated": deprecated.deprecated(reason="use line")(fresh(line)),
        "debtcollector": moves.moved_method("line")(fresh(line)),
    }
    return {**vars(peers), "peers": peers, "peer_canvas": type("Canvas", (), methods)()}


def best_times(statements: list[str], names: dict[str, object]) -> list[float]:
    """Interleaved, so that a busy machine slows them all alike."""
    timers = [timeit.Timer(statement, timer=time.process_time, globals=names) for statement in statements]
    rounds = [[timer.timeit(CALLS) / CALLS for timer in timers] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure_calls(folder: Path) -> bool:
    sys.path.insert(0, str(folder))
    plain, shimmed = importlib.import_module("plain"), importlib.import_module("shimmed")

    def new_names() -> list[object]:
        return [shimmed.area0, shimmed.area0.__code__, shimmed.Canvas0, shimmed.Canvas0.line.__code__]

    before = new_names()
    erstwhile.install("shimmed")
    met = all(old is new for old, new in zip(before, new_names(), strict=True))
    print(f"new names are the plain objects: {'yes' if met else 'NO'}")
    names = {"plain": plain, "shimmed": shimmed, "warn": warnings.warn, **make_peers(plain)}
    names |= {"canvas": shimmed.Canvas0(), "plain_canvas": plain.Canvas0()}
    names |= {"render": shimmed.render0, "plain_render": plain.render0}
    for row in ROWS:
        baseline, ours, *others = best_times([row.baseline, row.ours, *row.peers.values()], names)
        notes = [f"; target {row.target}x"] if row.peers else []
        notes += [f"; {name} {cost / baseline:.1f}x" for name, cost in zip(row.peers, others, strict=True)]
        print(f"{row.title}: {ours / baseline:.2f}x of {baseline * 1e9:.0f} ns{''.join(notes)}")
        met &= ours <= row.target * baseline
    return met


def measure_install(folder: Path) -> bool:
    """In a bare environment, where no `.pth` file has imported anything for either side."""
    venv.create(folder / "bare", symlinks=sys.platform != "win32")
    python = folder / "bare" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    variables = {"PYTHONPATH": str(Path(erstwhile.__file__).parents[1]), "PYTHONPYCACHEPREFIX": str(folder / "cache")}
    source = (folder / "compiled" / "renames.toml").read_bytes()
    (folder / "compiled" / f"{COMPILED_NAME}.py").write_text(compiled_text(source))
    works = [
        ("large", "import tomllib; tomllib.load(open('large/renames.toml', 'rb'))"),
        *((package, f"import erstwhile; erstwhile.install('{package}')") for package in INSTALL_TARGETS),
    ]

    def seconds(package: str, work: str) -> float:
        command = [str(python), "-c", TIMED.format(package=package, work=work)]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
        if done.stderr:
            sys.exit(done.stderr.decode())
        return float(done.stdout)

    baseline, *costs = map(min, zip(*([seconds(*work) for work in works] for _ in range(PROCESSES)), strict=True))
    met = True
    for (title, target), ours in zip(INSTALL_TARGETS.values(), costs, strict=True):
        print(f"{title} / tomllib: {ours / baseline:.2f}x of {baseline * 1e3:.1f} ms; target {target}x")
        met &= ours <= target * baseline
    return met


def main() -> int:
    print(f"Python {platform.python_version()} on {platform.machine()}")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        for package, units in (("plain", 1), ("shimmed", 1), ("large", 25), ("compiled", 25)):
            write_library(Path(scratch), package, units)
        return int(not all([measure_calls(Path(scratch)), measure_install(Path(scratch))]))


if __name__ == "__main__":
    sys.exit(main())

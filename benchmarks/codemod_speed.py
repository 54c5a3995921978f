#!/usr/bin/env python3
"""CPU time and memory of `erstwhile migrate` beside its peers, on SciPy 1.7.1 and pandas 1.1.5 (795,000 lines).

Needs Linux, and beside Erstwhile: pip install ruff ast-grep-cli pyupgrade psutil matplotlib
Every run gets a fresh copy of the tree, child processes count, and each time is divided by ruff's in the same round.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from erstwhile._manifest import PACKS, load

BIN = Path(sys.executable).parent
RELEASES = ["scipy==1.7.1", "pandas==1.1.5"]
WHEELS = ["--only-binary", ":all:", "--python-version", "3.8", "--platform", "manylinux1_x86_64"]
MIGRATE = [BIN / "erstwhile", "migrate", "--python", sys.executable, "."]
RUFF, NUMPY_PACK = "ruff, NPY201 and NPY001", "Erstwhile, numpy pack"
SAMPLED = 40  # LibCST's rename would take a quarter of an hour, so it gets every 40th file
# Everyday words, so that the screen has work to do.
LIBRARY = """
format = 1
package = "shapes"
name = [
    { old = "shapes.calc_area", new = "shapes.area", since = "2.0" },
    { old = "shapes.dump", new = "shapes.save", since = "2.0" },
    { old = "shapes.largest", new = "shapes.max", since = "2.0" },
]
module = [
    { old = "shapes.util", new = "shapes.helpers", since = "2.0" },
    { old = "shapes.files", new = "shapes.readers", since = "2.0" },
]
member = [{ of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" }]
parameter = [{ of = "shapes.render", old = "colour", new = "color", since = "2.0" }]
"""


@dataclass(frozen=True)
class Run:
    cpu: float
    wall: float
    megabytes: float
    ty_megabytes: float
    changed: int


def download(tree: Path) -> None:
    with tempfile.TemporaryDirectory() as wheels:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", wheels]
        subprocess.run([*pip, *WHEELS, *RELEASES], check=True, capture_output=True)
        for wheel in Path(wheels).iterdir():
            shutil.unpack_archive(wheel, tree, "zip")
    for path in list(tree.rglob("*")):
        if path.is_file() and path.suffix != ".py":
            path.unlink()
    (tree / "uses_shapes.py").write_text("import shapes\nshapes.calc_area(2, 3)\n")


def memory(process: psutil.Process) -> tuple[float, float]:
    """Ours and ty's, in MB. Pages that forked workers share count once."""
    sizes = {True: 0.0, False: 0.0}
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            sizes[each.name() == "ty"] += each.memory_full_info().pss / 1e6
    return sizes[False], sizes[True]


def measure(command: list, tree: Path, *, watch: bool = False) -> Run:
    """To `watch` memory takes a core of its own, so the times of such a run are not used for a ratio to ruff."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, Path(scratch) / "tree"))
        before, start, peaks = cpu(), time.perf_counter(), [(0.0, 0.0)]
        process = psutil.Popen(command, cwd=copy, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while watch and process.poll() is None:
            peaks.append(memory(process))
            time.sleep(0.1)
        process.wait()
        spent, wall = cpu() - before, time.perf_counter() - start
        changed = sum(p.read_bytes() != (copy / p.relative_to(tree)).read_bytes() for p in tree.rglob("*.py"))
    return Run(spent, wall, *map(max, zip(*peaks, strict=True)), changed)


def commands(tree: Path, scratch: Path) -> dict[str, list]:
    (scratch / "renames.toml").write_text(LIBRARY)
    # ast-grep matches spellings, so it gets the pack's plain renames as `np.old` to `np.new`.
    rules = [
        {"id": entry.old, "language": "python", "rule": {"pattern": old}, "fix": new}
        for entry in load(Path(PACKS, "numpy.toml")).entries
        if entry.kind == "name" and not entry.unsafe and not entry.reused
        for old, new in [(path.replace("numpy.", "np.").removeprefix("builtins.") for path in (entry.old, entry.new))]
    ]
    (scratch / "rules.yml").write_text("\n---\n".join(map(json.dumps, rules)))
    files = [path.relative_to(tree) for path in sorted(tree.rglob("*.py"))]
    return {
        RUFF: [BIN / "ruff", "check", "--isolated", "--no-cache", "--fix", "--select", "NPY201,NPY001", "."],
        "Erstwhile, one library": [*MIGRATE, "--manifest", scratch / "renames.toml", "--target", "shapes=2.0"],
        NUMPY_PACK: [*MIGRATE, "--pack", "numpy"],
        "Erstwhile, every pack": MIGRATE,
        "ast-grep, plain renames": [BIN / "ast-grep", "scan", "--rule", scratch / "rules.yml", "-U", "."],
        "pyupgrade, its own rules": [BIN / "pyupgrade", "--py311-plus", *files],
    }


def libcst_seconds(tree: Path, scratch: Path) -> float:
    """For one name, scaled up by lines from a sample."""
    files = sorted(tree.rglob("*.py"))
    sample = scratch / "sample"
    sample.mkdir()
    for number, path in enumerate(files[::SAMPLED]):
        shutil.copy(path, sample / f"file_{number}.py")
    rename = [
        "-x",
        "libcst.codemod.commands.rename.RenameCommand",
        "--old_name",
        "numpy.NaN",
        "--new_name",
        "numpy.nan",
    ]
    run = measure([sys.executable, "-m", "libcst.tool", "codemod", *rename, "--no-format", "--jobs", "1", "."], sample)
    return run.cpu * lines(files) / lines(files[::SAMPLED])


def lines(files: list[Path]) -> int:
    return sum(path.read_bytes().count(b"\n") for path in files)


def draw(ratios: dict[str, float], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "erstwhile"})
    names = sorted(ratios, key=ratios.get, reverse=True)
    figure, axes = pyplot.subplots(figsize=(7.5, 2.9), layout="constrained")
    colours = ["#1f6feb" if name.startswith("Erstwhile") else "#9aa4af" for name in names]
    bars = axes.barh(names, [ratios[name] for name in names], color=colours, log=True)
    axes.bar_label(bars, [f"{ratios[name]:.{int(ratios[name] < 20)}f}x" for name in names], padding=3)
    axes.set(
        xlabel="CPU time on 795,000 lines, as a multiple of ruff's (log scale)", xlim=(0.5, 3 * max(ratios.values()))
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def compare(tree: Path, scratch: Path, rounds: int) -> dict[str, float]:
    todo = commands(tree, scratch)
    # The slow peers are far enough behind for one round.
    results = [
        {
            name: measure(command, tree)
            for name, command in todo.items()
            if not number or name.startswith(("ruff", "Erst"))
        }
        for number in range(rounds)
    ]
    ratios = {name: statistics.median(r[name].cpu / r[RUFF].cpu for r in results if name in r) for name in todo}
    print("| Tool | CPU, s | Times ruff | Wall, s | Peak MB | ty's MB | Files changed |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, ratio in ratios.items():
        runs = [each[name] for each in results if name in each]
        run = sorted(runs, key=lambda run: run.cpu)[len(runs) // 2]
        watched = measure(todo[name], tree, watch=True) if name.startswith(("ruff", "Erst")) else None
        sizes = f"{watched.megabytes:.0f} | {watched.ty_megabytes:.0f}" if watched else " | "
        print(f"| {name} | {run.cpu:.1f} | {ratio:.1f} | {run.wall:.1f} | {sizes} | {run.changed} |", flush=True)
    seconds = libcst_seconds(tree, scratch)
    ratio = ratios["LibCST's rename, one name"] = seconds / statistics.median(each[RUFF].cpu for each in results)
    print(f"| LibCST's rename, one name | {seconds:.0f} | {ratio:.0f} | | | | |")
    return ratios


def scale(tree: Path, scratch: Path) -> None:
    large = scratch / "large"
    for number in range(10):
        shutil.copytree(tree, large / f"copy_{number}")
    # The short run is the noisy one, so it is repeated on both sides of the long one.
    runs = [measure([*MIGRATE, "--pack", "numpy"], each, watch=True) for each in (tree, large, tree, tree)]
    tenfold = runs.pop(1)
    once = sorted(runs, key=lambda run: run.cpu)[1]
    print(
        f"Ten times the tree: {tenfold.cpu / once.cpu:.1f}x the CPU time, {tenfold.megabytes / once.megabytes:.1f}x "
        f"the memory ({tenfold.megabytes:.0f} MB, and {tenfold.ty_megabytes:.0f} MB in ty)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="0 leaves out the comparison")
    parser.add_argument("--scale", action="store_true", help="also measure ten copies of the tree")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        scratch, tree = Path(folder), Path(folder, "tree")
        download(tree)
        if options.rounds and (ratios := compare(tree, scratch, options.rounds)) and options.chart:
            draw(ratios, options.chart)
        if options.scale:
            scale(tree, scratch)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""CPU time of `erstwhile check` on a million lines of published C and C++, beside `grep -rFw` for the same names.

Needs Linux, GNU grep, and setuptools, wheel, Cython and NumPy, with which pip reads the sdists. libclang is hidden from
the command, so this is the time without the extra `cpp`. Child processes count. Exits with 1 past ten times grep's.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from erstwhile._manifest import SYMBOL_PACKS, load_symbols

RELEASES = ["grpcio==1.66.2", "fitsio==1.2.6", "pyzstd==0.15.10", "pillow==10.4.0"]
SUFFIXES = (".c", ".h", ".cc", ".cpp", ".hpp")
TARGETS = ["--target=python=3.13", "--target=numpy=2.3", "--target=cuda=13.0"]
CHECK = "import sys; sys.modules['clang'] = None; from erstwhile_codemods._cli.main import main; sys.exit(main())"
LIMIT = 10


def download(tree: Path) -> None:
    with tempfile.TemporaryDirectory() as sdists:
        names = ",".join(each.partition("==")[0] for each in RELEASES)
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-build-isolation"]
        subprocess.run([*pip, "--no-binary", names, "--dest", sdists, *RELEASES], check=True, capture_output=True)
        for sdist in Path(sdists).iterdir():
            shutil.unpack_archive(sdist, tree, filter="data")
    for path in list(tree.rglob("*")):
        if path.is_file() and path.suffix not in SUFFIXES:
            path.unlink()


def measure(command: list[str], tree: Path, locale: str = "C.UTF-8") -> tuple[float, int]:
    """CPU seconds, and the lines of output."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, cwd=tree, capture_output=True, env={**os.environ, "LC_ALL": locale})
    if done.returncode > 1:
        sys.exit(f"{command[0]} failed:\n{(done.stdout + done.stderr).decode(errors='replace')[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout.count(b"\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", type=Path, help="keep the sources here for the next run")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    names = [entry.old for pack in SYMBOL_PACKS for entry in load_symbols(pack).symbols]
    grep = ["grep", "-rFw", *(f"-e{name}" for name in names), "."]
    check = [sys.executable, "-c", CHECK, "check", "--output-format=concise", *TARGETS, "."]
    with tempfile.TemporaryDirectory() as scratch:
        tree = options.tree or Path(scratch, "tree")
        if not tree.exists():
            download(tree)
        sizes = [path.read_bytes().count(b"\n") for path in tree.rglob("*") if path.is_file()]
        print(f"{sum(sizes):,} lines in {len(sizes):,} files, {len(names)} names")
        # grep gets the locale in which it is quicker.
        rounds = [
            (measure(check, tree), min(measure(grep, tree), measure(grep, tree, "C"))) for _ in range(options.rounds)
        ]
    for name, runs in zip(("erstwhile check", "grep -rFw"), zip(*rounds, strict=True), strict=True):
        print(f"{name:16} {statistics.median(cpu for cpu, _ in runs):.2f} s of CPU, {runs[0][1]} lines of output")
    ratio = statistics.median(ours / theirs for (ours, _), (theirs, _) in rounds)
    print(f"{ratio:.1f} times grep's CPU time; the limit is {LIMIT}")
    return int(ratio > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

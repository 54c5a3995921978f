"""The heat solver, the half-precision product and the guide's examples."""

import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import offload

ROOT = Path(__file__).parents[2]


def test_the_heat_solver_agrees_with_numpy(device, other):
    heat = runpy.run_path(str(ROOT / "examples" / "heat.py"))
    plate = np.random.default_rng(1).random((37, 50), np.float32)
    expected = heat["solve_with_numpy"](plate, 25)
    assert np.abs(expected - plate).max() > 0.1
    assert np.abs(heat["solve"](plate, 25, [device, other]) - expected).max() < 1e-5


def test_the_half_precision_product_agrees_with_pytorch(cuda):
    pytest.importorskip("torch")
    result = subprocess.run([sys.executable, ROOT / "examples" / "half_product.py"], capture_output=True, text=True)
    assert result.returncode == 0 and "difference from PyTorch" in result.stdout, result.stdout + result.stderr


def test_the_guides_examples_run(driven):
    first, second, third = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "offload.md").read_text("utf-8"), re.S)
    names = {}
    exec(first, names)
    assert names["device"].name == "host"
    exec(second.replace('device("opencl")', f"device({driven.name!r})"), names)
    assert names["device"] is driven
    exec(third, names)


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "offload-reference.md").read_text("utf-8")))
    classes = [each for name in offload.__all__ if isinstance(each := getattr(offload, name), type)]
    members = {name for each in classes for name in vars(each) if not name.startswith("_")}
    old = {entry["old"] for entry in tomllib.loads((ROOT / "runtime/offload/renames.toml").read_text())["member"]}
    assert {*offload.__all__, *members} - old <= words

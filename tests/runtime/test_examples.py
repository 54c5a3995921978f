"""The heat solver and the guide's examples."""

import runpy
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]


def test_the_heat_solver_agrees_with_numpy(device, other):
    heat = runpy.run_path(str(ROOT / "examples" / "heat.py"))
    plate = np.random.default_rng(1).random((37, 50), np.float32)
    expected = heat["solve_with_numpy"](plate, 25)
    assert np.abs(expected - plate).max() > 0.1
    assert np.abs(heat["solve"](plate, 25, [device, other]) - expected).max() < 1e-5

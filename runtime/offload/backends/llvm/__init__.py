"""Turns LLVM IR into a device's code."""

import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Literal

from ..._errors import BuildError, UnavailableError
from .. import Parameter

Signatures = dict[str, tuple[Parameter, ...]]


def translate(
    module: bytes, target: Literal["host", "spirv", "cuda", "nvcl"], generation: int = 0
) -> tuple[bytes, Signatures]:
    """An object file, SPIR-V or PTX, and the parameters of its kernels.

    LLVM ends its process on whatever it cannot translate, so it gets one of its own.
    """
    if importlib.util.find_spec("llvmlite") is None:
        raise UnavailableError("building LLVM IR needs llvmlite: install Erstwhile's `llvm` extra")
    result = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("translator.py")), target, str(generation)],
        input=module,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        check=False,
    )
    if result.returncode:
        log = result.stderr.decode(errors="replace") or f"LLVM ended with status {result.returncode}"
        raise BuildError("the LLVM module did not build", log)
    code, kernels = pickle.loads(result.stdout)
    return code, {name: tuple(Parameter(*each) for each in parameters) for name, parameters in kernels.items()}

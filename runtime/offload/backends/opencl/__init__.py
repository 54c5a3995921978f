"""OpenCL devices, through pyopencl."""

import shutil
import sys
from pathlib import Path

import pyopencl as cl

from ..._errors import UnavailableError
from .. import Backend
from .backend import OpenCLBackend


def discover() -> list[Backend]:
    found: list[cl.Device] = []
    reasons = []
    try:
        platforms = cl.get_platforms()
    except cl.Error:
        platforms = []
    for platform in platforms:
        if _lacks_linker(platform):
            reasons.append("PoCL needs the system's linker, and there is no `ld` on PATH: install binutils")
            continue
        try:
            found += [device for device in platform.get_devices() if device.available]
        except cl.Error as error:
            reasons.append(f"{platform.name}: {error}")
    if not found:
        advice = "no OpenCL driver has a device: install your GPU's driver, or Erstwhile's `pocl` extra for the CPU"
        raise UnavailableError("; ".join(reasons) or advice)
    found.sort(key=lambda device: not device.type & cl.device_type.GPU)
    # A driver that is registered twice lists its devices twice.
    return [OpenCLBackend(device) for device in dict.fromkeys(found)]


def _lacks_linker(platform: cl.Platform) -> bool:
    """Without one, PoCL ends the process at a kernel's first launch."""
    if platform.name != "Portable Computing Language" or sys.platform != "linux":
        return False
    # conda-forge's build brings its own.
    return shutil.which("ld") is None and not any(Path(sys.prefix, "bin").glob("*-conda-linux-gnu-ld"))

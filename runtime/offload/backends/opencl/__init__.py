"""OpenCL devices, through pyopencl."""

import shutil
import sys
from pathlib import Path

import pyopencl as cl

from ..._errors import UnavailableError
from .. import Backend
from .backend import OpenCLBackend

_POCL = "Portable Computing Language"
_NEWER_POCL = "install a newer PoCL, such as Debian's pocl-opencl-icd or conda-forge's pocl"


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
            offered = [device for device in platform.get_devices() if device.available]
        except cl.Error as error:
            reasons.append(f"{platform.name}: {error}")
            continue
        # A trial costs a context and a build, so one device stands for all of its model.
        faults = {name: _build_fault(device) for name, device in {each.name: each for each in offered}.items()}
        found += [device for device in offered if not faults[device.name]]
        reasons += filter(None, faults.values())
    if not found:
        advice = "no OpenCL driver has a device: install your GPU's driver, or Erstwhile's `pocl` extra for the CPU"
        raise UnavailableError("; ".join(reasons) or advice)
    found.sort(key=lambda device: not device.type & cl.device_type.GPU)
    # A driver that is registered twice lists its devices twice.
    return [OpenCLBackend(device) for device in dict.fromkeys(found)]


def _build_fault(device: cl.Device) -> str:
    """Why the device cannot build a trivial kernel, if it cannot. pip's PoCL fails so on CPUs newer than its LLVM."""
    program = None
    try:
        program = cl._cl._Program(cl.Context([device]), "__kernel void trial(__global int *x) { *x = 1; }\n")
        program._build(b"")
    except cl.Error as error:
        log = program.get_build_info(device, cl.program_build_info.LOG).strip() if program else ""
        advice = _NEWER_POCL if device.platform.name == _POCL else "update its driver"
        return f"{device.name.strip()} builds no kernel ({(log or str(error)).splitlines()[0]}): {advice}"
    return ""


def _lacks_linker(platform: cl.Platform) -> bool:
    """Without one, PoCL ends the process at a kernel's first launch."""
    if platform.name != _POCL or sys.platform != "linux":
        return False
    # conda-forge's build brings its own.
    return shutil.which("ld") is None and not any(Path(sys.prefix, "bin").glob("*-conda-linux-gnu-ld"))

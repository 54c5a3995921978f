"""Finds devices. A backend is imported only when it is asked for."""

from __future__ import annotations

import copyreg
import importlib
import os
import re
import threading

from ._checks import instance
from ._device import Device
from ._errors import ArgumentError, DeviceLostError, UnavailableError

# Best first.
BACKENDS = ("cuda", "opencl", "host")

_PACKAGES = {
    "cuda": "cuda-python and NVRTC: install Erstwhile's `cuda` extra",
    "opencl": "pyopencl: install Erstwhile's `opencl` extra, or its `pocl` extra to get a CPU driver as well",
}

opened: dict[str, list[Device]] = {}
_lock = threading.RLock()


def device(name: str | None = None) -> Device:
    """The device called "host", "opencl", "cuda:1" or the like; with no name OFFLOAD_DEVICE's, else the best."""
    if name is None:
        name = os.environ.get("OFFLOAD_DEVICE", "").strip()
        if not name:
            return next(found for backend in BACKENDS for found in _devices_if_any(backend))
    match = re.fullmatch(r"(\w+)(?::([0-9]{1,9}))?", instance(name, str, "a device's name").strip().lower())
    if not match or match[1] not in BACKENDS:
        raise ArgumentError(f"{name!r} names no device: use host, opencl or cuda, with an index as in cuda:1")
    found, index = devices_of(match[1]), int(match[2] or 0)
    if index >= len(found):
        raise UnavailableError(f"there is no {name}, only {', '.join(each.name for each in found)}")
    return found[index]


def devices() -> list[Device]:
    """The devices of every backend that loads, best first: CUDA, OpenCL's GPUs, its other devices, the host."""
    return [found for backend in BACKENDS for found in _devices_if_any(backend)]


def devices_of(backend: str) -> list[Device]:
    """At least one device, or an `UnavailableError` that says why there is none."""
    with _lock:
        if backend not in opened:
            try:
                module = importlib.import_module(f".backends.{backend}", __package__)
            except ImportError as error:
                raise UnavailableError(f"the {backend} backend needs {_PACKAGES[backend]} ({error})") from error
            opened[backend] = [
                Device(backend if backend == "host" else f"{backend}:{index}", found)
                for index, found in enumerate(module.discover())
            ]
        return opened[backend]


def _devices_if_any(backend: str) -> list[Device]:
    try:
        return devices_of(backend)
    except UnavailableError:
        return []


def _lose_drivers() -> None:
    """A driver's threads stay in the parent, so a call from a forked child would hang."""
    global _lock
    _lock = threading.RLock()
    for backend, found in opened.items():
        if backend != "host":
            for each in found:
                advice = "start processes with multiprocessing's spawn method"
                each._backend.lost = DeviceLostError(f"{each.name} cannot be used after a fork: {advice}")


copyreg.pickle(Device, lambda found: (device, (found.name,)))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_lose_drivers)

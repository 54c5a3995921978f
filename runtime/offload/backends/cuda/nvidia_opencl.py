"""The compiler in NVIDIA's OpenCL driver, which turns OpenCL C into PTX.

The library comes with the CUDA driver. It is called directly, because OpenCL's loader finds it only through a file
that containers often lack.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable, Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from ..._errors import BuildError, UnavailableError

_LIBRARY = "nvopencl64.dll" if sys.platform == "win32" else "libnvidia-opencl.so.1"
# Each function's place in the table that `cl_khr_icd` defines, its result and its parameters.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "GetDeviceIDs": (2, c_int, c_void_p, c_uint64, c_uint, c_void_p, c_void_p),
    "GetDeviceInfo": (3, c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p),
    "CreateContext": (4, c_void_p, c_void_p, c_uint, c_void_p, c_void_p, c_void_p, c_void_p),
    "ReleaseContext": (7, c_int, c_void_p),
    "CreateProgramWithSource": (26, c_void_p, c_void_p, c_uint, c_void_p, c_void_p, c_void_p),
    "ReleaseProgram": (29, c_int, c_void_p),
    "BuildProgram": (30, c_int, c_void_p, c_uint, c_void_p, c_char_p, c_void_p, c_void_p),
    "GetProgramInfo": (32, c_int, c_void_p, c_uint, c_size_t, c_void_p, c_void_p),
    "GetProgramBuildInfo": (33, c_int, c_void_p, c_void_p, c_uint, c_size_t, c_void_p, c_void_p),
}
_DEVICE_TYPE_GPU, _DEVICE_UUID = 4, 0x106A
_BINARY_SIZES, _BINARIES, _BUILD_LOG = 0x1165, 0x1166, 0x1183


@contextlib.contextmanager
def compiler(uuid: bytes) -> Iterator[Callable[[str, str], str]]:
    """Gives a function from text and options to PTX. Its context takes half a gigabyte of the GPU, so is not kept."""
    call, device, status = _driver()[1], _device(uuid), c_int()
    context = call["CreateContext"](None, 1, byref(device), None, None, byref(status))
    if not context:
        raise UnavailableError(f"NVIDIA's OpenCL compiler did not start (status {status.value}): is the GPU full?")
    try:
        yield functools.partial(_build, context, device)
    finally:
        call["ReleaseContext"](context)


@functools.cache
def _driver() -> tuple[c_void_p, dict[str, Any]]:
    """The platform, and its functions."""
    try:
        find = ctypes.CDLL(_LIBRARY).clGetExtensionFunctionAddress
    except OSError as error:
        raise _unavailable(str(error)) from None
    find.restype, platform = c_void_p, c_void_p()
    list_platforms = ctypes.CFUNCTYPE(c_int, c_uint, c_void_p, c_void_p)(find(b"clIcdGetPlatformIDsKHR"))
    if list_platforms(1, byref(platform), None) or not platform:
        raise _unavailable("it has no platform")
    table = ctypes.cast(platform, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    return platform, {name: ctypes.CFUNCTYPE(*types)(table[place]) for name, (place, *types) in _FUNCTIONS.items()}


def _device(uuid: bytes) -> c_void_p:
    (platform, call), devices, count = _driver(), (c_void_p * 256)(), c_uint()
    call["GetDeviceIDs"](platform, _DEVICE_TYPE_GPU, len(devices), devices, byref(count))
    for device in devices[: count.value]:
        found = ctypes.create_string_buffer(len(uuid))
        call["GetDeviceInfo"](device, _DEVICE_UUID, len(found), found, None)
        if found.raw == uuid:
            return c_void_p(device)
    raise _unavailable("it does not list this GPU")


def _unavailable(cause: str) -> UnavailableError:
    advice = "install that part of NVIDIA's driver, or write the kernel in CUDA C++"
    return UnavailableError(f"OpenCL C on CUDA needs the compiler in {_LIBRARY} ({cause}): {advice}")


def _build(context: int, device: c_void_p, text: str, options: str) -> str:
    call, size = _driver()[1], c_size_t()
    program = call["CreateProgramWithSource"](context, 1, byref(c_char_p(text.encode())), None, None)
    try:
        status = call["BuildProgram"](program, 0, None, options.encode(), None, None)
        call["GetProgramInfo"](program, _BINARY_SIZES, ctypes.sizeof(size), byref(size), None)
        code = ctypes.create_string_buffer(size.value + 1)
        call["GetProgramInfo"](
            program, _BINARIES, ctypes.sizeof(c_void_p), byref(c_void_p(ctypes.addressof(code))), None
        )
        # The build also assembles the PTX, and fails on its own notes about a kernel with no parameters. Whether
        # the code is sound shows when CUDA loads it.
        if b".version" in code.value:
            return code.value.decode(errors="replace")
        call["GetProgramBuildInfo"](program, device, _BUILD_LOG, 0, None, byref(size))
        log = ctypes.create_string_buffer(size.value + 1)
        call["GetProgramBuildInfo"](program, device, _BUILD_LOG, len(log), log, None)
        said = log.value.decode(errors="replace").strip() or f"status {status}, with the options {options}"
        raise BuildError("the program did not build for CUDA", said)
    finally:
        call["ReleaseProgram"](program)

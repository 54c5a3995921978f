"""Buffers, kernels and ordered asynchronous work on the host, OpenCL and CUDA."""

import erstwhile

from ._async_info import AsyncInfo
from ._buffer import Buffer, BufferView
from ._commands import CommandBuffer, Slot
from ._device import Device
from ._discovery import device, devices
from ._errors import (
    AbortedError,
    ArgumentError,
    BuildError,
    DeviceError,
    DeviceLostError,
    OffloadError,
    OutOfBoundsError,
    OutOfMemoryError,
    StateError,
    UnavailableError,
    UnsupportedError,
    WrongDeviceError,
)
from ._external import ExternalSemaphore, import_external_semaphore, release_external_semaphore
from ._intel import (
    clCreateProgramWithLLVMIntel,
    clGetExtensionFunctionAddress,
    clGetGenVersionIntel,
    clMapBufferGTTIntel,
    clMapBufferIntel,
    clPinBufferIntel,
    clReportUnfreedIntel,
    clUnmapBufferGTTIntel,
    clUnmapBufferIntel,
    clUnpinBufferIntel,
)
from ._program import Kernel, Program
from ._queue import DeferredWorkQueue
from ._semaphore import Semaphore, wait_all, wait_any

__all__ = [
    "AbortedError",
    "ArgumentError",
    "AsyncInfo",
    "Buffer",
    "BufferView",
    "BuildError",
    "CommandBuffer",
    "DeferredWorkQueue",
    "Device",
    "DeviceError",
    "DeviceLostError",
    "ExternalSemaphore",
    "Kernel",
    "OffloadError",
    "OutOfBoundsError",
    "OutOfMemoryError",
    "Program",
    "Semaphore",
    "Slot",
    "StateError",
    "UnavailableError",
    "UnsupportedError",
    "WrongDeviceError",
    "clCreateProgramWithLLVMIntel",
    "clGetExtensionFunctionAddress",
    "clGetGenVersionIntel",
    "clMapBufferGTTIntel",
    "clMapBufferIntel",
    "clPinBufferIntel",
    "clReportUnfreedIntel",
    "clUnmapBufferGTTIntel",
    "clUnmapBufferIntel",
    "clUnpinBufferIntel",
    "device",
    "devices",
    "import_external_semaphore",
    "release_external_semaphore",
    "wait_all",
    "wait_any",
]

erstwhile.install(__name__)

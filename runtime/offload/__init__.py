"""Buffers, kernels and ordered asynchronous work on the host, OpenCL and CUDA."""

import erstwhile

from ._arguments import LocalMemory, Slot
from ._async_info import AsyncInfo
from ._commands import CommandBuffer
from ._device import Buffer, BufferView, Device, Kernel, Program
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
from ._queue import DeferredWorkQueue
from ._semaphore import Semaphore, wait_all, wait_any
from ._timer import Timer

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
    "LocalMemory",
    "OffloadError",
    "OutOfBoundsError",
    "OutOfMemoryError",
    "Program",
    "Semaphore",
    "Slot",
    "StateError",
    "Timer",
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

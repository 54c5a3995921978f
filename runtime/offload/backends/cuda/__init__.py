"""NVIDIA's GPUs, through cuda-python's bindings of the driver and of NVRTC."""

from cuda.bindings import driver

from ..._errors import UnavailableError
from .. import Backend
from .backend import CudaBackend


def discover() -> list[Backend]:
    advice = "install NVIDIA's driver, 580 or later"
    try:
        (status,) = driver.cuInit(0)
    except (OSError, RuntimeError) as error:
        raise UnavailableError(f"there is no CUDA driver: {advice} ({error})") from error
    if status:
        raise UnavailableError(f"the CUDA driver did not start ({status.name}): it needs a visible GPU")
    if (version := driver.cuDriverGetVersion()[1]) < 13000:
        raise UnavailableError(f"the driver is for CUDA {version // 1000}, not 13: {advice}")
    count = driver.cuDeviceGetCount()[1]
    if not count:
        raise UnavailableError("the CUDA driver has no device")
    return [CudaBackend(ordinal) for ordinal in range(count)]

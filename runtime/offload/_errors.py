"""Everything that `offload` raises. Each error is also the built-in exception that one would expect."""


class OffloadError(Exception):
    """The base of this package's errors."""


class UnavailableError(OffloadError, RuntimeError):
    """A backend, a device or an optional package is missing. The message says what to install."""


class UnsupportedError(OffloadError, RuntimeError):
    """This device lacks the facility."""


class ArgumentError(OffloadError, TypeError, ValueError):
    """An argument does not fit the call or the kernel."""


class OutOfBoundsError(OffloadError, ValueError, IndexError):
    """A range lies outside its buffer, or a destination is too small."""


class WrongDeviceError(OffloadError, ValueError):
    """A buffer, kernel or external semaphore belongs to another device."""


class StateError(OffloadError, ValueError, RuntimeError):
    """The object is closed, released, pinned or mapped, or is not, and the call needs the opposite."""


class OutOfMemoryError(OffloadError, MemoryError):
    """Memory could not be allocated or page-locked. The device stays usable."""


class BuildError(OffloadError, RuntimeError):
    """A program did not build. `log` is what the compiler said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(f"{message}:\n{log.strip()}" if log.strip() else message)
        self.log = log


class DeviceError(OffloadError, RuntimeError):
    """A driver refused a call."""


class DeviceLostError(DeviceError):
    """The device cannot be used again in this process."""


class AbortedError(OffloadError, RuntimeError):
    """Queued work was given up before it ran."""

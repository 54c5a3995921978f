"""Reads and amends the tensor in a DLPack capsule."""

import ctypes
from typing import Any

import numpy as np

CPU, CUDA = 1, 2

_NUMPY_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
# What NumPy lacks, by DLPack's code, under the names that ml_dtypes and PyTorch use.
CODES = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e4m3fnuz": 11, "float8_e5m2": 12, "float8_e5m2fnuz": 13}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    """`DLTensor`, with its device and its type spelt out."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


def tensor_in(capsule: object) -> Tensor:
    """The capsule's own tensor, not a copy: it is valid while the capsule lives."""
    name = _capsule_name(capsule)
    offset = _Versioned.tensor.offset if name == b"dltensor_versioned" else 0
    return Tensor.from_address(_capsule_pointer(capsule, name) + offset)


def dtype_of(tensor: Tensor) -> np.dtype[Any]:
    """A type that NumPy lacks is a structure with one field of that name, and an unknown one is plain bytes."""
    size = tensor.bits * tensor.lanes // 8
    if tensor.lanes == 1 and tensor.code in _NUMPY_KINDS and (tensor.code, size) != (5, 4):
        return np.dtype(f"{_NUMPY_KINDS[tensor.code]}{size}")
    name = next((name for name, code in CODES.items() if (code, 1) == (tensor.code, tensor.lanes)), None)
    return np.dtype([(name, f"u{size}")] if name else f"V{size}")


def stands_for(dtype: np.dtype[Any]) -> str:
    """Which of the types that NumPy lacks this is, if any."""
    name = dtype.names[0] if dtype.names and len(dtype.names) == 1 else dtype.type.__name__
    return name if name in CODES else ""

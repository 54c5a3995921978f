"""Runs kernels from LLVM IR on the host."""

import ctypes
import threading
from collections.abc import Callable, Sequence

from .. import Function
from . import translate

_Entry = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


def load(module: bytes) -> dict[str, Function]:
    code, signatures = translate(module, "host")
    loaded = _Loaded(code)
    return {name: Function(loaded.kernel(name), parameters) for name, parameters in signatures.items()}


class _Loaded:
    def __init__(self, code: bytes) -> None:
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        # The current work item is a global of the module.
        self._running = threading.Lock()

    def kernel(self, name: str) -> Callable[..., None]:
        entry = _Entry(self._engine.get_function_address(f"offload.run.{name}"))

        def run(global_size: tuple[int, ...], local_size: tuple[int, ...] | None, cells: Sequence[bytes]) -> None:
            sizes = (ctypes.c_uint32 * 6)(*(*global_size, 1, 1)[:3], *(*(local_size or ()), 1, 1, 1)[:3])
            with self._running:
                entry(b"".join(cell.ljust(8, b"\0") for cell in cells), sizes)

        return run

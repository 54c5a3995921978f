"""Builds OpenCL programs, and finds out what their kernels take."""

from __future__ import annotations

import contextlib
import re
import struct
from collections.abc import Callable
from typing import Any

import pyopencl as cl

from ..._errors import ArgumentError, BuildError, UnsupportedError
from .. import Function, Parameter, Source, llvm, opencl_c
from .status import Checked

_SPACES = {
    cl.kernel_arg_address_qualifier.GLOBAL: "global",
    cl.kernel_arg_address_qualifier.CONSTANT: "constant",
    cl.kernel_arg_address_qualifier.LOCAL: "local",
}
_NO_PARAMETERS = re.compile(r"(kernel\b[^;{}]*?\bvoid\s+\w+\s*\()([\s\\]*)(?:void\s*)?\)")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
_MAYBE_LOCAL = re.compile(r"local\b|include")
_FILLER = "offload_filler"
# A name of its own keeps the twin from clashing with the kernel's prototype.
_TWIN = "offload_twin"


class Entry:
    """A kernel, and on demand a twin that takes an offset for each buffer: sub-buffers must be aligned."""

    def __init__(self, kernel: cl.Kernel, local_bytes: int, build_twin: Callable[[], cl.Kernel | None]) -> None:
        self.kernel = kernel
        self.local_bytes = local_bytes
        self._build_twin = build_twin
        self._twin: cl.Kernel | None = None

    def shifted(self, alignment: int) -> cl.Kernel:
        if self._twin is None:
            with contextlib.suppress(BuildError):
                self._twin = self._build_twin()
        if self._twin is None:
            name, cause = self.kernel.function_name, "it is not written out in OpenCL C, or other code calls it"
            raise ArgumentError(f"{name} takes only ranges that start at a multiple of {alignment} bytes: {cause}")
        return self._twin


class Compiler:
    """Builds for one device. `generation` is 0 unless it is NVIDIA's."""

    def __init__(self, context: cl.Context, checked: Checked, description: str, generation: int) -> None:
        self._context = context
        (self._device,) = context.devices
        self._checked = checked
        self._failure = f"the program did not build for {description}"
        self._description = description
        self._generation = generation

    def kernels(self, source: Source) -> dict[str, cl.Kernel]:
        with opencl_c.compiler_input(source) as (text, options), self._checked:
            if self._generation:
                # Asked for the arguments of a kernel that has none, NVIDIA's compiler writes PTX that it cannot read.
                text = _NO_PARAMETERS.sub(rf"\1\2int {_FILLER})", text)
            # pyopencl's own Program wraps the log in other text, and warns about any output of the compiler.
            return self._build(cl._cl._Program(self._context, text), options)

    def from_source(self, source: Source) -> dict[str, Function]:
        kernels = self.kernels(source)
        with self._checked:
            declared = {name: _declared(kernel) for name, kernel in kernels.items()}
            takes = opencl_c.parameters(source, declared, self._probe)
            return {name: self._function(kernel, source, takes[name]) for name, kernel in kernels.items()}

    def from_llvm(self, module: bytes) -> dict[str, Function]:
        with self._checked:
            if "cl_khr_il_program" in self._device.extensions:
                code, signatures = llvm.translate(module, "spirv")
                program = cl._cl._create_program_with_il(self._context, code)
            elif self._generation:
                # NVIDIA's program binaries are PTX.
                code, signatures = llvm.translate(module, "nvcl", self._generation)
                program = cl._cl._Program(self._context, [self._device], [code])
            else:
                advice = "conda-forge's PoCL has it, and the host runs LLVM IR too"
                raise UnsupportedError(f"{self._description} lacks cl_khr_il_program, which LLVM IR needs; {advice}")
            kernels = self._build(program, "-cl-kernel-arg-info")
            return {name: self._function(kernels[name], None, takes) for name, takes in signatures.items()}

    def _build(self, program: Any, options: str) -> dict[str, cl.Kernel]:
        try:
            program._build(options.encode())
        except cl.Error as error:
            log = program.get_build_info(self._device, cl.program_build_info.LOG)
            raise BuildError(self._failure, log.strip() or str(error)) from None
        return {kernel.function_name: kernel for kernel in program.all_kernels()}

    def _probe(self, source: Source) -> dict[str, tuple[int, ...]]:
        return {name: self._required_group(kernel) for name, kernel in self.kernels(source).items()}

    def _function(self, kernel: cl.Kernel, source: Source | None, takes: tuple[Parameter, ...]) -> Function:
        def build_twin() -> cl.Kernel | None:
            return source and self.kernels(source._replace(text=_with_offsets(source.text, kernel))).get(_TWIN)

        required = self._required_group(kernel)
        if self._generation:
            # NVIDIA's driver says 256 for any kernel, and refuses the launch if a larger group does not fit.
            largest = self._device.max_work_group_size
        else:
            largest = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self._device)
        entry = Entry(kernel, self._local_bytes(kernel, source), build_twin)
        return Function(entry, takes, largest, required if any(required) else None)

    def _local_bytes(self, kernel: cl.Kernel, source: Source | None) -> int:
        """A GPU's driver refuses a kernel that declares too much. PoCL launches it, and ends the process."""
        needed = int(kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, self._device))
        # Asking for the binary compiles every kernel for good, so only a program that may have local arrays pays.
        if "PoCL 5." in self._device.platform.version and (not source or _MAYBE_LOCAL.search(source.text)):
            needed = _local_bytes_in_binary(kernel)
        if self._device.type & cl.device_type.CPU and needed > (room := self._device.local_mem_size):
            cause = f"{kernel.function_name} needs {needed} bytes of local memory, and there are {room}"
            raise BuildError(self._failure, cause)
        return needed

    def _required_group(self, kernel: cl.Kernel) -> tuple[int, ...]:
        return tuple(kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, self._device))


def _local_bytes_in_binary(kernel: cl.Kernel) -> int:
    """PoCL 5 says 0 when asked, but has each local array's size in the kernel's record in the program's binary."""
    (binary,) = kernel.get_info(cl.kernel_info.PROGRAM).get_info(cl.program_info.BINARIES)
    name = kernel.function_name.encode()
    opening = struct.pack(f"<I{len(name)}sI", len(name), name, kernel.num_args)
    # Then come the number of arrays, the required group size, and the arrays' sizes.
    record = binary.partition(opening)[2]
    count = int.from_bytes(record[:4], "little")
    return sum(struct.unpack_from(f"<{count}Q", record, 28)) if count else 0


def _declared(kernel: cl.Kernel) -> list[opencl_c.Declared]:
    declared = []
    for position in range(kernel.num_args):
        if kernel.get_arg_info(position, cl.kernel_arg_info.NAME) == _FILLER:
            kernel.set_arg(position, bytes(4))
            continue
        space = _SPACES.get(kernel.get_arg_info(position, cl.kernel_arg_info.ADDRESS_QUALIFIER), "")
        type_name = kernel.get_arg_info(position, cl.kernel_arg_info.TYPE_NAME)
        declared.append(opencl_c.declared(kernel.function_name, space, type_name))
    return declared


def _with_offsets(source: str, kernel: cl.Kernel) -> str:
    """Edit the definition. A wrapper would be simpler, but PoCL shares a called kernel's local arrays among groups."""
    added, moves = "", ""
    for position, (space, _) in enumerate(_declared(kernel)):
        if space in ("global", "constant"):
            name = kernel.get_arg_info(position, cl.kernel_arg_info.NAME)
            added += f", ulong offload_offset_{name}"
            moves += f"{name} = (__{space} void *)((__{space} char *){name} + offload_offset_{name}); "

    def edit(header: re.Match[str]) -> str:
        parameters = re.sub(r"(\*[\s\w]*?)\bconst\b", r"\1", header[1])
        return f"{_TWIN}({parameters}{added}) {{ {moves}"

    uncommented = _COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else " ", source)
    return re.sub(rf"\b{kernel.function_name}\s*\(([^{{}};]*)\)\s*\{{", edit, uncommented)

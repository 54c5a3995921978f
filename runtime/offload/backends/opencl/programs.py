"""Builds OpenCL programs, and finds out what their kernels take."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pyopencl as cl

from ..._errors import ArgumentError, BuildError, UnsupportedError
from .. import Function, Parameter, llvm

if TYPE_CHECKING:
    from .backend import OpenCLBackend

_SCALARS = {
    **{name: Parameter("signed", 2**n) for n, name in enumerate(["char", "short", "int", "long"])},
    **{name: Parameter("unsigned", 2**n) for n, name in enumerate(["uchar", "ushort", "uint", "ulong"])},
    **{name: Parameter("float", 2**n) for n, name in enumerate(["half", "float", "double"], 1)},
    "void": Parameter("bytes", 0),
}
_SPACES = {
    cl.kernel_arg_address_qualifier.GLOBAL: "__global",
    cl.kernel_arg_address_qualifier.CONSTANT: "__constant",
    cl.kernel_arg_address_qualifier.LOCAL: "__local",
}
_NO_PARAMETERS = re.compile(r"(kernel\b[^;{}]*?\bvoid\s+\w+\s*\()([\s\\]*)(?:void\s*)?\)")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
_FILLER = "offload_filler"
# A name of its own keeps the twin from clashing with the kernel's prototype.
_TWIN = "offload_twin"
# What clang's __builtin_classify_type gives.
_CLASSES: dict[int, Any] = {1: "integer", 3: "integer", 8: "float"}

# A parameter's address space, which is empty for a value, and its type without the star.
_Declared = tuple[str, str]


class Entry:
    """A kernel, and on demand a twin that takes an offset for each buffer: sub-buffers must be aligned."""

    def __init__(self, backend: OpenCLBackend, kernel: cl.Kernel, source: str | None) -> None:
        self.kernel = kernel
        self._backend = backend
        self._source = source
        self._shifted: cl.Kernel | None = None

    def shifted(self, alignment: int) -> cl.Kernel:
        name = self.kernel.function_name
        if self._shifted is None and self._source is not None:
            with contextlib.suppress(BuildError):
                self._shifted = build(self._backend, _with_offsets(self._source, self.kernel)).get(_TWIN)
        if self._shifted is None:
            cause = "it is not written out in OpenCL C, or other code calls it"
            raise ArgumentError(f"{name} takes only ranges that start at a multiple of {alignment} bytes: {cause}")
        return self._shifted


def _with_offsets(source: str, kernel: cl.Kernel) -> str:
    """Edit the definition. A wrapper would be simpler, but PoCL shares a called kernel's local arrays among groups."""
    added, moves = "", ""
    for position, (space, _) in enumerate(_declared(kernel)):
        if space:
            name = kernel.get_arg_info(position, cl.kernel_arg_info.NAME)
            added += f", ulong offload_offset_{name}"
            moves += f"{name} = ({space} void *)(({space} char *){name} + offload_offset_{name}); "

    def edit(header: re.Match[str]) -> str:
        parameters = re.sub(r"(\*[\s\w]*?)\bconst\b", r"\1", header[1])
        return f"{_TWIN}({parameters}{added}) {{ {moves}"

    uncommented = _COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else " ", source)
    return re.sub(rf"\b{kernel.function_name}\s*\(([^{{}};]*)\)\s*\{{", edit, uncommented)


def build(backend: OpenCLBackend, source: str) -> dict[str, cl.Kernel]:
    if backend.generation:
        # Asked for the arguments of a kernel that has none, NVIDIA's compiler writes PTX that it cannot read.
        source = _NO_PARAMETERS.sub(rf"\1\2int {_FILLER})", source)
    # pyopencl's own Program wraps the log in other text, and warns about any output of the compiler.
    with backend.checked:
        return _kernels(backend, cl._cl._Program(backend.context, source + "\n"))


def from_source(backend: OpenCLBackend, source: str) -> dict[str, Function]:
    if "\0" in source:
        # A driver would stop reading there, and build what came before.
        raise BuildError("the program is not text: it holds a NUL character")
    kernels = build(backend, source)
    with backend.checked:
        declared = {name: _declared(kernel) for name, kernel in kernels.items()}
        types = _describe(backend, source, {name for each in declared.values() for _, name in each})
        return {
            name: _function(backend, kernel, source, (_parameter(space, *types[t]) for space, t in declared[name]))
            for name, kernel in kernels.items()
        }


def from_llvm(backend: OpenCLBackend, module: bytes) -> dict[str, Function]:
    with backend.checked:
        if "cl_khr_il_program" in backend.device.extensions:
            code, signatures = llvm.translate(module, "spirv")
            program = cl._cl._create_program_with_il(backend.context, code)
        elif backend.generation:
            # NVIDIA's program binaries are PTX.
            code, signatures = llvm.translate(module, "nvcl", backend.generation)
            program = cl._cl._Program(backend.context, [backend.device], [code])
        else:
            advice = "conda-forge's PoCL has it, and the host runs LLVM IR too"
            raise UnsupportedError(f"{backend.description} lacks cl_khr_il_program, which LLVM IR needs; {advice}")
        kernels = _kernels(backend, program)
        return {name: _function(backend, kernels[name], None, parameters) for name, parameters in signatures.items()}


def _kernels(backend: OpenCLBackend, program: Any) -> dict[str, cl.Kernel]:
    try:
        program._build(b"-cl-kernel-arg-info")
    except cl.Error as error:
        log = program.get_build_info(backend.device, cl.program_build_info.LOG)
        raise BuildError(f"the program did not build for {backend.description}", log or str(error)) from None
    return {kernel.function_name: kernel for kernel in program.all_kernels()}


def _function(backend: OpenCLBackend, kernel: cl.Kernel, source: str | None, takes: Iterable[Parameter]) -> Function:
    _check_local_memory(backend, kernel)
    required = _required_group(backend, kernel)
    largest = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, backend.device)
    return Function(Entry(backend, kernel, source), tuple(takes), largest, required if any(required) else None)


def _check_local_memory(backend: OpenCLBackend, kernel: cl.Kernel) -> None:
    """A GPU's driver refuses a kernel that declares too much. PoCL launches it, and ends the process."""
    if backend.shares_host_memory:
        needed = kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, backend.device)
        if needed > (room := backend.device.local_mem_size):
            cause = f"{kernel.function_name} needs {needed} bytes of local memory, and there are {room}"
            raise BuildError(f"the program did not build for {backend.description}", cause)


def _required_group(backend: OpenCLBackend, kernel: cl.Kernel) -> tuple[int, ...]:
    return tuple(kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, backend.device))


def _declared(kernel: cl.Kernel) -> list[_Declared]:
    declared = []
    for position in range(kernel.num_args):
        if kernel.get_arg_info(position, cl.kernel_arg_info.NAME) == _FILLER:
            kernel.set_arg(position, bytes(4))
            continue
        name = kernel.get_arg_info(position, cl.kernel_arg_info.TYPE_NAME)
        if re.match(r"image\w+_t|sampler_t", name):
            raise BuildError(f"{kernel.function_name} takes an {name}, and kernels here take buffers and values")
        space = _SPACES.get(kernel.get_arg_info(position, cl.kernel_arg_info.ADDRESS_QUALIFIER), "")
        declared.append((space, name.rstrip("* \0").replace("unsigned ", "u")))
    return declared


def _parameter(space: str, value: Parameter, alignment: int) -> Parameter:
    return Parameter("local" if space == "__local" else "buffer", alignment) if space else value


def _describe(backend: OpenCLBackend, source: str, names: set[str]) -> dict[str, tuple[Parameter, int]]:
    """Each type as a value, and its alignment. Drivers accept a value of any size for a typedef, so we must know."""
    known = {name: (_SCALARS[name], _SCALARS[name].size) for name in names & _SCALARS.keys()}
    others = sorted(names - known.keys())
    known |= dict.fromkeys(others, (Parameter("bytes", 0), 0))
    if others:
        # The compiler's answers come back as the group sizes that these kernels require, so nothing has to run.
        probes = [
            f"__kernel __attribute__((reqd_work_group_size(sizeof({name}), __alignof__({name}),"
            f" 2 + __builtin_classify_type(*({name} *)0)))) void offload_type_{n}(int unused) {{}}"
            for n, name in enumerate(others)
        ]
        with contextlib.suppress(BuildError):
            kernels = build(backend, "\n".join([source, *probes]))
            for n, name in enumerate(others):
                size, alignment, category = _required_group(backend, kernels[f"offload_type_{n}"])
                known[name] = Parameter(_CLASSES.get(category - 2, "bytes"), size), alignment
    return known

"""Builds OpenCL C for CUDA: NVIDIA's OpenCL compiler writes PTX, and the few things that only OpenCL has are edited."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable

from .. import Source, opencl_c
from . import nvidia_opencl
from .ptx import Image, Ptx, Symbol, with_local_parameters

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.S)
_OWN_WORDS = {"__kernel", "__global", "__local", "get_global_id", "get_local_id"}
# The compiler's own function multiplies in 32 bits.
_WIDE_GLOBAL_SIZE = "-Dget_global_size(axis)=(get_num_groups(axis) * get_local_size(axis))"
# The OpenCL driver sets these registers for each launch: two kinds of offset, and the number of groups.
_REGISTERS = ["0"] * 6 + ["%nctaid.x", "%nctaid.y", "%nctaid.z"]
_FUNCTION = re.compile(r"^\.func\s+(?:\([^()]*\)\s*)?([\w$]+)", re.M)
_DIMENSIONS = re.compile(r"mov\.[bsu]32\s+(%\w+),\s*%envreg9;")


def is_opencl_c(source: Source) -> bool:
    tokens = _TOKEN.findall("\n".join([source.text, *source.headers.values()]))
    words = [token for token in tokens if not token.startswith(("//", "/*"))]
    plain = any(a == "kernel" and b in ("void", "__attribute__") for a, b in itertools.pairwise(words))
    return (plain or not _OWN_WORDS.isdisjoint(words)) and "__global__" not in words


def build(source: Source, uuid: bytes) -> Image:
    with nvidia_opencl.compiler(uuid) as compile_:
        return translate(source, compile_)


def translate(source: Source, compile_: Callable[[str, str], str]) -> Image:
    def run(source: Source) -> tuple[Ptx, str]:
        with opencl_c.compiler_input(source._replace(options=(_WIDE_GLOBAL_SIZE, *source.options))) as given:
            code, _, notes = compile_(*given).partition(".metadata_section")
        return Ptx(re.sub(r"%envreg([0-8])\b", lambda old: _REGISTERS[int(old[1])], code)), notes

    def probe(source: Source) -> dict[str, tuple[int, ...]]:
        answers = run(source)[0]
        return {kernel: answers.required_group(kernel) or () for kernel in answers.kernels}

    original, notes = run(source)
    ptx = Ptx(_for_cuda(original))
    kernels = {}
    for name, declared in opencl_c.parameters(source, _declarations(notes), probe).items():
        sizes = zip(declared, ptx.parameter_sizes(name), strict=True)
        takes = tuple(each._replace(size=size) if each.kind == "bytes" else each for each, size in sizes)
        traits = original.traits(name)._replace(reads_dimensions="%envreg9" in original.reach(name))
        kernels[name] = Symbol(name, takes, traits, ptx.required_group(name))
    return Image(ptx.text.encode() + b"\0", ptx, kernels)


def _for_cuda(original: Ptx) -> str:
    # CUDA's driver crashes on a function that is neither defined nor marked as external, as `printf`'s is.
    text = _FUNCTION.sub(lambda old: old[0] if old[1] in original.routines else f".extern {old[0]}", original.text)
    if re.search(r"\.ptr\s*\.const\b", text):
        # CUDA cannot map a buffer into constant memory, and a pointer may lead to a parameter or to a table.
        text = re.sub(r"\.const\b", ".global", text)
    # No register holds the number of dimensions. This one can be read in any function, and the launch sets it.
    return with_local_parameters(_DIMENSIONS.sub(r"mov.u32 \1, %dynamic_smem_size; and.b32 \1, \1, 3;", text))


def _declarations(notes: str) -> dict[str, list[opencl_c.Declared]]:
    """From the notes that `-cl-kernel-arg-info` appends: numbered lists, to which each kernel's entry refers."""
    entries = dict(re.findall(r"\.metadata\s+(\d+)\s*\{(.*?)\n\}", notes, re.S))
    strings = {number: re.findall(r'"([^"]*)"', entry) for number, entry in entries.items()}
    kernels = {}
    for number, entry in entries.items():
        if strings[number][:1] == ["cl_kernel_arg_info"]:
            name = strings[number][1]
            lists = {strings[each][0]: strings[each][1:] for each in re.findall(r"\.metadata_index\s+(\d+)", entry)}
            pairs = zip(lists["cl_kernel_arg_addr_space"], lists["cl_kernel_arg_type"], strict=True)
            kernels[name] = [opencl_c.declared(name, space if "*" in type_ else "", type_) for space, type_ in pairs]
    return kernels

"""What building OpenCL C needs on OpenCL and on CUDA alike: a compiler's input, and the types of parameters."""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._errors import BuildError
from . import Parameter, Source

_NUMPY_NAMES = {
    **{name: f"int{8 << n}" for n, name in enumerate(["char", "short", "int", "long"])},
    **{name: f"uint{8 << n}" for n, name in enumerate(["uchar", "ushort", "uint", "ulong"])},
    **{name: f"float{16 << n}" for n, name in enumerate(["half", "float", "double"])},
}
_BUILT_IN = [(name, lanes) for name in _NUMPY_NAMES for lanes in ("", "2", "3", "4", "8", "16")]
_EXTENSIONS = {"half": "cl_khr_fp16", "double": "cl_khr_fp64"}
_KINDS = {"i": "signed", "u": "unsigned", "f": "float"}


class Declared(NamedTuple):
    """A parameter's address space, which is "global", "constant", "local" or empty, and the name of its type."""

    space: str
    type: str


class _Type(NamedTuple):
    size: int = 0
    alignment: int = 0
    element: str = ""


# Builds a program, and gives the group size that each kernel requires.
Probe = Callable[[Source], Mapping[str, Sequence[int]]]


@contextlib.contextmanager
def compiler_input(source: Source) -> Iterator[tuple[str, str]]:
    """The text and the options for a driver. Headers are files while this lasts."""
    # Drivers differ in how they split options, so a definition goes into the text.
    definitions = [option[2:].partition("=") for option in source.options if option.startswith("-D")]
    opening = "".join(f"#define {name} {value if equals else 1}\n" for name, equals, value in definitions)
    text = f"{opening}#line 1\n{source.text}\n" if opening else f"{source.text}\n"
    options = ["-cl-kernel-arg-info", *(option for option in source.options if not option.startswith(("-D", "-I")))]
    if not re.search(r"#\s*include", text):
        yield text, " ".join(options)
        return
    # NVIDIA's cache does not notice that a header has changed, so it helps that this path is new each time.
    with tempfile.TemporaryDirectory(prefix="offload") as temporary:
        folders = [Path(temporary, "headers")]
        folders[0].mkdir()
        for name, content in source.headers.items():
            (folders[0] / name).parent.mkdir(parents=True, exist_ok=True)
            (folders[0] / name).write_text(content, "utf-8", newline="")
        for folder in (Path(option[2:]).absolute() for option in source.options if option.startswith("-I")):
            if re.search(r"""[\s"']""", str(folder)):
                (link := Path(temporary, str(len(folders)))).symlink_to(folder, target_is_directory=True)
                folder = link
            folders.append(folder)
        yield text, " ".join([*(f"-I{folder}" for folder in folders), *options])


def declared(kernel: str, space: str, type_name: str) -> Declared:
    if re.match(r"image\w+_t|sampler_t", type_name):
        raise BuildError(f"{kernel} takes an {type_name}, and kernels here take buffers and values")
    return Declared(space, re.sub(r"unsigned (?=\w)", "u", type_name.rstrip("* \0")))


def parameters(
    source: Source, kernels: Mapping[str, Sequence[Declared]], probe: Probe
) -> dict[str, tuple[Parameter, ...]]:
    types = _types(source, {each.type for takes in kernels.values() for each in takes}, probe)
    return {name: tuple(_parameter(space, types[t]) for space, t in takes) for name, takes in kernels.items()}


def _parameter(space: str, type_: _Type) -> Parameter:
    if space:
        kind = "local" if space == "local" else "buffer"
        return Parameter(kind, type_.alignment, type_.element, 0 if type_.element else type_.size)  # type: ignore[arg-type]
    if type_.element and (scalar := np.dtype(type_.element)).itemsize == type_.size:
        return Parameter(_KINDS[scalar.kind], type_.size)  # type: ignore[arg-type]
    return Parameter("bytes", type_.size)


def _types(source: Source, names: set[str], probe: Probe) -> dict[str, _Type]:
    """A driver gives only a typedef's name, and accepts a value of any size for it, so we ask the compiler."""
    types = {"void": _Type()}
    for name, lanes in _BUILT_IN:
        size = np.dtype(_NUMPY_NAMES[name]).itemsize * int(lanes.replace("3", "4") or 1)
        types[name + lanes] = _Type(size, size, _NUMPY_NAMES[name])
    others = sorted(names - types.keys())
    types |= dict.fromkeys(others, _Type())
    if others:
        with contextlib.suppress(BuildError):
            answers = probe(source._replace(text="\n".join([source.text, "", *_probes(others)])))
            for n, name in enumerate(others):
                size, alignment, number = answers[f"offload_type_{n}"]
                types[name] = _Type(size, alignment, ["", *_NUMPY_NAMES.values()][number - 1])
    return types


def _probes(names: Sequence[str]) -> Iterator[str]:
    """The answers come back as the group sizes that these kernels require, so nothing has to run."""
    yield from (f"#undef {name}{lanes}" for name, lanes in _BUILT_IN)
    for number, scalar in enumerate(_NUMPY_NAMES, 1):
        alike = [f"__builtin_types_compatible_p(type, {name}{lanes})" for name, lanes in _BUILT_IN if name == scalar]
        if extension := _EXTENSIONS.get(scalar):
            yield f"#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable"
        yield f"#define offload_is_{scalar}(type) {number} * ({' || '.join(alike)})"
        if extension:
            # `half` can be pointed to without its extension.
            plain = f"{number} * {alike[0]}" if scalar == "half" else "0"
            yield f"#else\n#define offload_is_{scalar}(type) {plain}\n#endif"
    for n, name in enumerate(names):
        number_of_type = " + ".join(["1", *(f"offload_is_{scalar}({name})" for scalar in _NUMPY_NAMES)])
        group = f"reqd_work_group_size(sizeof({name}), __alignof__({name}), {number_of_type})"
        yield f"__kernel __attribute__(({group})) void offload_type_{n}(int offload_unused) {{}}"

"""Builds CUDA C++ with NVRTC, which needs no GPU."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cuda.bindings import nvrtc

from ..._errors import BuildError, UnavailableError
from .. import Parameter
from . import opencl_c

_KINDS: tuple[Any, ...] = ("buffer", "float", "signed", "unsigned", "bytes")

# Gives each parameter a code of 8 * size + kind, which then shows in the mangled name of a template's instance.
_PROBE = """
namespace offload_probe {
template <class T> struct code { static const int value = 8 * sizeof(T) + 4; };
template <class T> struct code<T *> { static const int value = 8 * alignof(T); };
#define OFFLOAD_CODE(type, n) template <> struct code<type> { static const int value = n; };
#define OFFLOAD_KIND(type, kind) OFFLOAD_CODE(type, 8 * sizeof(type) + kind)
#define OFFLOAD_SIGNS(type) OFFLOAD_KIND(signed type, 2) OFFLOAD_KIND(unsigned type, 3)
OFFLOAD_CODE(void *, 0) OFFLOAD_CODE(const void *, 0)
OFFLOAD_KIND(float, 1) OFFLOAD_KIND(double, 1) OFFLOAD_KIND(char, 2) OFFLOAD_KIND(bool, 3)
OFFLOAD_SIGNS(char) OFFLOAD_SIGNS(short) OFFLOAD_SIGNS(int) OFFLOAD_SIGNS(long) OFFLOAD_SIGNS(long long)
template <int... N> struct codes {};
template <class... T> __device__ codes<code<T>::value...> of(void (*)(T...));
template <class Codes> __global__ void show() {}
}
"""


class Symbol(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    required_group: tuple[int, ...] | None = None


class Image(NamedTuple):
    """What the driver loads, and its kernels by the names that the source gives them."""

    code: bytes
    kernels: dict[str, Symbol]


class _Output(NamedTuple):
    ptx: bytes
    cubin: bytes
    lowered: list[str]


def build(source: str, generation: int) -> Image:
    options, groups = ["--std=c++17"], {}
    if opencl_c.is_opencl_c(source):
        source, groups = opencl_c.translate(source), opencl_c.required_groups(source)
        options.append("--device-as-default-execution-space")
    architecture = _architecture(generation)
    native = architecture == generation
    # A cubin, if possible, as the PTX may be newer than the driver.
    output = _compile(source, [*options, f"-arch={'sm' if native else 'compute'}_{architecture}"])
    symbols = {_source_name(symbol): symbol for symbol in re.findall(r"\.entry\s+([\w$]+)", output.ptx.decode())}
    # Only the compiler knows the types behind typedefs and macros, and only now do we know which kernels to ask about.
    probes = [f"offload_probe::show<decltype(offload_probe::of(&{name}))>" for name in symbols]
    probes += [f"offload_probe::show<offload_probe::codes<{groups.get(name, '')}>>" for name in symbols]
    lowered = _compile(f"{source}\n{_PROBE}", [*options, f"-arch=compute_{architecture}"], probes).lowered
    codes = [tuple(map(int, re.findall(r"Li(\d+)E", shown))) for shown in lowered]
    kernels = {
        name: Symbol(symbol, tuple(Parameter(_KINDS[code % 8], code // 8) for code in takes), group or None)
        for (name, symbol), takes, group in zip(symbols.items(), codes, codes[len(symbols) :], strict=False)
    }
    return Image(output.cubin if native else output.ptx, kernels)


def _architecture(generation: int) -> int:
    try:
        supported = nvrtc.nvrtcGetSupportedArchs()[1]
    except (OSError, RuntimeError) as error:
        raise UnavailableError(f"building kernels needs NVRTC: install Erstwhile's `cuda` extra ({error})") from error
    if generation < min(supported):
        raise UnavailableError(f"NVRTC builds for generation {min(supported)} and later, not for {generation}")
    return int(max(each for each in supported if each <= generation))


def _compile(source: str, options: Sequence[str], expressions: Sequence[str] = ()) -> _Output:
    if "\0" in source:
        raise BuildError("the program is not text: it holds a NUL character")
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"program", 0, [], [])
    try:
        for expression in expressions:
            nvrtc.nvrtcAddNameExpression(program, expression.encode())
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
        if status:
            log = _fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
            hint = ", whose kernels must be neither templates nor overloaded," if expressions else ""
            raise BuildError(f"the program{hint} did not build for CUDA", log.rstrip(b"\0").decode(errors="replace"))
        return _Output(
            _fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX),
            _fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN),
            [nvrtc.nvrtcGetLoweredName(program, expression.encode())[1].decode() for expression in expressions],
        )
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _fetch(program: Any, get_size: Any, get: Any) -> bytes:
    data = bytearray(get_size(program)[1])
    if data:
        get(program, data)
    return bytes(data)


def _source_name(symbol: str) -> str:
    return "::".join(_mangled_parts(symbol)) or symbol


def _mangled_parts(symbol: str) -> Iterator[str]:
    """`_Z5scalePf` has one part, and `_ZN4heat4stepEPf` two."""
    nested, rest = symbol.startswith("_ZN"), re.sub(r"^_ZN?L?", "", symbol)
    while symbol.startswith("_Z") and (length := re.match(r"\d+", rest)):
        end = length.end() + int(length[0])
        yield rest[length.end() : end]
        rest = rest[end:] if nested else ""

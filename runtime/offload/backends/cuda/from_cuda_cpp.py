"""Builds CUDA C++ with NVRTC, which needs no GPU."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cuda import pathfinder
from cuda.bindings import nvrtc

from ..._errors import BuildError, UnavailableError
from .. import Parameter, Source
from .ptx import Image, Ptx, Symbol

_KINDS: tuple[Any, ...] = ("buffer", "float", "signed", "unsigned", "integer", "bytes")
_INTEGERS = {"char": 8, "short": 16, "int": 32, "long": 64, "long long": 64}
# Each type that has numbers as its elements: their name, and how it is given by value.
_TYPES = {
    **{f"signed {name}": (f"int{bits}", "signed") for name, bits in _INTEGERS.items()},
    **{f"unsigned {name}": (f"uint{bits}", "unsigned") for name, bits in _INTEGERS.items()},
    **{
        f"{sign}{name.replace(' ', '')}{lanes}": (f"{sign}int{bits}", "bytes")
        for name, bits in _INTEGERS.items()
        for sign in ("", "u")
        for lanes in "1234"
    },
    **{
        f"{name}{lanes}": (f"float{bits}", "bytes")
        for name, bits in [("float", 32), ("double", 64)]
        for lanes in "1234"
    },
    "char": ("char", "signed"),
    "bool": ("bool", "unsigned"),
    "float": ("float32", "float"),
    "double": ("float64", "float"),
    "struct __half": ("float16", "float"),
    "struct __half2": ("float16", "bytes"),
    "struct __nv_bfloat16": ("bfloat16", "bytes"),
    "struct __nv_bfloat162": ("bfloat16", "bytes"),
}
_ELEMENTS = ["", *dict.fromkeys(element for element, _ in _TYPES.values())]

# Gives each parameter four numbers, which then show in the mangled name of a template's instance. It comes before
# the program, and has only reserved names, so that no macro of the program or of its options rewrites it.
_PROBE = "".join(
    [
        """
        template <long long... __oN> struct __o_list {};
        template <class __oT> struct __o_type { enum { __o_element = 0, __o_kind = __is_enum(__oT) ? 4 : 5 }; };
        template <class __oT> struct __o_type<const __oT> : __o_type<__oT> {};
        template <class __oT> struct __o_type<volatile __oT> : __o_type<__oT> {};
        template <class __oT> struct __o_type<const volatile __oT> : __o_type<__oT> {};
        """,
        *(
            f"template <> struct __o_type<{name}> "
            f"{{ enum {{ __o_element = {_ELEMENTS.index(element)}, __o_kind = {_KINDS.index(kind)} }}; }};\n"
            for name, (element, kind) in _TYPES.items()
        ),
        """
        template <class __oT> __device__ __o_list<0, alignof(__oT), __o_type<__oT>::__o_element, sizeof(__oT)>
            __o_pointer(__oT *, int);
        template <class __oT> __device__ __o_list<0, 0, 0, 0> __o_pointer(__oT *, long);
        template <class __oT> struct __o_of { typedef __o_list<__o_type<__oT>::__o_kind, sizeof(__oT), 0, 0> __o_is; };
        template <class __oT> struct __o_of<__oT *> { typedef decltype(__o_pointer((__oT *)0, 0)) __o_is; };
        template <int __oI, class __oF> struct __o_at { typedef __o_list<> __o_is; };
        template <class __oT, class... __oR> struct __o_at<0, void (*)(__oT, __oR...)> : __o_of<__oT> {};
        template <int __oI, class __oT, class... __oR>
            struct __o_at<__oI, void (*)(__oT, __oR...)> : __o_at<__oI - 1, void (*)(__oR...)> {};
        template <class __oList> __global__ void __o_show() {}
        #line 1 "program"
        """,
    ]
).rstrip(" ")


class _Output(NamedTuple):
    ptx: bytes
    cubin: bytes
    lowered: list[str]


def build(source: Source, generation: int) -> Image:
    architecture = _architecture(generation)
    options = [*source.options, *(f"-I{folder}" for folder in _header_folders())]
    if not any(re.match(r"--?std\b", option) for option in options):
        options.append("--std=c++17")
    if not any(re.match(r"-arch\b|--gpu-architecture\b", option) for option in options):
        # A cubin, if possible, as the PTX may be newer than the driver.
        options.append(f"-arch={'sm' if architecture == generation else 'compute'}_{architecture}")
    output = _compile(source, options)
    ptx = Ptx(output.ptx.decode(errors="replace"))
    # CUB's headers bring a kernel of their own.
    symbols = {name: symbol for symbol in ptx.kernels if not (name := _source_name(symbol)).startswith("cub::")}
    # Only the compiler knows the types behind typedefs and macros, and only now do we know which kernels to ask about.
    probes = {
        name: [f"__o_show<__o_at<{n}, decltype(&{name})>::__o_is>" for n in range(len(ptx.parameter_sizes(symbol)) + 1)]
        for name, symbol in symbols.items()
    }
    expressions = [expression for each in probes.values() for expression in each]
    virtual = [re.sub(r"^(-arch=|--gpu-architecture=)sm_", r"\1compute_", option) for option in options]
    lowered = _compile(source._replace(text=_PROBE + source.text), virtual, expressions).lowered
    answers = dict(zip(expressions, lowered, strict=True))
    kernels = {}
    for name, symbol in symbols.items():
        takes = tuple(_parameter(answers[expression]) for expression in probes[name][:-1])
        kernels[name] = Symbol(symbol, takes, ptx.traits(symbol), ptx.required_group(symbol))
    return Image(output.cubin or output.ptx, ptx, kernels)


def _parameter(lowered: str) -> Parameter:
    kind, size, element, stride = map(int, re.findall(r"Lx(\d+)E", lowered))
    # `long` has 32 bits on Windows.
    name = _ELEMENTS[element].replace("int64", "int32") if element and stride == 4 else _ELEMENTS[element]
    return Parameter(_KINDS[kind], size, name, 0 if element else stride)


@functools.cache
def _header_folders() -> list[str]:
    """The toolkit's headers, from NVIDIA's wheels or from an installed toolkit."""
    found = (pathfinder.find_nvidia_header_directory(part) for part in ("cudart", "cccl", "nvcc"))
    return list(dict.fromkeys(filter(None, found)))


def _architecture(generation: int) -> int:
    try:
        supported = nvrtc.nvrtcGetSupportedArchs()[1]
    except (OSError, RuntimeError) as error:
        raise UnavailableError(f"building kernels needs NVRTC: install Erstwhile's `cuda` extra ({error})") from error
    if generation < min(supported):
        raise UnavailableError(f"NVRTC builds for generation {min(supported)} and later, not for {generation}")
    return int(max(each for each in supported if each <= generation))


def _compile(source: Source, options: Sequence[str], expressions: Sequence[str] = ()) -> _Output:
    names, texts = ([each.encode() for each in part] for part in (source.headers, source.headers.values()))
    _, program = nvrtc.nvrtcCreateProgram(source.text.encode(), b"program", len(names), texts, names)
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

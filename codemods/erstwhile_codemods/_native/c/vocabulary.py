"""The words of C, C++ and CUDA that tell a declaration from an expression."""

from __future__ import annotations

import re

from .lexer import is_identifier


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


BUILT_IN = _words("void char short int long float double signed unsigned bool _Bool _Complex auto wchar_t")
TAGS = _words("struct union enum class")
QUALIFIERS = _words("const volatile restrict __restrict __restrict__ _Atomic")
SPECIFIERS = QUALIFIERS | _words(
    "static extern inline __inline __inline__ typedef register constexpr consteval constinit virtual explicit friend "
    "mutable thread_local _Thread_local __thread _Noreturn typename __global__ __device__ __host__ __shared__ "
    "__constant__ __managed__ __forceinline__ __extension__"
)
ONLY_IN_TYPES = BUILT_IN | TAGS | SPECIFIERS | _words("decltype typeof __typeof__")
OPERATORS = _words(
    "return else do case goto sizeof alignof _Alignof new delete throw co_return co_await co_yield defined operator "
    "using namespace public private protected if while for switch and or not xor bitand bitor compl not_eq requires"
)
ATTRIBUTES = _words("__attribute__ __attribute __declspec alignas _Alignas asm __asm __asm__ __launch_bounds__")
POINTERS = _words("* & && ...")
AFTER_NAME = _words("; , = ( [ ) : {") | ATTRIBUTES | {b""}
CONTROL = _words("for if while switch")
_MACRO_LIKE = re.compile(rb"(?:[A-Za-z]{1,6}_|_+)?[A-Z][A-Z0-9_]+")


def looks_like_macro(word: bytes) -> bool:
    return _MACRO_LIKE.fullmatch(word) is not None


def is_name(text: bytes) -> bool:
    return is_identifier(text) and text not in OPERATORS and text not in SPECIFIERS and text not in ATTRIBUTES

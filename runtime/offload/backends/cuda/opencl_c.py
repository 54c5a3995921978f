"""Rewrites the common core of OpenCL C as CUDA C++. Lines keep their numbers."""

import itertools
import re
from importlib import resources

_TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""", re.S)
_REQUIRED_GROUP = re.compile(r"reqd_work_group_size\s*\(([^;{}]*?)\)\s*\)\s*\)[^;{}]*?\b(\w+)\s*\((?!\()")
_WORDS = {
    "kernel": 'extern "C" __global__',
    "global": "",
    "private": "",
    "restrict": "__restrict__",
    # Free names in C.
    "class": "offload_class",
    "new": "offload_new",
    "delete": "offload_delete",
    "this": "offload_this",
    "template": "offload_template",
}


def is_opencl_c(source: str) -> bool:
    words = _words(source)
    pairs = itertools.pairwise(words)
    marked = "__kernel" in words or any(a == "kernel" and b in ("void", "__attribute__") for a, b in pairs)
    return marked and "__global__" not in words


def translate(source: str) -> str:
    def replace(token: re.Match[str]) -> str:
        word = token[0].removeprefix("__")
        if word not in ("local", "constant"):
            return _WORDS.get(word, token[0])
        # Pointers need no address space in CUDA; storage does.
        declaration = re.split(r"[;=,\[){]", source[token.end() : token.end() + 400], maxsplit=1)[0]
        if "*" in declaration:
            return ""
        return "__shared__" if word == "local" else "__constant__"

    prelude = resources.files(__package__).joinpath("opencl_c.cuh").read_text("utf-8")
    return f'{prelude}\n#line 1 "program"\n{_TOKEN.sub(replace, source)}'


def required_groups(source: str) -> dict[str, str]:
    """For each kernel that demands a local size, which CUDA does not know of, its three expressions."""
    return {name: sizes for sizes, name in _REQUIRED_GROUP.findall(" ".join(_words(source)))}


def _words(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))]

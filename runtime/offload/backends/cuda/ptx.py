"""Reads and edits PTX, as compilers write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._errors import BuildError
from .. import Parameter

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.S)
_HEADER = re.compile(r"(?:\.(?:visible|weak|extern)\s+)?\.(entry|func)\s+(?:\([^()]*\)\s*)?([\w$]+)[^{;]*([{;])")
_WORD = re.compile(r"[\w$]+")
# Whatever lets the threads of a block, or of a warp, notice each other, or ends a thread outright.
_COOPERATION = re.compile(
    r"\.shared|\.sync|\bbar\.|barrier|activemask|\bexit\b"
    r"|\.reqntid|cluster|\.callprototype|%(?:lane|n?warpid|total_smem)"
)
_PLACE = re.compile(r"%(n?(?:tid|ctaid))\.([xyz])")
# A variable that can be written, or that can lead to one. The compilers' own strings and tables are left out.
_VARIABLE = re.compile(
    r"^(?:\.\w+\s+)?\.(?:global|const(?=[^;]*=[^;]*\b[A-Za-z_]))"
    r"\s[^=;\[]*?\s(?!_?\$|__cudart_|__const)([\w$]+)\s*[=;\[]",
    re.M,
)

_OPENING = """
.reg .u32 %offload_thread, %offload_threads, %offload_block, %offload_tid, %offload_ntid;
.reg .pred %offload_beyond;
mov.u32 %offload_tid, 0;
mov.u32 %offload_ntid, 1;
"""
_FIND_PLACE = """
.reg .u32 %offload_ctaid_{0}, %offload_nctaid_{0};
mov.u32 %offload_thread, %tid.{0};
mov.u32 %offload_threads, %ntid.{0};
mov.u32 %offload_block, %ctaid.{0};
mad.lo.u32 %offload_ctaid_{0}, %offload_block, %offload_threads, %offload_thread;
ld.param.u32 %offload_nctaid_{0}, [offload_size_{0}];
setp.ge.u32 %offload_beyond, %offload_ctaid_{0}, %offload_nctaid_{0};
@%offload_beyond ret;
"""
_LOOP = """
$offload_item:
{}
$offload_next:
mov.u32 %offload_block, %nctaid.x;
mad.lo.u32 %offload_ctaid_x, %offload_block, %offload_threads, %offload_ctaid_x;
setp.ge.u32 %offload_beyond, %offload_ctaid_x, %offload_nctaid_x;
@!%offload_beyond bra $offload_item;
ret;
"""


class Routine(NamedTuple):
    """A kernel or a function: where its definition starts, where its body does, and where both end."""

    is_kernel: bool
    start: int
    body: int
    end: int


class Traits(NamedTuple):
    """What a launch must know of a kernel's code."""

    # Its work items cannot tell which of them share a block, except by reading their place.
    independent: bool
    needs_shared_memory: bool
    # It asks the driver for the grid's barrier, which only a cooperative launch has.
    synchronizes_grid: bool
    # It reads the number of dimensions from the lowest two bits of the size of its dynamic shared memory.
    reads_dimensions: bool


class Symbol(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    traits: Traits
    required_group: tuple[int, ...] | None


class Image(NamedTuple):
    """What the driver loads, the PTX that it came from, and its kernels by the names that the source gives them."""

    code: bytes
    ptx: Ptx
    kernels: dict[str, Symbol]


class Ptx:
    def __init__(self, text: str) -> None:
        self.text = _COMMENT_OR_STRING.sub(lambda found: found[0] if found[0][0] == '"' else "", text.rstrip("\0"))
        self.routines = dict(self._find_routines())
        self._dynamic_arrays = set(re.findall(r"\.extern\s+\.shared\s[^;]*?([\w$]+)\[\]", self.text))
        self._variables = set(_VARIABLE.findall(self.text))

    def _find_routines(self) -> Iterator[tuple[str, Routine]]:
        at, braces = 0, re.compile(r"[{}]")
        while header := _HEADER.search(self.text, at):
            at, depth = header.end(), int(header[3] == "{")
            while depth and (brace := braces.search(self.text, at)):
                at, depth = brace.end(), depth + (1 if brace[0] == "{" else -1)
            if header[3] == "{":
                yield header[2], Routine(header[1] == "entry", header.start(), header.end(), at)

    @property
    def kernels(self) -> list[str]:
        return [name for name, routine in self.routines.items() if routine.is_kernel]

    def header(self, name: str) -> str:
        return self.text[self.routines[name].start : self.routines[name].body]

    def definition(self, name: str) -> str:
        return self.text[self.routines[name].start : self.routines[name].end]

    def required_group(self, kernel: str) -> tuple[int, ...] | None:
        found = re.search(r"\.reqntid\s+([\d, ]+)", self.header(kernel))
        return (*map(int, found[1].split(",")), 1, 1)[:3] if found else None

    def parameter_sizes(self, kernel: str) -> list[int]:
        found = re.findall(r"\.param\s(?:[^,]*?\s)??\.[bsuf](\d+)\s[^,\[)]*(?:\[(\d+)\])?", self.header(kernel))
        return [int(bits) // 8 * int(count or 1) for bits, count in found]

    def reach(self, kernel: str) -> str:
        """The kernel's definition, and then that of each function which it may call."""
        return "".join(map(self.definition, [kernel, *self._callees(kernel)]))

    def traits(self, kernel: str) -> Traits:
        code = self.reach(kernel)
        called = code[len(self.definition(kernel)) :]
        words = set(_WORD.findall(code))
        # The form for any size is a module of its own, which would have its own copy of a variable.
        bound_to_blocks = self._variables & words or _COOPERATION.search(code) or _PLACE.search(called)
        return Traits(
            independent=not bound_to_blocks,
            needs_shared_memory=bool(self._dynamic_arrays & words),
            synchronizes_grid=bool(re.search(r"%envreg[12]\b", code) and re.search(r"\btrap\b", code)),
            reads_dimensions=False,
        )

    def _callees(self, kernel: str) -> set[str]:
        found, unread = {kernel}, [kernel]
        while unread:
            new = (self.routines.keys() & _WORD.findall(self.definition(unread.pop()))) - found
            found |= new
            unread += new
        return found - {kernel}

    def for_any_size(self, kernel: str) -> str:
        """A module of one independent kernel, which takes the global size as three more parameters.

        A thread takes work items along the first axis, a grid's width apart, and sees each as a block of one. So
        blocks need not divide the size, and however the kernel works out its place, it finds exactly that many items.
        """
        before, parameters, after = re.split(r"\(([^)]*)\)", self.header(kernel), maxsplit=1)
        sizes = [f".param .u32 offload_size_{axis}" for axis in "xyz"]
        header = f"{before}({', '.join([parameters, *sizes] if parameters.strip() else sizes)}){after}"
        body = self.text[self.routines[kernel].body : self.routines[kernel].end - 1]
        body = _PLACE.sub(lambda old: f"%offload_{old[1]}" + f"_{old[2]}" * ("ctaid" in old[1]), body)
        body = re.sub(r"(?<![\w$%.])ret(?:\.uni)?\s*;", "bra $offload_next;", body)
        edited = "".join([header, _OPENING, *(_FIND_PLACE.format(axis) for axis in "zyx"), _LOOP.format(body), "}"])
        pieces, at = [], 0
        for name in self.kernels:
            pieces += [self.text[at : self.routines[name].start], edited if name == kernel else ""]
            at = self.routines[name].end
        return "".join([*pieces, self.text[at:]])


def with_local_parameters(text: str) -> str:
    """CUDA has no pointer to shared memory as a parameter. Each becomes an offset into the dynamic array."""
    pointer = r"\s\.ptr\s*\.shared\s*\.align\s+\d+\s+([\w$]+)"
    names = re.findall(pointer, text)
    text = re.sub(pointer, r" \1", text)
    for name in map(re.escape, names):
        load = rf"ld\.param\.[bsu](32|64)\s+(%\w+),\s*\[{name}(?:\+0)?\];"
        shift = r"{ .reg .u\1 %offload_base; mov.u\1 %offload_base, offload_local; add.u\1 \2, \2, %offload_base; }"
        text, loads = re.subn(load, rf"\g<0> {shift}", text)
        if len(re.findall(rf"(?<![\w$]){name}(?![\w$])", text)) != loads + 1:
            raise BuildError("the program did not build for CUDA", f"the address of the parameter {name} is taken")
    array = r"\g<0>\n.extern .shared .align 128 .b8 offload_local[];"
    return re.sub(r"\.address_size\s+64", array, text, count=1) if names else text


def no_newer_than(text: str, driver_version: int) -> str:
    """NVRTC marks its PTX with its own version, which an older driver refuses even if it knows every instruction."""
    major, minor = divmod(driver_version, 1000)
    # CUDA 13.0 brought PTX 9.0, and they rise together.
    known = (major - 4, minor // 10)
    marked = re.compile(r"\.version\s+(\d+)\.(\d+)")
    return marked.sub(lambda old: ".version {}.{}".format(*min(known, (int(old[1]), int(old[2])))), text, count=1)

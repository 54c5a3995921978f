"""Reads what surrounds a running instruction from its bytecode, which code without a source file has too."""

from __future__ import annotations

import dis
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from types import CodeType, FrameType
from typing import Any, NamedTuple

#: A variable, and whether it is a function's own.
Name = tuple[str, bool]

_ENDINGS = frozenset(("exit", "_exit", "abort", "fail"))
_REPORTS = frozenset(("exc_info", "exception", "print_exc", "format_exc"))
_READ_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_FILLER = ("EXTENDED_ARG", "NOP", "NOT_TAKEN", "PUSH_NULL")


class Clause(NamedTuple):
    """An `except` clause, or a `with` statement that names exceptions, as `suppress` and `pytest.raises` do."""

    names: tuple[Name, ...] | None  # None for a bare `except`
    may_continue: bool = True
    may_raise: bool = False
    reports: bool = False  # it looks at the error


class Place(NamedTuple):
    handlers: list[list[Clause]]  # for each `try` and `with` around the instruction, innermost first
    arguments: tuple[Name, ...]  # the global names in the running call
    probes: bool  # it is a call of `hasattr`, or of `getattr` with a default
    imports: bool
    reads: str  # the attribute that it loads, or `getattr` if it calls that


# By identity, as hashing code takes as long as it is. Holding the code keeps its `id` from being used again.
_places: dict[tuple[int, int], tuple[CodeType, Place]] = {}
_MOST_PLACES = 4096


def place_of(frame: FrameType) -> Place:
    key = (id(frame.f_code), frame.f_lasti)
    if not (known := _places.get(key)):
        if len(_places) > _MOST_PLACES:
            _places.clear()
        known = _places[key] = (frame.f_code, _Listing(frame.f_code).place(frame.f_lasti))
    return known[1]


def steps(code: CodeType) -> Iterator[tuple[str, str]]:
    """Each operation of `code` and of the code in it, with the name that it takes."""
    for instruction in dis.get_instructions(code):
        if instruction.opname not in _FILLER:
            # From 3.13 on, one instruction may stand for two, each with a variable.
            names = instruction.argval if "_FAST_" in instruction.opname else None
            first, *second = names if isinstance(names, tuple) else [instruction.argval]
            yield instruction.opname, first if isinstance(first, str) else ""
            yield from (("LOAD_FAST", name) for name in second)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from steps(constant)


class _Listing:
    def __init__(self, code: CodeType) -> None:
        bytecode: Any = dis.Bytecode(code)
        self._table = bytecode.exception_entries
        self._all: list[dis.Instruction] = [each for each in bytecode if each.opname not in _FILLER]
        self._offsets = [each.offset for each in self._all]

    def place(self, offset: int) -> Place:
        index = bisect_right(self._offsets, offset) - 1
        running = self._all[index]
        call = self._since(index, _start(running)) if "CALL" in running.opname else []
        callee = next((each.argval for each in call if each.argval in ("hasattr", "getattr")), "")
        probes = callee == "hasattr" or (callee == "getattr" and running.arg == 3)
        arguments = tuple(name for name in _names(call) if not name[1])
        is_by_name = callee == "getattr" == call[0].argval and running.arg in (2, 3)
        reads = running.argval if running.opname in _READ_ATTRIBUTES else callee * is_by_name
        return Place(list(self._handlers(offset)), arguments, probes, running.opname == "IMPORT_NAME", reads)

    def _since(self, index: int, start: tuple[int, int]) -> list[dis.Instruction]:
        """The instructions just before `index` whose source lies at or after `start`."""
        return list(takewhile(lambda each: _start(each) >= start, reversed(self._all[:index])))[::-1]

    def _at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset - 1)

    def _handlers(self, offset: int) -> Iterator[list[Clause]]:
        for _ in self._table:
            entry = next((entry for entry in self._table if entry.start <= offset < entry.end), None)
            if not entry:
                return
            offset, index = entry.target, self._at(entry.target)
            if self._all[index].opname != "PUSH_EXC_INFO":
                continue  # It only cleans up.
            if self._all[index + 1].opname == "WITH_EXCEPT_START":
                body = self._at(min(other.start for other in self._table if other.target == offset))
                yield [Clause(_names(self._since(body, (_start(self._all[index + 1])[0], 0))))]
            else:
                yield list(self._clauses(index + 1))

    def _clauses(self, index: int) -> Iterator[Clause]:
        while self._all[index].opname != "POP_TOP":
            test = list(takewhile(lambda each: each.opname.startswith(("LOAD_", "BUILD_")), self._all[index:]))
            index += len(test)
            if self._all[index].opname != "CHECK_EXC_MATCH":
                return  # A `finally`, or the end of the clauses.
            yield self._clause(_names(test), index + 2)
            index = self._at(self._all[index + 1].argval)
        yield self._clause(None, index)

    def _clause(self, names: tuple[Name, ...] | None, start: int) -> Clause:
        continues = raises = False
        reports = self._all[start].opname.startswith("STORE_")
        pending, seen = [start], set()
        while pending:
            if (index := pending.pop()) in seen:
                continue
            seen.add(index)
            each = self._all[index]
            word = each.argval if each.opcode in dis.hasname else ""
            reports |= word in _REPORTS
            raises |= word.startswith("assert")  # A test's method, which does what the statement does.
            if each.opname in ("RAISE_VARARGS", "RERAISE") or word in _ENDINGS:
                raises = True
            elif each.opname == "POP_EXCEPT":
                continues = True
            else:
                pending += [self._at(each.argval)] if each.opcode in dis.hasjrel else []
                pending += [] if each.opname.startswith("JUMP_") and "_IF_" not in each.opname else [index + 1]
        return Clause(names, continues, raises, reports)


def _start(instruction: dis.Instruction) -> tuple[int, int]:
    positions = instruction.positions
    return (positions.lineno or 0, positions.col_offset or 0) if positions else (0, 0)


def _names(instructions: list[dis.Instruction]) -> tuple[Name, ...]:
    loads = (each for each in instructions if each.opname.startswith("LOAD_") and each.opname != "LOAD_CONST")
    return tuple((each.argval, each.opcode not in dis.hasname) for each in loads if isinstance(each.argval, str))

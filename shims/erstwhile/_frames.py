"""Finds the user's frame behind the tools that use a name for them, and tells what a frame or its code does."""

from __future__ import annotations

import sys

from ._typing import TYPE_CHECKING, Any, Callable, CellType, CodeType, FrameType, FunctionType, Iterable

# `warnings` and `logging` skip frames whose file name has these two words, so a shim shifts nobody's `stacklevel`.
SHIM_FILE = "<erstwhile shim, skipped like importlib._bootstrap>"
MOCKS = ("unittest.mock", "mock.mock")
#: Their `replace` and `evolve` call a constructor with each field that they were not given, under its new name.
COPIERS = ("dataclasses", "attr._make", "attr._funcs")
_OWN = ("_paths", "_hooks", "_proxy", "_patching", "_interpreter", "_namespace", "_subclasses", "_callables", "_absent")
_OWN_KINDS = ("name", "module", "member", "override", "inheritance", "state", "setters", "parameter", "call", "removal")
_SCANNERS = ("inspect", "pydoc", "doctest", "abc", "typing", "rlcompleter", *COPIERS, "unittest.loader")
_PYTEST_SCANNERS = ("_pytest.compat", "_pytest.fixtures", "_pytest.python", "_pytest.unittest", "_pytest.doctest")

# Modules that touch names for someone else. Each has the functions in which reading a name is a use by their caller;
# their other accesses only look around or undo a patch. None stands for all of its functions.
INTERMEDIARIES: dict[str, tuple[str, ...] | None] = {
    **dict.fromkeys((*_SCANNERS, *_PYTEST_SCANNERS, "_frozen_importlib", "importlib._bootstrap"), ()),
    **dict.fromkeys((f"{__package__}.{name}" for name in _OWN), ()),
    **dict.fromkeys((f"{__package__}._kinds.{name}" for name in _OWN_KINDS), ()),
    **dict.fromkeys(MOCKS, ("get_original", "_dot_lookup")),
    **dict.fromkeys(("importlib", "pkgutil", "pickle", "copy", "enum", "contextlib", "pytest_mock.plugin")),
    **dict.fromkeys(("functools", "string", "shelve", "logging.config", "importlib.util", "importlib.metadata")),
    **dict.fromkeys(f"importlib.resources.{name}" for name in ("_common", "_functional", "_legacy")),
    **dict.fromkeys(("importlib.resources", "importlib._common")),  # where Python 3.10 has them
    "_pytest.monkeypatch": ("setattr", "delattr", "resolve"),
}

_hidden: dict[int, tuple[CodeType, CodeType]] = {}  # Most shims are closures, which share their code.

if TYPE_CHECKING:
    from typing import TypeVar

    _Function = TypeVar("_Function", bound=Callable[..., Any])


def transparent(function: _Function) -> _Function:
    """Hide a function's frame from `stacklevel`, for one that stands between a caller and a library."""
    code = function.__code__
    if id(code) not in _hidden:
        _hidden[id(code)] = (code, code.replace(co_filename=SHIM_FILE))
    function.__code__ = _hidden[id(code)][1]
    return function


def leave_traceback(*, every_shim: bool = False) -> None:
    """Called in a shim's `except`, before a bare `raise`: the traceback then reads as it would without the shim.

    Python 3.10 keeps a traceback of its own, so there the shim's frame stays.
    """
    _, error, traceback = sys.exc_info()
    if error and traceback:
        rest = traceback.tb_next
        while every_shim and rest and _is_ours(rest.tb_frame):
            rest = rest.tb_next
        error.with_traceback(rest)


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "<string>"))


def only_looks(frame: FrameType, writing: bool) -> bool:
    """Whether this access is introspection, or the second half of a patch whose first half has warned."""
    uses = INTERMEDIARIES.get(module_of(frame))
    return uses is not None and (writing or frame.f_code.co_name not in uses)


def is_patching(frame: FrameType) -> bool:
    """Whether the frame is `mock.patch` or `monkeypatch`, reading the name that it was given."""
    return frame.f_code.co_name in (INTERMEDIARIES.get(module_of(frame)) or ())


def behind_shims(frame: FrameType) -> FrameType:
    while frame.f_code.co_filename == SHIM_FILE and frame.f_back:
        frame = frame.f_back
    return frame


def outside_shims(frame: FrameType) -> FrameType:
    while frame.f_back and _is_ours(frame):
        frame = frame.f_back
    return frame


def _is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename == SHIM_FILE or module_of(frame).startswith(f"{__package__}.")


def user_of(frame: FrameType) -> FrameType:
    while frame.f_back and (module_of(frame) in INTERMEDIARIES or _is_ours(frame)):
        frame = frame.f_back
    return frame


def constructs(frame: FrameType) -> bool:
    """Whether the frame is a metaclass's `__call__`, which hands its caller's arguments to the constructor."""
    code = frame.f_code
    return (
        code.co_name == "__call__"
        and code.co_argcount > 0
        and isinstance(frame.f_locals.get(code.co_varnames[0]), type)
    )


def importer(frame: FrameType | None) -> FrameType | None:
    """For a finder: the frame that is importing. None if it only asks, as `importlib.util.find_spec` does."""
    while frame and frame.f_code.co_name != "_find_spec":
        frame = frame.f_back
    caller = frame and frame.f_back
    return user_of(caller) if caller and caller.f_code.co_name == "_find_and_load_unlocked" else None


def instructions(frame: FrameType, count: int) -> list[tuple[str, int]]:
    """The name and argument of the running instruction and of those before it, latest first."""
    from opcode import opname

    code, offset = frame.f_code.co_code, frame.f_lasti
    found: list[tuple[str, int]] = []
    while offset >= 0 and len(found) < count:
        if opname[code[offset]] not in ("CACHE", "EXTENDED_ARG"):
            found.append((opname[code[offset]], code[offset + 1]))
        offset -= 2
    return found


def is_star_import(frame: FrameType) -> bool:
    return instructions(frame, 1) in ([("IMPORT_STAR", 0)], [("CALL_INTRINSIC_1", 2)])


def is_from_import(frame: FrameType) -> bool:
    return any(name == "IMPORT_FROM" for name, _ in instructions(frame, 1))


def ends_augmented_assignment(frame: FrameType) -> bool:
    """Whether the frame is storing the result of `x.name += y`, whose read has already warned."""
    if sys.version_info < (3, 11):
        operations = [name.partition("_")[0] for name, _ in instructions(frame, 3)]
        return operations == ["STORE", "ROT", "INPLACE"]
    if frame.f_code.co_code[frame.f_lasti - 1] != 2:  # The argument of SWAP: most stores are told apart at once.
        return False
    match instructions(frame, 3):
        case [("STORE_ATTR", _), ("SWAP", 2), ("BINARY_OP", operator)]:
            return operator >= 13  # NB_INPLACE_ADD, the first of the in-place operators
    return False


def strings_in(values: Iterable[object], depth: int = 4) -> set[str]:
    """The strings among a function's constants or variables, and in the containers and the code among them."""
    found = set()
    for value in values:
        if type(value) is str:
            found.add(value)
        elif depth and type(value) in (tuple, list, set, frozenset, dict, CodeType):
            found |= strings_in(value.co_consts if type(value) is CodeType else value, depth - 1)  # type: ignore[arg-type]
    return found


def mentions(function: Any, word: str) -> bool:
    """Whether a function has the string `word`, or a table with it, in its code or in a variable that it reads."""
    if type(function) is not FunctionType or function.__code__.co_filename == SHIM_FILE:
        return False
    code, variables = function.__code__, function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
    names = [name for each in (code, *code.co_consts) if type(each) is CodeType for name in each.co_names]
    return word in strings_in([*code.co_consts, *cells, *map(variables.get, names)], depth=2)

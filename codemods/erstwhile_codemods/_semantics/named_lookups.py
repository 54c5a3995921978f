"""Strings that name things."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .. import _dotted as dotted
from .._prefilter.positions import may_be_code, may_follow_dot
from . import dynamic_imports
from .annotations import last_word
from .meanings import paths
from .program import Node, Program
from .resolver import Resolver

WRITING_WORDS = ("delattr", "patch", "setattr", "spy")  # each call that writes by name has one of these
NAME_TAKERS = ("__dict__", "getattr", "getattr_static", "hasattr", "vars", *WRITING_WORDS)  # and each that reads
_DOTTED = re.compile(r"\.*[^\W\d]\w*(?:[.:][^\W\d]\w*)*")
_NAME_IS_WRITTEN = re.compile(rb"""\(\s*[\w.]+,\s*(["'])\w+\1[,)]""")
_PATCHERS = ("unittest.mock", "mock", "mock.mock", "asynctest", "asynctest.mock")
_READERS = {"builtins.getattr", "builtins.hasattr", "inspect.getattr_static"}
_WRITERS = {"builtins.setattr", "builtins.delattr", *(f"{module}.patch.object" for module in _PATCHERS)}
_PATH_READERS = {"importlib.util.find_spec", "pkgutil.resolve_name", "pydoc.locate", "runpy.run_module"}
_PATH_WRITERS = {f"{module}.{name}" for module in _PATCHERS for name in ("patch", "patch.dict")}
_MULTIPLE = {f"{module}.patch.multiple" for module in _PATCHERS}
_EVALUATORS = {"builtins.eval", "builtins.exec", "builtins.compile", "timeit.timeit", "timeit.repeat", "timeit.Timer"}


@dataclass(frozen=True, slots=True)
class NamedAttribute:
    """An attribute that is reached by name, as in `getattr(receiver, "name")`."""

    receiver: Node
    call: Node
    writes: bool


class NamedLookups:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def attribute(self, name: Node) -> NamedAttribute | None:
        """The attribute that a string names, or a keyword of `patch.multiple`."""
        if found := self._in_patched_namespace(name):
            return found
        call, argument = _call_of(name)
        if not call or not isinstance(call.syntax, ast.Call):
            return None
        targets = [
            *call.syntax.args[:1],
            *(keyword.value for keyword in call.syntax.keywords if keyword.arg == "target"),
        ]
        called = self._called(call)
        if isinstance(name.syntax, ast.keyword):
            is_name = bool(called & _MULTIPLE)
        else:
            is_name = argument in (1, "attribute", "name") and bool(called & (_READERS | _WRITERS))
        if not is_name or not targets or (isinstance(targets[0], ast.Constant) and called & {"pytest.setattr"}):
            return None
        return NamedAttribute(call.down(targets[0]), call, writes=not called & _READERS)

    def _in_patched_namespace(self, name: Node) -> NamedAttribute | None:
        """A keyword or a key of `patch.dict(vars(receiver), …)`."""
        call = name.up().up() if name.syntax in getattr(name.parent, "keys", ()) else name.up()
        match call.syntax:
            case ast.Call(ast.Attribute(_, "dict"), [ast.Attribute(receiver, "__dict__") as names, *_]) | ast.Call(
                ast.Attribute(_, "dict"), [ast.Call(ast.Name("vars"), [receiver]) as names, *_]
            ) if self._called(call) & _PATH_WRITERS:
                return NamedAttribute(call.down(names, receiver), call, writes=True)
        return None

    def name_asked_of(self, receiver: Node) -> Node | None:
        """The name in a call that looks an attribute of `receiver` up, as `getattr(receiver, name)` does."""
        match receiver.parent:
            case ast.Call(_, [first, name, *_]) if first is receiver.syntax:
                return asked if self.attribute(asked := receiver.up().down(name)) else None
        return None

    def is_imported(self, string: Node) -> bool:
        """Whether a dotted string is surely looked up: imported, patched or located."""
        call, argument = _call_of(string)
        if dynamic_imports.module_argument((call or string.up()).syntax) is string.syntax:
            return True
        if not call or argument not in (0, "target", "name", "mod_name"):
            return False
        if last_word(getattr(call.syntax, "func", None)) in dynamic_imports.IMPORTERS:
            return True
        return bool(self._called(call) & {*_PATH_READERS, *_PATH_WRITERS, *_MULTIPLE, "pytest.setattr"})

    def is_patched(self, string: Node) -> bool:
        call, _ = _call_of(string)
        return bool(call and self._called(call) & {*_PATH_WRITERS, "pytest.setattr"})

    def is_evaluated(self, string: Node) -> bool:
        call, _ = _call_of(string)
        return bool(call and self._called(call) & _EVALUATORS)

    def searched(self, program: Program) -> list[Node]:
        """The receivers in a program whose attributes are looked up by a name that is not written there."""
        if NamedLookups not in program.facts:
            program.facts[NamedLookups] = [found.trail for found in self._find_searched(program)]
        return [Node(program, trail) for trail in program.facts[NamedLookups]]

    def _find_searched(self, program: Program) -> Iterator[Node]:
        for word in ("getattr", "getattr_static", "hasattr", "setattr", "delattr", "object", "vars", "__dict__"):
            for site in program.sites(word, wanted=_may_search):
                match site.syntax, site.parent:
                    case ast.Attribute(receiver, "__dict__"), _:
                        yield site.down(receiver)
                    case ast.Name("vars") as function, ast.Call(called, [receiver]) if called is function:
                        yield site.up().down(receiver)
                    case function, ast.Call(called, [receiver, name, *_]) if called is function:
                        if not isinstance(name, ast.Constant) and self.name_asked_of(site.up().down(receiver)):
                            yield site.up().down(receiver)

    def _called(self, call: Node) -> set[str]:
        assert isinstance(call.syntax, ast.Call)
        function = call.syntax.func
        # Fixtures arrive as parameters, so they are known by their names.
        receiver, _, method = dotted.of_node(function).removeprefix("self.").partition(".")
        if receiver.endswith("mocker"):
            return {"mock.patch.object" if method == "spy" else f"mock.{method}"}
        found = paths(self._resolver.meanings(call.down(function)))
        if isinstance(function, ast.Attribute) and last_word(function) in ("setattr", "delattr") and not found:
            return {"builtins.setattr", "pytest.setattr"}
        return found


def _may_search(text: bytes, start: int, end: int) -> bool:
    if text.startswith(b"object", start) and not (text.startswith(b"(", end) and may_follow_dot(text, start, end)):
        return False
    return not _NAME_IS_WRITTEN.match(text, end) and may_be_code(text, start, end)


def is_written(searched: Node) -> bool:
    """`setattr(x, name, …)`, or a change of `x.__dict__` or `vars(x)` under a key that is not written there."""
    holder = searched.up()
    match holder.syntax, holder.parent:
        case ast.Call(ast.Name("setattr")), _:
            return True
        case _, ast.Subscript(_, key, ast.Store()):
            return not isinstance(key, ast.Constant)
        case _, ast.Attribute(_, "update" | "setdefault"):
            given = getattr(holder.trail[-3], "args", ())
            return [dotted.of_node(each) for each in given] != ["self.__dict__"]  # a copy brings nothing new
    return isinstance(getattr(holder.syntax, "ctx", None), ast.Store)


def dotted_words(text: str) -> list[tuple[str, int]]:
    """The words of a string that is one dotted path, each with its offset in bytes."""
    if not _DOTTED.fullmatch(text):
        return []
    return [(word[0].decode(), word.start()) for word in re.finditer(rb"[^.:]+", text.encode())]


def _call_of(value: Node) -> tuple[Node | None, int | str | None]:
    """The call that a value is given to, and its position or keyword there."""
    parent = value.parent
    if isinstance(parent, ast.keyword):
        return value.up().up(), parent.arg
    if isinstance(parent, ast.Call) and value.syntax is not parent.func:
        return value.up(), next((index for index, given in enumerate(parent.args) if given is value.syntax), None)
    return None, None

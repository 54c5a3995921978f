"""Strings that name things."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from .. import _dotted as dotted
from . import dynamic_imports
from .annotations import last_word
from .feeding import may_feed
from .meanings import paths
from .program import Node
from .resolver import Resolver

_DOTTED = re.compile(r"\.?[^\W\d]\w*(?:[.:][^\W\d]\w*)*")
_FIRST_NAME = re.compile(rb"\w+\(\s*(\w+)")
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

    def is_imported(self, string: Node) -> bool:
        """Whether a dotted string is surely looked up: imported, patched or located."""
        call, argument = _call_of(string)
        if dynamic_imports.module_argument((call or string.up()).syntax) is string.syntax:
            return True
        if not call or argument not in (0, "target", "name", "mod_name"):
            return False
        return bool(self._called(call) & {*_PATH_READERS, *_PATH_WRITERS, *_MULTIPLE, "pytest.setattr"})

    def is_patched(self, string: Node) -> bool:
        call, _ = _call_of(string)
        return bool(call and self._called(call) & {*_PATH_WRITERS, "pytest.setattr"})

    def is_evaluated(self, string: Node) -> bool:
        call, _ = _call_of(string)
        return bool(call and self._called(call) & _EVALUATORS)

    def computed_lookups(self, within: Node, may_start: Callable[[str], bool] = bool) -> list[Node]:
        """The receivers in a program whose attributes are looked up by a name that is not written there.

        `may_start` judges a receiver by its first name, before the code around it is parsed.
        """

        def is_wanted(code: bytes, at: int) -> bool:
            if code.startswith(b"object", at) and not code.endswith(b"patch.", 0, at):
                return False
            return not (first := _FIRST_NAME.match(code, at)) or may_start(first[1].decode())

        found = []
        for word in ("getattr", "hasattr", "setattr", "delattr", "object", "vars", "__dict__"):
            for site in within.program.sites(word, wanted=is_wanted):
                match site.syntax, site.parent:
                    case ast.Attribute(receiver, "__dict__"), _:
                        found.append(site.down(receiver))
                    case ast.Name("vars") as function, ast.Call(called, [receiver]) if called is function:
                        found.append(site.up().down(receiver))
                    case function, ast.Call(called, [_, name, *_]) if called is function:
                        attribute = not isinstance(name, ast.Constant) and self.attribute(site.up().down(name))
                        found += [attribute.receiver] if attribute else []
        return [receiver for receiver in found if may_feed(within, receiver)]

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

"""Whether a call reaches the function, method or constructor that a rule names."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._semantics.bindings import FUNCTIONS, parameters
from ..._semantics.classes import Ancestor, has_fields
from ..._semantics.meanings import Definition, External, Meaning, paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import origins_of
from ..._uses import Obstacle
from .owners import PROVED, Member, Receiver, class_behind
from .unknown_receivers import may_be_module

_PARTIALS = {"functools.partial", "functools.partialmethod"}
CONSTRUCTORS = ("__init__", "__new__")
_DEEPEST = 6


@dataclass(frozen=True, slots=True)
class Reach:
    """`shift` is how many of the call's positional arguments come before the first parameter; None if not known."""

    receiver: Receiver = PROVED
    shift: int | None = 0
    obstacle: Obstacle | None = None


@dataclass(frozen=True, slots=True)
class Callee:
    model: Model
    path: str
    old: str  # the keyword in question, before and after
    new: str
    position: int | None = None
    is_everyday: bool = False
    is_proved: bool = False  # what only may be the library's module does not count
    visited: tuple[ast.AST, ...] = ()  # the wrappers on the way here

    @property
    def called_path(self) -> str:
        """A constructor is called by its class's name."""
        return dotted.parent(self.path) if dotted.last(self.path) in CONSTRUCTORS else self.path

    @property
    def owner(self) -> str:
        """The class, if the path is a method's."""
        return self.model.libraries.owner_of(self.path)

    def reached_by(self, call: Node, depth: int = 0) -> Reach | None:
        syntax = call.syntax
        assert isinstance(syntax, ast.Call)
        if syntax.args and self._is_partial(call.down(syntax.func)):
            found = self.named_by(call.down(syntax.args[0]), depth)
            return found and replace(found, shift=None if found.shift is None else found.shift + 1)
        return self.named_by(call.down(syntax.func), depth)

    def named_by(self, function: Node, depth: int = 0) -> Reach | None:
        if depth > _DEEPEST:
            return None
        match function.syntax:
            case ast.Attribute(receiver, "__init__" | "__new__" as method):
                return self._explicit_constructor(function.down(receiver), method, depth)
            case ast.Attribute(receiver, word) | ast.Call(ast.Name("getattr"), [receiver, ast.Constant(str(word))]):
                if self.owner and word in self.model.rulebook.spellings(self.path):
                    if found := Member(self.model, self.owner, word).on(function.down(receiver)):
                        return Reach(found, None if self.model.classes.named_class(function.down(receiver)) else 0)
            case ast.Call(called) if self._is_partial(function.down(called)):
                reach = self.reached_by(function, depth + 1)
                return reach and replace(reach, shift=None)
        if (own_class := class_behind(self.model, function)) and function.text != "self":
            return self._constructor(self.model.classes.lineage(own_class), depth)
        meanings = self.model.resolver.meanings(function)
        if None in meanings and not (paths(meanings) or self.is_proved) and (suspected := self._suspected(function)):
            return suspected
        reaches = [self._of_meaning(meaning, function, depth) for meaning in meanings]
        if not (reach := next(filter(None, reaches), None)) and dotted.last(self.path) == "__call__":
            found = Member(self.model, self.owner, "__call__").on(function)
            return Reach(found) if found else None
        if not all(reaches) and (reach := reach or self._among_choices(function)):
            return replace(reach, obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, "this may also call something else"))
        return reach

    def _among_choices(self, function: Node) -> Reach | None:
        """From a table, or in a loop. A rare word needs no such evidence: that the function escapes is enough."""
        if not self.is_everyday or self.owner or not isinstance(function.syntax, ast.Name | ast.Subscript):
            return None
        model = self.model
        meanings = (it for each in origins_of(model, function, is_local=True) for it in model.resolver.meanings(each))
        return Reach() if self._key in map(model.libraries.identity, meanings) else None

    def _suspected(self, function: Node) -> Reach | None:
        """Taken from what may be the library's module, or the class of what may be the library's object."""
        model, path = self.model, self.called_path
        match function.syntax:
            case ast.Call(ast.Name("type"), [value]) | ast.Attribute(value, "__class__") if self.may_be_class:
                found = None if self.owner else Member(model, path, "__init__").on(function.down(value))
                doubt = Obstacle(Code.DOUBTFUL_RECEIVER, "this may be the library's class")
                return Reach(found, obstacle=doubt) if found else None
            case ast.Attribute(value, word) | ast.Call(ast.Name("getattr"), [value, ast.Constant(str(word)), *_]):
                if not self.owner and word in model.rulebook.spellings(path):
                    if may_be_module(model, function.down(value), path, is_everyday=self.is_everyday):
                        return Reach(
                            obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, "nothing shows whether it is the library's")
                        )
        return None

    def _is_partial(self, function: Node) -> bool:
        return bool(paths(self.model.resolver.meanings(function)) & _PARTIALS)

    def _of_meaning(self, meaning: Meaning, function: Node, depth: int) -> Reach | None:
        if self.model.libraries.identity(meaning) == self._key:
            return Reach()
        if self.owner and isinstance(meaning, External) and dotted.top(meaning.path) == dotted.top(self.path):
            # A library may offer the methods of one object as its functions, as `random` does.
            origin = self.model.libraries.origin(meaning.path)
            if isinstance(origin, Definition) and isinstance(origin.node.parent, ast.Assign):
                meaning = origin
        if isinstance(meaning, Definition) and isinstance(meaning.node.syntax, FUNCTIONS):
            return self.forwarded(meaning.node, depth)
        if isinstance(meaning, Definition) and not meaning.is_class:
            # A variable that holds a bound method or a partial.
            assignment = meaning.node.up()
            if isinstance(assignment.syntax, ast.Assign):
                return self.named_by(assignment.down(assignment.syntax.value), depth + 1)
            return None
        is_class = isinstance(meaning, Definition) or self.model.classes.named_class(function)
        return self._constructor(self.model.classes.lineage(meaning), depth) if is_class else None

    @property
    def _key(self) -> str:
        return self.model.libraries.identity(External(self.called_path))

    @property
    def may_be_class(self) -> bool:
        libraries = self.model.libraries
        origin = libraries.origin(libraries.present(self.path))
        is_function = isinstance(origin, Definition) and isinstance(origin.node.syntax, FUNCTIONS)
        return not is_function or dotted.last(self.path) in CONSTRUCTORS

    def _explicit_constructor(self, receiver: Node, method: str, depth: int) -> Reach | None:
        classes = self.model.classes
        own_class = class_behind(self.model, receiver)
        if own_class and receiver.text.startswith("super"):
            if reach := self._constructor(classes.lineage(own_class)[1:], depth):
                return replace(reach, shift=int(method == "__new__"))
            # Finding subclasses parses every file that names the class, so the cheap questions come first.
            if len(classes.lineage(own_class)) > 1 or not self.may_be_class:
                return None
            combined = (classes.lineage(each) for each in classes.subclasses(own_class))
            if any(self._key in (a.key for a in each) for each in combined):
                reason = "`super()` reaches the library's class only in some subclasses"
                return Reach(obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, reason))
            return None
        named = own_class or next(iter(self.model.resolver.meanings(receiver)), None)
        reach = self._constructor(classes.lineage(named), depth)
        return reach and replace(reach, shift=None)

    def _constructor(self, lineage: Sequence[Ancestor], depth: int) -> Reach | None:
        keys = [ancestor.key for ancestor in lineage]
        for ancestor in lineage[: keys.index(self._key)] if self._key in keys else ():
            if not ancestor.key:
                return Reach(obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, "a base class cannot be resolved"))
            if _has_own_field(ancestor, lineage[keys.index(self._key) :], self.old):
                return None
            if constructor := next(_constructors(ancestor), None):
                return self.forwarded(constructor, depth) or self._beside(constructor, lineage[keys.index(self._key) :])
        if self._key in keys:
            return Reach()
        own = (
            each
            for ancestor in lineage
            if self.model.classes.is_own(ancestor.definition)
            for each in _constructors(ancestor)
        )
        return next((self.forwarded(constructor, depth) for constructor in own), None)

    def _beside(self, constructor: Node, inherited: Sequence[Ancestor]) -> Reach | None:
        """`__new__` and `__init__` both get a call's keywords, so an override of one does not shield the other."""
        other = CONSTRUCTORS[getattr(constructor.syntax, "name", "") == "__init__"]
        if constructor.up().bindings(other) if isinstance(constructor.parent, ast.ClassDef) else False:
            return None
        theirs = (each.syntax for it in inherited if it.definition for each in it.definition.node.bindings(other))
        if isinstance(found := next(theirs, None), FUNCTIONS):
            if any(parameter.arg in (self.old, self.new) for parameter in parameters(found.args)):
                return Reach(obstacle=Obstacle(Code.CLASH, f"the library's `{other}` and an override both get it"))
        return None

    def forwarded(self, function: Node, depth: int) -> Reach | None:
        """A function that collects the keyword in `**kwargs` and hands that on."""
        syntax = function.syntax
        assert isinstance(syntax, FUNCTIONS)
        names = [parameter.arg for parameter in parameters(syntax.args)]
        if not syntax.args.kwarg or self.old in names or syntax in self.visited:
            return None
        return replace(self, visited=(*self.visited, syntax))._passed_on(function, names, depth)

    def _passed_on(self, function: Node, names: list[str], depth: int) -> Reach | None:
        syntax = function.syntax
        assert isinstance(syntax, FUNCTIONS) and syntax.args.kwarg
        mentions = function.program.names(syntax.args.kwarg.arg, within=syntax)
        for site in mentions:
            if (
                isinstance(site.parent, ast.keyword)
                and site.parent.arg is None
                and isinstance(site.trail[-3], ast.Call)
            ):
                if reach := self.reached_by(site.up().up(), depth + 1):
                    is_plain = len(mentions) == 1 and not syntax.decorator_list and self.new not in names
                    reason = f"`{syntax.name}` passes its keywords on to it, and may look at them too"
                    obstacle = reach.obstacle if is_plain else Obstacle(Code.PASSED_AS_DATA, reason)
                    return Reach(reach.receiver, None, obstacle)
        return None


def _has_own_field(ancestor: Ancestor, inherited: Sequence[Ancestor], word: str) -> bool:
    """A constructor that is generated from fields takes the keyword itself."""
    own = ancestor.definition
    if not own or not has_fields(own) or not own.defines(word) or own.defines("__init__"):
        return False
    return not any(each.definition and has_fields(each.definition) for each in inherited)


def _constructors(ancestor: Ancestor) -> Iterator[Node]:
    if ancestor.definition:
        program = ancestor.definition.node.program
        table = program.bindings(ancestor.definition.node.trail)
        for binding in (binding for name in CONSTRUCTORS for binding in table.get(name, ())[-1:]):
            if isinstance(binding.syntax, FUNCTIONS):
                yield Node(program, binding.trail)

"""Whether a call reaches the function, method or constructor that a rule names."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .. import _dotted as dotted
from .._findings import Code
from .._resolve.annotations import last_word
from .._resolve.bindings import FUNCTIONS, parameters
from .._resolve.classes import Ancestor
from .._resolve.meanings import Definition, External, Meaning, paths
from .._resolve.program import Cursor
from .._resolve.project import Project
from .._uses import Obstacle
from .receivers import PROVED, Member, Receiver, class_behind

_PARTIALS = {"functools.partial", "functools.partialmethod"}
_CONSTRUCTORS = ("__init__", "__new__")
_DEEPEST = 6


@dataclass(frozen=True, slots=True)
class Reach:
    """`shift` is how many of the call's positional arguments come before the first parameter; None if not known."""

    receiver: Receiver = PROVED
    shift: int | None = 0
    obstacle: Obstacle | None = None


@dataclass(frozen=True, slots=True)
class Callee:
    project: Project
    path: str
    old: str  # the keyword in question, before and after
    new: str
    visited: tuple[ast.AST, ...] = ()  # the wrappers on the way here

    @property
    def owner(self) -> str:
        """The class, if the path is a method's."""
        return self.project.libraries.owner_of(self.path)

    def reached_by(self, call: Cursor, depth: int = 0) -> Reach | None:
        node = call.node
        assert isinstance(node, ast.Call)
        if node.args and self._is_partial(call.down(node.func)):
            found = self.named_by(call.down(node.args[0]), depth)
            return found and replace(found, shift=None if found.shift is None else found.shift + 1)
        return self.named_by(call.down(node.func), depth)

    def named_by(self, function: Cursor, depth: int = 0) -> Reach | None:
        if depth > _DEEPEST or not self._may_lead_here(function):
            return None
        match function.node:
            case ast.Attribute(receiver, "__init__" | "__new__" as method):
                return self._explicit_constructor(function.down(receiver), method, depth)
            case ast.Attribute(receiver, word) | ast.Call(ast.Name("getattr"), [receiver, ast.Constant(str(word))]):
                if self.owner and word in self.project.rulebook.spellings(self.path):
                    found = Member(self.project, self.owner, word).on(function.down(receiver))
                    is_unbound = self.project.classes.named_class(function.down(receiver))
                    return Reach(found, None if is_unbound else 0) if found else None
            case ast.Call(called) if self._is_partial(function.down(called)):
                reach = self.reached_by(function, depth + 1)
                return reach and replace(reach, shift=None)
        if (own_class := class_behind(self.project, function)) and function.text != "self":
            return self._constructor(self.project.classes.lineage(own_class), depth)
        meanings = self.project.resolver.meanings(function)
        reaches = [self._of_meaning(meaning, function, depth) for meaning in meanings]
        if not (reach := next(filter(None, reaches), None)) and dotted.last(self.path) == "__call__":
            found = Member(self.project, self.owner, "__call__").on(function)
            return Reach(found) if found else None
        if reach and not all(reaches):
            return replace(reach, obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, "this may also call something else"))
        return reach

    def _is_partial(self, function: Cursor) -> bool:
        return b"partial" in function.program.code and bool(paths(self.project.resolver.nearby(function)) & _PARTIALS)

    def _may_lead_here(self, function: Cursor) -> bool:
        """By its word alone, so that no other file has to be parsed for most calls."""
        word, leads = last_word(function.node), self.project.leads
        if not word or word in _CONSTRUCTORS or word in leads.own(self.path) or dotted.last(self.path) == "__call__":
            return True
        if isinstance(function.node, ast.Name):
            bindings = [binding for _, binding in self.project.resolver.lookup(function, word).bindings]
            if not all(isinstance(it.node, ast.alias) and not it.node.asname for it in bindings):
                return True
        return word == "__class__" or word in leads.derived(self.path)

    def _of_meaning(self, meaning: Meaning, function: Cursor, depth: int) -> Reach | None:
        if self.project.libraries.identity(meaning) == self._key:
            return Reach()
        if isinstance(meaning, Definition) and isinstance(meaning.cursor.node, FUNCTIONS):
            return self._forwarded(meaning.cursor, depth)
        if isinstance(meaning, Definition) and not meaning.is_class:
            # A variable that holds a bound method or a partial.
            assignment = meaning.cursor.up()
            if isinstance(assignment.node, ast.Assign):
                return self.named_by(assignment.down(assignment.node.value), depth + 1)
            return None
        is_class = isinstance(meaning, Definition) or self.project.classes.named_class(function)
        return self._constructor(self.project.classes.lineage(meaning), depth) if is_class else None

    @property
    def _key(self) -> str:
        path = dotted.parent(self.path) if dotted.last(self.path) in _CONSTRUCTORS else self.path
        return self.project.libraries.identity(External(path))

    def _is_class(self) -> bool:
        """True also where that is not known."""
        libraries = self.project.libraries
        origin = libraries.origin(libraries.present(self.path))
        is_function = isinstance(origin, Definition) and isinstance(origin.cursor.node, FUNCTIONS)
        return not is_function or dotted.last(self.path) in _CONSTRUCTORS

    def _explicit_constructor(self, receiver: Cursor, method: str, depth: int) -> Reach | None:
        classes = self.project.classes
        own_class = class_behind(self.project, receiver)
        if own_class and receiver.text.startswith("super"):
            if reach := self._constructor(classes.lineage(own_class)[1:], depth):
                return replace(reach, shift=int(method == "__new__"))
            # Finding subclasses parses every file that names the class, so the cheap questions come first.
            if len(classes.lineage(own_class)) > 1 or not self._is_class():
                return None
            combined = (classes.lineage(each) for each in classes.subclasses(own_class))
            if any(self._key in (a.key for a in each) for each in combined):
                reason = "`super()` reaches the library's class only in some subclasses"
                return Reach(obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, reason))
            return None
        named = own_class or next(iter(self.project.resolver.meanings(receiver)), None)
        reach = self._constructor(classes.lineage(named), depth)
        return reach and replace(reach, shift=None)

    def _constructor(self, lineage: Sequence[Ancestor], depth: int) -> Reach | None:
        keys = [ancestor.key for ancestor in lineage]
        for ancestor in lineage[: keys.index(self._key)] if self._key in keys else ():
            if not ancestor.key:
                return Reach(obstacle=Obstacle(Code.DOUBTFUL_RECEIVER, "a base class cannot be resolved"))
            if constructor := next(_constructors(ancestor), None):
                return self._forwarded(constructor, depth)
        if self._key in keys:
            return Reach()
        own = (
            each
            for ancestor in lineage
            if self.project.classes.is_own(ancestor.definition)
            for each in _constructors(ancestor)
        )
        return next((self._forwarded(constructor, depth) for constructor in own), None)

    def _forwarded(self, function: Cursor, depth: int) -> Reach | None:
        """A function that collects the keyword in `**kwargs` and hands that on."""
        node = function.node
        assert isinstance(node, FUNCTIONS)
        names = [parameter.arg for parameter in parameters(node.args)]
        if not node.args.kwarg or self.old in names or node in self.visited:
            return None
        return replace(self, visited=(*self.visited, node))._passed_on(function, names, depth)

    def _passed_on(self, function: Cursor, names: list[str], depth: int) -> Reach | None:
        node = function.node
        assert isinstance(node, FUNCTIONS) and node.args.kwarg
        mentions = function.program.sites(node.args.kwarg.arg, within=node)
        mentions = [site for site in mentions if isinstance(site.node, ast.Name)]
        for site in mentions:
            if (
                isinstance(site.parent, ast.keyword)
                and site.parent.arg is None
                and isinstance(site.trail[-3], ast.Call)
            ):
                if reach := self.reached_by(site.up().up(), depth + 1):
                    is_plain = len(mentions) == 1 and not node.decorator_list and self.new not in names
                    reason = f"`{node.name}` passes its keywords on to it, and may look at them too"
                    obstacle = reach.obstacle if is_plain else Obstacle(Code.PASSED_AS_DATA, reason)
                    return Reach(reach.receiver, None, obstacle)
        return None


def _constructors(ancestor: Ancestor) -> Iterator[Cursor]:
    if ancestor.definition:
        program = ancestor.definition.cursor.program
        table = program.bindings(ancestor.definition.cursor.trail)
        for binding in (binding for name in _CONSTRUCTORS for binding in table.get(name, ())[-1:]):
            if isinstance(binding.node, FUNCTIONS):
                yield Cursor(program, binding.trail)

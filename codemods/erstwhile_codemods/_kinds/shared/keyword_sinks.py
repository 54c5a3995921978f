"""Whether a keyword ends in the function that it is given to, or goes on as data."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ... import _dotted as dotted
from ..._prefilter.positions import may_be_defined
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS, parameters
from ..._semantics.classes import OBJECT, Ancestor
from ..._semantics.meanings import Definition, External, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from .callees import CONSTRUCTORS, Callee
from .owners import class_behind, is_super

_PLAIN_DECORATORS = ("abstractmethod", "classmethod", "final", "overload", "override", "staticmethod")
_DEEPEST = 4  # functions that pass their keywords on


def takes_keyword(model: Model, call: Node, word: str) -> bool:
    """Whether the function is known, and has a parameter of this name."""
    return _Sink(model, word, "", is_strict=True).keeps(call)


def keeps_keyword(model: Model, call: Node, word: str, library: str, renamed: Callee | None = None) -> bool:
    """`library` is a class or a function of the rename's. Another library cannot hand a keyword on to it."""
    return _Sink(model, word, library, renamed).keeps(call)


@dataclass(frozen=True, slots=True)
class _Sink:
    model: Model
    word: str
    library: str
    renamed: Callee | None = None  # a keyword that is passed on to it has not ended
    is_strict: bool = False
    depth: int = 0

    def keeps(self, call: Node) -> bool:
        assert isinstance(call.syntax, ast.Call)
        return self._function_keeps(call.down(call.syntax.func), call)

    def _function_keeps(self, function: Node, call: Node) -> bool:
        model, meanings = self.model, self.model.resolver.meanings(function)
        if self.depth > _DEEPEST or (self.depth and self.renamed and self.renamed.named_by(function)):
            return False
        if None not in meanings or not isinstance(method := function.syntax, ast.Attribute):
            return bool(meanings) and all(self._meaning_keeps(meaning, call) for meaning in meanings)
        if own := class_behind(model, function.down(method.value)):
            if is_super(method.value):
                return self._class_keeps(model.classes.lineage(own)[1:], (method.attr,))
        if self.is_strict or method.attr == "update":  # a mapping keeps it as a key
            return False
        # A method of an unknown object is one of those that have its name.
        key = (_Sink, method.attr, self.word, self.renamed.path if self.renamed else self.library, self.depth)
        if key not in model.facts:
            defined = self._methods_named(method.attr)
            first = next(defined, None)
            model.facts[key] = first and self._ends_in(first) and all(map(self._ends_in, defined))
        return model.strings.keeps_to_itself(call) if model.facts[key] is None else bool(model.facts[key])

    def _meaning_keeps(self, meaning: Meaning, call: Node) -> bool:
        model = self.model
        if isinstance(meaning, External):
            origin = model.libraries.origin(model.libraries.present(meaning.path))
            is_ours = self.is_strict or dotted.top(meaning.path) == dotted.top(self.library)
            if not isinstance(origin, Definition) or not (is_ours or model.classes.is_own(origin)):
                return not self.is_strict and model.strings.keeps_to_itself(call)
            meaning = origin
        if not isinstance(meaning, Definition):
            return False
        if meaning.is_class:
            return self._class_keeps(model.classes.lineage(meaning), CONSTRUCTORS)
        if isinstance(holder := meaning.node.parent, ast.Assign) and isinstance(holder.value, ast.Attribute):
            return self._deeper()._function_keeps(meaning.node.up().down(holder.value), call)  # a bound method
        return self._ends_in(meaning.node)

    def _class_keeps(self, lineage: list[Ancestor], methods: tuple[str, ...]) -> bool:
        for ancestor in lineage:
            if not (definition := ancestor.definition):
                return ancestor.key == OBJECT.path and not self.is_strict
            if found := [each for name in methods for each in definition.node.bindings(name)]:
                return all(map(self._ends_in, found))
            if definition.defines(self.word):
                return False  # a field, which `asdict` and `vars` give back as a key
        return not self.is_strict

    def _methods_named(self, name: str) -> Iterator[Node]:
        theirs = (each.definition for each in self.model.classes.lineage(External(self.library)))
        yield from (binding for each in theirs if each for binding in each.node.bindings(name))
        for site in self.model.index.sites(name, may_be_defined):
            is_bound = getattr(site.syntax, "name", "") == name or isinstance(
                getattr(site.syntax, "ctx", None), ast.Store
            )
            is_reachable = isinstance(site.syntax, ast.Attribute) or isinstance(site.parent, ast.ClassDef)
            if last_word(getattr(site.parent, "value", None)) == name:
                continue  # `read = reader.read` is one of the others
            if isinstance(site.syntax, ast.keyword):
                yield site  # as in `SimpleNamespace(draw=function)`
            elif is_bound and not isinstance(site.syntax, ast.alias) and (is_reachable or not site.outer(*FUNCTIONS)):
                yield site

    def _ends_in(self, function: Node) -> bool:
        """Whether a definition has the parameter itself, could not take it at all, or collects it to no effect."""
        if not isinstance(syntax := function.syntax, FUNCTIONS):
            return False
        collector = syntax.args.kwarg
        if any(each.arg == self.word for each in parameters(syntax.args) if each is not collector):
            return True
        if any(last_word(each) not in _PLAIN_DECORATORS for each in syntax.decorator_list):
            return False  # the name may stand for anything, such as what a property returns
        if not collector or self.is_strict:
            return not self.is_strict
        if self.model.layout.is_foreign(function.program.path) and function.program.path.suffix == ".pyi":
            return False
        mentions = function.program.names(collector.arg, syntax)
        return any(map(self._pops_it, mentions)) or all(map(self._goes_no_further, mentions))

    def _pops_it(self, mention: Site) -> bool:
        match mention.trail[-3]:
            case ast.Call(ast.Attribute(_, "pop"), [ast.Constant(key), *_]):
                return key == self.word
        return False

    def _goes_no_further(self, mention: Site) -> bool:
        match mention.parent:
            case ast.keyword(None) if isinstance(mention.trail[-3], ast.Call):
                return self._deeper().keeps(mention.up().up())
            case ast.Attribute(_, "get" | "keys" | "pop") | ast.Compare() | ast.If():
                return True
        return False

    def _deeper(self) -> _Sink:
        return replace(self, depth=self.depth + 1)

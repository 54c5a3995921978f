"""Whether an expression that the resolver cannot follow may be a library's module. It can only if that escapes."""

from __future__ import annotations

import ast

from ... import _dotted as dotted
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import STAR
from ..._semantics.escapes import Escapes
from ..._semantics.meanings import Definition, External, OwnModule
from ..._semantics.model import Model
from ..._semantics.program import Node

_NO_MODULES = (ast.BinOp, ast.Compare, ast.Constant, ast.Dict, ast.JoinedStr, ast.Lambda, ast.List, ast.Set, ast.Tuple)


def may_be_module(model: Model, receiver: Node, path: str, *, is_everyday: bool) -> bool:
    """Whether the last word of `path`, as an attribute of `receiver`, may be that path."""
    module = dotted.parent(path)
    if not module or not _is_open(model, receiver, dotted.last(path)):
        return False
    return _may_hold(model, receiver, model.escapes.of_module(module), is_everyday)


def is_unbound(model: Model, name: Node) -> bool:
    """Whether a name must come from elsewhere: a star import that cannot be read, a notebook's magic, a fixture."""
    if not isinstance(name.syntax, ast.Name):
        return False
    resolver = model.resolver
    is_written = any(binding.name != STAR for _, binding in resolver.lookup(name, name.syntax.id).bindings)
    return not is_written and None in resolver.meanings(name)


def _is_open(model: Model, receiver: Node, word: str) -> bool:
    """False where it is known to be a class, a function, an instance or another module."""
    if isinstance(receiver.syntax, _NO_MODULES):
        return False
    if own := model.classes.class_of_self(receiver):
        return any(each.defines("__getattr__") for each in model.classes.own_lineage(own))
    return any(
        meaning is None
        or (isinstance(meaning, Definition) and not hasattr(meaning.node.syntax, "body"))
        or (isinstance(meaning, OwnModule) and _may_forward(model, meaning, word))
        for meaning in model.resolver.meanings(receiver)
        if not isinstance(meaning, External)
    )


def _may_forward(model: Model, module: OwnModule, word: str) -> bool:
    """Whether a module of the project may have a name that its source does not bind."""
    return bool(model.resolver.program_of(module)) and None in model.resolver.follow(frozenset({module}), [word])


def _may_hold(model: Model, receiver: Node, escapes: Escapes, is_everyday: bool) -> bool:
    word = last_word(receiver.syntax)
    if is_unbound(model, receiver):
        return not is_everyday or word in escapes.names
    if isinstance(receiver.syntax, ast.Attribute) and word in escapes.names:
        return True  # `something.np`, where a module of the project that has imported it is the value
    if not is_everyday or not escapes.passed:
        return bool(escapes.passed)
    # An everyday word takes evidence: the receiver goes by a word under which the module is kept.
    return not escapes.holders.isdisjoint(_words_behind(model, receiver))


def _words_behind(model: Model, value: Node, steps: int = 2) -> set[str]:
    """The last word of an expression, and of those that its variable is set to."""
    found = {last_name(value.syntax)}
    bindings = model.resolver.lookup(value, value.syntax.id).bindings if isinstance(value.syntax, ast.Name) else ()
    for program, binding in bindings if steps else ():
        statement = Node(program, binding.statement)
        if source := binding.value or getattr(statement.syntax, "iter", None):
            found |= _words_behind(model, statement.down(source), steps - 1)
    return found

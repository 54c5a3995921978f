"""The project's own versions of a library's method. One that takes a call as it is keeps that form alive."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..._findings import Code
from ..._prefilter.positions import may_be_method
from ..._semantics.annotations import last_word
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import Definition, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Use
from .constructed import constructed_classes
from .owners import Member, class_behind, is_super


def overrides(model: Model, method: Node, owner: str) -> Iterator[tuple[Definition, Site]]:
    """Those of the method that an attribute names, bar the one that `super()` skips."""
    member, receiver = Member(model, owner, last_word(method.syntax)), getattr(method.syntax, "value", method.syntax)
    skipped = class_behind(model, method.down(receiver)) if is_super(receiver) else None

    def search() -> list[Site]:
        return list(model.index.sites(member.word, may_be_method))

    for other in model.once((overrides, member.word), search) if owner else ():
        heir = enclosing_class(other) if isinstance(other.syntax, ast.FunctionDef) else None
        if heir and heir != skipped and member.is_inherited_by(heir):
            yield heir, other


def beside_overrides(model: Model, method: Node, owner: str, use: Use, takes: Callable[[ast.AST], bool]) -> Use | None:
    """None if the call surely gets to an override that `takes` it, and a doubt if it may."""
    found = list(overrides(model, method, owner))
    if not (takers := [heir for heir, other in found if takes(other.syntax)]):
        return use
    does_take = {model.libraries.identity(heir): heir in takers for heir, _ in found}

    def answers(receiver: Meaning) -> list[bool]:
        """Of its overrides, the nearest first. One that does not take the call may hand it past the others."""
        return [does_take[each.key] for each in model.classes.lineage(receiver) if each.key in does_take]

    receivers = method.children([getattr(method.syntax, "value", None)])
    made = [answers(it) for each in receivers for it in constructed_classes(model, each)]
    own = [answers(class_behind(model, each)) for each in receivers if not is_super(each.syntax)]
    if (made and all(each[:1] == [True] for each in made)) or any(each[:1] == [True] for each in own):
        return None
    if made and not any(map(any, made)):
        return use
    doubt = Obstacle(Code.DOUBTFUL_RECEIVER, f"`{takers[0].name}` overrides it, and takes the call as it is")
    return replace(use, edits=(), guess=use.edits, obstacle=doubt)

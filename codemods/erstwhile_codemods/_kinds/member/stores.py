"""Which reads of a member may see what one place stores under its old name."""

from __future__ import annotations

import ast
from dataclasses import replace

from ..._semantics.bindings import FUNCTIONS
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Cleared, Outcome, Use
from ..shared.mocks import is_mocked
from ..shared.owners import STORED_ANYWHERE, Receiver
from ..shared.scan import Scan

ELSEWHERE = Cleared("it is a member of another class")


def tied(scan: Scan, site: Site, use: Use, receiver: Receiver | None, *, writes: bool = False) -> Outcome:
    """A use with its receiver, and its ties to the stores of that member. Without a receiver it is none."""
    if not receiver:
        return ELSEWHERE
    return _with_stores(scan.model, site, receiver, writes=writes or is_mocked(site)).attached_to(use)


def _with_stores(model: Model, site: Site, receiver: Receiver, *, writes: bool) -> Receiver:
    function = site.enclosing(*FUNCTIONS)
    in_function = f"stored in {site.program.path} {site.program.key} {function.span[0] if function else ''}"
    tied = replace(receiver, ties=receiver.ties | {STORED_ANYWHERE, in_function})
    if not writes:
        return tied
    return replace(tied, anchors=tied.anchors | {in_function if _stays_local(model, site) else STORED_ANYWHERE})


def _stays_local(model: Model, store: Site) -> bool:
    """Whether the receiver is made in this function, which only ever takes attributes from it."""
    if not isinstance(store.syntax, ast.Attribute) or not isinstance(variable := store.syntax.value, ast.Name):
        return False
    scope = enclosing_scopes(store.trail)[0]
    bindings = store.program.bindings(scope).get(variable.id, ())
    if (
        not isinstance(scope[-1], FUNCTIONS)
        or len(bindings) != 1
        or not isinstance(made := bindings[0].value, ast.Call)
    ):
        return False
    assignment = bindings[0].trail[-2]
    if len(getattr(assignment, "targets", ())) > 1:
        return False
    if not model.classes.named_class(Node(store.program, (*bindings[0].statement, made, made.func))):
        return False
    mentions = store.program.names(variable.id, within=scope[-1])
    return all(
        each.syntax is bindings[0].syntax
        or (isinstance(each.parent, ast.Attribute) and enclosing_scopes(each.trail)[0] == scope)
        for each in mentions
    )

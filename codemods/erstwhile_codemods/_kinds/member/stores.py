"""Which reads of a member may see what one place stores under its old name."""

from __future__ import annotations

import ast
from dataclasses import replace

from ..._rules.rulebook import Route
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.scopes import enclosing_scopes
from ..._uses import Cleared, Outcome, Use
from ..shared.owners import Receiver
from ..shared.scan import Scan
from .name_clashes import is_method

STORED_ANYWHERE = "stored"


ELSEWHERE = Cleared("it is a member of another class")


def tied(scan: Scan, site: Site, use: Use, receiver: Receiver | None, *, writes: bool = False) -> Outcome:
    """A use with its receiver, and its ties to the stores of that member. Without a receiver it is none."""
    return (
        _with_stores(scan.model, site, use.route, receiver, writes=writes).attached_to(use) if receiver else ELSEWHERE
    )


def _with_stores(model: Model, site: Site, route: Route, receiver: Receiver, *, writes: bool) -> Receiver:
    """An attribute's value may be read anywhere. A mock or a replaced method is a test's, and stays in its file."""
    function = site.enclosing(*FUNCTIONS)
    in_file = f"stored in {site.program.path}"
    in_function = f"{in_file} {site.program.key} {function.span[0] if function else ''}"
    tied = replace(receiver, ties=receiver.ties | {STORED_ANYWHERE, in_file, in_function})
    if not writes:
        return tied
    origin = model.libraries.origin(route.replacement) if route.is_plain else None
    is_patch = isinstance(site.syntax, ast.keyword) or (
        isinstance(origin, Definition) and is_method(origin.node.syntax)
    )
    reach = in_function if _stays_local(model, site) else in_file if is_patch else STORED_ANYWHERE
    return replace(tied, anchors=tied.anchors | {reach})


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

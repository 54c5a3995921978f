"""The exact classes of a value that only ever comes from calls of classes."""

from __future__ import annotations

import ast

from ..._prefilter.positions import both, may_be_stored, may_follow_dot
from ..._semantics.meanings import Definition, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values


def constructed_classes(model: Model, value: Node) -> list[Meaning]:
    """For such a call, a variable, or an attribute of `self`. Empty if anything else may get there."""
    if isinstance(syntax := value.syntax, ast.Attribute):
        holder = model.classes.class_of_self(value.down(syntax.value))
        key = (constructed_classes, holder and holder.key, syntax.attr)
        return model.once(key, lambda: _of_attribute(model, holder, syntax.attr)) if holder else []
    return _classes_called(model, assigned_values(model, value) or [value])


def _of_attribute(model: Model, holder: Definition, name: str) -> list[Meaning]:
    classes = model.classes
    own = _classes_stored(model, classes.own_attributes(holder, name, stores=True))
    # The search of the whole project is worth its cost only for the project's own classes.
    if not any(isinstance(each, Definition) and classes.is_own(each) for each in own):
        return []
    family = (each for heir in (holder, *classes.subclasses(holder)) for each in classes.lineage(heir))
    relatives = {each.definition for each in family if each.definition}
    if any(each.node.bindings(name) for each in relatives):
        return []
    stores: list[Node] = [
        site
        for site in model.index.sites(name, both(may_follow_dot, may_be_stored))
        if isinstance(site.syntax, ast.Attribute) and isinstance(site.syntax.ctx, ast.Store)
        if classes.class_of_self(site.down(site.syntax.value)) in (None, *relatives)
    ]
    return _classes_stored(model, stores)


def _classes_stored(model: Model, stores: list[Node]) -> list[Meaning]:
    values = [each.up().down(each.parent.value) if isinstance(each.parent, ast.Assign) else each for each in stores]
    return _classes_called(model, values)


def _classes_called(model: Model, values: list[Node]) -> list[Meaning]:
    found = [
        model.classes.named_class(each.down(each.syntax.func)) if isinstance(each.syntax, ast.Call) else None
        for each in values
    ]
    return list(found) if all(found) else []

"""A library may keep a retired member in a subclass, as `MaskedArray` keeps `ptp`. Any declared owner may be one."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from .. import _dotted as dotted
from .._prefilter.positions import may_be_defined
from .._semantics.annotations import last_word
from .._semantics.classes import enclosing_class
from .._semantics.meanings import Definition, External, paths
from .._semantics.model import Model
from .._semantics.program import Node
from .relations import Relations

_DEEPEST = 4  # variables


def keeper_of(model: Model, relations: Relations, owners: Sequence[Definition], member: str) -> Definition | None:
    """A subclass in the installed library that defines the old member itself."""
    if member not in model.rulebook.members:
        return None
    new = {rule.entry.new for rule in model.rulebook.members[member]}
    for owner in (each for each in owners if not model.classes.is_own(each)):
        for site in model.classes.library_index(owner).sites(member, may_be_defined):
            holder = enclosing_class(site)
            if holder and holder.defines(member):
                is_alias = any(last_word(binding.value) in new for binding in holder.node.table[member])
                is_owner = any(relations.descends(each, [holder]) for each in owners)
                if not is_alias and not is_owner and relations.descends(holder, owners):
                    return holder
    return None


def is_made_without(keeper: Definition, model: Model, value: Node, depth: int = 0) -> bool:
    """Whether only constants and the library's functions go into a value, and none from the keeper's modules."""
    library, *inside = (model.layout.module_path(keeper.path) or "").split(".")
    own_words = {keeper.name, *inside}
    for name in (value, *value.find((ast.Name, ast.Attribute))):
        if last_word(name.syntax) in own_words:
            return False
        if isinstance(name.syntax, ast.Name):
            meanings = model.resolver.meanings(name)
            if all(isinstance(each, External) and dotted.top(each.path) in ("builtins", library) for each in meanings):
                if own_words.isdisjoint(word for path in paths(meanings) for word in path.split(".")):
                    continue
                return False
            found = model.resolver.lookup(name, name.syntax.id).bindings
            if depth >= _DEEPEST or len(found) != 1 or not (given := found[0][1].value):
                return False
            if not is_made_without(keeper, model, Node(found[0][0], found[0][1].statement).down(given), depth + 1):
                return False
    return True

"""Whose a member is, on a value that ty declares to be of some class. The model knows the class's ancestors."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import dropwhile

from erstwhile._packs import family_of

from .. import _dotted as dotted
from .._prefilter.positions import may_be_code
from .._semantics.annotations import last_word
from .._semantics.bindings import FUNCTIONS
from .._semantics.classes import OBJECT, Ancestor, bases_of
from .._semantics.layout import location_of
from .._semantics.meanings import Definition
from .._semantics.model import Model
from .questions import Verdict
from .stores import is_stub, named_parameters

_NO_BASE = (OBJECT.path, "typing.Generic", "typing.Protocol", "typing.TypedDict", "typing_extensions.Protocol")
_ANY = ("typing.Any", "typing_extensions.Any")


class Relations:
    def __init__(self, model: Model) -> None:
        self._classes, self._identity = model.classes, model.libraries.identity

    def lineage(self, cls: Definition) -> list[Definition]:
        """The class and those of its ancestors whose source or stub is at hand."""
        return [ancestor.definition for ancestor in self._ancestors(cls) if ancestor.definition]

    def descends(self, cls: Definition, ancestors: Sequence[Definition]) -> bool:
        return any(self._is_among(found, ancestors) for found in self._ancestors(cls))

    def has_unknown_base(self, cls: Definition) -> bool:
        """At any height."""
        return any(map(_is_unknown, self._ancestors(cls)))

    def is_proxy(self, cls: Definition) -> bool:
        return any(map(_forwards, self.lineage(cls)))

    def relation(self, cls: Definition, owners: Sequence[Definition], member: str) -> Verdict:
        if self.descends(cls, owners):
            return self._ahead_of_owner(cls, owners, member)
        if any(self.descends(owner, [cls]) for owner in owners):
            return Verdict.MIXED
        if self.has_unknown_base(cls):
            return Verdict.UNKNOWN
        if _is_open(cls, member):
            return Verdict.MIXED if owners else Verdict.UNKNOWN
        if self.is_proxy(cls) and not any(found.defines(member) for found in self.lineage(cls)):
            return Verdict.UNKNOWN
        return Verdict.OTHER

    def has_owners_signature(self, cls: Definition, owners: Sequence[Definition], method: str) -> bool:
        """Whether a subclass overrides a method only in the owner's library, and names no other parameter.

        A change of the owner's arguments then holds for the override too.
        """
        lineage = [each for each in self._ancestors(cls) if each.definition]
        above = list(dropwhile(lambda each: not self._is_among(each, owners), lineage))
        if not (owned := next(filter(None, (_parameters(each, method) for each in above)), None)):
            return False
        family = family_of(dotted.top(above[0].key))
        overrides = (each for each in lineage[: -len(above)] if each.definition and each.definition.defines(method))
        return all(
            dotted.top(each.key) in family and (own := _parameters(each, method)) and own == owned[: len(own)]
            for each in overrides
        )

    def _ahead_of_owner(self, cls: Definition, owners: Sequence[Definition], member: str) -> Verdict:
        """A class that comes before the owner may supply the member instead."""
        for ancestor in self._ancestors(cls):
            if self._is_among(ancestor, owners):
                break
            if _is_unknown(ancestor):
                return Verdict.UNKNOWN
            if (found := ancestor.definition) and found.defines(member):
                if not self.descends(found, owners):
                    return Verdict.MIXED
                if not self._classes.is_own(found):
                    return Verdict.OTHER  # an installed subclass that has not followed the rename
        return Verdict.OWNER

    def _ancestors(self, cls: Definition) -> list[Ancestor]:
        """Without `object`, and without the special forms, which stubs declare as variables."""
        return [each for each in self._classes.lineage(cls) if (each.key or each.behind) not in _NO_BASE]

    def _is_among(self, ancestor: Ancestor, classes: Sequence[Definition]) -> bool:
        return any(ancestor.key == self._identity(cls) or _is_stub_of(ancestor.definition, cls) for cls in classes)


def _parameters(cls: Ancestor, method: str) -> list[str]:
    """With `self`, so that it is empty only where the class does not define the method as a function."""
    written = [each.syntax for each in cls.definition.node.bindings(method)] if cls.definition else []
    if not written or not isinstance(function := written[-1], FUNCTIONS):
        return []
    return [each.arg for each in named_parameters(function)]


def _is_unknown(ancestor: Ancestor) -> bool:
    return not ancestor.key or ancestor.key in _ANY


def _is_stub_of(first: Definition | None, second: Definition) -> bool:
    """Either way round."""
    if not first or first.name != second.name or first.path == second.path:
        return False
    return location_of(first.path) == location_of(second.path)


def _is_open(cls: Definition, member: str) -> bool:
    """Can something pass for a `cls` without inheriting from it?"""
    if cls.name == "object" or is_protocol(cls):
        return True
    return cls.path.stem in ("typing", "numbers") and not cls.defines(member)


def _forwards(cls: Definition) -> bool:
    """Does it hand unknown attributes on to another object?"""
    if is_stub(cls.node):
        return "Proxy" in cls.name or "Wrapper" in cls.name
    hooks = (hook for name in ("__getattr__", "__getattribute__") for hook in cls.node.bindings(name))
    return any(
        not isinstance(hook.syntax, FUNCTIONS)
        or any(
            not isinstance(getattr(site.syntax, "value", None), ast.Call) and site.syntax is not hook.syntax
            for word in ("getattr", "__getattr__")
            for site in hook.program.sites(word, hook.syntax, may_be_code)
            if last_word(site.syntax)
        )
        for hook in hooks
    )


def is_protocol(cls: Definition) -> bool:
    return any(last_word(base.syntax) == "Protocol" for base in bases_of(cls))

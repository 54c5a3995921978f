"""Finds the constants that became members of an enum."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..api import Api
from ..objects import ApiObject, Kind
from .likeness import names_alike
from .proposals import Match, Releases

_EQUAL_TO_VALUE = ("IntEnum", "IntFlag", "StrEnum", "int", "str")


def match_gathered(releases: Releases, old: ApiObject, module: ApiObject) -> Match | None:
    """`LAYOUT_BASIC = 0` is now `Layout.BASIC`, in the module where the constant was."""
    found = list(_candidates(releases, old, module)) if old.kind is Kind.ATTRIBUTE and old.value else []
    if not found:
        return None
    owner, member = found[0]
    doubt = "the member is not equal to its value" if is_plain_enum(releases.new.api, owner) else ""
    if len(found) > 1:
        doubt = f"{found[1][0].name} fits about as well"
    return Match(old, member, f"it is gone, and the enum {owner.name} has {member.name}, with the same value", doubt)


def is_plain_enum(api: Api, found: ApiObject) -> bool:
    """Whether it is an enum whose members do not equal their values."""
    bases = (written for each in api.lineage(found) for written, _ in api.bases(each))
    return api.is_enum(found) and not any(each.endswith(_EQUAL_TO_VALUE) for each in bases)


def _candidates(releases: Releases, old: ApiObject, module: ApiObject) -> Iterator[tuple[ApiObject, ApiObject]]:
    value = releases.old.api.original(old).value
    for owner in releases.new.enums.get(module.path, ()):
        for name, member in owner.members.items():
            if f"_{old.name}".endswith(f"_{name}") and value and member.value:
                prefix = old.name.removesuffix(name).split("_")[:-1]
                named_so = not prefix or any(names_alike(word, owner.name) for word in prefix if word)
                if named_so and ast.dump(member.value) == ast.dump(value):
                    yield owner, member

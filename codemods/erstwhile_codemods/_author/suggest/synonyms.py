"""Finds, for a name that is gone, the other names that the old release had for the same thing."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Callable, Iterator

from ..._semantics.bindings import FUNCTIONS
from ..api import Api
from ..forwarding import Forward, forward_of, warns
from ..objects import ApiObject, Kind
from ..presence import signature_of
from ..syntax import docstring
from .calls import with_call
from .likeness import names_alike
from .match_kept import SETTING, followed, hook_doubt, match_forward
from .match_vanished import required
from .proposals import Match, Releases

Today = Callable[[ApiObject], ApiObject | None]  # what the new release has in the place of an old definition
_FOLLOWS = re.compile("default|current|latest|next", re.IGNORECASE)
_VERSION = re.compile(r"\d\d")


def match_synonym(releases: Releases, old: ApiObject, today: Today) -> Match | None:
    found = list(_survivors(releases, old, today))
    sure = {match.new: match for match in reversed(found) if not match.doubt}
    if len(sure) > 1 and old.kind is Kind.ATTRIBUTE:
        first, second, *_ = sure.values()
        return dataclasses.replace(second, doubt=f"{first.new.name} fits about as well")
    return next((match for match in found if not match.doubt), found[0] if found else None)


def _survivors(releases: Releases, old: ApiObject, today: Today) -> Iterator[Match]:
    api = releases.old.api
    if forward := forward_of(api, old):
        forward = followed(api, forward)
        if (forward.deprecated or forward.form != "a subclass") and (new := today(forward.target)):
            match = match_forward(old, forward, "it is gone, and the old release had it as")
            match = with_call(releases, dataclasses.replace(match, new=new), forward, releases.old)
            doubt = "" if forward.deprecated else _quiet_doubt(releases, old, forward, new)
            if not match.doubt or forward.deprecated or forward.form == "an alias":
                yield dataclasses.replace(match, doubt=match.doubt or doubt)
    for other in releases.old.standing_for(old) if old.kind is not Kind.IMPORT else ():
        if not (how := _stands_for(api, other, old)) or not (new := today(other)) or warns(new.node):
            continue
        doubt = _value_doubt(releases, old, other, new) if old.kind is Kind.ATTRIBUTE else ""
        if releases.new.api.original(new).name not in (other.name, old.name):
            doubt = doubt or f"{other.name} now stands for something else"
        if other.node is not old.node and (_FOLLOWS.search(other.name) or _VERSION.search(old.name)):
            doubt = doubt or f"{other.name} may only have stood for it at the time"
        yield Match(
            old, new, f"it is gone, and the old release had {other.name} {how}", doubt or hook_doubt(releases.old, old)
        )


def _stands_for(api: Api, other: ApiObject, old: ApiObject) -> str:
    if other.node is old.node:
        return "in the same assignment" if old.value and other.value is old.value else ""
    forward = forward_of(api, other)
    if not forward or forward.target is not old or forward.doubt or forward.deprecated or forward.form == "a subclass":
        return ""
    takes_all = [each.name for each in signature_of(api, other)] == [each.name for each in signature_of(api, old)]
    return f"as {forward.form} of it" if forward.form == "an alias" or (takes_all and other.kind is old.kind) else ""


def _quiet_doubt(releases: Releases, old: ApiObject, forward: Forward, new: ApiObject) -> str:
    """Nothing said that the name was a mere spelling."""
    api, target = releases.old.api, forward.target
    if forward.form != "an alias":
        if required(signature_of(api, target)) != required(signature_of(releases.new.api, new)):
            return f"{new.name} now needs other arguments"
        is_called = (
            api.owner(old) and old.name in releases.old.attributes_used and "alias" not in docstring(old.node).lower()
        )
        return hook_doubt(releases.old, old) or (
            "the library called it, so it may have been a hook" if is_called else ""
        )
    if api.original(target).kind in (Kind.FUNCTION, Kind.CLASS, Kind.IMPORT):
        is_plain = api.owner(old) == api.owner(target) and (
            names_alike(old.name, target.name) or not _is_read(api, old)
        )
        return "" if is_plain or (api.owner(old) and api.owner(target)) else SETTING
    return SETTING if _is_read(api, old) else _value_doubt(releases, old, target, new)


def _value_doubt(releases: Releases, old: ApiObject, other: ApiObject, new: ApiObject) -> str:
    """Two variables may start out equal and still mean different things."""
    api = releases.old.api
    if isinstance(old.node, FUNCTIONS):
        return ""
    before, after = api.original(other), releases.new.api.original(new)
    if before.kind in (Kind.FUNCTION, Kind.CLASS):
        return ""
    value = ast.unparse(before.value) if before.value else ""
    if old.on_instance or value in ("None", "True", "False", "''") or (_is_read(api, old) and _is_read(api, other)):
        return "they may only start with the same value"
    same = after.value and ast.unparse(after.value) == value
    return "" if same or other.name == "__version__" else f"{other.name} now has another value"


def _is_read(api: Api, found: ApiObject) -> bool:
    """Whether the functions of its own module use it."""
    module = api.module(found.module)
    return bool(module and found.name in module.users)

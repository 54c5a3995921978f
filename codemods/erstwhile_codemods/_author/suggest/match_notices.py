"""Finds the successor that a deprecation's own words name."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Iterator

from ..._semantics.bindings import FUNCTIONS
from ..api import Api
from ..forwarding import is_warning, warns
from ..objects import ApiObject, Kind
from ..syntax import SCOPES, docstring
from .likeness import overlap
from .match_vanished import signature_doubt
from .proposals import Match, Releases
from .synonyms import Today

_SUCCESSOR = re.compile(
    r"\b(?:(?P<same>renamed(?: to| as)?|alias (?:of|for|to)|misspelling of|moved to)"
    r"|use|in favou?r of|replaced (?:by|with))"
    r"\s+(?:the\s+)?(?::\w+:)?[`'\"~.]*(?P<name>[A-Za-z_]\w*(?:\.\w+)*)(?P<arguments>\([^)])?",
    re.IGNORECASE,
)


def match_notice(releases: Releases, old: ApiObject, kept: ApiObject | None, today: Today) -> Match | None:
    """`kept` is what the new release still has under the name, with a warning."""
    api, noticed = (releases.new.api, kept) if kept else (releases.old.api, old)
    for said in _SUCCESSOR.finditer(" ".join(_notices(noticed.node))) if warns(noticed.node) else ():
        named = _named(api, noticed, said["name"])
        new = named if kept else named and today(named)
        if not new or named is noticed or new.kind is Kind.MODULE or warns(new.node):
            continue
        before, after = (releases.fingerprint(each) for each in (old, new))
        same_code = before.distinctive and overlap(before.shingles, after.shingles) >= 0.9
        sure = old.kind is new.kind and not said["arguments"] and (said["same"] or same_code)
        match = Match(old, new, f"{'it now warns' if kept else 'it is gone'}, and its warning names {new.name}")
        doubt = signature_doubt(releases, old, new) if sure else "nothing shows that the two do the same"
        return dataclasses.replace(match, doubt=doubt)
    return None


def _notices(node: ast.AST | None) -> Iterator[str]:
    if not isinstance(node, SCOPES):
        return
    for part in (*node.decorator_list, *filter(is_warning, node.body)):
        strings = (each.value for each in ast.walk(part) if isinstance(each, ast.Constant))
        yield from (each for each in strings if isinstance(each, str))
        keywords = (each for each in ast.walk(part) if isinstance(each, ast.keyword))
        for each in keywords:
            if each.arg in ("alternative", "replacement", "new_name") and isinstance(each.value, ast.Constant):
                yield f"use {each.value.value!s}"
    yield from re.findall(r"\.\. deprecated::(.*(?:\n +.*|\n(?=\n +))*)", docstring(node))[:1]
    for method in node.body if isinstance(node, ast.ClassDef) else ():
        if isinstance(method, FUNCTIONS) and method.name in ("__init__", "__new__"):
            yield from _notices(method)


def _named(api: Api, noticed: ApiObject, name: str) -> ApiObject | None:
    if api.owns(name):
        return api.find(name)
    owner = api.owner(noticed)
    member = owner and api.member(owner, name.removeprefix(f"{owner.name}."))
    return member or api.evaluate(ast.Name(name), noticed)

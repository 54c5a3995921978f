"""`vars(x)` and `x.__dict__` turn members into keys, which a template's fields or a function's parameters name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ..._findings import Code
from ..._prefilter.positions import may_be_code, may_be_given_mapping
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.classes import enclosing_class
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Cleared, Outcome
from ..shared.owners import MOST_RECEIVERS, Member
from ..shared.scan import Scan, suspicion
from .stores import tied

_FILL_TEMPLATES = ("format", "format_map", "safe_substitute", "substitute")


def is_field(site: Site) -> bool:
    word = site.word
    return bool(re.search(rf"%\({word}\)|\{{{word}[:!}}]|\${word}\b", site.string or ""))


def as_field(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    model = scan.model
    found = model.once(_formatted, lambda: list(_formatted(model)))
    counted = (each for each in found if not route.first.ambiguous or each.program.path == site.program.path)
    yield from _as_key(scan, site, route, member, counted)
    yield Cleared("it is a field of a template")


def as_parameter(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    function = site.up().up()
    name = getattr(function.syntax, "name", "")
    owner = enclosing_class(function) if name == "__init__" else None
    for called in scan.model.index.sites(owner.name if owner else name, may_be_given_mapping) if name else ():
        spreads = (
            called.up().down(each, each.value) for each in getattr(called.parent, "keywords", ()) if not each.arg
        )
        yield from _as_key(scan, site, route, member, filter(None, map(_subject, spreads)))
    yield Cleared("it is no member of a class")


def _as_key(scan: Scan, site: Site, route: Route, member: Member, subjects: Iterable[Node]) -> Iterator[Outcome]:
    use = suspicion(site, route, Code.PASSED_AS_DATA, "it may be filled from an object's `vars`")
    for receiver in islice(filter(None, map(member.on, subjects)), MOST_RECEIVERS):
        yield tied(scan, site, use, receiver)


def _formatted(model: Model) -> Iterator[Node]:
    """The objects whose members fill a template."""
    for site in (site for word in ("vars", "__dict__") for site in model.index.sites(word, may_be_code)):
        names = site.up() if site.word == "vars" else site
        if subject := _subject(names):
            is_given = last_name((names.outer(ast.Call) or names).syntax) in _FILL_TEMPLATES
            yield from [subject] if is_given or isinstance(names.parent, ast.Assign | ast.BinOp) else ()


def _subject(names: Node) -> Node | None:
    match names.syntax:
        case ast.Attribute(subject, "__dict__") | ast.Call(ast.Name("vars"), [subject]):
            return names.down(subject)
    return None

"""The edit for `receiver.old`, or what stands in its way."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from ..._findings import Code
from ..._prefilter.positions import (
    both,
    may_be_stored,
    may_follow_dot,
)
from ..._receivers.questions import Question
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import External
from ..._semantics.model import Model
from ..._semantics.program import Site
from ..._uses import Cleared, Obstacle, Outcome
from ..shared.evidence import (
    library_of,
)
from ..shared.makers import ends_in
from ..shared.nearness import is_unconventional
from ..shared.owners import Member, Receiver, class_behind
from ..shared.scan import Scan, respelt, use_at, word_use
from ..shared.templates import template_use
from . import name_clashes
from .stores import ELSEWHERE, tied


def attribute_use(scan: Scan, site: Site, route: Route, receiver: Receiver | None) -> Outcome:
    assert isinstance(site.syntax, ast.Attribute)
    writes = not isinstance(site.syntax.ctx, ast.Load)
    if writes and isinstance(site.parent, ast.Assign) and last_word(site.parent.value) == route.new:
        return Cleared("it puts the new member under the old name, for other code")
    if _is_the_replacement(scan.model, site, route):
        return Cleared("it is what the old call becomes")
    if not receiver:
        return ELSEWHERE
    found: Outcome = word_use(site, route, (respelt(site, route.new),))
    method, carrier = site.enclosing(*FUNCTIONS), site.down(site.syntax.value)
    if _is_borrowed(scan, site, route):
        found = use_at(site, route, Obstacle(Code.NO_REWRITE, "another class borrows it under the old name"))
    elif route.is_template or route.keeps_function:
        found = template_use(scan, site, route)
    elif route.is_plain and carrier.text in scan.once((_holders_of, route.new), lambda: _holders_of(scan, route.new)):
        if not class_behind(scan.model, carrier):
            found = use_at(site, route, Obstacle(Code.CLASH, f"this file gives the same object a `{route.new}` too"))
    elif method and getattr(method.syntax, "name", "") == route.new != route.old:
        if isinstance(carrier.syntax, ast.Name) and class_behind(scan.model, carrier):
            found = use_at(site, route, Obstacle(Code.CLASH, f"`{route.new}` would call itself"))
    if isinstance(found, Cleared):
        return found
    found = replace(found, witness=site.program.position(site.end))
    if isinstance(receiver.doubt, Question) and (
        _looks_like_a_function(scan.model, site, route)
        if site.is_called
        else is_unconventional(scan.model, site, route.first.of)
    ):
        found = replace(found, is_unlikely=True)
    return tied(scan, site, found, receiver, writes=writes)


def _looks_like_a_function(model: Model, site: Site, route: Route) -> bool:
    """`etree.tostring(tree)` is given its subject, where a pack's method needs no argument."""
    library = library_of(route.first)
    match site.parent:
        case ast.Call(function, [first, *_]) if function is site.syntax and not isinstance(first, ast.Constant):
            if not route.is_plain or library not in model.rulebook.packed or not model.layout.is_installed(library):
                return False
            lineage = (each.definition for each in model.classes.lineage(External(route.first.of)) if each.definition)
            methods = [method.syntax for each in lineage for method in each.node.bindings(route.new)]
            return all(name_clashes.is_method(each) and name_clashes.needs_no_argument(each) for each in methods)
    return False


def _is_borrowed(scan: Scan, site: Site, route: Route) -> bool:
    """`old = Owner.old` in a class that is no subclass. The other methods that it borrows look for the new name."""
    is_namesake = site.word in map(last_word, getattr(site.parent, "targets", ()))
    borrower = enclosing_class(site) if is_namesake else None
    return bool(borrower and not Member(scan.model, route.first.of, site.word).is_inherited_by(borrower))


def _holders_of(scan: Scan, word: str) -> set[str]:
    """The expressions to which the file assigns an attribute. Beside the old name, that was one of its own."""
    sites = scan.source.sites(word, both(may_follow_dot, may_be_stored))
    stores = (
        site for site in sites if isinstance(site.syntax, ast.Attribute) and isinstance(site.syntax.ctx, ast.Store)
    )
    return {site.program.text(vars(site.syntax)["value"]) for site in stores}


def _is_the_replacement(model: Model, site: Site, route: Route) -> bool:
    """`x.dtype.old()` is what `x.old()` becomes: to report it would leave no way to mend the finding."""
    holders = re.findall(rf"self\.(\w+)(?:\(\))?\.{site.word}\b", route.last.entry.new) if route.is_template else ()
    return ends_in(model, site.down(vars(site.syntax)["value"]), holders)

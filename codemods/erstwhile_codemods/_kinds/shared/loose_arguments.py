"""A keyword or a string that is not given to the function itself, and may get there all the same."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.positions import may_be_defined
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS, parameters
from ..._semantics.classes import OBJECT
from ..._semantics.meanings import Definition, External, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._text import relative
from ..._uses import Cleared, Outcome
from .callees import CONSTRUCTORS
from .exposure import Exposure, Opening
from .scan import Scan, suspicion

_MOST_RECEIVERS = 8  # that ty is asked about for one place


def as_data(scan: Scan, site: Site, route: Route, exposure: Exposure, *, at_opening: bool = False) -> Iterator[Outcome]:
    """An everyday word is reported only in a file that has an opening itself, or in a call of what holds the function.

    With `at_opening`, the report stands at each place in this file where the function is given data.
    """
    here = exposure.openings.get(site.program.path, [])
    spreads = [each for each in here if each.span and each.unit == site.program.key]
    called = last_name(getattr(site.parent, "func", None)) if isinstance(site.syntax, ast.keyword) else ""
    if called and called in exposure.holders | exposure.names - set(scan.model.rulebook.spellings(route.first.of)):
        code = Code.DOUBTFUL_RECEIVER if called in exposure.holders else Code.PASSED_AS_DATA
        yield suspicion(site, route, code, f"`{called}` may stand for the function, or pass its keywords on")
    elif spreads and at_opening:
        line = scan.source.document.place(site.program.key, site.start, site.end).line
        use = suspicion(site, route, Code.PASSED_AS_DATA, f"these keywords may hold the `{route.old}` of line {line}")
        # The first loose word speaks for the others, or their number would multiply that of the calls.
        first = scan.once((as_data, route.first.subject, site.program.key), lambda: site)
        for each in spreads if first is site else spreads[:1]:
            assert each.span
            yield each.receiver.attached_to(replace(use, start=each.span[0], end=each.span[1]))
    elif openings := here or ([] if route.first.ambiguous else _first_openings(exposure)):
        certain = [each for each in openings if not each.receiver.doubt]
        for each in certain[:1] or openings[:_MOST_RECEIVERS]:
            how = "is given data" if each.span else "is used as a value"
            reason = f"it may reach the function, which {how} at {relative(each.path)}:{each.line}"
            use = suspicion(site, route, Code.PASSED_AS_DATA, reason)
            yield each.receiver.attached_to(use) if certain or len(openings) <= _MOST_RECEIVERS else use
    else:
        yield Cleared("the function is only ever called with arguments that are written out")


def may_arrive(site: Site, exposure: Exposure) -> bool:
    """Whether there is evidence for an everyday word."""
    called = last_name(getattr(site.parent, "func", None))
    return site.program.path in exposure.openings or called in exposure.holders or called in exposure.names


def keeps_keyword(model: Model, call: Node, word: str, library: str) -> bool:
    """Whether a keyword ends in the function that it is given to. `library` is a class or function of the rename's."""
    assert isinstance(call.syntax, ast.Call)
    function = call.down(call.syntax.func)
    meanings = model.resolver.meanings(function)
    if meanings and all(_keeps(model, call, meaning, word, library) for meaning in meanings):
        return True
    if None not in meanings or not isinstance(function.syntax, ast.Attribute):
        return False
    # A method of an unknown object is one of those that have its name.
    if (key := (keeps_keyword, function.syntax.attr, word, library)) not in model.facts:
        model.facts[key] = _all_methods_keep(model, call, function.syntax.attr, word, library)
    return bool(model.facts[key])


def _first_openings(exposure: Exposure) -> list[Opening]:
    found: list[Opening] = []
    for openings in exposure.openings.values():
        found += openings[: _MOST_RECEIVERS + 1]
        if len(found) > _MOST_RECEIVERS:
            break
    return found


def _keeps(model: Model, call: Node, meaning: Meaning, word: str, library: str) -> bool:
    if isinstance(meaning, External):
        origin = model.libraries.origin(model.libraries.present(meaning.path))
        is_ours = dotted.top(meaning.path) == dotted.top(library)
        if not isinstance(origin, Definition) or not (is_ours or model.classes.is_own(origin)):
            return model.strings.keeps_to_itself(call)
        meaning = origin
    if not isinstance(meaning, Definition):
        return False
    if not meaning.is_class:
        return _ends_in(meaning.node, word)
    for ancestor in model.classes.lineage(meaning):
        constructors = [
            each for name in CONSTRUCTORS if ancestor.definition for each in ancestor.definition.node.bindings(name)
        ]
        if constructors or not ancestor.definition:
            return all(_ends_in(each, word) for each in constructors) if constructors else ancestor.key == OBJECT.path
        if ancestor.definition.defines(word):
            return False  # a field, which `asdict` and `vars` give back as a key
    return True


def _all_methods_keep(model: Model, call: Node, method: str, word: str, library: str) -> bool:
    defined: list[Node] = [
        site
        for site in model.index.sites(method, may_be_defined)
        if getattr(site.syntax, "name", "") == method or isinstance(getattr(site.syntax, "ctx", None), ast.Store)
        if isinstance(site.syntax, ast.Attribute) or not site.outer(*FUNCTIONS)
    ]
    theirs = (each.definition for each in model.classes.lineage(External(library)))
    defined += [binding for each in theirs if each for binding in each.node.bindings(method)]
    return all(_ends_in(each, word) for each in defined) if defined else model.strings.keeps_to_itself(call)


def _ends_in(function: Node, word: str) -> bool:
    """Whether a definition has the parameter itself, or could not take it at all."""
    syntax = function.syntax
    if not isinstance(syntax, FUNCTIONS):
        return False
    return not syntax.args.kwarg or any(each.arg == word for each in parameters(syntax.args)[:-1])

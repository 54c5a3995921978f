"""Hands each string with an old word to the module for its kind, and deals with those that are the word alone."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.imports import is_in_dunder_all
from ..._semantics.meanings import NOTHING, Meanings, bound, paths
from ..._semantics.named_lookups import NAME_TAKERS, NamedAttribute, dotted_words
from ..._semantics.offers import is_key_of_data
from ..._semantics.program import Node, Site
from ..._semantics.string_flow import is_listed
from ..._uses import Cleared, Obstacle, Outcome, Proposal, Splice
from ..shared.nearness import names_library
from ..shared.scan import Scan, respelt, respelt_string, suspicion
from .code_strings import as_data, assembled_text, in_assembled, in_code, in_own_namespace
from .dotted_strings import in_dotted_string, may_name_a_module, string_use
from .expressions import root_name, store
from .old_paths import OldPath, is_everyday, old_path, route_of, suspected_route

_SPENT = Cleared("the string is used up where it stands")


def outcomes(scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
    lookups = scan.model.lookups
    is_word = site.string == site.word or isinstance(site.syntax, ast.keyword)
    if is_word and (attribute := lookups.attribute(site)):
        yield _attribute(scan, site, attribute, rules)
    elif isinstance(site.syntax, ast.keyword):
        yield Cleared("it is a keyword")
    elif assembled := assembled_text(scan, site):
        yield in_assembled(scan, site, *assembled)
    elif site.string is None:
        yield Cleared("it stands in a docstring or in bytes")
    elif lookups.is_evaluated(site):
        found = in_code(scan, site, site.string)
        yield in_own_namespace(scan, site, rules) or found if isinstance(found, Cleared) else found
    elif route := _shown_in_output(scan, site, rules):
        yield suspicion(site, route, Code.PASSED_AS_DATA, "it is looked for in a text that shows the name")
    elif is_listed(site) and not is_everyday(rules):
        yield _loose(scan, site, rules)
    elif site.string != site.word or lookups.is_imported(site) or may_name_a_module(scan, site, rules):
        yield in_dotted_string(scan, site, rules) or in_code(scan, site, site.string)
    elif is_in_dunder_all(site):
        meanings = scan.model.resolver.named(site, site.word)
        yield as_data(scan, site, meanings, "`__all__` offers it from a star import")
    else:
        yield _loose(scan, site, rules)


def _attribute(scan: Scan, site: Site, attribute: NamedAttribute, rules: Sequence[Rule]) -> Outcome:
    meanings = scan.model.resolver.follow(bound(_target(scan, attribute.receiver)), [site.word])
    if old := old_path(scan.model, meanings):
        match attribute.call.syntax:
            case ast.Call(ast.Name("setattr" | "delattr"), [_, _, *value]):
                return store(scan, site, old.route, attribute.call.down(value[0]) if value else None)
        return string_use(site, old, _attribute_edits(scan, site, attribute, old), writes=attribute.writes)
    if (
        None in meanings
        and (route := suspected_route(scan.model, attribute.receiver, rules))
        and not route.keeps_function
    ):
        return suspicion(site, route, Code.DOUBTFUL_RECEIVER, "nothing shows whether it is the library's")
    return Cleared("it is an attribute of something else")


def _loose(scan: Scan, site: Site, rules: Sequence[Rule]) -> Outcome:
    """The word alone. It matters if the project looks names up in the module, or lets the module out of sight."""
    model = scan.model
    for rule in rules:
        module, route = dotted.parent(rule.entry.old), route_of(model, rule)
        if not module or not route or route.keeps_function:
            continue
        if not rule.entry.ambiguous and _is_compared_with_a_name(site) and not model.strings.is_defined(site.word):
            return suspicion(site, route, Code.PASSED_AS_DATA, "it is compared with a `__name__`, which has changed")
        if rule.entry.ambiguous or _is_a_number(site.word):
            is_open = is_searched_here(scan, module) and _is_near_a_lookup(scan, site, module)
        else:
            escapes = model.escapes.of_module(module)
            is_open = bool(escapes.searched or escapes.passed)
        if is_open:
            reason = "the project looks up that module's names by a computed string"
            return _SPENT if model.strings.is_spent(site) else suspicion(site, route, Code.PASSED_AS_DATA, reason)
    return Cleared("nothing looks the string up in the library's module")


def _is_compared_with_a_name(string: Site) -> bool:
    if is_key_of_data(string):
        return any(isinstance(each.syntax, ast.Attribute) for each in string.program.sites("__name__"))
    holder = string.up().parent if isinstance(string.parent, ast.List | ast.Set | ast.Tuple) else string.parent
    sides = (holder.left, *holder.comparators) if isinstance(holder, ast.Compare) else ()
    return any(isinstance(each, ast.Attribute) and each.attr in ("__name__", "__qualname__") for each in sides)


def is_searched_here(scan: Scan, module: str) -> bool:
    """Whether the file may look a computed name up in a module."""
    model = scan.model
    if not scan.holds(*NAME_TAKERS) or not names_library(scan, dotted.top(module)):
        return False
    receivers = partial(model.lookups.searched, scan.source.main)
    searched = scan.once(is_searched_here, lambda: NOTHING.union(*map(model.resolver.meanings, receivers())))
    return module in paths(searched) or (
        None in searched and bool(model.escapes.of_module(module, scan.source.path).passed)
    )


def _is_a_number(text: str) -> bool:
    """As a string, `NaN` is an everyday word, whatever it is as a name."""
    return text.lower() in ("inf", "infinity", "nan")


def _is_near_a_lookup(scan: Scan, site: Site, module: str) -> bool:
    """For an everyday word: in the function that searches the module, in one that calls it, or outside any."""
    model, function = scan.model, next((each for each in site.trail if isinstance(each, FUNCTIONS)), None)
    for receiver in model.lookups.searched(site.program):
        is_holder = last_name(receiver.syntax) in model.escapes.of_module(module, scan.source.path).holders
        if is_holder or module in paths(model.resolver.meanings(receiver)):
            searcher = next((each for each in receiver.trail if isinstance(each, FUNCTIONS)), None)
            if not function or not searcher or searcher is function or site.program.sites(searcher.name, function):
                return True
    return False


def _shown_in_output(scan: Scan, string: Site, rules: Sequence[Rule]) -> Route | None:
    """`"Old object" in repr(value)`, in a file that uses the old name."""
    match string.parent:
        case ast.Compare(_, [ast.In()], [ast.Call(ast.Name("repr" | "str"))]) if not _is_a_number(string.word):
            meant = paths(NOTHING.union(*map(scan.model.resolver.meanings, string.program.sites(string.word))))
            named = (rule for rule in rules if rule.entry.kind == "name" and not rule.entry.ambiguous)
            return next((route_of(scan.model, rule) for rule in named if rule.entry.old in meant), None)
    return None


def _target(scan: Scan, receiver: Node) -> Meanings:
    """`patch.multiple` also takes a dotted path."""
    resolver, syntax = scan.model.resolver, receiver.syntax
    if isinstance(syntax, ast.Constant) and (words := [word for word, _ in dotted_words(str(syntax.value))]):
        return resolver.follow(frozenset({resolver.module(words[0], receiver.program.path)}), words[1:])
    return resolver.meanings(receiver)


def _attribute_edits(scan: Scan, site: Site, attribute: NamedAttribute, old: OldPath) -> Proposal | Obstacle:
    new = old.route.new
    word = (
        (respelt(site, dotted.last(new)),)
        if isinstance(site.syntax, ast.keyword)
        else respelt_string(site, dotted.last(new))
    )
    if isinstance(word, Obstacle) or not old.route.is_plain:
        return word
    if dotted.parent(new) == old.base and not scan.model.libraries.is_module(new):
        return word
    if (
        dotted.top(new) == "builtins"
        or not dotted.of_node(attribute.receiver.syntax)
        or isinstance(site.syntax, ast.keyword)
    ):
        return Obstacle(Code.NO_REWRITE, f"the name is no longer an attribute of this module, but `{new}`")
    spelling = scan.speller.spell(attribute.call, new, root_name(attribute.receiver.syntax))
    if isinstance(spelling, Obstacle):
        return spelling
    if "." not in spelling.text:
        return Obstacle(Code.NO_REWRITE, f"the module of `{new}` has no name here")
    return (
        *word,
        Splice(site.program.key, *attribute.receiver.span, (dotted.parent(spelling.text),)),
        *spelling.imports,
    )

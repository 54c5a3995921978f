"""Renamed keywords: in calls, in overrides, and in data that may become keywords."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._findings import Code
from ..._prefilter.positions import (
    Filter,
    may_be_method,
    may_be_more_than_called,
    nowhere,
)
from ..._rewrite.argument_edits import in_quotes_of, without_keyword
from ..._rules.rule import Rule
from ..._rules.rulebook import Route, names_keyword
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import Definition, External
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.references import assigned_names
from ..._semantics.string_flow import is_listed
from ..._semantics.value_flow import items_of
from ..._source.syntax.parse import parses
from ..._uses import Cleared, Obstacle, Outcome, Proposal, Splice, Use
from ..path.local_names import is_echoed
from ..shared.callees import CONSTRUCTORS, Callee, Reach
from ..shared.conditions import form_of, is_literal
from ..shared.evidence import NO_EVIDENCE, leads_to, library_of, on_evidence
from ..shared.exposure import exposure_of, spreads_into
from ..shared.finder import Finder
from ..shared.keyword_sinks import keeps_keyword, takes_keyword
from ..shared.loose_arguments import as_data, may_arrive
from ..shared.mocks import checks_a_mock
from ..shared.new_paths import template_of
from ..shared.owners import Member, Receiver
from ..shared.scan import Scan, respelt, respelt_string, suspicion, use_at, word_use
from ..shared.sharing import sharing
from ..shared.spreads import spread_keywords, spread_values, written_keywords
from ..shared.stand_ins import AT_STAND_IN, CALLS, replacements, stands_in
from .places import KeywordPlaces, called_words, callee_of, has_evidence, is_named

_PRESET = "preset"
_PASSED_ALONG = "the function is passed along with it, and may be called with it"
_READS_SIGNATURE = re.compile(rb"(?:signature|getfullargspec)\([\w.]*init")
_READ_KEYS = ("assertIn", "assertNotIn", "get", "pop")


class ParameterFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return entry.old if names_keyword(entry) else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        if (functions := scan.model.once((called_words, word), lambda: _quiet_functions(scan, rules))) is not None:
            rules = [rule for function in scan.words & functions.keys() for rule in functions[function]]
        return KeywordPlaces(scan, rules) if rules else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        near = [rule for rule in rules if not rule.entry.needs_evidence or has_evidence(scan, rule.entry)]
        yield from () if near else [NO_EVIDENCE]
        for route in map(scan.model.rulebook.word_route, near):
            callee = callee_of(scan.model, route)
            if route.first.needs_evidence:
                yield _everyday(scan, site, route, callee)
            elif route.first.ambiguous and not is_named(scan, callee):
                yield Cleared("it is an everyday word, and nothing in the file leads to the function")
            elif isinstance(site.syntax, ast.arg):
                found = self.in_signature(scan, site, route, callee)
                is_key = isinstance(found, Cleared) and _may_become_key(scan, site, route, callee)
                yield from as_data(scan, site, route, exposure_of(callee), at_opening=True) if is_key else [found]
            elif isinstance(site.syntax, ast.keyword) or site.string == site.word:
                for each in _given(scan, site, route, callee):
                    yield _over_presets(_marked_if_relayed(site, callee, each))
            elif _is_field(site) or _may_become_key(scan, site, route, callee):
                yield from as_data(scan, site, route, exposure_of(callee), at_opening=True)
            elif _is_in_code(site, route, callee):
                yield suspicion(site, route, Code.PASSED_AS_DATA, "the string may be run as code")
            else:
                yield Cleared("it is no keyword")

    def relaying_words(self, model: Model, rule: Rule) -> Collection[str]:
        if rule.entry.ambiguous:
            return ()
        callee = callee_of(model, model.rulebook.word_route(rule))
        return model.rulebook.spellings(callee.called_path)

    def relays(self, model: Model, route: Route, origin: str) -> Iterator[tuple[Path, Use]]:
        obstacle = Obstacle(Code.PASSED_AS_DATA, f"these keywords may hold the `{route.old}` of {origin}")
        for spread in spreads_into(callee_of(model, route)):
            assert spread.span
            use = Use(spread.unit, *spread.span, route, obstacle=obstacle, is_suspicion=True)
            yield spread.path, replace(use, receiver=spread.receiver.doubt)

    def in_signature(self, scan: Scan, site: Site, route: Route, callee: Callee) -> Outcome:
        """The library passes the new keyword to an override too, and so does the code that calls a stand-in."""
        function, model = site.up().up(), scan.model
        syntax = function.syntax
        if not route.is_plain or not can_be_keyword(site):
            return Cleared("it is a parameter that no caller gives as the new keyword")
        owner = enclosing_class(function)
        if is_original(scan, function, callee):
            return Cleared("it is the library's own parameter")
        if (
            isinstance(syntax, FUNCTIONS)
            and owner
            and callee.owner
            and syntax.name in model.rulebook.spellings(callee.path)
        ):
            if found := Member(model, callee.owner, syntax.name).defined_in(owner):
                return found.attached_to(use_at(site, route, renamed_parameter(scan, site, function, route.new)))
            if not route.first.ambiguous and not all(each.key for each in model.classes.lineage(owner)):
                return suspicion(site, route, Code.DOUBTFUL_RECEIVER, "a base class cannot be resolved")
        if owner and callee.owner and set(assigned_names(function)) & model.rulebook.spellings(callee.path):
            if found := Member(model, callee.owner, dotted.last(callee.path)).defined_in(owner):
                return found.attached_to(use_at(site, route, Obstacle(Code.NO_REWRITE, "a lambda overrides it")))
        if target := stands_in(function, callee):
            reason = f"the function may take the place of `{target.word}`"
            return AT_STAND_IN.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))
        return Cleared("it is a parameter of another function")


def _quiet_functions(scan: Scan, rules: Sequence[Rule]) -> dict[str, list[Rule]] | None:
    """The rules by their function's word, if each needs that in the file."""
    found: dict[str, list[Rule]] = {}
    for rule in rules:
        for word in called_words(scan, rule.entry):
            found.setdefault(word, []).append(rule)
    return found if all(rule.entry.needs_evidence for rule in rules) else None


def _everyday(scan: Scan, site: Site, route: Route, callee: Callee) -> Outcome:
    """Only a keyword that this file gives to the function counts: in the call, or in a mapping that is spread there."""
    written = _call_given(site)
    call = _spread_into(scan, site, route) or written
    if not callee.owner and _handed_over_with(site, replace(callee, is_proved=True)):
        if not (call and takes_keyword(scan.model, call, site.word)):
            return _over_presets(suspicion(site, route, Code.PASSED_AS_DATA, _PASSED_ALONG))
    if not call or not isinstance(call.syntax, ast.Call):
        return NO_EVIDENCE
    model, function = scan.model, call.down(call.syntax.func)
    if callee.owner and last_word(function.syntax) == "partial":
        function = call.children(call.syntax.args[:1])[0] if call.syntax.args else function
    if callee.owner and last_word(function.syntax) != dotted.last(callee.path):
        return NO_EVIDENCE
    # The method's name and the keyword together are evidence enough to offer a rewrite, but not to raise a doubt.
    is_evident = route.is_plain or any(not each.entry.ambiguous for each in model.rulebook.forms.get(callee.path, ()))
    if callee.owner and not is_evident and not leads_to(model, function, library_of(route.first)):
        return NO_EVIDENCE
    if not (reach := replace(callee, is_proved=not callee.owner).reached_by(call)):
        return NO_EVIDENCE
    if not callee.owner and (reach.obstacle or reach.receiver.doubt):
        if not route.is_plain or not leads_to(model, function, library_of(route.first)):
            return NO_EVIDENCE
    if call == written or _only_taker(scan, site, route):
        if reach.shift is None:  # it may take the place of what a partial sets
            reach = replace(reach, receiver=replace(reach.receiver, ties=reach.receiver.ties | {_PRESET}))
        found = _keyword_outcome(scan, site, call, route, reach)
    else:
        reason = f"it is among the keywords that line {call.syntax.lineno} spreads into the call"
        found = reach.receiver.attached_to(suspicion(site, route, Code.PASSED_AS_DATA, reason))
    return on_evidence(found, is_evident=is_evident) if isinstance(found, Use) else found


def _only_taker(scan: Scan, key: Site, route: Route) -> Node | None:
    """The call that a key is spread into, if nothing else reads it, and the call has no new keyword yet."""
    if not route.is_plain or not (call := _spread_into(scan, key, route)):
        return None
    given = [*written_keywords(call), *spread_keywords(scan.model, call)]
    if any(each.name == route.new for each in given):
        return None
    keys = (each.key for each in given if each.name == route.old)  # one may take the place of another
    return None if any(sharing(scan, it, route, spread_values(call), or_alike=True) for it in keys) else call


def _spread_into(scan: Scan, key: Site, route: Route) -> Node | None:
    return scan.once((_spreads, route.first.of), lambda: dict(_spreads(scan, route.first))).get(key)


def _spreads(scan: Scan, entry: Entry) -> Iterator[tuple[Node, Node]]:
    """Each key that the file spreads into something of the function's name, with that call."""
    words = sorted(called_words(scan, entry))
    for name in (site for word in words for site in scan.source.sites(word, may_be_more_than_called)):
        if getattr(name.parent, "func", None) is name.syntax:
            yield from ((each.key, name.up()) for each in spread_keywords(scan.model, name.up()))


def _given(scan: Scan, site: Site, route: Route, callee: Callee) -> Iterator[Outcome]:
    model, call = scan.model, _call_given(site)
    if call and (reach := callee.reached_by(call)):
        yield _keyword_outcome(scan, site, call, route, reach)
        reason = "a method of the same name may get it, and passes its keywords on"
        for namesake in model.once((_namesakes, route.first.subject), lambda: list(_namesakes(callee))):
            yield namesake.attached_to(suspicion(site, route, Code.PASSED_AS_DATA, reason))
    elif (taker := _only_taker(scan, site, route)) and (reach := callee.reached_by(taker)):
        yield _keyword_outcome(scan, site, taker, route, reach)
    elif site.string and model.lookups.attribute(site):
        yield Cleared("it names an attribute")
    elif (reach := _handed_over_with(site, callee)) and not (call and takes_keyword(model, call, site.word)):
        yield reach.receiver.attached_to(suspicion(site, route, Code.PASSED_AS_DATA, _PASSED_ALONG))
    elif site.string and (receiver := _read_by_override(scan, site, callee)):
        reason = "an override looks for it among its keywords"
        yield receiver.attached_to(use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason)))
    elif site.string and _is_read_key(site) and _may_read_given(scan, site, callee):
        reason = "it may be looked for among the keywords that a stand-in for the function gets"
        yield AT_STAND_IN.attached_to(suspicion(site, route, Code.PASSED_AS_DATA, reason))
    elif route.first.ambiguous and not may_arrive(site, exposure_of(callee)):
        yield Cleared("it is an everyday word, and nothing in the file passes it on to the function")
    elif call and checks_a_mock(call):
        use = suspicion(site, route, Code.PASSED_AS_DATA, "the mock may stand for the function")
        yield AT_STAND_IN.attached_to(use)
    elif call and keeps_keyword(model, call, site.word, callee.owner or callee.called_path, callee):
        yield Cleared("it is a keyword of another function")
    elif not call and site.string and model.strings.is_spent(site):
        yield Cleared("the string is used up where it stands")
    else:
        yield from as_data(scan, site, route, exposure_of(callee), at_opening=True)


def _namesakes(callee: Callee) -> Iterator[Receiver]:
    """Where a class that only holds the library's object has a method of the same name, and passes keywords on."""
    for word in sorted(callee.model.rulebook.spellings(callee.path)) if callee.owner else ():
        member = Member(callee.model, callee.owner, word)
        for method in callee.model.index.sites(word, may_be_method):
            if isinstance(method.syntax, FUNCTIONS) and method.syntax.args.kwarg and (owner := enclosing_class(method)):
                if not member.is_inherited_by(owner) and (reach := callee.forwarded(method, 0)):
                    yield Receiver(reach.receiver.doubt)


def _marked_if_relayed(site: Site, callee: Callee, outcome: Outcome) -> Outcome:
    """A keyword, or the key of a mapping, that stays and is not given to the function by its own name."""
    if isinstance(outcome, Cleared) or not outcome.obstacle or outcome.start != site.start or callee.is_everyday:
        return outcome
    is_key = isinstance(site.syntax, ast.keyword) or site.syntax in getattr(site.parent, "keys", ())
    call = _call_given(site)
    is_direct = call and last_word(vars(call.syntax)["func"]) in callee.model.rulebook.spellings(callee.called_path)
    return replace(outcome, is_relayed=True, crosses_files=True) if is_key and not is_direct else outcome


def _over_presets(outcome: Outcome) -> Outcome:
    """A keyword that arrives by a hidden way takes the place of one that a partial or a mapping sets."""
    if isinstance(outcome, Cleared) or not outcome.is_suspicion:
        return outcome
    return Receiver(outcome.receiver, anchors=frozenset({_PRESET})).attached_to(outcome)


def _is_preset(site: Site, call: Node) -> bool:
    match site.parent:
        case ast.Dict(keys):
            return None in keys
        case ast.Call(_, arguments, keywords) if site.parent is not call.syntax:
            return bool(arguments) or any(not each.arg for each in keywords)
    outer = call.parent
    is_spent = isinstance(outer, ast.Call) and outer.func is call.syntax and all(each.arg for each in outer.keywords)
    return last_name(call.syntax) in ("partial", "partialmethod") and not is_spent


def _is_read_key(string: Site) -> bool:
    """Or a key of a mapping that something is compared with."""
    if string.syntax in getattr(string.parent, "keys", ()):
        holder = string.outer(ast.Call, ast.Compare, ast.stmt) or string
        return isinstance(holder.syntax, ast.Compare) or last_name(holder.syntax).startswith("assert")
    return isinstance(string.parent, ast.Subscript | ast.Compare) or last_name(string.parent) in _READ_KEYS


def _is_field(site: Site) -> bool:
    """`asdict` and `vars` turn a class's fields into keywords."""
    holder = site.parent
    return isinstance(holder, ast.AnnAssign) and holder.target is site.syntax and bool(enclosing_class(site))


def _may_become_key(scan: Scan, site: Site, route: Route, callee: Callee) -> bool:
    """A name that is bound where `vars`, `locals` or `argparse` may turn it into a key, or listed in one string."""
    if route.first.ambiguous:
        return False
    if site.string:
        is_in_json = re.search(rf"""(["']){site.word}\1 *:""", site.string)
        return site.string == f"--{site.word}" or is_listed(site) or bool(is_in_json)
    is_bound = isinstance(site.syntax, ast.arg) or isinstance(getattr(site.syntax, "ctx", None), ast.Store)
    if not is_bound:
        return False
    is_member = isinstance(site.syntax, ast.Attribute) or (isinstance(site.syntax, ast.Name) and enclosing_class(site))
    words = ("vars", "__dict__") if is_member else ("locals",)
    within = site.program.top if is_member else site.enclosing(*FUNCTIONS) or site.program.top
    if not scan.once((_may_become_key, words, within.syntax), lambda: _reads_names(site, words, within.syntax)):
        return False
    return any(each.span for each in exposure_of(callee).openings.get(site.program.path, ()))


def _reads_names(site: Site, words: Sequence[str], within: ast.AST) -> bool:
    found = (each for word in words for each in site.program.sites(word, within))
    return any(isinstance(each.syntax, ast.Name | ast.Attribute) for each in found)


def _is_in_code(site: Site, route: Route, callee: Callee) -> bool:
    """A string that parses may be run: by `exec`, `timeit` or another process."""
    text, names = site.string or "", "|".join(callee.model.rulebook.spellings(callee.called_path))
    if route.first.ambiguous or not re.search(rf"(?s)\b(?:{names})\(.*\b{site.word} *=", text):
        return False
    is_program = "import" in text and parses(dedent(text).encode(errors="replace"))
    return is_program or callee.model.lookups.is_evaluated(site)


def _may_read_given(scan: Scan, key: Site, callee: Callee) -> bool:
    """Whether the file may look at what a stand-in was given, as in `call_args.kwargs["old"]`."""
    if last_word(getattr(key.parent, "value", None)) == "keywords" and not callee.is_everyday:
        return bool(exposure_of(callee).openings)  # those of a partial
    places = {target.program.path for target in replacements(callee)}
    is_checked = not callee.is_everyday and scan.holds("call_args", "call_args_list", "await_args")
    return scan.source.path in places or (is_checked and bool(places or callee.owner))


def _handed_over_with(site: Site, callee: Callee) -> Reach | None:
    """`submit(function, old=1)`, `Thread(target=function, kwargs={"old": 1})`, or `(function, {"old": 1})`."""
    holder = site.up()
    if isinstance(holder.syntax, ast.Dict) or last_word(getattr(holder.syntax, "func", None)) == "dict":
        holder = holder.up().up() if isinstance(holder.parent, ast.keyword) else holder.up()
    elif site.string:
        return None
    given = list(items_of(holder))
    if isinstance(call := holder.syntax, ast.Call):
        given = [*holder.children(call.args), *(holder.down(each, each.value) for each in call.keywords)]
    return next(filter(None, (callee.named_by(each) for each in given if last_word(each.syntax))), None)


def _read_by_override(scan: Scan, key: Site, callee: Callee) -> Receiver | None:
    function = key.enclosing(*FUNCTIONS)
    if not function or not isinstance(syntax := function.syntax, FUNCTIONS) or not syntax.args.kwarg:
        return None
    if syntax.name not in scan.model.rulebook.spellings(callee.path) or not callee.owner:
        return None
    owner = enclosing_class(function) if key.program.names(syntax.args.kwarg.arg, key.parent) else None
    return Member(scan.model, callee.owner, syntax.name).defined_in(owner) if owner else None


def _call_given(site: Site) -> Node | None:
    """The call that gets this keyword: written out, or in `**{…}` or `**dict(…)`."""
    holder = site.up()
    if isinstance(site.syntax, ast.keyword) and not isinstance(holder.syntax, ast.Call):
        return None
    is_mapping = (
        site.syntax in getattr(holder.syntax, "keys", ()) or last_word(getattr(holder.syntax, "func", None)) == "dict"
    )
    if is_mapping and isinstance(holder.parent, ast.keyword) and holder.parent.arg is None:
        return holder.up().up() if isinstance(holder.trail[-3], ast.Call) else None
    return holder if isinstance(site.syntax, ast.keyword) else None


def _keyword_outcome(scan: Scan, site: Site, call: Node, route: Route, reach: Reach) -> Outcome:
    """Adds what the entry says of the keyword's value."""
    entry, form = route.last.entry, form_of(scan.model, route.first.of, call)
    if form and site.word in template_of(form.entry).parameter_names:
        return Cleared("another entry speaks for this form of call")
    use = _keyword_use(scan.model, site, call, route, reach)
    if twin := _merged_with(scan, site, call, entry):
        reason = f"the call gives both `{site.word}` and `{twin}`, which become one keyword"
        return replace(use, edits=(), obstacle=Obstacle(Code.CLASH, reason))
    if not (entry.values or entry.drop) or reach.obstacle or (use.obstacle and not route.is_removal):
        return use
    value = site.syntax.value if isinstance(site.syntax, ast.keyword) and site.parent is call.syntax else None
    if entry.values:
        new = next((new for old, new in entry.values if is_literal(value, old)), None)
        if not value or new is None:
            changes = ", ".join(f"{old} becomes {new}" for old, new in entry.values)
            return replace(use, edits=(), obstacle=Obstacle(Code.NO_REWRITE, f"its value changes too: {changes}"))
        text = in_quotes_of(site, new)
        return replace(use, edits=(*use.edits, Splice(use.unit, *site.program.span(value), (text,))))
    if not value or (isinstance(entry.drop, tuple) and not any(is_literal(value, it) for it in entry.drop)):
        return use
    edits = without_keyword(site, follows_dropped=_follows_dropped(scan, site, entry))
    if isinstance(edits, Obstacle):
        return replace(use, obstacle=edits)
    has_effects = any(isinstance(each, ast.Call | ast.NamedExpr | ast.Await | ast.Yield) for each in ast.walk(value))
    caveat = Obstacle(Code.BEHAVES_DIFFERENTLY, "the argument would no longer be evaluated") if has_effects else None
    return replace(use, edits=edits, obstacle=caveat)


def _merged_with(scan: Scan, site: Site, call: Node, entry: Entry) -> str:
    others = {each.arg for each in vars(call.syntax)["keywords"]} - {site.word}
    entries = (rule.entry for word in sorted(others - {None}) for rule in scan.model.rulebook.keywords.get(word, ()))
    return next((each.old for each in entries if entry.new and (each.of, each.new) == (entry.of, entry.new)), "")


def _follows_dropped(scan: Scan, site: Site, entry: Entry) -> bool:
    keywords = getattr(site.parent, "keywords", [])
    earlier = keywords[: keywords.index(site.syntax)][-1:]
    rules = (rule for each in earlier for rule in scan.model.rulebook.keywords.get(each.arg, ()))
    return any(rule.entry.drop and rule.entry.of == entry.of for rule in rules)


def _keyword_use(model: Model, site: Site, call: Node, route: Route, reach: Reach) -> Use:
    outcome: Proposal | Obstacle = (respelt(site, route.new),)
    if site.string:
        outcome = respelt_string(site, route.new)
    if any(_call_given(other) == call for other in site.program.sites(route.new, within=call.syntax)):
        outcome = Obstacle(Code.CLASH, f"the call gives both `{route.old}` and `{route.new}`")
    if _is_read_from_signature(model, site, call):
        outcome = Obstacle(Code.NO_REWRITE, f"the base class reads this constructor's own `{route.old}` as a setting")
    use = replace(word_use(site, route, reach.obstacle or outcome), witness=site.program.position(call.span[1]))
    ties = {CALLS, _PRESET} if _is_preset(site, call) else {CALLS}
    spread = {f"spread at {site.program.path} {call.span}"} if call.syntax not in site.trail else set()
    receiver = replace(reach.receiver, ties=reach.receiver.ties | ties, anchors=reach.receiver.anchors | spread)
    return receiver.attached_to(use)


def _is_read_from_signature(model: Model, keyword: Site, call: Node) -> bool:
    """`super().__init__(old=old)`, where a base expects an attribute for each parameter, as an estimator does."""
    method = call.enclosing(*FUNCTIONS) if last_word(vars(call.syntax)["func"]) == "__init__" else None
    owner = method and enclosing_class(method)
    if not method or not owner or not any(isinstance(it.syntax, ast.arg) for it in method.bindings(keyword.word)):
        return False
    if model.classes.own_attributes(owner, keyword.word, stores=True):
        return False
    bases = (each.definition.node for each in model.classes.lineage(owner)[1:] if each.definition)
    return any(_READS_SIGNATURE.search(base.program.code, *base.span) for base in bases)


def can_be_keyword(parameter: Site) -> bool:
    holder = parameter.parent
    return isinstance(holder, ast.arguments) and parameter.syntax in (*holder.args, *holder.kwonlyargs)


def is_original(scan: Scan, function: Node, callee: Callee) -> bool:
    """Whether a definition is the library's function itself, one of its overloads, or its class's constructor."""
    identity, definition = scan.model.libraries.identity, Definition.at(function)
    owner = enclosing_class(function) if definition.name in CONSTRUCTORS else None
    return identity(External(callee.path)) in {identity(each) for each in (definition, owner) if each}


def renamed_parameter(scan: Scan, site: Site, function: Node, new: str) -> Proposal | Obstacle:
    def within(word: str) -> list[Site]:
        return [other for other in site.program.sites(word, function.syntax) if other.syntax is not function.syntax]

    syntax = function.syntax
    assert isinstance(syntax, FUNCTIONS)
    is_bound = new in site.program.bindings(function.trail)
    if is_bound or any(isinstance(other.syntax, ast.Name | ast.arg | ast.alias) for other in within(new)):
        return Obstacle(Code.CLASH, f"`{syntax.name}` already uses the name `{new}`")
    if any(isinstance(other.syntax, ast.Name) for word in ("locals", "vars", "eval", "exec") for other in within(word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` may read its variables by name")
    if any(is_echoed(other) for other in within(site.word)):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` prints the name `{site.word}`")
    given = (each for decorator in syntax.decorator_list for each in ast.walk(decorator))
    if any(site.word in (getattr(each, "value", None), getattr(each, "arg", None)) for each in given):
        return Obstacle(Code.NO_REWRITE, f"a decorator of `{syntax.name}` spells `{site.word}` too")
    own = site.program.bindings(function.trail)[site.word]
    if not all(isinstance(binding.syntax, ast.arg | ast.Name) for binding in own):
        return Obstacle(Code.NO_REWRITE, f"`{syntax.name}` binds `{site.word}` again in another way")
    edits = [respelt(site, new)]
    for other in within(site.word):
        if isinstance(other.syntax, ast.Name | ast.Nonlocal):
            if any(binding in own for _, binding in scan.model.resolver.lookup(other, site.word).bindings):
                edits.append(respelt(other, new))
    return tuple(edits)

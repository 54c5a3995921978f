"""Functions that stay, but no longer take one form of call: a kind of argument, a position, or a string."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from erstwhile._manifest import Entry

from .. import _dotted as dotted
from .._findings import Code
from .._prefilter.positions import Filter, may_be_defined, may_be_imported, nowhere
from .._rewrite.argument_edits import named_arguments
from .._rules.rule import Rule
from .._rules.rulebook import Route
from .._semantics.bindings import STAR
from .._semantics.classes import enclosing_class
from .._semantics.program import Node, Site
from .._uses import Cleared, Obstacle, Outcome, Splice, Use
from .._words import STAR_IMPORT
from .shared.callees import Callee, Reach
from .shared.conditions import assigned_values, form_of
from .shared.evidence import leads_to, library_of, on_evidence
from .shared.finder import Finder
from .shared.new_paths import template_of
from .shared.owners import Member, is_accessor
from .shared.scan import Scan, use_at
from .shared.templates import template_use

_ANOTHER_FORM = Cleared("it is no call of the function in the old form")
_CALLED = re.compile(rb"[\s\\]*\(")
_PLAIN_ARGUMENTS = re.compile(rb"""\((?:[^()"'#]++|"[^"\\\n]++"|'[^'\\\n]++'|\([^()"'#]*+\))*+\)""")
_RENAMED = re.compile(rb"\s+as\s")


class CallFormFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return dotted.last(entry.function) if entry.is_form else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        if not _may_concern(scan, rules):
            return nowhere
        must_be_given = {_sign_of(rule.entry) for rule in rules}

        def is_wanted(text: bytes, start: int, end: int) -> bool:
            may_be: object = _CALLED.match(text, end) or (
                _RENAMED.match(text, end) and may_be_imported(text, start, end)
            )
            if may_be and must_be_given and (plain := _PLAIN_ARGUMENTS.match(text, end)):
                may_be = any(pattern.search(plain[0]) for pattern in must_be_given) or None
            return bool(may_be)

        return is_wanted

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        alias = site.syntax.asname if isinstance(site.syntax, ast.alias) else None
        for name in site.program.names(alias) if alias else [site]:
            if isinstance(name.parent, ast.Call) and name.parent.func is name.syntax and _may_concern(scan, rules):
                for rule in rules:
                    if _may_fit(scan, name.up(), rule):
                        yield from _uses(scan, name, rule)
        yield _ANOTHER_FORM


@cache
def _sign_of(entry: Entry) -> re.Pattern[bytes]:
    """What the arguments of every call in the old form hold."""
    if entry.parameter:
        by_keyword = rb"%b\s*=" % entry.parameter.encode()
        return re.compile(by_keyword if entry.position is None else by_keyword + b"|" + _commas(entry.position))
    if entry.position is not None:
        return re.compile(_commas(entry.position))
    signature = template_of(entry).signature
    assert signature
    needed = [
        each.arg for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if not default
    ]
    return re.compile(rb"%b\s*=" % needed[0].encode() if needed else b"")


def _commas(count: int) -> bytes:
    """An argument that is no keyword, after that many commas or more."""
    return rb"\A\((?:[^,]*+,){%d,}?\s*+(?!\w+\s*=(?!=))[^)]" % count


def _may_concern(scan: Scan, rules: Sequence[Rule]) -> bool:
    """A function may come through a module of the project, but an everyday method needs its library in the file."""
    if all(rule.entry.star for rule in rules) and not scan.holds(STAR_IMPORT):
        return False
    libraries = {library_of(rule.entry) for rule in rules}
    return scan.holds(*libraries) or not all(rule.entry.needs_evidence for rule in rules)


def _may_fit(scan: Scan, call: Node, rule: Rule) -> bool:
    """By the call's syntax alone, which is cheaper than to find out what it calls."""
    entry, syntax = rule.entry, call.syntax
    assert isinstance(syntax, ast.Call)
    if entry.parameter:
        return any(_places(entry, string) for string, _ in _strings(scan, call, entry))
    if entry.position is not None:
        return sum(not isinstance(each, ast.Starred) for each in syntax.args) > entry.position
    # A name that is gone has an entry of its own, whose finder picks the form.
    return not scan.model.rulebook.has_template(entry.subject) and form_of(scan.model, entry.subject, call) is rule


def _uses(scan: Scan, site: Site, rule: Rule) -> Iterator[Use]:
    entry, model, call = rule.entry, scan.model, site.up()
    if entry.star:
        if _is_by_star(scan, site, entry):
            yield use_at(site, Route(entry.old, entry.old, (rule,)), Obstacle(Code.REMOVED, ""))
        return
    callee = Callee(model, entry.function, entry.parameter, entry.parameter, is_everyday=entry.ambiguous)
    is_everyday = entry.needs_evidence and bool(callee.owner) and not is_accessor(callee.owner)
    if entry.needs_evidence and not is_accessor(callee.owner) and not leads_to(model, site, library_of(entry)):
        return
    if not (reach := callee.reached_by(call)) or reach.shift != 0:
        return
    if entry.needs_evidence and not callee.owner and (reach.obstacle or reach.receiver.doubt):
        return
    route = model.rulebook.word_route(rule) if entry.parameter else Route(entry.old, entry.old, (rule,))
    if entry.parameter:
        found = list(_string_uses(scan, call, route))
    elif entry.position is not None:
        found = [] if form_of(model, entry.subject, call) else [_by_keyword(scan, site, route, callee)]
    else:
        found = [use] if isinstance(use := template_use(scan, site, route), Use) else []
    # What is made from a table may be an array, whose `sum(0)` is right as it is.
    is_telling = "str" in dict(entry.when).values() or (entry.when and getattr(call.syntax, "keywords", ()))
    is_evident = not is_everyday or bool(entry.parameter or is_telling)
    for use in found:
        yield on_evidence(_reached(use, reach, call), is_evident=is_evident)


def _is_by_star(scan: Scan, site: Site, entry: Entry) -> bool:
    """Whether a bare name is bound by nothing but a star import of the entry's module."""
    found = scan.model.resolver.lookup(site, site.word).bindings if isinstance(site.syntax, ast.Name) else ()
    modules = {getattr(binding.statement[-1], "module", None) for _, binding in found}
    return dotted.parent(entry.old) in modules and all(binding.name == STAR for _, binding in found)


def _reached(use: Use, reach: Reach, call: Node) -> Use:
    use = replace(use, edits=(), obstacle=reach.obstacle) if reach.obstacle else use
    return reach.receiver.attached_to(replace(use, witness=call.program.position(call.span[1])))


def _by_keyword(scan: Scan, site: Site, route: Route, callee: Callee) -> Use:
    entry, model = route.first, scan.model
    assert entry.position is not None
    if callee.owner:
        member = Member(model, callee.owner, site.word)
        for other in model.index.sites(site.word, may_be_defined):
            owner = enclosing_class(other) if isinstance(other.syntax, ast.FunctionDef) else None
            if owner and member.is_inherited_by(owner):
                reason = f"`{owner.name}` overrides it, and may name its parameters otherwise"
                return use_at(site, route, Obstacle(Code.DOUBTFUL_RECEIVER, reason))
    return use_at(site, route, named_arguments(site.up(), template_of(entry).parameter_names, entry.position))


def _strings(scan: Scan, call: Node, entry: Entry) -> Iterator[tuple[Node, Node]]:
    """Each string that the call may give for the entry's parameter, with the argument as it is written."""
    syntax = call.syntax
    assert isinstance(syntax, ast.Call)
    arguments = [call.down(each, each.value) for each in syntax.keywords if each.arg == entry.parameter]
    if entry.position is not None and not any(isinstance(it, ast.Starred) for it in syntax.args[: entry.position]):
        arguments += call.children(syntax.args[entry.position :][:1])
    for argument in arguments:
        for value in assigned_values(scan.model, argument) or [argument]:
            parts = value.children(value.syntax.values) if isinstance(value.syntax, ast.JoinedStr) else [value]
            if entry.part or parts == [value]:
                yield from ((part, argument) for part in parts if isinstance(getattr(part.syntax, "value", 0), str))


def _places(entry: Entry, string: Node) -> list[int]:
    text = str(getattr(string.syntax, "value", ""))
    if entry.part:
        return [word.start() for word in re.finditer("[A-Za-z]+", text) if word[0] == entry.old]
    return [0] if text == entry.old else []


def _string_uses(scan: Scan, call: Node, route: Route) -> Iterator[Use]:
    entry, program = route.first, call.program
    for string, argument in _strings(scan, call, entry):
        assert isinstance(string.syntax, ast.Constant)
        content = program.content_start(string.syntax) if string == argument else None
        for index in _places(entry, string):
            if route.is_removal or content is None:
                reason = "the string is not written out here: change it where it is made"
                obstacle = Obstacle(Code.REMOVED, "") if route.is_removal else Obstacle(Code.NO_REWRITE, reason)
                yield Use(program.key, *argument.span, route, obstacle=obstacle)
                continue
            start = content + len(str(string.syntax.value)[:index].encode())
            span = string.span if entry.literal else (start, start + len(entry.old.encode()))
            edits = (Splice(program.key, *span, (route.new,)),) if route.is_plain else ()
            yield Use(program.key, *span, route, edits)

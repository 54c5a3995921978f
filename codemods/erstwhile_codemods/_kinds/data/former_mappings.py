"""Objects that were mappings, and now hold one as an attribute: `row["a"]` and `dict(row)` spell no old word.

So they are found from the calls that make them, which an entry's `made_by` lists.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry

from ..._findings import Code
from ..._prefilter.positions import Filter, may_be_code, nowhere
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.destinations import readers
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import binders, given_values, origins_of
from ..._uses import Cleared, Obstacle, Outcome, Splice, Use
from ..shared.conditions import passes
from ..shared.evidence import leads_to, library_of, on_evidence
from ..shared.finder import Finder
from ..shared.nearness import is_near
from ..shared.owners import Member
from ..shared.scan import Scan
from ..shared.templates import template_use

_ITEM = "[]"
_VIEWS = ("items", "keys", "values")
_ADDS = ("append", "extend", "insert")
_DEEPEST = 12
_SIGN = re.compile(rb"[\w)\]]\[\s*+[^\d\s:-]|dict\b|\*\*|\.(?:items|keys|values)\(|['\"] (?:not )?in ")
_WORD = re.compile(r"\w+")


class FormerMappingFinder(Finder):
    def words_of(self, entry: Entry) -> Collection[str]:
        return {_WORD.findall(way)[0] for way in entry.made_by if not entry.key}

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        is_possible = _SIGN.search(scan.source.document.searchable)
        return may_be_code if is_possible and any(is_near(scan, library_of(it.entry)) for it in rules) else nowhere

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        for rule in rules:
            entry, model = rule.entry, scan.model
            starts = [site] if isinstance(site.syntax, ast.Name | ast.Attribute) else []
            for value in (it for start in starts for it in _made(model, start, site.word, entry.made_by, 0)):
                if is_near(scan, library_of(entry)) and _is_used_as_mapping(model, value, entry):
                    yield from _use(model, site, value, model.rulebook.word_route(rule))
                elif getattr(value.parent, "attr", "") in _VIEWS and _is_librarys(model, site, entry):
                    yield from _lost_view(scan, value, entry)
        yield Cleared("nothing else that it makes is used as a mapping")


def _made(model: Model, value: Node, way: str, ways: Sequence[str], depth: int) -> Iterator[Node]:
    """The expressions that a value leads to by one of the ways. `way` is how it was come to itself."""
    if depth > _DEEPEST or not any(each.startswith(way) for each in ways):
        return
    if way in ways:
        yield value
    for onward, step in _onward(model, value, is_name=way.isidentifier()):
        yield from _made(model, onward, way + step, ways, depth + 1)


def _onward(model: Model, value: Node, *, is_name: bool) -> Iterator[tuple[Node, str]]:
    holder, syntax = value.up(), value.syntax
    match holder.syntax:
        case ast.Call(function) if function is syntax:
            yield holder, "()"
        case ast.arg():
            yield from ((each, "") for each in readers(model, holder))
        case ast.AnnAssign(ast.Name() as target, annotation) if annotation is syntax or not is_name:
            yield from ((each, "") for each in readers(model, holder.down(target)))
        case _ if is_name:
            return
        case ast.Attribute(_, name):
            yield holder, f".{name}"
        case ast.Await() | ast.Call(ast.Name("list" | "tuple" | "iter")):
            yield holder, ""
        case ast.Subscript(sequence, index) if sequence is syntax:
            yield holder, "" if isinstance(index, ast.Slice) else _ITEM
        case ast.Call(ast.Name("map"), [ast.Name("dict") as mapper, _]):
            yield holder.down(mapper), _ITEM  # which stands for each item
        case ast.Call(ast.Name("next")):
            yield holder, _ITEM
        case ast.Assign([ast.Name() as target]) | ast.NamedExpr(target):
            yield from ((each, "") for each in readers(model, holder.down(target)))
        case (
            ast.For(ast.Name() as target) | ast.AsyncFor(ast.Name() as target) | ast.comprehension(ast.Name() as target)
        ):
            if vars(holder.syntax)["iter"] is syntax:
                yield from ((each, _ITEM) for each in readers(model, holder.down(target)))
        case ast.Call(ast.Name("enumerate")):
            match holder.parent:
                case ast.For(ast.Tuple([_, item]) as pair) | ast.comprehension(ast.Tuple([_, item]) as pair):
                    yield from ((each, _ITEM) for each in readers(model, holder.up().down(pair, item)))
        case ast.Call(function):
            for taker in model.resolver.meanings(holder.down(function)):
                if isinstance(taker, Definition) and taker.node.program is value.program:
                    given = (it for it in taker.node.find((ast.arg,), (ast.stmt,)) if value in given_values(it))
                    yield from ((each, "") for parameter in given for each in readers(model, parameter))
        case ast.Return() if giver := holder.enclosing(*FUNCTIONS):
            names = value.program.sites(vars(giver.syntax)["name"], wanted=may_be_code)
            yield from ((each.up(), "") for each in names if each.is_called)


def _is_used_as_mapping(model: Model, value: Node, entry: Entry) -> bool:
    match value.parent:
        case ast.Subscript(mapping, key, ast.Load()) if mapping is value.syntax:
            index = value.up().down(key)
            is_column = isinstance(key, ast.Attribute) and leads_to(model, index, library_of(entry))
            keys = origins_of(model, index, is_local=True) if not isinstance(key, ast.Tuple) else ()
            return is_column or any(passes(model, each, "str") for each in keys)
        case ast.Compare(ast.Constant(str()), [ast.In() | ast.NotIn()]):
            return True
        case ast.Call(ast.Name("dict"), [mapping]) | ast.keyword(None, mapping):
            return mapping is value.syntax
        case ast.Call(ast.Name("map")):
            return _is_mapper(value)
        case ast.Dict(keys, values):
            return any(key is None and each is value.syntax for key, each in zip(keys, values, strict=True))
    return False


def _is_mixed(model: Model, value: Node) -> bool:
    """Whether the key may also be a position, or the file adds other items to the list that the value comes from."""
    keys = value.up().children([getattr(value.parent, "slice", None)])
    if any(_is_count(each) for key in keys for each in origins_of(model, key, is_local=True)):
        return True
    variables = (it for each in origins_of(model, value, is_local=True) for it in binders(model, each))
    return any(getattr(it.parent, "attr", "") in _ADDS for each in variables for it in readers(model, each))


def _is_count(key: Node) -> bool:
    return isinstance(getattr(key.syntax, "value", None), int) or last_name(key.syntax) in ("len", "range")


def _is_mapper(value: Node) -> bool:
    return getattr(value.syntax, "id", "") == "dict"


def _is_librarys(model: Model, maker: Site, entry: Entry) -> bool:
    """Where the type is not known, the call must be the library's by its receiver or by its first argument."""
    signs = [maker, *maker.up().children(getattr(maker.parent, "args", [])[:1])]
    return any(leads_to(model, each, library_of(entry)) for each in signs)


def _lost_view(scan: Scan, value: Node, entry: Entry) -> Iterator[Use]:
    """`row.items()` has an entry of its own, for which the way that made the row is the evidence."""
    model, word = scan.model, vars(value.up().syntax)["attr"]
    site = value.program.site(word, value.up().span[1] - len(word))
    for rule in model.rulebook.members.get(word, ()):
        if site and rule.entry.of == entry.of and rule.entry.kind == "call":
            found = template_use(scan, site, model.rulebook.word_route(rule))
            if isinstance(found, Use) and (receiver := Member(model, entry.of, word).on(value)):
                yield on_evidence(receiver.attached_to(found), is_evident=True)


def _use(model: Model, maker: Site, value: Node, route: Route) -> Iterator[Use]:
    entry, use = route.first, Use(value.program.key, *value.span, route)
    is_evident = _is_librarys(model, maker, entry)
    is_test = isinstance(value.parent, ast.Compare)
    if is_test or _is_mapper(value) or isinstance(value.syntax, ast.Await) or _is_mixed(model, value):
        cause = "`in` now looks among the values, not the keys" if is_test else f"`.{entry.new}` cannot be added here"
        obstacle = Obstacle(Code.NO_REWRITE, cause)
        yield from [replace(use, obstacle=obstacle)] if is_evident else []
    elif receiver := Member(model, entry.of, entry.old).on(value):
        edits = (Splice(use.unit, use.end, use.end, (f".{route.new}",)),) if route.is_plain else ()
        yield on_evidence(receiver.attached_to(replace(use, edits=edits)), is_evident=is_evident)

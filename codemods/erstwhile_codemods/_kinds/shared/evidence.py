"""What speaks for a receiver being the library's, where the word is one that a quiet manifest calls everyday.

Asking ty about every `x.append` would take longer than all the rest, so it is asked only where the code around the
place leads to the library.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._prefilter.positions import (
    Filter,
    may_be_imported,
    may_be_keyword,
    may_be_method,
    may_be_set_attribute,
    may_follow_dot,
    nowhere,
)
from ..._receivers.questions import Question
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.bindings import FUNCTIONS, STAR, Binding, parameters
from ..._semantics.meanings import Definition, External, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Cleared, Use
from .new_paths import fits_old_signature, template_of
from .owners import class_behind
from .scan import Scan

NO_EVIDENCE = Cleared("it is an everyday word, and nothing here leads to the library")
_DEEPEST = 30
_LONGEST_CALL = 2000  # bytes
_STARTS_STATEMENT = re.compile(rb"""[^\s(\[,\\]\s*\n[ \t]*[\w.\[\]"']+\.\Z""")


def library_of(entry: Entry) -> str:
    return dotted.top(entry.of or entry.old)


def on_evidence(use: Use, *, is_evident: bool) -> Use:
    """On a receiver of unknown type, an evident use counts like that of any other word, and no other use does."""
    receiver = replace(use.receiver, is_everyday=True) if isinstance(use.receiver, Question) else use.receiver
    return replace(use, receiver=receiver, is_evident=is_evident, needs_proof=True)


def beside_module(scan: Scan, rules: Sequence[Rule]) -> Filter:
    """The places of an everyday name that count: in an import, or after the name that the file has for its module."""
    paths = (rule.entry.old.split(".") for rule in rules)
    modules = {path[-2] for path in paths if scan.holds(path[0]) and scan.holds(path[-2])}
    if not modules:
        return nowhere
    text = scan.source.document.searchable
    names = [name for module in modules for name in scan.once((_names_of, module), partial(_names_of, text, module))]
    holders = tuple(name + b"." for name in names)
    return lambda text, start, end: text.endswith(holders, 0, start) or may_be_imported(text, start, end)


def _names_of(text: bytes, module: str) -> list[bytes]:
    return [module.encode(), *re.findall(rb"%b\s+as\s+(\w+)" % module.encode(), text)]


def in_call_of(functions: Collection[str]) -> Filter:
    """The places of an everyday keyword that count: those that one of these names stands not far before."""
    names = [name.encode() for name in functions]

    def is_wanted(text: bytes, start: int, end: int) -> bool:
        is_near = (text.find(name, max(start - _LONGEST_CALL, 0), start) >= 0 for name in names)
        return may_be_keyword(text, start, end) and (any(is_near) or any(b"%b as " % name in text for name in names))

    return is_wanted


def as_member(scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
    """The places of an everyday member that count."""
    if not any(scan.holds(library_of(rule.entry)) for rule in rules):
        # `graph.node[1]` is worth a look even where the library's class comes through the project's own subclass.
        return _is_subscripted if any(rule.entry.kind == "member" for rule in rules) else nowhere
    must_be_called = all(rule.entry.parameters is not None for rule in rules)

    def is_wanted(text: bytes, start: int, end: int) -> bool:
        if must_be_called and not text.startswith(b"(", end):
            return False
        if word in vars(list) and _STARTS_STATEMENT.search(text, max(start - 200, 0), start):
            return False
        return may_follow_dot(text, start, end) or may_be_method(text, start, end)

    return is_wanted


def _is_subscripted(text: bytes, start: int, end: int) -> bool:
    return text.startswith(b"[", end) and may_follow_dot(text, start, end)


def is_builtins_call(site: Site) -> bool:
    """`rows.append(row)` as a statement: a namesake that gives a new object would have no effect."""
    return site.word in vars(list) and isinstance(site.trail[-3], ast.Expr) and isinstance(site.parent, ast.Call)


def has_telling_form(site: Site, route: Route) -> bool:
    """A keyword of the old signature, or `frame = frame.append(row)`, which no list allows."""
    call = site.parent
    if not route.is_template or not isinstance(call, ast.Call) or call.func is not site.syntax:
        return False
    if not fits_old_signature(call, route):
        return False
    if {each.arg for each in call.keywords} & set(template_of(route.last.entry).parameter_names):
        return True
    targets = [ast.unparse(each) for each in getattr(site.trail[-3], "targets", ())]
    return site.word in vars(list) and [f"{target}.{site.word}" for target in targets] == [ast.unparse(call.func)]


def leads_to(model: Model, node: Node, library: str, depth: int = 0) -> bool:
    """Whether a value is made from something of the library's, by calls, attributes, items and assignments."""
    if depth > _DEEPEST:
        return False
    if own_class := class_behind(model, node):
        return _is_librarys(model, own_class, library, depth)
    if isinstance(node.syntax, ast.Name):
        found = model.resolver.lookup(node, node.syntax.id).bindings
        if any(each.name == STAR for _, each in found):
            if any(_is_librarys(model, meaning, library, depth) for meaning in model.resolver.meanings(node)):
                return True
        return any(_binding_leads(model, Node(program, each.trail), each, library, depth) for program, each in found)
    if isinstance(node.syntax, ast.Attribute) and class_behind(model, node.down(node.syntax.value)):
        if _store_leads(model, node, node.syntax.attr, library, depth):
            return True
    return any(leads_to(model, part, library, depth + 1) for part in _sources(node))


def _store_leads(model: Model, node: Node, name: str, library: str, depth: int) -> bool:
    """By what the file assigns to an attribute of that name."""
    facts, key = node.program.facts, (_store_leads, name, library)
    if key not in facts:
        facts[key] = False
        sites = node.program.sites(name, wanted=may_be_set_attribute)
        stores = (site for site in sites if isinstance(getattr(site.syntax, "ctx", None), ast.Store))
        values = (value for site in stores if isinstance(site.syntax, ast.Attribute) for value in _assigned(site))
        facts[key] = any(leads_to(model, value, library, depth + 1) for value in values)
    return bool(facts[key])


def _sources(node: Node) -> Iterator[Node]:
    match node.syntax:
        case ast.Attribute(holder):
            yield node.down(holder)
        case ast.Call(ast.Name("enumerate" | "zip" | "iter" | "next" | "reversed" | "sorted"), inner):
            yield from node.children(inner)
        case ast.Call(inner) | ast.Subscript(inner) | ast.Await(inner) | ast.NamedExpr(_, inner):
            yield node.down(inner)
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            yield from node.children((first, second))
        case ast.BoolOp(_, values):
            yield from node.children(values)


def _binding_leads(model: Model, bound: Node, binding: Binding, library: str, depth: int) -> bool:
    facts, key = bound.program.facts, (leads_to, binding, library)
    if key not in facts:
        facts[key] = False  # for a variable that is made from itself
        if isinstance(bound.syntax, ast.arg):
            facts[key] = any(leads_to(model, each, library, depth + 1) for each in _passed(bound))
        elif isinstance(bound.syntax, ast.Name):
            facts[key] = any(leads_to(model, each, library, depth + 1) for each in _assigned(bound))
        else:
            meanings = model.resolver.of_binding(bound.program, binding, binding.name)
            facts[key] = any(_is_librarys(model, meaning, library, depth) for meaning in meanings)
    return bool(facts[key])


def _is_librarys(model: Model, meaning: Meaning, library: str, depth: int) -> bool:
    if isinstance(meaning, External):
        return dotted.top(meaning.path) == library
    if not isinstance(meaning, Definition):
        return False
    if meaning.is_class:
        return any(dotted.top(ancestor.key) == library for ancestor in model.classes.lineage(meaning))
    node = meaning.node
    if not model.index.holds(meaning.path, library):
        return False
    if not isinstance(node.syntax, FUNCTIONS):
        results = list(_assigned(node))
    elif node.syntax.returns:
        results = [node.down(node.syntax.returns)]
    else:
        returns = node.find((ast.Return,), FUNCTIONS)
        results = [value for each in returns for value in each.children([getattr(each.syntax, "value", None)])]
    return any(leads_to(model, each, library, depth + 5) for each in results)


def _assigned(target: Node) -> Iterator[Node]:
    """The value, and the annotation, of the statement or clause that binds a target."""
    holder = target.up()
    while isinstance(holder.syntax, ast.Tuple | ast.List | ast.Starred):
        holder = holder.up()
    fields = ("value", "annotation", "iter", "context_expr")
    yield from holder.children(getattr(holder.syntax, field, None) for field in fields)


def _passed(parameter: Node) -> Iterator[Node]:
    """A parameter's annotation, or else what the calls in its file give for it."""
    syntax, function = parameter.syntax, parameter.up().up().syntax
    assert isinstance(syntax, ast.arg)
    if syntax.annotation or not isinstance(function, FUNCTIONS):
        yield from parameter.children([syntax.annotation])
        return
    names = [each.arg for each in parameters(function.args) if each.arg not in ("self", "cls")]
    for site in parameter.program.sites(function.name) if syntax.arg in names else ():
        if isinstance(call := site.parent, ast.Call) and call.func is site.syntax:
            yield from site.up().children(call.args[names.index(syntax.arg) :][:1])
            yield from (site.up().down(each, each.value) for each in call.keywords if each.arg == syntax.arg)

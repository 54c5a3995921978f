"""What speaks for a receiver being the library's, where the word is one that a quiet manifest calls everyday.

Asking ty about every `x.append` would take longer than all the rest, so it is asked only where the code around the
place leads to the library.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from erstwhile._manifest import Entry
from erstwhile._packs import family_of

from ... import _dotted as dotted
from ..._prefilter.positions import (
    Filter,
    both,
    is_prose,
    may_be_code,
    may_be_method,
    may_be_set_attribute,
    may_be_subscripted,
    may_be_whole_string,
    may_follow_dot,
    nowhere,
)
from ..._prefilter.spans import FAR
from ..._receivers.questions import Question
from ..._rules.rule import Rule
from ..._semantics.annotations import is_in_annotation
from ..._semantics.array_results import TABLE_LIBRARY, kept_operands
from ..._semantics.bindings import FUNCTIONS, STAR, Binding
from ..._semantics.meanings import NOTHING, Definition, External, Meaning, Meanings, OwnModule
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._semantics.value_flow import (
    assigned_values,
    contents_of,
    given_elsewhere,
    given_values,
    hints_at,
    items_of,
    own_members,
)
from ..._source.syntax.blocks import end_of_brackets
from ..._source.syntax.parse import call_with
from ..._uses import Cleared, Use
from .conventions import CONVENTIONS
from .nearness import convention_in, is_near, says
from .owners import class_behind, is_accessor
from .scan import Scan
from .telling_forms import OF_LISTS, has_rare_keyword

NO_EVIDENCE = Cleared("it is an everyday word, and nothing here leads to the library")
GETTER = "getattr"
_DEEPEST = 30
_STARTS_STATEMENT_BACKWARDS = re.compile(rb"""\.[\w.\[\]"']++[ \t]*+\n\s*+[\w)\]}:"']""")
_TABLE = re.compile(rb"(?:self\.)?df\d*")
_NEW_TABLE = re.compile(rb"= *(?:\w+\.)?(?:DataFrame|Series|read_csv|read_excel)\(")
_ENDS_STATEMENT = re.compile(
    rb"[ \t]*+(?:#[^\n]*+)?\n\s*+(?:(?!(?:and|or|for .*[^:]\n|if .*[^:]\n|else[^:]))[\w@#]|\Z)"
)


def library_of(entry: Entry) -> str:
    return dotted.top(entry.of or entry.old)


def on_evidence(use: Use, *, is_evident: bool) -> Use:
    """On a receiver of unknown type, an evident use counts like that of any other word, and no other use does."""
    receiver = replace(use.receiver, is_everyday=True) if isinstance(use.receiver, Question) else use.receiver
    return replace(use, receiver=receiver, is_evident=is_evident, needs_proof=True)


def as_member(scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
    """The places of an everyday member that count."""
    libraries = {library_of(rule.entry) for rule in rules}
    if not any(is_near(scan, library) for library in libraries) and not has_rare_keyword(scan, rules):
        return (
            both(may_be_subscripted, may_follow_dot) if any(rule.entry.kind == "member" for rule in rules) else nowhere
        )
    is_builtin, is_renamed = word in OF_LISTS, any(rule.entry.kind == "member" for rule in rules)
    accessors = [f"{dotted.last(rule.entry.of)}.".encode() for rule in rules if is_accessor(rule.entry.of)]

    has_getter = scan.holds(GETTER)

    def is_wanted(text: bytes, start: int, end: int) -> bool:
        if has_getter and may_be_whole_string(text, start, end):
            return True
        if (is_accessed := text.endswith(tuple(accessors), 0, start)) or len(accessors) == len(rules):
            return is_accessed or text.endswith((b" .", b"\t."), 0, start)
        if not text.endswith(b".", 0, start) and not (
            may_follow_dot(text, start, end) and may_be_code(text, start, end)
        ):
            return is_renamed and may_be_method(text, start, end)
        if is_builtin and _is_whole_statement(text, start, end) and not _follows_table(scan, text, start):
            return False
        return not is_prose(text, start, end)

    return is_wanted


def _is_whole_statement(text: bytes, start: int, end: int) -> bool:
    if not text.startswith(b"(", end) or not (stop := end_of_brackets(text, end)):
        return False
    before = text[max(start - FAR, 0) : start][::-1]
    if not (_ENDS_STATEMENT.match(text, stop) and _STARTS_STATEMENT_BACKWARDS.match(before)):
        return False
    return b"=" not in text[end:stop] or bool((call := call_with(text[end:stop])) and _suits_a_list(call))


def _follows_table(scan: Scan, text: bytes, start: int) -> bool:
    """Whether the receiver is a variable that is called like a table, or that the file sets to a new one."""

    def search() -> set[bytes]:
        made = (text[max(each.start() - FAR, 0) : each.start()].split() for each in _NEW_TABLE.finditer(text))
        return {words[-1] for words in made if words}

    name = text[text.rfind(b"\n", 0, start) + 1 : start - 1].strip()
    return bool(_TABLE.fullmatch(name)) or (scan.holds(TABLE_LIBRARY) and name in scan.once(_follows_table, search))


def is_lost_result(scan: Scan, site: Site) -> bool:
    """`df.append(row)` as a statement, written in the belief that a table grows as a list does."""
    return site.word == "append" and is_builtins_call(site) and _follows_table(scan, site.program.code, site.start)


def is_builtins_call(site: Site) -> bool:
    """`rows.append(row)` as a statement: a namesake that gives a new object would have no effect."""
    is_called = site.word in OF_LISTS and isinstance(site.parent, ast.Call) and _suits_a_list(site.parent)
    return is_called and isinstance(site.trail[-3], ast.Expr)


def _suits_a_list(call: ast.Call) -> bool:
    return {each.arg for each in call.keywords} <= {None, "key", "reverse"}


def leads_to(model: Model, node: Node, library: str, depth: int = 0) -> bool:
    """Whether calls, attributes, items and assignments make a value from what is, or looks like, the library's."""
    if depth > _DEEPEST:
        return False
    if not node.program.key and node.program.path in model.recording.receivers:
        if library in model.recording.libraries_at(node.program.path, node.program.position(node.span[1])):
            return True
    if own_class := class_behind(model, node):
        return _is_librarys(model, own_class, library, depth)
    if (convention := convention_in(model, node.program.path, library)) and convention.shows_in(node):
        if not any(convention.gives_other(each.syntax) for each in assigned_values(model, node)):
            return True
    if isinstance(node.syntax, ast.Name):
        found = model.resolver.lookup(node, node.syntax.id).bindings
        if any(each.name == STAR for _, each in found):
            if any(_is_librarys(model, meaning, library, depth) for meaning in model.resolver.meanings(node)):
                return True
        return any(_binding_leads(model, Node(program, each.trail), each, library, depth) for program, each in found)
    if isinstance(node.syntax, ast.Attribute) and class_behind(model, node.down(node.syntax.value)):
        if _store_leads(model, node, node.syntax.attr, library, depth):
            return True
    members = own_members(model, node)
    if any(_member_leads(model, each, library, depth) for each in members):
        return True
    if members and not any(isinstance(each.syntax, FUNCTIONS) for each in members):
        return False  # the class that holds a value says nothing of it, where a method may give its own object
    if any(_is_librarys(model, each, library, depth) for each in _from_own_module(model, node)):
        return True
    operands = node.children(kept_operands(node.syntax)) if library == TABLE_LIBRARY else []
    return any(leads_to(model, part, library, depth + 1) for part in operands or _sources(node))


def _from_own_module(model: Model, node: Node) -> Meanings:
    holders = model.resolver.meanings(node.down(node.syntax.value)) if isinstance(node.syntax, ast.Attribute) else ()
    return model.resolver.meanings(node) if any(isinstance(each, OwnModule) for each in holders) else NOTHING


def _member_leads(model: Model, member: Node, library: str, depth: int) -> bool:
    facts, key = member.program.facts, (_member_leads, member.syntax, library)
    if key not in facts:
        facts[key] = False
        facts[key] = _is_librarys(model, Definition.at(member), library, depth)
    return bool(facts[key])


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
        case ast.Call(ast.Name("deepcopy") | ast.Attribute(ast.Name("copy"), "copy" | "deepcopy"), inner):
            yield from node.children(inner)
        case ast.Call(ast.Name("enumerate" | "zip" | "iter" | "next" | "reversed" | "sorted"), inner):
            yield from node.children(inner)
        case ast.Subscript(holder, index):
            yield from node.children((holder, index if is_in_annotation(node.trail) else None))
        case ast.Call(inner) | ast.Await(inner) | ast.NamedExpr(_, inner):
            yield node.down(inner)
        case ast.BinOp(first, _, second) | ast.IfExp(_, first, second):
            yield from node.children((first, second))
        case ast.Compare(inner, [ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            yield node.down(inner)  # of an array, it gives an array
        case ast.UnaryOp(ast.Invert() | ast.USub(), inner):
            yield node.down(inner)
        case ast.BoolOp(_, values):
            yield from node.children(values)
        case ast.Constant(str()) if is_in_annotation(node.trail):
            yield from [named] if (named := node.program.covering(node.span[0] + 1, node.span[1] - 1)) != node else ()
        case _:
            yield from items_of(node)


def _binding_leads(model: Model, bound: Node, binding: Binding, library: str, depth: int) -> bool:
    facts, key = bound.program.facts, (leads_to, binding, library)
    if key not in facts:
        facts[key] = False  # for a variable that is made from itself
        if isinstance(bound.syntax, ast.arg):
            facts[key] = any(leads_to(model, each, library, depth + 1) for each in _passed(model, bound, library))
        elif isinstance(bound.syntax, ast.Name):
            values = (*_assigned(bound), *contents_of(bound))
            facts[key] = any(leads_to(model, each, library, depth + 1) for each in values)
        else:
            meanings = model.resolver.of_binding(bound.program, binding, binding.name)
            facts[key] = any(_is_librarys(model, meaning, library, depth) for meaning in meanings)
    return bool(facts[key])


def _is_librarys(model: Model, meaning: Meaning, library: str, depth: int) -> bool:
    if isinstance(meaning, External):
        return dotted.top(meaning.path) in family_of(library)
    if not isinstance(meaning, Definition):
        return False
    if meaning.is_class:
        lineage = model.classes.lineage(meaning)
        if any(dotted.top(ancestor.key) in family_of(library) for ancestor in lineage):
            return True
        if not model.classes.is_own(meaning):
            return False
    node = meaning.node
    if not meaning.is_class and not says(model, meaning.path, family_of(library)):
        return False
    if isinstance(node.syntax, ast.ClassDef):  # a base that the library makes at run time
        results = node.children(node.syntax.bases)
    elif not isinstance(node.syntax, FUNCTIONS):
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


def _passed(model: Model, parameter: Node, library: str) -> Iterator[Node]:
    """A parameter's annotation, or else the values that it gets in the project."""
    annotation = parameter.children([getattr(parameter.syntax, "annotation", None)])
    yield from annotation or given_values(parameter)
    yield from hints_at(parameter)
    convention = CONVENTIONS.get(library)
    for given in () if annotation else given_elsewhere(model, parameter):
        # What speaks against an entry, such as `cursor()`, is looked for only in the file of the use.
        values = (given, *assigned_values(model, given))
        if not (convention and any(convention.gives_other(each.syntax) for each in values)):
            yield given

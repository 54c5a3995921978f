"""Methods, attributes, properties and enum members: their uses, and their overrides."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from .. import _dotted as dotted
from .._findings import Code
from .._resolve.annotations import last_word
from .._resolve.bindings import FUNCTIONS
from .._resolve.classes import enclosing_class, member_definitions
from .._resolve.flow import enclosing_scopes
from .._resolve.meanings import Definition, External, Meaning, only, paths
from .._resolve.program import Cursor, Site
from .._rulebook import Route
from .._uses import Obstacle, Proposal, Use
from . import call, removal
from .receivers import Member, Receiver, class_behind
from .rivals import clashing_relative
from .scan import Scan, is_word_fallback, respelt, respelt_string, use_at
from .stores import with_stores
from .strings import path_in_string

_MAKES_FIELDS = frozenset({"dataclass", "define", "frozen", "mutable"})
_COPIERS = frozenset({"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"})
_BY_NAME = frozenset({"attrgetter", "methodcaller"})


def uses(scan: Scan, site: Site, route: Route) -> Iterator[Use]:
    member = Member(scan.project, route.rules[0].entry.of, site.word)
    if _is_fallback(site, route) or _is_the_replacement(site, route):
        return
    match site.node:
        case ast.Attribute(receiver, ctx=context):
            writes = not isinstance(context, ast.Load)
            if not (writes and _is_shim(site, route)) and (found := member.on(site.down(receiver))):
                yield from _tied(scan, site, _attribute_use(scan, site, route), found, writes=writes)
        case ast.MatchClass(class_):
            found = member.on_class(only(scan.project.resolver.meanings(site.down(class_))))
            yield from _tied(scan, site, _word_use(site, route, (respelt(site, route.new),)), found)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Name():
            yield from _in_class_body(scan, site, route, member)
        case ast.keyword() | ast.Constant():
            yield from _by_name(scan, site, route, member)


def _attribute_use(scan: Scan, site: Site, route: Route) -> Use | None:
    if route.last.entry.kind == "call" or call.keeps_function(route):
        found = call.use(scan, site, route)
    else:
        found = _word_use(site, route, (respelt(site, route.new),))
        assert isinstance(site.node, ast.Attribute)
        method = site.enclosing(*FUNCTIONS)
        is_self = isinstance(site.node.value, ast.Name) and class_behind(scan.project, site.down(site.node.value))
        if is_self and method and getattr(method.node, "name", "") == route.new != route.old:
            found = use_at(site, route, Obstacle(Code.CLASH, f"`{route.new}` would call itself"))
    return found and replace(found, witness=site.program.position(site.end))


def _word_use(site: Site, route: Route, outcome: Proposal | Obstacle) -> Use:
    """Where only a word can stand."""
    if route.last.entry.kind == "call":
        return use_at(site, route, Obstacle(Code.NO_REWRITE, "its replacement is an expression, and cannot stand here"))
    return use_at(site, route, outcome) if route.is_plain else removal.use(site, route)


def _in_class_body(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    """An override, or a reference to one beside it, such as `@old.setter`."""
    owner = enclosing_class(site)
    if not owner or call.keeps_function(route):
        return
    written = site.program.bindings(owner.cursor.trail).get(site.word, ())
    if not written or any(binding.value and last_word(binding.value) == route.new for binding in written):
        return  # `old = new` keeps old callers working, and stays
    if owner.key == member.owner_key and not scan.project.job.renaming:
        return  # the library's own alias
    if isinstance(site.node, ast.Name) and isinstance(site.node.ctx, ast.Load):
        if not any(binding in written for _, binding in scan.project.resolver.lookup(site, site.word).bindings):
            return
    if found := member.defined_in(owner):
        clash = _clash(scan, site, route, owner) if route.is_plain else None
        yield from _tied(scan, site, _word_use(site, route, clash or (respelt(site, route.new),)), found)


def _clash(scan: Scan, site: Site, route: Route, owner: Definition) -> Obstacle | None:
    if member_definitions(owner, route.new):
        return Obstacle(Code.CLASH, f"the class has both `{site.word}` and `{route.new}`")
    for other in site.program.sites(route.new, within=owner.cursor.node):
        if isinstance(other.node, ast.Name) and enclosing_scopes(other.trail)[0][-1] is owner.cursor.node:
            return Obstacle(Code.CLASH, f"the class body uses another `{route.new}`")
        if (
            isinstance(other.node, ast.Attribute)
            and site.node in other.trail
            and last_word(other.node.value) in ("self", "cls")
        ):
            return Obstacle(Code.CLASH, f"the override uses `{route.new}`, and would then call itself")
    return clashing_relative(scan.project, owner, site, route.new)


def _by_name(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    literals = scan.project.literals
    is_keyword = isinstance(site.node, ast.keyword)
    if call.keeps_function(route) or not (is_keyword or site.string):
        return
    if (is_keyword or site.string == site.word) and (attribute := literals.attribute(site)):
        outcome = (respelt(site, route.new),) if is_keyword else respelt_string(site, route.new)
        use = replace(_word_use(site, route, outcome), witness=site.program.position(attribute.call.span[1]))
        yield from _tied(scan, site, use, member.on(attribute.receiver), writes=attribute.writes)
    elif is_keyword and (record := _copied_record(scan, site)):
        use = _word_use(site, route, (respelt(site, route.new),))
        yield from _tied(scan, site, replace(use, witness=site.program.position(site.up().span[1])), member.on(record))
    elif is_keyword and (made := _dataclass_called(scan, site, route)):
        yield from _tied(scan, site, _word_use(site, route, (respelt(site, route.new),)), member.on_class(made))
    elif site.string == site.word:
        yield from _loose_string(scan, site, route, member)
    elif site.string and _is_field_in_string(site):
        yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "the string looks it up on any object"))
    elif site.string and (found := path_in_string(scan, site)) and (owner := only(found[0])):
        if (
            scan.project.classes.lineage(owner)[0].definition
            or scan.project.libraries.identity(owner) == member.owner_key
        ):
            unproved = Obstacle(Code.DOTTED_STRING, "nothing here proves what the string is for")
            use = _word_use(site, route, (respelt(site, route.new),) if literals.is_imported(site) else unproved)
            receiver = member.on_class(owner)
            if receiver and not receiver.doubt:
                yield from _tied(scan, site, use, receiver, writes=literals.is_patched(site))


def _is_field_in_string(site: Site) -> bool:
    """As in `"{0.old}".format(x)` and `attrgetter("x.old")`."""
    if last_word(site.parent) in ("format", "format_map"):
        return bool(re.search(rf"\{{[\w.\[\]]*\.{site.word}\b", site.string or ""))
    return last_word(getattr(site.parent, "func", None)) == "attrgetter"


def _copied_record(scan: Scan, keyword: Site) -> Cursor | None:
    """The record whose fields a call's keywords name."""
    called = keyword.up()
    match called.node:
        case ast.Call(ast.Attribute(record, "_replace") as method):
            return called.down(method, record)
        case ast.Call(function, [record]) if paths(scan.project.resolver.meanings(called.down(function))) & _COPIERS:
            return called.down(record)
    return None


def _dataclass_called(scan: Scan, keyword: Site, route: Route) -> Meaning:
    """The class that is called, if its constructor is generated from fields and this member is one of them."""
    classes, function = scan.project.classes, getattr(keyword.parent, "func", None)
    if not function or not last_word(function):
        return None
    made = class_behind(scan.project, keyword.up().down(function)) or classes.named_class(keyword.up().down(function))
    for ancestor in classes.lineage(made):
        if not (definition := ancestor.definition) or member_definitions(definition, "__init__"):
            break
        decorators = getattr(definition.cursor.node, "decorator_list", ())
        if any(last_word(getattr(each, "func", each)) in _MAKES_FIELDS for each in decorators):
            fields = (each for word in (route.old, route.new) for each in member_definitions(definition, word))
            if any(isinstance(field.parent, ast.AnnAssign) for field in fields):
                return made
    return None


def _loose_string(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    """The old word as a string that no `getattr` is given directly."""
    parent = site.parent
    match parent:
        case ast.Subscript(ast.Attribute(enum, "__members__") as left) | ast.Compare(
            ast.Attribute(enum, "name") as left
        ):
            lineage = scan.project.classes.lineage(External(member.owner))
            if any(ancestor.key.endswith("Enum") or _is_enum(ancestor.definition) for ancestor in lineage):
                obstacle = Obstacle(Code.PASSED_AS_DATA, "the string may be a member's name")
                yield from _tied(scan, site, use_at(site, route, obstacle), member.on(site.up().down(left, enum)))
                return
    if isinstance(parent, ast.Subscript) and (named := scan.project.classes.named_class(site.up().down(parent.value))):
        if any(
            ancestor.key.endswith("Enum") or _is_enum(ancestor.definition)
            for ancestor in scan.project.classes.lineage(named)
        ):
            yield from _tied(
                scan, site, _word_use(site, route, respelt_string(site, route.new)), member.on_class(named)
            )
        return
    use = use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "this file looks up members by a computed string"))
    statement = site.enclosing(ast.stmt)
    if isinstance(parent, ast.Call) and last_word(parent.func) in _BY_NAME:
        yield use_at(
            site, route, Obstacle(Code.PASSED_AS_DATA, f"`{last_word(parent.func)}` looks it up on any object")
        )
    elif (
        statement
        and statement.text.startswith(("__slots__", "__match_args__"))
        and (owner := enclosing_class(statement))
    ):
        yield from _tied(scan, site, _word_use(site, route, respelt_string(site, route.new)), member.defined_in(owner))
    elif (
        isinstance(parent, ast.Dict)
        and isinstance(maker := site.trail[-3], ast.Call)
        and last_word(maker.func) == "type"
    ):
        bases = (site.up().up().down(group, base) for group in maker.args[1:2] for base in getattr(group, "elts", ()))
        made = replace(use, obstacle=Obstacle(Code.PASSED_AS_DATA, "`type` makes a subclass with this member"))
        for base in bases:
            yield from _tied(scan, site, made, member.on_class(only(scan.project.resolver.meanings(base))))
    else:
        for receiver in scan.project.literals.computed_lookups(site):
            if found := member.on(receiver):
                yield from _tied(scan, site, use, found)


def _is_enum(definition: Definition | None) -> bool:
    return definition is not None and getattr(definition.cursor.node, "name", "") == "Enum"


def _tied(scan: Scan, site: Site, use: Use | None, receiver: Receiver | None, *, writes: bool = False) -> Iterator[Use]:
    if use and receiver:
        yield with_stores(scan.project, site, use.route, receiver, writes=writes).attached_to(use)


def _is_the_replacement(site: Site, route: Route) -> bool:
    """`x.dtype.old()` is what `x.old()` becomes: to report it would leave no way to mend the finding."""
    entry = route.last.entry
    holder = last_word(site.node.value) if isinstance(site.node, ast.Attribute) else ""
    return entry.kind == "call" and holder not in ("", "self") and f"self.{holder}.{site.word}(" in entry.new


def _is_shim(site: Site, route: Route) -> bool:
    """`x.old = x.new`, for code that cannot be migrated."""
    return isinstance(site.parent, ast.Assign) and last_word(site.parent.value) == route.new


def _is_fallback(site: Site, route: Route) -> bool:
    new_word = route.new if route.is_plain else dotted.last(next(iter(call.new_paths(route)), ""))

    def is_counterpart(other: Site) -> bool:
        if isinstance(site.node, ast.Attribute) and isinstance(other.node, ast.Attribute) and route.is_plain:
            return _text(site, site.node.value) == _text(other, other.node.value)
        return isinstance(other.node, (ast.Attribute, *FUNCTIONS))

    return bool(new_word) and is_word_fallback(site, new_word, is_counterpart)


def _text(cursor: Cursor, node: ast.AST) -> str:
    return cursor.program.text(node)

"""Members that a string or a keyword names: `getattr`, patches, tables, fields and enum names."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..._findings import Code
from ..._receivers.questions import Answer, Verdict
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.classes import enclosing_class, member_definitions
from ..._semantics.meanings import Definition, External, Meaning, only, paths
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Use
from ..path.strings import path_in_string
from ..shared import call
from ..shared.owners import Member, Receiver, class_behind
from ..shared.scan import Scan, respelt, respelt_string, use_at
from .uses import tied, word_use

_MAKES_FIELDS = frozenset({"dataclass", "define", "frozen", "mutable"})
_COPIERS = frozenset({"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"})
_MAKES_MOCKS = frozenset({"AsyncMock", "MagicMock", "Mock", "NonCallableMock", "configure_mock", "create_autospec"})
_BY_NAME = frozenset({"attrgetter", "methodcaller"})


def uses_by_name(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    lookups = scan.model.lookups
    is_keyword = isinstance(site.syntax, ast.keyword)
    if call.keeps_function(route) or not (is_keyword or site.string):
        return
    if (is_keyword or site.string == site.word) and (attribute := lookups.attribute(site)):
        outcome = (respelt(site, route.new),) if is_keyword else respelt_string(site, route.new)
        use = replace(word_use(site, route, outcome), witness=site.program.position(attribute.call.span[1]))
        yield from tied(scan, site, use, member.on(attribute.receiver), writes=attribute.writes)
    elif is_keyword and (record := _copied_record(scan, site)):
        use = word_use(site, route, (respelt(site, route.new),))
        yield from tied(scan, site, replace(use, witness=site.program.position(site.up().span[1])), member.on(record))
    elif is_keyword and (made := _dataclass_called(scan, site, route)):
        yield from tied(scan, site, word_use(site, route, (respelt(site, route.new),)), member.on_class(made))
    elif is_keyword and last_word(getattr(site.parent, "func", None)) in _MAKES_MOCKS:
        doubt = Receiver(Answer(Verdict.MIXED, "the mock may stand for the library's class"))
        use = word_use(site, route, (respelt(site, route.new),))
        yield from tied(scan, site, use, None if route.rules[0].entry.ambiguous else doubt, writes=True)
    elif site.string == site.word:
        yield from _loose_string(scan, site, route, member)
    elif site.string and _is_field_in_string(site):
        yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "the string looks it up on any object"))
    elif site.string and (found := path_in_string(scan, site)) and (owner := only(found[0])):
        if scan.model.classes.lineage(owner)[0].definition or scan.model.libraries.identity(owner) == member.owner_key:
            unproved = Obstacle(Code.DOTTED_STRING, "nothing here proves what the string is for")
            use = word_use(site, route, (respelt(site, route.new),) if lookups.is_imported(site) else unproved)
            receiver = member.on_class(owner)
            if receiver and not receiver.doubt:
                yield from tied(scan, site, use, receiver, writes=lookups.is_patched(site))


def _is_field_in_string(site: Site) -> bool:
    """As in `"{0.old}".format(x)` and `attrgetter("x.old")`."""
    if last_word(site.parent) in ("format", "format_map"):
        return bool(re.search(rf"\{{[\w.\[\]]*\.{site.word}\b", site.string or ""))
    return last_word(getattr(site.parent, "func", None)) == "attrgetter"


def _copied_record(scan: Scan, keyword: Site) -> Node | None:
    """The record whose fields a call's keywords name."""
    called = keyword.up()
    match called.syntax:
        case ast.Call(ast.Attribute(record, "_replace") as method):
            return called.down(method, record)
        case ast.Call(function, [record]) if paths(scan.model.resolver.meanings(called.down(function))) & _COPIERS:
            return called.down(record)
    return None


def _dataclass_called(scan: Scan, keyword: Site, route: Route) -> Meaning:
    """The class that is called, if its constructor is generated from fields and this member is one of them."""
    classes, function = scan.model.classes, getattr(keyword.parent, "func", None)
    if not function or not last_word(function):
        return None
    made = class_behind(scan.model, keyword.up().down(function)) or classes.named_class(keyword.up().down(function))
    for ancestor in classes.lineage(made):
        if not (definition := ancestor.definition) or member_definitions(definition, "__init__"):
            break
        decorators = getattr(definition.node.syntax, "decorator_list", ())
        if any(last_word(getattr(each, "func", each)) in _MAKES_FIELDS for each in decorators):
            fields = (each for word in (route.old, route.new) for each in member_definitions(definition, word))
            if any(isinstance(field.parent, ast.AnnAssign) for field in fields):
                return made
    return None


def _loose_string(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Use]:
    """The old word as a string that no `getattr` is given directly."""

    def as_data(reason: str, receivers: Iterable[Receiver | None]) -> Iterator[Use]:
        use = use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason))
        return (found for receiver in receivers for found in tied(scan, site, use, receiver))

    classes, holder = scan.model.classes, site.up()
    respelling = word_use(site, route, respelt_string(site, route.new))
    match holder.syntax:
        case ast.Subscript(ast.Attribute(enum, "__members__") as left) | ast.Compare(
            ast.Attribute(enum, "name") as left
        ) if _is_enum(scan, External(member.owner)):
            yield from as_data("the string may be a member's name", [member.on(holder.down(left, enum))])
        case ast.Subscript(enum) if named := classes.named_class(holder.down(enum)):
            yield from tied(scan, site, respelling, member.on_class(named) if _is_enum(scan, named) else None)
        case ast.Call(function) if last_word(function) in _BY_NAME:
            yield use_at(
                site, route, Obstacle(Code.PASSED_AS_DATA, f"`{last_word(function)}` looks it up on any object")
            )
        case ast.Dict() if isinstance(maker := holder.parent, ast.Call) and last_word(maker.func) == "type":
            bases = (holder.up().down(group, base) for group in maker.args[1:2] for base in getattr(group, "elts", ()))
            inherited = (member.on_class(only(scan.model.resolver.meanings(base))) for base in bases)
            yield from as_data("`type` makes a subclass with this member", inherited)
        case _ if owner := _class_that_lists(site):
            yield from tied(scan, site, respelling, member.defined_in(owner))
        case _:
            receivers = map(member.on, scan.model.lookups.computed_lookups(site))
            yield from as_data("this file looks up members by a computed string", receivers)


def _class_that_lists(string: Site) -> Definition | None:
    statement = string.enclosing(ast.stmt)
    return (
        enclosing_class(statement) if statement and statement.text.startswith(("__slots__", "__match_args__")) else None
    )


def _is_enum(scan: Scan, class_: Meaning) -> bool:
    lineage = scan.model.classes.lineage(class_)
    return any(
        (getattr(each.definition.node.syntax, "name", "") if each.definition else each.key).endswith("Enum")
        for each in lineage
    )

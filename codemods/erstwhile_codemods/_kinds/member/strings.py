"""Members that a string or a keyword names: `getattr`, patches, tables, fields and enum names."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import dedent

from ... import _dotted as dotted
from ..._findings import Code
from ..._receivers.questions import Answer, Verdict
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import enclosing_class, has_fields
from ..._semantics.meanings import Definition, External, Meaning, only, paths
from ..._semantics.named_lookups import dotted_words, is_written
from ..._semantics.offers import is_key_of_data
from ..._semantics.program import Node, Site
from ..._semantics.string_flow import ATTRIBUTE_HOOKS, is_listed
from ..._source.syntax.parse import parses
from ..._uses import Cleared, Obstacle, Outcome
from ..path.code_strings import assembled_text
from ..path.dotted_strings import path_in_string
from ..shared.keyword_sinks import keeps_keyword
from ..shared.mocks import is_configured
from ..shared.owners import MOST_RECEIVERS, STORED_ANYWHERE, Member, Receiver, class_behind
from ..shared.scan import Scan, respelt, respelt_string, suspicion, use_at, word_use
from .namespaces import as_field, is_field
from .stores import tied

_COPIERS = frozenset({"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"})
_MAKES_STAND_INS = frozenset(
    "AsyncMock MagicMock Mock Namespace NonCallableMock SimpleNamespace configure_mock create_autospec".split()  # noqa: SIM905
)
_STAND_IN = Receiver(Answer(Verdict.MIXED, "the object may stand for the library's class"))
_BY_NAME = frozenset({"attrgetter", "methodcaller"})


def outcomes_by_name(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    lookups = scan.model.lookups
    is_keyword = isinstance(site.syntax, ast.keyword)
    is_rare = not route.keeps_function and not route.first.ambiguous and site.string != site.word
    if is_rare and not is_field(site) and (assembled := assembled_text(scan, site)):
        yield _in_pieces(scan, site, route, *assembled)
    elif route.keeps_function or not (is_keyword or site.string):
        yield Cleared("it stands in text, or is no call")
    elif (is_keyword or site.string == site.word) and (attribute := lookups.attribute(site)):
        outcome = (respelt(site, route.new),) if is_keyword else respelt_string(site, route.new)
        use = replace(word_use(site, route, outcome), witness=site.program.position(attribute.call.span[1]))
        yield tied(scan, site, use, member.on(attribute.receiver), writes=attribute.writes)
    elif is_keyword:
        yield from _keyword(scan, site, route, member)
    elif site.string == site.word:
        yield from _loose_string(scan, site, route, member)
    elif is_listed(site) and last_word(site.parent) == "split":
        yield from _as_data(scan, site, route, member)
    elif is_configured(site) and not route.first.ambiguous:
        yield on_stand_in(scan, site, route)
    elif is_field(site):
        yield from as_field(scan, site, route, member)
    elif site.string == f"{dotted.last(member.owner)}.{site.word}" and _is_enum(scan, External(member.owner)):
        yield suspicion(site, route, Code.PASSED_AS_DATA, "it is how the enum's member is shown")
    elif _is_looked_up_in_string(scan, site, route, site.string or ""):
        yield suspicion(site, route, Code.PASSED_AS_DATA, "the string may look it up on any object")
    else:
        yield _in_path(scan, site, route, member)


def on_stand_in(scan: Scan, site: Site, route: Route) -> Outcome:
    return tied(scan, site, word_use(site, route, (respelt(site, route.new),)), _STAND_IN, writes=True)


def _keyword(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    use, call = word_use(site, route, (respelt(site, route.new),)), site.up()
    if not isinstance(call.syntax, ast.Call):
        yield Cleared("it is a keyword of a class statement")
    elif record := _copied_record(scan, site):
        yield tied(scan, site, replace(use, witness=site.program.position(call.span[1])), member.on(record))
    elif made := _dataclass_called(scan, site, route):
        yield tied(scan, site, use, member.on_class(made))
    elif last_word(call.syntax.func) in _MAKES_STAND_INS:
        yield tied(scan, site, use, None if route.first.ambiguous else _STAND_IN, writes=True)
    elif keeps_keyword(scan.model, call, site.word, member.owner):
        yield Cleared("it is a keyword of another function")
    else:
        yield from _as_data(scan, site, route, member)


def _as_data(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    """Objects are passed around, so a name that is not used up may be looked up on one anywhere."""
    yield from _on_searched(scan, site, route, member)
    if route.first.ambiguous:
        yield Cleared("it is an everyday word, and nothing in the file looks it up on the library's class")
    elif route.first.quiet and (isinstance(site.syntax, ast.keyword) or is_key_of_data(site)):
        yield Cleared("it labels a value, and nothing in the file looks it up on the library's class")
    else:
        yield suspicion(site, route, Code.PASSED_AS_DATA, "it may be looked up on an object by this name")


def _on_searched(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    def receivers() -> list[tuple[Receiver, bool]]:
        searched = scan.model.lookups.searched(site.program)
        return [(found, is_written(each)) for each in searched if (found := member.on(each))][:MOST_RECEIVERS]

    use = suspicion(site, route, Code.PASSED_AS_DATA, "this file looks up members by a computed string")
    words = dotted.top(member.owner), dotted.last(member.owner), dotted.last(member.owner).lower()
    use = replace(use, needs_proof=route.first.ambiguous and not scan.holds(*words))
    for receiver, writes in scan.once((_as_data, site.program.key, route.first.subject), receivers):
        yield tied(scan, site, use, receiver, writes=writes)


def _in_path(scan: Scan, site: Site, route: Route, member: Member) -> Outcome:
    """The end of a dotted string, such as a patch's target."""
    model, found = scan.model, path_in_string(scan, site)
    if not found or not found[0]:
        return Cleared("it stands in prose")
    owner, lookups = only(found[0]), model.lookups
    if owner and (model.classes.lineage(owner)[0].definition or member.is_owner(owner)):
        unproved = Obstacle(Code.DOTTED_STRING, "nothing here proves what the string is for")
        use = word_use(site, route, (respelt(site, route.new),) if lookups.is_imported(site) else unproved)
        return tied(scan, site, use, member.on_class(owner), writes=lookups.is_patched(site))
    is_rootless = not owner or (isinstance(owner, External) and not model.layout.is_installed(dotted.top(owner.path)))
    if is_rootless and not (lookups.is_imported(site) or route.first.ambiguous) and not model.strings.is_spent(site):
        return suspicion(site, route, Code.PASSED_AS_DATA, "the path may be looked up on an object")
    if member.is_module(owner) or not lookups.is_imported(site):
        return Cleared("it is no member of the library's class")
    use = use_at(site, route, Obstacle(Code.DOUBTFUL_RECEIVER, "the path leads through an object of unknown class"))
    # The calls that the patch is meant for stand in the module that it names.
    return Receiver(None, anchors=frozenset({STORED_ANYWHERE})).attached_to(use)


def _in_pieces(scan: Scan, site: Site, route: Route, whole: Node, text: str) -> Outcome:
    """A string with fields, or one of several that are added up."""
    lookups, text = scan.model.lookups, text.replace("?", "_")
    if lookups.is_patched(whole) and site.word in text.split("."):
        use = suspicion(site, route, Code.PASSED_AS_DATA, "the path is put together from pieces")
        return Receiver(None, anchors=frozenset({STORED_ANYWHERE})).attached_to(use)
    if _is_looked_up_in_string(scan, site, route, text) or (lookups.is_evaluated(whole) and f".{site.word}" in text):
        return suspicion(site, route, Code.PASSED_AS_DATA, "the string may look it up on any object")
    return Cleared("it stands in text, or is part of a name that is built at run time")


def _is_looked_up_in_string(scan: Scan, site: Site, route: Route, text: str) -> bool:
    """As in `"{0.old}".format(x)`, `attrgetter("x.old")`, and code that is run."""
    word = site.word
    if last_word(getattr(site.parent, "func", None)) == "attrgetter":
        return True
    if re.search(rf"\{{(?:\{{ *)?[\w.\[\]]*\.{word}\b", text):
        return not route.first.ambiguous or last_word(site.parent) in ("format", "format_map")
    if dotted_words(text) or not re.search(rf"\.{word}\b", text):
        return False
    is_piece = re.search(rf"^\.{word}\(|\.{word}\([^()]*$", text)  # of code that is put together
    is_code = not route.first.ambiguous and (bool(is_piece) or parses(dedent(text).encode(errors="replace")))
    return is_code or scan.model.lookups.is_evaluated(site)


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
        if not (definition := ancestor.definition) or definition.defines("__init__"):
            break
        if has_fields(definition):
            fields = (each for word in (route.old, route.new) for each in definition.node.bindings(word))
            if any(isinstance(field.parent, ast.AnnAssign) for field in fields):
                return made
    return None


def _loose_string(scan: Scan, site: Site, route: Route, member: Member) -> Iterator[Outcome]:
    """The old word as a string that no `getattr` is given directly."""

    def as_data(reason: str, receivers: Iterable[Receiver | None]) -> Iterator[Outcome]:
        use = use_at(site, route, Obstacle(Code.PASSED_AS_DATA, reason))
        return (tied(scan, site, use, receiver) for receiver in receivers)

    classes, holder = scan.model.classes, site.up()
    respelling = word_use(site, route, respelt_string(site, route.new))
    match holder.syntax:
        case _ if (compared := _compared_names(site)) and _is_enum(scan, External(member.owner)):
            yield from as_data("the string may be a member's name", map(member.on, compared))
        case ast.Subscript(ast.Attribute(enum, "__members__") as left) if _is_enum(scan, External(member.owner)):
            yield from as_data("the string may be a member's name", [member.on(holder.down(left, enum))])
        case ast.Subscript(enum) if named := classes.named_class(holder.down(enum)):
            yield tied(scan, site, respelling, member.on_class(named) if _is_enum(scan, named) else None)
        case ast.Call(function) if last_word(function) in _BY_NAME:
            yield use_at(
                site, route, Obstacle(Code.PASSED_AS_DATA, f"`{last_word(function)}` looks it up on any object")
            )
        case ast.Dict() if isinstance(maker := holder.parent, ast.Call) and last_word(maker.func) == "type":
            bases = (holder.up().down(group, base) for group in maker.args[1:2] for base in getattr(group, "elts", ()))
            inherited = (member.on_class(only(scan.model.resolver.meanings(base))) for base in bases)
            use = use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "`type` makes a class with this member"))
            for receiver in (*inherited, None if route.first.ambiguous else _STAND_IN):
                yield tied(scan, site, use, receiver, writes=True)
        case _ if _is_for_a_stand_in(site) and not route.first.ambiguous:
            yield on_stand_in(scan, site, route)
        case _ if owner := _class_that_lists(site):
            yield tied(scan, site, respelling, member.defined_in(owner))
        case _ if scan.model.strings.is_spent(site, in_libraries=route.first.ambiguous):
            yield Cleared("the string is used up where it stands")
        case _ if hooked := _class_with_hook(site, member):
            use = use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "the class looks at its members' names"))
            yield tied(scan, site, use, hooked)
        case _:
            yield from _as_data(scan, site, route, member)


def _class_with_hook(string: Site, member: Member) -> Receiver | None:
    """A subclass that treats a name specially in `__setattr__` or its like, as an override would."""
    method = string.enclosing(*FUNCTIONS)
    owner = enclosing_class(method) if method and getattr(method.syntax, "name", "") in ATTRIBUTE_HOOKS else None
    return member.defined_in(owner) if owner and member.is_inherited_by(owner) else None


def _compared_names(string: Site) -> list[Node]:
    """The values whose `name` a string is compared with."""
    listed = string.up() if isinstance(string.parent, ast.List | ast.Set | ast.Tuple) else string
    if isinstance(listed.parent, ast.Compare):
        sides = listed.up().children((listed.parent.left, *listed.parent.comparators))
    elif isinstance(string.parent, ast.MatchValue) and (choice := string.enclosing(ast.Match)):
        sides = [choice.down(vars(choice.syntax)["subject"])]
    else:
        sides = []
    return [each.down(vars(each.syntax)["value"]) for each in sides if getattr(each.syntax, "attr", "") == "name"]


def _is_for_a_stand_in(string: Site) -> bool:
    """In `Mock(spec=["old"])` and `Namespace(**{"old": 1})`, or looked for among the calls that a mock got."""
    if isinstance(string.parent, ast.Dict) and string.syntax not in string.parent.keys:
        return False
    if isinstance(string.parent, ast.Dict | ast.List | ast.Set | ast.Tuple):
        if last_name((string.outer(ast.Call) or string).syntax) in _MAKES_STAND_INS:
            return True
    return any(string.program.sites(word, string.statement.syntax) for word in ("method_calls", "mock_calls"))


def _class_that_lists(string: Site) -> Definition | None:
    statement = string.statement.syntax
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return enclosing_class(string.statement) if last_word(targets[0]) in ("__slots__", "__match_args__") else None


def _is_enum(scan: Scan, class_: Meaning) -> bool:
    lineage = scan.model.classes.lineage(class_)
    return any(
        (getattr(each.definition.node.syntax, "name", "") if each.definition else each.key).endswith("Enum")
        for each in lineage
    )

"""The positions in which an edit is known to keep the meaning. Every use of every kind is weighed here.

What `_SAFE` does not list is reported.
"""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Collection, Iterator

from ... import _dotted as dotted
from ..._findings import Code
from ..._rules.rulebook import Route, names_keyword
from ..._semantics.annotations import is_in_annotation, last_name, last_word
from ..._semantics.bindings import FUNCTIONS, IMPORTS, local_name, parameters
from ..._semantics.classes import class_derived_from
from ..._semantics.imports import Imported
from ..._semantics.meanings import Definition, External, OwnModule, only
from ..._semantics.model import Model
from ..._semantics.program import Node, Program
from ..._semantics.references import assigned_names, whole_value
from ..._uses import Cleared, ImportEdit, Obstacle, Use
from ..._words import longest_word
from .conditions import form_at, hidden_form
from .makers import class_made, maker_of
from .new_paths import new_paths, template_of
from .owners import libraries_behind
from .registrations import registration_of
from .results import lost_parts
from .stand_ins import copy_in_front, mocker_of, module_stand_in
from .version_checks import Side, VersionChecks

_READS = (ast.Attribute, ast.Subscript)
_EXPECTS_ERROR = re.compile(r"(?:raises|assertRaises\w*)\(\W*(\w+)")
_EXPECTS_TROUBLE = re.compile(
    r"deprecated_call\(|(?:warns|produces_warning|raises|assertWarns\w*|assertRaises\w*)\(\W*[\w.]*"
    r"(?:(?:Deprecat|Pandas\d|RemovedIn)\w*Warning|FutureWarning|AttributeError|ImportError|ModuleNotFoundError)"
)


class Position(enum.Enum):
    """Each value completes "the old name …"."""

    CALLED = "is called"
    CALLED_WITH_OTHER_KEYWORDS = "is given a keyword that the new one may not take"
    IMPORTED = "is imported"
    DESCRIBED = "is a base class or an annotation"
    COMPUTED = "is an operand"
    READ = "is stored, passed on or used as a key"
    IDENTIFIED = "is tested for its identity"
    WRITTEN = "is defined, assigned or patched"


class Sameness(enum.Enum):
    """How the old thing and the new one are related. Each value is why a position outside the table is not safe."""

    ONE_OBJECT = ""
    EQUAL_VALUES = "the new expression makes an equal value each time, and not one object"
    TWO_OBJECTS = "the old name was no mere alias of the new"


_SAFE = {
    Sameness.ONE_OBJECT: set(Position),
    Sameness.EQUAL_VALUES: set(Position) - {Position.IDENTIFIED, Position.WRITTEN},
    Sameness.TWO_OBJECTS: {Position.CALLED, Position.IMPORTED, Position.DESCRIBED},
}


def sameness_of(model: Model, route: Route) -> Sameness:
    if route.is_template:
        # A template with parameters is only ever written for a call, and one with a pattern for that code.
        template = template_of(route.last.entry)
        return Sameness.ONE_OBJECT if template.signature or template.around else Sameness.EQUAL_VALUES
    if route.is_argument or route.is_module or not route.is_plain:
        return Sameness.ONE_OBJECT
    # In a library's pack, an unsafe entry already says that the new one is another thing.
    entries = [rule.entry for rule in route.rules if not (rule.entry.unsafe and rule.entry.quiet)]
    is_distinct = any(entry.distinct for entry in entries) or _has_both(model, route)
    return Sameness.TWO_OBJECTS if is_distinct else Sameness.ONE_OBJECT


def _is_another_function(route: Route, sameness: Sameness) -> bool:
    is_call = route.is_template and sameness is Sameness.ONE_OBJECT and not route.keeps_function
    return not (route.first.of or route.first.is_form) and (is_call or sameness is Sameness.TWO_OBJECTS)


def _has_both(model: Model, route: Route) -> bool:
    """Whether the installed library defines each of the two by a statement of its own."""
    libraries = model.libraries
    found = [
        libraries.origin(path) for path in (route.first.subject if route.first.of else route.old, route.replacement)
    ]
    defined = [each for each in found if isinstance(each, Definition) and hasattr(each.node.syntax, "body")]
    if len(defined) < 2 or model.classes.is_own(defined[0]) or route.first.is_manual:
        return False
    return libraries.identity(defined[0]) != libraries.identity(defined[1])


def _has_own_finding(model: Model, reader: Node, through: Collection[str]) -> bool:
    """Whether the library's way to read a keyword back is known, and so is the object's class."""
    match reader.syntax:
        case ast.Attribute(holder) if "vars(self)" in through:
            made = maker_of(model, reader.down(holder))
        case ast.Subscript(ast.Call(ast.Attribute(holder, name) as method) as call) if f"{name}(self)" in through:
            made = maker_of(model, reader.down(call, method, holder))
        case _:
            return False
    return bool(made and class_made(model, made))


class Positions:
    """Serves one file."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._checks: dict[tuple[str, str], VersionChecks] = {}

    def weigh(self, node: Node, route: Route) -> Cleared | Obstacle | None:
        """None where the position is safe, and `Cleared` where the old name is meant and stays."""
        if len(node.trail) == 1:
            return None  # a comment between statements
        if (key := (route.first.subject, route.old)) not in self._checks:
            self._checks[key] = VersionChecks(self._model, route)
        checks = self._checks[key]
        side = checks.side_of(node)
        if side is Side.OLD:
            return Cleared("it stands on the old side of a choice between versions")
        if subject := self._as_subject(node, route, checks):
            return subject
        if side is Side.UNREPLACED:
            return Obstacle(Code.VERSION_GAP, "it runs only where the old name exists, and nothing takes its place")
        if side is Side.SUSPECTED:
            return Obstacle(Code.VERSION_GAP, "the other side has the new name, and the choice may be about a version")
        if hindrance := self._in_project(node, route):
            return hindrance
        if route.is_argument and (reader := self._read_back(node.program, route)):
            return Obstacle(
                Code.NO_REWRITE, f"the object keeps its arguments, and `{reader}` expects the old one", True
            )
        if lost := next((it.cause for it in lost_parts(self._model, node, route.last.entry) if not it.new), ""):
            if form_at(self._model, route.old, node) in (None, route.last):  # another would speak for this call
                return Obstacle(Code.NO_REWRITE, f"{lost}. {route.last.entry.unsafe}".rstrip(". "))
        if form := hidden_form(self._model, node, route):
            return Obstacle(Code.BEHAVES_DIFFERENTLY, f"`*` or `**` hides which form this call has. {form.unsafe}")
        sameness = sameness_of(self._model, route)
        if _is_another_function(route, sameness) and (place := registration_of(self._model, route.old)):
            return Obstacle(Code.NO_REWRITE, f"the project keys its own code on the old function, at {place}")
        if sameness is Sameness.ONE_OBJECT or (position := self._position(node, route)) in _SAFE[sameness]:
            return None
        # Once a library has dropped its old object, a value can only be the new one.
        entry = route.last.entry
        has_no_choice = position is Position.READ and route.last.gone and (entry.quiet or entry.package == "python")
        code = Code.BEHAVES_DIFFERENTLY if has_no_choice else Code.NO_REWRITE
        return Obstacle(code, f"it {position.value}, and {sameness.value}", is_risk=True)

    def absent_library(self, use: Use) -> Obstacle | None:
        """Where a library bundled another, the project may never have depended on that one itself."""
        entry, is_installed = use.route.first, self._model.layout.is_installed
        added = (it for edit in use.edits if isinstance(edit, ImportEdit) for it in edit.becomes)
        imported = (dotted.top(each.module) for each in added if isinstance(each, Imported) and entry.quiet)
        for top in (entry.needs, *imported):
            if top and not is_installed(top) and is_installed(dotted.top(entry.of or entry.old)):
                return Obstacle(Code.NO_REWRITE, f"`{top}` is not installed: add it to the dependencies first", True)
        return None

    def _in_project(self, node: Node, route: Route) -> Obstacle | None:
        """What the project has in the place of the library's module, or of the one that the new name needs."""
        model, entry = self._model, route.first
        if copy := copy_in_front(model, dotted.top(entry.of or entry.old)):
            return Obstacle(Code.NO_REWRITE, f"the import may get the project's copy at {copy}", is_risk=True)
        if entry.of or entry.is_form or route.keeps_function:
            return None
        for top in {dotted.top(path) for path in new_paths(route)} - {dotted.top(route.old), "builtins"}:
            if isinstance(model.resolver.module(top, node.program.path), OwnModule):
                return Obstacle(Code.CLASH, f"an import of `{top}` here would get the project's own module")
            if mocker := mocker_of(model, dotted.parent(route.old), node.program.path):
                return Obstacle(Code.NO_REWRITE, f"it would leave the module that {mocker} replaces", True)
        if not entry.ambiguous and (place := module_stand_in(model, route.old)):
            return Obstacle(Code.NO_REWRITE, f"a stand-in for its module may have the old name, at {place}", True)
        return None

    def _read_back(self, program: Program, route: Route) -> str:
        """Where the file asks one of the library's objects for an old keyword, or compares it with an old string."""
        model, entry = self._model, route.first

        def search() -> Iterator[Node]:
            for site in program.sites(longest_word(entry.old)):
                if entry.parameter and site.string == entry.old:
                    test = site.up().up() if isinstance(site.parent, ast.List | ast.Set | ast.Tuple) else site.up()
                    sides = test.find(_READS, _READS) if isinstance(test.syntax, ast.Compare) else ()
                    yield from (each for each in sides if entry.parameter in each.text)
                elif not entry.parameter and isinstance((reader := site.up() if site.string else site).syntax, _READS):
                    yield from [reader] if site.string or entry.old not in model.rulebook.members else ()

        # A library that takes a class's keywords by other ways too keeps them under the same names.
        if not route.is_plain or not (entry.parameter or (entry.through and dotted.last(entry.of)[:1].isupper())):
            return ""
        left = (each for each in search() if entry.parameter or not _has_own_finding(model, each, entry.through))
        readers = (each.text for each in left if dotted.top(entry.of) in libraries_behind(model, each))
        return model.once((Positions, program.path, program.key, entry.subject), lambda: next(readers, ""))

    def _as_subject(self, node: Node, route: Route, checks: VersionChecks) -> Cleared | Obstacle | None:
        """Code that asks whether the old name exists, or shows that it does not, would get another answer."""
        if _is_expected_to_fail(node) or _is_expected_to_be_refused(node, route):
            return Obstacle(Code.NO_REWRITE, "a test expects this to warn or to fail")
        if probe := _probe_at(node):
            if checks.is_beside_new_name(node) or (probe == "test" and not route.first.of and not _is_demanded(node)):
                return Cleared("it asks whether the old name exists")
            return Obstacle(Code.NO_REWRITE, "this asks whether the old name exists, and the answer has changed")
        if attempt := checks.is_tried(node):
            if _is_only_tried(node):
                return Cleared("it is only tried, to learn whether the old name exists")
            if _sets_flag(attempt):
                return Obstacle(Code.NO_REWRITE, "its `try` sets a flag, which may tell the versions apart")
        return None

    def _position(self, node: Node, route: Route) -> Position:
        if isinstance(node.syntax, (ast.alias, *IMPORTS)):
            return Position.IMPORTED
        if isinstance(node.syntax, ast.Constant | ast.keyword):
            attribute = self._model.lookups.attribute(node)
            if not attribute or attribute.writes:
                return Position.WRITTEN if attribute or self._model.lookups.is_patched(node) else Position.READ
            node = attribute.call
        elif not isinstance(getattr(node.syntax, "ctx", None), ast.Load):
            return Position.WRITTEN
        if is_in_annotation(node.trail) or class_derived_from(node):
            return Position.DESCRIBED
        value = whole_value(node)
        if value.syntax in getattr(value.parent, "decorator_list", ()):
            return Position.CALLED
        match value.parent:
            case ast.Call(function) as call if function is value.syntax:
                return Position.CALLED if self._takes_keywords(call, route) else Position.CALLED_WITH_OTHER_KEYWORDS
            case ast.BinOp() | ast.UnaryOp():
                return Position.COMPUTED
        return Position.IDENTIFIED if _is_identified(value) or _is_sentinel(value) else Position.READ

    def _takes_keywords(self, call: ast.Call, route: Route) -> bool:
        """By the new function's signature, in any of its overloads."""
        if not (given := {keyword.arg for keyword in call.keywords}):
            return True
        rulebook = self._model.rulebook
        for rule in [rule for word in given - {None} for rule in rulebook.keywords.get(word or "", ())]:
            if rule.entry.of == route.replacement and (renamed := rulebook.word_route(rule)).is_plain:
                given = given - {renamed.old} | {renamed.new}  # by an edit of its own
        libraries = self._model.libraries
        origin = libraries.origin(route.replacement)
        if (wrapped := self._behind_partial(origin)) and isinstance(wrapped.node.syntax, FUNCTIONS):
            forms = [wrapped.node]
        elif isinstance(origin, Definition) and origin.is_class:
            lineage = self._model.classes.lineage(External(route.replacement))
            owners = [each.definition for each in lineage if each.definition and each.definition.defines("__init__")]
            forms = owners[0].node.bindings("__init__") if owners else []
        else:
            home = isinstance(origin, Definition) and self._model.resolver.home(origin.node, origin.name)
            forms = home.bindings(dotted.last(libraries.identity(External(route.replacement)))) if home else []
        signatures = [form.syntax.args for form in forms if isinstance(form.syntax, FUNCTIONS)]
        if forms and not signatures and route.last.entry.quiet:
            return True  # it shows no signature, and a pack's samples have tried it
        return any(
            each.kwarg or given - {None} <= {it.arg for it in parameters(each) if it not in each.posonlyargs}
            for each in signatures
        )

    def _behind_partial(self, origin: Definition | str) -> Definition | None:
        match origin.node.parent if isinstance(origin, Definition) else None:
            case ast.Assign(value=ast.Call(function, [first, *_]) as call) if last_word(function) == "partial":
                assert isinstance(origin, Definition)
                found = only(self._model.resolver.meanings(origin.node.up().down(call, first)))
                return found if isinstance(found, Definition) else None
        return None


def _is_expected_to_fail(node: Node) -> bool:
    block = node.enclosing(ast.With)
    if not block or not isinstance(block.syntax, ast.With) or len(block.syntax.body) > 1:
        return False
    if (
        isinstance(block.syntax.body[0], (*FUNCTIONS, ast.ClassDef))
        and node.statement.syntax is not block.syntax.body[0]
    ):
        return False
    return any(_EXPECTS_TROUBLE.search(node.program.text(item.context_expr)) for item in block.syntax.items)


def _is_expected_to_be_refused(node: Node, route: Route) -> bool:
    """A test of the very error that the library raises for the old arguments. They stand in its first call or chain."""
    entry, block = route.last.entry, node.enclosing(ast.With)
    if not (entry.removed and (route.is_argument or entry.is_form) and block and isinstance(block.syntax, ast.With)):
        return False
    errors = ("TypeError",) if names_keyword(entry) else ("TypeError", "ValueError")
    tests = (_EXPECTS_ERROR.search(node.program.text(item.context_expr)) for item in block.syntax.items)
    if node.statement.syntax is not block.syntax.body[0] or not any(it and it[1] in errors for it in tests):
        return False
    calls = [each for each in node.trail[len(block.trail) :] if isinstance(each, ast.Call)]
    return all(outer.func in node.trail for outer in calls[:-1])


def _probe_at(node: Node) -> str:
    """Gives "test" for a string that asks whether a name exists, and "default" if it also takes the value."""
    match node.parent if isinstance(node.syntax, ast.Constant) else None:
        case ast.Call(function, [_, name, *default]) if name is node.syntax:
            if last_word(function) == "getattr" and default:
                value = whole_value(node.up())
                is_tested = isinstance(value.parent, ast.Compare | ast.UnaryOp | ast.If | ast.Assert)
                return "test" if is_tested else "default"
            return "test" if last_word(function) == "hasattr" else ""
        case ast.Call(function) if last_word(function) == "find_spec":
            return "test"
        case ast.Compare(left, [ast.In() | ast.NotIn()], [names]) if left is node.syntax:
            return "test" if last_name(names) in ("dir", "vars", "__dict__", "__all__") else ""
    return ""


def _is_demanded(name: Node) -> bool:
    """Whether the code stops where a probe fails."""
    match name.statement.syntax:
        case ast.If(ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.NotIn() | ast.Is()]), [*_, last]):
            return isinstance(last, ast.Raise) or last_name(getattr(last, "value", last)) in (
                "exit",
                "skip",
                "skipTest",
            )
        case ast.If(orelse=[*_, ast.Raise()]) | ast.Assert():
            return True
    return False


def _is_only_tried(node: Node) -> bool:
    """A bare expression, or an import whose name nothing uses."""
    statement = node.statement.syntax
    if isinstance(statement, ast.Expr):
        return bool(dotted.of_node(statement.value))
    if not isinstance(statement, IMPORTS) or not _sets_flag(
        node.trail[-3 if isinstance(node.syntax, ast.alias) else -2]
    ):
        return False
    aliases = [node.syntax] if isinstance(node.syntax, ast.alias) else statement.names
    return not any(node.program.names(local_name(alias)) for alias in aliases)


def _sets_flag(attempt: ast.AST) -> bool:
    handlers = (statement for handler in getattr(attempt, "handlers", ()) for statement in handler.body)
    values = (getattr(statement, "value", None) for statement in handlers if isinstance(statement, ast.Assign))
    return any(isinstance(value, ast.Constant) and isinstance(value.value, bool | int) for value in values)


def _is_identified(value: Node) -> bool:
    match value.parent:
        case ast.Compare(left, operators, others) if any(isinstance(it, ast.Is | ast.IsNot) for it in operators):
            return not any(isinstance(each, ast.Constant) for each in (left, *others))
        case ast.Call(function):
            return last_word(function) in ("id", "assertIs", "assertIsNot")
    return False


def _is_sentinel(value: Node) -> bool:
    """Kept in a variable or as a default, and then tested for its identity."""
    names = assigned_names(value)
    if isinstance(value.parent, ast.arguments):
        names = [parameter.arg for parameter in parameters(value.parent)]
    program = value.program
    for name in names:
        if (_is_sentinel, name) not in program.facts:
            program.facts[_is_sentinel, name] = any(map(_is_identified, program.names(name)))
    return any(program.facts[_is_sentinel, name] for name in names)

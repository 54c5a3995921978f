"""What a condition says on a version that has the new name."""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Iterator

from ... import _dotted as dotted
from ..._project.distributions import canonical
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name, last_word
from ..._semantics.meanings import Definition, paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from .new_paths import new_paths

_DEEPEST = 4  # flags that are set from other flags
_VERSION = re.compile(r"(?<!con)(?<!in)version|(?<![a-z])(?:vers?|major|py[23]\d*k?)(?![a-z])", re.IGNORECASE)
_FLAG = re.compile(
    r"legacy|modern|(?<![a-z])(?:has|have|[lg][te]|old|new)(?![a-z])|[a-z]_?\d+(?:_\d+)*$", re.IGNORECASE
)
_PYTHON = ("sys.version_info", "sys.version", "sys.hexversion", "platform.python_version")
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*) *(?:[<>]=?|[=!~]=) *\d[\w.*,<>=! ]*")
_ASKS = ("getattr", "hasattr")
_LISTS_NAMES = ("__all__", "__dict__", "__members__", "args", "co_varnames", "dir", "modules", "parameters", "vars")


class Test(enum.Enum):
    NEW_VERSION = enum.auto()  # it compares the library's version, and holds on the new one
    OLD_VERSION = enum.auto()
    NEW_NAME = enum.auto()  # it asks whether a name exists, and holds on the new version
    OLD_NAME = enum.auto()
    UNCLEAR = enum.auto()  # it is about some version, and that is all that can be told
    SUSPECTED = enum.auto()  # only its words speak of a version
    OTHER = enum.auto()

    @property
    def holds(self) -> bool | None:
        return None if self in (Test.UNCLEAR, Test.SUSPECTED, Test.OTHER) else self in (Test.NEW_VERSION, Test.NEW_NAME)

    def negated(self) -> Test:
        pairs = ((Test.NEW_VERSION, Test.OLD_VERSION), (Test.NEW_NAME, Test.OLD_NAME))
        return next((pair[pair[0] is self] for pair in pairs if self in pair), self)


class VersionTests:
    def __init__(self, model: Model, route: Route) -> None:
        self._model, self._route = model, route
        self._library = dotted.top(route.first.of or route.first.old)
        self._known: dict[ast.AST, Test] = {}
        self.new_names = [route.old] if route.keeps_function else new_paths(route)

    def on_new_version(self, test: Node, depth: int = 0) -> Test:
        if test.syntax not in self._known:
            self._known[test.syntax] = Test.OTHER  # a flag may be set from itself
            self._known[test.syntax] = self._evaluate(test, depth) if depth < _DEEPEST else Test.OTHER
        return self._known[test.syntax]

    def is_about_versions(self, value: Node) -> bool:
        return any(_VERSION.search(last_word(part.syntax)) for part in self._parts(value))

    def by_its_parts(self, value: Node) -> Test:
        """The library's version makes it a version check. Another's, or a variable's name, only suggests one."""
        if not self.is_about_versions(value):
            return Test.OTHER
        holders = (part for part in self._parts(value) if last_word(part.syntax) == "__version__")
        is_unresolved = any(not paths(self._model.resolver.meanings(each)) for each in holders)
        return Test.UNCLEAR if is_unresolved or self._is_librarys(value) else Test.SUSPECTED

    def names_asked(self, test: Node) -> list[str]:
        """The names that a probe, or the flag that is set from it, spells as strings."""
        strings = (getattr(each.syntax, "value", None) for each in self._parts(test))
        return [each for each in strings if isinstance(each, str) and each.isidentifier()]

    def is_of_library(self, path: str) -> bool:
        """Or of the package that the name has moved to."""
        return dotted.top(path) in (self._library, *map(dotted.top, self.new_names))

    def _evaluate(self, test: Node, depth: int) -> Test:
        match test.syntax:
            case ast.UnaryOp(ast.Not(), inner) | ast.Compare(inner, [ast.Is()], [ast.Constant(None)]):
                return self.on_new_version(test.down(inner), depth).negated()
            case ast.NamedExpr(_, inner) | ast.Compare(inner, [ast.IsNot()], [ast.Constant(None)]):
                return self.on_new_version(test.down(inner), depth)
            case ast.BoolOp(operator, values):
                parts = [each for each in test.children(values) if not self._asks_for_library(each)]
                found = [self.on_new_version(each, depth) for each in parts] or [Test.OTHER]
                deciding = [each for each in found if each.holds is isinstance(operator, ast.Or)]
                if deciding or all(each.holds is not None for each in found):
                    return (deciding or found)[0]
                if set(found) == {Test.OTHER}:
                    return Test.OTHER
                # With another condition in it, either side may run on a new version.
                return Test.SUSPECTED if {Test.OTHER, Test.SUSPECTED} & set(found) else Test.UNCLEAR
            case ast.Call(function, [subject, ast.Constant(str(name)), *_]) if last_word(function) in _ASKS:
                return self._probe_of(test.down(subject), name)
            case ast.Call(function, [ast.Constant(str(name))]) if last_word(function) == "find_spec":
                return self._probe(dotted.last(name)) if self.is_of_library(name) else Test.OTHER
            case ast.Call(_, [ast.Constant(str(text)), *_]) if wanted := _REQUIREMENT.fullmatch(text):
                return self._required(canonical(wanted[1]))
            case ast.Compare(ast.Constant(str(name)), [ast.In() | ast.NotIn() as operator], [names]):
                found_name = self._probe(name) if last_name(names) in _LISTS_NAMES else Test.OTHER
                return found_name if isinstance(operator, ast.In) else found_name.negated()
            case ast.Compare(left, [operator], [right]) if self.is_about_versions(test):
                if found_python := self._as_python_3(test.down(left), type(operator), test.down(right)):
                    return found_python
                is_left = self._is_librarys(test.down(left))
                if is_left != self._is_librarys(test.down(right)):
                    return self._compared(type(operator), test.down(right if is_left else left), is_left)
            case ast.Call(ast.Attribute(version, "startswith") as method, [bound]):
                if self._is_librarys(test.down(method, version)):
                    return self._compared(ast.Eq, test.down(bound), True)
            case ast.Name() | ast.Attribute():
                return self._flag(test, depth)
        return self.by_its_parts(test)

    def _asks_for_library(self, test: Node) -> bool:
        """`library is not None`, which holds wherever either name can be used."""
        match test.syntax:
            case ast.Compare(subject, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                test = test.down(subject)
        return self._library in paths(self._model.resolver.meanings(test))

    def _probe_of(self, subject: Node, name: str) -> Test:
        """What other objects have says nothing of the library's version: that is duck typing."""
        found, old = self._probe(name), dotted.last(self._route.old)
        meant = paths(self._model.resolver.meanings(subject))
        if found is Test.UNCLEAR and len(meant) == 1 and self.is_of_library(module := min(meant)):
            # The installed release has the new name, so its answer is that of a new version.
            libraries = self._model.libraries
            is_new = self._route.last.gone or all(map(libraries.has, self.new_names[:1]))
            if libraries.is_module(module) and libraries.has(f"{module}.{name}") and is_new:
                return Test.NEW_NAME
        if found is Test.OLD_NAME or any(map(self.is_of_library, meant)):
            return found
        takers = (site for site in subject.program.sites(old) if isinstance(site.syntax, ast.Attribute))
        if (key := (VersionTests, old)) not in subject.program.facts:
            subject.program.facts[key] = {site.program.text(vars(site.syntax)["value"]) for site in takers}
        if subject.text in subject.program.facts[key] and (found is Test.NEW_NAME or not self._route.first.of):
            return found
        return Test.SUSPECTED if meant or self._route.first.of else Test.OTHER

    def _probe(self, name: str) -> Test:
        if name == dotted.last(self._route.old) and name not in map(dotted.last, self.new_names):
            return Test.OLD_NAME
        return Test.NEW_NAME if name in map(dotted.last, self.new_names) else Test.UNCLEAR

    def _flag(self, flag: Node, depth: int) -> Test:
        word, values = last_word(flag.syntax), list(self._values(flag))
        if word in ("PY2", "PY3") and not values:
            return Test.OLD_VERSION if word == "PY2" else Test.NEW_VERSION
        if len(values) == 1 and not isinstance(values[0].syntax, ast.Constant):
            return self.on_new_version(values[0], depth + 1)
        if len(values) > 1 and any(self._is_set_by_a_test(value, depth) for value in values):
            return Test.UNCLEAR
        return Test.SUSPECTED if not values and (_VERSION.search(word) or _FLAG.search(word)) else Test.OTHER

    def _is_set_by_a_test(self, value: Node, depth: int) -> bool:
        choices = (each.down(each.syntax.test) for each in value.ancestors() if isinstance(each.syntax, ast.If))
        tests = (self.on_new_version(each, depth + 1) for each in (value, *choices))
        attempt = value.enclosing(ast.Try)
        is_tried = attempt is not None and self.tries_library(attempt)
        return is_tried or any(each not in (Test.OTHER, Test.SUSPECTED) for each in tests)

    def tries_library(self, attempt: Node) -> bool:
        return any(map(self.is_of_library, self._paths_tried(attempt)))

    def _paths_tried(self, attempt: Node) -> Iterator[str]:
        resolver = self._model.resolver
        for statement in attempt.children(vars(attempt.syntax)["body"]):
            for part in statement.find((ast.alias, ast.Name)):
                is_import = isinstance(part.syntax, ast.alias)
                yield from paths(resolver.of_import(part) if is_import else resolver.meanings(part))

    def _required(self, name: str) -> Test:
        """For a call that is given a requirement such as `"pandas>=2.2"`. What its result means is not known."""
        if name in map(canonical, (self._route.first.package, self._library)):
            return Test.UNCLEAR
        return Test.SUSPECTED if self._model.layout.is_installed(name) else Test.OTHER

    def _compared(self, operator: type[ast.AST], bound: Node, is_left: bool) -> Test:
        """The side below the bound is for old versions only if all of those are known to have the old name."""
        if not (numbers := self._bound(bound)):
            return Test.UNCLEAR
        entry = self._route.first
        if operator in (ast.Eq, ast.NotEq):
            is_old = numbers < _numbers(entry.removed or entry.since)[: len(numbers)]
            return Test.UNCLEAR if not is_old else Test.OLD_VERSION if operator is ast.Eq else Test.NEW_VERSION
        if operator not in (ast.Lt, ast.LtE, ast.Gt, ast.GtE):
            return Test.UNCLEAR
        if _padded(numbers) > _padded(_numbers(entry.removed or entry.since)):
            return Test.OTHER
        return Test.OLD_VERSION if (operator in (ast.Lt, ast.LtE)) == is_left else Test.NEW_VERSION

    def _bound(self, bound: Node) -> tuple[int, ...]:
        constants = (each.syntax.value for each in self._parts(bound) if isinstance(each.syntax, ast.Constant))
        return _numbers(".".join(map(str, constants)))

    def _as_python_3(self, version: Node, operator: type[ast.AST], bound: Node) -> Test | None:
        """Code for Python 2 runs only beside old releases, whatever the library."""
        names = (part for part in self._parts(version) if last_word(part.syntax))
        if not any(paths(self._model.resolver.meanings(each)).intersection(_PYTHON) for each in names):
            return None
        numbers = self._bound(bound)
        if isinstance(getattr(bound.syntax, "value", None), str) and (3, 2) <= numbers < (3, 10):
            return Test.SUSPECTED  # as text, "3.10" comes before "3.3"
        if numbers in ((3,), (3, 0)) and operator in (ast.Lt, ast.GtE):
            return Test.OLD_VERSION if operator is ast.Lt else Test.NEW_VERSION
        return Test.UNCLEAR if numbers[:1] == (2,) or numbers in ((3,), (3, 0)) else None

    def _is_librarys(self, value: Node) -> bool:
        """Whether an expression is made from the version of the library that has the rename."""
        package, resolver = self._route.first.package, self._model.resolver
        for part in self._parts(value):
            if isinstance(part.syntax, ast.Constant) and part.syntax.value in (package, self._library):
                return True
            # The library's own `parse_version` may be given any version.
            is_parser = isinstance(call := part.parent, ast.Call) and call.func is part.syntax and bool(call.args)
            for path in paths(resolver.meanings(part)) if last_word(part.syntax) and not is_parser else ():
                is_own = dotted.top(path) == self._library and _VERSION.search(path)
                if path in _PYTHON if package == "python" else is_own:
                    return True
        return False

    def _parts(self, value: Node, depth: int = 0) -> Iterator[Node]:
        """The names and constants in an expression, and in the values of its variables. In the order of the text."""
        parts = (value, *value.find((ast.Name, ast.Attribute, ast.Constant), (ast.Slice,)))
        for part in sorted(parts, key=lambda each: each.span):
            if not isinstance(part.parent, ast.Subscript) or part.syntax is part.parent.value:
                yield part
            values = list(self._values(part)) if depth < 2 and last_word(part.syntax) else []
            yield from self._parts(values[0], depth + 1) if len(values) == 1 else ()

    def _values(self, variable: Node) -> Iterator[Node]:
        for meaning in self._model.resolver.meanings(variable):
            if isinstance(meaning, Definition) and isinstance(meaning.node.syntax, ast.Name):
                statement = meaning.node.statement
                if isinstance(statement.syntax, ast.Assign | ast.AnnAssign) and statement.syntax.value:
                    yield statement.down(statement.syntax.value)


def _numbers(version: str) -> tuple[int, ...]:
    found = re.search(r"\d+(?:\.\d+)*", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _padded(numbers: tuple[int, ...]) -> tuple[int, ...]:
    return (*numbers, 0, 0, 0)[:3]

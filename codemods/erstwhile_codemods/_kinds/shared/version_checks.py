"""Which code runs only on old versions: one side of a choice that is about a version, or about a name's existence."""

from __future__ import annotations

import ast
import enum
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from ... import _dotted as dotted
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import DEFINITIONS, FUNCTIONS, IMPORTS, local_name
from ..._semantics.descent import block_of
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._words import longest_word
from .new_paths import fits_old_signature, new_paths, template_of
from .version_tests import Test, VersionTests

_MISSING = re.compile(r"(Attribute|Import|ModuleNotFound|Name)Error|Warning")
_ONLY_MISSING = re.compile(r"(?:[(, )]|(?:Attribute|Import|ModuleNotFound)Error)+")
_PATH = re.compile(r"\w+(?:\.\w+)+")
_REFUSED = re.compile(r"(Type|Value)Error")
_ANYTHING = re.compile(r"\b(Base)?Exception\b")
_CATCHES_ATTRIBUTE = re.compile(r"(Attribute|Type|Value)Error|(Deprecation|Future)Warning|Exception")
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_SHORT_TRY = 2  # statements
Block = Sequence[ast.AST]


class Side(enum.IntEnum):
    BOTH = enum.auto()
    SUSPECTED = enum.auto()  # the new name stands on the other side of what may be a version check
    UNREPLACED = enum.auto()  # it runs only where the old name exists, and nothing takes its place elsewhere
    OLD = enum.auto()


class VersionChecks:
    """Serves one rename in one file."""

    def __init__(self, model: Model, route: Route) -> None:
        self._model, self._route = model, route
        self._tests = VersionTests(model, route)
        self._has_new: dict[tuple[ast.AST, ast.AST], bool] = {}
        self._attempts: dict[ast.AST, Side] = {}
        self._guards: dict[ast.AST, list[Side]] = {}

    def side_of(self, node: Node) -> Side:
        return max(self._sides(node), default=Side.BOTH)

    def is_beside_new_name(self, node: Node) -> bool:
        """Whether the new name stands in the same statement, or in the choice that this node decides."""
        statement = node.statement
        follows = _rest(statement) if _leaves_early(statement.syntax) else ()
        return self._has_counterpart(node, [statement.syntax]) or self._has_counterpart(node, follows)

    def is_tried(self, node: Node) -> ast.Try | None:
        """The `try` in whose own body a node stands, if that would catch a missing name."""
        statement = node.statement
        attempt = statement.parent
        is_in_body = isinstance(attempt, ast.Try) and block_of(statement.trail)[0] is attempt.body
        return attempt if isinstance(attempt, ast.Try) and is_in_body and self._catches(attempt) else None

    def _sides(self, node: Node) -> Iterator[Side]:
        for child, holder in pairwise((node, *node.ancestors())):
            block, index = block_of(child.trail)
            yield self._side_in(holder, child.syntax, block)
            if index:
                yield self._after_exits(holder, block)[index]

    def _side_in(self, choice: Node, child: ast.AST, block: Block) -> Side:
        match choice.syntax:
            case ast.Try(body) if isinstance(child, ast.ExceptHandler) and self._tries_new_form(choice, body):
                return Side.OLD
            case _ if isinstance(child, ast.ExceptHandler) and self._is_never_reached(choice, [child]):
                return Side.OLD
            case ast.If(test, body, orelse) if block:
                others = body if block is orelse else orelse or (_rest(choice) if _leaves_early(choice.syntax) else ())
                return self._side(choice.down(test), block is body, others)
            case ast.IfExp(test, first, second) if child is not test:
                return self._side(choice.down(test), child is first, [second if child is first else first])
            case ast.BoolOp(operator, values):
                earlier = choice.children(values[: min(values.index(child), 8)])  # type: ignore[arg-type]
                return max(
                    (self._side(it, isinstance(operator, ast.And), [it.syntax]) for it in earlier), default=Side.BOTH
                )
            case ast.Match(subject, cases) if child is not subject:
                others = [each for case in cases if case is not child for each in case.body]
                found = self._tests.by_its_parts(choice.down(subject))
                if found is not Test.OTHER and any(self._has_counterpart(choice, [each]) for each in others):
                    return Side.SUSPECTED if found is Test.SUSPECTED else Side.OLD
            case ast.Try(body, handlers, orelse) | ast.TryStar(body, handlers, orelse) if self._catches(choice.syntax):
                if isinstance(child, ast.ExceptHandler):
                    sides: list[Block] = [body, orelse, *([other] for other in handlers if other is not child)]
                elif block is body or block is orelse:
                    sides = [handlers, _rest(choice) if _leaves_early(choice.syntax) else ()]
                else:
                    sides = []
                return self._tried(choice) if any(self._has_counterpart(choice, side) for side in sides) else Side.BOTH
            case ast.With() if block and self._suppresses(choice.syntax) and _leaves_early(choice.syntax):
                return self._tried(choice) if self._has_counterpart(choice, _rest(choice)) else Side.BOTH
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if block:
                return max(self._skips(choice), default=Side.BOTH)
        return Side.BOTH

    def _side(self, test: Node, runs_if: bool, others: Block) -> Side:
        found = self._tests.on_new_version(test)
        if found is Test.OTHER or found.holds is runs_if:
            return Side.BOTH
        if found in (Test.NEW_NAME, Test.OLD_NAME) and self._takes_what_is_asked(test, others):
            return Side.OLD
        is_refused = bool(others) and isinstance(others[0], ast.Raise)  # no new version gets any further
        if (found in (Test.NEW_VERSION, Test.OLD_VERSION) and not is_refused) or any(
            self._has_counterpart(test, each) for each in ([test.syntax], others)
        ):
            return Side.SUSPECTED if found is Test.SUSPECTED else Side.OLD
        return Side.BOTH if found.holds is None else Side.UNREPLACED

    def _tries_new_form(self, attempt: Node, body: Block) -> bool:
        """Whether a short `try` calls what an old form becomes, or the same function in a newer form."""
        entry = self._route.last.entry
        if not (entry.kind == "call" and entry.when) or self._route.keeps_function or len(body) > _SHORT_TRY:
            return False
        new = template_of(entry).expression
        if not isinstance(new, ast.Call) or not (keywords := {each.arg for each in new.keywords} - {None}):
            return False
        for call in (each.syntax for statement in attempt.children(body) for each in statement.find((ast.Call,))):
            assert isinstance(call, ast.Call)
            if last_word(call.func) == last_word(new.func) and any(each.arg in keywords for each in call.keywords):
                return True
            if last_word(call.func) == dotted.last(entry.old) and not fits_old_signature(call, self._route):
                return True
        return False

    def _takes_what_is_asked(self, test: Node, block: Block) -> bool:
        """The name that a test asks for may be another successor than the entry's."""
        words = set(self._tests.names_asked(test)) - {dotted.last(self._route.old)}
        sites = (site for word in words for each in block for site in test.program.sites(word, each))
        return any(isinstance(site.syntax, ast.Attribute | ast.alias) for site in sites)

    def _skips(self, definition: Node) -> Iterator[Side]:
        """A test that is skipped on new versions."""
        for decorator in getattr(definition.syntax, "decorator_list", ()):
            word = last_name(decorator).lower()
            if word in ("skipif", "skipunless") and getattr(decorator, "args", None):
                found = self._tests.on_new_version(definition.down(decorator, decorator.args[0]))
                yield Side.OLD if found.holds is (word == "skipif") else Side.BOTH

    def _after_exits(self, holder: Node, block: list[ast.stmt]) -> list[Side]:
        """For each statement of a block: what follows a choice that leaves early is its other side."""
        if block[0] not in self._guards:
            sides = self._guards[block[0]] = [Side.BOTH]
            for statement in block:
                side = Side.BOTH
                if isinstance(statement, ast.If) and _leaves_early(statement):
                    side = self._side(holder.down(statement, statement.test), False, statement.body)
                elif _leaves_early(statement) and self._is_never_reached(
                    holder.down(statement), getattr(statement, "handlers", ())
                ):
                    side = Side.OLD
                elif _leaves_early(statement) and (self._catches(statement) or self._suppresses(statement)):
                    is_paired = self._has_counterpart(holder, getattr(statement, "body", ()))
                    side = self._tried(holder.down(statement)) if is_paired else Side.BOTH
                sides.append(max(side, sides[-1]))
        return self._guards[block[0]]

    def _is_never_reached(self, attempt: Node, handlers: Sequence[ast.ExceptHandler]) -> bool:
        """Whether they wait for a missing name, and the `try` only takes names that the installed library has.

        So the code may have found another successor than the entry's.
        """
        entry, libraries = self._route.first, self._model.libraries
        caught = _caught_by(handlers)
        wide = [each for each in caught if not _ONLY_MISSING.fullmatch(each)]
        only_imports = all(isinstance(each, IMPORTS) for each in vars(attempt.syntax)["body"])
        if not caught or (wide and not (only_imports and all(map(_ANYTHING.fullmatch, wide)))):
            return False
        # A module that is there may still fail to load. So a wide handler, and an old member, need a surer sign.
        signs = DEFINITIONS if wide or entry.of else (ast.alias, *DEFINITIONS)
        replaced = set(_bound_in(attempt.children(handlers), signs))
        body = attempt.children(vars(attempt.syntax)["body"])
        waits_for_attribute = any("Attribute" in each for each in caught)
        kinds = (ast.alias, ast.Call, ast.Attribute) if waits_for_attribute else (ast.alias, ast.Call)
        taken = [path for statement in body for path in self._taken_by(statement, kinds, replaced)]
        homes = {dotted.top(entry.of or entry.old), *self._successors}
        return bool(taken) and all(
            dotted.top(path) in homes and libraries.has(path) and not libraries.route(path) for path in taken
        )

    @cached_property
    def _successors(self) -> set[str]:
        """The other libraries that the advice names, and, where a whole one is gone, those to which its names went."""
        library, libraries = dotted.top(self._route.old), self._model.libraries
        olds = self._model.rulebook.by_path if libraries.route(library) else ()
        routes = (libraries.route(old) for old in olds if dotted.top(old) == library)
        found = [path for route in routes if route for path in new_paths(route)]
        return {*map(dotted.top, found + _PATH.findall(self._route.last.entry.advice))} - {library}

    def _taken_by(self, statement: Node, kinds: tuple[type[ast.AST], ...], replaced: set[str]) -> Iterator[str]:
        """The paths that a statement needs, and "" for all else that may fail.

        That is a call, unless of a namesake, and an import of another part of the library than the fallback needs.
        """
        resolver = self._model.resolver
        if not isinstance(statement.syntax, (ast.Assign, ast.Return, *IMPORTS)):
            yield ""
        for part in statement.find(kinds):
            match part.syntax:
                case ast.Call(function):
                    yield from [""] * (last_word(function) != dotted.last(self._route.old))
                case ast.alias(name) as clause:
                    is_module = isinstance(statement.syntax, ast.Import)
                    for path in [name] if is_module else paths(resolver.of_import(part)) or [""]:
                        is_above = dotted.is_within(self._route.old, dotted.parent(path))
                        is_sure = local_name(clause) in replaced or dotted.top(path) in self._successors
                        yield path if is_sure or (is_above and not self._model.libraries.is_module(path)) else ""
                case _:
                    yield from paths(resolver.meanings(part)) or [""]

    def _tried(self, attempt: Node) -> Side:
        """A fallback repeats all but the name. What else it leaves out may be the reason for the `try`."""
        if attempt.syntax not in self._attempts:
            body, handlers = attempt.children(vars(attempt.syntax)["body"]), getattr(attempt.syntax, "handlers", ())
            others = [*attempt.children(handlers), *attempt.up().children(_rest(attempt))]
            words = [longest_word(dotted.last(name)) or name for name in (self._route.old, *self._tests.new_names)]
            near = (each for each in body if any(attempt.program.sites(word, each.syntax) for word in words))
            lacks_module = self._imports(body) - self._imports(others)
            is_suspected = lacks_module or self._risks(near, words) - self._risks(others, words)
            is_fallback = not is_suspected and self._may_catch_it(attempt, body, words)
            self._attempts[attempt.syntax] = Side.OLD if is_fallback else Side.SUSPECTED
        return self._attempts[attempt.syntax]

    def _may_catch_it(self, attempt: Node, body: Sequence[Node], words: Sequence[str]) -> bool:
        """`except ImportError` needs an import, and `except NameError` a bare name."""
        types = [each.type for each in getattr(attempt.syntax, "handlers", ())]
        if not types or not all(types) or any(_CATCHES_ATTRIBUTE.search(ast.unparse(each)) for each in types):
            return True
        if any("NameError" in ast.unparse(each) for each in types):
            if any(attempt.program.names(word, each.syntax) for each in body for word in words):
                return True
        is_named = any(attempt.program.sites(word, each.syntax) for each in body for word in words)
        return any("import" in each.text for each in body) and (is_named or self._tests.tries_library(attempt))

    def _imports(self, statements: Iterable[Node]) -> set[str]:
        """The other libraries, which may not be installed."""
        clauses = (each for statement in statements for each in statement.find((ast.alias,)))
        tops = {dotted.top(path) for clause in clauses for path in paths(self._model.resolver.of_import(clause))}
        return {top for top in tops - sys.stdlib_module_names if not self._tests.is_of_library(top)}

    def _risks(self, statements: Iterable[Node], words: Sequence[str]) -> set[tuple[str, str]]:
        """What may raise the same error as the name: another call, or an attribute of some data."""
        found, is_argument = set(), self._route.keeps_function or self._route.is_argument
        for part in (each for statement in statements for each in statement.find((ast.Attribute, ast.Call))):
            match part.syntax:
                case ast.Call(function) if is_argument:
                    found.add(("", last_word(function)))
                case ast.Attribute(value, word, ast.Load()) if not is_argument:
                    if not paths(self._model.resolver.meanings(part.down(value))):
                        found.add((dotted.of_node(value), "" if word in words else word))
        return found

    def _catches(self, attempt: ast.AST) -> bool:
        """`except Exception` is about the name only where nothing else can fail."""
        caught = _caught_by(getattr(attempt, "handlers", ()))
        is_bare = any(map(_ANYTHING.search, caught)) and all(map(_only_looks_up, getattr(attempt, "body", ())))
        return is_bare or self._is_raised(caught)

    def _suppresses(self, statement: ast.AST) -> bool:
        calls = (item.context_expr for item in getattr(statement, "items", ()))
        return self._is_raised(ast.unparse(call) for call in calls if last_name(call) == "suppress")

    def _is_raised(self, caught: Iterable[str]) -> bool:
        """Whether a version that lacks one of the two names would raise one of these errors."""
        is_argument = self._route.keeps_function or self._route.is_argument
        return any((_REFUSED if is_argument else _MISSING).search(text) for text in caught)

    def _has_counterpart(self, near: Node, block: Block) -> bool:
        """Whether some code has the new name."""
        if block and (key := (block[0], block[-1])) not in self._has_new:
            self._has_new[key] = self._does_without(near, block) or any(
                self._is_new_name(site, new)
                for new in self._tests.new_names
                for within in block
                for site in near.program.sites(longest_word(dotted.last(new)) or new, within)
            )
        return bool(block) and self._has_new[block[0], block[-1]]

    def _does_without(self, near: Node, block: Block) -> bool:
        """For a keyword that is dropped, the new code is a call that lacks it."""
        entry = self._route.last.entry
        sites = (it for each in block for it in near.program.sites(dotted.last(entry.of), each)) if entry.drop else ()
        calls = (site.parent for site in sites if isinstance(site.parent, ast.Call) and site.parent.func is site.syntax)
        return any(all(each.arg != entry.old for each in call.keywords) for call in calls)

    def _is_new_name(self, site: Site, new: str) -> bool:
        resolver, route = self._model.resolver, self._route
        if route.keeps_function:
            return isinstance(site.parent, ast.Call) and not fits_old_signature(site.parent, route)
        if site.string is not None:
            return site.string in (site.word, new) or dotted.is_within(site.string, new)
        if route.first.of:
            return isinstance(site.syntax, ast.keyword if route.is_argument else (ast.Attribute, *FUNCTIONS))
        match site.syntax:
            case ast.Name() | ast.Attribute():
                return new in paths(resolver.meanings(site))
            case ast.alias(name) if isinstance(site.parent, ast.Import):
                return dotted.is_within(name, new)
            case ast.alias():
                return new in paths(resolver.of_import(site))
            case ast.ImportFrom(module, level=level):
                found = paths(frozenset({resolver.module(module or "", site.program.path, level)}))
                return any(dotted.is_within(each, new) for each in found)
        return False


def _caught_by(handlers: Sequence[ast.ExceptHandler]) -> list[str]:
    return [ast.unparse(each.type) if each.type else "Exception" for each in handlers]


def _bound_in(handlers: Sequence[Node], kinds: tuple[type[ast.AST], ...]) -> Iterator[str]:
    """The names that they import, or define in place of an import."""
    for part in (each for handler in handlers for each in handler.find(kinds)):
        yield local_name(part.syntax) if isinstance(part.syntax, ast.alias) else vars(part.syntax)["name"]


def _leaves_early(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If | ast.Try | ast.With) and is_exit(statement.body[-1])


def is_exit(last: ast.stmt) -> bool:
    return isinstance(last, _EXITS) or (isinstance(last, ast.Expr) and last_name(last.value) in ("skip", "skipTest"))


def _rest(statement: Node) -> Block:
    """The statements just after one that leaves early, which stand for its other side."""
    block, index = block_of(statement.trail)
    return block[index + 1 : index + 4]


def _only_looks_up(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(statement, IMPORTS) or isinstance(value, ast.Constant) or bool(value and dotted.of_node(value))

"""The project's own members that share a word with a rename: lookalikes of the old name, and holders of the new."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from itertools import tee
from pathlib import Path

from ..._findings import Code
from ..._prefilter.positions import may_be_code_or_path, may_be_defined
from ..._receivers.questions import Question
from ..._rewrite.arguments import may_take
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Site
from ..._uses import Obstacle, Use
from ..shared.nearness import is_apart
from ..shared.owners import Member, Receiver
from ..shared.positions import Sameness, sameness_of

_MAKES_CLASSES = frozenset(
    {"namedtuple", "NamedTuple", "SimpleNamespace", "Namespace", "make_dataclass", "type", "Enum"}
)


def has_lookalike(model: Model, owner: str, word: str) -> bool:
    """Whether a class in the project has a member of this name that is not the library's."""
    return model.once((has_lookalike, owner, word), lambda: any(_lookalikes(model, owner, word, bool)))


def may_be_lookalike(model: Model, owner: str, word: str, path: Path, use: Use, *, in_strings: bool) -> bool:
    """Whether one of those may get to a use, and take its call. Without `in_strings`, a string makes no member."""
    if not has_lookalike(model, owner, word):
        return False
    call = _call_on(model, use.receiver) if isinstance(use.receiver, Question) else None

    def may_be_meant(site: Site) -> bool:
        return (
            (in_strings or not isinstance(site.syntax, ast.Constant | ast.keyword))
            and (not call or may_take(site.syntax, call))
            and (path == site.program.path or not is_apart(model, path, site.program.path))
        )

    return any(_lookalikes(model, owner, word, may_be_meant))


def _lookalikes(model: Model, owner: str, word: str, counts: Callable[[Site], bool]) -> Iterator[Site]:
    """Each costs a search for subclasses, so the project is read only as far as some use has needed."""

    def is_lookalike(site: Site, holder: Definition | None) -> bool:
        if holder is None:
            return _may_make_attribute(model, site)
        found = Member(model, owner, word).defined_in(holder)
        return found is None or bool(found.doubt)

    def search() -> Iterator[Site]:
        return (site for site, holder in _definitions(model, word, in_strings=True) if is_lookalike(site, holder))

    key = (_lookalikes, owner, word)
    model.facts[key], found = tee(model.once(key, search))
    return filter(counts, found)


def _call_on(model: Model, question: Question) -> ast.Call | None:
    """None too for a call on a class, whose first argument is the instance."""
    receiver = model.sources.open(question.path).program(question.unit).covering(question.start, question.end)
    member = receiver.up()
    is_on_instance = getattr(member.syntax, "attr", "") == question.member and not model.classes.named_class(receiver)
    return member.parent if isinstance(member.parent, ast.Call) and member.is_called and is_on_instance else None


def _may_make_attribute(model: Model, site: Site) -> bool:
    """A string or a keyword, as `namedtuple`, `SimpleNamespace` and `add_argument("--name")` take them."""
    maker = site.enclosing(ast.Call)
    if maker and last_word(getattr(maker.syntax, "func", None)) in _MAKES_CLASSES:
        return True
    if (site.string or "").lstrip("-") != site.word or model.lookups.attribute(site):
        return False
    return not model.strings.is_spent(site, in_libraries=False)


def obstacles(model: Model, route: Route) -> Iterator[tuple[Path, Use]]:
    """Subclasses where the new name is taken by something that cannot be an override of it."""
    member = Member(model, route.first.of, route.old)
    origin = model.libraries.origin(f"{member.owner}.{route.new}")
    were_two = sameness_of(model, route) is Sameness.TWO_OBJECTS
    theirs = origin.node.syntax if isinstance(origin, Definition) else None
    for site, holder in _definitions(model, route.new, in_strings=False):
        if not holder or member.is_owner(holder):
            continue
        if were_two and (found := Member(model, member.owner, route.new).defined_in(holder)) and not found.doubt:
            anchors = found.anchors  # a call of the old one never reached this override
        elif not member.is_inherited_by(holder):
            continue
        elif is_method(theirs) or is_method(site.syntax):
            is_alias = last_word(getattr(site.parent, "value", None)) in (route.old, route.new)
            if theirs is None or is_alias or _can_stand_in(site.syntax, theirs):
                continue
            anchors = member.anchors(holder)
        elif isinstance(site.syntax, ast.Attribute):
            anchors = frozenset(
                {f"at {model.libraries.identity(holder)}"}
            )  # its own attribute and the library's would become one
        else:
            continue
        obstacle = Obstacle(Code.CLASH, f"the class has its own `{route.new}`")
        use = Use(site.program.key, site.start, site.end, route, obstacle=obstacle, is_shown=False)
        yield site.program.path, Receiver(None, anchors=anchors).attached_to(use)


def clashing_relative(model: Model, definition: Definition, override: Site, new_word: str) -> Obstacle | None:
    """A relative that has the new name with the same shape is an override that was migrated earlier."""
    classes = model.classes
    above = [a.definition for a in classes.lineage(definition)[1:] if a.definition and classes.is_own(a.definition)]
    for relative in (*above, *classes.subclasses(definition)):
        for other in classes.member_definitions(relative, new_word):
            if (is_method(other.syntax) or is_method(override.syntax)) and not _can_stand_in(
                other.syntax, override.syntax
            ):
                return Obstacle(Code.CLASH, f"`{getattr(relative.node.syntax, 'name', '')}` has another `{new_word}`")
    return None


def _definitions(model: Model, word: str, *, in_strings: bool) -> Iterator[tuple[Site, Definition | None]]:
    """Where the project's classes define a word, and (without a class) where a string or a keyword has it."""
    for site in model.index.sites(word, may_be_code_or_path if in_strings else may_be_defined):
        if holder := model.classes.holder_of(site):
            yield site, holder
        elif in_strings and isinstance(site.syntax, ast.Constant | ast.keyword):
            yield site, None


def is_method(syntax: ast.AST | None) -> bool:
    if not isinstance(syntax, FUNCTIONS):
        return False
    return not any(last_word(each).endswith(("property", "setter", "deleter")) for each in syntax.decorator_list)


def needs_no_argument(method: ast.AST) -> bool:
    return isinstance(method, FUNCTIONS) and _arity(method)[0] <= 0 and not method.args.vararg


def _can_stand_in(ours: ast.AST, theirs: ast.AST) -> bool:
    """Whether two methods can take the same number of arguments."""
    if not (isinstance(ours, FUNCTIONS) and isinstance(theirs, FUNCTIONS) and is_method(ours) and is_method(theirs)):
        return False
    (least, most), (their_least, their_most) = _arity(ours), _arity(theirs)
    return least <= their_most and their_least <= most


def _arity(function: ast.FunctionDef | ast.AsyncFunctionDef) -> tuple[int, float]:
    arguments = function.args
    is_static = any(last_word(decorator) == "staticmethod" for decorator in function.decorator_list)
    count = len(arguments.posonlyargs) + len(arguments.args) - (not is_static)
    return count - len(arguments.defaults), float("inf") if arguments.vararg else count

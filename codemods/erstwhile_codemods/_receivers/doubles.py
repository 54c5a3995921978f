"""A test's double is known by its shape, whatever it is called. No annotation keeps it out of what it is handed to."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from .._prefilter.positions import may_be_code, may_be_defined, may_be_method
from .._semantics.annotations import is_in_annotation, last_word
from .._semantics.bindings import FUNCTIONS
from .._semantics.classes import class_derived_from
from .._semantics.layout import location_of
from .._semantics.meanings import Definition
from .._semantics.model import Model
from .._semantics.program import Node
from .._semantics.value_flow import origins_of
from .hints.callers import given_for, names_of_taker
from .origins.facts import RESULT_OF
from .relations import Relations

_MOST_PLACES = 2000  # that one double is followed through
_ENDS = (ast.Attribute, ast.Compare, ast.FormattedValue, ast.UnaryOp)


def takers_of_doubles(
    model: Model, relations: Relations, owners: Sequence[Definition], member: str
) -> dict[str, Definition]:
    """The names of the functions and classes that are handed a double, each with that double."""
    return {name: double for double in _doubles(model, relations, owners, member) for name in _takers(model, double)}


def _doubles(model: Model, relations: Relations, owners: Sequence[Definition], member: str) -> Iterator[Definition]:
    """The project's classes that have the old member alone, and whose methods are mostly the owner's."""
    entries = [rule.entry for rule in model.rulebook.members.get(member, ())]
    if all(entry.needs_evidence for entry in entries):
        return
    offered = {name for owner in owners for each in relations.lineage(owner) for name in each.node.table}
    offered.update(model.rulebook.members)
    names = {member, *(entry.new for entry in entries if entry.kind == "member")}
    lineage = [each for owner in owners for each in relations.lineage(owner)]
    real = [each.node.table[name][-1].syntax for each in lineage for name in names if name in each.node.table]
    yield from _records(model, member, offered)
    functions = (each for each in model.index.sites(member, may_be_method) if isinstance(each.parent, ast.Module))
    yield from (Definition.at(each) for each in functions if isinstance(each.syntax, FUNCTIONS))  # for their modules
    holders = (_holder_of(model, site) for site in model.index.sites(member, may_be_defined))
    for holder in dict.fromkeys(filter(None, holders)):
        own = holder.node.table.get(member)
        if own and real and all(_needs_more(own[-1].syntax, each) for each in real):
            continue
        is_related = relations.descends(holder, owners) or any(relations.descends(it, [holder]) for it in owners)
        if not is_related and not any(holder.defines(entry.new) for entry in entries):
            methods = {name for each in relations.lineage(holder) for name in _public_methods(each.node)}
            yield from [holder] if 2 * len(methods & offered) >= len(methods) else ()


def _holder_of(model: Model, definition: Node) -> Definition | None:
    """Also for an attribute that a plain object is given from outside."""
    if (holder := model.classes.holder_of(definition)) or not isinstance(store := definition.syntax, ast.Attribute):
        return holder
    if not isinstance(store.value, ast.Name) or not isinstance(store.ctx, ast.Store):
        return None
    for program, binding in model.resolver.lookup(definition, store.value.id).bindings:
        if isinstance(made := binding.value, ast.Call):
            named = model.classes.named_class(Node(program, (*binding.statement, made, made.func)))
            if isinstance(named, Definition) and model.classes.is_own(named):
                return named
    return None


def _records(model: Model, member: str, offered: set[str]) -> Iterator[Definition]:
    """The variables that are set to a `namedtuple` whose fields are mostly the owner's."""
    holders = (path for path in model.index.files_with(member) if model.index.holds(path, "namedtuple"))
    for site in model.index.sites("namedtuple", may_be_code, holders):
        match site.trail[-3:]:
            case ast.Assign([ast.Name() as name]), ast.Call(_, [_, listed, *_]), _:
                fields = set(re.findall(r"\w+", site.program.text(listed)))
                if member in fields and 2 * len(fields & offered) >= len(fields):
                    yield Definition.at(site.statement.down(name))


def _needs_more(method: ast.AST, real: ast.AST) -> bool:
    """Whether it needs more arguments than the real method takes, so that no call suits both."""
    if not isinstance(method, FUNCTIONS) or not isinstance(real, FUNCTIONS):
        return False
    mine, theirs = method.args, real.args
    if method.decorator_list or real.decorator_list or theirs.vararg or theirs.kwarg:
        return False
    needed = len(mine.posonlyargs + mine.args) - len(mine.defaults)
    return needed > len(theirs.posonlyargs + theirs.args + theirs.kwonlyargs)


def _public_methods(holder: Node) -> list[str]:
    table = holder.table
    return [name for name in table if name[0] != "_" and isinstance(table[name][-1].syntax, FUNCTIONS)]


def _takers(model: Model, double: Definition) -> set[str]:
    """The double is followed through displays, variables, attributes, results, fixtures and parameters."""
    references = _references(model, double)
    places = [each for each in references if not class_derived_from(each) and not is_in_annotation(each.trail)]
    seen, found = set(places), set[str]()
    for place in places:
        value, holder = place, place.up()
        while isinstance(holder.syntax, ast.expr | ast.keyword) and not isinstance(holder.syntax, (*_ENDS, ast.Yield)):
            if isinstance(holder.syntax, ast.Call) and value.syntax is not holder.syntax.func:
                found.update(_called_by(model, holder))
                break
            value, holder = holder, holder.up()
        found.update(_declarers(model, value, holder))
        onward = [each for each in _onward(model, value, holder) if each not in seen]
        seen.update(onward)
        places += onward if len(places) < _MOST_PLACES else ()
    return found


def _references(model: Model, double: Definition) -> Iterator[Node]:
    if isinstance(double.node.syntax, FUNCTIONS):
        module = model.resolver.module_of(double.node.program)
        return (
            each for each in _loads(model, location_of(double.path).name) if module in model.resolver.meanings(each)
        )
    family = (double, *(model.classes.subclasses(double) if double.is_class else ()))
    return (it for each in family for it in model.references.to(each, [each.name], may_be_code))


def _called_by(model: Model, call: Node) -> Iterator[str]:
    """What a call may reach, under its own name too. That may be a function that it is given, as `map` is."""
    assert isinstance(call.syntax, ast.Call)
    function, *arguments = call.children([call.syntax.func, *call.syntax.args])
    yield last_word(function.syntax)
    for each in (*origins_of(model, function, is_local=True), *arguments):
        defined = (it for it in model.resolver.meanings(each) if isinstance(it, Definition))
        yield from (it.name for it in defined if hasattr(it.node.syntax, "body"))


def _declarers(model: Model, value: Node, holder: Node) -> Iterator[str]:
    """What gives a value itself under an annotation: as a default, or as a result."""
    match holder.syntax:
        case ast.arguments(args=first, kwonlyargs=second) if given := [*first, *second]:
            yield from names_of_taker(holder.down(given[0]), model)
        case ast.Return() | ast.Yield() if function := holder.enclosing(*FUNCTIONS):
            yield RESULT_OF + vars(function.syntax)["name"]
        case _ if isinstance(field := value.statement.syntax, ast.AnnAssign):
            yield from names_of_taker(value.statement.down(field.target), model)


def _onward(model: Model, value: Node, holder: Node) -> Iterator[Node]:
    match holder.syntax:
        case ast.Call(ast.Attribute(container, "add" | "append" | "extend" | "insert") as method):
            yield from _reads(model, holder.down(method, container))
        case ast.Call(called) if word := last_word(called):
            yield from (read for each in _parameters(model, word, value) for read in _reads(model, each))
        case ast.Assign(targets):
            yield from (read for each in holder.children(targets) for read in _reads(model, each))
        case ast.AnnAssign(target) | ast.AugAssign(target) | ast.For(target) | ast.comprehension(target):
            yield from _reads(model, holder.down(target))
        case ast.Return() | ast.Yield() if function := holder.enclosing(*FUNCTIONS):
            yield from _loads(model, vars(function.syntax)["name"])


def _parameters(model: Model, word: str, argument: Node) -> Iterator[Node]:
    """Those of the project's functions and constructors of that name which get an argument."""
    for site in model.index.sites(word, may_be_defined):
        for function in site.bindings("__init__") if isinstance(site.syntax, ast.ClassDef) else [site]:
            if isinstance(syntax := function.syntax, FUNCTIONS):
                for each in (*syntax.args.posonlyargs, *syntax.args.args, *syntax.args.kwonlyargs):
                    given = given_for(argument.up(), function, each.arg)
                    yield from [function.down(syntax.args, each)] if given and argument in (given, given.up()) else ()


def _reads(model: Model, target: Node) -> Iterator[Node]:
    match target.syntax:
        case ast.Subscript(container):
            yield from _reads(model, target.down(container))
        case ast.Tuple(parts):
            yield from (read for each in target.children(parts) for read in _reads(model, each))
        case ast.Attribute(_, word):
            yield from _loads(model, word)
        case ast.Name(name) | ast.arg(name) if home := model.resolver.home(target, name):
            if isinstance(home.syntax, FUNCTIONS):
                yield from filter(_is_load, home.program.names(name, home.syntax))
            else:
                yield from _loads(model, name)


def _loads(model: Model, word: str) -> Iterator[Node]:
    return filter(_is_load, model.index.sites(word, may_be_code))


def _is_load(node: Node) -> bool:
    return isinstance(getattr(node.syntax, "ctx", None), ast.Load)

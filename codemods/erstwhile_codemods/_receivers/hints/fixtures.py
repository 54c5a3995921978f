"""Gives a test's parameter the type of the pytest fixture, or of the cases, that fill it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from ..._prefilter.positions import may_be_code_or_path
from ..._semantics.annotations import last_name
from ..._semantics.bindings import DEFINITIONS, FUNCTIONS, Function
from ..._semantics.classes import enclosing_class, own_parameter
from ..._semantics.meanings import Definition, only
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import items_of
from ..stores import assigned, named_parameters
from ..ty.workspace import Workspace
from .returns import collect_results, results, type_of

_TEST_FILE = re.compile(r"test_.*|.*_test|tests?|conftest")
_QUOTABLE = re.compile(r"[\w.]+(?:\([\w.,= ]*\))?")


def fixtures_for(parameter: Node, name: str, model: Model) -> list[Node]:
    """Every fixture that may fill a parameter; none if anything else may."""
    function, path, index = parameter.up().up(), parameter.program.path, model.index
    syntax = function.syntax
    if not isinstance(syntax, FUNCTIONS) or model.layout.is_foreign(path):
        return []
    if not _is_filled_by_pytest(function, syntax, name, model):
        return []
    # Other files may use a fixture or inherit a test, and supply something else under this name.
    shared = _decorator(syntax) is not None or own_parameter(function) is not None
    files = index.files_with(name) if shared else [path]
    mentions = index.sites(name, may_be_code_or_path, [file for file in files if index.holds(file, "parametrize")])
    listings = (site for site in mentions if name in _names_in(site.string or ""))
    if any(_decorator(syntax) or not _marks_another(site, function) for site in listings):
        return []
    nearest = _nearest(function, name, model)
    if not nearest or not shared:
        return nearest
    others = [
        found
        for file in files
        if index.holds(file, "fixture") or index.holds(file, "yield_fixture")
        for found in _named(model, file, name)
        if _may_override(found, function, model) or (path.stem == "conftest" and path.parent in file.parents)
    ]
    return [found for found in dict.fromkeys([*nearest, *others]) if found != function]


def _names_in(listing: str) -> list[str]:
    return listing.replace(",", " ").split()


def _marks_another(listing: Node, test: Node) -> bool:
    """Whether a string stands in a decorator of another function."""
    other = listing.enclosing(*FUNCTIONS)
    return bool(other and other != test and any(it in listing.trail for it in vars(other.syntax)["decorator_list"]))


def _may_override(fixture: Node, function: Node, model: Model) -> bool:
    """A class's fixture serves the methods of its own family, and the fixtures that stand in no class."""
    theirs, ours = enclosing_class(fixture), enclosing_class(function)
    if not theirs or not ours:
        return bool(theirs)
    family = (each for heir in (ours, *model.classes.subclasses(ours)) for each in model.classes.lineage(heir))
    return any(not each.key or each.definition == theirs for each in family)


def cases_for(parameter: Node, name: str, model: Model) -> list[Node]:
    """What a test's own `parametrize` lists for a parameter, if each can stand in a quoted annotation."""
    function = parameter.up().up()
    if not isinstance(syntax := function.syntax, FUNCTIONS) or _decorator(syntax):
        return []
    for mark in function.children(syntax.decorator_list):
        match mark.syntax:
            case ast.Call(
                ast.Attribute(_, "parametrize"), [ast.Constant(str(listing)), ast.List() | ast.Tuple() as rows], options
            ) if name in (names := _names_in(listing)) and all(each.arg == "ids" for each in options):
                values = [_case(row, names, name) for row in items_of(mark.down(rows))]
                if all(each and _QUOTABLE.fullmatch(each.text) for each in values):
                    return list(filter(None, values)) if _is_filled_by_pytest(function, syntax, name, model) else []
    return []


def _case(row: Node, names: list[str], name: str) -> Node | None:
    if isinstance(row.syntax, ast.Call) and last_name(row.syntax) == "param":
        values = row.children(row.syntax.args)
    else:
        values = [row] if len(names) == 1 else row.children(getattr(row.syntax, "elts", ()))
    return values[names.index(name)] if len(values) == len(names) else None


def declare_cases(parameter: Node, cases: list[Node], workspace: Workspace) -> None:
    source = workspace.copy_of(parameter)
    union = " | ".join(type_of(source, each.text) for each in cases)
    source.require(source.insert(parameter.span[1], f': "{union}"'))


def declare(parameter: Node, fixtures: list[Node], workspace: Workspace) -> None:
    source, union = workspace.copy_of(parameter), []
    for fixture in fixtures:
        home = workspace.copy_of(fixture)
        module, (values, _) = workspace.module_name(home), results(fixture)
        if not values or (home is not source and not module):
            return
        name = collect_results(fixture, values, home)
        union.append(type_of(source, name if home is source else f"{source.alias(module or '')}.{name}"))
    source.require(source.insert(parameter.span[1], f': "{" | ".join(union)}"'))


def _is_filled_by_pytest(function: Node, syntax: Function, name: str, model: Model) -> bool:
    outer = function.outer(*DEFINITIONS)
    if (outer and not isinstance(outer.syntax, ast.ClassDef)) or name == own_parameter(function):
        return False
    defaults = len(syntax.args.defaults) + sum(found is not None for found in syntax.args.kw_defaults)
    if defaults or name not in [found.arg for found in named_parameters(syntax)]:
        return False
    if _decorator(syntax):
        return len(syntax.decorator_list) == 1
    # Another decorator, such as mock.patch or hypothesis' given, may pass arguments of its own.
    holders = (function, outer) if outer else (function,)
    decorators = [found for each in holders for found in each.children(vars(each.syntax)["decorator_list"])]
    only_marks = all(_is_mark(found, model) for found in decorators)
    in_tests = bool(_TEST_FILE.fullmatch(function.program.path.stem))
    called = not outer and bool(function.program.names(syntax.name))
    return syntax.name.startswith("test") and in_tests and only_marks and not called


def _is_mark(decorator: Node, model: Model, depth: int = 0) -> bool:
    """One of pytest's marks. Under another name it must be a skip, since `parametrize` supplies arguments."""
    pattern = r"(pytest\.)?mark\.(skip|skipif|xfail)\b" if depth else r"(pytest\.)?mark\."
    if re.match(pattern, decorator.text):
        return True
    meaning = only(model.resolver.meanings(decorator))
    if not isinstance(meaning, Definition) or depth > 2:
        return False
    if not isinstance(helper := meaning.node.syntax, FUNCTIONS):
        value, is_inside = assigned(meaning.node)
        return bool(value and not is_inside and _is_mark(value, model, depth + 1))
    given = [each.arg for each in named_parameters(helper)]
    values = results(meaning.node)[0]
    return bool(values) and all(
        isinstance(call := each.syntax, ast.Call)
        and list(map(ast.unparse, call.args)) == given
        and _is_mark(each.down(call.func), model, depth + 1)
        for each in values
    )


def _nearest(function: Node, name: str, model: Model) -> list[Node]:
    path, cls = function.program.path, function.outer(ast.ClassDef)
    folders = [folder for folder in path.parents if folder.is_relative_to(model.job.root)]
    for file in (path, *(folder / "conftest.py" for folder in folders)):
        visible = [found for found in _named(model, file, name) if found.outer(*DEFINITIONS) in (None, cls)]
        if visible := [found for found in visible if found != function]:
            return visible
        table = source.main.top.table if (source := model.sources.imported(file)) else {}
        if any(isinstance(binding.syntax, ast.alias) for word in (name, "*") for binding in table.get(word, ())):
            break
    return []


def _named(model: Model, file: Path, name: str) -> Iterator[Node]:
    for site in model.index.sites(name, may_be_code_or_path, [file]):
        function = site.enclosing(*FUNCTIONS) if site.string or isinstance(site.syntax, FUNCTIONS) else None
        if function and isinstance(function.syntax, FUNCTIONS) and (decorator := _decorator(function.syntax)):
            given = [found.value for found in getattr(decorator, "keywords", ()) if found.arg == "name"]
            if (getattr(given[0], "value", None) if given else function.syntax.name) == name:
                yield function


def _decorator(syntax: Function) -> ast.expr | None:
    return next((found for found in syntax.decorator_list if last_name(found) in ("fixture", "yield_fixture")), None)

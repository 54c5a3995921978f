"""Gives a test's parameter the type of the pytest fixture that fills it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..._semantics.bindings import FUNCTIONS
from ..census import Census
from ..scopes import DEFINITIONS, matches, own_parameter, parameters
from ..ty.copy import Function, Source, Spot, last_name
from ..ty.workspace import Workspace
from .returns import collect_results, results, type_of

_TEST_FILE = re.compile(r"test_.*|.*_test|tests?|conftest")


def fixtures_for(parameter: Spot, name: str, workspace: Workspace, census: Census) -> list[Spot]:
    """Every fixture that may fill a parameter; none if anything else may."""
    function = parameter.up.up
    syntax, source = function.syntax, parameter.source
    if not isinstance(syntax, FUNCTIONS) or not source.in_project or not _is_filled_by_pytest(function, syntax, name):
        return []
    # Other files may use a fixture or inherit a test, and supply something else under this name.
    shared = _decorator(syntax) is not None or own_parameter(function) is not None
    parametrized = rb"parametrize\([^)]{0,300}?\b%b\b" % name.encode()
    if re.search(parametrized, source.code) or (shared and census.search(parametrized)):
        return []
    nearest = _nearest(function, name, workspace)
    if not nearest or not shared:
        return nearest
    others = [found for other in census.search(rb"fixture") for found in _named(other, name)]
    folder = source.path.parent
    rivals = [
        found
        for found in others
        if found.enclosing(ast.ClassDef) or (source.path.stem == "conftest" and folder in found.source.path.parents)
    ]
    return [found for found in dict.fromkeys([*nearest, *rivals]) if found != function]


def declare(parameter: Spot, fixtures: list[Spot], workspace: Workspace) -> None:
    source, union = parameter.source, []
    for fixture in fixtures:
        module, (values, _) = workspace.module_name(fixture.source), results(fixture)
        if not values or (fixture.source is not source and not module):
            return
        name = collect_results(fixture, values)
        union.append(type_of(source, name if fixture.source is source else f"{source.alias(module or '')}.{name}"))
    source.require(source.insert(parameter.span[1], f': "{" | ".join(union)}"'))


def _is_filled_by_pytest(function: Spot, syntax: Function, name: str) -> bool:
    outer = function.enclosing(DEFINITIONS)
    if (outer and not isinstance(outer.syntax, ast.ClassDef)) or name == own_parameter(function):
        return False
    defaults = len(syntax.args.defaults) + sum(found is not None for found in syntax.args.kw_defaults)
    if defaults or name not in [found.arg for found in parameters(syntax)]:
        return False
    if _decorator(syntax):
        return len(syntax.decorator_list) == 1
    # Another decorator, such as mock.patch or hypothesis' given, may pass arguments of its own.
    decorators = [*syntax.decorator_list, *getattr(outer.syntax if outer else None, "decorator_list", ())]
    only_marks = all(re.match(r"(pytest\.)?mark\.", ast.unparse(found)) for found in decorators)
    in_tests = bool(_TEST_FILE.fullmatch(function.source.path.stem))
    called = len(re.findall(rb"\b%b\(" % syntax.name.encode(), function.source.code)) > 1 and not outer
    return syntax.name.startswith("test") and in_tests and only_marks and not called


def _nearest(function: Spot, name: str, workspace: Workspace) -> list[Spot]:
    source, cls = function.source, function.enclosing(ast.ClassDef)
    folders = [folder for folder in source.path.parents if workspace.root in (folder, *folder.parents)]
    conftests = (workspace.source(folder / "conftest.py") for folder in folders)
    for place in (source, *conftests):
        visible = [found for found in _named(place, name) if found.enclosing(DEFINITIONS) in (None, cls)]
        if visible := [found for found in visible if found != function]:
            return visible
        if re.search(rb"import (?:\*|[\w, ]*\b%b\b|\([^)]*\b%b\b)" % ((name.encode(),) * 2), place.code):
            break
    return []


def _named(source: Source, name: str) -> Iterator[Spot]:
    pattern = rb"""def %b\b|name *= *["']%b["']""" % ((name.encode(),) * 2)
    for spot in matches(source, re.compile(pattern)):
        function = spot if isinstance(spot.syntax, FUNCTIONS) else spot.enclosing(FUNCTIONS)
        if function and isinstance(function.syntax, FUNCTIONS) and (decorator := _decorator(function.syntax)):
            given = [found.value for found in getattr(decorator, "keywords", ()) if found.arg == "name"]
            if (getattr(given[0], "value", None) if given else function.syntax.name) == name:
                yield function


def _decorator(syntax: Function) -> ast.expr | None:
    return next((found for found in syntax.decorator_list if last_name(found) in ("fixture", "yield_fixture")), None)

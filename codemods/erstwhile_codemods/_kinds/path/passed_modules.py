"""Receivers that are not proved, but into which a library's module is seen to flow."""

from __future__ import annotations

import ast

from ... import _dotted as dotted
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS, statements
from ..._semantics.dynamic_imports import IMPORTERS
from ..._semantics.meanings import NOTHING, UNKNOWN, Definition, External, Meanings, bound
from ..._semantics.program import Node, Site
from ..._semantics.resolver import UNBOUND
from ..shared.scan import Scan


def guessed_meanings(scan: Scan, site: Site) -> Meanings:
    """Where the receiver is not proved, but a library's module is seen to flow into it."""
    assert isinstance(site.syntax, ast.Attribute)
    modules = _may_hold(scan, site.down(site.syntax.value))
    return scan.model.resolver.follow(bound(modules), [site.word]) | UNKNOWN


def _may_hold(scan: Scan, value: Node, steps: int = 2) -> Meanings:
    resolver, modules = scan.model.resolver, NOTHING
    match value.syntax:
        case ast.Name(name) if name in scan.model.rulebook.libraries and resolver.lookup(value, name) == UNBOUND:
            modules = frozenset({External(name)})  # a doctest or a notebook may get its imports from elsewhere
        case ast.Name(name):
            for program, binding in resolver.lookup(value, name).bindings:
                if isinstance(binding.syntax, ast.arg) or isinstance(binding.trail[-2], ast.withitem):
                    modules |= scan.model.patched_modules(program.code, program.path)
                elif binding.value and steps:
                    modules |= _may_hold(scan, Node(program, binding.statement).down(binding.value), steps - 1)
        case ast.Attribute(attr=holder):
            for other in value.program.sites(holder):
                if isinstance(assignment := other.parent, ast.Assign) and other.syntax in assignment.targets:
                    modules |= resolver.meanings(other.up().down(assignment.value))
        case ast.Subscript(table):
            modules = _may_hold(scan, value.down(table), steps)
        case ast.Dict(values=items) | ast.List(items) | ast.Tuple(items):
            modules = modules.union(*(resolver.meanings(value.down(each)) for each in items if dotted.of_node(each)))
        case ast.Call(function, [ast.Name(name)]) if last_word(function) in IMPORTERS:
            given = (binding.value for _, binding in resolver.lookup(value, name).bindings)
            names = (str(each.value) for each in given if isinstance(each, ast.Constant))
            modules = frozenset(resolver.module(each, value.program.path) for each in names if each[:1].isalpha())
        case ast.Call():
            modules = _results(scan, value)
    return modules


def _results(scan: Scan, called: Node) -> Meanings:
    assert isinstance(called.syntax, ast.Call)
    meanings = scan.model.resolver.meanings(called.down(called.syntax.func))
    functions = (each.node for each in meanings if isinstance(each, Definition))
    return NOTHING.union(*(_returned(scan, each) for each in functions if isinstance(each.syntax, FUNCTIONS)))


def _returned(scan: Scan, function: Node) -> Meanings:
    found = NOTHING
    function.program.folded.unfold(function.syntax)
    for trail in statements(function.trail):
        if isinstance(statement := trail[-1], ast.Return) and statement.value:
            found |= scan.model.resolver.meanings(Node(function.program, (*trail, statement.value)))
    return found

"""Gives a private function's parameter the types of its arguments, where every call of it can be seen.

A public function is left alone: code outside the project may pass it anything.
"""

from __future__ import annotations

import ast

from ..._prefilter.positions import may_be_code
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import DEFINITIONS, FUNCTIONS, Function
from ..._semantics.classes import enclosing_class, has_fields, own_parameter
from ..._semantics.meanings import Definition
from ..._semantics.model import Model
from ..._semantics.program import Node, Program
from ..._semantics.value_flow import binders, given_elsewhere, given_here
from ..relations import Relations
from ..stores import is_stub
from ..ty.workspace import Workspace
from .returns import collect, type_of

_MOST_CALLS = 200
MOST_ASKED = 12
_DEEPEST = 3


def arguments_for(parameter: Node, name: str, model: Model, relations: Relations) -> list[Node]:
    """What each call passes; nothing if a call may be hidden or does not pass it plainly."""
    function, program = parameter.up().up(), parameter.program
    syntax = function.syntax
    if not isinstance(syntax, FUNCTIONS) or model.layout.is_foreign(program.path):
        return []
    if any(last_word(each) not in ("classmethod", "staticmethod") for each in syntax.decorator_list):
        return []
    outer = function.outer(*DEFINITIONS)
    is_local = outer is not None and not isinstance(outer.syntax, ast.ClassDef)
    is_private = syntax.name.startswith("_") and not syntax.name.endswith("__")
    if not (is_local or is_private) or name == own_parameter(function) or _looks_up_by_name(program, model):
        return []
    mentions = program.sites(syntax.name, outer.syntax if outer and is_local else None)
    mentions = [each for each in mentions if not _is_of_another_class(each, function, model)]
    arguments = [_argument(call, function, syntax, name) for call in mentions if call != function]
    if not all(arguments) or (not is_local and model.index.files_with(syntax.name) != [program.path]):
        return []
    if outer and not is_local and _may_be_called_by_base(Definition.at(outer), syntax.name, relations):
        return []
    return [argument for argument in arguments if argument]


def passed_arguments(model: Model, value: Node, depth: int = 0) -> list[Node]:
    """What the project gives for a variable that is only ever a parameter, also by way of other parameters.

    More than `MOST_ASKED` are not all.
    """
    targets = binders(model, value)
    if depth == _DEEPEST or len(targets) != 1 or not isinstance(targets[0].syntax, ast.arg):
        return []
    given = (
        [] if targets[0].syntax.annotation else [*given_here(model, targets[0]), *given_elsewhere(model, targets[0])]
    )
    given = [each for each in given if not isinstance(each.syntax, ast.Constant)][: MOST_ASKED + 1]
    return [it for each in given for it in passed_arguments(model, each, depth + 1) or [each]][: MOST_ASKED + 1]


def visible_arguments(declared: Node, name: str, model: Model) -> list[Node]:
    """What the project's calls, also of namesakes, may give a parameter or a field. A test may pass a fake."""
    function = declared.up().up()
    is_record = isinstance(function.syntax, ast.ClassDef) and has_fields(Definition.at(function))
    if not (is_record or isinstance(declared.syntax, ast.arg)) or model.layout.is_foreign(function.program.path):
        return []
    word = getattr(function.syntax, "name", "")
    if word in ("__init__", "__new__") and (owner := enclosing_class(function)):
        word = owner.name
    if (key := (visible_arguments, word)) not in model.facts:
        calls = (site.up() for site in model.index.sites(word, may_be_code) if site.is_called)
        model.facts[key] = [(call.program.path, call.program.key, call.span) for call in calls]
    found = _defaults_of(declared)
    for path, unit, span in model.facts[key][:_MOST_CALLS]:
        if (source := model.sources.imported(path)) and (
            given := given_for(source.program(unit).covering(*span), function, name)
        ):
            found += [] if isinstance(given.syntax, ast.Constant) else [given]
    return found


def _defaults_of(declared: Node) -> list[Node]:
    """The default of a field, or the class that makes it."""
    match declared.parent:
        case ast.AnnAssign(value=ast.Call(_, _, keywords) as field):
            given = (each for each in keywords if each.arg in ("default", "default_factory", "factory"))
            return [declared.up().down(field, each, each.value) for each in given]
    return []


def names_of_taker(declared: Node, model: Model) -> list[str]:
    """The names in the calls that give a parameter or a field its value."""
    is_parameter = isinstance(declared.syntax, ast.arg)
    taker = declared.up().up() if is_parameter else declared
    if is_parameter and (name := getattr(taker.syntax, "name", "")) not in ("__init__", "__new__"):
        return [name]
    owner = enclosing_class(taker)
    return [each.name for each in (owner, *model.classes.subclasses(owner))] if owner else []


def declare(parameter: Node, arguments: list[Node], workspace: Workspace) -> None:
    source = workspace.copy_of(parameter)
    name = collect(f"_erstwhile_argument_{parameter.span[0]}", arguments, source)
    source.require(source.insert(parameter.span[1], f': "{type_of(source, name)}"'))


def _looks_up_by_name(program: Program, model: Model) -> bool:
    takes = any(last_name(each.parent) != "hasattr" for each in model.lookups.searched(program))
    return bool(takes or program.names("globals") or program.names("locals"))


def _is_of_another_class(mention: Node, method: Node, model: Model) -> bool:
    """A namesake's definition, or its call on `self`, in a class that no object shares with the method's."""
    classes, owner = model.classes, enclosing_class(method)
    if isinstance(mention.syntax, ast.Attribute):
        other = classes.class_of_self(mention.down(mention.syntax.value))
    else:
        other = enclosing_class(mention) if isinstance(mention.syntax, FUNCTIONS) else None
    if not owner or not other:
        return False
    family = (each for heir in (owner, *classes.subclasses(owner)) for each in classes.lineage(heir))
    return all(each.key and each.definition != other for each in family)


def _argument(callee: Node, function: Node, syntax: Function, name: str) -> Node | None:
    call, own, scope = callee.up(), own_parameter(function), callee.outer(*DEFINITIONS)
    if not isinstance(call.syntax, ast.Call) or call.syntax.func is not callee.syntax:
        return None
    if scope and not (
        isinstance(scope.syntax, FUNCTIONS) and callee.span[0] >= scope.program.span(scope.syntax.body[0])[0]
    ):
        return None
    # Called on a class, a method would take its arguments one place earlier.
    receivers = ("self.", "cls.") if syntax.decorator_list else ("self.",) if own else ("",)
    if callee.text not in (receiver + syntax.name for receiver in receivers):
        return None
    return given_for(call, function, name)


def given_for(call: Node, function: Node, name: str) -> Node | None:
    """`function` may be a class whose constructor is made from its fields."""
    if not isinstance(call.syntax, ast.Call) or not isinstance(syntax := function.syntax, (*FUNCTIONS, ast.ClassDef)):
        return None
    for keyword in call.syntax.keywords:
        if keyword.arg == name:
            return call.down(keyword).down(keyword.value)
    if isinstance(syntax, ast.ClassDef):
        names = [word for word, bound in function.table.items() if isinstance(bound[0].trail[-2], ast.AnnAssign)]
    else:
        names = [found.arg for found in (*syntax.args.posonlyargs, *syntax.args.args)][bool(own_parameter(function)) :]
    given = call.syntax.args[: names.index(name) + 1] if name in names else []
    if not given or len(given) <= names.index(name) or any(isinstance(found, ast.Starred) for found in given):
        return None
    return call.down(given[-1])


def _may_be_called_by_base(cls: Definition, word: str, relations: Relations) -> bool:
    """A stub does not tell which private hooks its class calls."""
    others = [found.node for found in relations.lineage(cls) if found.name not in ("ABC", "TestCase")]
    return relations.has_unknown_base(cls) or any(
        is_stub(other) or (other.program is not cls.node.program and other.program.sites(word)) for other in others
    )

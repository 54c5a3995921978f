"""Which names a module's `__getattr__` serves, and whether code only reads a namespace or a table."""

from __future__ import annotations

import ast

from .._prefilter.positions import may_be_defined
from .annotations import last_name
from .bindings import FUNCTIONS
from .program import Node, Program, Site

_READING = ("copy", "get", "items", "keys", "pop", "remove", "values")
_TAKE_A_COPY = ("dict", "frozenset", "len", "list", "set", "sorted", "tuple")


def serves_unspelt_names(program: Program) -> bool:
    """Whether a module has a `__getattr__` that may serve a name which its file does not spell."""
    hooks = [site.syntax for site in _hooks(program)]
    if len(program.top.table.get("__getattr__", ())) != len(hooks):
        return True
    return not all(isinstance(hook, ast.FunctionDef) and _only_compares(program, hook) for hook in hooks)


def served_tables(program: Program) -> set[str]:
    """The variables in which a module's `__getattr__` looks for a name. Other modules may add to them."""
    tests = (each.syntax for hook in _hooks(program) for each in hook.find((ast.Compare,)))
    tables = (
        each.comparators[0] for each in tests if isinstance(each, ast.Compare) and isinstance(each.ops[0], ast.In)
    )
    return {each.id for table in tables for each in ast.walk(table) if isinstance(each, ast.Name)}


def keeps_served_name(mapping: Node) -> bool:
    """As in `globals()[name] = value`, by which a `__getattr__` is spared the next call."""
    match mapping.parent, mapping.enclosing(*FUNCTIONS):
        case ast.Subscript(_, ast.Name(key)), Node(syntax=ast.FunctionDef("__getattr__", signature)):
            return [each.arg for each in signature.args] == [key]
    return False


def is_only_read(holder: Node) -> bool:
    """Whether nothing is put into a mapping or a list here, or through the local variable that gets it."""
    match holder.parent:
        case ast.Assign([ast.Name(name)], value) if value is holder.syntax and (
            function := holder.enclosing(*FUNCTIONS)
        ):
            mentions = holder.program.names(name, function.syntax)
            return all(_is_read(each) or each.syntax in getattr(each.parent, "targets", ()) for each in mentions)
    return _is_read(holder)


def _is_read(holder: Node) -> bool:
    match holder.parent:
        case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.Starred() | ast.BinOp():
            return True
        case ast.For(iter=looped) | ast.comprehension(iter=looped):
            return looped is holder.syntax
        case ast.Attribute(_, method):
            return method in _READING
        case ast.Call(ast.Name()) as call:
            return last_name(call) in _TAKE_A_COPY
    return False


def _hooks(program: Program) -> list[Site]:
    found = program.sites("__getattr__", wanted=may_be_defined)
    return [site for site in found if not site.outer(*FUNCTIONS, ast.ClassDef)]


def _only_compares(program: Program, hook: ast.FunctionDef) -> bool:
    parameters = [each.arg for each in (*hook.args.posonlyargs, *hook.args.args)]
    return len(parameters) == 1 and not hook.decorator_list and _raises_otherwise(program, hook.body, parameters[0])


def _raises_otherwise(program: Program, body: list[ast.stmt], name: str) -> bool:
    """Whether these statements raise for every name that their tests do not spell."""
    for index, statement in enumerate(body):
        match statement:
            case ast.Raise():
                return True
            case ast.If(test, _, otherwise):
                rest = [*otherwise, *body[index + 1 :]]
                return _holds_for_spelt(program, test, name) and _raises_otherwise(program, rest, name)
            case ast.Try([ast.Return(ast.Subscript(ast.Call(ast.Name("globals")), ast.Name(key)))], [handler]):
                return key == name and _raises_otherwise(program, [*handler.body, *body[index + 1 :]], name)
            case ast.Return(ast.Call(_, arguments, keywords)):  # a helper gets the name, and all that it serves
                given = {getattr(each, "id", "") for each in (*arguments, *(it.value for it in keywords))}
                return {name, "__all__"} <= given and _is_spelt(program, ast.Name("__all__"))
            case ast.Import() | ast.ImportFrom() | ast.Global() | ast.Expr(ast.Constant()):
                continue
            case ast.Assign([ast.Name(target)]) if target != name:
                continue
        break
    return False


def _holds_for_spelt(program: Program, test: ast.expr, name: str) -> bool:
    match test:
        case ast.Compare(ast.Name(tested), [ast.Eq()], [ast.Constant()]):
            return tested == name
        case ast.Compare(ast.Name(tested), [ast.In()], [table]):
            return tested == name and _is_spelt(program, table)
        case ast.BoolOp(operator, tests):
            return (all if isinstance(operator, ast.Or) else any)(_holds_for_spelt(program, it, name) for it in tests)
    return False


def _is_spelt(program: Program, table: ast.AST | None, seen: tuple[str, ...] = ()) -> bool:
    """Whether the file writes out each key of a table, and adds no other."""
    match table:
        case ast.Dict(items) | ast.List(items) | ast.Set(items) | ast.Tuple(items):
            # One that starts empty is filled, perhaps by another module.
            return bool(items) and all(isinstance(each, ast.Constant) for each in items)
        case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
            return _is_spelt(program, left, seen) and _is_spelt(program, right, seen)
        case ast.Call(ast.Name(maker), [items], []) if maker in _TAKE_A_COPY:
            return _is_spelt(program, items, seen)
        case ast.Name(name) if name not in seen and (mentions := program.names(name)):
            stores = [each for each in mentions if not isinstance(vars(each.syntax)["ctx"], ast.Load)]
            is_written = all(
                isinstance(each.parent, ast.Assign | ast.AnnAssign | ast.AugAssign)
                and _is_spelt(program, each.parent.value, (*seen, name))
                for each in stores
            )
            is_own = len(stores) == len(program.top.table.get(name, ())) > 0
            return (
                is_written and is_own and all(each in stores or _is_read(each) or _is_shown(each) for each in mentions)
            )
    return False


def _is_shown(table: Node) -> bool:
    """A module's hooks hand `__all__` to `dir` and to their helpers, which only read it."""
    is_in_hook = any(getattr(each, "name", "") in ("__dir__", "__getattr__") for each in table.trail)
    return is_in_hook and table.text == "__all__" and isinstance(table.parent, ast.Call | ast.Return | ast.keyword)

"""Recognises a name that only stands for another: an alias, or a thin wrapper or subclass."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._dotted import parent, top
from .._semantics.annotations import last_name
from .._semantics.bindings import FUNCTIONS
from .api import Api
from .objects import ApiObject, Kind
from .syntax import SCOPES, Parameter, decorator_names, docstring, dotted, is_filler, parameters_of, strings_in

RETIRING = re.compile(r"deprecat|obsolete|renamed|replaced|moved|alias", re.IGNORECASE)
_WARNING = re.compile(r"deprecat|FutureWarning|Removed(In|At)", re.IGNORECASE)
_SAID_IN_PROSE = re.compile(r"\A\W*deprecated|^\.\. deprecated::|\bis deprecated", re.IGNORECASE | re.MULTILINE)
_LONGEST_WRAPPER = 7  # statements, with its docstring, imports and warning
_TRANSPARENT = {"staticmethod", "classmethod"}
# Decorators that leave a call's result as it is.
_HARMLESS = re.compile(
    r"doc|append|substit|wraps|copy|final|overr|module|property|method$|since|version", re.IGNORECASE
)

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, slots=True)
class Forward:
    target: ApiObject
    form: str  # "an alias", "a wrapper" or "a subclass"
    deprecated: bool
    doubt: str = ""  # how using the target instead may differ
    keywords: Mapping[str, str] = field(default_factory=dict)  # each parameter, and the target's that receives it
    wrapper: ApiObject | None = None
    expression: ast.expr | None = None  # what the wrapper gives, if that is all that it does

    def __str__(self) -> str:
        form = f"a deprecated {self.form.partition(' ')[2]}" if self.deprecated else self.form
        return f"{form} of {self.target.name}"


def mentions_deprecation(node: ast.AST) -> bool:
    return any(_WARNING.search(last_name(part)) for part in ast.walk(node) if isinstance(part, ast.expr))


def is_warning(statement: ast.AST) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return last_name(statement.value) == "warn" or mentions_deprecation(statement)
    return False


def _is_deprecated(node: ast.AST | None) -> bool:
    return warns(node) or bool(_SAID_IN_PROSE.search(docstring(node)))


def warns(node: ast.AST | None) -> bool:
    """Whether it warns as a whole, and not only for one of its parameters."""
    if not isinstance(node, (*SCOPES, ast.Module)):
        return False
    names = [name for name in decorator_names(node) if not re.search("param|arg|keyword", name, re.IGNORECASE)]
    if any(map(RETIRING.search, names)):
        return True
    constructors = [each for each in node.body if isinstance(each, FUNCTIONS) and each.name in ("__init__", "__new__")]
    return any(map(is_warning, node.body)) or (isinstance(node, ast.ClassDef) and any(map(warns, constructors)))


def forward_of(api: Api, found: ApiObject) -> Forward | None:
    if isinstance(found.node, FUNCTIONS):
        forward = _wrapper(api, found, found.node)
    elif isinstance(found.node, ast.ClassDef):
        forward = _subclass(api, found, found.node)
    else:
        forward = _alias(api, found, found.value)
    if forward and found.has_variants and not forward.deprecated:
        forward = replace(forward, doubt="another branch defines it in another way", expression=None)
    return forward if forward and forward.target is not found and forward.target.kind is not Kind.MODULE else None


def offered_through(api: Api, function: ApiObject, name: str) -> ApiObject | None:
    """What a function gives that looks a name up in a module or an enum, which it names in its code or in a string."""
    parts = list(ast.walk(function.node)) if function.node else []
    scopes = [api.evaluate(part, function) for part in parts if isinstance(part, ast.Name)]
    packages = (function.module, parent(function.module))
    strings = sorted(strings_in(function.node)) if function.node else []
    scopes += [api.module(f"{package}.{each}") for each in strings if each.isidentifier() for package in packages]
    others = (each for each in scopes if each and each.path != function.module and api.owns(each.path))
    found = {api.member(each, name) for each in others if each.kind is Kind.MODULE or api.is_enum(each)} - {None}
    return found.pop() if len(found) == 1 else None


def named_by(api: Api, expression: ast.expr, beside: ApiObject) -> ApiObject | None:
    """What an expression, or a string that holds a name, refers to."""
    if isinstance(expression, ast.Constant) and isinstance(expression.value, str):
        text = expression.value
        return (
            api.evaluate(ast.Name(text), beside) if text.isidentifier() else api.find(text) if api.owns(text) else None
        )
    first, *rest = dotted(expression).split(".")
    if first in ("self", "cls") and len(rest) == 1 and (owner := api.owner(beside)):
        return api.member(owner, rest[0])
    return api.evaluate(expression, beside)


def _alias(api: Api, found: ApiObject, value: ast.expr | None) -> Forward | None:
    if not isinstance(value, ast.Call):
        target = api.evaluate(value, found)
        return Forward(target, "an alias", deprecated=False) if target else None
    if last_name(value) in _TRANSPARENT and len(value.args) == 1:
        return _alias(api, found, value.args[0])
    return _handed_over(api, found, value)


def _handed_over(api: Api, found: ApiObject, call: ast.Call) -> Forward | None:
    """`deprecated_alias("old", new)`, as a value or as the decorator of an empty function."""
    if not RETIRING.search(last_name(call)):
        return _made_to_warn(api, found, call)
    arguments = [*call.args, *(each.value for each in call.keywords)]
    named = (named_by(api, each, found) for each in sorted(arguments, key=lambda each: not dotted(each)))
    target = next((each for each in named if each and each is not found and "Warning" not in each.name), None)
    adds = any(isinstance(each, ast.Dict | ast.Lambda) for each in arguments)
    doubt = f"{last_name(call)} is given more than the new name" if adds else ""
    return Forward(target, "an alias", deprecated=True, doubt=doubt) if target else None


def _made_to_warn(api: Api, found: ApiObject, call: ast.Call) -> Forward | None:
    """`old = keep("old")`, where the library's `keep` wraps the function of that name in a warning."""
    if len(call.args) != 1 or call.keywords or strings_in(call) != {found.name}:
        return None
    maker = api.evaluate(call.func, found)
    if not maker or not isinstance(maker.node, FUNCTIONS) or not any(map(warns, maker.node.body)):
        return None
    target = offered_through(api, maker, found.name)
    return Forward(target, "an alias", deprecated=True) if target else None


def _subclass(api: Api, found: ApiObject, node: ast.ClassDef) -> Forward | None:
    bases = [base for _, base in api.bases(found)]
    if len(bases) != 1 or not bases[0]:
        return None
    doubts = [_added_by(each) for each in node.body if not is_filler(each) and not is_warning(each)]
    doubt = next(filter(None, doubts), "")
    return None if doubt and not warns(node) else Forward(bases[0], "a subclass", _is_deprecated(node), doubt)


def _added_by(statement: ast.stmt) -> str:
    """Nothing, if a statement in a subclass only warns and calls the base class."""
    if isinstance(statement, FUNCTIONS) and statement.name in ("__init__", "__new__", "__init_subclass__"):
        match _work_of(statement):
            case [ast.Expr(ast.Call() as call) | ast.Return(ast.Call() as call)] if last_name(call) == statement.name:
                return _passing(statement, call, None)[1]
    return "it has code of its own"


def _wrapper(api: Api, found: ApiObject, node: Function) -> Forward | None:
    if len(node.body) > _LONGEST_WRAPPER:
        return None
    match _work_of(node):
        case []:
            calls = (each for each in node.decorator_list if isinstance(each, ast.Call))
            return next(filter(None, (_handed_over(api, found, call) for call in calls)), None)
        case [ast.Return(ast.expr() as result) | ast.Expr(result)]:
            expression: ast.expr | None = result
            if isinstance(result, ast.Await | ast.YieldFrom):
                result, expression = result.value, None
        case _:
            return None
    callee = result.func if isinstance(result, ast.Call) else result
    own = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)} - {"self", "cls"}
    if not dotted(callee) or top(dotted(callee)) in own:
        return None
    if not (target := imported_within(api, found, callee) or named_by(api, callee, found)):
        return None
    keywords: dict[str, str] = {}
    if not isinstance(result, ast.Call):
        # Under one decorator, the two are properties of the library's own making.
        is_property = found.kind is Kind.ATTRIBUTE or decorator_names(node) & decorator_names(target.node)
        doubt = "" if is_property else "the new name is not called"
    elif found.kind is Kind.ATTRIBUTE:
        doubt = "the new name must be called"
    else:
        keywords, doubt = _passing(node, result, _parameters(api, target), bool(api.owner(found)))
        if api.owner(found) and not api.owner(target) and "staticmethod" not in decorator_names(node):
            doubt = doubt or "the new name is no member"
    added = sorted(decorator_names(node) - decorator_names(target.node))
    if changing := [name for name in added if not RETIRING.search(name) and not _HARMLESS.search(name)]:
        doubt, expression = f"its decorator {changing[0]} may change what it does", None
    if not all(_sets_only(each, dotted(callee)) for each in _setters(api, found)):
        doubt, expression = "its setter does something else", None
    return Forward(target, "a wrapper", _is_deprecated(node), doubt, keywords, found, expression)


def _setters(api: Api, found: ApiObject) -> list[Function]:
    owner = api.owner(found)
    body = owner.node.body if owner and isinstance(owner.node, ast.ClassDef) else []
    methods = (each for each in body if isinstance(each, FUNCTIONS))
    return [each for each in methods if f"{found.name}.setter" in map(dotted, each.decorator_list)]


def _sets_only(setter: Function, place: str) -> bool:
    match _work_of(setter):
        case [ast.Assign([target], ast.Name())]:
            return dotted(target) == place
    return False


def _work_of(function: Function) -> list[ast.stmt]:
    """Its statements, without what it does to warn."""
    warnings = [each for each in function.body if is_warning(each)]
    in_warnings = {part.id for each in warnings for part in ast.walk(each) if isinstance(part, ast.Name)}

    def is_work(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(str()) | ast.JoinedStr()):
                return name not in in_warnings
        return not (is_filler(statement) or statement in warnings or isinstance(statement, ast.Import | ast.ImportFrom))

    return list(filter(is_work, function.body))


def imported_within(api: Api, found: ApiObject, callee: ast.AST) -> ApiObject | None:
    """What a name means that a function imports for itself."""
    for node in ast.walk(found.node) if found.node else ():
        for each in node.names if isinstance(node, ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom) and (each.asname or each.name) == dotted(callee):
                package = found.module.split(".")[: None if api.is_package(found.module) else -1]
                start = package[: len(package) - node.level + 1] if node.level else []
                return api.find(".".join(filter(None, [*start, node.module, each.name])))
    return None


def _parameters(api: Api, target: ApiObject) -> list[Parameter] | None:
    function = api.member(target, "__init__") if target.kind is Kind.CLASS else target
    if function and isinstance(function.node, FUNCTIONS):
        return parameters_of(function.node, bool(api.owner(function)))
    return None


def _passing(
    function: Function,
    call: ast.Call,
    takes: list[Parameter] | None,
    in_class: bool = True,
) -> tuple[dict[str, str], str]:
    """Where each parameter goes, and why a caller could not give the same arguments to the callee."""
    own = parameters_of(function, in_class)
    rests = {each.arg for each in (function.args.vararg, function.args.kwarg) if each}
    positional = [each.value if isinstance(each, ast.Starred) else each for each in call.args]
    names = [name for name in map(dotted, positional) if name not in ("self", "cls")]
    by_position = {each.position: each for each in takes or ()}
    by_name = {each.name: each for each in takes or ()}
    passed: list[tuple[str, Parameter | None, int | None]]
    passed = [(name, by_position.get(index), index) for index, name in enumerate(names)]
    passed += [(dotted(each.value), by_name.get(each.arg or ""), None) for each in call.keywords]
    if sorted(name for name, _, _ in passed) != sorted([*rests, *(each.name for each in own)]):
        return {}, "it does not pass its arguments on as they are"
    keywords = {}
    for each in own:
        _, taker, index = next(item for item in passed if item[0] == each.name)
        position = taker.position if taker else each.position if index is None and takes is None else index
        if each.position is not None and position != each.position:
            return {}, f"{each.name} changes its position"
        if taker and each.default and (not taker.default or ast.dump(each.default) != ast.dump(taker.default)):
            return {}, f"the default of {each.name} differs"
        label = next((word.arg for word in call.keywords if dotted(word.value) == each.name), None)
        keywords[each.name] = taker.name if taker else label or each.name
    return keywords, ""

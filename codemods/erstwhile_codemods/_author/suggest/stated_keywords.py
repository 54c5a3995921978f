"""The old keywords that a function's own code maps to new ones: by a decorator, or in a branch that warns."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..._semantics.annotations import last_name
from ..api import Api
from ..forwarding import Function, mentions_deprecation, named_by
from ..objects import ApiObject
from ..syntax import docstring, dotted, parameters_of, statements_of, strings_in

_RENAMES = re.compile(r"renam|alias|replac|synonym", re.IGNORECASE)
_RETIRES = re.compile(r"deprecat|legacy|compat|old|moved|map", re.IGNORECASE)
_ADVICE = re.compile(r"""(?:\buse|favou?r of|renamed to|replaced (?:by|with)) [`'"]+(?P<new>\w+)[`'"]""", re.IGNORECASE)
_QUOTED = re.compile(r"""[`'"](\w+)[`'"]""")


class Stated(NamedTuple):
    new: str
    how: str
    doubt: str = ""


def stated_keywords(function: Function) -> dict[str, Stated]:
    names = {each.name for each in parameters_of(function, in_class=False) if each.by_keyword}
    found = dict(_by_branches(function, names))
    for decorator in function.decorator_list:
        name = last_name(decorator)
        for old, new, doubt in _pairs_in(decorator):
            # A decorator may name two parameters for any reason.
            says_so = _RENAMES.search(name) or (_RETIRES.search(name) and old not in names)
            if says_so and new in names and old != new and old.isidentifier():
                found[old] = Stated(new, f"maps it to {new} with the decorator {name}", doubt)
    return found


def advised_keywords(api: Api, found: ApiObject) -> set[tuple[str, str]]:
    """Each pair of words where a deprecation says to use the second for the first.

    It stands in the function, in its docstring, or in a helper that gets its `**kwargs`.
    """
    texts = re.findall(r"\.\. deprecated::(.*(?:\n +\S.*)*)", docstring(found.node))
    pending = [found]
    for function in (each for each in pending if len(pending) < 8):
        for node in ast.walk(function.node) if function.node else ():
            if isinstance(node, ast.If) and _warns(node):
                texts += (text for each in (*node.body, *node.orelse) for text in strings_in(each))
            elif isinstance(node, ast.Call) and any(each.arg is None for each in node.keywords):
                helper = named_by(api, node.func, function)
                pending += [helper] if helper and helper not in pending and "deprecat" in helper.name.lower() else []
    said = filter(None, (_ADVICE.search(" ".join(text.split())) for text in texts))
    return {(old, each["new"]) for each in said for old in _QUOTED.findall(each.string[: each.start()])}


def _pairs_in(decorator: ast.expr) -> Iterator[tuple[str, str, str]]:
    """`old="new"`, `{"old": "new"}`, and one string after another."""
    for node in ast.walk(decorator):
        if isinstance(node, ast.Dict):
            yield from ((_string(key), _string(value), "") for key, value in zip(node.keys, node.values, strict=True))
        elif isinstance(node, ast.Call):
            values = [*node.args, *(each.value for each in node.keywords)]
            converts = any(isinstance(each, ast.Dict | ast.Lambda) for each in values) or any(
                re.search("map|conver|transform", each.arg or "") for each in node.keywords
            )
            doubt = "the decorator changes the value too" if converts else ""
            pairs = list(pairwise(filter(str.isidentifier, map(_string, values))))
            if (
                all(each.arg and not re.search("^(old|new)|name$", each.arg) for each in node.keywords)
                and not node.args
            ):
                pairs = [(each.arg or "", _string(each.value)) for each in node.keywords]
            yield from ((old, new, doubt) for old, new in pairs)


def _string(node: ast.expr | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _by_branches(function: Function, names: set[str]) -> Iterator[tuple[str, Stated]]:
    statements = list(statements_of(function))
    branches = [each for each in statements if isinstance(each, ast.If) and _warns(each)]
    copies = [(dotted(each.targets[0]), each.value) for each in statements if isinstance(each, ast.Assign)]
    for branch in branches:
        tested = _words(branch.test) if function.args.kwarg else _words(branch.test) & names
        own = (each for each in (*branch.body, *branch.orelse) if not isinstance(each, ast.If))
        said = set(re.findall(r"\w+", " ".join(text for each in own for text in strings_in(each))))
        inside = set(ast.walk(branch))
        for old in sorted(tested):
            for new in sorted(names - {old}):
                given = [value for name, value in copies if name == new and old in _words(value)]
                # The function may go on to work with the old name. Then only the warning tells which is which.
                taken = [value for name, value in copies if name == old and new in _words(value) and new not in tested]
                forwards = any(_is_either(value, old, new) and (value in inside or new in said) for value in given)
                if forwards or (new in said and any(_is_either(value, new, old) for value in taken)):
                    plain = all(_is_either(value, old, new) for value in given)
                    doubt = "" if plain else "some values are changed on the way"
                    if not _retires(branch, old, new):
                        doubt = "the warning may be about something else than its name"
                    yield old, Stated(new, f"warns, and copies it to {new}", doubt)


def _warns(branch: ast.If) -> bool:
    return any(mentions_deprecation(each) for each in (*branch.body, *branch.orelse) if not isinstance(each, ast.If))


def _retires(branch: ast.If, old: str, new: str) -> bool:
    """Whether the test only asks if the argument was given, and the warning is for when it was."""
    is_negative = any(_asks_if_omitted(part, old) for part in ast.walk(branch.test))
    if not any(map(mentions_deprecation, branch.orelse if is_negative else branch.body)):
        return False
    for part in ast.walk(branch.test):
        if isinstance(part, ast.Call) and last_name(part) in ("isinstance", "callable", "len"):
            return False
        if isinstance(part, ast.Compare) and dotted(part.left) == old:
            other = part.comparators[0]
            if not isinstance(part.ops[0], ast.Is | ast.IsNot | ast.NotEq) or dotted(other) == new:
                return False
    return True


def _asks_if_omitted(test: ast.AST, name: str) -> bool:
    match test:
        case ast.UnaryOp(ast.Not(), ast.Name(asked)) | ast.Compare(ast.Name(asked), [ast.Is()]):
            return asked == name
        case ast.Compare(ast.Constant(key), [ast.NotIn()]):
            return key == name
    return False


def _words(node: ast.AST) -> set[str]:
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return names | set(filter(str.isidentifier, strings_in(node)))


def _is_either(value: ast.expr, old: str, new: str) -> bool:
    """Whether it gives the old argument unchanged, or else the new one."""
    match value:
        case ast.BoolOp(ast.Or(), options):
            return {dotted(each) for each in options} == {old, new}
        case ast.IfExp(_, first, second):
            return {dotted(first), dotted(second)} == {old, new}
        case ast.Call(ast.Attribute(_, "pop" | "get"), [key, *_]) | ast.Subscript(_, key):
            return strings_in(key) == {old}
    return dotted(value) == old

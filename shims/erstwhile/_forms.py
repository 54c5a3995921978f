"""Checks the keys of an entry that speak of its arguments."""

from __future__ import annotations

import ast
import re
from typing import Any

TYPES = ("list", "tuple", "set", "dict", "str", "int", "float", "generator", "class")
WITH_TEXT, COLUMN, TIMES = "table with text", "column", "times"
NAMED_ROWS, OWN_ROWS, DEFAULT_ROWS = "table with named rows", "table with an index", "table without an index"
_TESTS = {"any", "absent", "not None", *TYPES, *(f"not {name}" for name in TYPES)}
_TESTS |= {COLUMN, DEFAULT_ROWS, NAMED_ROWS, OWN_ROWS, TIMES, WITH_TEXT}
LIKE, UNLIKE, WRITTEN, WITHOUT = "like ", "not like ", "written ", "str without "
EXCEPT = " except "  # after `str`, or after patterns
RESULT, AROUND = "return", "in"  # in `when`: no parameter can have these names
_NEEDS = {
    "receiver": "ambiguous",
    "kept_by": "receiver",
    "unless": "of",
    "when": "parameters",
    "parameter": "of",
    "star": "when",
    "setting": "of",
    "near": "of",
    "each": "setting",
    "result": "unsafe",
    "attributes_of": "when",
    "called_as": "of",
    "successors": "of",
    "key": "made_by",
}
_OF_OVERRIDES = {"called_as", "successors"}
_SETTINGS = ("key", "global", "attribute")
_KEYS = ("int", "set", "date", "newaxis", "chained", "operator", "dtype")
_LISTS = {
    "through": (r"\w+\(\w+(, (\*\*)?\w+)?\)", "search(model, grid)"),
    "made_by": (r"\w+(\(\))?(\.\w+\(\)|\[\])*", "run().fetch()[]"),
    "near": (r"\w+", "Canvas"),
    "receiver": (r"[\w.]+", "index"),
    "kept_by": (r"\w+(\(\))?|\[\]|[-+*/@]", "copy"),
    "unless": (r"(not |\.)?\w+(\(\))?", "to_period"),
    "attributes_of": (r"\w+", "query"),
    "successors": (r"\w+", "save"),
}


def read_form(kind: str, item: dict[str, Any]) -> dict[str, Any]:
    """The fields that an entry holds in another shape than the manifest. Raises `ValueError` with the cause."""
    for key, other in _NEEDS.items():
        if key in item and other not in item and not (key == "when" and _needs_no_call(item)):
            raise ValueError(f"`{key}` needs `{other}`")
    if "drop" in item and "keyword" not in item and (item["drop"] is not True or item.keys() & {"of", "parameters"}):
        raise ValueError("`drop` needs `keyword`, unless it is true and the entry removes a dotted path")
    if "near" in item and (other_keys := item.keys() & {"keyword", "parameter", "position", "when", "setting"}):
        raise ValueError(f"`near` is for a member, and does not go with `{min(other_keys)}`")
    if "unless" in item and ("keyword" in item or not item.keys() & {"parameter", "when", "position", "ambiguous"}):
        raise ValueError("`unless` is for a form of call, or an `ambiguous` member")
    for key in sorted(item.keys() & _OF_OVERRIDES):
        rivals = {"keyword", "parameter", "parameters", "setting", "near", *_OF_OVERRIDES} - {key}
        if other_keys := item.keys() & rivals:
            raise ValueError(f"`{key}` does not go with `{min(other_keys)}`")
    if "called_as" in item:
        listed_call(item["called_as"])
    if item.get("key", "int") not in _KEYS:
        raise ValueError(f"`key` must be one of {', '.join(_KEYS)}")
    if item.get("key") == "operator" and item["old"] not in ("__and__", "__or__", "__xor__"):
        raise ValueError('with `key = "operator"`, `old` must be __and__, __or__ or __xor__')
    if "setting" in item:
        _check_setting(item)
    elif kind == "member" and item.keys() & {"values", "through"}:
        raise ValueError("in a `member`, `values` and `through` need `setting`")
    if kind == "removal" and "parameter" in item and item.keys() & {"keyword", "parameters"}:
        raise ValueError("`parameter` removes one string, and goes with neither `keyword` nor `parameters`")
    if "position" in item and ("when" in item or not item.keys() & {"parameter", "parameters"}):
        raise ValueError("`position` needs `parameter`, or `parameters` without `when`")
    if item.get("literal"):
        if item.get("part"):
            raise ValueError("`literal` replaces a whole string and `part` a part of one; give only one")
        _check_literal("new", item["new"])
    fields: dict[str, Any] = {key: read_list(item, key) for key in _LISTS if key in item}
    if "when" in item:
        fields["when"] = _pairs(item, "when")
        for name, test in fields["when"]:
            if name == RESULT and not test.startswith((LIKE, UNLIKE)):
                raise ValueError(f"the test of `{RESULT}` must start with `like` or `not like`")
            if name != AROUND and is_plain_literal(test):
                _check_literal("when", test)
    if "result" in item:
        from ._template import check_result

        if "of" in item:
            raise ValueError("`result` is for a function or a constant, and does not go with `of`")
        fields["result"] = _pairs(item, "result")
        for _, text in fields["result"]:
            check_result(text)
    if "values" in item:
        fields["values"] = _pairs(item, "values")
        for text in (text for pair in fields["values"] for text in pair):
            _check_literal("values", text)
    if not isinstance(drop := item.get("drop", False), bool):
        if not isinstance(drop, list):
            raise ValueError("`drop` must be true, or a list of the values that can be dropped")
        for text in drop:
            _check_literal("drop", text)
        fields["drop"] = tuple(drop)
    return fields


def read_list(item: dict[str, Any], key: str) -> tuple[str, ...]:
    """For a key of `_LISTS`."""
    found, (pattern, example) = item[key], _LISTS[key]
    if not isinstance(found, list) or not all(isinstance(it, str) and re.fullmatch(pattern, it) for it in found):
        raise ValueError(f'`{key}` must be a list of strings such as "{example}"')
    return tuple(found)


def listed_call(arguments: Any) -> ast.Call:
    """For `called_as`, whose keywords are written `name=`."""
    try:
        call = ast.parse(f"f({arguments.replace('=', '=_')})", mode="eval").body
    except (SyntaxError, ValueError):
        call = None
    if not isinstance(call, ast.Call) or not re.fullmatch(r"(\w+=?(, (?!$)|$))*", arguments):
        raise ValueError('`called_as` must list the arguments by name, as in "value, color="')
    return call


def _needs_no_call(item: dict[str, Any]) -> bool:
    return "setting" in item or AROUND in dict(_pairs(item, "when"))


def _check_setting(item: dict[str, Any]) -> None:
    if item["setting"] not in _SETTINGS:
        raise ValueError(f"`setting` must be one of {', '.join(_SETTINGS)}, not {item['setting']!r}")
    if other := item.keys() & {"keyword", "parameter", "parameters", "made_by"}:
        raise ValueError(f"`setting` does not go with `{min(other)}`")
    if "each" in item and not (item["setting"] == "attribute" and re.fullmatch(r"[\w.]+\(\w+\)", str(item["each"]))):
        raise ValueError('`each` is for an attribute, and must be a string such as "db.Index(fields)"')
    if "when" in item and dict(_pairs(item, "when")).keys() != {"value"}:
        raise ValueError("the `when` of a setting tests only `value`")


def is_plain_literal(test: str) -> bool:
    """For a test in `when`."""
    return test not in _TESTS and not test.startswith((LIKE, UNLIKE, WRITTEN, WITHOUT, f"str{EXCEPT}"))


def _pairs(item: dict[str, Any], key: str) -> tuple[tuple[str, str], ...]:
    table = item[key]
    if not isinstance(table, dict) or not table or not all(isinstance(value, str) for value in table.values()):
        raise ValueError(f"`{key}` must be a table of quoted strings")
    return tuple(table.items())


def _check_literal(key: str, text: object) -> None:
    try:
        ast.literal_eval(ast.parse(text, mode="eval"))  # type: ignore[call-overload]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"`{key}` must hold a Python literal in a string, not {text!r}") from None

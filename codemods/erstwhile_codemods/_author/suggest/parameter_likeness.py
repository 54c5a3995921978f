"""Weighs whether a parameter that is gone and one that is new are the same."""

from __future__ import annotations

import ast
import builtins
import re
from typing import NamedTuple

from ..._semantics.annotations import last_word
from ..forwarding import Function
from ..syntax import Parameter, docstring, dotted, strings_in
from .likeness import Uses, names_alike, names_close, overlap, surroundings
from .proposals import listed


class Pairing(NamedTuple):
    score: float
    old: str
    new: str
    evidence: str
    doubt: str


def weigh(before: Function, after: Function, old: Parameter, new: Parameter, runs: tuple[Uses, Uses]) -> Pairing | None:
    likeness = overlap(*map(surroundings, runs)) if any(runs) else 0
    placed, alike, close = (
        old.position == new.position,
        names_alike(old.name, new.name),
        names_close(old.name, new.name),
    )
    same_default, same_type = have_same_default(old, new), have_same_type(old, new)
    described = _description(before, old.name)
    same_prose = len(described) >= 6 and described == _description(after, new.name)
    if not (likeness >= 0.5 or same_prose or (placed and (alike or (old.position is not None and same_default)))):
        return None
    signs = {
        "the same position": placed and old.position is not None,
        "the same default": same_default and old.default is not None,
        "the same uses" if likeness == 1 else "similar uses": likeness >= 0.5,
        "the same description": same_prose,
        "a similar name": alike,
    }
    worked_with = works_with(before, old.name) and works_with(after, new.name)
    used_alike = worked_with and (runs[0] == runs[1] or (alike and likeness == 1))
    proved = same_prose or used_alike or (close and (likeness >= 0.5 or not any(runs)))
    still_accepted = after.args.kwarg and not before.args.kwarg and not worked_with
    still_accepted = still_accepted or any(old.name in strings_in(each) for each in after.decorator_list)
    sure = proved and (placed or new.position is None or same_prose) and same_default and not still_accepted
    sure = sure and (same_type or (alike and likeness == 1) or same_prose)
    doubt = "" if sure else "that does not prove that they mean the same" if same_default else "their defaults differ"
    score = likeness + 0.5 * (placed + same_prose) + 0.2 * (alike + same_default)
    return Pairing(score, old.name, new.name, f"it is gone, and {new.name} is new, with {listed(signs)}", doubt)


def have_same_default(old: Parameter, new: Parameter) -> bool:
    return _text(old.default) == _text(new.default)


def have_same_type(old: Parameter, new: Parameter) -> bool:
    return not (old.annotation and new.annotation) or _text(old.annotation) == _text(new.annotation)


def works_with(function: Function, name: str) -> bool:
    """Whether the function does more than test that it is given, store it and pass it on."""
    for node in ast.walk(function):
        if not any(isinstance(each, ast.Name) and each.id == name for each in ast.iter_child_nodes(node)):
            continue
        match node:
            case ast.keyword(str(label), _):
                is_telling = label != name
            case ast.Assign([target, *_], _) | ast.AnnAssign(target):
                is_telling = last_word(target).lstrip("_") not in (name, "")
            case ast.Call(callee):
                is_telling = dotted(callee) == name or hasattr(builtins, dotted(callee))
            case ast.If(_, body):
                is_telling = not any(dotted(part) == name for each in body for part in ast.walk(each))
            case ast.Compare(_, [ast.Is() | ast.IsNot()]) | ast.Dict() | ast.Tuple() | ast.List():
                is_telling = False
            case _:
                is_telling = True
        if is_telling:
            return True
    return False


def _description(function: Function, name: str) -> list[str]:
    """The first words that the docstring has for a parameter, in NumPy's, Google's or Sphinx's style."""
    pattern = rf"^( *)(?::param (?:\S+ )?)?{name} *(?:\(.*?\))? *:(.*(?:\n\1 +.*)*)"
    found = re.search(pattern, docstring(function), re.MULTILINE)
    return [word for word in re.findall(r"\w+", found[2]) if word != name][:20] if found else []


def _text(expression: ast.expr | None) -> str:
    return ast.unparse(expression) if expression else ""

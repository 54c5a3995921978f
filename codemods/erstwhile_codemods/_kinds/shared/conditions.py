"""Whether a call has the form that an entry's `parameters` and `when` describe."""

from __future__ import annotations

import ast
import contextlib
from functools import cache

from erstwhile._forms import AROUND, EXCEPT, LIKE, RESULT, TYPES, UNLIKE, WITHOUT, WRITTEN, is_plain_literal
from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER

from ... import _dotted as dotted
from ..._rewrite.arguments import Bound, Refused, bind
from ..._rewrite.surroundings import surroundings
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.meanings import paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import (
    assigned_values,
    binders,
    given_elsewhere,
    own_members,
    returned_by,
    values_behind,
    values_of,
)
from ..._uses import Cleared
from .new_paths import template_of
from .patterns import is_like, is_unlike, is_used_like, matches
from .plain_types import is_a
from .table_tests import TABLE_TESTS

_DEEPEST = 4
OTHER_FORM = Cleared("another entry speaks for this form of call")


def form_of(model: Model, subject: str, call: Node) -> Rule | None:
    """The first entry with a `when` for that function that the call fits."""
    return form_at(model, subject, call.down(vars(call.syntax)["func"]))


def is_taken_by_form(model: Model, name: Node, route: Route) -> bool:
    """Whether a removed name is called in a way for which another entry has a rewrite."""
    return route.is_removal and name.is_called and bool(form_of(model, route.first.subject, name.up()))


def hidden_form(model: Model, name: Node, route: Route) -> Entry | None:
    """An unsafe form that the call of a renamed name may have behind its `*` or `**`."""
    call = name.parent
    if not (route.is_plain and isinstance(call, ast.Call) and call.func is name.syntax):
        return None
    for entry in (rule.entry for rule in model.rulebook.forms.get(route.first.subject, ())):
        try:
            if entry.unsafe and entry.when and (signature := template_of(entry).signature):
                bind(signature, call)
        except Refused:
            return entry
    return None


def form_at(model: Model, subject: str, old: Node) -> Rule | None:
    """The same for the old name itself, which need not be called."""
    facts, key = old.program.facts, (form_at, subject, old.syntax)  # each form of a function asks which of them fits
    if key not in facts:
        forms = model.rulebook.forms.get(subject, ())
        facts[key] = next((rule for rule in forms if rule.entry.when and _fits(model, rule.entry, old)), None)
    found: Rule | None = facts[key]
    return found


def _fits(model: Model, entry: Entry, old: Node) -> bool:
    template, call = template_of(entry), old.up()
    bound: Bound | None = None if template.signature else Bound({}, {}, {})
    if template.signature and isinstance(call.syntax, ast.Call) and call.syntax.func is old.syntax:
        with contextlib.suppress(Refused):
            bound = bind(template.signature, call.syntax)
    if not bound or not (around := surroundings(template, old) if template.around else (call, bound)):
        return False
    for name, test in entry.when:
        if name == AROUND:
            continue
        if name == RESULT:
            holds = is_used_like(model, call, test.partition(LIKE)[2]) != test.startswith(UNLIKE)
        elif name == RECEIVER and isinstance(old.syntax, ast.Attribute):
            holds = passes(model, old.down(old.syntax.value), test)
        elif (given := bound.given.get(name)) is not None:
            argument = _argument(call, given)
            holds = passes(model, argument, test) or (bool(entry.unsafe) and _is_fed_so(model, argument, test))
            holds = holds and not (test == "str" and _joins_expression(model, argument, dotted.top(entry.subject)))
        elif (part := around[1].given.get(name)) is not None:
            holds = passes(model, next(it for it in around[0].find((type(part),)) if it.syntax is part), test)
        elif bound.collected.get(name):
            holds = test == "any"
        else:
            holds = test == "absent" or (is_plain_literal(test) and is_literal(bound.defaults.get(name), test))
        if not holds:
            return False
    return True


def _joins_expression(model: Model, value: Node, library: str, depth: int = 0) -> bool:
    """`"%" + column` is no string, since the library's object takes the addition over."""
    match value.syntax:
        case ast.BinOp(left, ast.Add(), right):
            parts = value.children((left, right))
        case ast.Attribute(ast.Attribute(_, "c" | "columns")):
            return True
        case ast.Call(function):
            return library in map(dotted.top, paths(model.resolver.meanings(value.down(function))))
        case ast.Attribute(holder) if model.classes.named_class(value.down(holder)):
            given = (it for each in own_members(model, value) for it in values_of(model, each))
            return any(isinstance(each.syntax, ast.Call) and not is_a(model, each, "str") for each in given)
        case _:
            parts = assigned_values(model, value)
    return depth < _DEEPEST and any(_joins_expression(model, each, library, depth + 1) for each in parts)


def _is_fed_so(model: Model, value: Node, test: str, depth: int = 0) -> bool:
    """By what is passed, looped over or returned. That is no proof, so it only chooses among unsafe rewrites."""
    if depth == _DEEPEST or (test not in TYPES and not test.startswith(LIKE)):
        return False
    targets = [] if (sources := assigned_values(model, value)) else binders(model, value)
    sources = [*sources, *(each for target in targets for each in values_of(model, target)), *returned_by(model, value)]
    sources = [each for each in sources if not is_literal(each.syntax, "None")]
    parameters = (each for each in targets if isinstance(each.syntax, ast.arg))
    sources = sources or [each for parameter in parameters for each in given_elsewhere(model, parameter)]
    wholes = set(map(_taken_apart, targets))  # they stand for items that are not known
    return bool(sources) and all(
        each.syntax not in wholes and (passes(model, each, test) or _is_fed_so(model, each, test, depth + 1))
        for each in sources
    )


def _taken_apart(target: Node) -> ast.AST | None:
    """What is looped over, or unpacked, to bind a target."""
    if isinstance(target.parent, ast.Tuple | ast.List):
        return getattr(target.up().parent, "iter", None) or getattr(target.up().parent, "value", None)
    return getattr(target.parent, "iter", None)


def telling_value(model: Model, entry: Entry, call: Node) -> tuple[str, Node] | None:
    """The parameter, and a value of its variable, that would give a call the old form."""
    tested = [(name, test) for name, test in entry.when if test.partition(EXCEPT)[0] in (*TYPES, "True", "False")]
    if len(entry.when) != 1 or not tested or model.rulebook.has_template(entry.subject):
        return None
    (name, test), signature = tested[0], template_of(entry).signature
    assert signature and isinstance(call.syntax, ast.Call)
    with contextlib.suppress(Refused):
        if (bound := bind(signature, call.syntax)) and (given := bound.given.get(name)):
            values = values_behind(model, _argument(call, given))[1:]
            return next(((name, each) for each in values if passes(model, each, test)), None)
    return None


def passes(model: Model, argument: Node, test: str) -> bool:
    if is_plain_literal(test):
        return is_literal(argument.syntax, test)
    if test.startswith((LIKE, UNLIKE)):
        return (is_like if test.startswith(LIKE) else is_unlike)(model, argument, test.partition(LIKE)[2])
    if test.startswith(WRITTEN):
        return matches(ast.unparse(argument.syntax), test.removeprefix(WRITTEN))
    if test.startswith(WITHOUT):
        texts = [getattr(each.syntax, "value", None) for each in assigned_values(model, argument) or [argument]]
        return all(isinstance(it, str) and set(it).isdisjoint(test.removeprefix(WITHOUT)) for it in texts)
    if EXCEPT in test:
        kind, _, text = test.partition(EXCEPT)
        values = assigned_values(model, argument) or [argument]
        return passes(model, argument, kind) and not all(is_literal(each.syntax, repr(text)) for each in values)
    if test in TABLE_TESTS:
        return TABLE_TESTS[test](model, argument)
    if test == "not None":
        return not is_literal(argument.syntax, "None")
    kind = test.removeprefix("not ")
    return is_a(model, argument, kind) == (kind == test) if kind in TYPES else test == "any"


def is_literal(syntax: ast.AST | None, literal: str) -> bool:
    wanted = _parsed(literal)
    return type(syntax) is type(wanted) and ast.dump(syntax) == ast.dump(wanted)


@cache
def _parsed(literal: str) -> ast.expr:
    return ast.parse(literal, mode="eval").body


def _argument(call: Node, value: ast.expr) -> Node:
    keywords = [each for each in getattr(call.syntax, "keywords", ()) if each.value is value]
    return call.down(*keywords, value)

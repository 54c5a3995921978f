"""The ways of using an everyday member that its namesakes lack."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name
from ..._semantics.meanings import External
from ..._semantics.model import Model
from ..._semantics.program import Site
from .new_paths import fits_old_signature, template_of
from .scan import Scan

OF_LISTS = {name for name in vars(list) if not name.startswith("_")}
_SHORTEST_STEM = 5
_AXES = ("0", "1", "'columns'", "'index'")
_NEED_A_RESULT = (ast.Assign, ast.Attribute, ast.Call, ast.Subscript)


def has_rare_keyword(scan: Scan, rules: Sequence[Rule]) -> bool:
    """Whether a file has a keyword of an old signature that no other method is likely to take, or a rare maker."""

    def search() -> set[str]:
        return {word for rule in rules for word in (*_rare_keywords(rule), *rare_makers(rule))}

    return scan.holds(*scan.model.once((has_rare_keyword, *map(id, rules)), search))


def rare_makers(rule: Rule) -> list[str]:
    """Those of an entry's `receiver` that count in a file which does not name the library."""
    is_private = rule.entry.old.startswith("_")
    return [word for word in rule.entry.receiver if (is_private or "_" in word.strip("_")) and word.isidentifier()]


def is_given_rare_keyword(site: Site, route: Route) -> bool:
    call = _fitting_call(site, route)
    return bool(call and _rare_keywords(route.last) & {each.arg for each in call.keywords})


def _rare_keywords(rule: Rule) -> set[str]:
    names = template_of(rule.entry).parameter_names if rule.entry.kind == "call" else ()
    return {name for name in names if "_" in name}


def has_telling_form(site: Site, route: Route) -> bool:
    """A keyword of the old signature, or `both = first.append(second)`, which no list allows."""
    if not (call := _fitting_call(site, route)):
        return False
    if {each.arg for each in call.keywords} & set(template_of(route.last.entry).parameter_names):
        return True
    return site.word in OF_LISTS and isinstance(site.trail[-3], _NEED_A_RESULT)


def is_given_a_label(method: Site) -> bool:
    """As `frame.drop("a", 1)` is. An array's methods take numbers, and only a builtin's namesake takes a string."""
    if any(hasattr(each, method.word) for each in (dict, list, str)):
        return False
    match getattr(method.parent, "args", ()):
        case [ast.Constant(str()) | ast.List([ast.Constant(str()), *_]), *_]:
            return True
    return False


def is_given_label_and_axis(method: Site) -> bool:
    """That is evidence by itself, whatever made the receiver."""
    axes = getattr(method.parent, "args", ())[1:2]
    return is_given_a_label(method) and any(ast.unparse(axis) in _AXES for axis in axes)


def is_reduced(method: Site) -> bool:
    """A function that is given to `reduce` has to return the whole, which a list's `append` does not."""
    call = method.up()
    return method.is_called and isinstance(call.parent, ast.Lambda) and last_name(call.up().parent) == "reduce"


def _fitting_call(site: Site, route: Route) -> ast.Call | None:
    call = site.parent
    if route.is_template and isinstance(call, ast.Call) and call.func is site.syntax:
        return call if fits_old_signature(call, route) else None
    return None


def has_telling_chain(model: Model, receiver: ast.AST, entry: Entry) -> bool:
    """Calls that follow the owner's own name, or a rare member of it, as in `frame.style.format().render()`.

    An entry that lists that name as a `receiver` means the owner itself, and not what its methods give.
    """
    owner, is_chained = entry.of, False
    while isinstance(receiver, ast.Call) and isinstance(receiver.func, ast.Attribute):
        word, receiver, is_chained = receiver.func.attr, receiver.func.value, True
        if "_" in word.strip("_") and _is_member(model, owner, word):
            return not model.library_words.is_widespread(dotted.top(owner), word)
    name = dotted.last(owner).lower()
    stem = receiver.attr if is_chained and isinstance(receiver, ast.Attribute) else ""
    return stem not in entry.receiver and len(stem) >= _SHORTEST_STEM and stem in (name, name[:-1], name[:-2])


def _is_member(model: Model, owner: str, word: str) -> bool:
    """Today or earlier, and only if it gives the owner back."""
    if entries := [rule.entry for rule in model.rulebook.members.get(word, ()) if rule.entry.of == owner]:
        word = dotted.last(entries[0].new.partition("(")[0])
    lineage = (each.definition for each in model.classes.lineage(External(owner)) if each.definition)
    methods = (method.syntax for each in lineage for method in each.node.bindings(word))
    results = {ast.unparse(result) for method in methods if (result := getattr(method, "returns", None))}
    return bool(results) and results <= {dotted.last(owner), "Self"}

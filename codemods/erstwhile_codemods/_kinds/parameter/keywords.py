"""The edit of one keyword in a call that is known to get it."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from erstwhile._manifest import Entry

from ..._findings import Code
from ..._rewrite.argument_edits import in_quotes_of, without_item
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import FUNCTIONS, parameters
from ..._semantics.classes import enclosing_class
from ..._semantics.model import Model
from ..._semantics.program import Node, Site
from ..._uses import Cleared, Obstacle, Outcome, Proposal, Splice, Use
from ..shared.callees import Reach
from ..shared.conditions import form_of, is_literal
from ..shared.new_paths import template_of
from ..shared.overriding import beside_overrides
from ..shared.scan import Scan, respelt, respelt_string, word_use
from ..shared.stand_ins import CALLS

PRESET = "preset"
_READS_SIGNATURE = re.compile(rb"(?:signature|getfullargspec)\([\w.]*init")


def call_given(site: Site) -> Node | None:
    """The call that gets this keyword: written out, or in `**{…}` or `**dict(…)`."""
    holder = site.up()
    if isinstance(site.syntax, ast.keyword) and not isinstance(holder.syntax, ast.Call):
        return None
    is_mapping = (
        site.syntax in getattr(holder.syntax, "keys", ()) or last_word(getattr(holder.syntax, "func", None)) == "dict"
    )
    if is_mapping and isinstance(holder.parent, ast.keyword) and holder.parent.arg is None:
        return holder.up().up() if isinstance(holder.trail[-3], ast.Call) else None
    return holder if isinstance(site.syntax, ast.keyword) else None


def keyword_outcome(scan: Scan, site: Site, call: Node, route: Route, reach: Reach) -> Outcome:
    """An override follows a rename, but may go on taking a keyword that was removed."""
    found = _with_value(scan, site, call, route, reach)
    if isinstance(found, Cleared) or not route.is_removal:
        return found

    def takes(method: ast.AST) -> bool:
        return any(each.arg == site.word for each in parameters(vars(method)["args"]))

    method, owner = call.down(vars(call.syntax)["func"]), scan.model.libraries.owner_of(route.first.of)
    return beside_overrides(scan.model, method, owner, found, takes) or Cleared("an override takes it")


def _with_value(scan: Scan, site: Site, call: Node, route: Route, reach: Reach) -> Outcome:
    """Adds what the entry says of the keyword's value."""
    entry, form = route.last.entry, form_of(scan.model, route.first.of, call)
    if form and site.word in template_of(form.entry).parameter_names:
        return Cleared("another entry speaks for this form of call")
    use = _keyword_use(scan.model, site, call, route, reach)
    if twin := _merged_with(scan, site, call, entry):
        reason = f"the call gives both `{site.word}` and `{twin}`, which become one keyword"
        return replace(use, edits=(), obstacle=Obstacle(Code.CLASH, reason))
    if not (entry.values or entry.drop) or reach.obstacle or (use.obstacle and not route.is_removal):
        return use
    value = site.syntax.value if isinstance(site.syntax, ast.keyword) and site.parent is call.syntax else None
    if entry.values:
        value = _value_of(site)
        new = next((new for old, new in entry.values if is_literal(value, old)), None)
        if not value or new is None:
            changes = ", ".join(f"{old} becomes {new}" for old, new in entry.values)
            return replace(use, edits=(), obstacle=Obstacle(Code.NO_REWRITE, f"its value changes too: {changes}"))
        text = in_quotes_of(site, new)
        return replace(use, edits=(*use.edits, Splice(use.unit, *site.program.span(value), (text,))))
    if not value or (isinstance(entry.drop, tuple) and not any(is_literal(value, it) for it in entry.drop)):
        return use
    given = [*vars(call.syntax)["args"], *vars(call.syntax)["keywords"]]
    edits = without_item(site, given, follows_dropped=_follows_dropped(scan, site, entry))
    if isinstance(edits, Obstacle):
        return replace(use, obstacle=edits)
    has_effects = any(isinstance(each, ast.Call | ast.NamedExpr | ast.Await | ast.Yield) for each in ast.walk(value))
    caveat = Obstacle(Code.BEHAVES_DIFFERENTLY, "the argument would no longer be evaluated") if has_effects else None
    return replace(use, edits=edits, obstacle=caveat)


def _value_of(key: Site) -> ast.expr | None:
    """Of a keyword or a key, also in a mapping that is spread into the call."""
    if isinstance(key.parent, ast.Dict) and key.syntax in key.parent.keys:
        return key.parent.values[key.parent.keys.index(key.syntax)]
    return key.syntax.value if isinstance(key.syntax, ast.keyword) else None


def _merged_with(scan: Scan, site: Site, call: Node, entry: Entry) -> str:
    others = {each.arg for each in vars(call.syntax)["keywords"]} - {site.word}
    entries = (rule.entry for word in sorted(others - {None}) for rule in scan.model.rulebook.keywords.get(word, ()))
    return next((each.old for each in entries if entry.new and (each.of, each.new) == (entry.of, entry.new)), "")


def _follows_dropped(scan: Scan, site: Site, entry: Entry) -> bool:
    keywords = getattr(site.parent, "keywords", [])
    earlier = keywords[: keywords.index(site.syntax)][-1:]
    rules = (rule for each in earlier for rule in scan.model.rulebook.keywords.get(each.arg, ()))
    return any(rule.entry.drop and rule.entry.of == entry.of for rule in rules)


def _keyword_use(model: Model, site: Site, call: Node, route: Route, reach: Reach) -> Use:
    outcome: Proposal | Obstacle = (respelt(site, route.new),)
    if site.string:
        outcome = respelt_string(site, route.new)
    if any(call_given(other) == call for other in site.program.sites(route.new, within=call.syntax)):
        outcome = Obstacle(Code.CLASH, f"the call gives both `{route.old}` and `{route.new}`")
    if _is_read_from_signature(model, site, call):
        outcome = Obstacle(Code.NO_REWRITE, f"the base class reads this constructor's own `{route.old}` as a setting")
    use = replace(word_use(site, route, reach.obstacle or outcome), witness=site.program.position(call.span[1]))
    ties = {CALLS, PRESET} if _is_preset(site, call) else {CALLS}
    spread = {f"spread at {site.program.path} {call.span}"} if call.syntax not in site.trail else set()
    receiver = replace(reach.receiver, ties=reach.receiver.ties | ties, anchors=reach.receiver.anchors | spread)
    return receiver.attached_to(use)


def _is_preset(site: Site, call: Node) -> bool:
    match site.parent:
        case ast.Dict(keys):
            return None in keys
        case ast.Call(_, arguments, keywords) if site.parent is not call.syntax:
            return bool(arguments) or any(not each.arg for each in keywords)
    outer = call.parent
    is_spent = isinstance(outer, ast.Call) and outer.func is call.syntax and all(each.arg for each in outer.keywords)
    return last_name(call.syntax) in ("partial", "partialmethod") and not is_spent


def _is_read_from_signature(model: Model, keyword: Site, call: Node) -> bool:
    """`super().__init__(old=old)`, where a base expects an attribute for each parameter, as an estimator does."""
    method = call.enclosing(*FUNCTIONS) if last_word(vars(call.syntax)["func"]) == "__init__" else None
    owner = method and enclosing_class(method)
    if not method or not owner or not any(isinstance(it.syntax, ast.arg) for it in method.bindings(keyword.word)):
        return False
    if model.classes.own_attributes(owner, keyword.word, stores=True):
        return False
    bases = (each.definition.node for each in model.classes.lineage(owner)[1:] if each.definition)
    return any(_READS_SIGNATURE.search(base.program.code, *base.span) for base in bases)

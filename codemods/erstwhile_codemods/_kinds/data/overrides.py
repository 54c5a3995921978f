"""Methods that users write for a library, and that it now calls with other arguments, or no longer."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from erstwhile._forms import listed_call
from erstwhile._manifest import Entry

from ..._findings import Code
from ..._prefilter.positions import Filter, may_be_method
from ..._rewrite.arguments import bind, called_signature
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics.classes import enclosing_class
from ..._semantics.meanings import Definition
from ..._semantics.program import Site
from ..._uses import Cleared, Obstacle, Outcome, Splice
from ..shared.evidence import on_evidence
from ..shared.finder import Finder
from ..shared.owners import Member
from ..shared.scan import Scan, use_at

_FITS = Cleared("it is no method that the library would fail to call")


class OverrideFinder(Finder):
    def word_of(self, entry: Entry) -> str | None:
        return entry.old if entry.is_override else None

    def places(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Filter:
        return may_be_method

    def outcomes(self, scan: Scan, site: Site, rules: Sequence[Rule]) -> Iterator[Outcome]:
        signature = called_signature(site.syntax)
        owner = enclosing_class(site) if signature else None
        for rule in rules:
            entry = rule.entry
            call, member = listed_call(entry.called_as or ""), Member(scan.model, entry.of, site.word)
            if not (signature and owner):
                continue
            fits = _has_any(scan, owner, entry.successors) if entry.successors else bind(signature, call)
            if fits or not (found := member.defined_in(owner)):
                continue
            use = use_at(site, Route(site.word, site.word, (rule,)), Obstacle(Code.REMOVED, ""))
            if edit := not entry.successors and _widened(site, signature, call):
                use = replace(use, edits=(edit[0],), obstacle=Obstacle(Code.BEHAVES_DIFFERENTLY, edit[1]))
            use = replace(use, receiver=found.doubt)
            yield on_evidence(use, is_evident=False) if entry.needs_evidence else use
        yield _FITS


def _has_any(scan: Scan, owner: Definition, members: Sequence[str]) -> bool:
    """Itself, or by one of the project's classes above it."""
    return any(each.defines(member) for each in scan.model.classes.own_lineage(owner) for member in members)


def _widened(method: Site, signature: ast.arguments, call: ast.Call) -> tuple[Splice, str] | None:
    """The edit at the end of the parameters with which they take the call, and what it leaves to be looked at."""
    whole: ast.arguments = vars(method.syntax)["args"]
    if not whole.args or whole.posonlyargs or whole.vararg or whole.kwonlyargs or whole.kwarg:
        return None
    names, given = [each.arg for each in signature.args], [ast.unparse(each) for each in call.args]
    keywords = [each.arg for each in call.keywords if each.arg and each.arg not in names]
    last = whole.defaults[-1] if whole.defaults else whole.args[-1].annotation or whole.args[-1]
    nothing = ast.Constant(None)
    if len(names) == len(given) + 1 and not whole.defaults:
        text = "=None" if isinstance(last, ast.arg) else " = None"
        cause = f"the library no longer gives `{names[-1]}`, which is then None"
        wider = ast.arguments([], signature.args, None, [], [], None, [nothing])
    else:
        added = [*given[len(names) :], *keywords]
        # A parameter of that name would get the wrong argument, and a variable would be hidden.
        if not added or any(method.program.names(name, method.syntax) or name in names for name in added):
            return None
        text, cause = "".join(f", {name}=None" for name in added), f"the method does nothing with `{added[0]}`"
        parameters = [*signature.args, *map(ast.arg, added)]
        wider = ast.arguments([], parameters, None, [], [], None, [*signature.defaults, *[nothing] * len(added)])
    (start, end), code = method.program.span(last), method.program.code
    before = code[method.program.span(whole.args[-1])[0] : start]
    is_bracketed = before.count(b"(") > before.count(b")")
    return (Splice(method.program.key, end, end, (text,)), cause) if bind(wider, call) and not is_bracketed else None

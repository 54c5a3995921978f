"""Old paths in strings that spell one, as `mock.patch`, `import_module` and settings take them."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._rewrite.argument_edits import without_item
from ..._rules.rule import Rule
from ..._rules.rulebook import Route
from ..._semantics import dynamic_imports
from ..._semantics.dynamic_imports import IMPORTERS
from ..._semantics.meanings import NOTHING, External, Meanings, OwnModule
from ..._semantics.named_lookups import dotted_words
from ..._semantics.program import Site
from ..._uses import Cleared, Obstacle, Outcome, Proposal, Use
from ..shared.scan import Scan, respelt, respelt_string, use_at, without_edits
from .expressions import path_tie
from .old_paths import OldPath, old_path
from .writes import as_write

_ENDS_IN_COMMA = re.compile(r",\s*\)\Z")
_ENDS_ITEM = re.compile(rb"\s*,|(?:\s|#.*)*+\]\Z")
_IN_A_LIST = Obstacle(Code.BEHAVES_DIFFERENTLY, "It is right if the list is one of things to load.")


def path_in_string(scan: Scan, site: Site) -> tuple[Meanings, list[str]] | None:
    """For a word in a dotted string: what the words before it stand for, and the words from it on."""
    assert site.string is not None
    words, start = dotted_words(site.string), site.program.content_start(site.syntax)  # type: ignore[arg-type]
    at = [i for i, (word, offset) in enumerate(words) if word == site.word and start in (None, site.start - offset)]
    if not at:
        return None
    before, rest = [word for word, _ in words[: at[0]]], [word for word, _ in words[at[0] :]]
    resolver = scan.model.resolver
    if level := len(site.string) - len(site.string.lstrip(".")):
        call = site.up().up() if isinstance(site.parent, ast.keyword) else site.up()
        return resolver.follow(frozenset({resolver.module_in_call(call, "." * level)}), before), rest
    if not before:
        return NOTHING, rest
    root = (
        resolver.module_of(site.program) if before[0] == "__main__" else resolver.module(before[0], site.program.path)
    )
    written = root._replace(spelt=1) if isinstance(root, External) else root
    return scan.model.resolver.follow(frozenset({written}), before[1:]), rest


def in_dotted_string(scan: Scan, site: Site, rules: Sequence[Rule]) -> Outcome | None:
    if not (found := path_in_string(scan, site)):
        return None
    (owner, words), resolver = found, scan.model.resolver
    if owner:
        meanings = resolver.follow(owner, words)
    elif isinstance(resolver.module(site.word, site.program.path), OwnModule):
        return None
    else:
        meanings = frozenset({External(".".join(words), len(words))})
    old = old_path(scan.model, meanings)
    if not old or old.following != len(words) - 1:
        return Cleared("another word of the path has the rule") if old and owner else None
    if scan.model.lookups.is_imported(site):
        writes = scan.model.lookups.is_patched(site) and not old.following
        return string_use(site, old, _path_edits(site, old, words[1:], writes), writes=writes)
    if old.route.last.entry.drop and not old.following and (use := _dropped_from_list(scan, site, old.route)):
        return use
    # "cgi.txt" starts with an old top-level name, and is no module.
    if owner or may_name_a_module(scan, site, rules):
        return use_at(site, old.route, Obstacle(Code.DOTTED_STRING, "nothing here proves what the string is for"))
    return Cleared("nothing imports by this string")


def _dropped_from_list(scan: Scan, string: Site, route: Route) -> Use | None:
    """A plugin that is now built in. A tuple must keep a comma."""
    holder = string.up()
    if not isinstance(holder.syntax, ast.List | ast.Tuple) or string.string != route.old:
        return None
    if isinstance(holder.syntax, ast.Tuple) and not _ENDS_IN_COMMA.search(holder.text):
        return None
    if not _ENDS_ITEM.match(string.program.code, string.span[1], holder.span[1]):
        return None
    items: list[ast.AST] = [*holder.syntax.elts]
    before = [str(getattr(each, "value", "")) for each in items[: items.index(string.syntax)][-1:]]
    rules = filter(None, map(scan.model.rulebook.by_path.get, before))
    edits = without_item(string, items, follows_dropped=any(rule.entry.drop for rule in rules))
    use = use_at(string, route, edits)
    return replace(use, obstacle=use.obstacle or _IN_A_LIST)


def may_name_a_module(scan: Scan, site: Site, rules: Sequence[Rule]) -> bool:
    """For a top-level module: the string is a key of `sys.modules`, or may get to `import_module` or its like."""
    if not (rule := next((rule for rule in rules if rule.entry.old == site.word), None)):
        return False
    if _is_key_of_loaded_modules(site):
        return True
    if rule.entry.ambiguous or site.string != site.word:
        holder = site.enclosing(ast.stmt, ast.comprehension)
        for importer in (found for word in IMPORTERS if scan.holds(word) for found in site.program.sites(word)):
            match importer.parent:
                case ast.Call(args=[ast.Name(name), *_]):
                    bindings = scan.model.resolver.lookup(importer, name).bindings
                    if holder and any(holder.syntax in binding.trail for _, binding in bindings):
                        return True
        return False
    return scan.model.escapes.imports_by_name and not scan.model.strings.is_spent(site)


def _is_key_of_loaded_modules(site: Site) -> bool:
    """`"old" in sys.modules`, `patch.dict(sys.modules, {"old": …})` and their like."""
    holder = site.up().up() if isinstance(site.parent, ast.Dict) else site.up()
    return isinstance(holder.syntax, ast.Call | ast.Compare) and "sys.modules" in holder.text


def _path_edits(site: Site, old: OldPath, following: list[str], writes: bool) -> Proposal | Obstacle:
    route = old.route
    if (site.string or "").startswith(".") and dotted.parent(route.new) != dotted.parent(route.old):
        return Obstacle(Code.NO_REWRITE, "the module leaves the package that the string is relative to")
    if dotted.parent(route.new) == dotted.parent(route.old) and site.program.content_start(site.syntax) is not None:  # type: ignore[arg-type]
        return (respelt(site, dotted.last(route.new)),)
    if writes and dotted.top(route.new) == "builtins":
        return Obstacle(Code.NO_REWRITE, "the patch would replace a builtin for all code")
    if dynamic_imports.returns_top_level(site.parent) and dotted.top(route.new) != dotted.top(route.old):
        if isinstance(site.trail[-3], ast.Expr):
            return respelt_string(site, dotted.join(route.new, *following))
        return Obstacle(Code.NO_REWRITE, "`__import__` returns the top-level package, and that changes")
    path = dotted.join(route.new, *following)
    if ":" in (site.string or ""):
        inside = dotted.depth((site.string or "").partition(":")[2])
        module = dotted.prefixes(path)[inside] if inside <= len(following) else route.last.entry.new_module
        path = f"{module}:{dotted.below(path, module)}" if module else path
    return respelt_string(site, path)


def string_use(site: Site, old: OldPath, outcome: Proposal | Obstacle, *, writes: bool) -> Use:
    if old.route.is_template and not old.doubt:
        outcome = Obstacle(Code.NO_REWRITE, "its replacement is an expression, which a string cannot name")
    elif not old.route.is_plain and not old.doubt:
        return without_edits(site, old.route)
    use = replace(use_at(site, old.route, old.doubt or outcome), ties=frozenset({path_tie(site, old.route.old)}))
    return as_write(use) if writes else use

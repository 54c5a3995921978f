"""Old paths in strings: given to `getattr`, `mock.patch`, `import_module` and their like, or lying about as data."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from ... import _dotted as dotted
from ..._findings import Code
from ..._rewrite.spelling import spell
from ..._semantics import dynamic_imports
from ..._semantics.imports_text import imports_in
from ..._semantics.meanings import NOTHING, External, Meanings, OwnModule, bound, paths
from ..._semantics.named_lookups import NamedAttribute, dotted_words
from ..._semantics.program import Node, Site
from ..._uses import Obstacle, Proposal, Use
from ..shared import call, removal
from ..shared.scan import Scan, replaced, respelt, respelt_string, use_at
from .expressions import path_tie, root_name
from .local_names import is_in_dunder_all
from .old_paths import OldPath, old_path

_CHAIN_BEFORE = re.compile(rb"(?<![\w.])(?:\w+\.)*\Z")


def uses(scan: Scan, site: Site) -> Iterator[Use]:
    lookups, resolver = scan.model.lookups, scan.model.resolver
    is_word = site.string == site.word or isinstance(site.syntax, ast.keyword)
    if is_word and (attribute := lookups.attribute(site)):
        old = old_path(scan.model, resolver.follow(bound(_target(scan, attribute.receiver)), [site.word]))
        if old and not _is_fallback(scan, site, old):
            yield _use(site, old, _attribute_edits(scan, site, attribute, old), writes=attribute.writes)
    elif isinstance(site.syntax, ast.JoinedStr) or isinstance(site.parent, ast.JoinedStr | ast.BinOp):
        yield from _assembled_target(scan, site)
    elif site.string is None:
        return
    elif lookups.is_evaluated(site):
        chain = _CHAIN_BEFORE.search(site.program.code, site.span[0], site.start)
        first, *rest = [*(chain[0].decode() if chain else "").split(".")[:-1], site.word]
        meanings = resolver.follow(resolver.named(site, first) | {External(first, 1)}, rest)
        for imported in imports_in(site.string.encode(errors="replace")):
            if site.word in (imported.name, dotted.last(imported.module)):
                found = paths(scan.model.meanings_of_import(imported, site.program.path))
                meanings |= {External(path, dotted.depth(path)) for path in found}
        yield from _as_data(scan, site, meanings, "the string is run as code")
    elif site.string != site.word or lookups.is_imported(site) or _may_name_a_module(scan, site):
        yield from _dotted_string(scan, site)
    elif not is_in_dunder_all(site):
        for receiver in lookups.computed_lookups(site, scan.sketch.may_be_a_library):
            meanings = resolver.follow(bound(resolver.meanings(receiver)), [site.word])
            yield from _as_data(scan, site, meanings, "this file looks up that module's names by a computed string")
    else:
        yield from _as_data(scan, site, resolver.named(site, site.word), "`__all__` offers it from a star import")


def _target(scan: Scan, receiver: Node) -> Meanings:
    """`patch.multiple` also takes a dotted path."""
    resolver, syntax = scan.model.resolver, receiver.syntax
    if isinstance(syntax, ast.Constant) and (words := [word for word, _ in dotted_words(str(syntax.value))]):
        return resolver.follow(frozenset({resolver.module(words[0], receiver.program.path)}), words[1:])
    return resolver.meanings(receiver)


def path_in_string(scan: Scan, site: Site) -> tuple[Meanings, list[str]] | None:
    """For a word in a dotted string: what the words before it stand for, and the words from it on."""
    assert site.string is not None
    words, start = dotted_words(site.string), site.program.content_start(site.syntax)  # type: ignore[arg-type]
    at = [i for i, (word, offset) in enumerate(words) if word == site.word and start in (None, site.start - offset)]
    if not at:
        return None
    before, rest = [word for word, _ in words[: at[0]]], [word for word, _ in words[at[0] :]]
    if site.string.startswith("."):
        before = [*dynamic_imports.anchor_package(site.parent).split("."), *before]
    if not all(before):
        return None
    if not before:
        return NOTHING, rest
    root = scan.model.resolver.module(before[0], site.program.path)
    if before[0] == "__main__":
        root = scan.model.resolver.module_of(site.program)
    written = replace(root, spelt=1) if isinstance(root, External) else root
    return scan.model.resolver.follow(frozenset({written}), before[1:]), rest


def _dotted_string(scan: Scan, site: Site) -> Iterator[Use]:
    if not (found := path_in_string(scan, site)):
        return
    (owner, words), resolver = found, scan.model.resolver
    if owner:
        meanings = resolver.follow(owner, words)
    elif isinstance(resolver.module(site.word, site.program.path), OwnModule):
        return
    else:
        meanings = frozenset({External(".".join(words), len(words))})
    old = old_path(scan.model, meanings)
    if not old or old.following != len(words) - 1 or _is_fallback(scan, site, old):
        return
    if scan.model.lookups.is_imported(site):
        writes = scan.model.lookups.is_patched(site) and not old.following
        yield _use(site, old, _path_edits(site, old, words[1:], writes), writes=writes)
    elif owner or _may_name_a_module(scan, site):  # "cgi.txt" starts with an old top-level name, and is no module
        yield use_at(site, old.route, Obstacle(Code.DOTTED_STRING, "nothing here proves what the string is for"))


def _assembled_target(scan: Scan, site: Site) -> Iterator[Use]:
    """`patch(f"{MODULE}.library.old")`, read as far as constants tell."""
    whole: Node = site
    while isinstance(whole.parent, ast.JoinedStr | ast.BinOp):
        whole = whole.up()
    words = _folded(scan, whole).split(".") if scan.model.lookups.is_patched(whole) else []
    if "?" in words:
        words = words[len(words) - words[::-1].index("?") :]
    if words[1:] and words[-1] == site.word:
        resolver = scan.model.resolver
        meanings = resolver.follow(frozenset({resolver.module(words[0], site.program.path)}), words[1:])
        yield from _as_data(scan, site, meanings, "the target of the patch is put together from pieces")


def _folded(scan: Scan, piece: Node) -> str:
    match piece.syntax:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(values):
            return "".join(_folded(scan, piece.down(value)) for value in values)
        case ast.FormattedValue(value):
            return _folded(scan, piece.down(value))
        case ast.BinOp(left, ast.Add(), right):
            return _folded(scan, piece.down(left)) + _folded(scan, piece.down(right))
        case ast.Attribute(module, "__name__"):
            return min(paths(scan.model.resolver.meanings(piece.down(module))), default="?")
        case ast.Name(name):
            given = [binding.value for _, binding in scan.model.resolver.lookup(piece, name).bindings]
            return next((str(each.value) for each in given if isinstance(each, ast.Constant)), "?")
    return "?"


def _may_name_a_module(scan: Scan, site: Site) -> bool:
    """It is a key of `sys.modules`, or goes into a variable that `import_module` or its like is given."""
    holder = site.enclosing(ast.stmt, ast.comprehension)
    for word in dynamic_imports.IMPORTERS if site.word in scan.model.rulebook.by_path else ():
        for importer in site.program.sites(word):
            match importer.parent:
                case ast.Call(args=[ast.Name(name), *_]):
                    bindings = scan.model.resolver.lookup(importer, name).bindings
                    if holder and any(holder.syntax in binding.trail for _, binding in bindings):
                        return True
    return _is_key_of_loaded_modules(site)


def _is_key_of_loaded_modules(site: Site) -> bool:
    """`"old" in sys.modules`, `patch.dict(sys.modules, {"old": …})` and their like."""
    holder = site.up().up() if isinstance(site.parent, ast.Dict) else site.up()
    return isinstance(holder.syntax, ast.Call | ast.Compare) and "sys.modules" in holder.text


def _path_edits(site: Site, old: OldPath, following: list[str], writes: bool) -> Proposal | Obstacle:
    route = old.route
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


def _attribute_edits(scan: Scan, site: Site, attribute: NamedAttribute, old: OldPath) -> Proposal | Obstacle:
    new = old.route.new
    word = (
        (respelt(site, dotted.last(new)),)
        if isinstance(site.syntax, ast.keyword)
        else respelt_string(site, dotted.last(new))
    )
    if isinstance(word, Obstacle) or not old.route.is_plain:
        return word
    if dotted.parent(new) == old.base and not scan.model.libraries.is_module(new):
        return word
    if (
        dotted.top(new) == "builtins"
        or not dotted.of_node(attribute.receiver.syntax)
        or isinstance(site.syntax, ast.keyword)
    ):
        return Obstacle(Code.NO_REWRITE, f"the name is no longer an attribute of this module, but `{new}`")
    spelling = spell(scan, attribute.call, new, root_name(attribute.receiver.syntax))
    if isinstance(spelling, Obstacle):
        return spelling
    if "." not in spelling.text:
        return Obstacle(Code.NO_REWRITE, f"the module of `{new}` has no name here")
    return (*word, replaced(attribute.receiver, dotted.parent(spelling.text)), *spelling.imports)


def _use(site: Site, old: OldPath, outcome: Proposal | Obstacle, *, writes: bool) -> Use:
    if old.route.last.entry.kind == "call" and not old.doubt:
        outcome = Obstacle(Code.NO_REWRITE, "its replacement is an expression, which a string cannot name")
    elif not old.route.is_plain and not old.doubt:
        return removal.use(site, old.route)
    tie = frozenset({path_tie(site, old.route.old)})
    return replace(use_at(site, old.route, old.doubt or outcome), ties=tie, anchors=tie if writes else frozenset())


def _as_data(scan: Scan, site: Site, meanings: Meanings, reason: str) -> Iterator[Use]:
    old = old_path(scan.model, frozenset(m for m in meanings if isinstance(m, External)))
    if old and not _is_fallback(scan, site, old):
        yield use_at(site, old.route, Obstacle(Code.PASSED_AS_DATA, reason))


def _is_fallback(scan: Scan, site: Node, old: OldPath) -> bool:
    return any(scan.is_path_fallback(site, path) for path in call.new_paths(old.route))

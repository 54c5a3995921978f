"""The definition of a name in the library itself, for `erstwhile rename`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ... import _dotted as dotted
from ..._findings import Code
from ..._kinds.path.local_names import is_librarys_old_name
from ..._kinds.shared.scan import Scan, respelt, use_at
from ..._rules.rulebook import Route
from ..._semantics.annotations import last_word
from ..._semantics.bindings import Binding
from ..._semantics.imports import is_in_dunder_all
from ..._semantics.meanings import External, paths
from ..._semantics.program import Site
from ..._uses import Obstacle, Proposal, Use

# These are given the name that they are assigned to. Pickles and type checkers need the two to agree.
_TOLD_THEIR_NAME = frozenset(
    "Enum Flag IntEnum IntFlag NamedTuple NewType ParamSpec StrEnum TypeAliasType TypeVar TypeVarTuple "  # noqa: SIM905
    "TypedDict make_dataclass namedtuple type".split()
)


def uses(scan: Scan, site: Site) -> Iterator[Use]:
    """A module's definitions of the word, with the references to them in the same file, are one use."""
    module = scan.model.resolver.module_of(site.program)
    if not isinstance(module, External):
        return
    if not is_librarys_old_name(scan, site, site.word) or (site.string or "").startswith("."):
        yield from _lazy_uses(scan, site, module.path)
        return
    route = scan.model.libraries.route(f"{module.path}.{site.word}")
    assert route
    bindings = site.program.bindings(site.program.root).get(site.word, [])
    own = [binding for binding in bindings if _defines(scan, site, binding)]
    if own and own[0].syntax is site.syntax and _binds(site):
        yield use_at(site, route, _renamed(scan, site, route, own, bindings))
    elif not bindings and (is_in_dunder_all(site) or _is_bare_submodule(scan, site, route)):
        moves = Obstacle(Code.NO_REWRITE, "the module leaves this package")
        yield use_at(site, route, (respelt(site, dotted.last(route.new)),) if _stays(route) else moves)
    elif site.string == site.word and not _follows_the_name(site) and not scan.model.lookups.attribute(site):
        yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "this module may look its own name up by the string"))


def _lazy_uses(scan: Scan, site: Site, module: str) -> Iterator[Use]:
    """Strings by which the library loads its own parts: a relative module, or a name that `__getattr__` serves."""
    program, string = site.program, site.string or ""
    if string.startswith(".") and not scan.model.resolver.module_in_call(site.up(), string):
        packages = dotted.prefixes(module if program.path.stem == "__init__" else dotted.parent(module))
        level = len(string) - len(string.lstrip("."))
        path = dotted.join(*packages[level - 1 : level], string[level:])
        if (route := scan.model.libraries.route(path)) and dotted.last(route.old) == site.word:
            yield use_at(
                site, route, Obstacle(Code.DOTTED_STRING, "the string may be imported, relative to this package")
            )
    elif string == site.word and "__getattr__" in program.bindings(program.root):
        route = scan.model.libraries.route(scan.model.rulebook.paths[site.word][0].entry.old)
        if route and not scan.model.lookups.attribute(site):
            yield use_at(site, route, Obstacle(Code.PASSED_AS_DATA, "this module's `__getattr__` may serve it"))


def _defines(scan: Scan, site: Site, binding: Binding) -> bool:
    """An import defines the name unless it takes it, as it is, from a path that changes too."""
    if not isinstance(alias := binding.syntax, ast.alias):
        return not isinstance(getattr(binding.syntax, "ctx", None), ast.Del) or _is_only_deleted(site)
    if dotted.last(alias.name) != site.word:
        return alias.asname is not None
    sources = paths(scan.model.resolver.of_binding(site.program, binding, site.word))
    return not any(map(scan.model.libraries.route, sources))


def _is_only_deleted(site: Site) -> bool:
    """`del submodule`, which an import of it bound without a word."""
    bindings = site.program.bindings(site.program.root)[site.word]
    return all(isinstance(getattr(binding.syntax, "ctx", None), ast.Del) for binding in bindings)


def _binds(site: Site) -> bool:
    """In an import's clause, only the last word binds."""
    return not isinstance(site.syntax, ast.alias) or site.end == site.span[1]


def _stays(route: Route) -> bool:
    return dotted.parent(route.new) == dotted.parent(route.old)


def _renamed(scan: Scan, site: Site, route: Route, own: list[Binding], bindings: list[Binding]) -> Proposal | Obstacle:
    program, new = site.program, dotted.last(route.new)
    if not _stays(route):
        return Obstacle(Code.CLASH, f"`{site.word}` is bound here, and the module leaves this package")
    places = [other for other in scan.source.sites(site.word) if _is_same_name(scan, other, bindings)]
    if new in program.bindings(program.root) or not scan.speller.claim(program, program.root, new, route.new, places):
        return Obstacle(Code.CLASH, f"`{new}` means something else in this module, or where `{site.word}` is used")
    if any(isinstance(binding.syntax, ast.alias) and binding not in own for binding in bindings):
        return Obstacle(Code.NO_REWRITE, f"`{site.word}` is both defined and imported here")
    return tuple(
        respelt(place, f"{site.word} as {new}" if getattr(place.syntax, "asname", "") is None else new)
        for place in places
    )


def _is_same_name(scan: Scan, site: Site, bindings: list[Binding]) -> bool:
    if any(binding.syntax is site.syntax for binding in bindings):
        return _binds(site)
    if isinstance(site.syntax, ast.Name) and not isinstance(site.syntax.ctx, ast.Store):
        return any(binding in bindings for _, binding in scan.model.resolver.lookup(site, site.word).bindings)
    return isinstance(site.syntax, ast.Global) or _follows_the_name(site)


def _follows_the_name(site: Site) -> bool:
    """A string in `__all__`, or the one in `Point = namedtuple("Point", …)`."""
    if site.string != site.word or is_in_dunder_all(site):
        return is_in_dunder_all(site)
    match site.trail[-3:-1]:
        case ast.Assign([ast.Name(site.word)]), ast.Call(maker, [first, *_]):
            return first is site.syntax and last_word(maker) in _TOLD_THEIR_NAME
    return False


def _is_bare_submodule(scan: Scan, site: Site, route: Route) -> bool:
    """Importing from a submodule also binds its name in the package's `__init__.py`."""
    is_name = isinstance(site.syntax, ast.Name) and route.is_module
    return is_name and not scan.model.resolver.lookup(site, site.word).bindings

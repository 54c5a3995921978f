"""The definition of a name in the library itself, for `erstwhile rename`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .. import _dotted as dotted
from .._findings import Code
from .._resolve.bindings import Binding
from .._resolve.meanings import External
from .._resolve.program import Site
from .._uses import Obstacle, Use
from .local_names import is_in_dunder_all, is_librarys_old_name
from .scan import Scan, respelt, use_at
from .spelling import claim


def uses(scan: Scan, site: Site) -> Iterator[Use]:
    """One use for the module's definitions of the word, with the references to them in the same file."""
    program, resolver = site.program, scan.project.resolver
    bindings = program.bindings(program.root).get(site.word, [])
    own = [binding for binding in bindings if not isinstance(binding.node, ast.alias)]
    if not own or own[0].node is not site.node or not is_librarys_old_name(scan, site, site.word):
        return
    module = resolver.module_of(program)
    assert isinstance(module, External)
    route = scan.project.libraries.route(f"{module.path}.{site.word}")
    assert route
    if dotted.parent(route.new) != module.path:
        yield use_at(site, route, Obstacle(Code.NO_REWRITE, "the definition would have to move to another module"))
        return
    new = dotted.last(route.new)
    places = [other for other in scan.source.sites(site.word) if _is_same_name(scan, other, bindings)]
    if new in program.bindings(program.root) or not claim(scan, program, program.root, new, route.new, places):
        yield use_at(site, route, Obstacle(Code.CLASH, f"`{new}` means something else in this module"))
    elif len(own) < len(bindings):
        yield use_at(site, route, Obstacle(Code.NO_REWRITE, f"`{site.word}` is both defined and imported here"))
    else:
        yield use_at(site, route, tuple(respelt(place, new) for place in places))


def _is_same_name(scan: Scan, site: Site, bindings: list[Binding]) -> bool:
    if any(binding.node is site.node for binding in bindings) or isinstance(site.node, ast.Global):
        return True
    if isinstance(site.node, ast.Name):
        if isinstance(site.node.ctx, ast.Store):
            return False
        return any(binding in bindings for _, binding in scan.project.resolver.lookup(site, site.word).bindings)
    return is_in_dunder_all(site)

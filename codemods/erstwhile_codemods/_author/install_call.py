"""Finds the line that gives a library its shims."""

from __future__ import annotations

import ast

from .._semantics.annotations import last_name
from .api import Api
from .library import Package
from .objects import ApiObject
from .syntax import dotted, statements_of


def install_call(api: Api, package: Package) -> ApiObject | None:
    """The `install` that the package calls for itself as it is imported: Erstwhile's own, or a vendored copy's."""
    module = api.module(package.name)
    if not module or not module.node:
        return None
    guards = (each for each in statements_of(module.node) if isinstance(each, ast.If))
    for_typing = {each for guard in guards if last_name(guard.test) == "TYPE_CHECKING" for each in guard.body}
    for statement in statements_of(module.node):
        match statement:
            case ast.Expr(ast.Call(callee, [given], []) | ast.Call(callee, [], [ast.keyword("package", given)])):
                is_own = dotted(given) in ("__name__", "__package__") or getattr(given, "value", "") == package.name
                found = _callee(api, module, callee)
                if is_own and found and _is_install(api, found) and statement not in for_typing:
                    return found
    return None


def _callee(api: Api, module: ApiObject, callee: ast.expr) -> ApiObject | None:
    first, *rest = dotted(callee).split(".")
    found = module.deleted.get(first)  # tidy authors follow the call with `del erstwhile`
    return api.descend(api.imported(found) if found else api.member(module, first), rest)


def _is_install(api: Api, found: ApiObject) -> bool:
    if {"erstwhile.install", "erstwhile_shims.install"} & {found.target, found.path}:
        return True
    return found.name == "install" and all(api.module(f"{found.module}.{name}") for name in ("_manifest", "_install"))

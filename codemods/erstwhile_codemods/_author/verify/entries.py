"""Checks a manifest's entries against the library's source and version."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from pathlib import Path

from erstwhile._chains import Chains
from erstwhile._manifest import Entry, Manifest
from erstwhile._template import RECEIVER, Template

from ..._dotted import is_within, top
from ..._project.distributions import canonical
from ..api import Api
from ..expiring import has_come
from ..library import Library
from ..objects import Kind
from ..presence import Presence, presence_of, presence_of_parameter
from ..syntax import dotted
from .faults import Fault, fault_at


def check_names(api: Api, manifest: Manifest) -> Iterator[Fault]:
    """Every `of`, and every new name at the end of its chain, exists. So does a name that stays."""
    chains = Chains(manifest.entries)
    retired = {
        entry.subject for entry in manifest.entries if entry.kind in ("call", "removal") and not entry.removes_form
    }
    for entry in (each for each in manifest.entries if not each.is_data):
        newest = chains.newest(entry)
        if entry.of and not (owner := presence_of(api, entry.of)).present:
            if not any(is_within(entry.of, path) for path in retired):
                today = _today(manifest, chains, entry.of)
                hint = f"; `of` is always today's name, {today}" if today != entry.of else ""
                yield _missing(manifest, entry, f"its `of`, {entry.of},", owner, hint)
        elif entry.kind == "call" or newest.replacement not in retired:
            for what, presence in _needs(api, newest):
                if not presence.present:
                    yield _missing(manifest, entry, what, presence)


def check_ownership(library: Library, manifest: Manifest) -> Iterator[Fault]:
    """What discovery would refuse, so that users would never get the migration."""
    if library.distribution and canonical(manifest.package) != canonical(library.distribution):
        message = f'`package` is "{manifest.package}", but the distribution is called "{library.distribution}"'
        yield Fault(Path(manifest.path), 1, message)
    for entry in manifest.entries:
        if not library.package_of(entry.of or entry.old):
            message = f"{top(entry.of or entry.old)} is not one of this library's packages, so discovery skips it"
            yield fault_at(manifest, entry, message)


def check_manual(api: Api, manifest: Manifest) -> Iterator[Fault]:
    """An old name that the library keeps by hand is still there."""
    for entry in manifest.entries:
        if entry.is_manual and entry.kind != "value" and _presence_of_old(api, entry).absent:
            yield fault_at(manifest, entry, 'its `alias` is "manual", but the source no longer has it')


def check_removals(api: Api, manifest: Manifest, version: str) -> Iterator[Fault]:
    """No alias outlives its `removed`, whether the manifest makes it or the source does."""
    for entry in manifest.entries:
        if not entry.removed or entry.reused or entry.removes_form:
            continue
        if not version or canonical(entry.package) != canonical(manifest.package):
            yield fault_at(manifest, entry, f"`removed` is not checked: {entry.package}'s version is not known", False)
        elif has_come(entry.removed, version):
            overdue = f"it is removed in {entry.removed} and this is {version}"
            if entry.alias and entry.kind != "removal":
                yield fault_at(manifest, entry, f"{overdue}, but it still has an alias; add `alias = false`")
            if _is_still_defined(api, entry):
                yield fault_at(manifest, entry, f"{overdue}, but the source still defines it")


def _is_still_defined(api: Api, entry: Entry) -> bool:
    if entry.kind in ("call", "value") or (entry.kind == "module" and is_within(entry.new, entry.old)):
        return False
    return _presence_of_old(api, entry).present


def _presence_of_old(api: Api, entry: Entry) -> Presence:
    if entry.kind == "parameter" or entry.keyword:
        taker = api.find(entry.of)
        return presence_of_parameter(api, taker, entry.old) if taker else Presence(False, "its `of` was not found")
    return presence_of(api, entry.subject)


def _needs(api: Api, entry: Entry) -> Iterator[tuple[str, Presence]]:
    owner = api.find(entry.of) if entry.of else None
    if entry.kind in ("parameter", "value") and owner:
        name = entry.parameter or entry.new
        if entry.kind == "parameter" or entry.position is None:
            yield f"the keyword {name} of {entry.of}", presence_of_parameter(api, owner, name)
        else:
            yield f"the parameter {name} of {entry.of}", presence_of_parameter(api, owner, name, by_keyword=False)
    elif entry.kind == "module":
        found = api.module(entry.new) or api.find(entry.new)
        yield f"the new module {entry.new}", Presence(bool(found and found.kind in (Kind.MODULE, Kind.IMPORT)))
    elif entry.kind in ("name", "member"):
        yield f"the new name {entry.replacement}", presence_of(api, entry.replacement)
    elif entry.removes_form:
        yield f"{entry.subject}, which `parameters` says loses only one form of call,", presence_of(api, entry.subject)
    elif entry.kind == "call":
        yield from ((f"{path}, which `new` uses,", presence_of(api, path)) for path in _paths_in(entry))


def _paths_in(entry: Entry) -> list[str]:
    template = Template.of(entry)
    nodes = [node for part in filter(None, (template.target, template.expression)) for node in ast.walk(part)]
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    paths = []
    for first, *rest in (dotted(node).split(".") for node in nodes if node not in inner and dotted(node)):
        if first == RECEIVER and entry.of:
            paths += [f"{entry.of}.{name}" for name in rest[:1]]
        elif first not in template.parameter_names and not hasattr(builtins, first):
            paths.append(".".join([first, *rest]))
    return list(dict.fromkeys(paths))


def _today(manifest: Manifest, chains: Chains, path: str) -> str:
    for entry in manifest.entries:
        if entry.kind in ("name", "member") and is_within(path, entry.subject):
            return chains.newest(entry).replacement + path.removeprefix(entry.subject)
    return chains.module_today(path)


def _missing(manifest: Manifest, entry: Entry, what: str, presence: Presence, hint: str = "") -> Fault:
    if presence.unknown_because and not hint:
        return fault_at(manifest, entry, f"{what} is not checked: {presence.unknown_because}", proved=False)
    return fault_at(manifest, entry, f"{what} does not exist{hint}")

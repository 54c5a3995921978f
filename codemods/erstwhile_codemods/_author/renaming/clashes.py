"""What already holds the new name. The engine finds the clashes in the scopes that it edits; these lie elsewhere."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._job import Job
from ..._semantics.meanings import Definition, External
from ..._semantics.model import Model
from ..._text import shown_path
from ..api import Api
from ..objects import ApiObject
from ..presence import constructor_of, presence_in, signature_of
from .subject import Subject


def clashes(api: Api, job: Job, subject: Subject, earlier: Sequence[Entry]) -> Iterator[str]:
    yield from _retired(api, subject, earlier)
    found, new = subject.found, subject.new
    match subject.kinds[0]:
        case "module":
            if api.find(new):
                yield f"`{new}` exists already"
        case "name":
            for module in _holders(api, subject):
                yield from _in_module(api, module, subject)
        case "member" if presence_in(api, found, new).present:
            yield f"`{subject.of}.{new}` exists already"
        case "member":
            yield from _in_relatives(Model(job), subject)
        case _:
            if any(each.name == new for each in signature_of(api, constructor_of(api, found) or found)):
                yield f"`{subject.of}` has a parameter `{new}` already"


def _holders(api: Api, subject: Subject) -> list[ApiObject]:
    """The library's modules that have a renamed name: where it is defined, and wherever it is imported."""
    modules = filter(None, map(api.module, api.module_names()))
    return [module for module in modules if api.member(module, dotted.last(subject.old)) is subject.found]


def _retired(api: Api, subject: Subject, earlier: Sequence[Entry]) -> Iterator[str]:
    new = dotted.join(subject.of, subject.new)
    for entry in earlier:
        is_same_sort = (entry.kind == "parameter" or entry.keyword) in (kind == "parameter" for kind in subject.kinds)
        if entry.reused or entry.kind == "value" or not is_same_sort:
            continue
        old = dotted.join(entry.of, entry.old)
        if old == new or (dotted.last(old) == dotted.last(new) and _shares_scope(api, subject, dotted.parent(old))):
            what = f"`{entry.subject}` has been an old name since {entry.since}"
            if entry.kind != "call" and dotted.last(entry.new) == dotted.last(subject.old):
                yield f"{what}, for this very one: renaming it back would make a cycle"
            else:
                yield f"{what}, and old code still means that by it"


def _shares_scope(api: Api, subject: Subject, path: str) -> bool:
    if subject.of:
        return api.find(path) is subject.found
    return subject.kinds == ("name",) and api.module(path) in _holders(api, subject)


def _in_module(api: Api, module: ApiObject, subject: Subject) -> Iterator[str]:
    """A module that only imports the name for its own use can keep calling it by the old one."""
    old, new = dotted.last(subject.old), dotted.last(subject.new)
    is_starred = old not in module.members
    if not (
        is_starred or api.is_package(module.path) or module.path in (subject.found.module, dotted.parent(subject.old))
    ):
        return
    if api.member(module, new):
        yield f"`{module.path}.{new}` exists already"
    elif is_starred and module.node:
        if any(isinstance(node, ast.Name) and node.id == new for node in ast.walk(module.node)):
            yield f"`{module.path}` uses another `{new}`, which its star import would hide"


def _in_relatives(model: Model, subject: Subject) -> Iterator[str]:
    """A subclass, or a mixin of one, that has the new name would come to override the member by accident."""
    classes = model.classes
    owner = classes.lineage(External(subject.of))[0].definition
    family = [owner, *classes.offspring(owner).subclasses] if owner else []
    relatives: dict[Definition, None] = {
        ancestor.definition: None for each in family for ancestor in classes.lineage(each) if ancestor.definition
    }
    for relative in relatives:
        for node in classes.member_definitions(relative, subject.new)[:1]:
            where = f"{shown_path(relative.path)}:{node.program.position(node.span[0])[0]}"
            yield f"{where}: `{getattr(relative.node.syntax, 'name', '')}` has its own `{subject.new}`"

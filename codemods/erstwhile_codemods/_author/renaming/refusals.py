"""Renames that no rewrite and no shim can carry out whole, since something besides Python code knows the name."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ... import _dotted as dotted
from ..._semantics.annotations import last_name, last_word
from ..._semantics.bindings import FUNCTIONS
from ..._text import shown_path
from ..api import Api
from ..objects import ApiObject, Kind
from ..presence import constructor_of, is_record, unread_base
from ..syntax import decorator_names, strings_in
from .subject import Subject

_FIELD_READERS = {"__annotations__", "get_annotations", "get_type_hints", "dataclass_transform"}
_PLAIN_METACLASSES = {"ABCMeta", "EnumMeta", "EnumType", "type"}
_PLAIN_RECORDS = ("dataclasses", "attr", "attrs")
_LOOKUPS = ("getattr", "hasattr", "methodcaller")
_PLACEHOLDER = re.compile(r"\{[^}]*\}|%\(?\w*\)?s")


def refusals(api: Api, subject: Subject) -> Iterator[str]:
    yield from _compiled(api, subject)
    if subject.kinds != ("module",) and subject.found.for_typing and subject.found.kind is not Kind.IMPORT:
        yield f"`{subject.found.path}` exists only for type checkers, so no shim can lead to it; rename it by hand"
    if "member" in subject.kinds:
        member = subject.found.members[subject.old]
        yield from _value_from_name(api, subject.found, member)
        yield from _model_field(api, subject.found, member)
        yield from _named_in_decorators(api, subject)
        yield from _found_by_built_name(api, subject.old)
    elif subject.kinds == ("parameter",):
        yield from _reads_its_caller(api, constructor_of(api, subject.found) or subject.found)
    elif subject.kinds == ("name",) and subject.found.kind is Kind.CLASS:
        if subject.found.name == dotted.last(subject.old):
            yield from _dispatched_on(api, subject.found.name)


def _place(api: Api, module: str, node: ast.AST) -> str:
    file = api.file_of(module)
    return f"{shown_path(file) if file else module}:{getattr(node, 'lineno', 1)}"


def _compiled(api: Api, subject: Subject) -> Iterator[str]:
    """A stub only describes its extension, and a module in Python may have a compiled twin."""
    found = subject.found
    if subject.kinds == ("module",):
        homes = [name for name in api.module_names() if dotted.is_within(name, subject.old)]
    else:
        inside = found.path.removeprefix(f"{found.module}.").split(".")
        modules = filter(None, map(api.module, api.module_names()))
        homes = [found.module, dotted.parent(found.target)]
        homes += [each.path for each in modules if _defines(each, inside) and _is_imported_beside(api, each, found)]
    for home in dict.fromkeys(homes):
        if api.owns(home) and (file := api.file_of(home)) and file.is_file() and file.suffix != ".py":
            yield (
                f"{shown_path(file)}: `{home}` is compiled, and its source would keep the old name; "
                "rename it there by hand and add the entry"
            )


def _defines(scope: ApiObject, names: list[str]) -> bool:
    member = scope.members.get(names[0])
    return bool(member and member.kind is not Kind.IMPORT and (not names[1:] or _defines(member, names[1:])))


def _is_imported_beside(api: Api, twin: ApiObject, found: ApiObject) -> bool:
    """As in `try: from ._speedups import f`, `except ImportError: from ._native import f`."""
    word = dotted.top(found.path.removeprefix(f"{found.module}."))
    for module in filter(None, map(api.module, api.module_names())):
        if (bound := module.members.get(word)) and module.node and api.imported(bound).module == found.module:
            for node in ast.walk(module.node):
                if isinstance(node, ast.ImportFrom) and dotted.last(node.module or "") == twin.name:
                    if any(each.name in (word, "*") for each in node.names):
                        return True
    return False


def _value_from_name(api: Api, owner: ApiObject, member: ApiObject) -> Iterator[str]:
    if not isinstance(member.value, ast.Call) or last_name(member.value) != "auto":
        return
    own = [each for each in api.lineage(owner) if each.module != "enum"]
    is_text = any(written.endswith("StrEnum") for each in own for written, _ in api.bases(each))
    if is_text or any("_generate_next_value_" in each.members for each in own):
        yield (
            f"{_place(api, owner.module, member.value)}: `auto()` makes the value of `{member.name}` from its name, "
            "so stored values would no longer load; write the value out first"
        )


def _model_field(api: Api, owner: ApiObject, member: ApiObject) -> Iterator[str]:
    match member.node:
        case ast.AnnAssign(ast.Name(), annotation) if "ClassVar" not in ast.unparse(annotation):
            pass
        case ast.Assign([ast.Name()], ast.Call() as call) if last_name(call) not in ("property", "auto"):
            pass
        case _:
            return
    if why := _why_a_model(api, owner, member):
        yield (
            f"{_place(api, owner.module, member.node)}: `{member.name}` is a field of a model ({why}), whose "
            "constructor, schema and stored data no shim can reach; use the model's own alias for it"
        )


def _why_a_model(api: Api, owner: ApiObject, member: ApiObject) -> str:
    made_by = api.evaluate(member.value.func, member) if isinstance(member.value, ast.Call) else None
    if made_by and made_by.kind is Kind.CLASS and made_by.module != "functools" and api.member(made_by, "__set_name__"):
        return f"`{made_by.name}` is told its name"
    for each in api.lineage(owner):
        if not isinstance(each.node, ast.ClassDef) or each.module in ("builtins", "typing", "enum", "abc"):
            continue
        for decorator in each.node.decorator_list:
            maker = api.evaluate(decorator.func if isinstance(decorator, ast.Call) else decorator, each)
            home = dotted.top(maker.target or maker.path) if maker else ""
            if maker and home not in _PLAIN_RECORDS and (home == "pydantic" or _reads_fields(maker.node)):
                return f"`{maker.name}` reads its fields"
        if _reads_fields(each.node) and not is_record(api, owner):
            return f"`{each.name}` reads its fields"
        for keyword in each.node.keywords:
            if keyword.arg == "metaclass" and last_word(keyword.value) not in _PLAIN_METACLASSES:
                meta = api.evaluate(keyword.value, each)
                builds = meta and (meta.kind is not Kind.CLASS or {"__new__", "__init__"} & {*meta.members})
                if meta and (builds or _reads_fields(meta.node)):
                    return f"`{meta.name}` builds the class"
    unread = "" if is_record(api, owner) else unread_base(api, owner)
    return unread and f"or may be: {unread}; name its environment with --python"


def _reads_fields(node: ast.AST | None) -> bool:
    if not isinstance(node, (ast.ClassDef, *FUNCTIONS)):
        return False
    words = {last_word(part) for part in ast.walk(node) if isinstance(part, ast.expr)}
    return not _FIELD_READERS.isdisjoint(words | strings_in(node) | decorator_names(node))


def _named_in_decorators(api: Api, subject: Subject) -> Iterator[str]:
    """These run as the class is made, before it has its shim."""
    for module in filter(None, map(api.module, api.module_names())):
        for each in module.members.values():
            if isinstance(each.node, ast.ClassDef) and subject.found in api.lineage(each):
                for part in (each.node, *each.node.body):
                    for decorator in getattr(part, "decorator_list", ()):
                        if subject.old in strings_in(decorator):
                            where = _place(api, module.path, decorator)
                            yield f"{where}: a decorator names `{subject.old}` in a string, which cannot be proved"


def _reads_its_caller(api: Api, function: ApiObject) -> Iterator[str]:
    """A keyword's shim is a frame between the function and its caller. `stacklevel` skips it, and `f_back` does not."""
    calls = (each for each in ast.walk(function.node or ast.Pass()) if isinstance(each, ast.Call))
    for reader in (function, *filter(None, (api.evaluate(call.func, function) for call in calls))):
        if isinstance(reader.node, FUNCTIONS) and api.owns(reader.path):
            nodes = list(ast.walk(reader.node))
            walks = any(isinstance(each, ast.While) for each in nodes)  # It skips the library's frames, and so ours.
            steps = (
                each for each in nodes if isinstance(each, ast.expr) and last_word(each) in ("_getframe", "f_back")
            )
            if not walks and (step := next(steps, None)):
                yield f"{_place(api, reader.module, step)}: this looks at the caller's frame, and would find the shim's"


def _trees(api: Api) -> Iterator[tuple[str, ast.AST]]:
    modules = (api.module(name) for name in api.module_names() if "_erstwhile" not in name and ".tests" not in name)
    return ((each.path, each.node) for each in modules if each and each.node)


def _functions(api: Api) -> Iterator[tuple[str, ast.AST]]:
    return ((name, node) for name, tree in _trees(api) for node in ast.walk(tree) if isinstance(node, FUNCTIONS))


def _affixes(node: ast.AST) -> set[str]:
    """The pieces of its strings that could be part of a name, such as `visit_`."""
    pieces = (piece for text in strings_in(node) for piece in _PLACEHOLDER.split(text))
    return {piece for piece in pieces if re.fullmatch(r"\w*[a-zA-Z]\w*", piece)}


def _found_by_built_name(api: Api, old: str) -> Iterator[str]:
    for module, function in _functions(api):
        calls = (each for each in ast.walk(function) if isinstance(each, ast.Call) and last_name(each) in _LOOKUPS)
        if any(not isinstance(name, ast.Constant) for call in calls for name in call.args[1:2]):
            for piece in sorted(_affixes(function) - {old}):
                if (piece.endswith("_") and old.startswith(piece)) or (piece.startswith("_") and old.endswith(piece)):
                    yield f"{_place(api, module, function)}: this looks members up by a name built from `{piece}`"


def _dispatched_on(api: Api, name: str) -> Iterator[str]:
    """A class keeps no old `__name__`, so what the library looks up by that would be missed."""
    snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
    nodes = [(module, node) for module, tree in _trees(api) for node in ast.walk(tree)]
    defined = {node.name for _, node in nodes if isinstance(node, FUNCTIONS)}
    defined |= {node.id for _, node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    # A string in a subscript is most often a quoted annotation.
    keyed = (node for _, node in nodes if not isinstance(node, ast.Subscript) or isinstance(node.ctx, ast.Store))
    keys = {text for node in keyed for part in _keys_in(node) for text in strings_in(part)}
    for module, function in _functions(api):
        reads = [each for each in ast.walk(function) if isinstance(each, ast.Attribute) and _is_class_name(each)]
        if not reads:
            continue
        words = {last_word(each) for each in ast.walk(function) if isinstance(each, ast.expr)}
        forms = {name, name.lower(), snake} if {"lower", "casefold", "sub"} & words else {name}
        built = {text for piece in _affixes(function) for form in forms for text in (piece + form, form + piece)}
        is_key = any(read in ast.walk(part) for each in ast.walk(function) for part in _keys_in(each) for read in reads)
        for found in sorted((built & (defined | keys)) | (forms & keys if is_key else set())):
            yield (
                f"{_place(api, module, reads[0])}: this finds `{found}` by a class's `__name__`, which would change; "
                "rename the class and all such names by hand, and add their entries"
            )


def _is_class_name(node: ast.Attribute) -> bool:
    return node.attr in ("__name__", "__qualname__")


def _keys_in(node: ast.AST) -> list[ast.expr]:
    """What the node looks up, files or compares."""
    match node:
        case ast.Dict(keys):
            return [key for key in keys if key]
        case ast.Subscript(_, key) | ast.Call(ast.Attribute(_, "get" | "pop"), [key, *_]):
            return [key]
        case ast.Compare(left, _, rest):
            return [left, *rest]
        case ast.Match(value) | ast.MatchValue(value):
            return [value]
    return []

"""`rename --no-shim`: keeps the old name in the library's own source, for the author to maintain."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from erstwhile._entry import Entry

from ... import _dotted as dotted
from ..._errors import UsageError
from ..._semantics.bindings import FUNCTIONS
from ..generating.blocks import Draft, without_blocks
from ..generating.functions import Functions
from ..generating.plan import sources_of
from ..generating.signatures import Parameter, Signature, Slot, notice, quoted, read_signature, text_of
from ..generating.sources import Sources, UndeclarableError
from ..library import Package
from ..objects import ApiObject, Kind
from ..syntax import decorator_names, statements_of
from .subject import Subject

_KEPT = ("classmethod", "staticmethod")


def refuse_unwrappable(subject: Subject) -> None:
    """Raises `UsageError` unless a wrapper or an alias can stand for it."""
    member = subject.found.members.get(subject.old) if subject.kinds == ("member",) else None
    is_on_class = member and isinstance(member.node, ast.Assign | ast.AnnAssign) and member.value is not None
    if subject.kinds != ("name",) and (
        not member or (is_on_class and "self." not in ast.unparse(member.node or ast.Pass()))
    ):
        raise UsageError(
            "--no-shim writes wrappers for functions, methods and instance attributes, and aliases for classes and "
            'constants; keep this old name by hand, and give its entry `alias = "manual"`'
        )


def with_wrappers(package: Package, entry: Entry, files: Mapping[Path, bytes], home: str) -> dict[Path, bytes]:
    """Those of `files` that change. They have the new name already. `deprecated` is imported from `home`."""
    changed = {}
    plain = {path: without_blocks(data) for path, data in files.items() if path.suffix in (".py", ".pyi")}
    # Once for the sources, and once for the stubs that stand in for some of them.
    for chosen in ({path: data for path, data in plain.items() if path.suffix == ".py"}, plain):
        with sources_of(package, chosen, ()) as sources:
            try:
                edits = list(_edits(sources, entry, home))
            except UndeclarableError as error:
                raise UsageError(f"the wrapper cannot be written: {error}") from None
        for path, draft in sources.drafts.items():
            for _, number, text in sorted((each for each in edits if each[0] is draft), key=lambda each: -each[1]):
                draft.insert(number, text)
            changed[path] = draft.result()
    return {path: data for path, data in changed.items() if data != plain[path]}


def _edits(sources: Sources, entry: Entry, home: str) -> Iterator[tuple[Draft, int, list[str]]]:
    """Each is lines to put after so many of the draft's own."""
    api, old, new = sources.api, dotted.last(entry.old), dotted.last(entry.new)
    if not (found := api.find(entry.replacement)) or not found.node:
        return
    draft, owner = sources.draft(found.module), api.owner(found)
    is_function = isinstance(found.node, FUNCTIONS)
    last = Functions(sources).definitions(found)[-1] if is_function else found.node
    if owner and not is_function and found.kind is not Kind.CLASS:
        last = getattr(owner.node, "body", [last])[-1]
    assert isinstance(last, ast.stmt)
    gap = [""] * (1 if owner or draft.is_stub else 2) if is_function or owner or found.kind is Kind.CLASS else []
    if found.kind is Kind.FUNCTION or (owner and found.kind is Kind.ATTRIBUTE):
        lines = _function(found, last, entry, draft) if found.kind is Kind.FUNCTION else _property(last, entry, draft)
        yield from _import_of_deprecated(sources, found.module, home)
    else:
        lines = [f"{old} = {new}  # {notice(entry)}"]
    yield draft, last.end_lineno or 0, gap + [draft.indented(line, last) for line in lines]
    for module in () if owner else sources.modules():
        if (bound := module.members.get(new)) and api.imported(bound) is found:
            yield from _exports(sources, module, bound, old)


def _function(found: ApiObject, node: ast.stmt, entry: Entry, draft: Draft) -> list[str]:
    assert isinstance(node, FUNCTIONS)
    marks = decorator_names(node)
    signature = read_signature(node, bool(entry.of), draft)
    parameters, callee = list(signature.parameters), found.name
    if entry.of:
        callee = f"{dotted.last(found.parent) if 'staticmethod' in marks else parameters.pop(0).name}.{callee}"
    call = f"{'await ' * signature.is_async}{callee}({', '.join(map(_argument, parameters))})"
    # Another decorator may change what the function returns.
    returns = text_of(node.returns) if marks <= {*_KEPT, "abstractmethod", "final", "override"} else ""
    signature = replace(signature, returns=returns, decorators=tuple(each for each in _KEPT if each in marks))
    return _defined(dotted.last(entry.old), signature, entry, draft, f"return {call}")


def _argument(parameter: Parameter) -> str:
    prefix = {Slot.ARGS: "*", Slot.KWARGS: "**", Slot.KEYWORD: f"{parameter.name}="}
    return prefix.get(parameter.slot, "") + parameter.name


def _property(node: ast.stmt, entry: Entry, draft: Draft) -> list[str]:
    is_getter = isinstance(node, FUNCTIONS) and node.name == entry.new and "setter" not in decorator_names(node)
    receiver = Parameter("self", Slot.EITHER)
    lines = _defined(entry.old, Signature((receiver,), "", ("property",)), entry, draft, f"return self.{entry.new}")
    if not is_getter:
        setter = Signature((receiver, Parameter("value", Slot.EITHER)), "", (f"{entry.old}.setter",))
        lines += ["", *_defined(entry.old, setter, entry, draft, f"self.{entry.new} = value")]
    return lines


def _defined(name: str, signature: Signature, entry: Entry, draft: Draft, body: str) -> list[str]:
    decorators = [f"@{each}" for each in (*signature.decorators, f"deprecated({quoted(notice(entry))})")]
    header = f"{signature.header(name)}:"
    return [*decorators, f"{header} ..."] if draft.is_stub else [*decorators, header, f"    {body}"]


def _import_of_deprecated(sources: Sources, path: str, home: str) -> Iterator[tuple[Draft, int, list[str]]]:
    module = sources.api.module(path)
    assert module and isinstance(module.node, ast.Module)
    if bound := module.members.get("deprecated"):
        if bound.target not in ("warnings.deprecated", "typing_extensions.deprecated"):
            raise UndeclarableError(f"`deprecated` means something else in {path}")
        return
    opening: list[ast.stmt] = []
    for statement in module.node.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom) and (opening or not isinstance(statement, ast.Expr)):
            break
        if getattr(statement, "level", 0) == 0:
            opening.append(statement)
    line = f"from {home} import deprecated"
    if opening:
        is_apart = home != "warnings" or isinstance(opening[-1], ast.Expr)
        yield sources.draft(path), opening[-1].end_lineno or 0, ["", line] if is_apart else [line]
    else:
        first = module.node.body[0]
        above = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
        yield sources.draft(path), above, [line, ""] + [""] * isinstance(first, (ast.ClassDef, *FUNCTIONS))


def _exports(sources: Sources, module: ApiObject, bound: ApiObject, old: str) -> Iterator[tuple[Draft, int, list[str]]]:
    """The module goes on offering the old name, if it offers the new one."""
    is_listed, node = bound.name in module.exports, bound.node
    if isinstance(node, ast.ImportFrom):
        is_explicit = any(each.asname == each.name == bound.name for each in node.names)
        if not (is_listed or is_explicit or sources.api.is_package(module.path)):
            return
        draft = sources.draft(module.path)
        line = ast.unparse(ast.ImportFrom(node.module, [ast.alias(old, None if is_listed else old)], node.level))
        yield draft, node.end_lineno or 0, [draft.indented(line, node)]
    for statement in statements_of(module.node) if is_listed and module.node else ():
        match statement:
            case ast.Assign([ast.Name("__all__")], value) | ast.AnnAssign(ast.Name("__all__"), _, value):
                draft = sources.draft(module.path)
                names = f"({quoted(old)},)" if isinstance(value, ast.Tuple) else f"[{quoted(old)}]"
                yield draft, statement.end_lineno or 0, [draft.indented(f"__all__ += {names}", statement)]

"""Signatures as text, and those that old keywords and old values add to a function."""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from erstwhile._entry import Entry

from ..._semantics.annotations import last_name
from .blocks import Draft, silenced

Function = ast.FunctionDef | ast.AsyncFunctionDef
_NOT_COPIED = {"overload", "override", "final", "abstractmethod", "deprecated"}
_LIKELY = ("assignment", "misc", "override", "type-arg", "untyped-decorator")  # behind a bare `type: ignore`


class Slot(enum.IntEnum):
    POSITIONAL = enum.auto()
    EITHER = enum.auto()
    ARGS = enum.auto()
    KEYWORD = enum.auto()
    KWARGS = enum.auto()


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    slot: Slot
    annotation: str = ""
    default: str = ""

    def __str__(self) -> str:
        text = {Slot.ARGS: "*", Slot.KWARGS: "**"}.get(self.slot, "") + self.name
        text += f": {self.annotation}" if self.annotation else ""
        return text + (f"{' = ' if self.annotation else '='}{self.default}" if self.default else "")


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Parameter, ...]
    returns: str
    decorators: tuple[str, ...] = ()
    is_async: bool = False
    type_parameters: str = ""
    lints: tuple[str, ...] = ()  # those that the library has silenced on the original
    deprecation: str = ""
    ignores: tuple[str, ...] = ()  # likewise, for mypy
    has_receiver: bool = False

    def has(self, slot: Slot) -> bool:
        return any(each.slot is slot for each in self.parameters)

    def find(self, name: str) -> Parameter | None:
        named = (each for each in self.parameters if each.slot not in (Slot.ARGS, Slot.KWARGS))
        return next((each for each in named if each.name == name), None)

    def header(self, name: str) -> str:
        words, slots = [], [each.slot for each in self.parameters]
        for index, each in enumerate(self.parameters):
            if each.slot is Slot.KEYWORD and not {Slot.ARGS, Slot.KEYWORD} & {*slots[:index]}:
                words.append("*")
            words.append(str(each))
            if each.slot is Slot.POSITIONAL and Slot.POSITIONAL not in slots[index + 1 :]:
                words.append("/")
        returns = f" -> {self.returns}" if self.returns else ""
        return f"{'async ' * self.is_async}def {name}{self.type_parameters}({', '.join(words)}){returns}"

    def lines(self, name: str, draft: Draft, *, overload: bool = False, mypy: Sequence[str] = ()) -> list[str]:
        decorators = [*([draft.typing("overload")] if overload else []), *self.decorators]
        decorators += [f"{draft.helper('deprecated')}({quoted(self.deprecation)})"] if self.deprecation else []
        # The original may leave types out, where the library's settings let it.
        typed = [replace(each, annotation=each.annotation or draft.typing("Any")) for each in self.parameters]
        first = int(self.has_receiver)
        header = replace(self, parameters=(*self.parameters[:first], *typed[first:])).header(name)
        lines = [silenced(f"@{each}", mypy=self.ignores) for each in decorators]
        # For what the copy may have and its original lacks.
        lints = {
            "ANN401": draft.typing("Any") in header,
            "D107" if name == "__init__" else "D102" if self.has_receiver else "D103": not overload,
            "N802": name != name.lower(),
            "N803": any(each.name != each.name.lower() for each in self.parameters),
            "PLR0913": len(self.parameters) > 5,
            "Q000": "'" in header,
        }
        ruff = [*self.lints, *(code for code, applies in lints.items() if applies)]
        return [*lines, silenced(f"{header}: ...", mypy=[*mypy, *self.ignores], ruff=ruff)]


def quoted(text: str) -> str:
    literal = ascii(text)
    return f'"{literal[1:-1]}"' if '"' not in literal else literal


def notice(entry: Entry) -> str:
    if entry.kind == "call":
        return f"Replaced by {' '.join(entry.new.split())} in {entry.since}."
    old = {"parameter": f"{entry.old}= was renamed", "value": f"{entry.old!r} was renamed"}.get(entry.kind, "Renamed")
    new = {"parameter": f"{entry.new}=", "value": repr(entry.new)}.get(entry.kind, entry.new)
    return f"{old} to {new} in {entry.since}."


def parameters_in(arguments: ast.arguments) -> tuple[Parameter, ...]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = dict(zip(reversed(positional), reversed(arguments.defaults), strict=False))
    defaults |= {each: value for each, value in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if value}
    rest, named = ([each] if each else [] for each in (arguments.vararg, arguments.kwarg))
    groups = (arguments.posonlyargs, arguments.args, rest, arguments.kwonlyargs, named)
    return tuple(
        Parameter(each.arg, slot, text_of(each.annotation), text_of(defaults.get(each)))
        for slot, group in zip(Slot, groups, strict=True)
        for each in group
    )


def text_of(node: ast.expr | None) -> str:
    text = ast.unparse(node) if node else ""
    return text if '"' in text or "\\" in text else text.replace("'", '"')


def read_signature(node: Function, in_class: bool, draft: Draft, home: Draft | None = None) -> Signature:
    """For `draft`. `home` is where the function is defined, if that is another file."""
    header = (home or draft).header_of(node)
    generic = re.search(r"def\s+\w+\s*(\[.*?\])\s*\(", header, re.S)
    silent = " ".join(re.findall(r"#\s*noqa:([\w, ]+)", header))
    ignored = re.findall(r"#\s*type:\s*ignore(\[[^\]]*\])?", header)
    returns = text_of(node.returns) or ("None" if node.name == "__init__" else draft.typing("Any"))
    return Signature(
        parameters_in(node.args),
        returns,
        tuple(text_of(each) for each in node.decorator_list if last_name(each) not in _NOT_COPIED),
        # Without its `yield`, the copy of an asynchronous generator would be a coroutine.
        is_async=isinstance(node, ast.AsyncFunctionDef) and not _yields(node),
        type_parameters=" ".join(generic[1].split()) if generic else "",
        lints=tuple(re.findall(r"[A-Z]+\d+", silent)),
        ignores=tuple(code for codes in ignored for code in re.findall(r"[\w-]+", codes) or _LIKELY),
        has_receiver=in_class and "staticmethod" not in map(last_name, node.decorator_list),
    )


def _yields(node: ast.AST) -> bool:
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, Function | ast.Lambda))
    return any(isinstance(each, ast.Yield) or _yields(each) for each in inner)


def with_old_keywords(signature: Signature, entries: Sequence[Entry], anything: str) -> Iterator[Signature]:
    """One for each entry: its old keyword is given, those of earlier entries are not, and later ones may be."""
    for index, entry in enumerate(entries):
        if not (new := signature.find(entry.new)) and not signature.has(Slot.KWARGS):
            continue
        parameters = _by_keyword_from(signature.parameters, entry.new)
        later = [each for each in entries[index + 1 :] if each.new != entry.new]
        added = [Parameter(entry.old, Slot.KEYWORD, new.annotation if new else anything)]
        for each in later:
            other = signature.find(each.new)
            added.append(Parameter(each.old, Slot.KEYWORD, other.annotation if other else anything, "..."))
        parameters = _optional([each for each in parameters if each.name != entry.new], {each.new for each in later})
        yield replace(signature, parameters=_ordered([*parameters, *added]), deprecation=notice(entry))


def with_old_values(signature: Signature, entries: Sequence[Entry], literal: str) -> Iterator[Signature]:
    for entry in entries:
        if not (taker := signature.find(entry.parameter)):
            continue
        old = replace(taker, annotation=f"{literal}[{quoted(entry.old)}]", default="")
        parameters = [old if each is taker else each for each in signature.parameters]
        before = parameters[: parameters.index(old)] if old.slot < Slot.ARGS else []
        forms = [[replace(each, default="") if each in before else each for each in parameters]]
        if old.slot is Slot.EITHER and any(each.default for each in before):
            forms.append(_by_keyword_from(parameters, old.name))
        yield from (replace(signature, parameters=tuple(form), deprecation=notice(entry)) for form in forms)


def with_anything_more(signature: Signature, entries: Sequence[Entry], draft: Draft) -> Signature:
    """For a method: an override need not fit an overload that ends in `*args: Any, **kwargs: Any`.

    It keeps the positional parameters that it can, so that their arguments are still checked.
    """
    renamed, valued = {each.new for each in entries if each.kind == "parameter"}, {each.parameter for each in entries}
    kept = takewhile(
        lambda each: each.slot < Slot.ARGS and (each.default or each.name not in renamed), signature.parameters
    )
    parameters = [replace(each, annotation=draft.typing("Any")) if each.name in valued else each for each in kept]
    deprecation = " ".join([*map(notice, entries), "Or else the arguments are wrong."])
    # A type variable of the result may have lost the parameter that it came from.
    ignores = (*signature.ignores, *(["type-var"] if len(parameters) < len(signature.parameters) else []))
    return replace(signature, parameters=(*parameters, *anything(draft)), deprecation=deprecation, ignores=ignores)


def anything(draft: Draft) -> tuple[Parameter, ...]:
    return Parameter("_args", Slot.ARGS, draft.typing("Any")), Parameter("_kwargs", Slot.KWARGS, draft.typing("Any"))


def _by_keyword_from(parameters: Sequence[Parameter], name: str) -> list[Parameter]:
    """Once one argument is given by keyword, so are those after it."""
    start = next((index for index, each in enumerate(parameters) if each.name == name and each.slot < Slot.ARGS), None)
    if start is None:
        return list(parameters)
    rest = (each for each in parameters[start:] if each.slot is not Slot.ARGS)
    return [
        *parameters[:start],
        *(replace(each, slot=Slot.KEYWORD) if each.slot < Slot.ARGS else each for each in rest),
    ]


def _optional(parameters: Iterable[Parameter], names: set[str]) -> list[Parameter]:
    """Once a positional parameter has a default, so must those after it."""
    found, begun = [], False
    for each in parameters:
        is_optional = each.name in names or (begun and each.slot < Slot.ARGS)
        begun |= is_optional and each.slot < Slot.ARGS
        found.append(replace(each, default="...") if is_optional and not each.default else each)
    return found


def _ordered(parameters: Iterable[Parameter]) -> tuple[Parameter, ...]:
    return tuple(sorted(parameters, key=lambda each: each.slot))

"""Turns an entry into the small programs that put it to the test. They use the helpers in probe.py."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass

from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER, Template

from .evidence_file import Evidence


@dataclass(frozen=True)
class Trial:
    has_old: str  # works only where the old name exists
    has_new: str = ""
    identity: str = ""  # gives [] where old and new offer the same names
    relation: str = ""  # where both exist: "same", "distinct" or "unequal"
    outlines: tuple[str, ...] = ()  # of the old and of the new: equal if only the spelling changed
    samples: tuple[tuple[str, str], ...] = ()  # each with the old spelling and with the new

    @property
    def programs(self) -> list[str]:
        every = [self.has_old, self.has_new, self.identity, self.relation, *self.outlines]
        every += [side for pair in self.samples for side in pair]
        return [program for program in every if program]


def trial_for(entry: Entry, pack: Sequence[Entry], evidence: Evidence) -> Trial:
    samples = evidence.samples_for(entry)
    if entry.is_data:
        return _of_data(entry, samples)
    if entry.position is not None and not entry.parameter:
        function, names = _find(entry.function), Template.of(entry).parameter_names
        keywords = f"[accepts({function}, name) for name in {names[entry.position :]!r}]"
        return Trial(f"by_position({function}, {names!r})", keywords)
    if entry.kind == "parameter" or entry.parameter or entry.keyword:
        return _of_argument(entry, pack, samples)
    if entry.of:
        owner = evidence.receivers.get(entry.of) or _find(entry.of, entry.of_module)
        has_old, old = f"{owner}.{entry.old}", _member(entry.old, entry.kind == "call" and entry.parameters is None)
    else:
        has_old = old = _former(entry.old, entry.old_module, pack)
    if entry.when and Template.of(entry).around:
        has_old = old = _as_pattern(entry)
    if entry.kind == "removal" and entry.parameters is not None and not samples:
        # The name stays, so it is the old form of call that later releases must refuse.
        signature = Template.of(entry).signature
        assert signature
        names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        fits = f"misnamed({has_old}, {names!r})"
        return Trial(fits, identity=fits)
    if entry.kind == "removal":
        # A sample tells the real thing from a stub that only raises.
        return Trial(_pairs(samples, old, "")[0][0] if samples else has_old)
    if entry.kind == "call":
        pairs = _pairs(samples, old, _as_function(entry))
        # Only a call shows a changed signature, or tells the real thing from a stub that raises.
        return Trial(*pairs[0], samples=pairs) if pairs else Trial(has_old, _paths_exist(entry))
    if entry.kind == "member":
        has_new = f"{owner}.{entry.new}"
        pairs = _pairs(samples, old, _member(entry.new))
        return Trial(*(pairs[0] if pairs else (has_old, has_new)), "", f"relation({has_old}, {has_new})", (), pairs)
    if entry.kind == "module":
        new = _find(entry.new, entry.new)
        pairs = _pairs(samples, old, new)
        return Trial(old, pairs[0][1] if pairs else new, f"differing({old}, {new})", samples=pairs)
    new = _find(entry.new, entry.new_module or entry.new.rpartition(".")[0])
    is_move = entry.old.rpartition(".")[2] == entry.new.rpartition(".")[2]
    outlines = (f"outline({old})", f"outline({new})") if is_move else ()
    return Trial(old, new, "", f"relation({old}, {new})", outlines, _pairs(samples, old, new))


def _of_data(entry: Entry, samples: Sequence[str]) -> Trial:
    """A sample gets the spelling under test as `name`, and each of the entry's `values` as `value`."""
    pairs = tuple(
        (f"name, value = {entry.old!r}, {old}\n{sample}", f"name, value = {entry.new!r}, {new}\n{sample}")
        for sample in samples or ["no_sample"]
        for old, new in entry.values or [("None", "None")]
    )
    return Trial(pairs[0][0]) if entry.is_removal else Trial(*pairs[0], samples=pairs)


def _of_argument(entry: Entry, pack: Sequence[Entry], samples: Sequence[str]) -> Trial:
    function = _find(entry.of, entry.of_module)
    # `of` is today's name: the old keyword may have belonged to the function's former one.
    renames = (other for other in pack if other.new and not other.is_data)
    former = next((_find(other.subject) for other in renames if other.replacement == entry.of), "")
    old = f"taking({entry.old!r}, lambda: {function}, lambda: {former})" if former and entry.new else function
    if not samples:
        if entry.kind == "removal":
            return Trial(f"accepts({old}, {entry.old!r})")
        places = () if entry.values else (f"place({old}, {entry.old!r})", f"place({function}, {entry.new!r})")
        return Trial(f"accepts({old}, {entry.old!r})", f"accepts({function}, {entry.new!r})", outlines=places)
    # One sample serves several values of a parameter: `old` stands for the one under test.
    names = f"old, parameter = {entry.old!r}, {entry.parameter!r}"
    pairs = _pairs([f"{names}\n{sample}" for sample in samples], old, _adapted(entry, function))
    if entry.kind == "removal":
        return Trial(pairs[0][0], samples=pairs if entry.drop else ())
    return Trial(*pairs[0], samples=pairs)


def _adapted(entry: Entry, function: str) -> str:
    """The function, taking the old spelling of an argument as `migrate` would rewrite it."""
    if entry.kind == "removal":
        return f"dropping({function}, {entry.old!r})"
    if entry.kind == "value":
        return f"replacing({function}, {entry.old!r}, {entry.new if entry.literal else repr(entry.new)}, {entry.part})"
    if entry.values:
        table = ", ".join(f"{old}: {new}" for old, new in entry.values)
        return f"translating({function}, {entry.old!r}, {entry.new!r}, {{{table}}})"
    return f"renaming({function}, {entry.old!r}, {entry.new!r})"


def _find(path: str, module: str = "") -> str:
    return f"find({path!r}, {module!r})"


def _former(path: str, module: str, pack: Sequence[Entry]) -> str:
    """A name in a moved module is spelt with the new path, even if it went before the module moved."""
    for moved in pack:
        if moved.kind == "module" and not moved.unsafe and moved.removed and path.startswith(f"{moved.new}."):
            return f"find_either({path!r}, {moved.old + path.removeprefix(moved.new)!r})"
    return _find(path, module)


def _member(name: str, is_attribute: bool = False) -> str:
    return f"lambda self: self.{name}" if is_attribute else f"using({name!r})"


def _pairs(samples: Sequence[str], old: str, new: str) -> tuple[tuple[str, str], ...]:
    return tuple((f"f = {old}\n{sample}", f"f = {new}\n{sample}") for sample in samples)


class _FindPaths(ast.NodeTransformer):
    """Turns each dotted path of a template into a call that imports it."""

    def __init__(self, template: Template) -> None:
        self.local = {RECEIVER, *template.parameter_names, *vars(builtins)}
        self.found: list[str] = []

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        path = ast.unparse(node)
        if not path.replace(".", "").isidentifier() or path.split(".")[0] in self.local:
            return self.generic_visit(node)
        self.found.append(_find(path))
        return ast.parse(self.found[-1], mode="eval").body


def _paths_exist(entry: Entry) -> str:
    template = Template.of(entry)
    finder = _FindPaths(template)
    finder.visit(template.expression)
    return f"[{', '.join(finder.found)}]"


def _as_chain(chain: ast.expr, parameters: Sequence[str]) -> str:
    """A link whose one argument was not given is left out, as `migrate` leaves it out."""
    match chain:
        case ast.Call(ast.Attribute(ast.Call() as head, method), [argument], []):
            needed = [each.id for each in ast.walk(argument) if isinstance(each, ast.Name) and each.id in parameters]
            is_idle = " or ".join(f"{name} is ..." for name in needed) or False
            return (
                f"(lambda it: it if {is_idle} else it.{method}({ast.unparse(argument)}))({_as_chain(head, parameters)})"
            )
        case ast.Call(ast.Attribute(ast.Call() as head, method), [], []):
            return f"{_as_chain(head, parameters)}.{method}()"
    return ast.unparse(chain)


def _as_function(entry: Entry) -> str:
    """The template as a lambda that Python 3.6 can read, or for a constant its expression."""
    template = Template.of(entry)
    for call in [node for node in ast.walk(template.expression) if isinstance(node, ast.Call)]:
        passed = [word for word in call.keywords if word.arg and isinstance(word.value, ast.Name)]
        if passed:
            call.keywords = [word for word in call.keywords if word not in passed]
            call.keywords.append(ast.keyword(None, ast.Call(ast.Name("given"), [], passed)))
    expression = _FindPaths(template).visit(template.expression)
    body = _as_chain(expression, template.parameter_names) if entry.when else ast.unparse(expression)
    if isinstance(target := template.target, ast.Subscript):
        body = f"{ast.unparse(target.value)}.__setitem__({ast.unparse(target.slice)}, {body})"
    elif isinstance(target, ast.Attribute):
        body = f"setattr({ast.unparse(target.value)}, {target.attr!r}, {body})"
    if entry.parameters is None and not (entry.of or template.around):
        return body
    parameters = re.sub(r",\s*/(?=\s*(,|$))", "", entry.parameters or "").strip()
    return f"lambda {', '.join(filter(None, [*_first_parameters(entry), parameters]))}: {body}"


def _first_parameters(entry: Entry) -> list[str]:
    """The receiver, unless a pattern takes it apart, and then the pattern's names."""
    template = Template.of(entry)
    is_apart = any(isinstance(each, ast.Attribute) for each in template.around[-1:])
    return [*[RECEIVER] * (bool(entry.of) and not is_apart), *template.placeholders]


def _as_pattern(entry: Entry) -> str:
    """The old code as a function. Where the new code sets a variable, it gives that."""
    template = Template.of(entry)
    whole, *_, holder, name = (template.around[0], *template.around)
    if isinstance(name, ast.Name):
        name.id = f"{RECEIVER}.{entry.old}" if entry.of else f"{_find(entry.old.rpartition('.')[0])}.{name.id}"
    if template.signature and isinstance(holder, ast.Call):
        holder.args = [ast.Name("*passed, **named")]
    code = re.sub(r"\[(\*\w+,)\]", r"[(\1)]", ast.unparse(whole))
    result = template.target.id if isinstance(template.target, ast.Name) else "result"
    code = f"result = None; {code}" if isinstance(whole, ast.stmt) else f"result = {code}"
    parameters = ", ".join([*_first_parameters(entry), "*passed", "**named"])
    return f"None\ndef f({parameters}):\n    {code}\n    return {result}"

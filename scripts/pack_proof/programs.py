"""Turns an entry into the small programs that put it to the test. They use the helpers in probe.py."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Sequence
from dataclasses import dataclass

from erstwhile._manifest import Entry
from erstwhile._template import RECEIVER, Template

from .evidence_file import Evidence


@dataclass(frozen=True)
class Trial:
    has_old: str  # works only where the old name exists
    has_new: str = ""
    identity: str = ""  # gives [] where old and new are the same objects
    samples: tuple[tuple[str, str], ...] = ()  # each with the old spelling and with the new

    @property
    def programs(self) -> list[str]:
        every = [self.has_old, self.has_new, self.identity, *(side for pair in self.samples for side in pair)]
        return [program for program in every if program]


def trial_for(entry: Entry, pack: Sequence[Entry], evidence: Evidence) -> Trial:
    samples = evidence.samples_for(entry)
    if entry.kind in ("parameter", "value") or entry.keyword:
        return _of_argument(entry, pack, samples)
    if entry.of:
        owner = evidence.receivers.get(entry.of) or _find(entry.of, entry.of_module)
        has_old, old = f"{owner}.{entry.old}", _method(entry.old)
    else:
        has_old = old = _former(entry.old, pack)
    if entry.kind == "removal" and entry.parameters is not None:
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
        if pairs and entry.new.startswith(f"{entry.old}("):  # one function, whose signature changed
            return Trial(*pairs[0], samples=pairs)
        # What a method of the receiver or a keyword needs shows only in a call.
        return Trial(has_old, pairs[0][1] if pairs else _paths_exist(entry), samples=pairs)
    if entry.kind == "member":
        if pairs := _pairs(samples, old, _method(entry.new)):
            return Trial(*pairs[0], samples=pairs)
        has_new = f"{owner}.{entry.new}"
        return Trial(has_old, has_new, f"[] if {has_old} == {has_new} else ['another value']")
    if entry.kind == "module":
        new = _find(entry.new, entry.new)
        pairs = _pairs(samples, old, new)
        return Trial(old, pairs[0][1] if pairs else new, f"differing({old}, {new})", pairs)
    new = _find(entry.new, entry.new_module or entry.new.rpartition(".")[0])
    return Trial(old, new, f"[] if {old} is {new} else ['another object']", _pairs(samples, old, new))


def _of_argument(entry: Entry, pack: Sequence[Entry], samples: Sequence[str]) -> Trial:
    function = _find(entry.of, entry.of_module)
    # `of` is today's name: the old keyword may have belonged to the function's former one.
    former = next((_find(other.subject) for other in pack if other.replacement == entry.of), "")
    old = former if former and entry.kind == "parameter" else function
    if not samples:
        return Trial(f"accepts({old}, {entry.old!r})", entry.new and f"accepts({function}, {entry.new!r})")
    adapter = "replacing" if entry.kind == "value" else "renaming"
    pairs = _pairs(samples, old, f"{adapter}({function}, {entry.old!r}, {entry.new!r})")
    return Trial(pairs[0][0]) if entry.keyword else Trial(*pairs[0], samples=pairs)


def _find(path: str, module: str = "") -> str:
    return f"find({path!r}, {module!r})"


def _former(path: str, pack: Sequence[Entry]) -> str:
    """A name in a moved module is spelt with the new path, even if it went before the module moved."""
    for moved in pack:
        if moved.kind == "module" and not moved.unsafe and moved.removed and path.startswith(f"{moved.new}."):
            return f"find_either({path!r}, {moved.old + path.removeprefix(moved.new)!r})"
    return _find(path)


def _method(name: str) -> str:
    return f"lambda self, *args, **kwargs: self.{name}(*args, **kwargs)"


def _pairs(samples: Sequence[str], old: str, new: str) -> tuple[tuple[str, str], ...]:
    return tuple((f"f = {old}\n{sample}", f"f = {new}\n{sample}") for sample in samples)


def _paths_exist(entry: Entry) -> str:
    template = Template.of(entry)
    local = {RECEIVER, *template.parameter_names, *vars(builtins)}
    spellings = [ast.unparse(node) for node in ast.walk(template.expression) if isinstance(node, ast.Attribute)]
    paths = [path for path in spellings if path.replace(".", "").isidentifier() and path.split(".")[0] not in local]
    return f"[{', '.join(map(_find, paths))}]"


def _as_function(entry: Entry) -> str:
    """The template as a lambda that Python 3.6 can read, or for a constant its expression."""
    template = Template.of(entry)
    for call in [node for node in ast.walk(template.expression) if isinstance(node, ast.Call)]:
        passed = [word for word in call.keywords if word.arg and isinstance(word.value, ast.Name)]
        if passed:
            call.keywords = [word for word in call.keywords if word not in passed]
            call.keywords.append(ast.keyword(None, ast.Call(ast.Name("given"), [], passed)))
    body = ast.unparse(template.expression)
    if template.target:
        body = f"setattr({RECEIVER}, {template.target.attr!r}, {body})"
    if entry.parameters is None:
        return body
    parameters = [RECEIVER] if entry.of else []
    parameters += [part for part in entry.parameters.split(",") if part.strip() not in ("", "/")]
    return f"lambda {', '.join(parameters)}: {body}"

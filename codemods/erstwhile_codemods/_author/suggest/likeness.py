"""How much two names, or two definitions, resemble each other."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..forwarding import Function, is_warning
from ..objects import ApiObject, Kind
from ..syntax import SCOPES, docstring, is_filler

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_EMPTY_WORDS = {"get", "set", "has", "add", "the", "for", "from", "make", "error", "exception", "default", "base"}
# What says nothing about which function or constant this is.
_COMMONPLACE = {
    *("Return", "Raise", "Call", "Expr", "List", "Dict", "Tuple", "None", "True", "False", "0", "1", "''", "own"),
    *("self", "cls", "notimplementederror", "notimplemented", "object", "set", "dict", "list", "auto", "enum"),
}
_ITSELF = ("self", "cls", "super")
MARK = "@"

Vocabulary = Mapping[str, str]  # spellings that are known to be renamed, so that code using them still compares equal
Uses = list[list[str]]  # the tokens of each statement that uses a name


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """A definition's code without its own name, its locals' names, its annotations and its docstring."""

    shingles: frozenset[tuple[str, ...]]
    tokens: tuple[str, ...]
    distinctive: bool
    prose: str

    @property
    def is_blank(self) -> bool:
        """Whether it could be any name's: `None`, `[]`, `self.size = size` or `return self._size`."""
        return all(token in _COMMONPLACE or token.endswith("FunctionDef") or token[0] == "#" for token in self.tokens)


def spelling(name: str) -> str:
    """The same for parseString, parse_string and PARSE_STRING."""
    return name.replace("_", "").lower()


def names_alike(old: str, new: str) -> bool:
    """They share a word, or one shortens or respells the other."""
    words = [[word.lower() for word in _WORD.findall(name)] for name in (old, new)]
    for mine, other in ((words[0], new), (words[1], old)):
        if any(len(word) > 2 and word not in _EMPTY_WORDS and word in spelling(other) for word in mine):
            return True
    return _respells(spelling(old), spelling(new))


def names_close(old: str, new: str) -> bool:
    """Each word is only shortened or respelt: `colour` and `color`, but not `min_size` and `max_size`."""
    words = [[word.lower() for word in _WORD.findall(name)] for name in (old, new)]
    if len(words[0]) != len(words[1]):
        return False
    return all(a == b or (a[0] == b[0] and a.isalpha() and _respells(a, b)) for a, b in zip(*words, strict=True))


def differ_in_numbers(old: str, new: str) -> bool:
    """As for two versions of one thing."""
    numbers = [re.findall(r"\d+", name) for name in (old, new)]
    return all(numbers) and numbers[0] != numbers[1]


def _respells(old: str, new: str) -> bool:
    short, long = sorted((old, new), key=len)
    letters = iter(long)
    shortened = short[:1] == long[:1] and all(letter in letters for letter in short)
    return shortened or difflib.SequenceMatcher(None, short, long).ratio() >= 0.8


def overlap(old: Set[object], new: Set[object]) -> float:
    return 2 * len(old & new) / (len(old) + len(new)) if old or new else 1.0


def fingerprint(found: ApiObject, vocabulary: Vocabulary) -> Fingerprint:
    prose = " ".join(docstring(found.node).replace(found.name, "").split())
    if found.kind is Kind.CLASS:
        parts = {name: fingerprint(each, vocabulary) for name, each in found.members.items()}
        labels = {("member", _word(name, vocabulary)) for name in parts}
        bases = [token for base in getattr(found.node, "bases", ()) for token in _tokens(base, {}, vocabulary)]
        shingles = {*labels, ("bases", *bases), *(shingle for each in parts.values() for shingle in each.shingles)}
        tokens = (*bases, *(token for name, each in parts.items() for token in (_word(name, vocabulary), *each.tokens)))
        distinctive = len(parts) > 1 or any(each.distinctive for each in parts.values())
        return Fingerprint(frozenset(shingles), tokens, distinctive, prose)
    if isinstance(found.node, FUNCTIONS):
        names = {found.name: "own", **{name: f"#{index}" for index, name in enumerate(_locals(found.node))}}
        body = [token for statement in found.node.body for token in _tokens(statement, names, vocabulary)]
        defaults = [*found.node.args.defaults, *filter(None, found.node.args.kw_defaults)]
        head = [type(found.node).__name__, *(token for each in defaults for token in _tokens(each, {}, vocabulary))]
        distinctive = any(token not in _COMMONPLACE and not token.startswith("#") for token in body)
        return Fingerprint(_shingles([*head, *body]), (*head, *body), distinctive, prose)
    given = found.value or getattr(found.node, "annotation", None)
    value = list(_tokens(given, {found.name: "own"}, vocabulary)) if given else []
    telling = [token for token in value if token not in _COMMONPLACE]
    distinctive = bool(found.value) and (len(telling) > 2 or len("".join(telling)) > 20)
    return Fingerprint(_shingles(value), tuple(value), distinctive, prose)


def usage(statements: Sequence[ast.stmt], names: Mapping[str, str], vocabulary: Vocabulary) -> Set[object]:
    """The surroundings of each use of the name that `names` replaces by MARK."""
    return surroundings([list(_tokens(statement, names, vocabulary)) for statement in statements])


def surroundings(runs: Sequence[list[str]]) -> Set[object]:
    return {shingle for run in runs for shingle in _shingles(run) if MARK in shingle}


def parameter_uses(function: Function, name: str, vocabulary: Vocabulary) -> Uses:
    names = {**dict.fromkeys(_locals(function), "#"), function.name: "own", name: MARK}
    return [run for statement in function.body if MARK in (run := list(_tokens(statement, names, vocabulary)))]


def _shingles(tokens: list[str]) -> frozenset[tuple[str, ...]]:
    padded = ["^", *tokens, "$"]
    return frozenset(zip(padded, padded[1:], padded[2:], strict=False))


def _locals(function: ast.AST) -> list[str]:
    nodes = list(ast.walk(function))
    names = [node.arg for node in nodes if isinstance(node, ast.arg)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return [name for name in dict.fromkeys(names) if name not in ("self", "cls")]


def _word(name: str, vocabulary: Vocabulary) -> str:
    return vocabulary.get(spelling(name), spelling(name))


def _tokens(root: ast.AST, names: Mapping[str, str], vocabulary: Vocabulary) -> Iterator[str]:
    pending = [root]
    while pending:
        node = pending.pop()
        if is_filler(node) or is_warning(node) or isinstance(node, ast.expr_context | ast.arguments):
            continue
        match node:
            case ast.Name(name):
                yield names.get(name) or _word(name, vocabulary)
            case ast.Attribute(value, name) if names.get(name) == "own" and last_name(value) not in _ITSELF:
                yield _word(name, vocabulary)  # Another object's method of the same name.
            case ast.Attribute(_, name) | ast.keyword(str(name)):
                # `self.size = size` and `f(size=size)` are often renamed along with the parameter.
                own = names.get(name) or names.get(name.lstrip("_"), "")
                yield own if own in ("own", MARK) else _word(name, vocabulary)
            case ast.Constant(str(text)) if names.get(text) == "own":
                yield "own"
            case ast.Constant(literal):
                yield hex(literal) if isinstance(literal, int) and literal.bit_length() > 64 else repr(literal)
            case ast.AnnAssign(target, _, assigned):
                yield "Assign"
                pending += filter(None, (assigned, target))
                continue
            case _:
                yield type(node).__name__
        pending += reversed(node.body if isinstance(node, SCOPES) else list(ast.iter_child_nodes(node)))

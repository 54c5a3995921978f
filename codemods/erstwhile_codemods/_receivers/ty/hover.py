"""Reads the types that ty prints. Whatever is not understood counts as unknown."""

from __future__ import annotations

import enum
import re
from dataclasses import dataclass

_TOKEN = re.compile(r"""b?"(?:[^"\\]|\\.)*"|->|[][()<>|&]""")
_CLASS = re.compile(r"(?:type\[|<class ')?([\w.]+)(@\w+)?(?:\*?$|[]['])")
_ENUM_MEMBER = re.compile(r"Literal\[(?:[\w.]+\.)?(\w+)\.\w+")
_VAGUE = re.compile(r"\b(?:Unknown|Any|Divergent|Todo)\b")
_MUTABLE = re.compile(r"\b(?:list|dict|set|deque|defaultdict|OrderedDict|ChainMap|\w*Queue|Weak\w+)\[")


class Form(enum.Enum):
    NONE = enum.auto()
    NEVER = enum.auto()
    CLASS = enum.auto()  # an instance of a class, or that class
    VARIABLE = enum.auto()  # `Self` or a type variable
    PLAIN = enum.auto()  # a module or a function
    UNKNOWN = enum.auto()


@dataclass(frozen=True, slots=True)
class Term:
    form: Form
    name: str = ""
    scope: str = ""  # the function or class that binds a variable


def alternatives(text: str) -> list[tuple[Term, ...]]:
    """The members of a union, each as the terms that it is all of."""
    if text.startswith(("def ", "async def ", "bound method ", "@", "Overload[")) and " | (" not in text:
        return [(Term(Form.PLAIN),)]
    return [
        tuple(_term(part) for part in _split(member, "&") if not part.startswith("~")) for member in _split(text, "|")
    ]


def is_vague(text: str) -> bool:
    return bool(_VAGUE.search(text))


def container_depth(text: str) -> int:
    """0 if a type has no part that can be filled later, 1 if it is just such a container, else 2."""
    inner = any(_MUTABLE.search(member, 1) for member in _split(text, "|"))
    return 2 if inner else int(bool(_MUTABLE.search(text)))


def words(text: str) -> set[str]:
    """The names of the classes anywhere in a type."""
    text = re.sub(r'Literal\[(b?"|-?\d|True|False)[^]]*\]', lambda found: _literal_class(found[1]), text)
    text = re.sub(r"~\w+|@\w+|\w+\.", "", text)
    return set(re.findall(r"[^\W\d]\w*", text)) - {"None", "Never", "class", "type"}


def _literal_class(opening: str) -> str:
    return {'"': "str", 'b"': "bytes", "True": "bool", "False": "bool"}.get(opening, "int")


def _term(text: str) -> Term:
    if text.startswith("(") and text.endswith(")") and "->" not in text:
        inner = alternatives(text[1:-1])
        known = [term for term in inner[0] if term.form is not Form.UNKNOWN]
        return known[0] if len(inner) == 1 and known else Term(Form.UNKNOWN)
    if "... omitted " in text:
        return Term(Form.UNKNOWN)  # ty shortens a long union, and what it leaves out may be anything
    if text in ("None", "Never"):
        return Term(Form[text.upper()])
    if text.startswith(("<module ", "(def ", "(bound method ")):
        return Term(Form.PLAIN)
    if found := _ENUM_MEMBER.match(text):
        return Term(Form.CLASS if len(set(re.findall(r"(\w+)\.\w+[],]", text))) == 1 else Form.UNKNOWN, found[1])
    if found := re.match(r'Literal\[(b?"|-?\d|True|False)|LiteralString$', text):
        mixed = re.search(r", [A-Za-z_][\w.]*\.\w+[],]", text)
        return Term(Form.UNKNOWN) if mixed else Term(Form.CLASS, _literal_class(found[1] or '"'))
    if not (found := _CLASS.match(text)) or is_vague(name := found[1].rpartition(".")[2]) or name == "type":
        return Term(Form.UNKNOWN)
    return Term(Form.VARIABLE, name, found[2][1:]) if found[2] else Term(Form.CLASS, name)


def _split(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        if token[0] in ("(", "[", "<"):
            depth += 1
        elif token[0] in (")", "]", ">"):
            depth -= 1
        elif token[0] == "->" and not depth:
            break
        elif token[0] == separator and not depth:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()]

"""Carries a rename into prose: rewrites what surely names the old thing, and lists what may."""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ... import _dotted as dotted
from ..._errors import FileError
from ..._semantics.bindings import FUNCTIONS
from ..._source.code_blocks import PAGE_SUFFIXES
from ..._source.document import Document, read_bytes
from ..._source.edits import Change
from ..._source.history import is_history
from ..api import Api
from ..package_files import change_to
from ..presence import constructor_of
from .drafts import drafted
from .recording import path_today
from .subject import Subject

PROSE = (*PAGE_SUFFIXES, ".txt")
# A path between backticks, in a role's `<target>`, or in mkdocstrings' `[text][path]`; or the argument of a directive.
_REFERENCE = re.compile(
    r"(?:(?:`[~!]?|<~?(?=[\w.]+>`)|\]\[)(?P<path>\w+(?:\.\w+)+)(?=[`>\]()])"
    r"|^[ \t]*(?:\.\. (?:py:)?(?P<directive>\w+)::|:::|(?:```|:::)\{(?:py:)?(?P<myst>\w+)\})[ \t]+(?P<target>[\w.]+))",
    re.MULTILINE,
)
_SCOPES = ("module", "currentmodule", "automodule")
_OBJECTS = re.compile(r"(auto)?(function|class|exception|data|decorator|method|attribute|property)")


def carry_along(
    api: Api, subject: Subject, files: Iterable[Path], changes: Mapping[Path, Change]
) -> dict[Path, Change]:
    """The changes of the files whose prose changes too."""
    found = {}
    own = _documenting(api, subject)
    for file in files:
        with contextlib.suppress(FileError):
            if is_history(file) or _word(subject).encode() not in (data := drafted(file, changes)):
                continue
            text, pieces, done = data.decode("utf-8", "surrogateescape"), [], 0
            for start, end, holder in _passages(file, data, text):
                passage = _with_new_paths(api, subject, text[start:end])
                pieces += [text[done:start], _with_new_keyword(subject, passage) if (file, holder) in own else passage]
                done = end
            if (result := "".join([*pieces, text[done:]]).encode("utf-8", "surrogateescape")) != data:
                found[file] = change_to(file, read_bytes(file), result)
    return found


def places_left(subject: Subject, files: Iterable[Path], changes: Mapping[Path, Change]) -> Iterator[tuple[Path, int]]:
    """An everyday word counts only where it is written as code."""
    word = re.escape(_word(subject))
    forms = rf"`[~\w.]*\b{word}\b[\w.()]*`|(?::: [\w.]*|:param |:type |:members:.*|\bimport .*)\b{word}\b"
    if subject.kinds == ("parameter",):
        forms += rf"|\b{word}=|\*{word}\*"
    else:
        forms += rf"|\b{word}\b" if re.search(r"[a-z]_|[a-z][A-Z]", word) else rf"|\w\.{word}\b|\b{word}[(.]\w"
    for file in files:
        with contextlib.suppress(FileError):
            if _word(subject).encode() in (data := drafted(file, changes)):
                text = data.decode("utf-8", "surrogateescape")
                # Other functions have parameters of that name, which their own docstrings describe.
                if subject.kinds != ("parameter",) or file.suffix in PROSE or subject.found.name in text:
                    spans = ((start, end) for start, end, _ in _passages(file, data, text))
                    starts = (each.start() for span in spans for each in re.compile(forms).finditer(text, *span))
                    yield from ((file, line) for line in dict.fromkeys(text.count("\n", 0, at) + 1 for at in starts))


def _word(subject: Subject) -> str:
    return dotted.last(subject.old)


def _passages(file: Path, data: bytes, text: str) -> Iterator[tuple[int, int, str]]:
    """The spans of prose, each with the path of the class or function whose docstring it is."""
    if file.suffix in PROSE:
        yield 0, len(text), ""
    elif file.suffix in (".py", ".pyi"):
        starts = [0, *(each.end() for each in re.finditer(r"\r\n|\r|\n", text)), len(text)]
        for node, holder in _docstrings(Document(file, data).main().tree, ""):
            yield starts[node.lineno - 1], starts[node.end_lineno or node.lineno], holder


def _docstrings(scope: ast.AST, path: str) -> Iterator[tuple[ast.Expr, str]]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            yield node, path
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            is_scope = isinstance(node, (ast.ClassDef, *FUNCTIONS))
            yield from _docstrings(node, dotted.join(path, getattr(node, "name", "")) if is_scope else path)


def _with_new_paths(api: Api, subject: Subject, text: str) -> str:
    scope = ""

    def today(match: re.Match[str]) -> str:
        nonlocal scope
        written, directive = match["path"] or match["target"], match["directive"] or match["myst"] or ""
        new = path_today(api, subject, written)
        if directive in _SCOPES:
            scope = written
        elif new == written and scope and _OBJECTS.fullmatch(directive) and subject.kinds != ("module",):
            new = path_today(api, subject, f"{scope}.{written}").removeprefix(f"{scope}.")
        return match[0].removesuffix(written) + new

    return text if subject.kinds == ("parameter",) else _with_underlines(text, _REFERENCE.sub(today, text))


def _with_underlines(before: str, after: str) -> str:
    """A title that has grown must not outgrow its underline."""
    lines = after.split("\n")
    for number, old in enumerate(before.split("\n")[:-1]):
        rule = lines[number + 1].rstrip("\r")
        if old != lines[number] and re.fullmatch(r"([-=~^*+#\"'])\1{2,}", rule) and len(rule) >= len(old.rstrip()):
            lines[number + 1] = rule[0] * (len(lines[number].rstrip()) - len(rule)) + lines[number + 1]
    return "\n".join(lines)


def _documenting(api: Api, subject: Subject) -> set[tuple[Path | None, str]]:
    """The docstrings that describe a renamed parameter."""
    if "parameter" not in subject.kinds:
        return set()
    holders = filter(None, (subject.found, constructor_of(api, subject.found)))
    return {(api.file_of(each.module), each.path.removeprefix(f"{each.module}.")) for each in holders}


def _with_new_keyword(subject: Subject, text: str) -> str:
    """In a Sphinx field, a Google or NumPy heading, and as `name` or *name*."""
    old = re.escape(subject.old)
    forms = rf"(:(?:param|type|keyword|arg)(?: [^:\n]+)? ){old}(?=:)|(^[ \t]+){old}(?= ?:| \()|([`*]){old}(?=[`*])"
    return re.sub(forms, lambda found: found[0].removesuffix(subject.old) + subject.new, text, flags=re.MULTILINE)

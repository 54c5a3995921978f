"""Where a page of Markdown or reST has blocks of Python. Nothing here parses them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .layers import line_end

_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd")
PAGE_SUFFIXES = (*_MARKDOWN, ".rst")

_PYTHON = rb"(?:i?python[23]?|py3?|pyi|pycon)"
_FENCE = re.compile(rb"```+|~~~+")
_BEFORE_FENCE = re.compile(rb"(?:[ \t>]|[-*+:][ \t]|\d{1,9}[.)][ \t])*+")  # quotes, and the marks of lists
_INFO = re.compile(
    rb"[ \t]*(?:\{(?:code|code-block|code-cell|sourcecode)\}[ \t]*|\{[ \t]*\.?)?%b(?![\w+-])"
    rb"|\{(?:testcode|testsetup|testcleanup|jupyter-execute|plot|code-cell(?=\}[ \t]*$))\}" % _PYTHON,
    re.IGNORECASE,
)
# MyST's directives hold Markdown, but for those that quote something.
_HOLDS_MARKDOWN = re.compile(rb"\{(?!code|sourcecode|raw|eval-rst|testoutput|parsed-literal)[\w:-]+\}")
_OPTIONS = re.compile(rb"(?:[ \t>]*:[\w-]+:.*\n)*+(?:[ \t>]*---\n(?:.*\n)*?[ \t>]*---\n)?")

_DIRECTIVE = re.compile(rb"[ \t]*(?:[-*+] +|\d+\. +)?(\.\. +)(?:([\w:-]+?) ?::[ \t]*(.*))?")
_CODE_DIRECTIVES = (b"code", b"code-block", b"sourcecode", b"ipython")
_PYTHON_DIRECTIVES = (b"testcode", b"testsetup", b"testcleanup", b"doctest", b"jupyter-execute", b"plot")
_QUOTING_DIRECTIVES = (*_CODE_DIRECTIVES, b"raw", b"parsed-literal", b"testoutput")
_LANGUAGE = re.compile(_PYTHON, re.IGNORECASE)
_LIST_MARK = re.compile(rb"[ \t]*(?:[-*+] +|(?:\d+|#)[.)] +)?")
_MAY_OPEN = re.compile(rb"::[ \t]*+(?:%b|default)?[ \t]*+\n" % _PYTHON, re.IGNORECASE)
_BARE_FENCES = re.compile(rb"```(?=[ \t]*+\n((?:[^`\"']++|(?!```|\"\"\"|''').)*+)```)", re.DOTALL)
_INDENTED_RUN = re.compile(rb"(?<=\n\n)(?:(?: {4}|\t).*+(?:\n(?:[ \t]*+\n)*+|\Z))++")
_PYTHON_FENCES = [re.compile(rb"(%b+)(?=%b)" % (mark, _INFO.pattern), re.IGNORECASE) for mark in (b"```", b"~~~")]


class Block(NamedTuple):
    opening: int  # where the line of its fence or directive starts
    start: int
    end: int  # after a line end, or at the end of the text
    quotes: int = 0  # how many `>` start each line
    is_declared: bool = True  # false if it names no language


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in _MARKDOWN


def blocks_in(path: Path, text: bytes) -> Iterator[Block]:
    if path.suffix.lower() in PAGE_SUFFIXES:
        yield from _in_markdown(text) if is_markdown(path) else _indented(text)


def blocks_in_docstring(text: bytes, column: int) -> list[Block]:
    """It may be written in either language. `column` is where its quotes start."""
    fenced = [block for block, may_be_python in _fenced(text) if may_be_python]
    indented = (
        it for it in _indented(text, column) if not any(each.opening <= it.opening < each.end for each in fenced)
    )
    return sorted([*fenced, *indented])


@lru_cache(maxsize=2048)
def rough_blocks(code: bytes) -> list[tuple[int, int]]:
    """Spans of a module, in order and apart, outside of which its docstrings have no block."""
    spans = []
    for found in _MAY_OPEN.finditer(code):
        line = code[code.rfind(b"\n", 0, found.start()) + 1 : found.end() - 1]
        directive = _DIRECTIVE.match(line)
        if not directive or (directive[2] or b"").lower() in (*_CODE_DIRECTIVES, *_PYTHON_DIRECTIVES):
            spans.append((found.start(), _body(code, found.end() - 1, len(line) - len(line.lstrip())).end()))
    for found in (found for fence in _PYTHON_FENCES for found in fence.finditer(code)):
        end = code.find(found[1], found.end())
        spans.append((found.start(), len(code) if end < 0 else end))
    spans += (found.span(1) for found in _BARE_FENCES.finditer(code))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged


def meets_block(code: bytes, start: int, end: int) -> bool:
    """Whether a span of a module may hold a part of a docstring's block."""
    spans = rough_blocks(code)
    index = bisect_left(spans, (end,))
    return bool(index) and start < spans[index - 1][1]


def _body(text: bytes, position: int, indent: int) -> re.Match[bytes]:
    """What is indented below the line that ends at a position. The group has the lines before the first blank one."""
    pattern = rb"((?:\n[ \t]+\S.*)*+)(?:\n[ \t]*$|\n(?: {%d}[ \t]| *\t).*)*+" % indent
    found = re.compile(pattern, re.M).match(text, position)
    assert found
    return found


def _in_markdown(text: bytes) -> Iterator[Block]:
    """An indented block has no line that opens it."""
    done = 0
    for block, may_be_python in [*_fenced(text), (Block(len(text), len(text), len(text)), False)]:
        for run in _INDENTED_RUN.finditer(text, done, block.opening):
            yield Block(run.start(), *run.span(), is_declared=False)
        yield from [block] * may_be_python
        done = block.end


def _fenced(text: bytes) -> Iterator[tuple[Block, bool]]:
    fences, containers = _fences(text), list[bytes]()
    for opening, fence, info in fences:
        if b"`" in info and fence.startswith(b"`"):
            continue  # code within a line
        is_python = bool(_INFO.match(info))
        if containers and fence.startswith(containers[-1]) and not info.strip():
            containers.pop()
            continue
        if not is_python and _HOLDS_MARKDOWN.match(info):
            containers.append(fence)
            continue
        closings = (at for at, other, rest in fences if other.startswith(fence) and not rest.strip())
        start, end = min(line_end(text, opening) + 1, len(text)), next(closings, len(text))
        options = _OPTIONS.match(text, start, end) if is_python else None
        quotes = text.count(b">", opening, text.index(fence, opening))
        yield Block(opening, options.end() if options else start, end, quotes, is_python), is_python or not info.strip()


def _fences(text: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each line that may open or close a block: its offset, its fence, and what follows that."""
    position = 0
    search = _FENCE.search if b"~~~" in text else re.compile(rb"````*").search  # a plain start is found sooner
    while found := search(text, position):
        start, position = text.rfind(b"\n", 0, found.start()) + 1, line_end(text, found.end())
        if _BEFORE_FENCE.fullmatch(text, start, found.start()):
            yield start, found[0], text[found.end() : position]


def _indented(text: bytes, first_column: int = 0) -> Iterator[Block]:
    position, highlight = 0, b""
    while (found := text.find(b"::", position)) >= 0:
        opening, position = text.rfind(b"\n", 0, found) + 1, line_end(text, found)
        line = text[opening:position]
        if directive := _DIRECTIVE.match(line):
            name, argument, indent = (directive[2] or b"").lower(), (directive[3] or b"").strip(), directive.start(1)
            highlight = argument if name == b"highlight" else highlight
            if name not in (*_QUOTING_DIRECTIVES, *_PYTHON_DIRECTIVES):
                continue  # its body is reST
            language = (argument or highlight) if name in _CODE_DIRECTIVES else b"text"
            language = b"python" if name in _PYTHON_DIRECTIVES else language
        elif line.rstrip().endswith(b"::") and text.startswith(b"\n", position):
            language, indent = highlight, len(next(_LIST_MARK.finditer(line))[0])
        else:
            continue
        body = _body(text, position, indent if opening else indent + first_column)
        # A directive's options, or more of the paragraph, come before the first blank line.
        start, end = min(body.end(1) + 1, len(text)), min(body.end() + 1, len(text))
        if body[1] and not directive:
            continue
        if body[1] and not body[1].lstrip().startswith(b":"):
            start = position + 1
        position = body.end()
        if language in (b"", b"default") or _LANGUAGE.fullmatch(language):
            yield Block(opening, start, end, is_declared=language not in (b"", b"default"))

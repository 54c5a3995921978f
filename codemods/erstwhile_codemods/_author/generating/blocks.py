"""Puts marked blocks into a module's text, and takes them out again so that not a byte of them is left."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from erstwhile._compiling import BEGIN, END, UNLINTED
from erstwhile._entry import COMPILED_NAME

_NOTE = "by `erstwhile generate`; do not edit"
_SPACED = "with the blank lines above; do not edit"
_BLOCK = re.compile(
    rb"(?P<gap>(?:^\r?\n)*)^(?P<indent>[ \t]*)%b.*?^[ \t]*%b[^\n]*\n?" % (BEGIN.encode(), END.encode()), re.M | re.S
)
# The two things that a block needs of the library's own lines.
_MARK = "  # erstwhile: generated"
_METACLASS_MARK = f"  # fmt: skip  # noqa: E501, RUF100{_MARK}, the metaclass"
_OWN_IGNORE = re.compile(rb"  # type: ignore\[[^\]]*\]%b(?!,)" % _MARK.encode())
_SHARED_IGNORE = re.compile(rb"(# type: ignore\[)[^\]]*?unused-ignore, ([^\n]*?)%b, in part" % _MARK.encode())
_METACLASS = re.compile(rb", metaclass=\w+(\):[^\n]*?)%b" % _METACLASS_MARK.encode())
_IGNORE = re.compile(r"#\s*type:\s*ignore(\[?)")
_SHORT = 64  # With its indent, a line of this length fits in 79 columns.
_IMPORTS = {"deprecated": "typing_extensions", "EnumMeta": "enum"}
_DESCRIPTOR = """\
{T} = {typing}.TypeVar("{T}")
class {name}({typing}.Generic[{T}]):
    @{deprecated}("This attribute has a new name.")
    def __get__(self, instance: object, owner: object = None) -> {T}: ...
    @{deprecated}("This attribute has a new name.")
    def __set__(self, instance: object, value: {T}) -> None: ..."""


def has_blocks(data: bytes) -> bool:
    return BEGIN.encode() in data


def is_all_generated(file: Path) -> bool:
    """Such a file is no module of the library's own: it is the compiled manifest, or a stub for an old module."""
    if (file.suffix != ".pyi" and file.stem != COMPILED_NAME) or not file.is_file():
        return False
    return has_blocks(data := file.read_bytes()) and not without_blocks(data)


def without_blocks(data: bytes) -> bytes:
    def gap_left(block: re.Match[bytes]) -> bytes:
        # A block that stands right above code has no blank lines of its own.
        if _SPACED.encode() in block[0]:
            return b""
        return block["gap"] if re.match(rb"%b\S" % block["indent"], data[block.end() : block.end() + 200]) else b""

    if _MARK.encode() not in (data := _BLOCK.sub(gap_left, data) if has_blocks(data) else data):
        return data
    return _OWN_IGNORE.sub(b"", _METACLASS.sub(rb"\1", _SHARED_IGNORE.sub(rb"\1\2", data)))


def silenced(line: str, *, mypy: Iterable[str] = (), ruff: Iterable[str] = ()) -> str:
    """Whether a tool objects depends on the library's settings, so no tool may object to the comment itself."""
    if codes := sorted(set(mypy)):
        line += f"  # type: ignore[{', '.join(codes)}, unused-ignore]"
    codes = sorted({*ruff, *(["E501"] if len(line) > _SHORT else [])})
    return f"{line}  # noqa: {', '.join(codes)}, RUF100" if codes else line


@dataclass(slots=True)
class _Block:
    indent: str
    mypy: Sequence[str] = ()  # what it would say of the `if` itself
    checked: list[str] = field(default_factory=list)  # under `if TYPE_CHECKING:`
    unchecked: list[str] = field(default_factory=list)  # under its `else:`
    overloads: list[str] = field(default_factory=list)  # under an `if` of their own, or mypy does not join them
    last: list[str] = field(default_factory=list)  # right above the library's next line


class Draft:
    """One file without its blocks, and what is to be declared in it. A file that does not exist yet has no `data`."""

    def __init__(self, data: bytes, tree: ast.Module, *, is_stub: bool, taken: Iterable[str] = ()) -> None:
        self.is_stub, self._tree, self._is_new = is_stub, tree, not data and is_stub
        self._encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        text = data.decode(self._encoding)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.lines = io.StringIO(text, newline="").readlines()
        self._step = "\t" if re.search(r"^\t", text, re.M) else "    "
        self._taken = {*re.findall(r"\w+", text), *taken}
        classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
        tuples = (node for node in classes if any(ast.unparse(base).endswith("NamedTuple") for base in node.bases))
        self._in_tuples = {statement for node in tuples for statement in node.body}
        self._helpers: dict[str, str] = {}
        self._blocks: dict[tuple[int, int], _Block] = {}  # by the number of lines above, then innermost first

    def helper(self, name: str) -> str:
        """A private name for `typing`, `deprecated` or the like, which means nothing else in this file."""
        if name not in self._helpers:
            spelling = f"_{name}"
            while spelling in self._taken:
                spelling += "_"
            self._helpers[name] = spelling
        return self._helpers[name]

    def typing(self, name: str) -> str:
        return f"{self.helper('typing')}.{name}"

    def descriptor(self) -> str:
        """A generic class for a deprecated class attribute."""
        for needed in ("deprecated", "Value"):
            self.helper(needed)
        return self.helper("OldAttribute")

    def header_of(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
        return "".join(self.lines[_first_line(node) - 1 : max(node.body[0].lineno - 1, node.lineno)])

    def starts_line(self, statement: ast.stmt) -> bool:
        """Not so in `class Empty: pass`, where no block fits."""
        return not self.lines[statement.lineno - 1].encode()[: statement.col_offset].strip()

    def above(self, statement: ast.stmt) -> _Block:
        return self._beside(statement, _first_line(statement) - 1)

    def below(self, statement: ast.stmt) -> _Block:
        return self._beside(statement, statement.end_lineno or statement.lineno)

    def _beside(self, statement: ast.stmt, count: int) -> _Block:
        block = self._block(count, self._indent(statement))
        if statement in self._in_tuples:  # mypy allows no `if` there, and so knows no old name.
            block.mypy = ["misc"]
        return block

    def at_end(self) -> _Block:
        return self._block(len(self.lines), "")

    def ignore(self, node: ast.FunctionDef | ast.AsyncFunctionDef, codes: Sequence[str]) -> None:
        """Keep mypy from objecting that a definition does not fit what is declared above it."""
        listed = f"{', '.join(codes)}, unused-ignore"
        # mypy blames the first decorator, where there is one, and pyright the `def`.
        for number in {node.lineno, *(decorator.lineno for decorator in node.decorator_list[:1])}:
            code, comment = _split_comment(self.lines[number - 1].rstrip("\r\n"))
            if not (present := _IGNORE.match(comment.lstrip())):
                self._replace(number, f"{code}  # type: ignore[{listed}]{_MARK}{comment}")
            elif present[1]:
                self._replace(number, f"{code}{comment.replace('[', f'[{listed}, ', 1)}{_MARK}, in part")

    def give_metaclass(self, node: ast.ClassDef, name: str) -> bool:
        """Only a class whose bases are on its first line can take one."""
        code, comment = _split_comment(self.lines[node.lineno - 1].rstrip("\r\n"))
        if fits := code.endswith("):") and not code.endswith(",):") and not node.keywords:
            self._replace(node.lineno, f"{code[:-2]}, metaclass={name}):{comment}{_METACLASS_MARK}")
        return fits

    def indented(self, line: str, beside: ast.stmt) -> str:
        return line and self._indent(beside) + line.replace("    ", self._step, line.startswith(" "))

    def insert(self, count: int, lines: Sequence[str]) -> None:
        """Put ordinary code after so many lines. It shifts those below, so go from the bottom up, and add no block."""
        if count and not self.lines[count - 1].endswith(("\n", "\r")):
            self.lines[count - 1] += self._newline
        self.lines[count:count] = [line + self._newline for line in lines]

    def result(self) -> bytes:
        self._blocks = {key: each for key, each in self._blocks.items() if each.checked or each.overloads}
        if not self._blocks:
            return "".join(self.lines).encode(self._encoding)
        first = min(self._blocks)[0]
        holder = next((each for each in self._tree.body if (each.end_lineno or 0) >= first + self._is_top(first)), None)
        if holder and hasattr(holder, "name"):  # Nothing may come between a function's overloads.
            holder = next(each for each in self._tree.body if getattr(each, "name", "") == holder.name)
        opening = self.above(holder) if holder else self.at_end()
        opening.checked[:0] = self._preamble()
        lead = self._lead(holder)
        lines = list(self.lines)
        if lines and not lines[-1].endswith(("\n", "\r")):
            lines[-1] += self._newline
        for (count, _), block in sorted(self._blocks.items(), reverse=True):
            follows = re.match(rf"{block.indent}\S", self.lines[count]) if count < len(self.lines) else None
            # Formatters let an implementation stand right below its overloads, but not a comment.
            is_spaced = bool(follows and count and block.overloads and self.lines[count - 1].rstrip().endswith("..."))
            gap = [] if (follows and not is_spaced) or not count else [""] * (1 if block.indent or self.is_stub else 2)
            text = self._text(block, lead if block is opening else [])
            text[0] = text[0].replace(_NOTE, _SPACED) if is_spaced else text[0]
            lines[count:count] = [line + self._newline for line in gap + text]
        return "".join(lines).encode(self._encoding, "backslashreplace")

    def _is_top(self, count: int) -> bool:
        return (count, 0) in self._blocks and min(self._blocks) == (count, 0)

    def _preamble(self) -> list[str]:
        names = {name: self._helpers[name] for name in _IMPORTS if name in self._helpers}
        imports = (f"from {_IMPORTS[name]} import {name} as {spelling}" for name, spelling in names.items())
        lines = [silenced(line, ruff=["I001", "UP035"]) for line in imports]
        if name := self._helpers.get("OldAttribute"):
            spellings = {key: self.helper(key) for key in ("typing", "deprecated")}
            text = _DESCRIPTOR.format(name=name, T=self.helper("Value"), **spellings)
            lines += [silenced(line, ruff=["UP046"] if line[0] == "c" else []) for line in text.splitlines()]
        return lines

    def _lead(self, holder: ast.stmt | None) -> list[str]:
        """What the first block runs. `holder` is the statement that it stands above."""
        if self.is_stub and "typing" not in self._helpers:
            return []
        lines = [f"import typing as {self.helper('typing')}  # isort: skip  # noqa: E402, ICN001, RUF100"]
        before = self._tree.body[: self._tree.body.index(holder)] if holder else []
        if before and isinstance(before[-1], ast.Import | ast.ImportFrom) and hasattr(holder, "decorator_list"):
            # Import sorters want as many blank lines as before only if a definition still follows the imports.
            lines.insert(0, f"def {self.helper('end_of_imports')}() -> None: ...")
        return lines

    def _text(self, block: _Block, lead: list[str]) -> list[str]:
        def inside(lines: list[str]) -> list[str]:
            return [re.sub(r"^(?:    )*", lambda gap: self._step * (1 + len(gap[0]) // 4), line) for line in lines]

        body, eager = list(lead), ["TID255"] if "__lazy_modules__" in self._taken else []
        for lines, otherwise in ((block.checked, block.unchecked), (block.overloads, [])):
            if self.is_stub:
                body += [line.removeprefix(self._step) for line in inside(lines)]
            elif lines:
                body += [silenced(f"if {self.typing('TYPE_CHECKING')}:", mypy=block.mypy, ruff=eager), *inside(lines)]
                body += ["else:", *inside(otherwise)] if otherwise else []
        if self._is_new:
            body = [
                *UNLINTED,
                *(re.sub(r"  # (type: ignore|noqa|isort).*", "", line) for line in body),
            ]
        lines = [f"{BEGIN} {_NOTE}", "# fmt: off", *body, "# fmt: on", *block.last, END]
        return [block.indent + line for line in lines]

    def _block(self, count: int, indent: str) -> _Block:
        return self._blocks.setdefault((count, -len(indent)), _Block(indent))

    def _indent(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _replace(self, number: int, text: str) -> None:
        line = self.lines[number - 1]
        self.lines[number - 1] = text + line[len(line.rstrip("\r\n")) :]


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def _split_comment(line: str) -> tuple[str, str]:
    """The comment comes with the spaces before it. The line may end inside brackets."""
    try:
        for token in tokenize.generate_tokens(io.StringIO(line).readline):
            if token.type == tokenize.COMMENT:
                code = line[: token.start[1]].rstrip()
                return code, line[len(code) :]
    except tokenize.TokenError:
        pass
    return line, ""

"""Seeded random programs over the library of cases/library.txt. Each appends what it computes to a global `seen`.

A program has few uses, so that one which the command overlooks is not rescued by its neighbour.
"""

import random
import re
import textwrap
from dataclasses import dataclass


@dataclass(frozen=True)
class Use:
    """In `code`, `@` stands for `module.name`. All its lines but the last prepare the value that the last gives."""

    module: str
    name: str
    code: str
    new_word: str = ""


@dataclass(frozen=True)
class Program:
    name: str
    files: dict
    is_provable: bool


def canvas(code):
    return Use("shapes", "Canvas", code)


OLD = [
    Use("shapes", "calc_area", "@(2, 3)", "area"),
    Use("shapes", "calc_area", "list(map(@, [1], [2]))", "area"),
    Use("shapes", "areaOf", "@(2, h=4)", "area"),
    Use("shapes", "largest", "(@([1]), max(1, 2))", "max"),
    Use("shapes", "dump", "@(5)", "save"),
    Use("shapes", "dump", "@(5)", "shapes_io"),
    Use("shapes", "blank", "@().frame()", "Canvas"),
    Use("shapes", "Poly", "isinstance(@(), @)", "Polygon"),
    Use("shapes", "real", "@(2)", "float"),
    Use("shapes", "tidy", "@(3)", "helpers"),
    Use("shapes", "mix_up", "@(1)", "mix"),
    Use("shapes.core", "mix_up", "@(1)", "mix"),
    Use("shapes.core", "Brush", "bool(@())", "Pencil"),
    Use("shapes.util", "clamp", "@(7)", "helpers"),
    Use("shapes.util", "lerp", "@(7)", "helpers"),
    Use("shapes.util", "bound", "@(7)", "limit"),
    Use("shapes.files", "load", "@('4')", "readers"),
    Use("sketch", "draw", "@()", "drawing"),
    Use("sketch.pens", "WIDTH", "@", "drawing"),
    Use("shapes", "render", "@(1, colour='r')", "color"),
    Use("shapes", "render", "@(\n    1,  # Which one.\n    colour='r',\n)"),
    Use("shapes", "render", "@(1, **{'colour': 'r'})"),
    Use("shapes", "render", "import functools\nfunctools.partial(@, colour='r')(1)"),
    Use("shapes", "fill", "@(1, 'dash-dot')"),
    Use("shapes", "fill", "@(1, style='dash-dot' if seen else 'solid')"),
    Use("shapes", "LOWEST", "(@ ** 2, 1 - @, @.real)"),
    Use("shapes", "total", "2 * @(1 if seen else 2, b=-3)"),
    Use("shapes", "total", "-@(@(4))"),
    Use("shapes", "sort_rows", "@(n for n in (2, 1))", "sort"),
    Use("shapes", "copy_to", "@('a', target='b', fast=True)", "transfer"),
    Use("shapes", "attach", "@(1, 2)"),
    Use("shapes", "Mode", "(@.QUICK.value, @['QUICK'].value)"),
    canvas("@(bg='r').ground"),
    canvas("@().draw_line(2)"),
    canvas("@().paint(fg='r')"),
    canvas("@().spread(by=3)"),
    canvas("getattr(@(), 'nlayers')"),
    canvas("c# = @()\nc#.setTitle('t')\nc#.title"),
    canvas("class S#(@):\n    def draw_line(self, n):\n        return super().draw_line(n) + 1\nS#().frame()"),
    canvas("class S#(@):\n    # Thin.\n    draw_line = lambda self, n: 0\nS#().frame()"),
    canvas("class S#(@):\n    def paint(self, fg='k'):\n        return fg * 2\n(S#().wash(), S#().paint(fg='r'))"),
    canvas("class S#(@):\n    async def flush_all(self):\n        return 2\nfinish(S#().close())"),
]
DOUBTFUL = [
    Use("shapes", "render", "o# = {'colour': 'r'}\n@(1, **o#)"),
    Use("shapes", "fill", "s# = 'dash-dot'\n@(1, s#)"),
    Use("shapes", "common", "@(1, 2)"),
    Use("shapes", "who", "@()"),
    Use("shapes", "sort_rows", "list(map(@, [[2, 1]]))"),
    Use("shapes", "copy_to", "@(seen.append(1), len(seen))"),
]
CURRENT = [
    Use("shapes", "area", "@(2, 3)", "calc_area"),
    Use("shapes", "render", "@(1, color='r')", "colour"),
    Use("shapes", "fill", "@(1, 'dashdot')"),
    Use("shapes", "attach", "@(None, 1, 2)"),
    Use("shapes.helpers", "limit", "@(7)", "bound"),
    Use("shapes_io.readers", "load", "@('4')", "files"),
    Use("drawing.pens", "WIDTH", "@", "sketch"),
    canvas("@(background='r').line(2)"),
    canvas("class S#(@):\n    def line(self, n):\n        return 0\nS#().frame()"),
]
# `$` is a word that the library also has. Every one of these must keep its meaning.
LOOKALIKES = [
    "def f#($):\n    return $\nseen.append(f#($=1))",
    "seen.append([$ for $ in (1, 2)])",
    "seen.append((lambda $=3: $)())",
    "class K#:\n    $ = 4\nseen.append(K#.$)",
    "class K#:\n    def $(self):\n        return 5\nseen.append(K#().$())",
    "def f#():\n    import os as $\n    return $.sep\nseen.append(f#())",
    "def f#():\n    try:\n        1 / 0\n    except Exception as $:\n        return str($)\nseen.append(f#())",
    "def f#():\n    match [6]:\n        case [$]:\n            return $\nseen.append(f#())",
    "def f#():\n    if $ := 7:\n        return (lambda: $)()\nseen.append(f#())",
    "seen.append('the $ of it')  # shapes.$",
]
LOOKALIKE_WORDS = ["calc_area", "dump", "real", "util", "sketch", "draw_line", "nlayers", "colour", "total", "area"]
EXPRESSIONS = [
    *["seen.append(%s)"] * 3,
    "seen.append(\n    # The value.\n    %s\n)",
    "seen.append((lambda:%s)())",
    "seen.extend([%s for _ in 'ab'])",
    "seen.append({None:%s})",
    "seen.append({}.get('area') or %s)",
    "seen.append((lambda given=%s: given)())",
    "n# = 1.\n%s\nseen.append(n#)",
    "pass; seen.append(%s); pass",
]
BLOCKS = [
    *["%s"] * 3,
    "def f#():\n%s\nf#()",
    "async def f#():\n%s\nfinish(f#())",
    "class C#:\n    def run(self):\n%%s\nC#().run()",
    "def f#():\n    def inner():\n%%s\n    inner()\nf#()",
    "for _ in range(2):\n%s",
    "if seen is not None:\n%s",
    "try:\n%s\nfinally:\n    pass",
]
FROM_LAYOUTS = [
    "from {0} import {1}",
    "from {0} import {1}  # noqa: F401",
    "from {0} import({1})",
    "from {0} import (\n    {2},  # Needed.\n)",
    "from {0} import (  # Some (not all).\n    {2}\n)",
    "from {0} \\\n    import {1}",
    "import os; from {0} import {1}; import sys",
]
IMPORT_LAYOUTS = ["import {}", "import os, {}", "import {}, sys  # Both.", "import \\\n    {}", "pass; import {}"]
GUARDS = [*["%s"] * 4, "try:\n%s\nexcept ImportError:\n    raise", "if seen is not None:\n%s"]
SAVED_AS = [
    *[lambda text: text.encode()] * 3,
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: re.sub(r"(?m)^(?:    )+", lambda indent: "\t" * (len(indent[0]) // 4), text).rstrip().encode(),
    lambda text: f"# coding: latin-1\n# caf\xe9\n{text}".encode("latin-1"),
]


def programs(seed, count, *, are_old=True):
    return [_Writer(random.Random(f"{seed} {n}"), f"p{n}", are_old).program() for n in range(count)]


def _nested(template, body):
    depth = 2 if "%%s" in template else int(template != "%s")
    return template.replace("%%s", "%s") % textwrap.indent(body, "    " * depth)


class _Writer:
    def __init__(self, chance, name, are_old):
        self.chance, self.name, self.are_old = chance, name, are_old
        self.header, self.shared, self.bound, self.serial = [], [], set(), 0
        self.is_provable = True

    def program(self):
        uses = [self._use() for _ in range(self.chance.choice([1, 1, 2, 3]))]
        self.bound = {word for use in uses for word in (use.name, *use.module.split("."))}
        blocks = [self._block(use) for use in uses]
        for _ in range(self.chance.randrange(3)):
            word = self.chance.choice([*LOOKALIKE_WORDS, *(use.name for use in uses)])
            blocks.append(self._numbered(self.chance.choice(LOOKALIKES)).replace("$", word))
        self.chance.shuffle(blocks)
        files = {f"{self.name}.py": self.chance.choice(SAVED_AS)("\n".join([*self.header, *blocks, ""]))}
        if self.shared:
            files[f"{self.name}_shared.py"] = "\n".join([*self.shared, ""]).encode()
        return Program(self.name, files, self.is_provable)

    def _use(self):
        if self.are_old and self.chance.random() < 0.08:
            self.is_provable = False
            return self.chance.choice(DOUBTFUL)
        return self.chance.choice(OLD if self.are_old else CURRENT)

    def _numbered(self, code):
        """A `#` right after a name makes that name unique."""
        self.serial += 1
        for letter in "cfnosCKS":
            code = code.replace(f"{letter}#", f"{letter}{self.serial}")
        return code

    def _block(self, use):
        if use.code.startswith("class") and self.chance.random() < 0.5:
            imports, code = self._subclass_elsewhere(use)
        else:
            imports, spelling = self._import(use)
            code = self._numbered(use.code).replace("@", spelling)
        *setup, value = [code] if code.endswith("\n)") else code.split("\n")
        body = [*setup, self._numbered(self.chance.choice(EXPRESSIONS)) % value]
        if "*" in imports or self.chance.random() < 0.6:
            self.header.append(imports)
        else:
            body.insert(0, imports)
        if use.new_word and use.new_word not in self.bound and use.new_word != "max" and self.chance.random() < 0.3:
            self.is_provable = False  # a clash may leave no way to spell the new name
            body = [f"{use.new_word} = 'mine'", *body, f"seen.append({use.new_word})"]
        block = _nested(self._numbered(self.chance.choice(BLOCKS)), "\n".join(body))
        return self._as_doctest(block) if self.chance.random() < 0.1 and "\\" not in block else block

    def _subclass_elsewhere(self, use):
        """An override and its callers in two files."""
        definition, _, value = self._numbered(use.code).replace("@", use.name).rpartition("\n")
        self.shared += [f"from {use.module} import {use.name}", definition]
        return f"from {self.name}_shared import S{self.serial}", value

    def _as_doctest(self, block):
        first, *rest = _nested("if True:\n%s", block).split("\n")
        example = "\n".join([f">>> {first}", *(f"... {line}" for line in rest)])
        docstring = textwrap.indent(f'"""An example.\n\n{example}\n"""', "    ")
        return self._numbered("def f#():\n%s\ndocumented.append(f#)") % docstring

    def _import(self, use):
        """An import statement, and how it lets the code spell the name."""
        module, name, alias = use.module, use.name, self._numbered("n#")
        package, _, last = module.rpartition(".")
        form = self.chance.randrange(10)
        # A star would bring the library's new `max`, and never brought a namesake of a builtin.
        if form == 0 and self.bound.isdisjoint({"largest", "real"}):
            self.is_provable = False  # a star brings words that other uses may need
            return f"from {module} import *", name
        if form == 1:
            return f"import importlib\n{alias} = importlib.import_module('{module}')", f"{alias}.{name}"
        if form == 2:
            self.shared.append(f"import {module} as {alias}")
            return f"from {self.name}_shared import {alias}", f"{alias}.{name}"
        if form == 3:
            self.shared.append(self._from(module, name))
            self.is_provable &= name not in ("LOWEST", "total", "sort_rows", "copy_to")  # no name to offer instead
            return f"import {self.name}_shared", f"{self.name}_shared.{name}"
        statement, spelling = self.chance.choice(
            [
                (self.chance.choice(IMPORT_LAYOUTS).format(module), f"{module}.{name}"),
                (self.chance.choice(IMPORT_LAYOUTS).format(f"{module} as {alias}"), f"{alias}.{name}"),
                (self._from(module, name), name),
                (self._from(module, f"{name} as {alias}"), alias),
                (self._from(package, last), f"{last}.{name}") if package else (self._from(module, name), name),
            ]
        )
        return _nested(self.chance.choice(GUARDS), statement), spelling

    def _from(self, module, clause):
        others = ["make_canvas", *(["Poly", "dump"] if self.are_old else [])] if module == "shapes" else []
        clauses = [clause, *self.chance.sample(others, self.chance.randint(0, len(others)))]
        self.chance.shuffle(clauses)
        return self.chance.choice(FROM_LAYOUTS).format(module, ", ".join(clauses), ",\n    ".join(clauses))

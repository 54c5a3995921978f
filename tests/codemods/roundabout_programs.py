"""Seeded random programs in which an old name is reached in a roundabout way, in some position and branch.

Each is a project of its own, so that no other program's escapes draw attention to it. It appends to a global `seen`.
"""

import random
from dataclasses import dataclass

OLD = {
    "shapes/__init__.py": """
VERSION = (1, 0)
__version__ = "1.0"
LOWEST = -float("inf")
BIG = float("inf")
def calc_area(w, h):
    return w * h
def fix(x):
    return int(x)
def trunc(x):
    return int(x)
def render(shape, colour="black", style="solid"):
    return shape, colour, style in ("solid", "dash-dot")
def pad(box, width=1, fill=" "):
    return fill * width + box
class Canvas:
    def __init__(self, bg="white"):
        self.caption, self.ground = "", bg
    def draw_line(self, length):
        return "-" * length
    def paint(self, fg="black"):
        return fg
"""
}
NEW = {
    "shapes/__init__.py": """
VERSION = (2, 0)
__version__ = "2.0"
BIG = float("inf")
def area(w, h):
    return w * h
def trunc(x):
    return int(x)
def render(shape, color="black", style="solid"):
    return shape, color, style in ("solid", "dashdot")
def pad(box, *, fill=" ", width=1):
    return fill * width + box
class Canvas:
    def __init__(self, background="white"):
        self.title, self.ground = "", background
    def line(self, length):
        return "-" * length
    def paint(self, ink="black"):
        return ink
""",
    "shapes/renames.toml": """
format = 1
package = "shapes"
name = [
    { old = "shapes.calc_area", new = "shapes.area", since = "2.0", removed = "2.0" },
    { old = "shapes.fix", new = "shapes.trunc", since = "2.0", removed = "2.0", distinct = true },
]
member = [
    { of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" },
    { of = "shapes.Canvas", old = "caption", new = "title", since = "2.0" },
]
parameter = [
    { of = "shapes.render", old = "colour", new = "color", since = "2.0" },
    { of = "shapes.Canvas", old = "bg", new = "background", since = "2.0" },
    { of = "shapes.Canvas.paint", old = "fg", new = "ink", since = "2.0" },
]
value = [{ of = "shapes.render", parameter = "style", position = 2, old = "dash-dot", new = "dashdot", since = "2.0" }]
call = [
    { old = "shapes.LOWEST", new = "-shapes.BIG", since = "2.0" },
    { old = "shapes.pad", parameters = "box, w, f=...", new = "shapes.pad(box, width=w, fill=f)", since = "2.0" },
]
""",
}

# What is carried, and what is then done with it. `@` is the carried value; the last column does the same the new way.
USES = [
    ("shapes", "@.calc_area(2, 3)", "shapes.area(2, 3)"),
    ("shapes", "getattr(@, 'calc_area')(2, 3)", "shapes.area(2, 3)"),
    ("shapes", "operator.attrgetter('calc_area')(@)(2, 3)", "shapes.area(2, 3)"),
    ("shapes", "vars(@)['calc_area'](2, 3)", "shapes.area(2, 3)"),
    ("shapes", "@.render(1, colour='r')", "shapes.render(1, color='r')"),
    ("shapes", "@.render(1, 'r', 'dash-dot')", "shapes.render(1, 'r', 'dashdot')"),
    ("shapes", "@.Canvas(bg='r').ground", "shapes.Canvas(background='r').ground"),
    ("shapes", "@.Canvas().draw_line(2)", "shapes.Canvas().line(2)"),
    ("shapes", "@.pad('x', 2, '-')", "shapes.pad('x', width=2, fill='-')"),
    ("shapes", "@.LOWEST + 1", "-shapes.BIG + 1"),
    ("shapes", "@.fix(1.5)", "shapes.trunc(1.5)"),
    ("shapes.calc_area", "@(2, 3)", "shapes.area(2, 3)"),
    ("shapes.render", "@(1, colour='r')", "shapes.render(1, color='r')"),
    ("shapes.render", "@(1, style='dash-dot')", "shapes.render(1, style='dashdot')"),
    ("shapes.render", "@(1, **{'colour': 'r'})", "shapes.render(1, color='r')"),
    ("shapes.pad", "@('x', 2, '-')", "shapes.pad('x', width=2, fill='-')"),
    ("shapes.Canvas", "@(bg='r').ground", "shapes.Canvas(background='r').ground"),
    ("shapes.Canvas", "type('Sub', (@,), {})(bg='r').ground", "shapes.Canvas(background='r').ground"),
    ("shapes.Canvas()", "@.draw_line(2)", "shapes.Canvas().line(2)"),
    ("shapes.Canvas()", "@.caption", "shapes.Canvas().title"),
    ("shapes.Canvas()", "'{0.caption}!'.format(@)", "shapes.Canvas().title + '!'"),
    ("shapes.Canvas()", "@.paint(fg='r')", "shapes.Canvas().paint(ink='r')"),
    ("shapes.Canvas()", "type(@)(bg='r').ground", "shapes.Canvas(background='r').ground"),
    ("shapes.Canvas().paint", "@(fg='r')", "shapes.Canvas().paint(ink='r')"),
    ("{'colour': 'r'}", "shapes.render(1, **@)", "shapes.render(1, color='r')"),
    ("dict(colour='r')", "shapes.render(1, **@)", "shapes.render(1, color='r')"),
    ("types.SimpleNamespace(bg='r')", "shapes.Canvas(**vars(@)).ground", "shapes.Canvas(background='r').ground"),
    ("{'fg': 'r'}", "shapes.Canvas().paint(**@)", "shapes.Canvas().paint(ink='r')"),
    ("'dash-dot'", "shapes.render(1, style=@)", "shapes.render(1, style='dashdot')"),
    ("('r', 'dash-dot')", "shapes.render(1, *@)", "shapes.render(1, 'r', 'dashdot')"),
    ("'calc_area'", "getattr(shapes, @)(2, 3)", "shapes.area(2, 3)"),
    ("'draw_line'", "getattr(shapes.Canvas(), @)(2)", "shapes.Canvas().line(2)"),
    ("'shapes'", "importlib.import_module(@).calc_area(2, 3)", "shapes.area(2, 3)"),
    ("shapes.fix", "{@: 'fix', shapes.trunc: 'trunc'}[shapes.fix]", "'fix'"),
    ("shapes.fix", "@ is shapes.trunc", "False"),
    ("shapes.LOWEST", "@ is shapes.LOWEST", "True"),
]
# Statements that carry the value `$`, and the expression that gives it back. `#` is a number of their own.
CARRIERS = [
    ("", "$"),
    ("v# = $", "v#"),
    ("v#, _ = $, 0", "v#"),
    ("v#: object = $", "v#"),
    ("v# = $ if seen is not None else None", "v#"),
    ("v# = None or $", "v#"),
    ("(v# := $)", "v#"),
    ("for v# in [$]:\n    pass", "v#"),
    ("v# = {'key': $}", "v#['key']"),
    ("v# = [$]", "v#[0]"),
    ("v# = []\nv#.append($)", "v#.pop()"),
    ("v# = types.SimpleNamespace(held=$)", "v#.held"),
    ("v# = lambda: $", "v#()"),
    ("def v#():\n    return $", "v#()"),
    ("def v#(given=$):\n    return given", "v#()"),
    ("def v#(given):\n    return given", "v#($)"),
    ("def v#(**given):\n    return given['held']", "v#(held=$)"),
    ("def v#():\n    yield $", "next(v#())"),
    ("def f#():\n    global v#\n    v# = $\nf#()", "v#"),
    ("class V#:\n    held = [$]", "V#().held[0]"),
    ("class V#:\n    def __init__(self):\n        self.held = $", "V#().held"),
    ("class V#:\n    @property\n    def held(self):\n        return $", "V#().held"),
    ("with contextlib.nullcontext($) as v#:\n    pass", "v#"),
    ("match $:\n    case v#:\n        pass", "v#"),
]
# `$` is the old way, `@` the new one, and `>` takes the result.
BRANCHES = [
    *[">$"] * 8,
    "if shapes.VERSION < (2, 0):\n    >$\nelse:\n    >@",
    "if shapes.__version__.startswith('1.'):\n    >$\nelse:\n    >@",
    "NEW = shapes.VERSION >= (2,)\nif NEW:\n    >@\nelse:\n    >$",
    "if hasattr(shapes, 'area'):\n    >@\nelse:\n    >$",
    "def choose():\n    if shapes.VERSION[0] >= 2:\n        return @\n    return $\n>choose()",
    "if seen is None:\n    >@\nelse:\n    >$",
    "if len(sys.argv) < 1:\n    >@\nelse:\n    >$",
    "VERBOSE = False\n>(@ if VERBOSE else $)",
    "if sys.version_info >= (3, 8):\n    >$",
    "if shapes.VERSION < (9, 0):\n    >$",
    "try:\n    >$\nexcept Exception:\n    >'failed'",
    "try:\n    >$\nexcept ZeroDivisionError:\n    >@",
    "try:\n    1 / 0\nexcept ZeroDivisionError:\n    >$",
    "def later():\n    return $\n>later()",
]
# These work on both versions as they are, and must keep the answer that they give on the new one.
PROBES = [
    ">hasattr(shapes, 'calc_area')",
    ">hasattr(shapes.Canvas(), 'draw_line')",
    ">('calc_area' in dir(shapes))",
    ">(getattr(shapes, 'calc_area', None) is None)",
    "try:\n    from shapes import calc_area\n    OLD = True\nexcept ImportError:\n    OLD = False\n>OLD",
    "try:\n    shapes.calc_area\nexcept AttributeError:\n    >'gone'",
    "setattr(shapes, 'calc_area', max)\n>(shapes.calc_area(1, 2), hasattr(shapes, 'area') and shapes.area(1, 2))",
    "shapes.calc_area = max\n>(shapes.calc_area(1, 2), hasattr(shapes, 'area') and shapes.area(1, 2))",
    "class Fake:\n    def draw_line(self, n):\n        return n\n"
    "def use(c: shapes.Canvas):\n    return c.draw_line(2)\n>use(Fake())",
    "c = shapes.Canvas()\nc.title = 'mine'\nc.caption = 'theirs'\n>c.title",
]
HEADER = "import contextlib, importlib, operator, sys, types\nimport shapes\n"


@dataclass(frozen=True)
class Program:
    files: dict
    is_probe: bool = False


def program(seed):
    chance = random.Random(seed)
    if chance.random() < 0.1:
        return Program({"main.py": HEADER + _taking_results(chance.choice(PROBES))}, is_probe=True)
    value, use, new_way = chance.choice(USES)
    files, lines = {}, []
    for number in range(chance.choice([1, 1, 2, 3])):
        statements, back = (part.replace("#", str(number)).replace("$", value) for part in chance.choice(CARRIERS))
        lines, value = [*lines, statements], back
        if chance.random() < 0.3:  # what came so far moves to another file
            files[f"part{number}.py"] = "\n".join([HEADER + "seen = []", *lines, f"carried{number} = {value}", ""])
            forms = [(f"import part{number}", f"part{number}.carried{number}")]
            forms += [(f"from part{number} import carried{number}", f"carried{number}")]
            statement, value = chance.choice(forms)
            lines = [statement]
    branch = chance.choice(BRANCHES).replace("@", new_way).replace("$", use.replace("@", f"({value})"))
    return Program({**files, "main.py": "\n".join([HEADER, *lines, _taking_results(branch)])})


def _taking_results(code):
    lines = (line.partition(">") if line.lstrip().startswith(">") else (line, "", "") for line in code.split("\n"))
    return "".join(f"{start}seen.append({result})\n" if mark else f"{start}\n" for start, mark, result in lines)

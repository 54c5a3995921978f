"""What `erstwhile suggest` proposes."""

import pytest

from erstwhile._manifest import load

from .suggesting import TOTAL, WARN, suggest

GRAY = "def gray(x): return x\ndef stay(x): return gray(x)\n"
FOUND = {
    "same code": (f"def cost(items):\n{TOTAL}", f"def bill(items):\n{TOTAL}", ["cost > bill"]),
    "respelt": ("def parseText(t): return t", "def parse_text(t): return t.strip()", ["parseText > parse_text"]),
    "same docstring": (
        'class Oops(Exception):\n    """The input is bad."""',
        'class InputError(Exception):\n    """The input is bad."""',
        ["Oops > InputError"],
    ),
    "a method that takes an attribute's name": (
        "class C:\n def __init__(self): self.on_end = None\n def onend(self, f): self.on_end = f",
        "class C:\n def on_end(self, f): self._end = f",
        ["C.onend > C.on_end"],
    ),
    "a value that spells its own name": (
        "gilbrat = law(0.0, 5, name='gilbrat')",
        "gibrat = law(0.0, 5, name='gibrat')",
        ["gilbrat > gibrat"],
    ),
    "a keyword that a helper warns of": (
        "def find(path, all=False): return walk(path)",
        "def _deprecated(**given):\n if 'all' in given: warn('Drop `all`: use `every` instead', DeprecationWarning)\n"
        "def find(path, every=False, **given):\n every = _deprecated(every=every, **given)\n return walk(path)",
        ["find(all=) > find(every=)"],
    ),
    "a keyword that the old release advised": (
        "def f(restart=None, restrt=None):\n if restrt is None: restrt = restart\n elif restart: raise ValueError\n"
        " else: warn('`restrt` goes, in favour of `restart`', DeprecationWarning)\n return restrt + 1",
        "def f(restart=None): return restart + 1",
        ["f(restrt=) > f(restart=)"],
    ),
    "a keyword that another function proves": (
        "def get(no_ack=False): return send(no_ack + 1)\ndef consume(no_ack=False): ...",
        "def get(auto_ack=False): return send(auto_ack + 1)\ndef consume(auto_ack=False): ...",
        ["get(no_ack=) > get(auto_ack=)", "consume(no_ack=) > consume(auto_ack=)"],
    ),
    "the library's own uses": (
        f"def cost(items):\n{TOTAL}def stay(a):\n b = cost(a) + 1\n return cost(b)",
        f"def bill(items):\n    check(items)\n{TOTAL}def stay(a):\n b = bill(a) + 1\n return bill(b)",
        ["cost > bill"],
    ),
    "alias": ("def a(x): return x", "def b(x): return [x]\na = b", ["a > b"]),
    "aliases in a tuple": (
        "lineEnd = f(1)\nlineStart = f(2)",
        "line_end = g(1)\nline_start = g(2)\nlineEnd, lineStart = line_end, line_start",
        ["lineEnd > line_end", "lineStart > line_start"],
    ),
    "alias by import": (
        "def a(x): return x",
        {"__init__.py": "from ._core import b, b as a", "_core.py": "def b(x): return [x]"},
        ["a > b"],
    ),
    "wrapper": (
        "def a(x, colour=1): return x",
        f"def b(x, hue=1): return [x]\ndef a(x, colour=1):\n    {WARN}\n    return b(x, hue=colour)",
        ["a > b", "b(colour=) > b(hue=)"],
    ),
    "wrapper of an existing name": (
        "def a(x): return 1\ndef b(x): return 2",
        "def b(x): return 2\n@deprecated('use b')\ndef a(*args, **kwargs): return b(*args, **kwargs)",
        ["a > b"],
    ),
    "wrapper that imports late": (
        "def a(x): return x",
        {
            "__init__.py": f"def a(x):\n    from .io import b\n    {WARN}\n    return b(x)",
            "io.py": "def b(x): return [x]",
        },
        ["a > io.b"],
    ),
    "async method wrapper": (
        "class C:\n    async def a(self): return 1",
        f"class C:\n    async def b(self): ...\n    async def a(self):\n        {WARN}\n        return await self.b()",
        ["C.a > C.b"],
    ),
    "property wrapper": (
        "class C:\n    def __init__(self): self.n = 1",
        f"class C:\n    size = 2\n    @property\n    def n(self):\n        {WARN}\n        return self.size",
        ["C.n > C.size"],
    ),
    "property of the library's own making": (
        f"class C:\n @cached\n def b(self): ...\n @cached\n def a(self):\n  {WARN}\n  return self.b",
        "class C:\n @cached\n def b(self): ...",
        ["C.a > C.b"],
    ),
    "factory": ("def a(): return 1", "def b(): return 2\na = deprecated_alias('a', b)", ["a > b"]),
    "decorated stub": ("def a(): return 1", "def b(): return 2\n@replaced_by(b)\ndef a(): ...", ["a > b"]),
    "deprecated subclass": (
        "class A: pass",
        f"class B: x = 1\nclass A(B):\n def __init__(self, *a):\n  {WARN}\n  super().__init__(*a)",
        ["A > B"],
    ),
    "table for __getattr__": (
        "def a(): return 1",
        f"def b(): return 2\n_OLD = {{'a': 'b'}}\ndef __getattr__(n):\n    {WARN}\n    return globals()[_OLD[n]]",
        ["a > b"],
    ),
    "copy that warns": (
        f"def cost(items):\n{TOTAL}",
        f"def bill(items):\n{TOTAL}\ndef cost(items):\n    {WARN}\n{TOTAL}",
        ["cost > bill"],
    ),
    "wrapper that is now gone": (
        f"def b(x): return 1\ndef a(x):\n    {WARN}\n    return b(x)",
        "def b(x): return 1",
        ["a > b"],
    ),
    "constant used alike": (
        "MAX = 30\ndef f(x): return min(x, MAX)",
        "LIMIT = 30\ndef f(x): return min(x, LIMIT)",
        ["MAX > LIMIT"],
    ),
    "code that uses other renamed names": (
        "def getOne(): return 1\ndef a(x): return getOne() + x\ndef c(x): return a(x) * 7",
        "def get_one(): return 1\ndef b(x): return get_one() + x\ndef d(x): return b(x) * 7",
        ["getOne > get_one", "a > b", "c > d"],
    ),
    "moved name": (
        {"a.py": f"def cost(items):\n{TOTAL}\ndef stay(): pass", "b.py": "def other(): pass"},
        {"a.py": "def stay(): pass", "b.py": f"def other(): pass\ndef cost(items):\n{TOTAL}"},
        ["a.cost > b.cost"],
    ),
    "shortest path": (
        {"__init__.py": "from .core import *", "core.py": f"def cost(items):\n{TOTAL}"},
        {"__init__.py": "from .core import *", "core.py": f"def bill(items):\n{TOTAL}"},
        ["cost > bill"],
    ),
    "function that hides its module": (
        {"__init__.py": "from .draw import draw", "draw.py": "def draw(colour=1): return colour"},
        {"__init__.py": "from .draw import draw", "draw.py": "def draw(color=1): return color"},
        ["draw(colour=) > draw(color=)"],
    ),
    "module, and a name in it": (
        {"util.py": f"def cost(items):\n{TOTAL}\ndef clamp(x): return min(x, 1)"},
        {"helpers.py": f"def bill(items):\n{TOTAL}\ndef clamp(x): return min(x, 1)"},
        ["util > helpers", "util.cost > helpers.bill"],
    ),
    "package with its modules": (
        {"a/__init__.py": "", "a/x.py": f"def cost(items):\n{TOTAL}"},
        {"b/__init__.py": "", "b/x.py": f"def cost(items):\n{TOTAL}"},
        ["a > b"],
    ),
    "module that forwards": (
        {"util.py": "def clamp(x): return x"},
        {"util.py": f"from .helpers import *\n{WARN}", "helpers.py": "def clamp(x): return x"},
        ["util > helpers"],
    ),
    "module that replaces itself": (
        {"_core.py": "def a(): ...\ndef b(): ...\ndef c(): ...", "hazmat.py": "from ._core import a, b, c"},
        {
            "_core.py": "def a(): ...\ndef b(): ...\ndef c(): ...",
            "low.py": "from ._core import a, b, c",
            "hazmat.py": f"from . import low\n{WARN}\nsys.modules[__name__] = low",
        },
        ["hazmat > low"],
    ),
    "of is today's name": (
        "class Pen:\n def drawLine(self, colour=0): return self.ink(colour)\n def ink(self, c): return c * 2 + 5",
        "class Pencil:\n def draw_line(self, color=0): return self.ink(color)\n def ink(self, c): return c * 2 + 5",
        ["Pen > Pencil", "Pencil.drawLine > Pencil.draw_line", "Pencil.draw_line(colour=) > Pencil.draw_line(color=)"],
    ),
    "inherited and overridden": (
        "class A:\n def goOn(s, byN): ...\nclass B(A): pass\nclass C(B):\n def goOn(s, byN): ...",
        "class A:\n def go_on(s, by_n): ...\nclass B(A): pass\nclass C(B):\n def go_on(s, by_n): ...",
        ["A.goOn > A.go_on", "A.go_on(byN=) > A.go_on(by_n=)"],
    ),
    "private base": (
        "class _A:\n def goOn(s): ...\nclass B(_A): pass\nclass C(_A): pass",
        "class _A:\n def go_on(s): ...\nclass B(_A): pass\nclass C(_A): pass",
        ["_A.goOn > _A.go_on"],
    ),
    "inherited constructor": (
        "class A:\n def __init__(self, bg=0): self._c = bg\nclass B(A): pass",
        "class A:\n def __init__(self, back=0): self._c = back\nclass B(A): pass",
        ["A(bg=) > A(back=)"],
    ),
    "dataclass field": (
        "@dataclass\nclass P:\n    colour: str = 'k'",
        "@dataclass\nclass P:\n    color: str = 'k'",
        ["P.colour > P.color", "P(colour=) > P(color=)"],
    ),
    "enum member": ("class M(Enum):\n    QUICK = 1", "class M(Enum):\n    FAST = 1", ["M.QUICK > M.FAST"]),
    "keyword kept beside the new one": (
        "def f(by=1): return by",
        f"def f(step=1, by=None):\n    if by is not None:\n        {WARN}\n        step = by\n    return step",
        ["f(by=) > f(step=)"],
    ),
    "keyword mapped by a decorator": (
        "def f(*, by=1): return by",
        "@rename_keywords(by='step')\ndef f(*, step=2): return [step]",
        ["f(by=) > f(step=)"],
    ),
    "keyword that only the old release maps": (
        f"def f(step=1, by=None):\n    if by is not None:\n        {WARN}\n        step = by\n    return step",
        "def f(step=1): return step",
        ["f(by=) > f(step=)"],
    ),
    "keyword that only the old decorator knows": (
        "@rename_parameter('by', 'step')\ndef f(step=1): return step",
        "def f(step=1): return step",
        ["f(by=) > f(step=)"],
    ),
    "keyword with the same description": (
        'def f(mode=0):\n """\n mode : int\n     How the value is worked out.\n """\n return _g(mode)',
        'def f(way=0):\n """\n way : int\n     How the value is worked out.\n """\n return _g(way)',
        ["f(mode=) > f(way=)"],
    ),
    "override that takes its base's name": (
        "class A:\n def sql(self, compiler): ...\nclass B(A):\n def sql(self, qn): return qn.x",
        "class A:\n def sql(self, compiler): ...\nclass B(A):\n def sql(self, compiler): return [compiler]",
        ["B.sql(qn=) > B.sql(compiler=)"],
    ),
    "one assignment": ("SMOOTH = SOFT = 1\nBOLD = 2", "SMOOTH = 1\nBOLD = 2", ["SOFT > SMOOTH"]),
    "one assignment in a class": ("class C:\n SOFT = SMOOTH = 1", "class C:\n SMOOTH = 1", ["C.SOFT > C.SMOOTH"]),
    "the alias survives": ("def a(x): return x\nb = a", "def b(x): return [x]", ["a > b"]),
    "the constant's alias survives": ("OLD = 5\nNEW = OLD", "NEW = 5", ["OLD > NEW"]),
    "the method's alias survives": (
        "class C:\n def a(self): return 1\n b = a",
        "class C:\n def b(self): return 2",
        ["C.a > C.b"],
    ),
    "the wrapper survives": ("def a(x): return x\ndef b(x): return a(x)", "def b(x): return [x]", ["a > b"]),
    "wrapper that never warned": ("def b(x=1): return 1\ndef a(x=1): return b(x=x)", "def b(x=1): return 1", ["a > b"]),
    "method that never warned": (
        "class C:\n def b(self): return 1\n def a(self): return self.b()",
        "class C:\n def b(self): return 1",
        ["C.a > C.b"],
    ),
    "a warning that says it is renamed": (
        '@deprecated("It was renamed to `b`.")\ndef a(x): return x + x\ndef b(x): return 2 * x',
        "def b(x): return 2 * x",
        ["a > b"],
    ),
    "constants that became an enum": (
        "LAYOUT_BASIC = 0\nLAYOUT_RICH = 1",
        "class Layout(IntEnum):\n    BASIC = 0\n    RICH = 1",
        ["LAYOUT_BASIC > Layout.BASIC", "LAYOUT_RICH > Layout.RICH"],
    ),
    "served by the old release only": (
        f"def b(): ...\ndef __getattr__(n):\n    if n == 'a':\n        {WARN}\n        return b",
        "def b(): ...",
        ["a > b"],
    ),
    "served with a prefix": (
        f"class Way(IntEnum):\n IN = 0\ndef __getattr__(n):\n for kind, prefix in {{Way: 'GO_'}}.items():\n  {WARN}",
        "class Way(IntEnum):\n IN = 0",
        ["GO_IN > Way.IN"],
    ),
    "names that are loaded lazily from a stub": (
        {"__init__.py": "from .core import gray, grey, stay", "core.py": f"{GRAY}grey = gray"},
        {
            "__init__.py": "__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)",
            "__init__.pyi": "from .core import gray, stay",
            "core.py": GRAY,
        },
        ["grey > gray"],
    ),
    "made in a loop": (
        {
            "__init__.py": "from . import waves\nOLD = ('hann',)\n"
            f"def keep(name):\n def call(*a):\n  {WARN}\n  return getattr(waves, name)(*a)\n return call\n"
            "for name in OLD: globals()[name] = keep(name)\ndel OLD, keep",
            "waves.py": "def hann(n): return n",
        },
        {"waves.py": "def hann(n): return n"},
        ["hann > waves.hann"],
    ),
    "module that was made private": (
        {"__init__.py": "from .blur import box", "blur.py": "def box(x): return x"},
        {
            "__init__.py": "from ._blur import box",
            "_blur.py": "def box(x): return x",
            "blur.py": "from . import _blur\n__all__ = ['box']\n"
            f"def __getattr__(n):\n {WARN}\n return getattr(_blur, n)",
        },
        ["blur.box > box"],
    ),
    "import that was kept for others": (
        {"a.py": "from .b import Oops\ndef f(): ...", "b.py": "class Oops: pass"},
        {"a.py": "def f(): ...", "b.py": "class Oops: pass"},
        ["a.Oops > b.Oops"],
    ),
}


@pytest.mark.parametrize(("old", "new", "pairs"), FOUND.values(), ids=FOUND)
def test_finds(project, old, new, pairs):
    assert suggest(project, old, new) == (set(pairs), set())


def test_a_module_that_no_manifest_can_name_is_commented_out(project):
    for folder, name in (("old", "async"), ("new", "aio")):
        project.write({f"{folder}/lib/__init__.py": "", f"{folder}/lib/{name}.py": f"def cost(items):\n{TOTAL}"})
    project.write({"renames.toml": (out := project.run("suggest", "old", "new").out)})
    assert load(project.root / "renames.toml").entries == ()
    assert '# old = "lib.async"' in out


def test_each_entry_has_its_evidence_and_ambiguity(project):
    other = "class Bag:\n    def put(self): ...\n"
    project.write({"old/lib.py": other + "class Box:\n    def put(self): ...\nRETRIES = 3"})
    project.write({"new/lib.py": other + "class Box:\n    def add(self): ...\n    put = add\nTIMEOUT = 3"})
    assert project.run("suggest", "old", "new", "--since", "2").out.split("\n\n")[1:] == [
        "# The new release keeps it as an alias of add.\n"
        '[[member]]\nof = "lib.Box"\nold = "put"\nnew = "add"\nsince = "2"\nambiguous = true',
        "# It is gone, and TIMEOUT is new, with the same value and the same place.\n"
        "# In doubt: that does not prove that they are the same.\n"
        '# [[name]]\n# old = "lib.RETRIES"\n# new = "lib.TIMEOUT"\n# since = "2"\n',
    ]

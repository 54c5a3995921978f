"""What `erstwhile suggest` proposes, and what it must leave alone."""

import re

import pytest

from erstwhile._manifest import load

TOTAL = "    total = 0\n    for item in items:\n        total += item.price * item.count\n    return round(total, 2)\n"
WARN = "warnings.warn('renamed', DeprecationWarning)"


@pytest.fixture
def suggest(project):
    """Takes each release as the text of lib/__init__.py, or as files in lib/. Gives the sure and doubtful pairs."""

    def run(old, new):
        for folder, files in (("old", old), ("new", new)):
            files = {"__init__.py": files} if isinstance(files, str) else {"__init__.py": "", **files}
            project.write({f"{folder}/lib/{name}": text for name, text in files.items()})
        result = project.run("suggest", "old", "new", "--since", "2.0")
        assert result.code == 0, result.err
        uncommented = re.sub(r"^# (\[\[|\w+ = )", r"\1", result.out, flags=re.MULTILINE)
        project.write({"sure.toml": result.out, "all.toml": uncommented})
        sure, every = (
            {f"{each.subject} > {each.replacement}".replace("lib.", "") for each in load(project.root / name).entries}
            for name in ("sure.toml", "all.toml")
        )
        return sure, every - sure

    return run


FOUND = {
    "same code": (f"def cost(items):\n{TOTAL}", f"def bill(items):\n{TOTAL}", ["cost > bill"]),
    "respelt": ("def parseText(t): return t", "def parse_text(t): return t.strip()", ["parseText > parse_text"]),
    "same docstring": (
        'class Oops(Exception):\n    """The input is bad."""',
        'class InputError(Exception):\n    """The input is bad."""',
        ["Oops > InputError"],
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
def test_finds(suggest, old, new, pairs):
    assert suggest(old, new) == (set(pairs), set())


DOUBTED = {
    "wrapper that needs something private": (
        "def a(x): return 1",
        f"def b(x): return 2\ndef _fix(x): ...\ndef a(x):\n    {WARN}\n    return b(_fix(x))",
        "a > b",
    ),
    "wrapper under a decorator": (
        f"def b(x): return 2\n@lazy\ndef a(x):\n    {WARN}\n    return b(x)",
        "def b(x): return 2",
        "a > b",
    ),
    "wrapper whose call no longer fits": (
        f"def b(x, y): return 2\ndef a(x):\n    {WARN}\n    return b(x, 1)",
        "def b(x): return 2",
        "a > b",
    ),
    "a warning that only names another": (
        '@deprecated("Use `b` instead.")\ndef a(x): return x + x\ndef b(x): return [x]',
        "def b(x): return [x]",
        "a > b",
    ),
    "variables that start out equal": (
        "low = high = 0\ndef span(): return high - low",
        "low = 0\ndef span(): return low",
        "high > low",
    ),
    "a twin whose value changed": ("A = B = 1", "A = 2", "B > A"),
    "a setting that is gone": ("PNG = 1\nFORMAT = PNG\ndef f(): return FORMAT", "PNG = 1", "FORMAT > PNG"),
    "a default that stays": ("FAST = 1\nDEFAULT = FAST", "DEFAULT = 1", "FAST > DEFAULT"),
    "an alias in one branch": (
        "def b(): ...\ndef c(): ...\nif PY3:\n    a = b\nelse:\n    a = c",
        "def b(): ...\ndef c(): ...",
        "a > c",
    ),
    "a hook that subclasses override": (
        "class A:\n def b(self): ...\n def a(self): return self.b()\nclass B(A):\n def a(self): return 5",
        "class A:\n def b(self): ...\nclass B(A): pass",
        "A.a > A.b",
    ),
    "each module's own logger": (
        {"a.py": "logger = logging.getLogger(__name__)", "b.py": "def f(): ..."},
        {"a.py": "def g(): ...", "b.py": "logger = logging.getLogger(__name__)\ndef f(): ..."},
        "a.logger > b.logger",
    ),
    "the next version's warning": (
        "class GoneIn30(FutureWarning): pass",
        "class GoneIn40(FutureWarning): pass",
        "GoneIn30 > GoneIn40",
    ),
    "a method that passes on to another of its name": (
        "class C:\n def size(self, t): return self.draw.size(t, font=self.font)",
        "class C:\n def length(self, t): return self.draw.length(t, font=self.font)",
        "C.size > C.length",
    ),
    "a constant in a plain enum": ("MODE_A = 1", "class Mode(Enum):\n    A = 1", "MODE_A > Mode.A"),
    "the bundled old release": (
        f"class Form:\n x = 1\nclass Field:\n y = 1\ndef cost(items):\n{TOTAL}",
        {
            "__init__.py": "class Form:\n x = 2\nclass Field:\n y = 2",
            "classic.py": f"class Form:\n x = 1\nclass Field:\n y = 1\ndef cost(items):\n{TOTAL}",
        },
        "cost > classic.cost",
    ),
    "a keyword whose values change too": (
        "def f(by=1): return by",
        "@deprecate_kwarg('by', 'step', mapping={1: 'one'})\ndef f(step='one'): return [step]",
        "f(by=) > f(step=)",
    ),
    **{
        f"unrelated keywords, {how}": (
            f"def f(self, min_size=None):\n    {body.format('min_size')}",
            f"def f(self, max_size=None):\n    {body.format('max_size')}",
            "f(min_size=) > f(max_size=)",
        )
        for how, body in {
            "passed by name": "return _g({0}={0})",
            "passed by position": "return _g(1, {0})",
            "stored": "self.{0} = {0}",
            "stored if given": "if {0} is not None: self._{0} = {0}",
        }.items()
    },
    "subclass of a base that was always there": (
        "class Base: pass\nclass With(Base): pass",
        f"class Base: pass\nclass With(Base):\n def __init__(self):\n  {WARN}\n  super().__init__()",
        "With > Base",
    ),
    "nearly the same code": (
        "def is_even(n): return n % 2 == 0",
        "def is_odd(n): return n % 2 == 1",
        "is_even > is_odd",
    ),
    "an enum that uses its numbers again": (
        "class Kind(Enum):\n    png = 1\n    gif = 2",
        "class Kind(Enum):\n    standard = 1\n    guild = 2",
        "Kind.png > Kind.standard",
    ),
    "a keyword that took another's position": (
        "class C:\n def __init__(self, a, b, orm): self._x = [b, orm]",
        "class C:\n def __init__(self, b, /, *_, fill): self._x = [b, fill]",
        "C(orm=) > C(fill=)",
    ),
    "a subclass that does more than warn": (
        f"class Old:\n def __init__(self, strict=True): ...\n def cost(items):\n{TOTAL}",
        f"class New:\n def __init__(self, strict=False): ...\n def cost(items):\n{TOTAL}"
        f"class Old(New):\n def __init__(self):\n  {WARN}\n  super().__init__(strict=True)",
        "Old > New",
    ),
    "equal constants": ("RETRIES = 3", "TIMEOUT = 3", "RETRIES > TIMEOUT"),
    "empty functions": ("def start(): pass", "def stop(): pass", "start > stop"),
    "two candidates": (f"def a(items):\n{TOTAL}", f"def b(items):\n{TOTAL}\ndef c(items):\n{TOTAL}", "a > b"),
    "opposite keyword": (
        "def f(strict=None): return strict",
        "def f(lenient=None): return not lenient",
        "f(strict=) > f(lenient=)",
    ),
    "keyword with a new default": (
        "def f(allow_redirects=True): return allow_redirects",
        "def f(follow_redirects=False): return follow_redirects",
        "f(allow_redirects=) > f(follow_redirects=)",
    ),
}


@pytest.mark.parametrize(("old", "new", "pair"), DOUBTED.values(), ids=DOUBTED)
def test_comments_out(suggest, old, new, pair):
    sure, doubtful = suggest(old, new)
    assert sure == set()
    assert pair in doubtful


LEFT = {
    "no change": ("def a(x): return x\nb = a", "def a(x): return x\nb = a"),
    "unrelated": (f"def cost(items):\n{TOTAL}", "def connect(host): return open(host).read()"),
    "private": (f"def _a(items):\n{TOTAL}", f"def _b(items):\n{TOTAL}"),
    "not in __all__": (f"__all__ = []\ndef a(items):\n{TOTAL}", f"__all__ = []\ndef b(items):\n{TOTAL}"),
    "made private": (f"def a(items):\n{TOTAL}", f"def _a(items):\n{TOTAL}"),
    "a new synonym": ("def a(x): return x", "def a(x): return x\nb = a"),
    "a convenience": ("def get(u): return u", "def request(m, u): return u\ndef get(u): return request('GET', u)"),
    "a default that changed": ("class A: pass\ndefault = A", "class A: pass\nclass B: pass\ndefault = B"),
    "moved, and still exported": (
        f"def cost(items):\n{TOTAL}",
        {"__init__.py": "from .core import cost", "core.py": f"def cost(items):\n{TOTAL}"},
    ),
    "loaded lazily": (
        f"def cost(items):\n{TOTAL}",
        {
            "__init__.py": "__all__ = ['cost']\ndef __getattr__(name): return getattr(import_module('lib.core'), name)",
            "core.py": f"def cost(items):\n{TOTAL}",
        },
    ),
    "a module became a package": (
        {"io.py": "def read(): return 1"},
        {"io/__init__.py": "from .text import read", "io/text.py": "def read(): return 1"},
    ),
    "moved to a base class": ("class B:\n def go(s): ...", "class A:\n def go(s): ...\nclass B(A): pass"),
    "a keyword that is another's default": (
        "def f(alias=None): return alias",
        f"def f(alias=None, other=None, x=0):\n    other = other or alias\n    if x:\n        {WARN}\n    return other",
    ),
    "a decorator that only names two parameters": (
        "def f(key): return key",
        "@register(reads={'key': 'missing'})\ndef f(key, missing=None): return key or missing",
    ),
    "constants that an enum still supplies": (
        "NEAR = 0",
        "class Way(IntEnum):\n    NEAR = 0\nglobals().update(Way.__members__)",
    ),
    "positional-only": ("def f(a, /): return a", "def f(b, /): return b"),
    "a new constructor that passes keywords on": (
        "class A:\n def __init__(self, name=None): self._x = name\nclass B(A): pass",
        "class A:\n def __init__(self, name=None): self._x = name\n"
        "class B(A):\n def __init__(self, related_name=None, **rest): self._x = related_name",
    ),
    "a script's names": (
        f"if __name__ == '__main__':\n  def cost(items):\n{TOTAL}",
        f"if __name__ == '__main__':\n  def bill(items):\n{TOTAL}",
    ),
    "cycles": (
        "def a(): ...\ndef b(): ...\nclass C: pass",
        {
            "__init__.py": "from .x import *\nfrom .x import a\nb = b\nclass C(C): pass",
            "x.py": "from . import *\nfrom . import a",
        },
    ),
}


@pytest.mark.parametrize(("old", "new"), LEFT.values(), ids=LEFT)
def test_proposes_nothing(suggest, old, new):
    assert suggest(old, new) == (set(), set())


def test_wrappers_of_each_other_still_give_a_valid_manifest(suggest):
    new = f"def a():\n    {WARN}\n    return b()\ndef b():\n    {WARN}\n    return a()"
    assert suggest("def a(): return 1\ndef b(): return 2", new)[0] == set()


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

"""What `erstwhile suggest` comments out, and what it must leave alone."""

import pytest

from .suggesting import TOTAL, WARN, suggest

STEPS = "".join(f" p = step{n}(p, {n})\n" for n in range(20))
DOUBTED = {
    "uses that changed in more than the name": (
        f"def cost(items):\n{TOTAL}def stay(a):\n b = cost(a) + 1\n return cost(b)",
        f"def bill(items):\n    check(items)\n{TOTAL}def stay(a):\n b = bill(a)[0] + 1\n return bill(b)[0]",
        "cost > bill",
    ),
    "an alias that is given settings": (
        "class B: ...\nA = deprecated_class('A', B, {'kind': 'xml'})",
        "class B: ...",
        "A > B",
    ),
    "a keyword of another type": (
        "def f(node: Node): return node.info + 1",
        "def f(token: Token): return token.info + 1",
        "f(node=) > f(token=)",
    ),
    "an advised keyword with another unit": (
        "def f(ms=None, seconds=None):\n if ms:\n  warn('`ms` goes: use `seconds`', DeprecationWarning)\n"
        "  seconds = ms / 1000\n return seconds",
        "def f(seconds=None): return seconds",
        "f(ms=) > f(seconds=)",
    ),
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
    "attributes that are only stored": (
        "class C:\n def __init__(self, *a): self.check_host = None\n def copy(self): return C(self.check_host)",
        "class C:\n def __init__(self, *a): self.any_host = None\n def copy(self): return C(self.any_host)",
        "C.check_host > C.any_host",
    ),
    "a class's constant and an instance's attribute": (
        "class C:\n LIMIT = 120",
        "class C:\n def __init__(self, n): self.limit = n",
        "C.LIMIT > C.limit",
    ),
    "a required argument that is only passed on": (
        "def f(job, any_node): return job.run(any_node)",
        "def f(job, preference): return job.run(preference)",
        "f(any_node=) > f(preference=)",
    ),
    "a warning for leaving a keyword out": (
        "def f(space=None, app=None):\n if space and not app: warn('space needs app', DeprecationWarning)\n"
        " space = space or app",
        "def f(space=None): ...",
        "f(app=) > f(space=)",
    ),
    "an import with a fallback": (
        "__all__ = ['time']\ntry: from time import monotonic as time\nexcept ImportError: from time import time",
        "",
        "time > time.time",
    ),
    "a property whose setter does more": (
        f"class C:\n b = 1\n @property\n def a(self):\n  {WARN}\n  return self.b\n"
        " @a.setter\n def a(self, value): self.store(value)",
        "class C:\n b = 1",
        "C.a > C.b",
    ),
    "two backends": (
        {"disk.py": "PORT = 1\ndef get(k): return open(k).read()\ndef put(k, v): open(k, 'w').write(v)"},
        {"web.py": "PORT = 80\ndef get(k): return fetch(k, 3).body\ndef put(k, v): return send(k, v, timeout=3)"},
        "disk > web",
    ),
    "a warning for when the other keyword is given": (
        "def f(rst=None, restart=None):\n if rst is None: rst = restart\n elif restart is not None: raise ValueError\n"
        " else: warn('rst is now restart', DeprecationWarning)",
        "def f(rst=None): ...",
        "f(restart=) > f(rst=)",
    ),
    "a keyword that a decorator still takes": (
        "def f(state=None): return state.draw(3)",
        "@converts('state')\ndef f(rng=None): return rng.draw(3)",
        "f(state=) > f(rng=)",
    ),
    "a word more, and a step more": (
        f"def smooth(p):\n{STEPS} return p",
        f"def smooth_log(p):\n{STEPS} return exp(p)",
        "smooth > smooth_log",
    ),
    "one line that two methods share": (
        "class V:\n def on_index(s, n): return n.value\n def stay(s): ...",
        "class V:\n def stay(s): ...\n def on_match(s, n): return n.value",
        "V.on_index > V.on_match",
    ),
    "a constant's name, with another value": (
        {"a.py": "PY38 = sys.version_info[:2] >= (3, 8)\ndef f(): ..."},
        {"a.py": "def f(): ...", "b.py": "PY38 = sys.version_info[:2] == (3, 8)"},
        "a.PY38 > b.PY38",
    ),
    **{
        f"a function that needs other arguments: {pair}": (
            "def sign(keyname, secret): return keyname.wire(secret)\n"
            "def md5(keyname, secret): return sign(keyname, secret)",
            "def sign(key): return key.wire(key.secret)",
            pair,
        )
        for pair in ("md5 > sign", "sign(keyname=) > sign(key=)")
    },
    "a class whose name another took": (
        {"__init__.py": "from .base import Style", "base.py": "class Style: pass"},
        {
            "__init__.py": "from .style import Style",
            "base.py": "class BaseStyle: pass",
            "style.py": "from .base import BaseStyle\nclass Style(BaseStyle): rules = []",
        },
        "base.Style > Style",
    ),
    "constants whose class became an enum": (
        "class Kinds:\n 'All of them.'\n A = 'a'\n B = 'b'\n C = 'c'",
        "class Ids(Enum):\n 'All of them.'\n A = 'a'\n B = 'b'\n C = 'c'",
        "Kinds > Ids",
    ),
    "a table whose hook gives an attribute of the entry": (
        "class Draft: pass\ndraft_checker = make()",
        "class Draft: pass\ndef __getattr__(name):\n found = {'draft_checker': Draft}.get(name)\n"
        f" {WARN}\n return found.CHECKER",
        "draft_checker > Draft",
    ),
    "a move that also drops an argument": (
        {"a.py": "def record(hub, query): ...\ndef f(): ...", "b.py": "from .a import record"},
        {"a.py": "def f(): ...", "b.py": "from ._c import record", "_c.py": "def record(query, log=None): ..."},
        "a.record > b.record",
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
def test_comments_out(project, old, new, pair):
    sure, doubtful = suggest(project, old, new)
    assert sure == set()
    assert pair in doubtful


LEFT = {
    "a class that depends on the platform": (
        {"__init__.py": "from .base import Loop", "base.py": "class Loop: ..."},
        {
            "__init__.py": "from .base import Loop\nif MAC: from .mac import MacLoop as Loop",
            "base.py": "class Loop: ...",
            "mac.py": "class MacLoop: ...",
        },
    ),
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
    "what a module of private helpers imports": (
        {"a.py": "class Oops: pass", "b.py": "from .a import Oops\ndef _fail(): raise Oops"},
        {"a.py": "class Oops: pass", "b.py": "def _fail(): raise ValueError"},
    ),
    "a member that each subclass still has": (
        "class A:\n def count(s): ...\n def size(self): return self.count()\nclass B(A): pass\nclass C(A): pass",
        "class A:\n def count(s): ...\nclass _M:\n def size(s): ...\nclass B(A, _M): pass\nclass C(A, _M): pass",
    ),
    "a function that its decorator replaces": tuple(
        "def _wide(f):\n def call(data, *rest, x=None, y=None): return f(x, data)\n return call\n"
        f"@_wide\ndef mesh(x, z, {rest}): ..."
        for rest in ("fine=None", "scale=None, fine=None")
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
def test_proposes_nothing(project, old, new):
    assert suggest(project, old, new) == (set(), set())


def test_wrappers_of_each_other_still_give_a_valid_manifest(project):
    new = f"def a():\n    {WARN}\n    return b()\ndef b():\n    {WARN}\n    return a()"
    assert suggest(project, "def a(): return 1\ndef b(): return 2", new)[0] == set()


def test_a_module_whose_path_also_names_a_function_is_in_doubt(project):
    code = "def plot(): ...\ndef line(): ...\ndef step(): ..."
    old, new = ({"__init__.py": f"from .{name} import plot", f"{name}.py": code} for name in ("plot", "plots"))
    sure, doubtful = suggest(project, old, new)
    assert "plot > plots" in doubtful
    assert "plot.line > plots.line" in sure

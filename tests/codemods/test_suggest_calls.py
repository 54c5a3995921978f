"""The `call` entries of `erstwhile suggest`: migrated code gives on the new release what it gave on the old."""

import subprocess
import sys
import tomllib

import pytest

WARN = "import warnings; warnings.warn('going', DeprecationWarning)"
PAIR = "def pair(x, y=0, *, z=None): return x, y, z\n"
BOX = "class Box:\n    size = 3\n"

# The old release, the new one, and an expression that uses the old.
CASES = {
    "wrapper that swaps": (
        "def flip(y, x): return x, y, None",
        f"{PAIR}def flip(y, x):\n    {WARN}\n    return pair(x, y)",
        "lib.flip(1, x=2)",
    ),
    "wrapper that converts": (f"{PAIR}def twice(x):\n    {WARN}\n    return pair(int(x) * 2)", PAIR, "lib.twice('4')"),
    "wrapper with its own default": (f"{PAIR}def one(x, y=1): return pair(x, y)", PAIR, "lib.one(5), lib.one(5, 6)"),
    "wrapper that fixes an argument": (
        f"{PAIR}TOP = 9\ndef top(x, z=None): return pair(x, TOP, z=z)",
        f"{PAIR}TOP = 9",
        "lib.top(1), lib.top(1, 2)",
    ),
    "method that became an attribute": (f"{BOX}    def get_size(self): return self.size", BOX, "lib.Box().get_size()"),
    "method that became a function": (
        f"def grow(box, by): return box.size + by\n{BOX}    def plus(self, by): return grow(self, by)",
        f"def grow(box, by): return box.size + by\n{BOX}",
        "lib.Box().plus(2)",
    ),
    "parameters that swapped": ("def f(a, b): return a, b", "def f(b, a): return a, b", "lib.f(1, 2), lib.f(1, b=2)"),
    "a parameter put before another": (
        "def f(a, c=1): return a, c",
        "def f(a, b=0, c=1): return a, c",
        "lib.f(1), lib.f(1, 2)",
    ),
    "renamed, and keyword-only": (
        "def f(a, colour=1): return a, colour",
        "def f(a, *, color=1): return a, color",
        "lib.f(1, 2), lib.f(1, colour=3)",
    ),
    "constructor": (
        "class Box:\n    def __init__(self, w, h=1): self.size = w, h",
        "class Box:\n    def __init__(self, w, *, h=1): self.size = w, h",
        "lib.Box(2, 3).size",
    ),
    "method": (
        f"{BOX}    def cut(self, a, b=1): return a - b",
        f"{BOX}    def cut(self, a, *, b=1): return a - b",
        "lib.Box().cut(5, 2)",
    ),
    "static method": (
        f"{BOX}    @staticmethod\n    def cut(a, b=1): return a - b",
        f"{BOX}    @staticmethod\n    def cut(a, *, b=1): return a - b",
        "lib.Box.cut(5, 2)",
    ),
}


def output(project, release):
    program = f"import sys; sys.path.insert(0, {release!r}); exec(open('app/use.py').read())"
    return subprocess.run([sys.executable, "-c", program], cwd=project.root, capture_output=True, check=True).stdout


@pytest.mark.parametrize(("old", "new", "use"), CASES.values(), ids=CASES)
def test_migrated_code_gives_the_same(project, old, new, use):
    project.write({"old/lib.py": old, "new/lib.py": new, "app/use.py": f"import lib\nprint({use})\n"})
    before = output(project, "old")
    project.write({"found.toml": project.run("suggest", "old", "new", "--since", "2").out})
    project.run("migrate", "--unsafe-fixes", "--manifest", "found.toml", "app")
    assert output(project, "new") == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import json\ndef dump(x): return json.dumps(x, indent=2)", ""),
        (f"{PAIR}def twice(x): return pair(int(x) * 2)", PAIR),
        (f"def b(x, wide=0, **rest): ...\ndef a(x):\n    {WARN}\n    return b(x, wide=1)", "def b(x, **rest): ..."),
        ("def f(key=None): ...", "def f(*keys, key=None): ..."),
        ("def f(scope=None): return callable(scope)", "def f(function=None, *, scope=None): ..."),
        (
            f"def b(x, way='c'): return {{0: 'c'}}.get(way, way)\ndef a(x):\n    {WARN}\n    return b(x, 0)",
            "def b(x, way='c'): return way.lower()",
        ),
    ],
    ids=[
        "another library's",
        "works something out",
        "keyword that is swallowed",
        "position that is still taken",
        "position with two meanings",
        "value that may be gone",
    ],
)
def test_no_confident_call_where_it_may_not_be_the_replacement(project, old, new):
    project.write({"old/lib.py": old, "new/lib.py": new})
    assert "call" not in tomllib.loads(project.run("suggest", "old", "new").out)


@pytest.mark.parametrize(
    "new",
    ["def f(a, b=0, c=1, d=2): ...", "def f(z, a, b=0, c=1): ...", "def f(b=0, a=0, /, c=1): ..."],
    ids=["added last", "one more is needed", "cannot be named"],
)
def test_no_call_where_none_is_needed_or_none_would_work(project, new):
    project.write({"old/lib.py": "def f(a, b=0, c=1): ...", "new/lib.py": new})
    assert "call" not in tomllib.loads(project.run("suggest", "old", "new").out)

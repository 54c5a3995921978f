"""Code that works without a shim behaves the same with it."""

import sys

import pytest

CANVAS = """
class Canvas:
    def __init__(self): self.breadth = 4
    def line(self, length): return "-" * length
    def frame(self): return "[" + self.line(2) + "]"
"""
MEMBERS = [
    ("member", "draw_line", "line", {"of": "lib.Canvas"}),
    ("member", "width", "breadth", {"of": "lib.Canvas"}),
    ("member", "paint", "line", {"of": "lib.Canvas", "alias": False}),
    ("call", "half", "self.breadth / 2", {"of": "lib.Canvas"}),
    ("removal", "erase", "Do without.", {"of": "lib.Canvas"}),
]
LOUD = """
def loud(cls):
    for name in list(vars(cls)):
        if callable(method := {}) and not name.startswith("_"):
            setattr(cls, name, lambda *args, method=method: method(*args) + "!")
    return cls
@loud
class Dotted(lib.Canvas):
    def {}(self, length): return "." * length
assert Dotted().frame() == "[..!]"
"""
CLASSES = {
    "what a class lists can be read": ("{name: getattr(lib.Canvas, name) for name in vars(lib.Canvas)}", []),
    "likewise through a helper": (
        "def read(thing, name): return getattr(thing, name)\n"
        "def scan(thing): return [read(thing, name) for name in dir(thing) if name[0] != '_']\nscan(lib.Canvas)",
        [],
    ),
    "an instance lists only new names": (
        "assert [name for name in dir(lib.Canvas()) if name[0] != '_'] == ['breadth', 'frame', 'line']",
        [],
    ),
    "a class still lacks its instances' attributes": ("dir(lib); assert not hasattr(lib.Canvas, 'width')", []),
    "a field gains no default": (
        "@dataclasses.dataclass\nclass Sub(lib.Canvas):\n width: int\n depth: int\npytest.raises(TypeError, Sub)",
        [],
    ),
    "a subclass with only new names is as written": (
        "class Sub(lib.Canvas):\n def line(self, n): ...\nassert [n for n in vars(Sub) if n[0] != '_'] == ['line']",
        [],
    ),
    "the new name as a call of the old": (
        """
        class Sheet(lib.Canvas):
            def line(self, length): return self.draw_line(length)
        assert Sheet().frame() == "[--]"
        warnings.simplefilter("ignore")
        class Ruled(Sheet):
            def draw_line(self, length): return super().draw_line(length) + "|"
        assert Ruled().frame() == "[--|]" and Sheet().draw_line(1) == "-"
        """,
        [2],
    ),
    "the new name as a property over the old": (
        """
        class Sheet(lib.Canvas):
            @property
            def breadth(self): return self.width
            @breadth.setter
            def breadth(self, value): self.width = value
        assert Sheet().breadth == 4
        """,
        [5, 3],
    ),
    "super() from another method": (
        """
        class Sub(lib.Canvas):
            def line(self, length): return "sub"
            def plain(self): return super().draw_line(1)
        assert Sub().plain() == "-"
        """,
        [3],
    ),
    "an old override is wrapped once": (LOUD.format("vars(cls)[name]", "draw_line"), [7]),
    "likewise by getattr": (LOUD.format("getattr(cls, name)", "draw_line"), [7]),
    "a new override is wrapped once": (LOUD.format("getattr(cls, name)", "line"), []),
    "a later base has a name that has ended": (
        "class Mixin: paint = 1\nclass Sub(lib.Canvas, Mixin): pass\nassert Sub().paint == Sub.paint == 1",
        [],
    ),
    "__getattr__ has such a name": (
        "class Sub(lib.Canvas):\n def __getattr__(self, name): return name\nassert Sub().half == 'half'",
        [],
    ),
}


@pytest.mark.parametrize(("code", "lines"), CLASSES.values(), ids=list(CLASSES))
def test_class(library, run, code, lines):
    library(CANVAS, *MEMBERS)
    assert run(code) == lines


STATES = {
    "its own keys": ("return {'colour': self.color}", "self.color = state['colour']"),
    "a key in a constant": ("return {KEY: self.color}", "self.color = state[KEY]"),
    "keys from a helper": ("return pack(self)", "unpack(self, state)"),
    "its own key, loaded wholesale": ("return {'colour': self.color}", "self.__dict__.update(state)"),
    "a tuple": ("return ({'colour': self.color}, 1)", "self.color = state[0]['colour']"),
}


@pytest.mark.parametrize(("save", "load"), STATES.values(), ids=list(STATES))
def test_own_pickle_state(library, run, save, load):
    source = f"""
        KEY = "colour"
        def pack(pen): return dict(colour=pen.color)
        def unpack(pen, state): pen.color = state["colour"]
        class Pen:
            def __init__(self): self.color = "red"
            def __getstate__(self): {save}
            def __setstate__(self, state): {load}
    """
    library(source, ("member", "colour", "color", {"of": "lib.Pen"}))
    assert run("assert vars(pickle.loads(pickle.dumps(lib.Pen()))) == {'color': 'red'}") == []


def test_state_that_follows_the_attributes_is_renamed(library, run):
    source = """
        class Pen:
            color: str
            def __getstate__(self): return dict(vars(self))
            def __setstate__(self, state): self.__dict__.update(state); self.loud = self.color.upper()
    """
    library(source, ("member", "colour", "color", {"of": "lib.Pen"}))
    assert run("pen = lib.Pen(); pen.__setstate__({'colour': 'red'}); assert pen.loud == 'RED'") == [1]


WRAPPERS = {
    "a parameter": "def render(color=None, colour=None): return inner(color or 'own ' + colour)",
    "**kwargs": "def render(**options): return inner(options.get('color') or 'own ' + options['colour'])",
    "a table": "def render(**given): return inner(*[OLD.get(name, '') + value for name, value in given.items()])",
}


@pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=list(WRAPPERS))
def test_keyword_that_a_wrapper_keeps_by_hand(library, run, wrapper):
    source = "import functools\nOLD = {'colour': 'own '}\ndef inner(color): return color\n@functools.wraps(inner)\n"
    library(source + wrapper, ("parameter", "colour", "color", {"of": "lib.render"}))
    assert run("assert (lib.render(color='red'), lib.render(colour='red')) == ('red', 'own red')") == []


def test_names_that_getattr_keeps_by_hand(library, run):
    source = """
        def new(): ...
        def __getattr__(name):
            if name == "old": return "own"
            raise AttributeError(name)
        class Box:
            size = 1
            def __getattr__(self, name): return {"length": "own"}[name]
    """
    library(source, ("name", "lib.old", "lib.new"), ("member", "length", "size", {"of": "lib.Box"}))
    assert run("assert lib.old == lib.Box().length == 'own'") == []


@pytest.mark.parametrize("keyword", ["colour", "color"])
def test_generic_functions(library, run, keyword):
    source = """
        import functools
        @functools.singledispatch
        def render(shape, color="black"): return color
        class Pen:
            @functools.singledispatchmethod
            def draw(self, shape, color="black"): return color
    """
    library(source, *(("parameter", "colour", "color", {"of": f"lib.{of}"}) for of in ("render", "Pen.draw")))
    assert run(f"""
        lib.render.register(int, lambda shape, {keyword}="black": {keyword} * shape)
        lib.Pen.draw.register(int, lambda self, shape, {keyword}="black": {keyword} * shape)
        for function in lib.render, lib.Pen().draw:
            assert (function(2, color="a"), function("", color="a"), function(1)) == ("aa", "a", "black")
            assert function("", colour="a") == "a"
            with warnings.catch_warnings(): warnings.simplefilter("ignore"); assert function(2, colour="a") == "aa"
    """) == [5, 5]


def test_star_import_replaces_nothing(library, run):
    library("def prod(): ...", ("name", "lib.product", "lib.prod"))
    assert run("from itertools import product\nfrom lib import *\nassert list(product([1])) == [(1,)]") == []


LAZILY = """
import importlib.util, sys
def lazily(name):
    spec = importlib.util.find_spec(name)
    spec.loader = importlib.util.LazyLoader(spec.loader)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
"""
PARTS = {"lib/parts.py": "import lib\nlib.RAN.append(1)\ndef area(): return 6\n" + CANVAS}
LAZY_ENTRIES = [
    ("name", "lib.parts.size", "lib.parts.area"),
    ("member", "draw_line", "line", {"of": "lib.parts.Canvas"}),
    ("module", "lib.pieces", "lib.parts"),
]


def test_library_loaded_lazily(library, python):
    library("def new(): return 6", ("name", "lib.old", "lib.new"))
    for first in ("old", "new"):
        done = python("-c", f"{LAZILY}lib = lazily('lib'); print(lib.{first}(), lib.old(), lib.new())")
        assert done.stdout == "6 6 6\n", done.stderr


def test_submodule_that_the_library_loads_lazily(library, run):
    library(LAZILY + "RAN = []\nparts = lazily('lib.parts')", *LAZY_ENTRIES, files=PARTS)
    assert run("assert not lib.RAN\nassert lib.parts.size() == 6\nlib.parts.Canvas().draw_line(1)") == [2, 3]


def test_moved_module_loaded_lazily(library, run):
    library(LAZILY + "RAN = []", *LAZY_ENTRIES, files=PARTS)
    assert len(run("""
        pieces = lib.lazily("lib.pieces")
        assert not lib.RAN and pieces.area() == 6 and pieces.Canvas is lib.parts.Canvas and lib.RAN == [1]
        with mock.patch.object(pieces, "area", 7): assert lib.parts.area == 7
        assert lib.parts.area() == 6
    """)) == 1  # fmt: skip


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports came with Python 3.15")
@pytest.mark.parametrize("first", ["lib.Canvas", "lib.Board", "lib.parts.Canvas"])
def test_lazy_imports(library, run, write, first):
    library(
        "RAN = []\nlazy from .parts import Canvas, area\nlazy from . import parts",
        ("name", "lib.Board", "lib.Canvas"),
        ("name", "lib.parts.size", "lib.parts.area"),
        ("member", "draw_line", "line", {"of": "lib.Canvas"}),
        ("member", "width", "breadth", {"of": "lib.parts.Canvas"}),
        ("parameter", "size", "length", {"of": "lib.Canvas.line"}),
        files=PARTS,
    )
    assert run(f"""
        lazy from lib import Board
        assert not lib.RAN
        with warnings.catch_warnings(action="ignore"): made = {first}()
        assert made.draw_line(size=1) == "-" and made.width == 4 and lib.parts.size() == lib.size() == 6
        assert Board is lib.Canvas
    """) == [4, 4, 4, 4, 4, 5]

"""`[[parameter]]` and `[[value]]`: old keywords and old strings."""

import inspect
import random
import sys

import pytest

SOURCE = """
import dataclasses, functools, typing, warnings
from .core import scale
def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper
@traced
def decorated(a, mode="fast"): return a, mode
@functools.lru_cache
def cached(mode="fast"): return mode
def loose(**options): return options
async def send(x): return x + 1
def items(x): yield x
async def echo(x):
    try: yield (yield 0)
    except KeyError: yield "caught"
    finally: x.append("closed")
def noisy(x=0): warnings.warn("the library's own", UserWarning, 2)
def failing(x=0): raise KeyError(x)
class Base:
    def __init__(self, level=0): self.level = level
class Box(Base):
    def fill(self, level=0, mode="fast"): return level, mode
    def use_fill(self): return self.fill(level=5)
    @classmethod
    def create(cls, level): return cls.__name__, level
class Crate(Box):
    def fill(self, level=0, mode="fast"): return "crate", *super().fill(level), mode
@dataclasses.dataclass
class Record:
    size: int = 0
class Point(typing.NamedTuple):
    size: int
"""
KEYWORDS = [
    ("scale", "by", "factor"),
    ("scale", "times", "by"),
    ("scale", "shift", "offset"),
    *((function, "style", "mode") for function in ("decorated", "cached", "loose")),
    *((function, "value", "x") for function in ("send", "items", "echo", "noisy", "failing")),
    *((function, "height", "level") for function in ("Box", "Box.fill", "Box.create")),
    *((cls, "length", "size") for cls in ("Record", "Point")),
]


@pytest.fixture(autouse=True)
def renamed(library):
    library(
        SOURCE,
        *(("parameter", old, new, {"of": f"lib.{of}"}) for of, old, new in KEYWORDS),
        *(
            ("value", "quick", "fast", {"of": f"lib.{of}", "parameter": "mode"})
            for of in ("decorated", "cached", "Box.fill")
        ),
        ("member", "top_up", "fill", {"of": "lib.Box"}),
        ("value", "rapid", "quick", {"of": "lib.decorated", "parameter": "mode"}),
        files={
            "lib/core.py": "def scale(a: int, factor, c, *, offset=[]) -> list: 'Doc.'; return a, factor, c, offset"
        },
    )


WARNS_LATE = sys.version_info < (3, 11)  # at the first step, not at the call
CASES = {
    "new": ("assert lib.scale(1, 2, 3) == lib.scale(1, factor=2, c=3) == (1, 2, 3, [])", []),
    "old": ("assert lib.scale(1, by=2, c=3, shift=4) == (1, 2, 3, 4)\nlib.scale(1, times=2, c=3)", [1, 1, 2]),
    "any path": ("assert lib.scale is lib.core.scale\nlib.core.scale(1, by=2, c=3)", [2]),
    "the default is the same object": ("assert lib.scale(1, 2, 3)[3] is lib.scale(1, 2, 3)[3]", []),
    "both": (
        """
        for call in ("lib.scale(1, by=1, factor=2, c=3)", "lib.scale(1, 2, 3, by=1)"):
            with pytest.raises(TypeError, match="'factor' and 'by'"): eval(call)
        with pytest.raises(TypeError, match="'mode' and 'style'"): lib.decorated(1, "x", style="y")
        """,
        [],
    ),
    "missing": (
        "with pytest.raises(TypeError, match='missing 1 required positional argument: .c.'): lib.scale(1, 2)",
        [],
    ),
    "signature": (
        """
        for _ in "before a call", "after one":
            assert str(inspect.signature(lib.scale)) == "(a: int, factor, c, *, offset=[]) -> list"
            assert inspect.getfullargspec(lib.scale).kwonlyargs == ["offset"]
            assert "by" not in pydoc.render_doc(lib.scale)
            assert lib.scale.__doc__ == "Doc." and inspect.getsource(lib.scale).startswith("def scale")
            assert pickle.loads(pickle.dumps(lib.scale)) is lib.scale
            lib.scale(1, 2, 3)
        """,
        [],
    ),
    "partial": ("half = functools.partial(lib.scale, by=2, c=3)\nhalf(1)", [2]),
    "decorated": ("assert lib.decorated(1, style='x') == (1, 'x')", [1]),
    "compiled wrapper": (
        "for _ in 1, 2: assert lib.cached(style='x') == 'x'\nassert lib.cached.cache_info().hits == 1",
        [1, 1],
    ),
    "any keyword": ("assert lib.loose(style=1, other=2) == {'mode': 1, 'other': 2}", [1]),
    "coroutine": (
        "async def go():\n work = lib.send(value=1)\n return await work\n"
        "assert asyncio.run(go()) == 2 and inspect.iscoroutinefunction(lib.send)",
        [2 + WARNS_LATE],
    ),
    "generator": (
        "made = lib.items(value=1)\nassert list(made) == [1] and inspect.isgeneratorfunction(lib.items)",
        [1 + WARNS_LATE],
    ),
    "asynchronous generator": (
        """
        async def go():
            log = []; made = lib.echo(value=log)
            assert [await anext(made), await made.asend(5), await made.athrow(KeyError())] == [0, 5, "caught"]
            await made.aclose(); assert log == ["closed"] and len([item async for item in lib.echo([])]) == 2
        asyncio.run(go()); assert inspect.isasyncgenfunction(lib.echo)
        """,
        [2 + WARNS_LATE],
    ),
    "under a debugger": (
        """
        def trace(frame, event, argument): return dict(frame.f_locals) is not None and trace
        previous = sys.gettrace(); sys.settrace(trace)
        try: assert [asyncio.run(lib.send(1)) for _ in (1, 2)] == [2, 2] and lib.Crate().fill(1)[1] == 1
        finally: sys.settrace(previous)
        """,
        [],
    ),
    "the library's stacklevel": ("lib.noisy()\nlib.noisy()", [1, 2]),
    "traceback": (
        """
        for _ in 1, 2:
            try: lib.failing()
            except KeyError as error: frames = traceback.extract_tb(error.__traceback__)
            shown = [frame.name for frame in frames if sys.version_info >= (3, 11) or frame.filename[0] != "<"]
            assert shown == ["<module>", "failing"]
        """,
        [],
    ),
    "inherited constructor": ("assert lib.Box(height=2).level == 2\npytest.raises(TypeError, lib.Base, height=2)", [1]),
    "through a metaclass": (
        """
        class Meta(type):
            def __call__(cls, **options): return super().__call__(**options)
        class Sub(lib.Box, metaclass=Meta): pass
        assert Sub(height=2).level == 2
        """,
        [4],
    ),
    "class method": ("assert lib.Crate.create(height=2) == ('Crate', 2)", [1]),
    "the library's override": ("assert lib.Crate().fill(height=2) == ('crate', 2, 'fast', 'fast')", [1]),
    "override with the old keyword": (
        "class Sub(lib.Box):\n def fill(self, height=0): return super().fill(height=height * 2)\n"
        "assert Sub().use_fill() == (10, 'fast')",
        [1, 2],
    ),
    "override with the new keyword": (
        "class Sub(lib.Box):\n def fill(self, level): return level\nassert Sub().fill(height=1) == 1",
        [3],
    ),
    "override with the old name and the old keyword": (
        "class Sub(lib.Box):\n def top_up(self, height=0): return height\nassert Sub().use_fill() == 5",
        [1, 1],
    ),
    "mixin": (
        "class Mixin:\n def fill(self, height): return height\n"
        "class Sub(Mixin, lib.Box): pass\nassert Sub().use_fill() == 5",
        [3],
    ),
    "dataclass": ("assert dataclasses.replace(lib.Record(size=1), length=3).size == 3\nlib.Record(length=1)", [1, 2]),
    "dataclass subclass": (
        """
        @dataclasses.dataclass
        class Sub(lib.Record):
            extra: int = 0
        assert Sub(length=3, extra=4) == Sub(3, 4) == pickle.loads(pickle.dumps(Sub(3, 4)))
        assert list(inspect.signature(Sub).parameters) == ["size", "extra"]
        """,
        [4],
    ),
    "named tuple": ("point = lib.Point(length=1)\nassert point._replace(length=2) == (2,)", [1, 2]),
    "reload": ("importlib.reload(lib)\nlib.scale(1, by=2, c=3)\nlib.Box().fill(height=1)", [2, 3]),
    "value by keyword and position": (
        "assert lib.Box().fill(1, 'quick') == (1, 'fast')\nassert lib.Crate().fill(mode='quick')[3] == 'fast'",
        [1, 2],
    ),
    "value through a decorator": (
        "assert lib.decorated(1, 'rapid') == (1, 'fast')\nassert lib.decorated(1, mode='quick') == (1, 'fast')\n"
        "lib.cached('quick')",
        [1, 2, 3],
    ),
    "old value of an old keyword": ("assert lib.decorated(1, style='quick') == (1, 'fast')", [1, 1]),
    "other values": ("assert lib.decorated('quick', ['quick']) == ('quick', ['quick'])", []),
}


@pytest.mark.parametrize(("code", "lines"), CASES.values(), ids=list(CASES))
def test_call(run, code, lines):
    assert run(code) == lines


def test_warning_holds_no_argument(run):
    run("lib.loose(style='secret')")
    assert run.messages == ["lib.loose(style=) was renamed to lib.loose(mode=) in lib 2.0."]


def random_signature(chance):
    kinds = inspect.Parameter
    names = chance.sample(["a", "b", "c", "new"], 4)
    first, second = sorted(chance.choices(range(names.index("new") + 1), k=1) + chance.choices(range(5), k=1))
    required = chance.randrange(5)
    found = []
    for number, name in enumerate(names):
        kind = kinds.POSITIONAL_ONLY if number < first else kinds.POSITIONAL_OR_KEYWORD
        optional = number >= required if number < second else chance.random() < 0.5
        found.append(
            kinds(name, kind if number < second else kinds.KEYWORD_ONLY, default=-1 if optional else kinds.empty)
        )
    found += [kinds("rest", kinds.VAR_POSITIONAL), kinds("more", kinds.VAR_KEYWORD)][chance.randrange(3) :]
    return inspect.Signature(sorted(found, key=lambda parameter: parameter.kind))


def test_any_signature_takes_what_it_took_before_the_rename(library, run):
    chance = random.Random(5)
    signatures = [str(random_signature(chance)) for _ in range(60)]
    source = "".join(
        f"def f{n}{text}: return list(locals().values())\n"
        f"def was{n}{text.replace('new', 'old')}: return list(locals().values())\n"
        f"def now{n}{text}: return list(locals().values())\n"
        for n, text in enumerate(signatures)
    )
    library(source, *(("parameter", "old", "new", {"of": f"lib.f{n}"}) for n in range(60)))
    lines = run("""
        import itertools
        def outcome(function, count, keywords):
            try: return function(*range(count), **{name: name[0] in "on" or name for name in keywords})
            except TypeError: return "refused"
        for n, count, size in itertools.product(range(60), range(6), range(4)):
            for others in itertools.combinations("abc", size):
                for name, model in (("old", "was"), ("new", "now"), ("z", "now")):
                    got, wanted = (outcome(getattr(lib, f"{f}{n}"), count, (name, *others)) for f in ("f", model))
                    assert got == wanted, (n, count, name, others)
    """)
    assert set(lines) == {3}

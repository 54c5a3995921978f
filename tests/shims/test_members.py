"""`[[member]]`: methods, attributes and enum members, and subclasses that override them."""

import pytest

SOURCE = """
import abc, dataclasses, enum, typing
class Box:
    color = "red"
    def __init__(self): self.size = 1
    def add(self, x): return x + 1
    def use_add(self, x): return self.add(x)
    def walk(self, n): return [n, *self.walk(n - 1)] if n else []
    async def send(self): return 1
    @classmethod
    def create(cls): return cls.__name__
    @staticmethod
    def parse(x): return x + 1
    @property
    def area(self): return self.size**2
    def describe(self): return self.color, self.area, self.create(), self.parse(1)
class Crate(Box):
    def add(self, x): return super().add(x) + 100
class Slim:
    __slots__ = ("size",)
class Sink(abc.ABC):
    @abc.abstractmethod
    def add(self, x): ...
    def use_add(self, x): return self.add(x)
@typing.runtime_checkable
class Adder(typing.Protocol):
    def add(self, x): ...
@dataclasses.dataclass(frozen=True)
class Record:
    size: int = 0
class Restoring:
    def __setstate__(self, state): self.size = state["size"] * 2
class Mode(enum.Enum):
    FAST = 1
"""
BOX = {"put": "add", "visit": "walk", "post": "send", "make": "create", "read": "parse", "surface": "area"}


@pytest.fixture(autouse=True)
def renamed(library):
    library(
        SOURCE,
        *(("member", old, new, {"of": "lib.Box"}) for old, new in BOX.items()),
        ("member", "colour", "color", {"of": "lib.Box"}),
        ("member", "push", "put", {"of": "lib.Box", "since": "1.0"}),
        *(("member", "length", "size", {"of": f"lib.{cls}"}) for cls in ("Box", "Slim", "Record", "Restoring")),
        *(("member", "put", "add", {"of": f"lib.{cls}"}) for cls in ("Sink", "Adder")),
        ("member", "QUICK", "FAST", {"of": "lib.Mode"}),
    )


def old_pickle(cls):
    return f"pickle.loads(b'\\x80\\x02clib\\n{cls}\\n)\\x81}}X\\x06\\x00\\x00\\x00lengthK\\x07sb.')"


USES = {
    "method": (
        "assert lib.Box().put(1) == 2\nassert lib.Box.put(lib.Box(), 1) == 2\nassert lib.Box().push(1) == 2",
        [1, 2, 3],
    ),
    "the new name stays plain": ("assert type(vars(lib.Box)['add']) is type(lambda: 0); lib.Box().describe()", []),
    "existing subclass": ("assert lib.Crate().put(1) == 102", [1]),
    "class and static methods": ("assert lib.Crate.make() == 'Crate'\nassert lib.Box().read(1) == 2", [1, 2]),
    "coroutine": ("assert asyncio.run(lib.Box().post()) == 1", [1]),
    "attribute": (
        "box = lib.Box()\nbox.length = 2\nbox.length += 1\nassert box.surface == 9\n"
        "del box.length\nassert not vars(box)",
        [2, 3, 4, 5],
    ),
    "slot": ("slim = lib.Slim()\nslim.length = 2\nassert slim.size == 2", [2]),
    "frozen field": ("with pytest.raises(AttributeError): lib.Record().length = 1", [1]),
    "frozen field, set on purpose": (
        "record = lib.Record()\nobject.__setattr__(record, 'length', 2)\nassert record.size == 2",
        [2],
    ),
    "format string": ("import string\nassert string.Formatter().format('{0.length}', lib.Box()) == '1'", [2]),
    "enum's members": (
        "assert 'QUICK' in lib.Mode.__members__\nassert lib.Mode.__members__.get('QUICK') is lib.Mode.FAST\n"
        "assert 'FAST' in lib.Mode.__members__ and lib.Mode.__members__.get('SLOW', 5) == 5\n"
        "with pytest.raises(AttributeError): lib.Mode.QUICK = 2",
        [1, 2, 4],
    ),
    "class pattern": ("match lib.Record(3):\n case lib.Record(length=n): pass\nassert n == 3", [2]),
    "enum": (
        "assert lib.Mode.QUICK is lib.Mode.FAST\nassert lib.Mode['QUICK'] is lib.Mode.FAST\n"
        "assert list(lib.Mode.__members__) == ['FAST']; pytest.raises(KeyError, lambda: lib.Mode['SLOW'])",
        [1, 2],
    ),
    "old pickle": (f"assert vars({old_pickle('Box')}) == vars({old_pickle('Record')}) == {{'size': 7}}", [1, 1]),
    "old pickle with slots": (f"assert {old_pickle('Slim')}.size == 7", [1]),
    "old pickle of a slot": (
        "slim = lib.Slim(); slim.size = 4; data = pickle.dumps(slim, 2)\n"
        "assert pickle.loads(data.replace(b'\\4\\0\\0\\0size', b'\\6\\0\\0\\0length')).size == 4",
        [2],
    ),
    "old pickle with __setstate__": (f"assert {old_pickle('Restoring')}.size == 14", [1]),
    "copies": (
        """
        slim = lib.Slim(); slim.size = 4
        for made in (lib.Box(), lib.Record(1), slim):
            assert b"length" not in pickle.dumps(made)
            assert copy.deepcopy(made).size == copy.copy(made).size == made.size
            assert pickle.loads(pickle.dumps(made)).size == made.size
        """,
        [],
    ),
    "introspection": (
        "for thing in (lib.Box, lib.Box(), lib.Mode, lib.Record, lib.Sink):\n"
        " inspect.getmembers(thing); pydoc.render_doc(thing)",
        [],
    ),
    "protocol": (
        "class New:\n def add(self, x): ...\nassert isinstance(New(), lib.Adder)\n"
        "class Explicit(lib.Adder):\n def add(self, x): return 5\nassert Explicit().put(1) == 5",
        [6],
    ),
    "nested patches of an instance": (
        """
        box = lib.Box()
        with mock.patch.object(box, "put", return_value=8), mock.patch.object(box, "length", 5):
            with mock.patch.object(box, "put", return_value=9), mock.patch.object(box, "colour", "blue"):
                assert (box.use_add(1), box.color) == (9, "blue")
            assert (box.use_add(1), box.size) == (8, 5)
        assert vars(box) == {"size": 1}
        """,
        [2, 2, 3, 3],
    ),
    "monkeypatch on a class": (
        """
        for target in (lib.Box, "put"), (lib.Crate, "put"), ("lib.Box.put",):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(*target, lambda self, x: 9)
                assert lib.Crate().use_add(1) in (9, 109)
            assert lib.Crate().use_add(1) == 102
        """,
        [3, 3, 3],
    ),
    "monkeypatch": (
        """
        box = lib.Box()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(box, "put", lambda x: 9)
            assert box.use_add(1) == 9
        assert box.use_add(1) == 2
        """,
        [3],
    ),
    "patch of the new name": (
        "with mock.patch.object(lib.Box, 'add', return_value=9): assert lib.Box().put(1) == 9",
        [1],
    ),
    "autospec": (
        """
        with mock.patch.object(lib.Box, "put", autospec=True) as spy:
            box = lib.Box(); box.put(1); spy.assert_called_once_with(box, 1)
        fake = mock.create_autospec(lib.Box, instance=True); fake.put(1); fake.read(1); fake.make()
        pytest.raises(TypeError, fake.put, 1, 2)
        """,
        [1, 2],
    ),
    "patches of the class reach the library": (
        """
        before = dict(vars(lib.Box)), dict(vars(lib.Crate))
        with mock.patch.object(lib.Box, "put", return_value=8): assert lib.Box().use_add(1) == 8
        with mock.patch("lib.Box.colour", "blue"): assert lib.Box().describe()[0] == "blue"
        with mock.patch.object(lib.Crate, "read", staticmethod(str)): assert lib.Crate().describe()[3] == "1"
        assert (vars(lib.Box), vars(lib.Crate)) == before
        """,
        [2, 3, 4],
    ),
}

OVERRIDES = {
    "method": ("class Sub(lib.Crate):\n def put(self, x): return 9\nassert Sub().use_add(1) == Sub().put(1) == 9", [1]),
    "oldest name": (
        "class Sub(lib.Box):\n def push(self, x): return 9\nassert Sub().use_add(1) == Sub().put(1) == 9",
        [1, 3],
    ),
    "three levels": (
        """
        class A(lib.Box):
            def put(self, x): return super().put(x) * 10
        class B(A):
            def add(self, x): return super().add(x) + 1
        class C(B):
            def put(self, x): return lib.Box.add(self, 0) + super().put(x) * 2
        warnings.simplefilter("ignore")
        assert (A().use_add(1), B().put(1), C().use_add(1), C().put(1)) == (20, 21, 43, 43)
        """,
        [1, 5],
    ),
    "half migrated": (
        "class Sub(lib.Box):\n def add(self, x): return super().put(x) * 10\nassert Sub().use_add(1) == 20",
        [2],
    ),
    "calls the new name through a helper": (
        """
        class Sub(lib.Box):
            def put(self, x): return self.helper(x) * 10
            def helper(self, x): return sum(self.add(n) for n in [x])
        assert Sub().put(1) == Sub().use_add(1) == 20
        """,
        [1],
    ),
    "the library recurses": (
        "class Sub(lib.Box):\n def visit(self, n): return ['seen', *lib.Box.walk(self, n)]\n"
        "assert Sub().walk(1) == ['seen', 1, 'seen']",
        [1],
    ),
    "mixin": (
        """
        class Mixin:
            def put(self, x): return super().put(x) * 10
        class Sub(Mixin, lib.Box): pass
        class Leaf(Sub): pass
        assert Leaf().use_add(1) == 20 and "add" not in vars(Mixin)
        """,
        [3, 2],
    ),
    "mixins of both ages": (
        """
        class Old:
            def put(self, x): return super().put(x) * 10
        class New:
            def add(self, x): return super().add(x) + 1
        warnings.simplefilter("ignore")
        class First(Old, New, lib.Box): pass
        class Second(New, Old, lib.Box): pass
        assert (First().put(1), First().use_add(1), Second().put(1), Second().use_add(1)) == (30, 30, 21, 21)
        assert not hasattr(Old(), "add")
        """,
        [],
    ),
    "diamond": (
        """
        warnings.simplefilter("ignore")
        class Left(lib.Box):
            def put(self, x): return super().put(x) * 10
        class Both(Left, lib.Crate): pass
        class Reverse(lib.Crate, Left): pass
        assert (Both().use_add(1), Reverse().use_add(1), Reverse().put(1)) == (1020, 120, 120)
        """,
        [],
    ),
    "abstract": (
        """
        class Sub(lib.Sink):
            def put(self, x): return 9
        class Still(lib.Sink):
            @abc.abstractmethod
            def put(self, x): ...
        class Done(Still):
            def put(self, x): return 8
        assert Sub().use_add(1) == 9 and Done().use_add(1) == 8 and inspect.isabstract(Still)
        assert lib.Sink.__abstractmethods__ == {"add"}
        """,
        [1, 3, 6],
    ),
    "both names": ("class Sub(lib.Box):\n def add(self, x): return 9\n put = add\nassert Sub().put(1) == 9", []),
    "every kind of member": (
        """
        class Sub(lib.Box):
            colour = "blue"
            surface = property(lambda self: 7)
            make = classmethod(lambda cls: "made")
            read = staticmethod(lambda x: "read")
        assert Sub().describe() == ("blue", 7, "made", "read")
        """,
        [1] * 4,
    ),
    "property with a setter": (
        """
        class Sub(lib.Box):
            @property
            def length(self): return self.stored
            @length.setter
            def length(self, value): self.stored = value * 2
        assert Sub().size == Sub().length == 2
        """,
        [1],
    ),
    "dataclass field": (
        "@dataclasses.dataclass(frozen=True)\nclass Sub(lib.Record):\n length: int = 5\n"
        "assert dataclasses.asdict(Sub()) == {'size': 5}",
        [2],
    ),
    "dataclass field without a default": (
        "@dataclasses.dataclass(frozen=True)\nclass Sub(lib.Record):\n length: float\n"
        "assert dataclasses.asdict(Sub(2)) == {'size': 2}",
        [2],
    ),
    "cached property": (
        """
        class Sub(lib.Box):
            @functools.cached_property
            def surface(self): return [self.size]
        sub = Sub(); assert sub.area is sub.surface
        sub.area = 7; assert sub.surface == sub.area == 7
        del sub.area; sub.size = 2; assert sub.surface == sub.area == [2]
        del sub.area; pytest.raises(AttributeError, delattr, sub, "area")
        """,
        [1],
    ),
    "partial method": (
        "class Sub(lib.Box):\n def times(self, n, x): return n * self.add(x)\n"
        " put = functools.partialmethod(times, 3)\nassert Sub().use_add(1) == 6",
        [1],
    ),
    "a bridge is copied with its class, as by cloudpickle": (
        """
        class Sub(lib.Box):
            surface = property(lambda self: 7)
        Sub.area = pickle.loads(pickle.dumps(vars(Sub)["area"]))
        assert Sub().describe()[1] == 7
        """,
        [1],
    ),
    "own __setattr__": (
        """
        class Sub(lib.Box):
            def __setattr__(self, name, value): super().__setattr__(name, value * 2)
        sub = Sub(); sub.length = 2; assert sub.size == 4
        """,
        [2],
    ),
    "dataclass with slots": (
        """
        warnings.simplefilter("ignore")
        @dataclasses.dataclass(slots=True)
        class Sub(lib.Box):
            def put(self, x): return lib.Box.put(self, x) * 10
        assert Sub().use_add(1) == 20
        """,
        [],
    ),
    "__init_subclass__ that stops short": (
        """
        class Base(lib.Box):
            def __init_subclass__(cls, tag): cls.tag = tag
        class Sub(Base, tag=1):
            def put(self, x): return 9
        assert Sub().use_add(1) == 9 and Sub.tag == 1
        """,
        [3],
    ),
    "patched override": (
        """
        class Sub(lib.Box):
            def put(self, x): return 9
        sub = Sub()
        with mock.patch.object(Sub, "put", return_value=8): assert sub.use_add(1) == 8
        with mock.patch.object(sub, "put", return_value=7): assert sub.use_add(1) == 7
        assert sub.use_add(1) == 9 and str(inspect.signature(Sub.add)) == "(self, x)"
        """,
        [1],
    ),
}


@pytest.mark.parametrize(("code", "lines"), USES.values(), ids=list(USES))
def test_use(run, code, lines):
    assert run(code) == lines


@pytest.mark.parametrize(("code", "lines"), OVERRIDES.values(), ids=list(OVERRIDES))
def test_override(run, code, lines):
    assert run(code) == lines


@pytest.mark.parametrize("cls", ["Base", "Model", "Deeper"])
def test_class_that_stores_its_attributes_itself(library, run, cls):
    library(
        """
        class Store:
            def __setattr__(self, name, value):
                if name != "size": raise ValueError(name)
                vars(self)[name] = abs(value)
            def __delattr__(self, name): del vars(self)[name]
        class Base(Store):
            size = 0
        class Model(Base):
            def __setattr__(self, name, value): Store.__setattr__(self, name, value)
        class Deeper(Model): ...
        """,
        ("member", "length", "size", {"of": "lib.Base"}),
        ("member", "extent", "size", {"of": "lib.Base"}),
    )
    assert run(f"""
        made = lib.{cls}(); made.length = -2
        made.extent += 1
        with mock.patch.object(made, "length", 5):
            with mock.patch.object(made, "length", 6): assert made.size == 6
            assert made.size == 5
        assert vars(made) == dict(size=3); pytest.raises(ValueError, setattr, made, "other", 1)
        del made.length; assert not vars(made)
    """) == [1, 2, 3, 4, 7]


def test_dictionary_whose_keys_are_attributes(library, run):
    source = "class Bag(dict):\n __getattr__, __setattr__, __delattr__ = dict.get, dict.__setitem__, dict.__delitem__"
    library(source, ("member", "length", "size", {"of": "lib.Bag"}))
    assert run("bag = lib.Bag(); bag.length = 2\nassert bag == {'size': 2}\ndel bag.length; assert not bag") == [1, 3]


def test_attrs_classes(library, run):
    library(
        "import attrs\n@attrs.define\nclass Model: size: int = attrs.field(default=0, converter=int)\n"
        "@attrs.frozen\nclass Cold: size: int = 0",
        *((kind, "length", "size", {"of": of}) for kind in ("member", "parameter") for of in ("lib.Model", "lib.Cold")),
    )
    assert run("""
        import attrs
        @attrs.define
        class Sub(lib.Model): extra: int = 0
        @attrs.define
        class Colder(lib.Cold): extra: int = 0
        made = Sub(length="1"); assert made.size == 1
        made.length = "2"; assert made.size == 2
        assert attrs.evolve(made, length=3) == Sub(3)
        with pytest.raises(attrs.exceptions.FrozenInstanceError): Colder().extra = 1
    """) == [6, 7, 8]


def test_class_that_the_package_exports_lazily(library, run):
    library(
        """
        import importlib
        def __getattr__(name):
            if name != "Box": raise AttributeError(name)
            return importlib.import_module("lib.box").Box
        """,
        ("member", "put", "add", {"of": "lib.Box"}),
        files={"lib/box.py": "class Box:\n def add(self): return 1"},
    )
    assert run("assert 'lib.box' not in sys.modules\nassert lib.Box().put() == 1") == [2]


def test_reload_of_the_defining_module(library, run):
    files = {"lib/box.py": "class Box:\n def add(self): return 1"}
    library("from .box import Box", ("member", "put", "add", {"of": "lib.Box"}), files=files)
    assert run("importlib.reload(lib.box); importlib.reload(lib); importlib.reload(lib)\nlib.box.Box().put()") == [2]


def test_abstract_method_that_the_library_itself_supplies_under_the_old_name(library, run):
    library(
        """
        import abc
        class Sink(abc.ABC):
            @abc.abstractmethod
            def add(self): ...
        class Mixin:
            def put(self): return 9
        class Mixed(Mixin, Sink): ...
        class Deeper(Mixed): ...
        class Direct(Sink):
            def put(self): return 8
        class Bare(Sink): ...
        class Still(Sink):
            @abc.abstractmethod
            def put(self): ...
        """,
        ("member", "put", "add", {"of": "lib.Sink"}),
    )
    assert run("assert [cls().add() for cls in (lib.Mixed, lib.Deeper, lib.Direct)] == [9, 9, 8]") == []
    assert run("assert all('add' in cls.__abstractmethods__ for cls in (lib.Sink, lib.Bare, lib.Still))") == []

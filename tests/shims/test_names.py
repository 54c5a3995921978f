"""`[[name]]`: functions, classes and constants."""

import pytest

SOURCE = """
from .core import Plain, grow
LIMIT = 30
async def fetch(x): return x + 1
def use_grow(x): return grow(x)
class Canvas:
    @staticmethod
    def blank(): return "blank"
"""
FILES = {
    "lib/core.py": "class Plain(Exception): pass\ndef grow(x): return x + 1",
    "lib/late.py": "from .core import Plain\ndef wake(): return 1",
    "other/__init__.py": "def save(): return 'saved'",
}


@pytest.fixture(autouse=True)
def renamed(library):
    library(
        SOURCE,
        ("name", "lib.inc", "lib.incr", {"since": "1.0"}),
        ("name", "lib.incr", "lib.grow", {"removed": "4.0", "reason": "Shorter is not clearer."}),
        ("name", "lib.Simple", "lib.Plain"),
        ("name", "lib.MAX", "lib.LIMIT"),
        ("name", "lib.get", "lib.fetch"),
        ("name", "lib.late.rouse", "lib.late.wake"),
        ("name", "lib.dump", "other.save"),
        ("name", "lib.blank", "lib.Canvas.blank"),
        ("name", "lib.Canvas.enlarge", "lib.grow"),
        ("name", "lib.compat.text", "builtins.str"),
        ("name", "lib.ended", "lib.grow", {"alias": False}),
        files=FILES,
    )


CASES = {
    "identity": ("assert lib.incr is lib.grow\nassert lib.Simple is lib.Plain\nassert lib.MAX == 30", [1, 2, 3]),
    "new names are silent": ("lib.grow(1); lib.Plain(); lib.use_grow(1); lib.Canvas.blank()", []),
    "except": ("try: raise lib.Plain()\nexcept lib.Simple: pass", [2]),
    "from import": ("from lib import Simple\nSimple()", [1]),
    "coroutine": ("async def go(): await asyncio.gather(lib.get(1))\nasyncio.run(go())", [1]),
    "chain": ("assert lib.inc is lib.grow", [1]),
    "alias = false": ("assert not hasattr(lib, 'ended')", []),
    "to another package": ("assert 'other' not in sys.modules\nassert lib.dump() == 'saved'", [2]),
    "into a class": ("assert lib.blank() == 'blank'", [1]),
    "out of a class": ("assert lib.Canvas.enlarge(1) == lib.Canvas().enlarge(1) == 2", [1, 1]),
    "from a module that is gone": ("from lib.compat import text\nassert text is str\nlib.compat.text", [1, 3]),
    "a write never reaches the standard library": ("lib.compat.text = int\nassert str is not int", []),
    "lazy submodule": ("assert 'lib.late' not in sys.modules\nfrom lib.late import rouse\nassert rouse() == 1", [2]),
    "defining module": ("assert lib.core.Simple is lib.Plain", [1]),
    "later re-export": ("import lib.late\nassert lib.late.Simple is lib.Plain", [2]),
    "old pickle": (r"assert pickle.loads(b'\x80\x02clib.core\nSimple\n.') is lib.Plain", [1]),
    "new pickle": ("assert b'Simple' not in pickle.dumps(lib.Simple())", [1]),
    "assignment": (
        "lib.MAX = 1\nlib.MAX += 1\nassert lib.LIMIT == 2\ndel lib.MAX\nassert not hasattr(lib, 'LIMIT')",
        [1, 2, 4],
    ),
    "reload": ("import lib.late\nimportlib.reload(lib); importlib.reload(lib.late)\nlib.incr\nlib.late.rouse", [3, 4]),
    "introspection": (
        "assert 'incr' not in dir(lib) and 'grow' in dir(lib) and not hasattr(lib, '__all__')\n"
        "inspect.getmembers(lib); pydoc.render_doc(lib); assert inspect.ismodule(lib)\n"
        "assert not hasattr(lib, '__module__') and repr(type(lib)) == repr(type(sys))",
        [],
    ),
    "star import": (
        """
        from lib import *
        assert Simple is lib.Plain and MAX == 30 and inspect.iscoroutinefunction(get)
        assert pickle.loads(pickle.dumps(incr)) is lib.grow and incr == lib.grow
        assert incr(1) == 2 and "ended" not in globals()
        """,
        [4],
    ),
    "star import keeps to __all__": (
        "lib.__all__ = ['grow']\nfrom lib import *\nassert 'MAX' not in globals() and lib.__all__ == ['grow']\nincr(1)",
        [4],
    ),
    "nested patches": (
        """
        with mock.patch("lib.incr", return_value=8):
            with mock.patch.object(lib, "incr", autospec=False, return_value=9):
                assert lib.use_grow(1) == 9
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("lib.incr", lambda x: 7)
                assert lib.use_grow(1) == 7
            assert lib.use_grow(1) == 8
        assert lib.use_grow(1) == 2 and "incr" not in vars(lib)
        """,
        [1, 2, 5],
    ),
    "patch with create": (
        "with mock.patch('lib.MAX', 9, create=True): assert lib.LIMIT == 9\nassert lib.LIMIT == 30",
        [1],
    ),
    "patch in a class": (
        """
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(lib, "blank", lambda: "fake")
            assert lib.Canvas().blank() == "fake"
        assert lib.Canvas().blank() == "blank"
        """,
        [2],
    ),
    "autospec of the module": (
        "fake = mock.create_autospec(lib); fake.incr(1)\npytest.raises(TypeError, fake.incr)",
        [],
    ),
    "error filter": (
        "warnings.simplefilter('error')\nfor _ in 1, 2: pytest.raises(DeprecationWarning, lambda: lib.incr)",
        [],
    ),
    "default filter": ("warnings.simplefilter('default')\nfor n in range(5): lib.incr(n)", [2]),
    "threads": (
        """
        threads = [threading.Thread(target=lambda: [lib.incr(1) for _ in range(50)]) for _ in range(4)]
        [thread.start() for thread in threads]; [thread.join() for thread in threads]
        """,
        [1] * 200,
    ),
}


@pytest.mark.parametrize(("code", "lines"), CASES.values(), ids=list(CASES))
def test_old_name(run, code, lines):
    assert run(code) == lines


def test_message_gives_both_names_the_version_and_the_reason(run):
    run("lib.incr; lib.inc")
    assert run.messages == [
        "lib.incr was renamed to lib.grow in lib 2.0 (removal: 4.0). Shorter is not clearer.",
        "lib.inc was renamed to lib.grow in lib 1.0.",
    ]


def test_name_that_the_library_still_defines_is_left_alone(library, run):
    library("def new(): return 1\ndef old(): return 2", ("name", "lib.old", "lib.new"))
    assert run("assert lib.old() == 2") == []


def test_optional_submodule_that_is_none_until_it_is_imported(library, run):
    library("late = None", ("name", "lib.late.rouse", "lib.late.wake"), files={"lib/late.py": "def wake(): ..."})
    assert run("import lib.late\nlib.late.rouse") == [2]


def test_module_getattr_still_works(library, run):
    library(
        "def __getattr__(name):\n if name == 'new': return 5\n raise AttributeError(name)",
        ("name", "lib.old", "lib.new"),
    )
    assert run("assert lib.new == 5 and not hasattr(lib, 'absent')\nassert lib.old == 5") == [2]


def test_multiprocessing(write, python):
    write(
        {
            "main.py": """
        import multiprocessing
        from lib import *
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(incr, [1, 2]))
    """
        }
    )
    assert python("main.py").stdout == "[2, 3]\n"

"""`[[call]]` and `[[removal]]`."""

import pytest

SOURCE = """
import math
INF = math.inf
def copy(dst, src, *, wait=True): return dst, src, wait
def create(options, flags, device):
    if device == "bad": raise TypeError("the library's own")
    return options, flags, device
def fading(): return "still here"
def draw(shape, smooth=None): return shape
class Job:
    name = "job"
    tags = {}
    def __init__(self, queue, priority): self.made = queue, priority
    def move(self, x, y): return x, y
    def pause(self): return "paused"
def use_fading(): return fading(), Job(1, 2).pause(), draw(1, smooth=2)
"""


@pytest.fixture(autouse=True)
def changed(library):
    job = {"of": "lib.Job"}
    library(
        SOURCE,
        ("call", "lib.NINF", "-lib.INF"),
        ("call", "lib.read", "lib.copy(dst, src, wait=wait)", {"parameters": "src, dst, wait=..."}),
        ("call", "lib.spread", "[len(a[1:]) ** 2, *a, dict(**k), 0 < len(a) < 2, math.pi]", {"parameters": "*a, **k"}),
        ("call", "lib.create", "lib.create(None, flags, device)", {"parameters": "flags, device"}),
        ("call", "lib.Job", "lib.Job(queue, 0)", {"parameters": "queue"}),
        ("call", "getName", "self.name", {**job, "parameters": ""}),
        ("call", "setName", "self.name = name", {**job, "parameters": "name"}),
        ("call", "setTag", "self.tags[key, 0] = text", {**job, "parameters": "key, text"}),
        ("call", "loud", "self.name.upper()", job),
        ("call", "move", "self.move(point[0], point[1])", {**job, "parameters": "point"}),
        ("removal", "lib.fading", "Do without."),
        ("removal", "lib.gone", "Do without."),
        ("removal", "lib.ancient", "Do without."),
        ("removal", "pause", "Do without.", job),
        ("removal", "halt", "Do without.", job),
        ("removal", "smooth", "Do without.", {"of": "lib.draw", "keyword": True}),
        ("removal", "rough", "Do without.", {"of": "lib.draw", "keyword": True}),
        files={"lib/ancient.py": "VALUE = 1"},
    )


CASES = {
    "constant": ("assert lib.NINF**2 == lib.INF", [1]),
    "arguments move": (
        "assert lib.read(1, 2) == (2, 1, True)\nassert lib.read(dst=2, src=1, wait=0) == (2, 1, 0)",
        [1, 2],
    ),
    "expression": ("import math\nassert lib.spread(1, 2, 3, k=4) == [4, 1, 2, 3, {'k': 4}, False, math.pi]", [2]),
    "old signature": (
        "from lib import spread\nassert str(inspect.signature(spread)) == '(*a, **k)'\n"
        "with pytest.raises(TypeError, match='lib.read.. missing'): lib.read(1)",
        [1, 3],
    ),
    "same function": ("assert lib.create(0, 1, 2) == (0, 1, 2)\nassert lib.create(1, 2) == (None, 1, 2)", [2]),
    "same function, neither signature": (
        "with pytest.raises(TypeError, match='missing 2'): lib.create(1)\n"
        "with pytest.raises(TypeError, match='own'): lib.create(0, 1, 'bad')",
        [],
    ),
    "same constructor and method": (
        "job = lib.Job(1)\nassert job.made == (1, 0) and job.move((1, 2)) == job.move(1, 2)",
        [1, 2],
    ),
    "method becomes attribute": (
        "job = lib.Job(1, 2)\nassert job.setName('x') is None\nassert job.getName() == 'x'\nassert job.loud == 'X'",
        [2, 3, 4],
    ),
    "method becomes item": ("lib.Job(1, 2).setTag('a', 'b')\nassert lib.Job.tags == {('a', 0): 'b'}", [1]),
    "still exists": (
        "assert lib.fading() == 'still here'\nassert lib.Job(1, 2).pause() == 'paused'\n"
        "lib.draw(1, smooth=2)\nimport lib.ancient",
        [1, 2, 3, 4],
    ),
    "the library's own uses": ("lib.use_fading(); lib.draw(1); inspect.getmembers(lib); pydoc.render_doc(lib)", []),
    "patch what still exists": (
        "with mock.patch('lib.fading', return_value=1): assert lib.use_fading()[0] == 1\nlib.fading()",
        [2],
    ),
    "gone": (
        """
        for error, code in [
            (AttributeError, "lib.gone"), (ImportError, "from lib import gone"),
            (ModuleNotFoundError, "import lib.gone"),
            (AttributeError, "lib.Job(1, 2).halt"), (TypeError, "lib.draw(1, rough=2)"),
        ]:
            with pytest.raises(error, match="was removed in lib 2.0. Do without."): exec(code)
        assert not hasattr(lib, "gone") and not hasattr(lib.Job, "halt") and not importlib.util.find_spec("lib.gone")
        with pytest.raises(AttributeError, match="no attribute 'other'$"): lib.other
        """,
        [],
    ),
    "an attribute of instances": ("job = lib.Job(1, 2)\njob.halt = 1\nassert job.halt == 1", [3]),
}


@pytest.mark.parametrize(("code", "lines"), CASES.values(), ids=list(CASES))
def test_use(run, code, lines):
    assert run(code) == lines

"""`[[module]]`: moved modules and packages."""

import pytest

COUNTED = "import lib\nlib.RAN.append(__name__)\n"


@pytest.fixture(autouse=True)
def moved(library):
    library(
        "RAN = []",
        ("module", "lib.bits", "lib.pieces", {"since": "1.0"}),
        ("module", "lib.pieces", "lib.parts"),
        ("module", "lib.pieces.io", "other.files"),
        ("module", "lib.kept", "lib.parts"),
        ("module", "lib.solo", "lib.solo_package.solo"),
        ("name", "lib.pieces.count", "lib.parts.COUNT"),
        ("name", "lib.pieces.gears.spin", "lib.parts.gears.turn"),
        ("member", "size", "teeth", {"of": "lib.parts.gears.Gear"}),
        files={
            "lib/parts/__init__.py": COUNTED + "COUNT = 1",
            "lib/parts/gears.py": COUNTED
            + "def turn(): return 1\nclass Gear: teeth = 3\nif __name__ == '__main__': print('main')",
            "lib/parts/broken.py": "import lib.nowhere",
            "lib/bits/__init__.pyi": "",
            "lib/bits/__pycache__/gears.cpython-311.pyc": "",
            "lib/kept.py": "OWN = True",
            "lib/solo_package/solo.py": "VALUE = 1",
            "other/__init__.py": "",
            "other/files.py": "def read(): return 1",
        },
    )


CASES = {
    "lazy": ("assert lib.RAN == []", []),
    "from import": ("from lib.pieces import COUNT", [1]),
    "from the parent": ("from lib import pieces\nimport lib.parts\nassert pieces is lib.parts", [1]),
    "as": ("import lib.pieces as pieces\nassert pieces.__spec__.name == 'lib.parts'", [1]),
    "attribute": ("assert lib.pieces.COUNT == 1", [1]),
    "import_module": ("importlib.import_module('lib.pieces')", [1]),
    "resources": ("import importlib.resources\nassert importlib.resources.files('lib.pieces').name == 'parts'", [2]),
    "chain": ("import lib.bits.gears\nassert lib.bits.gears.__name__ == 'lib.parts.gears'", [1]),
    "children run once": (
        "import lib.pieces.gears, lib.parts.gears\nassert lib.pieces.gears is lib.parts.gears\n"
        "assert lib.RAN == ['lib.parts', 'lib.parts.gears']",
        [1],
    ),
    "new path first": ("import lib.parts.gears\nimport lib.pieces.gears\nassert len(lib.RAN) == 2", [2]),
    "more specific entry": (
        "import lib.pieces\nfrom lib.pieces import io\nassert io.__name__ == 'other.files'",
        [1, 2],
    ),
    "more specific entry by path": ("from lib.pieces.io import read", [1, 1]),
    "names below": (
        "import lib.pieces.gears\nlib.pieces.count\nlib.pieces.gears.spin\nlib.pieces.gears.Gear.size",
        [1, 2, 3, 4],
    ),
    "into a namespace package": ("from lib.solo import VALUE", [1]),
    "a module that still exists wins": ("from lib.kept import OWN", []),
    "absent child": ("with pytest.raises(ModuleNotFoundError, match='lib.pieces.none'): import lib.pieces.none", [1]),
    "the module's own error": (
        "with pytest.raises(ModuleNotFoundError, match='lib.nowhere'): import lib.pieces.broken",
        [1],
    ),
    "find_spec is silent": ("assert importlib.util.find_spec('lib.pieces') and lib.RAN == []", []),
    "reload": (
        "import lib.pieces\nimportlib.reload(lib.pieces)\nassert lib.RAN == ['lib.parts'] * 2\nlib.pieces.count",
        [1, 4],
    ),
    "old pickle": (r"assert pickle.loads(b'clib.pieces.gears\nGear\n.').__module__ == 'lib.parts.gears'", [1]),
    "patch": ("with mock.patch('lib.pieces.COUNT', 9): assert lib.parts.COUNT == 9", [1]),
    "error filter": (
        "warnings.simplefilter('error')\nfor _ in 1, 2: pytest.raises(DeprecationWarning, __import__, 'lib.pieces')",
        [],
    ),
    "the loader is the real one": (
        "import lib.parts\n"
        "assert type(lib.parts.__loader__) is type(lib.parts.__spec__.loader) is type(lib.__loader__)",
        [],
    ),
}


@pytest.mark.parametrize(("code", "lines"), CASES.values(), ids=list(CASES))
def test_moved_module(run, code, lines):
    assert run(code) == lines


def test_run_as_a_script(python):
    assert python("-m", "lib.pieces.gears").stdout == "main\n"

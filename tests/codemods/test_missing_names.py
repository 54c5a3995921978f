"""ERS209: names that the installed library lacks, where no rule knows them."""

import pytest

AREAS = {
    "areas/__init__.py": "from . import rules, _impl as impl\nfrom .shapes import *\nfrom .parse import parse\n",
    "areas/rules.py": '"""\nmidpt went.\n"""\ndef midpoint(values): ...\n\nclass Rule:\n    def midpt(self): ...\n',
    "areas/shapes.py": '__all__ = ["Square"]\nclass Square: ...\nclass Hidden: ...\n',
    "areas/parse.py": "def parse(): ...\nparse.cache = {}\n",
    "areas/_impl.py": "try:\n    import zlib\nexcept ImportError:\n    pass\nelse:\n    FAST, SLOW = 1, 2\n",
    "areas/fast.cpython-311-x86_64-linux-gnu.so": b"\0listed\0unlisted\0",
    "areas/fast.pyi": "def listed(): ...\n",
    "areas/bare.cpython-311-x86_64-linux-gnu.so": b"\0",
    "space/one/__init__.py": "",
}
LAZY = """
def __getattr__(name):
    if name in NAMES:
        globals()[name] = value = import_module(f".{name}", __name__)
        return value
    try:
        return globals()[name]
    except KeyError:
        raise AttributeError(name)
"""


@pytest.fixture
def missing(environment, project):
    environment.install(AREAS, "areas")

    def names(code, *flags):
        result = project.write({"app.py": code}).run("check", "--output-format", "json", *flags).json
        assert not result["errors"]
        return [found["old"] for found in result["findings"] if found["code"] == "ERS209"]

    return names


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("from areas.rules import midpt", "areas.rules.midpt"),
        ("from areas.rules import (  # (old)\r\n    midpoint,\r\n    midpt as m,\r\n)\r\nm.x", "areas.rules.midpt"),
        ("\ufefffrom areas.rules \\\n    import midpt", "areas.rules.midpt"),
        ("import os; import areas.gone.deeper as x", "areas.gone"),
        ("from areas.gone import a, b", "areas.gone"),
        ("from areas.gone import *", "areas.gone"),
        ("from areas import Hidden", "areas.Hidden"),
        ("from areas.fast import gone", "areas.fast.gone"),
        ("import areas as a\na.rules.midpt([1]).real", "areas.rules.midpt"),
        ("from areas import impl\nimpl.gone", "areas.impl.gone"),
        ("import areas\nareas.__version__", "areas.__version__"),
        ("import space.one\nspace.one.gone", "space.one.gone"),
        ("from json import gone", "json.gone"),
        ("import areas\ndef f(x):\n    if x > 1:\n        return areas.gone()", "areas.gone"),
        ("import areas\ntry:\n    areas.gone()\nexcept KeyError:\n    pass", "areas.gone"),
        ("if __name__ == '__main__':\n    from areas import gone", "areas.gone"),
        ("try:\n    from areas import old\nexcept ImportError:\n    from areas import older", "areas.older"),
        ("import areas\ndef f(x: areas.Gone): ...", "areas.Gone"),
    ],
)
def test_a_missing_name_is_reported(missing, code, name):
    assert missing(code) == missing(code, "--audit") == [name]


@pytest.mark.parametrize(
    "code",
    [
        "from areas import Square, rules, fast\nfrom areas._impl import SLOW\nrules.__file__, rules.Rule.anything",
        "import areas\nareas.parse.cache_info",
        "from areas.bare import anything\nfrom areas.fast import unlisted, _private",
        "import absent.thing, space.two",
        "import areas\ndef f(areas):\n    return areas.gone  # areas.gone\n'areas.gone'",
        '"""\nfrom areas import gone\n>>> from areas import gone\n"""',
        "import areas\nareas.extra = 1\nareas.extra",
        "try:\n    from areas import gone\nexcept ImportError:\n    gone = None",
        "try:\n    from areas import Square\nexcept ImportError:\n    from areas.old import Square",
        "import contextlib\nwith contextlib.suppress(ImportError):\n    import areas.gone",
        "import typing\nif typing.TYPE_CHECKING:\n    from areas import Gone",
        "from __future__ import annotations\nimport areas\ndef f(x: areas.Gone): ...",
        "import areas\ndef f(x: 'areas.Gone'): ...",
        "import areas\nHAS = hasattr(areas, 'gone')\ndef f():\n    areas.gone()",
        "import areas, sys\nx = areas.gone if sys.platform == 'win32' else None",
        "import areas\nfrom .compat import OLD\ndef f():\n    if not OLD:\n        return 1\n    return areas.gone()",
        "import areas, pytest\n@pytest.mark.skipif(True, reason='')\ndef test():\n    areas.gone()",
        "def old():\n    import areas.gone\nfor way in (old, print):\n    try:\n        way()\n    except: ...",
        "from areas import gone  # erstwhile: ignore[ERS209]",
        "from areas import gone\nprint 'Python 2'",
    ],
)
def test_what_is_there_or_guarded_is_not(missing, code):
    assert missing(code) == []


@pytest.mark.parametrize(
    "files",
    [
        {"lib/__init__.py": "def __getattr__(name): ..."},
        {"lib/__init__.py": "for each in 'ab':\n    globals()[each] = 1"},
        {"lib/__init__.py": "import sys\nsys.modules[__name__] = object()"},
        {"lib/__init__.py": "import tools\ntools.install(__name__)"},
        {"lib/__init__.py": "from _struct import *"},
        {"lib/__init__.py": "from .inner import *", "lib/inner.py": "vars().update(made=1)"},
        {"lib/__init__.py": "def start():\n    global made\n    made = 1"},
        {"lib/__init__.py": "from . import late", "lib/late.py": "import lib\nlib.made = 1"},
        {"lib/__init__.py": "", "lib_plugin.py": "import lib as host\nfor name in NAMES:\n    setattr(host, name, 1)"},
        {"lib/__init__.py": "from .h import add\nadd()", "lib/h.py": "def add():\n    sys._getframe(1).f_globals"},
        {
            "lib/__init__.py": "from .h import Sub\n@Sub.export\nclass A: ...",
            "lib/h.py": "class Base:\n    def export(cls):\n        sys.modules[cls.__module__]\nclass Sub(Base): ...",
        },
        {"lib/__init__.py": "this does not parse"},
        {"lib/__init__.py": "exec('ma' + 'de = 1')"},
        {"lib/__init__.py": "import sys\ndef add(f):\n    vars(sys.modules[f.__module__]).update(TABLE)"},
        {"lib/__init__.py": "import sys\ndef add(name):\n    vars(sys.modules[name]).update(TABLE)\nadd(__name__)"},
        {"lib/__init__.py": "if LAZY:\n    def __getattr__(name): ..."},
        {"lib/__init__.py": "def add(table):\n    names = globals()\n    names.update(table)"},
        {"lib/__init__.py": f"NAMES = ['kept']\nNAMES.extend(find())\n{LAZY}"},
        {"lib/__init__.py": f"NAMES = ['kept'] + find()\n{LAZY}"},
        {"lib/__init__.py": f"NAMES = {{}}\n{LAZY}"},
        {"lib/__init__.py": f"NAMES = ['kept']\n{LAZY}", "lib/late.py": "import lib\nlib.NAMES.extend(find())"},
        {"lib/__init__.py": f"NAMES = {{'kept': 1}}\n{LAZY}", "lib_plugin.py": "from lib import NAMES\nNAMES[key] = 1"},
        {"lib/__init__.py": "def add(table):\n    names = globals()\n    names |= table"},
        {"lib/__init__.py": "import_module('.filling', __name__)"},
        {"lib/__init__.py": f"NAMES = {{'made': 'other'}}\n{LAZY}"},
        {"lib/__init__.cpython-311-x86_64-linux-gnu.so": b"\0made\0"},
    ],
)
def test_names_made_at_run_time_get_the_benefit_of_the_doubt(environment, missing, files):
    environment.install({"lib/__init__.py": ""}, "lib")
    assert missing("from lib import made") == ["lib.made"]
    environment.install(files, "lib")
    assert missing("from lib import made") == []


@pytest.mark.parametrize(
    "files",
    [
        {"lib/__init__.py": "import sys\ndef root_of(name):\n    return sys.modules[name], sys.modules.get(name)"},
        {"lib/__init__.py": "def render(code, globals):\n    exec(code, globals)"},
        {"lib/__init__.py": f"NAMES = ['kept']\n__all__ = NAMES + ['more']\n{LAZY}"},
        {"lib/__init__.py": "__all__ = [name for name in globals()]\nHERE = __path__[0]\nlog.debug('%s', __name__)"},
        {"lib/__init__.py": "def caller(frame):\n    names = frame.f_globals\n    return names.get('__file__')"},
        {"lib/__init__.py": "", "lib/other.py": "import lib\nprint(vars(lib).items())"},
        {"lib/__init__.py": f"NAMES = ['kept']\n{LAZY}", "lib/other.py": "import lib\nfirst = lib.NAMES[0]"},
        {"lib/__init__.py": "if RUNS:\n def __getattr__(name):\n  if name == 'kept':\n   return 1\n  raise E"},
        {"lib/__init__.py": "", "lib/other.py": "def fill(lib, name):\n    setattr(lib, name, 1)"},
    ],
)
def test_what_only_looks_like_making_names_leaves_no_doubt(environment, missing, files):
    environment.install(files, "lib")
    assert missing("from lib import made") == ["lib.made"]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("def __getattr__(name): ...", ["lib.made"]),
        ("def fill(table): table.made = 1", ["lib.made"]),
        ("__path__.append('elsewhere')", []),
        ("import sys\nsys.modules['lib.' + NAME] = sys", []),
        ("import sys\nsys.meta_path.append(Finder())", []),
    ],
)
def test_modules_made_at_run_time(environment, missing, source, found):
    environment.install({"lib/__init__.py": source}, "lib")
    assert missing("import lib.made") == found


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("if name == 'kept':\n  return 1\n raise AttributeError(name)", ["lib.gone"]),
        ("import os\n if name == 'a': ...\n elif name in ('b', 'kept'):\n  return 1\n else:\n  raise E", ["lib.gone"]),
        ("if name in TABLE:\n  return 1\n raise AttributeError(name)", []),
        ("if name in 'kept gone':\n  return 1\n raise AttributeError(name)", []),
        ("if name == 'kept':\n  return 1\n return load(name)", []),
        ("name = name.upper()\n if name == 'KEPT':\n  return 1\n raise AttributeError(name)", []),
    ],
)
def test_a_getattr_that_spells_its_names_serves_no_other(environment, missing, body, found):
    environment.install({"lib/__init__.py": f"def __getattr__(name):\n {body}\n"}, "lib")
    assert missing("from lib import gone, kept") == found


def test_a_name_that_a_retired_module_lost_is_missing_while_the_module_is_held_back(project, environment, missing):
    retired = (
        "__all__ = ['kept']\ndef __dir__(): return __all__\ndef __getattr__(name): return serve(name, all=__all__)"
    )
    manifest = 'format = 1\npackage = "lib"\nremoval = [{ old = "lib.lib", since = "2.0", advice = "Use lib." }]'
    files = {"lib/__init__.py": "", "lib/lib.py": retired, "lib/renames.toml": manifest}
    environment.install(files, "lib", version="3.0")
    assert project.write({"app.py": "from lib.lib import _gone"}).findings() == [("app.py", 1, "ERS207")]
    project.write({"requirements.txt": "lib>=1.0"})
    assert missing("from lib.lib import _gone, kept") == ["lib.lib._gone"]
    assert missing("import lib.lib\nlib.lib._gone, lib.lib.kept") == ["lib.lib._gone"]


def test_the_projects_own_copy_is_not_held_to_the_installed_one(project, missing):
    project.write({"python/areas/__init__.py": "def new(): ..."})
    assert missing("from areas import new") == []


def test_it_is_off_where_the_rules_are_chosen(missing):
    assert missing("from areas import gone", "--pack", "python") == []


def test_a_rule_knows_better_and_places_follow_the_rewrite(small_library, project):
    project.write({"app.py": "import shapes\nshapes.calc_area(1, 2), shapes.sketch, shapes.aera\n"})
    result = project.run("migrate", "--output-format", "concise")
    assert result.code == 1
    assert [line.split()[:2] for line in result.out.splitlines()[:2]] == [
        ["app.py:2:27:", "ERS207"],
        ["app.py:2:42:", "ERS209"],
    ]
    assert "`shapes` has no `aera`, but has `area`" in result.out
    assert "shapes.aera (missing)" in result.out


@pytest.fixture
def moved_module(environment):
    entry = '{ old = "areas.old", new = "areas.rules", since = "2.0", removed = "2.0" }'
    manifest = f'format = 1\npackage = "areas"\nmodule = [{entry}]'
    environment.install({**AREAS, "areas/other.py": "thing.midpt = 1", "areas/renames.toml": manifest}, "areas")


def test_a_name_that_did_not_move_with_its_module(missing, moved_module):
    assert missing("import areas.old as o\no.midpoint, o.midpt") == ["areas.old.midpt"]
    assert missing("import areas.old as o\no.midpt = 1\no.midpt") == []


def test_the_import_of_such_a_name_stays_and_is_reported_where_it_then_stands(project, moved_module):
    project.write({"app.py": "from areas.old import (\n    midpoint,\n    midpt,\n    midpoint as m,\n)\n"})
    findings = project.run("migrate", "--output-format", "json").json["findings"]
    assert (
        project.read("app.py")
        == "from areas.old import (\n    midpt,\n)\nfrom areas.rules import midpoint, midpoint as m\n"
    )
    assert [(it["line"], it["column"], it["code"]) for it in findings if not it["fixable"]] == [(2, 5, "ERS206")]


@pytest.mark.parametrize(("stub", "found"), [({"open/__init__.pyi": "kept: int"}, ["open.old.lost"]), ({}, [])])
def test_a_stub_shows_what_moved_into_a_module_that_makes_names(project, environment, missing, stub, found):
    entry = '{ old = "open.old", new = "open", since = "2.0", removed = "2.0" }'
    manifest = f'format = 1\npackage = "open"\nmodule = [{entry}]'
    environment.install({"open/__init__.py": "globals().update(kept=1)", "open/renames.toml": manifest, **stub}, "open")
    assert missing("import open.old as o\no.kept, o.lost") == found
    project.write({"app.py": "from open.old import kept, lost\n"}).run("migrate")
    assert ("from open.old import lost" in project.read("app.py")) == bool(found)

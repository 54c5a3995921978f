"""What depends on more than one file, or on a file's size."""

import pytest

LIBRARY = {
    "shapes/__init__.py": """
        def area(w, h): ...
        class Canvas:
            layer_count = 1
            def line(self, n): ...
        """,
    "shapes/renames.toml": """
        format = 1
        package = "shapes"
        name = [{ old = "shapes.calc_area", new = "shapes.area", since = "2.0" }]
        member = [
            { of = "shapes.Canvas", old = "draw_line", new = "line", since = "2.0" },
            { of = "shapes.Canvas", old = "nlayers", new = "layer_count", since = "2.0" },
        ]
        """,
}
OVERRIDE = "import shapes\nclass Big(shapes.Canvas):\n    def draw_line(self, n): ...\n"
CALLER = "from big import Big\nbig = Big()\nbig.draw_line(1)\n"


@pytest.fixture(autouse=True)
def library(environment):
    environment.install(LIBRARY)


@pytest.mark.parametrize("named", ["big.py", "main.py"])
def test_edits_that_need_a_file_outside_the_paths_wait(project, named):
    before = project.write({"big.py": OVERRIDE, "main.py": CALLER}).snapshot()
    result = project.run("migrate", named)
    assert (result.code, project.snapshot()) == (1, before)
    assert "outside the paths given" in result.out


@pytest.mark.parametrize("done", ["big.py", "main.py"])
def test_a_second_run_finishes_edits_that_need_each_other(project, done):
    files = {"big.py": OVERRIDE, "main.py": CALLER}
    project.write({**files, done: files[done].replace("draw_line", "line")})
    assert project.run("migrate").code == 0
    assert project.snapshot() == {name: text.replace("draw_line", "line").encode() for name, text in files.items()}


def test_unsafe_fixes_move_an_override_with_its_unknown_caller(project):
    project.write({"big.py": OVERRIDE + "big = Big()\n", "main.py": "def go(x):\n    x.draw_line(1)\n"})
    assert project.findings() == [("big.py", 3, "ERS102"), ("main.py", 2, "ERS102")]
    assert project.run("migrate", "--unsafe-fixes").code == 0
    assert b"draw_line" not in b"".join(project.snapshot().values())


def test_a_name_stays_bound_for_a_file_that_is_not_named(project):
    project.write({"compat.py": "from shapes import calc_area\n", "main.py": "from compat import calc_area\n"})
    assert project.run("migrate", "compat.py").code == 0
    assert project.read("compat.py") == "from shapes import area as calc_area\n"


def test_what_is_left_is_placed_in_the_rewritten_file(project):
    project.write({"main.py": "import shapes\ndef go(x):\n    shapes.calc_area(x.draw_line(1), 2)\n"})
    left = project.run("migrate", "--output-format", "concise").out.splitlines()[0]
    assert left == project.run("check", "--output-format", "concise").out.splitlines()[0]


def test_many_files_give_their_findings_in_order(project):
    names = [f"module_{number:03}.py" for number in range(300)]
    project.write(dict.fromkeys(names, "import shapes\nshapes.calc_area(2, 3)\n"))
    assert project.findings() == [(name, 2, "ERS001") for name in names]
    assert project.run("migrate").code == 0
    assert set(project.snapshot().values()) == {b"import shapes\nshapes.area(2, 3)\n"}


FILLER = "".join(f"    filler_{number} = {number}\n" for number in range(300))
MISLEADING_BODIES = {
    "plain": "",
    "string_at_the_margin": '    text = """\nimport other as shapes\n"""\n',
    "function_in_a_string": f'    return """\ndef inner(shapes):\n{FILLER}"""\n',
    "bracket_at_the_margin": "    items = [\n1, 2]\n",
    "backslash_at_the_margin": "    total = 1 + \\\n2\n",
    "quotes_in_a_comment": '    # """\n    text = """\nx\n"""\n',
    "comment_at_the_margin": "# note\n",
    "quotes_in_a_string": '    text = \'"""\'\n',
}


@pytest.mark.parametrize("middle", MISLEADING_BODIES.values(), ids=MISLEADING_BODIES)
def test_large_files_are_read_as_small_ones_are(project, middle):
    text = (
        f"import shapes\ndef first():\n{FILLER}{middle}    return shapes.OLD\n"
        f"def shadowed():\n{FILLER}{middle}    shapes = 1\n    return shapes.calc_area\n"
        f"class K:\n{FILLER}    def method(self): return shapes.OLD\n"
    )
    project.write({"main.py": text.replace("OLD", "calc_area").encode()})
    assert project.run("migrate").code == 0
    assert project.read("main.py") == text.replace("OLD", "area")


def test_a_syntax_error_far_from_the_use_leaves_a_large_file_alone(project):
    text = f"import shapes\nshapes.calc_area(2, 3)\ndef old():\n{FILLER}    print 'a'\n"
    result = project.write({"main.py": text}).run("migrate")
    assert (result.code, project.read("main.py")) == (2, text)
    assert "syntax error" in result.out + result.err


def test_a_variable_that_is_rebound_many_times_is_no_maze(project):
    steps = "".join(f"    if x: x = x.step_{number}\n" for number in range(60))
    project.write({"main.py": f"import shapes\nx = shapes\nwhile x:\n{steps}x.calc_area\n"})
    assert project.findings() == [("main.py", 64, "ERS201")]


def test_the_old_library_is_enough_with_a_target(project, make_environment):
    old = make_environment(
        {
            "shapes/__init__.py": "from .core import Canvas, calc_area\n",
            "shapes/core.py": "def calc_area(w, h): ...\nclass Canvas:\n    def draw_line(self, n): ...\n",
        },
        version="1.0",
    )
    text = "from shapes.core import Canvas, calc_area\ncalc_area(Canvas().draw_line(1), 2)\n"
    project.write({"main.py": text, "rules.toml": LIBRARY["shapes/renames.toml"]})
    flags = ["migrate", "--python", old.folder, "--manifest", "rules.toml"]
    assert (project.run(*flags).code, project.read("main.py")) == (0, text)
    assert project.run(*flags, "--target", "shapes=2.0").code == 0
    assert project.read("main.py") == text.replace("calc_area", "area").replace("draw_line", "line")


@pytest.mark.parametrize(
    ("store", "holds_the_other_file"),
    [
        ("def go():\n    c = shapes.Canvas()\n    c.nlayers = 2\n", False),
        ("def go():\n    c = shapes.Canvas()\n    c.nlayers = 2\n    return c\n", True),
    ],
)
def test_a_store_waits_only_for_reads_that_may_see_it(project, store, holds_the_other_file):
    project.write({"store.py": f"import shapes\n{store}", "read.py": "def count(x):\n    return x.nlayers\n"})
    assert project.run("migrate").code == 1
    assert ("nlayers" in project.read("store.py")) == holds_the_other_file


def test_an_endless_chain_far_from_the_use_is_refused_and_ends_nothing(project):
    text = f"import shapes\nshapes.calc_area(2, 3)\ndef far():\n    return {'+'.join('a' * 100_000)}\n"
    result = project.write({"main.py": text}).run("migrate")
    assert (result.code, project.read("main.py")) == (2, text)


def test_a_keyword_of_a_method_that_the_library_offers_as_a_function(project):
    library = "class Codec:\n    def read(self, text, *, modes=()): ...\n_one = Codec()\nread = _one.read\n"
    entry = '[[parameter]]\nof = "codec.Codec.read"\nold = "styles"\nnew = "modes"\nsince = "1"\n'
    project.write({"codec/__init__.py": library, "codec/renames.toml": f'format = 1\npackage = "codec"\n{entry}'})
    project.write({"main.py": "import codec\ncodec.read('', styles=[])\n"})
    assert project.run("migrate").code == 0
    assert project.read("main.py") == "import codec\ncodec.read('', modes=[])\n"


def test_a_library_that_has_a_pack_and_a_manifest_of_its_own(project):
    entry = '[[name]]\nold = "flask.core.Old"\nnew = "flask.core.New"\nsince = "1"\n'
    project.write({"src/flask/__init__.py": "from .core import New\n", "src/flask/core.py": "class New: ...\n"})
    project.write({"src/flask/renames.toml": f'format = 1\npackage = "flask"\n{entry}'})
    project.write({"main.py": "from flask import Old\n"}).run("migrate")
    assert "New" in project.read("main.py")


def test_super_in_the_owner_itself_is_another_class(project):
    library = (
        "class Table(dict):\n    def get(self, key, other=None):\n        return super().get(key, default=other)\n"
    )
    entry = '[[parameter]]\nof = "tables.Table.get"\nold = "default"\nnew = "other"\nsince = "1"\n'
    project.write({"tables/__init__.py": library, "tables/renames.toml": f'format = 1\npackage = "tables"\n{entry}'})
    project.run("migrate")
    assert project.read("tables/__init__.py") == library


def test_rename_refuses_a_member_that_a_proxy_of_the_library_has_too(project):
    library = """
        class Storage:
            def close(self): ...
        class Cached:
            def __getattr__(self, name):
                return getattr(self.inner, name)
            def close(self): ...
        def finish(storage: Storage):
            storage.close()
    """
    before = project.write({"store/__init__.py": library}).snapshot()
    result = project.run("rename", "store.Storage.close", "shut", "--since", "2")
    assert (result.code, project.snapshot()) == (2, before)
    assert "may stand in" in result.err


RELAYS = {
    "a wrapper whose class is passed on": (
        "import paint\nclass Mine(paint.Brush):\n    def __init__(self, **options):\n"
        "        paint.Brush.__init__(self, **options)\nkinds = [Mine]\n",
        "from relay import kinds\nkinds[0](colour=1)\n",
    ),
    "a parameter that holds the class": (
        "def make(kind, **options):\n    size = 1\n\n    return kind(**options)\n",
        "import paint, relay\nrelay.make(kind=paint.Brush, colour=1)\n",
    ),
}


@pytest.mark.parametrize(("relay", "caller"), RELAYS.values(), ids=RELAYS)
def test_the_line_that_would_fail_for_a_loose_keyword_is_reported_too(project, environment, relay, caller):
    manifest = 'format = 1\npackage = "paint"\n[[parameter]]\nof = "paint.Brush"\nold = "colour"\nnew = "color"\n'
    library = "class Brush:\n    def __init__(self, color): ...\n"
    environment.install({"paint/__init__.py": library, "paint/renames.toml": manifest + 'since = "2.0"\n'})
    project.write({"relay.py": relay, "main.py": caller})
    assert "relay.py:4:" in project.run("check").out
    project.write({"main.py": caller.replace("colour", "color")})
    assert project.run("check").code == 0


@pytest.mark.parametrize(("elsewhere", "code"), [("", "ERS001"), ("def swap(sheet): sheet.canvas = Chart()", "ERS205")])
def test_a_subclass_that_is_held_back_holds_only_the_receivers_that_it_may_reach(project, elsewhere, code):
    base = "import shapes\nclass Plain(shapes.Canvas): ...\n"
    chart = "from base import Plain\nclass Chart(Plain):\n    def draw_line(self): ...\n    def line(self): ...\n"
    sheet = """
        from base import Plain
        class Sheet:
            def __init__(self): self.canvas = Plain()
            def sign(self): self.canvas.draw_line()
    """
    project.write({"base.py": base, "chart.py": f"{chart}print(Chart())\n{elsewhere}\n", "sheet.py": sheet})
    assert ("sheet.py", 4, code) in project.findings()


@pytest.mark.parametrize(
    ("other", "is_kept"),
    [
        ("from app import views\nviews.calc_area", True),
        ('target = "app.views.calc_area"', True),
        ("from app import views\ncalc_area = views.index", False),
        ('x.calc_area, row["views"], site.views, {"views": 1}', False),
        ('import sys\nsys.modules["views"].calc_area', True),
        ('x.calc_area, "other.views.calc_area", "app.views.index"', False),
    ],
)
def test_an_import_keeps_its_old_name_only_for_code_that_may_take_it(project, other, is_kept):
    views = "from shapes import calc_area\nindex = calc_area(1, 2)\n"
    project.write({"app/__init__.py": "", "app/views.py": views, "other.py": other}).run("migrate")
    assert ("area as calc_area" in project.read("app/views.py")) == is_kept


@pytest.mark.parametrize(("call", "code"), [("paint.fill(1, 'dots')", 1), ("paint.fill('dots', 1)", 0)])
def test_a_value_by_position_is_reported_though_its_entry_gives_none(project, environment, call, code):
    entry = '[[value]]\nof = "paint.fill"\nparameter = "style"\nold = "dots"\nnew = "dotted"\nsince = "2.0"\n'
    library = {"paint/__init__.py": "def fill(shape, style): ...\n"}
    environment.install({**library, "paint/renames.toml": f'format = 1\npackage = "paint"\n{entry}'})
    assert project.write({"main.py": f"import paint\n{call}\n"}).run("check").code == code


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_doctests_in_a_text_file_are_found_however_it_is_saved(project, encoding):
    project.write({"guide.txt": "Use it:\r\n\r\n>>> import shapes\r\n>>> shapes.calc_area(2, 3)\r\n".encode(encoding)})
    assert "guide.txt:4:" in project.run("check").out


@pytest.mark.parametrize(
    "taker",
    [
        "from two.views import calc_area\n",
        "from two.views import *\ncalc_area(1, 2)\n",
        "from two import views\nviews.calc_area(1, 2)\n",
        "from unittest import mock\nmock.patch('two.views.calc_area')\n",
        "from two import views\ndef run(module): module.calc_area(1, 2)\nrun(views)\n",
    ],
)
def test_of_modules_with_one_name_only_the_one_that_is_asked_keeps_the_old_name(project, taker):
    apps, code = ("one", "two", "three"), "from shapes import calc_area\ncalc_area(1, 2)\n"
    project.write({f"{app}/{name}": text for app in apps for name, text in (("__init__.py", ""), ("views.py", code))})
    project.write({"main.py": taker}).run("migrate")
    assert ["calc_area" in (project.root / app / "views.py").read_text() for app in apps] == [False, True, False]


def test_of_classes_with_one_name_each_has_its_own_subclasses(project):
    files = {}
    for app, bases in (("one", ""), ("two", ", shapes.Canvas"), ("three", "")):
        files[f"{app}.py"] = "class Mixin:\n    def draw_line(self, n): ...\n"
        files[f"use_{app}.py"] = f"import shapes\nfrom {app} import Mixin as Base\nclass Sub(Base{bases}): ...\n"
    project.write(files).run("migrate")
    assert [name for name in files if "def line" in (project.root / name).read_text()] == ["two.py"]


@pytest.mark.parametrize("others", [0, 70])
def test_a_relay_is_reported_when_only_its_own_file_is_checked(project, environment, others):
    manifest = 'format = 1\npackage = "shapes"\n'
    manifest += 'parameter = [{ of = "shapes.render", old = "colour", new = "color", since = "2.0" }]\n'
    environment.install({"shapes/__init__.py": "def render(color): ...\n", "shapes/renames.toml": manifest})
    relay = "import shapes\ndef show(options):\n    shapes.render(**options)\n"
    project.write({"settings.py": 'OPTIONS = {"colour": "red"}\n', "app/relay.py": relay})
    project.write({f"app/other_{number}.py": "" for number in range(others)})
    findings = project.run("check", "app", "--output-format", "json").json["findings"]
    assert [(each["path"], each["line"], each["code"]) for each in findings] == [("app/relay.py", 3, "ERS203")]


@pytest.mark.parametrize(("fake", "findings"), [("mock_json", ["ERS001"]), ("mock_schema", ["ERS201", "ERS205"])])
def test_the_fake_of_a_module_holds_no_member_back(project, environment, fake, findings):
    manifest = 'format = 1\npackage = "shapes"\n'
    manifest += 'member = [{ of = "shapes.Schema", old = "dumps", new = "to_text", since = "2.0" }]\n'
    environment.install({"shapes/__init__.py": "class Schema:\n    to_text = str\n", "shapes/renames.toml": manifest})
    code = f"import shapes\nclass {fake}:\n    def dumps(self): ...\nprint({fake})\nshapes.Schema().dumps()\n"
    project.write({"main.py": code})
    assert [each["code"] for each in project.run("check", "--output-format", "json").json["findings"]] == findings


def test_a_keyword_stays_where_the_base_class_reads_its_subclasses_signatures(project, environment):
    manifest = 'format = 1\npackage = "shapes"\n'
    manifest += 'parameter = [{ of = "shapes.Pen", old = "colour", new = "color", since = "2.0" }]\n'
    library = """
        import inspect
        class Pen:
            def __init__(self, color):
                self.color = color
            def settings(self):
                return [getattr(self, name) for name in inspect.signature(self.__init__).parameters]
    """
    environment.install({"shapes/__init__.py": library, "shapes/renames.toml": manifest})
    code = """
        import shapes
        class Marker(shapes.Pen):
            def __init__(self, colour):
                super().__init__(colour=colour)
    """
    project.write({"main.py": code})
    assert [each["code"] for each in project.run("check", "--output-format", "json").json["findings"]] == ["ERS206"]


def test_a_name_may_come_by_another_packages_star(project, environment):
    environment.install({"plots/__init__.py": "from numpy import *\n"}, "plots")
    project.write({"main.py": "from plots import *\nprint(NaN)\n"})
    assert [each["old"] for each in project.run("check", "--output-format", "json").json["findings"]] == ["numpy.NaN"]

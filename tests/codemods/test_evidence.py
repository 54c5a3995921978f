"""What counts as a sign of an old name, and what current code may hold without a finding."""

# ruff: noqa: E501 (an inline table cannot be wrapped)

import pytest

from .tables_library import HEAD, LIBRARY, migrated


@pytest.fixture(autouse=True)
def library(environment):
    environment.install(LIBRARY, name="tables")


@pytest.mark.parametrize("call", ['tables.read("a", step=STEP)', 'tables.read("a", **{"step": STEP})'])
@pytest.mark.parametrize("before", ["from compat import STEP", "{}\nprint(STEP)"])
def test_a_string_that_is_chosen_for_an_old_version_is_left_in_silence(project, before, call):
    choice = 'STEP = "H" if tables.__version__ < "1.0" else "h"'
    project.write({"compat.py": f"import tables\n{choice}\n"})
    code = f"{before.format(choice)}\n{call}"
    assert migrated(project, code) == (code, [])


@pytest.mark.parametrize(("name", "codes"), [("logger", ["ERS201"]), ("thing", [])])
def test_an_everyday_string_is_looked_up_on_an_unknown_object_only_where_its_class_is_named(project, name, codes):
    code = f'def say({name}, level="warn"):\n    getattr({name}, level)("a")'
    assert migrated(project, code, "--pack", "python")[1] == codes


@pytest.mark.parametrize(("written", "status"), [('"float"', 0), ("np.float", 2)])
def test_an_everyday_name_in_a_string_is_no_reason_to_refuse_a_template(project, written, status):
    project.write({"kernel.pyx.in": f"{{{{py:\nTYPES = [{written}]\n}}}}\nimport numpy as np\n"})
    assert project.run("check", "--pack", "numpy").code == status


def test_an_everyday_word_is_reported_where_its_type_is_known_but_not_certain(project):
    code = """class Box:
    def __init__(self, **given):
        self.item = tables.Table()
        self.__dict__.update(given)
Box().item.size"""
    assert migrated(project, code) == (code, ["ERS201"])


def test_making_an_instance_does_not_hand_its_class_on(project):
    code = "class Box(print()):\n    item = tables.Table()\nprint(Box())\nBox.item.size"
    project.write({"main.py": f"{HEAD}{code}\n"})
    fast, plain = (project.run("check", "--output-format", "json", *it).json["findings"] for it in ([], ["--audit"]))
    assert fast == plain != []


def test_a_keyword_stays_where_a_version_may_choose_between_it_and_none(project):
    choice = 'tables.read("a", verbose=True) if 1 <= other.version < 2 else tables.read("a")'
    code = f"import other\n{choice}"
    assert migrated(project, code) == (code, ["ERS208"])


@pytest.mark.parametrize(
    ("error", "call", "codes"),
    [
        ("TypeError", "tables.steps(0, 2.0).count(1)", ["ERS206"]),
        ("ValueError", "tables.steps(0, 2.0)\n    print()", ["ERS206"]),
        ("KeyError", "tables.steps(0, 2.0)", []),
        ("TypeError", "print(tables.steps(0, 2.0))", []),
    ],
)
def test_a_test_that_the_old_form_is_refused_keeps_it(project, error, call, codes):
    code = f"import pytest\nwith pytest.raises({error}):\n    {call}"
    after, left = migrated(project, code)
    assert (after == code, left) == (bool(codes), codes)


def test_a_version_may_be_parsed_by_the_librarys_own_function(project):
    test = 'tables.parse_version(tables.__version__) < tables.parse_version("1.0")'
    code = f"if {test}:\n    table.iterpairs()"
    assert migrated(project, code) == (code, [])


def test_a_flag_that_is_set_for_an_old_version_is_left_in_silence(project):
    code = 'LAZY = True if tables.__version__ < "1.0" else None\ntables.read("a", lazy=LAZY)'
    assert migrated(project, code) == (code, [])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('how = "ignore"\ntables.read("a", on_error=how)', "ERS207"),
        ('def f(how):\n    if how != "ignore":\n        tables.read("a", on_error=how)\nf("ignore")', "ERS203"),
    ],
)
def test_a_removed_string_is_certain_only_where_nothing_else_can_arrive(project, code, expected):
    assert migrated(project, code) == (code, [expected])


def test_a_test_of_what_is_written_follows_no_variable(project):
    code = "first = input()[0]\ntables.steps(first, 1), tables.steps({}, 1)"
    assert migrated(project, code.format("first[0]")) == (code.format("int(first[0])"), [])


@pytest.mark.parametrize(("word", "codes"), [("rows", ["ERS102"]), ("size", [])])
def test_a_subscript_is_no_evidence_for_a_word_that_another_class_of_the_library_has(project, word, codes):
    assert migrated(project, f"tables.load().{word}[0]")[1] == codes


@pytest.mark.parametrize(("count", "is_float"), [("math.sqrt(4)", True), ("math.ceil(4)", False)])
def test_a_float_is_known_by_the_function_that_gives_it(project, count, is_float):
    code = "import math\ntables.steps(0, {})"
    assert migrated(project, code.format(count))[0] == code.format(f"int({count})" if is_float else count)


@pytest.mark.parametrize(("arguments", "codes"), [("1", []), ("*input()", ["ERS101"])])
def test_a_rename_is_unsafe_where_a_star_may_hide_an_unsafe_form(project, environment, arguments, codes):
    name = '{ old = "sums.add", new = "sums.plus", since = "1.0" }'
    form = '{ old = "sums.add", parameters = "a", when = { a = "str" }, new = "sums.plus(int(a))", since = "1.0", unsafe = "It is parsed." }'
    manifest = f'format = 1\npackage = "sums"\nname = [{name}]\ncall = [{form}]'
    environment.install({"sums/__init__.py": "def plus(a): ...", "sums/renames.toml": manifest}, name="sums")
    assert migrated(project, f"import sums\nsums.add({arguments})")[1] == codes


def test_a_path_in_a_string_has_one_finding(project):
    code = 'name = "sklearn.tree.tree.DecisionTreeRegressor"'
    assert migrated(project, code, "--pack", "scikit-learn", "--target", "scikit-learn=1.5") == (code, ["ERS204"])


@pytest.mark.parametrize(("receiver", "codes"), [("Both", []), ("Both()", []), ("Plain()", ["ERS207"])])
def test_a_removed_member_is_no_loss_to_a_class_that_has_it_from_another_base(project, environment, receiver, codes):
    classes = "class Base: ...\nclass Plain(Base): ...\nclass Mixin:\n    def lost_way(self): ...\nclass Both(Base, Mixin): ..."
    entry = '{ of = "mixed.Base", old = "lost_way", since = "1.0", removed = "1.0", advice = "Drop it." }'
    manifest = f'format = 1\npackage = "mixed"\nremoval = [{entry}]'
    environment.install({"mixed/__init__.py": classes, "mixed/renames.toml": manifest}, name="mixed")
    assert migrated(project, f"import mixed\nmixed.{receiver}.lost_way")[1] == codes


@pytest.mark.parametrize(
    ("code", "codes"),
    [
        ("days.load().quarter.astype(int).shift", []),
        ("days.load().style.hide().shift", ["ERS201"]),
        ("shown = days.load().style.hide()\nshown.shift", ["ERS201"]),
        ("days.load().strftime", []),
        ("days.load().spell", ["ERS201"]),
        ("def f(x=days.load()):\n    return isinstance(x, days.Styler) or (x if input() else []).load", []),
        ('hasattr(days, "Fortnightly")\ndays.load(*input())', []),
        ('print(["Fortnightly"].pop)\ndays.load(*input())', ["ERS203"]),
    ],
)
def test_what_only_resembles_evidence_raises_no_doubt(project, environment, code, codes):
    source = "def load(step=None): return eval('')\nclass QuarterBegin: ...\nclass Styler: ...\nclass Other:\n    def shift(self): ...\n    def load(self): ..."
    manifest = """
        format = 1
        package = "days"
        quiet = true
        value = [{ of = "days.load", parameter = "step", position = 0, old = "Fortnightly", new = "2W", since = "1.0" }]
        removal = [
          { of = ["days.QuarterBegin", "days.Styler"], old = ["shift", "strftime", "spell", "load"], since = "1.0", removed = "1.0", ambiguous = true, advice = "Drop it." },
        ]
        """
    environment.install({"days/__init__.py": source, "days/renames.toml": manifest}, name="days")
    assert migrated(project, f"import days\n{code}")[1] == codes


SIBLINGS = """
class First:
    def fit(self) -> "First": ...
class Second: ...
class Array:
    def order(self, axis=0): ...
def either() -> Second | Array: ...
class Converter:
    def __get__(self, holder, kind) -> Second: ...
    def __set__(self, holder, value): ...
class Holder:
    converted = Converter()
    plain = Second()
"""
SIBLINGS_MANIFEST = """
format = 1
package = "kin"
quiet = true
member = [
  { of = ["kin.Second", "kin.First"], old = "old_names", new = "names", since = "1.0", removed = "1.0" },
  { of = "kin.Second", old = "order", new = "ordered", since = "1.0", removed = "1.0", ambiguous = true },
]
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("kin.either().order(falling=True)", "ERS102"),
        ("kin.either().order(axis=1)", "ERS201"),
        ("made = [kin.First()]\ninput(made)\nmade[0].old_names()", "ERS102"),
    ],
)
def test_a_class_that_cannot_be_meant_does_not_stand_in_the_way(project, environment, code, expected):
    environment.install({"kin/__init__.py": SIBLINGS, "kin/renames.toml": SIBLINGS_MANIFEST}, name="kin")
    assert migrated(project, f"import kin\n{code}")[1] == [expected]


@pytest.mark.parametrize(
    ("name", "value", "codes"),
    [("converted", "[1]", []), ("plain", "[1]", ["ERS201"]), ("converted", "kin.Array()", ["ERS201"])],
)
def test_a_librarys_descriptor_gives_no_builtin_that_is_stored_through_it(project, environment, name, value, codes):
    environment.install({"kin/__init__.py": SIBLINGS, "kin/renames.toml": SIBLINGS_MANIFEST}, name="kin")
    code = f"import kin\ndef fill(it):\n    it.{name} = {value}\nkin.Holder().{name}.old_names()"
    after, left = migrated(project, code)
    assert (left, "old_names" in after) == (codes, bool(codes))


@pytest.mark.parametrize(
    ("parameters", "receiver", "new", "codes"),
    [
        ("how=None", "Own()", 'fill(how="forward")', []),
        ("how=None", "tables.Table()", "forward()", []),
        ("how=None", "tables.join([])", 'fill(how="forward")', ["ERS201"]),
        ("**given", "tables.join([])", "forward()", []),
    ],
)
def test_an_override_that_names_the_arguments_keeps_its_form_of_call(project, parameters, receiver, new, codes):
    start = f"class Own(tables.Table):\n    def fill(self, {parameters}): ...\n{receiver}."
    after, left = migrated(project, f'{start}fill(how="forward")')
    assert (after, left[:1]) == (start + new, codes)


@pytest.mark.parametrize(("keyword", "codes"), [("tint", ["ERS102"]), ("axis", [])])
def test_a_keyword_that_a_sibling_still_takes_is_no_evidence(project, environment, keyword, codes):
    entry = f'{{ of = "kin.Second.order", old = "{keyword}", new = "by", since = "1.0", removed = "1.0", ambiguous = true }}'
    manifest = f'format = 1\npackage = "kin"\nquiet = true\nparameter = [{entry}]'
    environment.install({"kin/__init__.py": SIBLINGS, "kin/renames.toml": manifest}, name="kin")
    assert migrated(project, f"import kin\ndef f(it):\n    it.order({keyword}=1)")[1] == codes


@pytest.mark.parametrize(("name", "codes"), [("warnings", []), ("log", ["ERS201"])])
def test_an_example_may_leave_out_the_import_of_a_standard_module(project, name, codes):
    assert migrated(project, f'{name}.warn("x")')[1] == codes


@pytest.mark.parametrize(
    ("receiver", "codes"), [("self", []), ("Own()", []), ("super()", ["ERS207"]), ("tables.join([])", ["ERS201"])]
)
def test_an_override_may_go_on_taking_a_removed_keyword(project, receiver, codes):
    code = f"class Own(tables.Table):\n    def fill(self, how=None):\n        {receiver}.fill(how=how)"
    assert migrated(project, code) == (code, codes)


def test_the_nearest_override_decides_whether_a_removed_keyword_is_taken(project):
    code = (
        "class Own(tables.Table):\n    def fill(self, how=None): ...\n"
        "class Heir(Own):\n    def fill(self, **given): tables.Table.fill(self, **given)\n"
        "Heir().fill(how=1)"
    )
    assert migrated(project, code) == (code, ["ERS201"])


@pytest.mark.parametrize(("name", "code"), [("self", "ERS102"), ("checker", "ERS201")])
def test_an_old_assertion_with_namesakes_is_guessed_only_on_a_test(project, name, code):
    assert project.write({"a.py": f"def check({name}): {name}.assert_(1)"}).findings() == [("a.py", 1, code)]


@pytest.mark.parametrize(
    ("choice", "is_kept", "codes"),
    [
        ('"h" if met("tables>=1.0") else "H"', True, []),
        ('"H" if met("Tables < 1.0", quiet=True) else "h"', True, []),
        ('"H" if met("age<1.0") else "h"', False, []),
        ('"H" if install("tables<1.0") else "D"', False, []),
    ],
)
def test_a_requirement_in_a_string_is_a_version_check(project, choice, is_kept, codes):
    after, left = migrated(project, f'tables.read("a", step={choice})')
    assert ('"H"' in after, left) == (is_kept, codes)


def test_a_try_that_only_imports_may_catch_anything(project, environment):
    environment.install({"numpy/__init__.py": "def interp(): ..."}, name="numpy", version="2.5")
    project.write({"a.py": "try:\n    from numpy import interp\nexcept Exception:\n    from numpy import trapz"})
    assert project.findings() == []


@pytest.mark.parametrize(
    ("start", "is_kept"), [("def join(parts): ", True), ("def other(parts): ", False), ("from b import join; ", False)]
)
def test_what_imitates_a_newer_function_runs_only_on_old_versions(project, start, is_kept):
    imitation = f'    {start}tables.read("a", step="H")'
    after, left = migrated(project, f"try:\n    from tables import join\nexcept ImportError:\n{imitation}")
    assert ('"H"' in after, left) == (is_kept, [])


def test_a_handler_of_a_group_is_a_fallback_too(project, environment):
    environment.install({"numpy/__init__.py": "def interp(): ..."}, name="numpy", version="2.5")
    project.write({"a.py": "try:\n    from numpy import interp\nexcept* ImportError:\n    from numpy import trapz"})
    assert project.findings() == []

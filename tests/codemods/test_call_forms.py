"""Entries about one form of call, lists of owners, and everyday words in a quiet manifest."""

import pytest

from .tables_library import LIBRARY, migrated


@pytest.fixture(autouse=True)
def library(environment):
    environment.install(LIBRARY, name="tables")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tables.select([1, 2,])", "tables.select(1, 2)"),
        ("tables.load(value=table)", "tables.Table().fill(table)"),
        ("tables.load(value=table, limit=2)", "tables.Table().fill(table).forward(2)"),
        ("class A:\n    @tables.checked\n    def f(self): ...", "class A:\n    def f(self): ..."),
        ("from tables import checked\n@checked\n@staticmethod\ndef f(): ...", "@staticmethod\ndef f(): ..."),
        ("from tables import stack\nprint(stack.top)", "print(tables.part())"),
        ("wanted = [1]\ntables.select(wanted)", "wanted = [1]\ntables.select(*wanted)"),
        ("from tables import select as pick\npick([1])", "from tables import select as pick\npick(1)"),
        ("parts = map(str, [1])\ntables.join(parts)", "parts = map(str, [1])\ntables.join(list(parts))"),
        ("for two in {}.items():\n    tables.join(two)", "for two in {}.items():\n    tables.join(list(two))"),
        ('tables.read("a", penalty=["none"])', 'tables.read("a", penalty=[None])'),
        ('tables.read("a", step="H" if tables else "D")', 'tables.read("a", step="h" if tables else "D")'),
        (
            'for step in ["2H"]:\n    tables.read("a", step=step)',
            'for step in ["2h"]:\n    tables.read("a", step=step)',
        ),
        ('own = "H", "H"\ntables.read(own[0], step=own[1])', 'own = "H", "h"\ntables.read(own[0], step=own[1])'),
        ('step = "2H"\ntables.read("a", step=step)', 'step = "2h"\ntables.read("a", step=step)'),
        ('given = {"step": "2H"}\ntables.read("a", **given)', 'given = {"step": "2h"}\ntables.read("a", **given)'),
        (
            "class Own(tables.Table):\n    def drop(self, a, b):\n        super().drop(a, b)",
            "class Own(tables.Table):\n    def drop(self, a, b):\n        super().drop(a, axis=b)",
        ),
        ('tables.Table.drop(table, "a", 1)', 'tables.Table.drop(table, "a", axis=1)'),
        (
            "class Own(tables.Table):\n    def drop(self, a, b): super().drop(a, b)\nOwn.drop(Own(), 1, 2)",
            "class Own(tables.Table):\n    def drop(self, a, b): super().drop(a, axis=b)\nOwn.drop(Own(), 1, 2)",
        ),
        ('tables.readers["1h"]("a")', 'tables.read("a", step="1h")'),
        ("tables.Chart().memos[-1] = 2", "tables.Chart().notes[0, -1] = 2"),
        ("all_three = tables.select(1, 2)\nall_three[-3]", "all_three = tables.select(0, 1, 2)[:]\nall_three[-3]"),
        (
            'def hourly(path, step="H"):\n    tables.read(path, step=step)',
            'def hourly(path, step="h"):\n    tables.read(path, step=step)',
        ),
        ("tables.steps(max(0, 1), 1e2)", "tables.steps(max(0, 1), int(1e2))"),
        ("count = 2 * (4 / 2)\ntables.steps(0, count)", "count = 2 * (4 / 2)\ntables.steps(0, int(count))"),
        ("tables.steps(0, 1, labels={1} - {2})", "tables.steps(0, 1, labels=list({1} - {2}))"),
        ("tables.wake()\nprint(1)", "print(1)"),
        ("if table:\n    tables.wake(2)\n    print(1)", "if table:\n    print(1)"),
        ("if table:\n    tables.wake()\n    tables.wake()", "if table:\n    pass"),
        ("tables.wake()  # early\nprint(tables.wake())", "pass  # early\nprint(None)"),
        ("table.forward(1)[2, 3]", "table.forward([1, 2, 3])"),
        ('tables.read("a", verbose=True, lazy=True, step="1H")', 'tables.read("a", step="1h").pairs()'),
        ('tables.read("a", lazy=True, verbose=True, chatty=True)', 'tables.read("a").pairs()'),
        ("table.pairs(1)", "table.pairs().count(1)"),
        ('tables.scan("a", mode=1)', 'tables.read("a")'),
        ('tables.Chart().set_note(1, 2, "a")', 'tables.Chart().notes[1, 2] = "a"'),
        ("one, two = tables.select(1, 2, 3)", "one, two = tables.select(1, 2, 3)[:2]"),
        ('table.fill(how="forward", limit=2)', "table.forward(limit=2)"),
        ("table = table.append(table, renumber=True)", "table = tables.join([table, table], renumber=True)"),
        ("both = table.append([table, table])", "both = tables.join([table, table, table])"),
        (
            "def show(part):\n    return isinstance(part, tables.Table) and part.rows()",
            "def show(part):\n    return isinstance(part, tables.Table) and part.pairs()",
        ),
        ('table.drop("a", (1), False)', 'table.drop("a", axis=(1), strict=False)'),
        ('tables.Column().text.split(" ", 1)', 'tables.Column().text.split(" ", limit=1)'),
        ('tables.read("a", strict_lines=False)', 'tables.read("a", on_error="warn")'),
        ('tables.read("a", "raise", "1H30T")', 'tables.read("a", "raise", "1h30min")'),
        ('tables.read("a", penalty="none")', 'tables.read("a", penalty=None)'),
        ('tables.read("a", verbose=True)', 'tables.read("a")'),
        ('tables.read(verbose=1, chatty=1, path="a", flatten=False)', 'tables.read(path="a")'),
        ('tables.read(\n    "a",\n    verbose=True,\n)', 'tables.read(\n    "a",\n)'),
        (
            "def show(part: tables.Table | tables.Column):\n    return part.iterpairs()",
            "def show(part: tables.Table | tables.Column):\n    return part.pairs()",
        ),
    ],
)
def test_an_old_form_is_rewritten_once_and_runs(project, environment, old, new):
    assert migrated(project, old) == (new, [])
    assert environment.execute("main.py", cwd=project.root).err == ""
    assert migrated(project, new) == (new, [])


@pytest.mark.parametrize(
    "code",
    [
        "tables.select(table)",
        "wanted = [1]\nfor each in wanted:\n    tables.select(each)\n    tables.select(wanted[0])",
        "tables.load().size",
        "tables.load().pairs(1)",
        "tables.load().fit",
        "one, *rest = tables.select(1, 2, 3)",
        "tables.part(place=Place())",
        "for parts in {}.items():\n    if input():\n        parts = [1]\n    tables.join(parts)",
        'table.drop("a", axis=1)',
        'tables.read("H", step="1THU")',
        "def collect(rows, row):\n    rows.append(row)",
        'for name, step in [("H", "D")]:\n    tables.read(name, step=step)',
        'options = {"every": "D", "name": "H"}\ntables.read("a", step=options["every"])',
        'def cut(line, other):\n    return line.split(" ", 1), other.drop(0, 1)',
        "tables.join(([part for part in (1, 2)], [3]))",
        "def map(function, parts): ...\ntables.join(map(str, [1]))",
    ],
)
def test_another_form_and_a_namesake_are_left_in_silence(project, code):
    assert migrated(project, code, "--unsafe-fixes") == (code, [])


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ('tables.read("a", strict_lines=input())', "ERS206"),
        ('step = "2H"\ntables.read("a", step=step)\nstep.lower()', "ERS206"),
        ('for step in ["1h", "2H"]:\n    tables.read(step, step=step)', "ERS206"),
        ('table.drop("a", 1, True, 0)', "ERS206"),
        ('tables.read("a", flatten=True)', "ERS207"),
        ('tables.read("a", on_error="ignore")', "ERS207"),
        ("table.fill(how=input())", "ERS207"),
        ("tables.load().rows", "ERS102"),
        ("tables.part(0)", "ERS207"),
        ("def count(data):\n    column = data.first\n    return column.fit()", "ERS102"),
        ("tables.part().size", "ERS102"),
        ("own = tables.load().own\nown.pairs(1)", "ERS102"),
        ("tables.Chart().fit().forward", "ERS102"),
        ("Base = tables.load()\nclass Own(Base): ...\nOwn.table.rows", "ERS102"),
        ('tables.read("a", verbose=input())', "ERS101"),
        ('def hourly(step="H"):\n    return tables.read("a", step=step), step == "H"', "ERS206"),
        ('def every(step):\n    return tables.read("a", step=step)\nevery("15T")', "ERS206"),
        ('for name, step in [("day", "D"), ("hour", "H")]:\n    tables.read(step, step=step)', "ERS206"),
        ('plan = {"a": {"every": "H"}}\ntables.read("a", step=plan["a"]["every"])\nlen(plan)', "ERS206"),
        ('def run(plan):\n    tables.read("a", step=plan.every)\nclass Plan:\n    every = "H"', "ERS206"),
        ('class Plan: ...\ntables.read("a", step=Plan(every="H").every)', "ERS206"),
        ('def run(plan):\n    tables.read("a", step=getattr(plan, "a", "H"))', "ERS206"),
        ('steps = {"a": "H"}\ntables.read("a", step=steps.get(input()))', "ERS206"),
        ('steps = []\nsteps.append("H")\nfor step in steps:\n    tables.read("a", step=step)', "ERS206"),
        ('@mark.parametrize("a, step", [(1, "H")])\ndef test(a, step):\n    tables.read(a, step=step)', "ERS206"),
        ('steps = {"H": 24}\nfor step in steps:\n    tables.read("a", step=step)', "ERS206"),
        ('for step, name in {"H": "a"}.items():\n    tables.read(name, step=step)', "ERS206"),
        ('for name, step in zip(["T"], ["H"]):\n    tables.read(name, step=step)', "ERS206"),
        ('import os\ntables.read("a", step=os.getenv("STEP", "H"))', "ERS206"),
        ('import enum\nclass Step(enum.Enum):\n    A = "H"\ntables.read("a", step=Step.A.value)', "ERS206"),
        ('def load(**options):\n    tables.read("a", **options)\nload(step="H")', "ERS203"),
        ('made = tables.read("a", step="H")\nprint(made.step_name in ("H", "D"))', "ERS206"),
        ('class Job:\n    step = "H"\n    def run(self):\n        tables.read("a", step=self.step)', "ERS206"),
        ('options = {"every": "H"}\ntables.read("a", step=options.get("every"))\nlen(options)', "ERS206"),
        ('step = "H"\ntables.read("a", step=step[0])', "ERS206"),
        ('tables.load().drop("a", 1)', "ERS102"),
        ('(tables.load() > 0).drop("a", 1)', "ERS102"),
        ("def show(part):\n    return part.fit if first(part) else part", "ERS102"),
        ("class Store:\n    def get(self):\n        return tables.load()\nstore = Store()\nstore.get().rows", "ERS102"),
        ("import copy\ncopy.deepcopy(tables.load()).rows", "ERS102"),
        ("tables.load().pipe(lambda part: part.rows)", "ERS102"),
        ("def count(rows, row):\n    return len(rows.append(row))", "ERS102"),
        ('class Job:\n    step: str = "H"\ndef run(job: Job):\n    tables.read("a", step=job.step)', "ERS206"),
        ('parser.add_argument("--step", default="H")\ntables.read("a", step=parser.parse_args().step)', "ERS206"),
        ("def pick(wanted):\n    return tables.select(wanted)\npick([1])", "ERS203"),
        ("def cut(part):\n    return part.text.words", "ERS102"),
        ('def options():\n    return {"mode": 1}\ntables.read("a", **options())', "ERS203"),
        ('for options in [{"mode": 1}, {}]:\n    tables.read("a", **options)', "ERS203"),
        ('for read, options in [(tables.read, {"mode": 1})]:\n    read("a", **options)', "ERS203"),
        ("def load(cached=False):\n    return tables.join([], renumber=cached)", "ERS203"),
        ('tables.read("a", step=input() + "T")', "ERS101"),
        ("def grow(rows, row):\n    both = rows.append(row)", "ERS102"),
        ("def load():\n    return tables.load(), 1\nfirst, _ = load()\nfirst.rows", "ERS102"),
        ("found = []\nfound.append(tables.load())\nfound[0].rows", "ERS102"),
        ("{name: tables.load() for name in 'ab'}['a'].rows", "ERS102"),
        ("def show(job):\n    return job.table.fill(1).rows", "ERS102"),
        ("def grow(rows, row):\n    return rows.append(row, renumber=True)", "ERS102"),
    ],
)
def test_what_is_not_certain_is_reported(project, code, finding):
    assert migrated(project, code) == (code, [finding])


def test_two_keywords_that_become_one_are_left(project):
    code = "tables.join([], reindex=True, fresh_labels=False)"
    assert migrated(project, code, "--unsafe-fixes") == (code, ["ERS202", "ERS202"])


def test_a_module_that_moves_to_the_top_brings_the_submodules_that_are_used(project, environment):
    manifest = 'format = 1\npackage = "host"\nmodule = [{ old = "host.kit", new = "kit", since = "1.0" }]'
    environment.install({"host/__init__.py": "", "host/renames.toml": manifest}, name="host")
    environment.install({"kit/__init__.py": "size = 1", "kit/saw.py": "teeth = 2"}, name="kit")
    new = "import kit\nimport kit.saw\nprint(kit.size, kit.saw.teeth)"
    assert migrated(project, "from host import kit\nprint(kit.size, kit.saw.teeth)") == (new, [])


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ('tables.readers["1h"]', ["ERS207"]),
        ('tables.readers["1h"](*["a"])', ["ERS207"]),
        ('tables.readers[1, 2]("a")', ["ERS207"]),
        ("table.forward([5])[0]", []),
        ('tables.Chart().memos["a"]', []),
        ('tables.Chart().caption = "a"', []),
    ],
)
def test_code_that_does_not_fit_a_pattern_stays(project, code, left):
    assert migrated(project, code, "--unsafe-fixes") == (code, left)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('chart = tables.Chart()\nchart.caption = "a"', "chart = tables.Chart()\nchart = tables.Chart.fit(chart)"),
        ('T = 5\ntables.read("a", step=f"{T}T")', 'T = 5\ntables.read("a", step=f"{T}min")'),
        ('tables.read("a", step="{T}T".format(T=5))', 'tables.read("a", step="{T}min".format(T=5))'),
        ('tables.read("a", step="%dT" % 5)', 'tables.read("a", step="%dmin" % 5)'),
        ('tables.read("a", step=str(1) + "H" + "5T")', 'tables.read("a", step=str(1) + "h" + "5min")'),
    ],
)
def test_a_form_that_may_differ_is_rewritten_on_request(project, environment, old, new):
    code, left = migrated(project, old)
    assert (code, set(left)) == (old, {"ERS101"})
    assert migrated(project, old, "--unsafe-fixes") == (new, [])
    assert environment.execute("main.py", cwd=project.root).err == ""


@pytest.mark.parametrize(("imports", "word", "left"), [("", "pairs", []), ("import main", "iterpairs", ["ERS201"])])
def test_a_lookalike_in_a_script_counts_only_if_that_meets_the_project(project, imports, word, left):
    project.write({"other.py": f"{imports}\nclass Own:\n    def iterpairs(self): ...\n"})
    code = "def show(part):\n    return part.{}()"
    assert migrated(project, code.format("iterpairs"), "--unsafe-fixes") == (code.format(word), left)


@pytest.mark.parametrize("receiver", ["tables.part()", "tables.load()"])
def test_a_call_that_another_class_still_takes_needs_a_proved_receiver(project, receiver):
    assert migrated(project, f'{receiver}.drop("a")', "--unsafe-fixes") == (f'{receiver}.drop("a")', [])
    assert migrated(project, "tables.Column().drop(0)") == ("tables.Column().drop(axis=0)", [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tables.Row().order", "tables.Row().order"),
        ("tables.Row().order()", "tables.Row().sorted()"),
        ("tables.load().is_first()", "tables.load().place().is_first()"),
        ("tables.load().place().is_first()", "tables.load().place().is_first()"),
        ("spot = tables.load().place()\nspot.is_first()", "spot = tables.load().place()\nspot.is_first()"),
        ('tables.Row().real, {"real": 1}', 'tables.Row().real, {"real": 1}'),
        ("tables.Row().real", "tables.Row().array.real"),
        ('table.fill("M")', 'table.fill("ME")'),
        ('both = tables.join([tables.load()])\nboth.fill("M")', 'both = tables.join([tables.load()])\nboth.fill("M")'),
    ],
)
def test_what_the_code_around_shows_to_be_current_stays(project, old, new):
    assert migrated(project, old, "--unsafe-fixes") == (new, [])


@pytest.mark.parametrize(
    ("before", "receiver", "is_spared"),
    [
        ("", "tables.load().pairs()[0]", True),
        ("", "tables.load().fit()", False),
        ("", "table.sort(tables.load())", False),
        ("", "tables.checked.last", True),
        ("", "tables.join([tables.checked.last])", False),
        ('table["a"] = tables.load()', 'table["a"].text', True),
        ('table["a"] = tables.load()', 'table.groupby("a").total()', True),
        ('table["a"] = tables.load()', 'table.sort("a")', False),
        ('table["a"] = tables.load()\ntable["a"] = 1', "table.a", False),
        ("table.index = tables.load()", "table", True),
        ("table.index = tables.checked.last", "table", False),
        ("table.index = tables.load()\ntable = tables.Table()", "table", False),
        ("for one in tables.load():\n    pass", "one", True),
    ],
)
def test_unless_follows_what_the_receiver_is_made_with(project, before, receiver, is_spared):
    code = f'{before}\n{receiver}.fill("M")'.strip()
    new = code if is_spared else code.replace('"M"', '"ME"')
    assert migrated(project, code, "--unsafe-fixes")[0] == new


@pytest.mark.parametrize(
    ("receiver", "is_evident"),
    [
        ("other.left", True),
        ("left", False),
        ("tables.untyped(1)", True),
        ("other.untyped(1)", False),
        ("(other.left + 1)[0].copy(other)", True),
        ("(other.left + other)", False),
        ("(other.left - 1)", False),
        ("other.left.add(other.left)", True),
        ("other.left.add(other)", False),
        ("other.spare().left", False),
    ],
)
def test_a_typical_receiver_is_followed_through_what_keeps_it(project, receiver, is_evident):
    code = f"def count(other, left):\n    return {receiver}.width()"
    assert migrated(project, code, "--unsafe-fixes") == (code.replace("width", "pairs") if is_evident else code, [])


@pytest.mark.parametrize(
    ("parts", "is_generator"), [("(it for it in [])", True), ("zip()", True), ("([it for it in []], [])", False)]
)
def test_a_generator_is_told_from_a_tuple_that_holds_a_loop(project, parts, is_generator):
    new = migrated(project, f"given = {parts}\ntables.join(given)")[0]
    assert new.endswith("tables.join(list(given))" if is_generator else "tables.join(given)")


@pytest.mark.parametrize("code", ["tables.steps(0.5, 4 // 2)", "tables.steps(0, 2, labels=sorted({1}))"])
def test_whole_numbers_and_lists_stay(project, code):
    assert migrated(project, code, "--unsafe-fixes") == (code, [])


@pytest.mark.parametrize(
    ("code", "is_fed"),
    [
        ("def add(rows=None):\n    tables.sample(rows)\nadd({})", True),
        ("def add(rows):\n    tables.sample(rows)\nadd({}), add([])", False),
        ("for rows in [{}, dict()]:\n    tables.sample(rows)", True),
        ("def make():\n    return {}\nrows = make()\ntables.sample(rows)", True),
        ("for rows in dict():\n    tables.sample(rows)", False),
    ],
)
def test_an_unsafe_form_is_chosen_by_what_the_file_feeds_to_a_variable(project, code, is_fed):
    new = migrated(project, code, "--unsafe-fixes")[0]
    assert new == (code.replace("sample(rows)", "sample([rows])") if is_fed else code)


def test_a_form_stays_where_its_result_would_lack_what_is_asked_of_it(project):
    code = "chart = tables.Chart(stacked=True).fit()\nprint(chart.notes)"
    assert migrated(project, code, "--unsafe-fixes") == (code, ["ERS206"])


def test_a_statement_with_an_effect_is_deleted_only_on_request(project):
    assert migrated(project, "tables.wake(input())") == ("tables.wake(input())", ["ERS101"])


def test_a_new_name_waits_for_the_package_that_it_needs(project, environment):
    assert migrated(project, "tables.demo()", "--unsafe-fixes") == ("tables.demo()", ["ERS206"])
    environment.install({"fetcher/__init__.py": ""}, name="fetcher")
    assert migrated(project, "tables.demo()") == ("tables.sample()", [])


def test_a_rare_maker_is_evidence_in_a_file_that_lacks_the_library(project):
    project.write({"helpers.py": "def count(rows):\n    return rows.to_column().width(), rows.width()\n"})
    assert migrated(project, "") == ("", ["ERS102"])


def test_a_label_is_no_member_of_a_typical_receiver(project):
    code = 'def count(other):\n    other["width"] = other.left.{}()'
    assert migrated(project, code.format("width"), "--unsafe-fixes") == (code.format("pairs"), [])


def test_a_constant_of_another_file_is_followed(project):
    project.write({"settings.py": 'STEP = "5T"\n'})
    code = 'import settings\ntables.read("a", step=settings.STEP)'
    assert migrated(project, code) == (code, ["ERS206"])


def test_a_rare_keyword_is_evidence_in_a_file_that_lacks_the_library(project):
    project.write({"helpers.py": "def widen(rows, row):\n    return rows.glue(row, keep_order=True), row.glue(rows)\n"})
    assert migrated(project, "") == ("", ["ERS102"])


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (
            'member = [{ of = "a.B", old = "c", new = "d", receiver = ["e"], since = "1" }]',
            "`receiver` needs `ambiguous`",
        ),
        ('call = [{ old = "a.f", new = "a.g()", when = { x = "list" }, since = "1" }]', "`when` needs `parameters`"),
        ('call = [{ old = "a.f", parameters = "y", new = "y", when = { x = "1" }, since = "1" }]', "names `x`"),
        ('call = [{ old = "a.f", parameters = "x", new = "x", when = { x = "f()" }, since = "1" }]', "Python literal"),
        ('call = [{ old = "a.f", new = "x", when = { in = "g[x]" }, since = "1" }]', "holds `f` once"),
        ('removal = [{ old = "a.f", drop = ["1"], advice = "", since = "1" }]', "`drop` needs `keyword`"),
        ('member = [{ of = [], old = "a", new = "b", since = "1" }]', "`of` must be a list of quoted strings"),
        ('module = [{ old = "a", new = "b", names = ["c"], since = "1" }]', "`names` is for"),
    ],
)
def test_a_faulty_form_is_refused_with_its_cause(project, entry, cause):
    project.write({"faulty.toml": f'format = 1\npackage = "a"\n{entry}\n'})
    result = project.run("check", "--manifest", "faulty.toml")
    assert result.code == 2
    assert cause in result.err


@pytest.mark.parametrize(
    "code",
    ["for each in tables.walk():\n    each.title", "[each.title for each in tables.walk()]", "tables.walk()[0].title"],
)
def test_a_call_stays_where_an_item_of_its_result_would_lack_something(project, code):
    assert migrated(project, code, "--unsafe-fixes") == (code, ["ERS206"])
    assert migrated(project, code.replace("title", "name"), "--unsafe-fixes")[1] == []


def test_a_name_moves_to_another_library_only_once_that_is_installed(project, environment):
    assert migrated(project, "tables.bundled()") == ("tables.bundled()", ["ERS206"])
    environment.install({"helper.py": "def work(): ..."}, name="helper")
    code, left = migrated(project, "tables.bundled()")
    assert code.endswith("helper.work()")
    assert left == []


def test_a_protocol_that_has_the_method_is_another_librarys_class(project):
    code = 'tables.foreign().drop("a", 1)'
    assert migrated(project, code, "--unsafe-fixes") == (code, [])


@pytest.mark.parametrize(("other", "left"), [("vars(main)", []), ("main.checked", ["ERS206", "ERS205"])])
def test_a_failing_import_goes_unless_another_file_spells_its_name(project, other, left):
    project.write({"other.py": f"import main\nprint({other})\n"})
    code, found = migrated(project, "from tables import checked\nprint(checked(len))", "--unsafe-fixes")
    assert found[: len(left) or None] == left
    assert (code == "print(len)") == (not left)

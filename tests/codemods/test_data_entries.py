"""Old names that are spelt as data: settings, relayed arguments, strings of any function, and former mappings."""

# ruff: noqa: E501 (an inline table cannot be wrapped)

import re

import pytest

LIBRARY = {
    "kit/__init__.py": """
        __version__ = "2.0"
        options = {}
        untyped = eval("lambda function: function")


        def configure(group, **keywords): ...
        def using(options): ...
        def zeros(size, kind=None): ...
        def label(text): ...
        def search(model, grid): ...
        def chain(*steps): ...
        def combine(grid): ...


        class Array:
            def cast(self, kind): ...


        class Case:
            stores = []

            @property
            def parts(self):
                return []


        class Model: ...


        class Key:
            def __init__(self, *, fields): ...


        class Learner:
            base = share = None

            def tune(self, **parameters): ...

            def tuning(self):
                return {"base": None}

            def fit(self):
                return self


        class Forest(Learner):
            def __init__(self, base=None, loss="squared", share=None): ...


        class Line(Learner):
            def __init__(self, loss="mse"): ...


        class Steps(Learner):
            def __init__(self, steps): ...


        class Row(tuple):
            fields = {"a": 1}


        class Result:
            def first(self) -> Row:
                return Row()

            def rows(self) -> list[Row]:
                return [Row()]

            def dicts(self) -> list[dict]:
                return []


        class Link:
            def query(self, text) -> Result:
                return Result()


        class Group: ...


        @untyped
        def load(): ...
    """,
    "kit/renames.toml": """
        format = 1
        package = "kit"
        quiet = true
        through = ["vars(self)", "tuning(self)", "tune(self, **parameters)", "search(model, grid)", "combine(grid)"]
        member = [
          { of = "kit.options", setting = "key", old = "text.points", new = "text.size", through = ["configure(group, **keywords)", "using(options)"], since = "1.0" },
          { of = "kit.options", setting = "key", old = "text.plain", new = "font.style", values = { True = "'normal'" }, through = ["configure(group, **keywords)"], since = "1.0" },
          { of = "kit.Case", setting = "attribute", old = "many_stores", new = "stores", values = { True = "'all'" }, since = "1.0" },
          { of = "kit.Model.Meta", setting = "attribute", old = "found_together", new = "keys", each = "kit.Key(fields)", since = "1.0" },
          { of = "kit.Case", setting = "attribute", old = "checks", new = "checks", values = { False = "[]" }, since = "1.0" },
          { of = "kit.Row", old = "__getitem__", new = "fields", made_by = ["Row", "query().first()", "query().rows()[]"], since = "1.0", ambiguous = true },
        ]
        parameter = [
          { of = "kit.Forest", old = "seed_model", new = "base", since = "1.0", ambiguous = true },
          { of = "kit.Forest", old = "part", new = "share", values = { "'all'" = "1", "'none'" = "0" }, since = "1.0", ambiguous = true },
        ]
        value = [
          { of = "kit.Forest", parameter = "loss", old = "mse", new = "squared", since = "1.0", ambiguous = true },
          { of = "kit.Forest", parameter = "share", old = "auto", new = "1.0", literal = true, since = "1.0", ambiguous = true },
          { of = "kit.label", parameter = "text", position = 0, old = "sea-dark", new = "sea-v1-dark", since = "1.0" },
          { of = ["kit.*", "kit.Array.*"], parameter = "kind", old = "real_", new = "real64", since = "1.0" },
          { of = ["kit.*", "kit.Array.*"], parameter = "kind", old = "Whole", new = "whole", since = "1.0", ambiguous = true },
        ]
        call = [{ of = "kit.Row", old = "keys", parameters = "", new = "list(self.fields)", since = "1.0", ambiguous = true }]
        removal = [
          { of = "kit.options", setting = "key", old = "text.header", when = { value = "list" }, since = "1.0", advice = "Join it." },
          { of = "kit.settings", setting = "global", old = "USE_LOCALES", since = "1.0", advice = "Drop it." },
          { of = "kit.settings", setting = "global", old = "MODE", since = "1.0", ambiguous = true, advice = "Drop it." },
          { of = "kit.Model.Meta", setting = "attribute", old = "keyed_together", since = "1.0", advice = "Use keys." },
          { of = "kit.Case", setting = "attribute", old = "parts", when = { value = "any" }, since = "1.0", ambiguous = true, advice = "It is read-only." },
          { of = "kit.Forest", old = "presort", keyword = true, since = "1.0", ambiguous = true, advice = "Drop it." },
          { of = "kit.Group", old = "join", near = ["Group", "shared"], since = "1.0", removed = "1.0", ambiguous = true, advice = "Share them." },
        ]
    """,
}
HEAD = "import kit\n"


@pytest.fixture(autouse=True)
def library(environment):
    environment.install(LIBRARY, name="kit")


def migrated(project, code, *flags):
    project.write({"main.py": f"{HEAD}{code}\n"})
    fast, plain = (project.findings(*audit) for audit in ([], ["--audit"]))
    assert fast == plain
    left = [finding["code"] for finding in project.run("migrate", "--output-format", "json", *flags).json["findings"]]
    return project.read("main.py").removeprefix(HEAD).rstrip("\n"), left


@pytest.mark.parametrize(
    "marked",
    [
        'kit.options["«text.points|text.size»"] = 9',
        'kit.options.update({"«text.points|text.size»": 9})',
        'style = {"«text.points|text.size»": 9}\nkit.using(options=style)',
        'kit.options["«text.plain|font.style»"] = «True|"normal"»',
        'kit.configure("text", «points|size»=9)',
        'class Own(kit.Case):\n    «many_stores|stores» = «True|"all"»',
        "class Own(kit.Case):\n    checks = «False|[]»",
        'class Own(kit.Model):\n    class Meta:\n        «found_together|keys» = «|[kit.Key(fields=»("a", "b")«|)]»',
        'class Own(kit.Model):\n    class Meta:\n        «found_together|keys» = [«|kit.Key(fields=»["a"]«|)»]',
        'given = dict(«seed_model|base»=None)\ngiven["loss"] = "«mse|squared»"\nkit.Forest(**given)',
        'kit.Forest().tune(loss="«mse|squared»", «seed_model|base»=None)',
        'kit.search(kit.Forest(), {"loss": ["«mse|squared»", "huber"], "share": («"auto"|1.0», 2)})',
        'losses = ["«mse|squared»"]\ngrid = [dict(loss=losses)]\nkit.search(grid=grid, model=kit.Forest())',
        'both = kit.Steps([("a", kit.Line()), ("b", kit.Forest())])\nboth.tune(a__loss="mse", b__loss="«mse|squared»")',
        'kit.search(kit.chain(kit.Forest()), {"forest__«seed_model|base»__depth": [1]})',
        'kit.zeros(2, kind="«real_|real64»"), kit.zeros(2, "«Whole|whole»"), kit.Array().cast("«Whole|whole»")',
        'fields = [("real_", "«real_|real64»")]\nkit.zeros(2, fields)',
        'row = kit.Link().query("").first()\nprint(row«|.fields»["a"], dict(row«|.fields»), {**row«|.fields»})',
        'def rows():\n    return kit.Link().query("").rows()\nfor _, row in enumerate(rows()):\n    row«|.fields»["a"]',
        'for name in ["a"]:\n    kit.Link().query("").first()«|.fields»[name]',
        'kit.search(kit.Forest(kit.Forest()), {"base__loss": ["«mse|squared»"]})',
        'kinds = {"a": "«real_|real64»", "b": "Whole"}\nkit.zeros(len(kinds["b"]), kinds["a"])',
        'given = {"«seed_model|base»": None}\nkit.Forest(**given), kit.Forest(share=2, **given)',
        'loss = "«mse|squared»" if kit.options else "huber"\nkit.Forest(loss=loss), kit.Forest(loss=loss)',
        '«|list(»kit.Link().query("").first().«keys()|fields)»',
        'for given in [{"loss": "«mse|squared»"}, {"loss": "«mse|squared»", "share": 2}]:\n    kit.Forest(**given)',
        'loss = "«mse|squared»"\nkit.Forest(**{"loss": loss})',
        "model = kit.Forest(«seed_model|base»=1).fit()\nprint(model.«seed_model|base»)",
        'model = kit.Forest()\nmodel.loss = "«mse|squared»"\nmodel.«part|share» = «"all"|1»',
        "class Own:\n    def __init__(self):\n        self.model = kit.Forest()\n        self.model.«seed_model|base» = 1",
        'kit.Forest(«seed_model|base»=1).tuning()["«seed_model|base»"]',
        'kit.search(kit.Forest(), {"«part|share»": [«"all"|1», «"none"|0»]})',
        'def show():\n    for style in ["«sea-dark|sea-v1-dark»", "plain"]:\n        kit.label(style)',
        'given = dict(«part|share»=«"all"|1»)\nkit.Forest(**given), kit.Forest(**{"«part|share»": «"none"|0»})',
        'def show(row: kit.Row):\n    return row«|.fields»["a"]',
    ],
)
def test_data_is_rewritten_once_and_runs(project, environment, marked):
    old, new = (re.sub(r"«(.*?)\|(.*?)»", side, marked) for side in (r"\1", r"\2"))
    assert migrated(project, old) == (new, [])
    assert environment.execute("main.py", cwd=project.root).err == ""
    assert migrated(project, new) == (new, [])


@pytest.mark.parametrize(
    "code",
    [
        'kit.options["text.header"] = "a"\nkit.configure("line", points=9)\nkit.label("text", points=9)',
        "class Other:\n    many_stores = True\n    class Meta:\n        keyed_together = 1",
        "class Own(kit.Case):\n    checks = []\nprint(kit.Case().parts[0])",
        "def run():\n    USE_LOCALES = 1",
        'kit.search(kit.Line(), {"loss": ["mse"]}), kit.Forest',
        'def fit(model):\n    kit.search(model, {"presort": [True]})',
        'kit.label("Whole"), kit.load().cast("Whole")',
        'result = kit.Link().query("")\nprint(result.first()[0], dict(result.rows()), result.dicts()[0]["a"])',
        'def read(link):\n    return link.query("").first()["a"]',
        "kit.load().join(1)",
        'kit.Forest()\nline = kit.Line()\nline.loss = "mse"\nline.seed_model = kit.load.presort',
        'loss = "mse"\nkit.Forest(loss=loss)  # erstwhile: ignore',
        'loss = "mse"\nif kit.__version__ < "1.0":\n    kit.Forest(loss=loss)',
    ],
)
def test_a_lookalike_is_left_in_silence(project, code):
    assert migrated(project, code, "--unsafe-fixes") == (code, [])


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ('kit.options["text.header"] = ["a"]', "ERS207"),
        ('own = {"text.points": 9}', "ERS203"),
        ('kit.using({"text.points": 9, "text.size": 8})', "ERS202"),
        ('kit.options["text.plain"] = input()', "ERS206"),
        ('kit.configure("text", plain=True)', "ERS206"),
        ("USE_LOCALES = True", "ERS207"),
        ("kit.load(USE_LOCALES=True)", "ERS207"),
        ("class Own(kit.Model):\n    class Meta:\n        keyed_together = []", "ERS207"),
        ("class Own(kit.Case):\n    many_stores = True\n    stores = []", "ERS202"),
        ("kit.Case().many_stores", "ERS206"),
        ("class Own(kit.Model):\n    class Meta:\n        found_together = [PAIR]", "ERS206"),
        ("class Own(kit.Model):\n    class Meta:\n        found_together = 'a', 'b'", "ERS206"),
        ('MODE = kit.load().settings["MODE"]', "ERS207"),
        ("kit.Case().parts = []", "ERS207"),
        ("del kit.Case().parts[0]", "ERS207"),
        ('given = {"seed_model": None}\nkit.Forest(**given)\nkit.load(given)', "ERS203"),
        ("kit.Forest().tune(presort=True)", "ERS207"),
        ('loss = "mse"\nkit.Forest().tune(loss=loss, base=loss)', "ERS101"),
        ('loss = "mse"\nkit.search(kit.Forest(), {"loss": [loss], "base": [loss]})', "ERS101"),
        ('loss = "mse"\nkit.Forest(**{"loss": loss, "base": loss})', "ERS203"),
        ('loss = "mse"\nkit.Forest(loss=loss), kit.load().query("a == @loss")', "ERS206"),
        ('losses = ["a", "mse"]\nkit.Forest(loss=losses[1])\ndel losses[0]', "ERS206"),
        ('given = {"seed_model": 1}\ngiven["seed_model"] += 1\nkit.Forest(**given)', "ERS203"),
        ('def name(row):\n    return row["a"]\nname(kit.Link().query("").first())', "ERS102"),
        ('kit.Steps([("a", kit.Forest())]).tune(a=kit.Line(), a__loss="mse")', "ERS203"),
        ('for key in ("a", 0):\n    kit.Link().query("").first()[key]', "ERS206"),
        ('rows = kit.Link().query("").rows()\nrows.append({})\n[row["a"] for row in rows]', "ERS206"),
        ('for made, given in [(kit.Forest, {"loss": "mse"})]:\n    made(**given)', "ERS203"),
        ("for made in (kit.Forest, kit.Line):\n    made(seed_model=1)", "ERS201"),
        ('table = {"a": kit.Forest}\ntable[input()](seed_model=1)', "ERS201"),
        ('loss = "mse"\nprint(loss)\nkit.Forest(loss=loss)', "ERS206"),
        ('loss = "mse"\nkit.Forest(loss=loss, share={"mse": 1}[loss])', "ERS206"),
        ('loss = "mse"\nkit.Forest(loss=loss.strip())', "ERS206"),
        ('loss = "mse"\nloss += ""\nkit.Forest(loss=loss)', "ERS206"),
        ('def fit():\n    loss = "mse"\n    return kit.Forest(loss=loss), locals()', "ERS206"),
        ('def fit(**more):\n    return kit.Forest(**{**{"seed_model": 1}, **more})', "ERS203"),
        ('given = kit.options\ngiven["seed_model"] = 1\nkit.Forest(**given)', "ERS203"),
        ('model = kit.Forest(loss="mse")\nprint(model.loss == "mse")', "ERS206"),
        ("model = kit.Forest(seed_model=1)\nprint(kit.chain(model).seed_model)", "ERS206"),
        ("kit.Forest().presort = True", "ERS207"),
        ('style = "sea-dark"\nkit.label(style), kit.load(style)', "ERS203"),
        ("print(kit.Forest().part)", "ERS206"),
        ('kit.search(kit.Forest(), {"part": ["all", "half"]})', "ERS206"),
        ('for given in kit.combine({"loss": ["mse"]}):\n    kit.Forest(**given)', "ERS203"),
        ('made = kit.Forest if kit.options else kit.Line\nmade(loss="mse")', "ERS203"),
        ('{"a": kit.Forest, "b": kit.Line}[input()](loss="mse")', "ERS203"),
        ('grid = {"loss": ["mse"]}\nkit.search(kit.Forest(), grid=grid), kit.search(kit.Line(), grid=grid)', "ERS101"),
        ('def fit(model):\n    kit.search(model, {"loss": ["mse"]})\nfit(kit.Forest())', "ERS203"),
        ('def fit(grid):\n    kit.search(kit.Forest(), grid)\nfit({"loss": ["mse"]})', "ERS101"),
        ('grid = {"loss": ["mse"]}\nkit.search(kit.Forest(), grid)\nkit.search(kit.Line(), grid)', "ERS101"),
        ('kit.search(kit.Forest(), {"seed_model": [1]})["best_seed_model"]', "ERS206"),
        ('kit.load().cast(kind="real_")', "ERS102"),
        ('kit.label("real_")', "ERS203"),
        ('def read(link):\n    return link.query(kit.label("")).first()["a"]', "ERS102"),
        ('def read(link):\n    return link.query(kit.label("")).first().keys()', "ERS102"),
        ('list(map(dict, kit.Link().query("").rows()))', "ERS206"),
        ('kit.load().kind == "real_"', "ERS203"),
        ("kit.load().shared().join(1)", "ERS201"),
        ("def join(plot):\n    for group in plot.shared():\n        group.join(1)", "ERS201"),
    ],
)
def test_what_is_not_certain_is_reported(project, code, finding):
    assert migrated(project, code) == (code, [finding])


def test_a_grid_from_another_module_is_reported_where_it_is_searched(project):
    project.write({"grids.py": 'GRID = {"loss": ["mse"]}\n'})
    code = "from grids import GRID\nkit.search(kit.Forest(), GRID)"
    assert migrated(project, code, "--unsafe-fixes") == (code, ["ERS203"])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('setting = "file"', "`setting` must be one of key, global, attribute"),
        ('values = { 1 = "2" }', "`values` and `through` need `setting`"),
        ('setting = "key", through = ["rc"]', "`through` must be a list of strings such as"),
        ('made_by = "run()"', "`made_by` must be a list of strings such as"),
        ('setting = "key", near = ["a"]', "`near` is for a member"),
    ],
)
def test_a_faulty_entry_is_refused_with_its_cause(project, keys, cause):
    entry = f'member = [{{ of = "a.B", old = "c", new = "d", since = "1", {keys} }}]'
    project.write({"faulty.toml": f'format = 1\npackage = "a"\n{entry}\n'})
    result = project.run("check", "--manifest", "faulty.toml")
    assert result.code == 2
    assert cause in result.err


def test_a_keyword_stays_with_the_one_of_a_partial_that_it_replaces(project):
    code = "import functools\nmake = functools.partial(kit.Forest, seed_model=1)\nmake(seed_model=2)"
    assert migrated(project, code) == (code, ["ERS203", "ERS205"])


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        ('def has(row: kit.Row):\n    return "a" in row', "ERS206"),
        ("case = kit.Case()\nold, case.parts = case.parts, None", "ERS207"),
    ],
)
def test_a_test_for_a_key_and_a_store_among_others_are_reported(project, code, finding):
    assert migrated(project, code, "--unsafe-fixes") == (code, [finding])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('["jinja2.ext.with_", "jinja2.ext.do"]', '["jinja2.ext.do"]'),
        ('["jinja2.ext.do", "jinja2.ext.with_"]', '["jinja2.ext.do"]'),
        ('["jinja2.ext.autoescape", "jinja2.ext.with_"]', "[]"),
        ('["a", ("jinja2.ext.with_")]', '["a", ("jinja2.ext.with_")]'),
        ('("jinja2.ext.with_", "jinja2.ext.do",)', '("jinja2.ext.do",)'),
        ('("jinja2.ext.with_", "jinja2.ext.do")', '("jinja2.ext.with_", "jinja2.ext.do")'),
    ],
)
def test_a_plugin_that_is_now_built_in_leaves_its_list_on_request(project, environment, old, new):
    environment.install({"jinja2/__init__.py": "", "jinja2/ext.py": "do = 1"}, name="jinja2", version="3.1")
    project.write({"main.py": f"import jinja2\nPLUGINS = {old}\n"}).run("migrate")
    assert old in project.read("main.py")
    assert project.run("migrate", "--unsafe-fixes").code == (old == new)
    assert project.read("main.py") == f"import jinja2\nPLUGINS = {new}\n"

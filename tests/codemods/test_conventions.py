"""In code without types, the names and the use of a value show whose it is."""

import pytest

TARGETS = {"pandas": "3.0", "networkx": "3.0", "matplotlib": "3.9", "sqlalchemy": "2.0"}
FLAGS = [f"--{key}={text}" for it in TARGETS.items() for key, text in (("pack", it[0]), ("target", "=".join(it)))]


def outcome(project, body, head="", others=None):
    """The body after an unsafe run, and the codes of a check, which must not depend on the fast path."""
    start = f"{head}\ndef work(self, df, sales_df, data, other, G, ax, session):\n    "
    project.write({"main.py": f"{start}{body}\n".encode(), **(others or {})})
    fast, plain = (project.run("check", "--output-format=json", *FLAGS, *it).json for it in ([], ["--audit"]))
    assert fast["findings"] == plain["findings"]
    project.run("migrate", "--unsafe-fixes", *FLAGS)
    return project.read("main.py").partition(start[len(head) :])[2].strip(), [each["code"] for each in fast["findings"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('return df.drop("a", 1)', 'return df.drop("a", axis=1)'),
        ("return self.sales_df.any(1)", "return self.sales_df.any(axis=1)"),
        ('return df["a"].get_values()', 'return df["a"].to_numpy()'),
        ("data.drop(other, 1, inplace=True)", "data.drop(other, axis=1, inplace=True)"),
        ("return data.drop(other, 1), data.iloc[0]", "return data.drop(other, axis=1), data.iloc[0]"),
        ('return data.resample("H")', 'return data.resample("h")'),
        ("return data[other].as_matrix()", "return data[other].to_numpy()"),
        ("return data.isnull().any(1)", "return data.isnull().any(axis=1)"),
        ("mask = df > 0\n    return mask.all(1)", "mask = df > 0\n    return mask.all(axis=1)"),
        ('return data.dropna(0, "all")', 'return data.dropna(axis=0, how="all")'),
        ('data.to_excel(other, encoding="utf8")', "data.to_excel(other)"),
        ('return data.fillna(method="ffill")', "return data.ffill()"),
        ("data.append(other, ignore_index=True)", "pandas.concat([data, other], ignore_index=True)"),
        ('self.db_session.execute("SELECT 1")', 'self.db_session.execute(sqlalchemy.text("SELECT 1"))'),
        ("self.axes[1, 2].boxplot(data, 0, 'rs')", "self.axes[1, 2].boxplot(data, notch=0, sym='rs')"),
        ("return G.node[1]", "return G.nodes[1]"),
        ("ax.grid(b=True)", "ax.grid(visible=True)"),
    ],
)
def test_a_conventional_receiver_is_a_guess_that_unsafe_fixes_take(project, old, new):
    assert outcome(project, old) == (new, ["ERS102"])


@pytest.mark.parametrize(
    "body",
    [
        "return data.drop(other, 1)",
        "return data.fillna(0)",
        'return data.drop(labels=["a"]), df.drop(labels=["a"], axis=1)',
        'other.get_bind()\n    other.execute("SELECT 1")',
        "return df[df.pad > 1], df.backfill",
        "return [self.df_list.append(it) for it in data]",
        'return self.spark_df.drop("a", "b")',
        "df = other.fit_transform(df)\n    df.sort(0)",
        'session = other.cursor()\n    session.execute("SELECT 1")',
        "df.index = pandas.IntervalIndex.from_breaks(data)\n    return df.index.contains(1)",
        "return df.labels, df.week",
        'return data.sort_values("a"), df["a"].sum()',
        'df.replace("a", "b", inplace=True)',
        "return df.values.any(1)",
        "return df.columns[0].is_categorical",
        "return data.node[1]",
        "df = [1]\n    return df.append(other)",
        "return data.drop(other, 1)\ndef more(data):\n    return data.iloc[0]",
    ],
)
def test_what_follows_no_convention_or_is_current_has_no_finding(project, body):
    assert outcome(project, body, "import pandas") == (body, [])


@pytest.mark.parametrize(
    ("head", "elsewhere", "codes"),
    [
        ("import pandas, pyspark", "", []),
        ("import pandas, helper", "import pyspark", []),
        ("", "import pyspark", []),
        ("import pandas", "import pyspark", ["ERS102"]),
    ],
)
def test_a_convention_does_not_count_where_a_library_that_shares_it_is_as_near(project, head, elsewhere, codes):
    assert outcome(project, 'return df.drop("a", "b")', head, {"helper.py": elsewhere})[1] == codes


@pytest.mark.parametrize(("call", "codes"), [('resample("H")', ["ERS201"]), ('shift(freq="H")', [])])
def test_a_typical_call_is_reported_on_a_value_from_a_library_that_is_not_installed(project, call, codes):
    body = f"return prices.load().{call}"
    assert outcome(project, body, "import pandas, prices") == (body, codes)


def test_a_call_that_is_deleted_is_no_finding_afterwards(project):
    project.write({"main.py": "import matplotlib.pyplot as plt\nplt.hold(True)\nplt.show()\n"})
    assert project.run("migrate", *FLAGS).code == 0
    assert project.read("main.py") == "import matplotlib.pyplot as plt\nplt.show()\n"


def test_a_row_is_not_taken_for_any_class_of_the_project_that_has_items(project):
    head, body = (
        "import sqlalchemy\nclass Bag:\n    def __getitem__(self, key): ...",
        "return session.execute(data).first()",
    )
    assert outcome(project, f'{body}["id"]', head) == (f'{body}._mapping["id"]', ["ERS102"])


@pytest.mark.parametrize(("statement", "codes"), [('sqlalchemy.text("SELECT :a")', ["ERS102"]), ("data", [])])
def test_a_connection_is_known_by_the_statement_that_it_is_given(project, statement, codes):
    assert outcome(project, f"self.conn.execute({statement}, a=1)", "import sqlalchemy")[1] == codes


def test_what_alembic_binds_is_sqlalchemys(project):
    assert outcome(project, 'conn = other.get_bind()\n    conn.execute("SELECT 1")')[1] == ["ERS102"]


def test_a_rare_word_that_may_be_a_column_is_not_guessed_at(project):
    assert outcome(project, "return df.weekday_name") == ("return df.weekday_name", ["ERS201"])


@pytest.mark.parametrize(
    ("method", "codes"),
    [
        ("def drop(self, label): ...", ["ERS102"]),
        ("def drop(self, label, count): ...", ["ERS201"]),
        ("def drop(self, *labels): ...", ["ERS201"]),
        ("@print\n    def drop(self, label): ...", ["ERS201"]),
    ],
)
def test_a_method_of_the_project_is_a_lookalike_only_if_it_can_take_the_call(project, method, codes):
    assert outcome(project, 'return df.drop("a", 1)', f"class Deck:\n    {method}")[1] == codes


@pytest.mark.parametrize("body", ["return other.graph.node[0].input", "return [each.name for each in data_graph.node]"])
def test_a_use_that_suits_a_lookalike_too_is_only_reported(project, body):
    assert outcome(project, body, "import networkx") == (body, ["ERS201"])


def test_a_private_member_counts_on_its_usual_receiver_in_any_file(project):
    project.write({"main.py": "def work(response, other):\n    return response._headers, other._headers\n"})
    assert len(project.findings("--pack=django", "--target=django=4.0")) == 1


def test_a_loop_over_modules_is_evidence(project):
    project.write({"main.py": "import os, sqlalchemy\nfor module in os, sqlalchemy:\n    print(module.__all__)\n"})
    assert project.findings(*FLAGS) == [("main.py", 3, "ERS201")]


def test_a_column_that_is_added_to_a_string_gives_no_string(project):
    head = "import sqlalchemy\nclass User:\n    name = sqlalchemy.Column()\n    __tablename__ = 'users'"
    assert outcome(project, 'session.execute("%" + User.name)', head)[1] == []
    assert outcome(project, 'session.execute("DROP " + User.__tablename__)', head)[1] == ["ERS102"]


def test_an_old_form_stays_as_the_fallback_of_what_it_would_become(project):
    body = 'try: ax = data.add_subplot(projection="3d")\n    except ValueError: ax = Axes3D(data)'
    assert outcome(project, body, "from mpl_toolkits.mplot3d import Axes3D") == (body, [])


def test_a_text_alone_does_not_make_a_connection_sqlalchemys(project):
    assert outcome(project, 'self.conn.execute("SELECT 1")', "import sqlalchemy")[1] == []


@pytest.mark.parametrize(("key", "codes"), [('"*"', []), ("EVERY", []), ('"posts"', ["ERS207"])])
def test_a_loader_still_takes_the_wildcard(project, key, codes):
    assert outcome(project, f"raiseload({key})", 'from sqlalchemy.orm import raiseload\nEVERY = "*"')[1] == codes


@pytest.mark.parametrize(
    "body",
    [
        "tables = [it for it in data]\n    first, second = tables\n    return sqlalchemy.select(first)",
        'return sqlalchemy.inspect(data).has_table("a")',
        'cursor = sqlalchemy.create_engine(data).connect().connection.cursor()\n    cursor.execute("SELECT :a")',
        "return data.mapper(self, data)",
    ],
)
def test_todays_sqlalchemy_is_left_alone(project, body):
    assert outcome(project, body, "import sqlalchemy")[1] == []


@pytest.mark.parametrize(("name", "codes"), [("ax", ["ERS102"]), ("fig", [])])
def test_a_figure_is_not_taken_for_its_axes(project, name, codes):
    assert outcome(project, f"{name}.lines.append(data)", "import matplotlib")[1] == codes


@pytest.mark.parametrize(("head", "codes"), [("import networkx", ["ERS102"]), ("", [])])
def test_nodes_that_are_used_as_a_mapping_of_mappings_show_a_graph(project, head, codes):
    assert outcome(project, 'return other.node[1]["weight"]', head)[1] == codes

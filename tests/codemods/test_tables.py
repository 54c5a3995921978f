"""Old code around pandas' tables and NumPy's arrays in which no word of its own is old."""

import pytest

NUMPY = """
class ndarray:
    def any(self, axis=None): ...
    def __gt__(self, other) -> "ndarray": ...

nan = newaxis = None

def abs(x) -> ndarray: ...
def zeros(shape, dtype=None) -> ndarray: ...
def dtype(dtype): ...
"""
PANDAS = """
import numpy
from pandas import api

class Series:
    iloc: object
    def __init__(self, data=None, index=None): ...

class Index:
    def intersection(self, other): ...

class DataFrame:
    columns: Index
    iloc: object
    loc: object
    values: numpy.ndarray
    attrs: dict
    def __init__(self, data=None, index=None, columns=None): ...
    def __getitem__(self, key) -> "Series | DataFrame": ...
    def any(self, *, axis=0): ...
    def mean(self, *, axis=0, numeric_only=False): ...
    def corr(self, numeric_only=False): ...

def date_range(start=None, end=None, periods=None, freq=None): ...
def concat(parts): ...
def set_option(*args): ...
def read_csv(path, **options) -> DataFrame: ...
def to_datetime(values): ...

class ExcelWriter:
    book: object
    def __init__(self, path): ...
"""
TYPES = {"pandas/api/__init__.py": "from . import types", "pandas/api/types.py": "def is_string_dtype(dtype): ..."}
NOT_INSTALLED = ["--ignore=pandas.api", "--ignore=pandas.tseries"]
DAYS = 'days = pd.DataFrame(index=pd.date_range("2020", periods=9))'
DATED = 'df = pd.DataFrame().set_index("Date").dropna()'
PEOPLE = 'df = pd.DataFrame({"sex": ["m", "f"], "age": [1, 2]})\n'
AS_OBJECT = 'df["age"] = df["age"].astype(object)'
START = """import functools, numpy as np, pandas as pd
table = pd.DataFrame({"a": [1]})
numbered = pd.DataFrame(np.zeros(2))
texts = pd.DataFrame({"a": [1]}, index=["x"])
keyed = pd.DataFrame({"a": [1]}).set_index("a")
"""


@pytest.fixture(autouse=True)
def libraries(environment):
    environment.install({"numpy/__init__.py": NUMPY}, name="numpy", version="2.5")
    environment.install({"pandas/__init__.py": PANDAS} | TYPES, name="pandas", version="3.0")


def outcome(project, parts):
    """Each part after an unsafe run, and those in which something is still found."""
    project.write({"main.py": (START + "".join(f"{part}\n# --\n" for part in parts)).encode()})
    assert project.findings() == project.findings("--audit")
    project.run("migrate", "--unsafe-fixes")
    lines = project.read("main.py").splitlines()
    left = {lines[:line].count("# --") for _, line, _ in project.findings(*NOT_INSTALLED)}
    return project.read("main.py").removeprefix(START).split("\n# --\n")[:-1], left


def test_rewrites(project):
    changes = {
        "(np.abs(table) > 3).any(1)": "(np.abs(table) > 3).any(axis=1)",
        "def f(df): return np.abs(df - 1).any(1)": "def f(df): return np.abs(df - 1).any(axis=1)",
        "table.mean()[0], table.iloc[0][1]": "table.mean().iloc[0], table.iloc[0].iloc[1]",
        'table.dtypes[0], table["a"][-1]': 'table.dtypes.iloc[0], table["a"].iloc[-1]',
        "[row[0] for _, row in table.iterrows()]": "[row.iloc[0] for _, row in table.iterrows()]",
        "table.apply(lambda row: row[1], axis=1)": "table.apply(lambda row: row.iloc[1], axis=1)",
        's = pd.Series({"a": 1})\ns[0], s["a"]': 's = pd.Series({"a": 1})\ns.iloc[0], s["a"]',
        'table["a"][table["a"] > 1] = 0': 'table.loc[table["a"] > 1, "a"] = 0',
        "table.price[cheap_mask] = 0": 'table.loc[cheap_mask, "price"] = 0',
        "low = table.cost < 1\ntable.cost[low] = 0": 'low = table.cost < 1\ntable.loc[low, "cost"] = 0',
        "own = table.columns\nown & own & own": "own = table.columns\nown.intersection(own).intersection(own)",
        'table["a"].iloc[-1] += 1': 'table.iloc[-1, table.columns.get_loc("a")] += 1',
        'rows = [{"a": 1}]\npd.DataFrame(rows).mean()[0]': 'rows = [{"a": 1}]\npd.DataFrame(rows).mean().iloc[0]',
        'table["a"][:, None], (pd.Series())[np.newaxis, :]': (
            'table["a"].to_numpy()[:, None], (pd.Series()).to_numpy()[np.newaxis, :]'
        ),
        "cost = table.cost\ncost[:, None]": "cost = table.cost\ncost.to_numpy()[:, None]",
        'cost = table["a"]\ncost[-1], cost[0]': 'cost = table["a"]\ncost.iloc[-1], cost.iloc[0]',
        f'{DATED}\n[df["a"][i - 1] for i in range(9)]': f'{DATED}\n[df["a"].iloc[i - 1] for i in range(9)]',
        f'{DATED}\ndf["a"][0] = 1': f'{DATED}\ndf.iloc[0, df.columns.get_loc("a")] = 1',
        "[table.ix[:, i] for i in range(2)]": "[table.iloc[:, i] for i in range(2)]",
        'def f(df): return df["a"].dtype == "object"': 'def f(df): return pd.api.types.is_string_dtype(df["a"].dtype)',
        'def f(df): df["b"] = df.groupby("g")["a"].apply(g)': (
            'def f(df): df["b"] = df.groupby("g", group_keys=False)["a"].apply(g)'
        ),
        "def f(s):\n    s.to_csv()\n    s[-1] / s[0]": "def f(s):\n    s.to_csv()\n    s.iloc[-1] / s.iloc[0]",
        'texts["a"][0] = 1': 'texts.iloc[0, texts.columns.get_loc("a")] = 1',
        'k = set(x)\nk |= {"a"}\ntable.loc[rows, k]': 'k = set(x)\nk |= {"a"}\ntable.loc[rows, list(k)]',
        'def f(df): df.groupby(("a", "b"))': 'def f(df): df.groupby(["a", "b"])',
        'table[{"a"}]': 'table[list({"a"})]',
        f'{DAYS}\ndays["2020-01"]': f'{DAYS}\ndays.loc["2020-01"]',
        "mine = table.columns\nmine & texts.columns": "mine = table.columns\nmine.intersection(texts.columns)",
        "a, b = table.columns, texts.columns\na & b": "a, b = table.columns, texts.columns\na.intersection(b)",
        "reduce(lambda a, b: a.append(b), [table])": "reduce(lambda a, b: pd.concat([a, b]), [table])",
        "def f(df): return df.price.get_values()": "def f(df): return df.price.to_numpy()",
        "texts.ix[0], table.ix[-1], table.ix[0]": "texts.iloc[0], table.iloc[-1], table.loc[0]",
        'np.dtype("a3, (2,)a10"), np.zeros(1, "a2")': 'np.dtype("S3, (2,)S10"), np.zeros(1, "S2")',
        'np.dtype([("a", "a"), ("a1", "|a2")])': 'np.dtype([("a", "S"), ("a1", "|S2")])',
        'np.dtype({"names": ["a1"], "formats": ["a1"]})': 'np.dtype({"names": ["a1"], "formats": ["S1"]})',
    }
    assert outcome(project, changes) == ([*changes.values()], set())


def test_a_column_of_text_is_passed_over_as_it_was(project):
    parts = [
        f"{PEOPLE}df.mean(@)",
        f'{PEOPLE}df[df.age > 1].dropna().corr(@), df[["sex", "age"]].mean(@)',
        f'{PEOPLE}df.corr(@)\ndf["sex"] = 0',
        f'{PEOPLE}df["age"] = 0\nprint(df)\ndf = df.drop(columns=["age"])\ndf.corr(@)',
        'rows = [("x", 1)]\npd.DataFrame(rows, columns=["a", "b"]).mean(@)',
        'pd.DataFrame([{"a": "x", "b": 1}]).mean(@)',
        'def f(df): return df[df["sex"] == "male"], df.corr(@)',
        "def f(df): return df.mean(@), df.title.str.len()",
        'def f(df):\n    df.corr(@)\n    df["sex"] = df["sex"].map({"male": 0})',
    ]
    old, new = ([each.replace("@", given) for each in parts] for given in ("", "numeric_only=True"))
    assert outcome(project, old) == (new, set())


def test_a_column_that_may_hold_no_text_by_then_is_no_evidence(project):
    changes = [
        'df["sex"] = 0',
        "df.sex = 0",
        'del df["sex"]',
        'df.pop("sex")',
        'df.set_index("sex", inplace=True)',
        'df = df.set_index("sex")',
        "df = df.drop(columns=chosen)",
        'df = df[["age"]]',
        "df = encode(df)",
        "encode(df)",
        "df[label] = 0",
    ]
    parts = [f"{PEOPLE}{each}\ndf.corr()" for each in changes] + [
        f'{PEOPLE}df.mean(numeric_only=True), df["age"].mean()',
        f'{PEOPLE}for turn in (0, 1):\n    turn and df.corr()\n    df["sex"] = 0',
        'def f(df): return df[df["day"] == "2020-01-01"].mean()',
        'def f(df):\n    df.corr()\n    df["kind"] = "x"\n    df["kind"].str.len()',
        'data = {"a": ["x"]}\ndata["a"] = [1]\npd.DataFrame(data).mean()',
    ]
    assert outcome(project, parts) == (parts, set())


def test_the_columns_of_a_file_in_the_project_are_known(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "people.csv"
    outside.write_text("name,age\nAda,36\n")
    project.write(
        {
            "data/people.csv": b"\xef\xbb\xbfname,age\r\n\r\nAd\xe9,36\r\n",
            "data/points.csv": b"x;y;seen\n1;NA;True\n2.5;3;False\n",
            "data/large.csv": b"version https://example.org/v1\noid sha256:0\n",
            "data/indexed.csv": b",a,b\nx,Infinity,1\n",
            "data/ragged.csv": b"name,age\nAda\n",
        }
    )
    with_text = [
        'pd.read_csv("data/people.csv").mean(@)',
        'path = "data/people.csv"\ndf = pd.read_csv(path, usecols=[0])\ndf.dropna(inplace=True)\ndf.corr(@)',
        'import io\npd.read_csv(io.StringIO("a,b\\n1,x\\n")).mean(@)',
    ]
    others = [
        'pd.read_csv("data/people.csv", index_col=0).mean()',
        'pd.read_csv("data/people.csv", usecols=["age"]).mean()',
        'pd.read_csv("data/people.csv", index_col=-2).mean()',
        'pd.read_csv("data/indexed.csv").drop(columns="Unnamed: 0").mean()',
        'pd.read_csv("data/people.csv", converters=chosen).mean()',
        'pd.read_csv("data/points.csv", sep=";").mean()',
        *(f'pd.read_csv("data/{name}").mean()' for name in ("large.csv", "ragged.csv", "absent.csv", "")),
        f"pd.read_csv({str(outside)!r}).mean()",
    ]
    old, new = ([each.replace("@", given) for each in with_text] for given in ("", "numeric_only=True"))
    assert outcome(project, [*old, *others]) == ([*new, *others], set())


def test_a_column_is_cast_before_it_gets_a_value_that_does_not_fit(project):
    """The cast is the line that starts with a plus."""
    parts = [
        f'{PEOPLE}+df["sex"] = df["sex"].astype(object)\ndf.loc[0, "sex"] = 0\ndf.loc[1, "sex"] = 1',
        f'{PEOPLE}+df["age"] = df["age"].astype(float)\ndf.loc[df.age > 1, "age"] /= 2',
        f'{PEOPLE}for n in df:\n    df["b"] = np.nan\n+    df["b"] = df["b"].astype(object)\n    df.at[n, "b"] = "x"',
        f'{PEOPLE}if n:\n+    {AS_OBJECT}\n    df.loc[0, "age"] = "007"\n+{AS_OBJECT}\ndf.loc[\n 1, "age"\n] = 1.5',
        f'{PEOPLE}df["b"] = 0\nif n:\n+    df["b"] = df["b"].astype(float)\n    df.loc[0, "b"] = 0.5',
        'def f(df):\n+    df["a"] = df["a"].astype(object)\n    df.loc[df["a"] == "yes", "a"] = 1',
        'df = pd.DataFrame({"a": ["x", None]})\n+df["a"] = df["a"].astype(object)\ndf.fillna(value=0, inplace=True)',
    ]
    old = ["\n".join(line for line in each.split("\n") if line[0] != "+") for each in parts]
    assert outcome(project, old) == ([each.replace("\n+", "\n") for each in parts], set())


def test_a_whole_column_that_is_converted_is_replaced(project):
    parts = [
        'def f(df): df@"day"] = pd.to_datetime(df["day"])',
        'def f(df): df@"a"] = df.a.astype(int)',
        f'{PEOPLE}df@"age"] = df["age"] / 3',
    ]
    old, new = ([each.replace("@", given) for each in parts] for given in (".loc[:, ", "["))
    assert outcome(project, old) == (new, set())


def test_a_value_that_may_fit_its_column_is_left_alone(project):
    writes = [
        'df.loc[0, "age"] = 3.0',
        'df.loc[0, "age"] = np.nan',
        'df.loc[0, "age"] += 1',
        'df.loc[0, "age"] = -1.0',
        'df["k"] = 1 + df["age"] * 0.5\ndf.loc[0, "k"] = 0.5',
        'for each in [df]: each["sex"] = 0\ndf.loc[0, "sex"] = 1',
        'df = df.astype(object)\ndf.loc[df["sex"] == "male", "sex"] = 0',
        'pd.DataFrame({"a": ["x", None]}).fillna(0, inplace=True)',
        'df.loc[0, "sex"] = f"{1}"',
        'df.loc[0, "other"] = 0.5',
        'df["age"] = load()\ndf.loc[0, "age"] = 0.5',
        'if chosen: df["age"] = 0.5\ndf.loc[0, "age"] = 0.5',
        'encode(df)\ndf.loc[0, "sex"] = 0',
        'df.loc[:, "age"] = df["other"].astype(int)',
        "df.fillna(0, inplace=True)",
        'df["b"] = np.nan\ndf.loc[:, "b"] = 1.5\ndf.fillna("", inplace=True)',
    ]
    parts = [PEOPLE + each for each in writes] + ['df = pd.DataFrame({"a": ["x", 1]})\ndf.loc[0, "a"] = 2']
    assert outcome(project, parts) == (parts, set())


def test_a_chain_whose_result_has_changed_gets_its_old_result(project):
    changes = {
        "def f(df): return df.where(df > 0).stack()": 'def f(df): return df.where(df > 0).stack().dropna(how="all")',
        'def f(df): a, b = df.a.str.split("-").str': 'def f(df): a, b = df.a.str.split("-", expand=True).T.to_numpy()',
        'def f(df): return df.groupby("a").apply(lambda it: it.head(1)).reset_index(drop=True)': (
            'def f(df): return df.groupby("a")[df.columns].apply(lambda it: it.head(1)).reset_index(drop=True)'
        ),
        'df = pd.DataFrame({"t": pd.to_datetime(days)})\ndf["t"].astype(int) / 1e9': (
            'df = pd.DataFrame({"t": pd.to_datetime(days)})\ndf["t"].dt.as_unit("ns").astype(int) / 1e9'
        ),
    }
    kept = ["def f(df): return df.stack(), df.mask(m).stack().dropna()", 'def f(df): return df.a.str.split("-").str[0]']
    kept += ['def f(df): return df["bytes"].astype(int) / 1e9']
    assert outcome(project, [*changes, *kept]) == ([*changes.values(), *kept], set())


def test_what_the_project_passes_to_a_function_is_evidence(project):
    helpers = "import pandas as pd\n" + "".join(f"def {name}(x): return x.ravel()\n" for name in "abcd")
    helpers += "def outer(y): return a(y)\ndef distinct(x): return pd.unique(x)\n"
    calls = "outer(pd.Series()), b(pd.Series()), b(np.zeros(1)), c(np.zeros(1)), distinct([1])"
    project.write({"helpers.py": helpers, "main.py": f"{START}from helpers import b, c, distinct, outer\n{calls}\n"})
    found = [("helpers.py", 2, "ERS102"), ("helpers.py", 3, "ERS201"), ("helpers.py", 7, "ERS101")]
    assert project.findings("--ignore=ERS209") == project.findings("--ignore=ERS209", "--audit") == found


def test_the_labels_of_the_rows_are_followed_along_a_chain(project):
    parts = {
        f'{DAYS}\ndays[["a"]].dropna().ix[0]': ".iloc[0]",
        'table.resample("W").mean().ix[1:3, "a"]': '.loc[table.resample("W").mean().index[1:3], "a"]',
        'named = pd.DataFrame({"a": pd.Series({"x": 1})})\nnamed.ix[0, 1]': ".iloc[0, 1]",
        "pd.DataFrame(index=range(3)).ix[0]": ".loc[0]",
        f"{DAYS}\ndays.columns = [each for each in days.columns]\ndays.ix[0]": ".iloc[0]",
        "table.ix[:, range(2)]": ".iloc[:, range(2)]",
    }
    assert outcome(project, parts) == ([old[: old.index(".ix")] + new for old, new in parts.items()], set())


def test_a_write_through_a_column_is_found_whatever_the_table_is_called(project):
    start = 'def f(quotes):\n    quotes["up"] = 0\n    '
    changes = {
        f'{start}quotes["up"][1] = 1': f'{start}quotes.loc[1, "up"] = 1',
        f'{start}quotes["up"][2:] = 1': f'{start}quotes.iloc[2:, quotes.columns.get_loc("up")] = 1',
        'iris = pd.read_csv("a")\niris.prices.fillna(1, inplace=True)': (
            'iris = pd.read_csv("a")\niris.prices = iris.prices.fillna(1)'
        ),
    }
    kept = [
        'def f(lists):\n    lists["up"] = [0]\n    lists["up"][0] = 1',
        "class Store:\n    def load(self): self.prices = table\ndef f(data): data.prices.fillna(0, inplace=True)",
    ]
    assert outcome(project, [*changes, *kept]) == ([*changes.values(), *kept], set())


def test_each_of_several_options_is_mended(project):
    old = 'pd.set_option("max_columns", 8, "display.width", 9, "precision", "max_rows")'
    new = 'pd.set_option("display.max_columns", 8, "display.width", 9, "display.precision", "max_rows")'
    assert outcome(project, [old]) == ([new], set())


def test_what_is_appended_is_told_by_how_it_is_made(project):
    wrapped = {
        "rows = []\nfor n in range(2): rows.append({'a': n})": "pd.DataFrame(rows)",
        "rows = []\nrow = {'a': 1}\nrows.append(row)": "pd.DataFrame(rows)",
        "rows = []\nrows.append(table)": "*rows",
        "rows = table.describe().loc['mean']": "pd.DataFrame([rows])",
        "each = []\neach.append(pd.Series())\nfor rows in each: pass": "pd.DataFrame([rows])",
        "rows = [table] * 5": "*rows",
        "rows = json.loads(line)": "pd.DataFrame([rows])",
        "rows = pd.DataFrame({'a': [1]})": "rows",
        "rows = pd.DataFrame({'a': [1]}).iloc[0]": "pd.DataFrame([rows])",
    }
    parts = [f"{made}\nboth = table.append(rows)" for made in wrapped]
    expected = [f"{made}\nboth = pd.concat([table, {text}])" for made, text in wrapped.items()]
    assert outcome(project, parts) == (expected, set())


def test_what_is_only_reported(project):
    parts = [
        'table["a"].value_counts()[0]',
        'table["a"][first:last] = 0',
        'table.append({"a": 1})',
        "keyed.ix[0]",
        'writer = pd.ExcelWriter("a")\nwriter.book = book',
        'counts = table["a"].value_counts().reset_index()\ncounts["index"]',
        'table["a"].value_counts().reset_index().rename(columns={"index": "b"})',
        'table.ww["a"] = 1',
        'for part in ("day", "week"): getattr(table["a"].dt, part)',
        'getattr(table, "append")',
        'table["created_date"].astype("int64") // 10**9',
        'either = pd.DataFrame()\nif flag: either.index = ["a"]\neither.ix[0]',
        "with tm.assert_produces_warning(Pandas4Warning): table.any(1)",
        'hourly = functools.partial(pd.date_range, "2020")\nhourly(freq="H")',
        'for make in (pd.date_range,):\n    make("2020", None, 2, "H")',
    ]
    assert outcome(project, parts) == (parts, set(range(len(parts))))


def test_a_string_that_partial_gives_to_a_function_of_the_file(project):
    code = 'def f(step): return pd.date_range(freq=step)\nfunctools.partial(f, step="H")\n'
    assert project.write({"main.py": START + code}).findings()


def test_what_is_right_as_it_is(project):
    parts = [
        "np.abs(table.values).any(1), np.abs(np.zeros(2)).any(1)",
        "numbered.mean()[0], table.mean(axis=1)[0], pd.Series([1])[0]",
        "numbered.astype(float).dtypes[0], pd.DataFrame(data={0: [1]}).iloc[0][0]",
        "pd.Series([1]).diff().to_frame().mean()[0]",
        'table["a"].iloc[0][1], table.apply(lambda column: column[0])',
        "def f(df, key): return df[key].iloc[0][1], df.a.iloc[0][1]",
        'lists = {"a": [1]}\nlists["a"][0] = lists["a"][-1]\nlists["a"].append(1)',
        'table.loc[table["a"] > 1, "a"] = 0\ntable.attrs["a"] = 1\ntable["a"][0][0] = 1',
        'np.zeros(["a1", "a"]), dict(dtype="a5")',
        f'{DAYS}\ndays["2021"] = 1\ndays["2021"], table["2020"]',
        "mine = table.columns\nmine & flags, flags | mine",
        'table.values[:, None], np.zeros(2)[:, None], table["a"].values[:, None], table.loc[:, None]',
        'table["a"].value_counts().reset_index()["count"], table["a"].reset_index()["index"]',
        f'{DATED}\ndf.reset_index(inplace=True)\ndf["a"][0], table["a"][0]',
        f'{DATED}\ndef f(df): return df["a"][0]',
        'def f(df):\n    df = df.to_dict("list")\n    df["a"][0] = 9',
        'def f(arrays): return arrays["a"].dtype == object',
        "def f(s):\n    if is_pandas(s):\n        s.to_csv()\n    else:\n        s[-1]",
        'last = table["a"].values\nlast[-1]',
        'dates = pd.date_range("2020", periods=9)\nboth = dates[:3].append(dates[5:])',
        "def f(df):\n    days = df.index\n    days.dropna()\n    days[-1]",
        f'{DATED}\ndf.index = df.index.year\ndf["a"][2021]',
        f'{DATED}\ndf.sort_values("a", ignore_index=True)["a"][0], pd.concat([df])["a"][0]',
        'def f(df):\n    df = read(index_col="id", parse_dates=["joined"])\n    df["a"][1]',
        'table["a"][  # was y[:, None]\n    0]',
        'def f(df, stats): stats["top"] = df.groupby("g")["a"].apply(g)',
        f'{PEOPLE}df["v" + str(1)].mean()',
        'sheet = pd.ExcelWriter("a").book\nreader.book = sheet',
        'wide = pd.DataFrame(columns=pd.date_range("2020", periods=2))\nwide["2020-01-01"]',
        f'{DAYS}\nturned = days.T\nturned["2020-01-02"]',
        'big = pd.Index(table["a"] > 0)\nbig & big',
        "reduce(lambda a, b: a.append(b), [[]])",
    ]
    assert outcome(project, parts) == (parts, set())


@pytest.mark.parametrize("namesake", ["pandas/__init__.py", "tests/pandas/__init__.py", "tests/pandas.py"])
@pytest.mark.parametrize(("source", "count"), [("def helper(): ...", 1), ("def date_range(freq): ...", 0)])
def test_a_namesake_of_the_library_counts_if_it_has_what_is_taken(project, namesake, source, count):
    project.write({namesake: source, "tests/test_it.py": 'import pandas as pd\npd.date_range(freq="H")\n'})
    assert len(project.findings()) == count

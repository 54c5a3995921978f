"""Entries of the pandas, scikit-learn and NumPy packs that stand close to code which is still right."""

import pytest

PANDAS = """
class Series:
    def fillna(self, value, *, inplace=False): ...
    def ffill(self, *, inplace=False): ...

class DataFrame:
    def __getitem__(self, key) -> Series: ...
"""
SKLEARN = {
    "sklearn/__init__.py": "",
    "sklearn/svm.py": "class SVC:\n    def __init__(self, *, max_iter=-1): ...\n",
    "sklearn/discriminant_analysis.py": "class QuadraticDiscriminantAnalysis:\n    covariance_: list\n",
}


def migrated(project, start, lines):
    project.write({"main.py": start + "".join(f"{line}\n" for line in lines)})
    assert project.run("migrate", "--unsafe-fixes").code == 0
    return project.read("main.py").removeprefix(start).splitlines()


def test_a_write_to_a_column_is_assigned_only_where_the_column_is_taken_on_the_spot(project, environment):
    environment.install({"pandas/__init__.py": PANDAS}, name="pandas", version="3.0")
    changes = {
        'df["a"].fillna(0, inplace=True)': 'df["a"] = df["a"].fillna(0)',
        'df["a"].fillna(method="pad", inplace=True)': 'df["a"] = df["a"].ffill()',
        "column.fillna(0, inplace=True)": "column.fillna(0, inplace=True)",
    }
    start = 'import pandas\ndf = pandas.DataFrame()\ncolumn = df["a"]\n'
    assert migrated(project, start, changes) == [*changes.values()]


def test_a_float_of_iterations_is_converted_and_a_mixture_keeps_its_covariances(project, environment):
    environment.install(SKLEARN, name="scikit-learn", version="1.8")
    kept = ["SVC(max_iter=100)", "def spread(mixture): return mixture.covariances_, mixture.means_"]
    found = migrated(project, "from sklearn.svm import SVC\n", ["SVC(max_iter=1e4)", *kept])
    assert found == ["SVC(max_iter=int(1e4))", *kept]


def test_an_l1_penalty_keeps_the_solver_that_took_it(project, environment):
    model = "class LogisticRegression:\n    def __init__(self, *, l1_ratio=0.0, C=1.0, solver='lbfgs'): ...\n"
    environment.install(SKLEARN | {"sklearn/linear_model.py": model}, name="scikit-learn", version="1.10")
    start = "from sklearn.linear_model import LogisticRegression\n"
    calls = ['LogisticRegression(penalty="l1")', 'LogisticRegression(penalty="l1", solver="saga")']
    with_solver = 'LogisticRegression(l1_ratio=1, solver="saga")'
    project.write({"main.py": start + "".join(f"{call}\n" for call in calls)})
    project.run("migrate")
    assert project.read("main.py").splitlines()[1:] == [calls[0], with_solver]
    assert migrated(project, start, calls) == ['LogisticRegression(l1_ratio=1, solver="liblinear")', with_solver]


def test_a_line_is_given_a_sequence_where_it_got_one_number(project, environment):
    lines = "class Line2D:\n    def set_xdata(self, x): ...\n    def set_data(self, *args): ...\n"
    files = {"matplotlib/__init__.py": "", "matplotlib/lines.py": lines}
    environment.install(files, name="matplotlib", version="3.10")
    start = "import numpy as np\nfrom matplotlib.lines import Line2D\nline, point = Line2D(), Line2D()\n"
    changes = {
        "line.set_xdata(event.xdata)": "line.set_xdata([event.xdata])",
        "point.set_data(x[i], y[i])": "point.set_data(np.atleast_1d(x[i]), np.atleast_1d(y[i]))",
    }
    kept = ["line.set_xdata(rows[i])", "line.set_data(x[i], y[i])", "point.set_data([i], [i])"]
    assert migrated(project, start, [*changes, *kept]) == [*changes.values(), *kept]


def test_an_item_of_a_result_is_followed_through_unpacking(project, environment):
    files = {"scipy/__init__.py": "", "scipy/stats.py": "def mode(a, axis=0, keepdims=False): ...\n"}
    environment.install(files, name="scipy", version="1.16")
    lines = ["most, count = mode(x)", "most[0]", "top, count = mode(x)", "top + 1"]
    found = migrated(project, "from scipy.stats import mode\n", lines)
    assert found == ["most, count = mode(x, keepdims=True)", *lines[1:]]


def test_a_rounded_float_is_no_count(project, environment):
    environment.install({"numpy/__init__.py": "linspace = round = print\n"}, name="numpy", version="2.5")
    lines = ["np.linspace(0, 1, np.round(a / b))", "np.linspace(0, 1, np.round(15, -1))"]
    assert migrated(project, "import numpy as np\n", lines) == ["np.linspace(0, 1, int(np.round(a / b)))", lines[1]]


def test_a_subclass_names_the_arguments_of_its_bases_constructor(project, environment):
    environment.install(SKLEARN, name="scikit-learn", version="1.8")
    start = "from sklearn.svm import SVC\nclass Own(SVC):\n  def __init__(self, size, **options):\n"
    changes = {
        "    super().__init__(1.0)": "    super().__init__(C=1.0)",
        "    SVC.__init__(self, 1.0)": "    SVC.__init__(self, C=1.0)",
        "    SVC.__init__(self, **options)": "    SVC.__init__(self, **options)",
        "    Exception.__init__(self, 1.0)": "    Exception.__init__(self, 1.0)",
        "class Plain(SVC): ...": "class Plain(SVC): ...",
        "class Below(Plain):": "class Below(Plain):",
        "  def __init__(self): super().__init__(2.0)": "  def __init__(self): super().__init__(C=2.0)",
        "class Mixed(Own, SVC):": "class Mixed(Own, SVC):",
        "  def __init__(self): Own.__init__(self, 3.0)": "  def __init__(self): Own.__init__(self, 3.0)",
    }
    assert migrated(project, start, changes) == [*changes.values()]


def test_a_base_that_comes_through_another_file_gets_its_arguments_by_name_too(project, environment):
    environment.install(SKLEARN, name="scikit-learn", version="1.8")
    bases = (
        "from sklearn.svm import SVC as Model\nclass Plain(Model): ...\nclass Own(Model):\n  def __init__(self, n): ..."
    )
    project.write({"bases.py": bases})
    lines = [f"class A({base}):\n  def __init__(self): super().__init__(@1.0)" for base in ("Model", "Plain")]
    kept = "class B(Own):\n  def __init__(self): super().__init__(1.0)"
    old, new = ("\n".join([*lines, kept]).replace("@", name).splitlines() for name in ("", "C="))
    assert migrated(project, "from bases import Model, Own, Plain\n", old) == new


def test_what_takes_a_result_decides_on_its_form(project, environment):
    model = "class LogisticRegression:\n    def __init__(self, *, C=1.0): ...\n"
    files = {"sklearn/linear_model.py": model, "sklearn/multiclass.py": "class OneVsRestClassifier: ..."}
    environment.install(SKLEARN | files, name="scikit-learn", version="1.10")
    sparse = {"scipy/__init__.py": "", "scipy/sparse.py": "class csr_matrix:\n    def todense(self): ..."}
    environment.install(sparse, name="scipy", version="1.16")
    start = "from sklearn.linear_model import LogisticRegression\nfrom sklearn.multiclass import OneVsRestClassifier\n"
    changes = {
        'alone = LogisticRegression(multi_class="ovr")': "alone = OneVsRestClassifier(LogisticRegression())",
        'tuned = LogisticRegression(multi_class="ovr")': 'tuned = LogisticRegression(multi_class="ovr")',
        "GridSearchCV(tuned, grid)": "GridSearchCV(tuned, grid)",
        "def f(counts): alone.fit(counts.todense(), y)": "def f(counts): alone.fit(counts.toarray(), y)",
        "def g(counts): print(counts.todense())": "def g(counts): print(counts.todense())",
    }
    project.write({"main.py": start + "\n".join(changes)}).run("migrate", "--unsafe-fixes")
    assert project.read("main.py") == start + "\n".join(changes.values())
    assert project.findings() == [("main.py", 4, "ERS207")]


def test_an_override_in_the_library_shares_the_change_unless_it_takes_other_arguments(project, environment):
    graphs = """
        class Graph:
            def add_node(self, node, **attr): ...
        class DiGraph(Graph):
            def add_node(self, node, **attr): ...
        class Keyed(Graph):
            def add_node(self, node, key=None, **attr): ...
    """
    environment.install({"networkx/__init__.py": graphs}, name="networkx", version="3.5")
    lines = ['nx.DiGraph().add_node(1, {"a": 1})', 'nx.Keyed().add_node(1, {"a": 1})']
    assert migrated(project, "import networkx as nx\n", lines) == ['nx.DiGraph().add_node(1, **{"a": 1})', lines[1]]


def test_a_new_import_never_hides_a_builtin(project, environment):
    files = {"scipy/__init__.py": "", "scipy/misc.py": "", "PIL/__init__.py": "", "PIL/Image.py": "def open(path): ..."}
    environment.install(files, name="scipy", version="1.16")
    environment.install({"numpy/__init__.py": "def array(values): ..."}, name="numpy", version="2.5")
    project.write({"main.py": "from scipy.misc import imread\nimread(path)\n"}).run("migrate", "--unsafe-fixes")
    assert project.read("main.py").endswith("import PIL.Image\narray(PIL.Image.open(path))\n")


def test_a_subclass_may_bring_a_shorthand_back(project, environment):
    environment.install({"networkx/__init__.py": "class Graph: ...\ndef add_path(G): ..."}, "networkx", version="3.5")
    start = "import networkx as nx\nclass Own(nx.Graph):\n    def add_path(self, stops): self.add_path(stops)\n"
    assert project.write({"main.py": f"{start}Own().add_path([1])\n"}).findings() == []
    assert project.write({"main.py": f"{start}    def more(self): super().add_path([1])\n"}).findings()
    code = f"{start}def f(G: nx.Graph): G.add_path([1])\nf(Own())\n"
    project.write({"main.py": code}).run("migrate", "--unsafe-fixes")
    assert (project.read("main.py"), [line for _, line, _ in project.findings()]) == (code, [4])


def test_an_abstract_type_is_replaced_only_as_numpys_own_dtype(project, environment):
    environment.install({"numpy/__init__.py": "floating = zeros = issubdtype = print\n"}, name="numpy", version="2.5")
    kept = ["np.issubdtype(float, np.floating)", "dict([], dtype=np.floating)"]
    found = migrated(project, "import numpy as np\n", ["np.zeros(2, dtype=np.floating)", *kept])
    assert found == ["np.zeros(2, dtype=float)", *kept]


def test_a_product_is_taken_for_sparse_only_if_both_factors_are(project, environment):
    files = {"scipy/__init__.py": "", "scipy/sparse.py": "class csr_matrix:\n    def toarray(self): ...\n"}
    environment.install(files, name="scipy", version="1.16")
    start = "import numpy, scipy.sparse\nm = scipy.sparse.csr_matrix()\n"
    project.write({"main.py": f"{start}(m @ m).A, (m @ numpy.matrix(1)).A\n"})
    project.run("migrate", "--unsafe-fixes")
    assert project.read("main.py") == f"{start}(m @ m).toarray(), (m @ numpy.matrix(1)).A\n"


@pytest.mark.parametrize(
    ("code", "codes"),
    [
        ("from scipy import sparse\ndef f(w, b): return w.dot(b).A", ["ERS201"]),
        ("from scipy import signal\ndef f(system): return system.A", []),
        ("from scipy import sparse\nclass Model:\n    A = 1\ndef f(model): return model.A", []),
    ],
)
def test_any_operand_may_be_sparse_in_a_file_that_deals_in_such_matrices(project, environment, code, codes):
    files = {"scipy/__init__.py": "", "scipy/sparse.py": "class csr_matrix: ...", "scipy/signal.py": ""}
    environment.install(files, name="scipy", version="1.16")
    assert [found for *_, found in project.write({"main.py": code}).findings("--unsafe-fixes")] == codes


def test_a_label_before_an_axis_shows_a_table_whatever_made_it(project, environment):
    environment.install({"pandas/__init__.py": PANDAS}, name="pandas", version="3.0")
    kept = ["def g(run): return run().drop(0, 1)"]
    found = migrated(project, "import pandas\n", ['def f(run): return run().drop("a", 1)', *kept])
    assert found == ['def f(run): return run().drop("a", axis=1)', *kept]


def test_numpy_is_mended_on_request_whatever_its_bound(project, environment):
    environment.install({"numpy/__init__.py": "trapezoid = print\n"}, name="numpy", version="2.5")
    project.write({"requirements.txt": "numpy>=1.8\n"})
    assert migrated(project, "import numpy as np\n", ["np.trapz([1])"]) == ["np.trapezoid([1])"]


def test_an_estimators_class_is_known_by_its_definition_and_not_by_its_name(project, environment):
    checks = {"sklearn/utils/estimator_checks.py": "def check_estimator(estimator): ...\n"}
    environment.install(SKLEARN | checks, name="scikit-learn", version="1.8")
    start = "from sklearn.utils.estimator_checks import check_estimator\nclass Rules: ...\nmyClassifier = Rules()\n"
    calls = [f"check_estimator({each})" for each in ("Rules", "myClassifier", "boost.Trees")]
    found = migrated(project, f"import boost\n{start}", calls)
    assert found == ["check_estimator(Rules())", "check_estimator(myClassifier)", "check_estimator(boost.Trees())"]


def test_a_word_goes_to_the_class_for_which_it_is_no_everyday_one(project, environment):
    environment.install({"pandas/__init__.py": PANDAS}, name="pandas", version="3.0")
    environment.install({"numpy/__init__.py": "def asarray(x): ..."}, name="numpy", version="2.5")
    start = "import numpy, pandas\ndef f(table):\n    table = numpy.asarray(table) if table else table\n"
    assert migrated(project, start, ["    table.iteritems()"]) == ["    table.items()"]


def test_a_text_as_the_first_argument_speaks_only_for_a_table(project, environment):
    files = {"django/__init__.py": "", "django/core/files/storage.py": "default_storage = eval('')"}
    environment.install(files, name="django", version="6.0")
    code = 'from django.core.files.storage import default_storage\ndefault_storage.save("a", content)'
    assert project.write({"main.py": code}).findings() == []


def test_an_attribute_of_a_view_is_not_the_librarys_for_that(project, environment):
    environment.install({"flask/__init__.py": "class View: ..."}, name="flask", version="3.1")
    methods = "    def __init__(self, model): self.model = model\n    def post(self): self.model.from_json(1)"
    assert project.write({"main.py": f"import flask\nclass Own(flask.View):\n{methods}"}).findings() == []

"""The codemods' packages import in one direction, and no two modules import each other."""

import ast
import graphlib
from pathlib import Path

import erstwhile_codemods

ROOT = Path(erstwhile_codemods.__file__).parent
# Each may import only from those before it.
LAYERS = [
    *("_errors", "_dotted", "_text", "_words", "_source", "_prefilter"),
    *("_project", "_rules", "_findings", "_choice", "_job", "_setup"),
    *("_semantics", "_receivers", "_uses", "_rewrite", "_kinds", "_native"),
    *("_engine", "_write", "_report", "_author", "_cli"),
    *("codemod", "__main__", "__init__"),
]


def imports():
    """The modules that each module imports, in functions and for type checkers too."""
    modules = {path.relative_to(ROOT).with_suffix("").parts: path for path in ROOT.rglob("*.py")}
    graph = {}
    for name, path in modules.items():
        statements = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        graph[name] = set()
        for statement in (each for each in statements if each.level):
            base = (*name[: -statement.level], *filter(None, (statement.module or "").split(".")))
            graph[name] |= {
                (*base, alias.name) if (*base, alias.name) in modules else base for alias in statement.names
            }
    return graph


def test_packages_import_in_one_direction():
    upwards = [
        (".".join(name), ".".join(imported))
        for name, others in imports().items()
        for imported in others
        if imported and LAYERS.index(imported[0]) > LAYERS.index(name[0])
    ]
    assert upwards == []


def test_no_modules_import_each_other():
    assert list(graphlib.TopologicalSorter(imports()).static_order())

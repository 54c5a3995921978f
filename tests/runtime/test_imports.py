"""No modules of the runtime import each other in a circle, not even for their annotations."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import offload

ROOT = Path(offload.__file__).parent
PATHS = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imports_of(path):
    package = ".".join(path.parent.relative_to(ROOT.parent).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{module}.{each.name}") in PATHS else module for each in node.names)


def test_imports_lead_one_way():
    graph = {name: set(imports_of(path)) for name, path in PATHS.items()}
    assert "offload._regions" in graph["offload._device"]
    graphlib.TopologicalSorter(graph).prepare()

"""Tells PyInstaller of the files that no import statement leads to: the manifests of the libraries that it bundles."""

import os
from typing import Any

from .._entry import COMPILED_NAME, FILE_NAME


def hook_folders() -> list[str]:
    return [os.path.dirname(__file__)]


def add_manifests(hook_api: Any) -> None:
    graph = hook_api.analysis.graph
    for name in graph.get_code_using(hook_api.__name__):
        folder, file = os.path.split(graph.find_node(name).filename)
        package = name if file.startswith("__init__.") else name.rpartition(".")[0]
        if os.path.isfile(manifest := os.path.join(folder, FILE_NAME)):
            hook_api.add_datas([(manifest, package.replace(".", os.sep) or os.curdir)])
        if package and os.path.isfile(os.path.join(folder, f"{COMPILED_NAME}.py")):
            hook_api.add_imports(f"{package}.{COMPILED_NAME}")

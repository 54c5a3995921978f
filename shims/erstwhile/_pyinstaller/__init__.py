"""Tells PyInstaller of what no import statement leads to: libraries' manifests, and the modules behind old names."""

import os
from pathlib import Path
from typing import Any

from .._compiling import destinations
from .._entry import COMPILED_NAME, FILE_NAME
from .._manifest import load_leniently


def hook_folders() -> list[str]:
    return [os.path.dirname(__file__)]


def add_manifests(hook_api: Any) -> None:
    graph = hook_api.analysis.graph
    for name in graph.get_code_using(hook_api.__name__):
        folder, file = os.path.split(graph.find_node(name).filename)
        package = name if file.startswith("__init__.") else name.rpartition(".")[0]
        if os.path.isfile(manifest := os.path.join(folder, FILE_NAME)):
            hook_api.add_datas([(manifest, package.replace(".", os.sep) or os.curdir)])
            top = Path(folder, *[os.pardir] * len(package.split("."))).resolve() if package else Path(folder)
            for moved in destinations(load_leniently(manifest)):
                hook_api.add_imports(moved, *_modules_below(top, moved))
        if package and os.path.isfile(os.path.join(folder, f"{COMPILED_NAME}.py")):
            hook_api.add_imports(f"{package}.{COMPILED_NAME}")


def _modules_below(top: Path, package: str) -> list[str]:
    files = top.joinpath(*package.split(".")).rglob("*.py")
    return [".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__") for file in files]

"""Runs inside the release under test, on Python 3.6 or later: reads programs as JSON, and saves their outcomes."""

import ast
import contextlib
import importlib
import inspect
import json
import site
import sys
import warnings
from typing import Any, Dict, List, Tuple  # noqa: UP035

# ruff: noqa: UP006


def find(path: str, module: str = "") -> Any:
    """What a dotted path names. `module`, if given, must be importable; so may any later part be."""
    reached = module or path.partition(".")[0]
    found = importlib.import_module(reached)
    for name in path[len(reached) :].split(".")[1:]:
        reached += "." + name
        found = getattr(found, name) if hasattr(found, name) else importlib.import_module(reached)
    return found


def find_either(path: str, other: str) -> Any:
    try:
        return find(path)
    except ImportError:
        return find(other)


def accepts(function: Any, keyword: str) -> None:
    parameter = inspect.signature(function).parameters[keyword]
    if parameter.kind == parameter.POSITIONAL_ONLY:
        raise TypeError(keyword)


def misnamed(function: Any, names: List[str]) -> List[str]:
    """Raises unless it takes that many arguments by position. Gives the names that it has in other places, or lacks."""
    bound = inspect.signature(function).bind(*names)
    return [name for name in names if bound.arguments.get(name) != name]


def given(**arguments: Any) -> Dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not ...}


def renaming(function: Any, old: str, new: str) -> Any:
    return lambda *args, **kwargs: function(*args, **{new if k == old else k: v for k, v in kwargs.items()})


def replacing(function: Any, old: str, new: str) -> Any:
    return lambda *args: function(*[new if isinstance(arg, str) and arg == old else arg for arg in args])


def offered(module: Any) -> List[str]:
    names = getattr(module, "__all__", None) or dir(module)
    return [name for name in names if name[0] != "_" and not inspect.ismodule(getattr(module, name))]


def differing(old: Any, new: Any) -> List[str]:
    """The names that the old module offers and the new one lacks, or binds to something else."""
    return [name for name in offered(old) if getattr(new, name, differing) is not getattr(old, name)]


def spell(value: Any) -> Any:
    """`repr`, but the same in every release."""
    if isinstance(value, (list, tuple)) and value:
        return [type(value).__name__, *map(spell, value)]
    if type(value).__module__.startswith("numpy") and hasattr(value, "tolist"):
        return [type(value).__name__.rstrip("_"), value.dtype.str, value.shape, value.tolist()]
    return value


def outcome(program: str, namespace: Dict[str, Any]) -> Tuple[bool, str]:
    try:
        tree = ast.parse(program)
        last: Any = tree.body.pop()
        exec(compile(tree, "<sample>", "exec"), namespace)
        return True, repr(spell(eval(compile(ast.Expression(last.value), "<sample>", "eval"), namespace)))
    except Exception as error:
        return False, f"{type(error).__name__}: {error}"[:200]


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    if request["site"]:
        site.addsitedir(request["site"])
    tools = (find, find_either, accepts, misnamed, given, renaming, replacing, differing)
    namespace: Dict[str, Any] = {tool.__name__: tool for tool in tools}
    for module in request["imports"]:
        with contextlib.suppress(ImportError):
            namespace[module.partition(".")[0]] = __import__(module)
    exec(request["setup"], namespace)
    outcomes = [outcome(program, dict(namespace)) for program in request["programs"]]
    with open(sys.argv[1], "w") as file:
        json.dump(outcomes, file)


if __name__ == "__main__":
    main()

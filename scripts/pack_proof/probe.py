"""Runs inside the release under test, on Python 3.6 or later: reads programs as JSON, and saves their outcomes."""

import ast
import contextlib
import importlib
import inspect
import json
import re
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
        if not hasattr(found, name):
            found = sys.modules.get(reached, found)  # a function may hide the module that it is named after
        reached += "." + name
        found = getattr(found, name) if hasattr(found, name) else importlib.import_module(reached)
    return found


def find_either(path: str, other: str) -> Any:
    try:
        return find(path)
    except ImportError:
        return find(other)


def accepts(function: Any, keyword: str) -> None:
    parameter = parameters_of(function).get(keyword)
    is_named = parameter and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    if not (is_named or is_intercepted(function, keyword)):
        raise TypeError(f"it takes no {keyword}=")


def parameters_of(function: Any) -> Dict[str, inspect.Parameter]:
    if inspect.isclass(function) and inspect.isfunction(function.__init__):
        function = function.__init__
    return {name: found for name, found in inspect.signature(function).parameters.items() if name != "self"}


def is_intercepted(function: Any, keyword: str) -> bool:
    """Whether a decorator holds the word, as one does that still takes a keyword which the signature has lost."""
    function = function.__init__ if inspect.isclass(function) else function
    while hasattr(function, "__wrapped__"):
        for cell in getattr(function, "__closure__", None) or ():
            with contextlib.suppress(ValueError):
                if isinstance(cell.cell_contents, str) and cell.cell_contents == keyword:
                    return True
        function = function.__wrapped__
    return False


def place(function: Any, keyword: str) -> Tuple[int, str]:
    parameters = parameters_of(function)
    return list(parameters).index(keyword), repr(parameters[keyword].default)


def by_position(function: Any, names: List[str]) -> None:
    found = [name for name, one in parameters_of(function).items() if one.kind == one.POSITIONAL_OR_KEYWORD]
    if found[: len(names)] != names:
        raise TypeError(f"it takes {found} by position")


def outline(thing: Any) -> Any:
    """What a name that only moved must keep."""
    return (thing.__name__, list(parameters_of(thing))) if callable(thing) else thing


def relation(old: Any, new: Any) -> str:
    """A wrapper that only warns does not make a second function."""
    if not callable(old):
        return "same" if old is new or old == new else "unequal"
    return "same" if old == new or inspect.unwrap(old) == inspect.unwrap(new) else "distinct"


def misnamed(function: Any, names: List[str]) -> List[str]:
    """Raises unless it takes that many arguments by position. Gives the names that it has in other places, or lacks."""
    bound = inspect.signature(function).bind(*names)
    return [name for name in names if bound.arguments.get(name) != name]


def given(**arguments: Any) -> Dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not ...}


def using(name: str) -> Any:
    """A function that calls a method of its first argument, or reads an attribute."""

    def use(self: Any, *args: Any, **kwargs: Any) -> Any:
        found = getattr(self, name)
        return found(*args, **kwargs) if args or kwargs or inspect.isroutine(found) else found

    return use


def taking(keyword: str, current: Any, former: Any) -> Any:
    """A function by its former name, where today's name is missing or never had the keyword."""
    with contextlib.suppress(Exception):
        accepts(current(), keyword)
        return current()
    try:
        return former()
    except (ImportError, AttributeError):
        return current()


def renaming(function: Any, old: str, new: str) -> Any:
    return lambda *args, **kwargs: function(*args, **{new if k == old else k: v for k, v in kwargs.items()})


def translating(function: Any, old: str, new: str, values: Dict[Any, Any]) -> Any:
    return lambda *args, **kwargs: function(*args, **{new: values[kwargs.pop(old)]}, **kwargs)


def dropping(function: Any, keyword: str) -> Any:
    return lambda *args, **kwargs: function(*args, **{k: v for k, v in kwargs.items() if k != keyword})


def replacing(function: Any, old: str, new: Any, part: bool) -> Any:
    def swap(arg: Any) -> Any:
        if isinstance(arg, str) and part:
            return re.sub("[A-Za-z]+", lambda word: new if word.group() == old else word.group(), arg)
        return new if isinstance(arg, str) and arg == old else arg

    return lambda *args, **kwargs: function(*map(swap, args), **{k: swap(v) for k, v in kwargs.items()})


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
    questions = (find, find_either, accepts, place, by_position, misnamed, outline, relation, differing)
    adapters = (given, using, taking, renaming, translating, dropping, replacing)
    namespace: Dict[str, Any] = {tool.__name__: tool for tool in (*questions, *adapters)}
    for module in request["imports"]:
        with contextlib.suppress(ImportError):
            namespace[module.partition(".")[0]] = __import__(module)
    exec(request["setup"], namespace)
    outcomes = [outcome(program, dict(namespace)) for program in request["programs"]]
    with open(sys.argv[1], "w") as file:
        json.dump(outcomes, file)


if __name__ == "__main__":
    main()

"""Runs inside the release under test, on Python 3.6 or later: lists its public names, members and keywords.

The answer is {"modules": {module: {name: number}}, "objects": [...]}, where a number is a place in `objects`.
"""

import ast
import dis
import importlib
import inspect
import json
import pkgutil
import site
import sys
import warnings
from contextlib import suppress
from fnmatch import fnmatchcase
from types import ModuleType
from typing import Any, Dict, Iterator, List, Set  # noqa: UP035

# ruff: noqa: UP006

NEVER_PUBLIC = ("*._*", "*.tests", "*.setup", "*.conftest")


class Listing:
    def __init__(self, roots: List[str], internal: List[str]) -> None:
        self.roots = roots
        self.internal = [*NEVER_PUBLIC, *internal]
        self.modules: Dict[str, Any] = {}  # None for one that cannot be imported here
        self.objects: List[Dict[str, Any]] = []
        self._numbers: Dict[int, int] = {}
        self._alive: List[Any] = []  # so that no id is given out twice

    def add_module(self, path: str) -> None:
        if path in self.modules or any(fnmatchcase(path, pattern) for pattern in self.internal):
            return
        try:
            module = importlib.import_module(path)
        except (Exception, SystemExit):
            self.modules[path] = None
            return
        self.modules[path] = names = {}
        for name in self._offered(module):
            with suppress(Exception):
                names[name] = self._number(getattr(module, name))
        for child in pkgutil.iter_modules(vars(module).get("__path__") or []):
            self.add_module(path + "." + child.name)

    def _offered(self, module: ModuleType) -> Iterator[str]:
        """What `__all__` names, and what the module defines. What it only imports counts in a package alone."""
        declared = getattr(module, "__all__", None)
        borrowed = set() if declared or hasattr(module, "__path__") else imported_names(module)
        for name in sorted({*dir(module), *(name for name in declared or () if isinstance(name, str))}):
            with suppress(Exception):
                value = getattr(module, name)
                if name.startswith("_") or inspect.ismodule(value) or name in borrowed:
                    continue
                home = getattr(value, "__module__", None) if callable(value) else None
                if declared and name in declared:
                    yield name
                elif home:
                    made_here = home == module.__name__ or home.startswith(module.__name__ + "._")
                    if made_here or (not declared and hasattr(module, "__path__") and self._is_own(home)):
                        yield name
                elif not declared and (name.isupper() or self._is_own(type(value).__module__)):
                    yield name

    def _is_own(self, module: Any) -> bool:
        return str(module).partition(".")[0] in self.roots

    def _number(self, value: Any) -> int:
        value = getattr(value, "__func__", value) if isinstance(value, (classmethod, staticmethod)) else value
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.objects)
            self._alive.append(value)
            record: Dict[str, Any] = {}
            self.objects.append(record)
            if inspect.isclass(value) or inspect.isroutine(value):
                self._describe(value, record)
        return self._numbers[id(value)]

    def _describe(self, value: Any, record: Dict[str, Any]) -> None:
        with suppress(Exception):
            record["home"] = f"{value.__module__}.{value.__qualname__}"
        with suppress(Exception):
            called = value.__init__ if inspect.isclass(value) and inspect.isfunction(value.__init__) else value
            parameters = inspect.signature(called).parameters.values()
            record["parameters"] = [[p.name, p.kind.name] for p in parameters if p.name not in ("self", "cls")]
        if inspect.isclass(value) and self._is_own(value.__module__):
            record["bases"] = [self._number(base) for base in value.__mro__[1:] if self._is_own(base.__module__)]
            record["foreign"] = sorted(
                {name for base in value.__mro__ if not self._is_own(base.__module__) for name in vars(base)}
            )
            members = list(vars(value).items())
            record["members"] = {name: self._number(member) for name, member in members if not name.startswith("_")}
            record["stored"] = sorted(stored_attributes(value))


def imported_names(module: ModuleType) -> Set[str]:
    """Those taken from a public module: to offer a private module's names is what a public one is often for."""
    try:
        body = ast.parse(inspect.getsource(module)).body
    except (OSError, TypeError):
        return set()
    imports = [node for node in body if isinstance(node, ast.ImportFrom) and "._" not in "." + (node.module or "")]
    return {alias.asname or alias.name for node in imports for alias in node.names}


def stored_attributes(owner: type) -> Set[str]:
    """The names that the methods of this very class assign to `self`."""
    found = set()
    for member in list(vars(owner).values()):
        with suppress(Exception):
            steps = list(dis.get_instructions(inspect.unwrap(member).__code__))
            for load, store in zip(steps, steps[1:]):  # noqa: B905, RUF007
                loaded = load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval
                if store.opname == "STORE_ATTR" and loaded == "self":
                    found.add(store.argval)
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    if request["site"]:
        site.addsitedir(request["site"])
    exec(request["setup"], {})
    listing = Listing(request["roots"], request["internal"])
    for root in request["roots"]:
        listing.add_module(root)
    with open(sys.argv[1], "w") as file:
        json.dump({"modules": listing.modules, "objects": listing.objects}, file)


if __name__ == "__main__":
    main()

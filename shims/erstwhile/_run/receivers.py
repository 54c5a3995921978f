"""Records the class of each receiver in the project's code, so that a place is settled without a shim.

The project's modules are compiled with `x.name` as `__saw__(x, place).name`, and nothing compiled that way is cached.
An old release of a library often needs an old Python, so this module and those that it imports run on 3.8.
"""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .._evidence import Receiver, digest, encode
from .._recorder import Recorder

_SAW = "__saw__"
# Numba compiles bytecode, and would refuse a call of ours. The shims move code from one function to another.
_SPARED = (b"numba", b"# Copied by `erstwhile vendor`")
_SHIMS = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "")
# Annotations may be kept as text, and a pattern may hold only dotted names.
_FIELDS_LEFT = ("annotation", "returns", "pattern")
_WATCHING = "_erstwhile_watching"  # marks what has been patched, by any copy of this module

_recorder: Recorder | None = None
_seen: set[tuple[str, str, str]] = set()


def watch(settings: str, patch: Callable[[Any, str, Any], None] = setattr) -> None:
    """Record in the modules that are yet to be imported. `settings` are from `begin_recording`."""
    plain = SourceFileLoader.get_code
    if hasattr(plain, _WATCHING):
        return

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        _watch_pytest(patch)  # Once that has loaded its rewriter, it goes on to import much else.
        if type(loader) is SourceFileLoader and _name_of(path := loader.get_filename(name)):
            return _compiled(loader.get_data(path), path) or plain(loader, name)
        return plain(loader, name)

    setattr(get_code, _WATCHING, True)
    patch(sys.modules[__name__], "_recorder", Recorder(settings))
    patch(SourceFileLoader, "get_code", get_code)
    _watch_pytest(patch)


def script() -> CodeType:
    """For `python -c "exec(script())" SCRIPT`, which then runs as `python SCRIPT` does. No hook sees that file."""
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    loader = SourceFileLoader("__main__", path)
    vars(sys.modules["__main__"]).update(__file__=path, __cached__=None, __loader__=loader)
    source = loader.get_data(path)
    return _compiled(source, path) or compile(source, path, "exec", dont_inherit=True)


def saw(value: object, place: str) -> object:
    try:
        kind = value if issubclass(type(value), type) else type(value)  # `isinstance` would wake a lazy proxy
        key = (place, kind.__module__, kind.__qualname__)  # type: ignore[attr-defined]
        if key not in _seen:
            _seen.add(key)
            _note(value, kind, place)
    except Exception:  # As at shutdown, or in a deep recursion: the program must go on as it would.
        pass
    return value


def _note(value: object, kind: Any, place: str) -> None:
    line, column, member, source_digest, name = place.split(" ", 4)
    if _recorder and value is not None:
        classes = tuple(f"{each.__module__}.{each.__qualname__}" for each in kind.__mro__[:-1])
        is_own = any(member in vars(each) for each in kind.__mro__) or member in _variables_of(value)
        _recorder.append(encode(name, source_digest, Receiver(member, int(line), int(column), classes, is_own)))


def _variables_of(value: object) -> Any:
    try:
        return object.__getattribute__(value, "__dict__")
    except AttributeError:
        return ()


def _name_of(path: str) -> str:
    """A file's name in the recording; empty if it is not watched."""
    return _recorder.name_of(path) if _recorder and not os.path.realpath(path).startswith(_SHIMS) else ""


def _compiled(source: bytes, path: str) -> CodeType | None:
    """None for a broken file, which Python itself is to report."""
    try:
        _add_calls(tree := ast.parse(source, path), source, path)
        return compile(tree, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _watch_pytest(patch: Callable[[Any, str, Any], None]) -> None:
    """pytest compiles test modules itself, and has its own cache for them."""
    rewriter: Any = sys.modules.get("_pytest.assertion.rewrite")
    if not hasattr(rewriter, "rewrite_asserts") or hasattr(plain := rewriter.rewrite_asserts, _WATCHING):
        return

    def rewrite_asserts(tree: ast.Module, source: bytes, path: str, *others: object) -> None:
        _add_calls(tree, source, path)
        plain(tree, source, path, *others)

    setattr(rewrite_asserts, _WATCHING, True)
    patch(rewriter, "rewrite_asserts", rewrite_asserts)
    patch(rewriter, "_read_pyc", lambda *_: None)
    patch(rewriter, "_write_pyc", lambda *_: False)


def _add_calls(tree: ast.Module, source: bytes, path: str) -> None:
    if not (name := _name_of(path)) or any(sign in source for sign in _SPARED):
        return
    nodes, file = list(_evaluated(tree)), f"{digest(source)} {name}"
    # What these stand for can be read from the source.
    known = {"self", "cls"}
    known |= {each.asname or each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    attributes = [
        node
        for node in nodes
        if isinstance(node, ast.Attribute) and not node.attr.startswith("__")
        if not isinstance(node.value, ast.Constant) and getattr(node.value, "id", "") not in known
    ]
    for node in attributes:
        value = node.value
        place = ast.Constant(f"{value.end_lineno} {value.end_col_offset} {node.attr} {file}")
        node.value = call = ast.Call(ast.Name(_SAW, ast.Load()), [value, place], [])
        for made in (call, call.func, place):
            ast.copy_location(made, value)
    if attributes:
        first = int(ast.get_docstring(tree, clean=False) is not None)
        while getattr(tree.body[first], "module", "") == "__future__":
            first += 1
        clause = ast.copy_location(ast.alias(saw.__name__, _SAW), tree.body[first])
        tree.body.insert(first, ast.copy_location(ast.ImportFrom(__name__, [clause], 0), tree.body[first]))


def _evaluated(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        for field, value in ast.iter_fields(node):
            if field not in _FIELDS_LEFT:
                children = value if isinstance(value, list) else [value]
                pending += (each for each in children if isinstance(each, ast.AST))

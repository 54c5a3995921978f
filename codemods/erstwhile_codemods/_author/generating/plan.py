"""Works out every generated file of a package. Nothing is written."""

from __future__ import annotations

import ast
import contextlib
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from erstwhile._chains import Chains
from erstwhile._compiling import compiled_text
from erstwhile._entry import COMPILED_NAME, Entry
from erstwhile._manifest import parse

from ..._errors import UsageError
from ..._text import shown_path
from ..api import Api
from ..library import Package
from .blocks import has_blocks, without_blocks
from .functions import Functions
from .members import Members
from .names import Names
from .sources import Sources, UndeclarableError

Files = Mapping[Path, bytes]


@dataclass(frozen=True, slots=True)
class Generated:
    files: Mapping[Path, bytes | None]  # those that must change; None for one that must go
    undeclared: Sequence[tuple[Entry, str]] = ()  # with the reason


def has_declarations(package: Package, files: Files) -> bool:
    return any(has_blocks(data) for path, data in _modules(package, files) if path.stem != COMPILED_NAME)


def is_typed(package: Package) -> bool:
    return (package.path / "py.typed").is_file()


def compiled_path(package: Package) -> Path:
    return package.manifest.with_name(f"{COMPILED_NAME}.py")


def compile_manifest(package: Package, files: Files) -> dict[Path, bytes]:
    """Empty if it is current. A single module has no package to keep it in."""
    if not package.path.is_dir() or package.manifest not in files:
        return {}
    path, text = compiled_path(package), compiled_text(files[package.manifest], shown_path(package.manifest)).encode()
    if path in files and not has_blocks(files[path]):
        raise UsageError(f"{shown_path(path)} was not written by this command; move it away first")
    return {} if files.get(path, b"").replace(b"\r\n", b"\n") == text else {path: text}


def declare(package: Package, files: Files) -> Generated:
    """`files` are the package's, as they are or as they will be."""
    present = {path: data for path, data in _modules(package, files) if path.stem != COMPILED_NAME}
    plain = {path: without_blocks(data) for path, data in present.items()}
    plain = {path: data for path, data in plain.items() if data or not present[path] or path.suffix == ".py"}
    entries = parse(files[package.manifest], shown_path(package.manifest)).entries
    with sources_of(package, plain, entries) as sources:
        undeclared = list(_declare_entries(sources))
    wanted = plain | {path: draft.result() for path, draft in sources.drafts.items()}
    for path in sources.drafts:
        if not _compiles(wanted[path]) and _compiles(plain.get(path, b"")):
            raise UsageError(f"{shown_path(path)}: its declarations would not compile; please report this")
    changed = {path: data for path, data in wanted.items() if not _is_same(present.get(path), data)}
    return Generated({**changed, **dict.fromkeys(present.keys() - wanted.keys())}, undeclared)


def _modules(package: Package, files: Files) -> Iterator[tuple[Path, bytes]]:
    for path, data in files.items():
        if path.suffix in (".py", ".pyi") and not path.is_relative_to(package.vendored):
            yield path, data


@contextlib.contextmanager
def sources_of(package: Package, plain: Files, entries: Sequence[Entry]) -> Iterator[Sources]:
    """The model reads from disk, so it gets a copy, without the sources that have stubs. Raises `UsageError`."""
    with tempfile.TemporaryDirectory(prefix="erstwhile-") as folder:
        scratch, read = Path(folder).resolve(), {}
        for path, data in _modules(package, plain):
            relative = path.relative_to(package.source_root)
            parts = relative.with_suffix("").parts
            if all(map(str.isidentifier, parts)) and (path.suffix == ".pyi" or path.with_suffix(".pyi") not in plain):
                read[".".join(parts).removesuffix(".__init__")] = (path, data)
                (scratch / relative).parent.mkdir(parents=True, exist_ok=True)
                (scratch / relative).write_bytes(data)
        top = package.path if package.path.is_dir() else read[package.name][0]
        api = Api([replace(package, path=scratch / top.relative_to(package.source_root))])
        yield Sources(api, package, dict(sorted(read.items())), entries)
    if faults := {package.source_root / path.relative_to(scratch): cause for path, cause in api.unreadable.items()}:
        raise UsageError("\n".join(f"{shown_path(path)}: {cause}" for path, cause in faults.items()))


def _declare_entries(sources: Sources) -> Iterator[tuple[Entry, str]]:
    functions = Functions(sources)
    members = Members(sources, functions)
    names = Names(sources, functions, members)
    # An old function takes the old keywords, and an old module has the old names.
    steps = {"parameter": functions.add, "value": functions.add, "member": members.declare}
    steps |= {"name": names.declare_name, "call": names.declare_call, "module": names.declare_module}
    chains = Chains(sources.entries)
    for kind, step in steps.items():
        for entry in (each for each in sources.entries if each.kind == kind and each.has_shim):
            try:
                step(chains.newest(entry))
            except UndeclarableError as error:
                yield entry, str(error)
    yield from functions.declare()


def _compiles(data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def _is_same(present: bytes | None, wanted: bytes) -> bool:
    """A formatter may have been over the blocks since."""
    if present is None or present == wanted or has_blocks(present) != has_blocks(wanted):
        return present == wanted
    try:
        return ast.dump(ast.parse(present)) == ast.dump(ast.parse(wanted))
    except SyntaxError:  # It is newer than this Python.
        return False

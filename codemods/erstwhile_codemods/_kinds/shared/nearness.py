"""Whether a file has to do with a library: it names it, imports what does, or follows its conventions."""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Sequence
from functools import partial
from itertools import permutations
from pathlib import Path

from erstwhile._packs import family_of

from ... import _dotted as dotted
from ..._errors import FileError
from ..._semantics.bindings import STAR
from ..._semantics.file_names import names_in
from ..._semantics.imports import Imported
from ..._semantics.meanings import External, OwnModule
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from .conventions import CONVENTIONS, Convention
from .scan import Scan

_MOST_HOPS = 3  # of re-exports


def is_near(scan: Scan, library: str) -> bool:
    """Whether a file may deal in a library's objects: it names the library, or follows its conventions."""

    def follows_conventions() -> bool:
        may_follow = library in CONVENTIONS and CONVENTIONS[library].may_be_in(scan.words)
        return may_follow and bool(convention_in(scan.model, scan.source.path, library))

    return scan.once((is_near, library), lambda: names_library(scan, library) or follows_conventions())


def names_library(scan: Scan, library: str) -> bool:
    return scan.holds(*family_of(library)) or is_said_near(scan.model, scan.source.path, family_of(library))


def convention_in(model: Model, path: Path, library: str) -> Convention | None:
    """A library's conventions count in a file unless another library that shares them is as near."""

    def search() -> Convention | None:
        convention = CONVENTIONS[library]
        others = convention.lookalikes.split()
        if is_said_near(model, path, family_of(library)):
            return None if is_said_near(model, path, others) else convention
        return None if any(map(model.index.files_with, others)) else convention

    return model.once((convention_in, path, library), search) if library in CONVENTIONS else None


def is_conventional(model: Model, member: Node, owner: str) -> bool:
    """Whether an attribute is the owner's by convention: its receiver is called `df`, or it is itself typical."""
    return _conventional_class(model, member, dotted.top(owner)) == owner


def is_unconventional(model: Model, member: Node, owner: str) -> bool:
    """Whether convention speaks against a rare class of the library: `df.labels` is a column, and not an index's."""
    if not _conventional_class(model, member, library := dotted.top(owner)):
        return False
    return not any(_are_related(model, each, owner) for each in CONVENTIONS[library].classes)


def is_named_as_another(model: Model, member: Node, owner: str) -> bool:
    """A `fig` is no axes, though a `df` may be one column."""
    if not (named := _conventional_class(model, member, library := dotted.top(owner))):
        return False
    meant = CONVENTIONS[library].classes if CONVENTIONS[library].columns else [named]
    return not any(_are_related(model, each, owner) for each in meant)


def _are_related(model: Model, first: str, second: str) -> bool:
    pairs = permutations((External(first), External(second)))
    return any(one == other or model.classes.descends(one, model.libraries.identity(other)) for one, other in pairs)


def is_ambivalent(member: Node, library: str) -> bool:
    """As `graph.node[0]` is, which ONNX has too, though a project need not name that library."""
    convention, code = CONVENTIONS.get(library), member.program.code
    if not convention or getattr(member.syntax, "attr", "") not in convention.shared.split():
        return False
    return not re.compile(convention.own_use.encode()).match(code, member.span[0])


def is_own_use(scan: Scan, member: Node, library: str) -> bool:
    """As `digraph.node[n]["weight"]` is, in a file that names the library."""
    is_shared = library in CONVENTIONS and getattr(member.syntax, "attr", "") in CONVENTIONS[library].shared.split()
    return is_shared and scan.holds(library) and not is_ambivalent(member, library)


def _conventional_class(model: Model, member: Node, library: str) -> str:
    convention = convention_in(model, member.program.path, library)
    if not convention or not isinstance(member.syntax, ast.Attribute):
        return ""
    fallback = convention.classes[0] if convention.is_usual(member) else ""
    return class_by_name(model, member.down(member.syntax.value), library, fallback)


def class_by_name(model: Model, value: Node, library: str, fallback: str = "") -> str:
    """By the name of a value, or of all that sets its variable."""
    convention = convention_in(model, value.program.path, library)
    values = [each.syntax for each in assigned_values(model, value)]
    if not convention or any(map(convention.gives_other, (value.syntax, *values))):
        return ""

    def class_of(syntax: ast.AST) -> str:
        if isinstance(syntax, ast.Attribute) and (column := convention.columns.get(convention.class_of(syntax.value))):
            if model.library_words.lacks_member(library, syntax.attr):
                return column
        return convention.class_of(syntax)

    assigned = set(map(class_of, values))
    return class_of(value.syntax) or (assigned.pop() if len(assigned) == 1 else "") or fallback


def is_said_near(model: Model, path: Path, words: Sequence[str]) -> bool:
    """In a file, or in a module of the project that it imports from."""
    files = model.once((is_said_near, path), lambda: {path, *_own_imports(model, path)})
    return any(says(model, file, words) for file in files)


def says(model: Model, file: Path, words: Sequence[str]) -> bool:
    return model.once((says, file, *words), lambda: any(model.index.holds(file, word) for word in words))


def is_apart(model: Model, *paths: Path) -> bool:
    """Whether one of the files is a script or notebook that imports nothing of the project, and that nothing names."""

    def is_script(path: Path) -> bool:
        if path.stem.startswith(("conftest", "test")):
            return False  # pytest hands fixtures from one to the other
        is_named = any(other != path for other in model.index.files_with(path.stem))
        return not (is_named or path.with_name("__init__.py").exists() or _own_imports(model, path))

    return any(model.once((is_apart, path), partial(is_script, path)) for path in paths)


def _own_imports(model: Model, path: Path, only: str = "", hops: int = _MOST_HOPS) -> set[Path]:
    """The project's files that one imports from, and those from which they pass the same names on."""
    found, folder, root = set[Path](), os.path.dirname(path), model.layout.import_root(path)
    for clause in names_in(model.sources.read(path).searchable).clauses:
        if only in ("", clause.local) or clause.name == STAR:
            key = (_own_imports, folder if clause.module.startswith(".") else root, clause, hops)
            found |= model.once(key, partial(_files_behind, model, path, clause, hops))
    return found


def _files_behind(model: Model, importer: Path, clause: Imported, hops: int) -> set[Path]:
    if not isinstance(module := model.resolver.module_in(clause, importer), OwnModule):
        return set()
    layout = model.layout
    file = (clause.name and layout.source_file(module.location / clause.name)) or layout.source_file(module.location)
    if not file:
        return set()
    with contextlib.suppress(FileError):
        return {file, *(_own_imports(model, file, clause.name, hops - 1) if hops and clause.name else ())}
    return set()

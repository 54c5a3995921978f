"""A module of the project that has a library's name, as `tests/pandas/` has.

Which of the two an import gets depends on how the program is started. What the file takes from it tells.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from .bindings import STAR
from .file_names import names_in
from .program import Program


def may_be_whole(namesake: Program) -> bool:
    """A copy of the library, or a module whose source does not show all its names."""
    return not namesake.top.table.keys().isdisjoint((STAR, "__getattr__", "__version__"))


def means_library(text: bytes, name: str, is_own: Callable[[str], bool], is_librarys: Callable[[str], bool]) -> bool:
    """Whether a file takes nothing that the namesake has, or something that only the library has."""
    taken = _taken_from(text, name)
    lacking = {word for word in taken if not is_own(word)}
    return bool(lacking) and (lacking == taken or any(map(is_librarys, lacking)))


def _taken_from(text: bytes, name: str) -> set[str]:
    taken = set()
    for clause in names_in(text).clauses:
        top, *inner = clause.module.split(".")
        if top == name and (inner or clause.name):
            taken.add([*inner, clause.name][0])
        elif top == name:
            found = re.findall(rb"(?<![\w.])%b\.([A-Za-z]\w*)" % re.escape(clause.local.encode()), text)
            taken.update(each.decode() for each in found)
    return taken - {STAR}

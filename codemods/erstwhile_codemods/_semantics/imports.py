"""What import statements and `__all__` say."""

from __future__ import annotations

import ast
from typing import NamedTuple

from .program import Node, Program

# Python 3 has none of these, so a fallback that imports one never runs.
PYTHON_2_MODULES = frozenset(
    "BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SimpleXMLRPCServer SocketServer StringIO "  # noqa: SIM905
    "Tkinter UserDict UserList UserString __builtin__ _winreg anydbm cPickle cStringIO commands cookielib copy_reg "
    "dummy_thread htmlentitydefs httplib robotparser thread urllib2 urlparse xmlrpclib".split()
)


class Imported(NamedTuple):
    """One clause. `import module as alias` has no `name`, and a relative module keeps its leading dots."""

    module: str
    name: str = ""
    alias: str = ""

    @property
    def local(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def clause(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")


class Exports(NamedTuple):
    """The literal names in `__all__`. It is complete if there is one, and it holds nothing else."""

    names: frozenset[str] = frozenset()
    is_complete: bool = False

    def admits(self, name: str) -> bool:
        """Whether a star import takes this name, if the module has it."""
        return name in self.names or not (self.is_complete or name.startswith("_"))


def clauses_of(statement: ast.AST) -> list[Imported]:
    match statement:
        case ast.Import(names):
            return [Imported(alias.name, "", alias.asname or "") for alias in names]
        case ast.ImportFrom(module, names, level):
            return [Imported("." * level + (module or ""), alias.name, alias.asname or "") for alias in names]
    return []


def exports_of(program: Program) -> Exports:
    if Exports not in program.facts:
        program.facts[Exports] = _exports(program) if "__all__" in program.bindings(program.root) else Exports()
    found: Exports = program.facts[Exports]
    return found


def is_in_dunder_all(string: Node) -> bool:
    return isinstance(string.syntax, ast.Constant) and _added_to_all(string.statement.syntax) is not None


def _exports(program: Program) -> Exports:
    names: set[str] = set()
    is_complete = True
    for site in program.sites("__all__"):
        if (added := _added_to_all(site.statement.syntax)) is None:
            is_complete &= not isinstance(site.syntax, ast.Name | ast.alias)
        for part in ast.walk(added) if added else ():
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                names.add(part.value)
            else:
                is_complete &= isinstance(part, ast.List | ast.Tuple | ast.BinOp | ast.Add | ast.Load)
    return Exports(frozenset(names), is_complete)


def _added_to_all(statement: ast.AST) -> ast.expr | None:
    match statement:
        case ast.Assign([ast.Name("__all__")], value) | ast.AugAssign(ast.Name("__all__"), ast.Add(), value):
            return value
        case ast.AnnAssign(ast.Name("__all__"), value=annotated):
            return annotated
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "append" | "extend"), [value])):
            return value
    return None

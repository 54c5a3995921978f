"""The ways in which a module gets names that no statement of its own binds."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .. import _dotted as dotted
from .._prefilter.positions import may_be_code, may_be_defined
from .._words import occurrences
from .annotations import last_name
from .bindings import FUNCTIONS, parameters, statements
from .meanings import Definition, External, paths
from .model import Model
from .name_hooks import is_only_read, keeps_served_name, serves_unspelt_names
from .program import Node, Program, Site
from .scopes import enclosing_scopes

# These only read the name of the module that they are given.
_TAKE_A_NAME = re.compile(
    r"(?i).*(?:logg(?:er|ing)|version|distribution|tester)|debug|files|format|get_data|info|print"
    r"|resource_\w+|warn(?:ing)?|\w*Error"
)
_REACHES_CALLER = re.compile(rb"\b(?:f_globals|f_locals|__globals__|sys\.modules|getmodule)\b")
_SETS_BY_STRING = re.compile(rb"setattr\(|__dict__|vars\(|\bmodules\b|f_globals|create *= *True")
_ADDITION = re.compile(rb"\[.*\] *=(?!=)| *[+|]=|\.(?:add|append|extend|insert|setdefault|update)\(")
_ON_SELF = (b"self.", b"cls.")
_STORE = re.compile(rb"[ \t]*(?::[^=\n]+)?=(?!=)|,[\w., ]*[\w ]=(?!=) ")


def makes_names(model: Model, program: Program, word: str) -> bool:
    """Whether a module may come to have `word` as it runs."""
    if makes_names not in program.facts:
        program.facts[makes_names] = _reaches_its_globals(program) or any(
            _reaches_caller(model, callee) for callee in _called_on_import(program)
        )
    # A name in `__all__`, or in a table of aliases, is meant to be there.
    return program.facts[makes_names] or _is_quoted(program.code, word)


def makes_modules(program: Program) -> bool:
    """Whether modules below this one may be found elsewhere than in its folder."""
    if any(_code_sites(program, word) for word in ("meta_path", "path_hooks")):
        return True
    mentions = (site for site in _code_sites(program, "__path__") if isinstance(site.syntax, ast.Name))
    changes = (ast.Assign, ast.AugAssign, ast.Attribute, ast.Subscript)
    is_changed = any(isinstance(each.parent, changes) and not is_only_read(each) for each in mentions)
    return is_changed or _hands_itself_on(program) or any(map(_is_written, _code_sites(program, "modules")))


def sets_name(text: bytes, module: str, word: str) -> bool:
    """Whether some other code may give a module a name. It goes by the text, as it is asked of a whole library."""
    for start in occurrences(text, word.encode()):
        before, end = text[max(start - 5, 0) : start], start + len(word.encode())
        if before.endswith(b".") and not before.endswith(_ON_SELF) and _STORE.match(text, end):
            return True
    stem = re.escape(dotted.last(module).encode())
    if _is_quoted(text, word) and _SETS_BY_STRING.search(text) and re.search(rb"\b%b\b" % stem, text):
        return True
    if dotted.last(module).encode() not in text:
        return False
    if b"setattr(" in text or b"__dict__" in text or b"vars(" in text:
        # Many a variable is called `base` or `response`, as modules are.
        is_imported = re.search(
            rb"\bimport\b[ \t]*(?:\([^)]*|[^\n]*)\b%b\b|\b%b *=.*(?:import|modules)" % (stem, stem), text
        )
        names = b"|".join([stem if is_imported else rb"\w+\.%b" % stem, *re.findall(rb"%b as (\w+)" % stem, text)])
        # A literal name has been looked for above.
        written = rb"""setattr\(\s*[\w.]*\b(?:%b),\s*+(?!["'])|(?:vars\([\w.]*\b(?:%b)\)|\b(?:%b)\.__dict__)"""
        written += rb"(?:\[|\.(?!get\b|items|keys|values))"
        if re.search(written % (names, names, names), text):
            return True
    return sets_module(text, module)


def adds_to(text: bytes, table: str) -> bool:
    return any(_ADDITION.match(text, at + len(table.encode())) for at in occurrences(text, table.encode()))


def sets_module(text: bytes, module: str) -> bool:
    """Whether some code may replace a module or a package above it, or register one below it."""
    packages = b"|".join(re.escape(each.encode()) for each in dotted.prefixes(module))
    replaced = rb"""modules(?:\[|\.setdefault\()f?["'](?:%b)(?:["']\] *=[^=]|["'],|\.["'{%%])""" % packages
    fetched = rb"""modules\[["']%b["']\]""" % re.escape(module.encode())
    return b"modules" in text and bool(re.search(b"%b|%b" % (replaced, fetched), text))


def hooks_imports(text: bytes, package: str) -> bool:
    return b"meta_path" in text and _is_quoted(text, package)


def _is_quoted(text: bytes, word: str) -> bool:
    """As a whole string, or as the end of a dotted one."""
    spelt = word.encode()
    return any(
        text[at - 1 : at] in (b'"', b"'", b".") and text[at + len(spelt) : at + len(spelt) + 1] in (b'"', b"'")
        for at in occurrences(text, spelt)
    )


def _reaches_its_globals(program: Program) -> bool:
    if serves_unspelt_names(program) or program.is_partly_broken:
        return True
    if _code_sites(program, "global_enum"):
        return True
    if not all(is_only_read(each) or keeps_served_name(each) for each in _namespaces(program)):
        return True
    # `exec` is harmless in a namespace of its own.
    if any(len(getattr(site.parent, "args", ())) < 2 for site in program.names("exec")):
        return True
    modules = _code_sites(program, "modules")
    return _hands_itself_on(program) or any(_may_fetch_itself(site) or _is_written(site) for site in modules)


def _namespaces(program: Program) -> Iterator[Node]:
    """The expressions that may give the module's own. `globals` is also a common name for a template's variables."""
    yield from (*_code_sites(program, "f_globals"), *_code_sites(program, "__globals__"))
    yield from (site.up() for site in program.names("globals") if site.is_called)
    for site in (*program.names("vars"), *program.names("locals")):
        if len(enclosing_scopes(site.trail)) == 1:
            yield site.up() if site.is_called else site


def _may_fetch_itself(modules: Site) -> bool:
    """For `sys.modules`. A function that looks up the name that it is given serves other modules."""
    match modules.parent, modules.up().parent:
        case (ast.Subscript(_, key), _) | (ast.Attribute(_, "get"), ast.Call(_, [key, *_])):
            function = modules.enclosing(*FUNCTIONS)
            given = parameters(vars(function.syntax)["args"]) if function else ()
            return dotted.of_node(key) not in {each.arg for each in given}
    return False


def _hands_itself_on(program: Program) -> bool:
    """As in `install(__name__)`, which can then do anything to the module."""
    for site in (*program.names("__name__"), *program.names("__package__"), *program.names("__spec__")):
        call = site.up().parent if isinstance(site.parent, ast.keyword) else site.parent
        if isinstance(call, ast.Call) and not _TAKE_A_NAME.fullmatch(last_name(call)):
            function = site.enclosing(*FUNCTIONS)
            if last_name(call) != "import_module" or getattr(function and function.syntax, "name", "") != "__getattr__":
                return True
    return False


def _is_written(modules: Site) -> bool:
    """For `sys.modules`. Once it has another name, anything may be done to it."""
    match modules.parent:
        case _ if isinstance(modules.syntax, ast.Attribute) and "sys" not in dotted.of_node(modules.syntax.value):
            return False
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(attr="update" | "setdefault"):
            return True
    return isinstance(modules.syntax, ast.Attribute) and isinstance(modules.parent, ast.Assign)


def _called_on_import(program: Program) -> list[Node]:
    """The functions that a module calls for their effect, and its decorators: one of each spelling."""
    found = {}
    for trail in statements(program.root):
        statement = Node(program, trail)
        is_call = isinstance(statement.syntax, ast.Expr) and isinstance(statement.syntax.value, ast.Call)
        used = [getattr(trail[-1], "value", None)] if is_call else getattr(trail[-1], "decorator_list", ())
        for each in statement.children(used):
            callee = each.down(each.syntax.func) if isinstance(each.syntax, ast.Call) else each
            found[callee.text] = callee
    return list(found.values())


def _reaches_caller(model: Model, callee: Node) -> bool:
    for origin in _definitions_of(model, callee):
        source = model.sources.imported(origin.path.with_suffix(".py"))  # a stub has no body
        for site in source.main.sites(origin.name, wanted=may_be_defined) if source else ():
            if isinstance(site.syntax, FUNCTIONS) and _REACHES_CALLER.search(site.program.code, *site.span):
                return True
    return False


def _definitions_of(model: Model, callee: Node) -> Iterator[Definition]:
    """In other modules of libraries. A class may inherit the method."""
    for path in paths(model.resolver.meanings(callee)):
        if model.layout.is_standard(path):
            continue
        if isinstance(origin := model.libraries.origin(path), Definition):
            yield origin
        elif "." in path:
            owners = (each.definition for each in model.classes.lineage(External(dotted.parent(path))))
            yield from (Definition.at(it) for each in owners if each for it in each.node.bindings(dotted.last(path)))


def _code_sites(program: Program, word: str) -> list[Site]:
    return [
        site for site in program.sites(word, wanted=may_be_code) if isinstance(site.syntax, ast.Name | ast.Attribute)
    ]

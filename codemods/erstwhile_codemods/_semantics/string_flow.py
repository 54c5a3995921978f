"""Whether a string is used up where it stands, or may go on to name something."""

from __future__ import annotations

import ast
import re
from functools import cache

from .. import _dotted as dotted
from .._prefilter.positions import may_be_defined
from .annotations import last_name, last_word
from .bindings import FUNCTIONS
from .imports import is_in_dunder_all
from .meanings import External, paths
from .program import Node, Site
from .references import whole_value
from .resolver import Resolver
from .word_index import WordIndex

_DISPLAYS = (ast.List, ast.Set, ast.Tuple)
_NAMESPACES = frozenset(
    "__dict__ __getstate__ __members__ dir getmembers globals locals modules signature vars".split()  # noqa: SIM905
)
ATTRIBUTE_HOOKS = ("__delattr__", "__getattr__", "__getattribute__", "__setattr__")
_COPIES = ("copy", "deepcopy", "dict", "items", "keys", "list", "set", "sorted")
_MOST_VARIABLES = 3  # through which a namespace is followed
_DEFAULTS = ("choices", "const", "default", "fallback")
_ASKS = frozenset({"endswith", "get", "pop", "startswith"})
# These keep what they are given, or may give it back.
_COLLECTS = frozenset(
    "add append appendleft choice extend get getenv insert pop put put_nowait set set_result setdefault update".split()  # noqa: SIM905
)
# The functions of these modules hand on what they are given, or look names up.
_HANDS_ON = frozenset(
    "argparse asyncio collections concurrent contextlib contextvars copy dataclasses enum functools hypothesis "  # noqa: SIM905
    "importlib inspect itertools mock multiprocessing operator pkgutil pytest queue random threading types typing "
    "unittest".split()
)
_BUILTINS_THAT_HAND_ON = frozenset(
    "__import__ compile delattr dict enumerate eval exec filter frozenset getattr hasattr iter list map max min next "  # noqa: SIM905
    "reversed set setattr sorted tuple type zip".split()
)


class StringFlow:
    def __init__(self, resolver: Resolver, index: WordIndex) -> None:
        self._resolver, self._index = resolver, index
        self.is_defined = cache(self._find_definition)

    def is_spent(self, string: Node, *, in_libraries: bool = True) -> bool:
        """Compared, printed, a key that is read, or an argument that goes no further.

        With `in_libraries`, an argument of another library is spent: only the project's own code looks names up.
        """
        value = whole_value(string)
        while isinstance(value.parent, _DISPLAYS):
            value = value.up()
        match (holder := value.up()).syntax:
            case ast.Compare(left, _, [right]):
                other = right if value.syntax is left else left
                return not self._has_names(holder.down(other)) and not self._is_looked_up(holder, other)
            case ast.Subscript(container) if last_word(container) == "Literal":
                return not self._index.files_with("get_args")
            case ast.Subscript(container, index, context) if index is value.syntax:
                return isinstance(context, ast.Load) and not self._has_names(holder.down(container))
            case ast.MatchMapping() | ast.MatchValue() if choice := holder.enclosing(ast.Match):
                return not self._has_names(choice.down(vars(choice.syntax)["subject"]))
            case ast.Assert() | ast.FormattedValue():
                return True
            case ast.keyword("dtype"):
                return not isinstance(string.parent, ast.Tuple)  # a field's type may be an old value
            case ast.Call(ast.Attribute(_, method)) if method in ATTRIBUTE_HOOKS:
                return False
            case ast.Call(ast.Attribute(held, method) as called, [key, *_]) if key is value.syntax and method in _ASKS:
                return not self._has_names(holder.down(called, held))
            case ast.Call(ast.Attribute(_, "parametrize"), [names, *_]) if names is value.syntax:
                return True  # it names the test's own parameter
            case ast.Call():
                return self.keeps_to_itself(holder, in_libraries=in_libraries)
            case ast.keyword(name) if isinstance(holder.parent, ast.Call) and name not in _DEFAULTS:
                return self.keeps_to_itself(holder.up(), in_libraries=in_libraries)
        return is_in_dunder_all(string)

    def keeps_to_itself(self, call: Node, *, in_libraries: bool = True) -> bool:
        """Whether no argument of a call can come back to the project's code as data."""
        assert isinstance(call.syntax, ast.Call)
        function = call.syntax.func
        meanings = self._resolver.meanings(call.down(function))
        if meanings and all(isinstance(meaning, External) for meaning in meanings):
            return all(_is_dead_end(path, in_libraries) for path in paths(meanings))
        if isinstance(function, ast.Attribute) and function.attr not in _COLLECTS:
            is_common = hasattr(str, function.attr) or function.attr.startswith("assert")
            return (in_libraries or is_common) and not self.is_defined(function.attr)
        return False

    def _find_definition(self, word: str) -> bool:
        """Whether the project has a function, a class or a stored attribute of this name."""
        return any(
            isinstance(site.syntax, (*FUNCTIONS, ast.ClassDef, ast.keyword))
            or isinstance(getattr(site.syntax, "ctx", None), ast.Store)
            for site in self._index.sites(word, may_be_defined)
        )

    def _has_names(self, value: Node, steps: int = _MOST_VARIABLES) -> bool:
        """Whether a value is a namespace, a copy of one, or one of the names in it."""
        if last_name(value.syntax) in _NAMESPACES:
            return True
        match value.syntax:
            case ast.Attribute(inner, "parameters"):
                return self._has_names(value.down(inner), steps)
            case ast.Call(function, arguments) if last_word(function) in _COPIES:
                copied = value.children(arguments[:1]) or value.down(function).children([vars(function).get("value")])
                return any(self._has_names(each, steps) for each in copied)
            case ast.ListComp(_, loops) | ast.SetComp(_, loops) | ast.DictComp(_, _, loops):
                return self._has_names(value.down(loops[0], loops[0].iter), steps)
            case ast.Name(name) if steps:
                found = self._resolver.lookup(value, name).bindings
                return any(self._binds_names(Node(program, each.trail), steps - 1) for program, each in found)
        return False

    def _binds_names(self, target: Node, steps: int) -> bool:
        if isinstance(target.syntax, ast.arg):
            return getattr(target.trail[-3], "name", "") in ATTRIBUTE_HOOKS
        holder = target.outer(ast.stmt, ast.comprehension) or target
        sources = holder.children(getattr(holder.syntax, field, None) for field in ("value", "iter"))
        return any(self._has_names(each, steps) for each in sources)

    def _is_looked_up(self, comparison: Node, other: ast.expr) -> bool:
        """`if name in ("old",): getattr(library, name)`, or a filter of the keys that go into a new mapping."""
        kept = comparison.enclosing(ast.DictComp)
        if kept and isinstance(other, ast.Name) and other.id == last_word(vars(kept.syntax)["key"]):
            return True
        function = comparison.enclosing(*FUNCTIONS)
        within = function.syntax if function else comparison.trail[1]
        uses = comparison.program.names(other.id, within) if isinstance(other, ast.Name) else ()
        return any(last_word(getattr(use.parent, "func", None)).endswith("attr") for use in uses)


def _is_dead_end(path: str, in_libraries: bool) -> bool:
    if dotted.top(path) == "builtins":
        return dotted.top(dotted.below(path, "builtins")) not in _BUILTINS_THAT_HAND_ON
    return in_libraries and dotted.top(path) not in _HANDS_ON and dotted.last(path) not in _COLLECTS


def is_listed(word: Site, whole: str = "") -> bool:
    """Whether a word, or its `whole` item, is listed in a string that is split, as in `"old other".split()`."""
    is_split = last_word(word.parent) == "split" or last_name(word.parent) == "namedtuple"
    return is_split and (whole or word.word) in re.split(r"[\s,]+", word.string or "")

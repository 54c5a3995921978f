"""How people name and use the objects of the packs' libraries. In code without types, that may be all that shows."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property

from ..._semantics.annotations import last_name, last_word
from ..._semantics.array_results import kept_operands
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.program import Node, Program

_HOLDER_BACKWARDS = re.compile(rb"[\w.]+")
_LONGEST_HOLDER = 100
# A name with one of these parts, such as `df_list`, is of something that only has to do with the class.
_NOT_ITSELF = {"arr", "array", "cols", "columns", "dask", "dict", "file", "group", "grouped", "groups", "list", "map"}
_NOT_ITSELF |= {"name", "names", "np", "path", "pl", "polars", "spark", "styled", "values"}


@dataclass(frozen=True, eq=False)
class Convention:
    names: Mapping[str, str]  # for a class, a pattern for the names of its instances
    members: str  # that hardly any other library has
    lookalikes: str  # words for the libraries that share the convention
    keywords: str = ""  # that hardly any other library's methods take
    makers: str = ""  # members of other libraries that give one of this library's objects
    others: str = ""  # members that give something else
    kept_by: str = ""  # methods that give their receiver's class, or the first class if only they show what it is
    columns: Mapping[str, str] = field(default_factory=dict)  # for a class, the class of `instance["label"]`
    shared: str = ""  # members that a lookalike has too, and that `own_use` must tell apart
    own_use: str = ""  # a pattern for the receiver with the rest of its line

    @cached_property
    def classes(self) -> list[str]:
        """The first is the one whose members are listed."""
        return [*self.names, *self.columns.values()]

    def may_be_in(self, words: Set[str]) -> bool:
        return not words.isdisjoint(self._words) or any(map(self._any_name.fullmatch, words))

    def class_of(self, value: ast.AST) -> str:
        """By its name, or by the name of what it is made from."""
        match value:
            case ast.Subscript(holder, ast.Constant(str())):
                return self.columns.get(self.class_of(holder), "")
            case ast.Subscript(holder) if "[]" in self.kept_by:
                return owner if (owner := self.class_of(holder)) == self.classes[0] else ""
            case ast.UnaryOp(ast.Invert(), holder) if self.columns:
                return self.class_of(holder)
            case _ if self.columns and (operands := kept_operands(value)):
                return min(filter(None, map(self.class_of, operands)), key=self.classes.index, default="")
            case ast.Call(ast.Attribute(holder, method)) if method in self.kept_by.split():
                return self.class_of(holder) or (self.classes[0] if method in self.members.split() else "")
            case ast.Name(word) | ast.Attribute(_, word) if self._is_a_name(word):
                return next(owner for owner, names in self.names.items() if re.fullmatch(names, word))
        return ""

    def gives_other(self, value: ast.AST) -> bool:
        """Whether an expression plainly gives something else, whatever its variable is called."""
        return last_name(value) in self.others.split() and not isinstance(value, ast.Name)

    def shows_in(self, value: Node) -> bool:
        """By its name, its last link, or what else its function does with it."""
        if not isinstance(value.syntax, ast.Name | ast.Attribute):
            return False
        if self.class_of(value.syntax) or self.is_usual(value) or last_word(value.syntax) in self.makers.split():
            return True
        if not (places := self._holders(value.program).get(value.text)):
            return False
        function = value.enclosing(*FUNCTIONS) if isinstance(value.syntax, ast.Name) else None
        return not function or bisect_left(places, function.span[0]) < bisect_left(places, function.span[1])

    def is_usual(self, member: Node) -> bool:
        """A member of the list, or one that is called with a keyword of the list."""
        if not isinstance(member.syntax, ast.Attribute):
            return False
        given = {each.arg for each in getattr(member.parent, "keywords", ())} if member.is_called else set()
        return last_word(member.syntax) in self.members.split() or not given.isdisjoint(self.keywords.split())

    def _holders(self, program: Program) -> dict[str, list[int]]:
        """The names and dotted paths of which one of the members is taken, each with its places."""
        if self not in program.facts:
            found = program.facts[self] = {}
            for at in (each.start() for each in self._any_member.finditer(program.code)):
                if holder := _HOLDER_BACKWARDS.match(program.code[max(at - _LONGEST_HOLDER, 0) : at][::-1]):
                    found.setdefault(holder[0][::-1].decode(), []).append(at)
        holders: dict[str, list[int]] = program.facts[self]
        return holders

    def _is_a_name(self, word: str) -> bool:
        return bool(self._any_name.fullmatch(word)) and _NOT_ITSELF.isdisjoint(word.split("_"))

    @cached_property
    def _words(self) -> set[str]:
        return {*self.members.split(), *self.keywords.split(), *self.makers.split()}

    @cached_property
    def _any_name(self) -> re.Pattern[str]:
        return re.compile("|".join(self.names.values()))

    @cached_property
    def _any_member(self) -> re.Pattern[bytes]:
        return re.compile(rb"\.(?:%b)\b" % "|".join(self.members.split()).encode())


CONVENTIONS = {
    "matplotlib": Convention(
        {"matplotlib.axes.Axes": r"ax(?:\d*|s|es|arr|_\w+)|\w+_ax", "matplotlib.figure.Figure": r"fig\d*"},
        members="set_xlabel set_xlim set_xticklabels set_xticks set_ylabel set_ylim set_yticklabels set_yticks",
        lookalikes="bokeh plotly pygmt",
        kept_by="[]",
    ),
    "networkx": Convention(
        {"networkx.Graph": r"D?G\d*|(?:di|sub)?graph|\w+_graph"},
        members="add_edges_from add_nodes_from add_weighted_edges_from number_of_edges number_of_nodes",
        lookalikes="dgl graph_tool graphviz igraph networkit onnx pydot pygraphviz rustworkx tensorflow",
        shared="edge node",
        own_use=r"(?:\w+\.)?D?G\d*\.|[\w.]+(?:\[[^\]]*\])?(?:\[[^\]]*\]\[|\.(?:get|items|keys|update|values)\()",
    ),
    "pandas": Convention(
        {"pandas.DataFrame": r"g?df\d*|df_\w+|\w+_g?df|data_?frame"},
        members="""as_matrix drop_duplicates dropna fillna groupby iloc isna isnull iterrows itertuples loc notna
        notnull resample reset_index set_index sort_index sort_values to_csv to_excel to_frame value_counts""",
        lookalikes="cudf daft dask ibis narwhals polars pyspark Rotation snowpark vaex xarray",
        keywords="inplace",
        others="fit_transform groupby resample rolling style to_dict to_numpy tolist transform values",
        kept_by="""[] copy cumprod cumsum diff drop drop_duplicates dropna fillna isin isna isnull notna notnull
        pct_change reset_index set_index shift""",
        columns={"pandas.DataFrame": "pandas.Series"},
    ),
    "sqlalchemy": Convention(
        {"sqlalchemy.orm.Session": r"(?:db|\w+_)?session", "sqlalchemy.engine.Engine": r"(?:\w+_)?engine"},
        members="add_all bulk_save_objects",
        makers="get_bind",
        lookalikes="cassandra gql motor neo4j pymongo pyttsx3 snowpark tensorrt",
        others="cursor raw_connection",
    ),
}

"""The finders. A new kind of entry is one module beside this one, and one row here."""

from __future__ import annotations

from .call_form.base_calls import BaseCallFinder
from .call_form.finder import CallFormFinder
from .data.former_mappings import FormerMappingFinder
from .data.index_operators import IndexOperatorFinder
from .data.labelled_items import LabelledItemFinder
from .data.misfits import MisfitFinder
from .data.near import NearFinder
from .data.overrides import OverrideFinder
from .data.relayed import RelayedFinder
from .data.settings import SettingFinder
from .data.shared_values import SharedValueFinder
from .data.table_keys import TableKeyFinder
from .data.type_codes import TypeCodeFinder
from .member.finder import MemberFinder
from .parameter.finder import ParameterFinder
from .path.finder import PathFinder
from .shared.finder import Finder
from .value import ValueFinder

FINDERS: tuple[Finder, ...] = (
    PathFinder(),  # `name` and `module`; `call` and `removal` of a function
    MemberFinder(),  # `member`; `call` and `removal` of a method
    NearFinder(),  # those of them with `near`
    ParameterFinder(),  # `parameter`; `removal` of a keyword
    ValueFinder(),  # `value`
    CallFormFinder(),  # an entry of any kind that is about one form of call
    BaseCallFinder(),  # those with `position`, in the call of a base's constructor
    SettingFinder(),  # `member` and `removal` with `setting`
    OverrideFinder(),  # `removal` with `called_as` or `successors`
    RelayedFinder(),  # a keyword or a value with `through`
    SharedValueFinder(),  # `value` of any function
    TypeCodeFinder(),  # that, with `part`
    FormerMappingFinder(),  # `member` with `made_by`
    LabelledItemFinder(),  # that, with `key = "int"`
    IndexOperatorFinder(),  # that, with `key = "operator"`
    MisfitFinder(),  # that, with `key = "dtype"`
    TableKeyFinder(),  # that, with another `key`
)

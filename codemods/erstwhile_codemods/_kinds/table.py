"""The finders. A new kind of entry is one module beside this one, and one row here."""

from __future__ import annotations

from .call_form.finder import CallFormFinder
from .member.finder import MemberFinder
from .parameter.finder import ParameterFinder
from .path.finder import PathFinder
from .shared.finder import Finder
from .value import ValueFinder

FINDERS: tuple[Finder, ...] = (
    PathFinder(),  # `name` and `module`; `call` and `removal` of a function
    MemberFinder(),  # `member`; `call` and `removal` of a method
    ParameterFinder(),  # `parameter`; `removal` of a keyword
    ValueFinder(),  # `value`
    CallFormFinder(),  # an entry of any kind that is about one form of call
)

"""`super().__init__(…)`, which gives a library's class too many arguments without naming it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._rules.rule import Rule
from ..._uses import Use
from ..shared.finder import IndirectFinder
from ..shared.scan import Scan
from .finder import form_uses
from .positional import has_too_many, lineage_behind

_CONSTRUCTOR = "__init__"
_BY_POSITION = re.compile(rb"\s*\(\s*+(?!\)|\*\*|\w+\s*=[^=])")


class BaseCallFinder(IndirectFinder):
    def word_of(self, entry: Entry) -> str | None:
        is_by_position = entry.is_form and entry.position is not None and not entry.parameter
        return _CONSTRUCTOR if is_by_position and not entry.of else None

    def elsewhere(self, scan: Scan, word: str, rules: Sequence[Rule]) -> Iterator[Use]:
        model = scan.model
        by_class = model.once(BaseCallFinder, lambda: _by_class(rules))
        for method in scan.source.sites(word, _may_be_given_positions):
            if isinstance(method.syntax, ast.Attribute) and method.is_called:
                lineage = lineage_behind(model, method)
                names = {each.definition.name if each.definition else dotted.last(each.key) for each in lineage}
                for rule in (rule for name in sorted(names) for rule in by_class.get(name, ())):
                    yield from form_uses(scan, method, rule) if has_too_many(method.up(), rule.entry) else ()


def _by_class(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in rules:
        found.setdefault(dotted.last(rule.entry.function), []).append(rule)
    return found


def _may_be_given_positions(text: bytes, start: int, end: int) -> bool:
    return not text.endswith(b"def ", 0, start) and bool(_BY_POSITION.match(text, end))

"""The places of a path's word that are worth parsing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, partial

from ... import _dotted as dotted
from ..._prefilter import positions
from ..._prefilter.chains import Chains
from ..._prefilter.names import PathBefore, Start, path_before
from ..._prefilter.spans import argument_lists
from ..._rules.rule import Rule
from ..._semantics.file_names import names_in
from ..._semantics.imports import Imported
from ..._semantics.meanings import NOTHING, UNKNOWN, External, Meanings
from ..._semantics.model import Model
from ..._semantics.named_lookups import NAME_TAKERS
from ..._words import STAR_IMPORT, words_of
from ..shared.scan import Scan
from . import strings
from .old_paths import is_everyday, lost_path, old_path

_PATCHERS = ("multiple", "patch")  # that take names as keywords
_WORDS_THAT_REPAY_A_PASS = 20
_LOOPS = re.compile(rb"for (\w+) in (?:[(\[]\s*+[A-Za-z_][\w.]*+\s*+[,\]]|[A-Za-z_][\w.]*+,)")  # over a display


class PathWord:
    """What the rules for one word have in common."""

    def __init__(self, model: Model, word: str, rules: Sequence[Rule]) -> None:
        self.word, self.is_everyday = word, is_everyday(rules)
        self.is_top_level = any(rule.entry.old == word for rule in rules)
        self.is_called = any(rule.entry.old in model.rulebook.signatures for rule in rules)
        self.modules = sorted({dotted.parent(rule.entry.old) for rule in rules} - {""})
        # Those that an unknown receiver may be.
        self.suspected = sorted({dotted.parent(it.entry.old) for it in rules if not it.entry.needs_evidence} - {""})


class PathPlaces:
    def __init__(self, scan: Scan, about: PathWord) -> None:
        self._scan, self._about = scan, about
        self._text = scan.source.document.searchable
        self._names = names_in(self._text)
        self._clauses = self._names.clauses_by_word.get(about.word, ())
        self._answers: dict[PathBefore, bool] = {}

    def may_have_any(self) -> bool:
        """For an everyday word, this asks once for each distinct path, where a search would ask at each place."""
        scan, word, text = self._scan, self._about.word, self._text
        has_few = len(scan.once(_old_words, partial(_old_words, scan))) < _WORDS_THAT_REPAY_A_PASS
        if has_few or not self._about.is_everyday or self._may_be_bare:
            return True
        chains, in_patches = scan.once(Chains, lambda: _chains_and_patches(scan))
        return (
            word.encode() in in_patches
            or any(not clause or self._may_import_old(clause) for clause in self._clauses)
            or any(self._may_follow(PathBefore(Start.NAME, names)) for names in chains.after_names.get(word, ()))
            or any(self(text, at, at + len(word.encode())) for at in chains.unplain.get(word, ()))
        )

    def __call__(self, text: bytes, start: int, end: int) -> bool:
        return self._may_be_old(text, start, end) and not positions.is_prose(text, start, end)

    def _may_be_old(self, text: bytes, start: int, end: int) -> bool:
        scan, about = self._scan, self._about
        if self._clauses and positions.may_be_imported(text, start, end):
            clauses = names_in(text).statement_at(start)
            return clauses is None or any(map(self._may_import_old, clauses))
        if positions.may_follow_dot(text, start, end) or positions.may_follow_colon(text, start, end):
            before = path_before(text, start)
            return before.start is Start.UNKNOWN or self._may_follow(before)
        if positions.may_start_string(text, start, end):
            return self._takes_names or positions.may_be_given_to(NAME_TAKERS, text, start)
        if positions.may_be_keyword(text, start, end):
            is_in_pattern = not about.is_everyday and scan.holds("match") and scan.holds("case")
            return is_in_pattern or (scan.holds(*_PATCHERS) and positions.may_be_given_to(_PATCHERS, text, start))
        if about.is_everyday and not self._may_be_bare:
            return False  # the cheaper test for these words, and the dearer for the others
        return positions.may_be_code(text, start, end) and self._may_be_bare

    def _may_follow(self, before: PathBefore) -> bool:
        if before not in self._answers:
            self._answers[before] = any(map(self._may_be_old_attribute, before.readings))
        return self._answers[before]

    def _may_import_old(self, clause: Imported) -> bool:
        model, word = self._scan.model, self._about.word
        if word != clause.name and word not in clause.module.split("."):
            return False
        module = model.resolver.module_in(clause, self._scan.source.path)
        if module is None:
            return True
        if isinstance(module, External):
            module = External(module.path, dotted.depth(module.path))
        elif word != clause.name:
            return False
        names = [clause.name] if clause.name.isidentifier() else []
        if (key := (PathPlaces, module, *names)) not in model.facts:
            model.facts[key] = _has_old(model, model.resolver.follow(frozenset({module}), names))
        return bool(model.facts[key])

    def _may_be_old_attribute(self, before: PathBefore) -> bool:
        model, names = self._scan.model, (*before.names, self._about.word)
        if before.start is Start.RESULT:
            meanings = UNKNOWN if self._names.is_new_value(before) else None
        else:
            meanings = self._scan.possible(self._text).of(names)
        if meanings is None:
            return True
        if before.start is not Start.RESULT and (None in meanings or before.start is Start.QUOTE):
            meanings |= self._in_string(names, is_whole=before.start is Start.QUOTE)
        return _has_old(model, meanings) or (None in meanings and self._may_be_on_module(before))

    def _in_string(self, names: tuple[str, ...], *, is_whole: bool) -> Meanings:
        """A path in a string needs no import."""
        resolver = self._scan.model.resolver
        if not is_whole and names[0] not in self._scan.model.rulebook.libraries:
            return NOTHING
        if names[0] == "__main__":
            return resolver.follow(frozenset({resolver.module_of(self._scan.source.main)}), names[1:])
        starts = {resolver.module(names[0], self._scan.source.path), External(names[0], 1)}
        return resolver.follow(frozenset(starts), names[1:])

    def _may_be_on_module(self, before: PathBefore) -> bool:
        """For a receiver that the resolver may not follow."""
        if len(before.names) == 1 and before.names[0].encode() in self._scan.once(_LOOPS, self._loop_variables):
            return True
        if not self._about.is_everyday:
            return bool(self._about.suspected)
        for escapes in map(self._scan.model.escapes.of_module, self._about.suspected):
            if before.names and before.names[-1] in escapes.names:
                return True
            last = before.names[-1] if before.names else before.function
            is_variable = before.start is not Start.RESULT and len(before.names) == 1 and last != "self"
            if last in escapes.holders or ((is_variable or last in (")", "]")) and self._scan.holds(*escapes.holders)):
                return True
        return False

    def _loop_variables(self) -> set[bytes]:
        return set(_LOOPS.findall(self._text))

    @cached_property
    def _takes_names(self) -> bool:
        """Whether any string in the file may name it, and not only one that is given to `getattr` or its like."""
        scan, about = self._scan, self._about
        if not about.is_everyday or about.is_top_level or scan.holds(STAR_IMPORT):
            return True
        return any(strings.is_searched_here(scan, module) for module in about.modules)

    @cached_property
    def _may_be_bare(self) -> bool:
        """An import speaks for the name that it binds. That leaves a star, a changed call, and an unbound name."""
        scan, about = self._scan, self._about
        if scan.holds(STAR_IMPORT):
            return True
        if about.is_called and self._names.imports_of(about.word) != set():
            return True
        return not about.is_everyday and about.word not in scan.source.main.top.table


def _old_words(scan: Scan) -> set[bytes]:
    return {word.encode() for word in scan.words & scan.model.rulebook.paths.keys()}


def _chains_and_patches(scan: Scan) -> tuple[Chains, set[bytes]]:
    """The file's paths that hold an old word, and the words that it gives to a patch."""
    text = scan.source.document.searchable
    spans = zip(*argument_lists(text, _PATCHERS), strict=True) if scan.holds(*_PATCHERS) else ()
    return Chains(text, _old_words(scan)), words_of(b" ".join(text[start:end] for start, end in spans))


def _has_old(model: Model, meanings: Meanings) -> bool:
    def is_old(meaning: External) -> bool:
        alone = frozenset({meaning})
        return bool(model.libraries.signature_route(meaning) or old_path(model, alone) or lost_path(model, alone))

    found = (each for each in meanings if isinstance(each, External))
    return any(model.once((_has_old, each), partial(is_old, each)) for each in found)

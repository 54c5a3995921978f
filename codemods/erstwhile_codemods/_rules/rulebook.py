"""The rules of a run, as tables by path and by word."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from erstwhile._manifest import Entry, pack_names
from erstwhile._packs import LIBRARIES

from .. import _dotted as dotted
from .rule import Rule

_LONGEST_CHAIN = 64  # entries of different manifests can form a cycle that no single one shows


@dataclass(frozen=True, slots=True)
class Route:
    """Where a chain of rules takes `old`, a prefix of the path that was asked about.

    A last rule that is held back, or is a call or a removal, is not part of `new`: it applies to it.
    """

    old: str
    new: str
    rules: tuple[Rule, ...]

    @property
    def last(self) -> Rule:
        return self.rules[-1]

    @property
    def entry(self) -> Entry:
        """The one to show: a removal, or the first that retired the last word of `old`."""
        own = (rule.entry for rule in self.rules if dotted.last(rule.entry.old) == dotted.last(self.old))
        return self.last.entry if self.last.entry.kind == "removal" else next(own, self.rules[0].entry)

    @property
    def first(self) -> Entry:
        """The entry that speaks of `old`."""
        return self.rules[0].entry

    @property
    def is_removal(self) -> bool:
        return self.last.entry.kind == "removal"

    @property
    def is_template(self) -> bool:
        """Whether an expression takes the place of the old name or its call."""
        return self.last.entry.kind == "call"

    @property
    def is_argument(self) -> bool:
        """Whether it is a keyword or a string that changes, and no name."""
        return names_keyword(self.first) or bool(self.first.parameter)

    @property
    def is_module(self) -> bool:
        return self.last.entry.kind == "module"

    @property
    def is_plain(self) -> bool:
        """Whether `new` simply takes the place of `old`."""
        return not (self.is_removal or self.is_template) and self.old != self.new

    @property
    def keeps_function(self) -> bool:
        """Whether only the arguments change, so that the name itself is not old."""
        return len(self.rules) == 1 and is_about_arguments(self.first)

    @property
    def replacement(self) -> str:
        entry = self.last.entry
        if self.is_plain and not entry.of:
            return self.new
        return entry.replacement

    def applied_to(self, path: str) -> str:
        return self.new + path[len(self.old) :] if self.is_plain else path


def names_path(entry: Entry) -> bool:
    return entry.kind in ("name", "module", "call", "removal") and not entry.of and not entry.is_form


def names_member(entry: Entry) -> bool:
    return entry.kind in ("member", "call", "removal") and bool(entry.of) and not (entry.keyword or entry.is_form)


def names_keyword(entry: Entry) -> bool:
    return entry.kind == "parameter" or entry.keyword


def is_about_arguments(entry: Entry) -> bool:
    """Whether the name stays, and only the calls that fit the old signature are old."""
    if entry.parameters is None:
        return False
    return entry.kind == "removal" or entry.new.replace(" ", "").startswith(
        f"{'self.' if entry.of else ''}{entry.old}("
    )


class Rulebook:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self.by_path: dict[str, Rule] = {}
        self.signatures: dict[str, Rule] = {}  # functions that keep their name, and take other arguments
        self.rules: list[Rule] = []
        # Each of these is keyed by the word that old code spells.
        self.paths: dict[str, list[Rule]] = {}
        self.members: dict[str, list[Rule]] = {}
        self.keywords: dict[str, list[Rule]] = {}
        self.forms: dict[str, list[Rule]] = {}  # by the path of the function
        self.libraries: set[str] = set()
        self.packed: set[str] = set()
        self.modules: dict[str, str] = {}  # where a manifest says that the module of a path ends
        self._by_subject: dict[str, Rule] = {}
        self._formerly: dict[str, list[str]] = {}
        self.earlier_paths = cache(self._earlier_paths)
        packs = pack_names()
        for rule in rules:
            if self._by_subject.setdefault(rule.entry.label, rule) is rule:
                self._add(rule)
                library = dotted.top(rule.entry.of or rule.entry.old)
                self.libraries.add(library)
                if rule.entry.package in packs or rule.entry.package in LIBRARIES:
                    self.packed.add(library)

    def _add(self, rule: Rule) -> None:
        entry = rule.entry
        self.rules.append(rule)
        if entry.is_form:
            self.forms.setdefault(entry.function, []).append(rule)
        elif names_keyword(entry):
            self.keywords.setdefault(entry.old, []).append(rule)
        elif names_member(entry):
            self.members.setdefault(entry.old, []).append(rule)
        elif names_path(entry):
            (self.signatures if is_about_arguments(entry) else self.by_path)[entry.old] = rule
            self.paths.setdefault(dotted.last(entry.old), []).append(rule)
        if entry.kind in ("name", "member", "module"):
            self._formerly.setdefault(entry.replacement, []).append(entry.subject)
        if entry.kind == "module" or entry.new_module:
            self.modules[entry.new] = entry.new_module or entry.new
        if entry.of_module:
            self.modules[entry.of] = entry.of_module

    def route(self, path: str, reexported: Callable[[str], tuple[Rule, str] | None] = lambda _: None) -> Route | None:
        """Follow the rules for a dotted path as far as allowed. The most specific one that is not held back wins."""
        if dotted.top(path) not in self.libraries:
            return None
        current, untouched = path, dotted.depth(path)
        rules: list[Rule] = []
        held: Route | None = None
        while len(rules) < _LONGEST_CHAIN:
            for prefix in dotted.prefixes(current):
                rule = self.by_path.get(prefix)
                step = (rule, rule.entry.new) if rule else reexported(prefix)
                if step and dotted.is_within(step[1], prefix) and dotted.is_within(current, step[1]):
                    continue  # a module moved into a package of its own name, and this is its new place
                if step and not step[0].hold and not (rules and step[0].revived):
                    break
                if step and not rules and not held:
                    held = Route(prefix, prefix, (step[0],))
            else:
                break
            rules.append(step[0])
            untouched = min(untouched, dotted.depth(current) - dotted.depth(prefix))
            if step[0].entry.kind in ("call", "removal"):
                break
            current = step[1] + current[len(prefix) :]
        if not rules:
            return held
        return Route(dotted.prefixes(path)[untouched], dotted.prefixes(current)[untouched], tuple(rules))

    def is_removed_member(self, owner: str, word: str) -> bool:
        entries = [rule.entry for rule in self.members.get(word, ()) if rule.entry.of == owner]
        return bool(entries) and all(entry.is_removal for entry in entries)

    def is_spelt_out(self, owner: str, word: str) -> bool:
        """Whether a pack's member is gone, and was a shorthand that its callers now write in full."""
        rules = [rule for rule in self.members.get(word, ()) if rule.entry.of == owner]
        return bool(rules) and all(rule.gone and rule.entry.quiet and rule.entry.kind == "call" for rule in rules)

    def has_template(self, subject: str) -> bool:
        """Whether a name is gone, and every call of it becomes an expression."""
        return subject in self._by_subject and self._by_subject[subject].entry.kind == "call"

    def newest(self, path: str) -> str:
        route = self.route(path)
        return route.applied_to(path) if route else path

    def word_route(self, rule: Rule) -> Route:
        """Follow a rule for a member, a keyword or a value as far as allowed."""
        rules, word = [rule], rule.entry.old
        while not rules[-1].hold and rules[-1].entry.kind not in ("call", "removal") and len(rules) < _LONGEST_CHAIN:
            word = rules[-1].entry.new
            following = self._by_subject.get(rules[-1].entry.replacement)
            if not following or following.hold or following.revived:
                break
            rules.append(following)
        return Route(rule.entry.old, word, tuple(rules))

    def replacements(self, word: str) -> list[str]:
        """The paths that end in a word, and that something was renamed to."""
        return self._replacements.get(word, [])

    @cached_property
    def _replacements(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (each for each in self._formerly if "." in each):
            found.setdefault(dotted.last(path), []).append(path)
        return found

    def spellings(self, path: str) -> set[str]:
        """The last word of a function or method, today's and each earlier one."""
        return {dotted.last(known) for known in self.earlier_paths(path)}

    def _earlier_paths(self, path: str) -> list[str]:
        """A path, and then those that became it: by a rename of its own, or of what holds it."""
        paths = [path]
        for known in paths:
            earlier = (old + known[len(new) :] for new in dotted.prefixes(known) for old in self._formerly.get(new, ()))
            # A module that moved into its own old name has no end of them.
            paths += [old for old in dict.fromkeys(earlier) if old not in paths and len(paths) < _LONGEST_CHAIN]
        return paths

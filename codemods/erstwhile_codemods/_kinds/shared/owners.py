"""Whose member a word is. Class statements settle `self`, `super()` and class names; the rest is a question for ty."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ... import _dotted as dotted
from ..._receivers.questions import Answer, Question, Verdict
from ..._semantics.annotations import last_word
from ..._semantics.bindings import FUNCTIONS
from ..._semantics.classes import Ancestor, enclosing_class
from ..._semantics.meanings import Definition, External, Meaning, OwnModule, only, paths
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._uses import Use
from .constructed import constructed_classes
from .mocks import may_be_replaced, replaces

_LITERALS = (ast.Constant, ast.JoinedStr, ast.Dict, ast.List, ast.Set, ast.Tuple, ast.Lambda)
_UNKNOWN_BASE = Answer(Verdict.UNKNOWN, "a base class cannot be resolved")
_STAND_IN = Answer(Verdict.MIXED, "the class may stand in for the library's", is_stand_in=True)
_FAKE = re.compile(r"Dummy|Fake|Mock|Spy|Stub|(?<![a-z])(?:dummy|fake|mock|spy|stub)")
_ANYWHERE = "anywhere"
MOST_RECEIVERS = 8  # that ty is asked about for one place
STORED_ANYWHERE = "stored"  # ties every use of a member, whatever its receiver


@dataclass(frozen=True, slots=True)
class Receiver:
    """`doubt` is None if it is proved to be the owner. Its ties lead to the overrides that it may reach."""

    doubt: Question | Answer | None
    ties: frozenset[str] = frozenset()
    anchors: frozenset[str] = frozenset()

    def attached_to(self, use: Use) -> Use:
        subject = use.route.first.subject
        ties = use.ties | {f"{subject} {tie}" for tie in self.ties | self.anchors}
        anchors = use.anchors | {f"{subject} {anchor}" for anchor in self.anchors}
        return replace(use, receiver=self.doubt, ties=ties, anchors=anchors, crosses_files=bool(ties or self.doubt))


PROVED = Receiver(None)


@dataclass(frozen=True, slots=True)
class Member:
    """A member of the library's class `owner`, by the word that spells it at one place."""

    model: Model
    owner: str
    word: str

    def on(self, receiver: Node) -> Receiver | None:
        """None if the receiver is proved to be something else."""
        classes = self.model.classes
        if is_accessor(self.owner):
            holder, name = getattr(receiver.syntax, "value", None), dotted.last(self.owner)
            if not holder or getattr(receiver.syntax, "attr", "") != name:
                return None
            return Member(self.model, dotted.parent(self.owner), name).on(receiver.down(holder))
        if own_class := class_behind(self.model, receiver):
            return self._on_self(own_class, skips_own=is_super(receiver.syntax))
        meanings = self.model.resolver.meanings(receiver)
        if meanings and all(self.is_module(meaning) for meaning in meanings):
            return None
        if isinstance(receiver.syntax, ast.Name) and self._is_plain_import(receiver, receiver.syntax.id):
            return None
        if isinstance(receiver.syntax, _LITERALS) and not self.owner.startswith("builtins."):
            return None
        if classes.named_class(receiver) or self.is_owner(only(meanings)):
            lineage = classes.lineage(only(meanings))
            # A class that neither inherits nor defines the word does not get it from its subclasses.
            is_bare = self._verdict(lineage) is Verdict.OTHER and not any(map(self._defines, lineage))
            return None if is_bare else self.on_class(only(meanings))
        ties = frozenset({_ANYWHERE})
        # Beside the owner's own library, one that is not installed is a dead fallback, as in `import Image`.
        behind = libraries_behind(self.model, receiver)
        for library in () if dotted.top(self.owner) in behind else sorted(behind):
            if not self.model.layout.is_installed(library):
                reason = f"it comes from `{library}`, which is not installed"
                return Receiver(Answer(Verdict.MIXED, reason, is_unseen=True), ties)
        if constructed := constructed_classes(self.model, receiver):  # so it is of none of their subclasses
            lineages = map(classes.lineage, constructed)
            ties = frozenset(tie for each in lineages for tie in self._ties(each) if tie.startswith("at "))
        if constructed and isinstance(receiver.syntax, ast.Call):
            lineage = classes.lineage(constructed[0])
            if self._is_overridden(lineage) and self._verdict(lineage) is Verdict.OWNER:
                # ty cannot tell a mixin's override from a lookalike.
                return None if self._is_brought_back(lineage) else Receiver(None, ties)
        program = receiver.program
        return Receiver(Question(program.path, program.key, *receiver.span, self.owner, self.word), ties)

    def on_class(self, meaning: Meaning) -> Receiver | None:
        lineage = self.model.classes.lineage(meaning)
        verdict = self._verdict(lineage)
        if verdict is Verdict.OTHER:
            return self._on_mixin(meaning, lineage) if isinstance(meaning, Definition) else None
        return Receiver(None if verdict is Verdict.OWNER else _UNKNOWN_BASE, self._ties(lineage))

    def defined_in(self, definition: Definition) -> Receiver | None:
        """For a class that defines the word: None unless that overrides the owner's."""
        found = self._on_self(definition, skips_own=False, defines=True)
        if not found:
            return None
        # Where the class also stands alone, only its subclasses of the owner can be behind a proved receiver.
        stands_alone = isinstance(found.doubt, Answer) and found.doubt.verdict is Verdict.MIXED
        anchors = self.anchors(definition, by_subclasses=stands_alone)
        if stands_alone and self._is_stand_in(definition) and self.model.classes.offspring(definition).escapes:
            anchors |= {STORED_ANYWHERE}  # it may even be patched in for the class
        return replace(found, anchors=anchors)

    def anchors(self, definition: Definition, *, by_subclasses: bool = False) -> frozenset[str]:
        """The ties of all the receivers that may be of this class."""
        classes = self.model.classes
        offspring = classes.offspring(definition)
        family = [definition, *offspring.subclasses]
        key = self.model.libraries.identity(definition)
        above = {a.key for each in family for a in classes.lineage(each) if classes.is_own(a.definition)}
        heirs = (
            [classes.offspring(each) for each in offspring.subclasses if self.is_inherited_by(each)]
            if by_subclasses
            else [offspring]
        )
        reach = {_ANYWHERE} if any(each.escapes for each in heirs) else set()
        return frozenset({f"at {key}", *(f"under {each}" for each in above), *reach})

    @property
    def owner_key(self) -> str:
        return self.model.libraries.identity(External(self.owner))

    def is_owner(self, meaning: Meaning) -> bool:
        return self.model.libraries.identity(meaning) == self.owner_key

    def is_inherited_by(self, definition: Definition) -> bool:
        return self._verdict(self.model.classes.lineage(definition)) is Verdict.OWNER

    def _on_self(self, definition: Definition, *, skips_own: bool, defines: bool = False) -> Receiver | None:
        lineage = self.model.classes.lineage(definition)
        verdict = self._verdict(lineage)
        if skips_own and self.is_owner(definition):
            return None  # `super()` in the owner itself leads past it
        if verdict is Verdict.OWNER:
            is_own = not defines and self._is_brought_back(lineage[skips_own:])
            return None if is_own else Receiver(None, self._ties(lineage))
        if found := self._on_mixin(definition, lineage):
            return found
        has_own = any(self._defines(ancestor) for ancestor in lineage[skips_own:])
        if verdict is Verdict.UNKNOWN and (not has_own or self.owner_key in (a.key for a in lineage)):
            return Receiver(_UNKNOWN_BASE, self._ties(lineage))
        if defines and self._is_stand_in(definition):
            return Receiver(_STAND_IN, self._ties(lineage))
        if defines and (reason := self._may_stand_for_owner(definition, verdict)):
            return Receiver(Answer(Verdict.MIXED, reason), self._ties(lineage))
        if has_own or defines:
            return None
        if any(self._defines(ancestor, "__getattr__") for ancestor in lineage):
            doubt = Answer(Verdict.MIXED, "the class's `__getattr__` may pass it on to the library's")
            return None if self._is_ambiguous else Receiver(doubt, self._ties(lineage))
        subclasses = self.model.classes.subclasses(definition)
        if any(self.model.classes.member_definitions(subclass, self.word) for subclass in subclasses):
            return None
        reason = "the class has no such member, so it may be a mixin for the library's"
        return Receiver(Answer(Verdict.UNKNOWN, reason), self._ties(lineage))

    def _may_stand_for_owner(self, definition: Definition, verdict: Verdict) -> str:
        """Why a class that defines the word, and is not known to inherit it, may still mean the owner's."""
        if self._is_ambiguous:
            return ""
        if any(
            last_word(each) == "runtime_checkable" for each in getattr(definition.node.syntax, "decorator_list", ())
        ):
            return "`isinstance` may check the library's class against this protocol"
        return _UNKNOWN_BASE.reason if verdict is Verdict.UNKNOWN else ""

    def _is_stand_in(self, definition: Definition) -> bool:
        """A fake or a proxy gets to a receiver by ways that no type shows. One with the new member too is no harm."""
        entries = [rule.entry for rule in self.model.rulebook.members.get(self.word, ()) if rule.entry.of == self.owner]
        if all(entry.needs_evidence or definition.defines(entry.new) for entry in entries):
            return False
        classes = self.model.classes
        own = (each for each in classes.lineage(definition) if classes.is_own(each.definition))
        if self._is_called_a_fake(definition) or any(self._defines(each, "__getattr__") for each in own):
            return True
        return _is_patched_in(self, definition)

    def _is_called_a_fake(self, definition: Definition) -> bool:
        """Unless the name says that it is a module's, which has such a function, as `mock_json` has `dumps`."""
        if not _FAKE.search(definition.name):
            return False
        subject = _FAKE.sub("", definition.name).strip("_").lower()
        is_module = subject not in ("", dotted.top(self.owner)) and self.model.libraries.is_module(subject)
        return not (is_module and isinstance(self.model.libraries.origin(f"{subject}.{self.word}"), Definition))

    @property
    def _is_ambiguous(self) -> bool:
        """Whether unrelated classes are known to use the word. A method whose keyword changed keeps a common name."""
        return all(rule.entry.ambiguous for rule in self.model.rulebook.members.get(self.word, ()))

    def _on_mixin(self, definition: Definition, lineage: Sequence[Ancestor]) -> Receiver | None:
        """A class that is not the owner's subclass, but that some subclass combines with the owner."""
        classes = self.model.classes
        if not classes.is_own(definition):
            return None
        lineages = [classes.lineage(subclass) for subclass in classes.subclasses(definition)]
        combined = [each for each in lineages if self._verdict(each) is Verdict.OWNER]
        if not combined:
            return None
        inherited = {ancestor.key for each in combined for ancestor in each}
        others = [each for each in lineages if each[0].key not in inherited]
        if any(self._defines(ancestor) for ancestor in lineage):
            keys = ([ancestor.key for ancestor in each] for each in combined)
            comes_first = all(order.index(lineage[0].key) < order.index(self.owner_key) for order in keys)
            is_mixed = bool(others) or not comes_first or classes.offspring(definition).is_used_directly
        else:
            is_mixed = any(not a.key or self._defines(a) for each in others for a in each)
        doubt = Answer(Verdict.MIXED, "the class is used both with the library's class and without it")
        return Receiver(doubt if is_mixed else None, self._ties(lineage))

    def _verdict(self, lineage: Sequence[Ancestor]) -> Verdict:
        if self.model.rulebook.is_removed_member(self.owner, self.word):
            if self.model.classes.has_besides(lineage, External(self.owner), self.word):
                return Verdict.OTHER
        is_certain = True
        for ancestor in lineage:
            if ancestor.key == self.owner_key:
                return Verdict.OWNER if is_certain else Verdict.UNKNOWN
            if not self.model.classes.is_own(ancestor.definition) and self._is_librarys_own(ancestor):
                return Verdict.OTHER if is_certain else Verdict.UNKNOWN
            is_certain &= bool(ancestor.key)
        return Verdict.OTHER if is_certain else Verdict.UNKNOWN

    def _is_brought_back(self, lineage: Sequence[Ancestor]) -> bool:
        """By one of the project's classes, where the library has dropped a shorthand."""
        return self.model.rulebook.is_spelt_out(self.owner, self.word) and self._is_overridden(lineage)

    def _is_overridden(self, lineage: Sequence[Ancestor]) -> bool:
        return any(self.model.classes.is_own(each.definition) and self._defines(each) for each in lineage)

    def _is_librarys_own(self, ancestor: Ancestor) -> bool:
        """An installed class that still defines the word has not followed the rename."""
        return self.word in self.model.rulebook.members and self._defines(ancestor)

    def _defines(self, ancestor: Ancestor, word: str = "") -> bool:
        return bool(
            ancestor.definition and self.model.classes.member_definitions(ancestor.definition, word or self.word)
        )

    def _ties(self, lineage: Sequence[Ancestor]) -> frozenset[str]:
        own = [ancestor.key for ancestor in lineage if self.model.classes.is_own(ancestor.definition)]
        return frozenset({*(f"at {key}" for key in own), *(f"under {key}" for key in own[:1])})

    def _is_plain_import(self, receiver: Node, name: str) -> bool:
        """`import a.b as name` gives a module, installed or not. Examples leave the plainest imports out."""
        found = self.model.resolver.lookup(receiver, name).bindings
        if not found:
            return name == dotted.top(self.owner) or self._is_standard_name(f"{name}.{self.word}")
        return all(isinstance(binding.trail[-2], ast.Import) for _, binding in found)

    def _is_standard_name(self, path: str) -> bool:
        return self.model.layout.is_standard(path) and bool(self.model.libraries.has(path))

    def is_module(self, meaning: Meaning) -> bool:
        if isinstance(meaning, External):
            return self.model.libraries.is_module(self.model.libraries.newest(meaning.path))
        return isinstance(meaning, OwnModule)


def _is_patched_in(member: Member, definition: Definition) -> bool:
    """Whether a class is named in a function, or a statement outside one, that puts something in the owner's place."""
    model, word = member.model, dotted.last(member.owner)

    def search() -> list[Node]:
        targets = (site for site in model.index.sites(word, may_be_replaced) if replaces(model, site))
        return [site.enclosing(*FUNCTIONS) or site.statement for site in targets]

    return any(each.program.sites(definition.name, each.syntax) for each in model.once((replaces, word), search))


def libraries_behind(model: Model, value: Node, steps: int = 3) -> set[str]:
    """The libraries whose call or attribute an expression starts with, here or where its variable is set."""
    while inner := getattr(value.syntax, "func", None) or getattr(value.syntax, "value", None):
        if not isinstance(inner, ast.expr):
            return set()
        value = value.down(inner)
    found = {dotted.top(path) for path in paths(model.resolver.meanings(value))}
    name = getattr(value.syntax, "id", "")
    for program, binding in model.resolver.lookup(value, name).bindings if name and steps else ():
        if binding.value:
            found |= libraries_behind(model, Node(program, binding.statement).down(binding.value), steps - 1)
    return found


def class_behind(model: Model, receiver: Node) -> Definition | None:
    """The class for `self`, `cls`, `type(self)`, `self.__class__` and `super()`."""
    match receiver.syntax:
        case ast.Call(ast.Name("super"), []):
            method = receiver.enclosing(ast.FunctionDef, ast.AsyncFunctionDef)
            return enclosing_class(method) if method else None
        case ast.Call(ast.Name("super"), [first, _]):
            named = model.classes.named_class(receiver.down(first))
            return named if isinstance(named, Definition) else None
        case ast.Call(ast.Name("type"), [inner]) | ast.Attribute(inner, "__class__"):
            return class_behind(model, receiver.down(inner))
    return model.classes.class_of_self(receiver)


def is_accessor(owner: str) -> bool:
    """Whether an owner is an attribute of a class, as `pandas.Series.str` is."""
    return dotted.last(owner).islower() and dotted.last(dotted.parent(owner)).istitle()


def is_super(syntax: ast.AST) -> bool:
    return isinstance(syntax, ast.Call) and getattr(syntax.func, "id", "") == "super"

"""Turns ty's type for a receiver into an answer, if nothing that ty overlooks speaks against it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace

from erstwhile._packs import family_of

from .. import _dotted as dotted
from .._semantics.annotations import last_name
from .._semantics.array_results import TABLE_LIBRARY
from .._semantics.bindings import FUNCTIONS, parameters
from .._semantics.meanings import Definition, External
from .._semantics.program import Node
from .doubles import takers_of_doubles
from .hints.callers import MOST_ASKED, passed_arguments
from .hints.guards import open_assertions, open_guards
from .hints.renames import Renames
from .keepers import is_made_without, keeper_of
from .operands import deciding_operands
from .origins.bindings import Bindings
from .origins.facts import OtherValue, Step
from .origins.steps import Steps
from .origins.walk import OriginWalker
from .questions import Answer, Question, Verdict
from .relations import is_protocol
from .ty.copy import NotYet
from .ty.hover import Form, words
from .ty.types import Member, Type, Types
from .ty.workspace import Workspace

_LONGEST_TYPE = 60  # characters in a reason
_CERTAIN = (Verdict.OWNER, Verdict.OTHER)


class Verdicts:
    """Serves for one round: until ty is next shown a change."""

    def __init__(self, workspace: Workspace, renames: Renames) -> None:
        self._workspace, self._renames = workspace, renames
        self._types = Types(workspace)
        self._keepers: dict[tuple[str, str], Definition | None] = {}
        self._bindings = Bindings(self._types, renames, auditing=False)
        self._improver = OriginWalker(Steps(self._bindings))
        self._auditor = OriginWalker(Steps(Bindings(self._types, renames, auditing=True)))

    def answer(self, question: Question) -> Answer:
        """Raises `NotYet` if the question has to be asked again in the next round."""
        source = self._workspace.unit(question.path, question.unit)
        node = source.program.covering(question.start, question.end)
        if not isinstance(node.syntax, ast.expr) or node.text.strip("() \n") != _text(node, question):
            # Within a quoted annotation ty knows dotted names, and they can only be classes or modules.
            dotted = all(map(str.isidentifier, _text(node, question).split(".")))
            found = self._types.type_at(source, question.end - 1) if dotted else Type("Unknown", (Form.UNKNOWN,))
            return self._by_type(found, question, exact=True)
        found = self._improved_type(Step(node))
        exact = found.text.startswith("<class ") or [last_name(node.syntax)] == [cls.name for cls in found.classes]
        answer = self._by_type(found, question, exact=exact)
        if answer.verdict is not Verdict.OWNER and question.owner.startswith(f"{TABLE_LIBRARY}."):
            if self._is_array(node) and (passed_on := self._by_operands(node, question)):
                return passed_on
        if question.is_everyday and answer.verdict is Verdict.OTHER:
            return answer
        if answer.verdict not in _CERTAIN:
            self._improve(self._bindings.of_unknown_bases(found.classes))
            is_bare = question.is_everyday and answer.verdict is Verdict.UNKNOWN and not answer.is_likely
            return (is_bare and self._by_callers(node, question)) or answer
        if not exact and (doubt := self._stand_in(node, found, question, answer.verdict)):
            return doubt
        return self._objection(node, question, answer.verdict) or answer

    def _by_callers(self, value: Node, question: Question) -> Answer | None:
        """Others may pass a parameter anything, but what the project passes is evidence."""
        arguments = passed_arguments(self._workspace.model, value)
        answers = {each: self._by_type(self._improved_type(Step(each)), question, exact=False) for each in arguments}
        if not (owned := [each for each, it in answers.items() if it.verdict is Verdict.OWNER or it.is_likely]):
            return None
        reason = f"its type is not known, but {owned[0].place} gives it the library's `{dotted.last(question.owner)}`"
        has_rival = any(each.verdict in (Verdict.OTHER, Verdict.MIXED) for each in answers.values())
        has_rival |= len(arguments) > MOST_ASKED
        return Answer(Verdict.MIXED if has_rival else Verdict.UNKNOWN, reason, is_likely=not has_rival)

    def _is_array(self, value: Node) -> bool:
        identity = self._workspace.model.libraries.identity
        return any(dotted.top(identity(each)) == "numpy" for each in self._improved_type(Step(value)).classes)

    def _by_operands(self, array: Node, question: Question) -> Answer | None:
        """`numpy.abs(table)` is a table."""
        operands = deciding_operands(self._workspace.model, array, self._is_array)
        answers = [self._by_type(self._improved_type(Step(each)), question, exact=False) for each in operands]
        if all(each.verdict is Verdict.OTHER for each in answers):
            return None
        is_likely = any(each.verdict is Verdict.OWNER or each.is_likely for each in answers)
        return Answer(Verdict.UNKNOWN, "NumPy gives it the class of an operand", is_likely=is_likely)

    def _stand_in(self, node: Node, found: Type, question: Question, verdict: Verdict) -> Answer | None:
        """A declared type also admits the library's own subclasses and proxies."""
        model, relations = self._workspace.model, self._types.relations
        owners = self._renames.owners(question.owner)
        if verdict is Verdict.OTHER:
            package = dotted.top(question.owner)
            is_related = any(dotted.top(model.libraries.identity(cls)) == package for cls in found.classes)
            if is_related and any(map(relations.is_proxy, owners)):
                return Answer(
                    Verdict.MIXED, f"its type is `{_short(found.text)}`, which the library's proxy stands for"
                )
            return None
        if (key := (question.owner, question.member)) not in self._keepers:
            self._keepers[key] = keeper_of(model, relations, owners, question.member)
        keeper = self._keepers[key]
        if keeper and any(relations.descends(keeper, [cls]) for cls in found.classes):
            if not is_made_without(keeper, model, node):
                return Answer(Verdict.MIXED, f"it may be a `{keeper.name}`, which has its own `{question.member}`")
        return None

    def _improved_type(self, step: Step) -> Type:
        try:
            found = self._types.type_of(step.node)
        except NotYet:
            self._improve([step])
            raise
        if found.members == (Form.NEVER,):
            open_guards(step.node, self._workspace)
            open_assertions(step.node, self._workspace)
        elif not found.is_known or ((step.inside or step.called) and "Unknown" in found.text):
            self._improve([step])
        return found

    def _improve(self, steps: Iterable[Step]) -> None:
        if self._improver.walk(steps).waiting:
            raise NotYet

    def _by_type(self, found: Type, question: Question, *, exact: bool) -> Answer:
        members = [member for member in found.members if member not in (Form.NONE, Form.NEVER)]
        if not members:
            reason = "ty knows it only as None" if Form.NONE in found.members else "ty takes this code as unreachable"
            return Answer(Verdict.UNKNOWN, reason)
        verdicts = {self._verdict(member, question) for member in members}
        if Verdict.OWNER in verdicts:
            verdicts = {self._verdict_with_peers(member, question) for member in members}
        if verdicts == {Verdict.OWNER}:
            return Answer(Verdict.OWNER)
        if verdicts == {Verdict.OTHER} and (exact or not any(self._is_mixed_in(c, question) for c in found.classes)):
            return Answer(Verdict.OTHER)
        if Verdict.MIXED in verdicts or Verdict.OTHER in verdicts:
            if verdicts & {Verdict.OWNER, Verdict.MIXED} and all(self._is_no_rival(it, question) for it in members):
                return Answer(
                    Verdict.UNKNOWN, f"its type is `{_short(found.text)}`", is_likely=Verdict.OWNER in verdicts
                )
            return Answer(Verdict.MIXED, f"its type is `{_short(found.text)}`")
        if found.is_known:
            return Answer(Verdict.UNKNOWN, f"its type is `{_short(found.text)}`, which is not fully known")
        return Answer(Verdict.UNKNOWN, "its type is not known")

    def _verdict(self, member: Member, question: Question) -> Verdict:
        if not isinstance(member, Definition):
            return Verdict.OTHER if member is Form.PLAIN else Verdict.UNKNOWN
        owners, relations = self._renames.owners(question.owner), self._types.relations
        verdict, model = relations.relation(member, owners, question.member), self._workspace.model
        if verdict is Verdict.OWNER and model.rulebook.is_removed_member(question.owner, question.member):
            if model.classes.has_besides(model.classes.lineage(member), External(question.owner), question.member):
                return Verdict.OTHER
        if verdict is Verdict.OWNER and model.rulebook.is_spelt_out(question.owner, question.member):
            if any(model.classes.is_own(each) and each.defines(question.member) for each in relations.lineage(member)):
                return Verdict.OTHER
        if verdict is Verdict.OTHER and self._is_about_argument(question):
            if relations.has_owners_signature(member, owners, question.member):
                return Verdict.OWNER
        if verdict is Verdict.UNKNOWN and question.is_everyday and self._is_about_argument(question):
            if model.classes.is_own(member) and member.defines(question.member):
                return Verdict.OTHER  # whatever its bases are, this is the method that is called
        if verdict is Verdict.OTHER and not owners and self._may_be_missing_owner(member, question):
            return Verdict.UNKNOWN
        return verdict

    def _is_about_argument(self, question: Question) -> bool:
        rules = self._workspace.model.rulebook.members.get(question.member, ())
        return all(each.entry.of != question.owner for each in rules)

    def _is_no_rival(self, member: Member, question: Question) -> bool:
        """`frame["a"].mad()` can only have worked on a Series, whatever else the library says that it may return."""
        if self._verdict_with_peers(member, question) in (Verdict.OWNER, Verdict.UNKNOWN):
            return True
        model, lineage = self._workspace.model, self._types.relations.lineage
        is_packs = question.is_everyday or dotted.top(question.owner) in model.rulebook.packed
        if not (is_packs and isinstance(member, Definition)):
            return False
        if member.defines(question.member) and is_protocol(member):
            return False  # it stands for another library's class, as a driver's cursor does
        is_librarys = dotted.top(model.libraries.identity(member)) in family_of(dotted.top(question.owner))
        # Where only an argument changed, its siblings have the method too, as `NaT` has `floor`.
        if self._is_about_argument(question) and is_librarys:
            return True
        is_packed = is_librarys or dotted.top(model.libraries.identity(member)) in model.rulebook.packed
        owners = (each for each in lineage(member) if each.defines(question.member))
        forms = [form.syntax for owner in owners for form in owner.node.bindings(question.member)]
        return is_packed and not any(self._may_take_keywords(form, question) for form in forms)

    def _may_take_keywords(self, method: ast.AST, question: Question) -> bool:
        """An array's `sort` takes no `ascending`."""
        program = self._workspace.unit(question.path, question.unit).program
        member = program.covering(question.start, question.end).up()
        if not (member.is_called and isinstance(method, FUNCTIONS)) or method.args.kwarg or _is_decorated(method):
            return True
        given = {each.arg for each in getattr(member.parent, "keywords", ()) if each.arg}
        return given <= {each.arg for each in parameters(method.args)}

    def _verdict_with_peers(self, member: Member, question: Question) -> Verdict:
        peers = (self._verdict(member, replace(question, owner=peer)) for peer in question.peers)
        return Verdict.OWNER if Verdict.OWNER in peers else self._verdict(member, question)

    def _is_mixed_in(self, cls: Definition, question: Question) -> bool:
        """Does a subclass in the project bring the owner in as another base?"""
        classes = self._workspace.model.classes
        if not classes.is_own(cls):
            return False
        owners, relations = self._renames.owners(question.owner), self._types.relations
        for heir in classes.subclasses(cls):
            verdict = relations.relation(heir, owners, question.member)
            if verdict is Verdict.OWNER or (verdict is Verdict.UNKNOWN and not cls.defines(question.member)):
                return True
        return False

    def _may_be_missing_owner(self, cls: Definition, question: Question) -> bool:
        """The owner was not found at its path, but this class, or one above it, is from the same library."""
        package = question.owner.partition(".")[0]
        paths = (found.path for found in self._types.relations.lineage(cls))
        return any(package in (path.stem, *path.parts) for path in paths)

    def _objection(self, node: Node, question: Question, verdict: Verdict) -> Answer | None:
        origins = self._auditor.walk([Step(node)])
        waiting, objections = origins.waiting, []
        for other in origins.others:
            try:
                objections.append(self._against(other, question, verdict))
            except NotYet:
                waiting = True
        if waiting:
            raise NotYet
        objections += [Answer(Verdict.UNKNOWN, doubt.reason) for doubt in origins.doubts]
        if verdict is Verdict.OWNER and origins.promisers:
            objections.append(self._double(question, origins.promisers))
        found = sorted(filter(None, objections), key=lambda answer: answer.verdict is not Verdict.MIXED)
        # An unknown receiver may be rewritten on request, which must not happen to one known to hold something else.
        if verdict is Verdict.OTHER:
            return next((Answer(Verdict.MIXED, each.reason) for each in found), None)
        return next((replace(each, is_typed=True) for each in found), None)

    def _double(self, question: Question, promisers: Iterable[str]) -> Answer | None:
        model, owners = self._workspace.model, self._renames.owners(question.owner)
        key = (takers_of_doubles, question.owner, question.member)
        takers = model.once(key, lambda: takers_of_doubles(model, self._types.relations, owners, question.member))
        if double := next(filter(None, map(takers.get, promisers)), None):
            return Answer(Verdict.MIXED, f"it may be given the `{double.name}` of {double.node.place}")
        return None

    def _against(self, other: OtherValue, question: Question, verdict: Verdict) -> Answer | None:
        step = other.step
        if step.node.text in ("None", "[]", "{}", "()", "set()"):
            return None
        found = self._improved_type(step)
        seen = [self._types.type_of(node) for node in other.seen]
        members = [member for member in found.members if member not in (Form.NONE, Form.NEVER)]
        if other.is_argument:
            # An argument that lacks the member would fail in any case, and may be meant for a namesake.
            members = [each for each in members if self._may_stand_in(each, question, verdict)]
        elif other.declared:
            members = [member for member in members if self._is_concrete(member)]
        if found.members == (Form.NEVER,) and not other.declared:
            return Answer(Verdict.UNKNOWN, f"it may come from code that ty takes as unreachable at {step.node.place}")
        if not members or (found.is_known and self._is_like(found, seen, other)) or self._is_go_between(found, step):
            return None
        is_receiver = step.direct and not step.inside and (not step.called or found.text.startswith("<class "))
        judge = self._verdict_with_peers if verdict is Verdict.OWNER else self._verdict
        if is_receiver and all(judge(member, question) is verdict for member in members):
            return None
        if all(member is Form.UNKNOWN for member in members):
            return Answer(Verdict.UNKNOWN, f"it may come from a value of unknown type at {step.node.place}")
        return Answer(Verdict.MIXED, f"it may come from `{_short(found.text)}` at {step.node.place}")

    def _is_go_between(self, found: Type, step: Step) -> bool:
        """A descriptor or a proxy by which a pack's library hands out what it declares, such as `flask.request`."""
        model, lineage = self._workspace.model, self._types.relations.lineage
        if model.rulebook.packed.isdisjoint(step.node.program.path.parts) or any(
            map(model.classes.is_own, found.classes)
        ):
            return False
        ancestors = [each for cls in found.classes for each in lineage(cls)]
        return any(each.defines("__get__") or each.name.endswith("Proxy") for each in ancestors)

    def _may_stand_in(self, member: Member, question: Question, verdict: Verdict) -> bool:
        if not isinstance(member, Definition) or self._verdict(member, question) is verdict:
            return False
        lineage, classes = self._types.relations.lineage(member), self._workspace.model.classes
        if verdict is Verdict.OTHER:
            return self._verdict(member, question) is Verdict.OWNER
        return any(classes.is_own(cls) and classes.member_definitions(cls, question.member) for cls in lineage)

    def _is_concrete(self, member: Member) -> bool:
        return isinstance(member, Definition) and not self._types.relations.has_unknown_base(member)

    def _is_like(self, found: Type, seen: Sequence[Type], other: OtherValue) -> bool:
        names = {word for known in seen for word in words(known.text)}
        if other.as_item:
            inner = words(found.text.partition("[")[2]) if other.step.inside else words(found.text)
            return (other.step.inside or not other.step.direct or "[" in found.text) and bool(inner) and inner <= names
        classes = [cls for known in seen for cls in known.classes]
        if Form.PLAIN in found.members or not all(self._types.relations.descends(c, classes) for c in found.classes):
            return False
        return not (other.step.inside or other.step.called) or words(found.text.partition("[")[2]) <= names


def _is_decorated(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(last_name(each) != "overload" for each in method.decorator_list)


def _text(node: Node, question: Question) -> str:
    return node.program.code[question.start : question.end].decode(errors="replace").strip("() \n")


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TYPE else text[: _LONGEST_TYPE - 3] + "..."

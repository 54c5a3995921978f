"""Works out from the library's source what OLD names, and so which entries the rename needs."""

from __future__ import annotations

import ast
import builtins
import difflib
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from erstwhile._chains import Chains
from erstwhile._manifest import Entry

from ... import _dotted as dotted
from ..._errors import UsageError
from ..._semantics.annotations import last_name
from ..._semantics.bindings import FUNCTIONS
from ..api import Api
from ..objects import ApiObject, Kind
from ..presence import constructor_of, is_record, signature_of
from ..public import Surface

_CONSTRUCTORS = ("__init__", "__new__")
_FORM = re.compile(r"([^()]+)(?:\(([^()=]+)=?\))?")


@dataclass(frozen=True, slots=True)
class Subject:
    """What is renamed. `found` is the module or the named object, or else what has the member or the parameter."""

    kinds: tuple[str, ...]  # a record's field is both a member and a parameter
    found: ApiObject
    old: str  # `of`, `old` and `new` are as the manifest spells them
    new: str
    of: str = ""
    ambiguous: bool = False

    def entries(self, template: Entry) -> list[Entry]:
        template = template._replace(of=self.of, old=self.old, new=self.new)
        return [template._replace(kind=kind, ambiguous=self.ambiguous and kind == "member") for kind in self.kinds]


def path_of(text: str) -> str:
    """A dotted path, from any of `a.b.c`, `a:b.c` and `a.b(c)`."""
    form = _FORM.fullmatch(text.strip())
    path = dotted.join(form[1].replace(":", ".", 1), form[2] or "") if form else ""
    for word in path.split("."):
        if keyword.iskeyword(word):
            raise UsageError(f"`{word}` is a Python keyword, and cannot be a name")
        if not word.isidentifier():
            raise UsageError(f"`{text}` is not a name or a dotted path such as package.name")
    return path


def find_subject(api: Api, old_text: str, new_text: str, earlier: Sequence[Entry]) -> Subject:
    old, new = path_of(old_text), path_of(new_text)
    new = new if "." in new else dotted.join(dotted.parent(old), new)
    if old == new:
        raise UsageError(f"`{old}` already has that name")
    if any(old == package.name for package in api.packages):
        raise UsageError(f"`{old}` is a top-level package; nothing would be left to serve its old name")
    scope = api.find(dotted.parent(old))
    scope = scope and api.original(scope)
    if scope is None or not api.owns(scope.path) or scope.kind is Kind.IMPORT:
        raise _missing(api, old, earlier)
    if api.module(old) and "(" not in old_text:
        return _module(api, old, new)
    if scope.kind is Kind.MODULE:
        if "(" in old_text or not api.member(scope, dotted.last(old)):
            raise _missing(api, old, earlier)
        return _name(api, scope, old, new, earlier)
    if api.find(dotted.parent(new)) is not api.find(dotted.parent(old)):
        raise UsageError(f"`{dotted.last(old)}` cannot move out of `{dotted.parent(old)}`; give NEW as one word")
    subject = _inside(api, scope, dotted.last(old), dotted.last(new), is_parameter="(" in old_text)
    if subject is None:
        raise _missing(api, old, earlier)
    typed = [path for path in dotted.prefixes(old) if api.find(path) is subject.found]
    known = [entry.of for entry in earlier if entry.of and api.find(entry.of) is subject.found]
    own = [path for path in (*known, *typed) if _is_own_path(api, path, subject.found)]
    return replace(subject, of=own[0] if own else Surface(api).path(subject.found))


def _is_own_path(api: Api, path: str, found: ApiObject) -> bool:
    """Not one through a subclass that only inherits it."""
    return not (owner := api.owner(found)) or api.find(dotted.parent(path)) is owner


def _module(api: Api, old: str, new: str) -> Subject:
    found = api.find(old)
    assert found
    if found.kind is not Kind.MODULE:
        raise _namesakes(old)
    if found.node is None:
        raise UsageError(f"`{old}` is compiled, or its source cannot be read")
    if dotted.is_within(new, old):
        raise UsageError(f"`{old}` cannot move into itself")
    if dotted.top(new) != dotted.top(old) or not api.is_package(dotted.parent(new)):
        raise UsageError(f"`{dotted.parent(new)}` is no package of `{dotted.top(old)}`; create it first")
    return Subject(("module",), found, old, new)


def _name(api: Api, module: ApiObject, old: str, new: str, earlier: Sequence[Entry]) -> Subject:
    word = dotted.last(old)
    found = api.member(module, word)
    assert found
    if found.kind is Kind.MODULE and found.name == word and api.owns(found.path):
        raise UsageError(f"`{old}` is the module `{found.path}`; give that path to move it")
    if api.find(dotted.join(dotted.parent(new), word)) is not found:
        raise UsageError(
            f"`{old}` would have to move to `{dotted.parent(new)}`, and only whole modules are moved; "
            "move it by hand and add its entry, and `erstwhile migrate` rewrites the uses"
        )
    # A chain holds only if this entry spells the object as the one before it did.
    chains = Chains(earlier)
    ends = [chains.newest(entry).new for entry in earlier if entry.kind == "name"]
    parent = next((dotted.parent(end) for end in ends if dotted.last(end) == word and api.find(end) is found), "")
    parent = parent or dotted.parent(new)
    for path in api.module_names():
        if dotted.last(path) == word and api.find(path) is found:
            raise _namesakes(path)
    return Subject(("name",), found, f"{parent}.{word}", f"{parent}.{dotted.last(new)}")


def _namesakes(path: str) -> UsageError:
    return UsageError(f"`{path}` is both a module and a name in its package, which an entry cannot tell apart")


def _inside(api: Api, scope: ApiObject, old: str, new: str, *, is_parameter: bool) -> Subject | None:
    if scope.name in _CONSTRUCTORS and (owner := api.owner(scope)):
        return _parameter(api, owner, scope, old, new)
    if scope.kind is not Kind.CLASS:
        return _parameter(api, scope, scope, old, new)
    definers = [each for each in api.lineage(scope) if old in each.members]
    if definers and (not is_parameter or _is_field(api, definers[0], old)):
        return _member(api, definers, old, new)
    constructor = constructor_of(api, scope)
    return _parameter(api, api.owner(constructor) or scope, constructor, old, new) if constructor else None


def _member(api: Api, definers: list[ApiObject], old: str, new: str) -> Subject:
    owner, first = definers[0], definers[-1]
    if not api.owns(first.path):
        raise UsageError(f"`{old}` belongs to `{first.path}`, which is not part of this library")
    if owner is not first:
        raise UsageError(f"`{owner.path}.{old}` overrides `{first.path}.{old}`; rename that, and its overrides follow")
    if special := next((word for word in (old, new) if word.startswith("__")), None):
        raise UsageError(f"Python gives `{special}` a meaning of its own in a class, which no alias can keep")
    for base, _ in (base for each in api.lineage(owner) for base in api.bases(each)):
        if hasattr(getattr(builtins, base, object), old):
            raise UsageError(f"`{old}` belongs to `{base}`, which is not part of this library")
    _refuse_structural(api, owner)
    kinds = ("member", "parameter") if _is_field(api, owner, old) else ("member",)
    others = (each for each in Surface(api).classes() if owner not in api.lineage(each))
    return Subject(kinds, owner, old, new, ambiguous=any(api.member(each, old) for each in others))


def _refuse_structural(api: Api, owner: ApiObject) -> None:
    inherited = (
        written for each in api.lineage(owner) for written, _ in api.bases(each) if written.endswith("TypedDict")
    )
    for base in map(dotted.last, [*(written for written, _ in api.bases(owner)), *inherited]):
        if base in ("Protocol", "TypedDict"):
            raise UsageError(f"`{owner.path}` is a {base}: what fits it does not inherit from it, and so gets no alias")


def _is_field(api: Api, owner: ApiObject, word: str) -> bool:
    """Whether the constructor is made from the class's fields, and takes this one."""
    node, value = owner.members[word].node, owner.members[word].value
    if not is_record(api, owner) or constructor_of(api, owner):
        return False
    if any(ast.unparse(each) == "init=False" for each in getattr(value, "keywords", ())):
        return False
    if isinstance(node, ast.AnnAssign):
        return isinstance(node.target, ast.Name) and "ClassVar" not in ast.unparse(node.annotation)
    return isinstance(value, ast.Call) and last_name(value) in ("ib", "attrib", "field")


def _parameter(api: Api, taker: ApiObject, function: ApiObject, old: str, new: str) -> Subject | None:
    parameter = next((each for each in signature_of(api, function) if each.name == old), None)
    if not parameter or not isinstance(function.node, FUNCTIONS):
        return None
    if not api.owns(function.path):
        raise UsageError(f"`{old}` belongs to `{function.path}`, which is not part of this library")
    if not parameter.by_keyword:
        raise UsageError(f"`{old}` is positional-only: no caller can name it, so it needs no entry")
    if owner := api.owner(function):
        _refuse_structural(api, owner)
    for base in api.lineage(owner)[:0:-1] if owner and function.name not in _CONSTRUCTORS else ():
        above = base.members.get(function.name)
        if above and any(each.name == old and each.by_keyword for each in signature_of(api, above)):
            advice = "rename it there, and the overrides follow" if api.owns(above.path) else "its callers rely on that"
            raise UsageError(f"`{function.path}` overrides `{above.path}`, which has `{old}` too; {advice}")
    return Subject(("parameter",), taker, old, new)


def _missing(api: Api, path: str, earlier: Sequence[Entry]) -> UsageError:
    for entry in earlier:
        if entry.kind in ("name", "module", "member", "parameter"):
            if dotted.is_within(path, dotted.join(entry.of, entry.old)):
                return UsageError(f"`{entry.subject}` was renamed in {entry.since}, to `{entry.replacement}`")
    known = next((prefix for prefix in dotted.prefixes(path)[1:] if api.find(prefix)), dotted.top(path))
    scope, word = api.find(known), dotted.top(dotted.below(path, known))
    if api.unreadable:
        return UsageError("\n".join(f"{file}: {cause}" for file, cause in api.unreadable.items()))
    if scope is None or not api.owns(scope.path) or scope.kind is Kind.IMPORT:
        return UsageError(f"`{known}` is not defined in this library")
    words = [*api.bindings(scope), *(each.name for each in signature_of(api, scope))]
    words += [dotted.last(name) for name in api.module_names() if dotted.parent(name) == scope.path]
    close = difflib.get_close_matches(word, [each for each in words if each != word], 1)
    what = "parameter " if scope.kind is Kind.FUNCTION else ""
    return UsageError(f"`{known}` has no {what}`{word}`" + (f"; did you mean `{close[0]}`?" if close else ""))

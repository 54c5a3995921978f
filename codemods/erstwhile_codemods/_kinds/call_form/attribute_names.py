"""Strings that name an attribute of the class with which a chain of calls starts, as in `query(A).join("b")`."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ... import _dotted as dotted
from ..._semantics.annotations import last_word
from ..._semantics.meanings import Definition, Meaning
from ..._semantics.model import Model
from ..._semantics.program import Node
from ..._semantics.value_flow import assigned_values
from ..._uses import Proposal, Splice


def as_attributes(model: Model, call: Node, starts: Sequence[str], *, is_link: bool) -> Proposal:
    """Nothing unless each argument is such a name. The call is a link of the chain, or an argument of one."""
    link = call if is_link else call.up()
    if not isinstance(link.syntax, ast.Call) or not isinstance(link.syntax.func, ast.Attribute):
        return ()
    roots, given = _walk(model, link.down(link.syntax.func, link.syntax.func.value), starts)
    root = roots[0] if len(roots) == 1 else None
    if not root or not (path := dotted.of_node(root.syntax)):
        return ()
    resolver, owner = model.resolver, model.classes.named_class(root)
    if resolver.named(call, dotted.top(path)) != resolver.named(root, dotted.top(path)):
        return ()
    rivals = [rival for each in given if (rival := model.classes.named_class(each)) not in (None, owner)]
    edits = []
    for argument in call.children(vars(call.syntax)["args"]):
        name = getattr(argument.syntax, "value", None)
        # One that another class adds may not be there yet, and a later link may have moved on to another class.
        if not isinstance(name, str) or not _has(model, owner, name) or any(_has(model, it, name) for it in rivals):
            return ()
        edits.append(Splice(call.program.key, *argument.span, (f"{path}.{name}",)))
    return tuple(edits)


def _walk(model: Model, last: Node, starts: Sequence[str]) -> tuple[list[Node | None], list[Node]]:
    """What each way back through links and variables starts with, or None; and the arguments on the way."""
    links, roots, given = [last], list[Node | None](), list[Node]()
    for link in links:
        earlier = assigned_values(model, link)
        match link.syntax:
            case ast.Call(function, [first], []) if last_word(function) in starts:
                roots.append(link.down(first))
            case ast.Attribute(holder, word) if word in starts:
                roots.append(link.down(holder))
            case ast.Call(ast.Attribute(holder, word) as method, arguments) if word not in starts:
                given += link.children(arguments)
                earlier = [link.down(method, holder)]
            case _ if not earlier:
                roots.append(None)
        links += [each for each in earlier if each not in links]
    return roots, given


def _has(model: Model, owner: Meaning, name: str) -> bool:
    return isinstance(owner, Definition) and any(each.defines(name) for each in model.classes.own_lineage(owner))

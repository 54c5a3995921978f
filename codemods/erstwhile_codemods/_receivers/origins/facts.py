"""What following a value back to its origins turns up."""

from __future__ import annotations

from dataclasses import dataclass

from ..._semantics.program import Node

RESULT_OF = "-> "


@dataclass(frozen=True, slots=True)
class Step:
    """An expression on whose type the receiver's depends."""

    node: Node
    inside: bool = False  # what matters is what it holds or yields
    direct: bool = True  # the receiver is this value or one of its items, and not an attribute of it
    called: bool = False  # the other two speak of what calling it returns

    def to(self, node: Node, *, inside: bool | None = None, direct: bool = True) -> Step:
        """Without `inside`, a step to the same value under another name."""
        if inside is None:
            return Step(node, self.inside, self.direct and direct, self.called)
        return Step(node, inside, self.direct and direct)

    def to_callee(self, node: Node) -> Step:
        return Step(node, self.inside or self.called, self.direct, called=True)


@dataclass(frozen=True, slots=True)
class Global:
    """The expression of `step` stands for a name in another module."""

    step: Step
    module: Node
    name: str


@dataclass(frozen=True, slots=True)
class OtherValue:
    """A value that can reach the receiver on a way that ty may not see. It has to be like those that ty saw."""

    step: Step
    seen: tuple[Node, ...]
    as_item: bool = False  # `seen` are containers, and the value goes into them
    declared: bool = False  # an annotation vouches for it, unless it is known to be something else
    is_argument: bool = False  # it is given for an annotated parameter, perhaps of a namesake


@dataclass(frozen=True, slots=True)
class Doubt:
    """A way to the receiver that cannot be followed. It is void if `unless` was followed anyway."""

    reason: str
    unless: Node | None = None


@dataclass(frozen=True, slots=True)
class Promise:
    """The annotation of a parameter, a field or a result speaks for the receiver, and nothing holds code to it."""

    taker: str  # the name by which the function or class is called, after `RESULT_OF` for a result


Fact = Step | Global | OtherValue | Doubt | Promise

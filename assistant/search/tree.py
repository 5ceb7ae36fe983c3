"""The AND/OR graph. A node needs one of its edges, and an edge needs all of its children.

Equal states share a node. No edge leads back to an ancestor, so the graph stays acyclic.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Generic

from assistant.actions.proof import Proof, S, Step
from assistant.sources.proposal import A, Choice

_SURE_WEIGHT = 1.5


@dataclass(eq=False, repr=False)  # Its text would follow every path through the graph.
class Node(Generic[S, A]):
    state: S
    value: float  # the mean of the first estimate and of all that was backed up since
    visits: int = 1
    effort: float = 0.0  # seconds spent at and beneath this node
    untried: list[Choice[A]] | None = None  # None until expanded; the best is last
    tried: dict[A, "Edge[S, A] | None"] = field(default_factory=dict)  # not worth a second run
    total_weight: float = 0.0
    edges: list["Edge[S, A]"] = field(default_factory=list)
    parents: list["Edge[S, A]"] = field(default_factory=list)
    outcomes: set[Hashable] = field(default_factory=set)
    proof: "Edge[S, A] | None" = None
    is_covered: bool = False  # It has a proof, though that may rest on assumptions.
    dead: bool = False
    is_false: bool = False
    running: int = 0  # pieces of work that threads have begun here, or that wait for more time

    @property
    def is_settled(self) -> bool:
        return self.proof is not None or self.dead

    def connect(
        self, action: A, step: Step[S], children: list["Node[S, A]"], weight: float
    ) -> "Edge[S, A] | None":
        """None if the step leads back, or to goals that another edge has."""
        if not set(children).isdisjoint(self.ancestors()):
            return None
        for edge in self.edges:
            if edge.children == children and not edge.step.assumptions:
                edge.weight = max(edge.weight, weight)
                return None
        self.edges.append(edge := Edge(self, action, step, children, weight))
        for child in children:
            child.parents.append(edge)
        return edge

    def ancestors(self) -> Iterator["Node[S, A]"]:
        """This node too."""
        seen, stack = {self}, [self]
        while stack:
            node = stack.pop()
            yield node
            fresh = {edge.parent for edge in node.parents} - seen
            seen |= fresh
            stack += fresh


@dataclass(eq=False)
class Edge(Generic[S, A]):
    parent: Node[S, A]
    action: A
    step: Step[S]
    children: list[Node[S, A]]
    weight: float
    prior_factor: float = 1.0  # what has been learnt of the step since it was weighed
    effort: float = 0.0

    @property
    def open_children(self) -> list[Node[S, A]]:
        return [child for child in self.children if child.proof is None]

    @property
    def open_weight(self) -> float:
        """A low weight is doubt that all the children will fall. Each that does removes some."""
        if self.weight >= _SURE_WEIGHT or len(self.children) < 2:
            return self.weight
        share = sum(not child.is_covered for child in self.children) / len(self.children)
        return float(_SURE_WEIGHT * (self.weight / _SURE_WEIGHT) ** share)

    @property
    def value(self) -> float:
        return prod(child.value for child in self.open_children)

    @property
    def is_live(self) -> bool:
        pending = self.open_children
        return bool(pending) and not any(child.dead for child in pending)


def settle(node: Node[S, A]) -> None:
    """Marks `node` proved or dead if it now is, and then whatever follows above it."""
    stack = [node]
    while stack:
        node = stack.pop()
        if node.is_settled:
            continue
        complete = (e for e in node.edges if not e.open_children and not e.step.assumptions)
        node.proof = next(complete, None)
        if node.proof is None:
            is_spent = node.untried == [] and not node.running
            node.dead = node.is_false or (is_spent and not any(e.is_live for e in node.edges))
        was_covered = node.is_covered
        node.is_covered = any(all(c.is_covered for c in e.children) for e in node.edges)
        if node.is_settled or node.is_covered != was_covered:
            stack += [edge.parent for edge in node.parents]


def extract(root: Node[S, A]) -> Proof[S] | None:
    """A clean proof if there is one, or else one that rests on assumptions."""
    known: dict[Node[S, A], Proof[S] | None] = {}

    def prove(node: Node[S, A]) -> Proof[S] | None:
        if node not in known:
            known[node] = None
            for edge in [node.proof] if node.proof else node.edges:
                children = [proof for child in edge.children if (proof := prove(child))]
                if len(children) == len(edge.children):
                    known[node] = Proof(node.state, edge.step, tuple(children))
                    break
        return known[node]

    return prove(root)

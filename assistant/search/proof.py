"""Reads a proof off a finished search."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

from assistant.search.proposal import A, S, Step
from assistant.search.tree import Node


@dataclass(frozen=True)
class Proof(Generic[S]):
    """`children[i]` proves `step.states[i]`, or a state with the same key."""

    state: S
    step: Step[S]
    children: tuple["Proof[S]", ...] = ()

    def parts(self) -> Iterator["Proof[S]"]:
        yield self
        for child in self.children:
            yield from child.parts()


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

"""A hypothesis that starts with `∀` over numbers, and its instances."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from assistant.actions.goal import NUMBERS
from assistant.algebra.expression import assumptions, carrier
from assistant.algebra.values import Point, Value
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_VARIABLES = 3


@dataclass(frozen=True)
class Rule:
    proof: str
    binders: tuple[EntityId, ...]  # variables and premises, in order
    variables: tuple[EntityId, ...]
    conclusion: EntityId
    calls: tuple[EntityId, ...]  # of functions of the context, on arguments that vary

    def instance(
        self,
        at: Callable[[EntityId, Point], Value],
        point: Point,
        texts: dict[EntityId, str],
        by: str,
    ) -> str | None:
        """Its proof, or None if a premise fails. Last premises of unknown truth are kept."""
        words = [self.proof]
        for place, binder in enumerate(self.binders):
            if binder in self.variables:
                words.append(texts[binder])
            elif holds := at(binder, point):
                words.append(f"(by {by})")
            else:
                is_last = not set(self.binders[place:]) & set(self.variables)
                return " ".join(words) if holds is None and is_last else None
        return " ".join(words)


def is_call(graph: Hypergraph, entity: EntityId) -> bool:
    found = graph[entity]
    return found.form is Form.CALL and graph[found.operands[0]].form is Form.VARIABLE


def rules(graph: Hypergraph) -> Iterator[Rule]:
    for proof, statement in assumptions(graph):
        binders, variables = [], []
        while graph[statement].form in (Form.FORALL, Form.ARROW):
            binders.append(graph[statement].operands[0])
            variables += binders[-1:] * (graph[statement].form is Form.FORALL)
            statement = graph[statement].operands[1]
        is_numeric = all(carrier(graph, v) in NUMBERS and graph[v].roles == "e" for v in variables)
        if is_numeric and 0 < len(variables) <= MAX_VARIABLES:
            inside = (e for e in graph.visible(statement) if is_call(graph, e))
            calls = tuple(e for e in inside if set() < graph.free_bound[e] <= set(variables))
            yield Rule(proof, tuple(binders), tuple(variables), statement, calls)

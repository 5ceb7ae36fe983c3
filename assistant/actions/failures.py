"""Remembers what has failed, so that no tactic is run again on a goal that gives it nothing new.

Most steps change one hypothesis or the target, and most tactics read only a part of the goal. One
that has failed will fail again where that part is the same, or has only lost some facts.
"""

from collections import defaultdict
from collections.abc import Hashable
from itertools import count
from math import inf
from typing import NamedTuple

from assistant.actions.action import EVERYWHERE, Action, Built, Operand, Pointer
from assistant.actions.goal import ORDERS
from assistant.actions.operators import Slot
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

_READ_NO_FACTS = (
    "rfl ac_rfl decide decide_kernel ring abel group noncomm_ring exact apply rw simp simp_only "
    "norm_num ring_nf push_cast norm_cast push_not unfold split gcongr congr constructor"
)
_READ_ARITHMETIC = "omega linarith nlinarith positivity"
_READ_ALL = "grind aesop tauto bound solve_by_elim library_search assumption contradiction"
_READS = {
    name: part
    for part, names in enumerate((_READ_NO_FACTS, _READ_ARITHMETIC, _READ_ALL))
    for name in names.split()
}
_ARITHMETIC = ORDERS | {"Eq", "Ne", "Not", "And", "Or", "Iff", "Exists", "Dvd.dvd", "False"}


class _Numbered(NamedTuple):
    """A goal's terms as numbers, which are equal if the terms are, whatever goals they are in."""

    graph: Hypergraph
    terms: list[int]
    implicit: frozenset[int]  # instances and the values of `let`s, which any tactic may use
    facts: tuple[frozenset[int], ...]  # none; the arithmetic ones; all


class Failures:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self._goals: dict[int, _Numbered] = {}
        self._failed: dict[Hashable, list[tuple[frozenset[int], float]]] = defaultdict(list)

    def record(self, graph: Hypergraph, action: Action, seconds: float) -> None:
        """`seconds` is how long it ran before it was stopped, or infinity if it gave up."""
        if seen := self._seen_by(graph, action):
            self._failed[seen[0]].append((seen[1], seconds))

    def longest_try(self, graph: Hypergraph, action: Action) -> float:
        """Zero if it has not been tried on all that it can use of this goal."""
        if not (seen := self._seen_by(graph, action)):
            return 0.0
        key, facts = seen
        # With fewer facts, a tactic that ran out of time may well be quicker.
        tries = (s for had, s in self._failed[key] if had == facts or (had > facts and s == inf))
        return max(tries, default=0.0)

    def _seen_by(self, graph: Hypergraph, action: Action) -> tuple[Hashable, frozenset[int]] | None:
        if action.name not in _READS or action.then:
            return None
        if (goal := self._goals.get(id(graph))) is None:
            goal = self._goals[id(graph)] = self._numbered(graph)
        slots = dict(zip(action.operator.slots, action.operands, strict=True))
        location = slots.get(Slot.LOCATION)
        reads_all = location == EVERYWHERE or slots.get(Slot.FACTS) == (EVERYWHERE,)
        ignores_target = action.name == "contradiction" or isinstance(location, Pointer)
        target = None if ignores_target else goal.terms[graph.target]
        key = action.name, _shape(action.operands, goal.terms), target, goal.implicit
        return key, goal.facts[-1 if reads_all else _READS[action.name]]

    def _numbered(self, graph: Hypergraph) -> _Numbered:
        terms: list[int] = []
        for form, label, operands, type_, _, levels, _ in graph.entities:
            parts = operands or (() if type_ is None else (type_,))
            terms.append(self._numbers[form, label, levels, *[terms[part] for part in parts]])

        def is_arithmetic(fact: EntityId) -> bool:
            return graph.head(fact) in _ARITHMETIC or graph[fact].form is Form.ARROW

        implicit = [local.entity for local in graph.context if graph[local.entity].roles == "c"]
        implicit += [local.value for local in graph.context if local.value is not None]
        everything = [graph.type_of(local.entity) for local in graph.context]
        groups = (implicit, (), filter(is_arithmetic, graph.facts), everything)
        sets = [frozenset(terms[entity] for entity in group) for group in groups]
        return _Numbered(graph, terms, sets[0], tuple(sets[1:]))


def _shape(operand: Operand, terms: list[int]) -> Hashable:
    match operand:
        case Pointer(entity):
            return terms[entity]
        case Built(template, parts):
            return template, _shape(parts, terms)
        case tuple():
            return tuple(_shape(part, terms) for part in operand)
    return operand

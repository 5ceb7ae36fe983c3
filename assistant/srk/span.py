"""The energy of Algorithm 2 at its lowest degree bound, where each witness is a number.

It is min ‖h − Σ gᵢ fᵢ‖² / ‖h‖² over the goal's hypotheses fᵢ, with gᵢ ≥ 0 for an inequality. So it
falls only when a new fact is added, and it costs little however high the degree is.
"""

from functools import cached_property
from typing import NamedTuple

from assistant.algebra.expression import Relation, carrier, relation
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter
from lean_bridge.hypergraph.graph import EntityId

MAX_FACTS = 40
MAX_MONOMIALS = 2000
_ZERO = 1e-20
_LEAST_WEIGHT = 1e-12


class Known(NamedTuple):
    """A hypothesis that compares `gap` with zero."""

    proof: EntityId
    said: Relation
    gap: Polynomial


class Span:
    def __init__(self, query: Query) -> None:
        graph, goal = query.graph, relation(query.graph, query.graph.target)
        domains = ("Rat", "Int", "Real") if query.has_mathlib else ("Rat", "Int")
        if not goal or goal.symbol not in "=≤" or carrier(graph, goal.left) not in domains:
            raise DeclinedError("the goal is no `=` or `≤` between numbers")
        if len(graph.facts) > MAX_FACTS:
            raise DeclinedError("too many hypotheses")
        self.query, self.goal, self.domain = query, goal, graph.type_of(goal.left)
        self.lifter = Lifter(query, clear_denominators=False)
        self.gap = self._gap(goal)
        usable = "=" if goal.symbol == "=" else "=≤<"
        said = ((h.entity, relation(graph, graph.type_of(h.entity))) for h in graph.hypotheses)
        self.known = [
            Known(proof, found, self._gap(found))
            for proof, found in said
            if found and found.symbol in usable and graph.type_of(found.left) == self.domain
        ]

    @property
    def energy(self) -> float:
        return self._solution[0]

    @property
    def used(self) -> list[str]:
        """The names of the hypotheses in the best witness."""
        return [self.query.spell(proof) for proof in self._solution[1]]

    def closing(self) -> str | None:
        """At zero energy, the steps that should close the goal."""
        if self.energy:
            return None
        if self.query.has_mathlib:
            return f"linarith only [{', '.join(self.used)}]"
        graph = self.query.graph
        names = (graph[h.entity].label for h in graph.hypotheses if graph[h.entity].roles != "c")
        idle = " ".join(name for name in names if name not in self.used)
        return f"clear {idle}\ngrind" if idle else "grind"

    def _gap(self, said: Relation) -> Polynomial:
        return self.lifter.difference(said.right, said.left).numerator

    @cached_property
    def _solution(self) -> tuple[float, list[EntityId]]:
        import numpy as np
        from scipy.optimize import nnls

        columns: list[tuple[EntityId | None, Polynomial]] = [(k.proof, k.gap) for k in self.known]
        columns += [(k.proof, -k.gap) for k in self.known if k.said.symbol == "="]
        columns += [(None, Polynomial.constant(1))] * (self.goal.symbol == "≤")
        columns = [column for column in columns if column[1]]
        if not (self.gap and columns):
            return float(bool(self.gap)), []
        polynomials = [*(polynomial for _, polynomial in columns), self.gap]
        rows = {m: row for row, m in enumerate({m: 0 for p in polynomials for m in p.terms})}
        if len(rows) > MAX_MONOMIALS:
            raise DeclinedError("too many monomials")
        matrix = np.zeros((len(rows), len(polynomials)))
        for place, polynomial in enumerate(polynomials):
            largest = max(map(abs, polynomial.terms.values()))
            for monomial, coefficient in polynomial.terms.items():
                matrix[rows[monomial], place] = coefficient / largest
        matrix /= np.linalg.norm(matrix, axis=0)
        try:
            weights, _ = nnls(matrix[:, :-1], matrix[:, -1], maxiter=50 * len(columns))
        except RuntimeError as error:
            raise DeclinedError("least squares did not converge") from error
        energy = min(1.0, float(np.sum((matrix[:, :-1] @ weights - matrix[:, -1]) ** 2)))
        used = (proof for (proof, _), w in zip(columns, weights, strict=True) if w > _LEAST_WEIGHT)
        return energy * (energy > _ZERO), [p for p in dict.fromkeys(used) if p is not None]

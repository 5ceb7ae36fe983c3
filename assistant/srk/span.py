"""The energy of Algorithm 2 at its lowest degree bound, where each witness is a number.

It is min ‖h − Σ gᵢ fᵢ‖² / ‖h‖² over the goal's hypotheses fᵢ, with gᵢ ≥ 0 for an inequality. So it
falls only when a new fact is added, and it costs little however high the degree is.
"""

from functools import cached_property

import numpy as np

from assistant.algebra.expression import carrier, relation
from assistant.algebra.linear import in_floats
from assistant.algebra.polynomial import ONE
from assistant.errors import DeclinedError
from assistant.loading import load
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter

MAX_FACTS = 40
MAX_MONOMIALS = 2000
_ZERO = 1e-20
_LEAST_WEIGHT = 1e-12


class Span:
    def __init__(self, query: Query) -> None:
        graph, goal = query.graph, relation(query.graph, query.graph.target)
        domains = ("Rat", "Int", "Real") if query.has_mathlib else ("Rat", "Int")
        if not goal or goal.symbol not in "=≤" or carrier(graph, goal.left) not in domains:
            raise DeclinedError("the goal is no `=` or `≤` between numbers")
        if len(graph.facts) > MAX_FACTS:
            raise DeclinedError("too many hypotheses")
        self.query, self.domain, self.lifter = query, graph.type_of(goal.left), Lifter(query)
        self.goal = self.lifter.hypothesis("", goal)
        self.proofs = {graph[local.entity].label: local.entity for local in graph.hypotheses}
        usable = "=" if goal.symbol == "=" else "=≤<"
        stated = self.lifter.hypotheses(self.domain)
        self.known = [h for h in stated if h.symbol in usable and h.proof in self.proofs]

    @property
    def energy(self) -> float:
        return self._solution[0]

    @property
    def used(self) -> list[str]:
        """The names of the hypotheses in the best witness."""
        return self._solution[1]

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

    @cached_property
    def _solution(self) -> tuple[float, list[str]]:
        nnls = load("scipy.optimize:nnls")
        columns = [(k.proof, k.gap) for k in self.known if k.gap]
        columns += [(k.proof, -k.gap) for k in self.known if k.gap and k.symbol == "="]
        columns += [("", ONE)] * (self.goal.symbol == "≤")
        if not (self.goal.gap and columns):
            return float(bool(self.goal.gap)), []
        matrix = in_floats([*(gap.terms for _, gap in columns), self.goal.gap.terms]).toarray()
        if len(matrix) > MAX_MONOMIALS:
            raise DeclinedError("too many monomials")
        matrix /= np.linalg.norm(matrix, axis=0)
        try:
            weights, _ = nnls(matrix[:, :-1], matrix[:, -1], maxiter=50 * len(columns))
        except RuntimeError as error:
            raise DeclinedError("least squares did not converge") from error
        energy = min(1.0, float(np.sum((matrix[:, :-1] @ weights - matrix[:, -1]) ** 2)))
        used = (proof for (proof, _), w in zip(columns, weights, strict=True) if w > _LEAST_WEIGHT)
        return energy * (energy > _ZERO), [p for p in dict.fromkeys(used) if p]

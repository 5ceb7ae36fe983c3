"""What to try in which order: cheap programs on every form of a problem first, then dear ones."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from assistant.algebra.cone.certificate import Certificate, Fact, Problem, Sign
from assistant.algebra.cone.solver import Method, Solver, fits
from assistant.algebra.polynomial import Polynomial
from assistant.srk.cone import reformulate
from assistant.srk.cone.atoms import Atoms, Split
from assistant.srk.cone.estimates import estimates
from assistant.srk.cone.lifting import ConeLifter

MAX_SPLITS = 4
BULKY_TERMS = 60

Stage = tuple[Method, int]  # with the slack in degree
_L, _S = Method.LINEAR, Method.SEMIDEFINITE
CHEAP: tuple[Stage, ...] = ((Method.QUICK, 0), (_L, 0), (_L, 1))
MIDDLE: tuple[Stage, ...] = ((_S, 0), (_L, 2), (_S, 1))
DEAR: tuple[Stage, ...] = ((_S, 2), (_L, 3), (_S, 3), (_L, 4), (_S, 4))


class Cases(NamedTuple):
    tactic: str
    branches: tuple["Proof", ...]


Proof = Certificate | Cases


class Strategy:
    def __init__(self, lifter: ConeLifter) -> None:
        self.lifter = lifter
        self.energy: float | None = None  # of the goal, once a linear program has measured it
        self.briefs: list[list[str]] = []  # short scripts that may do for the last proof

    def prove(self, problem: Problem, atoms: Atoms, thorough: bool) -> Proof | None:
        self.energy, self._atoms = None, atoms
        solvers = self._solvers(problem)
        self.energy = 1.0 if solvers else None
        # Clearing many fractions gives a huge program, so then the estimates go first.
        bulky = any(len(solver.problem.pivot.poly) > BULKY_TERMS for solver in solvers)
        early = self._estimates(problem) if bulky else []
        found: Proof | None = _first(early, CHEAP) or _first(solvers, CHEAP[:1])
        self.energy = min((solver.energy for solver in solvers), default=None)
        splits = [s for i, s in self._atoms.splits.items() if i in problem.unknowns]
        if not found and 0 < len(splits) <= MAX_SPLITS:
            found = self._by_cases(problem, splits)
        if found:
            return found
        weaker = early if bulky else self._estimates(problem)
        if found := _first(weaker, CHEAP) or _first(solvers, CHEAP[1:]):
            return found
        if not thorough:
            return None
        return (
            _first(solvers[:1] + weaker, MIDDLE)
            or _first(solvers[1:], MIDDLE[:1])
            or _first(solvers[:1] + weaker, DEAR[:1])
            or self._by_order(problem, solvers)
            or _first(solvers[1:], MIDDLE[1:] + DEAR[:1])
            or _first(solvers + weaker, DEAR[1:])
        )

    def _solvers(self, problem: Problem) -> list[Solver]:
        if not self.lifter.is_field:
            forms = [problem, reformulate.integral(problem)]
        elif self.lifter.query.has_mathlib:
            starts = (reformulate.without_roots(problem, self._atoms), problem)
            forms = [reformulate.polynomial_form(start, self._atoms) for start in starts if start]
            if self._atoms.reciprocals:
                forms.append(problem)  # Squares over divisors keep the degree low.
        else:
            forms = [problem]
        return [Solver(form) for form in forms if fits(form)]

    def _estimates(self, problem: Problem) -> list[Solver]:
        weaker = estimates(problem, self._atoms)
        forms = (reformulate.polynomial_form(start, self._atoms) for start in weaker)
        return [Solver(form) for form in forms if fits(form)]

    def _by_cases(self, problem: Problem, splits: Sequence[Split]) -> Proof | None:
        if not splits:
            return _first(self._solvers(problem), CHEAP + MIDDLE)
        branches = []
        for case in splits[0].cases:
            narrowed = _assuming(problem, *case)
            quick = _first(self._solvers(narrowed), CHEAP[:1]) if len(splits) > 1 else None
            if (branch := quick or self._by_cases(narrowed, splits[1:])) is None:
                return None
            branches.append(branch)
        return Cases(splits[0].tactic, tuple(branches))

    def _by_order(self, problem: Problem, solvers: list[Solver]) -> Proof | None:
        """Once symmetric unknowns are in order, products of their gaps often suffice."""
        for solver in solvers[:1]:
            moved = sorted({i for g in solver.group for i, j in g.unknowns.items() if i != j})
            if self.lifter.query.has_mathlib and 2 <= len(moved) <= 3 and not solver.satisfiable:
                return self._ordered(problem, list(combinations(moved, 2)), set())
        return None

    def _ordered(
        self, problem: Problem, pairs: list[tuple[int, int]], known: set[tuple[int, int]]
    ) -> Proof | None:
        known = known | {(a, d) for a, b in known for c, d in known if b == c}
        pairs = [(a, b) for a, b in pairs if not {(a, b), (b, a)} & known]
        if not pairs:
            return _first(self._solvers(problem)[:1], CHEAP + MIDDLE[:1])
        label, branches = self.lifter.fresh("h"), []
        for low, high in (pairs[0], pairs[0][::-1]):
            gap = Polynomial.unknown(high) - Polynomial.unknown(low)
            narrowed = _assuming(problem, Fact(gap, Sign.NONNEGATIVE, (label,), from_zero=False))
            if (branch := self._ordered(narrowed, pairs, known | {(low, high)})) is None:
                return None
            branches.append(branch)
        left, right = map(self.lifter.name, pairs[0])
        return Cases(f"rcases le_total {left} {right} with {label} | {label}", tuple(branches))


def _assuming(problem: Problem, *facts: Fact) -> Problem:
    return problem.having(problem.pivot, [*problem.others, *facts])


def _first(solvers: list[Solver], stages: Sequence[Stage]) -> Certificate | None:
    for method, slack in stages:
        for solver in solvers:
            if found := solver.attempt(method, slack):
                return found
    return None

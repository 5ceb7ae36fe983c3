"""Arithmetic: steps that split a goal or add a fact to it, each proved by Lean."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from assistant.errors import DeclinedError
from assistant.srk.arithmetic.bijections import cancel_inverses
from assistant.srk.arithmetic.bounds import bound_and_split
from assistant.srk.arithmetic.cycles import cycle_residues, forget_huge_values
from assistant.srk.arithmetic.divisors import split_on_divisors
from assistant.srk.arithmetic.instances import instantiate
from assistant.srk.arithmetic.logarithms import expand_logarithms, solve_exponent
from assistant.srk.arithmetic.problem import Problem, is_special
from assistant.srk.arithmetic.recurrence import extrapolate
from assistant.srk.arithmetic.residues import split_on_residues
from assistant.srk.arithmetic.sets import least_members, list_members
from assistant.srk.arithmetic.shifts import recurrences
from assistant.srk.arithmetic.solutions import list_solutions
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.steps import respell

MAX_WITNESSES = 6

Method = Callable[[Problem], Iterator[Witness]]

_LEMMAS = (
    *("sq_nonneg", "mul_eq_zero", "le_antisymm", "not_lt", "Real.sqrt_nonneg", "Nat.cast_ofNat"),
    *("Nat.le_of_dvd", "Nat.one_le_pow", "Nat.pow_le_pow_right", "Nat.dvd_add_right"),
    *("Int.natAbs_dvd_natAbs", "Int.natAbs_eq_iff", "Finset.mem_singleton"),
)
_DISCRETE = (
    cancel_inverses,
    instantiate,
    extrapolate,
    cycle_residues,
    forget_huge_values,
    least_members,
    list_members,
    split_on_divisors,
    split_on_residues,
    list_solutions,
    bound_and_split,  # last, since its scan may use up the time
)


def read_discrete(query: Query) -> Reading:
    return _read(Problem(query), _DISCRETE)


def read_symbolic(query: Query) -> Reading:
    problem = Problem(query)
    if not problem.has("linear_combination", "nlinarith", "positivity"):
        raise DeclinedError("Mathlib's tactics are not imported")
    return _read(problem, _symbolic_methods(problem))


def _symbolic_methods(problem: Problem) -> Iterator[Method]:
    """Each module is imported only for a goal of its kind, since sympy is slow to load."""
    graph = problem.graph
    heads = {graph.head(entity) for entity in problem.subterms}
    yield from _guessing_methods(problem, heads)
    if heads & {"Real.log", "HPow.hPow"}:
        yield from (expand_logarithms, solve_exponent)
    if any(is_special(graph, entity) for entity in problem.subterms):
        from assistant.srk.arithmetic.radicals import evaluate_radicals

        yield evaluate_radicals
    if graph.head(problem.target) == "Exists" and any(
        graph.head(entity) == "Eq" for entity in graph.visible(problem.target)
    ):
        from assistant.srk.arithmetic.roots import solve_for_witness

        yield solve_for_witness
    equations = [fact for _, fact in problem.facts if graph.head(fact) == "Eq"]
    if any(map(problem.is_nonlinear, graph.visible(*equations))):
        from assistant.srk.arithmetic.factoring import split_on_factors

        yield split_on_factors
    if {graph.head(entity) for entity in graph.visible(*equations)} & {"Nat.cast", "Int.cast"}:
        from assistant.srk.arithmetic.casts import descend_to_integers

        yield descend_to_integers


def _guessing_methods(problem: Problem, heads: set[str]) -> Iterator[Method]:
    if heads & {"Finset.sum", "Finset.prod"}:
        from assistant.srk.arithmetic.series import close_series

        yield close_series
    if any(recurrences(problem)):
        from assistant.srk.arithmetic.closed_forms import solve_recurrence

        yield solve_recurrence
    if "Nat.Prime" in heads:
        from assistant.srk.arithmetic.composites import bound_primes

        yield bound_primes
    if "Set.preimage" in heads:
        from assistant.srk.arithmetic.preimages import list_preimages

        yield list_preimages


def _read(problem: Problem, methods: Iterable[Method]) -> Reading:
    """These steps are guesses, not certificates, so the energy is the best one's chance to fail."""
    found: dict[tuple[str, ...], Witness] = {}
    for method in methods:
        with suppress(DeclinedError):
            problem.query.remaining()
            for witness in method(problem):
                if spelt := respell(problem.query, witness, _LEMMAS):
                    found.setdefault(spelt.steps, spelt)
    if not found:
        raise DeclinedError("no arithmetic step applies")
    best = sorted(found.values(), key=lambda witness: -witness.weight)[:MAX_WITNESSES]
    return Reading(1 - best[0].weight, tuple(best))

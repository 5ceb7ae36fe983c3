"""Runs the methods that apply to a goal, and keeps the likeliest of their witnesses."""

from contextlib import suppress

from assistant.algebra.values import UndecidedError
from assistant.errors import DeclinedError
from assistant.loading import load
from assistant.srk.arithmetic.methods import DISCRETE, SYMBOLIC, Methods
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.steps import respell

MAX_WITNESSES = 6

# Each is spelt in full where the user has opened a namespace with the same name in it.
_LEMMAS = (
    *("sq_nonneg", "mul_eq_zero", "le_antisymm", "not_lt", "Real.sqrt_nonneg", "Nat.cast_ofNat"),
    *("Nat.le_of_dvd", "Nat.one_le_pow", "Nat.pow_le_pow_right", "Nat.dvd_add_right"),
    *("Int.natAbs_dvd_natAbs", "Int.natAbs_eq_iff", "Finset.mem_singleton"),
)


def read_discrete(query: Query) -> Reading:
    return _read(Problem(query), DISCRETE)


def read_symbolic(query: Query) -> Reading:
    if not query.has_mathlib:
        raise DeclinedError("Mathlib's tactics are not imported")
    return _read(Problem(query), SYMBOLIC)


def _read(problem: Problem, methods: Methods) -> Reading:
    """These steps are guesses, not certificates, so the energy is the best one's chance to fail."""
    found: dict[tuple[str, ...], Witness] = {}
    for name in (name for name, applies in methods.items() if applies(problem)):
        with suppress(DeclinedError, UndecidedError):
            problem.poll()
            with problem.query.state.worker.warming_up():
                method = load(f"{__package__}.{name}")
            for witness in method(problem):
                if spelt := respell(problem.query, witness, _LEMMAS):
                    found.setdefault(spelt.steps, spelt)
    if not found:
        raise DeclinedError("no arithmetic step applies")
    best = sorted(found.values(), key=lambda witness: -witness.weight)[:MAX_WITNESSES]
    return Reading(1 - best[0].weight, tuple(best))

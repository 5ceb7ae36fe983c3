"""The lemmas that compute with a standard notion, which `simp` leaves alone unless told."""

from assistant.actions.action import Lemma
from assistant.actions.goal import Goal

_UNFOLDINGS: tuple[tuple[set[str], tuple[str, ...]], ...] = (
    ({"Finset.sum", "Finset.range"}, ("Finset.sum_range_succ",)),
    ({"Finset.prod", "Finset.range"}, ("Finset.prod_range_succ",)),
    ({"Finset.sum", "Finset.Icc"}, ("Finset.sum_Icc_succ_top",)),
    ({"Finset.prod", "Finset.Icc"}, ("Finset.prod_Icc_succ_top",)),
    ({"Finset.sum", "Finset.univ"}, ("Fin.sum_univ_succ",)),
    ({"Nat.factorial"}, ("Nat.factorial_succ",)),
    ({"Nat.ModEq"}, ("Nat.ModEq",)),
    ({"Int.ModEq"}, ("Int.ModEq",)),
    ({"Complex.I"}, ("Complex.ext_iff", "pow_succ")),
    ({"IsLeast"}, ("IsLeast", "lowerBounds")),
    ({"IsGreatest"}, ("IsGreatest", "upperBounds")),
    ({"lowerBounds"}, ("lowerBounds",)),
    ({"upperBounds"}, ("upperBounds",)),
    ({"abs"}, ("abs_le", "abs_lt", "abs_eq")),
    ({"Int.floor"}, ("Int.floor_eq_iff",)),
    ({"Int.ceil"}, ("Int.ceil_eq_iff",)),
    ({"Real.logb"}, ("Real.logb",)),
    ({"Even", "Nat"}, ("Nat.even_iff",)),
    ({"Even", "Int"}, ("Int.even_iff",)),
    ({"Odd", "Nat"}, ("Nat.odd_iff",)),
    ({"Odd", "Int"}, ("Int.odd_iff",)),
)
_RANGES = ("Finset.range", "Finset.Icc")
_LONGEST = 150  # `simp` unrolls a longer sum for seconds, and then passes its limit of depth.


def _too_long(goal: Goal) -> set[str]:
    if goal.heads.isdisjoint(_RANGES):
        return set()
    graph = goal.graph
    ranges = (term for term in goal.subterms if graph.head(term) in _RANGES)
    ends = ((term, graph.numeral(end)) for term in ranges for end in graph.arguments(term)[-1:])
    return {graph.head(term) for term, end in ends if end is not None and end > _LONGEST}


def standard_unfoldings(goal: Goal) -> tuple[Lemma, ...]:
    present = (goal.heads | goal.types) - _too_long(goal)
    names = [name for heads, rules in _UNFOLDINGS if heads <= present for name in rules]
    return tuple(Lemma(name) for name in dict.fromkeys(names) if goal.vocabulary.constant(name))

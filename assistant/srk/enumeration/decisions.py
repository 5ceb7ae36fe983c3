"""What Lean's kernel can evaluate, and at what cost."""

from collections.abc import Sequence

from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.terms.term import Term
from assistant.srk.enumeration.bounds import Box

MAX_WORK = 6000  # points. The kernel cannot be interrupted, so it is given only short jobs.
_COSTS = {"Nat.Prime": 12, "Nat.factorial": 4, "/": 1, "∑": 12, "∏": 12}


def is_decidable(claim: Term, variables: Sequence[Term]) -> bool:
    """Whether the kernel can evaluate it quickly, once the variables have values."""

    def is_computed(term: Term) -> bool:
        is_known = term.head not in ("∀", "∃", "Nat.choose", "ExistsUnique", "Nat.digits")
        return (
            is_known
            and term.sort not in ("Real", "Complex", "NNReal", "Set")
            and all(map(is_computed, term.args))
        )

    point = dict.fromkeys((x.id for x in variables), 1)
    is_closed = claim.free <= set(variables) and is_computed(claim)
    return is_closed and PartialEvaluator(claim.table.graph).at(claim.id, point) is not None


def cost(claim: Term, box: Box) -> float:
    """In points. The kernel finds divisors by trying every smaller number."""
    costs = _COSTS | {"Nat.divisors": max(12, *(r.high / 4 for r in box.values()))}
    return sum(costs.get(term.head, 0) for term in claim.subterms() if term.free)

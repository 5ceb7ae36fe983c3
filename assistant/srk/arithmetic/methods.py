"""The table of methods: each is a function from a `Problem` to witnesses, and when to call it.

A method is for a class of statements that a textbook would name. Its file is imported only for a
goal that it applies to.
"""

from collections.abc import Callable

from assistant.srk.arithmetic.identities import IDENTITIES
from assistant.srk.arithmetic.problem import Problem, is_radical

Methods = dict[str, Callable[[Problem], object]]

# These need no Mathlib.
DISCRETE: Methods = {
    "instances:instantiate": lambda p: p.rules,
    "recurrences:solve_recurrence": lambda p: p.rules,
    "divisors:split_on_divisors": lambda p: p.nonlinear or p.mentions("Dvd.dvd", "Nat.ModEq"),
    "divisors:split_on_prime": lambda p: p.mentions("Nat.Prime"),
    "residues:split_on_residues": lambda p: any(map(p.is_integer, p.nonlinear)),
}
# These use Mathlib's tactics.
SYMBOLIC: Methods = {
    "identities:rewrite_by_identities": lambda p: p.mentions(*IDENTITIES),
    "radicals:evaluate_radicals": lambda p: any(is_radical(p.graph, e) for e in p.subterms),
    "roots:solve_for_witness": lambda p: p.graph.head(p.target) == "Exists",
    "factoring:split_on_factors": lambda p: p.equations and p.nonlinear,
    "casts:descend_to_integers": lambda p: p.equations and p.mentions("Nat.cast", "Int.cast"),
}

"""Rewrites a goal by the laws of the functions in it, towards a form that other engines read."""

from collections.abc import Iterator

from assistant.algebra.expression import relation
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.engine import Witness

IDENTITIES = {
    "Real.log": (
        *("Real.log_mul", "Real.log_div", "Real.log_inv", "Real.log_sqrt"),
        *("Real.log_pow", "Real.log_zpow", "Real.log_rpow", "Nat.cast_ofNat"),
    ),
    "Equiv.invFun": (
        *("Equiv.toFun_as_coe", "Equiv.invFun_as_coe", "Equiv.apply_symm_apply"),
        *("Equiv.symm_apply_apply", "Equiv.symm_apply_eq", "Equiv.eq_symm_apply"),
    ),
}


def rewrite_by_identities(problem: Problem) -> Iterator[Witness]:
    namer = problem.namer()
    signs = [  # `positivity` does not look inside conjunctions.
        f"have {namer('h')} := {proof}"
        for proof, fact in problem.facts
        if "." in proof and (found := relation(problem.graph, fact)) and found.symbol in "<≠"
    ]
    for function, laws in IDENTITIES.items():
        if problem.mentions(function) and (known := ", ".join(filter(problem.knows, laws))):
            rewrite = f"simp (disch := positivity) only [{known}] at *"
            yield Witness((*signs, rewrite), closes=False, weight=0.5)

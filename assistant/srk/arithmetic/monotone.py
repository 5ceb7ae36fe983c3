"""An equation with its unknown in exponents: trial finds a root, and monotonicity no other."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.algebra.expression import carrier
from assistant.algebra.printing import number
from assistant.srk.arithmetic.problem import Problem, is_real_power
from assistant.srk.engine import Witness

_RISING = "Real.rpow_lt_rpow_of_exponent_lt"
_TRIALS = [Fraction(k, 2) for k in range(-80, 81)]


def solve_monotone(problem: Problem) -> Iterator[Witness]:
    graph, law = problem.graph, problem.namer()("h")
    for proof, fact in problem.equations:
        left, right = graph.arguments(fact)
        for side, other, given in ((left, right, proof), (right, left, f"{proof}.symm")):
            powers = [e for e in graph.visible(side) if is_real_power(graph, e)]
            unknowns = problem.variables(*powers)
            if (
                len(unknowns) != 1
                or carrier(graph, *unknowns) != "Real"
                or problem.variables(other)
            ):
                continue
            roots = [x for x in _TRIALS if problem.at(fact, {unknowns[0]: x})]
            if len(roots) == 1 and problem.knows(_RISING):
                x, function = problem.spell(*unknowns), problem.spell(side)
                parts = "gcongr; all_goals " * (side not in powers)
                rises = f"fun _ _ _ => by dsimp only; {parts}apply {_RISING} <;> linarith"
                same = f"{law}.injective ({given}.trans (by norm_num))"
                steps = (
                    f"have {law} : StrictMono fun {x} : ℝ => {function} := {rises}",
                    f"obtain rfl : {x} = {number(*roots)} := {same}",
                )
                yield Witness(steps, closes=False, weight=0.6)

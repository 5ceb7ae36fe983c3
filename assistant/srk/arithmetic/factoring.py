"""Factor an equation, or what is left of several once all but one unknown is eliminated."""

from collections.abc import Iterator

from assistant.algebra.polynomial import Polynomial, unknowns_of
from assistant.algebra.printing import operand, power, total
from assistant.algebra.surd import MAX_RADICAND, square_root
from assistant.srk.arithmetic.divisors import divisor_cases
from assistant.srk.arithmetic.elimination import Equations
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.arithmetic.radicals import radicands, square_of_root, written
from assistant.srk.engine import Witness
from assistant.srk.lift import Lifter

MAX_FACTORS = 6
MAX_ELIMINATIONS = 3
_TYPES = {**FIELD_NAMES, "Int": "ℤ"}


def split_on_factors(problem: Problem) -> Iterator[Witness]:
    wanted = set(problem.graph.visible(problem.target))
    for domain in _TYPES:
        equations = Equations(problem, domain)
        gaps, atoms = equations.gaps, equations.lifter.atoms
        varying = {unknown for unknown in unknowns_of(gaps) if problem.variables(atoms[unknown])}
        ranked = sorted(varying, key=lambda unknown: (atoms[unknown] not in wanted, unknown))
        kept = ranked[:MAX_ELIMINATIONS] if len(gaps) > 1 else []
        for equation in [*gaps, *(p for unknown in kept for p in equations.eliminate([unknown]))]:
            if equation.degree > 1 and equation.unknowns & varying:
                if not _is_settled(equation, gaps, varying):
                    yield from _split(problem, equations.lifter, domain, equation)
                if domain == "Int":
                    yield from _split_on_constant(problem, equations.lifter, equation)


def _is_settled(equation: Polynomial, gaps: list[Polynomial], varying: set[int]) -> bool:
    """Whether an earlier split has already made a hypothesis of a factor, or of a root of one."""
    factors = equation.factor()[1]
    if len(factors) > 1 and any(gap.factor()[1] == [pair] for gap in gaps for pair in factors):
        return True
    powers = ({u: k for u, k in gap.powers.items() if u in varying} for gap in gaps)
    solved = [set(found) for found in powers if list(found.values()) == [1]]
    return any(factor.unknowns in solved for factor, _ in factors)


def _split(problem: Problem, lifter: Lifter, domain: str, zero: Polynomial) -> Iterator[Witness]:
    """Over ℝ, a quadratic factor has two roots, or none."""
    namer, steps, cases = problem.namer(), [], []
    for factor, exponent in zero.factor()[1]:
        texts = [factor.text(lifter.name)]
        if domain != "Complex" and list(factor.powers.values()) == [2]:
            slope = factor.derivative(*factor.unknowns)
            discriminant = (slope * slope - 4 * factor.leading * factor).leading
            if discriminant < 0:
                steps.append(f"have {namer('h')} := sq_nonneg ({slope.text(lifter.name)})")
            elif domain == "Real" and discriminant < MAX_RADICAND and problem.knows("Real.sq_sqrt"):
                root = square_root(discriminant)
                texts = [total([slope.text(lifter.name), written(r)]) for r in (-root, root)]
                for radicand in radicands(root):
                    steps.append(square_of_root(namer("h"), radicand))
                    steps.append(f"have {namer('h')} := Real.sqrt_nonneg {radicand}")
        cases += [f"{power(text, exponent)} = (0 : {_TYPES[domain]})" for text in texts]
    if 1 < len(cases) <= MAX_FACTORS:
        pattern = " | ".join([namer("h")] * len(cases))
        split = f"obtain {pattern} : {' ∨ '.join(cases)} := (by simp only [← mul_eq_zero]; grind)"
        yield Witness((*steps, split), closes=False, weight=0.35)


def _split_on_constant(problem: Problem, lifter: Lifter, zero: Polynomial) -> Iterator[Witness]:
    """Over ℤ, an equation that is a product but for its constant term gives a divisor."""
    product = zero - zero.terms.get((), 0)
    if list(zero.powers.values()) == [1, 1]:
        first, second = map(zero.derivative, zero.powers)
        zero, product = zero * zero.leading, first * second
    factors, constant = product.factor()[1], (product - zero).value
    if sum(exponent for _, exponent in factors) > 1 and constant:
        divisor = min((factor for factor, _ in factors), key=lambda factor: factor.degree)
        term = operand(divisor.text(lifter.name))
        reason = f"⟨{(product / divisor).text(lifter.name)}, by grind⟩"
        yield from divisor_cases(problem, term, True, int(constant), reason)

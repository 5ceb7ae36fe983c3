"""Factor an equation, or what is left of several once all but one unknown is eliminated."""

from collections.abc import Iterator

import sympy

from assistant.srk.arithmetic.algebra import Algebra, Expression, square_of_surd, surds
from assistant.srk.arithmetic.divisors import divisor_cases
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.engine import Witness
from lean_bridge.text.brackets import argument

MAX_FACTORS = 6
MAX_ELIMINATIONS = 3
MAX_DISCRIMINANT = 10**9
_TYPES = {**FIELD_NAMES, "Int": "ℤ"}


def split_on_factors(problem: Problem) -> Iterator[Witness]:
    if not problem.knows("mul_eq_zero", "sq_nonneg"):
        return
    for domain in _TYPES:
        algebra = Algebra(problem, domain)
        seen = set()
        for equation in _consequences(problem, algebra):
            problem.query.remaining()
            factors = sympy.factor_list(equation)[1]
            varies = problem.variables(*map(algebra.atom, equation.free_symbols))
            if varies and sympy.total_degree(equation) > 1 and frozenset(factors) not in seen:
                seen.add(frozenset(factors))
                yield from _split(problem, algebra, domain, factors)
                if domain == "Int":
                    yield from _split_on_constant(problem, algebra, equation)


def _consequences(problem: Problem, algebra: Algebra) -> Iterator[Expression]:
    equations = [equation for _, equation in algebra.equations]
    yield from equations
    if len(equations) > 1:
        wanted = set(problem.graph.visible(problem.target))
        symbols = sorted(algebra.symbols(*equations), key=lambda s: algebra.atom(s) not in wanted)
        for symbol in symbols[:MAX_ELIMINATIONS]:
            problem.query.remaining()
            yield from (e for e in algebra.basis(equations, symbol) if e.free_symbols == {symbol})


def _is_settled(problem: Problem, algebra: Algebra, factor: Expression) -> bool:
    """Whether an earlier split has already made a hypothesis of this factor or of a root of it."""
    for _, equation in algebra.equations:
        unknowns = {s for s in equation.free_symbols if problem.variables(algebra.atom(s))}
        is_alone = unknowns == factor.free_symbols and len(unknowns) == 1
        if is_alone and sympy.degree(equation, *unknowns) == 1:
            return True
    return False


def _split(
    problem: Problem, algebra: Algebra, domain: str, factors: list[tuple[Expression, int]]
) -> Iterator[Witness]:
    stated = [sympy.factor_list(equation)[1] for _, equation in algebra.equations]
    if len(factors) > 1 and any([pair] in stated for pair in factors):
        return
    if any(_is_settled(problem, algebra, factor) for factor, _ in factors):
        return
    namer = problem.namer()
    parts, squares = [], []
    for factor, power in factors:
        (unknown, *others) = algebra.symbols(factor)
        if domain != "Complex" and not others and sympy.degree(factor, unknown) == 2:
            slope, gap = sympy.diff(factor, unknown), sympy.discriminant(factor, unknown)
            if gap < 0:
                squares.append(f"have {namer('h')} := sq_nonneg ({algebra.text(slope)})")
            elif domain == "Real" and gap < MAX_DISCRIMINANT and problem.knows("Real.sq_sqrt"):
                parts += [(slope - sympy.sqrt(gap), power), (slope + sympy.sqrt(gap), power)]
                continue
        parts.append((factor, power))
    if not 1 < len(parts) <= MAX_FACTORS:
        return
    steps = []
    for radicand in surds(*(part for part, _ in parts)):
        steps.append(square_of_surd(namer("h"), radicand))
        steps.append(f"have {namer('h')} := Real.sqrt_nonneg {radicand}")
    texts = [argument(algebra.text(part)) + f" ^ {k}" * (k > 1) for part, k in parts]
    name = namer("h")
    cases = f"mul_eq_zero.mp {name}"
    for depth in range(len(parts) - 2):
        inner = "mul_eq_zero.mp"
        for _ in range(depth):
            inner = f"(Or.imp_left {inner})"
        cases = f"Or.imp_left {inner} ({cases})"
    pattern = "(" * (len(parts) - 2) + f"{name} | " + ") | ".join([name] * (len(parts) - 1))
    steps += [f"have {name} : {' * '.join(texts)} = (0 : {_TYPES[domain]}) := by grind", *squares]
    yield Witness((*steps, f"obtain {pattern} := {cases}"), closes=False, weight=0.35)


def _split_on_constant(
    problem: Problem, algebra: Algebra, equation: Expression
) -> Iterator[Witness]:
    """Over ℤ, an equation that is a product but for its constant term gives a divisor."""
    symbols = algebra.symbols(equation)
    polynomial = sympy.Poly(equation, *symbols)
    product = equation - polynomial.coeff_monomial(1)
    if len(symbols) == 2 and polynomial.degree_list() == (1, 1):
        first, second = (sympy.diff(equation, symbol) for symbol in symbols)
        equation, product = equation * polynomial.LC(), sympy.expand(first * second)
    scale, factors = sympy.factor_list(product)
    number = sympy.expand(product - equation)
    if sum(power for _, power in factors) > 1 and number.is_Integer and scale.is_Integer:
        divisor = min((factor for factor, _ in factors), key=sympy.total_degree)
        reason = f"⟨{algebra.text(sympy.cancel(product / divisor))}, by grind⟩"
        yield from divisor_cases(
            problem, argument(algebra.text(divisor)), True, int(number), reason
        )

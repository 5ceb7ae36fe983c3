"""Other forms of a problem, with fewer unknowns or more structure. Each new fact is derived."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from math import comb, lcm

from assistant.algebra.cone.certificate import Fact, Problem, Sign, Term, derive, total
from assistant.algebra.cone.solver import MAX_PIVOT_TERMS, side_fact
from assistant.algebra.cone.space import MAX_DEGREE
from assistant.algebra.polynomial import ONE, ZERO, Polynomial, product
from assistant.srk.cone.atoms import Atoms

MAX_CLEARED_TERMS = 20 * MAX_PIVOT_TERMS


def _mapped(problem: Problem, change: Callable[[Fact], Fact], dropped: list[Fact]) -> Problem:
    others = [change(fact) for fact in problem.others if fact not in dropped]
    return problem.having(change(problem.pivot), others)


def reduced(fact: Fact, equations: dict[int, Fact]) -> Fact:
    """Lowers the powers of each unknown by its equation, outermost unknown first."""
    poly, terms = fact.poly, [Term(ONE, (fact,))]
    for unknown in sorted(equations, reverse=True):
        quotient, poly = poly.divide(equations[unknown].poly, unknown)
        terms.append(Term(-quotient, (equations[unknown],)))
    return fact if poly == fact.poly else derive(fact.sign, terms)


def without_fractions(problem: Problem, atoms: Atoms) -> Problem:
    def clear(fact: Fact) -> Fact:
        poly, scales, ideal = fact.poly, list[Fact](), list[Term]()
        for unknown, (equation, scale, power) in sorted(atoms.reciprocals.items(), reverse=True):
            if (count := -(-poly.powers.get(unknown, 0) // power)) > 0:
                problem.remaining()
                factor = scale.poly**count
                if len(poly) * len(factor) > MAX_CLEARED_TERMS:
                    return fact
                quotient, poly = (poly * factor).divide(equation.poly, unknown)
                ideal = [term.times(factor) for term in ideal] + [Term(-quotient, (equation,))]
                scales += [scale] * count
        if not scales:
            return fact
        if fact.sign is Sign.ZERO:
            first = Term(product(scale.poly for scale in scales), (fact,))
        else:
            first = Term(ONE, (*scales, fact))
        return derive(fact.sign, [first, *ideal])

    signs = [Polynomial.unknown(unknown) for unknown in atoms.reciprocals]
    dropped = [reciprocal.equation for reciprocal in atoms.reciprocals.values()]
    return _mapped(problem, clear, dropped + [f for f in problem.others if f.poly in signs])


def without_roots(problem: Problem, atoms: Atoms) -> Problem | None:
    """Raises both sides of the pivot to a power, where a side is one product of roots."""
    pivot = problem.pivot
    rooted = [term for term in pivot.poly.summands if term.unknowns & atoms.roots.keys()]
    signs = {term.leading > 0 for term in rooted}
    if not rooted or len(signs) < len(rooted) or (len(rooted) == 2 and len(pivot.poly) > 2):
        return None
    order = lcm(*(atoms.roots[i].order for i in pivot.poly.unknowns & atoms.roots.keys()))
    side = rooted[0]
    lower = side - pivot.poly if side.leading > 0 else -side
    if not 2 <= order <= MAX_DEGREE or (power := raised(problem, lower, order)) is None:
        return None
    equations = {unknown: root.equation for unknown, root in atoms.roots.items()}
    return rid_of(problem, reduced(power, equations), set(equations))


def raised(problem: Problem, lower: Polynomial, order: int) -> Fact | None:
    """Reads the pivot as `lower < upper`, and raises both sides to a power."""
    pivot, upper = problem.pivot, problem.pivot.poly + lower
    if comb(len(pivot.poly) + order - 1, order) > MAX_CLEARED_TERMS:
        return None
    if (floor := side_fact(problem, lower, Sign.NONNEGATIVE)) is None:
        return None
    gap = Fact(pivot.poly, pivot.sign, terms=(Term(ONE, (pivot,)),), sides=(lower, upper))
    proof: tuple[str | Fact, ...] = ("pow_le_pow_left₀ ", floor, " ", gap, f" {order}")
    if pivot.strict:
        proof = ("pow_lt_pow_left₀ ", gap, " ", floor, f" (by decide : {order} ≠ 0)")
    return Fact(upper**order - lower**order, pivot.sign, proof, from_zero=False)


def rid_of(problem: Problem, pivot: Fact, atoms: set[int]) -> Problem:
    """A new pivot, without the facts about those atoms that nothing else mentions any more."""
    needed = pivot.poly.unknowns
    for equation in reversed(problem.equations):
        if (mentioned := equation.poly.unknowns & atoms) and max(mentioned) in needed:
            needed |= mentioned
    gone = atoms - needed
    return problem.having(pivot, [f for f in problem.others if not f.poly.unknowns & gone])


def substituted(problem: Problem) -> Problem:
    """Eliminates the unknowns that an equation defines, unless it serves to homogenise."""
    for equation in problem.equations:
        if len(problem.equations) == 1 and homogenised(problem) is not problem:
            break
        for unknown in sorted(equation.poly.unknowns, reverse=True):
            if not equation.poly.derivative(unknown).degree:
                eliminate = partial(reduced, equations={unknown: equation})
                return substituted(_mapped(problem, eliminate, [equation]))
    return problem


def homogenised(problem: Problem) -> Problem:
    """With a constraint `form = 1`, pads terms of low degree with powers of the form."""
    if len(problem.equations) != 1:
        return problem
    (equation,) = problem.equations
    offset = equation.poly.terms.get(())
    if not offset or not (form := ONE - equation.poly / offset).is_homogeneous:
        return problem
    changed = {}
    for fact in problem.inequalities:
        gaps = [(term, fact.poly.degree - term.degree) for term in fact.poly.summands]
        if any(gap % form.degree for _, gap in gaps):
            return problem
        padded = sum((term * form ** (gap // form.degree) for term, gap in gaps), ZERO)
        terms = [Term(ONE, (fact,)), Term((padded - fact.poly) / equation.poly, (equation,))]
        changed[fact] = fact if total(terms) == fact.poly else derive(fact.sign, terms)
    positive = derive(Sign.POSITIVE, [Term(ONE, ()), Term(-ONE / offset, (equation,))])
    result = _mapped(problem, changed.__getitem__, [equation])
    if side_fact(result, form, Sign.POSITIVE):
        return result
    return result.having(result.pivot, [*result.others, positive])


def pruned(problem: Problem) -> Problem:
    """Drops inequalities that are sums of two others or products of signs: they add no term."""
    kept = list(problem.inequalities[1:])
    for fact in reversed(problem.inequalities[1:]):
        rest = [other for other in kept if other is not fact]
        signs = {f.poly for f in rest if f.strict or not fact.strict}
        evident = min(fact.poly.coefficients) > 0 and all(
            Polynomial.unknown(unknown) in signs for unknown in fact.poly.unknowns
        )
        own, primitive = fact.poly.terms.keys(), fact.poly.primitive
        if evident or any(
            (a.strict or b.strict or not fact.strict)
            and own >= a.poly.terms.keys() ^ b.poly.terms.keys()
            and primitive == (a.poly + b.poly).primitive
            for a, b in combinations(rest, 2)
        ):
            kept = rest
    return problem.having(problem.pivot, [*kept, *problem.equations])


def integral(problem: Problem) -> Problem:
    """Over the integers, what is positive is at least 1."""

    def sharpen(fact: Fact) -> Fact:
        if not fact.strict or not fact.proof:
            return fact
        proof = ("Int.add_one_le_of_lt ", fact)
        return Fact(fact.poly - 1, Sign.NONNEGATIVE, proof, from_zero=False)

    return _mapped(problem, sharpen, [])


def polynomial_form(problem: Problem, atoms: Atoms) -> Problem:
    return pruned(homogenised(substituted(without_fractions(problem, atoms))))

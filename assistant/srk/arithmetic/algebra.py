"""A goal's equations as sympy objects, kept small enough that sympy cannot run away."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from assistant.algebra.expression import carrier, relation
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import numeral
from assistant.srk.lift import Lifter
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

MAX_UNKNOWNS = 8
MAX_DEGREE = 8
MAX_TERMS = 40
MAX_BITS = 64
MAX_SOLUTIONS = 8  # Bézout's bound on the equations that are eliminated together

Expression = Any


class Algebra:
    def __init__(self, problem: Problem, *domains: str) -> None:
        self.lifter = Lifter(problem.query)
        self.equations: list[tuple[str, Expression]] = []  # a proof, and what it says is zero
        self._unknowns: dict[Expression, int] = {}
        for proof, fact in problem.facts:
            found = relation(problem.graph, fact)
            if found and found.symbol == "=" and carrier(problem.graph, found.left) in domains:
                gap = self.lifter.difference(found.left, found.right)
                if gap.degree and _is_small(gap):
                    self.equations.append((proof, self._convert(gap)))

    def expression(self, entity: EntityId) -> Expression:
        polynomial = self.lifter.lift(entity)
        if not _is_small(polynomial):
            raise DeclinedError("a polynomial is too large for sympy")
        return self._convert(polynomial)

    def atom(self, symbol: Expression) -> EntityId:
        return self.lifter.atoms[self._unknowns[symbol]]

    def symbols(self, *expressions: Expression) -> list[Expression]:
        found = set().union(*(expression.free_symbols for expression in expressions))
        return sorted(found, key=self._unknowns.__getitem__)

    def text(self, expression: Expression) -> str:
        return lean_text(expression, lambda symbol: self.lifter.name(self._unknowns[symbol]))

    def basis(self, equations: list[Expression], *last: Expression) -> Any:
        """A Gröbner basis of as many equations as the caps allow. It eliminates all but `last`."""
        kept: list[Expression] = []
        solutions = 1
        for equation in sorted(filter(self.symbols, equations), key=sympy.total_degree):
            solutions *= sympy.total_degree(equation)
            if solutions <= MAX_SOLUTIONS and len(self.symbols(equation, *kept)) <= MAX_UNKNOWNS:
                kept.append(equation)
        order = sorted(self.symbols(*kept), key=lambda symbol: symbol in last)
        if not kept or (solutions > 2 and len(kept) > 4 and len(order) > len(kept)):
            return []
        return list(sympy.groebner(kept, *order, order="lex" if last else "grevlex", domain="QQ"))

    def _convert(self, polynomial: Polynomial) -> Expression:
        symbols = {unknown: sympy.Symbol(f"x{unknown}") for unknown in polynomial.unknowns}
        self._unknowns.update({symbol: unknown for unknown, symbol in symbols.items()})
        terms = (
            math.prod(
                (symbols[u] for u in monomial), start=sympy.Rational(c.numerator, c.denominator)
            )
            for monomial, c in polynomial.terms.items()
        )
        return sympy.Add(*terms)


def _is_small(polynomial: Polynomial) -> bool:
    sizes = (abs(c.numerator) * c.denominator for c in polynomial.terms.values())
    fits = polynomial.degree <= MAX_DEGREE and len(polynomial.terms) <= MAX_TERMS
    return fits and len(polynomial.unknowns) <= MAX_UNKNOWNS and max(sizes, default=0) < 2**MAX_BITS


def lean_text(expression: Expression, name: Callable[[Expression], str]) -> str:
    """Source text for sums, products, quotients and square roots."""

    def write(part: Expression) -> str:
        return lean_text(part, name)

    if expression.is_Symbol:
        return name(expression)
    if expression.is_Rational:
        return numeral(Fraction(expression.p, expression.q))
    if expression.is_Add:
        return " + ".join(map(write, expression.as_ordered_terms())).replace("+ -", "- ")
    top, bottom = sympy.fraction(expression)
    if bottom != 1:
        return f"{f'({write(top)})' if top.is_Add else write(top)} / {argument(write(bottom))}"
    if expression.is_Mul:
        factors = [
            f"({write(f)})" if f.is_Add else write(f) for f in expression.as_ordered_factors()
        ]
        return " * ".join(factors).replace("-1 * ", "-", factors[0] == "-1")
    if expression.is_Pow and expression.exp == sympy.S.Half:
        return f"Real.sqrt {argument(write(expression.base))}"
    if expression.is_Pow and expression.exp.is_Integer:
        return f"{argument(write(expression.base))} ^ {expression.exp}"
    raise DeclinedError("a value cannot be written down")


def surds(*expressions: Expression) -> list[int]:
    """The whole numbers under square roots."""
    powers = set().union(*(expression.atoms(sympy.Pow) for expression in expressions))
    return sorted(int(p.base) for p in powers if p.base.is_Integer and p.exp == sympy.S.Half)


def square_of_surd(name: str, radicand: int) -> str:
    return f"have {name} := Real.sq_sqrt (show (0 : ℝ) ≤ {radicand} by norm_num)"

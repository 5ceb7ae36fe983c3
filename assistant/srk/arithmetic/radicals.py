"""The values of roots, real powers, logarithms and floors whose arguments the equations fix."""

import math
import operator
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from assistant.algebra import arithmetic
from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.polynomial import Polynomial
from assistant.algebra.printing import number, product, total
from assistant.algebra.surd import Surd, square_root
from assistant.algebra.values import Code, Value, at_most
from assistant.srk.arithmetic.elimination import Equations, is_small
from assistant.srk.arithmetic.problem import Problem, is_radical
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_RADICALS = 12
MAX_EXPONENT = 12


def evaluate_radicals(problem: Problem) -> Iterator[Witness]:
    terms = sorted(e for e in problem.subterms if is_radical(problem.graph, e))
    if len(terms) > MAX_RADICALS or not problem.knows("Real.sq_sqrt", "Real.sqrt_eq_cases"):
        return
    valuation = _Valuation(problem)
    for term in terms:
        with suppress(ArithmeticError):  # Its value is not a sum of square roots.
            valuation.visit(term)
    if valuation.names:
        yield Witness((*valuation.steps, "grind"), weight=0.6)
        rewrite = f"norm_num [{', '.join(valuation.names)}]"
        yield Witness((*valuation.steps, rewrite), closes=False, weight=0.3)
        yield Witness(tuple(valuation.steps), closes=False, weight=0.3)


def written(value: Value) -> str:
    """Without `√`, which not every Mathlib has as notation."""
    terms = value.terms.items() if isinstance(value, Surd) else [(1, value)]
    return total(product([f"Real.sqrt {n}"] * (n > 1), c) for n, c in terms)


def radicands(*values: Value) -> list[int]:
    return sorted({n for value in values if isinstance(value, Surd) for n in value.terms} - {1})


def square_of_root(name: str, radicand: int) -> str:
    return f"have {name} := Real.sq_sqrt (show (0 : ℝ) ≤ {radicand} by norm_num)"


def _root(value: Value, degree: int) -> Value:
    """A square root of `a + b √n` is denested, if `a² - b² n` is a square."""
    if degree != 2 or value < 0:
        return arithmetic.power(value, Fraction(1, degree))
    if not isinstance(value, Surd) or len(radicands(value)) > 1:
        return square_root(value)
    whole = value.terms.get(1, 0)
    norm = square_root(value * (2 * whole - value))
    larger, smaller = (square_root((whole + sign * norm) / 2) for sign in (1, -1))
    root = larger + smaller if value > whole else larger - smaller
    return root if root * root == value else square_root(value)


def _comparison(value: Value) -> str:
    hints = ", ".join(f"Real.sqrt_nonneg {radicand}" for radicand in radicands(value))
    return f"nlinarith [{hints}]" if hints else "linarith"


def _not_negative(value: Value) -> str:
    is_evident = not isinstance(value, Surd) or min(value.terms.values()) > 0
    return "by positivity" if is_evident else f"by {_comparison(value)}"


class _Valuation(PartialEvaluator):
    """A radical has a value only once a step has proved it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.graph, problem.poll)
        self.steps: list[str] = []
        self.names: list[str] = []  # of the values that no hypothesis states yet
        self._problem, self._namer = problem, problem.namer()
        self._equations = Equations(problem, "Real")
        self._values: dict[EntityId, Value] = {}
        self._squared: set[int] = set()

    def translate(self, term: EntityId) -> Code:
        is_looked_up = is_radical(self.graph, term)
        return operator.itemgetter(term) if is_looked_up else super().translate(term)

    def visit(self, term: EntityId) -> None:
        inner = [self._value(operand) for operand in self.graph.arguments(term)]
        if None in inner:
            return
        match self.graph.head(term):
            case "Real.sqrt":
                self._sqrt(term, *inner)
            case "Real.logb":
                self._logb(term, *inner)
            case "HPow.hPow":
                self._power(term, *inner)
            case _:
                self._rounding(term, *inner)

    def _value(self, term: EntityId) -> Value:
        """By evaluation, or else from a linear equation for it that elimination leaves."""
        if (direct := self.at(term, self._values)) is not None:
            return direct
        lifter = self._equations.lifter
        if not is_small(lifted := lifter.lift(term)):
            return None
        atoms = ((u, self.at(atom, self._values)) for u, atom in enumerate(lifter.atoms))
        known, result = {u: value for u, value in atoms if value is not None}, len(lifter.atoms)
        for zero in self._equations.eliminate(
            [result, *known], lifted - Polynomial.unknown(result)
        ):
            if slope := zero.derivative(result).value:
                return -zero.at(known | {result: 0}) / slope
        return None

    def _record(self, term: EntityId, value: Value, proof: str, *used: Value) -> None:
        self._values[term], at = value, self._problem.evaluator.at
        sides = (self.graph.arguments(equation) for _, equation in self._problem.equations)
        if any(left == term and at(right) == value for left, right in sides):
            return
        for radicand in radicands(*used, *self._values.values()):
            if radicand not in self._squared:
                self._squared.add(radicand)
                self.steps.append(square_of_root(self._namer("h"), radicand))
        self.names.append(name := self._namer("h"))
        self.steps.append(
            f"have {name} : {self._problem.spell(term)} = {written(value)} := {proof}"
        )

    def _sqrt(self, term: EntityId, radicand: Value) -> None:
        root = _root(radicand, 2)
        if radicands(root) == [self.graph.numeral(*self.graph.arguments(term))]:
            self._values[term] = root
        elif radicand >= 0:
            proof = f"Real.sqrt_eq_cases.mpr (.inl ⟨by grind, {_not_negative(root)}⟩)"
            self._record(term, root, proof, radicand)

    def _power(self, term: EntityId, base: Value, exponent: Value) -> None:
        if isinstance(exponent, Surd) or min(base, exponent) < 0:
            return
        p, q = (at_most(part, MAX_EXPONENT) for part in exponent.as_integer_ratio())
        root, e = _root(base, q), self._problem.argument(self.graph.arguments(term)[1])
        sign = f"(x := {written(root)}) ({_not_negative(root)})"
        proof = (
            f"by have := Real.rpow_natCast_mul {sign} {q} {e}; "
            f"rw [show (({q} : ℕ) : ℝ) * {e} = ({p} : ℕ) by grind, Real.rpow_natCast] at this; "
            f"exact (congrArg (fun b : ℝ => b ^ ({e} : ℝ)) (by grind)).trans "
            "(this.symm.trans (by grind))"
        )
        if self._problem.knows("Real.rpow_natCast_mul", "Real.rpow_natCast"):
            self._record(term, root**p, proof, base, root)

    def _logb(self, term: EntityId, base: Value, x: Value) -> None:
        if radicands(base, x) or min(base, x) <= 0:
            return
        value = Fraction(math.log(x, base)).limit_denominator(MAX_EXPONENT)
        is_exact = arithmetic.power(base, value.numerator) == x**value.denominator
        if is_exact and self._problem.knows("Real.logb_eq_iff_rpow_eq"):
            is_literal = None not in map(self.at, self.graph.arguments(term))
            by = "(by norm_num)" if is_literal else "(by grind)"
            power = f"(show ({number(base)} : ℝ) ^ ({number(value)} : ℝ) = {number(x)} by norm_num)"
            last = by if is_literal else f"(by have := {power}; grind)"
            self._record(term, value, f"(Real.logb_eq_iff_rpow_eq {by} {by} {by}).mpr {last}")

    def _rounding(self, term: EntityId, x: Value) -> None:
        if self._problem.knows(law := f"{self.graph.head(term)}_eq_iff"):
            value = arithmetic.floor(x) if "floor" in law else -arithmetic.floor(-x)
            check = f"by constructor <;> push_cast <;> {_comparison(x)}"
            self._record(term, value, f"{law}.mpr ({check})", x)

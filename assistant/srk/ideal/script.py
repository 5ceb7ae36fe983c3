"""A certificate of membership as Lean steps."""

from collections import defaultdict
from collections.abc import Sequence

from assistant.actions.goal import Namer
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.ideal.facts import Equation, Facts
from assistant.srk.steps import MAX_CHARACTERS, linear_combination
from lean_bridge.text.brackets import is_atomic


class Script:
    """Side conditions come first in `steps`. Those with no evident proof are left as goals."""

    def __init__(self, facts: Facts, namer: Namer, origins: dict[int, int]) -> None:
        """An unknown that has one of the `origins` stands for its offset from it."""
        self.steps: list[str] = []
        self.closes = True
        self._facts, self._namer, self._origins = facts, namer, origins
        self._named: dict[str, str] = {}

    def divisor_is_nonzero(self, unknown: int) -> str:
        divisor = self._facts.atoms[unknown]
        statement = f"{self._facts.query.spell(divisor)} ≠ 0"
        return self._side_condition(statement, self._facts.why_nonzero(divisor))

    def combination(self, cofactors: Sequence[Polynomial], inverses: dict[int, Polynomial]) -> str:
        """The tactic for `Σ cofactor × cleared equation`, plus multiples of `d * d⁻¹ = 1`."""
        terms, inverses = [], defaultdict(Polynomial, inverses)
        for cofactor, equation in zip(cofactors, self._facts.zero, strict=True):
            if cofactor:
                cleared = self._facts.clear(equation.gap)
                terms.append((cofactor * cleared.multiplier, self._proof(equation)))
                for unknown, correction in cleared.corrections.items():
                    inverses[unknown] -= cofactor * correction
        for unknown, cofactor in inverses.items():
            if cofactor:
                terms.append((cofactor, f"mul_inv_cancel₀ {self.divisor_is_nonzero(unknown)}"))
        if len(tactic := linear_combination(terms, self._name)) > MAX_CHARACTERS:
            raise DeclinedError("the certificate is too long to write down")
        return tactic if terms else "ring"

    def _name(self, unknown: int) -> str:
        name, origin = self._facts.name, self._origins.get(unknown)
        return name(unknown) if origin is None else f"({name(unknown)} - {name(origin)})"

    def _proof(self, equation: Equation) -> str:
        if equation.radicand is None:
            return equation.proof
        statement = f"(0 : ℝ) ≤ {self._facts.query.spell(equation.radicand)}"
        reason = self._facts.why_positive(equation.radicand, strict=False)
        return f"{equation.proof} {self._side_condition(statement, reason)}"

    def _side_condition(self, statement: str, proof: str | None) -> str:
        if proof and is_atomic(proof):
            return proof
        if statement not in self._named:
            name = self._named[statement] = self._namer("h")
            self.steps.append(f"have {name} : {statement} := {proof or '?_'}")
            self.closes &= proof is not None
        return self._named[statement]

"""A certificate as Lean steps."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from assistant.actions.goal import Namer
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.ideal.facts import Fact, Facts
from assistant.srk.ideal.inverses import Cleared
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument, is_atomic

MAX_CHARACTERS = 4000

_ONE = Polynomial.constant(1)


class Script:
    """Side conditions come first in `steps`. Those with no evident proof are left as goals."""

    def __init__(self, query: Query, facts: Facts, namer: Namer) -> None:
        self.steps: list[str] = []
        self.closes = True
        self._query = query
        self._facts = facts
        self._namer = namer
        self._named: dict[str, str] = {}

    def _side_condition(self, statement: str, proof: str | None) -> str:
        if proof and is_atomic(proof):
            return proof
        if statement not in self._named:
            name = self._named[statement] = self._namer("h")
            self.steps.append(f"have {name} : {statement} := {argument(proof) if proof else '?_'}")
            self.closes &= proof is not None
        return self._named[statement]

    def divisor_is_nonzero(self, unknown: int) -> str:
        divisor = self._facts.lifter.atoms[unknown]
        statement = f"{self._query.spell(divisor)} ≠ 0"
        return self._side_condition(statement, self._facts.why_nonzero(divisor))

    def _proof(self, fact: Fact) -> str:
        if fact.radicand is None:
            return fact.proof
        statement = f"(0 : ℝ) ≤ {self._query.spell(fact.radicand)}"
        reason = self._facts.why_positive(fact.radicand, strict=False)
        return f"{fact.proof} {self._side_condition(statement, reason)}"

    def combination(
        self,
        cofactors: Sequence[Polynomial],
        cleared: Sequence[Cleared],
        corrections: dict[int, Polynomial],
    ) -> str:
        """The tactic for `Σ cofactor × cleared equation`, plus multiples of `d * d⁻¹ = 1`."""
        terms = []
        inverses = defaultdict(Polynomial, corrections)
        for cofactor, equation, fact in zip(cofactors, cleared, self._facts.zero, strict=True):
            if cofactor:
                terms.append((cofactor * equation.multiplier, self._proof(fact)))
                for unknown, correction in equation.corrections.items():
                    inverses[unknown] -= cofactor * correction
        for unknown, cofactor in inverses.items():
            if cofactor:
                terms.append((cofactor, f"mul_inv_cancel₀ {self.divisor_is_nonzero(unknown)}"))
        text = ""
        for cofactor, proof in terms:
            negative = max(cofactor.terms.values()) < 0
            size = -cofactor if negative else cofactor
            weight = size.text(self._facts.lifter.name)
            weight = f"({weight})" if len(size.terms) > 1 else weight
            text += (" - " if negative else " + ") if text else "-" * negative
            text += proof if size == _ONE else f"{weight} * {proof}"
        if len(text) > MAX_CHARACTERS:
            raise DeclinedError("the certificate is too long to write down")
        return f"linear_combination {text}" if text else "ring"

    def number_is_nonzero(self, number: int, ring: EntityId) -> str:
        return f"show ({number} : {self._query.spell(ring)}) ≠ 0 by norm_num"


def product_is_nonzero(proofs: Sequence[str]) -> str:
    return argument(reduce(lambda a, b: f"mul_ne_zero {argument(a)} {argument(b)}", proofs))


def common_denominator(polynomials: Sequence[Polynomial]) -> int:
    return math.lcm(*(c.denominator for p in polynomials for c in p.terms.values()))

"""What is known, with the reason for each fact, and certificates made of it.

Every goal is proved by refuting its negation. A refutation is a sum of terms that is the zero
polynomial, though no term is negative and one is positive. Multipliers, strict goals and `False`
need nothing more: a multiplier is whatever stands beside the negated goal in that sum.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from assistant.srk.cone.algebra import ONE, ZERO, Poly, content, degree, product, unknowns_of


class Sign(StrEnum):
    POSITIVE = "<"
    NONNEGATIVE = "≤"
    ZERO = "="


@dataclass(frozen=True, eq=False)
class Fact:
    """`0 sign poly`. In Lean it relates two sides, and `poly` is the right less the left."""

    poly: Poly
    sign: Sign
    proof: tuple["str | Fact", ...] = ()  # source text, in which a fact stands for its proof
    terms: tuple["Term", ...] = ()  # where there is no `proof`, these add up to `poly`
    claim: str = ""  # the statement, where its exact form matters
    sides: tuple[Poly, Poly] | None = None  # the same, for a statement made of polynomials
    from_zero: bool = True  # whether the left side is the numeral 0

    @property
    def strict(self) -> bool:
        return self.sign is Sign.POSITIVE


@dataclass(frozen=True, eq=False)
class Term:
    """`weight * ∏ factors * base ^ 2`. The weight is a positive number, except on an equation."""

    weight: Poly
    factors: tuple[Fact, ...]
    base: Poly = field(default_factory=lambda: ONE)

    @property
    def value(self) -> Poly:
        return self.weight * product(fact.poly for fact in self.factors) * self.base**2

    @property
    def is_ideal(self) -> bool:
        return any(fact.sign is Sign.ZERO for fact in self.factors)

    @property
    def strict(self) -> bool:
        return bool(self.base == ONE) and all(fact.strict for fact in self.factors)

    def times(self, scale: Poly) -> "Term":
        return Term(self.weight * scale, self.factors, self.base)


Certificate = tuple[Term, ...]


def total(terms: Iterable[Term]) -> Poly:
    return sum((term.value for term in terms), ZERO)


def is_refutation(terms: Certificate) -> bool:
    weights = [term.weight for term in terms if not term.is_ideal]
    return (
        all(weight.is_constant() and weight.leading_coefficient() > 0 for weight in weights)
        and any(term.strict for term in terms)
        and bool(total(terms).is_zero())
    )


def derive(sign: Sign, terms: Iterable[Term]) -> Fact:
    """The sum, scaled to integer coefficients. A sum within it needs no step of its own."""
    flat: list[Term] = []
    for term in terms:
        inner = term.factors[0] if len(term.factors) == 1 and term.base == ONE else None
        if inner and inner.terms and not (inner.claim or inner.sides):
            flat += [part.times(term.weight) for part in inner.terms]
        else:
            flat.append(term)
    scale = 1 / content(poly := total(flat))
    return Fact(poly * scale, sign, terms=tuple(t.times(scale) for t in flat if t.value))


def solved_for(negation: Fact, refutation: Certificate) -> Certificate | None:
    """Terms that add up to what `negation` denies, if the refutation has no multiplier."""
    using = [term for term in refutation if negation in term.factors]
    if len(using) != 1 or len(using[0].factors) != 1 or using[0].base != ONE:
        return None
    scale = 1 / using[0].weight.leading_coefficient()
    return tuple(term.times(scale) for term in refutation if term is not using[0])


@dataclass(frozen=True)
class Problem:
    """Facts to refute. The `pivot` is the inequality that the others are expected to deny."""

    pivot: Fact
    others: tuple[Fact, ...]
    remaining: Callable[[], float]  # seconds; raises `DeclinedError` when there are none
    hints: tuple[Poly, ...] = ()  # what the statement itself squares

    @cached_property
    def inequalities(self) -> tuple[Fact, ...]:
        return (self.pivot, *(fact for fact in self.others if fact.sign is not Sign.ZERO))

    @cached_property
    def equations(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.others if fact.sign is Sign.ZERO)

    @cached_property
    def unknowns(self) -> list[int]:
        return sorted(set().union(*(unknowns_of(f.poly) for f in (self.pivot, *self.others))))

    def having(self, pivot: Fact, others: Iterable[Fact]) -> "Problem":
        """Keeps the facts that say something new and are linked to the pivot by unknowns."""
        distinct: dict[tuple[str, bool], Fact] = {}
        for fact in sorted(others, key=lambda fact: not fact.strict):
            if degree(fact.poly):
                distinct.setdefault((str(fact.poly), fact.sign is Sign.ZERO), fact)
        kept = list(distinct.values())
        if linked := unknowns_of(pivot.poly):
            mentions = {fact: unknowns_of(fact.poly) for fact in kept}
            for _ in kept:
                linked = linked.union(*(found for found in mentions.values() if found & linked))
            kept = [fact for fact in kept if mentions[fact] & linked]
        return Problem(pivot, tuple(kept), self.remaining, self.hints)

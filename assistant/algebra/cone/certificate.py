"""What is known, with the reason for each fact, and certificates made of it.

Every goal is proved by refuting its negation. A refutation is a sum of terms that is the zero
polynomial, though no term is negative and one is positive. Multipliers, strict goals and `False`
need nothing more: a multiplier is whatever stands beside the negated goal in that sum.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from assistant.algebra.polynomial import ONE, ZERO, Polynomial, content, product, unknowns_of


class Sign(StrEnum):
    POSITIVE = "<"
    NONNEGATIVE = "≤"
    ZERO = "="


@dataclass(frozen=True, eq=False)
class Fact:
    """`0 sign poly`. In Lean it relates two sides, and `poly` is the right less the left."""

    poly: Polynomial
    sign: Sign
    proof: tuple["str | Fact", ...] = ()  # source text, in which a fact stands for its proof
    terms: tuple["Term", ...] = ()  # where there is no `proof`, these add up to `poly`
    claim: str = ""  # the statement, where its exact form matters
    sides: tuple[Polynomial, Polynomial] | None = (
        None  # the same, for a statement made of polynomials
    )
    from_zero: bool = True  # whether the left side is the numeral 0

    @property
    def strict(self) -> bool:
        return self.sign is Sign.POSITIVE

    @property
    def is_sign(self) -> bool:
        """Whether it gives the sign of one unknown."""
        is_unknown = len(self.poly) == self.poly.degree == self.poly.leading == 1
        return is_unknown and self.sign is not Sign.ZERO


@dataclass(frozen=True, eq=False)
class Term:
    """`weight * ∏ factors * base ^ 2`. The weight is a positive number, except on an equation."""

    weight: Polynomial
    factors: tuple[Fact, ...]
    base: Polynomial = ONE

    @property
    def value(self) -> Polynomial:
        return self.weight * product(fact.poly for fact in self.factors) * self.base**2

    @property
    def is_ideal(self) -> bool:
        return any(fact.sign is Sign.ZERO for fact in self.factors)

    @property
    def strict(self) -> bool:
        return self.base == ONE and all(fact.strict for fact in self.factors)

    def times(self, scale: Polynomial | Fraction) -> "Term":
        return Term(self.weight * scale, self.factors, self.base)


Certificate = tuple[Term, ...]


def total(terms: Iterable[Term]) -> Polynomial:
    return sum((term.value for term in terms), ZERO)


def is_refutation(terms: Certificate) -> bool:
    none_is_negative = all(term.is_ideal or (term.weight.value or 0) > 0 for term in terms)
    return none_is_negative and any(term.strict for term in terms) and not total(terms)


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
    scale = 1 / using[0].weight.leading
    return tuple(term.times(scale) for term in refutation if term is not using[0])


@dataclass(frozen=True)
class Problem:
    """Facts to refute. The `pivot` is the inequality that the others are expected to deny."""

    pivot: Fact
    others: tuple[Fact, ...]
    remaining: Callable[[], float]  # seconds; raises `DeclinedError` when there are none
    hints: tuple[Polynomial, ...] = ()  # what the statement itself squares

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (self.pivot, *self.others)

    @cached_property
    def inequalities(self) -> tuple[Fact, ...]:
        return (self.pivot, *(fact for fact in self.others if fact.sign is not Sign.ZERO))

    @cached_property
    def equations(self) -> tuple[Fact, ...]:
        return tuple(fact for fact in self.others if fact.sign is Sign.ZERO)

    @cached_property
    def unknowns(self) -> list[int]:
        return unknowns_of(fact.poly for fact in self.facts)

    @property
    def is_homogeneous(self) -> bool:
        return all(fact.poly.is_homogeneous for fact in self.facts)

    def having(self, pivot: Fact, others: Iterable[Fact]) -> "Problem":
        """Keeps the facts that say something new and are linked to the pivot by unknowns."""
        distinct: dict[tuple[Polynomial, bool], Fact] = {}
        for fact in sorted(others, key=lambda fact: not fact.strict):
            if fact.poly.degree:
                distinct.setdefault((fact.poly, fact.sign is Sign.ZERO), fact)
        kept = list(distinct.values())
        if linked := pivot.poly.unknowns:
            mentions = {fact: fact.poly.unknowns for fact in kept}
            for _ in kept:
                linked = linked.union(*(found for found in mentions.values() if found & linked))
            kept = [fact for fact in kept if mentions[fact] & linked]
        return Problem(pivot, tuple(kept), self.remaining, self.hints)

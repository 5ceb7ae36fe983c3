"""Sparse polynomials with exact rational coefficients, over numbered unknowns."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from assistant.errors import DeclinedError

MAX_PRODUCT_TERMS = 200_000

Monomial = tuple[int, ...]  # its unknowns in order, each as often as its exponent
Scalar = Fraction | int


def times(a: Monomial, b: Monomial) -> Monomial:
    return tuple(sorted(a + b))


class Polynomial:
    """Immutable. `terms` holds no zero coefficient."""

    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Monomial, Scalar]] = ()) -> None:
        total: dict[Monomial, Fraction] = defaultdict(Fraction)
        for monomial, coefficient in terms:
            total[monomial] += coefficient
        self.terms: Mapping[Monomial, Fraction] = {m: c for m, c in total.items() if c}

    @classmethod
    def constant(cls, value: Scalar) -> "Polynomial":
        return cls([((), value)])

    @classmethod
    def unknown(cls, index: int) -> "Polynomial":
        return cls([((index,), 1)])

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def unknowns(self) -> set[int]:
        return {index for monomial in self.terms for index in monomial}

    @property
    def value(self) -> Fraction | None:
        """The constant that this is, if it is one."""
        return None if self.degree else self.terms.get((), Fraction())

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        return self.text(lambda index: f"x{index}")

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "Polynomial":
        return self * -1

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial | Scalar") -> "Polynomial":
        if not isinstance(other, Polynomial):
            return Polynomial((m, c * other) for m, c in self.terms.items())
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise DeclinedError("a product has too many terms")
        return Polynomial(
            (times(m, n), c * d) for m, c in self.terms.items() for n, d in other.terms.items()
        )

    def __pow__(self, exponent: int) -> "Polynomial":
        if len(self.terms) == 1 and exponent > 0:
            return Polynomial((times(m * exponent, ()), c**exponent) for m, c in self.terms.items())
        result = Polynomial.constant(1)
        for _ in range(exponent):
            result = result * self
        return result

    def at(self, values: Sequence[Any] | Mapping[int, Any]) -> Any:
        """The value, where unknown `i` is `values[i]`."""
        return sum(math.prod((values[i] for i in m), start=c) for m, c in self.terms.items())

    def text(self, name: Callable[[int], str]) -> str:
        """Lean source. `name` must give terms that need no parentheses as the base of a power."""
        pieces: list[str] = []
        for monomial in sorted(self.terms, key=lambda m: (self.terms[m] < 0, -len(m), m)):
            coefficient = self.terms[monomial]
            powers = {index: monomial.count(index) for index in monomial}
            factors = [name(i) if k == 1 else f"{name(i)} ^ {k}" for i, k in powers.items()]
            if abs(coefficient) != 1 or not factors:
                factors.insert(0, str(abs(coefficient)).replace("/", " / "))
            sign = ("-" if coefficient < 0 else "+") + " " if pieces else "-" * (coefficient < 0)
            pieces.append(sign + " * ".join(factors))
        return " ".join(pieces) or "0"

"""Polynomials with exact rational coefficients, over numbered unknowns. FLINT does the work."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import count
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from assistant.algebra import printing
from assistant.errors import DeclinedError

MAX_PRODUCT_TERMS = 200_000
_RING_STEP = 16  # FLINT's rings have a fixed number of unknowns, and each of them costs time.

Monomial = tuple[int, ...]  # its unknowns in order, each as often as its exponent
Rational: TypeAlias = Any  # FLINT's `fmpq`, for loops in which `Fraction` is too slow
Scalar = Fraction | int
Poll = Callable[[], object]  # raises `DeclinedError` when time is up


class TooLargeError(DeclinedError):
    """Past a cap on size. A lower degree, or another form of the problem, may not be."""


def rational(value: Scalar) -> Rational:
    return fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value


def fraction(value: Rational) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def monomial(exponents: Iterable[int], unknowns: Iterable[int]) -> Monomial:
    return tuple(i for k, i in zip(exponents, unknowns, strict=False) if k for _ in range(k))


class Polynomial:
    """Immutable. It is false if it is zero, and its `len` is the number of its terms."""

    def __init__(self, terms: Iterable[tuple[Monomial, Scalar]] = ()) -> None:
        total: dict[Monomial, Rational] = defaultdict(int)
        for term, coefficient in terms:
            total[term] += rational(coefficient)
        size = _RING_STEP * (1 + max((i for m in total for i in m), default=0) // _RING_STEP)
        by_exponents = {tuple(map(m.count, range(size))): c for m, c in total.items()}
        self._flint = fmpq_mpoly_ctx.get(("x", size), "lex").from_dict(by_exponents)

    @staticmethod
    def constant(value: Scalar) -> "Polynomial":
        return ZERO + value

    @staticmethod
    @cache
    def unknown(index: int) -> "Polynomial":
        return Polynomial([((index,), 1)])

    @cached_property
    def terms(self) -> Mapping[Monomial, Fraction]:
        """In lexicographic order, the leading term first."""
        return {monomial(powers, count()): fraction(c) for powers, c in self._flint.terms()}

    @property
    def coefficients(self) -> list[Rational]:
        return list(self._flint.coeffs())

    def exponents(self, unknowns: Sequence[int]) -> list[list[int]]:
        """A row for each of the `coefficients`."""
        size, rows = self._flint.context().nvars(), self._flint.monoms()
        return [[int(row[i]) if i < size else 0 for i in unknowns] for row in rows]

    @property
    def summands(self) -> list["Polynomial"]:
        return [Polynomial([term]) for term in self.terms.items()]

    @property
    def leading(self) -> Fraction:
        """The first coefficient."""
        return fraction(self._flint.leading_coefficient()) if self else Fraction()

    @property
    def value(self) -> Fraction | None:
        """The constant that this is, if it is one."""
        return None if self.degree else self.leading

    @property
    def degree(self) -> int:
        return max(int(self._flint.total_degree()), 0)

    @cached_property
    def powers(self) -> Mapping[int, int]:
        """The highest of each unknown that occurs."""
        return {index: int(power) for index, power in enumerate(self._flint.degrees()) if power > 0}

    @property
    def unknowns(self) -> set[int]:
        return set(self.powers)

    @cached_property
    def is_homogeneous(self) -> bool:
        return len(set(map(sum, self._flint.monoms()))) <= 1

    @property
    def primitive(self) -> "Polynomial":
        """The positive multiple that has coprime integer coefficients."""
        return self / content(self)

    def __len__(self) -> int:
        return len(self._flint)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and bool(self._with(operator.eq, other))

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return str(self._flint)

    def __add__(self, other: "Polynomial | Scalar") -> "Polynomial":
        return _wrap(self._with(operator.add, other))

    def __sub__(self, other: "Polynomial | Scalar") -> "Polynomial":
        return _wrap(self._with(operator.sub, other))

    def __neg__(self) -> "Polynomial":
        return _wrap(-self._flint)

    def __mul__(self, other: "Polynomial | Scalar") -> "Polynomial":
        if isinstance(other, Polynomial) and len(self) * len(other) > MAX_PRODUCT_TERMS:
            raise TooLargeError("a product has too many terms")
        return _wrap(self._with(operator.mul, other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Polynomial | Scalar") -> "Polynomial":
        """The division must be exact."""
        return _wrap(self._with(operator.truediv, other))

    def __pow__(self, exponent: int) -> "Polynomial":
        return product([self] * exponent)

    def _with(self, operation: Callable[..., Any], other: "Polynomial | Scalar") -> Any:
        if not isinstance(other, Polynomial):
            return operation(self._flint, rational(other))
        if self._flint.context() is other._flint.context():
            return operation(self._flint, other._flint)
        return operation(*_in_one_ring(self, other))

    def divide(self, divisor: "Polynomial", unknown: int) -> tuple["Polynomial", "Polynomial"]:
        """The quotient, and a remainder in which the powers of `unknown` are as low as they go."""
        swap = {0: unknown, unknown: 0}
        quotient, remainder = self.renamed(swap)._with(divmod, divisor.renamed(swap))
        return _wrap(quotient).renamed(swap), _wrap(remainder).renamed(swap)

    def gcd(self, other: "Polynomial") -> "Polynomial":
        return _wrap(self._with(lambda a, b: a.gcd(b), other))

    def derivative(self, unknown: int) -> "Polynomial":
        return _wrap(self._flint.derivative(unknown)) if unknown in self.powers else ZERO

    def factor(self) -> tuple[Fraction, list[tuple["Polynomial", int]]]:
        scale, factors = self._flint.factor()
        return fraction(scale), [(_wrap(factor), int(power)) for factor, power in factors]

    def collect(self, unknowns: Collection[int]) -> dict[Monomial, "Polynomial"]:
        """As a polynomial in `unknowns`, whose coefficients are polynomials in the others."""
        groups = defaultdict(list)
        for term, coefficient in self.terms.items():
            rest = tuple(i for i in term if i not in unknowns)
            groups[tuple(i for i in term if i in unknowns)].append((rest, coefficient))
        return {key: Polynomial(terms) for key, terms in groups.items()}

    def substitute(self, images: Mapping[int, "Polynomial"]) -> "Polynomial":
        if self.powers.keys().isdisjoint(images):
            return self
        whole, *parts = _in_one_ring(self, *images.values())
        given = dict(zip(images, parts, strict=True))
        return _wrap(whole.compose(*(given.get(*x) for x in enumerate(whole.context().gens()))))

    def renamed(self, images: Mapping[int, int]) -> "Polynomial":
        return self.substitute({i: Polynomial.unknown(j) for i, j in images.items() if i != j})

    def at(self, values: Sequence[Any] | Mapping[int, Any]) -> Any:
        """The value, where unknown `i` is `values[i]`."""
        return sum(math.prod((values[i] for i in m), start=c) for m, c in self.terms.items())

    def text(self, name: Callable[[int], str]) -> str:
        """Lean source. `name` must give terms that need no parentheses as the base of a power."""
        terms = sorted(self.terms.items(), key=lambda t: (t[1] < 0, -len(t[0]), t[0]))
        return printing.total(
            printing.product([printing.power(name(i), k) for i, k in Counter(term).items()], c)
            for term, c in terms
        )

    def factored_text(self, name: Callable[[int], str]) -> str:
        """The shorter of the expanded and the factored form. It can be a left factor as it is."""
        if len(self) <= 1:
            return self.text(name)
        scale, factors = self.factor()
        powers = [printing.power(factor.text(name), power) for factor, power in factors]
        return min(f"({self.text(name)})", printing.product(powers, scale), key=len)


ZERO, ONE = Polynomial(), Polynomial([((), 1)])


def product(factors: Iterable[Polynomial]) -> Polynomial:
    return reduce(operator.mul, factors, ONE)


def content(*polynomials: Polynomial) -> Fraction:
    """The positive number that leaves coprime integer coefficients when it is divided out."""
    coefficients = (c for polynomial in polynomials for c in polynomial.coefficients)
    return fraction(reduce(fmpq.gcd, coefficients, fmpq())) or Fraction(1)


def unknowns_of(polynomials: Iterable[Polynomial]) -> list[int]:
    return sorted({unknown for polynomial in polynomials for unknown in polynomial.powers})


def _wrap(flint: Any) -> Polynomial:
    polynomial = Polynomial.__new__(Polynomial)
    polynomial._flint = flint
    return polynomial


def _in_one_ring(*polynomials: Polynomial) -> list[Any]:
    ring = max((p._flint.context() for p in polynomials), key=fmpq_mpoly_ctx.nvars)
    values = (polynomial._flint for polynomial in polynomials)
    return [x if x.context() is ring else x.project_to_context(ring) for x in values]

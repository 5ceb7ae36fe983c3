"""Formal derivatives, and the summands and factors of a term as it is written."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.algebra.terms.term import ORDERED_FIELDS, Term
from assistant.errors import DeclinedError


def summands(term: Term, scale: Fraction = Fraction(1)) -> Iterator[tuple[Fraction, Term]]:
    """Each with the number that it is multiplied by."""
    match term:
        case Term("+" | "-" as head, (a, b)) if head == "+" or term.sort != "Nat":
            yield from summands(a, scale)
            yield from summands(b, scale if head == "+" else -scale)
        case Term("neg", (a,)):
            yield from summands(a, -scale)
        case Term("*", (a, b)) if a.value is not None:
            yield from summands(b, scale * a.value)
        case Term("*", (a, b)) if b.value is not None:
            yield from summands(a, scale * b.value)
        case Term("/", (a, b)) if b.value and term.sort in ORDERED_FIELDS:
            yield from summands(a, scale / b.value)
        case _:
            yield scale, term


def factors(term: Term, power: int = 1) -> Iterator[tuple[Term, int]]:
    """Each with its exponent, which is negative for a divisor."""
    match term:
        case Term("*" | "/" as head, (a, b)) if head == "*" or term.sort in ORDERED_FIELDS:
            yield from factors(a, power)
            yield from factors(b, power if head == "*" else -power)
        case Term("⁻¹", (a,)):
            yield from factors(a, -power)
        case Term("^", (a, k)) if k.value is not None and k.sort == "Nat":
            yield from factors(a, power * int(k.value))
        case _:
            yield term, power


def deriv(function: Term, point: Term) -> Term:
    """Mathlib's `deriv function point`."""
    return point.table.make("deriv", (function, point), point.type)


def value_at(function: Term, x: Term) -> Term:
    """Of a function from a type to itself, as Lean would write it once `∘` and `+` are unfolded."""
    match function:
        case Term("Function.comp", (outer, inner)) if inner.type is function.type:
            return value_at(outer, value_at(inner, x))
        case Term("+" | "-" | "*" | "/" | "neg" | "⁻¹" as head, args):
            return x.table.make(head, tuple(value_at(arg, x) for arg in args), x.type)
        case Term(head, args) if head == "deriv" or head.startswith("Real."):
            return x.table.make("√" if head == "Real.sqrt" else head, (*args, x), x.type)
    return function(x)


def slope(function: Term, point: Term) -> Term:
    """The formal value of `deriv function point`."""
    x = point.table.variable("x", point.type)
    return derivative(value_at(function, x), x).replace({x: point})


def derivative(term: Term, x: Term) -> Term:
    """`x` may be any subterm. No claim is made that the derivative exists."""
    if term is x or x not in term.subterms():
        return term.like(int(term is x))
    match term:
        case Term("+" | "-" | "neg", args):
            return term.with_args(*(derivative(arg, x) for arg in args))
        case Term("*", (a, b)):
            return derivative(a, x) * b + a * derivative(b, x)
        case Term("/", (a, b)):
            return derivative(a, x) / b - a * derivative(b, x) / b**2
        case Term("^", (a, k)) if k.sort == "Nat" and k.value:
            return k.value * a ** int(k.value - 1) * derivative(a, x)
        case Term("^", (a, p)) if p.sort == "Real":
            return term * derivative(p * a.apply("Real.log"), x)
        case Term("deriv", (function, a)):
            return derivative(slope(function, a), x)
        case Term(head, (a,)):
            outer = {
                "⁻¹": lambda: -(term**2),
                "√": lambda: 1 / (2 * term),
                "Real.exp": lambda: term,
                "Real.log": lambda: 1 / a,
                "Real.sin": lambda: a.apply("Real.cos"),
                "Real.cos": lambda: -a.apply("Real.sin"),
                "Real.tan": lambda: 1 + term**2,
            }
            if head in outer:
                return outer[head]() * derivative(a, x)
    raise DeclinedError("a function has no known derivative")

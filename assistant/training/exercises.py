"""Random exercises that are true by construction, and look little like a library's theorems."""

import random
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import sympy

Rng = random.Random
_X, _Y, _Z, _N = sympy.symbols("x y z n")
_CONNECTIVES: dict[str, Callable[[bool, bool], bool]] = {
    "∧": lambda a, b: a and b,
    "∨": lambda a, b: a or b,
    "→": lambda a, b: b or not a,
}
_SET_OPERATIONS: dict[str, Callable[[bool, bool], bool]] = {
    "∩": lambda a, b: a and b,
    "∪": lambda a, b: a or b,
    "\\": lambda a, b: a and not b,
}
_WORLDS = list(product((False, True), repeat=4))


class _Formula(NamedTuple):
    text: str
    table: tuple[bool, ...]


def _lean(expression: sympy.Expr) -> str:
    return str(sympy.expand(expression)).replace("**", " ^ ").replace("*", " * ")


def _linear(rng: Rng, *variables: sympy.Symbol) -> sympy.Expr:
    return sum(rng.choice((-3, -2, -1, 1, 2, 3, 4, 5)) * v for v in variables) + rng.randint(-6, 9)


def _formula(
    rng: Rng, atoms: str, joins: dict[str, Callable[[bool, bool], bool]], size: int
) -> _Formula:
    if size == 1:
        at = rng.randrange(len(atoms))
        return _Formula(atoms[at], tuple(world[at] for world in _WORLDS))
    cut, sign = rng.randrange(1, size), rng.choice(list(joins))
    left, right = (_formula(rng, atoms, joins, part) for part in (cut, size - cut))
    table = tuple(map(joins[sign], left.table, right.table))
    return _Formula(f"({left.text} {sign} {right.text})", table)


def _entailment(
    rng: Rng, atoms: str, joins: dict[str, Callable[[bool, bool], bool]]
) -> tuple[str, str]:
    while True:
        given, wanted = (_formula(rng, atoms, joins, rng.randint(4, 5)) for _ in range(2))
        follows = all(map(_CONNECTIVES["→"], given.table, wanted.table))
        if follows and any(given.table) and not all(wanted.table):
            return given.text, wanted.text


def _quantifiers(rng: Rng) -> str:
    given, wanted = (
        side.translate({ord(name): f"{name} x" for name in "pqrs"})
        for side in _entailment(rng, "pqrs", _CONNECTIVES)
    )
    first, second = rng.choice(("∀∀", "∃∃"))
    return f"(α : Type) (p q r s : α → Prop) (h : {first} x, {given}) : {second} x, {wanted}"


def _recurrence(rng: Rng) -> str:
    factor, shift, start = rng.randint(2, 5), rng.randint(1, 6), rng.randint(1, 9)
    rule = f"∀ n, f (n + 1) = {factor} * f n + {shift * (factor - 1)}"
    claim = f"f n + {shift} = {start + shift} * {factor} ^ n"
    return f"(f : Nat → Nat) (h₀ : f 0 = {start}) (h₁ : {rule}) (n : Nat) : {claim}"


def _remainders(rng: Rng) -> str:
    modulus, a, b = rng.randint(3, 12), rng.randint(2, 9), rng.randint(1, 20)
    rest, power = rng.randrange(modulus), rng.randint(1, 3)
    result = (a * rest**power + b) % modulus
    return (
        f"(n : Nat) (h : n % {modulus} = {rest}) : ({a} * n ^ {power} + {b}) % {modulus} = {result}"
    )


def _witness(rng: Rng) -> str:
    a, b, c = rng.randint(2, 9), rng.randint(2, 9), rng.randint(2, 9)
    return f"(m n : Int) (h : ∃ k, m = {a} * k + {b} * n) : ∃ j, {c} * m = {a} * j + {b * c} * n"


def _sets(rng: Rng) -> str:
    given, wanted = _entailment(rng, "ABCD", _SET_OPERATIONS)
    if rng.random() < 0.5:
        return f"(α : Type) (A B C D : Set α) : {given} ⊆ {wanted}"
    return f"(α β : Type) (f : α → β) (A B C D : Set α) : f '' {given} ⊆ f '' {wanted}"


def _equations(rng: Rng) -> str:
    point = {_X: rng.randint(-9, 9), _Y: rng.randint(-9, 9)}
    facts = (_X + rng.randint(1, 4) * _Y, rng.randint(1, 4) * _X - _Y)
    asked = _linear(rng, _X, _Y) * _linear(rng, _X) ** rng.randint(0, 2)
    first, second, claim = (f"{_lean(side)} = {side.subs(point)}" for side in (*facts, asked))
    return f"(x y : ℝ) (h₀ : {first}) (h₁ : {second}) : {claim}"


def _squares(rng: Rng) -> str:
    total = sum(_linear(rng, *rng.sample((_X, _Y, _Z), 2)) ** 2 for _ in range(rng.randint(1, 2)))
    terms = sympy.expand(total).as_ordered_terms()
    small = -sum(term for term in terms if term.could_extract_minus_sign())
    return f"(x y z : ℝ) : {_lean(small)} ≤ {_lean(total + small)}"


def _bounds(rng: Rng) -> str:
    low, high = rng.randint(1, 4), rng.randint(5, 9)
    term = rng.choice(("x * y", "x ^ 2 * y", "x / y", "x * y + |x - y|", "max x y * min x y"))
    given = f"(h₀ : {low} ≤ x) (h₁ : x ≤ {high}) (h₂ : {low} ≤ y) (h₃ : y ≤ {high})"
    return f"(x y : ℝ) {given} : {term} ≤ {high ** (2 + ('^' in term)) + high - low}"


def _fractions(rng: Rng) -> str:
    a, b, c, d = (rng.randint(1, 7) for _ in range(4))
    together = f"({_lean(a * (_X + d) + c * (_X + b))}) / ((x + {b}) * (x + {d}))"
    return f"(x : ℝ) (h : 0 < x) : {a} / (x + {b}) + {c} / (x + {d}) = {together}"


def _sums(rng: Rng) -> str:
    factors = (rng.randint(2, 5) * _N + rng.randint(6, 9) for _ in range(rng.randint(1, 2)))
    closed = _N * sympy.prod(factors)  # with numbers that no textbook's sum has
    term = _lean(closed.subs(_N, _N + 1) - closed).replace("n", "(k : ℤ)")
    return f"(n : ℕ) : ∑ k ∈ Finset.range n, ({term}) = {_lean(closed).replace('n', '(n : ℤ)')}"


_PLAIN = (_quantifiers, _recurrence, _remainders, _witness)
_WITH_MATHLIB = (_sets, _equations, _squares, _bounds, _fractions, _sums)


def exercises(count: int, seed: str, has_mathlib: bool) -> list[str]:
    """As `example`s, so that none can use another."""
    rng, families = random.Random(seed), _PLAIN + _WITH_MATHLIB * has_mathlib
    return [f"example {rng.choice(families)(rng)} := by\n  sorry\n" for _ in range(count)]

"""Lean's operations on numbers. Exact on exact values; on floats they serve the descent."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction

from assistant.srk.models.sorts import FIELDS, INTEGERS, NUMBERS, RESIDUES, Sort
from assistant.srk.models.surd import Surd, UndecidedError, square_root
from assistant.srk.models.values import Value

MAX_BITS = 20_000
MAX_SURD_EXPONENT = 64
MAX_FACTORIAL = 500
MAX_PRIME = 10**9

Operation = Callable[..., Value]


def divide(a: Value, b: Value) -> Value:
    return a / b if b else b


def remainder(a: int, b: int) -> int:
    return a % abs(b) if b else a


def quotient(a: int, b: int) -> int:
    return (a - a % abs(b)) // b if b else 0


def root(a: Value) -> Value:
    return math.sqrt(max(a, 0.0)) if isinstance(a, float) else square_root(a)


def power(base: Value, exponent: Value) -> Value:
    if not base:
        return base if exponent else base + 1
    if isinstance(base, float) and base > 0:
        return base**exponent
    if isinstance(exponent, Surd) or exponent != int(exponent):
        return power(_exact_root(base, exponent), exponent.numerator)
    if isinstance(base, Surd):
        _at_most(abs(exponent), MAX_SURD_EXPONENT)
    elif not isinstance(base, float):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        _at_most(bits * abs(exponent), MAX_BITS)
    return base ** int(exponent)


def _exact_root(base: Value, exponent: Value) -> Fraction:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and 0 < base < MAX_PRIME:
        degree = _at_most(exponent.denominator, MAX_SURD_EXPONENT)
        guess = Fraction(float(base) ** (1 / degree)).limit_denominator(10**4)
        if guess**degree == base:
            return guess
    raise UndecidedError("a fractional power")


def _at_most(size: Value, cap: int) -> Value:
    if size > cap:
        raise UndecidedError("a number is too large")
    return size


def _is_prime(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, math.isqrt(_at_most(n, MAX_PRIME)) + 1))


def _rational(a: Value) -> Value:
    if isinstance(a, Surd):
        raise UndecidedError("an irrational number")
    return a


def _transcendental(approximate: Callable[[float], float], known: dict[int, int]) -> Operation:
    def apply(a: Value) -> Value:
        if isinstance(a, float):
            return approximate(a)
        if a not in known:
            raise UndecidedError("a transcendental value")
        return Fraction(known[a])

    return apply


_ORDERED = (*INTEGERS, "Rat", "Real", "NNReal", "Fin")
_LINE = (*INTEGERS, "Rat", "Real")
_NAT, _INT, _REAL = ("Nat",), ("Int",), ("Real",)

# Name, the sorts of the first operand, arity and meaning. The first row that fits is taken.
_TABLE: tuple[tuple[str, tuple[str, ...], int, Operation], ...] = (
    ("HAdd.hAdd", NUMBERS, 2, operator.add),
    ("HMul.hMul", NUMBERS, 2, operator.mul),
    ("HSub.hSub", ("Nat", "NNReal"), 2, lambda a, b: a - min(a, b)),
    ("HSub.hSub", NUMBERS, 2, operator.sub),
    ("HDiv.hDiv", FIELDS, 2, divide),
    ("HDiv.hDiv", (*INTEGERS, "Fin"), 2, quotient),
    ("HMod.hMod", (*INTEGERS, "Fin"), 2, remainder),
    ("HPow.hPow", NUMBERS, 2, power),
    ("Neg.neg", NUMBERS, 1, operator.neg),
    ("Inv.inv", FIELDS, 1, lambda a: divide(1, a)),
    ("abs", _LINE, 1, abs),
    ("Min.min", _ORDERED, 2, min),
    ("Max.max", _ORDERED, 2, max),
    ("LE.le", _ORDERED, 2, operator.le),
    ("LT.lt", _ORDERED, 2, operator.lt),
    ("GE.ge", _ORDERED, 2, operator.ge),
    ("GT.gt", _ORDERED, 2, operator.gt),
    ("Dvd.dvd", INTEGERS, 2, lambda a, b: remainder(b, a) == 0),
    ("Even", INTEGERS, 1, lambda a: a % 2 == 0),
    ("Odd", INTEGERS, 1, lambda a: a % 2 == 1),
    ("Nat.ModEq", _NAT, 3, lambda n, a, b: remainder(a, n) == remainder(b, n)),
    ("Int.ModEq", _INT, 3, lambda n, a, b: remainder(a, n) == remainder(b, n)),
    ("Nat.succ", _NAT, 1, lambda a: a + 1),
    ("Nat.pred", _NAT, 1, lambda a: max(a - 1, 0)),
    ("Nat.gcd", _NAT, 2, math.gcd),
    ("Int.gcd", _INT, 2, math.gcd),
    ("Nat.lcm", _NAT, 2, math.lcm),
    ("Nat.Coprime", _NAT, 2, lambda a, b: math.gcd(a, b) == 1),
    ("Nat.Prime", _NAT, 1, _is_prime),
    ("Nat.sqrt", _NAT, 1, math.isqrt),
    ("Nat.factorial", _NAT, 1, lambda n: math.factorial(_at_most(n, MAX_FACTORIAL))),
    ("Nat.choose", _NAT, 2, lambda n, k: math.comb(_at_most(n, MAX_FACTORIAL), k)),
    ("Int.natAbs", _INT, 1, abs),
    ("Int.toNat", _INT, 1, lambda a: max(a, 0)),
    ("Int.floor", _LINE, 1, lambda a: math.floor(_rational(a))),
    ("Int.ceil", _LINE, 1, lambda a: math.ceil(_rational(a))),
    ("Nat.floor", _LINE, 1, lambda a: max(math.floor(_rational(a)), 0)),
    ("Real.sqrt", _REAL, 1, root),
    ("Real.exp", _REAL, 1, _transcendental(math.exp, {0: 1})),
    ("Real.log", _REAL, 1, _transcendental(lambda a: math.log(abs(a) or 1), {0: 0, 1: 0, -1: 0})),
    ("Real.sin", _REAL, 1, _transcendental(math.sin, {0: 0})),
    ("Real.cos", _REAL, 1, _transcendental(math.cos, {0: 1})),
)
NAMES = frozenset(row[0] for row in _TABLE)
CASTS = frozenset(
    ["Nat.cast", "Int.cast", "Rat.cast", "Int.ofNat", "Fin.val", "NNReal.toReal", "Complex.ofReal"]
)


def number_operation(name: str, operands: list[Sort], result: Sort) -> Operation | None:
    first = operands[0]
    if any(sort != first for sort in operands) and name != "HPow.hPow":
        return None
    exponents = ("Nat", "Int", "Real") if first.name in FIELDS else _NAT
    if name == "HPow.hPow" and operands[-1].name not in exponents:
        return None
    for known, sorts, arity, meaning in _TABLE:
        if known == name and first.name in sorts and arity == len(operands):
            return _reduced(meaning, result.modulus) if result.name in RESIDUES else meaning
    return None


def _reduced(meaning: Operation, modulus: int) -> Operation:
    return lambda *operands: meaning(*operands) % modulus

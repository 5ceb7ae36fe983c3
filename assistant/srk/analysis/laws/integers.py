"""Casts, rounding, and the operations of ℕ and ℤ that are no ring's."""

from collections.abc import Iterator
from math import factorial

from assistant.algebra.polynomial import content
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import Term
from assistant.srk.analysis.scene import Law, Scene, law


def laws(atom: Term) -> Iterator[Law]:
    match atom:
        case Term("cast", (a,)):
            if (pushed := a.cast(atom.type)) is not atom:
                yield law(atom.equals(pushed), "by norm_cast")
            elif a.sort == "Nat":
                yield law(atom >= 0, "(Nat.cast_nonneg {} : 0 ≤ {})", a, atom)
        case Term("-", (a, b)) if atom.sort == "Nat":
            yield law((atom + b).equals(a), "Nat.sub_add_cancel {}", b <= a)
            yield law(atom.equals(0), "Nat.sub_eq_zero_of_le {}", a <= b)
            yield law(a <= atom + b, "by omega")
            yield law(atom <= a, "by omega")
        case Term("/" | "%", (a, b)) if atom.sort in INTEGERS:
            yield from _division(a, b)
        case Term("Int.natAbs", (a,)):
            yield law(atom.cast(a.type).equals(abs(a)), "Int.natCast_natAbs {}", a)
        case Term("Int.floor" | "Nat.floor" as head, (a,)):
            yield law(a < atom.cast(a.type) + 1, f"{head[:3]}.lt_floor_add_one {{}}", a)
            yield law(atom.cast(a.type) <= a, f"{head}_le {{}}", a >= 0 if head[0] == "N" else a)
        case Term("Int.ceil" | "Nat.ceil" as head, (a,)):
            yield law(a <= atom.cast(a.type), f"{head[:3]}.le_ceil {{}}", a)
            part = a >= 0 if head[0] == "N" else a
            yield law(atom.cast(a.type) < a + 1, f"{head}_lt_add_one {{}}", part)
        case Term("Nat.factorial", (a,)):
            yield from _factorial(atom, a)
        case Term("Nat.sqrt", (a,)):
            yield law(atom * atom <= a, "Nat.sqrt_le {}", a)
            yield law(a < (atom + 1) * (atom + 1), "Nat.lt_succ_sqrt {}", a)
        case Term("Nat.gcd" | "Nat.lcm", (a, b)):
            both = a.apply("Nat.gcd", b) * a.apply("Nat.lcm", b)
            yield law(both.equals(a * b), "Nat.gcd_mul_lcm {} {}", a, b)


def _division(a: Term, b: Term) -> Iterator[Law]:
    quotient, rest = a.apply("/", b), a.apply("%", b)
    whole = (b * quotient + rest).equals(a)
    if b.value:
        yield from (
            law(claim, "by omega") for claim in (whole, rest < b.like(abs(b.value)), rest >= 0)
        )
    elif a.sort == "Nat":
        yield law(whole, "Nat.div_add_mod {} {}", a, b)
        yield law(rest < b, "Nat.mod_lt {} {}", a, b > 0)


def exact_quotients(scene: Scene) -> Iterator[Law]:
    """Where the divisor goes into all of the dividend but its constant term."""
    for atom in scene.having("/", "%"):
        if atom.sort in INTEGERS and (divisor := atom.args[1].value or 0) > 0:
            poly = scene.poly(atom.args[0])
            rest = poly.terms.get((), 0) % divisor
            quotient = (poly - rest) / divisor
            if poly.degree == 1 and content(quotient).denominator == 1:
                yield law(
                    atom.equals(rest if atom.head == "%" else scene.term(quotient, atom)),
                    "by omega",
                )


def _factorial(atom: Term, a: Term) -> Iterator[Law]:
    if a.value is not None and a.value <= 20:
        yield law(atom.equals(factorial(int(a.value))), "by decide")
    elif a.head == "+" and a.args[1].value == 1:
        yield law(atom.equals(a * atom.with_args(a.args[0])), "Nat.factorial_succ {}", a.args[0])
    elif a.head == "+" and 1 < (step := a.args[1].value or 0) <= 6:
        yield law(
            atom.equals(a * atom.with_args(a.args[0] + (step - 1))), "by exact Nat.factorial_succ _"
        )
    yield law(atom > 0, "Nat.factorial_pos {}", a)
    yield law(a <= atom, "Nat.self_le_factorial {}", a)

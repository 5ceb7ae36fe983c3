"""Sine and cosine. Angles are written in common units, by the addition formulas."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.terms.term import Term
from assistant.srk.analysis.laws.congruence import rewritten
from assistant.srk.analysis.laws.powers import in_units
from assistant.srk.analysis.scene import Law, Scene, law

SIN, COS, PI = "Real.sin", "Real.cos", "Real.pi"
MAX_MULTIPLE = 6
_DIVISORS = {1: "", 2: "_div_two", 3: "_div_three", 4: "_div_four", 6: "_div_six"}
# Each is √k / 2, with its sign.
_VALUES = {SIN: {1: 0, 2: 4, 3: 3, 4: 2, 6: 1}, COS: {1: -4, 2: 0, 3: 1, 4: 2, 6: 3}}


def pi_like(term: Term) -> Term:
    return term.table.constant(PI, of=term.table.real)


def laws(atom: Term) -> Iterator[Law]:
    pi = pi_like(atom)
    match atom:
        case Term("Real.pi", ()):
            yield from (law(pi >= 2, "Real.two_le_pi"), law(pi <= 4, "Real.pi_le_four"))
        case Term("Real.tan", (a,)):
            yield law(atom.equals(a.apply(SIN) / a.apply(COS)), "Real.tan_eq_sin_div_cos {}", a)
        case Term("Real.arcsin" | "Real.arccos" as head, (a,)):
            name, low, high = (
                head[-3:],
                *((-(pi / 2), pi / 2) if "sin" in head else (a.like(0), pi)),
            )
            undone = atom.apply(f"Real.{name}").equals(a)
            yield law(undone, f"Real.{name}_arc{name} {{}} {{}}", a >= -1, a <= 1)
            lemmas = (
                "neg_pi_div_two_le_arcsin",
                "arcsin_le_pi_div_two",
                "arccos_nonneg",
                "arccos_le_pi",
            )
            for claim, lemma in zip(
                (low <= atom, atom <= high), lemmas[2 * (name == "cos") :], strict=False
            ):
                yield law(claim, f"Real.{lemma} {{}}", a)
        case Term("Real.sin" | "Real.cos" as head, (a,)):
            yield law(atom <= 1, f"{head}_le_one {{}}", a)
            yield law(atom >= -1, f"Real.neg_one_le_{head[-3:]} {{}}", a)
            if a.value == 0:
                yield law(atom.equals(int(head == COS)), "by norm_num")
            elif a.free:
                yield from (_sine if head == SIN else _cosine)(atom, a, pi)


def _sine(atom: Term, a: Term, pi: Term) -> Iterator[Law]:
    yield law(atom > 0, "Real.sin_pos_of_pos_of_lt_pi {} {}", a > 0, a < pi)
    yield law(atom >= 0, "Real.sin_nonneg_of_nonneg_of_le_pi {} {}", a >= 0, a <= pi)
    yield law(atom < 0, "Real.sin_neg_of_neg_of_neg_pi_lt {} {}", a < 0, -pi < a)
    proof = "by have := Real.sin_{2} (x := {0} - Real.pi) {1}; linarith [Real.sin_sub_pi {0}]"
    for claim, lemma in (
        (atom < 0, "pos_of_pos_of_lt_pi"),
        (atom <= 0, "nonneg_of_nonneg_of_le_pi"),
    ):
        bounds = claim.with_args(a.like(0), a - pi), claim.with_args(a - pi, pi)
        yield law(claim, proof.replace("{2}", lemma).replace("{1}", "{1} {2}"), a, *bounds)
    yield law(atom <= a, "Real.sin_le {}", a >= 0)


def _cosine(atom: Term, a: Term, pi: Term) -> Iterator[Law]:
    half = pi / 2
    yield law(atom > 0, "Real.cos_pos_of_mem_Ioo ⟨{}, {}⟩", -half < a, a < half)
    yield law(atom >= 0, "Real.cos_nonneg_of_mem_Icc ⟨{}, {}⟩", -half <= a, a <= half)
    yield law(atom < 0, "Real.cos_neg_of_pi_div_two_lt_of_lt {} {}", half < a, a < pi + half)
    yield law(atom <= 0, "Real.cos_nonpos_of_pi_div_two_le_of_le {} {}", half <= a, a <= pi + half)
    yield law(1 - a**2 / 2 <= atom, "@Real.one_sub_sq_div_two_le_cos {}", a)


def identities(scene: Scene) -> Iterator[Law]:
    atoms = [atom for atom in scene.having(SIN, COS) if atom.args[0].value != 0]
    if not atoms:
        return
    turns = [_turn(scene, atom.args[0]) for atom in atoms]
    rests = [scene.term(rest, atom) for atom, (_, rest) in zip(atoms, turns, strict=True)]
    is_exact = scene.goal.head == "=" or bool(scene.goal.free) or not scene.goal.is_comparison
    for atom, (share, rest), multiples in zip(atoms, turns, in_units(scene, rests), strict=True):
        (a,), pi = atom.args, pi_like(atom)
        if share and rest:
            yield _sum(atom, scene.term(rest, a), _angle(share, pi))
        elif share:
            yield _special(atom, share, pi)
        elif not multiples:
            yield rewritten(atom, a, a.like(0))
        elif is_exact and len(multiples) > 1 and len(atoms) > 1:
            first = multiples[0][0] * multiples[0][1]
            yield _sum(atom, first, scene.term(rest - scene.poly(first), a))
        elif is_exact and len(multiples) == 1 and 1 != multiples[0][0] <= MAX_MULTIPLE:
            yield _multiple(atom, *multiples[0])
        elif is_exact and (a.apply(SIN) in scene.atoms) == (a.apply(COS) in scene.atoms):
            yield law(
                (a.apply(SIN) ** 2 + a.apply(COS) ** 2).equals(1), "Real.sin_sq_add_cos_sq {}", a
            )


def _turn(scene: Scene, angle: Term) -> tuple[Fraction, Polynomial]:
    """The twelfths of π in the angle, and the rest of it."""
    poly, pi = scene.poly(angle), scene.poly(pi_like(angle))
    share = poly.terms.get(tuple(pi.unknowns), Fraction())
    share *= (12 * share).denominator == 1 and abs(share) <= 8
    return share, poly - pi * share


def _angle(share: Fraction, pi: Term) -> Term:
    return share.numerator * pi / share.denominator


def _via(atom: Term, angle: Term, value: Term, lemma: str, *parts: Term) -> Law:
    proof = lemma + " {}" * len(parts)
    if atom.args[0] is angle:
        return law(atom.equals(value), proof, *parts)
    same = atom.args[0].equals(angle)
    return law(atom.equals(value), f"Eq.trans (congrArg {atom.head} {{}}) ({proof})", same, *parts)


def _sum(atom: Term, a: Term, b: Term) -> Law:
    (sa, sb), (ca, cb) = ((a.apply(head), b.apply(head)) for head in (SIN, COS))
    value = sa * cb + ca * sb if atom.head == SIN else ca * cb - sa * sb
    return _via(atom, a + b, value, f"{atom.head}_add", a, b)


def _multiple(atom: Term, k: int, unit: Term) -> Law:
    sin, cos, is_sine = unit.apply(SIN), unit.apply(COS), atom.head == SIN
    if k < 0:
        size = -k * unit
        value = -atom.with_args(size) if is_sine else atom.with_args(size)
        return _via(atom, -size, value, f"{atom.head}_neg", size)
    if k == 2:
        return _via(
            atom,
            unit.like(2).apply("*", unit),
            2 * sin * cos if is_sine else 2 * cos**2 - 1,
            f"{atom.head}_two_mul",
            unit,
        )
    if k == 3:
        value = 3 * sin - 4 * sin**3 if is_sine else 4 * cos**3 - 3 * cos
        return _via(atom, unit.like(3).apply("*", unit), value, f"{atom.head}_three_mul", unit)
    return _sum(atom, (k - 2) * unit, 2 * unit)


def _special(atom: Term, share: Fraction, pi: Term) -> Law:
    if share < 0:
        return _multiple(atom, -1, _angle(-share, pi))
    if share.numerator == 1 and share.denominator in _DIVISORS:
        k = _VALUES[atom.head][share.denominator]
        value = (
            pi.like(k).apply("√") / 2
            if k in (2, 3)
            else pi.like(Fraction(1, 2) if k == 1 else k // 4)
        )
        return _via(atom, _angle(share, pi), value, f"{atom.head}_pi{_DIVISORS[share.denominator]}")
    first = next((s for s in (Fraction(1), Fraction(1, 2)) if s < share), Fraction(1, 4))
    return _sum(atom, _angle(first, pi), _angle(share - first, pi))

"""Interval arithmetic with proofs: rational bounds on each constant, as tight as the goal needs.

A bound on a function's value has a premise about its argument or about a smaller angle, which is
proved in the same way, until Taylor's polynomial serves.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from assistant.algebra.terms.term import Term
from assistant.srk.analysis.laws.trigonometry import SIN, pi_like
from assistant.srk.analysis.scene import Law, Scene, law

_ROUGH, _FINEST = 1e-3, 1e-10  # as shares of a constant's size
_SUM = "norm_num [Finset.sum_range_succ, Nat.factorial]"
_SIXTH = (
    "⟨by linarith [Real.two_le_pi], by linarith [Real.two_le_pi]⟩",
    "⟨by linarith [Real.pi_pos], by linarith [Real.pi_pos]⟩",
)


def laws(scene: Scene) -> Iterator[Law]:
    if scene.ring.head != "Real":
        return
    for atom in [atom for atom in scene.atoms if not atom.free and atom not in scene.defined]:
        value = scene.floats.at(atom, {})
        if isinstance(value, float) and math.isfinite(value):
            error = _tolerance(scene, atom, value)
            for sign in (-1, 1):
                bound = atom.like(_between(value + sign * error / 2, value + sign * error))
                yield from _bound(scene, atom, bound, sign > 0, error / 2)


def _tolerance(scene: Scene, atom: Term, value: float) -> float:
    """Small enough that the errors in all the atoms cannot close the goal's gap."""
    goal, size = scene.goal, abs(value) + 1e-3
    if goal.free or not goal.is_comparison:
        return _ROUGH * size
    step = Fraction(size * 1e-6).limit_denominator(10**15)
    gaps = [goal.args[1] - goal.args[0]]
    gaps.append(gaps[0].replace({atom: atom + step}))
    here, moved = (scene.floats.at(gap, {}) for gap in gaps)
    if not here or moved is None:
        return _ROUGH * size
    slope = abs(moved - here) / float(step) or abs(gaps[0].size * 4)
    atoms = len(set(scene.workspace.atoms(scene.in_ring(goal))))
    return float(min(max(abs(here) / slope / (atoms + 0.5), _FINEST * size), size / 8))


def _between(a: float, b: float) -> Fraction:
    """The shortest decimal there."""
    low, high = sorted((a, b))
    decimals = (Fraction(math.ceil(low * 10**k), 10**k) for k in count())
    return next(decimal for decimal in decimals if decimal <= high)


def _bound(scene: Scene, atom: Term, q: Term, is_upper: bool, room: float) -> Iterator[Law]:
    def beside(term: Term, bound: Term = q) -> Term:
        return term <= bound if is_upper else bound <= term

    def through(equal: Term, rewrite: str, *parts: Term) -> Law:
        return law(claim, f"by rw [{rewrite}]; exact {{}}", *parts, beside(equal))

    claim, a = beside(atom), atom.args[0] if atom.args else atom
    assert q.value is not None
    match atom.head:
        case "√" if is_upper:
            yield law(claim, "Real.sqrt_le_iff.2 ⟨{}, {}⟩", q >= 0, a <= q**2)
        case "√":
            yield law(claim, "Real.le_sqrt_of_sq_le {}", q**2 <= a)
        case "Real.log":
            lemma = "log_le_iff_le_exp" if is_upper else "le_log_iff_exp_le"
            yield law(claim, f"(Real.{lemma} {{}}).2 {{}}", a > 0, beside(a, q.apply("Real.exp")))
        case "^" if (p := atom.args[1].value) and p.numerator == 1 and atom.args[1].sort == "Real":
            n, (low, high) = p.denominator, claim.args
            proof = f"le_of_pow_le_pow_left₀ (n := {n}) (by norm_num) {{}} {{}}"
            yield law(claim, proof, high >= 0, low**n <= high**n)
        case "^" if atom.args[1].sort == "Real":
            power = (a.apply("Real.log") * atom.args[1]).apply("Real.exp")
            yield through(power, "Real.rpow_def_of_pos {}", a > 0)
        case "Real.pi" if not 2 < q.value < 4:
            return
        case "Real.pi":
            ends = _SIXTH[::-1] if is_upper else _SIXTH
            proof = (
                f"by have := (Real.strictMonoOn_sin.le_iff_le {' '.join(ends)}).1 {{}}; linarith"
            )
            yield law(claim, proof, beside((atom / 6).apply(SIN), (q / 6).apply(SIN)))
        case "Real.exp" if a.value is None:
            value = scene.floats.at(atom, {})
            near = a.like(_between(*(math.log(value + k * (q.value - value)) for k in (0.3, 0.6))))
            parts = (beside(atom.with_args(near)), beside(a, near))[:: -1 if is_upper else 1]
            steps = ("(Real.exp_le_exp.2 {})", "{}")[:: 1 if is_upper else -1]
            yield law(claim, f"le_trans {' '.join(steps)}", *parts)
        case "Real.exp":
            yield from _exponential(claim, atom, is_upper, room)
        case "Real.cos":
            half = (a / 2 if a.value is None else a.like(a.value / 2)).apply(SIN)
            same = a.equals(a.like(2).apply("*", half.args[0]))
            yield through(
                1 - 2 * half**2, "congrArg Real.cos {}, Real.cos_two_mul_eq_one_sub", same
            )
        case "Real.sin":
            yield from _sine(scene, claim, atom, is_upper, room)


def _exponential(claim: Term, atom: Term, is_upper: bool, room: float) -> Iterator[Law]:
    (a,), q = atom.args, claim.args[is_upper]
    assert a.value is not None
    if a.value < 0 or (a.value > 1 and (is_upper or a.value > 4)):
        k = math.ceil(abs(a.value))
        part = atom.with_args(a.like(abs(a.value) / k)) ** k
        equal = part if a.value > 0 else part.apply("⁻¹")
        rules = ", ".join(["← Real.exp_nat_mul"] * (k > 1) + ["← Real.exp_neg"] * (a.value < 0))
        premise = claim.with_args(*(equal if side is atom else side for side in claim.args))
        same = (
            f"(by rw [{rules}]; ring_nf)" if k > 1 or a is not -part.args[0] else "(Real.exp_neg _)"
        )
        proof = (
            f"le_of_eq_of_le {same} {{}}" if is_upper else f"le_of_le_of_eq {{}} (Eq.symm {same})"
        )
        yield law(claim, proof, premise)
        return
    x = float(a.value)
    n = next(n for n in count(2) if n > 2 * x and 2 * x**n / math.factorial(n) < room / 2)
    if is_upper:
        taylor = f"Real.exp_bound' (x := {{}}) (by norm_num) (by norm_num) (n := {n}) (by norm_num)"
        yield law(atom <= q, f"le_trans ({taylor}) (by {_SUM})", a)
    else:
        taylor = f"Real.sum_le_exp_of_nonneg (x := {{}}) (by norm_num) {n}"
        yield law(q <= atom, f"le_trans (by {_SUM}) ({taylor})", a)


def _sine(scene: Scene, claim: Term, atom: Term, is_upper: bool, room: float) -> Iterator[Law]:
    (a,), pi = atom.args, pi_like(atom)
    x = scene.floats.at(a, {})

    def beside(term: Term, bound: Term = claim.args[is_upper]) -> Term:
        return term <= bound if is_upper else bound <= term

    if abs(x) > 1 or (a.value is not None and abs(x) ** 5 / 50 > room):
        third = (a / 3 if a.value is None else a.like(a.value / 3)).apply(SIN)
        proof = "by rw [congrArg Real.sin {}, Real.sin_three_mul]; exact {}"
        yield law(
            claim,
            proof,
            a.equals(a.like(3).apply("*", third.args[0])),
            beside(3 * third - 4 * third**3),
        )
    elif a.value is None:
        near = a.like(_between(*(x + k * (room if is_upper else -room) for k in (0.3, 0.6))))
        low, high = beside(a, near).args
        steps = ("(Real.sin_le_sin_of_le_of_le_pi_div_two {} {} {})", "{}")[
            :: 1 if is_upper else -1
        ]
        parts = [-(pi / 2) <= low, high <= pi / 2, low <= high]
        parts.insert(3 * is_upper, beside(near.apply(SIN)))
        yield law(claim, f"le_trans {' '.join(steps)}", *parts)
    else:
        error = "abs_le.1 (Real.sin_bound (x := {}) (by norm_num))"
        yield law(claim, f"by have := ({error}).{1 + is_upper}; norm_num at this ⊢; linarith", a)

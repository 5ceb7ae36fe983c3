"""A convex function lies above its tangents and below its chords: Jensen's inequality and AM-GM."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import add

from assistant.algebra.linear import solve
from assistant.algebra.polynomial import fraction
from assistant.algebra.terms.calculus import derivative, summands
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.laws.trigonometry import COS, SIN, pi_like
from assistant.srk.analysis.scene import Law, Scene, conjecture, law

_EXP = """(a b : ℝ) : Real.exp b * (a - b + 1) ≤ Real.exp a := by
  simpa [← Real.exp_add] using
    mul_le_mul_of_nonneg_left (Real.add_one_le_exp (a - b)) (Real.exp_pos b).le"""
_LOG = """{a b : ℝ} (ha : 0 < a) (hb : 0 < b) : b * (Real.log a - Real.log b) ≤ a - b := by
  rw [← Real.log_div ha.ne' hb.ne', ← le_div_iff₀' hb, ← div_sub_one hb.ne']
  exact Real.log_le_sub_one_of_pos (div_pos ha hb)"""
_STRICT_LOG = """{a b : ℝ} (ha : 0 < a) (hb : 0 < b) (h : a ≠ b) :
    b * (Real.log a - Real.log b) < a - b := by
  rw [← Real.log_div ha.ne' hb.ne', ← lt_div_iff₀' hb, ← div_sub_one hb.ne']
  exact Real.log_lt_sub_one_of_pos (div_pos ha hb) (div_ne_one_of_ne h)"""
_POWER = """{{a b p : ℝ}} (ha : 0 ≤ a) (hb : 0 < b) {0} : {1} := by
  have := {2} (s := a / b - 1) (by linarith [div_nonneg ha hb.le]) {3}
  rw [add_sub_cancel, Real.div_rpow ha hb.le] at this
  field_simp at this
  linarith"""
_TANGENT, _VALUE = "b ^ p * (b + p * (a - b))", "a ^ p * b"
_CONVEX_POWER = _POWER.format(
    "(hp : 1 ≤ p)", f"{_TANGENT} ≤ {_VALUE}", "one_add_mul_self_le_rpow_one_add", "hp"
)
_CONCAVE_POWER = _POWER.format(
    "(h0 : 0 ≤ p) (h1 : p ≤ 1)",
    f"{_VALUE} ≤ {_TANGENT}",
    "rpow_one_add_le_one_add_mul_self",
    "h0 h1",
)
_MIDPOINT = """(a b c : ℝ) (h : a + b = 2 * c) (hc : 0 ≤ Real.{0} c) :
    Real.{0} a + Real.{0} b ≤ 2 * Real.{0} c := by
  rw [Real.{0}_add_{0}, h, mul_div_cancel_left₀ c two_ne_zero]
  exact mul_le_of_le_one_right (by positivity) (Real.cos_le_one _)"""


def laws(scene: Scene) -> Iterator[Law]:
    """Tangents at the other arguments that a function has here, and Taylor's bounds near zero."""
    for at, near in scene.pairs(scene.having("Real.exp")):
        (a,), (b,) = at.args, near.args
        if at.free and b.value != 0:
            yield law(near * (a - b + 1) <= at, "{lemma} {} {}", a, b, lemma=_EXP)
    for at, near in scene.pairs(scene.having("Real.log")):
        (a,), (b,) = at.args, near.args
        if at.free or near.free:
            gain = b.apply("*", at - near)
            yield law(gain <= a - b, "{lemma} {} {}", a > 0, b > 0, lemma=_LOG)
            yield law(
                gain < a - b, "{lemma} {} {} {}", a > 0, b > 0, ~a.equals(b), lemma=_STRICT_LOG
            )
    for at, near in scene.pairs(atom for atom in scene.having("^") if atom.args[1].sort == "Real"):
        (a, p), (b, q) = at.args, near.args
        if p is q and at.free:
            tangent, signs = near * (b + p * (a - b)), (a >= 0, b > 0)
            value = at.apply("*", b)
            yield law(tangent <= value, "{lemma} {} {} {}", *signs, p >= 1, lemma=_CONVEX_POWER)
            yield law(
                value <= tangent,
                "{lemma} {} {} {} {}",
                *signs,
                p >= 0,
                p <= 1,
                lemma=_CONCAVE_POWER,
            )
    for atom in scene.having("Real.exp", "Real.log", SIN, COS, "^"):
        yield from _taylor(atom) if atom.free else ()
    for head in (SIN, COS):
        yield from _by_halving(scene, [atom for atom in scene.having(head) if atom.free])
    for _, claim in scene.context.having("ConvexOn", "ConcaveOn"):
        yield from _chords(scene, claim)


def _taylor(atom: Term) -> Iterator[Law]:
    a = atom.args[0]
    small = abs(a) <= 1
    match atom.head:
        case "Real.exp":
            yield law(a + 1 < atom, "Real.add_one_lt_exp {}", ~a.equals(0))
            yield law(1 + a + a**2 / 2 <= atom, "Real.quadratic_le_exp_of_nonneg {}", a >= 0)
            for k, factorial in ((3, 6), (4, 24)):
                proof = f"by simpa [Nat.factorial] using Real.pow_div_factorial_le_exp _ {{}} {k}"
                yield law(a**k / factorial <= atom, proof, a >= 0)
            yield law(
                atom - 1 - a <= a**2, "le_of_abs_le (Real.abs_exp_sub_one_sub_id_le {})", small
            )
            yield law(
                atom * (0 - a + 1) <= 1, "({lemma} 0 {}).trans_eq Real.exp_zero", a, lemma=_EXP
            )
        case "Real.log":
            yield law(atom < a - 1, "Real.log_lt_sub_one_of_pos {} {}", a > 0, ~a.equals(1))
        case "^" if atom.args[1].sort == "Real":
            p = atom.args[1]
            proof = "by simpa using {0} (s := {{}} - 1) (by linarith [{{}}]) {1}"
            above, below = (1 + p * (a - 1) <= atom), (atom <= 1 + p * (a - 1))
            yield law(
                above, proof.format("one_add_mul_self_le_rpow_one_add", "{}"), a, a >= 0, p >= 1
            )
            lemma = proof.format("rpow_one_add_le_one_add_mul_self", "{} {}")
            yield law(below, lemma, a, a >= 0, p >= 0, p <= 1)
        case "Real.sin" | "Real.cos" as head:
            near = a - a**3 / 6 if head == SIN else 1 - a**2 / 2
            error = abs(a) ** 5 / 100 if head == SIN else abs(a) ** 4 * (a.like(5) / 96)
            yield law(-error <= atom - near, f"(abs_le.1 ({head}_bound {{}})).1", small)
            yield law(atom - near <= error, f"(abs_le.1 ({head}_bound {{}})).2", small)


def _by_halving(scene: Scene, atoms: list[Term]) -> Iterator[Law]:
    """Cauchy's proof of Jensen's inequality, from midpoints alone. It needs no derivative."""
    atoms = [atom for atom in atoms if atom in scene.goal.subterms()]
    if not 2 <= len(atoms) <= 4:
        return
    points, value = [atom.args[0] for atom in atoms], atoms[0].with_args
    lemma = _MIDPOINT.format(atoms[0].head[-3:])

    def chord(a: Term, b: Term, c: Term) -> Law:
        claim, same = value(a) + value(b) <= 2 * value(c), (a + b).equals(2 * c)
        return law(claim, "{lemma} {} {} {} {} {}", a, b, c, same, value(c) >= 0, lemma=lemma)

    for a, b in combinations(points, 2):
        middles = (c for c in points if scene.poly(a + b - 2 * c).value == 0)
        yield from (chord(a, b, c) for c in middles)
    if (mean := scene.at_tight(reduce(add, points) / len(points))) and pi_like(mean) in scene.atoms:
        a, b, c, d = (*points, mean, mean)[:4]
        yield from (chord(a, b, (a + b) / 2), chord(c, d, (c + d) / 2))
        yield chord((a + b) / 2, (c + d) / 2, mean)


def _chords(scene: Scene, convexity: Term) -> Iterator[Law]:
    """For each call whose argument is a mean of those of others."""
    domain, function = convexity.args[-2:]
    atoms = [atom for atom in scene.having("call") if atom.args[:-1] == (function,)]
    for atom in atoms:
        others = [other for other in atoms if other is not atom]
        columns = [{"": 1, **scene.poly(call.args[1]).terms} for call in (*others, atom)]
        found = solve(columns[:-1], columns[-1]) or {}
        if len(found) < 2 or min(found.values()) < 0:
            continue
        weights, calls = [fraction(w) for w in found.values()], [others[place] for place in found]
        mean = reduce(add, (w * call for w, call in zip(weights, calls, strict=True)))
        is_convex = convexity.head == "ConvexOn"
        inside = [atom.table.claim("∈", domain, call.args[1]) for call in calls]
        slots = ", ".join(["{}"] * len(calls))
        proof = (
            f"by have := {{}}.{'map_sum_le' if is_convex else 'le_map_sum'} (t := Finset.univ)"
            f" (w := ![{slots}]) (p := ![{slots}]) (by simp [Fin.forall_fin_succ])"
            " (by norm_num [Fin.sum_univ_succ])"
            f" (by simp [Fin.forall_fin_succ{', {}' * len(calls)}]);"
            " simp only [Fin.sum_univ_succ, Fin.sum_univ_zero, Matrix.cons_val_zero,"
            " Matrix.cons_val_succ, smul_eq_mul] at this; ring_nf at this ⊢; exact this"
        )
        parts = (convexity, *map(atom.like, weights), *(call.args[1] for call in calls))
        if domain.head == "Set.univ":
            proof, inside = (
                proof.replace(f"simp [Fin.forall_fin_succ{', {}' * len(calls)}]", "simp"),
                [],
            )
        yield law(atom <= mean if is_convex else mean <= atom, proof, *parts, *inside)


def tangents(scene: Scene) -> Iterator[Law]:
    """The tangent-line method: each summand is bounded by its tangent at the case of equality."""
    if not scene.tight or not scene.is_outermost:
        return
    low, high = scene.goal.args
    parts = [(c, term) for c, term in summands(high - low) if term.free]
    variables = sorted(scene.goal.free, key=lambda variable: variable.id)
    point = {x: scene.at_tight(x) or x for x in variables if x.type is scene.ring}
    if len(point) < max(2, len(variables)) or any(value.free for value in point.values()):
        return
    groups: dict[frozenset[Term], list[Term]] = {}
    for c, term in parts:
        groups.setdefault(term.free, []).append(c * term)
    for own, terms in groups.items():
        part = reduce(add, terms)
        if len(own) < len(variables) or len(groups) > 1:
            for gauge in _gauges(scene, own):
                yield from _tangent(scene, part, gauge, point)


def _gauges(scene: Scene, own: frozenset[Term]) -> Iterator[dict[Term, Term]]:
    """For each variable, what the tangent is linear in: itself, or a term of a constraint."""
    yield {x: x for x in sorted(own, key=lambda variable: variable.id)}
    for claim in scene.hypotheses if len(own) == 1 and len(scene.goal.free) > 1 else ():
        terms = [term for _, term in summands(claim.args[1] - claim.args[0]) if term.free == own]
        if len(claim.free) > 1 and len(terms) == 1 and terms[0] not in own:
            yield dict.fromkeys(own, terms[0])


def _tangent(
    scene: Scene, part: Term, gauge: dict[Term, Term], point: dict[Term, Term]
) -> Iterator[Law]:
    def at_point(term: Term) -> Term:
        value = scene.floats.at(term.replace(point), {})
        if value is None:
            raise DeclinedError("a summand has no value there")
        near = Fraction(value).limit_denominator(2000)
        return term.like(near) if abs(near - value) < 1e-11 else term.replace(point)

    try:
        slopes = [(at_point(derivative(part, x) / derivative(g, x)), g) for x, g in gauge.items()]
        line = reduce(add, (slope * (g - at_point(g)) for slope, g in slopes), at_point(part))
    except DeclinedError:
        return
    if scene.poly(part - line):
        yield conjecture(line <= part)

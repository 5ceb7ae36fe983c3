"""What divides a number, and so how large it can be."""

from collections.abc import Iterator

from assistant.algebra.linear import solve
from assistant.algebra.polynomial import Polynomial, content, fraction
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import text
from assistant.srk.analysis.context import Context, Known
from assistant.srk.analysis.premises import Effort
from assistant.srk.analysis.prover import fact, prove
from lean_bridge.text.brackets import argument

_EUCLID = """{p : ℕ} (hp : p.Prime) {a b : ℤ} (h : (p : ℤ) ∣ a * b) (h0 : a * b ≠ 0) :
    p ≤ |a| + |b| := by
  obtain h | h := (Nat.prime_iff_prime_int.1 hp).dvd_or_dvd h
  · linarith [Int.le_abs_of_dvd (left_ne_zero_of_mul h0) h, abs_nonneg b]
  · linarith [Int.le_abs_of_dvd (right_ne_zero_of_mul h0) h, abs_nonneg a]"""
Found = Iterator[tuple[Term, str | list[str]]]


def divides(a: Term, b: Term) -> Term:
    return a.table.claim("∣", a, b)


def divisors(context: Context) -> Found:
    workspace, ring = context.workspace, context.table.int
    for claim, proof in list(context.known.items()):
        if claim.head not in ("=", "∣") or claim.args[0].sort not in INTEGERS:
            continue
        a, b = (workspace.poly(side.cast(ring)) for side in claim.args)
        if claim.head == "=":
            for parts, number in _factorisations(a - b):
                f, g = (workspace.term(part, ring) for part in parts)
                if same := fact(context, (f * g).equals(number), Effort.PRODUCTS):
                    same = context.have((f * g).equals(number), same) if " " in same else same
                    yield divides(f, f.like(number)), f"Dvd.intro _ {same}"
                    yield divides(g, g.like(number)), f"Dvd.intro_left _ {same}"
        elif a.degree == 1 == len(a.unknowns) and b.degree and b.unknowns == a.unknowns:
            yield from _remainder(context, Known(proof, claim), a, b)


def _factorisations(zero: Polynomial) -> Iterator[tuple[tuple[Polynomial, Polynomial], int]]:
    """Ways to write the equation as a product of two factors that equals a number."""
    if not 2 <= zero.degree <= 6 or len(zero.unknowns) > 3:
        return
    constants, unknowns = [zero.terms.get((), 0)], sorted(zero.unknowns)
    if zero.degree == 2:  # At its centre, a conic that is a hyperbola has the constant needed.
        slopes = [zero.derivative(u) for u in unknowns]
        columns = [{i: s.terms.get((u,), 0) for i, s in enumerate(slopes)} for u in unknowns]
        centre = solve(columns, {i: -s.terms.get((), 0) for i, s in enumerate(slopes)})
        if centre is not None:
            constants.append(
                zero.at(
                    {u: fraction(centre[i]) if i in centre else 0 for i, u in enumerate(unknowns)}
                )
            )
    for unknown in unknowns:  # `y * a(x) = b(x)`, so `a(x)` divides what is left of `b(x)`.
        slope = zero.derivative(unknown)
        if slope.degree and len(slope.unknowns) == 1 and unknown not in slope.unknowns:
            constants.append(zero.divide(slope, *slope.unknowns)[1].value or 0)
    for constant in filter(None, dict.fromkeys(constants)):
        scale, found = (zero - constant).factor()
        if sum(power for _, power in found) > 1 and (number := -constant / scale).denominator == 1:
            first = min((factor for factor, _ in found), key=lambda factor: factor.degree)
            yield (first, (zero - constant) / scale / first), int(number)
            return


def _remainder(context: Context, known: Known, a: Polynomial, b: Polynomial) -> Found:
    workspace, ring = context.workspace, context.table.int
    quotient, rest = b.divide(a, *a.unknowns)
    scale = content(quotient, rest).denominator
    if not rest:
        return
    (divisor, multiple), name = known.claim.args, workspace.fresh("h")
    q = context.table.variable(workspace.fresh("q"), divisor.type)
    child, number = (
        context.child(Known(name, multiple.equals(divisor * q))),
        divisor.cast(ring).like(rest.leading * scale),
    )
    cofactor = scale * q.cast(ring) - workspace.term(quotient * scale, ring)
    if steps := prove(child, number.equals(divisor.cast(ring) * cofactor), Effort.PRODUCTS):
        opening = [f"obtain ⟨{q.label}, {name}⟩ := {known.proof}", f"refine ⟨{text(cofactor)}, ?_⟩"]
        yield divides(divisor.cast(ring), number), opening + child.close(steps)


def sizes(context: Context) -> Found:
    workspace, ring = context.workspace, context.table.int
    for proof, claim in context.having("∣"):
        (divisor, number), proof = claim.args, argument(proof)
        if divisor.sort == "Nat" and number.value:
            yield divisor <= number, f"Nat.le_of_dvd (by decide) {proof}"
        elif divisor.sort == "Int" and number.value:
            size = f"((abs_dvd_abs _ _).2 {proof})"
            yield abs(divisor) <= abs(number.value), f"Int.le_of_dvd (by decide) {size}"
        elif (
            divisor.sort == "Nat"
            and divisor.free
            and (sign := fact(context, number > 0, Effort.LINEAR))
        ):
            yield divisor <= number, f"Nat.le_of_dvd {argument(sign)} {proof}"
    for is_prime, claim in context.having("Nat.Prime"):
        p = claim.args[0].cast(ring)
        equations = (c for c in context.comparisons if c.head == "=" and c.args[0].sort in INTEGERS)
        for gap in (workspace.gap(e.with_args(*(s.cast(ring) for s in e.args))) for e in equations):
            rest = (
                gap.substitute(dict.fromkeys(workspace.poly(p).unknowns, gap - gap))
                if p.head == "cast"
                else gap
            )
            found = rest.factor()[1] if rest != gap else []
            if len(found) == 2 and (times := ((rest - gap) / workspace.poly(p)).value):
                a, b = (workspace.term(part, ring) for part in (found[0][0], rest / found[0][0]))
                yield from _euclid(context, is_prime, p, a, b, int(times))


def _euclid(context: Context, is_prime: str, p: Term, a: Term, b: Term, times: int) -> Found:
    workspace, equation = context.workspace, (a * b).equals(p.apply("*", times))
    if same := fact(context, equation, Effort.PRODUCTS):
        if _EUCLID not in workspace.lemmas:
            name = workspace.lemmas[_EUCLID] = workspace.fresh("euclid")
            context.root().step(name, *f"have {name} {_EUCLID}".split("\n"))
        same = context.have(equation, same)
        nonzero = f"(by have := {argument(is_prime)}.two_le; omega)"
        yield (
            p <= abs(a) + abs(b),
            f"{workspace.lemmas[_EUCLID]} {argument(is_prime)} ⟨_, {same}⟩ {nonzero}",
        )

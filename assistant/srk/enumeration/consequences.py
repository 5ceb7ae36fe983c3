"""What the hypotheses say of integers, beyond what their real solutions show."""

from itertools import count

from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.polynomial import Polynomial
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import ORDERED_FIELDS, Term
from assistant.algebra.terms.text import bare
from assistant.srk.analysis.context import Context
from assistant.srk.analysis.premises import Effort
from assistant.srk.analysis.prover import fact
from assistant.srk.analysis.workspace import mention
from assistant.srk.enumeration.divisors import Found, divides, divisors, sizes
from lean_bridge.text.brackets import argument


def with_consequences(context: Context) -> Context:
    """Each is a `have` that is written only if it is used."""
    child = context.child()
    for derive in (_plain, _cleared, divisors, sizes):
        for claim, proof in list(derive(child)):
            if claim not in child.known:
                child.assume(child.have(claim, proof), claim)
    return child


def _plain(context: Context) -> Found:
    for claim, proof in list(context.known.items()):
        match claim:
            case Term("Nat.Prime", (p,)):
                yield p >= 2, f"{argument(proof)}.two_le"
            case Term("∣", (Term("^", (a, x)), n)) if (
                (a.value or 0) > 1 and x.head == "var" and not n.free
            ):
                if whole := PartialEvaluator(x.table.graph).at(n.id):
                    most = next(k for k in count() if whole % (a.value or 0) ** (k + 1))
                    larger = (
                        f"(pow_dvd_pow {bare(a)} (Nat.succ_le_of_lt more)).trans {argument(proof)}"
                    )
                    yield (
                        x <= most,
                        f"le_of_not_gt fun more => absurd ({larger}) (by decide +kernel)",
                    )
            case Term("=", (Term("-", (a, b)), n)) if n.sort == "Nat" and n.value:
                yield a.equals(b + n), [f"omega{mention(context.named(claim))}"]
            case Term("∨", (Term("=", (x, _)), _)) if x.sort in INTEGERS and (
                values := _listed(claim, x)
            ):
                yield (
                    (x >= min(values)) & (x <= max(values)),
                    [f"omega{mention(context.named(claim))}"],
                )
            case Term("∈", (members, x)) if (
                x.sort in INTEGERS and members.sort == "Finset" and not members.free
            ):
                if found := PartialEvaluator(x.table.graph).at(members.id):
                    k = x.table.variable("k", x.type)
                    within = (k >= min(found)) & (k <= max(found))
                    each = x.table.for_all(
                        k, x.table.claim("→", claim.with_args(members, k), within)
                    )
                    yield within.replace({k: x}), f"(by decide : {bare(each)}) _ {argument(proof)}"
            case Term("Nat.ModEq", (n, a, b)) if n.free and not (a.free or b.free):
                if gap := PartialEvaluator(n.table.graph).at(
                    (a.cast(a.table.int) - b.cast(a.table.int)).id
                ):
                    ordered = argument(proof) + ".symm" * (gap > 0)
                    yield (
                        divides(n, n.like(abs(gap))),
                        f"(Nat.modEq_iff_dvd' (by decide)).1 {ordered}",
                    )
            case Term("=", (Term("Nat.lcm", (a, b)), n)):
                for part, side in ((a, "left"), (b, "right")):
                    yield divides(part, n), f"{argument(proof)} ▸ Nat.dvd_lcm_{side} _ _"
            case Term("=", (Term("Nat.gcd", (a, b)), n)):
                for part, side in ((a, "left"), (b, "right")):
                    yield divides(n, part), f"{argument(proof)} ▸ Nat.gcd_dvd_{side} _ _"
            case Term("=", (Term("%", (n, d)), r)) if (
                n.sort == "Nat" and d.free and r.value is not None
            ):
                if n.value is not None and n.value > r.value:
                    law = f"Nat.div_add_mod {argument(bare(n))} {argument(bare(d))}"
                    quotient = bare(n.apply("/", d))
                    reason = f"⟨{quotient}, by have := {law}; have := {proof}; omega⟩"
                    yield divides(d, n.like(n.value - r.value)), reason


def _listed(claim: Term, x: Term) -> list[int]:
    """Empty unless the claim says that `x` is one of some numbers."""
    if claim.head == "∨":
        first, rest = (_listed(part, x) for part in claim.args)
        return first + rest if first and rest else []
    is_such = claim.head == "=" and claim.args[0] is x and claim.args[1].value is not None
    return [int(claim.args[1].value or 0)] * is_such


def _cleared(context: Context) -> Found:
    """A comparison in a field whose only unknowns are integers, as one in ℤ."""
    workspace = context.workspace
    for claim in context.comparisons:
        if claim.args[0].sort not in ORDERED_FIELDS or not claim.free or claim.head == "≠":
            continue
        casts = {t: t.args[0].cast(t.type) for t in claim.subterms() if t.head == "cast"}
        gap = workspace.lifter.clear(workspace.gap(claim.replace(casts))).numerator.primitive
        atoms = {u: workspace.atom(u) for u in gap.unknowns}
        if atoms and all(a.head == "cast" and a.args[0].sort in INTEGERS for a in atoms.values()):
            whole = gap.substitute(
                {u: workspace.poly(a.args[0].cast(a.table.int)) for u, a in atoms.items()}
            )
            cleared, cast = (
                _compared(context, claim, p, of)
                for p, of in ((gap, claim.args[0].type), (whole, claim.table.int))
            )
            if proof := fact(context, cleared, Effort.PRODUCTS):
                yield (
                    cast,
                    [f"exact_mod_cast {context.have(cleared, proof) if ' ' in proof else proof}"],
                )


def _compared(context: Context, like: Term, gap: Polynomial, of: Term) -> Term:
    gains = Polynomial((m, c) for m, c in gap.terms.items() if c > 0)
    return like.with_args(*(context.workspace.term(p, of) for p in (gains - gap, gains)))

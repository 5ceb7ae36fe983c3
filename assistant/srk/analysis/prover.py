"""Proves a claim from its context, by the cheapest means that will do."""

from collections.abc import Sequence

from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import ORDERED_FIELDS, Term
from assistant.srk.analysis.comparison import Comparison
from assistant.srk.analysis.context import Context, Known, Steps
from assistant.srk.analysis.handover import by_cone, by_ideal
from assistant.srk.analysis.instances import with_instances
from assistant.srk.analysis.laws import derivatives
from assistant.srk.analysis.laws.logarithms import is_exponential
from assistant.srk.analysis.logic import both, by_logic
from assistant.srk.analysis.premises import Effort, Premises
from assistant.srk.analysis.scene import Scene, linked
from assistant.srk.analysis.signs import evident, is_unconstrained
from assistant.srk.analysis.splits import (
    by_cases,
    choose_split,
    follows_without_cases,
    is_two_sided,
)
from assistant.srk.analysis.writing import identity_steps, refutation_steps
from lean_bridge.text.brackets import argument

MAX_SPLITS = 5
MAX_PENDING = 16
_ROUNDS = {Effort.LINEAR: 0, Effort.PRODUCTS: 3, Effort.FULL: 6}
_FEW_ATOMS = 4
_SIDE_SECONDS, _LEMMA_SECONDS, _CONE_SECONDS = 0.25, 1.0, 2.0


def prove(
    context: Context, claim: Term, effort: Effort = Effort.FULL, points: Sequence[Term] = ()
) -> Steps | None:
    """The steps may mention `have`s of the context, which `Context.close` then writes.

    `points` are where to use a `∀`-hypothesis that the claim's terms do not match.
    """
    context.workspace.remaining()
    if proof := context.proof_of(claim):
        return [f"exact {proof}"]
    if derivatives.is_about_a_slope(claim) and (steps := _differentiate(context, claim, effort)):
        return steps
    if claim.is_comparison or claim is context.table.false:
        if (steps := evident(context, claim)) or effort is Effort.EVIDENT:
            return steps
        if effort is not Effort.FULL and not context.is_new:
            return _compare(context, claim, effort)
        inner = with_instances(context, claim, _guard, points)
        steps = _compare(inner, claim, effort)
        return steps and (steps if inner is context else inner.close(steps))
    steps = by_logic(prove, context, claim, effort, points)
    if not steps and effort is Effort.FULL and claim.head in ("∈", "call"):
        inner = with_instances(context, claim, _guard, [*points, *claim.args[1:]])
        steps = inner.close(inner.inline(proof)) if (proof := inner.proof_of(claim)) else None
    return steps


def fact(context: Context, claim: Term, effort: Effort) -> str | None:
    """A term that proves the claim. One that starts with `by` needs its type to be known."""
    workspace = context.workspace
    if (proof := context.proof_of(claim)) or context.failed.get(claim, -1) >= effort:
        return proof
    if claim in workspace.pending or len(workspace.pending) > MAX_PENDING:
        return None
    if claim.is_comparison and any(map(context.proof_of, _contraries(claim))):
        return None
    steps = None
    workspace.pending.append(claim)
    try:
        seconds = _LEMMA_SECONDS if effort is Effort.FULL else _SIDE_SECONDS
        with workspace.within(seconds if claim.free else workspace.remaining()):
            is_easy = effort > Effort.LINEAR and claim.is_comparison and claim.free
            steps = prove(context, claim, Effort.LINEAR) if is_easy else None
            steps = steps or prove(context, claim, effort)
    finally:
        workspace.pending.pop()
    if steps is None:
        context.failed[claim] = effort
        return None
    if len(steps) == 1 and steps[0].startswith(("positivity", "norm_num", "omega", "ring")):
        return f"by {steps[0]}"
    if len(steps) == 1 and steps[0].startswith("exact ") and "by " not in steps[0]:
        return context.record(claim, steps[0].removeprefix("exact "))
    return context.record(claim, context.have(claim, steps))


def _differentiate(context: Context, claim: Term, effort: Effort) -> Steps | None:
    scene = Scene(context, context.table.false, context.table.real, is_thorough=False)
    premises = Premises(scene, effort, lambda inner, premise, _: fact(inner, premise, effort))
    with context.workspace.within(context.workspace.remaining()):
        proof = premises.cite(derivatives.law_for(context, claim))
        return context.inline(proof) if proof else None
    return None


def _contraries(claim: Term) -> list[Term]:
    a, b = claim.args
    return [~claim, *[b < a] * (claim.head in "=<"), *[a < b] * (claim.head == "=")]


def _guard(context: Context, claim: Term) -> str | None:
    return fact(context, claim, Effort.LINEAR)


def _compare(context: Context, claim: Term, effort: Effort) -> Steps | None:
    if claim.head == "≠":
        return _differ(context, claim, effort)
    if context.workspace.pending and is_unconstrained(context, claim):
        return None
    is_testable = effort >= Effort.PRODUCTS or not claim.free
    if claim.is_comparison and is_testable:
        samples = context.samples_for(claim)
        if (samples.refute if context.workspace.pending else samples.disprove)(claim):
            return None
    if steps := _by_factors(context, claim, effort):
        return steps
    if (ring := _ring(context, claim)) is None:
        return None
    scene = Scene(context, claim, ring, effort is Effort.FULL)
    if claim.head == "=":
        return _equate(scene, effort)
    if is_two_sided(scene):
        return by_logic(prove, context, claim, effort, ())
    comparison = Comparison(scene, ~claim if claim.is_comparison else None, effort, fact)
    rounds = _ROUNDS[effort]
    if found := comparison.refutation(0):
        return refutation_steps(comparison, found)
    if scene.is_outermost and (steps := _by_logarithms(context, claim) or _by_denial(scene)):
        return steps
    may_split = effort is Effort.FULL and context.splits < MAX_SPLITS
    if may_split and (test := choose_split(fact, scene, is_pressing=True)):
        is_divisor = not any(
            test.args[::-1][:1] == t.args for t in claim.subterms() if t.head == "abs"
        )
        found = comparison.refutation(1) if is_divisor or follows_without_cases(scene) else None
        return (
            refutation_steps(comparison, found) if found else by_cases(prove, context, claim, test)
        )
    if rounds and (found := comparison.refutation(rounds)):
        return refutation_steps(comparison, found)
    test = choose_split(fact, scene, is_pressing=False) if may_split else None
    is_small = len(scene.atoms) <= _FEW_ATOMS and effort >= Effort.PRODUCTS
    if (effort is Effort.FULL and not test) or (is_small and context.samples.points):
        is_last = effort is Effort.FULL and not test and context.is_sampled
        with context.workspace.within(_CONE_SECONDS if is_last else _SIDE_SECONDS):
            if steps := by_cone(comparison):
                return steps
    return by_cases(prove, context, claim, test) if test else None


def _by_logarithms(context: Context, claim: Term) -> Steps | None:
    """A long product is compared by the sum of its logarithms."""
    has_product = any(term.head == "∏" for term in claim.subterms())
    if not (claim.is_comparison and has_product and is_exponential(context.workspace, claim)):
        return None
    a, b = (fact(context, side > 0, Effort.PRODUCTS) for side in claim.args)
    steps = a and b and prove(context, claim.with_args(*(x.apply("Real.log") for x in claim.args)))
    iff = "Real.log_le_log_iff" if claim.head == "≤" else "Real.log_lt_log_iff"
    return [f"refine ({iff} ({a}) ({b})).1 ?_", *steps] if steps else None


def _by_denial(scene: Scene) -> Steps | None:
    """A bound on the argument of several functions: its denial compares each at the two sides."""
    context, claim = scene.context, scene.goal
    atoms = scene.having("^", "Real.exp", "Real.log")
    moved = [
        a
        for a in atoms
        if a.args[-1].free and a.args[-1] in claim.args and a not in claim.subterms()
    ]
    if claim.head not in "≤<" or len(moved) < 2 or all(side.free for side in claim.args):
        return None
    name = context.workspace.fresh("h")
    child = context.child(Known(name, ~claim))
    child.is_sampled = False
    with context.workspace.within(_LEMMA_SECONDS):
        steps = prove(child, context.table.false, Effort.PRODUCTS)
        return steps and [f"by_contra! {name}", *child.close(steps)]
    return None


def _by_factors(context: Context, claim: Term, effort: Effort) -> Steps | None:
    if claim.head != "<" or claim.args[0].value != 0 or claim.args[1].sort not in ORDERED_FIELDS:
        return None
    whole = claim.args[1]
    is_power = whole.head == "^" and whole.args[1].sort == "Nat"
    if (
        lemma := "pow_pos" if is_power else {"*": "mul_pos", "/": "div_pos"}.get(whole.head)
    ) is None:
        return None
    proofs = [
        fact(context, part > 0, min(effort, Effort.LINEAR)) for part in whole.args[: 2 - is_power]
    ]
    words = [lemma, *(argument(proof) for proof in proofs if proof), *"_" * is_power]
    return [f"exact {' '.join(words)}"] if all(proofs) else None


def _ring(context: Context, claim: Term) -> Term | None:
    """A claim about integers is read in a field if a hypothesis that bears on it is in one."""
    sides = [
        c.args[0] for c in (claim, *linked(context.comparisons, claim)[::-1]) if c.is_comparison
    ]
    if claim.is_comparison and claim.args[0].sort in INTEGERS:
        own = (c.args[0] for c in context.comparisons if _has_cast(c, claim))
        sides = [claim.args[0], *own]
    fields = (side.type for side in sides if side.sort in ORDERED_FIELDS)
    return next(fields, context.table.int if sides else None)


def _has_cast(hypothesis: Term, claim: Term) -> bool:
    """The length of a sum counts too."""
    casts = (term for term in hypothesis.subterms() if term.head in ("cast", "∑"))
    return any(term.args[0].free & claim.free for term in casts)


def _equate(scene: Scene, effort: Effort) -> Steps | None:
    context, claim = scene.context, scene.goal
    a, b = claim.args
    if not (context.workspace.poly(a) - context.workspace.poly(b)):
        return ["ring"]
    comparison = Comparison(scene, None, effort, fact)
    cast = scene.in_ring(claim)
    terms = comparison.identity(context.workspace.gap(cast))
    steps = None if terms is None else identity_steps(comparison, terms)
    if steps is None and effort is Effort.FULL:
        steps = by_ideal(comparison)
    if steps and cast is not claim:
        return [f"exact_mod_cast {context.have(cast, steps)}"]
    if effort is not Effort.FULL and a.head == b.head == "Real.log":
        return steps
    return steps or both(prove, "apply le_antisymm", context, a <= b, b <= a, effort)


def _differ(context: Context, claim: Term, effort: Effort) -> Steps | None:
    (a, b), name = claim.args, context.workspace.fresh("h")
    child = context.child(Known(name, a.equals(b)))
    child.is_sampled = False
    for level in dict.fromkeys((Effort.LINEAR, min(effort, Effort.PRODUCTS))):
        for lemma, strict in (("ne_of_gt", a > b), ("ne_of_lt", a < b)):
            is_seen = level is Effort.LINEAR or context.samples_for(strict).confirm(strict)
            if (is_seen or len(context.workspace.poly(a)) > 2) and (
                proof := fact(context, strict, level)
            ):
                proof = context.have(strict, proof) if proof.startswith("by ") else proof
                return [f"exact {lemma} {argument(proof)}"]
        for proof, other in context.having("≠") if level is Effort.LINEAR else ():
            if (
                other.is_comparison
                and other.free & claim.free
                and (steps := prove(child, ~other, level))
            ):
                return [f"refine fun {name} => {argument(proof)} ?_", *child.close(steps)]
        if b.value == 0 and a.head in ("*", "/") and level is Effort.LINEAR:
            lemma = "mul_ne_zero" if a.head == "*" else "div_ne_zero"
            return both(
                prove, f"apply {lemma}", context, ~a.args[0].equals(0), ~a.args[1].equals(0), effort
            )
    is_false = context.samples_for(claim).refute(claim) if effort > Effort.LINEAR else True
    steps = None if is_false else prove(child, context.table.false, effort)
    return steps and [f"intro {name}", *child.close(steps)]

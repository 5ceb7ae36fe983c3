"""Hands a comparison to the cone or the ideal engine, with the facts that the energy has chosen."""

import contextlib
from collections.abc import Callable, Iterable

from assistant.algebra.cone.certificate import Fact
from assistant.algebra.cone.space import MAX_UNKNOWNS
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.errors import DeclinedError
from assistant.srk.analysis.comparison import Comparison
from assistant.srk.analysis.context import Steps
from assistant.srk.analysis.workspace import mention
from assistant.srk.cone import engine as cone
from assistant.srk.engine import Query, Reading
from assistant.srk.ideal import engine as ideal

MAX_LAWS = 6
_SPLIT = ("abs", "min", "max")
_OWN_ATOMS = ("⁻¹", "√", *_SPLIT)  # The engines know their laws.


def by_cone(comparison: Comparison) -> Steps | None:
    scene = comparison.scene
    chosen = [f for f in comparison.useful() if _is_news(comparison, f)][:MAX_LAWS]
    stated = [f for f, law in comparison.laws.items() if law.claim in scene.hypotheses]
    equations = [f for f in comparison.equations if _is_news(comparison, f)]
    goal, opening = scene.goal, []
    is_own = (
        scene.context.parent is None and scene.is_outermost and scene.in_ring(goal) is goal
        if goal.is_comparison
        else False
    )
    if (
        is_own
        and not chosen
        and all(
            scene.context.known.get(comparison.laws[f].claim, "?").replace(".", "_").isidentifier()
            for f in (*stated, *equations)
        )
    ):
        return None  # Search gives the cone engine this very goal.
    if goal.is_comparison and scene.in_ring(goal) is not goal:
        goal = goal.with_args(*(side.cast(scene.ring) for side in goal.args))
        name = scene.workspace.fresh("h")
        opening = [f"suffices {name} : {bare(goal)} by exact_mod_cast {name}"] * (
            goal is not scene.goal
        )
    for fact in list(equations):  # The cone engine would split again on what has a value here.
        atom, value = comparison.laws[fact].claim.args
        if atom.head in _SPLIT and atom in goal.subterms():
            opening.append(f"rewrite [{comparison.proof(fact)}]")
            goal = goal.replace({atom: value})
            if not any(atom in claim.subterms() for claim in scene.hypotheses):
                equations.remove(fact)
    chosen = [f for f in chosen if not set(comparison.laws[f].claim.args) & set(scene.defined)]
    steps = _read(cone.read, comparison, [*stated, *equations, *chosen], goal)
    return steps and opening + steps


def by_ideal(comparison: Comparison) -> Steps | None:
    scene = comparison.scene
    equations = [f for f in comparison.equations if _is_news(comparison, f)]
    with scene.workspace.within(0.5):
        return _read(ideal.read, comparison, equations, scene.in_ring(scene.goal))
    return None


def _is_news(comparison: Comparison, fact: Fact) -> bool:
    law = comparison.laws[fact]
    if law.claim in comparison.scene.hypotheses:
        return True
    is_sign = fact.is_sign and any(atom.head in _OWN_ATOMS for atom in law.claim.args)
    return not is_sign and not law.proof.startswith(("mul_inv_cancel₀", "Real.sq_sqrt", "sq_abs"))


def _read(
    read: Callable[[Query], Reading], comparison: Comparison, facts: Iterable[Fact], goal: Term
) -> Steps | None:
    scene, context = comparison.scene, comparison.scene.context
    unknowns = scene.workspace.gap(goal).unknowns if goal.is_comparison else set()
    given = [(context.named(c), c) for c in scene.hypotheses if c.head == "≠"]
    for fact in dict.fromkeys(facts):
        if len(unknowns | fact.poly.unknowns) <= MAX_UNKNOWNS and (proof := comparison.proof(fact)):
            unknowns |= fact.poly.unknowns
            claim = scene.in_ring(comparison.laws[fact].claim)
            given.append((proof if proof.isidentifier() else context.have(claim, proof), claim))
    with contextlib.suppress(DeclinedError):
        for witness in read(scene.workspace.sketch(given, goal)).witnesses[-1:]:
            signs = (name for name, claim in given if claim.args[0].value == 0)
            if witness.closes:
                return [*witness.steps[:-1], witness.steps[-1] + mention(*signs)]
    scene.workspace.remaining()
    return None

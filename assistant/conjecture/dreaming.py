"""Dreaming: with no goal, the Brain extends a graph of facts.

A dream starts from a few known laws, as hypotheses about shared variables, above the target
`False`. Of the steps that the Brain ranks there, only those that leave the target alone are taken.
Those facts follow from the old ones, so each is also bent, by pointing one of its edges at another
term of the graph. A fact of zero energy, which fails at no point, is generalised into a candidate.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from assistant.actions.goal import Goal
from assistant.actions.proof import Step
from assistant.actions.world import LeanWorld
from assistant.brain.ranker import Ranker
from assistant.errors import DeclinedError
from assistant.laws.discovery.generalising import generalised
from assistant.laws.logic.terms import PROP, Law, Term, variable
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.stuck import goal_law
from assistant.search.settings import Settings
from assistant.sources.brain import brain_candidates
from assistant.sources.context import Context, Imports
from lean_bridge.workers.state import State

_GRAPHS, _STEPS_PER_GRAPH = 4, 14  # in one dream
_MAX_BENT = 40  # for one fact
_STEP_SECONDS = 0.5
_NO_GOAL = Term("False", (), PROP)


def dream(theory: Theory, brain: Ranker, imports: Imports, seeds: Sequence[Law]) -> Iterator[Law]:
    root = theory.environment.state
    context = Settings(brain=brain).context(root, imports)
    world = context.world
    try:
        waiting, seen = _opening(theory, world, seeds), {law.renumbered() for law in seeds}
        for state in waiting:
            for after in _extensions(theory, context, state):
                facts = list(_facts(theory, after))
                fresh = [law for law in facts if law.renumbered() not in seen]
                seen.update(law.renumbered() for law in fresh)
                waiting += [after] if fresh and len(waiting) < _GRAPHS else []
                terms = dict.fromkeys(term for law in facts for term in law.subterms())
                bent = (other for law in fresh for other in islice(_bent(law, terms), _MAX_BENT))
                for law in (*fresh, *bent):
                    theory.environment.poll()
                    if theory.energy(law) == 0:
                        yield generalised(theory, law)
    finally:
        root.free(world.created)


def _opening(theory: Theory, world: LeanWorld, seeds: Sequence[Law]) -> list[State]:
    facts = tuple(_shared(law).conclusion for law in seeds)
    classes = tuple(dict.fromkeys(pair for law in seeds for pair in law.classes))
    printer = Printer(theory.environment, Law(_NO_GOAL, facts, classes))
    claim = claimed(world, theory.environment.state, printer, "dream")
    return [claim.goal] if claim else []


def _shared(law: Law) -> Law:
    """Its first variable of a sort becomes that of every other law, and so on."""
    sorts = [old.sort for old in law.variables()]
    names = {
        old: variable(f"{old.sort}{sorts[:at].count(old.sort)}", old.sort)
        for at, old in enumerate(law.variables())
    }
    return law.mapped(lambda part: part.replaced(names))


def _extensions(theory: Theory, context: Context, state: State) -> Iterator[State]:
    ideas = brain_candidates(state, Goal(state.graphs[0], theory.environment.vocabulary), context)
    forward = [
        idea for idea in ideas if idea.follow and idea.action.name not in ("apply", "simp_all")
    ]
    for idea in sorted(forward, key=lambda idea: -idea.follow)[:_STEPS_PER_GRAPH]:
        theory.environment.poll()
        step = context.world.step(state, idea.action, _STEP_SECONDS)
        for after in step.states if isinstance(step, Step) else ():
            if after.graph and after.graph.head(after.graph.target) == _NO_GOAL.head:
                yield after


def _facts(theory: Theory, state: State) -> Iterator[Law]:
    with contextlib.suppress(DeclinedError):
        for fact in goal_law(theory, state.graphs[0]).premises:
            if len(set(fact.arguments)) == len(fact.arguments):  # not `a = a`
                yield Law(fact)


def _bent(law: Law, terms: Collection[Term]) -> Iterator[Law]:
    for old, put in law.conclusion.places():
        for new in terms if old.sort != PROP else ():
            if new.sort == old.sort and new != old and len(set(put(new).arguments)) > 1:
                yield Law(put(new))

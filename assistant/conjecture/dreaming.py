"""Dreaming: with no goal, the Brain extends a graph of facts.

A dream starts from a few known laws, as hypotheses about shared variables, above the target
`False`. Of the steps that the Brain ranks there, only those that leave the target alone are taken.
Those facts follow from the old ones, so each is also mutated: one of its terms is exchanged for
another in the graph. A fact that fails at no test point is generalised into a conjecture.
"""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from assistant.actions.goal import Goal
from assistant.actions.proof import Step
from assistant.errors import DeclinedError
from assistant.laws.discovery.generalising import generalised
from assistant.laws.logic.terms import PROP, Law, Term, variable
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.stuck import goal_law
from assistant.sources.context import Context
from assistant.sources.premises import lemma_candidates
from lean_bridge.workers.state import State

_GRAPHS, _STEPS_PER_GRAPH = 4, 14  # in one dream
_MAX_MUTANTS = 40  # for one fact
_STEP_SECONDS = 0.5
_NO_GOAL = Term("False", (), PROP)


def dream(theory: Theory, context: Context, seeds: Sequence[Law]) -> Iterator[Law]:
    root = theory.environment.state
    facts = tuple(_shared(law).conclusion for law in seeds)
    classes = tuple(dict.fromkeys(pair for law in seeds for pair in law.classes))
    try:
        claim = claimed(context.world, root, theory, Law(_NO_GOAL, facts, classes))
        waiting, seen = [claim.goal] if claim else [], {law.renumbered() for law in seeds}
        for state in waiting:
            for after in _extensions(theory, context, state):
                known = list(_facts(theory, after))
                fresh = [law for law in known if law.renumbered() not in seen]
                seen.update(law.renumbered() for law in fresh)
                waiting += [after] if fresh and len(waiting) < _GRAPHS else []
                terms = dict.fromkeys(term for law in known for term in law.subterms())
                mutants = (m for law in fresh for m in islice(_mutants(law, terms), _MAX_MUTANTS))
                for law in (*fresh, *mutants):
                    theory.environment.check_budget()
                    if theory.energy(law) == 0:
                        yield generalised(theory, law)
    finally:
        root.free(context.world.created)


def _shared(law: Law) -> Law:
    """Its first variable of a sort becomes that of every other law, and so on."""
    sorts = [old.sort for old in law.variables()]
    names = {
        old: variable(f"{old.sort}{sorts[:at].count(old.sort)}", old.sort)
        for at, old in enumerate(law.variables())
    }
    return law.mapped(lambda part: part.replaced(names))


def _extensions(theory: Theory, context: Context, state: State) -> Iterator[State]:
    found = lemma_candidates(state, Goal(state.graphs[0], context.vocabulary), context)
    forward = [c for c in found if c.follow and c.action.name not in ("apply", "simp_all")]
    for candidate in sorted(forward, key=lambda candidate: -candidate.follow)[:_STEPS_PER_GRAPH]:
        theory.environment.check_budget()
        step = context.world.step(state, candidate.action, _STEP_SECONDS)
        for after in step.states if isinstance(step, Step) else ():
            if after.graph and after.graph.head(after.graph.target) == _NO_GOAL.head:
                yield after


def _facts(theory: Theory, state: State) -> Iterator[Law]:
    with contextlib.suppress(DeclinedError):
        for fact in goal_law(theory, state.graphs[0]).premises:
            if len(set(fact.arguments)) == len(fact.arguments):  # not `a = a`
                yield Law(fact)


def _mutants(law: Law, terms: Collection[Term]) -> Iterator[Law]:
    for old, put in law.conclusion.places():
        for new in terms if old.sort != PROP else ():
            if new.sort == old.sort and new != old and len(set(put(new).arguments)) > 1:
                yield Law(put(new))

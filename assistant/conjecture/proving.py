"""Works through the open conjectures: by induction with helpers, or by the ordinary search."""

from collections.abc import Iterator
from dataclasses import replace

from assistant.actions.action import act
from assistant.actions.proof import Step
from assistant.conjecture.conjectures import Conjecture, Conjectures
from assistant.search.solve import Proved, Refuted, Search

BRAIN_SECONDS = 12.0  # the least in which it is worth loading
_LEAST_SECONDS, _CHECK_SECONDS = 2.0, 1.0


def by_induction(run: Conjectures, share: float, reserve: float = 0.0) -> None:
    """On each that has more lemmas, or more time, than before. `share` of the run is for one."""
    budget = run.budget
    for conjecture in _waiting(run, reserve):
        if conjecture.failed_with == (lemmas := len(run.known)):
            continue
        is_new, conjecture.is_new = conjecture.is_new, False
        # Most need far less than an equal part, and the last should get some too.
        part = 3 * (budget.left() - reserve) / (1 + sum(other.is_new for other in run.open))
        seconds = min(max(_CHECK_SECONDS, part), max(_LEAST_SECONDS, share * budget.seconds))
        with run.phase(budget.within(seconds)):
            if is_new and _is_uninteresting(run, conjecture):
                run.open.remove(conjecture)
            else:
                run.prove(conjecture.law, (), [])
                conjecture.failed_with = lemmas
        with run.phase(budget):
            goal = run.goal(conjecture.law) if is_new and conjecture in run.open else None
            if goal and run.context().srk.counterexample(goal) is not None:
                run.open.remove(conjecture)


def by_search(run: Conjectures, share: float) -> None:
    budget, brain = run.budget, run.file.settings.brain
    seconds = max(_LEAST_SECONDS, share * budget.seconds)
    for conjecture in _waiting(run):
        with run.phase(budget):
            if (goal := run.goal(conjecture.law)) is None:
                continue
            usable = brain if brain and (brain.is_loaded or budget.left() > BRAIN_SECONDS) else None
            settings = replace(run.file.settings, search="puct", brain=usable)
            part = settings.budget(goal, min(seconds, budget.left()))
            if isinstance(outcome := Search(run.file.imports, settings).solve(goal, part), Proved):
                run.write(conjecture.law, outcome.script)
            elif isinstance(outcome, Refuted):
                run.open.remove(conjecture)


def _waiting(run: Conjectures, reserve: float = 0.0) -> Iterator[Conjecture]:
    """Laws about the library alone come last, since `exact?` must first index it."""
    for conjecture in sorted(run.open, key=lambda c: c.law.heads().isdisjoint(run.names)):
        if conjecture in run.open and run.budget.left() > reserve:
            yield conjecture


def _is_uninteresting(run: Conjectures, conjecture: Conjecture) -> bool:
    """Whether it is ill-typed, false by the SRK, true by unfolding, or known already."""
    goal, induction = run.goal(conjecture.law), run.induction
    if goal is None or run.context().srk.is_false(goal):
        return True
    own = induction.definitions(goal)
    unfold = act("simp_only", own) if own else act("library_search")
    checks = (act("rfl"), act("simp", induction.rewrites(goal)), unfold)
    steps = (induction.world.step(goal, check, _CHECK_SECONDS) for check in checks)
    return any(isinstance(step, Step) and not step.states for step in steps)

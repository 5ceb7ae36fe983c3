"""Cuts a winning individual down to the facts that its proof uses."""

from assistant.actions.proof import Proof
from assistant.search.evolution.crossover import Run
from assistant.search.evolution.facts import Key
from assistant.search.evolution.individual import Individual
from lean_bridge.workers.state import State


def cut_down(winner: Individual, rest: Proof[State], run: Run) -> tuple[Proof[State], bool]:
    """A proof of the founder's goal, and whether it needed a crossover.

    `rest` proves the winner's goal. From the last to the first, a derivation goes if what follows
    it still works, since a closer does not say which hypotheses it used.
    """
    used: frozenset[Key] = frozenset()
    for derivation in reversed(winner.derivations):
        if shorter := _replayed(rest, derivation.before, run):
            rest = shorter
        else:
            rest, used = Proof(derivation.before, derivation.step, (rest,)), used | derivation.gives
    return rest, winner.is_crossed_in(used)


def _replayed(proof: Proof[State], state: State, run: Run) -> Proof[State] | None:
    step = run(state, proof.step.tactic)
    if step is None or len(step.states) != len(proof.children):
        return None
    if not set(step.assumptions) <= set(proof.step.assumptions):
        return None
    children = []
    for child, goal in zip(proof.children, step.states, strict=True):
        if (replayed := _replayed(child, goal, run)) is None:
            return None
        children.append(replayed)
    return Proof(state, step, tuple(children))

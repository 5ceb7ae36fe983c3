"""The strategy `portfolio`, a baseline: each standard closer, once, on the goal as it stands."""

from assistant.actions.proof import Miss, Proof
from assistant.budget import Budget
from assistant.search.settings import Settings
from assistant.sources.context import Context
from lean_bridge.workers.state import State

CLOSERS = (
    "omega",
    "decide",
    "norm_num",
    "ring",
    "linarith",
    "positivity",
    "simp_all",
    "grind",
    "norm_num [*]",
    "field_simp <;> ring",
    "subst_vars <;> norm_num",
    "nlinarith",
    "aesop",
    "exact?",
)
SECONDS_EACH = 5.0


def search(
    goal: State, budget: Budget, context: Context, settings: Settings
) -> Proof[State] | None:
    conditional = None
    for tactic in CLOSERS:
        if budget.left() <= 0:
            break
        if tactic == "exact?":
            goal.warm_library_search()
        step = context.world.run(goal, tactic, min(SECONDS_EACH, budget.left()), tactic)
        budget.clock.steps += 1
        if not isinstance(step, Miss) and not step.states:
            if not step.assumptions:
                return Proof(goal, step)
            conditional = conditional or Proof(goal, step)
    return conditional

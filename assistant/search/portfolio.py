"""The standing baseline: each standard closer, once, on the goal as it stands."""

from assistant.search.lean_world import LeanWorld
from assistant.search.proof import Proof
from assistant.search.proposal import Miss
from lean_bridge.state import State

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


def prove_by_portfolio(world: LeanWorld, root: State, seconds: float) -> Proof[State] | None:
    deadline = world.clock() + seconds
    conditional = None
    for tactic in CLOSERS:
        if (started := world.clock()) >= deadline:
            break
        if tactic == "exact?":
            root.warm_library_search()
        step = world.run(root, tactic, min(SECONDS_EACH, deadline - started), tactic)
        world.meter.charge(started, 0.0)
        if not isinstance(step, Miss) and not step.states:
            if not step.assumptions:
                return Proof(root, step)
            conditional = conditional or Proof(root, step)
    return conditional

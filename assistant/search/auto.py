"""The strategy `auto`, which is the default.

Cheap closers go first. The engines are then favoured on the first goals, since their witnesses are
behind most proofs that closers miss and take little of the time. Tree search has the rest of the
budget, except for one turn of helper lemmas.
"""

from assistant.actions.proof import Proof
from assistant.budget import Budget
from assistant.search.helpers.schedule import with_helpers
from assistant.search.settings import Settings, Tree
from assistant.search.tree_search import new_tree
from assistant.sources.context import Context
from lean_bridge.workers.state import State

_FAVOURED_GOALS = 6


def search(
    goal: State, budget: Budget, context: Context, settings: Settings
) -> Proof[State] | Tree:
    context.favoured_goals = _FAVOURED_GOALS
    tree = new_tree(context, team=settings.team(goal.worker))
    proof = with_helpers(tree, goal, budget, context) if settings.helpers else None
    proof = proof or tree.prove(goal, budget.left())
    if settings.observe:
        settings.observe(tree, context)
    return proof or tree

"""When search tries helper lemmas. The rest of the package is imported only then."""

from assistant.actions.action import act
from assistant.actions.goal import Goal
from assistant.actions.proof import Proof, Step
from assistant.budget import Budget
from assistant.loading import load
from assistant.search.settings import Tree
from assistant.sources.context import Context
from assistant.sources.rules.logic import binder_names
from lean_bridge.hypergraph.graph import Form
from lean_bridge.workers.state import State

_HEAD_START, _SHARE = 0.2, 0.5  # of the budget: for tree search alone, and then for helpers
_LONGEST_HEAD_START = 2.0
_LIBRARY_SEARCH = act("library_search")
_RESERVE = 0.1  # of the budget, for checking the proof that helpers make


def with_helpers(tree: Tree, root: State, budget: Budget, context: Context) -> Proof[State] | None:
    """A proof by induction with its helpers. The tree keeps its work, and any proof of its own."""
    if root.graph is None or not _is_about_recursion(goal := Goal(root.graph, context.vocabulary)):
        return None
    seconds = budget.left()
    # The head start ends only when `omega`, `grind` and `exact?` have had their full time.
    tree.prove(root, seconds, pause=min(_HEAD_START * seconds, _LONGEST_HEAD_START))
    if owed := min(context.world.seconds.get((root, _LIBRARY_SEARCH), 0.0), budget.spent() / 2):
        tree.prove(root, budget.left(), pause=owed)  # That turn has taken most of the head start.
    share = min(_SHARE * seconds, budget.left() - _RESERVE * seconds)
    if tree.is_settled(root) or share <= 0:
        return None
    with root.worker.warming_up():
        prove_with_helpers = load("assistant.search.helpers.haves:prove_with_helpers")
    has_binders = goal.graph[goal.target].form in (Form.FORALL, Form.ARROW)
    intro = has_binders and context.world.step(root, act("intro", binder_names(goal)), seconds)
    state = intro.states[0] if isinstance(intro, Step) else root
    block = prove_with_helpers(state, goal, budget.within(share), budget) if state.graph else None
    step = context.world.attempt(state, block, seconds) if block else None
    if step is None or step.states:
        return None
    proof = Proof(state, step)
    return Proof(root, intro, (proof,)) if isinstance(intro, Step) else proof


def _is_about_recursion(goal: Goal) -> bool:
    """A definition that only wraps a recursive one shows itself by a variable of a data type."""
    if not goal.own_definitions:
        return False
    names = [*(lemma.name for lemma in goal.own_definitions), *(goal.types - {"Nat"})]
    return any(constant and constant.recursive for constant in map(goal.constant, names))

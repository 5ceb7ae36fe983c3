"""The default division of a goal's budget.

Cheap closers go first and the reasoning kernel's engines take their turns within tree search, both
by chance per second. Evolution has what tree search cannot use, and a late turn of a long budget.
"""

from assistant.actions.action import Action
from assistant.search.evolution.search import Evolution
from assistant.search.meter import Meter
from assistant.search.proof import Proof
from assistant.search.puct import Puct
from lean_bridge.state import State

_TREE_ALONE_SECONDS = 20.0
_EVOLUTION_SHARE = 0.25  # of the time past that


def prove_on_schedule(
    tree: Puct[State, Action], evolution: Evolution, meter: Meter, root: State, seconds: float
) -> Proof[State] | None:
    end = meter.now() + seconds
    late = _EVOLUTION_SHARE * max(0.0, seconds - _TREE_ALONE_SECONDS)
    proof = tree.prove(root, seconds - late)
    if proof is not None or tree.is_settled(root):
        return tree.prove(root, end - meter.now())
    return evolution.prove(root, end - meter.now())

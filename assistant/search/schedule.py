"""The default division of a goal's budget.

Cheap closers go first. The reasoning kernel is then favoured on the first goals, since its
witnesses are behind most proofs that closers miss and take little of the time. Tree search has the
rest, but for the turn of helper lemmas. Evolution has none: it seldom proves anything more.
"""

from assistant.actions.action import Action
from assistant.actions.vocabulary import Vocabulary
from assistant.search.guidance import Guidance
from assistant.search.helpers.schedule import with_helpers
from assistant.search.lean_world import LeanWorld
from assistant.search.proof import Proof
from assistant.search.puct import Puct
from lean_bridge.state import State

_SRK_FAVOUR, _FAVOURED_GOALS = 5.0, 6


class Schedule:
    def __init__(
        self,
        tree: Puct[State, Action],
        guide: Guidance,
        world: LeanWorld,
        vocabulary: Vocabulary,
        helpers: bool,
    ) -> None:
        """`guide` is the tree's own."""
        self._tree = tree
        self._world = world
        self._vocabulary = vocabulary
        self._helpers = helpers
        guide.favours = iter([_SRK_FAVOUR] * _FAVOURED_GOALS)

    def prove(self, root: State, seconds: float) -> Proof[State] | None:
        tree, world = self._tree, self._world
        deadline = world.clock() + seconds
        if self._helpers and (proof := with_helpers(tree, world, self._vocabulary, root, seconds)):
            return proof
        return tree.prove(root, deadline - world.clock())

"""The steps of the user's own proofs as a source of actions."""

from collections.abc import Iterator
from functools import partial

from assistant.actions.action import Action, Text, act
from assistant.budget import Budget
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS

W = WEIGHTS["precedents"]
_AT_FIRST, _LATER, _FOR_A_SUBGOAL = 7, 14, 1  # proofs to replay
_SECONDS_PER_PROOF = 0.03
_LONGEST_TURN, _ALL_TURNS = 0.04, 0.08  # the shares of the budget that replaying may take
_STEP_SECONDS, _SCRIPT_SECONDS, _LIMIT_PER_COST = 0.02, 0.05, 6.0


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    if leaf.goal is None:
        return
    turns = [(_FOR_A_SUBGOAL, W["subgoal"] * leaf.lemma_discount)]
    if leaf.state is context.vocabulary.root or leaf.is_root:  # The editor's steps have no root.
        turns = [(_AT_FIRST, W["root"]), *[(_LATER, W["more"])] * leaf.is_root]
    offered: set[str] = set()
    for count, weight in turns:
        find = partial(_recollections, leaf, context, count, offered)
        yield Deferred(find, weight, count * _SECONDS_PER_PROOF + _STEP_SECONDS)


def _recollections(
    leaf: Leaf, context: Context, count: int, offered: set[str], seconds: float
) -> list[Proposal[Action]]:
    found, memory, clock = context.retrieve(leaf.state), context.memory, context.world.clock
    allowed = min(_LONGEST_TURN * context.seconds, _ALL_TURNS * context.seconds - memory.seconds)
    budget = Budget(min(seconds, allowed), clock.for_engine())
    memory.learn(found, context.retriever.above.citing, count, budget)
    recalled = list(memory.predict(found))
    # In a project whose proofs are all alike, they would otherwise take all the time.
    scale = leaf.lemma_discount * min(1.0, W["most"] / (sum(r.weight for r in recalled) + 1e-9))
    weighed = {
        text: (W["script"] * share, 0.0, _SCRIPT_SECONDS)
        if is_script
        else (W["step"] * share, W["step_follow"] * share, _STEP_SECONDS)
        for text, share, is_script in (r._replace(weight=scale * r.weight) for r in recalled)
    }
    if leaf.is_root and memory.fields:
        weighed["\n".join(memory.fields)] = W["fields"], W["fields"], _SCRIPT_SECONDS
    new = [text for text in weighed if text not in offered]
    offered.update(new)
    return [
        Proposal(act("remembered", Text(text)), *weighed[text], _LIMIT_PER_COST * weighed[text][2])
        for text in new
    ]

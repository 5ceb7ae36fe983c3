"""`bv_decide` and `native_decide`, which trust Lean's compiler as well as its kernel."""

from collections.abc import Iterator

from assistant.actions.action import Action, Text, act
from assistant.actions.proof import Step
from assistant.sources.context import Context
from assistant.sources.proposal import Choice, Deferred, Proposal
from assistant.sources.rules.closers import is_closed
from assistant.sources.source import Leaf
from assistant.srk.programs.tactics import bit_blasting
from assistant.weights import WEIGHTS

W = WEIGHTS["native"]
_SECONDS = 0.5


def is_compiler(axiom: str) -> bool:
    """Lean makes an axiom for each use. Older releases have one for all."""
    return "._native." in axiom or axiom in ("Lean.ofReduceBool", "Lean.trustCompiler")


def propose(leaf: Leaf, context: Context) -> Iterator[Choice[Action]]:
    """Unless they are allowed, `bv_decide` is only tried on the root, so that a row can say so."""
    if leaf.goal is None or not (context.allows_native or leaf.is_root):
        return
    limit, blasting = context.seconds / 3, bit_blasting(leaf.goal)

    def probe(seconds: float) -> list[Proposal[Action]]:
        step = context.world.step(leaf.state, act("proposed", Text(blasting)), min(limit, seconds))
        if isinstance(step, Step) and not step.states:
            context.needs_native = True
            if not step.assumptions:  # Its normal form was enough.
                return [Proposal(act("proposed", Text(blasting)), 1.0, 0.0, _SECONDS, limit, True)]
        return []

    if context.allows_native:
        weight = W["root" if leaf.is_root else "allowed"]
        for text in filter(None, (blasting, "native_decide" * is_closed(leaf.goal))):
            yield Proposal(act("proposed", Text(text)), weight, 0.0, _SECONDS, limit)
    elif blasting:
        yield Deferred(probe, W["probe"], _SECONDS)

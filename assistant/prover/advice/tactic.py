"""The search behind the `mathesis` tactic. `MathesisTactic.lean` is the other side."""

from typing import BinaryIO

from assistant.brain.choice import ranker_for
from assistant.prover.prover import check_timeout
from assistant.search.settings import Settings
from assistant.search.solve import Proved, Refuted, Search, Unknown
from assistant.sources.context import Imports
from assistant.writing.placement import placements
from lean_bridge.errors import MathesisError
from lean_bridge.host import Host
from lean_bridge.protocol import Invocation, Place
from lean_bridge.workers.document import Hole


def serve_tactic(replies: BinaryIO, requests: BinaryIO) -> None:
    host = Host(replies, requests)
    try:
        host.conclude(proof=_prove(host))
    except MathesisError as error:
        host.conclude(message=str(error))


def _prove(host: Host) -> str:
    """The text that takes the tactic's place."""
    called = host.invocation
    check_timeout(called.seconds)
    goal, settings = host.goal(), Settings(timeout=called.seconds, brain=ranker_for(None))
    match Search(Imports(), settings).solve(goal, settings.budget(goal)):
        case Proved(script):
            column = len(called.before)
            hole = Hole(column, column, _place(called), "", "goal", False, (goal,))
            return placements(script, hole, called.before + called.after, [])[0].edit.text
        case Refuted(values):
            raise MathesisError(f"the goal is false: {values}".removesuffix(": "))
        case Unknown(objection):
            causes = (f"no proof was found in {called.seconds} s", objection)
            raise MathesisError("; ".join(filter(None, causes)))


def _place(called: Invocation) -> Place:
    before = called.before.split()[-1:]
    if before == ["<;>"]:
        return "operand"
    return "block" if before in (["by"], ["=>"]) and not called.after.strip() else "step"

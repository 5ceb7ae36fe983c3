"""The search behind the `mathesis` tactic. `MathesisTactic.lean` is the other side."""

from typing import BinaryIO

from assistant.prover.prover import Prover
from assistant.search.solve import Proved, Refuted, Unknown
from assistant.writing.placement import placements
from lean_bridge.errors import MathesisError
from lean_bridge.host import Host
from lean_bridge.protocol import Invocation, Location, Place


def serve_tactic(replies: BinaryIO, requests: BinaryIO) -> None:
    host = Host(replies, requests)
    try:
        host.conclude(proof=_prove(host))
    except MathesisError as error:
        host.conclude(message=str(error))


def _prove(host: Host) -> str:
    """The text that takes the tactic's place."""
    called = host.invocation
    match Prover(timeout=called.seconds).solve(host.goal()):
        case Proved(script):
            here = Location(len(called.before), len(called.before), _place(called))
            return placements(script, here, called.before + called.after, [])[0].edit.text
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

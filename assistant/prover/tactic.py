"""The search behind the `mathesis` tactic. `MathesisTactic.lean` is the other side."""

from typing import BinaryIO

from assistant.prover.prover import Prover
from assistant.writing.placement import placements
from lean_bridge.errors import MathesisError
from lean_bridge.host import Host
from lean_bridge.protocol import Invocation, Location, Place


def serve_tactic(replies: BinaryIO, requests: BinaryIO) -> None:
    host = Host(replies, requests)
    called = host.invocation
    try:
        script = Prover(timeout=called.seconds).solve(host.goal())
    except MathesisError as error:
        host.conclude(message=str(error))
    else:
        here = Location(len(called.before), len(called.before), _place(called))
        host.conclude(proof=placements(script, here, called.before + called.after, [])[0].edit.text)


def _place(called: Invocation) -> Place:
    before = called.before.split()[-1:]
    if before == ["<;>"]:
        return "operand"
    return "block" if before in (["by"], ["=>"]) and not called.after.strip() else "step"

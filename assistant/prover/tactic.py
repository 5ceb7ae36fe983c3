"""The search behind the `mathesis` tactic. `MathesisTactic.lean` is the other side."""

import contextlib
import os
import threading
from typing import BinaryIO

from assistant.prover.prover import Prover
from assistant.writing.placement import placements
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.host import Host
from lean_bridge.protocol import Invocation, Location, Place

_IDLE_SECONDS = 600.0  # Lean starts another process if it needs one after that.


def serve_tactic(replies: BinaryIO, requests: BinaryIO) -> None:
    """Serves one goal after another, until Lean closes `replies`."""
    prover = Prover()
    with contextlib.suppress(ClosedError):
        while True:
            (leaving := threading.Timer(_IDLE_SECONDS, os._exit, [0])).start()
            try:
                host = Host(replies, requests)
            finally:
                leaving.cancel()
            _serve(host, prover)


def _serve(host: Host, prover: Prover) -> None:
    called = host.invocation
    try:
        if called.seconds is None:
            host.conclude(lemmas=prover.lemmas(host.goal()))
            return
        script = prover.with_settings(timeout=called.seconds).solve(host.goal())
    except ClosedError:
        raise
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

"""Walks a file with the tracer: each command's steps, with a live goal state before each."""

from collections.abc import Iterator, Sequence

from lean_bridge.errors import MathesisError
from lean_bridge.protocol import Branch, CommandTrace, Signature, TracedStep
from lean_bridge.workers.document import COMMAND_SECONDS, Diagnostic, Document
from lean_bridge.workers.state import State
from lean_bridge.workers.worker import Worker


def trace_commands(document: Document) -> Iterator[CommandTrace]:
    """For a document that has just been opened. An error in the file ends the trace."""
    source = document.source
    while True:
        fields = {"millis": int(COMMAND_SECONDS * 1000)}
        trace: CommandTrace = document.worker.ask(
            "trace", fields, CommandTrace, 2 * COMMAND_SECONDS
        )
        for found in trace.diagnostics:
            line, column = source.position(source.index_of_byte(found.start))
            raise MathesisError(str(Diagnostic(source.name, line, column, found.message)))
        yield trace
        if trace.last:
            return


def signatures_at_end(document: Document, names: Sequence[str]) -> list[Signature]:
    """Of those names that are constants after the commands traced so far."""
    fields = {"state": None, "names": names}
    return list(document.worker.ask("signatures", fields, list[Signature], COMMAND_SECONDS))


def state_before(worker: Worker, trace: CommandTrace, step: TracedStep) -> State:
    """Valid until the next command. It does not outlive its worker, as a hole's state does."""
    graph = trace.goals[step.before[0]].graph
    branch = Branch.model_construct(
        state=step.state, tag="", renamed=(), graphs=(graph,) if graph else ()
    )
    return State.without_replay(worker, branch, "the Lean worker was stopped")

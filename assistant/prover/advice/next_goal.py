"""Where to go on once the goal at the cursor is closed."""

from assistant.prover.advice.advice import Advice
from assistant.prover.advice.cursor import admits, command_at, is_typo, lacks_a_goal, leaves_goals
from assistant.prover.advice.layout import Layout
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.lexer import hole_spans, masked
from lean_bridge.workers.draft import Draft


def without_a_goal(draft: Draft, cursor: int) -> Advice:
    """A proof that is a term has no step to ask Lean about, so its theorem is judged as a whole."""
    for command in commands(draft.source.text):
        statement, proof = split_proof(command.text)
        first = command.start + len(statement)
        if command.name is not None and first < cursor <= first + len(masked(proof).rstrip()):
            is_done = not admits(proof) and not command_at(draft, cursor).command.errors
            return Advice("closed" if is_done else "no_goal", next=next_open_goal(draft, cursor))
    return Advice("no_goal")


def next_open_goal(draft: Draft, cursor: int) -> int | None:
    """A cursor for it. The same declaration comes first, and then what is further down."""
    source, command = draft.source, command_at(draft, cursor).command
    layout = Layout(source.text)
    own = [hole.start for hole in command.holes if hole.kind != "unreached"]
    for error in command.errors:
        place = source.index_of(error.line, error.column)
        if leaves_goals(error):
            own.append(layout.end_of_block_opened(place))
        elif is_typo(error):  # It may be blamed on the token after it.
            own.append(len(masked(source.text)[:place].rstrip()))
        elif not lacks_a_goal(error):
            own.append(place)
    unreached = {hole.start for hole in command.holes}
    places = own or [start for start, _ in hole_spans(source.text) if start not in unreached]
    return min(places, key=lambda place: (place < cursor, place), default=None)

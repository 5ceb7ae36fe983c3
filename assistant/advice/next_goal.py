"""Where to go on once the goal at the cursor is closed."""

from assistant.advice.focus import command_at, is_typo, lacks_a_goal, leaves_goals
from assistant.advice.probes import Layout
from lean_bridge.draft import Draft
from lean_bridge.lean_text import hole_spans, masked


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

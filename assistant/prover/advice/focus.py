"""The goal at a cursor, as a hole in a copy of the text that has a `sorry` there."""

import re
from dataclasses import dataclass, replace

from assistant.prover.advice.probes import Probe, probes_at
from lean_bridge.errors import MathesisError
from lean_bridge.text.lexer import HOLE, comment_spans, masked
from lean_bridge.text.source import MAX_FILE_BYTES, Edit, Source
from lean_bridge.workers.document import Command, Diagnostic, Document, Hole
from lean_bridge.workers.draft import Draft

PICKS_GOALS = re.compile(
    r"\(*(?:case|(?:all|any)_goals|(?:on|pick)_goal|rotate_\w+|swap|map_tacs|repeat|iterate)\b"
)
_BRANCH = re.compile(r"[·.{]|(?:case|next)\b")
_ADMITS = re.compile(rf"{HOLE.pattern}|(?<![\w.'])(?:stop(?![\w'])|apply\?)")
_NO_GOALS = re.compile("no goals", re.IGNORECASE)
_MISREAD = re.compile("(un)?expected|unknown tactic")


class NoGoalError(MathesisError):
    """Nothing is wrong, and there is nothing to prove at the cursor."""


class ClosedGoalError(NoGoalError):
    def __init__(self) -> None:
        super().__init__("your steps close the goal here")


@dataclass(frozen=True)
class Focus:
    """Its document is valid until the next one is made."""

    original: Source
    probe: Probe
    document: Document
    command: Command
    hole: Hole | None
    seconds: float  # that Lean took over the command

    def in_original(self, edit: Edit) -> Edit:
        """An edit of the copy, as one of the user's text."""
        before, probed = self.original.text, self.document.source.text
        after = probed[: edit.start] + edit.text + probed[edit.stop :]
        start = min(self.probe.edit.start, edit.start)
        kept = min(len(before) - self.probe.edit.stop, len(probed) - edit.stop)
        return Edit(start, len(before) - kept, after[start : len(after) - kept])

    @property
    def replaced(self) -> str:
        """The user's own text that gives way."""
        text = self.original.text[self.probe.edit.start : self.probe.edit.stop]
        for start, stop in reversed(comment_spans(text)):
            text = text[:start].rstrip() + text[stop:]
        return "" if HOLE.fullmatch(text.strip()) else text.strip()

    @property
    def has_goal(self) -> bool:
        if self.hole is None or self.hole.kind != "goal":
            return False
        probe = self.probe
        return probe.is_written or probe.is_anywhere or self.hole.place in ("block", "step")

    @property
    def is_misread(self) -> bool:
        return any(map(is_typo, self.command.errors))

    @property
    def errors_at_hole(self) -> list[Diagnostic]:
        return self.errors_within(self.probe.hole, self.probe.hole)

    def faults(self, start: int = 0, stop: int = MAX_FILE_BYTES) -> list[Diagnostic]:
        """The errors that do not merely say that a proof is unfinished."""
        return [error for error in self.errors_within(start, stop) if not leaves_goals(error)]

    def errors_within(self, start: int, stop: int) -> list[Diagnostic]:
        index_of = self.document.source.index_of
        return [e for e in self.command.errors if start <= index_of(e.line, e.column) <= stop]


def focus_on(draft: Draft, probe: Probe) -> Focus:
    source, edit = draft.source, probe.edit
    text = source.text[: edit.start] + edit.text + source.text[edit.stop :]
    document = draft.visit(
        source if text == source.text else Source(text, source.name), probe.anchor
    )
    started = draft.worker.clock()
    command = next(document.commands())
    hole = next((hole for hole in command.holes if hole.start == probe.hole), None)
    return Focus(source, probe, document, command, hole, draft.worker.clock() - started)


def find_focus(draft: Draft, cursor: int) -> Focus:
    """Its hole has a goal. Raises `MathesisError` with Lean's message if an error is in the way."""
    text = draft.source.text
    obstacle, is_closed, stays_closed = None, False, False
    for probe in probes_at(text, cursor):
        if probe.mends and (is_closed or not _is_broken(draft, probe)):
            continue
        focus = focus_on(draft, probe)
        judged = without_later_typos(draft, focus) if probe.tactic else focus
        spoilt = probe.tactic and judged.errors_within(*probe.tactic)
        if not spoilt and focus.has_goal and not _mends_another_goal(focus):
            if is_closed and _is_between_branches(focus):
                raise ClosedGoalError
            if probe.is_written or not focus.is_misread:
                return focus if judged is focus else focus_on(draft, probe)
            if as_it_stands(draft, probe.anchor).is_misread:  # Else the probe is at fault.
                return focus_on(draft, probe)
        last_step = probe.tactic or (text.rfind("\n", 0, probe.anchor) + 1, probe.anchor + 1)
        has_no_goal = not spoilt and any(map(lacks_a_goal, judged.errors_at_hole))
        is_closed = stays_closed or (has_no_goal and not admits(text[slice(*last_step)]))
        stays_closed = is_closed and (stays_closed or last_step[0] <= cursor)
        if not (is_closed or has_no_goal) and obstacle is None:
            obstacle = next(iter(judged.faults(0, probe.edit.start)), None)
    is_between_declarations = not text[max(0, cursor - 1) : cursor + 1].strip("\n")
    if is_closed and not is_between_declarations:
        raise ClosedGoalError
    if obstacle and command_at(draft, cursor).faults():
        raise MathesisError(f"line {obstacle.line}: {obstacle.message}")
    raise NoGoalError("there is no goal here")


def as_it_stands(draft: Draft, anchor: int) -> Focus:
    return focus_on(draft, Probe(Edit(anchor, anchor, ""), anchor))


def command_at(draft: Draft, cursor: int) -> Focus:
    return as_it_stands(draft, max(0, len(masked(draft.source.text)[: cursor + 1].rstrip()) - 1))


def without_later_typos(draft: Draft, focus: Focus) -> Focus:
    """A syntax error hides its command's other errors, so one after the probe is cut off."""
    edit = focus.probe.edit
    if not any(map(is_typo, focus.errors_within(edit.start + len(edit.text), MAX_FILE_BYTES))):
        return focus
    cut = replace(edit, stop=len(draft.source.text))
    return focus_on(draft, replace(focus.probe, edit=cut))


def is_typo(error: Diagnostic) -> bool:
    return _MISREAD.match(error.message) is not None


def lacks_a_goal(error: Diagnostic) -> bool:
    return _NO_GOALS.match(error.message) is not None


def leaves_goals(error: Diagnostic) -> bool:
    return error.message.startswith("unsolved goals")


def admits(steps: str) -> bool:
    """Whether the steps may get rid of a goal without proving it."""
    return _ADMITS.search(masked(steps)) is not None


def _is_between_branches(focus: Focus) -> bool:
    """Whether the probe is after one branch, and the next goal has steps of its own."""
    assert focus.hole is not None
    tactic = focus.probe.tactic
    is_after_one = tactic and _BRANCH.match(focus.original.text, tactic[0])
    return bool(is_after_one and (focus.probe.is_written or focus.hole.following))


def _mends_another_goal(focus: Focus) -> bool:
    assert focus.hole is not None
    is_among_goals = focus.probe.mends and focus.hole.unfocused
    return bool(is_among_goals and PICKS_GOALS.match(focus.original.text, focus.probe.edit.start))


def _is_broken(draft: Draft, probe: Probe) -> bool:
    """The parser blames a half-typed tactic on the token after it."""
    start, stop = probe.edit.start, probe.edit.stop
    following = len(draft.source.text) - len(masked(draft.source.text)[stop:].lstrip())
    focus = focus_on(draft, Probe(Edit(stop, stop, ""), probe.anchor))
    if any(map(is_typo, focus.errors_within(start, following))):
        return True
    return bool(without_later_typos(draft, focus).faults(start, stop))

"""The goal at a cursor, as a hole in a copy of the text that has a `sorry` there."""

import re
from dataclasses import dataclass

from assistant.advice.probes import Probe, probes_at
from assistant.lean_text import HOLE, masked
from lean_bridge.document import Command, Diagnostic, Document, Hole
from lean_bridge.draft import Draft
from lean_bridge.errors import MathesisError
from lean_bridge.source import Edit, Source

_NO_GOALS = re.compile("no goals", re.IGNORECASE)


class NoGoalError(MathesisError):
    """Nothing is wrong, and there is nothing to prove at the cursor."""


@dataclass(frozen=True)
class Focus:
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
        text = self.original.text[self.probe.edit.start : self.probe.edit.stop].strip()
        return "" if HOLE.fullmatch(text) else text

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
    obstacle, is_closed = None, False
    for probe in probes_at(draft.source.text, cursor):
        if probe.mends and (is_closed or not _is_broken(draft, probe)):
            continue
        focus = focus_on(draft, probe)
        spoilt = probe.tactic and focus.errors_within(*probe.tactic)
        if not spoilt and _has_goal(focus):
            return focus
        at_hole = focus.errors_within(probe.hole, probe.hole)
        is_closed = not spoilt and any(_NO_GOALS.match(error.message) for error in at_hole)
        if not is_closed and obstacle is None:
            obstacle = _obstacle(focus)
    if obstacle and _has_errors(draft, cursor):
        raise MathesisError(f"line {obstacle.line}: {obstacle.message}")
    raise NoGoalError("there is no goal here")


def _has_goal(focus: Focus) -> bool:
    if focus.hole is None or focus.hole.kind != "goal":
        return False
    return focus.probe.is_written or focus.probe.is_term or focus.hole.place in ("block", "step")


def _obstacle(focus: Focus) -> Diagnostic | None:
    return next(iter(_faults(focus, 0, focus.probe.edit.start)), None)


def _faults(focus: Focus, start: int, stop: int) -> list[Diagnostic]:
    errors = focus.errors_within(start, stop)
    return [error for error in errors if not error.message.startswith("unsolved goals")]


def _as_it_stands(draft: Draft, anchor: int) -> Focus:
    return focus_on(draft, Probe(Edit(anchor, anchor, ""), anchor))


def _has_errors(draft: Draft, cursor: int) -> bool:
    """Whether the command is at fault, and not a probe of ours."""
    anchor = max(0, len(masked(draft.source.text)[: cursor + 1].rstrip()) - 1)
    return bool(_faults(_as_it_stands(draft, anchor), 0, len(draft.source.text)))


def _is_broken(draft: Draft, probe: Probe) -> bool:
    """The parser blames a half-typed tactic on the token after it."""
    rest = masked(draft.source.text)[probe.edit.stop :]
    following = len(draft.source.text) - len(rest.lstrip())
    focus = _as_it_stands(draft, probe.anchor)
    late = focus.errors_within(probe.edit.stop, following)
    is_cut_short = any(re.match("(un)?expected|unknown tactic", error.message) for error in late)
    return is_cut_short or bool(_faults(focus, probe.edit.start, probe.edit.stop))

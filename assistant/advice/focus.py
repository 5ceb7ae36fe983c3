"""The goal at a cursor, as a hole in a copy of the text that has a `sorry` there."""

import re
from dataclasses import dataclass

from assistant.advice.probes import Probe, probes_at
from lean_bridge.document import Command, Diagnostic, Document, Hole
from lean_bridge.draft import Draft
from lean_bridge.errors import MathesisError
from lean_bridge.lean_text import HOLE, masked
from lean_bridge.source import MAX_FILE_BYTES, Edit, Source

_NO_GOALS = re.compile("no goals", re.IGNORECASE)
_MISREAD = re.compile("(un)?expected|unknown tactic")


class NoGoalError(MathesisError):
    """Nothing is wrong, and there is nothing to prove at the cursor."""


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
            if probe.is_written or not _is_misread(focus):
                return focus
            if _is_misread(_as_it_stands(draft, probe.anchor)):  # Else the probe is at fault.
                return focus_on(draft, probe)
        at_hole = focus.errors_within(probe.hole, probe.hole)
        is_closed = not spoilt and any(_NO_GOALS.match(error.message) for error in at_hole)
        if not is_closed and obstacle is None:
            obstacle = _obstacle(focus)
    if obstacle and _has_errors(draft, cursor):
        raise MathesisError(f"line {obstacle.line}: {obstacle.message}")
    raise NoGoalError("there is no goal here")


def room_for_a_proof(draft: Draft, focus: Focus) -> Focus | None:
    """The hole in place of the steps that the user has for its goal, if that spoils no others."""
    assert focus.hole is not None
    if focus.probe.is_written or not (ends := focus.hole.following):
        return focus
    shift = len(focus.document.source.text) - len(focus.original.text)
    probes = [focus.probe.over(end - shift) for end in ends]
    # Among several goals, the later steps may be for the others.
    probes = [focus.probe, *probes] if focus.hole.unfocused else probes[-1:]
    standing = _as_it_stands(draft, focus.probe.anchor)
    best, fewest = None, max(0, len(_faults(standing)) - focus.probe.mends) + 1
    for probe in probes:
        wider = focus_on(draft, probe)
        errors = len(_faults(wider) if standing.command.errors else wider.command.errors)
        if _has_goal(wider) and errors < fewest:
            if not errors:
                return wider
            best, fewest = probe, errors
    return focus_on(draft, best) if best else None


def _is_misread(focus: Focus) -> bool:
    return any(_MISREAD.match(error.message) for error in focus.command.errors)


def _has_goal(focus: Focus) -> bool:
    if focus.hole is None or focus.hole.kind != "goal":
        return False
    probe = focus.probe
    return probe.is_written or probe.is_anywhere or focus.hole.place in ("block", "step")


def _obstacle(focus: Focus) -> Diagnostic | None:
    return next(iter(_faults(focus, 0, focus.probe.edit.start)), None)


def _faults(focus: Focus, start: int = 0, stop: int = MAX_FILE_BYTES) -> list[Diagnostic]:
    errors = focus.errors_within(start, stop)
    return [error for error in errors if not error.message.startswith("unsolved goals")]


def _as_it_stands(draft: Draft, anchor: int) -> Focus:
    return focus_on(draft, Probe(Edit(anchor, anchor, ""), anchor))


def _has_errors(draft: Draft, cursor: int) -> bool:
    """Whether the command is at fault, and not a probe of ours."""
    anchor = max(0, len(masked(draft.source.text)[: cursor + 1].rstrip()) - 1)
    return bool(_faults(_as_it_stands(draft, anchor)))


def _is_broken(draft: Draft, probe: Probe) -> bool:
    """The parser blames a half-typed tactic on the token after it."""
    rest = masked(draft.source.text)[probe.edit.stop :]
    following = len(draft.source.text) - len(rest.lstrip())
    focus = _as_it_stands(draft, probe.anchor)
    late = focus.errors_within(probe.edit.stop, following)
    is_cut_short = any(_MISREAD.match(error.message) for error in late)
    return is_cut_short or bool(_faults(focus, probe.edit.start, probe.edit.stop))

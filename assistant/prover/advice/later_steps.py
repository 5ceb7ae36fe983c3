"""Which of the steps after the cursor belong to the goal there, and so give way to its proof.

If the goal is alone in its block, they all do. Among several goals, Lean lists the goals after each
step: a step is the first goal's own if it leaves the others as they were. Nothing is known of the
steps after one that fails, so those are never replaced.
"""

import re
from dataclasses import dataclass, replace

from assistant.prover.advice.cursor import (
    PICKS_GOALS,
    ClosedGoalError,
    Trial,
    admits,
    as_it_stands,
    is_typo,
    lacks_a_goal,
    try_patch,
    without_later_typos,
)
from assistant.prover.advice.layout import Layout, Patch, in_place_of
from lean_bridge.text.lexer import column_of
from lean_bridge.text.source import Edit
from lean_bridge.workers.draft import Draft

_BULLET = re.compile(r"[·.] +(?=\S)")
_MAX_STEPS_AMONG_GOALS = 20  # Each costs two elaborations of the declaration.


@dataclass(frozen=True)
class ProofExtent:
    patch: Patch | None  # a `sorry` for the goal's steps, if they can be told from other goals'
    has_steps: bool  # whether the steps after the cursor go on with this goal


def proof_extent(draft: Draft, trial: Trial) -> ProofExtent:
    """Raises `ClosedGoalError` if the goal's steps work. It may move the draft off `trial`."""
    if trial.patch.is_written or not trial.goal.following:
        return ProofExtent(trial.patch, False)
    if not trial.goal.unfocused:
        return _LaterSteps(draft, trial).of_the_only_goal()
    if not trial.patch.mends:
        return _LaterSteps(draft, trial).of_the_first_goal()
    return ProofExtent(trial.patch, False) if _lets_the_rest_run(trial) else ProofExtent(None, True)


class _LaterSteps:
    """Offsets are those of the user's text."""

    def __init__(self, draft: Draft, trial: Trial) -> None:
        self._draft, self._trial, self._text = draft, trial, draft.source.text
        self._layout = Layout(self._text)
        self._first = self._layout.next_token(trial.patch.edit.stop)

    def of_the_only_goal(self) -> ProofExtent:
        end = self._end_of_block(self._trial)
        if not self._trial.patch.mends:
            self._refuse_if_all_is_proved(end)
        return ProofExtent(self._in_place_of_steps(end), True)

    def of_the_first_goal(self) -> ProofExtent:
        edit = self._trial.patch.edit
        before = self._run(replace(edit, text=edit.text.replace("sorry", "fail")))
        if not (goals := _goals_listed(before)):
            return ProofExtent(None, True)
        others, rest, start = goals[1:], self._trial, self._first
        for _ in range(_MAX_STEPS_AMONG_GOALS):
            end = self._end_of_step(rest, start)
            after = self._listing_after(end)
            goals, errors = _goals_listed(after), after.errors_within(self._first, end)
            if goals is None and not PICKS_GOALS.match(self._text, start):
                return self._up_to_a_broken_step(end, is_finished=False)
            if goals is None or goals[len(goals) - len(others) :] != others:
                break
            if goals == others and errors:
                return self._up_to_a_broken_step(end, is_finished=True)
            if goals == others and not admits(self._text[self._first : end]):
                raise ClosedGoalError
            if goals == others or not _ends(rest := self._over(self._first, end)):
                return ProofExtent(self._in_place_of_steps(end), True)
            start = self._layout.next_token(end)
        end = self._end_of_block(self._trial)
        self._refuse_if_all_is_proved(end)
        return (
            ProofExtent(self._trial.patch, False)
            if self._suit_later_goals(end)
            else ProofExtent(None, True)
        )

    def _up_to_a_broken_step(self, end: int, is_finished: bool) -> ProofExtent:
        if self._suit_later_goals(end):
            return ProofExtent(self._trial.patch, False)
        is_certain = is_finished or _BULLET.match(self._text, self._first)
        if is_certain or _lets_the_rest_run(self._over(self._first, end)):
            return ProofExtent(self._in_place_of_steps(end), True)
        return ProofExtent(None, True)

    def _suit_later_goals(self, end: int) -> bool:
        """Whether the steps up to `end` work once the first goal is out of their way."""
        trial, edit = self._trial, self._trial.patch.edit
        if trial.is_misread:
            trial = self._run(Edit(edit.start, end, edit.text + self._text[edit.stop : end]))
        errors = trial.errors_within(trial.patch.hole, end + _shift(self._trial))
        return not errors and trial.has_goal and _lets_the_rest_run(trial)

    def _refuse_if_all_is_proved(self, end: int) -> None:
        after = self._listing_after(end)
        errors = after.errors_within(self._first, end)
        is_finished = lacks_a_goal(errors[0]) if errors else _goals_listed(after) == []
        if is_finished and not admits(self._text[self._first : end]):
            raise ClosedGoalError

    def _in_place_of_steps(self, end: int) -> Patch | None:
        patch = self._trial.patch
        start = patch.edit.start if patch.mends else self._first
        if (bullet := _BULLET.match(self._text, start)) and end <= self._layout.end_of_step(start):
            start = bullet.end()
        wider = self._over(start, end)
        # The parser stops at a typo, and shows the steps after it only once that is gone.
        while wider.hole and not wider.hole.unfocused and _ends(wider):
            if (further := self._end_of_block(wider)) <= end:
                break
            wider = self._over(start, end := further)
        next_token = self._layout.next_token(end) + _shift(wider)
        if not wider.has_goal or any(map(is_typo, wider.faults(start, next_token))):
            return None
        idle = sum(map(lacks_a_goal, wider.faults()))
        if idle and idle > sum(map(lacks_a_goal, as_it_stands(self._draft, patch.anchor).faults())):
            return None
        return wider.patch

    def _over(self, start: int, end: int) -> Trial:
        edit = in_place_of(self._text, start, end)
        return try_patch(self._draft, replace(self._trial.patch, edit=edit))

    def _end_of_step(self, before: Trial, start: int) -> int:
        """A bracket that is not closed takes in other goals' steps, so then layout sets a limit."""
        end = _ends(before)[0]
        return min(end, self._layout.end_of_step(start)) if before.is_misread else end

    def _end_of_block(self, before: Trial) -> int:
        end, start = _ends(before)[-1], self._layout.next_token(before.patch.edit.stop)
        return min(end, self._layout.end_of_block(start)) if before.is_misread else end

    def _listing_after(self, end: int) -> Trial:
        margin = " " * column_of(self._text, self._first)
        return self._run(Edit(end, end, f"\n{margin}fail"))

    def _run(self, edit: Edit) -> Trial:
        trial = try_patch(self._draft, Patch(edit, self._trial.patch.anchor))
        return without_later_typos(self._draft, trial)


def _goals_listed(trial: Trial) -> list[str] | None:
    """By the `fail` that the patch has written, if Lean gets to it."""
    for error in trial.errors_at_hole:
        if not is_typo(error):
            return [goal for goal in error.message.partition("\n")[2].split("\n\n") if goal.strip()]
    return None


def _lets_the_rest_run(trial: Trial) -> bool:
    """Whether the steps after the hole seem to be for the goals after the hole's."""
    if trial.hole is None or not (ends := trial.hole.following):
        return True
    text, start = trial.document.source.text, trial.hole.stop
    is_bullet = _BULLET.match(text, Layout(text).next_token(start))
    stumbles = not is_bullet and trial.faults(start, ends[0])
    return not stumbles and not any(map(lacks_a_goal, trial.faults(start, ends[-1])))


def _ends(trial: Trial) -> list[int]:
    """Of the steps after the hole, in the user's text."""
    return [end - _shift(trial) for end in trial.hole.following] if trial.hole else []


def _shift(trial: Trial) -> int:
    return len(trial.document.source.text) - len(trial.original.text)

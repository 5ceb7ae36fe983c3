"""Advice at a cursor: quick next steps first, and then a whole proof or a counterexample."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from typing import cast

from assistant.prover.advice.advice import (
    Advice,
    AdviceStatus,
    HoleCheck,
    Span,
    Suggestion,
    refuted_part,
)
from assistant.prover.advice.focus import ClosedGoalError, Focus, NoGoalError, find_focus, focus_on
from assistant.prover.advice.next_goal import next_open_goal, without_a_goal
from assistant.prover.advice.probes import written
from assistant.prover.advice.room import room_at
from assistant.prover.advice.steps import Steps, lemmas_in
from assistant.prover.filling import OpenFile
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from lean_bridge.workers.draft import Draft
from lean_bridge.workers.state import State

_NO_ROOM = "a whole proof here would break the steps below; put a `sorry` where it should go"
_ENERGY_SECONDS, _LATE_ENERGY_SECONDS = 0.5, 2.0  # before the search for a proof, and after it


def advise(
    draft: Draft, cursor: int, imports: Imports, settings: Settings, show: Callable[[Advice], None]
) -> Advice:
    """`show` gets each earlier state of the advice."""
    advice = Advice()
    try:
        focus = find_focus(draft, cursor)
        hole = focus.hole
        assert hole is not None
        span = (hole.start, hole.stop) if focus.probe.is_written else None
        show(advice := Advice(goal=hole.states[0].printed(), hole=span))
        room = room_at(draft, focus)
    except ClosedGoalError:
        return Advice("closed", advice.goal, next=next_open_goal(draft, cursor))
    except NoGoalError:
        return without_a_goal(draft, cursor)
    if hole.following and not focus.probe.is_written:
        focus = focus_on(draft, focus.probe)
    steps = Steps(focus, room.has_steps, imports, settings)
    for best in steps.rounds():
        show(advice := replace(advice, suggestions=best))
    stays = room.probe == focus.probe  # Else the steps' goals are soon gone.
    if not (stays and steps.is_easy) and steps.add_energies(_ENERGY_SECONDS):
        show(advice := replace(advice, suggestions=steps.best()))
    if room.probe is None:
        return replace(advice, status="unproved", message=_NO_ROOM)
    if not stays:
        focus = focus_on(draft, room.probe)
    final = _conclude(OpenFile(focus.document, imports, settings, True), focus, advice)
    if stays and advice.suggestions and final.counterexample is None:
        show(final)  # The answer does not wait for the energies.
        steps.add_energies(_LATE_ENERGY_SECONDS)
        proofs = [found for found in final.suggestions if found.kind == "proof"]
        return replace(final, suggestions=(*proofs, *steps.best()))
    return final


def _conclude(file: OpenFile, focus: Focus, advice: Advice) -> Advice:
    assert focus.hole is not None
    (result,) = file.prove(replace(focus.command, holes=(focus.hole,)))
    suggestions = () if result.counterexample is not None else advice.suggestions
    if result._edit and result.proof:
        is_term = focus.hole.place in ("term", "argument")
        tactics = f"exact {result.proof}" if is_term else result.proof
        proof = Suggestion(
            kind="proof",
            text=result.proof,
            edit=focus.in_original(result._edit),
            lemmas=lemmas_in(focus.hole.states[0], tactics),
            assumptions=result.assumptions,
            replaces=focus.replaced,
        )
        suggestions = (proof, *suggestions)
    return replace(
        advice,
        status=cast(AdviceStatus, result.status.value),
        suggestions=suggestions,
        counterexample=result.counterexample,
        refutes=refuted_part(result.counterexample, focus.hole.is_whole),
        message=result.message,
    )


def refute_holes(
    draft: Draft,
    holes: Sequence[Span],
    suspects: Container[Span],
    imports: Imports,
    settings: Settings,
    emit: Callable[[HoleCheck], None],
) -> State | None:
    """Looks for a counterexample at each `sorry`. Gives the last one's goal, if it has one."""
    pending, goal = dict.fromkeys(holes), None
    while pending:
        first = next(iter(pending))
        focus = focus_on(draft, written(*first, draft.source.text))
        found = {(h.start, h.stop): h for h in focus.command.holes if h.kind == "goal"}
        for span in [span for span in pending if span == first or span in found]:
            del pending[span]
            check, goal = HoleCheck(span), None
            if (hole := found.get(span)) and hole.states[0].graph is not None:
                goal = hole.states[0]
                srk = settings.context(goal, imports).srk
                values = srk.counterexample(goal, quickly=span not in suspects)
                check = HoleCheck(span, values, refuted_part(values, hole.is_whole))
            draft.worker.check_cancelled()
            emit(check)
    return goal

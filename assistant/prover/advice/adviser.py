"""The facade for front ends that work on text while it is being edited."""

import contextlib
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast
from weakref import WeakKeyDictionary

from assistant.prover.advice.advice import Advice, Glance, Standing, Suggestion, refuted_part
from assistant.prover.advice.focus import ClosedGoalError, Focus, NoGoalError, find_focus, focus_on
from assistant.prover.advice.next_goal import next_open_goal, without_a_goal
from assistant.prover.advice.probes import written
from assistant.prover.advice.recheck import still_proofs
from assistant.prover.advice.revision import Span
from assistant.prover.advice.room import room_at
from assistant.prover.advice.steps import Steps, lemmas_in
from assistant.prover.filling import Filling, fill_all
from assistant.prover.report import Report
from assistant.prover.results import Result
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from lean_bridge.desk import Desk
from lean_bridge.draft import Draft
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.verification import objection_to
from lean_bridge.workers.worker import Worker

_NO_ROOM = "a whole proof here would break the steps below; put a `sorry` where it should go"
_ENERGY_SECONDS, _LATE_ENERGY_SECONDS = 0.5, 2.0  # before the search for a proof, and after it


@dataclass(frozen=True)
class Job:
    """One request. Once `stop` is set it soon ends with `CancelledError`."""

    source: Source
    timeout: float
    stop: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda _: None
    emit: Callable[[Any], None] = lambda _: None  # takes each result on the way


class Adviser:
    """Any number of threads may use it at once."""

    def __init__(self, desk: Desk, settings: Settings) -> None:
        self.desk = desk
        self.settings = settings
        self._imports: WeakKeyDictionary[Worker, Imports] = WeakKeyDictionary()

    def advise(self, job: Job, cursor: int) -> Advice:
        """Emits each earlier state of the advice."""
        advice = Advice()

        def update(message: str | None = None, **changes: Any) -> None:
            nonlocal advice
            advice = replace(advice, message=message, **changes)
            if not job.stop.is_set():
                job.emit(advice)

        try:
            with self._open(replace(job, notify=update), cursor) as draft:
                try:
                    focus = find_focus(draft, cursor)
                    hole = focus.hole
                    assert hole is not None
                    span = (hole.start, hole.stop) if focus.probe.is_written else None
                    update(goal=hole.states[0].printed(), hole=span)
                    room = room_at(draft, focus)
                except ClosedGoalError:
                    return Advice("closed", advice.goal, next=next_open_goal(draft, cursor))
                except NoGoalError:
                    return without_a_goal(draft, cursor)
                if hole.following and not focus.probe.is_written:
                    focus = focus_on(draft, focus.probe)
                steps = Steps(focus, room.has_steps, *self._means(job, draft))
                for best in steps.rounds():
                    update(suggestions=best)
                stays = room.probe == focus.probe  # Else the steps' goals are soon gone.
                if not (stays and steps.is_easy) and steps.add_energies(_ENERGY_SECONDS):
                    update(suggestions=steps.best())
                if room.probe is None:
                    return replace(advice, status="unproved", message=_NO_ROOM)
                if not stays:
                    focus = focus_on(draft, room.probe)
                final = self._conclude(job, draft, focus, advice)
                if stays and advice.suggestions and final.counterexample is None:
                    update(**vars(final))  # The answer does not wait for the energies.
                    steps.add_energies(_LATE_ENERGY_SECONDS)
                    proofs = [found for found in final.suggestions if found.kind == "proof"]
                    return replace(final, suggestions=(*proofs, *steps.best()))
                return final
        except ClosedError:
            raise
        except MathesisError as error:
            return Advice("error", message=str(error))

    def graph(self, job: Job, cursor: int) -> Hypergraph:
        with self._open(job, cursor) as draft:
            hole = find_focus(draft, cursor).hole
        assert hole is not None
        if (graph := hole.states[0].graph) is None:
            raise MathesisError(f"the goal has no graph: {hole.states[0].graph_error}")
        return graph

    def glance(self, job: Job, holes: Sequence[Span], suspects: Container[Span] = ()) -> None:
        """Emits a `Glance` for each `sorry`, and then warms the lemma index and the Brain up.

        `suspects` were false before an edit. They get as long a look as search would give them.
        """
        pending, root = dict.fromkeys(holes), None
        with self._open(job) as draft:
            imports, settings = self._means(job, draft)
            while pending:
                first = next(iter(pending))
                focus = focus_on(draft, written(*first, job.source.text))
                found = {(h.start, h.stop): h for h in focus.command.holes if h.kind == "goal"}
                for span in [span for span in pending if span == first or span in found]:
                    del pending[span]
                    glance, root = Glance(span), None
                    if (hole := found.get(span)) and hole.states[0].graph is not None:
                        root = hole.states[0]
                        srk = settings.context(root, imports).srk
                        values = srk.counterexample(root, quickly=span not in suspects)
                        glance = Glance(span, values, refuted_part(values, hole.is_whole))
                    draft.worker.check_cancelled()
                    job.emit(glance)
            if root is not None:
                imports.library.index(root)
        if root is not None and self.settings.brain:
            self.settings.brain.load()

    def prove(self, job: Job) -> Report:
        """Works on every `sorry`, and emits each `Result`."""
        events = []
        with self._open(job) as draft:
            for event in fill_all(draft.whole(), *self._means(job, draft), False):
                draft.worker.check_cancelled()
                events.append(event)
                if isinstance(event, Result):
                    job.emit(event)
        return Report(job.source, events)

    def recheck(self, job: Job, edits: Sequence[Edit]) -> list[Edit]:
        """Those of the proofs, each written over a `sorry`, that hold in the job's text."""
        with self._open(job) as draft:
            return still_proofs(draft.whole(), edits)

    def verify(self, job: Job, claim: Source) -> str | None:
        """Why `claim` does not prove the statements of the job's text, if it does not."""
        with self._open(job) as draft:
            return objection_to(claim, draft.whole(), job.timeout, self.desk.memory_cap)

    @contextlib.contextmanager
    def _open(self, job: Job, cursor: int = 0) -> Iterator[Draft]:
        with self.desk.open(job.source, cursor, job.stop.is_set, job.notify) as draft:
            try:
                yield draft
            finally:  # What an interrupted Lean has said is not to be believed.
                draft.worker.check_cancelled()

    def _means(self, job: Job, draft: Draft) -> tuple[Imports, Settings]:
        imports = self._imports.setdefault(draft.worker, Imports())
        return imports, replace(self.settings, timeout=job.timeout)

    def _conclude(self, job: Job, draft: Draft, focus: Focus, advice: Advice) -> Advice:
        assert focus.hole is not None
        alone = replace(focus.command, holes=(focus.hole,))
        (result,) = Filling(focus.document, alone, *self._means(job, draft), True).results()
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
            status=cast(Standing, result.status.value),
            suggestions=suggestions,
            counterexample=result.counterexample,
            refutes=refuted_part(result.counterexample, focus.hole.is_whole),
            message=result.message,
        )

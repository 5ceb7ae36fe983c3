"""The facade for front ends that work on text while it is being edited."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast
from weakref import WeakKeyDictionary

from assistant.advice.advice import Advice, Standing, Suggestion
from assistant.advice.focus import ClosedGoalError, Focus, NoGoalError, find_focus, focus_on
from assistant.advice.next_goal import next_open_goal
from assistant.advice.probes import written
from assistant.advice.room import room_at
from assistant.advice.steps import Steps, lemmas_in
from assistant.filling import Filling, fill_all
from assistant.report import Report
from assistant.results import Result
from assistant.search.guidance import Guidance
from assistant.solver import Imports, Settings
from lean_bridge.desk import Desk
from lean_bridge.draft import Draft
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.source import Source
from lean_bridge.verification import objection_to
from lean_bridge.worker import Worker

_NO_ROOM = "a whole proof here would break the steps below; put a `sorry` where it should go"


@dataclass(frozen=True)
class Job:
    """One request. Once `stop` is set it soon ends with `CancelledError`."""

    source: Source
    timeout: float
    stop: threading.Event = field(default_factory=threading.Event)
    notify: Callable[[str], None] = lambda _: None
    emit: Callable[[Any], None] = lambda _: None  # takes each result on the way


@dataclass(frozen=True)
class Glance:
    hole: tuple[int, int]
    counterexample: str | None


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
                if hole.following and not focus.probe.is_written:
                    focus = focus_on(draft, focus.probe)
                for steps in Steps(focus, room.has_steps, *self._means(job, draft)).rounds():
                    update(suggestions=steps)
                if room.probe is None:
                    return replace(advice, status="unproved", message=_NO_ROOM)
                if room.probe != focus.probe:
                    focus = focus_on(draft, room.probe)
                return self._conclude(job, draft, focus, advice)
        except ClosedError:
            raise
        except NoGoalError:
            return Advice("no_goal")
        except MathesisError as error:
            return Advice("error", message=str(error))

    def graph(self, job: Job, cursor: int) -> Hypergraph:
        with self._open(job, cursor) as draft:
            hole = find_focus(draft, cursor).hole
        assert hole is not None
        if (graph := hole.states[0].graph) is None:
            raise MathesisError(f"the goal has no graph: {hole.states[0].graph_error}")
        return graph

    def glance(self, job: Job, holes: Sequence[tuple[int, int]]) -> None:
        """Emits a `Glance` for each `sorry`, and then warms the lemma index and the Brain up."""
        pending, root = dict.fromkeys(holes), None
        with self._open(job) as draft:
            imports, settings = self._means(job, draft)
            while pending:
                first = next(iter(pending))
                focus = focus_on(draft, written(*first, job.source.text))
                found = {(h.start, h.stop): h for h in focus.command.holes if h.kind == "goal"}
                for span in [span for span in pending if span == first or span in found]:
                    del pending[span]
                    root, counterexample = found[span].states[0] if span in found else None, None
                    if root is not None:
                        guide = Guidance(imports.vocabulary(root), settings.srk, job.timeout)
                        counterexample = guide.glance(root)
                    draft.worker.check_cancelled()
                    job.emit(Glance(span, counterexample))
            if root is not None and root.graph:
                imports.library.index(root)
        if root is not None and root.graph and self.settings.brain:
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
        status = cast(Standing, result.status.value)
        return Advice(
            status, advice.goal, suggestions, result.counterexample, result.message, advice.hole
        )

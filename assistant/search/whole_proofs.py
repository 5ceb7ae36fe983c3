"""Divides a goal's budget between search, a model's whole proofs and their repair."""

from collections.abc import Callable, Sequence

from assistant.actions.action import Action
from assistant.proposer.actions import Asker, proposals
from assistant.proposer.skeleton import skeleton
from assistant.search.lean_world import LeanWorld
from assistant.search.proof import Proof
from assistant.search.proposal import Miss, Proposal, Step
from assistant.search.puct import Puct
from assistant.search.repair import Repair
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.state import State

_OPENING_SHARE, _ASKING_SHARE, _REPAIR_SHARE = 0.05, 0.5, 0.8  # each of what is then left
_STEP_SHARE = 0.25
_TIDY_SECONDS = 2.0
_MAX_STEPS = 120  # for one proof; a model that loops must not exhaust the stack


def _is_safe(state: State, text: str) -> bool:
    return state.vet([text])[0] is None


class WholeProofs:
    def __init__(
        self,
        world: LeanWorld,
        asker: Asker,
        new_search: Callable[[list[Proposal[Action]]], Puct[State, Action]],
    ) -> None:
        """`new_search` makes a search for a goal within a proof, with extra actions."""
        self._world = world
        self._meter = world.meter
        self._asker = asker
        self._new_search = new_search
        self._deadline = 0.0
        self._taken = 0

    def prove(
        self, root: State, search: Puct[State, Action], seconds: float
    ) -> Proof[State] | None:
        """Search goes first, briefly, so that an easy goal never waits for the model."""
        end = self._meter.now() + seconds
        search.prove(root, _OPENING_SHARE * seconds)
        if not search.is_settled(root):
            texts = self._asker.ask(root, _ASKING_SHARE * (end - self._meter.now()))
            if proof := self._use(
                root, texts, end - (1 - _REPAIR_SHARE) * (end - self._meter.now())
            ):
                return proof
        return search.prove(root, end - self._meter.now())

    def _use(self, root: State, texts: list[str], end: float) -> Proof[State] | None:
        self._deadline = end
        for text in texts:
            if _is_safe(root, text) and (proof := self._as_proof(root, text)):
                return proof
        for index, text in enumerate(texts):
            now = self._meter.now()
            self._deadline = now + (end - now) / min(2, len(texts) - index)
            self._taken, steps = 0, skeleton(root, text)[:_MAX_STEPS]
            script = steps and Repair(self._take, _is_safe, self._search).mend(root, steps)
            if script and (proof := self._as_proof(root, script.text())):
                return proof
        return None

    def _as_proof(self, root: State, text: str) -> Proof[State] | None:
        step = self._run(root, text)
        return Proof(root, step) if step and not step.states else None

    def _take(self, state: State, text: str) -> Step[State] | None:
        step = self._run(state, text) if self._taken < _MAX_STEPS else None
        if step is None or [*map(self._world.key, step.states)] == [self._world.key(state)]:
            return None
        self._taken += 1
        return step

    def _run(self, state: State, text: str) -> Step[State] | None:
        started = self._meter.now()
        if started >= self._deadline:
            return None
        step = self._world.run(state, text, _STEP_SHARE * (self._deadline - started), "proposed")
        self._meter.charge(started, 0.0)
        return None if isinstance(step, Miss) or step.assumptions else step

    def _search(self, state: State, hints: Sequence[str], share: float) -> Script | None:
        seconds = share * (self._deadline - self._meter.now())
        proof = self._new_search(proposals(state, hints)).prove(state, seconds)
        try:
            return Tidier(proof, _TIDY_SECONDS).body() if proof else None
        except UntidyError:
            return None

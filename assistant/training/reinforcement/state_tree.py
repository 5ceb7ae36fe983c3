"""One problem open in Lean, and the tree of proof states that moves have reached in it."""

import contextlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from assistant.actions.render import UnspellableError
from assistant.errors import DeclinedError
from assistant.prover.prover import Prover
from assistant.srk.derivations import Move
from assistant.training.reinforcement.games import Game, GoalReading
from lean_bridge.errors import MathesisError, WorkerLostError
from lean_bridge.hypergraph.keys import exact_key
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.text.source import Source
from lean_bridge.workers.state import State

_MAX_NODES = 2000  # Lean keeps a state for each.
# Heartbeats, about 5 s of them, end a tactic in the same place on any machine.
_attempt = partial(Attempt, millis=60_000, heartbeats=50_000_000)


@dataclass(eq=False)
class ProofState:
    """The open goals, of which moves act on the first, and the script that led to them."""

    goals: list[tuple[State, GoalReading]]
    script: tuple[str, ...] = ()
    played: tuple[Hashable, ...] = ()
    is_proved: bool = False  # by Lean's kernel
    arrays: dict[str, Any] | None = None  # its observation, once made
    children: dict[int, "ProofState | None"] = field(default_factory=dict)

    @property
    def energy(self) -> float:
        """A sum, so that to claim the goal and then use the claim gains nothing."""
        return sum(reading.energy for _, reading in self.goals)

    @cached_property
    def key(self) -> str:
        return exact_key([graph for state, _ in self.goals for graph in state.graphs])


class StateTree:
    """While the problem stays the same, no move is run twice."""

    def __init__(self, game: Game, project: Path | None) -> None:
        self._game, self._prover = game, Prover(project, model="none")
        self._file = contextlib.ExitStack()
        self._text: str | None = None
        self._nodes = 0

    def open(self, text: str) -> ProofState:
        if text != self._text or self._nodes > _MAX_NODES or self._has_crashed():
            self._text, self._nodes = None, 0
            self._file.close()
            file = self._file.enter_context(self._prover.open(Source(text, "Problem.lean")))
            command = next((c for c in file.document.commands() if c.holes or c.errors), None)
            if command and command.errors:
                raise MathesisError(str(command.errors[0]))
            if not (command and (states := command.holes[0].states) and states[0].graph):
                raise MathesisError("the problem has no `sorry` with a goal that can be shown")
            self._state, self.worker = states[0], file.document.worker
            self._generation = self.worker.generation
            self._vocabulary = file.imports.vocabulary(self._state)
            self._root, self._text = ProofState(self._read(states[:1], ())), text
        return self._root

    def moves(self, node: ProofState) -> Sequence[Move]:
        return node.goals[0][1].moves[: self._game.size] if node.goals else ()

    def play(self, node: ProofState, index: int) -> ProofState | None:
        """None if Lean refuses the move. Raises `WorkerLostError` if the worker has gone."""
        if index not in node.children and not self._has_crashed():
            node.children[index] = self._after(node, self.moves(node)[index])
            self._nodes += 1
        if self._has_crashed():
            raise WorkerLostError("the Lean worker crashed")
        return node.children[index]

    def close(self) -> None:
        self._file.close()
        self._prover.close()

    def _has_crashed(self) -> bool:
        return not self.worker.alive or self.worker.generation != self._generation

    def _after(self, node: ProofState, move: Move) -> ProofState | None:
        (state, _), *rest = node.goals
        try:
            tactic = move.tactic()
        except (UnspellableError, DeclinedError):
            return None
        result = state.run(_attempt(tactic=tactic))
        if isinstance(result, Failure) or result.assumptions:  # No step may lean on a `sorry`.
            return None
        if not all(child.graph for child in result.states):
            return None
        played = (*node.played, move.key)
        goals = self._read(result.states, played)
        script = [*node.script, tactic, *_naming(goals or rest)]
        goals += rest
        while goals and (closing := goals[0][1].closing):
            goals.pop(0)
            script += [closing, *_naming(goals)]
        return ProofState(goals, tuple(script), played, not goals and self._is_proof(script))

    def _read(
        self, states: Sequence[State], played: Sequence[Hashable]
    ) -> list[tuple[State, GoalReading]]:
        return [(state, self._game.read(state, self._vocabulary, played)) for state in states]

    def _is_proof(self, script: Sequence[str]) -> bool:
        """The whole text is run afresh, and its term goes to the kernel."""
        result = self._state.run(_attempt(tactic="\n".join(script), certify=True))
        return not (isinstance(result, Failure) or result.assumptions)


def _naming(goals: Sequence[tuple[State, GoalReading]]) -> list[str]:
    """The worker names a new goal's inaccessible hypotheses, and a script must do the same."""
    return [f"rename_i {' '.join(state.renamed)}" for state, _ in goals[:1] if state.renamed]

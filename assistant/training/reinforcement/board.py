"""One problem open in Lean, and the frames that moves have reached in it."""

import contextlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from assistant.actions.render import UnspellableError
from assistant.errors import DeclinedError
from assistant.sources.context import Imports
from assistant.srk.derivations import Move
from assistant.training.reinforcement.games import Game, Position
from lean_bridge.errors import MathesisError, WorkerLostError
from lean_bridge.hypergraph.keys import exact_key
from lean_bridge.projects.project import Setup
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import State

_MAX_FRAMES = 2000  # Lean keeps a state for each.
# Heartbeats, about 5 s of them, end a tactic in the same place on any machine.
_attempt = partial(Attempt, millis=60_000, heartbeats=50_000_000)


@dataclass(eq=False)
class Frame:
    """The open goals, of which moves act on the first, and the script that led to them."""

    goals: list[tuple[State, Position]]
    script: tuple[str, ...] = ()
    played: tuple[Hashable, ...] = ()
    is_proved: bool = False  # by Lean's kernel
    arrays: dict[str, Any] | None = None  # its observation, once made
    following: dict[int, "Frame | None"] = field(default_factory=dict)

    @property
    def energy(self) -> float:
        """A sum, so that to claim the goal and then use the claim gains nothing."""
        return sum(position.energy for _, position in self.goals)

    @cached_property
    def key(self) -> str:
        return exact_key([graph for state, _ in self.goals for graph in state.graphs])


class Board:
    """While the problem stays the same, no move is run twice."""

    def __init__(self, game: Game, project: Path | None) -> None:
        self._game, self._pool = game, Pool(project)
        self._document = contextlib.ExitStack()
        self._imports: dict[Setup, Imports] = {}
        self._text: str | None = None
        self._frames = 0

    def open(self, text: str) -> Frame:
        if text != self._text or self._frames > _MAX_FRAMES or self._has_crashed():
            self._text, self._frames = None, 0
            self._document.close()
            document = self._document.enter_context(self._pool.open(Source(text, "Problem.lean")))
            command = next((c for c in document.commands() if c.holes or c.errors), None)
            if command and command.errors:
                raise MathesisError(str(command.errors[0]))
            if not (command and (states := command.holes[0].states) and states[0].graph):
                raise MathesisError("the problem has no `sorry` with a goal that can be shown")
            self._state, self.worker = states[0], document.worker
            self._generation = self.worker.generation
            imports = self._imports.setdefault(self.worker.setup, Imports())
            self._vocabulary = imports.vocabulary(self._state)
            self._root, self._text = Frame(self._read(states[:1], ())), text
        return self._root

    def moves(self, frame: Frame) -> Sequence[Move]:
        return frame.goals[0][1].moves[: self._game.size] if frame.goals else ()

    def play(self, frame: Frame, index: int) -> Frame | None:
        """None if Lean refuses the move. Raises `WorkerLostError` if the worker has gone."""
        if index not in frame.following and not self._has_crashed():
            frame.following[index] = self._after(frame, self.moves(frame)[index])
            self._frames += 1
        if self._has_crashed():
            raise WorkerLostError("the Lean worker crashed")
        return frame.following[index]

    def close(self) -> None:
        self._document.close()
        self._pool.close()

    def _has_crashed(self) -> bool:
        return not self.worker.alive or self.worker.generation != self._generation

    def _after(self, frame: Frame, move: Move) -> Frame | None:
        (state, _), *rest = frame.goals
        try:
            tactic = move.tactic()
        except (UnspellableError, DeclinedError):
            return None
        result = state.run(_attempt(tactic=tactic))
        if isinstance(result, Failure) or result.assumptions:  # No step may lean on a `sorry`.
            return None
        if not all(child.graph for child in result.states):
            return None
        played = (*frame.played, move.key)
        goals = self._read(result.states, played)
        script = [*frame.script, tactic, *_naming(goals or rest)]
        goals += rest
        while goals and (closing := goals[0][1].closing):
            goals.pop(0)
            script += [closing, *_naming(goals)]
        return Frame(goals, tuple(script), played, not goals and self._is_proof(script))

    def _read(
        self, states: Sequence[State], played: Sequence[Hashable]
    ) -> list[tuple[State, Position]]:
        return [(state, self._game.read(state, self._vocabulary, played)) for state in states]

    def _is_proof(self, script: Sequence[str]) -> bool:
        """The whole text is run afresh, and its term goes to the kernel."""
        result = self._state.run(_attempt(tactic="\n".join(script), certify=True))
        return not (isinstance(result, Failure) or result.assumptions)


def _naming(goals: Sequence[tuple[State, Position]]) -> list[str]:
    """The worker names a new goal's inaccessible hypotheses, and a script must do the same."""
    return [f"rename_i {' '.join(state.renamed)}" for state, _ in goals[:1] if state.renamed]

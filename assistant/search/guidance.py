"""Brings the reasoning kernel into search.

Its witnesses are actions, false goals are cut, and a step that lowers the energy is followed more.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from importlib import import_module
from typing import Any

from assistant.actions.action import Action, Text, act
from assistant.actions.goal import Goal
from assistant.actions.vocabulary import Vocabulary
from assistant.search.engines import ENGINES, GEOMETRY, MODELS, Engine, is_figure, refuters
from assistant.search.meter import Meter
from assistant.search.proposal import Deferred, Proposal
from assistant.search.puct import SECONDS_PER_GOAL
from assistant.srk.engine import DeclinedError, Query, Witness
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.protocol import Attempt
from lean_bridge.state import Progress, State

_PRUNING_SECONDS = 0.02
_QUICK_REFUTATION_SECONDS, _REFUTATION_SECONDS = 0.3, 2.0
_CONCRETE_REFUTATION_SECONDS, _DIAGNOSIS_SECONDS = 5.0, 2.0
_ENERGY_SENSITIVITY = 1.5  # A fall from 1 to 0 multiplies a prior by about 4.5.
_LOSSLESS_WEIGHT = 20.0  # enough to keep search beneath such a step for some seconds
_CONSISTENCY_SECONDS, _VACUITY_SECONDS = 0.05, 0.5


class Srk(StrEnum):
    FULL = "full"
    WITNESSES = "witnesses"  # no pruning, and no energy in the priors
    OFF = "off"


class Guidance:
    """For one search. `counterexample` is set once the kernel has checked the root's negation."""

    def __init__(
        self, vocabulary: Vocabulary, mode: Srk, budget: float, meter: Meter | None = None
    ) -> None:
        self._meter = meter or Meter(time.monotonic)
        self.counterexample: str | None = None
        self.favours: Iterator[float] = iter(())  # factors for the engines' weights, goal by goal
        self.seconds = 0.0  # spent in the engines, Lean's tactics aside
        self._vocabulary = vocabulary
        self._mode = mode
        self._budget = budget
        self._consulted: set[Engine] = set()
        self._energies: dict[State, dict[Engine, float]] = defaultdict(dict)
        self.witnesses: dict[State, list[Witness]] = defaultdict(list)
        self.extra_weights: Callable[[State], dict[Action, float]] = lambda _: {}

    def known_energies(self, state: State) -> dict[str, float]:
        return {engine.name: energy for engine, energy in self._energies[state].items()}

    def promise(self, before: State, after: State) -> float:
        """A factor for a step's prior, by the fall in each energy that is known on both sides."""
        old, new = self._energies[before], self._energies[after]
        falls = [old[engine] - new[engine] for engine in old.keys() & new.keys()]
        return math.exp(_ENERGY_SENSITIVITY * max(falls, default=0.0))

    def energies(self, state: State, seconds: float) -> dict[Engine, float]:
        """Those that can be compared between goals, from each engine that answers in time."""
        goal = state.graph and Goal(state.graph, self._vocabulary)
        fit = (engine for engine in ENGINES if engine.guides and goal and engine.weight(goal))
        readings = ((e, self._call(e.module, e.function, state, seconds)) for e in fit)
        return {engine: reading.energy for engine, reading in readings if reading}

    def least_energy(self, state: State, seconds: float) -> float:
        """1 if no engine reads the goal, or if energies are not to guide."""
        guides = self._mode is Srk.FULL
        return min(self.energies(state, seconds).values(), default=1.0) if guides else 1.0

    def glance(self, root: State) -> str | None:
        """A kernel-checked counterexample, if one is quickly found."""
        self._refute(MODELS, root, _QUICK_REFUTATION_SECONDS, math.inf)
        return self.counterexample

    def missing_condition(self, root: State) -> str | None:
        """For a statement about a figure that fails only where the figure is degenerate."""
        if root.graph is None or not is_figure(Goal(root.graph, self._vocabulary)):
            return None
        words: str | None = self._call(GEOMETRY, "missing_condition", root, _DIAGNOSIS_SECONDS)
        return words

    def is_false(self, state: State) -> bool:
        prunes = self._mode is Srk.FULL
        return prunes and bool(self._call(MODELS, "find_countermodel", state, _PRUNING_SECONDS))

    def is_vacuous(self, state: State) -> bool:
        """Whether Lean proves `False` from the hypotheses, when that is not what was asked."""
        if state.graph is None or state.graph.head(state.graph.target) == "False":
            return False
        if not self._call(MODELS, "hypotheses_look_contradictory", state, _CONSISTENCY_SECONDS):
            return False
        closers = [
            name for name in ("omega", "grind", "nlinarith") if self._vocabulary.allows(act(name))
        ]
        tactic = f"exfalso; first | {' | '.join(closers)}"
        millis, heartbeats = self._meter.tactic_limits(_VACUITY_SECONDS)
        result = state.run(
            Attempt(tactic=tactic, millis=millis, heartbeats=heartbeats, certify=True)
        )
        return isinstance(result, Progress) and not result.assumptions

    def refutations(self, root: State, goal: Goal) -> list[Deferred[Action]]:
        """A glance right after the cheap closers, and a longer look in its turn."""
        if self._mode is Srk.OFF:
            return []
        glance = partial(self._refute, MODELS, root, _QUICK_REFUTATION_SECONDS)
        look = partial(self._refute, MODELS, root, _REFUTATION_SECONDS)
        special = (
            partial(self._refute, r, root, _CONCRETE_REFUTATION_SECONDS) for r in refuters(goal)
        )
        return [
            Deferred(glance, 0.001, 0.3, first=True),
            Deferred(look, 0.5, 1.0),
            *(Deferred(find, 2.0, 0.5) for find in special),
        ]

    def engines(self, state: State, goal: Goal, scale: float) -> list[Deferred[Action]]:
        factor = scale * next(self.favours, 1.0)
        return [
            Deferred(partial(self._consult, engine, state, scale), weight * factor, engine.cost)
            for engine in ENGINES
            if self._mode is not Srk.OFF and (weight := engine.weight(goal))
        ]

    def _refute(
        self, module: str, root: State, limit: float, remaining: float
    ) -> list[Proposal[Action]] | None:
        refutation = self._call(module, "refute", root, min(limit, remaining))
        if refutation is None:
            return []
        self.counterexample = refutation.counterexample
        return None

    def _consult(
        self, engine: Engine, state: State, scale: float, remaining: float
    ) -> Sequence[Proposal[Action]]:
        limit = engine.limit
        if engine not in self._consulted:
            limit = max(limit, engine.first_share * self._budget)
        reading = self._call(engine.module, engine.function, state, min(limit, remaining))
        if reading is None:
            return []
        self._consulted.add(engine)
        if engine.guides and self._mode is Srk.FULL:
            self._energies[state][engine] = reading.energy
        self.witnesses[state] += reading.witnesses
        extra = self.extra_weights(state) if reading.witnesses else {}
        proposals = (self._proposal(witness, scale) for witness in reading.witnesses)
        return [replace(p, weight=p.weight + extra.get(p.action, 0.0)) for p in proposals]

    def _proposal(self, witness: Witness, scale: float) -> Proposal[Action]:
        action = act("srk", Text("\n".join(witness.steps)))
        cost, limit = action.operator.seconds, self._budget / (2 if witness.closes else 4)
        if witness.closes:
            return Proposal(action, 4 * witness.weight, 0.3 * witness.weight, cost, limit)
        weight = (_LOSSLESS_WEIGHT if witness.lossless else 2 * witness.weight) * scale
        return Proposal(action, weight, weight, cost + SECONDS_PER_GOAL, limit)

    def _call(self, module: str, function: str, state: State, seconds: float) -> Any:
        worker = state.worker
        if state.graph is None or self._mode is Srk.OFF:
            return None
        with worker.warming_up():
            engine = getattr(import_module(module), function)
        started = worker.clock() - worker.tactic_seconds
        ticks = self._meter.engine_clock()

        def clock() -> float:
            worker.check_cancelled()
            return ticks()

        limits = self._meter.tactic_limits
        try:
            return engine(
                Query(state, state.graph, self._vocabulary, clock() + seconds, clock, limits)
            )
        except ClosedError:
            raise
        except (DeclinedError, MathesisError, RecursionError):
            return None
        except Exception as error:  # Engines only give hints, so a fault in one must not end a run.
            worker.notify(f"{module}.{function} failed and was passed over: {error!r}")
            return None
        finally:
            self.seconds += worker.clock() - worker.tactic_seconds - started

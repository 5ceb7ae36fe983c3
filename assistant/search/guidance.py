"""Brings the reasoning kernel into search: its witnesses are actions, and false goals are cut."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from importlib import import_module
from typing import Any

from assistant.actions.action import Action, Text, act
from assistant.actions.goal import NUMBERS, ORDERS, Goal
from assistant.actions.vocabulary import Vocabulary
from assistant.search.proposal import Deferred, Proposal
from assistant.search.puct import SECONDS_PER_GOAL
from assistant.srk.engine import DeclinedError, Query, Witness
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.protocol import Attempt
from lean_bridge.state import Progress, State

_MODELS = "assistant.srk.models.engine"
_NONLINEAR = {"HMul.hMul", "HPow.hPow", "HDiv.hDiv", "Inv.inv", "Real.sqrt", "abs"}
_PRUNING_SECONDS = 0.02
_QUICK_REFUTATION_SECONDS, _REFUTATION_SECONDS = 0.3, 2.0
_CONSISTENCY_SECONDS, _VACUITY_MILLIS = 0.05, 500


class Srk(StrEnum):
    FULL = "full"
    WITNESSES = "witnesses"  # no pruning
    OFF = "off"


@dataclass(frozen=True)
class _Engine:
    """Named and not imported, since most goals never need SciPy or sympy."""

    module: str
    function: str
    weight: Callable[[Goal], float]
    cost: float
    limit: float
    first_share: float = 0.0  # of the budget, for its first goal, which is likeliest to be its own


def _cone_weight(goal: Goal) -> float:
    if not (goal.types & {"Real", "Rat", "Int"} and goal.heads & _NONLINEAR):
        return 0.0
    return 2.0 if goal.graph.head(goal.target) in ORDERS else 0.15


def _ideal_weight(goal: Goal) -> float:
    has_ring = "linear_combination" in goal.vocabulary.operators
    return 0.6 * bool(has_ring and goal.heads & _NONLINEAR)


def _arithmetic_weight(goal: Goal) -> float:
    return 0.6 * bool(goal.types & NUMBERS)


def _witness_weight(goal: Goal) -> float:
    return 0.8 * (goal.graph.head(goal.target) == "Exists")


_ENGINES = (
    _Engine("assistant.srk.ideal.engine", "read", _ideal_weight, 0.05, 1.5),
    _Engine("assistant.srk.cone.engine", "read", _cone_weight, 0.3, 1.5, first_share=0.5),
    _Engine("assistant.srk.arithmetic.engine", "read_discrete", _arithmetic_weight, 0.05, 1.5),
    _Engine("assistant.srk.arithmetic.engine", "read_symbolic", _arithmetic_weight, 0.1, 2.0),
    _Engine(_MODELS, "read", _witness_weight, 0.05, 0.5),
)


class Guidance:
    """For one search. `counterexample` is set once the kernel has checked the root's negation."""

    def __init__(self, vocabulary: Vocabulary, mode: Srk, budget: float) -> None:
        self.counterexample: str | None = None
        self.seconds = 0.0  # spent in the engines, Lean's tactics aside
        self._vocabulary = vocabulary
        self._mode = mode
        self._budget = budget
        self._consulted: set[_Engine] = set()

    def is_false(self, state: State) -> bool:
        prunes = self._mode is Srk.FULL
        return prunes and bool(self._call(_MODELS, "find_countermodel", state, _PRUNING_SECONDS))

    def is_vacuous(self, state: State) -> bool:
        """Whether Lean proves `False` from the hypotheses, when that is not what was asked."""
        if state.graph is None or state.graph.head(state.graph.target) == "False":
            return False
        if not self._call(_MODELS, "hypotheses_look_contradictory", state, _CONSISTENCY_SECONDS):
            return False
        closers = [
            name for name in ("omega", "grind", "nlinarith") if self._vocabulary.allows(act(name))
        ]
        tactic = f"exfalso; first | {' | '.join(closers)}"
        result = state.run(Attempt(tactic=tactic, millis=_VACUITY_MILLIS, certify=True))
        return isinstance(result, Progress) and not result.assumptions

    def refutations(self, root: State) -> list[Deferred[Action]]:
        """A glance right after the cheap closers, and a longer look in its turn."""
        glance = partial(self._refute, root, _QUICK_REFUTATION_SECONDS)
        look = partial(self._refute, root, _REFUTATION_SECONDS)
        both = [Deferred(glance, 0.001, 0.3, first=True), Deferred(look, 0.5, 1.0)]
        return [] if self._mode is Srk.OFF else list(both)

    def engines(self, state: State, goal: Goal, scale: float) -> list[Deferred[Action]]:
        return [
            Deferred(partial(self._consult, engine, state, scale), weight * scale, engine.cost)
            for engine in _ENGINES
            if self._mode is not Srk.OFF and (weight := engine.weight(goal))
        ]

    def _refute(self, root: State, limit: float, remaining: float) -> list[Proposal[Action]] | None:
        refutation = self._call(_MODELS, "refute", root, min(limit, remaining))
        if refutation is None:
            return []
        self.counterexample = refutation.counterexample
        return None

    def _consult(
        self, engine: _Engine, state: State, scale: float, remaining: float
    ) -> Sequence[Proposal[Action]]:
        limit = engine.limit
        if engine not in self._consulted:
            limit = max(limit, engine.first_share * self._budget)
        reading = self._call(engine.module, engine.function, state, min(limit, remaining))
        if reading is None:
            return []
        self._consulted.add(engine)
        return [self._proposal(witness, scale) for witness in reading.witnesses]

    def _proposal(self, witness: Witness, scale: float) -> Proposal[Action]:
        action = act("srk", Text("\n".join(witness.steps)))
        cost, limit = action.operator.seconds, self._budget / (2 if witness.closes else 4)
        if witness.closes:
            return Proposal(action, 4 * witness.weight, 0.3 * witness.weight, cost, limit)
        weight = 2 * witness.weight * scale
        return Proposal(action, weight, weight, cost + SECONDS_PER_GOAL, limit)

    def _call(self, module: str, function: str, state: State, seconds: float) -> Any:
        worker = state.worker
        if state.graph is None or self._mode is Srk.OFF:
            return None
        with worker.warming_up():
            engine = getattr(import_module(module), function)
        started = worker.clock() - worker.tactic_seconds
        try:
            return engine(Query(state, state.graph, self._vocabulary, time.monotonic() + seconds))
        except ClosedError:
            raise
        except (DeclinedError, MathesisError, RecursionError):
            return None
        except Exception as error:  # Engines only give hints, so a fault in one must not end a run.
            worker.notify(f"{module}.{function} failed and was passed over: {error!r}")
            return None
        finally:
            self.seconds += worker.clock() - worker.tactic_seconds - started

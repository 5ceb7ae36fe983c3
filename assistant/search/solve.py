"""The way into search: a goal and a budget in, and a tidy script or a counterexample out."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from assistant.actions.proof import Proof
from assistant.budget import Budget
from assistant.search.settings import Settings
from assistant.search.strategies import strategy_for
from assistant.sources.context import Context, Imports
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError, tidying_budget
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

_NEEDS_NATIVE = "`bv_decide` proves it, but that trusts Lean's compiler; `--native` allows it"


@dataclass(frozen=True)
class Proved:
    script: Script
    crossover: bool = False


@dataclass(frozen=True)
class Refuted:
    counterexample: str


@dataclass(frozen=True)
class Unknown:
    objection: str | None = None  # why a proof that was found could not be used


@dataclass
class Effort:
    """The fields of a row that say what search has cost."""

    steps: int = 0
    search_seconds: float = 0.0
    tactic_seconds: float = 0.0
    srk_seconds: float = 0.0
    proposer_seconds: float = 0.0


class Search:
    """Asked again about a goal, it finds another proof: earlier closing steps are banned."""

    def __init__(self, imports: Imports, settings: Settings, text_above: str = "") -> None:
        self.effort = Effort()
        self._imports, self._settings, self._text_above = imports, settings, text_above
        self._banned: dict[State, set[tuple[Hashable, str]]] = defaultdict(set)

    def solve(self, goal: State, budget: Budget) -> Proved | Refuted | Unknown:
        objection = None
        while budget.left() > 0:
            created: list[State] = []
            try:
                context = self._settings.context(goal, self._imports, budget)
                created, context.world.banned = context.world.created, self._banned[goal]
                context.text_above = self._text_above
                if (proof := self._find(goal, budget, context)) is None:
                    objection = _NEEDS_NATIVE if context.needs_native else objection
                    values = context.srk.counterexamples.get(goal)
                    return Unknown(objection) if values is None else Refuted(values)
                closing = (part for part in proof.parts() if not part.children)
                self._banned[goal] |= {(context.world.key(p.state), p.step.tactic) for p in closing}
                return Proved(Tidier(proof, tidying_budget(budget)).tidy(), proof.crossover)
            except UntidyError as error:
                objection = f"`{error}` could not be turned into `simp only`"
            except (RequestError, WorkerLostError) as error:
                return Unknown(str(error))
            finally:
                goal.free(created)
        return Unknown(objection)

    def _find(self, goal: State, budget: Budget, context: Context) -> Proof[State] | None:
        worker, effort = goal.worker, self.effort
        with worker.warming_up():
            strategy = strategy_for(self._settings)
        started, tactic_seconds, steps = worker.clock(), worker.tactic_seconds, budget.clock.steps
        with self._settings.cores.searching():
            proof = strategy(goal, budget, context, self._settings)
        effort.steps += budget.clock.steps - steps
        effort.search_seconds += worker.clock() - started
        effort.tactic_seconds += worker.tactic_seconds - tactic_seconds
        effort.srk_seconds += context.srk.seconds
        effort.proposer_seconds += context.proposer_seconds
        return proof

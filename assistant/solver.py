"""From one hole to a tidy script for it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.premises.retrieval import Library, Retriever
from assistant.search.guidance import Guidance, Srk
from assistant.search.lean_world import LeanWorld
from assistant.search.portfolio import prove_by_portfolio
from assistant.search.prior import RulePolicy, rule_value
from assistant.search.proof import Proof
from assistant.search.puct import Puct
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.document import Hole
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.state import State

_LEAST_TIDY_SECONDS = 5.0


class Search(StrEnum):
    PUCT = "puct"
    PORTFOLIO = "portfolio"


@dataclass(frozen=True)
class Settings:
    search: Search
    srk: Srk
    timeout: float


@dataclass
class Imports:
    """What is learnt of one import header and shared by all files that have it."""

    library: Library = field(default_factory=Library)
    operators: frozenset[str] | None = None


class Solver:
    """Each call of `next_scripts` searches anew, without the closing steps of earlier proofs."""

    def __init__(self, hole: Hole, imports: Imports, settings: Settings) -> None:
        self.search_seconds = 0.0
        self.tactic_seconds = 0.0
        self.srk_seconds = 0.0
        self.counterexample: str | None = None
        self.objection: str | None = None  # why the last proof that was found could not be used
        self._hole = hole
        self._imports = imports
        self._settings = settings
        self._remaining = dict.fromkeys(hole.states, settings.timeout)
        self._banned: dict[State, set[tuple[Hashable, str]]] = {s: set() for s in hole.states}

    def next_scripts(self) -> list[Script]:
        """Ways to write one more proof, or none if no more is found."""
        scripts = []
        for state in self._hole.states:
            if (script := self._solve(state)) is None:
                return []
            scripts.append(script)
        distinct = list(dict.fromkeys(scripts))
        if len(distinct) == 1:
            return distinct
        # Lean runs this hole on several goals. One script may do for all of them.
        alternatives = "".join(f" | ({script.one_line()})" for script in distinct)
        return [*distinct[::-1][:3], Script(f"solve{alternatives}")]

    def is_vacuous(self) -> bool:
        return self._adviser().is_vacuous(self._hole.states[0])

    def advice(self) -> str | None:
        """What may be wrong with a statement that was not proved."""
        try:
            condition = self._adviser().missing_condition(self._hole.states[0])
        except (RequestError, WorkerLostError):
            return None
        return condition and f"the figure may be degenerate; the statement follows if {condition}"

    def _adviser(self) -> Guidance:
        mode = self._settings.srk if self._settings.search is Search.PUCT else Srk.OFF
        return Guidance(self._vocabulary(self._hole.states[0]), mode, self._settings.timeout)

    def _vocabulary(self, root: State) -> Vocabulary:
        if self._imports.operators is None:
            self._imports.operators = available_operators(root)
        return Vocabulary(root, self._imports.operators)

    def _solve(self, root: State) -> Script | None:
        while self._remaining[root] > 0:
            world = None
            try:
                vocabulary = self._vocabulary(root)
                world = LeanWorld(root, vocabulary, frozenset(self._banned[root]))
                if (proof := self._find(root, world, vocabulary)) is None:
                    return None
                self._banned[root] |= {
                    (world.key(part.state), part.step.tactic)
                    for part in proof.parts()
                    if not part.children
                }
                return Tidier(proof, max(_LEAST_TIDY_SECONDS, self._settings.timeout / 3)).tidy()
            except UntidyError as error:
                self.objection = f"`{error}` could not be turned into `simp only`"
            except (RequestError, WorkerLostError) as error:
                self.objection = str(error)
                return None
            finally:
                if world is not None:
                    root.free(world.created)
        return None

    def _find(self, root: State, world: LeanWorld, vocabulary: Vocabulary) -> Proof[State] | None:
        worker, seconds = root.worker, self._remaining[root]
        started, tactic_seconds = worker.clock(), worker.tactic_seconds
        if self._settings.search is Search.PORTFOLIO:
            proof = prove_by_portfolio(world, root, seconds)
        else:
            guidance = Guidance(vocabulary, self._settings.srk, seconds)
            retriever = Retriever(self._imports.library)
            policy = RulePolicy(vocabulary, retriever, guidance, world.costs, seconds)
            proof = Puct(world, policy, rule_value, guidance.promise).prove(root, seconds)
            self.counterexample = guidance.counterexample
            self.srk_seconds += guidance.seconds
        spent = worker.clock() - started
        self._remaining[root] -= spent
        self.search_seconds += spent
        self.tactic_seconds += worker.tactic_seconds - tactic_seconds
        return proof

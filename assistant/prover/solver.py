"""From one hole to a tidy script for it."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, partial

from assistant.actions.action import Action
from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.brain.scene import Ranker
from assistant.premises.retrieval import Library, Retriever
from assistant.proposer.actions import Asker, with_hints
from assistant.proposer.model import Model
from assistant.proposer.settings import Mode
from assistant.search.counsel import Counsel
from assistant.search.derivations import with_derivations
from assistant.search.evolution.breeding import Tools
from assistant.search.evolution.search import Evolution
from assistant.search.guidance import Guidance, Srk
from assistant.search.lean_world import LeanWorld
from assistant.search.meter import Meter, StepMeter
from assistant.search.noise import with_noise
from assistant.search.portfolio import prove_by_portfolio
from assistant.search.prior import RulePolicy, rule_value
from assistant.search.proof import Proof
from assistant.search.proposal import Policy, Value
from assistant.search.puct import Puct
from assistant.search.scenes import Scenes
from assistant.search.schedule import Schedule
from assistant.search.whole_proofs import WholeProofs
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.document import Hole
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.protocol import Attempt
from lean_bridge.state import Progress, State

_TIDY_SECONDS = 5.0  # or a third of the timeout, if that is more
_LATE_TIDY_SECONDS = 0.5  # for a proof that comes as time runs out
_TIDY_STEPS = 200
_REUSE_SECONDS = 1.0

Tree = Puct[State, Action]


class Search(StrEnum):
    AUTO = "auto"
    PUCT = "puct"
    EVOLUTION = "evolution"
    PORTFOLIO = "portfolio"


@dataclass(frozen=True)
class Settings:
    search: Search
    srk: Srk
    timeout: float
    steps: int | None = None
    seed: int = 0
    model: Model | None = None  # a language model
    brain: Ranker | None = None
    observe: Callable[[Tree, Scenes], None] | None = None  # is shown each finished search
    helpers: bool = True  # whether the schedule may prove helper lemmas for an induction


@dataclass
class Imports:
    """What is learnt of one import header and shared by all files that have it."""

    library: Library = field(default_factory=Library)
    operators: frozenset[str] | None = None

    def vocabulary(self, root: State) -> Vocabulary:
        if self.operators is None:
            self.operators = available_operators(root)
        return Vocabulary(root, self.operators)


@dataclass(frozen=True)
class _Mind:
    """What guides a search of either kind."""

    policy: Policy[State, Action]
    value: Value[State]
    guide: Guidance
    foresee: Callable[[Sequence[State]], None]

    def tree(self, world: LeanWorld, policy: Policy[State, Action], seed: int) -> Tree:
        noisy = with_noise(policy, seed)
        return Puct(world, noisy, self.value, self.guide.promise, world.meter, self.foresee)

    def evolution(self, world: LeanWorld, vocabulary: Vocabulary, seed: int) -> Evolution:
        def value(state: State) -> float:
            self.foresee([state])
            return self.value(state)

        energy, rng = self.guide.least_energy, random.Random(seed)
        return Evolution(Tools(world, vocabulary, self.policy, value, energy, rng))


def _why_not_refuted(hole: Hole) -> str:
    """For a goal that looks false as a proof sees it."""
    if hole.is_tentative or not hole.left_out:
        return "this goal looks false, but Lean only tries it, and has another way if it fails"
    needed = " or ".join(f"`{variable.type}`" for variable in hole.left_out)
    return f"a proof needs {needed}, which would change the type of `{hole.declaration}`"


class Solver:
    """Each call of `next_scripts` searches anew, without the closing steps of earlier proofs."""

    def __init__(self, hole: Hole, text: str, imports: Imports, settings: Settings) -> None:
        self.steps = 0
        self.proposer_seconds = 0.0
        self.search_seconds = 0.0
        self.tactic_seconds = 0.0
        self.srk_seconds = 0.0
        self.crossover = False  # whether the last proof needed one
        self.counterexample: str | None = None
        self.objection: str | None = None  # why the last proof that was found could not be used
        self._hole = hole
        self._text = text
        self._imports = imports
        self._settings = settings
        self._banned: dict[State, set[tuple[Hashable, str]]] = defaultdict(set)
        self._remaining = settings.timeout * len(hole.states)
        self._proofs = self._for_guesses() if hole.guesses else self._for_goals(hole.states)

    def next_scripts(self) -> list[Script]:
        """Ways to write one more proof, or none if no more is found."""
        self.crossover = False
        return next(self._proofs, [])

    def _for_guesses(self) -> Iterator[list[Script]]:
        """Lean takes the first measure for which the script works, so any guess will do."""
        is_false = self._adviser().is_false
        hopeful = [goals for goals in self._hole.guesses if not any(map(is_false, goals))]
        for done, goals in enumerate(hopeful):
            kept = self._remaining * (1 - 1 / (len(hopeful) - done))
            self._remaining -= kept
            yield from self._for_goals(goals)
            self._remaining += kept
            self.counterexample = None

    def _for_goals(self, goals: Sequence[State]) -> Iterator[list[Script]]:
        """Lean may run a hole on several goals, and one text must do for all of them."""
        while True:
            scripts: list[Script] = []
            for goal in goals:
                if not any(self._closes(goal, script) for script in scripts):
                    if (script := self._solve(goal)) is None:
                        return
                    scripts.append(script)
            *others, last = dict.fromkeys(scripts)
            alternatives = "".join(f" | ({script.one_line()})" for script in (*others, last))
            yield [last, Script(f"solve{alternatives}")] if others else [last]

    def _closes(self, goal: State, script: Script) -> bool:
        meter = self._meter(goal)
        started = meter.now()
        millis, heartbeats = meter.tactic_limits(min(_REUSE_SECONDS, max(0.0, self._remaining)))
        result = goal.run(Attempt(tactic=script.text(), millis=millis, heartbeats=heartbeats))
        self._remaining -= meter.now() - started
        if not isinstance(result, Progress):
            return False
        goal.free(result.states)
        return not result.states and not result.assumptions

    def is_vacuous(self) -> bool:
        return self._adviser().is_vacuous(self._hole.states[0])

    def advice(self) -> str | None:
        """What may be wrong with a statement that was not proved."""
        hole, adviser = self._hole, self._adviser()
        if hole.guesses:
            return "no measure that Lean guesses was shown to decrease; add a `termination_by`"
        is_excused = (hole.left_out or hole.is_tentative) and self.counterexample is None
        try:
            if is_excused and any(map(adviser.is_false, hole.states)):
                return _why_not_refuted(hole)
            condition = adviser.missing_condition(hole.states[0])
        except (RequestError, WorkerLostError):
            return None
        return condition and f"the figure may be degenerate; the statement follows if {condition}"

    def _adviser(self) -> Guidance:
        mode = Srk.OFF if self._settings.search is Search.PORTFOLIO else self._settings.srk
        return Guidance(
            self._imports.vocabulary(self._hole.states[0]), mode, self._settings.timeout
        )

    def _solve(self, root: State) -> Script | None:
        while self._remaining > 0:
            world = None
            try:
                vocabulary = self._imports.vocabulary(root)
                world = LeanWorld(self._meter(root), vocabulary, frozenset(self._banned[root]))
                if (proof := self._find(root, world, vocabulary)) is None:
                    return None
                self._banned[root] |= {
                    (world.key(part.state), part.step.tactic)
                    for part in proof.parts()
                    if not part.children
                }
                return self._tidied(root, proof)
            except UntidyError as error:
                self.objection = f"`{error}` could not be turned into `simp only`"
            except (RequestError, WorkerLostError) as error:
                self.objection = str(error)
                return None
            finally:
                if world is not None:
                    root.free(world.created)
        return None

    def _tidied(self, root: State, proof: Proof[State]) -> Script:
        """Tidying has what search has left of the timeout, or a count of its own."""
        seconds = max(_TIDY_SECONDS, self._settings.timeout / 3)
        if self._settings.steps:
            return Tidier(proof, seconds, StepMeter(seconds, _TIDY_STEPS)).tidy()
        started = root.worker.clock()
        try:
            return Tidier(proof, min(seconds, max(self._remaining, _LATE_TIDY_SECONDS))).tidy()
        finally:
            self._remaining -= root.worker.clock() - started

    def _meter(self, root: State) -> Meter:
        steps = self._settings.steps
        return StepMeter(self._settings.timeout, steps) if steps else Meter(root.worker.clock)

    def _find(self, root: State, world: LeanWorld, vocabulary: Vocabulary) -> Proof[State] | None:
        worker, seconds = root.worker, min(self._remaining, self._settings.timeout)
        started, metered, tactic_seconds = worker.clock(), world.clock(), worker.tactic_seconds
        if self._settings.search is Search.PORTFOLIO:
            proof = prove_by_portfolio(world, root, seconds)
        else:
            proof = self._search(root, world, vocabulary, seconds)
        self._remaining -= world.clock() - metered
        self.steps += world.meter.steps
        self.search_seconds += worker.clock() - started
        self.tactic_seconds += worker.tactic_seconds - tactic_seconds
        return proof

    def _search(
        self, root: State, world: LeanWorld, vocabulary: Vocabulary, seconds: float
    ) -> Proof[State] | None:
        settings, retriever = self._settings, cache(Retriever(self._imports.library))
        brain = settings.brain
        # A goal within a proposed proof may be false, yet not the root.
        guides: list[Guidance] = []

        def new_mind() -> _Mind:
            guides.append(guide := Guidance(vocabulary, settings.srk, seconds, world.meter))
            counsel = Counsel(brain, vocabulary, retriever, guide) if brain else None
            policy = RulePolicy(vocabulary, retriever, guide, world.costs, seconds, counsel)
            if brain is None or counsel is None:
                return _Mind(policy, rule_value, guide, lambda _: None)
            value = partial(counsel.value, otherwise=rule_value)
            if settings.srk is Srk.OFF:
                return _Mind(policy, value, guide, counsel.foresee)
            deriving = with_derivations(policy, brain, vocabulary, world)
            return _Mind(deriving, value, guide, counsel.foresee)

        def new_search(extend: Callable[[Policy[State, Action]], Policy[State, Action]]) -> Tree:
            mind = new_mind()
            return mind.tree(world, extend(mind.policy), settings.seed)

        if settings.model is None:
            mind = new_mind()
            tree = mind.tree(world, mind.policy, settings.seed)
            if settings.search is Search.EVOLUTION:
                evolution = mind.evolution(world, vocabulary, settings.seed)
                proof = evolution.prove(root, seconds)
                self.crossover |= evolution.crossed
            elif settings.search is Search.AUTO:
                schedule = Schedule(tree, mind.guide, world, vocabulary, settings.helpers)
                proof = schedule.prove(root, seconds)
            else:
                proof = tree.prove(root, seconds)
            if settings.observe:
                settings.observe(tree, Scenes(vocabulary, retriever, mind.guide))
        else:
            asker = Asker(settings.model, self._text[: self._hole.start], settings.seed, seconds)
            if settings.model.mode is Mode.STEPS:
                proof = new_search(asker.at_each_goal).prove(root, seconds)
            else:
                proofs = WholeProofs(
                    world, asker, lambda h: new_search(partial(with_hints, hints=h))
                )
                proof = proofs.prove(root, new_search(lambda policy: policy), seconds)
            self.proposer_seconds += asker.seconds
        self.counterexample = guides[0].counterexample
        self.srk_seconds += sum(guide.seconds for guide in guides)
        return proof

"""What the sources of actions share while one goal is being searched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from assistant.actions.action import Action
from assistant.actions.costs import typical_seconds
from assistant.actions.goal import Goal
from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.actions.world import LeanWorld
from assistant.brain.ranker import (
    BrainInput,
    PremiseMatch,
    Ranker,
    constants_in,
    definition_matches,
)
from assistant.precedents.memory import Memory
from assistant.premises.hit import Hit
from assistant.premises.origin import is_logic
from assistant.premises.retrieval import Library, Retriever
from assistant.proposer.model import LanguageModel
from assistant.sources.candidate import Candidate
from assistant.sources.proposal import SECONDS_PER_GOAL, Proposal
from assistant.srk.kernel import Kernel
from lean_bridge.protocol import Signature
from lean_bridge.workers.state import State

if TYPE_CHECKING:  # It brings in numpy, which easy goals do not wait for.
    from assistant.sources.outcomes import Outcomes

_LIMIT_PER_COST, _SHORTEST_LIMIT = 8.0, 0.2
_HAMMER_LIMIT_PER_COST = 2.2  # A hammer that works nearly always does so at once.
_LIKELY = 0.05  # Such a lemma may be about the type that one of ours is made from.


@dataclass
class Imports:
    """What is learnt of one import header and shared by all files that have it."""

    library: Library = field(default_factory=Library)
    operators: frozenset[str] | None = None

    def vocabulary(self, root: State) -> Vocabulary:
        if self.operators is None:
            self.operators = available_operators(root)
        return Vocabulary(root, self.operators)


@dataclass
class Context:
    """`Settings.context` makes one."""

    world: LeanWorld
    library: Library
    srk: Kernel
    seconds: float  # the goal's whole budget
    brain: Ranker | None
    language_model: LanguageModel | None
    seed: int
    text_above: str = ""  # the file up to the hole, for a language model
    proposer_seconds: float = 0.0
    uses_brain: bool = False  # Search does without it until lemmas are first wanted.
    favoured_goals: int = 0  # how many more goals weigh the engines higher
    allows_native: bool = False
    needs_native: bool = False  # `bv_decide` is not allowed, and has proved the goal.
    outcomes: "Outcomes | None" = None  # once the Brain has judged an action

    def __post_init__(self) -> None:
        self.vocabulary = self.world.vocabulary
        self.retriever = Retriever(self.library, self.vocabulary.root)
        self.retrieve = cache(self.retriever)
        self.memory = Memory(self.vocabulary.root)
        self._signatures: dict[str, Signature] = {}

    def proposals(self, candidates: Iterable[Candidate], discount: float) -> list[Proposal[Action]]:
        """Those that the imports can parse, each once, with its cost and its time limit."""
        found: dict[Action, Proposal[Action]] = {}
        for candidate in sorted(candidates, key=lambda candidate: -candidate.weight):
            action = candidate.action
            if action not in found and self.vocabulary.allows(action):
                factor = 1.0 if candidate.safe else discount
                patience = _HAMMER_LIMIT_PER_COST if action.is_hammer else _LIMIT_PER_COST
                limit = min(patience * typical_seconds(action), self.seconds / 10)
                found[action] = Proposal(
                    action,
                    candidate.weight * factor,
                    candidate.follow * factor,
                    self.world.costs.expected(action)
                    + SECONDS_PER_GOAL * (not candidate.may_close),
                    max(_SHORTEST_LIMIT, limit),
                    safe=candidate.safe,
                )
        return list(found.values())

    def hits(self, state: State) -> tuple[Hit, ...]:
        return self.retrieve(state).hits

    def signatures(self, names: Sequence[str]) -> list[Signature]:
        known = self._signatures
        if unknown := list(dict.fromkeys(name for name in names if name not in known)):
            found = {each.name: each for each in self.vocabulary.root.signatures(unknown)}
            known |= {name: Signature(name) for name in unknown} | found
        return [known[name] for name in names]

    def relevant(self, state: State, goal: Goal, names: Sequence[str]) -> list[Signature]:
        """Without the laws of logic, which closers know, and unlikely lemmas on absent types."""
        self.vocabulary.look_up(names)
        present = goal.types | goal.unfolded_heads | set(self.retrieve(state).goal.constants)
        likely = {hit.name for hit in self.hits(state) if hit.chance > _LIKELY}

        def is_relevant(lemma: Signature) -> bool:
            constant = self.vocabulary.constant(lemma.name)
            owners = set(accumulate(lemma.name.split(".")[:-1], "{}.{}".format)) - present
            is_foreign = any(not owners.isdisjoint(part) for part in lemma.regions[4:])
            is_apt = lemma.name in likely or not is_foreign
            return bool(constant and is_apt and not is_logic(constant.origin))

        return list(filter(is_relevant, self.signatures(names)))

    def brain_input(self, state: State) -> BrainInput:
        """All that the Brain is shown of a goal."""
        graph, hits, known = state.graphs[0], self.hits(state), self._signatures
        self.signatures([*(hit.name for hit in hits), *constants_in(graph)])
        matches = [PremiseMatch(known[h.name], h.use.name.lower(), h.place, h.score) for h in hits]
        matches += definition_matches(graph, known)
        witnesses, energies = tuple(self.srk.witnesses[state]), dict(self.srk.energies[state])
        return BrainInput(graph, tuple(matches), witnesses, energies, self.vocabulary.operators)

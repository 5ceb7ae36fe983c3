"""Helper lemmas inside search: a goal's proof by induction, with them above it as `have`s."""

from collections.abc import Iterator

from assistant.actions.goal import Goal
from assistant.actions.proof import Proof
from assistant.algebra.printing import indented
from assistant.budget import Budget
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.discovery.exploration import large_laws, small_laws
from assistant.laws.discovery.ranking import ranked
from assistant.laws.environment import Environment
from assistant.laws.logic.terms import Law, use_of
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import Claim, claimed
from assistant.search.helpers.induction import Known
from assistant.search.helpers.lemma_prover import LemmaProver, Tier
from assistant.search.helpers.stuck import goal_law
from assistant.search.settings import Tree
from assistant.writing.tidy import Tidier, UntidyError, closes, tidying_budget
from lean_bridge.errors import MathesisError, RequestError, WorkerLostError
from lean_bridge.workers.state import State

_MAX_DEFINITIONS = 8
_LARGE_CAP = 8000


def prove_with_helpers(root: State, goal: Goal, budget: Budget, whole: Budget) -> str | None:
    """A tactic block that closes the goal. Tidying it may use the rest of the `whole` budget."""
    prover = _HaveProver(Theory(Environment(root, goal.vocabulary, budget)), goal)
    try:
        found = prover.search(lambda: prover.state, (), [])
        return prover.block(found[0], tidying_budget(whole)) if found else None
    except (OutOfTimeError, DeclinedError, UntidyError, RequestError, WorkerLostError):
        return None
    except MathesisError:
        raise
    except Exception as error:  # Search can go on without helpers, as it can without an engine.
        root.worker.notify(f"helper lemmas failed and were passed over: {error!r}")
        return None
    finally:
        prover.induction.free_states()


class _HaveProver(LemmaProver):
    """Its lemmas become hypotheses of the goal."""

    def __init__(self, theory: Theory, goal: Goal) -> None:
        super().__init__(theory)
        self.state, self._goal = theory.environment.state, goal
        self._claims: dict[Law, Claim] = {}
        self._haves: list[tuple[list[str], Proof[State]]] = []
        self._ranked: list[list[Law]] = []

    def tiers(self) -> Iterator[Tier]:
        """The laws of the goal's definitions. Each size is sought when it is first needed."""
        theory, found = self.theory, self._ranked
        names = theory.reach(lemma.name for lemma in self._goal.own_definitions)[:_MAX_DEFINITIONS]
        terms = goal_law(theory, self._goal.graph).subterms()
        more = [use_of(term) for term in terms if not term.is_variable]
        if not found:
            found.append(ranked(theory, small_laws(theory, names, more)[0]))
        yield Tier(found[0], generalises=True)
        if len(found) == 1:
            found.append(ranked(theory, large_laws(theory, names, set(), _LARGE_CAP, more)))
        yield Tier(found[1])

    def goal(self, law: Law) -> State | None:
        if claim := claimed(self.induction.world, self.state, self.theory, law):
            self._claims[law] = claim
        return claim and claim.goal

    def keep(self, law: Law, proof: Proof[State], tree: Tree) -> None:
        _, self.state, heading = self._claims[law]
        self._haves.append((heading, proof))
        self.known.append(Known(law, None))

    def block(self, proof: Proof[State], budget: Budget) -> str:
        """Helpers that turn out not to be needed are left out."""
        blocks = [
            "\n".join([*heading, *indented(Tidier(part, budget).body().lines())])
            for heading, part in self._haves
        ]
        blocks.append(Tidier(proof, budget).body().text())
        for idle in blocks[-2::-1] if len(blocks) > 2 else ():
            fewer = [block for block in blocks if block is not idle]
            if closes(self.theory.environment.state, "\n".join(fewer), budget):
                blocks = fewer
        return "\n".join(blocks)

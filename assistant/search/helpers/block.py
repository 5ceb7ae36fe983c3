"""Lemmas inside search: a goal's proof by induction, with its helpers above it as `have`s."""

from collections.abc import Iterator
from typing import NamedTuple

from assistant.actions.goal import Goal, Namer
from assistant.actions.proof import Proof
from assistant.budget import Budget
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.discovery.exploration import large_laws, small_laws
from assistant.laws.discovery.ranking import ranked
from assistant.laws.environment import Environment
from assistant.laws.logic.terms import Law, use_of
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed, heading
from assistant.search.helpers.induction import Inducer, Known
from assistant.search.helpers.lemma_prover import LemmaProver, Stage
from assistant.search.helpers.stuck import goal_law
from assistant.writing.script import indented
from assistant.writing.tidy import Tidier, UntidyError, closes, tidying_budget
from lean_bridge.errors import MathesisError, RequestError, WorkerLostError
from lean_bridge.workers.state import State

_MAX_DEFINITIONS = 8
_LARGE_CAP = 8000


def prove_with_helpers(root: State, goal: Goal, budget: Budget, whole: Budget) -> str | None:
    """A tactic block that closes the goal. Tidying it may use the rest of the `whole` budget."""

    def poll() -> None:
        root.worker.check_cancelled()
        budget.check()  # Where steps are counted, the caps bound all other work.

    theory = Theory(Environment(root, goal.vocabulary, poll))
    haves = _Haves(theory, root)
    prover = LemmaProver(theory, budget.clock, haves, _Exploration(theory, goal))
    try:
        proof = prover.search(lambda: haves.state, (), [])
        return haves.block(proof, tidying_budget(whole)) if proof else None
    except (OutOfTimeError, DeclinedError, UntidyError, RequestError, WorkerLostError):
        return None
    except MathesisError:
        raise
    except Exception as error:  # Search can go on without helpers, as it can without an engine.
        root.worker.notify(f"helper lemmas failed and were passed over: {error!r}")
        return None
    finally:
        prover.inducer.forget_states()


class _Exploration:
    """The laws of the goal's definitions. Larger ones are sought only when they are asked for."""

    def __init__(self, theory: Theory, goal: Goal) -> None:
        self._theory, self._goal = theory, goal
        self._stages: list[list[Law]] = []

    def __call__(self) -> Iterator[Stage]:
        theory = self._theory
        names = theory.reach(lemma.name for lemma in self._goal.own_definitions)[:_MAX_DEFINITIONS]
        terms = goal_law(theory, self._goal.graph).subterms()
        more = [use_of(term) for term in terms if not term.is_variable]
        if not self._stages:
            self._stages.append(ranked(theory, small_laws(theory, names, more)[0]))
        yield Stage(self._stages[0], generalises=True)
        if len(self._stages) == 1:
            self._stages.append(ranked(theory, large_laws(theory, names, set(), _LARGE_CAP, more)))
        yield Stage(self._stages[1])


class _Have(NamedTuple):
    heading: list[str]
    proof: Proof[State]


class _Haves:
    """A store whose lemmas are hypotheses of the goal."""

    def __init__(self, theory: Theory, root: State) -> None:
        self.known: list[Known] = []
        self.state = self._root = root
        self._theory = theory
        self._taken = {entity.label for entity in root.graphs[0].entities}
        self._haves: list[_Have] = []
        self._open: dict[Law, tuple[list[str], State]] = {}

    def goal(self, law: Law, inducer: Inducer) -> State | None:
        name = Namer(set(self._taken))(short_name(law))
        printer = Printer(self._theory.environment, law, self._taken)
        if (claim := claimed(inducer.world, self.state, printer, name)) is None:
            return None
        self._open[law] = heading(f"have {name}", printer), claim.rest
        return claim.goal

    def keep(self, law: Law, proof: Proof[State], inducer: Inducer) -> bool:
        lines, self.state = self._open[law]
        self._taken.add(lines[0].split()[1])
        self._haves.append(_Have(lines, proof))
        self.known.append(Known(law, None))
        return True

    def block(self, proof: Proof[State], budget: Budget) -> str:
        """Helpers that turn out not to be needed are left out."""

        def tidied(part: Proof[State]) -> list[str]:
            return Tidier(part, budget).body().lines()

        blocks = [[*have.heading, *indented(tidied(have.proof))] for have in self._haves]
        blocks.append(tidied(proof))
        for idle in blocks[-2::-1] if len(blocks) > 2 else ():
            if closes(
                self._root,
                _joined(fewer := [block for block in blocks if block is not idle]),
                budget,
            ):
                blocks = fewer
        return _joined(blocks)


def _joined(blocks: list[list[str]]) -> str:
    return "\n".join(line for block in blocks for line in block)

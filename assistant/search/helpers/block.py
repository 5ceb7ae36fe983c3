"""Lemmas inside search: a goal's proof by induction, with its helpers above it as `have`s."""

from collections.abc import Iterator
from typing import NamedTuple

from assistant.actions.goal import Goal, Namer
from assistant.laws.discovery.exploration import large_laws, small_laws
from assistant.laws.discovery.ranking import ranked
from assistant.laws.environment import Environment, OutOfTimeError
from assistant.laws.logic.terms import Law
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.testing.points import use_of
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed, heading
from assistant.search.helpers.induction import Inducer, Known
from assistant.search.helpers.lemma_prover import LemmaProver, Stage
from assistant.search.helpers.stuck import goal_law
from assistant.search.meter import Meter, StepMeter
from assistant.search.proof import Proof
from assistant.srk.engine import DeclinedError
from assistant.writing.script import indented
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.errors import MathesisError, RequestError, WorkerLostError
from lean_bridge.protocol import Attempt
from lean_bridge.state import Progress, State

_MAX_DEFINITIONS = 8
_LARGE_CAP = 8000
_TIDY_SECONDS, _TIDY_STEPS = 5.0, 200


def prove_with_helpers(
    root: State, goal: Goal, meter: Meter, seconds: float, tidy_by: float
) -> str | None:
    """A tactic block that closes the goal. Tidying it may go on until the meter reads `tidy_by`."""
    deadline = meter.now() + seconds  # Where steps are counted, the caps bound all other work.

    def poll() -> None:
        root.worker.check_cancelled()
        if meter.now() > deadline:
            raise OutOfTimeError

    theory = Theory(Environment(root, goal.vocabulary, poll))
    haves = _Haves(theory, root)
    prover = LemmaProver(theory, meter, haves, _Exploration(theory, goal))
    try:
        proof = prover.search(lambda: haves.state, (), [])
        if proof is None:
            return None
        if meter.is_repeatable:  # Tidying has a count of its own, as after any other search.
            return haves.block(proof, StepMeter(_TIDY_SECONDS, _TIDY_STEPS), _TIDY_SECONDS)
        return haves.block(proof, Meter(meter.now), min(tidy_by, meter.now() + _TIDY_SECONDS))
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

    def block(self, proof: Proof[State], meter: Meter, deadline: float) -> str:
        """Helpers that turn out not to be needed are left out."""

        def tidied(part: Proof[State]) -> list[str]:
            return Tidier(part, max(0.0, deadline - meter.now()), meter).body().lines()

        def closes(blocks: list[list[str]]) -> bool:
            if (left := deadline - meter.now()) <= 0:
                return False
            millis, heartbeats = meter.tactic_limits(left)
            attempt = Attempt(tactic=_joined(blocks), millis=millis, heartbeats=heartbeats)
            return isinstance(result := self._root.run(attempt), Progress) and not result.states

        blocks = [[*have.heading, *indented(tidied(have.proof))] for have in self._haves]
        blocks.append(tidied(proof))
        for idle in blocks[-2::-1] if len(blocks) > 2 else ():
            if closes(fewer := [block for block in blocks if block is not idle]):
                blocks = fewer
        return _joined(blocks)


def _joined(blocks: list[list[str]]) -> str:
    return "\n".join(line for block in blocks for line in block)

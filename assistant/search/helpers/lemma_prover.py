"""Proves a law by induction. Where that is stuck, it proves a helper first and tries again."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol

from assistant.actions.proof import Proof
from assistant.budget import Clock
from assistant.errors import DeclinedError
from assistant.laws.discovery.exploration import is_library_fact
from assistant.laws.discovery.ranking import cost, is_permutation
from assistant.laws.logic.matching import covers
from assistant.laws.logic.rewriting import Rewriter
from assistant.laws.logic.terms import Law
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.induction import Inducer, Known
from assistant.search.helpers.stuck import applicable, forms, generalisations, goal_law
from lean_bridge.workers.state import State

MAX_DEPTH = 3  # helpers of helpers
_MAX_ROUNDS = 5  # helpers for one law
_MAX_TRIALS = 5  # of the laws from one source
_MAX_APPLICABLE = 40
_MAX_SIZE = 40
_LARGE_COST = 6.0


class Stage(NamedTuple):
    """Ranked laws to choose a helper from. A later stage is reached only if none of them helps."""

    laws: list[Law]
    generalises: bool = False  # whether generalisations of the stuck goal are weighed with them


Explorer = Callable[[], Iterable[Stage]]


class Store(Protocol):
    """Where proved laws go. Keeping one may end the life of every state."""

    known: list[Known]

    def goal(self, law: Law, inducer: Inducer) -> State | None: ...

    def keep(self, law: Law, proof: Proof[State], inducer: Inducer) -> bool: ...


class LemmaProver:
    def __init__(self, theory: Theory, clock: Clock, store: Store, explore: Explorer) -> None:
        self.inducer = Inducer(theory, clock, store.known)
        self._theory, self._store, self._explore = theory, store, explore

    def prove(self, law: Law, above: tuple[Law, ...] = (), tried: list[Law] | None = None) -> bool:
        """`above` has the laws that wait for this one, and `tried` the helpers that were chosen."""
        tried = [] if tried is None else tried
        proof = self.search(lambda: self._store.goal(law, self.inducer), above, tried)
        return proof is not None and self._store.keep(law, proof, self.inducer)

    def search(
        self, goal: Callable[[], State | None], above: tuple[Law, ...], tried: list[Law]
    ) -> Proof[State] | None:
        """`goal` is asked again after each helper."""
        for _ in range(_MAX_ROUNDS):
            stuck: list[State] = []
            if (state := goal()) is None:
                return None
            if (proof := self.inducer.attempt(state, stuck)) or len(above) >= MAX_DEPTH:
                return proof
            try:
                waiting = (*above, goal_law(self._theory, state.graphs[0])._replace(premises=()))
                helper = next(self._helpers(state, stuck[:2], waiting, tried), None)
            except DeclinedError:
                return None
            if helper is None:
                return None
            tried.append(helper)
            self.prove(helper, waiting, tried)
        return None

    def _helpers(
        self, state: State, stuck: list[State], waiting: tuple[Law, ...], tried: list[Law]
    ) -> Iterator[Law]:
        """Those that let a stuck case close come first, and then one that might help.

        A large generalisation waits, since its own induction often just leaves a larger one.
        """
        theory, large, guesses = self._theory, list[Law](), list[Law]()
        views = {case: self._views(case) for case in stuck}
        whole = goal_law(theory, state.graphs[0])
        for laws, generalises in self._explore():
            usable = [law for law in laws if law.sides or law.premises or not whole.sides]
            for case, goals in views.items():
                general = generalisations(theory, [whole, *goals] if generalises else [])
                sure = list(self._sound(general, waiting, tried))
                large += [law for law in sure if cost(theory, law) > _LARGE_COST]
                near = islice(applicable(theory, usable, [*goals, whole]), _MAX_APPLICABLE)
                fitting = self._sound(sorted(near, key=self._cost), waiting, tried)
                options = [*islice(fitting, _MAX_TRIALS), *(s for s in sure if s not in large)]
                for law in sorted(options, key=self._cost):
                    if law in sure or self._frees(case, law):
                        yield law
                    guesses.append(law)
        yield from sorted(large, key=self._cost) or guesses

    def _cost(self, law: Law) -> float:
        """A law such as commutativity frees many goals, but mostly needs helpers itself."""
        return cost(self._theory, law) + 2.0 * is_permutation(law)

    def _views(self, case: State) -> list[Law]:
        for state in (*self.inducer.unfolded(case), case):
            with contextlib.suppress(DeclinedError):
                return forms(self._theory, state.graphs[0])
        return []

    def _sound(
        self, laws: Iterable[Law], waiting: tuple[Law, ...], tried: list[Law]
    ) -> Iterator[Law]:
        """Those that seem true and new, and would not make the proof go round in a circle."""
        theory = self._theory
        names = theory.reach(head for law in waiting for head in sorted(law.heads()))
        rules = [rule for name in names for rule in theory.rules(name)]
        old = Rewriter([*rules, *(known.law for known in self._store.known)])
        for law in laws:
            is_circular = any(covers(other, law) for other in (*waiting, *tried))
            if is_circular or len(law.subterms()) > _MAX_SIZE or old.implies(law):
                continue
            if theory.energy(law) == 0 and not is_library_fact(theory, law):
                old.add(law)
                yield law

    def _frees(self, case: State, law: Law) -> bool:
        taken = {entity.label for entity in case.graphs[0].entities}
        printer = Printer(self._theory.environment, law, taken)
        claim = claimed(self.inducer.world, case, printer, "assumed")
        return claim is not None and self.inducer.close(claim.rest) is not None

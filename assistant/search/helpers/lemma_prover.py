"""Proves a law by induction. Where that is stuck, it proves a helper first and tries again.

A helper is a generalisation of the stuck case, or an enumerated law that would let it close.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from assistant.actions.proof import Proof
from assistant.errors import DeclinedError
from assistant.laws.discovery.exploration import is_library_fact
from assistant.laws.discovery.generalising import generalised
from assistant.laws.discovery.ranking import cost, is_permutation
from assistant.laws.logic.matching import covers
from assistant.laws.logic.rewriting import Rewriter, oriented
from assistant.laws.logic.terms import Law
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.induction import InductionSearch, Known, stuck_cases
from assistant.search.helpers.stuck import applicable, goal_law
from assistant.search.settings import Tree
from lean_bridge.workers.state import State

_MAX_DEPTH = 3  # helpers of helpers
_MAX_ROUNDS = 5  # helpers for one law
_MAX_STUCK_CASES = 2
_MAX_TRIALS = 5  # of the laws in one tier
_MAX_APPLICABLE = 40
_MAX_SIZE = 40
_LARGE_COST = 6.0


class Tier(NamedTuple):
    """Ranked laws to choose a helper from. A later tier is reached only if none of them helps."""

    laws: list[Law]
    generalises: bool = False  # whether generalisations of the stuck goal are weighed with them


class LemmaProver(ABC):
    """A subclass says where lemmas are stated and kept: inside a proof, or in a file."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.known: list[Known] = []
        self.induction = InductionSearch(theory, self.known)

    @abstractmethod
    def tiers(self) -> Iterable[Tier]: ...

    @abstractmethod
    def goal(self, law: Law) -> State | None:
        """The law as a goal, if Lean accepts it, with all that is known in scope."""

    @abstractmethod
    def keep(self, law: Law, proof: Proof[State], tree: Tree) -> None:
        """Adds the law to `known`, if it can. That may end the life of every state."""

    def prove(self, law: Law, above: tuple[Law, ...], tried: list[Law]) -> None:
        """`above` has the laws that wait for this one, and `tried` the helpers that were chosen."""
        if found := self.search(lambda: self.goal(law), above, tried):
            self.keep(law, *found)

    def search(
        self, goal: Callable[[], State | None], above: tuple[Law, ...], tried: list[Law]
    ) -> tuple[Proof[State], Tree] | None:
        """`goal` is asked again after each helper."""
        for _ in range(_MAX_ROUNDS):
            if (state := goal()) is None:
                break
            proof, tree = self.induction.prove(state)
            if proof or len(above) >= _MAX_DEPTH:
                return (proof, tree) if proof else None
            try:
                whole = goal_law(self.theory, state.graphs[0])
                waiting = (*above, whole._replace(premises=()))
                helper = next(self._helpers(whole, stuck_cases(tree), waiting, tried))
            except (DeclinedError, StopIteration):
                break
            tried.append(helper)
            self.prove(helper, waiting, tried)
        return None

    def _helpers(
        self, whole: Law, stuck: list[State], waiting: tuple[Law, ...], tried: list[Law]
    ) -> Iterator[Law]:
        """Those that let a stuck case close come first, and then one that might help.

        A large generalisation waits, since its own induction often just leaves a larger one.
        """
        theory, large, guesses = self.theory, list[Law](), list[Law]()
        views = {case: self.induction.views(case) for case in stuck[:_MAX_STUCK_CASES]}
        for laws, generalises in self.tiers():
            usable = [law for law in laws if law.sides or law.premises or not whole.sides]
            for case, goals in views.items():
                true = (g for g in [whole, *goals] if generalises and theory.energy(g) == 0)
                general = (oriented(generalised(theory, goal), theory.precedence) for goal in true)
                sure = list(self._plausible(general, waiting, tried))
                large += [law for law in sure if cost(theory, law) > _LARGE_COST]
                near = islice(applicable(theory, usable, [*goals, whole]), _MAX_APPLICABLE)
                fitting = self._plausible(sorted(near, key=self._cost), waiting, tried)
                options = [*islice(fitting, _MAX_TRIALS), *(s for s in sure if s not in large)]
                for law in sorted(options, key=self._cost):
                    if law in sure or self._would_close(case, law):
                        yield law
                    guesses.append(law)
        yield from sorted(large, key=self._cost) or guesses

    def _cost(self, law: Law) -> float:
        """A law such as commutativity closes many goals, but mostly needs helpers itself."""
        return cost(self.theory, law) + 2.0 * is_permutation(law)

    def _plausible(
        self, laws: Iterable[Law], waiting: tuple[Law, ...], tried: list[Law]
    ) -> Iterator[Law]:
        """Those that seem true and new, and would not make the proof go round in a circle."""
        theory = self.theory
        names = theory.reach(head for law in waiting for head in sorted(law.heads()))
        rules = [rule for name in names for rule in theory.rules(name)]
        old = Rewriter([*rules, *(known.law for known in self.known)])
        for law in laws:
            is_circular = any(covers(other, law) for other in (*waiting, *tried))
            if is_circular or len(law.subterms()) > _MAX_SIZE or old.implies(law):
                continue
            if theory.energy(law) == 0 and not is_library_fact(theory, law):
                old.add(law)
                yield law

    def _would_close(self, case: State, law: Law) -> bool:
        claim = claimed(self.induction.world, case, self.theory, law)
        return claim is not None and self.induction.closes(claim.rest)

"""Where a run's conjectures come from: the file's theorems, enumeration and dreams."""

import contextlib
from collections.abc import Iterator
from itertools import islice

from assistant.brain.ranker import Ranker
from assistant.conjecture.budget import Budget
from assistant.conjecture.dreaming import dream
from assistant.conjecture.findings import Findings, Origin
from assistant.errors import DeclinedError
from assistant.laws.discovery import variants
from assistant.laws.discovery.exploration import Sieve, large_laws, small_laws
from assistant.laws.discovery.ranking import cost, ranked
from assistant.laws.discovery.signature import groups
from assistant.laws.logic.terms import Law
from assistant.search.helpers.induction import Known
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

_LARGE_CAP, _LEAST_LARGE_CAP = 20_000, 6_000  # terms: for all groups of definitions, and for one
_DEAREST_DREAM = 5.5
_DREAMS, _FACTS_PER_DREAM, _KEPT_PER_DREAM = 6, 2, 2


class Sources:
    """`limit` bounds the conjectures of each kind."""

    def __init__(self, findings: Findings, budget: Budget, limit: int) -> None:
        self.names: list[str] = []  # the file's definitions
        self.laws: list[Law] = []  # all that enumeration found, ranked and not yet sifted
        self._findings, self._theory = findings, findings.theory
        self._budget, self._limit = budget, limit

    def read_definitions(self) -> None:
        theory = self._theory
        with self._budget.share(1 / 2):
            for spellings in self._findings.notebook.declared(("def", "abbrev", "inductive")):
                self._budget.poll()
                self.names += [name for name in spellings if theory.is_function(name)][:1]
            neighbours = [name for name in theory.reach(self.names) if name not in self.names]
            theory.order(neighbours[::-1])
        theory.order(self.names)

    def vary_theorems(self) -> None:
        theory, theorems = self._theory, list[Law]()
        with self._budget.share(1 / 8):
            for theorem in self._theorems():
                theorems.append(theorem)
        with self._budget.share(1 / 8):
            general = (law for old in theorems for law in variants.generalisations(theory, old))
            for law in islice(general, self._limit):
                stated = theory.stated(law) if not law.classes else None
                self._findings.propose(stated or law, Origin.GENERALISATION)
            similar = (
                law for old in theorems for law in variants.analogies(theory, old, self.names)
            )
            for law in islice(self._sieve().sift(similar), self._limit):
                self._findings.propose(law, Origin.ANALOGY)

    def enumerate(self) -> None:
        theory, found, minor = self._theory, list[Law](), set[str]()
        related: list[list[str]] = []
        with self._budget.share(2 / 5):
            related = groups(theory, self.names)
            for group in related:
                laws, defined = small_laws(theory, group)
                found, minor = found + laws, minor | defined
        with self._budget.share(1 / 6):
            for group in related:
                cap = max(_LEAST_LARGE_CAP, _LARGE_CAP // len(related))
                found += large_laws(theory, group, minor, cap)
        with self._budget.share(1 / 4):
            self.laws = ranked(theory, found, minor)
        with self._budget.share(1 / 5):
            ours = (law for law in self._sieve().sift(self.laws) if law.heads() & {*self.names})
            for law in islice(ours, self._limit):
                self._findings.propose(law, Origin.ENUMERATION)

    def dream(self, brain: Ranker) -> None:
        sound = (k.law for k in self._findings.known if k.name and not k.law.premises)
        facts = [law for law in sound if not law.heads().isdisjoint(self.names)]
        sieve, imports = self._sieve(), self._findings.imports
        dreams = min(_DREAMS, max(1, self._limit // _KEPT_PER_DREAM))
        for at in range(0, len(facts), _FACTS_PER_DREAM)[:dreams]:
            dreamt = dream(self._theory, brain, imports, facts[at : at + _FACTS_PER_DREAM])
            small = (law for law in dreamt if cost(self._theory, law) <= _DEAREST_DREAM)
            general = filter(None, map(self._theory.stated, small))
            for law in islice(sieve.sift(ranked(self._theory, general)), _KEPT_PER_DREAM):
                self._findings.propose(law, Origin.DREAM)

    def _theorems(self) -> Iterator[Law]:
        """One that rests on a `sorry` is not conjectured again, but nor is it used."""
        environment = self._theory.environment
        for spellings in self._findings.notebook.declared(("theorem", "lemma")):
            self._budget.poll()
            for name in filter(environment.kind, spellings):
                with contextlib.suppress(DeclinedError):
                    if graph := environment.statement(name):
                        law = self._theory.reader(graph).theorem()
                        self._findings.known.append(
                            Known(law, name if self._is_sound(name) else None)
                        )
                        yield law

    def _is_sound(self, theorem: str) -> bool:
        environment = self._theory.environment
        result = environment.state.run(Attempt(tactic=f"have := @{environment.spelling(theorem)}"))
        return isinstance(result, Progress) and not result.assumptions

    def _sieve(self) -> Sieve:
        laws = [known.law for known in self._findings.known]
        return Sieve(self._theory, self.names, laws + [c.law for c in self._findings.open])

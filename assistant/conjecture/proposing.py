"""Where conjectures come from: the file's theorems, enumeration and dreams.

`limit` bounds the conjectures of each kind. Each phase may take a share of the time that is left.
"""

import contextlib
from collections.abc import Iterable
from itertools import islice

from assistant.conjecture.conjectures import Conjectures, Origin
from assistant.conjecture.dreaming import dream
from assistant.errors import DeclinedError
from assistant.laws.discovery.exploration import large_laws, pruned, small_laws
from assistant.laws.discovery.ranking import cost, ranked
from assistant.laws.discovery.signature import groups
from assistant.laws.discovery.variants import analogies, generalisations
from assistant.laws.logic.terms import Law
from assistant.search.helpers.induction import Known
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

_LARGE_CAP, _LEAST_LARGE_CAP = 20_000, 6_000  # terms: for all groups of definitions, and for one
_DEAREST_DREAM = 5.5
_DREAMS, _FACTS_PER_DREAM, _KEPT_PER_DREAM = 6, 2, 2


def read_file(run: Conjectures) -> None:
    """A theorem that rests on a `sorry` is not conjectured again, but nor is it used."""
    theory, environment = run.theory, run.theory.environment
    with run.phase(run.budget.share(1 / 2)):
        for name in run.appender.declared("def", "abbrev", "inductive"):
            environment.check_budget()
            run.names += [name] if theory.is_function(name) else []
        theory.order([name for name in theory.reach(run.names) if name not in run.names][::-1])
    theory.order(run.names)
    with run.phase(run.budget.share(1 / 8)):
        for name in run.appender.declared("theorem", "lemma"):
            environment.check_budget()
            with contextlib.suppress(DeclinedError):
                if environment.kind(name) and (graph := environment.statement(name)):
                    law = theory.reader(graph).theorem()
                    use = Attempt(tactic=f"have := @{environment.spelling(name)}")
                    result = environment.state.run(use)
                    is_sound = isinstance(result, Progress) and not result.assumptions
                    run.known.append(Known(law, name if is_sound else None))


def from_theorems(run: Conjectures, limit: int) -> None:
    theory, theorems = run.theory, [known.law for known in run.known]
    with run.phase(run.budget.share(1 / 8)):
        for law in islice((g for old in theorems for g in generalisations(theory, old)), limit):
            stated = theory.stated(law) if not law.classes else None
            run.propose(stated or law, Origin.GENERALISATION)
        similar = (law for old in theorems for law in analogies(theory, old, run.names))
        _propose_new(run, similar, limit, Origin.ANALOGY)


def from_enumeration(run: Conjectures, limit: int) -> None:
    theory, found, minor = run.theory, list[Law](), set[str]()
    related: list[list[str]] = []
    with run.phase(run.budget.share(2 / 5)):
        for group in (related := groups(theory, run.names)):
            laws, defined = small_laws(theory, group)
            found, minor = found + laws, minor | defined
    with run.phase(run.budget.share(1 / 6)):
        for group in related:
            cap = max(_LEAST_LARGE_CAP, _LARGE_CAP // len(related))
            found += large_laws(theory, group, minor, cap)
    with run.phase(run.budget.share(1 / 4)):
        run.laws = ranked(theory, found, minor)
    with run.phase(run.budget.share(1 / 5)):
        new = pruned(theory, run.laws, run.names, run.stated())
        for law in islice((law for law in new if law.heads() & {*run.names}), limit):
            run.propose(law, Origin.ENUMERATION)


def from_dreams(run: Conjectures, limit: int) -> None:
    theory, sound = run.theory, (k.law for k in run.known if k.name and not k.law.premises)
    facts = [law for law in sound if not law.heads().isdisjoint(run.names)]
    dreams = min(_DREAMS, max(1, limit // _KEPT_PER_DREAM))
    with run.phase(run.budget.share(1 / 2)):
        for at in range(0, len(facts), _FACTS_PER_DREAM)[:dreams]:
            dreamt = dream(theory, run.context(), facts[at : at + _FACTS_PER_DREAM])
            small = (theory.stated(law) for law in dreamt if cost(theory, law) <= _DEAREST_DREAM)
            _propose_new(run, ranked(theory, filter(None, small)), _KEPT_PER_DREAM, Origin.DREAM)


def _propose_new(run: Conjectures, laws: Iterable[Law], limit: int, origin: Origin) -> None:
    for law in islice(pruned(run.theory, laws, run.names, run.stated()), limit):
        run.propose(law, origin)

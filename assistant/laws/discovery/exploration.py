"""From definitions to the laws that survive testing, the best first."""

from collections.abc import Iterable, Iterator, Sequence

from assistant.laws.discovery import laws
from assistant.laws.discovery.bank import Bank
from assistant.laws.discovery.signature import signature_of
from assistant.laws.logic.rewriting import Rewriter
from assistant.laws.logic.terms import Law, Term, Use, equation, variable
from assistant.laws.testing.points import Points
from assistant.laws.theory import Theory

_SMALL_CAP = 2500
_LARGEST = 5


def small_laws(
    theory: Theory, names: Sequence[str], more: Sequence[Use] = ()
) -> tuple[list[Law], set[str]]:
    """Those with two applications a side, and the functions that they define by others."""
    points = Points(theory.interpreter, 64, 4)
    bank = Bank(signature_of(theory, names, more), points, 2, _SMALL_CAP)
    found = [
        *laws.equations(bank, _LARGEST),
        *laws.inequalities(bank, theory.is_function),
        *laws.conditionals(bank, theory.is_function),
    ]
    return found, laws.characterised(bank, theory)


def large_laws(
    theory: Theory, names: Sequence[str], without: set[str], cap: int, more: Sequence[Use] = ()
) -> list[Law]:
    """Equations with three applications a side. `cap` bounds the terms that are made."""
    signature = signature_of(theory, names, more).without(without)
    bank = Bank(signature, Points(theory.interpreter, 20, 4), 3, cap)
    return list(laws.equations(bank, _LARGEST))


class Sieve:
    """Lets a law through if it is about the user's definitions, passes its tests, and is new."""

    def __init__(self, theory: Theory, names: Sequence[str], known: Iterable[Law] = ()) -> None:
        self._theory = theory
        rules = (rule for name in theory.reach(names) for rule in theory.rules(name))
        self._rewriter = Rewriter([*rules, *known])
        self._values: dict[Term, Term] = {}

    def sift(self, found: Iterable[Law]) -> Iterator[Law]:
        theory = self._theory
        for law in found:
            theory.environment.poll()
            if self._restates(law) or self._rewriter.implies(law) or theory.energy(law) != 0:
                continue
            if (general := theory.stated(law)) is not None:
                self._rewriter.add(general)
                if not is_library_fact(theory, law):
                    self._values.update(
                        {law.sides[0]: law.sides[1]} if law.sides and not law.premises else {}
                    )
                    yield general

    def _restates(self, law: Law) -> bool:
        """Whether an earlier law gives its left side a value that the library shows the same."""
        if not law.sides or law.sides[0] not in self._values:
            return False
        left, right = law.sides
        return is_library_fact(self._theory, Law(equation(self._values[left], right)))


def is_library_fact(theory: Theory, law: Law) -> bool:
    """Whether it would hold whatever the user's functions gave."""
    calls = [term for term in law.subterms() if theory.is_function(term.head)]
    unknowns = {call: variable(f"c{at}", call.sort) for at, call in enumerate(calls)}
    return not calls or theory.energy(law.mapped(lambda part: part.replaced(unknowns))) == 0

"""From definitions to the laws that survive testing, in the manner of QuickSpec."""

from collections.abc import Iterable, Iterator, Sequence

from assistant.laws.discovery.bank import Bank
from assistant.laws.discovery.laws import characterised, conditionals, equations, inequalities
from assistant.laws.discovery.signature import signature_of
from assistant.laws.logic.rewriting import Rewriter
from assistant.laws.logic.terms import Law, Term, Use, equation, variable
from assistant.laws.testing.points import Points
from assistant.laws.theory import Theory

_SMALL_CAP = 2500


def small_laws(
    theory: Theory, names: Sequence[str], more: Sequence[Use] = ()
) -> tuple[list[Law], set[str]]:
    """Those with two applications a side, and the functions that they define by others."""
    points = Points(theory.interpreter, 64, 4)
    bank = Bank(signature_of(theory, names, more), points, 2, _SMALL_CAP)
    found = [*equations(bank), *inequalities(bank, theory), *conditionals(bank, theory)]
    return found, characterised(bank, theory)


def large_laws(
    theory: Theory, names: Sequence[str], without: set[str], cap: int, more: Sequence[Use] = ()
) -> list[Law]:
    """Equations with three applications a side. `cap` bounds the terms that are made."""
    signature = signature_of(theory, names, more)
    signature = signature._replace(own=[use for use in signature.own if use[0] not in without])
    bank = Bank(signature, Points(theory.interpreter, 20, 4), 3, cap)
    return list(equations(bank))


def pruned(
    theory: Theory, found: Iterable[Law], names: Sequence[str], known: Iterable[Law] = ()
) -> Iterator[Law]:
    """The laws that pass their tests and say something new about the definitions in `names`."""
    rules = (rule for name in theory.reach(names) for rule in theory.rules(name))
    rewriter, values = Rewriter([*rules, *known]), dict[Term, Term]()
    for law in found:
        theory.environment.check_budget()
        earlier = values.get(law.sides[0]) if law.sides else None
        if earlier and is_library_fact(theory, Law(equation(earlier, law.sides[1]))):
            continue  # It only rewords the right side of an earlier law.
        is_new = not rewriter.implies(law) and theory.energy(law) == 0
        if is_new and (general := theory.stated(law)):
            rewriter.add(general)
            if not is_library_fact(theory, law):
                if law.sides and not law.premises:
                    values[law.sides[0]] = law.sides[1]
                yield general


def is_library_fact(theory: Theory, law: Law) -> bool:
    """Whether it would hold whatever the user's functions gave."""
    calls = [term for term in law.subterms() if theory.is_function(term.head)]
    unknowns = {call: variable(f"c{at}", call.sort) for at, call in enumerate(calls)}
    return not calls or theory.energy(law.mapped(lambda part: part.replaced(unknowns))) == 0

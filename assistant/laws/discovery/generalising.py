"""Makes a law more general, step by step, for as long as it passes its tests."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, islice, product

from assistant.laws.logic.terms import FALSE, PROP, TRUE, Law, Term, equation, variable
from assistant.laws.theory import Theory

_MAX_STEPS = 8
_MAX_GUESSES = 60  # at one step


def generalised(theory: Theory, law: Law) -> Law:
    for _ in range(_MAX_STEPS):
        for guess in islice(_guesses(law), _MAX_GUESSES):
            theory.environment.check_budget()
            if theory.energy(guess) == 0:
                law = guess
                break
        else:
            break
    return law


def _guesses(law: Law) -> Iterator[Law]:
    """Each implies the law, and may be false."""
    yield from without_a_premise(law)
    yield from _without_context(law)
    yield from _abstractions(law)
    yield from _variables_apart(law)


def without_a_premise(law: Law) -> Iterator[Law]:
    for at in range(len(law.premises)):
        yield law._replace(premises=law.premises[:at] + law.premises[at + 1 :])


def _without_context(law: Law) -> Iterator[Law]:
    """From `f a b = f a c` to `b = c`."""
    if law.sides and law.sides[0].head == law.sides[1].head:
        pairs = zip(law.sides[0].arguments, law.sides[1].arguments, strict=False)
        differing = [(a, b) for a, b in pairs if a != b]
        if len(differing) == 1 and differing[0][0].sort == differing[0][1].sort:
            yield law._replace(conclusion=equation(*differing[0]))


def _abstractions(law: Law) -> Iterator[Law]:
    """A subterm becomes a variable: first those that recur, the largest first."""
    counts = Counter(t for t in law.subterms() if not t.is_variable and t.sort != PROP)
    for term in sorted(counts, key=lambda term: (counts[term] == 1, -term.size())):
        if term not in (TRUE, FALSE):
            yield law.mapped(partial(Term.replaced, changes={term: _fresh(law, term)}))


def _variables_apart(law: Law) -> Iterator[Law]:
    """One place of a variable on each side gets a new one."""
    if len(law.conclusion.arguments) != 2:
        return
    left, right = law.conclusion.arguments
    for (one, put_left), (other, put_right) in product(left.places(), right.places()):
        if one == other and not one.arguments and law.subterms().count(one) > 2:
            new = _fresh(law, one)
            sides = put_left(new), put_right(new)
            yield law._replace(conclusion=law.conclusion._replace(arguments=sides))


def _fresh(law: Law, like: Term) -> Term:
    taken = {term.head for term in law.variables()}
    names = (variable(f"g{number}", like.sort) for number in count())
    return next(new for new in names if new.head not in taken)

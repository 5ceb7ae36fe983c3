"""How much a law is likely to be wanted. Small and general ones cost least."""

import math
from collections.abc import Collection, Iterable

from assistant.errors import OutOfTimeError
from assistant.laws.logic.matching import matches
from assistant.laws.logic.rewriting import oriented
from assistant.laws.logic.terms import BOOL, FALSE, PROP, TRUE, Law, Term
from assistant.laws.theory import Theory

_DEAREST_MINOR = 4.5  # as much as `size (mirror t) = size t`, with its penalty
_DEAREST_BASIC = 5.2  # as much as distributivity


def ranked(theory: Theory, found: Iterable[Law], minor: Collection[str] = ()) -> list[Law]:
    """Each once, the cheapest first, and none whose left side just unfolds.

    `minor` has functions that others define, so that one law about each is enough.
    """
    costs: dict[Law, float] = {}
    for law in dict.fromkeys(law.renumbered() for law in found):
        try:
            theory.environment.check_budget()
        except OutOfTimeError:  # The smallest come first, so those so far are worth having.
            break
        law = oriented(law, theory.precedence).renumbered()
        if law not in costs and not _unfolds(theory, law.sides[0] if law.sides else law.conclusion):
            is_minor = not law.heads().isdisjoint(minor) and not _is_definition(theory, law)
            # Facts of the library come early, so that pruning knows them.
            is_basic = not any(map(theory.is_function, law.heads()))
            price = cost(theory, law) + 1.5 * is_minor
            is_spare = is_minor and (not law.sides or price > _DEAREST_MINOR)
            if not is_spare and not (is_basic and price > _DEAREST_BASIC):
                costs[law] = price - 2.0 * is_basic
    return sorted(costs, key=costs.__getitem__)


def cost(theory: Theory, law: Law) -> float:
    is_bound = law.conclusion.head == "LE.le"
    left, right = law.conclusion.arguments if law.sides or is_bound else (law.conclusion, TRUE)
    terms = [*left.subterms(), *right.subterms()]
    calls = [sum(bool(term.arguments) for term in side.subterms()) for side in (left, right)]
    constants = sum(not t.arguments and not t.is_variable and t not in (TRUE, FALSE) for t in terms)
    foreign = sum(bool(term.arguments) and not theory.is_function(term.head) for term in terms)
    total = calls[0] + (1.0 if is_bound else 0.5) * calls[1] + 1.0 * len(law.premises)
    total += 0.3 * foreign + constants * (0.3 if calls[0] == 1 else 1.0) + 0.7 * is_bound
    total += 1.4 * math.sqrt(repeats(left)) + 0.1 * repeats(right) - 0.8 * right.is_variable
    total += 1.0 * _unfolds(theory, right) - 1.5 * _is_definition(theory, law)
    total += 2.0 * any(t.head == "HPow.hPow" and t.arguments[0].head == "0" for t in terms)
    if calls[0] > 1 and is_permutation(law):
        total += 1.2
    if left.sort in (BOOL, PROP):  # Few values make many coincidences.
        total += 1.0 * max(0, calls[0] - 1)
    # The rest only settles which of several equivalent laws is stated.
    order = list(dict.fromkeys(left.variables()))
    kept = list(dict.fromkeys(right.variables()))
    total += 0.2 * (kept != [variable for variable in order if variable in kept])
    total += 0.02 * any(term.arguments[0].head.isdigit() for term in terms if term.arguments)
    return total - 0.05 * _is_stuck(theory, left)


def repeats(term: Term) -> int:
    """How often a variable occurs again."""
    variables = term.variables()
    return len(variables) - len(set(variables))


def is_permutation(law: Law) -> bool:
    """Whether it only moves variables about."""
    shapes = {tuple(t.is_variable or t.head for t in side.subterms()) for side in law.sides}
    return len(shapes) == 1


def _is_definition(theory: Theory, law: Law) -> bool:
    """Whether it says what a function is, in terms of others."""
    if not law.sides or law.premises:
        return False
    left, right = law.sides
    is_plain = all(argument.is_variable for argument in left.arguments) and not repeats(left)
    return is_plain and theory.is_function(left.head) and left.head not in Law(right).heads()


def _is_stuck(theory: Theory, term: Term) -> bool:
    """Whether the term is one that unfolding leaves in a proof: a call where a pattern is due."""
    patterns = theory.environment.vocabulary.patterns
    rows = patterns(term.head) if theory.is_function(term.head) else []
    pairs = (pair for row in rows for pair in zip(row, term.arguments, strict=False))
    return any(depth and argument.arguments for depth, argument in pairs)


def _unfolds(theory: Theory, term: Term) -> bool:
    lefts = (
        (rule.sides[0], part)
        for part in term.subterms()
        if theory.is_function(part.head)
        for rule in theory.rules(part.head)
        if rule.sides and not rule.premises
    )
    return any(
        matches(left, part, {}) and not all(argument.is_variable for argument in left.arguments)
        for left, part in lefts
    )

"""Whether one term or law is an instance of another."""

from collections.abc import Sequence

from assistant.algebra.sorts import Sort
from assistant.laws.logic.terms import FLEXIBLE, NAT, Binding, Law, Term

ONE = Term("1", (), NAT)


def fits(pattern: Sort, sort: Sort, binding: Binding) -> bool:
    """Extends `binding`, as `matches` does."""
    if pattern.name[0] == FLEXIBLE:
        return bool(binding.setdefault(pattern.name, sort) == sort)
    if (pattern.name, pattern.modulus) != (sort.name, sort.modulus):
        return False
    return all(fits(p, s, binding) for p, s in zip(pattern.arguments, sort.arguments, strict=True))


def matches(pattern: Term, term: Term, binding: Binding) -> bool:
    """Extends `binding`, which is of no use after a failure."""
    if pattern.is_variable:
        is_same = binding.setdefault(pattern.head, term) == term
        return is_same and fits(pattern.sort, term.sort, binding)
    if pattern.head == "HAdd.hAdd" and term == ONE:  # so that `n + 1` matches
        term = Term("HAdd.hAdd", (Term("0", (), NAT), ONE), NAT)
    if pattern.head != term.head or len(pattern.arguments) != len(term.arguments):
        return False
    pairs = zip(pattern.arguments, term.arguments, strict=True)
    return all(matches(p, t, binding) for p, t in pairs) and fits(pattern.sort, term.sort, binding)


def covers(general: Law, special: Law) -> bool:
    """Whether `special` is an instance, perhaps turned round or with more premises."""
    for conclusion in {general.conclusion, general.flipped().conclusion}:
        binding: Binding = {}
        is_match = matches(conclusion, special.conclusion, binding)
        if is_match and _are_among(general.premises, special.premises, binding):
            return True
    return False


def is_variant(one: Law, other: Law) -> bool:
    return covers(one, other) and covers(other, one)


def _are_among(wanted: Sequence[Term], given: Sequence[Term], binding: Binding) -> bool:
    return not wanted or any(
        matches(wanted[0], premise, more := dict(binding)) and _are_among(wanted[1:], given, more)
        for premise in given
    )

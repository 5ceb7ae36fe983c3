"""Reads equations, inequalities and conditional laws off banks of terms."""

import operator
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, compress

from assistant.laws.discovery.bank import Bank, Entry
from assistant.laws.discovery.ranking import repeats
from assistant.laws.logic.terms import BOOL, PROP, Law, Term, assertion, equation
from assistant.laws.testing.points import Column
from assistant.laws.testing.procedure import UNDEFINED
from assistant.laws.theory import Theory

_LARGEST = 5
_PARTNERS = 3  # the simplest members of a class, which each other member is equated with
_MAX_ATOMS = 24
_MAX_BOUNDS = 150
_LEAST_SUPPORT = 8  # points at which the premises hold


def equations(bank: Bank) -> Iterator[Law]:
    """With at most `_LARGEST` applications, or one more if no variable is repeated."""
    for members in bank.classes.values():
        if members[0].term.sort == PROP and all(v is True for v in members[0].column):
            yield from (Law(member.term) for member in members if member.variables)
            continue
        for at, member in enumerate(members):
            for partner in members[: min(at, _PARTNERS if member.level < 3 or at < 12 else 1)]:
                is_small = member.level + partner.level <= _LARGEST or not repeats(member.term)
                if is_small and partner.level == members[0].level and _is_rule(member, partner):
                    yield Law(equation(member.term, partner.term))


def characterised(bank: Bank, theory: Theory) -> set[str]:
    """Functions that equal a term over earlier ones. Larger laws about them add nothing."""
    found = set()
    for members in bank.classes.values():
        for plain in (m for m in members if m.level == 1 and not m.clutter and m.variables):
            head = plain.term.head
            for other in (m.term for m in members if m.variables == plain.variables):
                heads = sorted(Law(other).heads())
                is_earlier = all(theory.precedence(h) < theory.precedence(head) for h in heads)
                if is_earlier and head not in theory.reach(heads):
                    found.add(head)
    return found


def inequalities(bank: Bank, theory: Theory) -> Iterator[Law]:
    """Between measures, variables and 1, where no third term lies in between."""
    entries = [
        entry
        for entry in bank.representatives()
        if entry.term.sort.name in ("Nat", "Int") and entry.term.head != "0"
        if not any(part.arguments and part.sort == entry.term.sort for part in entry.term.arguments)
        if not entry.level or entry.clutter <= (entry.term.head == "List.length")
    ][:_MAX_BOUNDS]
    above = {low.term: {high.term for high in entries if _is_below(low, high)} for low in entries}
    for low, high in ((low, high) for low in entries for high in entries):
        if high.term in above[low.term] and low.level + high.level <= 3:
            law = Law(Term("LE.le", (low.term, high.term), PROP))
            between = (above[m.term] for m in entries if m.level <= 1 and m.term in above[low.term])
            is_own = any(map(theory.is_function, law.heads()))
            if is_own and not any(high.term in higher for higher in between):
                yield law


def conditionals(bank: Bank, theory: Theory) -> Iterator[Law]:
    """Premises are the user's predicates, applied to distinct variables."""
    entries = [entry for entry in bank.representatives() if entry.clutter <= 1]
    tests = [e for e in entries if e.term.sort in (BOOL, PROP) and theory.is_function(e.term.head)]
    atoms = [entry for entry in tests if entry.level == 1 and not entry.clutter][:_MAX_ATOMS]
    seen = set()
    for chosen in (*combinations(atoms, 1), *combinations(atoms, 2)):
        premises = tuple(assertion(atom.term) for atom in chosen)
        mask = [
            all(v is True for v in row) for row in zip(*(a.column for a in chosen), strict=True)
        ]
        shape = Law(premises[0], premises).renumbered()
        if sum(mask) < _LEAST_SUPPORT or shape in seen:
            continue
        seen.add(shape)
        given = frozenset().union(*(atom.variables for atom in chosen))
        few = entries if len(chosen) == 1 else [entry for entry in entries if entry.level <= 1]
        pairs = [(a, b) for a, b in _equal_where(few, mask) if given <= a.variables | b.variables]
        if same := [(a, b) for a, b in pairs if a.term.is_variable and b.term.is_variable]:
            yield Law(equation(same[0][1].term, same[0][0].term), premises)  # All else follows.
            continue
        yield from (Law(equation(a.term, b.term), premises) for a, b in pairs)
        for test in tests if len(chosen) == 1 else (t for t in tests if t.level == 1):
            is_related = test not in chosen and test.variables & given
            if is_related and set(compress(test.column, mask)) == {True}:
                yield Law(assertion(test.term), premises)


def _equal_where(entries: list[Entry], mask: list[bool]) -> Iterator[tuple[Entry, Entry]]:
    classes: dict[tuple[object, Column], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.term.sort not in (BOOL, PROP):
            classes[entry.term.sort, tuple(compress(entry.column, mask))].append(entry)
    for first, *others in classes.values():
        yield from ((other, first) for other in others if other.level + first.level <= 2)


def _is_below(low: Entry, high: Entry) -> bool:
    if low is high or low.term.sort != high.term.sort or not _is_rule(low, high):
        return False
    if any(a.level and a.term in b.term.subterms() for a, b in ((low, high), (high, low))):
        return False  # It is an instance of a smaller one, if it is more than chance.
    if UNDEFINED not in low.column and UNDEFINED not in high.column:
        return all(map(operator.le, low.column, high.column))
    pairs = zip(low.column, high.column, strict=True)
    return all(a <= b for a, b in pairs if UNDEFINED not in (a, b))


def _is_rule(one: Entry, other: Entry) -> bool:
    """Whether one side has all the variables, and there are any."""
    is_nested = one.variables <= other.variables or other.variables <= one.variables
    return is_nested and bool(one.variables or other.variables)

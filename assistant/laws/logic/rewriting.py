"""Equational reasoning without Lean, to see quickly that a law says nothing new."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from assistant.laws.logic.matching import covers, matches
from assistant.laws.logic.terms import Binding, Law, Term, term_at

_MAX_TERMS = 60  # that one search visits
_GROWTH = 3  # how much larger than its ends a term on the way may be

Precedence = Callable[[str], tuple[int, str]]


class Rewriter:
    def __init__(self, laws: Iterable[Law] = ()) -> None:
        self._laws: list[Law] = []
        self._rules: dict[str, list[tuple[Term, Term]]] = defaultdict(list)
        self._steps = cache(lambda term: list(self._rewrites(term)))
        for law in laws:
            self.add(law)

    def add(self, law: Law) -> None:
        self._laws.append(law)
        self._steps.cache_clear()
        if law.sides and not law.premises:
            for old, new in (law.sides, law.sides[::-1]):
                if not old.is_variable and set(new.variables()) <= set(old.variables()):
                    self._rules[old.head].append((old, new))

    def implies(self, law: Law) -> bool:
        """A bounded search, so it may miss."""
        if any(covers(known, law) for known in self._laws):
            return True
        if law.sides:
            return self._join(*law.sides)
        rewritten = (law._replace(conclusion=other) for other in self._steps(law.conclusion))
        return any(covers(known, other) for other in rewritten for known in self._laws)

    def _rewrites(self, term: Term) -> Iterator[Term]:
        """What one rewrite makes of a term."""
        head, arguments, sort = term
        for old, new in self._rules.get(head, ()):
            binding: Binding = {}
            if matches(old, term, binding):
                yield term_at(new, binding)
        for at, argument in enumerate(arguments):
            for other in self._steps(argument) if not argument.is_variable else ():
                yield Term(head, (*arguments[:at], other, *arguments[at + 1 :]), sort)

    def _join(self, left: Term, right: Term) -> bool:
        """Searches from each end in turn, the smallest term first."""
        largest = max(left.size(), right.size()) + _GROWTH
        origins = {left: 0, right: 1}
        queues = [(0, left)], [(0, right)]
        for step in range(_MAX_TERMS):
            if waiting := queues[side := step % 2]:
                for other in self._steps(heapq.heappop(waiting)[1]):
                    if other not in origins and (size := other.size()) <= largest:
                        origins[other] = side
                        heapq.heappush(waiting, (size, other))
                    elif origins.get(other, side) != side:
                        return True
        return left == right


def oriented(law: Law, precedence: Precedence) -> Law:
    """With the side that `simp` should replace on the left."""
    if not law.sides or _is_above(law.sides[0], law.sides[1], precedence):
        return law
    left, right = law.sides
    is_backwards = _is_above(right, left, precedence) or right.size() > left.size()
    return law.flipped() if is_backwards else law


def _is_above(one: Term, other: Term, precedence: Precedence) -> bool:
    """The lexicographic path order."""
    if one.is_variable or other.is_variable:
        return one != other and other in one.subterms()
    if any(part == other or _is_above(part, other, precedence) for part in one.arguments):
        return True
    if not all(_is_above(one, part, precedence) for part in other.arguments):
        return False
    if one.head != other.head:
        return precedence(one.head) > precedence(other.head)
    differing = ((a, b) for a, b in zip(one.arguments, other.arguments, strict=False) if a != b)
    return any(_is_above(a, b, precedence) for a, b in list(differing)[:1])

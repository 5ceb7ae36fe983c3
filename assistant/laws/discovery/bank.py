"""Every small term of a signature, sorted by its values at a set of points.

A term's level is the number of applications in it. Each level is built from one term of each class
below it, so no term is made that an equation between its parts would explain.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from assistant.algebra.sorts import Sort
from assistant.algebra.universe import splits
from assistant.laws.discovery.signature import Signature
from assistant.laws.logic.terms import Term, Use
from assistant.laws.testing.points import Column, Points
from assistant.laws.testing.procedure import UNDEFINED

MAX_UNDEFINED = 0.5
_PER_CLASS = 400


class Entry(NamedTuple):
    term: Term
    column: Column
    level: int
    clutter: int  # operations from outside the definitions, and variables that occur again
    variables: frozenset[Term]


class Bank:
    def __init__(self, signature: Signature, points: Points, levels: int, cap: int) -> None:
        """`cap` is about the most terms that one level makes."""
        self.classes: dict[tuple[Sort, Column], list[Entry]] = {}
        self._points = points
        self._check_budget = points.interpreter.environment.check_budget
        self._own = set(signature.own)
        self._first: dict[tuple[Sort, int], list[Entry]] = defaultdict(list)
        for term in signature.variables:
            self._add(Entry(term, points.column(term), 0, 0, frozenset([term])))
        uses = [*signature.own, *signature.background]
        for head, sorts in reversed(uses):
            if len(sorts) == 1:
                term = Term(head, (), sorts[0])
                self._add(Entry(term, points.column(term), 0, 1, frozenset()))
        for level in range(1, levels + 1):
            self._grow([use for use in uses if len(use[1]) > 1], level, cap)

    def representatives(self) -> list[Entry]:
        return [members[0] for members in self.classes.values()]

    def _grow(self, uses: list[Use], level: int, cap: int) -> None:
        for entries in self._first.values():
            entries.sort(key=lambda entry: entry.clutter)
        jobs = [
            (use, [self._first[key] for key in zip(use[1], shares, strict=False)])
            for use in uses
            for shares in splits(level - 1, len(use[1]) - 1)
        ]
        made: list[Entry] = []
        for done, (use, choices) in enumerate(sorted(jobs, key=lambda j: prod(map(len, j[1])))):
            made += self._applications(use, _cut(choices, (cap - len(made)) // (len(jobs) - done)))
        for entry in sorted(made, key=lambda entry: entry.clutter):
            self._add(entry)

    def _applications(self, use: Use, choices: list[list[Entry]]) -> Iterator[Entry]:
        look_up, is_foreign = self._points.interpreter.table(use).__getitem__, use not in self._own
        for parts in product(*choices):
            self._check_budget()
            terms, columns, levels, clutters, variables = zip(*parts, strict=True)
            within = frozenset().union(*variables)
            if not within and not is_foreign:
                continue  # It is only another way to write a value.
            clutter = is_foreign + sum(clutters) + sum(map(len, variables)) - len(within)
            column = tuple(map(look_up, zip(*columns, strict=True)))
            yield Entry(Term(use[0], terms, use[1][-1]), column, 1 + sum(levels), clutter, within)

    def _add(self, entry: Entry) -> None:
        if entry.column.count(UNDEFINED) <= MAX_UNDEFINED * len(entry.column):
            members = self.classes.setdefault((entry.term.sort, entry.column), [])
            if not members:
                self._first[entry.term.sort, entry.level].append(entry)
            if len(members) < _PER_CLASS:
                members.append(entry)


def _cut(choices: list[list[Entry]], quota: int) -> list[list[Entry]]:
    """Shortens the longest lists until their product is within the quota."""
    lengths = list(map(len, choices))
    while prod(lengths) > max(quota, 1):
        lengths[lengths.index(max(lengths))] = max(lengths) * 9 // 10
    return [entries[:length] for entries, length in zip(choices, lengths, strict=True)]

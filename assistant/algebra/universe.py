"""The small values of each sort, simplest first, and their Lean text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, islice, product

from assistant.algebra.functions import simple_functions
from assistant.algebra.printing import applied, notation
from assistant.algebra.sorts import (
    FIELDS,
    FUNCTION,
    INTEGERS,
    NUMBERS,
    PERMUTATIONS,
    RESIDUES,
    SETS,
    Constructor,
    Sort,
)
from assistant.algebra.values import Data, Function, Value
from assistant.errors import DeclinedError

MAX_VALUES = 256
MAX_WEIGHT = 8  # constructors in a value, plus the ranks of the numbers in it
MAX_OF_ONE_WEIGHT = 48
QUANTIFIER_SAMPLES = 32

_SMALL = "0 1 -1 2 1/2 -2 3 -1/2 4 3/2 1/3 -3 5 1/4 2/3 -4 6 9 1/10 7 8 -5 10 3/4 5/2 9/10 -10"
_FRACTIONS = [Fraction(text) for text in f"{_SMALL} 1/100 100 -100 1000".split()]
_SWAPS = ["Equiv.swap 0 1", "Equiv.swap 1 2", "Equiv.swap 0 2"]
_PERMUTATIONS = ["1", *_SWAPS, *(f"{_SWAPS[0]} * {other}" for other in _SWAPS[1:])]
_BUILT_IN = (*NUMBERS, *SETS, FUNCTION, "Bool", "Prop", PERMUTATIONS.name)


class Universe:
    """`numerals` are those of the statement, near which its truth is likely to change."""

    def __init__(
        self,
        constructors: Callable[[Sort], list[Constructor]],
        poll: Callable[[], object],
        numerals: Iterable[int],
    ) -> None:
        self.constructors, self._poll = cache(constructors), poll
        self._sizes = [
            *range(9),
            *(n + step for n in numerals for step in (0, 1, -1) if n + step > 0),
        ]
        self._values: dict[Sort, list[Value]] = {}
        self._weighed: dict[tuple[Sort, int], list[Value]] = {}
        self._open: set[Sort] = set()

    def values(self, sort: Sort) -> list[Value]:
        if sort not in self._values:
            if sort in self._open:
                raise DeclinedError("a type recurs through a function or a set")
            self._open.add(sort)
            try:
                self._values[sort] = list(islice(self._enumerate(sort), MAX_VALUES))
            finally:
                self._open.remove(sort)
        return self._values[sort]

    def instances(self, sort: Sort) -> tuple[list[Value], bool]:
        """The values at which a quantifier is tried, and whether the sort has no others."""
        values = self.values(sort)
        are_all = self._count(sort, ()) == len(values)
        return values if are_all else values[:QUANTIFIER_SAMPLES], are_all

    def text(self, value: Value, sort: Sort) -> str:
        """Reads back as the value wherever Lean knows what type to expect."""
        if isinstance(value, Function):
            return value.text
        if sort.name in ("List", *SETS):
            items = [self.text(item, sort.arguments[0]) for item in value]
            if sort.name == "List":
                return f"[{', '.join(items)}]"
            return f"{{{', '.join(sorted(items))}}}" if items else "∅"
        if not isinstance(value, Data):
            return str(value).lower() if sort.name == "Bool" else str(value)
        (maker,) = (c for c in self.constructors(sort) if c.name == value.constructor)
        fields = map(self.text, value.fields, maker.fields)
        if sort.name == "Prod":
            return notation(maker.name, *fields)
        return applied(maker.spelling.removeprefix("Option."), *fields)

    def _count(self, sort: Sort, within: tuple[Sort, ...]) -> float:
        if sort.name in RESIDUES:
            return sort.modulus
        if sort.name in ("Bool", "Prop", PERMUTATIONS.name):
            return len(self.values(sort))
        if sort.name in (*_BUILT_IN, "List") or sort in within:
            return math.inf
        return sum(
            math.prod(self._count(field, (*within, sort)) for field in constructor.fields)
            for constructor in self.constructors(sort)
        )

    def _enumerate(self, sort: Sort) -> Iterable[Value]:
        if sort.name in RESIDUES:
            return range(sort.modulus)
        if sort.name in (*INTEGERS, *FIELDS):
            return self._numbers(sort.name)
        if sort.name in ("Bool", "Prop"):
            return (False, True)
        if sort == PERMUTATIONS:
            return _PERMUTATIONS  # They are only written down, and Lean computes with them.
        if sort.name == PERMUTATIONS.name:
            raise DeclinedError("only the permutations of three things are known")
        if sort.name in SETS:
            members = self.values(sort.arguments[0])[:4]
            return [frozenset(some) for size in range(5) for some in combinations(members, size)]
        if sort.name == FUNCTION:
            return simple_functions(sort, self.values, self.text)
        return chain.from_iterable(self._of_weight(sort, w) for w in range(MAX_WEIGHT + 1))

    def _numbers(self, name: str) -> Iterable[Value]:
        signs = (1,) if name in ("Nat", "NNReal") else (1, -1)
        if name in INTEGERS:
            return dict.fromkeys(
                sign * n for n in [*self._sizes, *range(MAX_VALUES)] for sign in signs
            )
        small = [value for value in _FRACTIONS if value >= 0 or -1 in signs]
        return dict.fromkeys([*small, *(Fraction(sign * n) for n in self._sizes for sign in signs)])

    def _of_weight(self, sort: Sort, weight: int) -> list[Value]:
        if sort.name in _BUILT_IN:
            return self.values(sort)[weight : weight + 1]
        if (sort, weight) not in self._weighed:
            self._poll()
            self._weighed[sort, weight] = list(self._build(sort, weight))
        return self._weighed[sort, weight]

    def _build(self, sort: Sort, weight: int) -> Iterator[Value]:
        if sort.name == "List":
            for length in range(weight + 1):
                yield from self._tuples(sort.arguments * length, weight - length)
            return
        for constructor in self.constructors(sort):
            # A constructor with fields weighs one, which is what ends the recursion.
            if (rest := weight - bool(constructor.fields)) >= 0:
                for fields in self._tuples(constructor.fields, rest):
                    yield Data(constructor.name, *fields)

    def _tuples(self, sorts: Sequence[Sort], weight: int) -> Iterator[tuple[Value, ...]]:
        tuples = (
            product(*map(self._of_weight, sorts, shares)) for shares in splits(weight, len(sorts))
        )
        return islice(chain.from_iterable(tuples), MAX_OF_ONE_WEIGHT)


def splits(total: int, parts: int, caps: Sequence[int] = ()) -> Iterator[tuple[int, ...]]:
    """Every way to write `total` as an ordered sum of so many natural numbers, up to their caps."""
    if not parts:
        yield from [] if total else [()]
        return
    cap, *others = caps or [total] * parts
    for first in range(max(total - sum(others), 0), min(total, cap) + 1):
        yield from ((first, *rest) for rest in splits(total - first, parts - 1, others))

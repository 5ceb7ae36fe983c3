"""The small values of each sort, simplest first."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, islice, product

from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.models.functions import simple_functions
from assistant.srk.models.sorts import (
    FIELDS,
    FUNCTION,
    INTEGERS,
    NUMBERS,
    PERMUTATIONS,
    RESIDUES,
    SETS,
    Constructor,
    Sort,
    read_constructors,
)
from assistant.srk.models.values import Data, Value, operand, value_text

MAX_VALUES = 256
MAX_WEIGHT = 8  # constructors in a value, plus the ranks of the numbers in it
MAX_OF_ONE_WEIGHT = 48

_SMALL = "0 1 -1 2 1/2 -2 3 -1/2 4 3/2 1/3 -3 5 1/4 2/3 -4 6 9 1/10 7 8 -5 10 3/4 5/2 9/10 -10"
_FRACTIONS = [Fraction(text) for text in f"{_SMALL} 1/100 100 -100 1000".split()]
_SWAPS = ["Equiv.swap 0 1", "Equiv.swap 1 2", "Equiv.swap 0 2"]
_PERMUTATIONS = ["1", *_SWAPS, *(f"{_SWAPS[0]} * {other}" for other in _SWAPS[1:])]
_BUILT_IN = (*NUMBERS, *SETS, FUNCTION, "Bool", "Prop", PERMUTATIONS.name)


class Universe:
    """`landmarks` are the statement's numerals, near which its truth is likely to change."""

    def __init__(self, query: Query, landmarks: Iterable[int]) -> None:
        self._query = query
        self._landmarks = [n + step for n in landmarks for step in (0, 1, -1)]
        self._values: dict[Sort, list[Value]] = {}
        self._weighed: dict[tuple[Sort, int], list[Value]] = {}
        self._constructors: dict[Sort, list[Constructor]] = {}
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

    def is_exhausted(self, sort: Sort) -> bool:
        """Whether `values` gives every value that the sort has."""
        return self._count(sort, ()) == len(self.values(sort))

    def _count(self, sort: Sort, within: tuple[Sort, ...]) -> float:
        if sort.name in RESIDUES:
            return sort.modulus
        if sort.name in ("Bool", "Prop", PERMUTATIONS.name):
            return len(self.values(sort))
        if sort.name in (*_BUILT_IN, "List") or sort in within:
            return math.inf
        return sum(
            math.prod(self._count(field, (*within, sort)) for field in constructor.fields)
            for constructor in self._constructors_of(sort)
        )

    def _constructors_of(self, sort: Sort) -> list[Constructor]:
        if sort not in self._constructors:
            self._constructors[sort] = read_constructors(self._query, sort)
        return self._constructors[sort]

    def _enumerate(self, sort: Sort) -> Iterable[Value]:
        if sort.name in RESIDUES:
            return range(sort.modulus)
        if sort.name in (*INTEGERS, *FIELDS):
            return self._numbers(sort.name)
        if sort.name in ("Bool", "Prop"):
            return (False, True)
        if sort == PERMUTATIONS:
            return [Data(text, text=text) for text in _PERMUTATIONS]
        if sort.name == PERMUTATIONS.name:
            raise DeclinedError("only the permutations of three things are known")
        if sort.name in SETS:
            members = self.values(sort.arguments[0])[:4]
            return [frozenset(some) for size in range(5) for some in combinations(members, size)]
        if sort.name == FUNCTION:
            return simple_functions(sort, self.values)
        return chain.from_iterable(self._of_weight(sort, w) for w in range(MAX_WEIGHT + 1))

    def _numbers(self, name: str) -> Iterable[Value]:
        signs = (1,) if name in ("Nat", "NNReal") else (1, -1)
        sizes = [*range(9), *(n for n in self._landmarks if n > 0)]
        if name in INTEGERS:
            return dict.fromkeys(sign * n for n in [*sizes, *range(MAX_VALUES)] for sign in signs)
        small = [value for value in _FRACTIONS if value >= 0 or -1 in signs]
        return dict.fromkeys([*small, *(Fraction(sign * n) for n in sizes for sign in signs)])

    def _of_weight(self, sort: Sort, weight: int) -> list[Value]:
        if sort.name in _BUILT_IN:
            return self.values(sort)[weight : weight + 1]
        if (sort, weight) not in self._weighed:
            self._query.remaining()
            self._weighed[sort, weight] = list(self._build(sort, weight))
        return self._weighed[sort, weight]

    def _build(self, sort: Sort, weight: int) -> Iterator[Value]:
        if sort.name == "List":
            for length in range(weight + 1):
                yield from self._tuples(sort.arguments * length, weight - length)
            return
        for constructor in self._constructors_of(sort):
            # A constructor with fields weighs one, which is what ends the recursion.
            if (rest := weight - bool(constructor.fields)) >= 0:
                for fields in self._tuples(constructor.fields, rest):
                    yield _data(constructor, fields)

    def _tuples(self, sorts: Sequence[Sort], weight: int) -> Iterator[tuple[Value, ...]]:
        tuples = (
            product(*map(self._of_weight, sorts, shares)) for shares in splits(weight, len(sorts))
        )
        return islice(chain.from_iterable(tuples), MAX_OF_ONE_WEIGHT)


def splits(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """Every way to write `total` as an ordered sum of so many natural numbers."""
    if parts == 1:
        yield (total,)
    elif parts:
        for first in range(total + 1):
            yield from ((first, *rest) for rest in splits(total - first, parts - 1))
    elif not total:
        yield ()


def _data(constructor: Constructor, fields: tuple[Value, ...]) -> Data:
    texts = list(map(value_text, fields, constructor.fields))
    text = " ".join([constructor.spelling.removeprefix("Option."), *map(operand, texts)])
    if constructor.name == "Prod.mk":
        text = f"({', '.join(texts)})"
    return Data(constructor.name, fields, text)

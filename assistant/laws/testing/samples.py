"""Random values of a sort. The SRK lists the smallest, but those leave too many laws standing."""

from fractions import Fraction
from functools import cache
from random import Random

from assistant.errors import DeclinedError
from assistant.laws.environment import Environment
from assistant.laws.logic.terms import is_type_variable, sorts_in
from assistant.laws.testing.values import Heap, Value
from assistant.srk.models.sorts import FIELDS, FUNCTION, RESIDUES, Constructor, Sort
from assistant.srk.models.surd import UndecidedError
from assistant.srk.models.universe import Universe

_ELEMENT_SIZE = 3
_DEEPEST = -8  # A type that has not ended this far past its size may have no values.
_BUILT_IN = ("Nat", "Int", "Bool", "Prop", "String", "List", FUNCTION, *FIELDS, *RESIDUES)


class Samples(Universe):
    """As a universe, it gives the values at which quantifiers are tried."""

    def __init__(self, environment: Environment, heap: Heap) -> None:
        self._environment, self._heap = environment, heap

    def values(self, sort: Sort) -> list[Value]:
        if sort.name == "Nat":
            return list(range(12))
        rng = Random(0)
        return list(dict.fromkeys(self.draw(sort, size % 4, rng) for size in range(16)))

    def is_exhausted(self, sort: Sort) -> bool:
        return False

    def draw(self, sort: Sort, size: int, rng: Random) -> Value:
        """Raises `DeclinedError` for a sort that has no known values."""
        try:
            return self._draw(sort, size, rng)
        except UndecidedError as error:
            if size <= 0:
                raise DeclinedError("a type's smallest values are too large") from error
            return self.draw(sort, size - 1, rng)

    def _draw(self, sort: Sort, size: int, rng: Random) -> Value:
        name, span = sort.name, max(size, _ELEMENT_SIZE)
        if name == "Nat" or is_type_variable(sort):
            return rng.randint(0, span)
        if name == "Int":
            return rng.choice((0, rng.randint(-span, span), rng.randint(-span, span)))
        if name in FIELDS:
            return Fraction(rng.randint(0 if name == "NNReal" else -span, span), rng.randint(1, 2))
        if name in RESIDUES:
            return rng.randrange(sort.modulus)
        if name in ("Bool", "Prop", "String"):
            return rng.choice("xyz" if name == "String" else (False, True))
        if name == "List":
            inner = min(size - 1, 2)
            return tuple(self._draw(sort.arguments[0], inner, rng) for _ in range(size))
        if name == FUNCTION:
            own = Random(rng.random())
            self.draw(sort.arguments[1], 2, own)  # Lean is asked now, and not when it is called.
            return cache(lambda _: self.draw(sort.arguments[1], 2, own))
        return self._data(sort, size, rng)

    def _data(self, sort: Sort, size: int, rng: Random) -> Value:
        constructors = self._environment.constructors(sort)
        if size < _DEEPEST or not constructors:
            raise DeclinedError(f"{sort.name} has no small values")
        fewest = min(_growth(sort, constructor) for constructor in constructors)
        ending = [c for c in constructors if _growth(sort, c) == fewest]
        growing = [c for c in constructors if _growth(sort, c)[0]]
        chosen = rng.choice(ending if size <= 0 else growing or constructors)
        sizes = [size - 1, *(rng.randint(min(0, size - 1), size - 1) for _ in chosen.fields)]
        recursive = [at for at, field in enumerate(chosen.fields) if sort in sorts_in(field)]
        largest = rng.choice(recursive) if recursive else -1
        fields = (
            self._draw(field, sizes[0 if at == largest else at + 1], rng)
            for at, field in enumerate(chosen.fields)
        )
        return self._heap.build(chosen.name, *fields)


def _growth(sort: Sort, constructor: Constructor) -> tuple[int, int]:
    """Its recursive fields, and those that may recur through a mutual type."""
    fields = constructor.fields
    data = sum(f.name not in _BUILT_IN and not is_type_variable(f) for f in fields)
    return sum(sort in sorts_in(field) for field in fields), data

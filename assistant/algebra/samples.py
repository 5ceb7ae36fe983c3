"""Random values of a sort. The smallest alone would leave too many false laws standing."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from random import Random

from assistant.algebra.sorts import FIELDS, FUNCTION, RESIDUES, Constructor, Sort, sorts_in
from assistant.algebra.values import UndecidedError, Value, construct
from assistant.errors import DeclinedError

_ELEMENT_SIZE = 3
_DEEPEST = -8  # A type that has not ended this far past its size may have no values.
_BUILT_IN = ("Nat", "Int", "Bool", "Prop", "String", "List", FUNCTION, *FIELDS, *RESIDUES)


class Samples:
    def __init__(self, constructors: Callable[[Sort], list[Constructor]]) -> None:
        self._constructors = constructors
        self.construct = cache(construct)  # Equal values are one object, so they compare at once.

    def instances(self, sort: Sort) -> tuple[list[Value], bool]:
        """As `Universe.instances`."""
        rng = Random(0)
        drawn = (self.draw(sort, size % 4, rng) for size in range(16))
        return list(range(12) if sort.name == "Nat" else dict.fromkeys(drawn)), False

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
        if name == "Nat":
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
        constructors = self._constructors(sort)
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
        return self.construct(chosen.name, *fields)


def _growth(sort: Sort, constructor: Constructor) -> tuple[int, int]:
    """Its recursive fields, and those that may recur through a mutual type."""
    fields = constructor.fields
    data = sum(f.name not in _BUILT_IN for f in fields)
    return sum(sort in sorts_in(field) for field in fields), data

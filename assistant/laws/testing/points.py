"""The values of terms at seeded random points, and the energy of a law there."""

from functools import cache
from random import Random

from assistant.algebra.values import MAX_SIZE, Data, Value
from assistant.errors import DeclinedError
from assistant.laws.logic.terms import NAT, Law, Term, use_of
from assistant.laws.testing.interpreter import Interpreter, concrete
from assistant.laws.testing.procedure import UNDEFINED

Column = tuple[Value, ...]  # a term's value at each point

_ROUNDS = ((20, 3), (48, 1), (160, 4), (60, 9))  # points, and their largest size
_LEAST_POINTS = 8
_NATS_CLASSES = frozenset(
    ["DecidableEq", "BEq", "LawfulBEq", "Inhabited", "LE", "LT", "DecidableLE", "DecidableLT"]
) | {"Max", "Min", "Preorder", "PartialOrder", "LinearOrder", "Add", "Mul", "Zero", "One"}


class Points:
    def __init__(self, interpreter: Interpreter, count: int, size: int) -> None:
        self.interpreter, self.count, self._size = interpreter, count, size
        self._drawn = cache(self._draw)

    def column(self, term: Term) -> Column:
        if term.is_variable:
            return self._drawn(term)
        table = self.interpreter.table(use_of(term))
        if not term.arguments:
            return (table[()],) * self.count
        return tuple(map(table.__getitem__, zip(*map(self.column, term.arguments), strict=True)))

    def verdicts(self, law: Law) -> list[bool]:
        """The conclusion at each point where it is defined and the premises hold."""
        if not _NATS_CLASSES.issuperset(name for name, _ in law.classes):
            return []
        rows = zip(*map(self.column, (law.conclusion, *law.premises)), strict=True)
        found = [row[0] for row in rows if UNDEFINED not in row and all(row[1:])]
        if law.sides and not law.premises and all(found):
            pairs = zip(*map(self.column, law.sides), strict=True)
            found += [False for pair in pairs if _is_lopsided(*pair)][1:]
        return found

    def _draw(self, variable: Term) -> Column:
        rng, sort = Random(f"{variable} {self.count}"), concrete(variable.sort)
        draw = self.interpreter.samples.draw
        sizes = [rng.randint(0, self._size) for _ in range(self.count)]
        try:
            return tuple(size if sort == NAT else draw(sort, size, rng) for size in sizes)
        except DeclinedError:
            return (UNDEFINED,) * self.count


def _is_lopsided(one: Value, other: Value) -> bool:
    """One side overflows, and the other is neither near that nor a degenerate case."""
    value = other if one is UNDEFINED else one if other is UNDEFINED else None
    return type(value) is Data and 4 < value.size < MAX_SIZE // 2


class Tester:
    def __init__(self, interpreter: Interpreter) -> None:
        self._rounds = [Points(interpreter, count, size) for count, size in _ROUNDS]

    def energy(self, law: Law) -> float | None:
        """The share of points at which the law fails. None if too few points test it."""
        law, tested = law.renumbered(), 0
        for points in self._rounds:
            verdicts = points.verdicts(law)
            if not all(verdicts):
                return verdicts.count(False) / len(verdicts)
            tested += len(verdicts)
        # What often overflows is tested only where little happens. Unary numbers overflow early.
        values = self._rounds[2].column(law.conclusion)
        is_numeric = any(variable.sort == NAT for variable in law.variables())
        is_defined = values.count(UNDEFINED) < len(values) / (4 if is_numeric else 2)
        return 0.0 if tested >= _LEAST_POINTS and is_defined else None

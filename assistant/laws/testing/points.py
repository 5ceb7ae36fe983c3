"""The values of terms at seeded random points, and the energy of a law there."""

import contextlib
from collections.abc import Callable
from functools import partial
from random import Random

from assistant.algebra.sorts import NUMBERS, RESIDUES, Sort
from assistant.algebra.values import MAX_SIZE, Data, Operation, Value, call
from assistant.errors import DeclinedError
from assistant.laws.environment import Fact
from assistant.laws.logic.terms import CALL, NAT, Law, Term, is_type_variable
from assistant.laws.testing.interpreter import Interpreter, standard_operation, with_implicit
from assistant.laws.testing.procedure import Fuel, checked

Column = tuple[Value, ...]  # a term's value at each point
Use = tuple[str, tuple[Sort, ...]]  # a head, with the sorts of its arguments and of its result

UNDEFINED: Value = object()  # of a term that ran out of steps or grew too large

_FAULTS = (ArithmeticError, DeclinedError, RecursionError, TypeError, LookupError, AttributeError)
_MAX_REMEMBERED = 300_000
_ROUNDS = ((20, 3), (48, 1), (160, 4), (60, 9))  # points, and their largest size
_LEAST_POINTS = 8
_LOGIC: dict[str, Operation] = {
    "And": lambda a, b: a and b,
    "Or": lambda a, b: a or b,
    "ite": lambda test, yes, no: yes if test else no,
    CALL: call,
}
_NATS_CLASSES = frozenset(
    ["DecidableEq", "BEq", "LawfulBEq", "Inhabited", "LE", "LT", "DecidableLE", "DecidableLT"]
) | {"Max", "Min", "Preorder", "PartialOrder", "LinearOrder", "Add", "Mul", "Zero", "One"}


def use_of(term: Term) -> Use:
    return term.head, (*(argument.sort for argument in term.arguments), term.sort)


class Table(dict[tuple[Value, ...], Value]):
    """An operation's values, which are computed when they are first looked up."""

    def __init__(self, operation: Operation, fuel: Fuel) -> None:
        self._operation, self._fuel = operation, fuel

    def __missing__(self, arguments: tuple[Value, ...]) -> Value:
        self._fuel.fill()
        try:
            value = UNDEFINED if UNDEFINED in arguments else checked(self._operation(*arguments))
        except (*_FAULTS, ValueError):
            value = UNDEFINED
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        self[arguments] = value
        return value


class Meanings:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter = interpreter
        self.sightings: dict[Use, Fact] = {}  # where a use was read, which shows its instances
        self._tables: dict[Use, Table] = {}

    def table(self, use: Use) -> Table:
        if use not in self._tables:
            operation: Operation = lambda *_: UNDEFINED  # noqa: E731
            with contextlib.suppress(DeclinedError):
                operation = self._operation(use)
            self._tables[use] = Table(operation, self.interpreter.fuel)
        return self._tables[use]

    def _operation(self, use: Use) -> Operation:
        interpreter, environment = self.interpreter, self.interpreter.environment
        head, (*operands, result) = use[0], map(_concrete, use[1])
        if head.isdigit() and result.name in NUMBERS and result.name not in RESIDUES:
            return partial(int, head)
        if known := _LOGIC.get(head) or standard_operation(head, operands, result):
            return known
        if environment.kind(head) == "constructor":
            return partial(interpreter.samples.construct, head)
        if environment.kind(head) != "other" and (scheme := environment.scheme(head)):
            erased: Callable[[], list[Value]] = ([None] * len(scheme.written)).copy
            return with_implicit(interpreter.procedure(head), list(scheme.written), erased)
        if use not in self.sightings:
            raise DeclinedError(f"{head} cannot be evaluated")
        graph, term = self.sightings[use]
        return interpreter.compiler(graph).operation(term)


def _concrete(sort: Sort) -> Sort:
    if is_type_variable(sort):
        return NAT
    return sort._replace(arguments=tuple(map(_concrete, sort.arguments)))


class Points:
    def __init__(self, meanings: Meanings, count: int, size: int) -> None:
        self.meanings, self.count = meanings, count
        self._size = size
        self._variables: dict[Term, Column] = {}

    def column(self, term: Term) -> Column:
        if not term.is_variable:
            table = self.meanings.table(use_of(term))
            if not term.arguments:
                return (table[()],) * self.count
            return tuple(
                map(table.__getitem__, zip(*map(self.column, term.arguments), strict=True))
            )
        if term not in self._variables:
            self._variables[term] = self._drawn(term)
        return self._variables[term]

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

    def _drawn(self, variable: Term) -> Column:
        rng, sort = Random(f"{variable} {self.count}"), _concrete(variable.sort)
        draw = self.meanings.interpreter.samples.draw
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
    def __init__(self, meanings: Meanings) -> None:
        self._rounds = [Points(meanings, count, size) for count, size in _ROUNDS]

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

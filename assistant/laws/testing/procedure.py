"""Runs a definition's clauses, with a memory and a limit on its steps."""

import operator
from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import NamedTuple

from assistant.algebra.values import (
    MAX_SIZE,
    Code,
    Data,
    Operation,
    Point,
    UndecidedError,
    Value,
    construct,
)
from assistant.errors import DeclinedError
from assistant.laws.environment import is_type
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_STEPS = 1500  # for one application of a constant to values
MAX_DEPTH = 110
MAX_BITS = 256
_MAX_REMEMBERED = 200_000
_FAULTS = (ArithmeticError, DeclinedError, RecursionError, TypeError, LookupError, AttributeError)

UNDEFINED: Value = object()  # of a term that ran out of steps or grew too large

Pattern = Callable[[Value, Point], bool]  # It binds its variables in the point.


class Fuel:
    def __init__(self) -> None:
        self.depth = 0
        self.fill()

    def fill(self) -> None:
        self._left = MAX_STEPS

    def burn(self) -> None:
        self._left -= 1
        if self._left < 0 or self.depth > MAX_DEPTH:
            raise _ExhaustedError("out of steps")


class _ExhaustedError(UndecidedError, DeclinedError):
    pass


class Clause(NamedTuple):
    patterns: tuple[Pattern, ...]
    body: Code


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


class Procedure:
    """The first clause that fits gives a function's value. A predicate holds if any clause does."""

    def __init__(self, fuel: Fuel) -> None:
        self.clauses: list[Clause] = []
        self.is_predicate = False
        self._fuel = fuel
        self._known: dict[tuple[Value, ...], Value] = {}

    def __call__(self, *arguments: Value) -> Value:
        if arguments in self._known:
            return self._known[arguments]
        arity = len(self.clauses[0].patterns) if self.clauses else 0
        if len(arguments) < arity:
            return curried(self, arity, *arguments)
        fuel = self._fuel
        fuel.burn()
        fuel.depth += 1
        try:
            value = self._by_clauses(tuple(map(checked, arguments)))
        finally:
            fuel.depth -= 1
        for extra in arguments[arity:]:
            value = value(extra)
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        self._known[arguments] = checked(value)
        return value

    def _by_clauses(self, arguments: tuple[Value, ...]) -> Value:
        for patterns, body in self.clauses:
            point: Point = {}
            for fits, argument in zip(patterns, arguments, strict=False):
                if not fits(argument, point):
                    break
            else:
                if (value := body(point)) or not self.is_predicate:
                    return value
        if self.is_predicate:
            return False
        raise UndecidedError("no equation applies")


def checked(value: Value) -> Value:
    kind = type(value)
    if (kind is tuple and len(value) > MAX_SIZE) or (kind is int and value.bit_length() > MAX_BITS):
        raise UndecidedError("a value is too large")
    return value


def curried(function: Callable[..., Value], arity: int, *given: Value) -> Value:
    return function(*given) if len(given) == arity else partial(curried, function, arity, *given)


def pattern(graph: Hypergraph, term: EntityId, kind: Callable[[str], str]) -> Pattern:
    entity, head, arguments = graph[term], graph.head(term), graph.arguments(term)
    if is_type(graph, term) or graph.is_proof(term):
        return lambda _, __: True
    if entity.form in (Form.BOUND, Form.VARIABLE):
        return lambda value, point: bool(point.setdefault(term, value) == value)
    if (literal := entity.label if entity.form is Form.STRING else graph.numeral(term)) is not None:
        return lambda value, _: bool(value == literal)
    if head == "HAdd.hAdd" and (offset := graph.numeral(arguments[1])) is not None:
        rest = pattern(graph, arguments[0], kind)
        return lambda value, point: value >= offset and rest(value - offset, point)
    if head == "namedPattern":
        both = [pattern(graph, part, kind) for part in arguments[:2]]
        return lambda value, point: all(fits(value, point) for fits in both)
    if kind(head) != "constructor":
        raise DeclinedError("a pattern is no constructor")
    parameters = len(graph[graph.type_of(term)].operands)
    inner = [pattern(graph, field, kind) for field in entity.operands[parameters:]]

    def fits(value: Value, point: Point) -> bool:
        fields = _fields(value, head)
        return fields is not None and all(map(operator.call, inner, fields, repeat(point)))

    return fits


def _fields(value: Value, constructor: str) -> tuple[Value, ...] | None:
    """None if another constructor made the value."""
    if type(value) is Data:
        return value.fields if value.constructor == constructor else None
    if constructor == "List.cons":
        return (value[0], value[1:]) if value else None
    if constructor == "Nat.succ":
        return (value - 1,) if value else None
    if constructor == "Int.ofNat":
        return (value,) if value >= 0 else None
    if constructor == "Int.negSucc":
        return (-value - 1,) if value < 0 else None
    return () if value == construct(constructor) else None

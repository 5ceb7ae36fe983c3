"""Lean's values in Python.

Numbers are `int`, `Fraction` or `Surd`; truth values are `bool`; a list is a tuple; a finite set is
a frozenset; a function is a callable. Any other constructor makes `Data`.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lean_bridge.hypergraph.graph import EntityId

MAX_SIZE = 100  # constructors in one value

Value = Any
Operation = Callable[..., Value]
Point = dict[EntityId, Value]  # a value for each variable
Code = Callable[[Point], Value]

# The constructors that make Python's own values, each with the number of its fields.
NATIVE: dict[str, tuple[int, Operation]] = {
    "Nat.zero": (0, lambda: 0),
    "Nat.succ": (1, lambda n: n + 1),
    "Int.ofNat": (1, lambda n: n),
    "Int.negSucc": (1, lambda n: -n - 1),
    "Bool.true": (0, lambda: True),
    "Bool.false": (0, lambda: False),
    "List.nil": (0, tuple),
    "List.cons": (2, lambda head, tail: (head, *tail)),
}


class UndecidedError(ArithmeticError):
    """A value cannot be computed exactly at this point."""


def at_most(size: Value, cap: int) -> Value:
    if size > cap:
        raise UndecidedError("a value is too large")
    return size


class Data:
    """A constructor with its fields."""

    __slots__ = ("_hash", "constructor", "fields", "size")

    def __init__(self, constructor: str, *fields: Value) -> None:
        self.constructor, self.fields = constructor, fields
        self.size: int = at_most(1 + _size(fields), MAX_SIZE)
        self._hash = hash((_steady_hash(constructor), fields))

    def __eq__(self, other: object) -> bool:
        if type(other) is not Data or self._hash != other._hash:
            return False
        return self.constructor == other.constructor and self.fields == other.fields

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Function:
    """A function that has Lean text."""

    text: str
    apply: Callable[[Value], Value] = field(compare=False)

    def __call__(self, argument: Value) -> Value:
        return self.apply(argument)

    def __hash__(self) -> int:
        return _steady_hash(self.text)


def construct(constructor: str, *fields: Value) -> Value:
    return NATIVE[constructor][1](*fields) if constructor in NATIVE else Data(constructor, *fields)


def call(function: Value, *arguments: Value) -> Value:
    for argument in arguments:
        function = function(argument)
    return function


def _size(value: Value) -> int:
    if type(value) is tuple:
        return sum(map(_size, value))
    return value.size if type(value) is Data else 0


def _steady_hash(text: str) -> int:
    """Python's own differs in each process, and so would the order of a set's members."""
    return zlib.crc32(text.encode())

"""Values. Numbers, truth values, strings and lists are Python's own, as in the SRK."""

from typing import Any

from assistant.srk.models.surd import UndecidedError

MAX_SIZE = 100  # constructors in a value
MAX_BITS = 256

Value = Any
UNDEFINED: Value = object()  # of a term that ran out of steps or grew too large
NATIVE: dict[str, Value] = {
    "Nat.zero": lambda: 0,
    "Nat.succ": lambda n: n + 1,
    "Int.ofNat": lambda n: n,
    "Int.negSucc": lambda n: -n - 1,
    "Bool.true": lambda: True,
    "Bool.false": lambda: False,
    "List.nil": tuple,
    "List.cons": lambda head, tail: (head, *tail),
}


class Node:
    """A constructor with its fields. Equal ones are one object, so they hash at once."""

    __slots__ = ("constructor", "fields", "size")

    def __init__(self, constructor: str, fields: tuple[Value, ...]) -> None:
        self.constructor, self.fields = constructor, fields
        self.size = 1 + _size(fields)
        if self.size > MAX_SIZE:
            raise UndecidedError("a value is too large")


class Heap:
    def __init__(self) -> None:
        self._nodes: dict[tuple[str, tuple[Value, ...]], Node] = {}

    def build(self, constructor: str, *fields: Value) -> Value:
        if constructor in NATIVE:
            return NATIVE[constructor](*fields)
        if (node := self._nodes.get(key := (constructor, fields))) is None:
            node = self._nodes[key] = Node(constructor, fields)
        return node


def fields_of(value: Value, constructor: str) -> tuple[Value, ...] | None:
    """None if another constructor made it."""
    if type(value) is Node:
        return value.fields if value.constructor == constructor else None
    if constructor == "List.cons":
        return (value[0], value[1:]) if value else None
    if constructor == "Nat.succ":
        return (value - 1,) if value else None
    if constructor == "Int.ofNat":
        return (value,) if value >= 0 else None
    if constructor == "Int.negSucc":
        return (-value - 1,) if value < 0 else None
    return () if value == NATIVE[constructor]() else None


def checked(value: Value) -> Value:
    kind = type(value)
    if (kind is tuple and len(value) > MAX_SIZE) or (kind is int and value.bit_length() > MAX_BITS):
        raise UndecidedError("a value is too large")
    return value


def _size(value: Value) -> int:
    if type(value) is tuple:
        return sum(map(_size, value))
    return value.size if type(value) is Node else 0

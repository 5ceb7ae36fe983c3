"""Values, and their Lean text.

Numbers are `int`, `Fraction` or `Surd`; truth values are `bool`; a list is a tuple; a set is a
frozenset. The rest are below.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from assistant.srk.models.sorts import SETS, Sort
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import is_atomic

Value = Any
Point = dict[EntityId, Value]
Code = Callable[[Point], Value]


@dataclass(frozen=True)
class Data:
    """A constructor and its fields. One that the evaluator computed has no text."""

    constructor: str
    fields: tuple[Value, ...] = ()
    text: str = field(default="", compare=False)

    def __hash__(self) -> int:
        return hash((_steady_hash(self.constructor), self.fields))


@dataclass(frozen=True)
class Function:
    text: str
    apply: Callable[[Value], Value] = field(compare=False)

    def __call__(self, argument: Value) -> Value:
        return self.apply(argument)

    def __hash__(self) -> int:
        return _steady_hash(self.text)


def _steady_hash(text: str) -> int:
    """Python's own differs in each process, and so would the order of a set's members."""
    return zlib.crc32(text.encode())


def value_text(value: Value, sort: Sort) -> str:
    """Reads back as the value wherever Lean knows what type to expect."""
    if isinstance(value, Data | Function):
        return value.text
    if sort.name == "List":
        return f"[{', '.join(value_text(item, sort.arguments[0]) for item in value)}]"
    if sort.name in SETS:
        members = sorted(value_text(item, sort.arguments[0]) for item in value)
        return f"{{{', '.join(members)}}}" if members else "∅"
    return str(value).lower() if sort.name == "Bool" else str(value)


def operand(text: str) -> str:
    return text if is_atomic(text) else f"({text})"


def is_writable(value: Value) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(is_writable, value))
    return bool(value.text) if isinstance(value, Data) else True

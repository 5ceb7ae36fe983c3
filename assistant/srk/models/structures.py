"""Lean's operations on truth values, lists, options, pairs and finite sets."""

import math
import operator
from collections.abc import Iterable

from assistant.srk.models.arithmetic import Operation
from assistant.srk.models.sorts import FIELDS, FUNCTION, INTEGERS, SETS, Sort
from assistant.srk.models.surd import UndecidedError
from assistant.srk.models.values import Data, Value

MAX_LENGTH = 1000

_NONE = Data("Option.none", text="none")


def span(start: int, stop: int) -> range:
    if stop - start > MAX_LENGTH:
        raise UndecidedError("a range is too long")
    return range(start, stop)


def _first(items: Iterable[Value]) -> Data:
    return next((Data("Option.some", (item,)) for item in items), _NONE)


def _erase(items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    index = items.index(item) if item in items else len(items)
    return items[:index] + items[index + 1 :]


def _fold(step: Value, total: Value, items: Iterable[Value]) -> Value:
    for item in items:
        total = step(total)(item)
    return total


# Each with the number of its explicit operands.
_PLAIN: dict[str, tuple[int, Operation]] = {
    "True": (0, lambda: True),
    "False": (0, lambda: False),
    "Bool.true": (0, lambda: True),
    "Bool.false": (0, lambda: False),
    "Nat.zero": (0, lambda: 0),
    "Not": (1, operator.not_),
    "Iff": (2, operator.eq),
    "Bool.not": (1, operator.not_),
    "Bool.and": (2, operator.and_),
    "Bool.or": (2, operator.or_),
    "Bool.xor": (2, operator.xor),
    "Decidable.decide": (1, bool),
    "Prod.mk": (2, lambda *pair: Data("Prod.mk", pair)),
    "Prod.fst": (1, lambda pair: pair.fields[0]),
    "Prod.snd": (1, lambda pair: pair.fields[1]),
    "Option.none": (0, lambda: _NONE),
    "Option.some": (1, lambda item: _first([item])),
    "Option.isSome": (1, lambda option: bool(option.fields)),
    "Option.getD": (2, lambda option, default: (*option.fields, default)[0]),
    "List.nil": (0, tuple),
    "List.cons": (2, lambda item, items: (item, *items)),
    "List.length": (1, len),
    "List.reverse": (1, lambda items: items[::-1]),
    "List.tail": (1, lambda items: items[1:]),
    "List.head?": (1, _first),
    "List.getLast?": (1, lambda items: _first(items[-1:])),
    "List.take": (2, lambda count, items: items[:count]),
    "List.drop": (2, lambda count, items: items[count:]),
    "List.map": (2, lambda function, items: tuple(map(function, items))),
    "List.filter": (2, lambda test, items: tuple(filter(test, items))),
    "List.all": (2, lambda items, test: all(map(test, items))),
    "List.any": (2, lambda items, test: any(map(test, items))),
    "List.foldl": (3, _fold),
    "List.zip": (2, lambda a, b: tuple(Data("Prod.mk", p) for p in zip(a, b, strict=False))),
    "List.range": (1, lambda count: tuple(span(0, count))),
    "List.replicate": (2, lambda count, item: (item,) * len(span(0, count))),
    "Finset.range": (1, lambda count: frozenset(span(0, count))),
    "Finset.card": (1, len),
    "Finset.filter": (2, lambda test, members: frozenset(filter(test, members))),
}
# Functions that agree everywhere may differ in Python, so these are not for sorts that hold any.
_COMPARING: dict[str, tuple[int, Operation]] = {
    "Eq": (2, operator.eq),
    "Ne": (2, operator.ne),
    "List.Nodup": (1, lambda items: len(set(items)) == len(items)),
}
# These rest on `BEq`, which a user's type may define as it likes.
_TESTING: dict[str, tuple[int, Operation]] = {
    "BEq.beq": (2, operator.eq),
    "bne": (2, operator.ne),
    "List.count": (2, lambda item, items: items.count(item)),
    "List.erase": (2, _erase),
}
_ON_SETS: dict[str, tuple[int, Operation]] = {
    "Membership.mem": (2, operator.contains),
    "Union.union": (2, operator.or_),
    "Inter.inter": (2, operator.and_),
    "SDiff.sdiff": (2, operator.sub),
    "HasSubset.Subset": (2, operator.le),
    "LE.le": (2, operator.le),
}
_MAKING_SETS: dict[str, tuple[int, Operation]] = {
    "EmptyCollection.emptyCollection": (0, frozenset),
    "Singleton.singleton": (1, lambda item: frozenset([item])),
    "Insert.insert": (2, lambda item, members: members | {item}),
}
_ON_LISTS: dict[str, tuple[int, Operation]] = {
    "Membership.mem": (2, operator.contains),
    "HAppend.hAppend": (2, operator.add),
}
_ON_INTEGERS: dict[str, tuple[int, Operation]] = {
    "Finset.Icc": (2, lambda a, b: frozenset(span(a, b + 1))),
    "Finset.Ico": (2, lambda a, b: frozenset(span(a, b))),
}
TOTALS: dict[str, tuple[int, Operation]] = {
    "List.sum": (1, sum),
    "List.prod": (1, math.prod),
    "Finset.sum": (2, lambda members, term: sum(map(term, members))),
    "Finset.prod": (2, lambda members, term: math.prod(map(term, members))),
}


def _is_made_of(sort: Sort, names: tuple[str, ...]) -> bool:
    return sort.name in names and all(_is_made_of(inner, names) for inner in sort.arguments)


def _holds_function(sort: Sort) -> bool:
    return sort.name == FUNCTION or any(map(_holds_function, sort.arguments))


def structure_operation(name: str, operands: list[Sort], result: Sort) -> Operation | None:
    first = operands[0].name if operands else ""
    comparable = not any(map(_holds_function, [*operands, result]))
    lawful = (*INTEGERS, "Fin", "Bool", "List", "Option", "Prod")
    tables = (
        (_PLAIN, True),
        (_COMPARING, comparable),
        (_TESTING, all(_is_made_of(sort, lawful) for sort in operands)),
        (_ON_SETS, comparable and first in SETS),
        (_MAKING_SETS, comparable and result.name in SETS),
        (_ON_LISTS, comparable and first == "List"),
        (_ON_INTEGERS, first in INTEGERS),
        (TOTALS, result.name in (*INTEGERS, *FIELDS)),
    )
    for table, applies in tables:
        if applies and name in table and table[name][0] == len(operands):
            return table[name][1]
    return None

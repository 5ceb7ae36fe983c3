"""What Lean's standard constants mean. To evaluate one more, add a row to a table here."""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import partial, reduce

from assistant.algebra import arithmetic
from assistant.algebra.arithmetic import divide, floor, remainder, transcendental
from assistant.algebra.sorts import (
    FIELDS,
    FUNCTION,
    INTEGERS,
    NUMBERS,
    RESIDUES,
    SETS,
    Sort,
    sorts_in,
)
from assistant.algebra.values import NATIVE, Data, Operation, Value, at_most, call

MAX_LENGTH = 1000
MAX_FACTORIAL = 1000
CASTS = ("Nat.cast", "Int.cast", "Rat.cast", "Fin.val", "NNReal.toReal", "Complex.ofReal")

_Table = dict[str, tuple[int, Operation]]  # with the number of each one's explicit operands


def span(start: int, stop: int) -> range:
    return range(start, start + at_most(stop - start, MAX_LENGTH))


def _first(items: Iterable[Value]) -> Data:
    return next((Data("Option.some", item) for item in items), Data("Option.none"))


def _erase(items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    index = items.index(item) if item in items else len(items)
    return items[:index] + items[index + 1 :]


_pair = partial(Data, "Prod.mk")

# By the sort that all the operands have. The first table that fits is taken.
_ON_NUMBERS: dict[tuple[str, ...], _Table] = {
    ("Nat", "NNReal"): {"HSub.hSub": (2, lambda a, b: a - min(a, b))},
    NUMBERS: {
        "HAdd.hAdd": (2, operator.add),
        "HSub.hSub": (2, operator.sub),
        "HMul.hMul": (2, operator.mul),
        "Neg.neg": (1, operator.neg),
        **dict.fromkeys(CASTS, (1, lambda a: a)),
    },
    FIELDS: {"HDiv.hDiv": (2, divide), "Inv.inv": (1, partial(divide, 1))},
    (*INTEGERS, "Fin"): {"HDiv.hDiv": (2, arithmetic.quotient), "HMod.hMod": (2, remainder)},
    (*INTEGERS, "Rat", "Real", "NNReal", "Fin"): {
        "Min.min": (2, min),
        "Max.max": (2, max),
        "LE.le": (2, operator.le),
        "LT.lt": (2, operator.lt),
        "GE.ge": (2, operator.ge),
        "GT.gt": (2, operator.gt),
    },
    (*INTEGERS, "Rat", "Real"): {
        "abs": (1, abs),
        "Int.floor": (1, floor),
        "Int.ceil": (1, lambda a: -floor(-a)),
        "Nat.floor": (1, lambda a: max(floor(a), 0)),
        "Nat.ceil": (1, lambda a: max(-floor(-a), 0)),
    },
    INTEGERS: {
        "Dvd.dvd": (2, lambda a, b: remainder(b, a) == 0),
        "Even": (1, lambda a: a % 2 == 0),
        "Odd": (1, lambda a: a % 2 == 1),
        **dict.fromkeys(("Nat.ModEq", "Int.ModEq"), (3, lambda n, a, b: not remainder(a - b, n))),
        **dict.fromkeys(("Nat.gcd", "Int.gcd"), (2, math.gcd)),
        "Nat.lcm": (2, math.lcm),
        "Nat.Coprime": (2, lambda a, b: math.gcd(a, b) == 1),
        "Nat.Prime": (1, arithmetic.is_prime),
        "Nat.divisors": (1, lambda n: frozenset(arithmetic.divisors(n))),
        "Nat.pred": (1, lambda a: max(a - 1, 0)),
        "Nat.sqrt": (1, math.isqrt),
        "Nat.factorial": (1, lambda n: math.factorial(at_most(n, MAX_FACTORIAL))),
        "Nat.choose": (2, lambda n, k: math.comb(at_most(n, MAX_FACTORIAL), k)),
        "Int.natAbs": (1, abs),
        "Int.toNat": (1, lambda a: max(a, 0)),
        "Finset.range": (1, lambda count: frozenset(span(0, count))),
        "Finset.Icc": (2, lambda a, b: frozenset(span(a, b + 1))),
        "Finset.Ico": (2, lambda a, b: frozenset(span(a, b))),
        "Finset.Ioc": (2, lambda a, b: frozenset(span(a + 1, b + 1))),
        "Finset.Ioo": (2, lambda a, b: frozenset(span(a + 1, b))),
    },
    ("Real",): {
        "Real.sqrt": (1, arithmetic.root),
        "Real.exp": (1, transcendental(math.exp, {0: 1})),
        "Real.log": (1, transcendental(lambda a: math.log(abs(a) or 1), {0: 0, 1: 0, -1: 0})),
        "Real.sin": (1, transcendental(math.sin, {0: 0})),
        "Real.cos": (1, transcendental(math.cos, {0: 1})),
    },
}
_POWERS: _Table = {"HPow.hPow": (2, arithmetic.power)}
MAKING_NUMBERS: _Table = {
    "List.sum": (1, sum),
    "List.prod": (1, math.prod),
    "Finset.sum": (2, lambda members, term: sum(map(term, members))),
    "Finset.prod": (2, lambda members, term: math.prod(map(term, members))),
    "OfScientific.ofScientific": (3, arithmetic.decimal),
}
_ON_ANY_SORT: _Table = NATIVE | {
    "True": (0, lambda: True),
    "False": (0, lambda: False),
    "Not": (1, operator.not_),
    "Iff": (2, operator.eq),
    "Bool.not": (1, operator.not_),
    "Bool.and": (2, operator.and_),
    "Bool.or": (2, operator.or_),
    "Bool.xor": (2, operator.xor),
    "Decidable.decide": (1, bool),
    "Prod.mk": (2, _pair),
    "Prod.fst": (1, lambda pair: pair.fields[0]),
    "Prod.snd": (1, lambda pair: pair.fields[1]),
    "Option.none": (0, partial(Data, "Option.none")),
    "Option.some": (1, partial(Data, "Option.some")),
    "Option.isSome": (1, lambda option: bool(option.fields)),
    "Option.getD": (2, lambda option, default: (*option.fields, default)[0]),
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
    "List.foldl": (3, lambda step, start, items: reduce(partial(call, step), items, start)),
    "List.zip": (2, lambda a, b: tuple(map(_pair, a, b))),
    "List.range": (1, lambda count: tuple(span(0, count))),
    "List.replicate": (2, lambda count, item: (item,) * at_most(count, MAX_LENGTH)),
    "Finset.card": (1, len),
    "Finset.filter": (2, lambda test, members: frozenset(filter(test, members))),
}
# Functions that agree everywhere may differ in Python, so these are not for sorts that hold any.
_COMPARING: _Table = {
    "Eq": (2, operator.eq),
    "Ne": (2, operator.ne),
    "List.Nodup": (1, lambda items: len(set(items)) == len(items)),
}
# These rest on `BEq`, which a user's type may define as it likes.
_TESTING: _Table = {
    "BEq.beq": (2, operator.eq),
    "bne": (2, operator.ne),
    "List.count": (2, lambda item, items: items.count(item)),
    "List.erase": (2, _erase),
}
_LAWFUL_BEQ = {*INTEGERS, "Fin", "Bool", "List", "Option", "Prod"}
_ON_LISTS: _Table = {"Membership.mem": (2, operator.contains), "HAppend.hAppend": (2, operator.add)}
_ON_SETS: _Table = {
    "Membership.mem": (2, operator.contains),
    "Union.union": (2, operator.or_),
    "Inter.inter": (2, operator.and_),
    "SDiff.sdiff": (2, operator.sub),
    "HasSubset.Subset": (2, operator.le),
    "LE.le": (2, operator.le),
}
_MAKING_SETS: _Table = {
    "EmptyCollection.emptyCollection": (0, frozenset),
    "Singleton.singleton": (1, lambda item: frozenset([item])),
    "Insert.insert": (2, lambda item, members: members | {item}),
}


def operation(name: str, operands: Sequence[Sort], result: Sort) -> Operation | None:
    """A constant as a function of its explicit operands, if it is known at these sorts."""
    first, last = (operands[0].name, operands[-1].name) if operands else ("", "")
    inside = {part.name for sort in operands for part in sorts_in(sort)}
    is_uniform = len(set(operands)) == 1 and (name not in CASTS or result.name in NUMBERS)
    exponents = ("Nat", "Int", "Real") if first in FIELDS else ("Nat",)
    comparable = FUNCTION not in inside
    tables = (
        *((table, is_uniform and first in names) for names, table in _ON_NUMBERS.items()),
        (_POWERS, first in NUMBERS and last in exponents),
        (MAKING_NUMBERS, result.name in (*INTEGERS, *FIELDS)),
        (_ON_ANY_SORT, True),
        (_COMPARING, comparable),
        (_TESTING, inside <= _LAWFUL_BEQ),
        (_ON_LISTS, comparable and first == "List"),
        (_ON_SETS, comparable and first in SETS),
        (_MAKING_SETS, comparable and result.name in SETS),
    )
    for table, applies in tables:
        if applies and name in table and table[name][0] == len(operands):
            meaning = table[name][1]
            if first in NUMBERS and result.name in RESIDUES:
                return lambda *values: meaning(*values) % result.modulus
            return meaning
    return None

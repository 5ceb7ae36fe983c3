"""The simple functions that stand in for a function variable."""

from collections.abc import Callable, Iterator
from itertools import permutations

from assistant.srk.models.sorts import FIELDS, FUNCTION, INTEGERS, NUMBERS, Sort
from assistant.srk.models.values import Function, Value, value_text

_FORMULAS = (
    Function("fun x => x + 1", lambda x: x + 1),
    Function("fun x => 2 * x", lambda x: 2 * x),
    Function("fun x => x * x", lambda x: x * x),
)
_SIGNED_FORMULAS = (
    Function("fun x => -x", lambda x: -x),
    Function("fun x => 1 - x", lambda x: 1 - x),
)
_RELATIONS = (
    Function("fun x y => x = y", lambda x: lambda y: x == y),
    Function("fun x y => x ≠ y", lambda x: lambda y: x != y),
)
_ORDERS = (
    Function("fun x y => x ≤ y", lambda x: lambda y: x <= y),
    Function("fun x y => x < y", lambda x: lambda y: x < y),
)


def simple_functions(sort: Sort, values: Callable[[Sort], list[Value]]) -> Iterator[Function]:
    domain, codomain = sort.arguments
    outputs = values(codomain)[:8]
    yield from (_constant(output, codomain) for output in outputs[:2])
    if domain == codomain:
        yield Function("fun x => x", lambda x: x)
        if domain.name in (*INTEGERS, *FIELDS):
            yield from _FORMULAS
        if domain.name in ("Int", "Rat", "Real", "Complex"):
            yield from _SIGNED_FORMULAS
    if domain.name in NUMBERS and codomain == Sort(FUNCTION, (domain, Sort("Prop"))):
        yield from _RELATIONS
        if domain.name not in ("ZMod", "Complex"):
            yield from _ORDERS
    yield from (_constant(output, codomain) for output in outputs[2:])
    if domain.name in (*NUMBERS, "Bool"):
        for there, elsewhere in permutations(outputs[:3], 2):
            for place in values(domain)[:3]:
                yield _spike(sort, place, there, elsewhere)


def _constant(output: Value, codomain: Sort) -> Function:
    return Function(f"fun _ => {value_text(output, codomain)}", lambda _: output)


def _spike(sort: Sort, place: Value, there: Value, elsewhere: Value) -> Function:
    domain, codomain = sort.arguments
    at, yes, no = map(value_text, (place, there, elsewhere), (domain, codomain, codomain))
    body = f"if x = {at} then {yes} else {no}"
    if codomain.name == "Prop":
        body = f"x {'=' if there else '≠'} {at}"
    return Function(f"fun x => {body}", lambda x: there if x == place else elsewhere)

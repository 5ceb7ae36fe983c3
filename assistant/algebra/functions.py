"""The simple functions that are tried for a function variable."""

from collections.abc import Callable, Iterator
from itertools import permutations

from assistant.algebra.sorts import FIELDS, FUNCTION, INTEGERS, NUMBERS, Sort
from assistant.algebra.values import Function, Value

_FORMULAS = (
    Function("fun x => x + 1", lambda x: x + 1),
    Function("fun x => 2 * x", lambda x: 2 * x),
    Function("fun x => x * x", lambda x: x * x),
    Function("fun x => -x", lambda x: -x),
    Function("fun x => 1 - x", lambda x: 1 - x),
)
_RELATIONS = (
    Function("fun x y => x = y", lambda x: lambda y: x == y),
    Function("fun x y => x ≠ y", lambda x: lambda y: x != y),
    Function("fun x y => x ≤ y", lambda x: lambda y: x <= y),
    Function("fun x y => x < y", lambda x: lambda y: x < y),
)


def simple_functions(
    sort: Sort, values: Callable[[Sort], list[Value]], text: Callable[[Value, Sort], str]
) -> Iterator[Function]:
    domain, codomain = sort.arguments
    outputs = values(codomain)[:8]

    def constant(output: Value) -> Function:
        return Function(f"fun _ => {text(output, codomain)}", lambda _: output)

    def spike(place: Value, there: Value, elsewhere: Value) -> Function:
        at, yes, no = text(place, domain), text(there, codomain), text(elsewhere, codomain)
        body = f"if x = {at} then {yes} else {no}"
        if codomain.name == "Prop":
            body = f"x {'=' if there else '≠'} {at}"
        return Function(f"fun x => {body}", lambda x: there if x == place else elsewhere)

    yield from map(constant, outputs[:2])
    if domain == codomain:
        yield Function("fun x => x", lambda x: x)
        if domain.name in (*INTEGERS, *FIELDS):
            yield from _FORMULAS[:3] if domain.name in ("Nat", "NNReal") else _FORMULAS
    if domain.name in NUMBERS and codomain == Sort(FUNCTION, (domain, Sort("Prop"))):
        yield from _RELATIONS[:2] if domain.name in ("ZMod", "Complex") else _RELATIONS
    yield from map(constant, outputs[2:])
    if domain.name in (*NUMBERS, "Bool"):
        for there, elsewhere in permutations(outputs[:3], 2):
            yield from (spike(place, there, elsewhere) for place in values(domain)[:3])

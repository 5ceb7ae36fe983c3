"""Terms and statements at a point, by Lean's conventions. The values only guide; Lean decides."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from assistant.algebra.expression import MAX_CONSTANT_BITS, carrier, constant
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_TRIAL_DIVISION = 10**7

Number = int | Fraction
Point = Mapping[EntityId, Number]  # of variables, or of any other subterms
Compiled = Callable[[Point], Any]


class _NoValueError(ArithmeticError):
    pass


def _remainder(a: Number, b: Number) -> Number:
    return a % max(b, -b) if b else a


def _power(base: Number | None, exponent: Number | None) -> Number:
    if base is None or exponent is None:  # A point may leave a subterm without a value.
        raise _NoValueError
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if exponent.denominator != 1 or bits * abs(exponent.numerator) > MAX_CONSTANT_BITS:
        raise _NoValueError
    power: Number = (base if exponent >= 0 else Fraction(base)) ** int(exponent)
    return power


def divisors(number: int) -> list[int]:
    if number > MAX_TRIAL_DIVISION:
        raise _NoValueError
    small = [d for d in range(1, math.isqrt(number) + 1) if number % d == 0]
    return sorted({*small, *(number // d for d in small)})


def _factorial(number: int) -> int:
    if number > MAX_CONSTANT_BITS // 8:
        raise _NoValueError
    return math.factorial(number)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "HAdd.hAdd": operator.add,
    "HSub.hSub": operator.sub,
    "HMul.hMul": operator.mul,
    "HDiv.hDiv": lambda a, b: Fraction(a) / b if b else 0,
    "HMod.hMod": _remainder,
    "HPow.hPow": _power,
    "Neg.neg": operator.neg,
    "Inv.inv": lambda a: 1 / Fraction(a) if a else 0,
    "Min.min": min,
    "Max.max": max,
    "Real.sqrt": lambda a: Fraction(math.sqrt(max(a, 0))),
    "Int.floor": math.floor,
    "Int.ceil": math.ceil,
    "Nat.sqrt": math.isqrt,
    "Nat.gcd": math.gcd,
    "Nat.lcm": math.lcm,
    "Nat.factorial": _factorial,
    "Nat.divisors": divisors,
    "Finset.card": len,
    "Singleton.singleton": lambda a: [a],
    "Nat.Prime": lambda a: len(divisors(a)) == 2,
    "Even": lambda a: a % 2 == 0,
    "Odd": lambda a: a % 2 == 1,
    "Dvd.dvd": lambda a, b: _remainder(b, a) == 0,
    "Ne": operator.ne,
    "LE.le": operator.le,
    "LT.lt": operator.lt,
    "GE.ge": operator.ge,
    "GT.gt": operator.gt,
    "And": operator.and_,
    "Or": operator.or_,
    "Not": operator.not_,
    "True": lambda: True,
    "False": lambda: False,
    **dict.fromkeys(("Eq", "Iff"), operator.eq),
    **dict.fromkeys(("abs", "Int.natAbs"), abs),
    **dict.fromkeys(("Nat.cast", "Int.cast", "Rat.cast"), operator.pos),
    **dict.fromkeys(("Nat.ModEq", "Int.ModEq"), lambda m, a, b: _remainder(a - b, m) == 0),
}
_SPECIAL: dict[tuple[str, str], Callable[..., Any]] = {
    ("HSub.hSub", "Nat"): lambda a, b: max(a - b, 0),
    ("HDiv.hDiv", "Nat"): lambda a, b: a // b if b else 0,
    ("HDiv.hDiv", "Int"): lambda a, b: (a - a % abs(b)) // b if b else 0,
}


class Evaluator:
    """Uses hypotheses of the forms `∀ x, f x = …` and `∀ x, x ∈ s ↔ …` as definitions."""

    def __init__(self, graph: Hypergraph) -> None:
        self._graph = graph
        self._compiled: dict[EntityId, Compiled] = {}
        self._definitions: dict[EntityId, tuple[EntityId, EntityId]] = {}
        for fact in graph.facts:
            if graph[fact].form is Form.FORALL:
                self._learn(*graph[fact].operands)

    def _learn(self, variable: EntityId, body: EntityId) -> None:
        graph = self._graph
        if graph.head(body) in ("Eq", "Iff"):
            left, right = graph.arguments(body)
            is_use = graph[left].form is Form.CALL or graph.head(left) == "Membership.mem"
            if is_use and graph.arguments(left)[1:] == (variable,):
                defined = graph.arguments(left)[0]
                bodies = [right, *(body for _, body in self._definitions.values())]
                if defined not in graph.visible(*bodies):  # or evaluation might never end
                    self._definitions.setdefault(defined, (variable, right))

    def at(self, entity: EntityId, point: Point | None = None) -> Any:
        """A number, a truth value, or None if there is no telling."""
        try:
            return self._compile(entity)(point or {})
        except (ArithmeticError, KeyError, TypeError):
            return None

    def contains(self, collection: EntityId, number: Number, point: Point) -> bool | None:
        graph = self._graph
        inner = graph.arguments(collection)
        if graph.head(collection) == "SDiff.sdiff":
            kept, removed = (self.contains(part, number, point) for part in inner)
            return None if kept is None or removed is None else kept and not removed
        is_builder = graph.head(collection) in ("setOf", "Set.ofPred")
        definition = graph.scope(inner[0]) if is_builder else self._definitions.get(collection)
        if definition:
            holds: bool | None = self.at(definition[1], {**point, definition[0]: number})
            return holds
        members = self.at(collection, point)
        return number in members if isinstance(members, list) else None

    def _compile(self, entity: EntityId) -> Compiled:
        if entity not in self._compiled:
            self._compiled[entity] = self._structure(entity) or operator.itemgetter(entity)
        return self._compiled[entity]

    def _structure(self, entity: EntityId) -> Compiled | None:
        graph = self._graph
        head, inner, domain = graph.head(entity), graph.arguments(entity), carrier(graph, entity)
        if domain in ("Fin", "ZMod", "NNReal"):
            return None
        if (value := constant(graph, entity)) is not None:
            number = int(value) if value.denominator == 1 else value
            return lambda _: number
        if graph[entity].form is Form.ARROW:
            premise, conclusion = map(self._compile, inner)
            return lambda point: not premise(point) or conclusion(point)
        if graph[entity].form is Form.CALL and inner[0] in self._definitions:
            variable, body = self._definitions[inner[0]]
            given, result = self._compile(inner[1]), self._compile(body)
            return lambda point: result({**point, variable: given(point)})
        if head == "Membership.mem":
            member = self._compile(inner[1])
            return lambda point: self.contains(inner[0], member(point), point)
        if operation := _SPECIAL.get((head, domain), _OPERATIONS.get(head)):
            parts = [*map(self._compile, inner)]
            return lambda point: operation(*[part(point) for part in parts])
        return None

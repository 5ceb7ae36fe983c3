"""The laws among a recursion's features that hold at given states: what `conjecture` does for
definitions, done for a loop."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

from assistant.algebra.printing import applied, notation
from lean_bridge.protocol import Feature

Rows = int  # a set of rows, as bits
_NUMBERS, _LISTS = ("Nat", "Int"), ("List", "Array")
_MAX_COMBINED = 40  # features of one type
_OPERATIONS: dict[str, tuple[Sequence[str], Callable[[Any, Any], Any]]] = {
    "HAdd.hAdd": (_NUMBERS, operator.add),
    "HMul.hMul": (_NUMBERS, operator.mul),
    "max": (_NUMBERS, max),
    "min": (_NUMBERS, min),
    "HAppend.hAppend": (_LISTS, operator.add),
    "And": (("Prop",), operator.and_),
    "Or": (("Prop",), operator.or_),
}


class Candidate(NamedTuple):
    text: str
    rows: Rows  # where it holds
    cost: float
    features: tuple[Feature, ...]
    is_plain: bool = False  # a part of the statement, or a bound on a counter
    subject: Feature | None = None  # It is given as true, or as equal to a term of the others.


class _Term(NamedTuple):
    text: str
    values: tuple[Any, ...]
    features: tuple[Feature, ...]


def rows_where(flags: Iterable[object]) -> Rows:
    return sum(1 << row for row, flag in enumerate(flags) if flag)


def candidates(features: Sequence[Feature], rows: Sequence[int]) -> list[Candidate]:
    """Each holds at all of `rows`, and says something of the state. The cheapest come first."""
    by_type: dict[tuple[str, str], dict[tuple[Any, ...], _Term]] = defaultdict(dict)
    for feature in sorted(features, key=lambda feature: len(feature.text)):
        if all(feature.values[row] is not None for row in rows):
            for type_, term in _terms(feature):
                by_type[type_].setdefault(term.values, term)
    found = [
        law
        for (kind, _), terms in by_type.items()
        for law in _laws(kind, list(terms.values()), rows)
        if any(feature.is_state or feature.is_result for feature in law.features)
    ]
    return sorted(found, key=lambda law: law.cost)


def _terms(feature: Feature) -> Iterator[tuple[tuple[str, str], _Term]]:
    values = tuple(tuple(v) if isinstance(v, list) else v for v in feature.values)
    if feature.kind == "Bool":
        yield ("Prop", "Prop"), _Term(notation("Eq", feature.text, "true"), values, (feature,))
    else:
        yield (feature.kind, feature.type), _Term(feature.text, values, (feature,))


def _laws(kind: str, terms: list[_Term], rows: Sequence[int]) -> Iterator[Candidate]:
    pick = operator.itemgetter(*rows, rows[0])
    alike: dict[tuple[Any, ...], list[_Term]] = defaultdict(list)
    for term in terms:
        alike[pick(term.values)].append(term)
    varying = [term for term in terms if len(set(pick(term.values))) > 1][:_MAX_COMBINED]
    relation = "Iff" if kind == "Prop" else "Eq"
    if kind == "Prop":
        yield from _truths(terms, varying, pick)
    for group in alike.values():
        if kind != "Prop" or group[0] in varying:
            yield from (_related(relation, a, b, operator.eq) for a, b in combinations(group, 2))
    if kind in _NUMBERS:
        yield from _bounds(terms, varying, pick)
    for name, operation, a, b in _combinations(kind, terms, varying):
        left, right = pick(a.values), pick(b.values)
        if (values := tuple(map(operation, left, right))) not in (left, right):
            for whole in alike.get(values, ()):
                write = applied if name in ("max", "min") else notation
                both = tuple(map(_partial(operation), a.values, b.values))
                joined = _Term(write(name, a.text, b.text), both, a.features + b.features)
                yield _related(relation, whole, joined, operator.eq)


def _combinations(
    kind: str, terms: list[_Term], varying: list[_Term]
) -> Iterator[tuple[str, Callable[[Any, Any], Any], _Term, _Term]]:
    size = len(terms[0].values)
    small = [_Term(str(n), (n,) * size, ()) for n in (1, 2)] if kind in _NUMBERS else []
    for name, (kinds, operation) in _OPERATIONS.items():
        if kind in kinds:
            pairs = (permutations if kind in _LISTS else combinations)([*varying, *small], 2)
            yield from ((name, operation, a, b) for a, b in pairs)


def _truths(terms: list[_Term], varying: list[_Term], pick: Any) -> Iterator[Candidate]:
    for term in terms:
        if all(pick(term.values)):
            truth = _candidate(term.text, term.values, term.features, 0.7)
            yield truth._replace(subject=term.features[0], is_plain=True)
        elif not any(pick(term.values)):
            denial = notation("Not", term.text)
            if term.features[0].kind == "Bool":
                denial = notation("Eq", term.features[0].text, "false")
            yield _candidate(denial, (v is False for v in term.values), term.features, 0.8)
    for a, b in permutations(varying, 2):
        left, right = pick(a.values), pick(b.values)
        if left != right and all(map(operator.le, left, right)):
            yield _related("→", a, b, operator.le, 1.5)
        elif a.text < b.text and all(map(operator.ne, left, right)):
            yield _related("Iff", a, b._replace(text=notation("Not", b.text)), operator.ne)


def _bounds(terms: list[_Term], varying: list[_Term], pick: Any) -> Iterator[Candidate]:
    zero = _Term("0", (0,) * len(terms[0].values), ())
    for a, b in permutations([*varying, zero], 2):
        left, right = pick(a.values), pick(b.values)
        if left != right and all(map(operator.le, left, right)):
            # A bound between other terms is often true by chance, or hard to prove.
            doubt = 1.2 * 3 ** sum(not _is_plain(term.text) for term in (a, b))
            is_strict = all(map(operator.lt, left, right))
            law = ("LT.lt", a, b, operator.lt) if is_strict else ("LE.le", a, b, operator.le)
            yield _related(*law, doubt)._replace(is_plain=doubt < 2)


def _is_plain(text: str) -> bool:
    return " " not in text.removesuffix(" + 1") and not text.endswith(".sum")


def _partial(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: None if a is None or b is None else operation(a, b)


def _related(
    name: str, a: _Term, b: _Term, holds: Callable[[Any, Any], Any], doubt: float = 1.0
) -> Candidate:
    if holds is operator.eq and len(b.features) == 1 and _rank(b) > _rank(a):
        a, b = b, a
    flags = map(_partial(holds), a.values, b.values)
    law = _candidate(notation(name, a.text, b.text), flags, a.features + b.features, doubt)
    return law._replace(subject=a.features[0]) if holds is operator.eq else law


def _rank(term: _Term) -> tuple[bool, bool]:
    """For the left side of an equation: the result, or else a variable of the state."""
    is_variable = term.text.isidentifier() and any(f.is_state for f in term.features)
    return any(feature.is_result for feature in term.features), is_variable


def _candidate(
    text: str, flags: Iterable[object], features: tuple[Feature, ...], doubt: float
) -> Candidate:
    cost = doubt * (len(features) + 1 + len(text) / 40)
    return Candidate(text, rows_where(flags), cost, features)

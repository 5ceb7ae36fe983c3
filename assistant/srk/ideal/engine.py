"""Goals that follow from polynomial equations, proved by `linear_combination`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.actions.goal import Namer
from assistant.algebra.expression import Relation, assumptions, relation
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.ideal.facts import Facts
from assistant.srk.ideal.membership import MAX_POWER, find_membership
from assistant.srk.ideal.script import Script, common_denominator, product_is_nonzero
from assistant.srk.ideal.shifts import from_origin, origins
from assistant.srk.steps import respell
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

MAX_CONJUNCTS = 6

_FIELDS = ("Rat", "Real", "Complex")
_SLOW_TO_CHECK = 2500
_NUMBERS = ("Int", *_FIELDS)
_LEMMAS = (
    *("mul_left_cancel₀", "mul_inv_cancel₀", "mul_ne_zero", "div_ne_zero", "pow_ne_zero"),
    *("ne_of_gt", "sub_ne_zero", "sub_eq_zero", "pow_eq_zero_iff"),
)


@dataclass(frozen=True)
class _Claim:
    """After `opening`, the goal is `left = right`, or `False` if there are no sides."""

    ring: EntityId
    sides: tuple[EntityId, EntityId] | None
    opening: list[str]
    assumed: list[tuple[str, Relation]]


def read(query: Query) -> Reading:
    if "linear_combination" not in query.vocabulary.operators:
        raise DeclinedError("`linear_combination` is not imported")
    reading = _read_conjuncts(query)
    witnesses = (respell(query, witness, _LEMMAS) for witness in reading.witnesses)
    return Reading(reading.energy, tuple(filter(None, witnesses)))


def _read_conjuncts(query: Query) -> Reading:
    graph = query.graph
    parts, rest = [], graph.target
    while graph.head(rest) == "And":
        first, rest = graph.arguments(rest)
        parts.append(first)
    if len(parts) >= MAX_CONJUNCTS:
        raise DeclinedError("too many conjuncts")
    readings = [_read_part(query, part) for part in [*parts, rest]]
    if not parts:
        return readings[0]
    energy = sum(reading.energy for reading in readings) / len(readings)
    found = [reading.witnesses[0] for reading in readings if reading.witnesses]
    if len(found) < len(readings):
        return Reading(energy)
    split = f"refine ⟨{', '.join('?_' for _ in found)}⟩"
    if not all(witness.closes for witness in found):
        return Reading(energy, (Witness((split,), closes=False, weight=0.6),))
    steps = ["· " + "; ".join(witness.steps) for witness in found]
    return Reading(energy, (Witness((split, *steps), weight=0.95),))


def _read_part(query: Query, target: EntityId) -> Reading:
    graph = query.graph
    namer = Namer({graph[local.entity].label for local in graph.context})
    if graph.head(target) == "Dvd.dvd":
        return _divide(query, target, namer)
    return _prove(query, _claim(graph, target, namer), namer)


def _claim(graph: Hypergraph, target: EntityId, namer: Namer) -> _Claim:
    opening, assumed = [], []
    while graph.head(target) == "Or":
        first, target = graph.arguments(target)
        if not (case := relation(graph, first)) or case.symbol != "=":
            raise DeclinedError("a case is not an equation")
        name = namer("h")
        opening.append(f"refine Classical.or_iff_not_imp_left.mpr fun {name} => ?_")
        assumed.append((name, case._replace(symbol="≠")))
    found = relation(graph, target)
    if found and found.symbol == "=":
        return _Claim(graph.type_of(found.left), (found.left, found.right), opening, assumed)
    if found and found.symbol == "≠":
        name = namer("h")
        assumed.append((name, found._replace(symbol="=")))
        return _Claim(graph.type_of(found.left), None, [*opening, f"intro {name}"], assumed)
    if graph.head(target) == "False":
        for _, statement in reversed(assumptions(graph)):
            known = relation(graph, statement)
            if known and known.symbol == "=" and _is_ring(graph, graph.type_of(known.left)):
                return _Claim(graph.type_of(known.left), None, opening, assumed)
    raise DeclinedError("the goal is not an equation")


def _has_instance(graph: Hypergraph, ring: EntityId, *classes: str) -> bool:
    types = (graph.type_of(local.entity) for local in graph.context)
    return any(graph.head(t) in classes and graph.arguments(t) == (ring,) for t in types)


def _is_ring(graph: Hypergraph, ring: EntityId) -> bool:
    if graph.head(ring) == "Polynomial":
        return _is_ring(graph, graph.arguments(ring)[0])
    is_known = graph.head(ring) in (*_NUMBERS, "ZMod")
    return is_known or _has_instance(graph, ring, "CommRing", "Field")


def _facts(query: Query, ring: EntityId, assumed: list[tuple[str, Relation]]) -> Facts:
    if not _is_ring(query.graph, ring):
        raise DeclinedError("the terms are not of a commutative ring")
    return Facts(query, ring, assumed)


def _prove(query: Query, claim: _Claim, namer: Namer) -> Reading:
    graph, ring = query.graph, claim.ring
    facts = _facts(query, ring, claim.assumed)
    lifter = facts.lifter
    gap = lifter.gap(*claim.sides) if claim.sides else Polynomial.constant(1)
    facts.add_identities()
    is_numeric = graph.head(ring) in _NUMBERS
    is_domain = is_numeric or _has_instance(graph, ring, "Field", "IsDomain")
    target = lifter.clear(gap)
    equations = [lifter.clear(fact.polynomial) for fact in facts.zero]
    nonzero = [f for f in facts.nonzero if not f.polynomial.unknowns & lifter.inverted.keys()]
    nonzero = nonzero if is_domain and equations else []
    groups = [target.numerator], [e.numerator for e in equations], [f.polynomial for f in nonzero]
    if equations and not lifter.inverted:
        lifter.origins = origins([polynomial for group in groups for polynomial in group])
    (goal,), generators, units = ([from_origin(p, lifter.origins) for p in g] for g in groups)
    power = MAX_POWER if is_domain and not target.factors else 1
    found = find_membership(goal, generators, units, power, query.remaining)
    if (certificate := found.certificate) is None:
        return Reading(found.energy)
    scale = 1 if graph.head(ring) in _FIELDS else common_denominator(certificate.cofactors)
    if scale != 1 and not is_numeric:
        raise DeclinedError("the certificate divides by a number that may be zero in this ring")
    script = Script(query, facts, namer)
    factors = [nonzero[place] for place in certificate.factors]
    multiplier = math.prod((f.polynomial for f in factors), start=Polynomial.constant(1))
    reasons = [fact.proof for fact in factors] + [*map(script.divisor_is_nonzero, target.factors)]
    if scale != 1 or not (reasons or claim.sides):
        reasons.append(script.number_is_nonzero(scale, ring))
    last = script.combination(
        [cofactor * scale for cofactor in certificate.cofactors],
        equations,
        {unknown: c * multiplier for unknown, c in target.corrections.items()},
    )
    steps = claim.opening + script.steps
    if certificate.power > 1:
        root = f"(pow_eq_zero_iff (n := {certificate.power}) (by decide)).mp"
        steps.append(f"refine sub_eq_zero.mp ({root} ?_)")
    if reasons:
        cancel = "mul_left_cancel₀ " if claim.sides else ""
        steps.append(f"refine {cancel}{product_is_nonzero(reasons)} ?_")
    weight = 0.95 if script.closes else 0.6
    if lifter.origins and _expanded_size(certificate.cofactors, generators) > _SLOW_TO_CHECK:
        weight = 0.02  # It is better found again once the geometry engine has moved the origin.
    return Reading(0.0, (Witness((*steps, last), script.closes, weight),))


def _expanded_size(cofactors: Sequence[Polynomial], generators: Sequence[Polynomial]) -> int:
    """The terms that `ring` multiplies out, if each unknown stands for a difference."""

    def size(polynomial: Polynomial) -> int:
        return sum(1 << len(monomial) for monomial in polynomial.terms)

    return sum(size(c) * size(g) for c, g in zip(cofactors, generators, strict=True))


def _divide(query: Query, target: EntityId, namer: Namer) -> Reading:
    """`a ∣ b` holds if `b` is in the ideal once `a` joins it, and `a`'s cofactor is the witness."""
    divisor, multiple = query.graph.arguments(target)
    facts = _facts(query, query.graph.type_of(divisor), [])
    lifter = facts.lifter
    modulus, goal = lifter.lift(divisor).numerator, lifter.lift(multiple).numerator
    if lifter.inverted or not modulus.degree:
        raise DeclinedError("the divisor is not a polynomial")
    generators = [modulus, *(fact.polynomial for fact in facts.zero)]
    found = find_membership(goal, generators, max_power=1, poll=query.remaining)
    if found.certificate is None:
        return Reading(found.energy)
    if common_denominator(found.certificate.cofactors) != 1:
        raise DeclinedError("the quotient has fractions in it")
    quotient, *cofactors = found.certificate.cofactors
    equations = [lifter.clear(generator) for generator in generators[1:]]
    last = Script(query, facts, namer).combination(cofactors, equations, {})
    return Reading(
        0.0, (Witness((f"refine ⟨{quotient.text(lifter.name)}, ?_⟩", last), weight=0.95),)
    )

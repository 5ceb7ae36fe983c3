"""Goals that follow from polynomial equations, proved by `linear_combination`."""

from collections.abc import Sequence
from typing import NamedTuple

from assistant.actions.goal import Namer
from assistant.algebra.expression import FIELDS, has_instance, relation
from assistant.algebra.membership import MAX_POWER, find_membership
from assistant.algebra.polynomial import ONE, Polynomial, content, product
from assistant.algebra.printing import bullet
from assistant.algebra.shifts import shifted
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.ideal.facts import Facts
from assistant.srk.ideal.script import Script
from assistant.srk.lift import Lifter, Proved, comparisons
from assistant.srk.steps import chained, focused, respell
from lean_bridge.hypergraph.graph import EntityId, Hypergraph
from lean_bridge.text.brackets import argument

MAX_CONJUNCTS = 6

_SLOW_TO_CHECK = 2500
_NUMBERS = ("Int", *FIELDS)
_LEMMAS = (
    *("mul_left_cancel₀", "mul_inv_cancel₀", "mul_ne_zero", "div_ne_zero", "pow_ne_zero"),
    *("ne_of_gt", "sub_ne_zero", "sub_eq_zero", "pow_eq_zero_iff"),
)


class _Claim(NamedTuple):
    """After `opening`, the goal is `left = right`, or `False` if there are no sides."""

    ring: EntityId
    sides: tuple[EntityId, EntityId] | None
    opening: list[str]
    assumed: list[Proved]


def read(query: Query) -> Reading:
    if "linear_combination" not in query.vocabulary.operators:
        raise DeclinedError("`linear_combination` is not imported")
    parts = [query.graph.target]
    while query.graph.head(parts[-1]) == "And":
        parts[-1:] = query.graph.arguments(parts[-1])
    if len(parts) > MAX_CONJUNCTS:
        raise DeclinedError("too many conjuncts")
    readings = [
        _divide(query, part) if query.graph.head(part) == "Dvd.dvd" else _prove(query, part)
        for part in parts
    ]
    found = [witness for reading in readings for witness in reading.witnesses]
    witness = respell(query, _conjunction(found), _LEMMAS) if len(found) == len(parts) else None
    return Reading(sum(r.energy for r in readings) / len(parts), (witness,) if witness else ())


def _conjunction(parts: list[Witness]) -> Witness:
    if len(parts) == 1:
        return parts[0]
    split = f"refine ⟨{', '.join('?_' for _ in parts)}⟩"
    if not all(part.closes for part in parts):
        return Witness((split,), closes=False, weight=0.6)
    return Witness((split, *(line for part in parts for line in bullet(part.steps))), weight=0.95)


def _claim(query: Query, target: EntityId, namer: Namer) -> _Claim:
    graph, opening, assumed = query.graph, [], []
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
        for _, known in reversed(list(comparisons(query))):
            if known.symbol == "=" and _is_ring(graph, graph.type_of(known.left)):
                return _Claim(graph.type_of(known.left), None, opening, assumed)
    raise DeclinedError("the goal is not an equation")


def _is_ring(graph: Hypergraph, ring: EntityId) -> bool:
    if graph.head(ring) == "Polynomial":
        return _is_ring(graph, graph.arguments(ring)[0])
    return graph.head(ring) in (*_NUMBERS, "ZMod") or has_instance(graph, ring, "CommRing", "Field")


def _facts(query: Query, ring: EntityId, assumed: list[Proved]) -> Facts:
    if not _is_ring(query.graph, ring):
        raise DeclinedError("the terms are not of a commutative ring")
    return Facts(query, ring, assumed)


def _prove(query: Query, statement: EntityId) -> Reading:
    graph, namer = query.graph, query.namer()
    ring, sides, opening, assumed = _claim(query, statement, namer)
    facts = _facts(query, ring, assumed)
    target = facts.clear(facts.difference(*sides) if sides else ONE)
    facts.add_identities()
    is_numeric = graph.head(ring) in _NUMBERS
    is_domain = is_numeric or has_instance(graph, ring, "Field", "IsDomain")
    equations = [facts.clear(equation.gap).numerator for equation in facts.zero]
    nonzero = [fact for fact in facts.nonzero if fact.gap.unknowns.isdisjoint(facts.divisors)]
    nonzero = nonzero if is_domain and equations else []
    lists = [[target.numerator], equations, [fact.gap for fact in nonzero]]
    can_shift = equations and not facts.divisors
    origins, ((goal,), generators, units) = shifted(*lists) if can_shift else ({}, lists)
    max_power = MAX_POWER if is_domain and not target.factors else 1
    found = find_membership(goal, generators, units, max_power, query.remaining)
    if found.certificate is None:
        return Reading(found.energy)
    cofactors, power, places = found.certificate
    scale = 1 if graph.head(ring) in FIELDS else content(*cofactors).denominator
    if scale != 1 and not is_numeric:
        raise DeclinedError("the certificate divides by a number that may be zero in this ring")
    script = Script(facts, namer, origins)
    reasons = [nonzero[place].nonzero for place in places]
    reasons += map(script.divisor_is_nonzero, target.factors)
    if scale != 1 or not (reasons or sides):
        reasons.append(f"show ({scale} : {query.spell(ring)}) ≠ 0 by norm_num")
    multiplier = product(nonzero[place].gap for place in places)
    inverses = {unknown: c * multiplier for unknown, c in target.corrections.items()}
    last = script.combination([cofactor * scale for cofactor in cofactors], inverses)
    steps = opening + script.steps
    if power > 1:
        steps.append(f"refine sub_eq_zero.mp ((pow_eq_zero_iff (n := {power}) (by decide)).mp ?_)")
    if reasons:
        cancel = "mul_left_cancel₀ " if sides else ""
        steps.append(f"refine {cancel}{argument(chained('mul_ne_zero', reasons))} ?_")
    weight = 0.95 if script.closes else 0.6
    if origins and _expanded_size(cofactors, generators) > _SLOW_TO_CHECK:
        weight = 0.02  # It is better found again once the geometry engine has moved the origin.
    return Reading(0.0, (Witness(focused([*steps, last]), script.closes, weight),))


def _expanded_size(cofactors: Sequence[Polynomial], generators: Sequence[Polynomial]) -> int:
    """The terms that `ring` multiplies out, if each unknown stands for a difference."""

    def size(polynomial: Polynomial) -> int:
        return sum(1 << len(monomial) for monomial in polynomial.terms)

    return sum(size(c) * size(g) for c, g in zip(cofactors, generators, strict=True))


def _divide(query: Query, statement: EntityId) -> Reading:
    """`a ∣ b` holds if `b` is in the ideal once `a` joins it, and `a`'s cofactor is the witness."""
    divisor, multiple = query.graph.arguments(statement)
    if query.graph.head(query.graph.type_of(divisor)) == "Nat":
        return _divide_naturals(query, divisor, multiple)
    facts = _facts(query, query.graph.type_of(divisor), [])
    modulus, goal = facts.lift(divisor), facts.lift(multiple)
    if facts.divisors or not modulus.degree:
        raise DeclinedError("the divisor is not a polynomial")
    generators = [modulus, *(equation.gap for equation in facts.zero)]
    found = find_membership(goal, generators, max_power=1, poll=query.remaining)
    if found.certificate is None:
        return Reading(found.energy)
    quotient, *cofactors = found.certificate.cofactors
    if content(quotient, *cofactors).denominator != 1:
        raise DeclinedError("the quotient has fractions in it")
    first = f"refine ⟨{quotient.text(facts.name)}, ?_⟩"
    last = Script(facts, query.namer(), {}).combination(cofactors, {})
    return Reading(0.0, (Witness((first, last), weight=0.95),))


def _divide_naturals(query: Query, divisor: EntityId, multiple: EntityId) -> Reading:
    """Equations cannot be combined without subtraction, so it must be a factor as it stands."""
    lifter = Lifter(query)
    factor, whole = lifter.lift(divisor), lifter.lift(multiple)
    if not factor.degree:
        raise DeclinedError("the divisor is not a polynomial")
    quotient, rest = whole.divide(factor, max(factor.unknowns))
    if rest or any(c < 0 or c.denominator != 1 for c in quotient.coefficients):
        raise DeclinedError("the divisor is no factor")
    return Reading(0.0, (Witness((f"exact ⟨{quotient.text(lifter.name)}, by ring⟩",)),))

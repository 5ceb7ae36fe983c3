"""The points where a function takes a value, if polynomials define it and they are rational."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.algebra.expression import carrier
from assistant.algebra.polynomial import Polynomial
from assistant.srk.arithmetic.guessing import SAMPLES, guess
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.arithmetic.rules import Rule, numeral, rules
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

_MEMBERSHIP = ("Set.mem_preimage", "Set.mem_singleton_iff")


def list_preimages(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    for entity in graph.visible(problem.target):
        if graph.head(entity) == "Set.toFinset" and not graph.free_bound[entity]:
            inner = graph.arguments(entity)[0]
            if graph.head(inner) == "Set.preimage":
                function, values = graph.arguments(inner)
                if isinstance(level := problem.evaluator.at(values), list):
                    yield from _listed(problem, entity, function, level[0])


def _listed(
    problem: Problem, finset: EntityId, function: EntityId, level: Fraction
) -> Iterator[Witness]:
    graph, namer = problem.graph, problem.namer()
    listed, point = namer("h"), namer("x")
    members: set[Fraction] = set()
    instances, splits = [], []
    for rule in rules(problem):
        left = graph.arguments(rule.conclusion)[0] if graph.head(rule.conclusion) == "Eq" else None
        is_piece = rule.calls == (left,) and graph.arguments(rule.calls[0])[0] == function
        if not is_piece or len(rule.variables) != 1:
            continue
        if (piece := _piece(problem, rule, level)) is None:
            return
        slope, shift, roots = piece
        members, name, side = members | roots, namer("h"), namer("h")
        if slope == 1 and not shift:
            instances.append(f"have {name} := {rule.proof} {point}")
        else:
            inverse = (Polynomial.unknown(0) - Polynomial.constant(shift)) * (1 / slope)
            moved = f"{rule.proof} {argument(inverse.text(lambda _: point))}"
            same = f"congrArg {problem.argument(function)} (show {point} = _ by ring)"
            instances.append(f"have {name} := ({same}).trans ({moved})")
        if len(rule.binders) == 2:
            cases = f"(Classical.em _).imp_left fun {side} => And.intro {side} ({name} {side})"
            splits.append(f"obtain ⟨{side}, {name}⟩ | {side} := {cases}")
    if not members:
        return
    laws = ["Set.mem_toFinset", *_MEMBERSHIP, *["Finset.mem_insert"] * (len(members) > 1)]
    claim = f"{problem.query.spell(finset)} = {{{', '.join(map(numeral, sorted(members)))}}}"
    steps = (
        f"suffices {listed} : {claim} by norm_num [{listed}]",
        f"ext {point}",
        f"simp only [{', '.join(laws)}, Finset.mem_singleton]",
        *instances,
    )
    yield Witness((*steps, "grind"), weight=0.8)
    if splits and len(members) == 1:
        both_ways = [*splits, "constructor", f"intro {namer('h')}", "nlinarith"]
        yield Witness((*steps, " <;> ".join(both_ways)), weight=0.6)
    yield Witness((*steps, *[" <;> ".join(splits)] * bool(splits)), closes=False, weight=0.6)


def _piece(
    problem: Problem, rule: Rule, level: Fraction
) -> tuple[Fraction, Fraction, set[Fraction]] | None:
    """For `f (a * x + b) = p x`: `a`, `b`, and the arguments at which it gives the level."""
    graph, at, (variable,) = problem.graph, problem.evaluator.at, rule.variables
    call, body = graph.arguments(rule.conclusion)
    places = [at(graph.arguments(call)[-1], {variable: x}) for x in range(3)]
    values = [at(body, {variable: x}) for x in range(SAMPLES)]
    if None in places or None in values or carrier(graph, variable) not in FIELD_NAMES:
        return None
    shift, slope = Fraction(places[0]), Fraction(places[1] - places[0])
    formula = guess([value - level for value in values])
    if not formula or not slope or places[2] != shift + 2 * slope:
        return None
    linear = (
        factor.coeffs() for factor, _ in formula.numerator.factor()[1] if factor.degree() == 1
    )
    roots = (Fraction(-int(constant), int(leading)) for constant, leading in linear)
    fit = (x for x in roots if all(at(premise, {variable: x}) for premise in rule.binders[1:]))
    return slope, shift, {slope * x + shift for x in fit}

"""Plane geometry. Proofs go through coordinates to the ideal and cone engines."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from assistant.algebra.expression import relation
from assistant.algebra.membership import MacaulaySystem
from assistant.algebra.shifts import shifted
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Refutation, Witness
from assistant.srk.geometry import coordinates, notation
from assistant.srk.geometry.origin import steps_to_origin
from assistant.srk.geometry.theorem import Theorem
from assistant.srk.models.countermodel import Countermodel, refute_with
from assistant.srk.models.statement import Statement
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

_TARGET = "⊢"
_ENERGY_SECONDS = 0.5
_SUM_OF_POINTS = {
    "Prod.fst": "Prod.fst_add",
    "Prod.snd": "Prod.snd_add",
    "WithLp.ofLp": "PiLp.add_apply",
}


def read(query: Query) -> Reading:
    """The witness leaves a goal in coordinates, for the other engines to finish."""
    if not query.has_mathlib:
        raise DeclinedError("Mathlib's tactics are not imported")
    graph, theorem = query.graph, None
    with contextlib.suppress(DeclinedError):
        theorem = Theorem(query, Statement(query, graph, graph.target))
    moves = steps_to_origin(query, theorem) if theorem else []
    statements = (graph.target, *graph.facts)
    if moves and not any(coordinates.lemmas(graph, statement, "_") for statement in statements):
        witnesses = [Witness(_in_offsets(graph, moves), closes=False, lossless=True)]
    else:  # Squaring needs the sign of both sides, which `positivity` may not know.
        witnesses = [_in_coordinates(query, moves, square) for square in (True, False)]
    energy = _energy(query.within(_ENERGY_SECONDS), theorem) if theorem else 1.0
    return Reading(energy, tuple(dict.fromkeys(witnesses)))


def _energy(query: Query, theorem: Theorem) -> float:
    """How far the claimed equations are from the assumed ones' multiples of no higher degree."""
    _, (claims, zero) = shifted(theorem.claims, theorem.zero)
    degree = max((polynomial.degree for polynomial in (*claims, *zero)), default=0)
    try:
        residuals = [
            MacaulaySystem(claim, zero, degree, query.remaining).residual() if claim else 0.0
            for claim in claims
        ]
    except DeclinedError:
        return 1.0
    return max(residuals, default=1.0)


def _in_offsets(graph: Hypergraph, moves: list[str]) -> tuple[str, ...]:
    """For a figure that is in coordinates already."""
    heads = {graph.head(entity) for entity in graph.visible(graph.target, *graph.facts)}
    lemmas = [lemma for head, lemma in _SUM_OF_POINTS.items() if head in heads]
    return (*moves, f"simp only [{', '.join(lemmas)}] at *") if lemmas else tuple(moves)


def _in_coordinates(query: Query, moves: list[str], square: bool) -> Witness:
    graph, namer = query.graph, query.namer()
    collinear = namer("collinear")
    places = {
        graph[local.entity].label: fact
        for local, fact in zip(graph.hypotheses, graph.facts, strict=True)
    } | {_TARGET: graph.target}
    steps = list(moves)
    lemmas = ["PiLp.add_apply"] if moves else []
    squarings: dict[str, list[str]] = defaultdict(list)
    rewritten, roots = [], False
    for place, statement in places.items():
        if place != _TARGET and (sides := _distinct_points(graph, statement)):
            steps.append(f"replace {place} := pow_pos (dist_pos.2 {place}) 2")
            lemmas += coordinates.DISTANCE_SQUARED
            lemmas += [name for s in sides for name in coordinates.lemmas(graph, s, collinear)]
        elif needed := coordinates.lemmas(graph, statement, collinear):
            lemmas += needed
            squared = coordinates.squaring(graph, statement) if square else None
            if squared is None:
                roots |= coordinates.has_bare_length(graph, statement)
            elif place != _TARGET and coordinates.has_unknown_sign(graph, statement):
                steps.append(f"replace {place} := congrArg (· ^ 2) {place}")
            else:
                squarings[squared[0]].append(place)
            lemmas += squared[1] if squared else []
        elif not (moves and any(notation.is_point(graph, t) for t in graph.visible(statement))):
            continue
        rewritten.append(place)
    if not rewritten:
        raise DeclinedError("nothing is said of points")
    for reason in _sides_used_as_lines(graph, places):
        rewritten.insert(0, name := namer("h"))
        steps.append(f"have {name} := pow_pos (dist_pos.2 ({reason})) 2")
        lemmas += coordinates.DISTANCE_SQUARED
    steps += [rewrite + _at(at) for rewrite, at in squarings.items()]
    lemmas = coordinates.with_roots(lemmas) if roots else lemmas
    steps.append(f"simp only [{', '.join(dict.fromkeys(lemmas))}]{_at(rewritten)}")
    if collinear in lemmas:
        steps = [*coordinates.collinearity_lemma(collinear), *steps, f"clear {collinear}"]
    return Witness(tuple(steps), closes=False, weight=0.3 if roots else 1.0, lossless=not roots)


def refute(query: Query) -> Refutation | None:
    return refute_with(query, _countermodels)


def _at(places: list[str]) -> str:
    return "" if places == [_TARGET] else f" at {' '.join(places)}"


def _distinct_points(graph: Hypergraph, statement: EntityId) -> tuple[EntityId, ...]:
    found = relation(graph, statement)
    return found[1:] if found and found.symbol == "≠" and notation.is_point(graph, found[1]) else ()


def _sides_used_as_lines(graph: Hypergraph, places: dict[str, EntityId]) -> Iterator[str]:
    """Proofs that two corners of a triangle differ. Over ℂ its sides could have length zero."""
    lines = [set(notation.collinear_points(graph, fact) or ()) for fact in graph.facts]
    for place, statement in places.items():
        if place == _TARGET or graph.head(statement) != "Not":
            continue
        corners = notation.collinear_points(graph, graph.arguments(statement)[0]) or ()
        for (i, a), (j, b) in combinations(zip("₁₂₃", corners, strict=False), 2):
            if any({a, b} <= line for line in lines):
                yield f"ne{i}{j}_of_not_collinear {place}"


def _countermodels(query: Query, statement: Statement) -> Iterator[Countermodel]:
    theorem, graph = Theorem(query, statement), statement.graph
    has_lines = any(graph.head(entity) == "Collinear" for entity in range(len(graph.entities)))
    preamble = coordinates.collinearity_lemma("collinear") if has_lines else ()
    for values in theorem.models(conclusion=False):
        arguments = {}
        for binder, unknowns in theorem.variables.items():
            form = "!₂[{}]" if notation.is_plane(graph, binder.type) else "({})"
            text = ", ".join(str(values[unknown]) for unknown in unknowns)
            arguments[binder] = form.format(text) if len(unknowns) > 1 else text
        holds = partial(theorem.figure.holds, coordinates=values)
        yield Countermodel(arguments, holds, partial(_computation, graph), preamble)


def _computation(graph: Hypergraph, statement: EntityId) -> str:
    lemmas = coordinates.lemmas(graph, statement, "collinear")
    has_roots = coordinates.has_bare_length(graph, statement)
    plain = _evaluation(coordinates.with_roots(lemmas) if has_roots else lemmas)
    if squared := coordinates.squaring(graph, statement):
        return f"first | ({squared[0]} <;> {_evaluation(lemmas + squared[1])}) | ({plain})"
    return plain


def _evaluation(lemmas: list[str]) -> str:
    return f"simp only [{', '.join(dict.fromkeys(lemmas))}] <;> norm_num" if lemmas else "norm_num"

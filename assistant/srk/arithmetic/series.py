"""A long sum or product over a field has a closed form, which induction proves."""

import operator
from collections.abc import Iterator
from itertools import accumulate

from assistant.algebra.expression import carrier
from assistant.algebra.printing import number
from assistant.srk.arithmetic.guessing import CLEARINGS, SAMPLES, guess
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.arithmetic.rules import is_call
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

_FOLDS = {"Finset.sum": (operator.add, 0), "Finset.prod": (operator.mul, 1)}


def close_series(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    for entity in problem.subterms:
        if graph.head(entity) in _FOLDS and carrier(graph, entity) in FIELD_NAMES:
            yield from _closed_form(problem, entity)


def _closed_form(problem: Problem, series: EntityId) -> Iterator[Witness]:
    graph, at, fold = problem.graph, problem.at, problem.graph.head(series)
    indices, function = graph.arguments(series)
    span, scope = graph.head(indices).removeprefix("Finset."), graph.scope(function)
    if span not in ("range", "Icc") or not scope or carrier(graph, scope.variable) != "Nat":
        return
    *lower, upper = graph.arguments(indices)
    first, last = at(lower[0]) if lower else 0, at(upper)
    lemma = f"{fold}_range_succ" if span == "range" else f"{fold}_Icc_succ_top"
    has_calls = any(is_call(graph, entity) for entity in graph.visible(scope.body))
    if first is None or has_calls or not problem.knows(lemma):
        return
    offset = max(first - 1, 0)  # The law's upper bound is `offset + n`.
    if (last is None and offset) or (last is not None and last - offset < SAMPLES):
        return
    terms = [at(scope.body, {scope.variable: first + k}) for k in range(SAMPLES)]
    if None in terms:
        return
    partial = list(accumulate(terms, _FOLDS[fold][0], initial=_FOLDS[fold][1]))
    if (formula := guess(partial[span == "Icc" and first == 0 :])) is None:
        return
    namer, field = problem.namer(), FIELD_NAMES[carrier(graph, series)]
    law, result, n, known = namer("h"), namer("h"), namer("n"), namer("ih")
    bounds = f"{first} " * bool(lower) + (f"({offset} + {n})" if offset else n)
    claim = f"{fold} (Finset.{span} {bounds}) {problem.argument(function)}"
    peeled = "← Nat.add_assoc, " * bool(offset) + lemma + " (by omega)" * bool(lower)
    cases = f"| zero => norm_num | succ {n} {known} => rw [{peeled}, {known}]; push_cast"
    stated = f"have {law} ({n} : ℕ) : {claim} = ({formula.text(n)} : {field})"
    if last is None:
        instance = f"have {result} := {law} {problem.argument(upper)}"
    else:
        value, proof = number(formula.at(last - offset)), f"({law} {last - offset}).trans"
        instance = f"have {result} : {problem.argument(series)} = {value} := {proof} (by norm_num)"
    places = [
        graph[local.entity].label
        for local, fact in zip(graph.hypotheses, graph.facts, strict=True)
        if series in graph.visible(fact)
    ]
    places += ["⊢"] * (series in graph.visible(problem.target))
    rewrite = f"rewrite [{result}]" + f" at {' '.join(places)}" * (places != ["⊢"])
    divides = formula.denominator.degree() or problem.heads(scope.body) & {"HDiv.hDiv", "Inv.inv"}
    for rank, finish in enumerate((*CLEARINGS * bool(divides), "ring1"), 1):
        proved = f"{stated} := by induction {n} with {cases}; {finish}"
        steps = (proved, instance, rewrite, f"clear {law} {result}")
        yield Witness(steps, closes=False, weight=0.9 / rank, lossless=True)

"""Induction and case analysis on data.

What to induct on is read off the patterns of the goal's functions. The lemma prover uses only
`inductions` and `unblocking_cases`, which follow those patterns.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from assistant.actions.action import Action, Built, Lemma, Pointer, act
from assistant.actions.goal import INTEGERS, ORDERS, WORDS, Goal
from assistant.premises.origin import is_own
from assistant.sources.candidate import Candidate, closer, step
from assistant.sources.rules.closers import finishers, grind_with_own
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["induction"]
_RECURSIVE_NOTIONS = {"Finset.range", "Finset.Icc", "Nat.factorial", "Nat.choose", "Nat.fib"}
# What these are made of is no help in a proof.
_ABSTRACT = {"Int", "Rat", "Real", "Complex", "Finset", "String", "Char", "Array", "Vector", *WORDS}
_MAX_SUBJECTS, _MAX_CALLS = 2, 3


def inductions(goal: Goal) -> Iterator[Candidate]:
    """Those that follow the recursion in the goal, the most promising first."""
    damping = goal.induction_damping
    for variable, share in _subjects(goal).items():
        yield from _on_data(goal, variable, W["under_recursion"] * share * damping)
    yield from (c for c, is_structural in _on_definitions(goal) if not is_structural)


def unblocking_cases(goal: Goal) -> Iterator[Candidate]:
    """On a variable that keeps a function from unfolding, though another pattern may fit."""
    graph = goal.graph
    for term in _related_terms(goal):
        for row in _patterns(goal, term):
            matched = [a for depth, a in zip(row, graph.arguments(term), strict=False) if depth]
            blocking = list(matched) if len(matched) > 1 else []
            for part in matched if max(row, default=0) > 1 else ():
                blocking += _alike(goal, graph.arguments(part), part)
            for variable in filter(goal.is_variable, blocking):
                yield step(act("cases", Pointer(variable)), W["cases"])
                return


def other_splits(goal: Goal) -> Iterator[Candidate]:
    """Inductions and case analyses that the goal allows, though no pattern calls for them."""
    subjects = _subjects(goal)
    for variable in goal.variables:
        name = goal.type_name(variable)
        constant = goal.constant(name)
        if constant is None or not constant.constructors or variable not in goal.subterms:
            continue
        if constant.recursive and variable not in subjects:
            kind = "on_nat" if name == "Nat" else "on_data"
            weight = W[kind if variable in goal.in_target else "not_in_target"]
            yield from _on_data(goal, variable, weight * goal.induction_damping)
        elif name == "Fin":
            yield step(act("fin_cases", Pointer(variable)), W["fin_cases"])
        elif not constant.recursive and name not in _ABSTRACT and not name.startswith("Std."):
            yield step(act("cases", Pointer(variable)), W["cases"])
    yield from (c for c, is_structural in _on_definitions(goal) if is_structural)


def closing_inductions(goal: Goal) -> Iterator[Candidate]:
    """The likeliest splits, with `grind` on each case. Many proofs of programs are just that."""
    if goal.own_definitions:
        splits = [*inductions(goal), *(candidate for candidate, _ in _on_definitions(goal))]
        for split in sorted(splits, key=lambda split: -split.weight)[:_MAX_CALLS]:
            yield closer(
                split.action.followed_by(grind_with_own(goal)), W["and_close"] * split.weight
            )


def _subjects(goal: Goal) -> dict[EntityId, float]:
    """The variables that are most recursed on, each with its share of the weight."""
    scores: dict[EntityId, float] = defaultdict(float)
    for term in _related_terms(goal):
        for argument in _recursed_on(goal, term):
            scores[argument] += 2 if _patterns(goal, term) else 1
            if not _patterns(goal, argument):  # as in `f (m + n)`
                for part in _alike(goal, goal.graph.visible(argument), argument):
                    scores[part] += 0.1
    types = {v: goal.constant(goal.type_name(v)) for v in scores if goal.is_variable(v)}
    usable = (v for v, c in types.items() if c and c.recursive and c.constructors)
    best = sorted(usable, key=lambda variable: -scores[variable])[:_MAX_SUBJECTS]
    return {v: 1.0 if scores[v] == scores[best[0]] else W["second_choice_share"] for v in best}


def _recursed_on(goal: Goal, term: EntityId) -> list[EntityId]:
    """The arguments that the term's function takes apart. For the library's, it is a guess."""
    head, arguments = goal.graph.head(term), list(goal.graph.arguments(term))
    if rows := _patterns(goal, term):
        return [a for a, *depths in zip(arguments, *rows, strict=False) if any(depths)]
    if term not in goal.in_target:
        return []
    if head.startswith(("List.", "HAppend.", "Membership.")) and head != "List.cons":
        return [argument for argument in arguments if goal.type_name(argument) == "List"][:1]
    if head == "HPow.hPow":
        return arguments[1:]
    constant, is_sequence = goal.constant(head), goal.graph[term].form is Form.CALL
    # A recursion of the user's that has no patterns calls for its own induction principle.
    is_recursive = constant and constant.recursive and head not in goal.uses
    recurs = head in _RECURSIVE_NOTIONS or is_sequence or is_recursive
    return arguments if recurs else []


def _patterns(goal: Goal, term: EntityId) -> list[tuple[int, ...]]:
    """Those of the user's function at the head of the term, if it matches on any argument."""
    constant = goal.constant(head := goal.graph.head(term))
    rows = goal.vocabulary.patterns(head) if constant and is_own(constant.origin) else []
    return rows if any(map(any, rows)) else []


def _related_terms(goal: Goal) -> list[EntityId]:
    """Those in the target, and in the hypotheses that share a variable with it."""
    graph, own = goal.graph, set(filter(goal.is_variable, goal.in_target))
    related = (f.statement for f in goal.facts if own.intersection(graph.visible(f.statement)))
    return list(graph.visible(goal.target, *related))


def _alike(goal: Goal, terms: Iterable[EntityId], other: EntityId) -> list[EntityId]:
    return [term for term in terms if goal.graph.type_of(term) == goal.graph.type_of(other)]


def _on_definitions(goal: Goal) -> Iterator[tuple[Candidate, bool]]:
    """Each with whether a plain `induction` or `cases` would give the same cases."""
    graph = goal.graph
    for definition in goal.own_definitions:
        constant = goal.constant(definition.name)
        named = (term for term in goal.subterms if graph.head(term) == definition.name)
        calls = [term for term in named if not graph.free_bound[term]]
        if not (constant and calls):
            continue
        operator = "fun_induction" if constant.recursive else "fun_cases"
        rows = goal.vocabulary.patterns(definition.name) if constant.recursive else [(1,)]
        for call in calls[:_MAX_CALLS]:
            branches = operator == "fun_cases" and constant.branches
            weight = W["fun_cases_branching" if branches else operator] * goal.induction_damping
            weight *= 1.0 if any(map(any, rows)) else W["without_patterns"]
            weight *= 1.0 if call in goal.in_target else W["call_in_hypothesis"]
            for action, share in _on_call(goal, operator, call, is_alone=len(calls) == 1):
                yield step(action, weight * share), set(map(sum, rows)) == {1}


def _on_call(
    goal: Goal, operator: str, call: EntityId, is_alone: bool
) -> Iterator[tuple[Action, float]]:
    """Lean forgets what an argument was, unless it is a variable."""
    graph = goal.graph
    arguments = [a for a in graph.arguments(call) if not graph.is_proof(a)]
    if not any(map(goal.is_variable, arguments)):
        return
    share = W["other_argument"] ** sum(not goal.is_variable(a) for a in arguments)
    subject = Lemma(graph.head(call)) if is_alone else Built("{}", (Pointer(call),))
    yield act(operator, subject), share
    others = [graph[v].label for v in goal.generalisable if v not in graph.visible(call)]
    if others and operator == "fun_induction":
        general = Built(f"{{}} generalizing {' '.join(others)}", (Pointer(call),))
        yield act(operator, general), W["generalizing_share"] * share


def _on_data(goal: Goal, variable: EntityId, weight: float) -> Iterator[Candidate]:
    graph, subject = goal.graph, Pointer(variable)
    in_types = set(graph.visible(*map(graph.type_of, goal.variables)))
    free = set(_related_terms(goal)) - in_types - {variable}
    is_data = (Form.APPLY, Form.CONSTANT, Form.VARIABLE)
    others = [v for v in goal.variables if v in free and graph[graph.type_of(v)].form in is_data]
    if others:
        general = act("induction_generalizing", subject, tuple(map(Pointer, others)))
        yield step(general, W["generalizing_share"] * weight)
    yield step(act("induction", subject), weight)
    yield step(act("cases", subject), W["cases_share"] * weight)
    if goal.type_name(variable) == "Nat":
        yield step(act("induction_strong", subject), W["strong_share"] * weight)
        for fact in goal.facts:
            if (bound := _ordered(goal, fact.statement)) and bound[1] == variable:
                yield step(
                    act("induction_from", subject, fact.proof), W["from_bound_share"] * weight
                )


def _ordered(goal: Goal, statement: EntityId) -> tuple[EntityId, EntityId] | None:
    """The smaller and the larger side of an inequality."""
    head, sides = goal.graph.head(statement), goal.sides(statement)
    if head not in ORDERS or sides is None:
        return None
    return sides if head in ("LE.le", "LT.lt") else (sides[1], sides[0])


def bounded_cases(goal: Goal) -> Iterator[Candidate]:
    for fact in goal.facts:
        bound = _ordered(goal, fact.statement)
        if bound is None or not goal.is_variable(bound[0]):
            continue
        if goal.type_name(bound[0]) in INTEGERS and goal.graph.numeral(bound[1]) is not None:
            split = act("interval_cases", Pointer(bound[0]))
            yield step(split, W["interval_cases"])
            for finisher in finishers(goal):
                yield closer(split.followed_by(finisher), W["interval_cases_and_close"])

"""What to do induction or cases on, read off the patterns of the functions in a goal."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator

from assistant.actions.action import Action, Lemma, Pointer, act
from assistant.actions.goal import Goal
from assistant.algebra.sorts import FUNCTION
from assistant.errors import DeclinedError
from assistant.laws.logic.terms import Law, Term
from assistant.laws.reading import entity_of
from assistant.laws.theory import Theory
from assistant.search.helpers.stuck import goal_law

_MAX_SUBJECTS = 2


def inductions(theory: Theory, goal: Goal) -> Iterator[Action]:
    """The most promising first."""
    for fact in goal.facts:
        head = goal.graph.head(fact.statement)
        if theory.environment.kind(head) == "inductive" and theory.is_function(head):
            yield act("induction", fact.proof)
    if law := _law(theory, goal):
        variables = [v for v in law.variables() if _is_local(goal, v) and v.sort.name != FUNCTION]
        scores = _scores(theory, law)
        subjects = sorted(filter(scores.get, variables), key=lambda variable: -scores[variable])
        for subject in subjects[:_MAX_SUBJECTS]:
            others = tuple(Pointer(entity_of(v)) for v in variables if v != subject)
            on = Pointer(entity_of(subject))
            yield act("induction_generalizing", on, others) if others else act("induction", on)
    for name in filter(theory.is_function, sorted(goal.target_heads)):
        constant = theory.environment.constant(name)
        if constant and constant.recursive and set(map(sum, theory.patterns(name))) != {1}:
            yield act("fun_induction", Lemma(name))


def case_splits(theory: Theory, goal: Goal) -> list[Action]:
    """On a variable that keeps a function from unfolding, though another pattern may fit."""
    law = _law(theory, goal)
    for term in [*law.conclusion.subterms(), *law.subterms()] if law else ():
        for row in theory.patterns(term.head):
            matched = [part for depth, part in zip(row, term.arguments, strict=False) if depth]
            blocking = list(matched) if len(matched) > 1 else []
            if max(row, default=0) > 1:
                blocking += [v for part in matched for v in part.arguments if v.sort == part.sort]
            for subject in blocking:
                if _is_local(goal, subject):
                    return [act("cases", Pointer(entity_of(subject)))]
    return []


def _scores(theory: Theory, law: Law) -> dict[Term, float]:
    """A variable scores where a function matches on it, and a little in a sum that is matched."""
    scores: dict[Term, float] = defaultdict(float)
    for term in law.subterms():
        rows, weight = theory.patterns(term.head), 2 if theory.is_function(term.head) else 1
        for at, argument in enumerate(term.arguments):
            if any(row[at : at + 1] > (0,) for row in rows):
                scores[argument] += weight
                for variable in argument.variables() if argument.head.startswith("H") else ():
                    scores[variable] += 0.1 * (variable.sort == argument.sort)
    return scores


def _is_local(goal: Goal, term: Term) -> bool:
    return term.is_variable and goal.is_variable(entity_of(term))


def _law(theory: Theory, goal: Goal) -> Law | None:
    """The goal, without the hypotheses that share no variable with its target."""
    with contextlib.suppress(DeclinedError):
        law = goal_law(theory, goal.graph)
        own = set(law.conclusion.variables())
        return law._replace(premises=tuple(p for p in law.premises if own & set(p.variables())))
    return None

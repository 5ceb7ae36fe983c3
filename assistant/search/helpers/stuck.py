"""Reads a stuck goal as a law, and finds the laws that apply to it."""

from collections.abc import Iterable, Iterator

from assistant.laws.logic.matching import matches
from assistant.laws.logic.terms import FLEXIBLE, PROP, Binding, Law, Term, term_at, type_variables
from assistant.laws.reading import entity_of
from assistant.laws.theory import Theory
from lean_bridge.hypergraph.graph import Form, Hypergraph

_MAX_FORMS = 5


def goal_law(theory: Theory, graph: Hypergraph) -> Law:
    """The target, under the hypotheses that have no quantifier. Raises `DeclinedError`."""
    law = theory.reader(graph, is_goal=True).law(graph.target)
    facts = theory.reader(graph, is_goal=True).facts()
    plain = (f.conclusion for f in facts if not f.premises and not _bound_in(graph, f))
    return Law(law.conclusion, (*plain, *law.premises))


def forms(theory: Theory, graph: Hypergraph) -> list[Law]:
    """The goal, and what becomes of it when a hypothesis rewrites one of its sides."""
    law = goal_law(theory, graph)
    found = [law]
    for fact in theory.reader(graph, is_goal=True).facts():
        if fact.sides and not fact.premises and len(law.conclusion.arguments) == 2:
            fixed = {v.head: v for v in fact.variables() if v not in _bound_in(graph, fact)}
            for old, new in (fact.sides, fact.sides[::-1]):
                left, right = law.conclusion.arguments
                changed = [_rewritten(side, old, new, fixed) for side in (left, right)]
                for sides in ((changed[0], right), (left, changed[1])):
                    found.append(Law(law.conclusion._replace(arguments=sides), law.premises))
    return list(dict.fromkeys(found))[:_MAX_FORMS]


def applicable(theory: Theory, laws: Iterable[Law], goals: list[Law]) -> Iterator[Law]:
    """Those with a side that matches a part of a goal, at the types that it has there."""
    parts = list(dict.fromkeys(t for goal in goals for t in goal.subterms() if t.arguments))
    shapes = list(map(_untyped, parts))
    heads = {part.head for part in parts}
    for law in laws:
        triggers = [side for side in _triggers(theory, law) if side.head in heads]
        if any(matches(_untyped(side), shape, {}) for side in triggers for shape in shapes):
            theory.environment.check_budget()
            if (general := theory.stated(law)) is not None:
                yield from _at_types(theory, general, parts)


def _at_types(theory: Theory, law: Law, parts: list[Term]) -> Iterator[Law]:
    for side, part in ((side, part) for side in _triggers(theory, law) for part in parts):
        binding: Binding = {}
        if matches(side, part, binding):
            typed = law.at({name: at for name, at in binding.items() if name[0] == FLEXIBLE})
            if all(sort.name[0] != FLEXIBLE for sort in type_variables(typed)):
                yield typed._replace(classes=())
                return


def _triggers(theory: Theory, law: Law) -> list[Term]:
    """`f x` alone would match everywhere, so it counts only as the side that is replaced."""
    left, *others = law.sides or (law.conclusion, *law.conclusion.arguments)
    nested = (side for side in others if any(part.arguments for part in side.arguments))
    return [left, *(side for side in nested if not law.sides or side not in left.subterms())]


def _untyped(term: Term) -> Term:
    if term.head.isdigit():
        return term
    return Term(term.head, tuple(map(_untyped, term.arguments)), PROP)


def _bound_in(graph: Hypergraph, fact: Law) -> list[Term]:
    return [v for v in fact.variables() if graph[entity_of(v)].form is Form.BOUND]


def _rewritten(term: Term, old: Term, new: Term, fixed: Binding) -> Term:
    binding = dict(fixed)
    if matches(old, term, binding) and all(v.head in binding for v in new.variables()):
        return term_at(new, binding)
    return term._replace(arguments=tuple(_rewritten(a, old, new, fixed) for a in term.arguments))

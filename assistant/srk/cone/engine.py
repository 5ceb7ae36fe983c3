"""The cone engine's entry: from a goal to the tactics that close it, or to an energy."""

from dataclasses import replace

from assistant.algebra.cone.certificate import Fact, Problem, Sign, Term, derive
from assistant.algebra.expression import Relation, is_ordered_field, relation
from assistant.algebra.polynomial import ONE
from assistant.algebra.printing import bullet
from assistant.errors import DeclinedError
from assistant.srk.cone.atoms import Atoms
from assistant.srk.cone.brief import brief_scripts
from assistant.srk.cone.lifting import MAX_ATOMS, ConeLifter, as_fact
from assistant.srk.cone.script import written
from assistant.srk.cone.strategy import Cases, Strategy
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.lift import Proved, comparisons
from lean_bridge.hypergraph.graph import EntityId

MAX_FACTS = 24
MAX_SCRIPT_CHARACTERS = 60_000
_WORTH_A_TRY, _BRIEF_SECONDS = 0.9, 1.2


def read(query: Query) -> Reading:
    query.remaining()
    goal = relation(query.graph, query.graph.target)
    ring = _ring(query, goal)
    if query.graph.head(ring) == "Real" and not query.has_mathlib:
        raise DeclinedError("Mathlib's tactics are not imported")
    strategy = Strategy(ConeLifter(query, ring))
    try:
        steps = _steps(strategy, goal)
    except DeclinedError:
        if strategy.energy is None:
            raise
        steps = None
    if steps is None:
        if strategy.energy is None:
            raise DeclinedError("the goal is past the caps")
        return Reading(strategy.energy)
    fits = (size := sum(map(len, steps))) <= MAX_SCRIPT_CHARACTERS
    shorter = (s for s in strategy.briefs if sum(map(len, s)) < _WORTH_A_TRY * size)
    briefs = sorted(shorter, key=lambda s: sum(map(len, s))) if goal and goal.symbol in "<≤" else []
    tries = (
        Witness(tuple(s), weight=1.5 - k / 4, limit=_BRIEF_SECONDS) for k, s in enumerate(briefs)
    )
    return Reading(0.0, (*tries, Witness(tuple(steps))) if fits else ())


def _ring(query: Query, goal: Relation | None) -> EntityId:
    """The type of the numbers compared, by the goal or else by the last inequality assumed."""
    graph, known = query.graph, [said for _, said in comparisons(query)][::-1]
    if goal is None and graph.head(graph.target) != "False":
        raise DeclinedError("the goal is no comparison")
    if goal and goal.symbol == "=" and not known:
        raise DeclinedError("an identity is for the ideal engine")
    for said in [goal] if goal else sorted(known, key=lambda said: said.symbol not in "<≤"):
        ring = graph.type_of(said.left)
        if graph.head(ring) in ("Real", "Rat", "Int") or is_ordered_field(graph, ring):
            return ring
    raise DeclinedError("no ordered ring that the engine knows")


def _steps(strategy: Strategy, goal: Relation | None) -> list[str] | None:
    if goal is None:
        return _refute(strategy, None, [])
    label = strategy.lifter.fresh("h")
    if goal.symbol == "≠":
        rest = _refute(strategy, None, [(label, goal._replace(symbol="="))])
        return rest and [f"intro {label}", *rest]
    if goal.symbol != "=":
        denial = Relation("<" if goal.symbol == "≤" else "≤", goal.right, goal.left)
        return _refute(strategy, (label, denial), [])
    steps = [f"apply {strategy.lifter.prefix}le_antisymm"]
    for low, high in ((goal.right, goal.left), (goal.left, goal.right)):
        if not (half := _refute(strategy, (label, Relation("<", low, high)), [], thorough=False)):
            return None
        steps += bullet(half)
    return steps


def _refute(
    strategy: Strategy, denial: Proved | None, assumed: list[Proved], thorough: bool = True
) -> list[str] | None:
    """`denial` is the negation of the goal, if that is an inequality."""
    lifter = strategy.lifter
    negation = as_fact(lifter.hypothesis(*denial)) if denial else None
    hypotheses = lifter.hypotheses(lifter.ring, assumed)
    hypotheses = [h for h in hypotheses if max(h.gap.unknowns, default=0) < MAX_ATOMS]
    facts = [as_fact(h) for h in hypotheses if h.symbol != "≠"][-MAX_FACTS:]
    pivot = negation or _likeliest_pivot(facts)
    known = Problem(pivot, tuple(f for f in facts if f is not pivot), lifter.query.remaining)
    atoms = Atoms(lifter, known, [h for h in hypotheses if h.symbol == "≠"])
    problem = replace(known, others=tuple(atoms.facts), hints=lifter.squared())
    if not atoms.splits:  # Otherwise the cases may link facts that now seem apart.
        problem = problem.having(pivot, problem.others)
    proof = strategy.prove(problem, atoms, thorough)
    if negation and proof and not isinstance(proof, Cases) and lifter.query.has_mathlib:
        strategy.briefs = list(brief_scripts(proof, lifter, atoms, negation))
    return None if proof is None else written(proof, lifter, negation)


def _likeliest_pivot(facts: list[Fact]) -> Fact:
    """For the goal `False`: the richest inequality, and among equals the latest."""
    inequalities = [fact for fact in reversed(facts) if fact.sign is not Sign.ZERO]
    trivial = derive(Sign.NONNEGATIVE, [Term(ONE, ())])
    return max(inequalities, key=lambda f: (f.poly.degree, len(f.poly.unknowns)), default=trivial)

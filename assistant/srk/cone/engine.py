"""The cone engine's entry: from a goal to the tactics that close it, or to an energy."""

from dataclasses import replace

from assistant.actions.goal import Namer
from assistant.algebra.expression import Relation, assumptions, relation
from assistant.errors import DeclinedError
from assistant.srk.cone.algebra import ONE
from assistant.srk.cone.atoms import AtomReader, Atoms
from assistant.srk.cone.core_script import core_closing
from assistant.srk.cone.facts import Fact, Problem, Sign, Term, derive
from assistant.srk.cone.lifting import ConeLifter, comparison
from assistant.srk.cone.script import Script, Setting, Step
from assistant.srk.cone.strategy import Cases, Proof, Strategy, likeliest_pivot
from assistant.srk.engine import Query, Reading, Witness
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_SCRIPT_CHARACTERS = 60_000
_DOMAINS = ("Real", "Rat", "Int")


def read(query: Query) -> Reading:
    query.remaining()
    graph = query.graph
    goal = relation(graph, graph.target)
    domain = _domain(graph, goal)
    if graph.head(domain) == "Real" and not query.has_mathlib:
        raise DeclinedError("Mathlib's tactics are not imported")
    attack = _Attack(query, domain)
    try:
        steps = attack.steps(goal)
    except DeclinedError:
        if attack.energy is None:
            raise
        steps = None
    if steps is None:
        if attack.energy is None:
            raise DeclinedError("the goal is past the caps")
        return Reading(attack.energy)
    lines = tuple(step.line() for step in steps)
    return Reading(0.0, (Witness(lines),) if sum(map(len, lines)) <= MAX_SCRIPT_CHARACTERS else ())


def _domain(graph: Hypergraph, goal: Relation | None) -> EntityId:
    """The type of the numbers compared, by the goal or else by the last inequality assumed."""
    read = [comparison(graph, statement) for _, statement in assumptions(graph)]
    known = [found[0] for found in read if found]
    bounds = [found for found in known if found.symbol in "<≤"]
    if goal is None and graph.head(graph.target) != "False":
        raise DeclinedError("the goal is no comparison")
    for found in [goal] if goal else [*reversed(bounds), *reversed(known)]:
        domain = graph.type_of(found.left)
        if graph.head(domain) in _DOMAINS:
            if goal and goal.symbol == "=" and not known:
                raise DeclinedError("an identity is for the ideal engine")
            return domain
    raise DeclinedError("no ordered ring that the engine knows")


class _Attack:
    def __init__(self, query: Query, domain: EntityId) -> None:
        self._query = query
        self._lifter = ConeLifter(query, domain)
        self._taken = {e.label for e in query.graph.entities if e.form is Form.VARIABLE}
        self._strategies: list[Strategy] = []
        mentioned = set(query.graph.visible(query.graph.target))
        for local in query.graph.context:  # Unknowns are numbered, and so written, in this order.
            if local.entity in mentioned and query.graph.type_of(local.entity) == domain:
                self._lifter.lift(local.entity)

    @property
    def energy(self) -> float | None:
        return self._strategies[-1].energy if self._strategies else None

    def steps(self, goal: Relation | None) -> list[Step] | None:
        if goal is None:
            return self._refute(None, [])
        label = self._fresh()
        if goal.symbol == "≠":
            rest = self._refute(None, [self._lifter.fact(goal._replace(symbol="="), label)])
            return rest and [Step(f"intro {label}"), *rest]
        if goal.symbol != "=":
            denial = Relation("<" if goal.symbol == "≤" else "≤", goal.right, goal.left)
            return self._refute(self._lifter.fact(denial, label), [])
        prefix = "" if self._query.has_mathlib else f"{self._domain_name}."
        steps = [Step(f"apply {prefix}le_antisymm")]
        for low, high in ((goal.right, goal.left), (goal.left, goal.right)):
            negation = self._lifter.fact(Relation("<", low, high), label)
            if (half := self._refute(negation, [], thorough=False)) is None:
                return None
            steps.append(_bullet(half))
        return steps

    @property
    def _domain_name(self) -> str:
        return self._query.graph.head(self._lifter.domain)

    def _fresh(self) -> str:
        name = Namer(set(self._taken))("h")
        self._taken.add(name)
        return name

    def _refute(
        self, negation: Fact | None, assumed: list[Fact], thorough: bool = True
    ) -> list[Step] | None:
        query, lifter = self._query, self._lifter
        facts = [*lifter.hypotheses(), *assumed]
        pivot = negation or likeliest_pivot(facts) or derive(Sign.NONNEGATIVE, [Term(ONE, ())])
        problem = Problem(pivot, tuple(f for f in facts if f is not pivot), query.remaining)
        atoms = Atoms()
        if query.has_mathlib:
            reader = AtomReader(query, lifter, problem, self._fresh)
            reader.read()
            atoms, problem = reader.atoms, replace(problem, others=tuple(reader.facts))
        problem = replace(problem, hints=lifter.squared())
        if not atoms.splits:  # Otherwise the cases may link facts that now seem apart.
            problem = problem.having(pivot, problem.others)
        is_field = self._domain_name != "Int"
        strategy = Strategy(atoms, is_field, query.has_mathlib, lifter.name, self._fresh)
        self._strategies.append(strategy)
        if (proof := strategy.prove(problem, thorough)) is None:
            return None
        domain = query.spell(lifter.domain) if query.has_mathlib else self._domain_name
        setting = Setting(domain, is_field, lifter.name, frozenset(self._taken), negation)
        return self._written(proof, setting)

    def _written(self, proof: Proof, setting: Setting) -> list[Step]:
        if isinstance(proof, Cases):
            bullets = [_bullet(self._written(branch, setting)) for branch in proof.branches]
            return [Step(proof.tactic), *bullets]
        if self._query.has_mathlib:
            return Script(setting).closing(proof)
        return core_closing(setting, proof)


def _bullet(steps: list[Step]) -> Step:
    """An inner bullet needs parentheses, or it would take the rest of the line."""
    lines = [step.line(followed=step is not steps[-1]) for step in steps]
    return Step("· " + "; ".join(f"({line})" if line[0] == "·" else line for line in lines))

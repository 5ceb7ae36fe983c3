"""Sets of integers given by a condition: list the members, or find the least."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.problem import Problem, by_evaluation
from assistant.srk.arithmetic.rules import rules
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId, Form

SCAN_WIDTH = 2000
MAX_MEMBERS = 32


def _members(problem: Problem, collection: EntityId, known: dict[EntityId, int]) -> Iterator[int]:
    """Those within the scan, in order. It ends early where membership cannot be told."""
    graph = problem.graph
    element = graph.head(graph.arguments(graph.type_of(collection))[0])
    scans = {"Nat": range(SCAN_WIDTH), "Int": range(-SCAN_WIDTH // 2, SCAN_WIDTH // 2)}
    for number in scans.get(element, ()):
        problem.query.remaining()
        if (is_member := problem.evaluator.contains(collection, number, known)) is None:
            return
        if is_member:
            yield number


def _unfoldings(problem: Problem, condition: EntityId) -> list[str]:
    """The hypotheses that define the functions in a condition."""
    graph = problem.graph
    return [
        rule.proof
        for rule in rules(problem)
        if graph.head(rule.conclusion) == "Eq"
        and rule.binders == rule.variables
        and rule.calls == graph.arguments(rule.conclusion)[:1]
        and graph.arguments(rule.calls[0])[1:] == rule.variables
        and graph.arguments(rule.calls[0])[0] in graph.visible(condition)
    ]


def list_members(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    if graph.head(problem.target) == "Membership.mem":
        return
    for proof, fact in problem.facts:
        scope = graph.scope(fact)
        if graph[fact].form is not Form.FORALL or not scope or graph.head(scope.body) != "Iff":
            continue
        use = graph.arguments(scope.body)[0]
        if graph.head(use) != "Membership.mem":
            continue
        collection = graph.arguments(use)[0]
        if carrier(graph, collection) != "Finset" or collection not in problem.variables(
            problem.target
        ):
            continue
        members = list(_members(problem, collection, {}))
        if 0 < len(members) <= MAX_MEMBERS and problem.knows("Finset.ext", "Finset.mem_insert"):
            namer = problem.namer()
            listed, element, given = namer("h"), namer("n"), namer("h")
            claim = f"{problem.query.spell(collection)} = {{{', '.join(map(str, members))}}}"
            laws = [proof, *_unfoldings(problem, scope.body)]
            laws += [*["Finset.mem_insert"] * (len(members) > 1), "Finset.mem_singleton"]
            steps = (
                f"suffices {listed} : {claim} by rewrite [{listed}]; decide +kernel",
                f"ext {element}",
                f"simp only [{', '.join(laws)}]",
                f"refine ⟨fun {given} => ?_, ?_⟩",
            )
            cases = f"({' | '.join('rfl' for _ in members)}) <;>" if members[1:] else "rfl;"
            checked = f"on_goal 2 => rintro {cases} decide +kernel"
            yield Witness((*steps, checked), closes=False, weight=0.6, lossless=True)
            yield Witness(steps, closes=False, weight=0.3)


def least_members(problem: Problem) -> Iterator[Witness]:
    graph, namer = problem.graph, problem.namer()
    element, member, smaller = namer("n"), namer("h"), namer("h")
    if graph.head(problem.target) == "IsLeast":
        collection, least = graph.arguments(problem.target)
        first = (
            next(_members(problem, collection, {}), None)
            if carrier(graph, least) == "Nat"
            else None
        )
        is_near = first is not None and first <= problem.evaluation_budget(collection)
        if is_near and first == problem.evaluator.at(least):
            below = by_evaluation(
                f"∀ {element} < {first}, {element} ∉ {problem.argument(collection)}"
            )
            bounds = f"fun {element} {member} => Nat.le_of_not_lt fun {smaller} => ?_"
            opening = f"refine ⟨by decide +kernel, {bounds}⟩"
            yield Witness((opening, f"exact {below} {element} {smaller} {member}"), weight=0.9)
    known: dict[EntityId, int] = {}
    steps = []
    for proof, fact in problem.facts:
        if graph.head(fact) == "IsLeast":
            collection, least = graph.arguments(fact)
            is_open = graph[least].form is Form.VARIABLE and carrier(graph, least) == "Nat"
            if is_open and (first := next(_members(problem, collection, known), None)) is not None:
                known[least] = first
                check = f"⟨by grind, fun {element} {member} => by grind⟩"
                steps.append(
                    f"obtain rfl : {graph[least].label} = {first} := {proof}.unique {check}"
                )
    if steps and problem.knows("IsLeast.unique"):
        yield Witness(tuple(steps), closes=False, weight=0.7)

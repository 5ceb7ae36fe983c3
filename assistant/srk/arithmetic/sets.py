"""A finite set of integers that a hypothesis `∀ n, n ∈ s ↔ …` defines: list its members."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_MEMBERS = 32
_SCANS = {"Nat": range(2000), "Int": range(-1000, 1000)}


def list_members(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    if graph.head(problem.target) == "Membership.mem" or not problem.knows("Finset.mem_insert"):
        return
    finsets = [v for v in problem.variables(problem.target) if carrier(graph, v) == "Finset"]
    for rule in problem.rules:
        if graph.head(rule.conclusion) == "Iff" and len(rule.binders) == 1:
            use, condition = graph.arguments(rule.conclusion)
            for finset in finsets if graph.head(use) == "Membership.mem" else ():
                if graph.arguments(use) == (finset, *rule.variables):
                    yield from _listed(problem, finset, rule.proof, rule.variables[0], condition)


def _listed(
    problem: Problem, finset: EntityId, proof: str, variable: EntityId, condition: EntityId
) -> Iterator[Witness]:
    members = []
    for number in _SCANS.get(carrier(problem.graph, variable), ()):
        problem.poll()
        if (is_member := problem.at(condition, {variable: number})) is None:
            break
        members += [str(number)] * is_member
    if not 0 < len(members) <= MAX_MEMBERS:
        return
    listed, element, given = map(problem.namer(), "hnh")
    used, definitions = problem.variables(condition), problem.evaluator.definitions
    laws = [proof, *(law for function, (law, _) in definitions.items() if function in used)]
    laws += [*["Finset.mem_insert"] * (len(members) > 1), "Finset.mem_singleton"]
    claim = f"{problem.spell(finset)} = {{{', '.join(members)}}}"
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

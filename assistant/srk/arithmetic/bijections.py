"""The round trips of a bijection, at the points where the goal uses its inverse."""

from collections.abc import Iterator

from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import rules
from assistant.srk.engine import Witness


def cancel_inverses(problem: Problem) -> Iterator[Witness]:
    graph, namer, steps = problem.graph, problem.namer(), []
    uses = {(graph.head(e), graph.arguments(e)): e for e in problem.subterms}
    stated = {graph.arguments(fact) for _, fact in problem.facts if graph.head(fact) == "Eq"}
    for (head, inner), entity in uses.items():
        if head == "Equiv.invFun" and len(inner) == 2:
            bijection, point = inner
            if (uses.get(("Equiv.toFun", (bijection, entity))), point) not in stated:
                proof = f"{problem.argument(bijection)}.right_inv {problem.argument(point)}"
                steps.append(f"have {namer('h')} := {proof}")
                steps += [
                    f"have {namer('h')} := {rule.proof} {problem.argument(entity)}"
                    for rule in rules(problem)
                    if len(rule.binders) == 1 and bijection in graph.visible(rule.conclusion)
                ]
    if steps:
        yield Witness(tuple(steps), closes=False, weight=0.5)

"""Eliminates the unknowns of a field from its equations, to leave an equation between integers."""

from collections.abc import Iterator

from assistant.algebra.expression import Op, view
from assistant.algebra.polynomial import Polynomial
from assistant.srk.arithmetic.elimination import Equations
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.engine import Witness


def descend_to_integers(problem: Problem) -> Iterator[Witness]:
    graph, name = problem.graph, problem.namer()("h")
    whole = (e for _, e in problem.equations if problem.is_integer(graph.arguments(e)[0]))
    stated = [set(map(problem.spell, problem.variables(equation))) for equation in whole]
    for domain in ("Rat", "Real"):
        equations, names = Equations(problem, domain), {}
        for unknown, atom in enumerate(equations.lifter.atoms):
            op, inner = view(graph, atom)
            if (
                op is Op.CAST
                and problem.variables(atom) == [*filter(problem.is_integer, inner)] != []
            ):
                names[unknown] = problem.spell(*inner)
        casts = {unknown: f"({text} : {FIELD_NAMES[domain]})" for unknown, text in names.items()}
        for equation in equations.eliminate(list(names)) if names else ():
            factors = [factor for factor, _ in equation.factor()[1]]
            if all(set(map(names.get, factor.unknowns)) not in stated for factor in factors):
                proof = f"by exact_mod_cast (by grind : {_cases(factors, casts)})"
                step = f"obtain {' | '.join([name] * len(factors))} : {_cases(factors, names)}"
                yield Witness((f"{step} := ({proof})",), closes=False, weight=0.8, lossless=True)


def _cases(factors: list[Polynomial], names: dict[int, str]) -> str:
    """That some factor is zero. There is no subtraction, which would mean something else on ℕ."""
    cases = []
    for factor in factors:
        left = Polynomial((term, c) for term, c in factor.terms.items() if c > 0)
        cases.append(" = ".join(side.text(names.__getitem__) for side in (left, left - factor)))
    return " ∨ ".join(cases)

"""A polynomial that factors is prime only near zero."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.guessing import SAMPLES, guess, polynomial_text
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.ranges import stated_range
from assistant.srk.engine import Witness

MAX_START = 12


def bound_primes(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    for proof, fact in problem.facts:
        variables = problem.variables(fact) if graph.head(fact) == "Nat.Prime" else []
        if len(variables) != 1 or not problem.knows("Nat.not_prime_of_mul_eq"):
            continue
        (variable,), (term,) = variables, graph.arguments(fact)
        if carrier(graph, variable) != "Nat" or stated_range(problem, variable).high < MAX_START:
            continue
        values = [problem.evaluator.at(term, {variable: n}) for n in range(MAX_START + SAMPLES)]
        for start in range(MAX_START):
            problem.query.remaining()
            formula = guess(values[start : start + SAMPLES])
            if not formula or formula.denominator != 1 or not formula.numerator.factor()[1]:
                continue
            content, ((factor, _), *_) = formula.numerator.factor()
            factor = factor if content == 1 else factor**0 * content
            parts = (factor, formula.numerator // factor)
            if all(part(0) > 1 and min(part.coeffs()) >= 0 for part in parts):
                namer = problem.namer()
                name, denial, rest = namer("h"), namer("h"), namer("m")
                a, b = (polynomial_text(part, rest) for part in parts)
                composite = f"Nat.not_prime_of_mul_eq (a := {a}) (b := {b})"
                subtracts = any(graph.head(e) == "HSub.hSub" for e in graph.visible(term))
                reasons = f"(by {'ring_nf; omega' if subtracts else 'ring1'}) (by omega) (by omega)"
                shift = f"obtain ⟨{rest}, rfl⟩ := Nat.exists_eq_add_of_le {denial}"
                argument = f"by_contra! {denial}; {shift}; exact {composite} {reasons} {proof}"
                claim = f"have {name} : {graph[variable].label} < {start} := by {argument}"
                yield Witness((claim,), closes=False, weight=0.9, lossless=True)
                break

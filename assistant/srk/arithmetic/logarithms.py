"""Logarithms of products, and equations whose unknown is in an exponent."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.algebra.expression import Op, carrier, relation, view
from assistant.srk.arithmetic.problem import Problem, is_real_power
from assistant.srk.arithmetic.rules import numeral
from assistant.srk.engine import Witness

MAX_ROOT = 40

_LAWS = {
    Op.MUL: "Real.log_mul",
    Op.DIV: "Real.log_div",
    Op.POW: "Real.log_pow",
    Op.INV: "Real.log_inv",
    Op.SQRT: "Real.log_sqrt",
}
_POWER_LAWS = {"Real": "Real.log_rpow", "Int": "Real.log_zpow"}


def expand_logarithms(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    pending = [graph.arguments(e)[0] for e in problem.subterms if graph.head(e) == "Real.log"]
    laws: dict[str, None] = {}
    for term in pending:
        op, inner = view(graph, term)
        if op in _LAWS:
            law = _POWER_LAWS.get(carrier(graph, inner[1])) if op is Op.POW else None
            laws[law or _LAWS[op]] = None
            pending += inner[:1] if op is Op.POW else inner
    if laws and problem.knows(*laws):
        # `positivity` does not look inside conjunctions.
        namer = problem.namer()
        signs = [
            f"have {namer('h')} := {proof}"
            for proof, fact in problem.facts
            if "." in proof and (found := relation(graph, fact)) and found.symbol in "<≠"
        ]
        used = [*laws, *["Nat.cast_ofNat"] * ("Real.log_pow" in laws)]
        expand = f"simp (disch := positivity) only [{', '.join(used)}] at *"
        yield Witness((*signs, expand), closes=False, weight=0.5)


def solve_exponent(problem: Problem) -> Iterator[Witness]:
    """A root is found by trial. On either side of it, the powers are too small or too large."""
    graph, at = problem.graph, problem.evaluator.at
    for _, fact in problem.facts:
        powers = [
            e for e in graph.visible(fact) if is_real_power(graph, e) and problem.variables(e)
        ]
        unknowns = problem.variables(fact)
        if graph.head(fact) != "Eq" or not powers or len(unknowns) != 1:
            continue
        (unknown,) = unknowns
        bases = [at(graph.arguments(power)[0]) or 0 for power in powers]
        if min(bases) <= 1 or carrier(graph, unknown) != "Real":
            continue
        trials = (Fraction(k, 2) for k in range(-2 * MAX_ROOT, 2 * MAX_ROOT + 1))
        roots = [x for x in trials if at(fact, {unknown: x})]
        if len(roots) != 1 or not problem.knows("Real.rpow_lt_rpow_of_exponent_lt"):
            continue
        namer, name, root = problem.namer(), graph[unknown].label, numeral(roots[0])
        side, names = namer("h"), [namer("h") for _ in powers]
        positive = ", ".join(f"(by positivity : 0 < {problem.query.spell(p)})" for p in powers)
        cases = []
        for below in (False, True):
            steps = []
            for fresh, power, base in zip(names, powers, bases, strict=True):
                exponent = graph.arguments(power)[1]
                value = at(exponent, {unknown: roots[0]})
                rises = at(exponent, {unknown: roots[0] + 1}) > value
                pair = [problem.query.spell(exponent), f"({numeral(value)} : ℝ)"]
                order = " < ".join(pair if below == rises else pair[::-1])
                grows = f"(show (1 : ℝ) < {numeral(base)} by norm_num) (show {order} by linarith)"
                steps.append(f"have {fresh} := Real.rpow_lt_rpow_of_exponent_lt {grows}")
            steps += [f"norm_num at {' '.join(names)}", f"nlinarith [{positive}]"]
            cases.append(f"(not_lt.mp fun {side} => by {'; '.join(steps)})")
        solved = f"obtain rfl : {name} = {root} := le_antisymm {' '.join(cases)}"
        yield Witness((solved,), closes=False, weight=0.6)

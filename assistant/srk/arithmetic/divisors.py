"""A term that divides a number, or a prime, takes one of a few values."""

from collections.abc import Iterator

from assistant.algebra.arithmetic import divisors
from assistant.algebra.expression import Op, carrier, relation, view
from assistant.algebra.polynomial import Polynomial
from assistant.algebra.printing import operand
from assistant.srk.arithmetic.elimination import is_small
from assistant.srk.arithmetic.problem import CASE_FINISHER, MAX_OPEN_CASES, Problem
from assistant.srk.engine import Witness
from assistant.srk.lift import Lifter
from assistant.srk.steps import by_evaluation
from lean_bridge.hypergraph.graph import EntityId

MAX_DIVIDEND = 2500
MAX_DIVISORS = 36


def split_on_divisors(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    found = [d for proof, fact in problem.facts for d in _divisions(problem, proof, fact)]
    found += [d for term in problem.subterms for d in _common_divisor(problem, term)]
    for term, number, reason in found:
        # The value of a power or a product says too little to the tactics that finish the cases.
        is_plain = graph.head(term) == "Nat.gcd" or not problem.is_nonlinear(term)
        if is_plain and problem.is_integer(term) and problem.variables(term):
            is_signed = carrier(graph, term) == "Int"
            yield from divisor_cases(problem, problem.argument(term), is_signed, number, reason)


def split_on_prime(problem: Problem) -> Iterator[Witness]:
    """A factor of a polynomial whose value is prime is 1, or the whole."""
    lifter, case = Lifter(problem.query), problem.namer()("h")
    for proof, fact in problem.facts:
        if problem.graph.head(fact) == "Nat.Prime":
            whole = lifter.lift(*problem.graph.arguments(fact))
            scale, factors = whole.factor() if whole.degree and is_small(whole) else (1, [])
            for factor in [*[Polynomial.constant(scale)] * (scale > 1), *(f for f, _ in factors)]:
                parts = (factor, whole / factor)
                if factor != whole and all(c > 0 for part in parts for c in part.coefficients):
                    one, other = (part.text(lifter.name) for part in parts)
                    cases = f"{proof}.eq_one_or_self_of_dvd {operand(one)} ⟨{other}, by grind⟩"
                    yield Witness((f"obtain {case} | {case} := {cases}",), closes=False, weight=0.6)


def _common_divisor(problem: Problem, term: EntityId) -> Iterator[tuple[EntityId, int, str]]:
    """The gcd of two linear forms in one unknown divides their determinant."""
    if problem.graph.head(term) != "Nat.gcd":
        return
    lifter, operands = Lifter(problem.query), problem.graph.arguments(term)
    forms = [lifter.lift(side) for side in operands]
    if len(lifter.atoms) != 1 or [form.degree for form in forms] != [1, 1]:
        return
    weights = [form.terms[(0,)] for form in reversed(forms)]
    gap = int((forms[0] * weights[0] - forms[1] * weights[1]).value or 0)
    large, small = (0, 1) if gap > 0 else (1, 0)
    both = " ".join(map(problem.argument, operands))
    divides = [f"(Nat.gcd_dvd_{side} {both})" for side in ("left", "right")]
    part = f"(Nat.dvd_trans {divides[small]} (Nat.dvd_mul_left _ {weights[small]}))"
    whole = f"(Nat.dvd_trans {divides[large]} ⟨{weights[large]}, by omega⟩)"
    yield term, abs(gap), f"(Nat.dvd_add_right {part}).mp {whole}"


def _divisions(problem: Problem, proof: str, fact: EntityId) -> Iterator[tuple[EntityId, int, str]]:
    """A term, a number, and a proof that the one divides the other."""
    graph, at = problem.graph, problem.at
    head, inner = graph.head(fact), graph.arguments(fact)
    if head == "Dvd.dvd" and isinstance(number := at(inner[1]), int):
        if graph.numeral(inner[1]) is None:
            proof = f"{by_evaluation(f'{problem.argument(inner[1])} = {number}')} ▸ {proof}"
        yield inner[0], number, proof
    elif head == "Nat.ModEq" and None not in (pair := (at(inner[1]), at(inner[2]))):
        ordered = proof if pair[0] <= pair[1] else f"{proof}.symm"
        if problem.knows("Nat.modEq_iff_dvd'"):
            yield inner[0], abs(pair[0] - pair[1]), f"(Nat.modEq_iff_dvd' (by decide)).mp {ordered}"
    elif (found := relation(graph, fact)) and found.symbol == "=":
        for side, other in (found[1:], found[:0:-1]):
            op, factors = view(graph, side)
            if op is Op.MUL and problem.is_nonlinear(side) and isinstance(number := at(other), int):
                yield factors[0], number, f"⟨{problem.argument(factors[1])}, by omega⟩"


def divisor_cases(
    problem: Problem, term: str, is_signed: bool, number: int, reason: str
) -> Iterator[Witness]:
    size = abs(number)
    if not 0 < size <= MAX_DIVIDEND or len(values := divisors(size)) > MAX_DIVISORS:
        return
    namer = problem.namer()
    divides, case, bound = namer("h"), namer("h"), namer("d")
    steps = [f"have {divides} : {term} ∣ {number} := {reason}"]
    table = f"∀ {bound} ≤ {size}, {bound} ∣ {size} → {bound} ∈ {values}"
    if is_signed:
        divides = f"(Int.natAbs_dvd_natAbs.mpr {divides})"
    size_of = f"(Int.natAbs {term})" if is_signed else term
    listed = f"{by_evaluation(table)} {size_of} (Nat.le_of_dvd (by decide) {divides}) {divides}"
    steps.append(f"have {case} := {listed}")
    steps.append(f"simp only [List.mem_cons, List.not_mem_nil, or_false] at {case}")
    pattern = "rfl" if term.isidentifier() and not is_signed else case
    split = f"obtain {' | '.join(pattern for _ in values)} := {case}"
    if is_signed:
        split += f" <;> obtain {case} | {case} := Int.natAbs_eq_iff.mp {case}"
    yield Witness((*steps, f"{split} <;> {CASE_FINISHER}"), weight=0.5)
    if not is_signed and term.isidentifier() and len(values) <= MAX_OPEN_CASES:
        yield Witness((*steps, split), closes=False, weight=0.1)

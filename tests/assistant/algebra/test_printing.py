import random
from fractions import Fraction

import pytest

from assistant.algebra.printing import NOTATIONS, applied, notation, power, product, total

ARITHMETIC = ["HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HDiv.hDiv", "HMod.hMod", "Neg.neg"]
LOGIC = ["Iff", "→", "Or", "And", "Not", "Eq"]
BOOLEAN = ["Bool.or", "Bool.and", "Bool.not", "BEq.beq"]


def random_term(rng, constants, depth):
    """As the printer writes it, and with every parenthesis."""
    if not depth or rng.random() < 0.15:
        return (rng.choice("abc"),) * 2
    constant = rng.choice([*constants, "f"])
    form, _, needs = NOTATIONS.get(constant, ("f {}", 0, [0]))
    short, full = zip(*(random_term(rng, constants, depth - 1) for _ in needs), strict=True)
    text = applied("f", *short) if constant == "f" else notation(constant, *short)
    return text, f"({form.format(*full)})"


@pytest.mark.parametrize(
    ("sort", "constants"), [("Int", ARITHMETIC), ("Prop", LOGIC), ("Bool", BOOLEAN)]
)
def test_lean_reads_a_term_as_it_was_built(goal_in, sort, constants):
    rng = random.Random(0)
    short, full = zip(*(random_term(rng, constants, 3) for _ in range(25)), strict=True)
    claim = f"[{', '.join(short)}] = [{', '.join(full)}]"
    graph = goal_in(f"example (f : {sort} → {sort}) (a b c : {sort}) : {claim} := by sorry").graph
    left, right = graph.arguments(graph.target)
    assert left == right


def test_only_needed_parentheses_are_written():
    terms = [product(["f x", power("a + b", 2)], Fraction(-3, 2)), product(["y"], -1), product([])]
    assert total(terms) == "-3 / 2 * f x * (a + b) ^ 2 - y + 1"
    assert applied("f", "(a, b)", "by simp", "∑ i, g i") == "f (a, b) (by simp) (∑ i, g i)"
    assert notation("Inv.inv", "√x") == "(√x)⁻¹"

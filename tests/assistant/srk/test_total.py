import pytest
import torch

from assistant.srk.total import WITNESS, Domain, TotalEnergy

HEADER = """import Mathlib.Analysis.InnerProductSpace.PiL2
import Mathlib.LinearAlgebra.AffineSpace.FiniteDimensional
import Mathlib.Tactic.LinearCombination
open Matrix
variable (A B C D : EuclideanSpace ℝ (Fin 2)) (M N : Matrix (Fin 2) (Fin 2) ℝ) (x y : ℝ)
"""
TURN = [[0.6, -0.8], [0.8, 0.6]]
SQUARE = {"A": [0, 0], "B": [2, 0], "C": [2, 2], "D": [0, 2]}


@pytest.fixture
def energy_of(mathlib_goal_in, query_for):
    return lambda text: TotalEnergy(
        query_for(mathlib_goal_in(f"{HEADER}example {text} := by sorry"))
    )


def at(energy, **given):
    return {
        name: torch.tensor(given[name], dtype=torch.float64)
        if name in given
        else torch.zeros(shape, dtype=torch.float64)
        for name, shape in energy.shapes.items()
    }


def drawn(energy, seed):
    rng = torch.Generator().manual_seed(seed)
    return {n: torch.randn(s, generator=rng, dtype=torch.float64) for n, s in energy.shapes.items()}


@pytest.mark.parametrize(
    ("fact", "values", "expected"),
    [
        ("M = N", {"M": [[1, 2], [0, 0]]}, 5),
        ("M.IsSymm", {"M": [[0, 3], [1, 0]]}, 8),
        ("M * M = N", {"M": [[2, 0], [0, 1]]}, 17),
        ("M ∈ orthogonalGroup (Fin 2) ℝ", {"M": TURN}, 0),
        ("M ∈ orthogonalGroup (Fin 2) ℝ", {"M": [[2, 0], [0, 1]]}, 9),
        ("IsUnit M.det", {"M": [[2, 0], [0, 1]], "M⁻¹": [[0.5, 0], [0, 1]]}, 0),
        ("IsUnit M.det", {"M": TURN}, 2),
        ("Collinear ℝ {A, B, C}", SQUARE, 16),
        ("Collinear ℝ {A, midpoint ℝ B D, C}", SQUARE, 0),
        ("(B 0 - A 0) * (D 1 - C 1) = (B 1 - A 1) * (D 0 - C 0)", SQUARE, 0),
        ("inner ℝ (B - A) (C - A) = 0", SQUARE, 16),
        ("dist A B = dist A C", SQUARE, 16),
        ("dist A B / dist A C = dist C D / dist B D", SQUARE, 0),
        ("dist A B / dist A C = dist C D / dist B C", SQUARE, 256),
        ("x * y ≤ 1", {"x": 2, "y": 2}, 9),
        ("x * y ≤ 1", {"x": 2, "y": -2}, 0),
    ],
)
def test_a_fact_has_the_papers_energy(energy_of, fact, values, expected):
    energy = energy_of(f"(h : {fact}) : False")
    assert energy.terms
    assert float(energy(at(energy, **values))) == pytest.approx(expected, abs=1e-12)


def test_the_total_is_a_weighted_sum_with_true_gradients(energy_of):
    energy = energy_of(
        "(h : Mᵀ * N = x • 1) (k : dist A B = dist A C) (l : x < y) (m : x * y = 2)"
        " : x ^ 2 * y = 2 * x"
    )
    assert {term.domain for term in energy.terms} == set(Domain)
    for seed in range(3):
        values = drawn(energy, seed)
        parts = [energy(values, {d: float(d is only) for d in Domain}) for only in Domain]
        assert min(parts) >= 0 and torch.isclose(sum(parts), energy(values))
        tensors = [tensor.requires_grad_() for tensor in values.values()]
        assert torch.autograd.gradcheck(
            lambda *inputs: energy(dict(zip(energy.shapes, inputs, strict=True))), tensors
        )


def test_descent_finds_the_witness_of_an_ideal_member(energy_of):
    energy = energy_of("(h : x * y = 2) : x ^ 2 * y = 2 * x")
    values = at(energy, x=1, y=2)
    assert float(energy(values)) == pytest.approx(1)
    descent = torch.optim.SGD([values[WITNESS].requires_grad_()], lr=0.2)
    for _ in range(300):
        descent.zero_grad()
        energy(values).backward()
        descent.step()
    assert energy(values) < 1e-6

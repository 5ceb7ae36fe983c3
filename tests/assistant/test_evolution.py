import random

import pytest

from assistant import Proposer, Prover
from assistant.actions.action import Text, act
from assistant.actions.goal import Goal
from assistant.actions.proof import Proof
from assistant.budget import Budget, StepClock
from assistant.search import auto
from assistant.search.evolution.breeding import Tools
from assistant.search.evolution.crossover import cross
from assistant.search.evolution.cutting import cut_down
from assistant.search.evolution.individual import Individual
from assistant.search.evolution.population import SIZE, Fitness, Population, mate_for
from assistant.search.evolution.search import Evolution
from assistant.search.settings import Settings
from assistant.sources import engines
from assistant.sources.context import Imports
from assistant.sources.proposal import Proposal
from assistant.sources.source import Leaf
from assistant.srk.kernel import SrkMode
from assistant.writing.tidy import Tidier
from lean_bridge.errors import MathesisError
from lean_bridge.protocol import Attempt

CHAIN = """example (A C D : Prop) (B : Nat → Prop) (x y : Nat)
    (p : ∀ m n, A → B (m + n)) (q : ∀ m n, B (m + n) → C) (r : ∀ _ : Nat, D) : A → C := by sorry"""
JOINING = "with_reducible assumption"


def context_at(state, clock=None):
    return Settings(srk=SrkMode.OFF).context(state, Imports(), Budget(60, clock))


@pytest.fixture
def start(goal_in):
    """A goal's founder, and a way to run tactics."""

    def at(text):
        state = goal_in(text)
        world = context_at(state).world
        return Individual.founder(state), lambda state, tactic: world.attempt(state, tactic, 60)

    return at


def grown(individual, run, *tactics):
    for tactic in tactics:
        individual = individual.after(run(individual.state, tactic))
    return individual


@pytest.mark.parametrize("second", ["q x y", "q y x"], ids=["alike", "commuted"])
def test_two_implications_combine_where_neither_parent_succeeds(start, second):
    founder, run = start(CHAIN)
    one = grown(founder, run, "have h := r 0", "have h1 := p x y")
    other = grown(founder, run, f"have h := {second}")
    assert run(one.state, JOINING) is None and run(other.state, JOINING) is None
    child = cross(one, other, run)
    proof, is_crossed = cut_down(child, Proof(child.state, run(child.state, JOINING)), run)
    text = Tidier(proof, Budget(0)).tidy().text()
    assert is_crossed and "p x y" in text and second in text and "r 0" not in text
    assert founder.state.run(Attempt(tactic=text, certify=True)).states == ()


def test_a_proof_from_one_parents_facts_needed_no_crossover(start):
    founder, run = start(CHAIN.replace(": A → C :=", ": D :="))
    child = cross(grown(founder, run, "have h := p x y"), grown(founder, run, "have h := r 0"), run)
    proof, is_crossed = cut_down(child, Proof(child.state, run(child.state, JOINING)), run)
    assert len(child.facts) == 2 and len(list(proof.parts())) == 2 and not is_crossed


def test_equal_hashes_are_one_fact_and_later_steps_are_pointed_at_it(start):
    founder, run = start("example (x y : Nat) (p : ∀ n : Nat, 0 < n) : False := by sorry")
    one = grown(founder, run, "have h := p 0", "have h1 := p (x + y)", "have h2 := p 1")
    assert cross(one, grown(founder, run, "have k := p (y + x)"), run) is one
    other = grown(founder, run, "have h := p 1", "have h1 := Nat.le_of_lt h")
    child = cross(one, other, run)
    assert child.facts == one.facts | other.facts
    assert child.derivations[-1].step.tactic == "have h3 := Nat.le_of_lt h2"


def test_witnesses_are_one_only_if_they_come_from_one_statement(start):
    founder, run = start("example (p : ∀ n : Nat, ∃ m, n < m) : False := by sorry")
    one = grown(founder, run, "obtain ⟨m, h⟩ := p 1")
    assert grown(founder, run, "obtain ⟨k, hk⟩ := p 1").facts == one.facts
    assert len(cross(one, grown(founder, run, "obtain ⟨m, h⟩ := p 2"), run).facts) == 4


def test_branches_with_opposite_signs_never_combine(start):
    founder, run = start("example (x : Int) (h : x > 0 ∨ x < 0) : x ≠ 0 := by sorry")
    split = run(founder.state, "obtain h | h := h")
    assert founder.after(split) is None
    group, individuals = [], []
    # Each fact would be proved in the other branch too, so only the assumptions keep them apart.
    for state, fact in zip(split.states, ("x ≤ x", "x < x + 1"), strict=True):
        group.append(population := Population(Individual.founder(state)))
        individuals.append(grown(population.founder, run, f"have k : {fact} := by omega"))
        population.add(individuals[-1], Fitness(0, 0))
    positive, negative = individuals
    assert cross(positive, negative, run) is positive
    assert mate_for(positive, group, random.Random(0)) is None


def test_goals_with_the_same_assumptions_share_their_facts(start):
    founder, run = start("example (p : ∀ n : Nat, n < 9) : 1 < 9 ∧ 2 < 9 := by sorry")
    left, right = map(Individual.founder, run(founder.state, "constructor").states)
    population, known = Population(left), grown(left, run, "have h := p 2")
    population.add(known, Fitness(0, 0))
    assert mate_for(right, [population], random.Random(0)) is known
    assert run(cross(right, known, run).state, JOINING).states == ()


def test_energy_decides_who_breeds_and_value_breaks_ties(start):
    founder, run = start("example (p : ∀ n : Nat, n < 9) : False := by sorry")
    population = Population(founder)
    children = [grown(founder, run, f"have h := p {n}") for n in range(2 * SIZE)]
    ranked = [Fitness(-0.1, 0.0), Fitness(-0.5, 0.2), Fitness(-0.5, 0.1)]
    for child, fitness in zip(children, ranked + [Fitness(-1, 1)] * len(children), strict=False):
        population.add(child, fitness)
    assert set(population.members) == {*children[:2], *children[SIZE:]}


def test_search_finds_a_proof_that_no_line_of_mutations_can(goal_in):
    root = goal_in(CHAIN)
    context = context_at(root, clock := StepClock(60, 300))

    def policy(state, is_root):
        facts = ["have h := p x y", "have h := q x y", "have h := r 0"] if is_root else []
        offered = [(JOINING, 0.0), *((fact, 1.0) for fact in facts)]
        return [Proposal(act("srk", Text(text)), 1.0, follow, 0.01, 9) for text, follow in offered]

    tools = Tools(context, policy, lambda states: [0.1] * len(states), random.Random(0))
    proof = Evolution(tools).prove(root, Budget(60, clock))
    assert proof.crossover and len(list(proof.parts())) == 4


def test_evolution_proves_refutes_and_gives_up():
    text = """
theorem easy (a b : Nat) : a + b = b + a := by sorry
theorem deep (p : Nat → Prop) (z : p 0) (s : ∀ n, p n → p (n + 1)) (n : Nat) : p n := by sorry
theorem wrong (n : Nat) : n < 5 := by sorry
"""
    with Prover(search="evolution", model="none", steps=300, timeout=10) as prover:
        results = prover.prove_text(text).results
    assert [result.status for result in results] == ["proved", "proved", "refuted"]
    assert results[0].to_dict()["crossover"] is False
    with Prover(search="evolution", model="none", steps=12, timeout=2) as prover:
        (hard,) = prover.prove_text("example (p : Nat → Prop) : p (2 ^ 70) := by sorry").results
    assert hard.status != "proved" and hard.steps <= 14


def test_evolution_takes_no_proposer():
    with pytest.raises(MathesisError, match="takes no proposer"):
        Prover(search="evolution", proposer=Proposer("some/model"))


def test_the_schedule_favours_the_engines_on_the_first_goals_only(goal_in):
    state = goal_in("example (n : Nat) : n * n ≠ 2 := by sorry")
    context = Settings().context(state, Imports())
    leaf = Leaf(state, Goal(state.graph, context.vocabulary), True, 1.0)
    usual = next(engines.propose(leaf, context)).weight
    auto.search(state, Budget(0), context, Settings(helpers=False))
    weights = [next(engines.propose(leaf, context)).weight for _ in range(20)]
    assert weights[0] > usual == weights[-1]

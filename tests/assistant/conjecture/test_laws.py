"""Evaluation, enumeration and generalisation, on definitions that real Lean has read."""

import math
from contextlib import closing

import pytest

from assistant.brain.choice import ranker_for
from assistant.budget import Budget
from assistant.conjecture.dreaming import dream
from assistant.laws.discovery.exploration import pruned, small_laws
from assistant.laws.discovery.generalising import generalised
from assistant.laws.discovery.ranking import ranked
from assistant.laws.discovery.variants import analogies, generalisations
from assistant.laws.environment import Environment
from assistant.laws.logic.matching import is_variant
from assistant.laws.logic.rewriting import Rewriter
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool

DEFINITIONS = """
def total : List Nat → Nat | [] => 0 | x :: xs => x + total xs
def product : List Nat → Nat | [] => 1 | x :: xs => x * product xs
def stutter {α : Type} : List α → List α | [] => [] | x :: xs => x :: x :: stutter xs
def below : Nat → Nat → Bool | _, 0 => false | 0, _ => true | m + 1, n + 1 => below m n
mutual
def isEven : Nat → Bool | 0 => true | n + 1 => isOdd n
def isOdd : Nat → Bool | 0 => false | n + 1 => isEven n
end
def euclid (a b : Nat) : Nat := if _h : b = 0 then a else euclid b (a % b)
decreasing_by exact Nat.mod_lt _ (by omega)
private def top (xs : List Nat) : Nat := match xs.head? with | some x => x | none => 0
structure Point where (x y : Int)
instance : Add Point := ⟨fun p q => ⟨p.x + q.x, p.y + q.y⟩⟩
inductive Ev : Nat → Prop | zero : Ev 0 | two {n} : Ev n → Ev (n + 2)
abbrev Store := String → Nat
def load (s : Store) (name : String) : Nat := s name
def tower : Nat → Nat | 0 => 2 | n + 1 => 2 ^ tower n
partial def spin (n : Nat) : Nat := spin (n + 1)
opaque secret : Nat → Nat
"""
TRUE = [
    "(xs ys : List Nat) : total (xs ++ ys) = total xs + total ys",
    "(n : Nat) : isEven n = !isOdd n",
    "(a b : Nat) : euclid a b = Nat.gcd a b",
    "(xs : List Nat) : top xs ≤ total xs",
    "(p q : Point) : p + q = q + p",
    "(n : Nat) : Ev (n + n)",
    "(s : Store) (a b : String) (h : a = b) : load s a = load s b",
]
FALSE = [
    "(xs ys : List Nat) : total (xs ++ ys) = total xs",
    "(n : Nat) : isEven n = isOdd (n + 2)",
    "(a b : Nat) : euclid a b ≤ a",
    "(xs : List Nat) : top xs = total xs",
    "(p q : Point) : p + q = p + p",
    "(n : Nat) : Ev n",
    "(s : Store) (a b : String) : load s a = load s b",
]
UNTESTABLE = [
    "(n : Nat) : spin n = n",
    "(n : Nat) : secret n = n",
    "(n : Nat) : tower (n + 9) = tower (n + 10)",
]
OTHERS = [
    "(xs : List Nat) (h : xs ≠ []) : total (xs ++ xs) = total xs + total xs",
    "(xs : List Nat) : total xs.reverse = total xs",
    "(xs : List Nat) : product xs.reverse = product xs",
    "(xs : List Nat) : total (xs.reverse ++ xs) = total xs + total xs",
    "(a b c : Nat) (h : below a b = true) (h' : below b c = true) : below a c = true",
    "(xs : List Nat) : (stutter xs).reverse = stutter xs.reverse",
    "(a : Nat) (h : 0 < a) (h' : secret a ≠ 0) : secret a / secret a = 1",
]
STATEMENTS = [*TRUE, *FALSE, *UNTESTABLE, *OTHERS]


@pytest.fixture(scope="module")
def theory():
    axioms = "".join(f"axiom law{at} {text}\n" for at, text in enumerate(STATEMENTS))
    source = Source(f"{DEFINITIONS}{axioms}example : True := by sorry", "Laws.lean")
    with closing(Pool()) as pool, pool.open(source) as document:
        command = next(c for c in document.commands() if c.holes or c.errors)
        assert not command.errors
        state = command.holes[0].states[0]
        yield Theory(Environment(state, Imports().vocabulary(state), Budget(math.inf)))


def law_of(theory, statement):
    return theory.reader(
        theory.environment.statement(f"law{STATEMENTS.index(statement)}")
    ).theorem()


def test_a_true_law_has_no_energy_and_a_false_one_has_some(theory):
    assert [s for s in TRUE if theory.energy(law_of(theory, s)) != 0] == []
    assert [s for s in FALSE if not theory.energy(law_of(theory, s))] == []


def test_what_loops_or_overflows_or_is_opaque_has_no_energy_at_all(theory):
    assert [theory.energy(law_of(theory, s)) for s in UNTESTABLE] == [None] * len(UNTESTABLE)


def test_a_law_loses_its_idle_hypothesis_and_gains_a_variable(theory):
    assert is_variant(generalised(theory, law_of(theory, OTHERS[0])), law_of(theory, TRUE[0]))


def test_a_theorem_that_cannot_be_evaluated_still_has_variants(theory):
    variants = list(generalisations(theory, law_of(theory, OTHERS[6])))
    assert [len(variant.premises) for variant in variants] == [1, 1]


def test_an_analogy_is_kept_only_if_it_holds(theory):
    names = ["total", "product", "stutter"]
    (found,) = analogies(theory, law_of(theory, OTHERS[1]), names)
    assert is_variant(found, law_of(theory, OTHERS[2]))
    (crossed,) = analogies(theory, law_of(theory, TRUE[0]), names)
    text = Printer(theory.environment, crossed).conclusion()
    assert text == "product (xs ++ ys) = product xs * product ys"


def test_a_consequence_is_seen_only_once_its_lemmas_are_known(theory):
    append, reverse, both = (law_of(theory, s) for s in (TRUE[0], OTHERS[1], OTHERS[3]))
    assert not Rewriter([append]).implies(both)
    assert Rewriter([append, reverse]).implies(both)


def test_conditional_laws_are_enumerated(theory):
    found = pruned(theory, ranked(theory, small_laws(theory, ["below"])[0]), ["below"])
    assert any(is_variant(law, law_of(theory, OTHERS[4])) for law in found)


def test_a_law_is_stated_at_its_most_general_type(theory):
    law = theory.stated(law_of(theory, OTHERS[5]))
    assert Printer(theory.environment, law).binders() == ["{α : Type}", "(xs : List α)"]
    assert short_name(law) == "stutter_reverse"


def test_dreams_give_new_facts_of_zero_energy(theory):
    seeds = [law_of(theory, TRUE[0]), law_of(theory, OTHERS[1])]
    context = Settings(brain=ranker_for(None)).context(theory.environment.state, Imports())
    dreamt = list(dream(theory, context, seeds))
    assert all(theory.energy(law) == 0 for law in dreamt)
    assert any(not any(is_variant(law, seed) for seed in seeds) for law in dreamt)

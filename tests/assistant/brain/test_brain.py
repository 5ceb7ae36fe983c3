"""The shipped network, on goals from real Lean."""

import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from assistant import Prover
from assistant.actions.action import Lemma, Pointer, act, applied, backwards, is_well_typed
from assistant.actions.goal import Goal
from assistant.brain.backends import NUMPY
from assistant.brain.batch import collate
from assistant.brain.brain import Brain
from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, UNKNOWN, Need
from assistant.brain.network import Network
from assistant.brain.observation import observe
from assistant.brain.parameters import fresh_weights
from assistant.brain.torch_backend import TorchBackend
from assistant.brain.view import MAX_NODES, GoalView
from assistant.brain.weights import Shape, Weights, WeightsHeader, shipped_weights
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from assistant.sources.naming import named
from assistant.srk.engine import Witness
from lean_bridge import MathesisError
from tests.commands import assert_refused

OWN = """def grow (n : Nat) : Nat := n + n
theorem grow_le (a b : Nat) (h : a ≤ b) : grow a ≤ grow b := Nat.add_le_add h h
example (x y : Nat) (h : x ≤ y) (k : ∃ z, y = z) : grow x ≤ grow y := sorry"""
IMPORTS = Imports()


@pytest.fixture(scope="module")
def weights():
    return Weights.read(shipped_weights())


@pytest.fixture(scope="module")
def brain(weights):
    return Brain(weights)


@pytest.fixture
def look(goal_in):
    def input_and_goal(text):
        state = goal_in(text if "sorry" in text else f"example {text} := sorry")
        context = Settings().context(state, IMPORTS)
        return context.brain_input(state), Goal(state.graph, context.vocabulary)

    return input_and_goal


def chances(ranking):
    return [ranking.value, *(chance for _, chance in ranking.actions + ranking.premises)]


def test_the_order_of_operands_matters_and_names_do_not(brain, look):
    plain, renamed, swapped = (
        brain.rank([replace(look(statement)[0], premises=())], 8)[0]
        for statement in (
            "(a b : Int) (h : 0 < a) : a - b ≤ 3",
            "(u v : Int) (k : 0 < u) : u - v ≤ 3",
            "(a b : Int) (h : 0 < a) : b - a ≤ 3",
        )
    )
    assert plain == renamed
    assert plain.value != pytest.approx(swapped.value, abs=1e-5)


def test_a_batch_gives_what_its_goals_give_alone(brain, look):
    inputs = [look(text)[0] for text in (OWN, ": True", "(l : List Nat) : l.reverse.reverse = l")]
    for shown, together in zip(inputs, brain.rank(inputs, 8), strict=True):
        (alone,) = brain.rank([shown], 8)
        assert chances(together) == pytest.approx(chances(alone), abs=1e-4)
        assert together.actions[0][0] == alone.actions[0][0]


def test_a_masked_action_has_no_chance(brain, look):
    shown, goal = look(OWN)
    (ranking,) = brain.rank([shown], 64)
    assert len(ranking.actions) > 20 and sum(chance for _, chance in ranking.actions) <= 1
    for action, _ in ranking.actions:
        assert goal.vocabulary.allows(action) and is_well_typed(named(action, goal), goal.graph)
    (narrow,) = brain.rank([replace(shown, operators=frozenset({"omega", "rfl", "srk"}))], 64)
    assert {action.name for action, _ in narrow.actions} == {"omega", "rfl"}
    assert sum(chance for _, chance in narrow.actions) == pytest.approx(1)
    assert brain.rank([replace(shown, operators=frozenset())], 8)[0].actions == ()


def test_a_lemma_that_training_never_saw_comes_first(brain, look):
    (ranking,) = brain.rank([look(OWN)[0]], 8)
    assert "grow_le" in dict(ranking.premises[:2]) and "grow" in dict(ranking.premises)


def test_the_order_of_the_offers_is_seen(brain, look):
    shown = look("(a b : Nat) : a * b ≤ b * a + 1")[0]
    last = [match for match in shown.premises if match.use != "definition"][-1]
    promoted = replace(shown, premises=(last, *(m for m in shown.premises if m != last)))
    before, after = (dict(ranking.premises) for ranking in brain.rank([shown, promoted], 1))
    assert after[last.signature.name] > 2 * before[last.signature.name]


def test_energies_and_witnesses_are_seen(brain, look):
    shown = look("(a b : Int) : 2 * a * b ≤ a ^ 2 + b ^ 2")[0]
    read = replace(shown, energies={"cone": 0.0}, witnesses=(Witness(("one", "two")),))
    before, after = brain.rank([shown, replace(read, operators=frozenset({"srk"}))], 8)
    assert before.value != after.value
    assert [action.operands[0].text for action, _ in after.actions] == ["one\ntwo"]


def test_a_new_engine_is_seen_by_the_same_network(brain, look):
    shown = look("(a b : Int) : 2 * a * b ≤ a ^ 2 + b ^ 2")[0]
    inputs = [replace(shown, energies=energies) for energies in ({}, {"toy": 0.0}, {"toy": 0.9})]
    assert len({ranking.value for ranking in brain.rank(inputs, 0)}) == 3


def test_an_action_is_read_back_as_it_was_spelt(look):
    shown, goal = look(OWN)
    table, fact, lemma = observe(shown)[1], goal.facts[0].proof, Lemma("grow_le")
    for action in (
        act("exact", applied(lemma, *map(Pointer, goal.variables), fact)),
        act("simp", (Lemma("grow"), backwards(fact)), fact),
        act("omega"),
    ):
        operator, tokens = table.spell(action)
        assert table.read(operator, [choice for _, choice in tokens]) == action
    assert table.spell(act("apply", Lemma("absent")))[1][0][1] == UNKNOWN


def test_a_large_goal_is_cut_and_keeps_its_target(look):
    facts = " ".join(f"(h{i} : x + {i} < y * {i + 500})" for i in range(100))
    graph = look(f"(x y : Nat) {facts} : x * y = y + 7")[0].graph
    view = GoalView(graph)
    assert len(view.node_words()) == MAX_NODES
    assert {*graph.visible(graph.target), graph.context[-1].entity} <= view.nodes.keys()
    assert graph.context[2].entity not in view.nodes


def test_weights_find_operators_by_name_and_never_propose_one_that_they_lack(weights, brain, look):
    shown = look(OWN)[0]
    dropped = brain.rank([shown], 8)[0].actions[0][0].name
    rows = [at for at, name in enumerate(weights.operators) if name != dropped][::-1]
    arrays = {n: a[rows] if n.startswith("operator") else a for n, a in weights.arrays.items()}
    older = replace(weights, operators=tuple(weights.operators[at] for at in rows), arrays=arrays)
    masked = replace(shown, operators=shown.operators - {dropped})
    # A new Brain, since how a cached lemma was rounded depends on the batch that it came in.
    assert Brain(older).rank([shown], 8) == Brain(weights).rank([masked], 8)


def rewritten(path, **changes):
    header = WeightsHeader.read(shipped_weights())[0].model_dump() | changes
    save_file(load_file(shipped_weights()), path, {"mathesis_brain": json.dumps(header)})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path, data: None, "no such file"),
        (lambda path, data: path.write_bytes(data[:-100]), "not a whole safetensors"),
        (lambda path, data: path.write_bytes(data[:-2] + b"\1\2"), "checksum"),
        (lambda path, data: save_file({"w": np.zeros(1)}, path), "does not hold"),
        (lambda path, data: rewritten(path, version=2), "format 2"),
    ],
)
def test_bad_weights_are_refused_at_once(tmp_path, spoil, cause):
    spoil(tmp_path / "w", shipped_weights().read_bytes())
    with pytest.raises(MathesisError, match=cause):
        Prover(model=tmp_path / "w")


def test_weights_of_another_shape_are_refused(weights, mathesis, tmp_path):
    (tmp_path / "w").write_bytes(replace(weights, shape=Shape(width=32)).pack())
    (tmp_path / "T.lean").write_text("example (a b : Nat) : a ^ 7 ≠ b ^ 5 * 2 + 1021 := sorry")
    assert_refused(mathesis("prove", "T.lean", "--model", "w"), "do not fit")


def test_the_shipped_weights_are_small():
    assert shipped_weights().stat().st_size < 20_000_000


def test_a_cheap_closer_answers_before_the_brain_is_loaded():
    with Prover() as prover:
        assert prover.prove_text("example (n : Nat) : n < n + 1 := sorry").all_proved
        assert not prover.settings.brain.is_loaded


def test_numpy_computes_what_torch_trains(weights, look):
    own, bare = look(OWN)[0], replace(look(": True")[0], premises=())
    observations = [observe(shown)[0] for shown in (replace(own, energies={"cone": 0.5}), bare)]
    untrained = fresh_weights(Shape(width=24, layers=2), OPERATOR_NAMES, 0)
    untrained.arrays["energies.weight"] += np.random.default_rng(0).normal(size=(24, 8))
    for stored in (weights, untrained):
        networks = (Network(stored, OPERATOR_NAMES, each) for each in (NUMPY, TorchBackend("cpu")))
        for ours, theirs in zip(*(outputs(each, observations) for each in networks), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=1e-4)


def outputs(network, observations):
    put = network.backend.put
    batch = collate(observations, put)
    needs = put(np.array([[Need.PREMISE, Need.VARIABLE], [Need.PROPOSITION, Need.PREMISE]]))
    encoding = network.encode(batch)
    choices = network.choices(batch, encoding, network.embed_lemmas(batch.lemma_words))
    operators = network.embedding("operators", put(np.array([[3], [5]])))
    chosen = network.pick(choices.keys, put(np.array([[len(SYMBOLS) + 2], [1]])))
    found = [network.value_logits(encoding), network.operator_logits(encoding), choices.biases]
    memory = encoding.goals[:, None]
    for step, previous in enumerate([operators, chosen]):
        memory = network.advance(memory, previous, needs[:, [step]])
        found.append(network.pointer_logits(encoding, memory, needs[:, [step]], choices))
    return map(network.backend.get, found)


def test_torch_ranks_as_numpy_does(weights, brain, look):
    inputs = [look(OWN)[0], replace(look(": True")[0], premises=())]
    in_torch = Brain(weights, TorchBackend("cpu")).rank(inputs, 8)
    for ours, theirs in zip(brain.rank(inputs, 8), in_torch, strict=True):
        assert chances(ours) == pytest.approx(chances(theirs), abs=1e-4)

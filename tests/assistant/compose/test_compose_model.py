import math
import random
from dataclasses import replace

import pytest
import torch

from assistant.compose import decoder as decoding
from assistant.compose import losses, pretrained
from assistant.compose.anchors import AnchorIndex
from assistant.compose.batch import GraphBatch, batch_of
from assistant.compose.embedder import Embedder
from assistant.compose.examples import CorpusView, split
from assistant.compose.library import read_library
from assistant.compose.model import Model
from assistant.compose.objectives import Objectives, prepare
from assistant.compose.settings import Variant


@pytest.fixture
def index(corpus, export, settings):
    return AnchorIndex(corpus, read_library(export), Embedder(settings.encoder, 40, "cpu"), -1)


def stirred(settings, index, **changes):
    """With no weight at zero, as after training."""
    model = Model(settings.model_copy(update=changes), index.corpus, index.library, "cpu")
    for parameter in model.trained.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.trained.eval()
    return model


def test_a_text_is_embedded_once(settings, monkeypatch):
    first = Embedder(settings.encoder, 40, "cpu").informal(["A group", "A prime of a group"])
    monkeypatch.setattr(Embedder, "_pooled", lambda *_: pytest.fail("embedded again"))
    again = Embedder(settings.encoder, 40, "cpu").informal(["A prime of a group", "A group"])
    assert (again[::-1] == first).all() and first[0] @ first[0] == pytest.approx(1)


def test_the_targets_own_declaration_is_kept_out_of_its_input(corpus, index):
    examples = split(corpus, 0, 0).past
    hidden = index.around([(each.anchor, each.view) for each in examples])
    shown = index.around([(each.anchor, CorpusView(corpus)) for each in examples])
    answers = [index.matches[each.target.id].name for each in examples]
    assert any(name in c.formal.nodes for name, c in zip(answers, shown, strict=True))
    assert not any(name in c.formal.nodes for name, c in zip(answers, hidden, strict=True))


def test_an_encoder_tells_edges_apart_by_kind_and_direction(corpus, index, settings):
    encoder = stirred(settings, index).fusion.scientific
    graphs, _ = batch_of(index.around([("powers", CorpusView(corpus))]), index, "cpu")
    for edges in (graphs.edges.transpose(2, 3), graphs.edges.roll(1, 1)):
        assert not torch.allclose(encoder(graphs), encoder(replace(graphs, edges=edges)), atol=1e-3)


@pytest.mark.parametrize("decoder", ["decoder", "gpt2"])
def test_neither_padding_nor_cached_layers_change_a_loss(
    corpus, index, settings, models, decoder, monkeypatch
):
    monkeypatch.setattr(pretrained, "_precision", lambda _: torch.float32)
    model = stirred(settings, index, decoder=models[decoder])
    examples = prepare(split(corpus, 0, 0).past, model)

    def generation_loss(texts, graphs):
        fused = model.fuse([each.graphs for each in graphs])
        return model.decoder.generation_loss([each.text for each in texts], fused)

    together = generation_loss(examples, examples)
    assert not torch.allclose(together, generation_loss(examples, examples[::-1]), atol=1e-3)
    monkeypatch.setattr(model.decoder._frozen, "_frozen", [])
    assert torch.allclose(
        together, torch.cat([generation_loss([x], [x]) for x in examples]), atol=1e-4
    )


def test_the_five_losses_reach_every_trained_weight(corpus, index, settings):
    model = stirred(settings, index)
    examples = prepare(split(corpus, 0, 0).past, model)
    objectives = Objectives(model, examples)
    found = objectives.graphs(examples) | objectives.generation(examples)
    assert found.keys() == losses.LOSS_WEIGHTS.keys() and all(loss > 0 for loss in found.values())
    sum(found.values()).backward()
    assert [name for name, p in model.trained.named_parameters() if p.grad is None] == []


def test_the_losses_are_the_papers():
    vectors, yes = torch.eye(3), torch.ones(1, 3, dtype=torch.bool)
    one_negative = math.log1p(math.exp(1 / 0.07))
    unrelated = torch.tensor([[False, True, False]])
    assert losses.align(vectors[1:2], vectors, unrelated) == pytest.approx(one_negative)
    assert losses.align(vectors[1:2], vectors, ~yes) == 0
    assert losses.cross(vectors[None], vectors[None], yes, [(0, 1, 1)]) < 1e-5
    assert losses.cross(vectors[None], vectors[None], yes, [(0, 1, 2)]) > 14
    assert losses.margin(torch.tensor([1.0, 1]), torch.tensor([2.0, 1])) == pytest.approx(0.1)
    edges = torch.zeros(1, 1, 3, 3)
    edges[0, 0, 1, 0] = 1
    graphs, apart = GraphBatch(None, None, yes, edges), torch.tensor([[[20.0], [20], [-20]]])
    assert losses.link(apart, graphs) < 1e-5 < 10 < losses.link(apart.roll(1, 1), graphs)


def test_a_model_is_the_same_one_in_either_precision(models, monkeypatch):
    def fingerprint(precision):
        monkeypatch.setattr(pretrained, "_precision", lambda _: precision)
        model, _, found = pretrained.load(models["decoder"], "AutoModelForCausalLM", "cpu")
        assert model.dtype is precision
        return found

    assert fingerprint(torch.float32) == fingerprint(torch.bfloat16)


def test_a_claim_may_take_up_the_words_of_its_prompt(settings, monkeypatch):
    monkeypatch.setattr(decoding, "_REPETITION_PENALTY", 1000.0)
    text_only = settings.model_copy(update={"variant": Variant.TEXT_ONLY, "tokens": 1})
    decoder = decoding.Decoder(text_only, "cpu")
    prompts = [
        random.Random(seed).sample(range(decoder._model.config.vocab_size), 100)
        for seed in range(16)
    ]
    first = [each.text for each in decoder.write(prompts, None, 0)]
    monkeypatch.setattr(decoding, "_REPETITION_PENALTY", 1.0)
    assert first == [each.text for each in decoder.write(prompts, None, 0)]

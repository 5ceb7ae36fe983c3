import re
from pathlib import Path

import pytest

from assistant.compose.jsonl import read_jsonl
from assistant.datasets.folder import DatasetFolder, Manifest

PAPERS = Path(__file__).parents[3] / "examples" / "compose" / "papers.jsonl"
DECLARATIONS = {
    "card_dvd": ("The order of a subgroup divides the order of the group.", ["Subgroup", "coset"]),
    "order_dvd": ("The order of an element divides the order of the group.", ["card_dvd"]),
    "prime_dvd": ("A prime that divides a product divides one of the factors.", ["Nat.mul"]),
    "coset": ("A coset of a subgroup.", ["Subgroup"]),
    "Subgroup": ("A subset of a group that is closed under products and inverses.", []),
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MATHESIS_CACHE", str(tmp_path_factory.getbasetemp() / "compose-cache"))


@pytest.fixture(scope="session")
def papers():
    return PAPERS


@pytest.fixture(scope="session")
def corpus():
    return read_jsonl(PAPERS, pytest.fail)


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    def row(name, docstring="", dependencies=(), **fields):
        columns = {"name": name, "kind": "theorem", "private": False, "written": True}
        texts = {"statement": f"{name} (s : Subgroup) : True", "docstring": docstring}
        return columns | texts | {"dependencies": list(dependencies)} | fields

    folder = DatasetFolder(tmp_path_factory.mktemp("export"))
    rows = [row(name, *rest) for name, rest in DECLARATIONS.items()]
    rows += [row("hidden", private=True), row("Subgroup.rec", kind="definition", written=False)]
    for module, split, table in (("Groups", "train", rows), ("Apart", "held_out", [row("apart")])):
        folder.write(module, "", split, {"steps": [], "constants": [], "declarations": table})
    folder.write_manifest(Manifest(toolchain={}, project=None, hold_out=["Apart"]))
    return folder.path


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Tiny and random, with the architectures of the default models, and GPT-2's."""
    pytest.importorskip("peft")
    import tokenizers
    import torch
    import transformers

    words = ["<pad>", "<end>", "<unk>", *sorted(set(re.findall(r"\w+|\S", PAPERS.read_text())))]
    vocabulary = {word: at for at, word in enumerate(words)}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter, pad_token="<pad>", eos_token="<end>", unk_token="<unk>"
    )
    shape = {"vocab_size": len(words), "hidden_size": 32, "num_attention_heads": 2}
    shape |= {"num_hidden_layers": 3, "initializer_range": 0.2, "eos_token_id": 1}
    torch.manual_seed(0)
    made = {
        "encoder": transformers.BertModel(transformers.BertConfig(**shape, intermediate_size=32)),
        "decoder": transformers.LlamaForCausalLM(
            transformers.LlamaConfig(**shape, intermediate_size=32)
        ),
        "gpt2": transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape, bos_token_id=1)),
    }
    folder = tmp_path_factory.mktemp("models")
    for name, model in made.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return {name: str(folder / name) for name in made}


@pytest.fixture(scope="session")
def settings(models):
    from assistant.compose.settings import ComposeSettings

    sizes = {"tokens": 40, "width": 16, "rank": 4, "layers": 2, "batch_size": 3, "graph_epochs": 1}
    names = {"encoder": models["encoder"], "decoder": models["decoder"]}
    return ComposeSettings(**names, **sizes, threshold=-1, future=0.2)

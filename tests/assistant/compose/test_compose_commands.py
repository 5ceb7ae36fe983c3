import json
import shutil
import sys

import pytest

from assistant import MathesisError
from assistant.cli.main import app
from assistant.compose.job import train_compose
from assistant.compose.sources import DataPaths
from assistant.compose.stored import read_run
from assistant.training.loop import Trainer
from tests.commands import rows_in


@pytest.fixture
def command(capsys):
    def run(*arguments):
        app([str(each) for each in arguments], standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def train(papers, export, settings):
    def run(out, **changes):
        sources = DataPaths(corpus=papers, formal=export)
        return train_compose(sources, settings.model_copy(update=changes), out, "cpu")

    return run


def test_it_learns_its_corpus_and_lists_what_a_claim_drew_on(
    command, papers, export, models, corpus, tmp_path
):
    options = "--width 16 --rank 8 --threshold -1 --epochs 60 --learning-rate 0.01 --device cpu"
    names = "--encoder", models["encoder"], "--decoder", models["decoder"]
    places = papers, "--formal", export, "--out", tmp_path
    printed = command("train", "compose", *places, *names, *options.split())
    assert printed.strip() == str(tmp_path / "compose.safetensors")
    for stage, names in (("stage-1", "link align cross"), ("stage-2", "generation margin")):
        curves = (tmp_path / stage / "curves.svg").read_text()
        assert all(f"{name} loss" in curves for name in names.split())
    asked = "conjecture", "claims", tmp_path, "L1", "sylow", "--temperature", "0"
    claim, other = rows_in(command(*asked, "--json"))
    assert claim["claim"].replace(" ", "") == corpus["residues#T1"].text.replace(" ", "")
    assert (claim["status"], claim["anchor"], claim["truncated"]) == (
        "unverified",
        "primes#L1",
        False,
    )
    assert {each["name"] for each in claim["results"]} == {"primes#L1", "primes#T1"}
    assert any("primes#L1" in each["aligned_with"] for each in claim["declarations"])
    for row in (claim, other):
        sources = row["results"] + row["papers"] + row["declarations"]
        assert sum(each["attention"] for each in sources) == pytest.approx(1, abs=1e-4)
    text = command(*asked)
    assert text.count("UNVERIFIED CLAIM") == 2 and claim["declarations"][0]["name"] in text


def test_a_killed_run_ends_with_the_same_weights(train, tmp_path, monkeypatch):
    lengths = {"graph_epochs": 10, "epochs": 10}  # 20 steps each
    whole = train(tmp_path / "whole", **lengths).read_bytes()
    step, taken = Trainer.descend, []

    def dying(*arguments):
        taken.append(None)
        if len(taken) in (13, 36):  # in each stage
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Trainer, "descend", dying)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "killed", **lengths)
    with pytest.raises(MathesisError, match="is not finished"):
        read_run(tmp_path / "killed")
    assert train(tmp_path / "killed", **lengths).read_bytes() == whole
    assert len(taken) == 46  # Only those since the checkpoint are taken again.
    with pytest.raises(MathesisError, match=r"other settings \(epochs\)"):
        train(tmp_path / "killed", graph_epochs=10)
    assert (tmp_path / "killed" / "compose.safetensors").read_bytes() == whole


@pytest.mark.parametrize("variant", ["paper-graph-only", "text-only"])
def test_the_variants_do_without_a_graph(command, papers, export, models, tmp_path, variant):
    names = "--encoder", models["encoder"], "--decoder", models["decoder"], "--variant", variant
    options = ["--width", "16", "--tokens", "16", "--threshold", "-1", "--graph-epochs", "1"]
    command("train", "compose", papers, "--formal", export, "--out", tmp_path, *names, *options)
    asked = "conjecture", "claims", tmp_path, "powers", "--count", "2", "--json"
    first, second = rows_in(printed := command(*asked))
    assert first["claim"] != second["claim"] and command(*asked) == printed
    is_text = variant == "text-only"
    assert bool(first["declarations"]) == (first["papers"][0]["attention"] is None) == is_text
    assert any(name.startswith("fusion") for name in read_run(tmp_path)[1]) != is_text


def test_a_run_is_refused_if_it_or_its_models_have_changed(command, train, models, tmp_path):
    shutil.copytree(models["decoder"], decoder := tmp_path / "decoder")
    file = train(run := tmp_path / "run", decoder=str(decoder))
    header, arrays = read_run(run)

    def assert_refused(cause):
        with pytest.raises(MathesisError, match=cause):
            command("conjecture", "claims", run, "sylow")

    file.write_bytes(header.pack(dict(list(arrays.items())[1:])))
    assert_refused("do not fit")
    shutil.copytree(models["gpt2"], decoder, dirs_exist_ok=True)
    assert_refused("other weights")
    file.write_bytes(header.model_copy(update={"version": 2}).pack(arrays))
    assert_refused("does not know")
    file.write_bytes(file.read_bytes()[:-9])
    assert_refused("not a whole safetensors file")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give --formal"),
        ("--formal .", "not a folder that `mathesis export`"),
        ("--width 20", "--width: .*multiple of 8"),
        ("--learning-rate nan", "--learning-rate"),
        ("--variant text-only --future 0.9", "too little to learn from"),
        ("--variant text-only --order tags", "--order is for a folder"),
        ("--variant text-only --encoder .", "cannot load the model"),
        ("--out .", "holds something else"),
    ],
)
def test_bad_options_are_refused(command, papers, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.json").write_text(json.dumps({}))
    with pytest.raises(MathesisError, match=cause):
        command("train", "compose", papers, "--out", "run", *options.split())


def test_a_missing_extra_is_named(command, papers, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(MathesisError, match=r"\[compose\]"):
        command("train", "compose", papers, "--out", tmp_path)

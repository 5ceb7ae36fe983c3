"""Runs that 0.1.0 wrote open whole and resume. `tests/fixtures/v1/training.md` describes them."""

import json
import tarfile
from pathlib import Path

import pytest

from assistant import MathesisError
from assistant.brain.brain import Brain
from assistant.brain.weights import WEIGHTS, Weights
from assistant.cli.main import app
from assistant.training.checkpoint import TrainingState
from assistant.training.layouts import CHECKPOINT
from assistant.training.sources import sources_in
from tests.commands import rows_in

ARCHIVE = Path(__file__).parents[2] / "fixtures" / "v1" / "training.tar.xz"
CLONE = "train clone dataset --out clone --init init.safetensors --epochs 6 --batch-size 2"
Q_TABLE = "train q-table --out q-table --episodes 6 --agents 1"


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def run(command):
    app(command.split(), standalone_mode=False)


def assert_goes_on(folder, resume, steps, updates):
    """The curves keep their start, and the optimiser its count."""
    before, _ = TrainingState.read(Path(folder, CHECKPOINT))
    resume()
    after, arrays = TrainingState.read(Path(folder, CHECKPOINT))
    assert 0 < before.step < after.step == steps and arrays["1 step"] == updates
    assert after.history[: len(before.history)] == before.history


def test_weights_rank_experience_as_they_did():
    (source,) = sources_in([Path("expert")])[0]
    inputs = [sample.shown for sample in source.samples()]
    assert any(shown.premises for shown in inputs)
    rankings = Brain(Weights.read(Path("clone", WEIGHTS))).rank(inputs, 4)
    for ours, theirs in zip(rankings, json.loads(Path("rankings.json").read_bytes()), strict=True):
        assert ours.value == pytest.approx(theirs["value"], abs=1e-5)
        assert [action.name for action, _ in ours.actions] == theirs["operators"]
        assert [chance for _, chance in ours.actions] == pytest.approx(theirs["chances"], abs=1e-5)
        assert dict(ours.premises) == pytest.approx(theirs["premises"], abs=1e-5)


def test_cloning_resumes():
    assert_goes_on("clone", lambda: run(f"{CLONE} --device cpu"), steps=12, updates=12)


def test_expert_iteration_takes_another_round():
    kept = [Path("expert/round-1", WEIGHTS), *Path("expert/experience").iterdir()]
    before = [file.read_bytes() for file in kept]
    sizes = "--theorems 0 --exercises 2 --timeout 10 --workers 1 --rounds 2 --device cpu"
    run(f"train expert dataset --out expert --init init.safetensors {sizes}")
    assert [file.read_bytes() for file in kept] == before
    assert Weights.read(Path("expert/round-2", WEIGHTS)).digest != Weights.read(kept[0]).digest


def test_ppo_resumes():
    pytest.importorskip("gymnasium")
    command = "train ppo --out ppo --init init.safetensors --rollout 8 --workers 1 --checks 0"
    assert_goes_on("ppo", lambda: run(f"{command} --steps 16"), steps=16, updates=6)


def test_the_q_table_gives_the_same_episodes():
    pytest.importorskip("gymnasium")
    before = Path("q-table/episodes.json").read_bytes()
    run(Q_TABLE)
    assert Path("q-table/episodes.json").read_bytes() == before


def test_compose_resumes_and_its_finished_run_writes_claims(capsys, monkeypatch, tmp_path):
    pytest.importorskip("peft")
    from assistant.compose.job import train_compose
    from assistant.compose.stored import read_run

    monkeypatch.setenv("MATHESIS_CACHE", str(tmp_path / "cache"))
    header, _ = read_run(Path("compose.safetensors"))
    arguments = header.sources, header.settings, Path("compose"), "cpu"
    assert_goes_on("compose/stage-2", lambda: train_compose(*arguments), steps=20, updates=20)
    run("conjecture claims compose.safetensors sylow --temperature 0 --json --device cpu")
    (claim,) = rows_in(capsys.readouterr().out)
    assert claim["claim"] and claim["papers"][0]["attention"] > 0


@pytest.mark.parametrize(
    ("command", "name"), [(CLONE, "clone/curves.svg"), (Q_TABLE, "q-table/Cancellation.lean")]
)
def test_a_file_that_the_user_has_edited_stays(command, name):
    pytest.importorskip("gymnasium")
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"-- mine\n")
    with pytest.raises(MathesisError, match="was edited since"):
        run(command)
    assert Path(name).read_bytes() == edited

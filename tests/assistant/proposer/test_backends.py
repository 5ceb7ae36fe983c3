import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from assistant import MathesisError, Proposer, Prover
from assistant.proposer.endpoint import Endpoint
from assistant.proposer.local import LocalModel
from tests.commands import assert_refused, free_port

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STUCK = "opaque P : Nat → Prop\nexample (n : Nat) (h : P 0) : P n := by\n  sorry\n"


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")


def require_model(name):
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, "model.safetensors")
    except OSError as error:
        pytest.skip(f"cannot download {name}: {type(error).__name__}")


def test_a_wrong_set_up_stops_the_run(server, mathesis, tmp_path):
    (tmp_path / "T.lean").write_text(STUCK)
    server.replies = [401]
    prove = ["prove", "T.lean", "--proposer-model", "m"]
    assert_refused(mathesis(*prove, "--proposer", server.url), "MATHESIS_PROPOSER_KEY")
    assert_refused(mathesis(*prove), "needs --proposer")
    with pytest.raises(MathesisError, match="cannot be reached"):
        Endpoint(f"http://127.0.0.1:{free_port()}", "m", print).complete("p", 1, 9, 0, 5)
    server.replies, endpoint = [400], Endpoint(server.url, "m", print)
    with pytest.raises(MathesisError, match="has never given a reply"):
        for _ in range(3):
            endpoint.complete("p", 1, 9, 0, 5)
    with pytest.raises(MathesisError, match="cannot load the model"):
        LocalModel(str(tmp_path))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"source": "http://127.0.0.1"}, "--proposer-model"),
        ({"source": "http://me:secret@127.0.0.1", "model": "m"}, "no password"),
        ({"source": "http://127.0.0.1:port", "model": "m"}, "malformed"),
        ({"source": "m", "template": "Prove it"}, "must hold"),
        ({"source": "m", "samples": 0}, "samples"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(MathesisError, match=cause):
        Proposer(**settings)


def test_a_causal_model_in_process():
    require_model(SMALL)
    with Prover(timeout=4, proposer=Proposer(SMALL, samples=2)) as prover:
        (result,) = prover.prove_text(STUCK).results
        model = prover.settings.language_model.backend()
    assert result.status == "unproved" and result.proposer_seconds > 0
    replies = model.complete("Name a colour.", 2, 6, 1, 60)
    assert len(replies) == 2 and all(replies) and "Name a colour" not in replies[0]
    assert model.complete("Name a colour.", 2, 6, 1, 60) == replies


def test_a_seq2seq_model_in_process():
    require_model("google-t5/t5-small")
    prompt = "translate English to German: The house is small."
    assert "Haus" in "".join(LocalModel("google-t5/t5-small").complete(prompt, 4, 12, 0, 60))


def test_a_real_server():
    require_model(SMALL)
    port, program = free_port(), Path(sys.executable).with_name("transformers")
    command = [program, "serve", "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with subprocess.Popen(command, env=environment) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.3)
            url = f"http://127.0.0.1:{port}/v1"
            assert all(Endpoint(url, SMALL, print).complete("Name a colour.", 1, 6, 0, 200) or [""])
            with Prover(timeout=4, proposer=Proposer(url, SMALL, samples=1)) as prover:
                assert prover.prove_text(STUCK).results[0].proposer_seconds > 0
        finally:
            process.kill()

"""A `Prover` and an HTTP server that stay up judge by the imports as they are now."""

import json

import pytest

from assistant import MathesisError, Prover
from tests.server.serving import TOKEN, serving

LAKEFILE = 'name = "shop"\ndefaultTargets = ["Shop"]\n[[lean_lib]]\nname = "Shop"\n'
BONUS = "def bonus (n : Nat) := n + {}\n"
CLAIMS = "import Shop\nexample : bonus 1 = 3 := sorry\nexample : bonus 1 = 4 := sorry\n"


def test_the_verdicts_follow_a_changed_definition(tmp_path, build):
    (tmp_path / "lakefile.toml").write_text(LAKEFILE)
    (tmp_path / "Shop.lean").write_text(BONUS.format(2))
    build(tmp_path)
    options = "--project", str(tmp_path), "--workers", "1", "--model", "none"
    with serving(*options, MATHESIS_TOKEN=TOKEN) as api, Prover(tmp_path, timeout=60) as prover:

        def ask():
            headers = {"Authorization": f"Bearer {TOKEN}"}
            return api.post("/prove", json={"text": CLAIMS, "timeout": 60}, headers=headers).text

        def statuses():
            rows = map(json.loads, ask().splitlines())
            over_http = [row["status"] for row in rows if "status" in row]
            return over_http, [result.status for result in prover.prove_text(CLAIMS).results]

        assert statuses() == (["proved", "refuted"],) * 2
        (tmp_path / "Shop.lean").write_text(BONUS.format(3))
        assert "Out of date: Shop" in ask()
        with pytest.raises(MathesisError, match="Out of date: Shop"):
            prover.prove_text(CLAIMS)
        build(tmp_path)
        assert statuses() == (["refuted", "proved"],) * 2
        assert len(prover._imports) == 1  # The old build's lemma index is let go.
